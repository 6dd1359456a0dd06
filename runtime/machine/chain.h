#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "machine/pass_runner.h"
#include "machine/step.h"

namespace hostcore {

class Planner;

// Where an owed result goes, besides being stored: see PassRunner::run.
struct Outlet {
  std::uint8_t* to;
  simd::Ending ending;
};

// Element-wise instructions that have been checked, and whose results UB is still owed.
//
// A step runs when its result is needed, in one pass with the steps that it came from. A reduction
// or a copy to GM takes the result as it is computed, so most are overwritten without ever having
// been stored. Whatever else touches memory says so first, through the `before` calls.
//
// Working that out is the Ledger's job, and takes longer than the passes do. But a kernel does the
// same for each tile. So each ledger that has occurred is a State, which remembers where each event
// has led from it, and by which passes. The Planner is asked only about what is new.
class Chain {
 public:
  // Below this, a pass costs more than the stores that it saves.
  static constexpr std::uint32_t kLeastLanes = 512;

  enum class Kind : std::uint8_t { Read, Write, Overwrite, Send, Widening, StoreAll, Clear };

  // What differs from one issue of a DeferredCall to the next.
  struct Given {
    std::uint64_t scalar;
    std::array<std::uint64_t, 2> shifts;  // from each source's place in UB to where it is read
  };

  // A DeferredCall, or else null and the arguments of one of the kinds.
  struct Event {
    auto operator<=>(const Event&) const = default;
    bool operator==(const Event& other) const {
      return ((words[0] ^ other.words[0]) | (words[1] ^ other.words[1]) |
              (words[2] ^ other.words[2]) | (words[3] ^ other.words[3]) |
              (words[4] ^ other.words[4]) | (words[5] ^ other.words[5])) == 0;
    }

    std::array<std::uint64_t, 6> words;
  };

  struct Bytes {
    std::uintptr_t begin;
    std::uintptr_t end;
  };

  // Bytes that move with an issue's shift.
  struct Shifted {
    const std::uint64_t* shift;
    Bytes bytes;
  };

  struct State;

  struct Move {
    Event event;
    State* next;
    Given* given;  // for a call to fill in
    std::vector<Pass> passes;
    bool is_sent = false;
    DType narrow_type = DType::Opaque;  // and where, if the bytes are a widening
    Shifted narrow{};
  };

  struct State {
    std::array<Move*, 2> latest;  // never null
    // They cover what is owed, and also what the steps read of UB.
    std::vector<Bytes> owed;
    std::vector<Bytes> touched;
    std::vector<Shifted> views;
  };

  // Halves or bfloat16s in memory.
  struct Narrow {
    const std::uint8_t* start = nullptr;
    DType type = DType::Opaque;
  };

  Chain(Lookahead& lookahead, FusedLoop& fused);
  ~Chain();

  bool is_empty() const { return is_empty_; }
  // Drops every step. What was learnt about a kernel is kept for the launch's next core.
  void reset(std::string_view kernel, bool is_same_launch);

  // Adds a call if it has been added to this state before, and so has passed the checks that depend
  // on nothing else.
  [[gnu::always_inline]] bool add_again(const DeferredCall& call, const Given& given) {
    Move* move = state_->latest[0];
    const Event event = event_of(call);
    if (!(move->event == event) && !((move = state_->latest[1])->event == event)) return false;
    follow(*move, nullptr);
    *move->given = given;
    accesses_since_step_ = 0;
    return true;
  }
  // False if the kernel repeats itself too little for planning to pay. Nothing is owed then.
  bool add(const DeferredCall& call, const Given& given);

  void before_read(const std::uint8_t* start, std::uint64_t bytes) {
    if (!is_empty()) prepare(Kind::Read, state_->owed, start, bytes);
  }
  // For writing some of the bytes, or reading and writing them.
  void before_write(const std::uint8_t* start, std::uint64_t bytes) {
    if (!is_empty()) prepare(Kind::Write, state_->touched, start, bytes);
  }
  // For writing them all. Call it after before_read for the same instruction's sources.
  void before_overwrite(const std::uint8_t* start, std::uint64_t bytes) {
    if (!is_empty()) prepare(Kind::Overwrite, state_->touched, start, bytes);
  }
  void before_gm_write(const std::uint8_t* start, std::uint64_t bytes);
  void store_all() {
    if (!is_empty()) apply(Kind::StoreAll, nullptr, 0);
  }

  // If the bytes are all owed, sends them to the outlet. A fold's are floats.
  // If it returns false, the caller reads them as it would any others.
  bool send(const std::uint8_t* start, std::uint64_t bytes, Outlet outlet) {
    return meets(state_->owed, start, bytes) && apply(Kind::Send, start, bytes, outlet).is_sent;
  }
  // If the bytes are owed nothing but a widening to float, what that reads. It is as quick to read.
  Narrow widened_from(const std::uint8_t* start, std::uint64_t bytes);

 private:
  [[gnu::always_inline]] static Event event_of(const DeferredCall& call) {
    const auto& pitches = call.pitches;
    return {{reinterpret_cast<std::uintptr_t>(call.loop), call.starts[0], call.starts[1],
             call.starts[2], std::uint64_t{call.line} << 32 | call.lanes,
             std::uint64_t{call.forms} << 56 | std::uint64_t{call.rows} << 48 |
                 std::uint64_t{pitches[2]} << 32 | std::uint64_t{pitches[1]} << 16 | pitches[0]}};
  }

  static bool meets(const std::vector<Bytes>& ranges, const std::uint8_t* start,
                    std::uint64_t bytes) {
    const auto begin = reinterpret_cast<std::uintptr_t>(start);
    for (const Bytes& range : ranges) {
      if (begin < range.end) return range.begin < begin + bytes && bytes != 0;
    }
    return false;
  }

  void prepare(Kind kind, const std::vector<Bytes>& ranges, const std::uint8_t* start,
               std::uint64_t bytes) {
    // After this many, the kernel has gone on to short or scalar work, which an empty chain speeds
    // up.
    constexpr unsigned kMostAccesses = 64;
    if (++accesses_since_step_ > kMostAccesses) return store_all();
    if (meets(ranges, start, bytes)) apply(kind, start, bytes);
  }

  const Move& apply(Kind kind, const std::uint8_t* start, std::uint64_t bytes,
                    Outlet outlet = {nullptr, simd::Ending::None});

  void follow(Move& move, std::uint8_t* outlet) {
    for (Pass& pass : move.passes) runner_.run(pass, outlet);
    state_ = move.next;
    is_empty_ = state_->owed.empty();
  }

  State* state_;
  bool is_empty_ = true;
  unsigned accesses_since_step_ = 0;
  std::string_view kernel_;
  FusedLoop& fused_;
  std::unique_ptr<Planner> planner_;
  PassRunner runner_;
};

}  // namespace hostcore
