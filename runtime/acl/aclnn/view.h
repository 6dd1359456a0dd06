#pragma once

#include "acl/aclnn/handles.h"
#include "operator/kernel_launch.h"

namespace hostcore::project {

bool is_dense(const aclTensor& tensor);

// A caller's tensor as dense memory, for the length of one launch. A strided one is copied, unless
// it is to keep its strides.
class DenseView {
 public:
  // Throws InputError if the tensor reaches outside its allocation.
  DenseView(const aclTensor& tensor, const std::string& name, bool keeps_strides = false);
  static void check(const aclTensor& tensor, const std::string& name);

  const TensorMemory& memory() const { return memory_; }
  // For an output.
  void write_back();

 private:
  void copy(bool is_gather);

  const aclTensor& tensor_;
  std::vector<std::uint8_t> dense_;
  TensorMemory memory_;
};

// The scalars as elements of `type`.
std::vector<std::uint8_t> convert_scalars(const std::vector<aclScalar>& scalars, ge::DataType type);

}  // namespace hostcore::project
