#include "tune/search.h"

#include <algorithm>
#include <chrono>
#include <limits>

#include "base/process.h"
#include "base/trap.h"
#include "text/progress_line.h"

namespace hostcore::tools {
namespace {

using Status = Evaluation::Status;

class Search {
 public:
  Search(const Evaluator& evaluator, const SearchOptions& options)
      : evaluator_(evaluator), options_(options) {}

  SearchResult run(const std::vector<Candidate>& candidates) {
    {
      const InterruptScope scope;  // a candidate may never end
      evaluate(candidates);
      if (evaluator_.target() == Target::Cpu) measure();
    }
    SearchResult result = conclude(evaluator_, std::move(evaluations_));
    result.stopped = stopped_;
    return result;
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool is_interrupted() const {
    return (options_.is_interrupted && options_.is_interrupted()) || kernels_are_stopped();
  }

  bool must_stop() {
    const std::chrono::duration<double> spent = Clock::now() - start_;
    if (is_interrupted()) {
      stopped_ = "interrupted";
    } else if (has_result_ && spent.count() > options_.budget_seconds) {
      stopped_ = "out of time";
    }
    return !stopped_.empty();
  }

  void evaluate(const std::vector<Candidate>& candidates) {
    ProgressLine progress("tuning", candidates.size());
    for (const Candidate& candidate : candidates) {
      evaluations_.push_back(must_stop() ? Evaluation{candidate, Status::NotRun, stopped_}
                                         : evaluator_.evaluate(candidate));
      // Ctrl-C also stops a project's kernel or compiler, which is not the candidate's fault.
      if (evaluations_.back().status >= Status::Fault && is_interrupted()) {
        stopped_ = "interrupted";
        evaluations_.back() = {candidate, Status::NotRun, stopped_};
      }
      has_result_ = true;
      if (options_.shows_progress && stopped_.empty()) progress.advance();
    }
  }

  void measure() {
    constexpr std::size_t kRounds = 14;
    constexpr std::size_t kRoundsForAll = 2;
    constexpr double kFarBehind = 1.5;
    ProgressLine progress("measuring", kRounds);
    for (std::size_t round = 0; round < kRounds; ++round) {
      double best = std::numeric_limits<double>::infinity();
      for (const Evaluation& each : evaluations_) {
        best = std::min(best, time_of(each, Target::Cpu).value_or(best));
      }
      for (Evaluation& each : evaluations_) {
        if (each.status != Status::Verified) continue;
        if (round >= kRoundsForAll && std::ranges::min(each.cpu_us) > kFarBehind * best) continue;
        if (must_stop()) return;
        Evaluation measured = each;
        evaluator_.measure(measured);
        if (!kernels_are_stopped()) each = std::move(measured);
      }
      if (options_.shows_progress) progress.advance();
    }
    if (is_interrupted()) stopped_ = "interrupted";
  }

  const Evaluator& evaluator_;
  const SearchOptions& options_;
  const Clock::time_point start_ = Clock::now();
  std::vector<Evaluation> evaluations_;
  bool has_result_ = false;
  std::string stopped_;
};

}  // namespace

SearchResult search(const Evaluator& evaluator, const std::vector<Candidate>& candidates,
                    const SearchOptions& options) {
  return Search(evaluator, options).run(candidates);
}

SearchResult conclude(const Evaluator& evaluator, std::vector<Evaluation> evaluations) {
  constexpr std::uint64_t kSpans = 20'000;
  SearchResult result{.op = evaluator.op().name(),
                      .problem = evaluator.problem(),
                      .chip = evaluator.fixed().common.chip,
                      .target = evaluator.target(),
                      .verification = evaluator.verification(),
                      .ranked = rank(std::move(evaluations), evaluator.target())};
  if (result.ranked.empty() || result.ranked.front().place == 0) return result;
  Choice choice = evaluator.choice_for(result.ranked.front().candidate);
  Plan plan = evaluator.op().plan(result.problem, choice);
  Profile profile = evaluator.profile(plan, kSpans);
  result.winner = Winner{std::move(choice), std::move(plan), std::move(profile)};
  return result;
}

Tuning tuning_of(const SearchResult& result, const Winner& winner) {
  Tuning tuning{.op = result.op,
                .tuned_for = name_of(result.target),
                .choice = winner.choice.common,
                .fields = winner.choice.fields,
                .macros = winner.choice.macros,
                .tiling_key = winner.choice.tiling_key,
                .real_fields = winner.choice.real_fields};
  for (const auto& input : result.problem.inputs) {
    tuning.inputs.push_back(input ? to_string(*input) : "absent");
  }
  return tuning;
}

}  // namespace hostcore::tools
