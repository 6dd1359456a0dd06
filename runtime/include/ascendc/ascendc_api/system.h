#pragma once

#include "ascendc_api/identity.h"
#include "ascendc_api/state.h"
#include "ascendc_api/sync.h"
#include "hostcore/detail/lacking.h"
#include "hostcore/detail/system.h"

// The workspace, filling GM, placing tensors by hand, and the core's clock.
namespace AscendC {

// A workspace is the system's part followed by the kernel's.
inline GM_ADDR GetSysWorkSpacePtr(HOSTCORE_SITE) { return hc::system_workspace(site); }
inline GM_ADDR GetUserWorkspace(GM_ADDR workspace, HOSTCORE_SITE) {
  return hc::user_workspace(workspace, site);
}
inline void SetSysWorkspaceForce(GM_ADDR workspace) {
  hc::this_core().system_workspace = workspace;
}
// An operator's launch has set it already, and gives the kernel a pointer past it.
inline void SetSysWorkspace(GM_ADDR workspace) {
  if (hc::this_core().system_workspace == nullptr) SetSysWorkspaceForce(workspace);
}
inline void SetSysWorkSpace(GM_ADDR workspace) { SetSysWorkspace(workspace); }
// It empties the queue of Matmul's messages, of which hostcore sends none.
inline void clearWorkspace(GM_ADDR /*workspace*/) {}

template <class T>
void InitOutput(const GlobalTensor<T>& gm, uint64_t count, hc::Scalar<T> value = 0, HOSTCORE_SITE) {
  static_assert(hostcore::dtype_of<T> != hostcore::DType::Opaque &&
                    hostcore::dtype_of<T> != hostcore::DType::Int4,
                "GM can be filled only with numbers of whole bytes");
  hc::issue(hc::GmFill{
      {&hc::gm_fill_unit, site}, gm.place(), count, hostcore::dtype_of<T>, hc::scalar_bits(value)});
}

template <class T>
void InitGlobalMemory(const GlobalTensor<T>& gm, uint64_t count, hc::Scalar<T> value,
                      HOSTCORE_SITE) {
  InitOutput(gm, count, value, site);
  PipeBarrier<PIPE_ALL>(site);
}

// These go past the scalar unit's cache.
template <class T>
T ReadGmByPassDCache(__gm__ T* address, HOSTCORE_SITE) {
  GlobalTensor<T> element;
  element.SetGlobalBuffer(address);
  hc::flush_cache(element.place(), false, 0, site);
  return element.GetValue(0, site);
}
template <class T>
void WriteGmByPassDCache(__gm__ T* address, hc::Scalar<T> value, HOSTCORE_SITE) {
  GlobalTensor<T> element;
  element.SetGlobalBuffer(address);
  element.SetValue(0, value, site);
  hc::flush_cache(element.place(), false, 0, site);
}

// Blocks take turns in the order of their indexes, so that their atomic sums have one order.
// As IBSet does, they keep their counts outside the workspace, which thus needs no clearing.
inline void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& /*gmWorkspace*/,
                                          const LocalTensor<int32_t>& /*ubWorkspace*/) {}
inline void WaitPreBlock(const GlobalTensor<int32_t>& gmWorkspace,
                         const LocalTensor<int32_t>& ubWorkspace, HOSTCORE_SITE) {
  const auto block = static_cast<int32_t>(GetBlockIdx());
  if (block != 0) IBWait(gmWorkspace, ubWorkspace, block - 1, 0, site);
}
inline void NotifyNextBlock(const GlobalTensor<int32_t>& gmWorkspace,
                            const LocalTensor<int32_t>& ubWorkspace, HOSTCORE_SITE) {
  const auto block = static_cast<int32_t>(GetBlockIdx());
  if (block + 1 < GetBlockNum() * GetTaskRatio()) IBSet(gmWorkspace, ubWorkspace, block, 0, site);
}

