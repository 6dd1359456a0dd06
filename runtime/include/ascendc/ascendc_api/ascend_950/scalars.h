#pragma once

#include "ascendc_api/constants.h"
#include "ascendc_api/scalar_math.h"

// What the 950 adds for the scalar unit.
namespace AscendC {

// What is left for the kernel once the compiler has had its share.
constexpr uint32_t GetUBSizeInBytes() { return TOTAL_VEC_LOCAL_SIZE; }

template <class T>
struct NumericLimits {
  static constexpr T Max() { return (std::numeric_limits<T>::max)(); }
  static constexpr T Min() { return (std::numeric_limits<T>::min)(); }
  static constexpr T Lowest() { return std::numeric_limits<T>::lowest(); }
  static constexpr T Infinity() { return std::numeric_limits<T>::infinity(); }
  static constexpr T NegativeInfinity() { return -Infinity(); }
  static constexpr T QuietNaN() { return std::numeric_limits<T>::quiet_NaN(); }
  static constexpr T DeNormMin() { return std::numeric_limits<T>::denorm_min(); }
};

}  // namespace AscendC
