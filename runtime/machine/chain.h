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
// or a copy takes the result as it is computed, so most are overwritten without ever having been
// stored. Whatever else touches memory says so first, through the `before` calls.
//
// Working that out is the Ledger's job, and takes longer than the passes do. But a kernel does the
// same for each tile. So the Planner keeps each Move that it has worked out, and a chain only
// follows those from state to state.
class Chain {
 public:
  // Below this, a pass costs more than the stores that it saves.
  static constexpr std::uint32_t kLeastLanes = 768;

  // Halves or bfloat16s in memory.
  struct Narrow {
    const std::uint8_t* start = nullptr;
    DType type = DType::Opaque;
  };
  // If it has neither, the caller reads the bytes as it would any others.
  struct Outcome {
    bool is_sent = false;
    Narrow narrow;  // for the caller to fold, as widened_from gives it
  };

  Chain(Lookahead& lookahead, FusedLoop& fused) : fused_(fused), runner_(lookahead, fused) {}

  bool is_empty() const { return is_empty_; }
  // Drops every step. What was learnt about a kernel is kept for the launch's next core.
  void reset(std::string_view kernel, bool is_same_launch);
  // The chain is empty, unless that is where UB was already.
  void place_ub(const std::uint8_t* start) { words_[0] = reinterpret_cast<std::uintptr_t>(start); }

  // Null unless this core has lately met the event in this state. A call has then passed the checks
  // that depend on nothing else, and may join.
  template <bool kHasStrides = false>
  [[gnu::always_inline]] const Move* expected(const ChainEvent& event) const {
#pragma GCC unroll 2
    for (const Move* move : recent_[place_of(event)]) {
      if (move == nullptr) break;
      const auto& [words, strides] = move->event;
      if (move->from == state_ && words[0] == event.words[0] && words[1] == event.words[1] &&
          words[2] == event.words[2] && words[3] == event.words[3] && words[4] == event.words[4] &&
          (!kHasStrides || (strides[0] == event.strides[0] && strides[1] == event.strides[1] &&
                            strides[2] == event.strides[2]))) [[likely]] {
        return move;
      }
    }
    return nullptr;
  }
  [[gnu::always_inline]] void join(const Move& move, const Given& given) {
    std::uint64_t* words = &words_[move.given];
    words[0] = given.scalar;
    words[1] = given.shifts[0];
    words[2] = given.shifts[1];
    accesses_since_step_ = 0;
    follow(move, nullptr);
  }
  // False if the kernel repeats itself too little for planning to pay. Nothing is owed then.
  bool add(const ChainEvent& event, const DeferredCall& call, const Given& given);

  void before_read(const std::uint8_t* start, std::uint64_t bytes) {
    if (!is_empty()) prepare(Access::Read, state_->owed, start, bytes);
  }
  // For writing some of the bytes, or reading and writing them.
  void before_write(const std::uint8_t* start, std::uint64_t bytes) {
    if (!is_empty()) prepare(Access::Write, state_->touched, start, bytes);
  }
  // For writing them all. Call it after before_read for the same instruction's sources.
  void before_overwrite(const std::uint8_t* start, std::uint64_t bytes) {
    if (!is_empty()) prepare(Access::Overwrite, state_->touched, start, bytes);
  }
  void before_gm_write(const std::uint8_t* start, std::uint64_t bytes);
  void store_all() {
    if (!is_empty()) apply(Access::StoreAll, 0, 0);
  }

  // If the bytes are all owed and are enough for a pass, sends them to the outlet. A fold's are
  // floats.
  Outcome send(const std::uint8_t* start, std::uint64_t bytes, Outlet outlet) {
    if (!is_worth_asking(start, bytes)) return {};
    const Move& move = apply(Access::Send, in_ub(start), bytes, outlet);
    return {move.is_sent, narrow_of(move)};
  }
  // If the bytes are owed nothing but a widening to float, what that reads. It is as quick to read.
  Narrow widened_from(const std::uint8_t* start, std::uint64_t bytes) {
    return is_worth_asking(start, bytes)
               ? narrow_of(apply(Access::FindWidening, in_ub(start), bytes))
               : Narrow();
  }

 private:
  // A kernel that takes less at a time is served sooner by storing it all once.
  static constexpr std::uint64_t kLeastSentBytes = 1024;
  // After so many, the kernel has gone on to short or scalar work, which an empty chain speeds up.
  static constexpr unsigned kMostAccesses = 64;
  static constexpr int kRecentBits = 10;

  [[gnu::always_inline]] std::size_t place_of(const ChainEvent& event) const {
    const auto& words = event.words;
    const std::uint64_t sum =
        reinterpret_cast<std::uintptr_t>(state_) + words[1] + 3 * words[2] + 9 * words[3];
    return sum * 0x9E3779B97F4A7C15 >> (64 - kRecentBits);
  }

  // An address elsewhere comes out past all of UB.
  std::uint64_t in_ub(const std::uint8_t* start) const {
    return reinterpret_cast<std::uintptr_t>(start) - words_[0];
  }
  bool meets(const std::vector<ByteRange>& ranges, const std::uint8_t* start,
             std::uint64_t bytes) const {
    const std::uint64_t begin = in_ub(start);
    for (const ByteRange& range : ranges) {
      if (begin < range.end) return range.begin < begin + bytes && bytes != 0;
    }
    return false;
  }
  bool is_worth_asking(const std::uint8_t* start, std::uint64_t bytes) const {
    return !is_empty() && bytes >= kLeastSentBytes && meets(state_->owed, start, bytes);
  }
  Narrow narrow_of(const Move& move) const {
    if (!move.narrow_type) return {};
    const std::uintptr_t address = move.narrow.bytes.begin + words_[move.narrow.word];
    return {reinterpret_cast<const std::uint8_t*>(address), *move.narrow_type};
  }

  void prepare(Access access, const std::vector<ByteRange>& ranges, const std::uint8_t* start,
               std::uint64_t bytes) {
    if (++accesses_since_step_ > kMostAccesses) return store_all();
    if (meets(ranges, start, bytes)) apply(access, in_ub(start), bytes);
  }

  const Move& apply(Access access, std::uint64_t begin, std::uint64_t bytes,
                    Outlet outlet = {nullptr, simd::Ending::None});
  const Move& remember(const Move& move);
  void run_passes(const Move& move, std::uint8_t* outlet);
  [[gnu::always_inline]] void follow(const Move& move, std::uint8_t* outlet) {
    state_ = move.next;
    is_empty_ = move.empties;
    if (!move.passes.empty()) run_passes(move, outlet);
  }

  const ChainState* state_ = nullptr;  // null until a call first joins
  bool is_empty_ = true;
  unsigned accesses_since_step_ = 0;
  std::vector<std::uint64_t> words_{0};
  std::string_view kernel_;
  std::shared_ptr<Planner> planner_;
  FusedLoop& fused_;
  PassRunner runner_;
  std::array<std::array<const Move*, 2>, 1 << kRecentBits> recent_{};
};

}  // namespace hostcore
