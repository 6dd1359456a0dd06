#pragma once

#include "operator/launch_buffers.h"

namespace hostcore::project {

// The kernel's extra argument for outputs declared with OutputShapeDependOnCompute. It comes after
// the outputs, and has nine numbers for each such output: the rank, and then the lengths. They are
// uint32, or uint64 if the rank has bit 31 set. The tensor that the caller gave is the upper bound.
class ComputedShapes {
 public:
  // Appends the argument, if the operator has such outputs.
  ComputedShapes(const Definition& definition, LaunchBuffers& buffers,
                 std::vector<KernelArgument>& arguments);

  // After the launch. Gives each shape to its output's TensorMemory, or else to `result` as a
  // warning.
  void deliver(const OperatorCall& call, std::span<const TensorMemory> outputs, const char* kernel,
               LaunchResult& result) const;

 private:
  std::optional<Dims> read(std::size_t slot) const;

  const Definition& definition_;
  std::uint8_t* numbers_ = nullptr;
};

}  // namespace hostcore::project
