// The two operators for torch_npu, as torch.ops.block_npu. Nothing here knows of hostcore.

#include <torch/library.h>

#include "npu_cpp_extension.h"

namespace {

at::Tensor row_norm(const at::Tensor& x, const at::Tensor& gamma, double epsilon) {
  at::Tensor y = at::empty(x.sizes(), x.options());
  EXEC_NPU_CMD_EXT(aclnnRowNorm, x, gamma, epsilon, y);
  return y;
}

at::Tensor gated_silu(const at::Tensor& x) {
  TORCH_CHECK(x.dim() > 0 && x.size(-1) % 2 == 0, "the last axis must hold two equal halves");
  std::vector<int64_t> sizes = x.sizes().vec();
  sizes.back() /= 2;
  at::Tensor y = at::empty(sizes, x.options());
  EXEC_NPU_CMD_EXT(aclnnGatedSilu, x, y);
  return y;
}

}  // namespace

TORCH_LIBRARY(block_npu, library) {
  library.def("row_norm(Tensor x, Tensor gamma, float epsilon=1e-6) -> Tensor");
  library.def("gated_silu(Tensor x) -> Tensor");
}

TORCH_LIBRARY_IMPL(block_npu, PrivateUse1, library) {
  library.impl("row_norm", row_norm);
  library.impl("gated_silu", gated_silu);
}