inline void InitSocState(HOSTCORE_SITE) {
  SetAtomicNone(site);
  SetMaskNorm(site);
  ResetMask(site);
}

struct AscendCUtils {
  template <class T>
  static void SetMask(uint64_t maskHigh, uint64_t maskLow, HOSTCORE_SITE) {
    SetVectorMask<T>(maskHigh, maskLow, site);
  }
  template <class T>
  static void SetMask(int32_t length, HOSTCORE_SITE) {
    SetVectorMask<T>(length, site);
  }
  template <class T>
  static void SetMaskCount(HOSTCORE_SITE) {
    AscendC::SetMaskCount(site);
  }
  template <class T>
  static void SetMaskNorm(HOSTCORE_SITE) {
    AscendC::SetMaskNorm(site);
  }
  HOSTCORE_LACKED_METHOD(static void, SetOverflow)
  static constexpr int32_t GetBitSize(int32_t bytes) { return bytes * 8; }
  static constexpr int32_t GetC0Size() { return 32; }
  static constexpr int32_t GetC0Count(int32_t elementBytes) { return GetC0Size() / elementBytes; }
  static void ResetMask(HOSTCORE_SITE) { AscendC::ResetMask(site); }
};

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

// For kernels without a TPipe: deals out one memory from its start, and never takes any back.
template <Hardware memory = Hardware::UB>
class LocalMemAllocator {
 public:
  template <TPosition pos, class T>
  LocalTensor<T> Alloc(uint32_t elements, HOSTCORE_SITE) {
    const LocalTensor<T> tensor(pos, next_, elements, site);
    next_ += (tensor.GetLength() + 31) / 32 * 32;
    return tensor;
  }
  template <TPosition pos, class T, uint32_t elements>
  LocalTensor<T> Alloc(HOSTCORE_SITE) {
    return Alloc<pos, T>(elements, site);
  }
  template <class T>
  LocalTensor<T> Alloc(uint32_t elements, HOSTCORE_SITE) {
    using At = TPosition;
    constexpr TPosition kUsual[] = {At::GM, At::VECCALC, At::A1, At::A2,
                                    At::B2, At::CO1,     At::C2, At::C2PIPE2GM};
    return Alloc<kUsual[static_cast<int>(memory)], T>(elements, site);
  }
  template <class T, uint32_t elements>
  LocalTensor<T> Alloc(HOSTCORE_SITE) {
    return Alloc<T>(elements, site);
  }
  uint32_t GetCurAddr() const { return next_; }

 private:
  uint32_t next_ = 0;
};

inline int64_t GetSystemCycle() { return hc::system_cycle(); }
inline void GetArchVersion(uint32_t& version) { version = __CCE_AICORE__; }

// Hints to the NPU's caches and marks for its profiler, which change no result.
inline void ICachePreLoad(int64_t /*length*/) {}
template <class T>
void DataCachePreload(const GlobalTensor<T>& /*src*/, int64_t /*offset*/) {}
constexpr int64_t GetICachePreloadStatus() { return 0; }
inline void PrintTimeStamp(uint32_t /*descId*/) {}
inline void MetricsProfStart() {}
inline void MetricsProfStop() {}

// They let one launch overlap the next. Here a launch starts only when the last has ended.
template <pipe_t... pipes>
void SetNextTaskStart() {}
inline void WaitPreTaskEnd() {}

// Tells the vendor's own bounds check of a range. hostcore knows every allocation already.
template <class T>
void OOMCheckAddrRange(const __gm__ T* /*start*/, uint64_t /*bytes*/) {}

}  // namespace AscendC

using AscendC::GetSysWorkSpacePtr;

// Marks for the vendor's simulator.
#ifndef TRACE_START
#define TRACE_START(...)
#define TRACE_STOP(...)
#endif

#ifndef PRELOAD
#define PRELOAD(length) ::AscendC::ICachePreLoad(length)
#endif
