#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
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

  enum class Kind : std::uint8_t { Read, Write, Overwrite, Send, StoreAll, Clear };

  // What differs from one issue of a DeferredCall to the next.
  struct Given {
    std::uint64_t scalar;
    std::array<std::uint64_t, 2> shifts;  // from each source's place in UB to where it is read
  };

  // Tells a call from every other with another DeferredCall, or an access from every other. Only a
  // call's first word is not 0, and that also tells whether it has strides.
  struct Event {
    auto operator<=>(const Event&) const = default;

    std::array<std::uint64_t, 5> words;
    std::array<std::uint64_t, 3> strides{};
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

  // Halves or bfloat16s in memory, as quick to read as the floats that they are owed to become.
  struct Narrow {
    const std::uint8_t* start() const {
      return reinterpret_cast<const std::uint8_t*>(place.bytes.begin + *place.shift);
    }

    Shifted place;
    DType type;
  };

  // What a `send` has done. With neither, the caller reads the bytes as it would any others.
  struct Outcome {
    bool is_sent;
    std::optional<Narrow> narrow;  // for the caller to fold, or to read if there was no ending
  };

  struct Move {
    Event event;
    State* next;
    bool empties;  // nothing is owed afterwards
    std::vector<Pass> passes;
    // For a call: what it fills in, and how many bytes its dst and its sources span.
    Given* given;
    std::array<std::uint64_t, 3> reaches;
    Outcome outcome;
  };

  struct State {
    std::array<Move*, 2> latest;  // never null
    // They cover what is owed, and also what the steps read of UB.
    std::vector<Bytes> owed;
    std::vector<Bytes> touched;
    std::vector<Shifted> views;
  };

  Chain(Lookahead& lookahead, FusedLoop& fused);
  ~Chain();

  bool is_empty() const { return is_empty_; }
  // Drops every step. What was learnt about a kernel is kept for the launch's next core.
  void reset(std::string_view kernel, bool is_same_launch);

  // Null unless the event has lately happened in this state. A call has then passed the checks that
  // depend on nothing else, and may join.
  template <bool kHasStrides = false>
  [[gnu::always_inline]] Move* expected(const Event& event) const {
#pragma GCC unroll 2
    for (Move* move : state_->latest) {
      const auto& [words, strides] = move->event;
      if (words[0] == event.words[0] && words[1] == event.words[1] && words[2] == event.words[2] &&
          words[3] == event.words[3] && words[4] == event.words[4] &&
          (!kHasStrides || (strides[0] == event.strides[0] && strides[1] == event.strides[1] &&
                            strides[2] == event.strides[2]))) [[likely]] {
        return move;
      }
    }
    return nullptr;
  }
  [[gnu::always_inline]] void join(Move& move, const Given& given) {
    state_ = move.next;
    is_empty_ = move.empties;
    accesses_since_step_ = 0;
    *move.given = given;
    if (!move.passes.empty()) run_passes(move, nullptr);
  }
  // False if the kernel repeats itself too little for planning to pay. Nothing is owed then.
  bool add(const Event& event, const DeferredCall& call, const Given& given);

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
  const Outcome& send(const std::uint8_t* start, std::uint64_t bytes, Outlet outlet) {
    static constexpr Outcome kNothing{false, std::nullopt};
    return meets(state_->owed, start, bytes) ? apply(Kind::Send, start, bytes, outlet).outcome
                                             : kNothing;
  }

 private:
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

  Move& find_move(const Event& event, Kind kind, simd::Ending ending);
  void run_passes(Move& move, std::uint8_t* outlet);

  State* state_;
  bool is_empty_ = true;
  unsigned accesses_since_step_ = 0;
  std::string_view kernel_;
  FusedLoop& fused_;
  std::unique_ptr<Planner> planner_;
  PassRunner runner_;
};

}  // namespace hostcore
