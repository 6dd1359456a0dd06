#include "machine/poll_watch.h"

#include <unwind.h>

#include <algorithm>
#include <bitset>
#include <unordered_set>
#include <utility>

#include "base/loaded_object.h"
#include "base/trap.h"
#include "machine/core.h"
#include "machine/outsiders.h"
#include "machine/team.h"

namespace hostcore {
namespace {

// High enough that ordinary loops over a few GM scalars rarely give way, and lose little by it.
constexpr std::uint32_t kRereadsPerTurn = 4096;
constexpr std::uint32_t kInvalidationWeight = 256;
// Only the end of each turn is looked at, which keeps most reads cheap.
constexpr std::uint32_t kUnsampledRereads = kRereadsPerTurn - 1280;
// The least that the device takes: a nanosecond for each unit of a turn, and more for a copy, which
// has to go out to GM. Only a third of a turn's copies are seen.
constexpr std::uint64_t kNsPerSampledCopy = 3 * 200;
// No working kernel rereads a few values for so long, about four seconds, and stores nothing.
constexpr std::uint64_t kMostIdleNs = std::uint64_t{1} << 32;
// Most polls are answered sooner than this, and their state is never taken.
constexpr std::uint32_t kTurnsBeforeStates = 8;
constexpr std::size_t kMostStates = 4096;
constexpr std::size_t kMostPolledAddresses = 512;  // every word of a block for each of 64 cores
constexpr int kAddressHashBits = 14;
constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;

// The registers that a function keeps across a call, by their DWARF numbers.
#ifdef __x86_64__
constexpr int kSavedRegisters[] = {3, 6, 12, 13, 14, 15};
#else
constexpr int kSavedRegisters[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28,
                                   29, 72, 73, 74, 75, 76, 77, 78, 79};
#endif

struct Hash {
  void add(std::uint64_t word) { value = ((value << 23 | value >> 41) ^ word) * kGoldenRatio; }

  // The bytes may be a stack's padding, or change under us, and neither is a mistake here.
  __attribute__((no_sanitize("address", "thread", "undefined"))) void add_bytes(
      std::uintptr_t begin, std::uintptr_t end) {
    for (; begin % 8 == 0 && begin + 8 <= end; begin += 8)
      add(*reinterpret_cast<const volatile std::uint64_t*>(begin));
    for (; begin < end; ++begin) add(*reinterpret_cast<const volatile std::uint8_t*>(begin));
  }

  std::uint64_t value = 1;
};

// What a core has done since its last progress.
struct History {
  // Returns whether the state had been seen before.
  bool repeats(std::uint64_t state) {
    if (states.size() == kMostStates) states.clear();
    return !states.insert(state).second;
  }

