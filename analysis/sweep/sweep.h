#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hostcore/check.h"
#include "operators/operator.h"

// Runs an operator under the checker over awkward shapes, dtypes and tilings. Cases and outcomes
// are plain values, so the three steps (list, run, shrink) can each happen in another process.
namespace hostcore::tools {

struct SweepCase {
  std::vector<Shape> shapes;  // as for Operator::problem_for
  std::vector<DType> types;
  std::map<std::string, std::string> attributes;
  std::optional<DType> output_type;
  std::vector<Shape> output_shapes;
  std::string chip;  // as for find_chip, or empty; it stands in for choice.common.chip
  Choice choice;
  std::uint64_t seed = 0;
  std::optional<std::pair<double, double>> range;  // of the inputs' values
};

struct SweepOutcome {
  std::string refusal;  // why the operator does not take the case; empty if it ran
  std::vector<Fault> findings;
  std::uint32_t block_dim = 0;
};

// Varies what `given` leaves open and keeps the rest. Small cases come first.
std::vector<SweepCase> list_cases(const Operator& op, const SweepCase& given);

SweepOutcome run_case(const Operator& op, const SweepCase& one, const CheckOptions& options);

// Whether the two are the same mistake, whatever their numbers.
bool is_same_finding(const Fault& a, const Fault& b);

// The smallest and plainest case found that still shows `finding`. `run` is run_case, or a wrapper.
SweepCase shrink_case(const SweepCase& failing, const Fault& finding,
                      const std::function<SweepOutcome(const SweepCase&)>& run);

// The case as options of `hostcore check`, quoted for a shell. Tiling bytes have no such form.
std::string options_of(const SweepCase& one);

}  // namespace hostcore::tools
