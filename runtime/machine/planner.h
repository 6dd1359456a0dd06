#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <set>
#include <string_view>

#include "machine/ledger.h"
#include "machine/move.h"

namespace hostcore {

// Works out the moves of all the process's chains, and keeps them. Any thread may ask.
//
// A kernel that does not repeat itself would plan for ever, and slowly. So each has an allowance,
// and a planner that has grown too large gives way to a new one.
class Planner {
 public:
  struct Question {
    const ChainState& state;
    const ChainEvent& event;
    std::string_view kernel;
    Isa isa;
  };

  Planner() : first_(&state_of({})) {}
  static std::shared_ptr<Planner> current();

  const ChainState* first_state() const { return first_; }
  bool is_full() const { return bytes_.load(std::memory_order_relaxed) >= kMostBytes; }

  // Null for a new move that may not be planned now, which StoreAll and Clear always may.
  const Move* move_for(const Question& question, const DeferredCall& call);
  const Move* move_for(const Question& question, Access access, const Window& window,
                       simd::Ending ending);

 private:
  static constexpr std::size_t kMostBytes = 32 << 20;

  struct Known : ChainState {
    const Ledger* ledger;
    mutable std::map<ChainEvent, Move> moves;
  };

  static const Known& known(const Question& question) {
    return static_cast<const Known&>(question.state);
  }
  static const Move* recall(const Question& question);
  const Known& state_of(Ledger ledger);
  std::uint32_t given_for(const Step& step);
  ShiftedRange source_of(const Step& step, std::size_t operand);
  Move& add_move(const Question& question, Ledger after, const Runs& runs, std::uint64_t sent);
  Pass pass_of(const Run& run, const Window& part, std::uint64_t sent, Isa isa);

  std::map<Ledger, Known> states_;
  std::set<DeferredCall> calls_;
  std::map<std::pair<const DeferredCall*, std::uint32_t>, std::uint32_t>
      given_;  // by call and issue
  std::uint32_t word_count_ = 1;
  std::atomic<std::size_t> bytes_ = 0;  // roughly
  const Known* first_;
};

}  // namespace hostcore
