#include "hostcore/detail/scalar.h"

#include <algorithm>
#include <cstring>
#include <exception>
#include <utility>

#include "ops/copy/gm_copy_general.h"

// GetValue, SetValue, operator() and GetPhyAddr.
namespace hostcore {
namespace {

using detail::GlobalScalar;
using detail::LocalScalar;
using detail::ScalarOp;

constexpr std::uint32_t kClearedAhead = 2048;
// A poll is noticed this much later.
constexpr std::uint64_t kUnwatchedAccesses = 256;

thread_local std::exception_ptr failure;

constexpr OpInfo scalar_row(const char* name, ElementAccess element) {
  return {.name = name, .pipe = Pipe::S, .always_runs = true, .element = element};
}

// In the order of ScalarOp.
const Op kRows[] = {Op(scalar_row("GetValue", ElementAccess::Value)),
                    Op(scalar_row("SetValue", ElementAccess::Value)),
                    Op(scalar_row("operator()", ElementAccess::Reference)),
                    Op(scalar_row("GetPhyAddr", ElementAccess::Pointer))};

const Op& row_of(ScalarOp op) { return kRows[static_cast<int>(op)]; }

// That of a struct is not known here.
std::uint8_t natural_alignment(DType type) { return type != DType::Opaque ? bits_of(type) / 8 : 0; }

// Sizes known at compile time make single moves.
void move(void* to, const void* from, std::uint32_t bytes) {
  if (bytes == 4) {
    std::memcpy(to, from, 4);
  } else if (bytes == 2) {
    std::memcpy(to, from, 2);
  } else {
    std::memcpy(to, from, bytes);
  }
}

// Whether a reference is read or written is not known here, so it is not traced.
void trace(Tracer& tracer, ScalarOp op, const Operand& element) {
  if (op == ScalarOp::Load) tracer.use(element.all());
  if (op == ScalarOp::Store) tracer.write(Flow::Lanes, element.all(), {});
}

[[gnu::noinline]] void run_local(const LocalScalar& in) {
  Call call(row_of(in.op), in.type, in);
  Buffer* buffer = in.place.buffer;
  const bool is_pointer = in.op == ScalarOp::Pointer;
  const Placement placement{.alignment = 1, .memory = is_pointer ? buffer->memory : Memory::UB};
  const Operand& element = call.operand(in.op == ScalarOp::Store ? Use::Write : Use::Read, in.place,
                                        is_pointer ? 0 : in.bytes, "element", placement);
  // Nothing bounds a pointer, so all of its buffer has to be there.
  if (is_pointer && buffer->declared_bytes != buffer->bytes)
    call.reads({buffer}, buffer->declared_bytes, "tensor", placement);
  call.plan().alignment = natural_alignment(in.type);
  const auto work = [&] {
    if (in.op == ScalarOp::Load) return move(in.value, element.data, in.bytes);
    if (in.op == ScalarOp::Store) return move(element.data, in.value, in.bytes);
    // A reference or a pointer may outlive any instruction.
    call.memory().expose();
    *static_cast<void**>(in.value) = buffer->storage + static_cast<std::int32_t>(in.place.offset);
  };
  call.run(0, work, [&](Tracer& tracer) { trace(tracer, in.op, element); });
}

void run_local_quickly(Core& core, const Instruction& instruction) {
  const auto& in = static_cast<const LocalScalar&>(instruction);
  Buffer& buffer = *in.place.buffer;
  const std::uint64_t end = std::uint64_t{in.place.offset} + in.bytes;
  if (in.op == ScalarOp::Load && end <= buffer.readable) {
    core.memory.chain.before_read(buffer.read_base + in.place.offset, in.bytes);
    move(in.value, buffer.read_base + in.place.offset, in.bytes);
  } else if (in.op == ScalarOp::Store && end <= buffer.writable) {
    core.memory.chain.before_write(buffer.storage + in.place.offset, in.bytes);
    move(buffer.storage + in.place.offset, in.value, in.bytes);
  } else {
    run_local(in);
    // A fresh buffer is cleared as it is needed, and a loop will need more.
    if (!is_in_buffer(in.place, in.bytes) || buffer.memory != Memory::UB) return;
    core.memory.modify(in.place, std::min(kClearedAhead, buffer.bytes - in.place.offset));
  }
  core.memory.allow_scalars(buffer);
}

void read_global(Core& core, const GlobalScalar& in) {
  gm_copy::heed_view_gate(core);
  if (in.op != ScalarOp::Pointer)
    core.polls.note_small_read(core, in.place.address, in.bytes, in.site);
  if (in.op == ScalarOp::Load) return move(in.value, in.place.address, in.bytes);
  // The kernel may be about to store through it.
  if (in.op == ScalarOp::Reference) core.memory.expose();
  core.publish();
  *static_cast<void**>(in.value) = in.place.address;
}

GmAccess access_of(ScalarOp op) { return op == ScalarOp::Store ? GmAccess::Write : GmAccess::Read; }

void run_global(const GlobalScalar& in) {
  Call call(row_of(in.op), in.type, in);
  const Operand& element = call.operand(access_of(in.op), in.place,
                                        in.op == ScalarOp::Pointer ? 0 : in.bytes, "element");
  call.plan().alignment = natural_alignment(in.type);
  if (in.op == ScalarOp::Store) call.plan().stored = in.value;
  call.run(
      0,
      [&] {
        in.op == ScalarOp::Store ? move(element.data, in.value, in.bytes)
                                 : read_global(call.core(), in);
      },
      [&](Tracer& tracer) { trace(tracer, in.op, element); });
}

// Kernels loop over GM element by element, so even the few stores that make a plan would show.
void run_global_quickly(Core& core, const Instruction& instruction) {
  const auto& in = static_cast<const GlobalScalar&>(instruction);
  const GmRange& range = core.range_of(in.place);
  const GmSpan span{in.place.address, in.bytes};
  if (in.op != ScalarOp::Pointer)
    check_gm(range, span, access_of(in.op), in.type, row_of(in.op).name, in.site);
  if (in.op != ScalarOp::Store) {
    read_global(core, in);
    if (core.polls.is_reading_on()) detail::gm_allowance.loads = kUnwatchedAccesses;
    return;
  }
  const bool is_new_place = core.polls.is_new_store(span.address);
  prepare_gm_write(core, range, span);
  move(span.address, in.value, in.bytes);
  if (!is_new_place) return;
  detail::gm_allowance.stores = kUnwatchedAccesses;
  detail::gm_allowance.stored_range = &range;
}

}  // namespace

const Unit detail::local_scalar_unit{entry<run_local>, run_local_quickly};
const Unit detail::global_scalar_unit{entry<run_global>, run_global_quickly};

bool detail::fails(const Instruction& instruction) noexcept {
  try {
    issue(instruction);
    return false;
  } catch (...) {
    failure = std::current_exception();
    return true;
  }
}

void detail::throw_failure() { std::rethrow_exception(std::exchange(failure, nullptr)); }

void detail::note_unset_size(Site site) {
  Core* core = Core::current_or_null();
  if (core == nullptr || !core->observed()) return;
  core->complain(
      {"GetSize", "size", site},
      make_fault(
          FaultId::UndefinedData, site, "GetSize is asked of a GlobalTensor that has no size",
          {"it gives 0 or junk, by the toolkit's release; pass the size to SetGlobalBuffer"}));
}

}  // namespace hostcore
