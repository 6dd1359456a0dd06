#pragma once

#include <string>
#include <vector>

#include "base/raise.h"
#include "hostcore/detail/lanewise.h"
#include "ops/copy/gm_access.h"
#include "ops/op_table.h"
#include "ops/vector/schedule.h"

namespace hostcore {

// What an operand needs besides its length.
struct Placement {
  Strides strides;
  std::uint32_t alignment = 0;  // 0 for the memory's own
  Memory memory = Memory::UB;
  std::uint32_t lane_bits = 8;
};

// One call of an operation. Every operation that touches a tensor is written this way:
//
//   const Op kBrcb({.name = "Brcb", .types = types_of_bits(16, 32)});
//
//   Call call(kBrcb, type, site);    // refuses a chip or a type that the row lacks
//   if (call.is_ignored()) return;
//   const Operand& to = call.writes(dst, dst_bytes, "dst");    // checks bounds and overlap
//   const Operand& from = call.reads(src, src_bytes, "src");
//   call.run(repeats, [&] { /* from.data to to.data */ }, [&](Tracer& tracer) { /* the flow */ });
//
// The operands make up the call's AccessPlan, which is all that observers see of it. A call that
// the device builds from basic instructions ends with expand in place of run.
class Call {
 public:
  // `name` is for a kernel that spells the operation otherwise than its row.
  Call(const OpInfo& info, DType type, Site site, const char* name = nullptr)
      : core_(Core::current(site)), plan_(info, type, site) {
    if (name != nullptr) plan_.name = name;
    if ((info.types.of(core_.chip().arch) & type_set(type)) == 0 && !is_ignored()) refuse_type();
  }
  Call(const OpInfo& info, DType type, const Instruction& arguments, const char* name = nullptr)
      : Call(info, type, arguments.site, name) {
    plan_.arguments = &arguments;
  }

  Core& core() const { return core_; }
  LocalMemory& memory() const { return core_.memory; }
  AccessPlan& plan() { return plan_; }
  const char* api() const { return plan_.name; }
  Site site() const { return plan_.site; }
  DType type() const { return plan_.type; }
  std::uint32_t element_bytes() const { return bits_of(type()) / 8; }
  std::uint32_t lanes() const { return kRepeatBytes / element_bytes(); }

  // For a copy, before anything else.
  void moves(const Traffic& traffic) { static_cast<Traffic&>(plan_) = traffic; }
  // A cube core can be given its vector cores' code, and has neither a vector unit nor UB.
  bool is_ignored() const {
    return core_.identity.kind == CoreKind::Cube &&
           (plan_.pipe == Pipe::V ||
            (plan_.bursts != 0 && (plan_.from == Memory::UB || plan_.to == Memory::UB)));
  }

  // These stop the launch in every mode. The first raises `parameter-range` with "<api>'s <what>".
  [[noreturn]] void refuse(const std::string& what) const;
  // `what` is the operation with its types, and by default "<api> for <type>".
  [[noreturn]] void refuse_type(std::string what = "") const;
  // A count as a kernel passed it, which has to lie in [0, most].
  std::uint32_t count(std::int64_t given, const char* role, std::uint32_t most = INT32_MAX) const {
    if (given < 0 || given > most) refuse_count(given, role, most);
    return static_cast<std::uint32_t>(given);
  }

  // For a rule that the device does not enforce: an error if it is documented, else a warning.
  // `words` are the message and its notes. Test is_checked first, so that other runs format none.
  bool is_checked() const { return core_.observed(); }
  void complain(FaultId id, Severity severity, const char* rule,
                std::vector<std::string> words) const;

  // The lanes of a count form, or with `repeats` of a repeat form. Leaves the mask register as the
  // instruction does. `widest_bits` is by default the type's.
  Schedule schedule(std::int64_t count, const Repeats* repeats, bool wraps = true,
                    std::uint32_t widest_bits = 0);
  // The repeats of an instruction that has no mask. The device keeps 8 bits.
  std::uint32_t unmasked_repeats(std::int64_t times) const;

