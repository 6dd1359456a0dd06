#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/process.h"
#include "cli/input_options.h"
#include "cli/operator_options.h"
#include "compare/report.h"
#include "hostcore/check.h"
#include "hostcore/input_error.h"

namespace hostcore::tools {
namespace {

std::vector<Option> own_options() {
  return {
      {"ACTUAL", Option::Required, "", "The output to judge, .npy or raw"},
      {"EXPECTED", Option::Required, "", "What it should be; by default, bit for bit"},
      {"--ulp", Option::Value, "N", "Allow N steps of the actual dtype"},
      {"--rtol", Option::Value, "R", "Allow an error of atol + rtol x |expected|"},
      {"--atol", Option::Value, "A", "See --rtol; either is 0 when only the other is given"},
      {"--vendor", Option::Flag, "", "Use the vendor's thresholds for the actual dtype"},
      {"--fraction", Option::Value, "F", "Allow this fraction of wrong elements, such as 0.001"},
      {"--nan", Option::Value, "equal|bits|never", "When NaNs match; equal by default"},
      {"--zeros", Option::Value, "signed|equal",
       "Whether -0 differs from +0; signed when bit-exact"},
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

Criterion read_criterion(const Arguments& arguments) {
  constexpr double kMost = std::numeric_limits<double>::max();
  Criterion criterion{
      .ulps = arguments.whole("--ulp", 0, std::numeric_limits<std::uint64_t>::max()).value_or(0),
      .rtol = arguments.real("--rtol", 0, kMost).value_or(0),
      .atol = arguments.real("--atol", 0, kMost).value_or(0),
      .allowed_fraction = arguments.real("--fraction", 0, 1).value_or(0)};
  for (const auto& [is_given, kind] :
       {std::pair(arguments.has("--ulp"), Criterion::Kind::Ulp),
        std::pair(arguments.has("--rtol") || arguments.has("--atol"), Criterion::Kind::Tolerance),
        std::pair(arguments.has("--vendor"), Criterion::Kind::Vendor)}) {
    if (!is_given) continue;
    if (criterion.kind != Criterion::Kind::Exact)
      throw InputError("choose one criterion: --ulp, --rtol with --atol, or --vendor");
    criterion.kind = kind;
  }
  if (const auto name = arguments.text("--nan")) criterion.nans = parse_nans(*name);
  if (const auto name = arguments.text("--zeros")) {
    if (name != "signed" && name != "equal")
      throw InputError(fmt::format("--zeros takes signed or equal, not '{}'", *name));
    criterion.signed_zeros = name == "signed";
  }
  return criterion;
}

std::optional<Rerun> read_rerun(const Arguments& arguments) {
  if (!arguments.has("--op")) {
    for (const Option& option :
         join({tuned_tiling_options(),
               {{"--in"}, {"--output"}, {"--attr"}, {"--out-dtype"}, {"--out-shape"}}})) {
      if (arguments.has(option.name)) throw InputError(option.name + " needs --op");
    }
    return std::nullopt;
  }
  Arguments with_operator = arguments;
  with_operator.values["OP"] = arguments.all("--op");
  const std::unique_ptr<Operator> op = read_operator(with_operator);
  const Problem problem = read_inputs(*op, arguments).problem;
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

int compare_files(const Arguments& arguments) {
  CompareOptions options{.criterion = read_criterion(arguments),
                         .worst = arguments.whole("--worst", 0, 1000).value_or(10)};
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

const Registration kCompare({"compare", "Compare two tensors, and explain a mismatch",
                             join({own_options(), input_options(), problem_options(),
                                   tuned_tiling_options()}),
                             compare_files});

}  // namespace
}  // namespace hostcore::tools
