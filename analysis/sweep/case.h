#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "compare/criterion.h"
#include "hostcore/check.h"
#include "hostcore/input_error.h"
#include "operators/inputs.h"
#include "sweep/shape_pattern.h"

// One call of an operator on made-up inputs, under the checker and perhaps against a reference.
namespace hostcore::tools {

struct Case {
  std::string name;                  // in a case list
  std::vector<ShapePattern> shapes;  // as for Operator::problem_for
  std::vector<ShapePattern> output_shapes;
  Lengths lengths;
  std::vector<DType> types;
  std::optional<DType> output_type;
  std::map<std::string, std::string> attributes;
  Choice choice;
  InputValues values;
  // Only a file of cases sets these four.
  std::map<std::size_t, Tensor> fixed_inputs;  // by position
  std::optional<Criterion> criterion;          // for the outputs that have no other
  std::string expect_function;                 // "FILE.py:NAME" of an msOpST reference
  bool is_expected_to_fail = false;

  std::map<std::string, std::string> formats;  // as in Problem
};

// The reference failed, which says nothing of whether the operator takes the case.
struct ReferenceError : InputError {
  using InputError::InputError;
};

// Computes the outputs another way, from Problem::values and from the attributes as a JSON object.
// An output that it leaves empty is not compared. It throws InputError for inputs that it
// declines, and ReferenceError if it fails. It is called from several threads.
using Reference = std::function<std::vector<std::optional<Tensor>>(const Problem&,
                                                                   const std::string& attributes)>;

// How cases are judged.
struct Judging {
  CheckOptions check;
  Reference reference;  // may be empty
  // By the output's name. The one under "" serves the outputs that have none of their own.
  std::map<std::string, Criterion> criteria;
  // As in Problem.
  bool accepts_guessed_shapes = true;
  bool mutes_logs = false;
  // Without a reference, this calls each case's expect_function. In place of the attributes it is
  // given listed_call_json.
  Reference listed_reference;

  bool has_reference_for(const Case& one) const {
    return reference || (listed_reference && !one.expect_function.empty());
  }
};

struct PreparedCase {
  Problem problem;  // with its values
  Plan plan;
  std::vector<std::optional<Tensor>> expected;  // the reference's outputs, if there is one
};

struct CaseOutcome {
  std::string refusal;          // why the operator or the reference does not take the case
  std::vector<Fault> findings;  // a mismatch is an error of the kind `numerics`
  std::uint32_t block_dim = 0;
  std::uint64_t tiling_key = 0;

  bool has_error() const;
  // The only finding then says how, and the kernel has not run.
  bool has_reference_failed() const;
};

// As (4, 8) and (8, 4) do. A reference may keep or drop an axis of length 1, and may merge axes.
bool have_other_lengths(Shape a, Shape b);

// The case without its values. Throws InputError.
Problem problem_of(const Operator& op, const Case& one);

// Makes the inputs, and calls the reference and the tiling function. Where the operator only
// assumes its outputs' shapes, the reference's count. Throws InputError if either refuses.
PreparedCase prepare_case(const Operator& op, const Case& one, const Judging& judging);

// Both throw InputError only if the kernel cannot be built, or the host was interrupted.
CaseOutcome run_prepared(const Operator& op, const Case& one, const PreparedCase& prepared,
                         const Judging& judging, std::vector<Tensor> outputs);
CaseOutcome run_case(const Operator& op, const Case& one, const Judging& judging);

// Whether the two are the same mistake, whatever their numbers.
bool is_same_finding(const Fault& a, const Fault& b);

// The case as options of `hostcore check`, quoted for a shell. Tiling bytes have no such form.
std::string options_of(const Case& one);

// The smallest and plainest case found that still shows `finding`. A dimension that `allowed` names
// keeps to those lengths.
using AllowedLengths = std::map<std::string, std::vector<std::int64_t>>;
Case shrink_case(Case failing, const Fault& finding, const AllowedLengths& allowed,
                 const std::function<CaseOutcome(const Case&)>& run);

}  // namespace hostcore::tools
