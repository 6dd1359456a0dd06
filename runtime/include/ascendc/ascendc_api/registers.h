#pragma once

// The Ascend 950's vector functions, and the register calls that they are written with.

#include "ascendc_api/registers/intrinsics.h"
#include "ascendc_api/registers/older_names.h"
#include "ascendc_api/registers/tensor_forms.h"
#include "hostcore/detail/simt.h"

// Registers stay in the host's only within one function.
#define __simd_vf__ __aicore__ __attribute__((flatten))
#define __simd_callee__ __aicore__
#define __local_mem__
#define __no_simd_vf_fusion__
#define __VEC_SCOPE__ if (const ::hostcore::detail::VectorFunction hostcore_scope; true)

namespace hostcore::detail {

template <class First = void, class...>
inline constexpr bool kStartsWithDim3 = std::is_same_v<std::decay_t<First>, Dim3>;

}  // namespace hostcore::detail

namespace AscendC {

inline constexpr uint32_t VECTOR_REG_WIDTH = hc::kRegisterBytes;
inline constexpr uint32_t VECTOR_REG_WIDTH_2XVL = 2 * hc::kRegisterBytes;
constexpr uint32_t GetVecLen() { return VECTOR_REG_WIDTH; }

// With a Dim3 first, a kernel that has opened both namespaces means Simt::VF_CALL.
template <auto function, class... Arguments>
requires(!hc::kStartsWithDim3<Arguments...>) void VF_CALL(Arguments&&... arguments) {
  const hc::VectorFunction scope(hc::Site::nowhere());
  function(arguments...);
}

}  // namespace AscendC
