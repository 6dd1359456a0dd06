#include "sweep/case.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/trap.h"
#include "compare/summary.h"
#include "hostcore/input_error.h"
#include "sweep/case_file.h"
#include "tensors/element.h"
#include "text/escape.h"
#include "tune/candidates.h"

namespace hostcore::tools {
namespace {

// A right kernel rounds more often than its reference and sums in another order, so an element may
// be off by a little of its own size or of a typical element's. Integers have to be equal.
Criterion usual_criterion(DType type, const Tensor& expected) {
  constexpr std::uint64_t kFewElements = 16;
  if (!is_float(type)) return {.kind = Criterion::Kind::Ulp};
  const std::uint64_t count = expected.spec.elements();
  double typical = 0;
  for (std::uint64_t i = 0; i < count; ++i) {
    const double value =
        value_of(expected.spec.type, load_bits(expected.spec.type, expected.data, i));
    if (std::isfinite(value)) typical += std::abs(value) / static_cast<double>(count);
  }
  // A few elements may all be sums that nearly cancel.
  if (count < kFewElements) typical = std::max(typical, 1.0);
  const double tolerance = type == DType::BFloat16  ? 0x1p-5
                           : type == DType::Float16 ? 0x1p-8
                                                    : 1e-4;
  return {.kind = Criterion::Kind::Tolerance,
          .rtol = tolerance,
          .atol = std::max(tolerance * typical, value_of(type, 1))};
}

Criterion criterion_for(const std::string& output, const Case& one, const Judging& judging,
                        DType type, const Tensor& expected) {
  const auto given = judging.criteria.find(judging.criteria.contains(output) ? output : "");
  if (given == judging.criteria.end())
    return one.criterion ? *one.criterion : usual_criterion(type, expected);
  Criterion criterion = given->second;
  if (criterion.kind != Criterion::Kind::Exact) return criterion;
  // Only the fraction, or the rule for NaN or zeros, was given.
  const Criterion usual = usual_criterion(type, expected);
  criterion.kind = usual.kind;
  criterion.rtol = usual.rtol;
  criterion.atol = usual.atol;
  return criterion;
}

std::vector<std::string> notes_on(const Comparison& comparison) {
  std::vector<std::string> notes;
  for (const auto& [label, fact] : facts(comparison, {})) {
    if (label == "criterion" || label == "max error" || label == "stores")
      notes.push_back(label + ": " + fact);
  }
  if (const Table worst = worst_table(comparison); worst.size() > 1)
    notes.push_back(
        fmt::format("the worst, at {}, is {}, not {}", worst[1][1], worst[1][2], worst[1][3]));
  for (const Pattern& pattern : comparison.patterns)
    notes.push_back(pattern.id + (": " + pattern.message));
  return notes;
}

void compare_outputs(const Operator& op, const Case& one, const PreparedCase& prepared,
                     const Judging& judging, std::span<const Tensor> outputs,
                     const LaunchResult& result, CaseOutcome& outcome) {
  const std::vector<std::string> names = op.signature().outputs;
  bool has_compared = prepared.expected.empty();
  for (std::size_t i = 0; i < prepared.expected.size(); ++i) {
    if (!prepared.expected[i]) continue;
    Tensor expected = *prepared.expected[i];
    const TensorSpec& spec = outputs[i].spec;
    const std::string name = tensor_name(names, i);
    Fault mismatch{
        .id = FaultId::Numerics,
        .message = fmt::format(
            "{} differs from the reference{}: ", name,
            is_built_in(op) ? "" : fmt::format(" under tiling key {}", outcome.tiling_key)),
        .kernel = op.name()};
    const bool is_inferred = prepared.problem.output_shapes.empty() ||
                             std::ranges::count(prepared.plan.computed_shapes, i) != 0;
    if (expected.spec.elements() != spec.elements() ||
        (is_inferred && have_other_lengths(spec.shape, expected.spec.shape))) {
      mismatch.message += fmt::format("its shape is {}, not {}", to_string(spec.shape),
                                      to_string(expected.spec.shape));
      outcome.findings.push_back(mismatch);
      continue;
    }
    expected.spec.shape = spec.shape;
    CompareOptions options{.criterion = criterion_for(name, one, judging, spec.type, expected),
                           .worst = 1,
                           .allows_vacuous = true};
    has_compared = has_compared || spec.elements() == 0 || vacuity_of(expected).empty();
    if (compare(outputs[i], expected, options).passed) continue;
    options.rerun = Rerun{prepared.problem.values, outputs[i], result};
    const Comparison comparison = compare(outputs[i], expected, options);
    mismatch.message +=
        fmt::format("{} of {} elements are wrong", comparison.tally.wrong, spec.elements());
    mismatch.notes = notes_on(comparison);
    outcome.findings.push_back(mismatch);
  }
  if (!has_compared && !outcome.has_error())
    outcome.refusal = "the reference gives nothing but NaN; --min and --max set the inputs' range";
}

}  // namespace

bool have_other_lengths(Shape a, Shape b) {
  std::erase(a, 1);
  std::erase(b, 1);
  return a.size() == b.size() && a != b;
}

bool CaseOutcome::has_error() const {
  return std::ranges::count(findings, Severity::Error, &Fault::severity) != 0;
}

bool CaseOutcome::has_reference_failed() const {
  return block_dim == 0 && findings.size() == 1 && findings[0].id == FaultId::Numerics;
}

Problem problem_of(const Operator& op, const Case& one) {
  std::vector<Shape> shapes;
  shapes.reserve(one.shapes.size());
  for (const ShapePattern& pattern : one.shapes)
    shapes.push_back(pattern.at(one.lengths).value_or(Shape()));
  Problem problem = op.problem_for(shapes, one.types);
  for (std::size_t i = 0; i < std::min(shapes.size(), problem.inputs.size()); ++i) {
    if (one.shapes[i].is_absent) problem.inputs[i].reset();
  }
  problem.attributes = one.attributes;
  problem.formats = one.formats;
  problem.output_type = one.output_type;
  for (const ShapePattern& pattern : one.output_shapes)
    problem.output_shapes.push_back(pattern.at(one.lengths).value_or(Shape{0}));
  return problem;
}

PreparedCase prepare_case(const Operator& op, const Case& one, const Judging& judging) {
  PreparedCase prepared{problem_of(op, one)};
  Problem& problem = prepared.problem;
  problem.accepts_guessed_shapes = judging.accepts_guessed_shapes;
  problem.mutes_logs = judging.mutes_logs;
  problem.values = generate_inputs(op, problem, one.values);
  for (const auto& [index, tensor] : one.fixed_inputs)
    std::memcpy(problem.values.at(index).data, tensor.data, tensor.spec.bytes());
  prepared.plan = op.plan(problem, one.choice);
  if (!judging.has_reference_for(one)) return prepared;

  prepared.expected =
      judging.reference
          ? judging.reference(problem, op.attributes_json(problem))
          : judging.listed_reference(problem, listed_call_json(op, one, problem, prepared.plan));
  const std::vector<TensorSpec> outputs = prepared.plan.outputs;
  if (prepared.expected.size() != outputs.size()) {
    throw ReferenceError(fmt::format("the reference gives {} outputs, but {} has {}",
                                     prepared.expected.size(), op.name(), outputs.size()));
  }
  if (std::ranges::count(prepared.plan.is_shape_assumed, true) == 0) return prepared;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::optional<Tensor>& expected = prepared.expected[i];
    const bool is_other = expected && prepared.plan.is_shape_assumed[i] &&
                          expected->spec.elements() != outputs[i].elements();
    problem.output_shapes.push_back(is_other ? expected->spec.shape : outputs[i].shape);
  }
  prepared.plan = op.plan(problem, one.choice);
  return prepared;
}

