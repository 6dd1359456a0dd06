#pragma once

#include "hostcore/isa.h"

// Each file in simd/ is compiled once per instruction set, into namespace simd::HOSTCORE_ISA.
// Code outside declares a function for all of them, in namespace hostcore, and picks one:
//
//   HOSTCORE_DECLARE_PER_ISA(void scatter_blocks(const BlockScatter& scatter));
//   HOSTCORE_FOR_ISA(core.isa(), scatter_blocks)(scatter);
//
// A build may leave AVX-512 out, and then never picks it.
#define HOSTCORE_DECLARE_PER_ISA(...) \
  namespace simd::sse2 {              \
  __VA_ARGS__;                        \
  }                                   \
  namespace simd::avx2 {              \
  __VA_ARGS__;                        \
  }                                   \
  namespace simd::avx512 {            \
  [[gnu::weak]] __VA_ARGS__;          \
  }                                   \
  namespace simd::neon {              \
  __VA_ARGS__;                        \
  }                                   \
  static_assert(true)

#if defined(__aarch64__)
#define HOSTCORE_FOR_ISA(isa, name) (static_cast<void>(isa), simd::neon::name)
#else
#define HOSTCORE_FOR_ISA(isa, name)            \
  ((isa) == Isa::Avx2     ? simd::avx2::name   \
   : (isa) == Isa::Avx512 ? simd::avx512::name \
                          : simd::sse2::name)
#endif
