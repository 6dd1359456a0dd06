#include <string>

#include "ceil/ceil_950.h"
#include "ceil/ceil_kernel.h"
#include "elementwise/call.h"
#include "hostcore/input_error.h"

namespace hostcore {
namespace {

auto kernel_for(DType type) {
  if (type == DType::Float16) return kernels::ceil_kernel<half>;
  if (type == DType::Float32) return kernels::ceil_kernel<float>;
  throw InputError(std::string("ceil takes float16 or float32, not ") + name_of(type));
}

}  // namespace

LaunchResult ceil(DType type, const void* x, void* y, std::uint64_t count,
                  const TilingChoice& tiling, const RunOptions& options) {
  auto kernel = kernel_for(type);
  const kernels::ElementwiseCall call("ceil", plan_ceil, type, {{"x", x}, {"y", y}}, count, tiling,
                                      options);
  if (call.launch().options.chip->arch == Arch::Ascend950)
    kernel = kernels::ceil_kernel_for_950(type);
  return call.finish(
      launch(call.launch(), kernel, call.address(0), call.address(1), call.tiling()));
}

}  // namespace hostcore
