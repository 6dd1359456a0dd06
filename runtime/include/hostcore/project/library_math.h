#pragma once

// The integer helpers of the vendor's operator libraries, for host code and kernels alike. Division
// by zero gives back the dividend.
namespace Ops {
namespace Base {

template <class T>
constexpr T FloorDiv(T value, T unit) {
  return unit == 0 ? value : value / unit;
}
template <class T>
constexpr T CeilDiv(T value, T unit) {
  return unit == 0 ? value
                   : value / unit + (value % unit != 0 && (value > 0) == (unit > 0) ? 1 : 0);
}
template <class T>
constexpr T CeilAlign(T value, T unit) {
  return CeilDiv(value, unit) * unit;
}
template <class T>
constexpr T FloorAlign(T value, T unit) {
  return FloorDiv(value, unit) * unit;
}

}  // namespace Base
}  // namespace Ops
