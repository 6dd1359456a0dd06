#define __CCE_AICORE__ 310

#include "ceil/ceil_950.h"

#include "ceil/ceil_kernel.h"

namespace hostcore::kernels {

CeilKernel ceil_kernel_for_950(DType type) {
  return type == DType::Float16 ? ceil_kernel<half> : ceil_kernel<float>;
}

}  // namespace hostcore::kernels
