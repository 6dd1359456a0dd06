#include "tune/evaluator.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>

#include "compare/criterion.h"
#include "hostcore/input_error.h"
#include "operators/has_constants.h"
#include "operators/inputs.h"
#include "project/build_cache.h"
#include "tensors/element.h"

namespace hostcore::tools {
namespace {

using Status = Evaluation::Status;

// Still several tiles on each core, and the same remainders for the tails.
Problem shrink(Problem problem, bool is_matmul) {
  const auto cut = [](std::uint64_t length, std::uint64_t base, std::uint64_t period) {
    return static_cast<std::int64_t>(std::min(length, base + length % period));
  };
  constexpr std::uint64_t kElements = 3 << 20;
  for (auto& input : problem.inputs) {
    if (!input) continue;
    if (is_matmul) {
      for (std::int64_t& length : input->shape) length = cut(length, 576, 64);
    } else if (input->elements() > kElements) {
      input->shape = {cut(input->elements(), kElements, 4096)};
    }
  }
  return problem;
}

Tensor add_or_ceil_by_scalars(std::span<const Tensor> inputs) {
  Tensor result = allocate_tensor(inputs[0].spec);
  const DType type = result.spec.type;
  for (std::uint64_t i = 0, count = result.spec.elements(); i < count; ++i) {
    const std::uint64_t x = load_bits(type, inputs.front().data, i);
    const std::uint64_t y = load_bits(type, inputs.back().data, i);
    store_bits(type, result.data, i,
               inputs.size() == 1 ? bits_nearest(type, std::ceil(value_of(type, x)))
               : is_float(type)   ? bits_nearest(type, value_of(type, x) + value_of(type, y))
                                  : x + y);
  }
  return result;
}

// Another tiling may sum in another order, so a float may be off by a little of its own size or
// of a typical element's.
std::string find_mismatch(const Tensor& actual, const Tensor& expected, bool is_bit_exact) {
  if (actual.spec != expected.spec) {
    return fmt::format("it is {}, not {}", to_string(actual.spec), to_string(expected.spec));
  }
  if (std::memcmp(actual.data, expected.data, actual.spec.bytes()) == 0) return {};
  const DType type = actual.spec.type;
  const std::uint64_t count = actual.spec.elements();
  double typical = 0;
  for (std::uint64_t i = 0; i < count; ++i) {
    const double value = value_of(type, load_bits(type, expected.data, i));
    if (std::isfinite(value)) typical += std::abs(value) / static_cast<double>(count);
  }
  const double tolerance = is_bit_exact || !is_float(type) ? 0
                           : type == DType::BFloat16       ? 0x1p-7
                           : type == DType::Float16        ? 0x1p-9
                                                           : 1e-4;
  const Judge judge({.kind = tolerance == 0 ? Criterion::Kind::Exact : Criterion::Kind::Tolerance,
                     .rtol = tolerance,
                     .atol = tolerance * typical},
                    type, type);
  for (std::uint64_t i = 0; i < count; ++i) {
    const Difference found =
        judge(load_bits(type, actual.data, i), load_bits(type, expected.data, i));
    if (found.is_wrong) {
      return fmt::format("element {} is {}, not {}", i, found.actual, found.expected);
    }
  }
  return {};
}

std::string one_line(const Fault& fault) {
  const std::string text = to_string(fault);
  return text.substr(0, text.find('\n'));
}

void fail(Evaluation& evaluation, Status status, std::string reason) {
  evaluation = {std::move(evaluation.candidate), status, std::move(reason)};
}

// Records the fault, if there was one.
bool has_faulted(const LaunchResult& result, Evaluation& evaluation) {
  const Fault* fault = result.error();
  if (fault == nullptr) return false;
  const bool is_too_big = fault->id == FaultId::Capacity || fault->id == FaultId::Scratch;
  fail(evaluation, is_too_big ? Status::DoesNotFit : Status::Fault, one_line(*fault));
  return true;
}

}  // namespace

Evaluator::Evaluator(const Operator& op, Problem problem, Choice fixed, EvaluatorOptions options)
    : op_(op),
      is_built_in_(is_built_in(op)),
      problem_(std::move(problem)),
      sample_(problem_),
      fixed_(std::move(fixed)),
      options_(std::move(options)) {
  if (fixed_.tiling_bytes) throw InputError("captured tiling bytes leave nothing to tune");
  problem_.accepts_guessed_shapes = sample_.accepts_guessed_shapes = true;
  const Plan own = plan_untuned(op, problem_, fixed_);
  fixed_.common.chip = own.chip;
  if (target() == Target::Npu && !has_timing_data(*own.chip)) {
    throw InputError(
        fmt::format("there is no timing data for {}, only for A2, A3 and 950 chips; tune "
                    "for one of those, or for the cpu",
                    own.chip->name));
  }
  if (options_.inputs.empty()) {
    if (!options_.expected.empty()) throw InputError("expected outputs need their inputs");
    if (is_built_in_ && target() == Target::Npu && problem_.output_shapes.empty()) {
      sample_ = shrink(problem_, op.name() == "matmul");
    }
    options_.inputs = generate_inputs(op, sample_, {});
  }
  if (options_.inputs.size() != sample_.inputs.size()) {
    throw InputError(fmt::format("{} has {} inputs, but {} are given", op.name(),
                                 sample_.inputs.size(), options_.inputs.size()));
  }
  full_inputs_ = options_.inputs;
  for (std::size_t i = 0; i < full_inputs_.size(); ++i) {
    const std::optional<TensorSpec>& spec = problem_.inputs[i];
    if (spec && sample_.inputs[i] != full_inputs_[i].spec) {
      throw InputError(fmt::format("input {} is {}, not {}", i + 1, to_string(full_inputs_[i].spec),
                                   to_string(*spec)));
    }
    // Never touched, so it takes no memory.
    if (spec && spec != sample_.inputs[i]) full_inputs_[i] = allocate_tensor(*spec);
  }
  full_outputs_ = allocate_outputs(own);
  find_expected_outputs();
  if (!is_built_in_) limit_calls(own);
  if (sample_.inputs != problem_.inputs) {
    verification_ += ", on the smaller shape " + to_string(options_.inputs[0].spec.shape);
  }
}

void Evaluator::find_expected_outputs() {
  if (!options_.expected.empty()) {
    if (options_.expected.size() != full_outputs_.size()) {
      throw InputError(fmt::format("{} has {} outputs, but {} are expected", op_.name(),
                                   full_outputs_.size(), options_.expected.size()));
    }
    verification_ = "with the expected ones";
  } else if (is_built_in_ && op_.name() != "matmul") {
    options_.expected = {add_or_ceil_by_scalars(options_.inputs)};
    is_bit_exact_ = true;
    verification_ = "bit for bit with scalar arithmetic";
  } else {
    const Plan plan = plan_untuned(op_, sample_, fixed_);
    options_.expected = allocate_outputs(plan);
    const LaunchResult result = op_.run(plan, options_.inputs, options_.expected, options_.run);
    if (const Fault* fault = result.error()) {
      throw InputError("the untuned operator faults, so there is nothing to compare with: " +
                       one_line(*fault));
    }
    verification_ = "with those of the untuned operator";
  }
}

// A field's value can keep a user's loop from advancing, which must not cost the whole search.
void Evaluator::limit_calls(const Plan& untuned) {
  constexpr std::uint64_t kLeast = 5'000'000;
  constexpr std::uint64_t kPerInstruction = 1000;
  const LaunchResult result = run_timed(untuned, full_outputs_, 0);
  if (result.profile == nullptr) return;
  most_calls_ = std::max(kLeast, kPerInstruction * result.profile->instructions);
}

LaunchResult Evaluator::run_timed(const Plan& plan, std::span<const Tensor> outputs,
                                  std::uint64_t most_spans) const {
  // No built-in's path depends on its data.
  const ProfileOptions profile{is_built_in_, options_.cold_l2, most_spans,
                               most_calls_,  nullptr,          most_spans != 0};
  RunOptions run = options_.run;
  run.profile = &profile;
  if (is_built_in_) run.mode = Mode::Exact;
  return op_.run(plan, full_inputs_, outputs, run);
}

void Evaluator::judge(const Choice& choice, Evaluation& evaluation) const {
  const Plan plan = op_.plan(problem_, choice);
  const Plan sample_plan = sample_.inputs == problem_.inputs ? plan : op_.plan(sample_, choice);
  const std::vector<Tensor> outputs = allocate_outputs(sample_plan);
  if (is_built_in_ &&
      has_faulted(op_.run(sample_plan, options_.inputs, outputs, options_.run), evaluation)) {
    return;
  }
  const LaunchResult timed = run_timed(plan, is_built_in_ ? full_outputs_ : outputs, 0);
  if (has_faulted(timed, evaluation)) return;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::string mismatch = find_mismatch(outputs[i], options_.expected.at(i), is_bit_exact_);
    if (mismatch.empty()) continue;
    return fail(evaluation, Status::WrongOutput, fmt::format("output {}: {}", i + 1, mismatch));
  }
  if (timed.profile == nullptr) throw InputError("the problem is empty, so no kernel runs");
  evaluation.status = Status::Verified;
  evaluation.block_dim = plan.block_dim;
  evaluation.npu_estimate_us = timed.profile->npu_estimate_us;
  evaluation.bottleneck = timed.profile->bottleneck;
  if (target() == Target::Cpu) measure(evaluation);
}

