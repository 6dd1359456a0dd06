#pragma once

#include <assert.h>
#include <stdio.h>

#include "ascendc_api/tensor.h"
#include "hostcore/detail/print.h"

#if defined(ASCENDC_DUMP) && ASCENDC_DUMP + 0 == 0
#define HOSTCORE_PRINTS false
#else
#define HOSTCORE_PRINTS true
#endif

namespace AscendC {

// In a kernel, the text is written when the launch ends, core by core. Elsewhere this is the C
// library's printf, which it hides from host code that opens this namespace.
template <class... Arguments>
int printf(const char* format, const Arguments&... arguments) {
  // The unused last argument tells the compiler that `format` is meant to be one.
  if (!hc::inside_kernel()) return ::printf(format, hc::promoted(arguments)..., 0);
  const hc::PrintArgument list[] = {hc::print_argument(hc::promoted(arguments))..., {}};
  return HOSTCORE_PRINTS ? hc::print_message({format, list, sizeof...(Arguments)}) : 0;
}

template <class... Arguments>
void PRINTF(const char* format, const Arguments&... arguments) {
  AscendC::printf(format, arguments...);
}

template <class Tensor>
void DumpTensor(const Tensor& tensor, uint32_t desc, uint32_t dumpSize, const ShapeInfo& shape = {},
                HOSTCORE_SITE) {
  if (!HOSTCORE_PRINTS) return;
  hc::dump_tensor({hostcore::dtype_of<typename Tensor::PrimType>, desc, dumpSize, shape.shape,
                   shape.shapeDim, site},
                  tensor.place());
}

template <class Tensor>
void DumpAccChkPoint(const Tensor& tensor, uint32_t index, uint32_t countOff, uint32_t dumpSize,
                     HOSTCORE_SITE) {
  DumpTensor(tensor[countOff], index, dumpSize, {}, site);
}

[[noreturn]] inline void Trap(HOSTCORE_SITE) {
  hc::fail(hostcore::FaultId::Assertion, site, "the kernel called Trap");
}

}  // namespace AscendC

using AscendC::PRINTF;

// All take an optional format and its arguments after the condition.
#define HOSTCORE_CHECK(condition, ...)                                                  \
  ((condition) ? static_cast<void>(0)                                                   \
               : ::hostcore::detail::assertion_failed(::hostcore::detail::Site::here(), \
                                                      #condition __VA_OPT__(, ) __VA_ARGS__))
#define ascendc_assert HOSTCORE_CHECK
#if !defined(ASSERT) && defined(HOSTCORE_DEVICE_BUILD)
#define ASSERT(...)
#elif !defined(ASSERT)
#define ASSERT HOSTCORE_CHECK
#endif

#ifdef NDEBUG
#define HOSTCORE_KERNEL_ASSERT(...) static_cast<void>(0)
#else
#define HOSTCORE_KERNEL_ASSERT HOSTCORE_CHECK
#endif
#undef assert
#define assert HOSTCORE_KERNEL_ASSERT

// ASCENDC_ASSERT(n > 0, { KERNEL_LOG(KERNEL_ERROR, "n is %d", n); })
#define KERNEL_LOG(level, ...) (::AscendC::printf(__VA_ARGS__), ::AscendC::PRINTF("\n"))
#define ASCENDC_DEBUG_ASSERT(condition, ...) ASSERT(condition)
#define ASCENDC_ASSERT(condition, ...)                                                  \
  do {                                                                                  \
    if (condition) break;                                                               \
    __VA_ARGS__;                                                                        \
    ::hostcore::detail::assertion_failed(::hostcore::detail::Site::here(), #condition); \
  } while (false)
