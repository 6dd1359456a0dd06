#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/process.h"
#include "cli/case_options.h"
#include "cli/input_options.h"
#include "cli/operator_options.h"
#include "hostcore/check.h"
#include "hostcore/input_error.h"
#include "hostcore/profile.h"
#include "operators/case_folder.h"
#include "operators/timed_run.h"
#include "tune/report.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;

std::vector<Option> own_options() {
  return {{"--out", Option::Repeated, "FILE",
           "Each output, .npy or raw .bin; after --in FOLDER, none or a folder"},
          {"--profile", Option::Flag, "",
           "Print the estimated NPU time; --shape will do in place of files"},
          {"--html", Option::Value, "FILE", "Write a page that explains the estimated time"},
          {"--cold-l2", Option::Flag, "", "Estimate a launch that finds nothing in L2"},
          {"--trace", Option::Value, "FILE", "Write the estimated timeline, for Perfetto"},
          {"--report", Option::Value, "FILE", "Write the findings as JSON, on failure too"}};
}

// Turns a case folder into the options that name its files, and keeps those that the user gave.
Arguments with_case_folder(Arguments arguments, const Operator& op, const fs::path& folder) {
  const std::optional<CaseDescription> description = describe_case(folder);
  const Signature signature = op.signature();
  std::map<std::string, std::vector<std::string>> found;
  std::string extension = ".npy";
  for (std::size_t i = 0; i < (description ? description->inputs.size() : signature.inputs.size());
       ++i) {
    const std::string name = tensor_name(signature.inputs, i);
    const bool is_absent = description && !description->inputs[i];
    const std::optional<fs::path> file = is_absent ? std::nullopt : find_input(folder, name);
    if (!file && !is_absent && (description || !signature.input_is_optional[i]))
      throw InputError(fmt::format("{} has no input/input_{}.bin or .npy", folder.string(), name));
    found["--in"].push_back(file.value_or("none"));
    if (file) extension = file->extension();
    if (!file || !description) continue;
    found["--dtype"].emplace_back(name_of(description->inputs[i]->spec.type));
    found["--shape"].push_back(to_string(description->inputs[i]->spec.shape));
  }
  std::vector<std::string>& outputs = arguments.values["--out"];
  fs::path place = folder / "output";
  if (outputs.size() == 1 && (fs::is_directory(outputs[0]) || outputs[0].ends_with('/')))
    place = std::exchange(outputs, {})[0];
  if (outputs.empty()) fs::create_directories(place);
  for (std::size_t i = 0;
       i < (description ? description->outputs.size() : signature.outputs.size()); ++i) {
    found["--out"].push_back(place / ("output_" + tensor_name(signature.outputs, i) + extension));
    if (description) found["--out-shape"].push_back(to_string(description->outputs[i].spec.shape));
    if (description && i == 0) found["--out-dtype"] = {name_of(description->outputs[i].spec.type)};
  }
  if (description) {
    found["--chip"] = {description->chip};
    // Of two values for one name, the later counts.
    std::vector<std::string>& attributes = arguments.values["--attr"];
    for (const auto& [name, value] : description->attributes)
      attributes.insert(attributes.begin(), name + "=" + value);
    std::vector<std::string>& formats = arguments.values["--format"];
    for (const auto& [name, value] : description->formats)
      formats.insert(formats.begin(), name + "=" + value);
  }
  arguments.values["--in"].clear();
  for (auto& [option, values] : found) {
    if (!arguments.has(option)) arguments.values[option] = std::move(values);
  }
  return arguments;
}

void write_report(OutputFile& file, const Operator& op, const Plan& plan,
                  const LaunchResult& result) {
  const LaunchSummary launch{op.name(), plan.block_dim,
                             result.profile ? result.profile->npu_estimate_us : std::nullopt};
  file.write(report_json(result.findings, {&launch, 1}));
  file.commit();
}

