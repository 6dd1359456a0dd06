#include "operators/timed_run.h"

#include "operators/inputs.h"

namespace hostcore::tools {

LaunchResult run_for_time(const Operator& op, const Problem& problem, const Plan& plan,
                          RunOptions options) {
  ProfileOptions profile = *options.profile;
  options.profile = &profile;
  if (mode_in_use(options) != Mode::Check) {
    profile.skip_arithmetic = true;
    std::vector<Tensor> untouched;
    untouched.reserve(problem.inputs.size());
    for (const auto& spec : problem.inputs)
      untouched.push_back(spec ? allocate_tensor(*spec) : Tensor{});
    LaunchResult result = op.run(plan, untouched, allocate_outputs(plan), options);
    if (result.ok() && (result.profile == nullptr || !result.profile->read_skipped_data))
      return result;
  }
  profile.skip_arithmetic = false;
  return op.run(plan, generate_inputs(op, problem, {}), allocate_outputs(plan), options);
}

}  // namespace hostcore::tools
