#include <fmt/core.h>

#include "commands/input_options.h"
#include "commands/operator_options.h"
#include "operators/plan_text.h"

namespace hostcore::tools {
namespace {

int tiling(const Arguments& arguments) {
  const std::unique_ptr<Operator> op = read_operator(arguments);
  const Problem problem =
      arguments.has("--in") ? read_inputs(*op, arguments).problem : read_problem(*op, arguments);
  const Plan plan = op->plan(problem, read_choice(arguments));
  fmt::print("{}", (arguments.has("--json") ? plan_json : plan_text)(*op, problem, plan));
  return kExitFine;
}

const Registration kTiling({"tiling", "Show how an operator is cut among cores and tiles",
                            join({operator_options(),
                                  problem_options(),
                                  input_options(),
                                  tiling_options(),
                                  {{"--json", Option::Flag, "", "Print JSON"}}}),
                            tiling});

}  // namespace
}  // namespace hostcore::tools
