#pragma once

#include <string>
#include <vector>

#include "base/raise.h"
#include "ops/vector/schedule.h"

namespace hostcore {

// One vector instruction of the families that are not element-wise: reductions, rearrangements,
// sorts, and the high-level calls on shapes. Each has a layout of its own, so it brings its own
// work and footprint. In order: operand for each tensor (the destination first), scratch, issue.
class Step {
 public:
  Step(const char* api, DType type, Site site)
      : core_(Core::current(site)), api_(api), type_(type), site_(site) {}

  Core& core() const { return core_; }
  LocalMemory& memory() const { return core_.memory; }
  const char* api() const { return api_; }
  Site site() const { return site_; }
  DType type() const { return type_; }
  std::uint32_t element_bytes() const { return bits_of(type_) / 8; }
  std::uint32_t lanes() const { return kRepeatBytes / element_bytes(); }
  // A cube core ignores vector work.
  bool is_ignored() const { return core_.identity.kind == CoreKind::Cube; }

  // Both raise `unsupported` for any other type.
  void require_float() const {
    if (type_ != DType::Float16 && type_ != DType::Float32) refuse_type();
  }
  void require_bits(std::uint32_t least, std::uint32_t most) const {
    if (bits_of(type_) < least || bits_of(type_) > most || type_ == DType::Opaque) refuse_type();
  }
  // Raises `parameter-range` with "<api>'s <what>".
  [[noreturn]] void refuse(const std::string& what) const;
  // A count as a kernel passed it, which has to lie in [0, most].
  std::uint32_t count(std::int64_t given, const char* role, std::uint32_t most = INT32_MAX) const;

  // The lanes of a count form, or with `repeats` of a repeat form. Leaves the mask register as the
  // instruction does.
  Schedule schedule(std::int64_t count, const Repeats* repeats, bool wraps = true);
  // The repeats of an instruction that has no mask. The device keeps 8 bits.
  std::uint32_t unmasked_repeats(std::int64_t times);

  // Checks that `bytes` from the tensor lie in its buffer, in UB.
  void operand(Local tensor, std::uint64_t bytes, const char* role, Strides strides = {},
               std::uint32_t alignment = kBlockBytes);
  // The device may leave anything in the first `bytes`. How many it really needs is not published,
  // so a scratch that is short, or is an operand too, is no fault.
  void scratch(const Local* given, std::uint64_t bytes = kRepeatBytes);

  // run() does the work, and trace(Tracer&) then reports it as a Unit does. `repeats` is its cost.
  // A timing run may skip run(), so it must not compute anything that the call returns.
  template <class Run, class Trace>
  void issue(std::uint64_t repeats, const Run& run, const Trace& trace) {
    if (!core_.observed()) return run();
    issue_observed({repeats, &run, &trace,
                    [](const void* work) { (*static_cast<const Run*>(work))(); },
                    [](const void* work, Tracer& to) { (*static_cast<const Trace*>(work))(to); }});
  }

 private:
  struct Work {
    std::uint64_t repeats;
    const void* run;
    const void* trace;
    void (*call_run)(const void*);
    void (*call_trace)(const void*, Tracer&);
  };
  struct Operand {
    std::uint32_t address;
    std::uint32_t bytes;
    std::uint32_t block_stride;
    std::uint32_t repeat_stride;
  };
  struct Issued;
  static constexpr std::uint32_t kMostOperands = 8;

  [[noreturn]] void refuse_type() const;
  void issue_observed(const Work& work);

  Core& core_;
  const char* api_;
  DType type_;
  Site site_;
  // The rest is for observers.
  bool has_repeat_arguments_ = false;
  std::uint32_t operand_count_ = 0;
  Operand operands_[kMostOperands];
  Local scratch_;
};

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

}  // namespace hostcore