  std::bitset<std::size_t{1} << kAddressHashBits> addresses;  // hashes of those that it rereads
  Hash values;                                                // that it read in this turn
  std::unordered_set<std::uint64_t> states;
  std::uint64_t device_ns = 0;
  bool has_stored = false;
};

// The innermost frame outside the runtime: the kernel's, as it was when it made this call.
struct KernelFrame {
  Hash registers;
  std::uintptr_t instruction = 0;
  std::uintptr_t stack = 0;
};

_Unwind_Reason_Code take_frame(_Unwind_Context* context, void* result) {
  static const LoadedObject& runtime =
      *new LoadedObject(loaded_object_at(reinterpret_cast<void*>(&take_frame)));
  auto& frame = *static_cast<KernelFrame*>(result);
  const std::uintptr_t instruction = _Unwind_GetIP(context);
  const std::uintptr_t stack = _Unwind_GetCFA(context);
  if (stack > reinterpret_cast<std::uintptr_t>(base_of_user_stack())) return _URC_END_OF_STACK;
  // Where the runtime is linked statically no frame is outside it, and the innermost one serves.
  const bool is_outside = !runtime.has_code_at(instruction);
  if (is_outside || frame.stack == 0) {
    frame = {{}, instruction, stack};
    for (const int number : kSavedRegisters) frame.registers.add(_Unwind_GetGR(context, number));
  }
  return is_outside ? _URC_END_OF_STACK : _URC_NO_REASON;
}

// UB and the globals are large, so they are looked at only when all else has repeated.
bool repeats_a_state(Core& core, History& history, Hash state) {
  KernelFrame frame;
  _Unwind_Backtrace(take_frame, &frame);
  if (frame.stack == 0) return false;
  state.add(frame.instruction);
  state.add(frame.registers.value);
  state.add_bytes(frame.stack, reinterpret_cast<std::uintptr_t>(base_of_user_stack()));
  if (!history.repeats(state.value)) return false;

  const auto ub = reinterpret_cast<std::uintptr_t>(core.memory.arena(Memory::UB));
  state.add_bytes(ub, ub + core.chip().ub_bytes);
  for (const AddressRange& range :
       loaded_object_at(reinterpret_cast<void*>(frame.instruction)).variables) {
    state.add_bytes(range.begin, range.end);
  }
  return history.repeats(state.value);
}

}  // namespace

bool PollWatch::AddressBounds::add(const void* address) {
  const auto value = reinterpret_cast<std::uintptr_t>(address);
  if (value >= lowest && value <= highest) return false;
  *this = {std::min(lowest, value), std::max(highest, value)};
  return true;
}

void PollWatch::note_small_store(const void* address) {
  if (stored_.add(address)) note_progress();
  has_stored_ = true;
}

void PollWatch::note_small_read(Core& core, const void* address, std::uint64_t bytes, Site site) {
  if (rereads_ == 0) read_ = {};
  if ((bytes != 0 && read_.add(address)) || rereads_ == 0) {
    rereads_ = 1;
    turns_ = 0;
    return;
  }
  rereads_ += bytes == 0 ? kInvalidationWeight : 1;
  if (rereads_ < kUnsampledRereads) return;
  auto& history = core.attachments.get<History>();
  const auto begin = reinterpret_cast<std::uintptr_t>(address);
  history.addresses.set(begin * kGoldenRatio >> (64 - kAddressHashBits));
  // What is longer goes to UB, which is part of the state.
  if (bytes <= sizeof(std::uint64_t)) {
    history.values.add_bytes(begin, begin + bytes);
  } else {
    history.device_ns += kNsPerSampledCopy;
  }
  if (rereads_ >= kRereadsPerTurn) end_turn(core, site);
}

void PollWatch::end_turn(Core& core, Site site) {
  using enum Scheduler::Activity;
  auto& history = core.attachments.get<History>();
  const bool has_stored = std::exchange(has_stored_, false);
  Hash state = std::exchange(history.values, {});
  state.add(clock_reads_);
  rereads_ = 1;
  // A loop over a table has many addresses. If it stores too, it is plainly at work.
  const bool is_table = history.addresses.count() > kMostPolledAddresses;
  if (is_table || turns_++ == 0) {
    history.addresses.reset();
    history.device_ns = 0;
    history.has_stored = false;
    if (!history.states.empty()) history.states.clear();
  }
  if (is_table && has_stored) return note_progress();

  history.device_ns += kRereadsPerTurn;
  history.has_stored |= has_stored;
  core.publish();
  auto activity = is_table || has_stored || turns_ == 1 ? Working : Reading;
  if (!is_table && turns_ > kTurnsBeforeStates) {
    // A poll that counts its rounds never repeats a state, so the device's time decides.
    const bool is_overdue = history.device_ns > TimedWait::shortest_limit_ns() ||
                            (history.device_ns > kMostIdleNs && !history.has_stored);
    // A lone core that stores waits for nobody. If it never ends, that is no deadlock.
    const bool may_wait = !has_stored || core.team().cores() > 1;
    if (is_overdue || (may_wait && repeats_a_state(core, history, state))) activity = Stuck;
  }
  core.team().scheduler().yield({core.identity, site, "polls GM that no core changes"}, activity);
}

}  // namespace hostcore
