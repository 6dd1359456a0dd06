#pragma once

// Template kernels: one header, included on both sides, declares the entry's template arguments and
// the combinations to build. The host turns a combination into a tiling key.

#include <cstdint>

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8

#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2

#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 4
#define ASCENDC_TPL_MIX_AIC_1_0 5
#define ASCENDC_TPL_MIX_AIC_1_1 6
#define ASCENDC_TPL_MIX_AIC_1_2 7

// clang-format off
enum : int {
  C_DT_FLOAT = 0, C_DT_FLOAT16 = 1, C_DT_INT8 = 2, C_DT_INT32 = 3, C_DT_UINT8 = 4, C_DT_INT16 = 6,
  C_DT_UINT16 = 7, C_DT_UINT32 = 8, C_DT_INT64 = 9, C_DT_UINT64 = 10, C_DT_DOUBLE = 11,
  C_DT_BOOL = 12, C_DT_BF16 = 27, C_DT_INT4 = 29, C_DT_HIFLOAT8 = 34, C_DT_FLOAT8_E5M2 = 35,
  C_DT_FLOAT8_E4M3FN = 36, C_DT_FLOAT8_E8M0 = 37, C_DT_FLOAT4_E2M1 = 40, C_DT_FLOAT4_E1M2 = 41,
  C_FORMAT_NCHW = 0, C_FORMAT_NHWC = 1, C_FORMAT_ND = 2, C_FORMAT_NC1HWC0 = 3,
  C_FORMAT_FRACTAL_Z = 4, C_FORMAT_FRACTAL_NZ = 29
};
// clang-format on

// Ties an argument to a tensor, which only lets the vendor's build skip combinations.
#define ASCENDC_TPL_INPUT(index) (1000 + (index))
#define ASCENDC_TPL_OUTPUT(index) (2000 + (index))

#ifdef HOSTCORE_PROJECT_KERNEL

// The build has already picked the combination.
#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)

#else

#include "hostcore/project/template_space.h"

#define HOSTCORE_TPL(name, kind, bits, is_list, ...)                                          \
  ::hostcore::project::TemplateArgument {                                                     \
    name, ::hostcore::project::TemplateArgument::kind, bits,                                  \
        ::hostcore::project::expand_ranges(is_list,                                           \
                                           ::hostcore::project::template_values(__VA_ARGS__)) \
  }

#define ASCENDC_TPL_DTYPE_DECL(name, ...) HOSTCORE_TPL(#name, Code, 8, true, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) HOSTCORE_TPL(#name, Type, 8, true, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) HOSTCORE_TPL(#name, Code, 8, true, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) HOSTCORE_TPL(#name, Code, 1, true, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) \
  HOSTCORE_TPL(#name, KernelType, 8, true, __VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, bits, style, ...) \
  HOSTCORE_TPL(#name, Number, bits, (style) == ASCENDC_TPL_UI_LIST, __VA_ARGS__)

#define ASCENDC_TPL_DTYPE_SEL(name, ...) HOSTCORE_TPL(#name, Code, 0, true, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_SEL(name, ...) HOSTCORE_TPL(#name, Type, 0, true, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_SEL(name, ...) HOSTCORE_TPL(#name, Code, 0, true, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_SEL(name, ...) HOSTCORE_TPL(#name, Code, 0, true, __VA_ARGS__)
#define ASCENDC_TPL_UINT_SEL(name, style, ...) \
  HOSTCORE_TPL(#name, Number, 0, (style) == ASCENDC_TPL_UI_LIST, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) HOSTCORE_TPL("", KernelType, 0, true, __VA_ARGS__)
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) HOSTCORE_TPL("", Code, 0, true, __VA_ARGS__)
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) HOSTCORE_TPL(#__VA_ARGS__, Struct, 0, true, 0)
#define ASCENDC_TPL_ARGS_SEL(...) \
  ::hostcore::project::TemplateSelection { __VA_ARGS__ }

#define ASCENDC_TPL_ARGS_DECL(op, ...)                                 \
  static ::hostcore::project::TemplateSpace& hostcore_template_space = \
      ::hostcore::project::add_template_space(                         \
          ::hostcore::project::TemplateSpace{#op, {__VA_ARGS__}, {}});
#define ASCENDC_TPL_SEL(...)                                            \
  __attribute__((unused)) static const auto& hostcore_template_choice = \
      hostcore_template_space.selections =                              \
          ::std::vector<::hostcore::project::TemplateSelection>{__VA_ARGS__};

#define GET_TPL_TILING_KEY(...) \
  hostcore_template_space.encode(::hostcore::project::template_values(__VA_ARGS__))
#define ASCENDC_TPL_SEL_PARAM(context, ...) \
  (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__));

#endif
