#pragma once

#include <cstdint>
#include <string>

#include "hostcore/detail/reduce.h"
#include "hostcore/detail/state.h"
#include "hostcore/fault.h"
#include "hostcore/isa.h"
#include "machine/attachments.h"
#include "machine/gm_range.h"
#include "machine/local_memory.h"
#include "machine/plan.h"
#include "machine/poll_watch.h"

namespace hostcore {

class Team;
using detail::Atomic;
using detail::CoreIdentity;
using detail::CoreKind;

__extension__ using LaneMask = unsigned __int128;  // bit i is lane i

// What instructions leave behind for later ones.
struct Registers {
  // As a count form does.
  void leave_count_mask() {
    mask = ~LaneMask{0};
    counter_mode = false;
  }

  LaneMask mask = ~LaneMask{0};  // in counter mode, the count
  bool counter_mode = false;
  Atomic atomic = Atomic::None;
  DType atomic_type = DType::Float32;
  bool pad_value_was_set = false;  // by SetPadValue
  std::uint64_t pad_value = 0;
  detail::ReduceRegisters reductions;
  LaneMask fetched_event_pairs = 0;  // bit from * kPipeSlots + to, once the TPipe gave out an id
};

// What the kernel's TPipe has dealt out.
struct PipeState {
  void* object = nullptr;
  std::uint32_t top[kLocalMemories] = {};
  std::uint32_t buffers = 0;
  Buffer* stack[kLocalMemories] = {};  // what PopStackBuffer last returned
};

// One AI Core while it runs a kernel. It belongs to one thread throughout, and the object, with
// its arenas, then serves that thread's next core.
class Core {
 public:
  // Makes this the calling thread's current core, as number `slot` of the team.
  void enter(Team& team, std::uint32_t slot);
  void leave();
  // For a thread that takes over from the one that entered, while that one waits.
  void make_current();

  // The calling thread's core. Outside a kernel: null, or a fault.
  static Core* current_or_null() { return current_; }
  static Core& current(Site site) {
    if (current_ == nullptr) refuse_outside_kernel(site);
    return *current_;
  }

  // What detail::issue does, for instructions that the library makes itself.
  void issue(const Instruction& instruction);
  // Does the work that the plan describes, in view of the observers.
  void observe(const AccessPlan& plan, const std::function<void()>& work);

  Team& team() const { return *team_; }
  std::uint32_t slot() const { return slot_; }
  const Chip& chip() const { return *chip_; }
  Isa isa() const { return isa_; }
  bool saturates() const { return saturates_; }
  void set_saturation(bool on);
  bool observed() const { return observed_; }

  // Raises `unsupported` unless the chip is one of `archs`.
  void require(ArchSet archs, const char* api, Site site) const;

  // Tells observers of a mistake that the device gets away with, and that so stops nothing. The
  // name's role tells apart the rules that one line can break.
  void complain(const OperandName& name, const Fault& fault);

  const GmRange& range_of(const Global& place) const {
    return place.range != nullptr ? *place.range : find_range(place.address);
  }

  // Call before anything that lets another core see this one's progress, or change GM under it.
  void publish();
  // The same, before a store to the range that might be a flag.
  void publish_flag(const GmRange& range);

  // Call before a store that bypasses the cache. A later SetValue may be a flag, and needs a fence.
  void note_streaming() {
    has_streamed_ = true;
    detail::gm_allowance.stores = 0;
  }

  const simd::LaneLoop* const* direct_loops =
      nullptr;  // by LaneKey: those that need no special care
  Registers registers;
  PollWatch polls;
  LocalMemory memory;
  bool has_declared_type = false;
  CoreIdentity identity;
  PipeState pipe;
  StableList<Queue> queues;
  StableList<Pool> pools;
  std::string printed;
  Attachments attachments;

 private:
  friend void detail::issue(const Instruction& instruction);

  [[noreturn]] static void refuse_outside_kernel(Site site);
  const GmRange& find_range(const void* address) const;

  // Kept inside the library, so that every loaded kernel sees the same ones.
  [[gnu::tls_model("initial-exec")]] static inline thread_local Core* current_ = nullptr;
  // Null too when instructions may take no shortcut.
  [[gnu::tls_model("initial-exec")]] static inline thread_local Core* direct_ = nullptr;

  Team* team_ = nullptr;
  const Chip* chip_ = nullptr;
  std::uint32_t slot_ = 0;
  Isa isa_ = Isa::Sse2;
  bool saturates_ = false;
  bool observed_ = false;
  bool has_streamed_ = false;
};

}  // namespace hostcore
