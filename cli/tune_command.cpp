#include <fmt/core.h>

#include <chrono>
#include <cstdio>

#include "base/process.h"
#include "base/text.h"
#include "cli/operator_options.h"
#include "hostcore/input_error.h"
#include "tensors/tensor_file.h"
#include "text/output_file.h"
#include "tune/report.h"

namespace hostcore::tools {
namespace {

constexpr int kExitInterrupted = 130;  // as a shell reports SIGINT
// Without it, Excel reads a CSV in UTF-8 as the system's code page.
constexpr const char* kByteOrderMark = "\xEF\xBB\xBF";

Axes read_axes(const Arguments& arguments) {
  Axes axes;
  for (const std::string& item : arguments.all("--try")) {
    const std::size_t equals = item.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw InputError(fmt::format("--try takes NAME=VALUES, not '{}'", item));
    }
    std::vector<std::string>& values = axes[setting_name(item.substr(0, equals))];
    for (std::string& value : parse_values(with_ascii_punctuation(item.substr(equals + 1)))) {
      values.push_back(std::move(value));
    }
  }
  return axes;
}

std::vector<Tensor> read_tensors(const Arguments& arguments, const std::string& option,
                                 const std::vector<std::optional<TensorSpec>>& specs) {
  const std::vector<std::string>& paths = arguments.all(option);
  if (!paths.empty() && paths.size() != specs.size()) {
    throw InputError(fmt::format("{} needs {} files, not {}", option, specs.size(), paths.size()));
  }
  std::vector<Tensor> tensors;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const std::optional<TensorSpec>& spec = specs[i];
    tensors.push_back(spec ? read_tensor(paths[i], {spec->type, spec->shape}) : Tensor{});
  }
  return tensors;
}

// Empty when there is nothing to put in the file.
std::string content_for(std::string_view option, const SearchResult& result) {
  if (option == "--csv") return kByteOrderMark + to_csv(result);
  if (option == "--html") return to_html(result);
  if (!result.winner) return {};
  return option == "--save" ? to_json(tuning_of(result, *result.winner))
                            : to_trace_json(result.winner->profile);
}

// The untuned row alone is no answer to --try: a misspelt name would look like a finished search.
int exit_status_of(const SearchResult& result, bool has_tries) {
  using Status = Evaluation::Status;
  const Evaluation* best = nullptr;
  for (const Evaluation& each : result.ranked) {
    if (has_tries && each.candidate.empty()) continue;
    if (best == nullptr || each.status < best->status) best = &each;
  }
  if (best == nullptr || best->status == Status::Verified) return kExitFine;
  if (result.winner && !result.stopped.empty()) return kExitFine;
  if (best->status < Status::DoesNotFit) return kExitMismatch;
  throw InputError(fmt::format("no candidate {}: {}",
                               best->status == Status::DoesNotCompile ? "compiles" : "fits",
                               best->reason));
}

// Each item of --shapes, as the values of --shape that it stands for.
std::vector<std::vector<std::string>> read_shape_list(const Arguments& arguments) {
  for (const char* option : {"--shape", "--in", "--expect", "--save", "--trace"}) {
    if (arguments.has(option))
      throw InputError(fmt::format("{} is for one shape, so it does not go with --shapes", option));
  }
  std::vector<std::vector<std::string>> list;
  for (const std::string& given : arguments.all("--shapes")) {
    for (const std::string_view item : split(given, ';')) {
      std::vector<std::string>& shapes = list.emplace_back();
      for (const std::string_view shape : split(item, '/'))
        shapes.push_back(to_string(parse_shape(shape)));
      if (shapes.empty()) list.pop_back();
    }
  }
  if (list.empty()) throw InputError("--shapes needs at least one shape");
  return list;
}

// What every search of one command shares.
struct TuneRequest {
  EvaluatorOptions options;
  Axes axes;
  Choice fixed;
  double budget_seconds = 0;
};

SearchResult search_one(const Operator& op, const Arguments& arguments, TuneRequest request) {
  const Problem problem = read_problem(op, arguments);
  const std::vector<Candidate> candidates =
      list_candidates(op, problem, request.fixed, request.axes);
  request.options.inputs = read_tensors(arguments, "--in", problem.inputs);
  if (arguments.has("--expect")) {
    const Plan plan = plan_untuned(op, problem, request.fixed);
    request.options.expected =
        read_tensors(arguments, "--expect", {plan.outputs.begin(), plan.outputs.end()});
  }
  const Evaluator evaluator(op, problem, request.fixed, std::move(request.options));
  // The first Ctrl-C ends the search, and keeps its results.
  defer_first_interrupt();
  return search(evaluator, candidates, {request.budget_seconds, was_interrupted, true});
}

// The shapes that are left share what is left of the budget.
std::vector<SearchResult> search_each(const Operator& op, Arguments arguments,
                                      TuneRequest request) {
  using Clock = std::chrono::steady_clock;
  const std::vector<std::vector<std::string>> list = read_shape_list(arguments);
  const Clock::time_point start = Clock::now();
  const double budget = request.budget_seconds;
  std::vector<SearchResult> results;
  for (const std::vector<std::string>& shapes : list) {
    const std::chrono::duration<double> spent = Clock::now() - start;
    request.budget_seconds =
        (budget - spent.count()) / static_cast<double>(list.size() - results.size());
    arguments.values["--shape"] = shapes;
    try {
      results.push_back(search_one(op, arguments, request));
    } catch (const InputError& error) {
      // A shape that the operator refuses must not lose the others' results.
      results.push_back({.op = op.name(),
                         .problem = read_problem(op, arguments),
                         .chip = &chip_in_use({.chip = request.fixed.common.chip}),
                         .target = request.options.target,
                         .ranked = {{{}, Evaluation::Status::DoesNotFit, error.what()}}});
    }
    if (was_interrupted()) break;
  }
  return results;
}

int tune(const Arguments& arguments) {
  std::vector<std::pair<std::string, OutputFile>> wanted;
  for (const char* option : {"--csv", "--html", "--save", "--trace"}) {
    if (const auto path = arguments.text(option)) wanted.emplace_back(option, OutputFile(*path));
  }
  const TuneRequest request{
      {.target = parse_target(arguments.text("--for").value_or("npu")),
       .run = read_run_options(arguments),
       .cold_l2 = arguments.has("--cold-l2")},
      read_axes(arguments),
      read_choice(arguments),
      arguments.real("--budget", 0, 1e7).value_or(SearchOptions().budget_seconds)};
  const std::uint64_t rows = arguments.whole("--top", 1, kMostCandidates + 1).value_or(12);
  const bool has_list = arguments.has("--shapes");
  std::optional<StandardOutputDiversion> diversion(std::in_place);
  const std::unique_ptr<Operator> op = read_operator(arguments);
  const std::vector<SearchResult> results = has_list
                                                ? search_each(*op, arguments, request)
                                                : std::vector{search_one(*op, arguments, request)};
  diversion.reset();

  std::vector<OutputFile> files;
  bool takes_standard_output = false;
  for (auto& [option, file] : wanted) {
    const std::string content = !has_list           ? content_for(option, results[0])
                                : option == "--csv" ? kByteOrderMark + to_csv(results)
                                                    : to_html(results);
    if (content.empty()) continue;
    takes_standard_output = takes_standard_output || file.is_standard_output();
    files.emplace_back(std::move(file)).write(content);
  }
  const bool as_json = arguments.has("--json");
  // Before the files are committed, so that a full disk does not lose the results.
  fmt::print(takes_standard_output ? stderr : stdout, "{}",
             has_list ? (as_json ? to_json(results) : to_table(results))
                      : (as_json ? to_json(results[0]) : to_table(results[0], rows)));
  OutputFile::commit_all(files);
  if (was_interrupted()) return kExitInterrupted;
  int status = kExitFine;
  for (const SearchResult& result : results) {
    status =
        std::max(status, exit_status_of(result, !request.axes.empty() && result.ranked.size() > 1));
  }
  return status;
}

const Registration kTune(
    {"tune", "Search for the fastest tiling, by NPU estimate or by CPU time",
     join({operator_options(),
           problem_options(),
           {{"--shapes", Option::Repeated, "LIST",
             "Tune each, as in '1024;8,2048', with / between a shape's inputs"},
            {"--for", Option::Value, "npu|cpu",
             "Rank by estimated NPU time (default) or measured CPU time"},
            {"--try", Option::Repeated, "NAME=VALUES",
             "Values of a setting, field or constant: 1,2,4 or 16..256 or 8..48:8"},
            {"--budget", Option::Value, "SECONDS", "Stop searching after this; 120 by default"},
            {"--cold-l2", Option::Flag, "", "Estimate a launch that finds nothing in L2"},
            {"--in", Option::Repeated, "FILE", "Each input; seeded random ones by default"},
            {"--expect", Option::Repeated, "FILE", "Each output that --in should give"},
            {"--top", Option::Value, "N", "The rows to print; 12 by default"},
            {"--json", Option::Flag, "", "Print JSON, with every candidate"},
            {"--csv", Option::Value, "FILE", "Write every candidate as CSV"},
            {"--html", Option::Value, "FILE", "Write a page with a heat map, timeline and buffers"},
            {"--save", Option::Value, "FILE", "Write the winner, for run --tuned and load_tuning"},
            {"--trace", Option::Value, "FILE", "Write the winner's timeline, for Perfetto"}},
           tiling_options(),
           run_options()}),
     tune});

}  // namespace
}  // namespace hostcore::tools