int run(const Arguments& given) {
  constexpr std::uint64_t kMostSpans = 250'000;
  const std::unique_ptr<Operator> op = read_operator(given);
  const bool has_folder = given.all("--in").size() == 1 && fs::is_directory(given.all("--in")[0]);
  const Arguments arguments =
      has_folder ? with_case_folder(given, *op, given.all("--in")[0]) : given;
  RunOptions options = read_run_options(arguments);
  const std::optional<CheckOptions> check = read_check_options(arguments);
  if (check) {
    if (options.mode.value_or(Mode::Check) != Mode::Check)
      throw InputError(
          fmt::format("the checker's options do not go with --mode {}", name_of(*options.mode)));
    options.mode = Mode::Check;
    options.check = &*check;
  }
  for (const char* option : {"--report", "--trace", "--html"})
    refuse_report_over_tensor(arguments, option, {"--in", "--out"});
  std::optional<OutputFile> report, trace, page;
  if (const auto path = arguments.text("--report")) report.emplace(*path);
  if (const auto path = arguments.text("--trace")) trace.emplace(*path);
  if (const auto path = arguments.text("--html")) page.emplace(*path);
  const ProfileOptions profile{.cold_l2 = arguments.has("--cold-l2"),
                               .most_spans = trace || page ? kMostSpans : 0};
  if (arguments.has("--profile") || trace || page) options.profile = &profile;

  const bool is_only_timed =
      options.profile != nullptr && !arguments.has("--in") && !arguments.has("--out");
  InputFiles inputs =
      is_only_timed ? InputFiles{read_problem(*op, arguments)} : read_inputs(*op, arguments);
  inputs.problem.accepts_guessed_shapes = is_only_timed;
  std::vector<OutputFile> files(arguments.all("--out").begin(), arguments.all("--out").end());
  std::vector<FileFormat> formats;
  formats.reserve(files.size());
  for (const OutputFile& file : files)
    formats.push_back(format_for_path(file.path(), inputs.format));
  const bool takes_standard_output = std::ranges::any_of(files, &OutputFile::is_standard_output);
  std::optional<StandardOutputDiversion> diversion(std::in_place);
  const Plan plan = op->plan(inputs.problem, read_tuned_choice(*op, inputs.problem, arguments));
  if (!takes_standard_output) diversion.reset();
  if (!is_only_timed && files.size() != plan.outputs.size()) {
    throw InputError(fmt::format("{} takes --out for each of its outputs ({}), but got {}",
                                 op->name(), fmt::join(op->signature().outputs, ", "),
                                 files.size()));
  }
  std::vector<Tensor> outputs = is_only_timed ? std::vector<Tensor>() : allocate_outputs(plan);
  const LaunchResult result = is_only_timed
                                  ? run_for_time(*op, inputs.problem, plan, options)
                                  : op->run_and_trim(plan, inputs.problem.values, outputs, options);
  diversion.reset();

  print_findings(result);
  if (report) write_report(*report, *op, plan, result);
  if (!result.ok()) return kExitMismatch;

  for (std::size_t i = 0; i < outputs.size(); ++i) write_tensor(files[i], outputs[i], formats[i]);
  if (trace && result.profile) {
    trace->write(to_trace_json(*result.profile));
    files.push_back(std::move(*trace));
  }
  if (page && result.profile) {
    page->write(to_html(*result.profile));
    files.push_back(std::move(*page));
  }
  OutputFile::commit_all(files);
  if (arguments.has("--profile") && result.profile)
    fmt::print(takes_standard_output ? stderr : stdout, "{}", to_string(*result.profile));
  return kExitFine;
}

const Registration kRun({"run", "Run an operator on files",
                         join({operator_options(), input_options(), own_options(),
                               problem_options(), tuned_tiling_options(), run_options(),
                               checker_options()}),
                         run});

}  // namespace
}  // namespace hostcore::tools
