#pragma once

#include <stdint.h>

#include <type_traits>

#include "hostcore/export.h"

// What `hostcore cc` puts into kernels.
namespace hostcore::detail {

// Goes on with the current core on a new thread, so that every thread_local variable is the core's
// own and starts from its initialiser.
HOSTCORE_API void run_on_new_thread(void (*body)(const void*), const void* context);

template <class Body>
void with_own_variables(const Body& body) {
  run_on_new_thread([](const void* context) { (*static_cast<const Body*>(context))(); }, &body);
}

// Infers now the kernel type that a REGIST_MATMUL_OBJ further on would.
HOSTCORE_API void expect_matmul();

// GetPhyAddr gives an integer on the device and a pointer in a CPU build. Kernels count on either.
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
