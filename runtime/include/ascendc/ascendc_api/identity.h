#pragma once

#include "ascendc_api/dialect.h"
#include "hostcore/detail/kernel_image.h"
#include "hostcore/detail/state.h"

namespace AscendC {

inline int64_t GetBlockIdx() { return hc::this_core().block_index; }
inline int64_t GetBlockNum() { return hc::this_core().block_count; }
inline int64_t GetSubBlockIdx() { return hc::this_core().sub_index; }
inline int64_t GetSubBlockNum() { return hc::this_core().sub_count; }
inline int64_t GetTaskRation() { return GetSubBlockNum(); }
inline int64_t GetTaskRatio() { return GetSubBlockNum(); }

// The values of g_coreType.
inline constexpr int32_t MIX = 0;
inline constexpr int32_t AIC = 1;
inline constexpr int32_t AIV = 2;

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

using AscendC::KERNEL_TYPE_AIV_ONLY, AscendC::KERNEL_TYPE_AIC_ONLY,
    AscendC::KERNEL_TYPE_MIX_AIV_1_0, AscendC::KERNEL_TYPE_MIX_AIC_1_0,
    AscendC::KERNEL_TYPE_MIX_AIC_1_1, AscendC::KERNEL_TYPE_MIX_AIC_1_2, AscendC::KERNEL_TYPE_AICORE,
    AscendC::KERNEL_TYPE_VECTORCORE, AscendC::KERNEL_TYPE_MIX_AICORE,
    AscendC::KERNEL_TYPE_MIX_VECTOR_CORE, AscendC::KERNEL_TYPE_MAX;
using AscendC::KernelMetaType;

namespace hostcore::detail {

constexpr KernelType kernel_type_of(AscendC::KernelMetaType type) {
  if (type == KERNEL_TYPE_AIC_ONLY || type == KERNEL_TYPE_MIX_AIC_1_0) return KernelType::CubeOnly;
  if (type == KERNEL_TYPE_MIX_AIC_1_1) return KernelType::Mix1To1;
  return type == KERNEL_TYPE_MIX_AIC_1_2 ? KernelType::Mix1To2 : KernelType::VectorOnly;
}

template <int64_t (*read)()>
struct BuiltInVariable {
  operator int64_t() const { return read(); }
};

}  // namespace hostcore::detail

#define HOSTCORE_MARK_TYPE(kind, key, type)                                \
  ::hostcore::detail::mark_type<::hostcore::detail::TypeMark::kind, (key), \
                                ::hostcore::detail::kernel_type_of(type)>()

#ifdef HOSTCORE_CORE_TYPE

// A pass of `hostcore cc` is for one kind of core, and its image has the launch obey every mark.
constexpr int32_t g_coreType = AscendC::HOSTCORE_CORE_TYPE;

#define KERNEL_TASK_TYPE_DEFAULT(type) HOSTCORE_MARK_TYPE(Default, 0, type)
#define KERNEL_TASK_TYPE(key, type) HOSTCORE_MARK_TYPE(Keyed, key, type)

#else

// Code that a plain compiler builds serves every kind of core. Its launch may have missed a mark,
// so each statement checks the cores.
namespace hostcore::detail {

// An unsplit core is both kinds.
struct CoreType {
  operator int32_t() const {
    const CoreKind kind = this_core().kind;
    if (kind == CoreKind::Unsplit) return AscendC::MIX;
    return kind == CoreKind::Cube ? AscendC::AIC : AscendC::AIV;
  }
};

}  // namespace hostcore::detail

inline constexpr hostcore::detail::CoreType g_coreType;

#define KERNEL_TASK_TYPE_DEFAULT(type)   \
  (HOSTCORE_MARK_TYPE(Default, 0, type), \
   ::hostcore::detail::declare_kernel_type(::hostcore::detail::kernel_type_of(type)))

#define KERNEL_TASK_TYPE(key, type)                                                        \
  (HOSTCORE_MARK_TYPE(Keyed, key, type),                                                   \
   ::hostcore::detail::this_core().tiling_key == static_cast<uint64_t>(key)                \
       ? ::hostcore::detail::declare_kernel_type(::hostcore::detail::kernel_type_of(type)) \
       : void())

#endif  // HOSTCORE_CORE_TYPE

namespace AscendC {
using ::g_coreType;
}

#define ASCEND_IS_AIV (g_coreType != ::AscendC::AIC)
#define ASCEND_IS_AIC (g_coreType != ::AscendC::AIV)
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV
