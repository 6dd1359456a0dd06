#pragma once

#include "ascendc_api/simt/types.h"
#include "hostcore/detail/simt.h"

// Each returns what the address held before. Kernels often declare their outputs volatile.
#define HOSTCORE_ATOMIC(c_name, Name, result)                                                \
  template <class T>                                                                         \
  T c_name(volatile T* address, hostcore::detail::Scalar<T> value, HOSTCORE_SITE) {          \
    return hostcore::detail::change_atomically(                                              \
        const_cast<T*>(address), [&]([[maybe_unused]] T old) -> T { return result; }, site); \
  }                                                                                          \
  HOSTCORE_ALIAS(atomic##Name, c_name)                                                       \
  namespace AscendC::Simt {                                                                  \
  HOSTCORE_ALIAS(Atomic##Name, c_name)                                                       \
  }
#define HOSTCORE_ALIAS(Alias, c_name)                                              \
  template <class T>                                                               \
  T Alias(volatile T* address, hostcore::detail::Scalar<T> value, HOSTCORE_SITE) { \
    return c_name(address, value, site);                                           \
  }

HOSTCORE_ATOMIC(asc_atomic_add, Add, hostcore::detail::wrapping_sum(old, value))
HOSTCORE_ATOMIC(asc_atomic_sub, Sub, hostcore::detail::wrapping_sum<T>(old, -value))
HOSTCORE_ATOMIC(asc_atomic_exch, Exch, value)
HOSTCORE_ATOMIC(asc_atomic_max, Max, old < value ? value : old)
HOSTCORE_ATOMIC(asc_atomic_min, Min, value < old ? value : old)
HOSTCORE_ATOMIC(asc_atomic_inc, Inc, old >= value ? 0 : old + 1)
HOSTCORE_ATOMIC(asc_atomic_dec, Dec, old == 0 || old > value ? value : old - 1)
HOSTCORE_ATOMIC(asc_atomic_and, And, (old & value))
HOSTCORE_ATOMIC(asc_atomic_or, Or, old | value)
HOSTCORE_ATOMIC(asc_atomic_xor, Xor, old ^ value)

#undef HOSTCORE_ATOMIC
#undef HOSTCORE_ALIAS

template <class T>
T asc_atomic_cas(volatile T* address, hostcore::detail::Scalar<T> expected,
                 hostcore::detail::Scalar<T> value, HOSTCORE_SITE) {
  return hostcore::detail::change_atomically(
      const_cast<T*>(address), [&](T old) { return old == expected ? value : old; }, site);
}
template <class T>
T atomicCAS(volatile T* address, hostcore::detail::Scalar<T> expected,
            hostcore::detail::Scalar<T> value, HOSTCORE_SITE) {
  return asc_atomic_cas(address, expected, value, site);
}

namespace AscendC {
namespace Simt {
template <class T>
T AtomicCas(volatile T* address, hc::Scalar<T> expected, hc::Scalar<T> value, HOSTCORE_SITE) {
  return asc_atomic_cas(address, expected, value, site);
}
}  // namespace Simt

// The scalar unit has these on GM too.
using Simt::AtomicAdd, Simt::AtomicCas, Simt::AtomicExch, Simt::AtomicMax, Simt::AtomicMin;

}  // namespace AscendC
