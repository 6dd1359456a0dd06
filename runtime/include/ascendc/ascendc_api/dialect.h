#pragma once

// What the vendor's compiler provides without any header: qualifiers, scalar types and macros.

#include <stddef.h>
#include <stdint.h>

#include <cstdint>
#include <type_traits>

#include "ascendc_api/qualifiers.h"
#include "hostcore/detail/site.h"
#include "hostcore/half.h"

#ifndef GM_ADDR
#define GM_ADDR __gm__ uint8_t*
#endif

using half = hostcore::Half;
using bfloat16_t = hostcore::BFloat16;
using float16_t = half;
using float32_t = float;
#if defined(HOSTCORE_CC) && defined(__x86_64__) && !defined(__BFLT16_MAX__)
#define __bf16 bfloat16_t
#endif
#if defined(HOSTCORE_CC) && defined(__x86_64__)
#define __fp16 half
#endif

#ifdef HOSTCORE_DEVICE_BUILD
// These give what the built-in operators would. Having names, they can be refused.
namespace hostcore::numbers {
#define HOSTCORE_MIXED_OPERATOR(sign)                                                   \
  template <int kBits, class T>                                                         \
  requires std::is_arithmetic_v<T>                                                      \
  constexpr auto operator sign(Float16Format<kBits> a, T b) { return float{a} sign b; } \
  template <int kBits, class T>                                                         \
  requires std::is_arithmetic_v<T>                                                      \
  constexpr auto operator sign(T a, Float16Format<kBits> b) { return a sign float{b}; }
HOSTCORE_MIXED_OPERATOR(+)
HOSTCORE_MIXED_OPERATOR(-)
HOSTCORE_MIXED_OPERATOR(*)
HOSTCORE_MIXED_OPERATOR(/)
#undef HOSTCORE_MIXED_OPERATOR
}  // namespace hostcore::numbers
#endif

// The last parameter of every call: where the kernel made it.
#define HOSTCORE_SITE ::hostcore::detail::Site site = ::hostcore::detail::Site::here()

namespace AscendC {
// Kernels open this namespace wholesale, so our own names stay behind this one.
namespace hc = ::hostcore::detail;
using int4b_t = hostcore::Int4;
using ::bfloat16_t, ::half;
}  // namespace AscendC

// The namespace's old name. It is no alias, since kernels reopen it.
namespace tik2 {
using namespace AscendC;
}

// With one argument only, so that [[likely]] stays an attribute.
#ifndef likely
#define likely(condition) __builtin_expect(static_cast<bool>(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(static_cast<bool>(condition), 0)
#endif
