#include <fmt/core.h>

#include "base/process.h"
#include "cli/input_options.h"
#include "cli/operator_options.h"
#include "operators/plan_text.h"

namespace hostcore::tools {
namespace {

int tiling(const Arguments& arguments) {
  std::optional<StandardOutputDiversion> diversion(std::in_place);
  const std::unique_ptr<Operator> op = read_operator(arguments);
  const Problem problem =
      arguments.has("--in") ? read_inputs(*op, arguments).problem : read_problem(*op, arguments);
  const Plan plan = op->plan(problem, read_tuned_choice(*op, problem, arguments));
  diversion.reset();
  fmt::print("{}", (arguments.has("--json") ? plan_json : plan_text)(*op, problem, plan));
  return kExitFine;
}

const Registration kTiling({"tiling", "Show how an operator is cut among cores and tiles",
                            join({operator_options(),
                                  problem_options(),
                                  input_options(),
                                  tuned_tiling_options(),
                                  {{"--json", Option::Flag, "", "Print JSON"}}}),
                            tiling});

}  // namespace
}  // namespace hostcore::tools
