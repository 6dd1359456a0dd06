#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/process.h"
#include "cli/operator_options.h"
#include "hostcore/input_error.h"
#include "sweep/sweep.h"
#include "text/escape.h"
#include "text/progress_line.h"

namespace hostcore::tools {
namespace {

SweepCase read_case(const Arguments& arguments) {
  Problem extras;
  read_problem_extras(extras, arguments);
  SweepCase given{
      .attributes = extras.attributes,
      .output_type = extras.output_type,
      .output_shapes = extras.output_shapes,
      .chip = arguments.text("--chip").value_or(""),
      .choice = read_choice(arguments),
      .seed = arguments.whole("--seed", 0, std::numeric_limits<std::uint64_t>::max()).value_or(0)};
  given.choice.common.chip = nullptr;
  for (const std::string& text : arguments.all("--shape"))
    given.shapes.push_back(parse_shape(text));
  for (const std::string& text : arguments.all("--dtype")) given.types.push_back(parse_dtype(text));
  constexpr double kLargest = std::numeric_limits<double>::max();
  const auto least = arguments.real("--least", -kLargest, kLargest);
  const auto most = arguments.real("--most", least.value_or(-kLargest), kLargest);
  if (least.has_value() != most.has_value()) throw InputError("--least and --most go together");
  if (least) given.range = {*least, *most};
  return given;
}

CheckOptions read_check_options(const Arguments& arguments) {
  CheckOptions options{.numerics = arguments.has("--numerics"),
                       .suppressions = arguments.all("--suppress")};
  if (arguments.has("--no-auto-sync")) options.auto_sync = false;
  if (arguments.has("--fail-on-warnings")) options.fail_on_warnings = true;
  if (arguments.has("--dead-stores")) options.dead_stores = true;
  validate(options);
  return options;
}

std::string command_for(const Arguments& arguments, const SweepCase& one) {
  std::string command = fmt::format("hostcore check {} --only {}",
                                    escape_shell(arguments.text("OP").value()), options_of(one));
  for (const char* flag : {"--no-auto-sync", "--fail-on-warnings", "--dead-stores", "--numerics"}) {
    if (arguments.has(flag)) command += fmt::format(" {}", flag);
  }
  for (const char* option : {"--tiling", "--suppress"}) {
    for (const std::string& value : arguments.all(option)) {
      command += fmt::format(" {} {}", option, escape_shell(value));
    }
  }
  return command;
}

// One mistake, and the first case that showed it.
struct Failure {
  Fault finding;
  SweepCase first;
  std::uint64_t cases = 0;
};

struct Tally {
  std::vector<Failure> failures;
  std::vector<LaunchSummary> launches;
  std::uint64_t failed = 0;
  std::string first_refusal;

  void add(const Operator& op, const SweepCase& one, const SweepOutcome& outcome) {
    if (!outcome.refusal.empty()) {
      if (first_refusal.empty()) first_refusal = outcome.refusal;
      return;
    }
    launches.push_back({op.name(), outcome.block_dim});
    failed += std::ranges::count(outcome.findings, Severity::Error, &Fault::severity) != 0 ? 1 : 0;
    std::vector<bool> shown(failures.size() + outcome.findings.size());
    for (const Fault& fault : outcome.findings) {
      auto known = std::ranges::find_if(failures, [&](const Failure& failure) {
        return is_same_finding(failure.finding, fault);
      });
      if (known == failures.end()) known = failures.insert(known, {fault, one});
      if (!shown[known - failures.begin()]) ++known->cases;
      shown[known - failures.begin()] = true;
    }
  }
};

int check(const Arguments& arguments) {
  const SweepCase given = read_case(arguments);
  const CheckOptions options = read_check_options(arguments);
  const auto op = read_operator(arguments);
  const bool only = arguments.has("--only");
  const std::vector<SweepCase> cases = only ? std::vector{given} : list_cases(*op, given);

  std::optional<StandardOutputDiversion> diversion(std::in_place);
  const auto run = [&](const SweepCase& one) { return run_case(*op, one, options); };
  Tally tally;
  ProgressLine progress("checking", cases.size());
  for (const SweepCase& one : cases) {
    tally.add(*op, one, run(one));
    progress.advance();
  }
  progress.clear();
  if (tally.launches.empty()) {
    throw InputError(cases.size() == 1 ? tally.first_refusal
                                       : "no case can run; the first: " + tally.first_refusal);
  }

  std::ranges::stable_sort(tally.failures, {},
                           [](const Failure& failure) { return failure.finding.severity; });
  std::vector<Fault> findings;
  ProgressLine shrinking("shrinking", tally.failures.size());
  for (const Failure& failure : tally.failures) {
    Fault& finding = findings.emplace_back(failure.finding);
    if (only) continue;
    const SweepCase smallest = shrink_case(failure.first, failure.finding, run);
    for (const Fault& fault : run(smallest).findings) {
      if (!is_same_finding(fault, failure.finding)) continue;
      finding = fault;
      break;
    }
    finding.notes.push_back(fmt::format("in {} of {} cases; the smallest: {}", failure.cases,
                                        tally.launches.size(), command_for(arguments, smallest)));
    shrinking.advance();
  }
  shrinking.clear();
  diversion.reset();

  if (arguments.has("--json")) {
    fmt::print("{}", report_json(findings, tally.launches));
  } else {
    print_findings({.findings = findings});
    fmt::print("{}: {} of {} cases pass\n", op->name(), tally.launches.size() - tally.failed,
               tally.launches.size());
    if (const std::size_t refused = cases.size() - tally.launches.size(); refused != 0) {
      fmt::print("{} more were refused; the first: {}\n", refused, tally.first_refusal);
    }
  }
  return tally.failed == 0 ? kExitFine : kExitMismatch;
}

const Registration kCheck(
    {"check", "Sweep an operator's shapes, dtypes and tilings under the checker",
     join({operator_options(),
           problem_options(),
           tiling_options(),
           {{"--only", Option::Flag, "", "Run just the case given; vary nothing"},
            {"--seed", Option::Value, "N", "Of the inputs; 0 by default"},
            {"--least", Option::Value, "X", "The least input value, with --most"},
            {"--most", Option::Value, "X", "The greatest input value, with --least"},
            {"--no-auto-sync", Option::Flag, "", "The kernel is built with --cce-auto-sync=off"},
            {"--fail-on-warnings", Option::Flag, "", "Treat warnings as errors"},
            {"--dead-stores", Option::Flag, "", "Warn of results that nothing reads"},
            {"--numerics", Option::Flag, "", "Note where NaN, infinity and inexact casts arise"},
            {"--suppress", Option::Repeated, "ID[:FILE[:LINE]]", "Drop these findings"},
            {"--json", Option::Flag, "", "Print the report as JSON"}}}),
     check});

}  // namespace
}  // namespace hostcore::tools
