#pragma once

#include "ascendc_api/constants.h"
#include "ascendc_api/fill.h"
#include "ascendc_api/scalar_math.h"

// What the 950 adds for the scalar unit.
namespace AscendC {

// What is left for the kernel once the compiler has had its share.
constexpr uint32_t GetUBSizeInBytes() { return TOTAL_VEC_LOCAL_SIZE; }

template <class T, int... kSizes>
constexpr bool SupportBytes() {
  return ((sizeof(T) == kSizes) || ...);
}

namespace Std {

constexpr auto ceil_division(auto a, auto b) { return (a + b - 1) / b; }
constexpr auto ceil_div(auto a, auto b) { return ceil_division(a, b); }
constexpr auto ceil_align(auto a, auto b) { return ceil_division(a, b) * b; }

}  // namespace Std

// Each is a value, or fills a tensor with it.
#define HOSTCORE_LIMIT(Name, ...)                                              \
  static constexpr T Name() { return __VA_ARGS__; }                            \
  static void Name(const LocalTensor<T>& dst, uint32_t count, HOSTCORE_SITE) { \
    Duplicate(dst, Name(), count, site);                                       \
  }
template <class T>
struct NumericLimits {
  HOSTCORE_LIMIT(Max, (std::numeric_limits<T>::max)())
  HOSTCORE_LIMIT(Min, (std::numeric_limits<T>::min)())
  HOSTCORE_LIMIT(Lowest, std::numeric_limits<T>::lowest())
  HOSTCORE_LIMIT(Infinity, std::numeric_limits<T>::infinity())
  HOSTCORE_LIMIT(NegativeInfinity, -Infinity())
  HOSTCORE_LIMIT(QuietNaN, std::numeric_limits<T>::quiet_NaN())
  HOSTCORE_LIMIT(DeNormMin, std::numeric_limits<T>::denorm_min())
};
#undef HOSTCORE_LIMIT

}  // namespace AscendC

namespace ascendc_undocumented {
inline constexpr uint32_t ONE_BLOCK_SIZE = 32;
}  // namespace ascendc_undocumented
