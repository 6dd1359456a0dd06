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

using AscendC::KernelMetaType;
using enum AscendC::KernelMetaType;

namespace hostcore::detail {

constexpr KernelType kernel_type_of(AscendC::KernelMetaType type) {
  if (type == KERNEL_TYPE_AIC_ONLY || type == KERNEL_TYPE_MIX_AIC_1_0) return KernelType::CubeOnly;
  if (type == KERNEL_TYPE_MIX_AIC_1_1) return KernelType::Mix1To1;
  return type == KERNEL_TYPE_MIX_AIC_1_2 ? KernelType::Mix1To2 : KernelType::VectorOnly;
}

// One KERNEL_TASK_TYPE statement. They enlist when the program loads, because the
// KERNEL_TASK_TYPE_DEFAULT that they override runs before them.
struct KeyedKernelType {
  const char* kernel;
  uint64_t key;
  KernelType type;
};

namespace {  // each source file lists its own

struct KeyedTypeList {
  explicit KeyedTypeList(const KeyedKernelType* entry) : item(entry), next(first) { first = this; }

  static inline const KeyedTypeList* first = nullptr;
  const KeyedKernelType* item;
  const KeyedTypeList* next;
};

template <const KeyedKernelType* entry>
const KeyedTypeList kEnlisted(entry);

inline void declare_default_type(const char* kernel, KernelType type) {
  for (const KeyedTypeList* link = KeyedTypeList::first; link != nullptr; link = link->next) {
    if (link->item->key == this_core().tiling_key &&
        __builtin_strcmp(link->item->kernel, kernel) == 0) {
      type = link->item->type;
    }
  }
  declare_kernel_type(type);
}

}  // namespace

// g_coreType, which is read at run time since one build serves both kinds of core. An unsplit core
// is both. In a source with cube code, asking shows that the kernel expects a MIX launch.
template <bool beside_cube_code>
struct CoreType {
  operator int32_t() const {
    if (beside_cube_code) infer_kernel_type(KernelType::Mix1To2);
    const CoreKind kind = this_core().kind;
    if (kind == CoreKind::Unsplit) return AscendC::MIX;
    return kind == CoreKind::Cube ? AscendC::AIC : AscendC::AIV;
  }
  bool has_cube() const { return *this != AscendC::AIV; }
  bool has_vector() const { return *this != AscendC::AIC; }
};

template <int64_t (*read)()>
struct BuiltInVariable {
  operator int64_t() const { return read(); }
};

}  // namespace hostcore::detail

inline constexpr hostcore::detail::CoreType<false> g_coreType;
// What `hostcore cc` renames g_coreType to in a source with cube code.
inline constexpr hostcore::detail::CoreType<true> hostcore_mixed_core_type;

namespace AscendC {
using ::g_coreType, ::hostcore_mixed_core_type;
}

#define ASCEND_IS_AIV (g_coreType.has_vector())
#define ASCEND_IS_AIC (g_coreType.has_cube())
#define ASCEND_IS_NOT_AIV (g_coreType != ::AscendC::AIV)
#define ASCEND_IS_NOT_AIC (g_coreType != ::AscendC::AIC)

#define KERNEL_TASK_TYPE_DEFAULT(type) \
  ::hostcore::detail::declare_default_type(__func__, ::hostcore::detail::kernel_type_of(type))

#define KERNEL_TASK_TYPE(tiling_key_value, kernel_type)                                   \
  do {                                                                                    \
    namespace hc = ::hostcore::detail;                                                    \
    static constexpr hc::KeyedKernelType hostcore_keyed{__func__, tiling_key_value,       \
                                                        hc::kernel_type_of(kernel_type)}; \
    if (hc::kEnlisted<&hostcore_keyed>.item->key == hc::this_core().tiling_key) {         \
      hc::declare_kernel_type(hostcore_keyed.type);                                       \
    }                                                                                     \
  } while (false)
