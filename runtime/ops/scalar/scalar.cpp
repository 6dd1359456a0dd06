#include "hostcore/detail/scalar.h"

#include <cstring>

#include "ops/copy/gm_access.h"

// GetValue, SetValue, operator() and GetPhyAddr.
namespace hostcore {
namespace {

using detail::GlobalScalar;
using detail::LocalScalar;
using detail::ScalarOp;

const char* name_of(ScalarOp op) {
  constexpr const char* kNames[] = {"GetValue", "SetValue", "operator()", "GetPhyAddr"};
  return kNames[static_cast<int>(op)];
}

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

[[gnu::noinline]] void execute_local_general(Core& core, const LocalScalar& in) {
  LocalMemory& memory = core.memory;
  const OperandName name{name_of(in.op), "element", in.site};
  if (in.op == ScalarOp::Pointer) {
    LocalMemory::check(in.place, 0, in.place.buffer->memory, name);
    // Nothing bounds a pointer, so all of its buffer has to be there.
    if (Buffer* buffer = in.place.buffer; buffer->declared_bytes != buffer->bytes)
      LocalMemory::check({buffer}, buffer->declared_bytes, buffer->memory,
                         {name.api, "tensor", in.site});
    memory.flatten();
    *static_cast<void**>(in.value) =
        in.place.buffer->storage + static_cast<std::int32_t>(in.place.offset);
    return;
  }
  LocalMemory::check(in.place, in.bytes, Memory::UB, name, 1);
  if (in.op == ScalarOp::Load) return move(in.value, memory.read(in.place, in.bytes), in.bytes);
  if (in.op == ScalarOp::Store) return move(memory.modify(in.place, in.bytes), in.value, in.bytes);
  // The reference may outlive any instruction, as a pointer does.
  memory.flatten();
  *static_cast<void**>(in.value) = memory.modify(in.place, in.bytes);
}

void execute_local(Core& core, const Instruction& instruction) {
  const auto& in = static_cast<const LocalScalar&>(instruction);
  const Buffer& buffer = *in.place.buffer;
  const std::uint64_t end = std::uint64_t{in.place.offset} + in.bytes;
  if (core.memory.deferred.loop == nullptr) {
    if (in.op == ScalarOp::Load && end <= buffer.readable) {
      return move(in.value, buffer.read_base + in.place.offset, in.bytes);
    }
    if (in.op == ScalarOp::Store && end <= buffer.writable) {
      return move(buffer.storage + in.place.offset, in.value, in.bytes);
    }
  }
  execute_local_general(core, in);
}

void execute_global(Core& core, const Instruction& instruction) {
  const auto& in = static_cast<const GlobalScalar&>(instruction);
  const GmSpan span{in.place.address, in.bytes};
  const bool stores = in.op == ScalarOp::Store;
  if (in.op != ScalarOp::Pointer) {
    check_gm(core.range_of(in.place), span, stores ? GmAccess::Write : GmAccess::Read, in.type,
             name_of(in.op), in.site);
  }
  if (stores) {
    prepare_gm_write(core, span);
    return move(span.address, in.value, in.bytes);
  }
  if (in.op != ScalarOp::Pointer)
    core.polls.note_small_read(core, span.address, span.bytes, in.site);
  if (in.op == ScalarOp::Load) return move(in.value, span.address, in.bytes);
  // The kernel may be about to store through it.
  if (in.op == ScalarOp::Reference) core.memory.flatten();
  core.publish();
  *static_cast<void**>(in.value) = span.address;
}

template <class Scalar>
Summary summarize(const Core& /*core*/, const Instruction& instruction) {
  const auto& in = static_cast<const Scalar&>(instruction);
  return {.name = name_of(in.op), .pipe = Pipe::S, .type = in.type, .source_type = in.type};
}

// Whether a reference is read or written is not known here, so it is not traced.
void report(ScalarOp op, const Extent& extent, Tracer& tracer) {
  if (op == ScalarOp::Load) tracer.use(extent);
  if (op == ScalarOp::Store) tracer.write(Flow::Lanes, extent, {});
}

void trace_local(Core& /*core*/, const Instruction& instruction, Tracer& tracer) {
  const auto& in = static_cast<const LocalScalar&>(instruction);
  report(in.op, Extent::of(in.place, 0, in.bytes), tracer);
}

void trace_global(Core& core, const Instruction& instruction, Tracer& tracer) {
  const auto& in = static_cast<const GlobalScalar&>(instruction);
  report(in.op, Extent::of(core.range_of(in.place), in.place.address, in.bytes), tracer);
}

}  // namespace

const Unit detail::local_scalar_unit{execute_local, summarize<LocalScalar>, trace_local};
const Unit detail::global_scalar_unit{execute_global, summarize<GlobalScalar>, trace_global};

}  // namespace hostcore