CaseOutcome run_prepared(const Operator& op, const Case& one, const PreparedCase& prepared,
                         const Judging& judging, std::vector<Tensor> outputs) {
  CheckOptions check = judging.check;
  check.record_stores = !prepared.expected.empty();
  const LaunchResult result = op.run_and_trim(prepared.plan, prepared.problem.values, outputs,
                                              {.mode = Mode::Check, .check = &check});
  if (kernels_are_stopped()) throw InputError("the sweep was interrupted");
  CaseOutcome outcome{.findings = result.findings,
                      .block_dim = prepared.plan.block_dim,
                      .tiling_key = prepared.plan.tiling_key};
  // After an error the outputs mean little, and the error is what to fix first.
  if (result.ok()) compare_outputs(op, one, prepared, judging, outputs, result, outcome);
  return outcome;
}

CaseOutcome run_case(const Operator& op, const Case& one, const Judging& judging) {
  PreparedCase prepared;
  try {
    prepared = prepare_case(op, one, judging);
  } catch (const ReferenceError& error) {
    return {.findings = {{.id = FaultId::Numerics,
                          .message = error.what(),
                          .kernel = op.name(),
                          .notes = {"a reference declines a case by raising unittest.SkipTest; "
                                    "--shape, --dtype and --attr narrow the sweep"}}}};
  } catch (const InputError& error) {
    return {.refusal = error.what()};
  }
  return run_prepared(op, one, prepared, judging, allocate_outputs(prepared.plan));
}

bool is_same_finding(const Fault& a, const Fault& b) {
  // A mismatch has no line. Its message starts with the output and the tiling key.
  const auto subject = [](const Fault& fault) {
    const bool is_mismatch = fault.id == FaultId::Numerics && fault.file.empty();
    return is_mismatch ? fault.message.substr(0, fault.message.find(':')) : fault.file;
  };
  return a.id == b.id && a.severity == b.severity && a.line == b.line && subject(a) == subject(b);
}

std::string options_of(const Case& one) {
  std::vector<std::string> words;
  const auto add = [&](const char* option, std::string_view value) {
    words.push_back(option + (" " + escape_shell(value)));
  };
  const auto add_shapes = [&](const char* option, const std::vector<ShapePattern>& patterns) {
    for (const ShapePattern& pattern : patterns) {
      const std::optional<Shape> shape = pattern.at(one.lengths);
      add(option, (shape ? ShapePattern::of(*shape) : pattern).text());
    }
  };
  add_shapes("--shape", one.shapes);
  for (const DType type : one.types) add("--dtype", name_of(type));
  if (one.output_type) add("--out-dtype", name_of(*one.output_type));
  add_shapes("--out-shape", one.output_shapes);
  for (const auto& [name, value] : one.attributes) add("--attr", name + "=" + value);
  for (const auto& [name, value] : one.formats) add("--format", name + "=" + value);
  if (std::string choice = options_text(one.choice); !choice.empty())
    words.push_back(std::move(choice));
  if (one.values.seed != 0) add("--seed", std::to_string(one.values.seed));
  for (const auto& [name, range] : one.values.ranges) {
    const std::string prefix = name.empty() ? "" : escape_shell(name) + "=";
    words.push_back(fmt::format("--min={0}{1} --max={0}{2}", prefix, range.first, range.second));
  }
  return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace hostcore::tools
