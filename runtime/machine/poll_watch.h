#pragma once

#include <cstdint>

#include "hostcore/detail/site.h"

namespace hostcore {

class Core;

// Cores signal one another through GM too. A store of up to this many bytes may be such a flag,
// and so may a longer one of integers.
inline constexpr std::uint64_t kMostFlagBytes = 64;
inline constexpr std::uint64_t kMostIntegerFlagBytes = 512;
// A longer read is rarely a poll for flags: a block for each core of any chip fits.
inline constexpr std::uint64_t kMostPolledBytes = 4096;

// Notices that a core keeps rereading the same few bytes of GM, as it does while it waits for a
// flag, and has it give way to the other cores after each turn of 4,096 such reads.
//
// A long computation over a few GM values reads in the same way. What tells the two apart is the
// core's state: its kernel's registers, stack and globals, its UB, and the values that it reads. A
// core that comes back to a state it has been in will go round for ever unless another core steps
// in, and only then is the scheduler told that it is stuck.
class PollWatch {
 public:
  // Call before reading a few bytes of GM, or with 0 bytes for a cache invalidation.
  void note_small_read(Core& core, const void* address, std::uint64_t bytes, detail::Site site);
  // Counts a read, and says whether so many have come in a row that they may be a poll.
  bool may_be_polling() { return ++reads_ > kReadsBeforeSuspicion; }
  // Call on a bulk read or a sync: the core is not just polling.
  void note_progress() { reads_ = rereads_ = 0; }
  // Call on any GM write. Only a new place is progress, since a barrier may keep setting its flag.
  void note_store(const void* address, std::uint64_t bytes) {
    if (bytes <= kMostFlagBytes) return note_small_store(address);
    if (address != last_wide_store_) note_progress();
    last_wide_store_ = address;
    has_stored_ = true;
  }
  // Whether the last small read was, or a small store would be, beyond all those before it.
  bool is_reading_on() const { return rereads_ == 1 && turns_ == 0; }
  bool is_new_store(const void* address) const { return AddressBounds(stored_).add(address); }
  // Call when the kernel reads the clock, after which it may act differently in the same state.
  void note_clock_read() { ++clock_reads_; }

 private:
  static constexpr std::uint32_t kReadsBeforeSuspicion = 1024;

  // The lowest and highest of some addresses.
  struct AddressBounds {
    // Returns whether it had to grow.
    bool add(const void* address);

    std::uintptr_t lowest = UINTPTR_MAX;
    std::uintptr_t highest = 0;
  };

  void note_small_store(const void* address);
  void end_turn(Core& core, detail::Site site);

  std::uint64_t reads_ = 0;
  std::uint32_t rereads_ = 0;  // in this turn, weighted
  std::uint32_t turns_ = 0;    // since the last progress
  std::uint32_t clock_reads_ = 0;
  bool has_stored_ = false;  // in this turn
  AddressBounds read_;
  AddressBounds stored_;
  const void* last_wide_store_ = nullptr;
};

}  // namespace hostcore
