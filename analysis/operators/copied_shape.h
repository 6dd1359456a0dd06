#pragma once

#include <functional>

#include "operator/kernel_launch.h"

namespace hostcore::tools {

using Relaunch = std::function<LaunchResult(std::span<const project::TensorMemory> outputs)>;

// Says which outputs of a resolved call have a shape that is only a guess: nothing infers it, or it
// is a copy of the first input's where the inputs broadcast to more.
std::vector<std::string> doubt_shapes(const project::HostOperator& op,
                                      const project::OperatorCall& call);

// The project generator's InferShape copies the first input's shape, and aclnn never calls it, so
// many projects keep it where it is wrong. This adds to `result` whatever suggests so. To tell
// zeros from bytes that were never written, it may run the kernel again on outputs of its own.
void doubt_copied_shapes(LaunchResult& result, const project::HostOperator& op,
                         const project::OperatorCall& call,
                         std::span<const project::TensorMemory> outputs, const Relaunch& relaunch);

}  // namespace hostcore::tools
