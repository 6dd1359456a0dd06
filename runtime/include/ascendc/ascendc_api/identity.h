#pragma once

#include "ascendc_api/dialect.h"
#include "hostcore/detail/state.h"

namespace AscendC {

inline int64_t GetBlockIdx() { return hc::this_core().block_index; }
inline int64_t GetBlockNum() { return hc::this_core().block_count; }
inline int64_t GetSubBlockIdx() { return hc::this_core().sub_index; }
inline int64_t GetSubBlockNum() { return hc::this_core().sub_count; }
inline int64_t GetTaskRation() { return GetSubBlockNum(); }
inline int64_t GetTaskRatio() { return GetSubBlockNum(); }

enum KernelMetaType : uint8_t {
  KERNEL_TYPE_AIV_ONLY,
  KERNEL_TYPE_AIC_ONLY,
  KERNEL_TYPE_MIX_AIV_1_0,
  KERNEL_TYPE_MIX_AIC_1_0,
  KERNEL_TYPE_MIX_AIC_1_1,
  KERNEL_TYPE_MIX_AIC_1_2,
  KERNEL_TYPE_AICORE,
  KERNEL_TYPE_VECTORCORE,
  KERNEL_TYPE_MIX_AICORE,
  KERNEL_TYPE_MIX_VECTOR_CORE,
  KERNEL_TYPE_MAX
};

}  // namespace AscendC

using enum AscendC::KernelMetaType;

namespace hostcore::detail {

constexpr KernelType kernel_type_of(AscendC::KernelMetaType type) {
  if (type == KERNEL_TYPE_AIC_ONLY || type == KERNEL_TYPE_MIX_AIC_1_0) return KernelType::CubeOnly;
  if (type == KERNEL_TYPE_MIX_AIC_1_1) return KernelType::Mix1To1;
  return type == KERNEL_TYPE_MIX_AIC_1_2 ? KernelType::Mix1To2 : KernelType::VectorOnly;
}

}  // namespace hostcore::detail

#define KERNEL_TASK_TYPE_DEFAULT(type) \
  ::hostcore::detail::declare_kernel_type(::hostcore::detail::kernel_type_of(type))

// Tested at run time, since one build serves both kinds of core. An unsplit core is both.
#define ASCEND_IS_AIV (::hostcore::detail::this_core().kind != ::hostcore::detail::CoreKind::Cube)
#define ASCEND_IS_AIC (::hostcore::detail::this_core().kind != ::hostcore::detail::CoreKind::Vector)
