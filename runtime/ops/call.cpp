#include "ops/call.h"

#include <algorithm>

#include "hostcore/detail/buffers.h"
#include "hostcore/detail/sync.h"
#include "hostcore/profile.h"
#include "machine/team.h"
#include "ops/vector/overlap.h"

namespace hostcore {
namespace {

// A run that only wants the time moves no data, so it may be given GM that is not there.
bool is_only_timed(const Core& core, const OpInfo& info) {
  if (!core.observed() || info.always_runs) return false;
  const ProfileOptions* profile = core.team().launch().options.profile;
  return profile != nullptr && profile->skip_arithmetic &&
         core.team().settings().mode != Mode::Check;
}

// The operand's bytes, if they are among the first `ready` at `base`, and else null.
std::uint8_t* if_ready(const Operand& operand, const std::uint8_t* base, std::uint64_t ready) {
  const std::uint32_t offset = operand.place().offset;
  return offset + operand.bytes <= ready ? const_cast<std::uint8_t*>(base) + offset : nullptr;
}

// Reads come first, since a write may drop a result that they need.
void prepare_chain(Chain& chain, const AccessPlan& plan) {
  for (const Operand& operand : plan.operands()) {
    if (operand.memory == Memory::UB && operand.use != Use::Overwrite)
      chain.before_read(storage_at(operand.place()), operand.bytes);
  }
  for (const Operand& operand : plan.operands()) {
    if (operand.memory != Memory::UB || operand.use == Use::Read) continue;
    if (operand.use == Use::Overwrite) {
      chain.before_overwrite(storage_at(operand.place()), operand.bytes);
    } else {
      chain.before_write(storage_at(operand.place()), operand.bytes);
    }
  }
}

}  // namespace

void Call::refuse(const std::string& what) const {
  raise(FaultId::ParameterRange, site(), message("{}'s {}", api(), what));
}

void Call::refuse_type(std::string what) const {
  const Chip& chip = core_.chip();
  if (plan_.info.types.of(chip.arch) == 0) core_.require(0, api(), site());
  if (what.empty()) what = message("{} for {}", api(), name_of(type()));
  // The 950 has more types than we do, and no complete list of them is published.
  if (chip.arch == Arch::Ascend950)
    raise(FaultId::NotImplemented, site(), "hostcore has no " + what);
  raise(FaultId::Unsupported, site(), message("{} has no {}", chip.name, what));
}

void Call::refuse_count(std::int64_t given, const char* role, std::uint32_t most) const {
  if (given < 0) refuse(message("{} is {}", role, given));
  refuse(message("{} is {}, but can be at most {}", role, given, most));
}

void Call::complain(FaultId id, Severity severity, const char* rule,
                    std::vector<std::string> words) const {
  Fault fault = make_fault(id, site(), std::move(words.front()), {words.begin() + 1, words.end()});
  fault.severity = severity;
  core_.complain({api(), rule, site()}, fault);
}

Schedule Call::schedule(std::int64_t given, const Repeats* repeats, bool wraps,
                        std::uint32_t widest_bits) {
  const std::uint32_t bits = widest_bits != 0 ? widest_bits : bits_of(type());
  const std::uint32_t width = lanes_per_repeat(bits);
  Registers& registers = core_.registers;
  leave_mask(registers, repeats != nullptr ? &repeats->mask : nullptr, width);
  if (repeats == nullptr) return Schedule::of_count(count(given, "count"), width);
  if (is_checked() && !registers.counter_mode && repeats->times != 0) {
    if (wraps) check_repeat_count(repeats->times);
    check_mask(repeats->mask, kRepeatBits / bits);
  }
  if (is_checked() && registers.counter_mode && repeats->times > 1 &&
      repeats->mask.form == detail::Mask::Form::Lanes && repeats->mask.low <= width) {
    complain(FaultId::ParameterRange, Severity::Warning, "counter",
             {message("counter mode is on, so {} computes {} elements and not {} repeats", api(),
                      repeats->mask.low, repeats->times),
              "call SetMaskNorm first"});
  }
  return Schedule::of_repeats(registers, repeats->times, width, wraps);
}

std::uint32_t Call::unmasked_repeats(std::int64_t times) const {
  if (is_checked()) check_repeat_count(times);
  return times & UINT8_MAX;
}

void Call::check_repeat_count(std::int64_t times) const {
  if (times >= 0 && times <= UINT8_MAX) return;
  complain(FaultId::ParameterRange, Severity::Error, "repeats",
           {message("{}'s repeat count is {}, but can be from 0 to 255", api(), times),
            message("the NPU keeps 8 bits of it, and runs {}", times & UINT8_MAX),
            "loop over at most 255 repeats at a time, or use the form with a count"});
}

void Call::check_mask(const detail::Mask& mask, std::uint32_t lanes) const {
  const bool counts_lanes = mask.form == detail::Mask::Form::Lanes;
  if (counts_lanes && mask.low > lanes) {
    complain(FaultId::ParameterRange, Severity::Error, "mask",
             {message("{}'s mask is {}, but a repeat has only {} lanes of this type", api(),
                      static_cast<std::int64_t>(mask.low), lanes),
              "a repeat covers 256 bytes of the widest operand; the rest is not computed"});
  } else if ((core_.registers.mask & first_lanes(lanes)) == 0) {
    // Tail code often passes a remainder of 0, and gets away with it.
    complain(FaultId::ParameterRange, counts_lanes ? Severity::Warning : Severity::Error, "mask",
             {message("{}'s mask selects no lane", api()),
              "skip the call when there is nothing to compute"});
  }
}

Operand& Call::operand(GmAccess access, const Global& tensor, std::uint64_t bytes,
                       const char* role) {
  const GmRange& range = core_.range_of(tensor);
  if (!is_only_timed(core_, plan_.info))
    check_gm(range, {tensor.address, bytes}, access, type(), api(), site());
  const bool stores = access >= GmAccess::Write;
  plan_.gm_address = reinterpret_cast<std::uintptr_t>(tensor.address);
  plan_.atomic = stores && plan_.pipe != Pipe::S && core_.registers.atomic != Atomic::None;
  const Use use = plan_.atomic ? Use::Update : stores ? Use::Write : Use::Read;
  return plan_.add({role, use, Memory::GM, 8, plan_.gm_address, bytes, 1, kBlocksPerRepeat, nullptr,
                    &range, reinterpret_cast<std::uintptr_t>(tensor.declared_end), tensor.address});
}

void Call::check_apart(const Operand& added) const {
  for (const Operand& other : plan_.operands()) {
    const bool are_only_read = other.use == Use::Read && added.use == Use::Read;
    if (&other != &added && !are_only_read && added.meets(other))
      check_disjoint(*this, added, other);
  }
}

Local Call::scratch(const Local* given, std::uint64_t least, std::uint64_t most) {
  Local room = given != nullptr ? *given : detail::pop_stack(Position::VECCALC, site());
  if (given != nullptr) LocalMemory::check(room, 0, Memory::UB, {api(), "sharedTmpBuffer", site()});
  if (room.bytes < least) {
    raise(FaultId::Scratch, site(),
          message("{} needs at least {} bytes of scratch, but has {}", api(), least, room.bytes),
          {given != nullptr
               ? "its sharedTmpBuffer is in " + describe(*room.buffer)
               : message("it uses the UB that InitBuffer left, and {} of {} bytes are taken",
                         room.buffer->address, core_.chip().ub_bytes),
           message("Get{}MaxMinTmpSize gives the range", api())});
  }
  room.bytes = static_cast<std::uint32_t>(
      std::min(round_down(room.bytes, kBlockBytes), round_up(std::max(least, most), kBlockBytes)));
  LocalMemory::check(room, room.bytes, Memory::UB, {api(), "scratch", site()});
  check_apart(unchecked(Use::Scratch, room, room.bytes, "scratch"));
  works_in_scratch_ = room.bytes != 0;
  return room;
}

void Call::add_spoilt(Local given, std::uint64_t bytes) {
  const Buffer& buffer = *given.buffer;
  if (buffer.memory != Memory::UB || given.offset >= buffer.bytes) return;
  for (const Operand& other : plan_.operands()) {
    if (share_bytes(given, given.bytes, other.place(), other.bytes)) return;
  }
  unchecked(Use::Scratch, given,
            std::min<std::uint64_t>({bytes, given.bytes, buffer.bytes - given.offset}), "scratch");
}

// A buffer can be a view of GM, which ends when either is written. So the results come
// first, except those that are wholly overwritten, whose views can still serve as sources.
void Call::open() {
  LocalMemory& local = memory();
  if (!local.chain.is_empty()) prepare_chain(local.chain, plan_);
  Operand* overwritten = nullptr;
  for (Operand& operand : plan_.operands()) {
    if (!operand.is_result()) continue;
    if (operand.memory == Memory::GM) {
      prepare_gm_write(core_, *operand.range, {operand.data, operand.bytes});
      continue;
    }
    operand.data = if_ready(operand, operand.buffer->storage, operand.buffer->writable);
    if (operand.data != nullptr) continue;
    if (operand.use == Use::Overwrite && overwritten == nullptr) {
      overwritten = &operand;
    } else {
      operand.data = local.modify(operand.place(), operand.bytes);
    }
  }
  for (Operand& operand : plan_.operands()) {
    if (operand.use != Use::Read || operand.memory == Memory::GM) continue;
    operand.data = if_ready(operand, operand.buffer->read_base, operand.buffer->readable);
    if (operand.data == nullptr)
      operand.data = const_cast<std::uint8_t*>(local.read(operand.place(), operand.bytes));
  }
  if (overwritten != nullptr)
    overwritten->data = local.overwrite(overwritten->place(), overwritten->bytes);
}

void Call::run_observed(std::uint64_t repeats, const std::function<void()>& work,
                        const std::function<void(Tracer&)>& flow) {
  plan_.repeats = repeats;
  plan_.flow = &flow;
  core_.observe(plan_, [&] {
    open();
    work();
  });
  plan_.flow = nullptr;
}

void Call::barrier() {
  if (!core_.observed()) return;
  core_.issue(detail::PipeSync{
      {&detail::pipe_sync_unit, site()}, detail::PipeSync::Op::Barrier, Pipe::V, Pipe::V, 0});
}

void Call::apply(detail::LaneKey key, Local dst, Local src0, Local src1, std::uint64_t scalar,
                 std::uint32_t count) {
  if (has_applied_) barrier();
  has_applied_ = true;
  detail::issue_lanes(key, dst, src0, src1, scalar, count, site());
}

// The instructions have told their own flow and cost, which leaves only the scratch.
void Call::end_expansion() {
  if (works_in_scratch_) barrier();
  const std::function<void(Tracer&)> no_flow = [](Tracer&) {};
  plan_.flow = &no_flow;
  core_.observe(plan_, [] {});
  plan_.flow = nullptr;
}

}  // namespace hostcore
