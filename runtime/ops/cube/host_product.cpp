#include "ops/cube/host_product.h"

#include "ops/call.h"
#include "simd/dispatch/byte_products.h"

namespace hostcore::cube {

void multiply_on_host(const Core& core, simd::CubeWork work) {
  struct alignas(64) Line {
    float values[16];
  };
  work.scratch = working_memory<Line, Line>(simd::scratch_lines(work.m))->values;
  work.has_byte_products = has_byte_products(core.isa());
  HOSTCORE_FOR_ISA(core.isa(), multiply_factors)(work);
}

}  // namespace hostcore::cube