Choice Evaluator::choice_for(const Candidate& candidate) const {
  Choice plain = choice_of(candidate, fixed_);
  Choice rerun = plain;
  for (const auto& [setting, value] : candidate) {
    if (!setting.starts_with("set:")) continue;
    const ConstantUse use = constant_of(op_, short_name(setting), *fixed_.common.chip);
    if (use.is_defined && use.is_read) rerun.macros[short_name(setting)] = value;
  }
  if (rerun.macros == plain.macros) return plain;
  try {
    op_.plan(problem_, rerun);
    return rerun;
  } catch (const InputError&) {
    return plain;  // which is verified like any other
  }
}

Evaluation Evaluator::evaluate(const Candidate& candidate) const {
  Evaluation evaluation{candidate};
  try {
    judge(choice_for(candidate), evaluation);
  } catch (const BuildError& error) {
    fail(evaluation, Status::DoesNotCompile, error.what());
  } catch (const InputError& error) {
    fail(evaluation, Status::DoesNotFit, error.what());
  }
  return evaluation;
}

void Evaluator::measure(Evaluation& evaluation) const {
  using Clock = std::chrono::steady_clock;
  // One short run is mostly noise, so a sample is the mean of those that fit in this.
  constexpr std::chrono::microseconds kLeastTime(1000);
  const Plan plan = op_.plan(problem_, choice_for(evaluation.candidate));
  // Page faults are not the candidate's doing.
  for (const Tensor& output : full_outputs_) std::memset(output.data, 0, output.spec.bytes());
  const Clock::time_point start = Clock::now();
  std::chrono::duration<double, std::micro> spent{};
  int runs = 0;
  for (; spent < kLeastTime; spent = Clock::now() - start, ++runs) {
    if (has_faulted(op_.run(plan, full_inputs_, full_outputs_, options_.run), evaluation)) return;
  }
  evaluation.cpu_us.push_back(spent.count() / runs);
}

Profile Evaluator::profile(const Plan& plan, std::uint64_t most_spans) const {
  const LaunchResult result = run_timed(plan, allocate_outputs(plan), most_spans);
  return result.profile != nullptr ? *result.profile : Profile{};
}

}  // namespace hostcore::tools
