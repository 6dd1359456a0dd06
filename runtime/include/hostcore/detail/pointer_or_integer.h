#pragma once

#include <type_traits>

namespace hostcore::detail {

// GetPhyAddr gives an integer on the device and a pointer in a CPU build. Kernels count on either,
// so `hostcore cc` wraps the call in this.
template <class Pointer>
struct PointerOrInteger {
  template <class To>
  requires std::is_convertible_v<Pointer, To> ||(std::is_integral_v<To> && sizeof(To) == 8)
  operator To() const {
    return (To)address;
  }

  Pointer address;
};

template <class Pointer>
PointerOrInteger<Pointer> pointer_or_integer(Pointer address) {
  return {address};
}

}  // namespace hostcore::detail
