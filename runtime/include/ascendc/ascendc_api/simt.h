#pragma once

// The Ascend 950's SIMT functions, under their C names and under those in AscendC::Simt.

#include "ascendc_api/print.h"
#include "ascendc_api/registers.h"
#include "ascendc_api/simt/atomics.h"
#include "ascendc_api/simt/built_ins.h"
#include "ascendc_api/simt/warps.h"

#define __simt_vf__ __aicore__
#define __simt_callee__ __aicore__
#define LAUNCH_BOUND(...) __launch_bounds__(__VA_ARGS__)
#define __maxnreg__(registers)
// The threads of a block share a host thread.
#define __shared__ static thread_local
#ifdef HOSTCORE_CC
// By these marks the toolchain makes a function say its bound, and shares the arrays in UB too.
#define __launch_bounds__(...) __hostcore_bound__(__VA_ARGS__)
#undef __ubuf__
#define __ubuf__ __hostcore_ub__
#else
#define __launch_bounds__(...)
#endif

using dim3 = hostcore::detail::Dim3;
using hostcore::detail::blockDim, hostcore::detail::blockIdx;
using hostcore::detail::gridDim, hostcore::detail::threadIdx;
inline constexpr int32_t warpSize = hostcore::detail::kWarpThreads;

namespace hostcore::detail {

inline AscendC::LocalTensor<uint8_t> dynamic_ub(Site site = Site::here()) {
  return AscendC::LocalTensor<uint8_t>(dynamic_part_of_ub(site));
}

// A block's size, with the line of the call.
struct BlockSize {
  BlockSize(Dim3 given, Site where = Site::here()) : size(given), site(where) {}

  Dim3 size;
  Site site;
};

// An `extern __ubuf__` array that is declared outside a function.
template <class T>
struct DynamicArray {
  operator T*() const { return reinterpret_cast<T*>(dynamic_ub().GetPhyAddr()); }
  template <class U>
  explicit operator U*() const {
    return (U*)static_cast<T*>(*this);
  }
};

template <int32_t kAxis>
uint32_t along(const Dim3& value) {
  static_assert(kAxis >= 0 && kAxis <= 2, "a thread block has the axes 0, 1 and 2");
  return kAxis == 0 ? value.x : kAxis == 1 ? value.y : value.z;
}

}  // namespace hostcore::detail

inline void asc_syncthreads(HOSTCORE_SITE) { hostcore::detail::meet_in_block(site); }
inline void __syncthreads(HOSTCORE_SITE) { asc_syncthreads(site); }
inline void __sync_workitems(HOSTCORE_SITE) { asc_syncthreads(site); }
[[noreturn]] inline void __trap(HOSTCORE_SITE) { AscendC::Trap(site); }
inline void asc_threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void asc_threadfence_block() { asc_threadfence(); }
inline void __threadfence() { asc_threadfence(); }
inline void __threadfence_block() { asc_threadfence(); }

// These choose how the data cache is used, and every store here is written through.
inline void __builtin_cce_dcci(const volatile void* /*address*/, uint64_t /*extent*/,
                               uint64_t /*to*/) {}
inline void asc_dcci_single(const volatile void* /*address*/) {}
inline void asc_dcci_entire(const volatile void* /*address*/) {}
template <class T>
void asc_stwt(T* address, hostcore::detail::Scalar<T> value) {
  *address = value;
}
template <class T>
void asc_stcg(T* address, hostcore::detail::Scalar<T> value) {
  *address = value;
}
template <class T>
T asc_ldcg(const T* address) {
  return *address;
}
template <class T>
T __ldg(const T* address) {
  return *address;
}
template <class T>
T asc_ldca(const T* address) {
  return *address;
}

namespace AscendC {

namespace Simt {

using Dim3 = hc::Dim3;
using AscendC::printf;

template <auto function, class... Arguments>
void VF_CALL(hc::BlockSize block, Arguments... arguments) {
#ifdef HOSTCORE_CC
  constexpr uint32_t kBound = 1024;  // unless the function says otherwise
#else
  constexpr uint32_t kBound = 0;
#endif
  hc::run_threads(
      block.size, kBound, [=] { function(arguments...); }, block.site);
}

template <int32_t dim = 0>
uint32_t GetThreadIdx() {
  return hc::along<dim>(threadIdx);
}
template <int32_t dim = 0>
uint32_t GetThreadNum() {
  return hc::along<dim>(blockDim);
}
inline uint32_t GetBlockIdx() { return blockIdx.x; }
inline uint32_t GetBlockNum() { return gridDim.x; }
constexpr int32_t GetWarpSize() { return warpSize; }

inline void ThreadBarrier(HOSTCORE_SITE) { asc_syncthreads(site); }
inline void ThreadFence() { asc_threadfence(); }

}  // namespace Simt
}  // namespace AscendC

// With a dim3 first it starts threads, and otherwise a function on registers.
template <auto function, class... Arguments>
void asc_vf_call(hostcore::detail::BlockSize block, Arguments... arguments) {
  AscendC::Simt::VF_CALL<function>(block, arguments...);
}
template <auto function, class... Arguments>
requires(!hostcore::detail::kStartsWithDim3<Arguments...>) void asc_vf_call(
    Arguments... arguments) {
  AscendC::VF_CALL<function>(arguments...);
}

// Its older name.
#define asc_call_vf asc_vf_call

namespace AscendC {
using ::asc_vf_call;
}

namespace cce {

using ::dim3;

template <auto function, class... Arguments>
void async_invoke(hostcore::detail::BlockSize block, Arguments... arguments) {
  AscendC::Simt::VF_CALL<function>(block, arguments...);
}

}  // namespace cce
