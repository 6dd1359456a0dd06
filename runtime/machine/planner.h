#pragma once

#include <chrono>
#include <map>
#include <set>
#include <string>

#include "machine/chain.h"
#include "machine/ledger.h"

namespace hostcore {

// Owns a Chain's states and moves, and works out new ones. Each call that finds or plans a move
// makes that the state's latest.
class Planner {
 public:
  Planner() { first_ = &state_of({}); }

  Chain::State* first_state() const { return first_; }
  bool is_full() const { return move_count_ >= kMostMoves; }
  // No state may be in use.
  void forget_if_full() {
    if (is_full()) forget();
  }

  Chain::Move* recall(Chain::State& state, const Chain::Event& event);
  // Each kernel may plan so much at once, and then only for a small share of the time.
  bool may_plan(std::string_view kernel);

  Chain::Move& plan_call(Chain::State& state, const Chain::Event& event, const DeferredCall& call,
                         Isa isa);
  Chain::Move& plan_access(Chain::State& state, const Chain::Event& event, Chain::Kind kind,
                           const Window& window, simd::Ending ending, Isa isa);

 private:
  // Some tens of megabytes. Most kernels have under a hundred.
  static constexpr std::size_t kMostMoves = 8192;

  struct Known : Chain::State {
    const Ledger* ledger;
    std::map<Chain::Event, Chain::Move> moves;
  };

  struct Allowance {
    double moves;
    std::chrono::steady_clock::time_point as_of;
  };

  void forget();
  Known& state_of(Ledger ledger);
  Chain::Given& given_for(const Step& step) { return given_[{step.call, step.issue}]; }
  Chain::Shifted source_of(const Step& step, std::size_t operand);
  Chain::Move& add_move(Chain::State& state, const Chain::Event& event, Ledger after,
                        const Runs& runs, std::uintptr_t sent, Isa isa);
  Pass pass_of(const Run& run, const Window& part, std::uintptr_t sent, Isa isa);

  std::map<Ledger, Known> states_;
  std::set<DeferredCall> calls_;
  std::map<std::pair<const DeferredCall*, std::uint32_t>, Chain::Given> given_;
  std::map<std::string, Allowance, std::less<>> allowances_;
  Chain::Move no_move_{.event = {{0, 0, 0, UINT64_MAX}}};
  std::size_t move_count_ = 0;
  Known* first_;
};

}  // namespace hostcore
