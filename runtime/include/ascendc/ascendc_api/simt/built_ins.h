#pragma once

#include "ascendc_api/simt/maths.h"

// The compiler's built-ins for one thread's numbers. They mean what their namesakes in CUDA do.
inline int32_t __popc(uint32_t x) { return AscendC::Simt::Popc(x); }
inline int32_t __popcll(uint64_t x) { return AscendC::Simt::Popc(x); }
inline int32_t __clz(int32_t x) { return AscendC::Simt::Clz(x); }
inline int32_t __clzll(int64_t x) { return AscendC::Simt::Clz(x); }
inline int32_t __ffs(int32_t x) { return AscendC::Simt::Ffs(x); }
inline int32_t __ffsll(int64_t x) { return AscendC::Simt::Ffs(x); }
inline uint32_t __brev(uint32_t x) { return AscendC::Simt::Brev(x); }
inline uint64_t __brevll(uint64_t x) { return AscendC::Simt::Brev(x); }
inline int32_t __mulhi(int32_t a, int32_t b) { return AscendC::Simt::MulHi(a, b); }
inline uint32_t __umulhi(uint32_t a, uint32_t b) { return AscendC::Simt::MulHi(a, b); }
inline int64_t __mul64hi(int64_t a, int64_t b) { return AscendC::Simt::MulHi(a, b); }
inline uint64_t __umul64hi(uint64_t a, uint64_t b) { return AscendC::Simt::MulHi(a, b); }
inline uint32_t __umul24(uint32_t a, uint32_t b) { return (a & 0xFFFFFF) * (b & 0xFFFFFF); }
inline int32_t __mul24(uint32_t a, uint32_t b) {
  return static_cast<int32_t>(int64_t{int32_t(a << 8) >> 8} * (int32_t(b << 8) >> 8));
}
inline uint32_t __sad(int32_t a, int32_t b, uint32_t sum) { return sum + llabs(int64_t{a} - b); }
inline uint32_t __usad(uint32_t a, uint32_t b, uint32_t sum) { return sum + llabs(int64_t{a} - b); }
// Averages.
inline int32_t __hadd(int32_t a, int32_t b) { return (int64_t{a} + b) >> 1; }
inline int32_t __rhadd(int32_t a, int32_t b) { return (int64_t{a} + b + 1) >> 1; }
inline uint32_t __uhadd(uint32_t a, uint32_t b) { return (uint64_t{a} + b) >> 1; }
inline uint32_t __urhadd(uint32_t a, uint32_t b) { return (uint64_t{a} + b + 1) >> 1; }
inline uint32_t __byte_perm(uint32_t low, uint32_t high, uint32_t picks) {
  uint32_t result = 0;
  for (int i = 0; i < 4; ++i)
    result |= ((uint64_t{high} << 32 | low) >> 8 * (picks >> 4 * i & 7) & 0xFF) << 8 * i;
  return result;
}

// The empty pack lets a kernel's own function of the name win.
#define HOSTCORE_EXTREMES(prefix, T) \
  template <class... None>           \
  T prefix##min(T a, T b, None...) { \
    return b < a ? b : a;            \
  }                                  \
  template <class... None>           \
  T prefix##max(T a, T b, None...) { \
    return a < b ? b : a;            \
  }
HOSTCORE_EXTREMES(u, uint32_t)
HOSTCORE_EXTREMES(ll, long long)
HOSTCORE_EXTREMES(ull, unsigned long long)
#undef HOSTCORE_EXTREMES

inline float fdividef(float a, float b) { return a / b; }
inline float __fdividef(float a, float b) { return a / b; }
inline float __saturatef(float x) { return x > 1 ? 1 : x > 0 ? x : 0; }
inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fsub_rn(float a, float b) { return a - b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline float __fdiv_rn(float a, float b) { return a / b; }
inline float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
inline float __frcp_rn(float x) { return 1 / x; }
inline float __fsqrt_rn(float x) { return sqrtf(x); }
// The C library declares these names, and does not export them.
#define __expf(x) expf(x)
#define __logf(x) logf(x)
#define __powf(x, y) powf(x, y)
#define __sinf(x) sinf(x)
#define __cosf(x) cosf(x)
#define __sqrtf(x) sqrtf(x)
#define __fabsf(x) fabsf(x)
#define __fma(a, b, c) AscendC::Simt::Fma(a, b, c)

// The same names serve half and bfloat16_t, and the second ones two of either.
#define HOSTCORE_ON_16_BITS(name, on_two, result, ...)                        \
  template <int kBits, class... More>                                         \
  auto name(hostcore::numbers::Float16Format<kBits> a, More... more) {        \
    using T = decltype(a);                                                    \
    using namespace AscendC::Simt;                                            \
    return [](__VA_ARGS__) -> T { return result; }(a, more...);               \
  }                                                                           \
  template <class T, class... More>                                           \
  hostcore::detail::Two<T> on_two(hostcore::detail::Two<T> a, More... more) { \
    return {name(a.x, more.x...), name(a.y, more.y...)};                      \
  }
#define HOSTCORE_FUNCTION(name, Name) HOSTCORE_ON_16_BITS(h##name, h2##name, Name(x), T x)
#define HOSTCORE_OPERATION(name, ...) HOSTCORE_ON_16_BITS(__h##name, __h##name##x2, __VA_ARGS__)
HOSTCORE_FUNCTION(exp, Exp)
HOSTCORE_FUNCTION(exp2, Exp2)
HOSTCORE_FUNCTION(exp10, Exp10)
HOSTCORE_FUNCTION(log, Log)
HOSTCORE_FUNCTION(log2, Log2)
HOSTCORE_FUNCTION(log10, Log10)
HOSTCORE_FUNCTION(sqrt, Sqrt)
HOSTCORE_FUNCTION(rsqrt, Rsqrt)
HOSTCORE_FUNCTION(rcp, __frcp_rn)
HOSTCORE_FUNCTION(sin, Sin)
HOSTCORE_FUNCTION(cos, Cos)
HOSTCORE_FUNCTION(tanh, Tanh)
HOSTCORE_FUNCTION(floor, Floor)
HOSTCORE_FUNCTION(ceil, Ceil)
HOSTCORE_FUNCTION(rint, Rint)
HOSTCORE_FUNCTION(trunc, Trunc)
HOSTCORE_OPERATION(abs, Abs(x), T x)
HOSTCORE_OPERATION(neg, -x, T x)
HOSTCORE_OPERATION(add, x + y, T x, T y)
HOSTCORE_OPERATION(sub, x - y, T x, T y)
HOSTCORE_OPERATION(mul, x* y, T x, T y)
HOSTCORE_OPERATION(div, x / y, T x, T y)
HOSTCORE_OPERATION(max, Max(x, y), T x, T y)
HOSTCORE_OPERATION(min, Min(x, y), T x, T y)
HOSTCORE_OPERATION(fma, Fma(x, y, z), T x, T y, T z)
#undef HOSTCORE_OPERATION
#undef HOSTCORE_FUNCTION
#undef HOSTCORE_ON_16_BITS

inline bool __hisnan(float x) { return std::isnan(x); }
inline bool __hisinf(float x) { return std::isinf(x); }
inline bool __heq(float a, float b) { return a == b; }
inline bool __hne(float a, float b) { return a < b || a > b; }
inline bool __hlt(float a, float b) { return a < b; }
inline bool __hle(float a, float b) { return a <= b; }
inline bool __hgt(float a, float b) { return a > b; }
inline bool __hge(float a, float b) { return a >= b; }
