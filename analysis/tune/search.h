#pragma once

#include <functional>

#include "hostcore/tuning.h"
#include "tune/evaluator.h"

namespace hostcore::tools {

struct SearchOptions {
  double budget_seconds = 120;  // no run starts after this, once there is a result
  std::function<bool()> is_interrupted;
  bool shows_progress = false;  // on standard error
};

struct Winner {
  Choice choice;
  Plan plan;
  Profile profile;  // with the first spans of each core
};

struct SearchResult {
  std::string op;
  Problem problem;
  const Chip* chip = nullptr;
  Target target = Target::Npu;
  std::string verification;  // what the outputs were compared with
  std::string stopped;       // why it ended early, if it did
  std::vector<Evaluation> ranked;
  std::optional<Winner> winner;  // the first of `ranked`, if that has a place
};

// Evaluates and ranks. On the CPU it then runs the candidates in turn, round after round, so that
// a busy moment hits all alike, and drops those that are far behind. Throws InputError.
SearchResult search(const Evaluator& evaluator, const std::vector<Candidate>& candidates,
                    const SearchOptions& options = {});

// Ranks and describes the winner: for evaluations that were made elsewhere.
SearchResult conclude(const Evaluator& evaluator, std::vector<Evaluation> evaluations);

// What --save writes.
Tuning tuning_of(const SearchResult& result, const Winner& winner);

}  // namespace hostcore::tools
