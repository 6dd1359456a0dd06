#pragma once

#include <span>

#include "hostcore/profile.h"
#include "tune/evaluation.h"

namespace hostcore::tools {

struct EvaluatorOptions {
  Target target = Target::Npu;
  RunOptions run;                // for the runs that verify and measure
  bool cold_l2 = false;          // see ProfileOptions
  std::vector<Tensor> inputs;    // seeded random ones when empty
  std::vector<Tensor> expected;  // see Evaluator
};

// Runs candidates of one problem. Without expected outputs, add and ceil are compared with scalar
// arithmetic, and other operators with what their own tiling gives. For the NPU, a built-in is
// verified on a smaller shape and timed on the real one without its arithmetic.
class Evaluator {
 public:
  // Makes the inputs and the expected outputs. `op` must outlive it. Throws InputError.
  Evaluator(const Operator& op, Problem problem, Choice fixed, EvaluatorOptions options = {});

  // A candidate that fails is a result, not an exception. Thread-safe for Target::Npu.
  Evaluation evaluate(const Candidate& candidate) const;
  // Adds one measured run to a verified evaluation, for Target::Cpu.
  void measure(Evaluation& evaluation) const;
  // With the fixed choice. A field that is tried is given its value inside the tiling function too,
  // if anything there depends on it.
  Choice choice_for(const Candidate& candidate) const;
  Profile profile(const Plan& plan, std::uint64_t most_spans) const;

  const Operator& op() const { return op_; }
  const Problem& problem() const { return problem_; }
  const Choice& fixed() const { return fixed_; }  // with its chip filled in
  Target target() const { return options_.target; }
  // Completes "Outputs were compared ...".
  const std::string& verification() const { return verification_; }

 private:
  void find_expected_outputs();
  void limit_calls(const Plan& untuned);
  LaunchResult run_timed(const Plan& plan, std::span<const Tensor> outputs,
                         std::uint64_t most_spans) const;
  void judge(const Choice& choice, Evaluation& evaluation) const;

  const Operator& op_;
  const bool is_built_in_;
  Problem problem_;
  Problem sample_;  // what is verified
  Choice fixed_;
  EvaluatorOptions options_;  // its tensors are the sample's
  std::vector<Tensor> full_inputs_;
  std::vector<Tensor> full_outputs_;
  bool is_bit_exact_ = false;
  std::uint64_t most_calls_ = UINT64_MAX;  // of one core
  std::string verification_;
};

}  // namespace hostcore::tools
