#include "sweep/sweep.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <mutex>
#include <utility>

#include "hostcore/input_error.h"
#include "observers/coverage.h"
#include "sweep/case_file.h"
#include "text/escape.h"
#include "text/progress_line.h"
#include "tune/candidates.h"

namespace hostcore::tools {
namespace {

// Only statements count: the compiler also gives a line to each brace and signature.
void add_lines_never_run(std::vector<SweepReport::Lines>& all, const std::string& file,
                         const std::map<std::uint32_t, bool>& has_run) {
  std::ifstream source(file);
  bool is_open = false;
  std::string text;
  for (std::uint32_t line = 1; std::getline(source, text); ++line) {
    if (!has_run.contains(line)) continue;
    const bool is_statement = text.find(';') != std::string::npos &&
                              text.find_first_not_of(" \t\r};") != std::string::npos;
    if (has_run.at(line)) {
      is_open = false;
    } else if (is_statement) {
      if (!std::exchange(is_open, true)) all.push_back({file, line, line});
      all.back().last = line;
    }
  }
}

}  // namespace

Sweep::Sweep(const Operator& op, SweepRequest request) : op_(op), request_(std::move(request)) {
  const Signature signature = op.signature();
  for (const auto& [name, range] : request_.given.values.ranges)
    require_tensor_name("a range is given for the input", name, signature.inputs);
  for (const auto& [name, criterion] : request_.judging.criteria)
    require_tensor_name("a criterion is given for the output", name, signature.outputs);
  validate(request_.judging.check);
  if (!request_.allowed.empty() && (request_.only || !request_.case_file.empty()))
    throw InputError("--only and a case list vary nothing, so leave out --dim");
  for (auto& [name, lengths] : request_.allowed) {
    if (lengths.empty()) throw InputError(fmt::format("the dimension {} is given no length", name));
    std::ranges::sort(lengths);
  }
  request_.judging.mutes_logs = !request_.only && request_.case_file.empty();
  // Sums of large values lose more to rounding than a comparison should have to allow.
  if (request_.judging.reference || request_.judging.listed_reference)
    request_.given.values.float_reach = 2;
  if (!request_.case_file.empty()) {
    list_ = read_case_file(request_.case_file, op, request_.given);
    if (const std::string& name = request_.case_name; !name.empty()) {
      std::erase_if(list_.cases, [&](const Case& one) { return one.name != name; });
      if (list_.cases.empty())
        throw InputError(fmt::format("{} has no case {}", request_.case_file, name));
    }
  } else if (!request_.case_name.empty()) {
    throw InputError("--case picks one of a case list, so give --cases too");
  } else if (request_.only) {
    list_.cases = {request_.given};
  } else {
    list_ = search_cases(op, request_.given, request_.allowed, request_.judging);
  }
}

std::string Sweep::command_for(const Case& one) const {
  // Options cannot say all that a list does.
  if (!request_.case_file.empty()) {
    const std::string given = options_of(request_.given);
    return fmt::format("{} --cases {} --case {}{}{}{}", request_.command_start,
                       escape_shell(request_.case_file), escape_shell(one.name),
                       given.empty() ? "" : " ", given, request_.command_end);
  }
  return fmt::format("{} --only {}{}", request_.command_start, options_of(one),
                     request_.command_end);
}

CaseOutcome Sweep::run(std::size_t index) const {
  const Case& one = list_.cases.at(index);
  CaseOutcome outcome = run_case(op_, one, request_.judging);
  if (request_.case_file.empty() || outcome.has_reference_failed()) return outcome;
  if (one.is_expected_to_fail) {
    if (!outcome.refusal.empty() || outcome.has_error()) return {};
    outcome.refusal = one.name + " is expected to fail, but passes";
  }
  // Whoever lists a case expects it to run.
  if (!outcome.refusal.empty()) {
    outcome.findings = {{.id = FaultId::ParameterRange,
                         .message = std::exchange(outcome.refusal, {}),
                         .kernel = op_.name()}};
  }
  return outcome;
}

// The checker runs one core at a time, so it is the cases that run side by side. They start in
// order, so that the progress line moves from the start.
void Sweep::for_each(const char* label, std::size_t count,
                     const std::function<void(std::size_t)>& work) const {
  std::optional<ProgressLine> progress;
  if (request_.shows_progress) progress.emplace(label, count);
  std::atomic<std::size_t> next = 0;
  tbb::task_arena arena(request_.threads != 0 ? static_cast<int>(request_.threads)
                                              : tbb::task_arena::automatic);
  arena.execute([&] {
    tbb::parallel_for(
        std::size_t{0}, count,
        [&](std::size_t) {
          // A case that waits for its own tasks must not start another, which may need its locks.
          tbb::this_task_arena::isolate([&] { work(next++); });
          if (progress) progress->advance();
        },
        tbb::simple_partitioner());
  });
}

std::vector<CaseOutcome> Sweep::run_all() const {
  std::vector<CaseOutcome> outcomes(list_.cases.size());
  for_each("checking", outcomes.size(), [&](std::size_t index) { outcomes[index] = run(index); });
  return outcomes;
}

void Sweep::find_mistakes(SweepReport& report) const {
  std::vector<SweepReport::Mistake>& mistakes = report.mistakes;
  std::vector<std::size_t> first_cases;
  for (std::size_t index = 0; index < report.outcomes.size(); ++index) {
    std::set<std::size_t> shown;
    for (const Fault& fault : report.outcomes[index].findings) {
      const std::size_t known =
          std::ranges::find_if(
              mistakes,
              [&](const auto& mistake) { return is_same_finding(mistake.finding, fault); }) -
          mistakes.begin();
      if (known == mistakes.size()) {
        mistakes.push_back({fault});
        first_cases.push_back(index);
      }
      mistakes[known].cases += shown.insert(known).second ? 1 : 0;
    }
  }
  Judging quiet = request_.judging;
  quiet.mutes_logs = true;
  const auto run_one = [&](const Case& one) { return run_case(op_, one, quiet); };
  for_each("shrinking", request_.only ? 0 : mistakes.size(), [&](std::size_t i) {
    Fault& finding = mistakes[i].finding;
    Case smallest = list_.cases[first_cases[i]];
    // A listed case stays as it is: its attributes and ranges may suit no other shape.
    if (request_.case_file.empty()) {
      smallest = shrink_case(smallest, finding, request_.allowed, run_one);
      const std::vector<Fault> again = run_one(smallest).findings;
      const auto same = std::ranges::find_if(
          again, [&](const Fault& fault) { return is_same_finding(fault, finding); });
      if (same != again.end()) finding = *same;
    }
    mistakes[i].command = command_for(smallest);
  });
  std::ranges::stable_sort(mistakes, {},
                           [](const auto& mistake) { return mistake.finding.severity; });
}

// The cases run once more, on a build of the kernel that records its blocks.
void Sweep::find_lines_never_run(SweepReport& report) const {
  static std::mutex one_record;
  const std::lock_guard lock(one_record);
  take_coverage();
  for_each("measuring lines", list_.cases.size(), [&](std::size_t index) {
    if (report.outcomes[index].block_dim == 0) return;
    Case one = list_.cases[index];
    one.choice.macros[kCoverageMacro] = std::string("1");
    // The reference matters here only for the shapes that it may give.
    Judging quiet{.mutes_logs = true};
    PreparedCase prepared;
    try {
      prepared = prepare_case(op_, one, quiet);
    } catch (const InputError&) {
      return;  // an operator that is already built has no lines to measure
    }
    quiet.reference = request_.judging.reference;
    quiet.listed_reference = request_.judging.listed_reference;
    if (quiet.has_reference_for(one) &&
        std::ranges::count(prepared.plan.is_shape_assumed, true) != 0)
      prepared = prepare_case(op_, one, quiet);
    (void)op_.run(prepared.plan, prepared.problem.values, allocate_outputs(prepared.plan),
                  {.mode = Mode::Exact, .threads = 1});
  });
  const Coverage coverage = take_coverage();
  if (!coverage.empty()) report.lines_never_run.emplace();
  for (const auto& [file, has_run] : coverage)
    add_lines_never_run(*report.lines_never_run, file, has_run);
}

SweepReport Sweep::conclude(std::vector<CaseOutcome> outcomes) const {
  SweepReport report{std::move(outcomes)};
  for (const CaseOutcome& outcome : report.outcomes) {
    if (!outcome.refusal.empty()) continue;
    ++report.ran;
    report.failed += outcome.has_error() ? 1 : 0;
    if (!is_built_in(op_) && outcome.block_dim != 0) ++report.cases_by_key[outcome.tiling_key];
  }
  if (report.ran == 0) {
    throw InputError((report.outcomes.size() == 1 ? "" : "no case can run; the first: ") +
                     report.outcomes.at(0).refusal);
  }
  const auto failure = std::ranges::find_if(report.outcomes, &CaseOutcome::has_reference_failed);
  if (std::cmp_equal(std::ranges::count_if(report.outcomes, &CaseOutcome::has_reference_failed),
                     report.ran))
    throw InputError(failure->findings[0].message);
  for (const std::uint64_t key : list_.keys) {
    if (!report.cases_by_key.contains(key)) report.keys_never_run.push_back(key);
  }
  find_mistakes(report);
  if (request_.measures_lines && !request_.only && !is_built_in(op_)) find_lines_never_run(report);
  return report;
}

}  // namespace hostcore::tools
