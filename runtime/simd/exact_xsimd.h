#pragma once

// xsimd, with exact float division and square root on AArch64, where it would refine 32-bit ARM's
// estimates. Ours are the better overloads, and have to be declared before it is included.
#ifdef __aarch64__
#include <arm_neon.h>

namespace xsimd {
struct neon64;
template <class T, class A>
class batch;

namespace kernel {
template <class A>
batch<float, A> div(const batch<float, neon64>& a, const batch<float, neon64>& b,
                    const neon64&) noexcept;
template <class A>
batch<float, A> sqrt(const batch<float, neon64>& x, const neon64&) noexcept;
}  // namespace kernel
}  // namespace xsimd
#endif

#include <xsimd/xsimd.hpp>

#ifdef __aarch64__
template <class A>
xsimd::batch<float, A> xsimd::kernel::div(const batch<float, neon64>& a,
                                          const batch<float, neon64>& b, const neon64&) noexcept {
  return vdivq_f32(a, b);
}

template <class A>
xsimd::batch<float, A> xsimd::kernel::sqrt(const batch<float, neon64>& x, const neon64&) noexcept {
  return vsqrtq_f32(x);
}
#endif
