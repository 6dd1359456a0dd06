#pragma once

#include "observers/check/interval_map.h"
#include "observers/check/step.h"

namespace hostcore::check {

// Order that cores make for themselves, by polling a flag in GM.
//
// Any short integer store may be a flag, and a short read that meets one is taken to come after it.
// The two still count as a race, unless that read's line is seen to poll. So that it gets the
// chance whichever core runs first, a core gives way before its first such stores.
class Handshakes {
 public:
  // What one core has been rereading.
  class Polls {
   public:
    // A cache flush or a scalar's look at UB: what a poll does between its reads.
    void note_look() { ++looks_; }
    void note_progress() { ++progress_; }
    // Whether this read shows its line to be polling.
    bool count(CallId read, std::uint64_t address);

   private:
    struct Watch {
      std::uint64_t address = 0;
      std::uint64_t looks = 0;
      std::uint64_t progress = 0;
      std::uint32_t evidence = 0;
      std::uint32_t other_addresses = 0;
    };
    std::vector<Watch> watches_;  // by CallId
    std::uint64_t looks_ = 0;
    std::uint64_t progress_ = 1;
  };

  void before_store(const Step& step, std::uint64_t bytes);
  // Float sums depend on their order, so cores that have given way catch up first.
  void before_float_atomic(const Step& step);
  // After the instruction's races have been looked for.
  void after(const Step& step, const Footprint& footprint, Polls& polls);
  // operator(), which may be either side of a handshake.
  void on_reference(const Step& step, const Piece& piece);

  std::uint64_t memory_bytes() const { return flags_.memory_bytes(); }

 private:
  struct Counts {
    std::uint32_t yields = 0;
    std::uint32_t flags = 0;
  };

  Counts& counts_of(CallId call);
  void set_held_back(const Step& step, bool held);
  void acquire(const Step& step, const Piece& piece);
  void release(const Step& step, const Piece& piece, bool keeps_earlier);

  IntervalMap<ClockMessage> flags_;
  std::set<std::uint32_t> held_back_;  // slots that would have run on, but for the checker
  bool has_given_way_ = false;
  std::vector<Counts> counts_;  // by CallId
};

}  // namespace hostcore::check
