#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/process.h"
#include "cli/case_options.h"
#include "cli/input_options.h"
#include "cli/operator_options.h"
#include "compare/report.h"
#include "hostcore/check.h"
#include "hostcore/input_error.h"
#include "operators/case_folder.h"
#include "text/escape.h"

namespace hostcore::tools {
namespace {

std::vector<Option> own_options() {
  return {
      {"ACTUAL", Option::Required, "", "The output to judge, .npy or raw, or a folder of them"},
      {"EXPECTED", Option::Value, "",
       "What it should be; by default, bit for bit. A case folder needs none"},
      {"--allow-vacuous", Option::Flag, "",
       "Accept an expected tensor that is empty or almost all NaN"},
      {"--reference", Option::Value, "FILE", "An independent result, to say which side is off"},
      {"--expected-dtype", Option::Value, "DTYPE", "Of a raw EXPECTED, if it is not ACTUAL's"},
      {"--reference-dtype", Option::Value, "DTYPE", "Of a raw reference, if it is not EXPECTED's"},
      {"--worst", Option::Value, "N", "How many elements to list; 10 by default"},
      {"--json", Option::Flag, "", "Print JSON"},
      {"--html", Option::Value, "FILE", "Write a page that maps the mismatches"},
      {"--op", Option::Value, "OP",
       "Rerun this operator on the --in files, to trace wrong elements"},
      {"--output", Option::Value, "N", "Which of its outputs ACTUAL is, from 0"}};
}

// Those that mean something only with --op.
std::vector<Option> rerun_options() {
  return join(
      {tuned_tiling_options(),
       {{"--in"}, {"--output"}, {"--attr"}, {"--format"}, {"--out-dtype"}, {"--out-shape"}}});
}

std::optional<Rerun> read_rerun(const Arguments& arguments) {
  if (!arguments.has("--op")) {
    for (const Option& option : rerun_options()) {
      if (arguments.has(option.name)) throw InputError(option.name + " needs --op");
    }
    return std::nullopt;
  }
  Arguments with_operator = arguments;
  with_operator.values["OP"] = arguments.all("--op");
  const std::unique_ptr<Operator> op = read_operator(with_operator);
  Problem problem = read_inputs(*op, arguments).problem;
  problem.accepts_guessed_shapes = true;
  Rerun rerun =
      rerun_operator(*op, problem, op->plan(problem, read_tuned_choice(*op, problem, arguments)),
                     arguments.whole("--output", 0, 1000).value_or(0));
  print_findings(rerun.result);
  return rerun;
}

// With --op, --dtype and --shape describe the inputs, and the operator's output describes the rest.
TensorHint read_hint(const Arguments& arguments, const std::optional<Rerun>& rerun) {
  TensorHint hint{.ignore_trailing = arguments.has("--ignore-trailing")};
  if (rerun) {
    hint.type = rerun->output.spec.type;
    hint.shape = rerun->output.spec.shape;
    return hint;
  }
  if (arguments.all("--dtype").size() > 1 || arguments.all("--shape").size() > 1)
    throw InputError(
        "without --op, give --dtype and --shape once; --expected-dtype gives EXPECTED another "
        "dtype");
  if (const auto text = arguments.text("--dtype")) hint.type = parse_dtype(*text);
  if (const auto text = arguments.text("--shape")) hint.shape = parse_shape(*text);
  return hint;
}

// ACTUAL, EXPECTED and any reference. What is not said of a raw file follows from the others.
std::vector<TensorReader> open_sides(const Arguments& arguments,
                                     const std::optional<Rerun>& rerun) {
  struct Side {
    std::shared_ptr<InputFile> file;
    std::optional<DType> own_type;
    std::optional<TensorReader> reader;
  };
  std::vector<Side> sides;
  for (const auto& [name, type_option] :
       {std::pair("ACTUAL", ""), std::pair("EXPECTED", "--expected-dtype"),
        std::pair("--reference", "--reference-dtype")}) {
    const auto path = arguments.text(name), type = arguments.text(type_option);
    if (type && !path) throw InputError(fmt::format("{} needs {}", type_option, name));
    if (path)
      sides.push_back({std::make_shared<InputFile>(*path),
                       type ? std::optional(parse_dtype(*type)) : std::nullopt});
  }
  TensorHint shared = read_hint(arguments, rerun);
  const bool actual_is_raw = format_of(*sides[0].file) == FileFormat::Raw;
  const bool expected_is_raw = format_of(*sides[1].file) == FileFormat::Raw;
  for (Side& side : sides) {
    if (format_of(*side.file) == FileFormat::Raw) continue;
    TensorHint hint = shared;
    // A golden file may be of higher precision than --dtype says.
    hint.binds_npy = side.own_type || (&side == &sides[0] && !rerun && !expected_is_raw);
    if (side.own_type) hint.type = side.own_type;
    const TensorSpec& spec = side.reader.emplace(side.file, hint).spec();
    if (!shared.type && &side <= &sides[1]) shared.type = spec.type;
    if (!shared.shape || (rerun && spec.elements() == rerun->output.spec.elements()))
      shared.shape = spec.shape;
  }
  if (actual_is_raw && expected_is_raw && !shared.shape) {
    const auto flat_shape = [&](const Side& side) {
      return TensorReader(side.file, {.type = side.own_type ? side.own_type : shared.type})
          .spec()
          .shape;
    };
    const Shape actual = flat_shape(sides[0]), expected = flat_shape(sides[1]);
    if (actual != expected && !shared.ignore_trailing) {
      throw InputError(
          fmt::format("{} has {} elements, but {} has {}; if the longer is padded, give --shape",
                      sides[0].file->path(), actual[0], sides[1].file->path(), expected[0]));
    }
    shared.shape = std::min(actual, expected);
  }
  std::vector<TensorReader> readers;
  for (Side& side : sides) {
    if (side.own_type) shared.type = side.own_type;
    readers.push_back(side.reader ? *side.reader : TensorReader(side.file, shared));
  }
  for (std::size_t i = 0; i < sides.size(); ++i) note_padding(sides[i].file->path(), readers[i]);
  return readers;
}

CompareOptions read_compare_options(const Arguments& arguments, const std::string& tensor) {
  std::map<std::string, Criterion> criteria = read_criteria(arguments);
  return {.criterion = criteria[criteria.contains(tensor) ? tensor : ""],
          .worst = arguments.whole("--worst", 0, 1000).value_or(10),
          .allows_vacuous = arguments.has("--allow-vacuous")};
}

int compare_files(const Arguments& arguments) {
  if (!arguments.has("EXPECTED")) throw InputError("EXPECTED is required; see --help");
  for (const auto& [name, criterion] : read_criteria(arguments)) {
    if (!name.empty())
      throw InputError(fmt::format("a criterion for '{}' needs folders to compare", name));
  }
  CompareOptions options = read_compare_options(arguments, "");
  refuse_report_over_tensor(arguments, "--html", {"ACTUAL", "EXPECTED", "--reference", "--in"});
  std::optional<OutputFile> page;
  if (const auto path = arguments.text("--html")) page.emplace(*path);
  {
    const StandardOutputDiversion redirect;
    options.rerun = read_rerun(arguments);
  }
  const std::vector<TensorReader> sides = open_sides(arguments, options.rerun);
  if (sides.size() > 2) options.reference = sides[2];

  const Comparison comparison = compare(sides[0], sides[1], options);
  const SideNames names{arguments.text("ACTUAL").value(), arguments.text("EXPECTED").value()};
  if (page) {
    page->write(comparison_html(comparison, names));
    page->commit();
  }
  fmt::print("{}",
             (arguments.has("--json") ? comparison_json : comparison_text)(comparison, names));
  return comparison.passed && (!options.rerun || options.rerun->result.ok()) ? kExitFine
                                                                             : kExitMismatch;
}

Comparison compare_pair(Arguments arguments, const FilePair& pair) {
  const CompareOptions options = read_compare_options(arguments, pair.name);
  arguments.values["ACTUAL"] = {pair.actual};
  arguments.values["EXPECTED"] = {pair.expected};
  const int raw_files = (format_named_by(pair.actual) == FileFormat::Raw ? 1 : 0) +
                        (format_named_by(pair.expected) == FileFormat::Raw ? 1 : 0);
  if (raw_files == 0 || pair.expected.stem() == "input_tiling") {
    for (const char* option : {"--dtype", "--shape"}) arguments.values.erase(option);
  }
  if (raw_files != 0 && pair.spec) {
    arguments.values["--dtype"] = {name_of(pair.spec->type)};
    arguments.values["--shape"] = {to_string(pair.spec->shape)};
  }
  // Bit for bit, the dtype changes only how a mismatch is explained.
  if (raw_files == 2 && !arguments.has("--dtype") &&
      (options.criterion.kind == Criterion::Kind::Exact || pair.expected.stem() == "input_tiling"))
    arguments.values["--dtype"] = {"uint8"};
  try {
    const std::vector<TensorReader> sides = open_sides(arguments, std::nullopt);
    return compare(sides[0], sides[1], options);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", pair.name, error.what()));
  }
}

int compare_folders(const Arguments& arguments) {
  for (const Option& option : join({{{"--op"}, {"--html"}, {"--reference"}}, rerun_options()})) {
    if (arguments.has(option.name))
      throw InputError(fmt::format("{} takes two files, not folders", option.name));
  }
  const std::string actual = arguments.text("ACTUAL").value();
  const std::string expected = arguments.text("EXPECTED").value_or(actual);
  if (!std::filesystem::is_directory(expected))
    throw InputError(fmt::format("{} is a folder, but {} is not", actual, expected));
  const std::vector<FilePair> pairs = pair_files(actual, expected);
  if (std::ranges::all_of(pairs, [](const FilePair& pair) {
        return pair.expected.stem().string().starts_with("input_");
      }))
    throw InputError(
        fmt::format("{} has no expected output, .npy or .bin, to compare with", expected));
  std::vector<std::string> names;
  names.reserve(pairs.size());
  for (const FilePair& pair : pairs) names.push_back(pair.name);
  for (const auto& [name, criterion] : read_criteria(arguments))
    require_tensor_name("a criterion is given for", name, names);

  std::string text;
  nlohmann::ordered_json json{{"version", 1},
                              {"passed", false},
                              {"files", nlohmann::json::array()},
                              {"missing", nlohmann::json::array()}};
  std::size_t passed = 0;
  for (const FilePair& pair : pairs) {
    if (pair.actual.empty()) {
      text += escape_controls(fmt::format("{}: FAIL: {} has no partner in {}", pair.name,
                                          pair.expected.string(), actual)) +
              "\n";
      json["missing"].push_back(pair.expected);
      continue;
    }
    const Comparison comparison = compare_pair(arguments, pair);
    const std::string report = comparison_text(comparison, {pair.actual, pair.expected});
    text += escape_controls(pair.name) + ": " +
            (comparison.passed ? report.substr(0, report.find('\n') + 1) : report + "\n");
    json["files"].push_back(
        nlohmann::ordered_json::parse(comparison_json(comparison, {pair.actual, pair.expected})));
    passed += comparison.passed ? 1 : 0;
  }
  json["passed"] = passed == pairs.size();
  fmt::print("{}\n", arguments.has("--json")
                         ? json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace)
                         : fmt::format("{}{} of {} files match", text, passed, pairs.size()));
  return passed == pairs.size() ? kExitFine : kExitMismatch;
}

int compare_either(const Arguments& arguments) {
  return std::filesystem::is_directory(arguments.text("ACTUAL").value())
             ? compare_folders(arguments)
             : compare_files(arguments);
}

const Registration kCompare({"compare", "Compare two tensors or folders, and explain a mismatch",
                             join({own_options(), criterion_options(), input_options(),
                                   problem_options(), tuned_tiling_options()}),
                             compare_either});

}  // namespace
}  // namespace hostcore::tools
