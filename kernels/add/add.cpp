#include <string>

#include "add/add_kernel.h"
#include "elementwise/call.h"
#include "hostcore/input_error.h"

namespace hostcore {
namespace {

auto kernel_for(DType type) {
  if (type == DType::Float16) return kernels::add_kernel<half>;
  if (type == DType::Float32) return kernels::add_kernel<float>;
  if (type == DType::Int16) return kernels::add_kernel<std::int16_t>;
  if (type == DType::Int32) return kernels::add_kernel<std::int32_t>;
  throw InputError(std::string("add takes float16, float32, int16 or int32, not ") + name_of(type));
}

}  // namespace

LaunchResult add(DType type, const void* x, const void* y, void* z, std::uint64_t count,
                 const TilingChoice& tiling, const RunOptions& options) {
  const auto kernel = kernel_for(type);
  const kernels::ElementwiseCall call("add", plan_add, type, {{"x", x}, {"y", y}, {"z", z}}, count,
                                      tiling, options);
  return call.finish(launch(call.launch(), kernel, call.address(0), call.address(1),
                            call.address(2), call.tiling()));
}

}  // namespace hostcore
