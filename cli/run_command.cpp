#include <fmt/format.h>

#include <algorithm>

#include "base/process.h"
#include "cli/input_options.h"
#include "cli/operator_options.h"
#include "hostcore/check.h"
#include "hostcore/input_error.h"
#include "hostcore/profile.h"

namespace hostcore::tools {
namespace {

std::vector<Option> own_options() {
  return {{"--out", Option::Repeated, "FILE", "Each output, .npy or raw .bin"},
          {"--profile", Option::Flag, "", "Print the estimated NPU time and what limits it"},
          {"--trace", Option::Value, "FILE", "Write the estimated timeline, for Perfetto"},
          {"--report", Option::Value, "FILE", "Write the findings as JSON, on failure too"},
          {"--no-auto-sync", Option::Flag, "", "Check as if the compiler added no syncs"},
          {"--fail-on-warnings", Option::Flag, "", "Check, and let warnings fail the run"},
          {"--dead-stores", Option::Flag, "", "Check, and warn of data overwritten unread"},
          {"--numerics", Option::Flag, "", "Check, and note where NaN and infinity arise"},
          {"--suppress", Option::Repeated, "ID[:FILE[:LINE]]", "Check, and drop these findings"}};
}

// Empty unless one of the checker's options is given.
std::optional<CheckOptions> read_check_options(const Arguments& arguments) {
  CheckOptions check{.suppressions = arguments.all("--suppress")};
  if (arguments.has("--no-auto-sync")) check.auto_sync = false;
  if (arguments.has("--fail-on-warnings")) check.fail_on_warnings = true;
  if (arguments.has("--dead-stores")) check.dead_stores = true;
  if (arguments.has("--numerics")) check.numerics = true;
  const bool is_given = check.auto_sync || check.fail_on_warnings || check.dead_stores ||
                        check.numerics || !check.suppressions.empty();
  return is_given ? std::optional(check) : std::nullopt;
}

void write_report(OutputFile& file, const Operator& op, const Plan& plan,
                  const LaunchResult& result) {
  const LaunchSummary launch{op.name(), plan.block_dim,
                             result.profile ? result.profile->npu_estimate_us : std::nullopt};
  file.write(report_json(result.findings, {&launch, 1}));
  file.commit();
}

int run(const Arguments& arguments) {
  constexpr std::uint64_t kMostSpans = 250'000;
  const std::unique_ptr<Operator> op = read_operator(arguments);
  RunOptions options = read_run_options(arguments);
  const std::optional<CheckOptions> check = read_check_options(arguments);
  if (check) {
    if (options.mode.value_or(Mode::Check) != Mode::Check)
      throw InputError(
          fmt::format("the checker's options do not go with --mode {}", name_of(*options.mode)));
    options.mode = Mode::Check;
    options.check = &*check;
  }
  for (const char* option : {"--report", "--trace"})
    refuse_report_over_tensor(arguments, option, {"--in", "--out"});
  std::optional<OutputFile> report, trace;
  if (const auto path = arguments.text("--report")) report.emplace(*path);
  if (const auto path = arguments.text("--trace")) trace.emplace(*path);
  const ProfileOptions profile{.most_spans = trace ? kMostSpans : 0};
  if (arguments.has("--profile") || trace) options.profile = &profile;

  const InputFiles inputs = read_inputs(*op, arguments);
  std::vector<OutputFile> files(arguments.all("--out").begin(), arguments.all("--out").end());
  const bool takes_standard_output = std::ranges::any_of(files, &OutputFile::is_standard_output);
  std::optional<StandardOutputDiversion> diversion(std::in_place);
  const Plan plan = op->plan(inputs.problem, read_tuned_choice(*op, inputs.problem, arguments));
  if (!takes_standard_output) diversion.reset();
  if (files.size() != plan.outputs.size()) {
    throw InputError(fmt::format("{} takes --out for each of its outputs ({}), but got {}",
                                 op->name(), fmt::join(op->signature().outputs, ", "),
                                 files.size()));
  }
  const std::vector<Tensor> outputs = allocate_outputs(plan);
  const LaunchResult result = op->run(plan, inputs.problem.values, outputs, options);
  diversion.reset();

  print_findings(result);
  if (report) write_report(*report, *op, plan, result);
  if (!result.ok()) return kExitMismatch;

  for (std::size_t i = 0; i < outputs.size(); ++i)
    write_tensor(files[i], outputs[i], format_for_path(files[i].path(), inputs.format));
  if (trace && result.profile) {
    trace->write(to_trace_json(*result.profile));
    files.push_back(std::move(*trace));
  }
  OutputFile::commit_all(files);
  if (arguments.has("--profile") && result.profile)
    fmt::print(takes_standard_output ? stderr : stdout, "{}", to_string(*result.profile));
  return kExitFine;
}

const Registration kRun({"run", "Run an operator on files",
                         join({operator_options(), input_options(), own_options(),
                               problem_options(), tuned_tiling_options(), run_options()}),
                         run});

}  // namespace
}  // namespace hostcore::tools
