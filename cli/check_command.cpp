// `check`, and `test`, which is the same sweep against a reference.

#include <fmt/core.h>

#include <algorithm>

#include "base/process.h"
#include "cli/case_options.h"
#include "cli/operator_options.h"
#include "hostcore/blocks.h"
#include "text/escape.h"
#include "text/output_file.h"
#include "tune/candidates.h"

namespace hostcore::tools {
namespace {

std::vector<Option> sweep_options() {
  return join(
      {operator_options(),
       problem_options(),
       {{"--dim", Option::Repeated, "NAME=LENGTHS",
         "Keep a named dimension to these: 64,128 or 16..256 or 8..48:8"},
        {"--cases", Option::Value, "FILE", "Run the cases of an msOpST JSON file; vary nothing"},
        {"--case", Option::Value, "NAME", "Run only this one of them"},
        {"--only", Option::Flag, "", "Run just the case given; vary nothing"},
        {"--no-lines", Option::Flag, "",
         "Do not measure which lines ran, which takes a second build"},
        {"--threads", Option::Value, "N",
         "The most cases to run at once; one for each CPU by default"},
        {"--json", Option::Flag, "", "Print the report as JSON"},
        {"--junit", Option::Value, "FILE", "Write the cases as JUnit XML"},
        {"--sarif", Option::Value, "FILE", "Write the findings as SARIF"}},
       value_options(),
       tiling_options(),
       checker_options()});
}

// What a command that reruns one case has to repeat, besides the case itself.
std::string repeated_options(const Arguments& arguments) {
  std::string text;
  for (const Option& option :
       join({checker_options(),
             criterion_options(),
             operator_options(),
             {{"--tiling", Option::Value}, {"--reference", Option::Value}}})) {
    if (option.name == "OP") continue;
    for (const std::string& value : arguments.all(option.name))
      text += " " + option.name + (option.kind == Option::Flag ? "" : " " + escape_shell(value));
  }
  return text;
}

SweepRequest read_request(const char* command, const Arguments& arguments) {
  SweepRequest request{.given = read_case(arguments, read_choice(arguments)),
                       .case_file = arguments.text("--cases").value_or(""),
                       .case_name = arguments.text("--case").value_or(""),
                       .only = arguments.has("--only"),
                       .judging = {.check = read_check_options(arguments).value_or(CheckOptions()),
                                   .criteria = read_criteria(arguments)},
                       .threads = static_cast<std::uint32_t>(
                           arguments.whole("--threads", 1, kMaxBlockDim).value_or(0)),
                       .measures_lines = !arguments.has("--no-lines"),
                       .shows_progress = true,
                       .command_start = fmt::format("hostcore {} {}", command,
                                                    escape_shell(arguments.text("OP").value())),
                       .command_end = repeated_options(arguments)};
  request.judging.check.numerics = arguments.has("--numerics");
  for (const auto& [name, text] : read_pairs(arguments, "--dim")) {
    for (const std::string& length : parse_values(with_ascii_punctuation(text))) {
      const Arguments one{.values = {{"--dim", {length}}}};
      request.allowed[name].push_back(
          static_cast<std::int64_t>(one.whole("--dim", 0, 1ULL << 40).value()));
    }
  }
  if (const auto path = arguments.text("--reference")) {
    request.judging.reference = load_python_reference(*path);
  } else if (command == std::string_view("test")) {
    if (request.case_file.empty())
      throw InputError("test needs --reference, or --cases that name their own");
    request.judging.listed_reference = python_listed_reference();
  }
  return request;
}

int sweep(const char* command, const Arguments& arguments) {
  std::optional<OutputFile> junit, sarif;
  if (const auto path = arguments.text("--sarif")) sarif.emplace(*path);
  if (const auto path = arguments.text("--junit")) junit.emplace(*path);
  SweepRequest request = read_request(command, arguments);
  // What the operator prints on each of thousands of calls would bury the findings.
  std::optional<StandardOutputDiversion> diversion(
      request.only ? StandardOutputDiversion::To::Error : StandardOutputDiversion::To::Nowhere);
  const auto op = read_operator(arguments);
  const bool needs_functions = request.judging.listed_reference != nullptr;
  const Sweep sweep(*op, std::move(request));
  for (const Case& one : sweep.list().cases) {
    if (needs_functions && one.expect_function.empty() && !one.is_expected_to_fail)
      throw InputError(
          fmt::format("{} has no calc_expect_func_file, so give --reference", one.name));
  }
  const SweepReport report = sweep.conclude(sweep.run_all());
  diversion.reset();

  if (arguments.has("--json")) {
    fmt::print("{}", sweep_json(sweep, report));
  } else {
    print_findings({.findings = findings_of(report)});
    fmt::print((junit && junit->is_standard_output()) || (sarif && sarif->is_standard_output())
                   ? stderr
                   : stdout,
               "{}", summary_text(sweep, report));
  }
  if (junit) {
    junit->write(sweep_junit(sweep, report));
    junit->commit();
  }
  if (sarif) {
    sarif->write(report_sarif(findings_of(report)));
    sarif->commit();
  }
  return report.failed == 0 ? kExitFine : kExitMismatch;
}

const Registration kCheck({"check",
                           "Sweep an operator's shapes, dtypes and tilings under the checker",
                           sweep_options(),
                           [](const Arguments& arguments) { return sweep("check", arguments); }});

const Registration kTest(
    {"test", "Sweep an operator under the checker, against a NumPy or PyTorch reference",
     join({sweep_options(),
           {{"--reference", Option::Value, "FILE.py",
             "Defines reference(inputs..., attributes); --cases may name their own"}},
           criterion_options()}),
     [](const Arguments& arguments) { return sweep("test", arguments); }});

}  // namespace
}  // namespace hostcore::tools