  // Adds `bytes` from the tensor to the plan, once they have passed their checks.
  Operand& operand(Use use, Local tensor, std::uint64_t bytes, const char* role,
                   const Placement& placement = {}) {
    LocalMemory::check(tensor, bytes, placement.memory, {api(), role, site()}, placement.alignment);
    Operand& added = unchecked(use, tensor, bytes, role, placement);
    if (plan_.info.overlap == Overlap::Forbidden) check_apart(added);
    return added;
  }
  Operand& reads(Local tensor, std::uint64_t bytes, const char* role,
                 const Placement& placement = {}) {
    return operand(Use::Read, tensor, bytes, role, placement);
  }
  Operand& writes(Local tensor, std::uint64_t bytes, const char* role,
                  const Placement& placement = {}) {
    return operand(Use::Write, tensor, bytes, role, placement);
  }
  Operand& updates(Local tensor, std::uint64_t bytes, const char* role,
                   const Placement& placement = {}) {
    return operand(Use::Update, tensor, bytes, role, placement);
  }
  Operand& operand(GmAccess access, const Global& tensor, std::uint64_t bytes, const char* role);
  // For bytes that something else checks: the work itself, or the instructions of an expansion.
  Operand& unchecked(Use use, Local tensor, std::uint64_t bytes, const char* role,
                     const Placement& placement = {}) {
    return plan_.add({role, use, placement.memory, placement.lane_bits, address_of(tensor), bytes,
                      placement.strides.block, placement.strides.repeat, tensor.buffer, nullptr,
                      std::uintptr_t{address_of(tensor)} + tensor.bytes, nullptr});
  }

  // The given scratch, or else the UB that the kernel left unallocated, in whole blocks. A fault
  // unless it has `least` bytes, of which at most `most` will be used, and overlaps no operand.
  Local scratch(const Local* given, std::uint64_t least, std::uint64_t most);
  // For a call whose need is not published: the device may leave anything in the first `bytes`,
  // but a scratch that is short, or is an operand too, is no fault.
  void spoils(const Local* given, std::uint64_t bytes = kRepeatBytes) {
    if (core_.observed() && given != nullptr) add_spoilt(*given, bytes);
  }

  // work() finds each operand's bytes at its `data`. flow(Tracer&) then tells which of them each
  // result came from. `repeats` is the cost of a vector or cube instruction. A timing run may skip
  // work(), so it must not compute anything that the call returns.
  template <class Work, class Trace>
  void run(std::uint64_t repeats, const Work& work, const Trace& flow) {
    if (core_.observed()) return run_observed(repeats, std::cref(work), std::cref(flow));
    open();
    work();
  }

  // steps() issues the basic instructions, under the kernel's line. The scratch is then spoilt.
  template <class Steps>
  void expand(const Steps& steps) {
    steps();
    if (core_.observed()) end_expansion();
  }
  // One such instruction, on consecutive lanes, ordered after the earlier ones.
  void apply(detail::LaneKey key, Local dst, Local src0, Local src1, std::uint64_t scalar,
             std::uint32_t count);
  void barrier();

 private:
  [[noreturn]] void refuse_count(std::int64_t given, const char* role, std::uint32_t most) const;
  void check_repeat_count(std::int64_t times) const;
  void check_mask(const detail::Mask& mask, std::uint32_t lanes) const;
  void check_apart(const Operand& added) const;
  void add_spoilt(Local given, std::uint64_t bytes);
  void open();
  void run_observed(std::uint64_t repeats, const std::function<void()>& work,
                    const std::function<void(Tracer&)>& flow);
  void end_expansion();

  Core& core_;
  AccessPlan plan_;
  bool has_applied_ = false;
  bool works_in_scratch_ = false;
};

template <class Arguments>
Arguments arguments_of(void (*operation)(const Arguments&));

// A Unit's entry, for an operation that takes the struct which the headers fill in.
template <auto kOperation>
void entry(Core& /*core*/, const Instruction& instruction) {
  kOperation(static_cast<const decltype(arguments_of(kOperation))&>(instruction));
}

inline bool share_bytes(Local a, std::uint64_t a_bytes, Local b, std::uint64_t b_bytes) {
  return address_of(a) < address_of(b) + b_bytes && address_of(b) < address_of(a) + a_bytes;
}

// Room for intermediate values. It is the calling thread's, and is good until the next call with
// the same `Owner`; an instruction never changes threads.
template <class Owner, class T = std::uint8_t>
T* working_memory(std::size_t count) {
  thread_local std::vector<T> memory;
  if (memory.size() < count) memory.resize(count);
  return memory.data();
}

// The source's bytes, in a copy if writing the result could change them.
template <class Owner = Operand>
const std::uint8_t* apart_from(const Operand& result, const Operand& source) {
  if (!result.meets(source)) return source.data;
  std::uint8_t* copy = working_memory<Owner>(source.bytes);
  std::copy_n(source.data, source.bytes, copy);
  return copy;
}

}  // namespace hostcore
