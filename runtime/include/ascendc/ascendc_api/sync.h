#pragma once

#include "ascendc_api/events.h"
#include "ascendc_api/tensor.h"
#include "hostcore/detail/kernel_image.h"
#include "hostcore/detail/lacking.h"
#include "hostcore/detail/sync.h"

namespace hostcore::detail {

inline void sync_pipes(PipeSync::Op op, EventPipes pipes, std::int32_t id, Site site) {
  issue(PipeSync{{&pipe_sync_unit, site}, op, pipes.from, pipes.to, id});
}

inline CoreSync core_sync(CoreSync::Op op, bool vector_cores_only, Site site) {
  return {{&core_sync_unit, site}, op, vector_cores_only, 0, Pipe::All, 0, 0, 0, false, {}, {}};
}

inline void wait_for_cores(const CoreSync& sync) {
  issue(sync);
  receive_copies(sync.site);
}

inline void set_core_flag(std::uint8_t mode, Pipe pipe, std::uint16_t id, Site site) {
  CoreSync sync = core_sync(CoreSync::Op::SetFlag, false, site);
  sync.mode = mode;
  sync.pipe = pipe;
  sync.id = id;
  issue(sync);
}

inline void sync_through(CoreSync sync, const AscendC::GlobalTensor<std::int32_t>& gm,
                         const AscendC::LocalTensor<std::int32_t>& ub, std::int32_t block,
                         std::int32_t id) {
  sync.in_software = true;
  sync.gm = gm.place();
  sync.ub = ub.place();
  sync.block = block;
  sync.id = id;
  wait_for_cores(sync);
}

// `destination` is a DcciDst. Its two odd values are reserved, and the others both mean GM.
inline void flush_cache(Global place, bool entire_cache, std::uint64_t destination, Site site) {
  if (destination % 2 != 0)
    fail(FaultId::NotImplemented, site,
         "hostcore has no CACHELINE_UB or CACHELINE_ATOMIC, which are reserved");
  issue(CacheFlush{{&cache_flush_unit, site}, place, entire_cache});
}

}  // namespace hostcore::detail

inline void pipe_barrier(pipe_t pipe, HOSTCORE_SITE) {
  using namespace hostcore::detail;
  sync_pipes(PipeSync::Op::Barrier, {Pipe{pipe}, Pipe{pipe}}, 0, site);
}
inline void set_flag(pipe_t from, pipe_t to, int32_t id, HOSTCORE_SITE) {
  using namespace hostcore::detail;
  sync_pipes(PipeSync::Op::Set, {Pipe{from}, Pipe{to}}, id, site);
}
inline void wait_flag(pipe_t from, pipe_t to, int32_t id, HOSTCORE_SITE) {
  using namespace hostcore::detail;
  sync_pipes(PipeSync::Op::Wait, {Pipe{from}, Pipe{to}}, id, site);
}

namespace AscendC {

template <pipe_t pipe>
void PipeBarrier(HOSTCORE_SITE) {
  pipe_barrier(pipe, site);
}

template <HardEvent event>
void SetFlag(int32_t id, HOSTCORE_SITE) {
  hc::sync_pipes(hc::PipeSync::Op::Set, hc::pipes_of(event), id, site);
}

template <HardEvent event>
void WaitFlag(int32_t id, HOSTCORE_SITE) {
  hc::sync_pipes(hc::PipeSync::Op::Wait, hc::pipes_of(event), id, site);
}

// SetFlag and WaitFlag for a pair of pipes.
template <pipe_t src, pipe_t dst>
class TQueSync {
 public:
  void SetFlag(int32_t id, HOSTCORE_SITE) { set_flag(src, dst, id, site); }
  void WaitFlag(int32_t id, HOSTCORE_SITE) { wait_flag(src, dst, id, site); }
};

// The 950 can leave the other pipes running.
struct SyncAllConfig {
  pipe_t triggerPipe = PIPE_ALL;
  pipe_t waitPipe = PIPE_ALL;
};
inline constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG;

template <bool isAIVOnly = true, const SyncAllConfig& config = DEFAULT_SYNC_ALL_CONFIG>
void SyncAll(HOSTCORE_SITE) {
  hc::CoreSync sync = hc::core_sync(hc::CoreSync::Op::Barrier, isAIVOnly, site);
  sync.pipe = hc::Pipe{config.triggerPipe};
  sync.waiter = hc::Pipe{config.waitPipe};
  hc::wait_for_cores(sync);
}

template <bool isAIVOnly = true>
void SyncAll(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
             int32_t usedCores = 0, HOSTCORE_SITE) {
  hc::CoreSync sync = hc::core_sync(hc::CoreSync::Op::Barrier, isAIVOnly, site);
  sync.cores = usedCores;
  hc::sync_through(sync, gmWorkspace, ubWorkspace, 0, 0);
}

// Both sides name the block that sets.
template <bool isAIVOnly = true>
void IBSet(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
           int32_t blockIdx, int32_t eventID, HOSTCORE_SITE) {
  hc::sync_through(hc::core_sync(hc::CoreSync::Op::SetSlot, isAIVOnly, site), gmWorkspace,
                   ubWorkspace, blockIdx, eventID);
}

template <bool isAIVOnly = true>
void IBWait(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
            int32_t blockIdx, int32_t eventID, HOSTCORE_SITE) {
  hc::sync_through(hc::core_sync(hc::CoreSync::Op::WaitSlot, isAIVOnly, site), gmWorkspace,
                   ubWorkspace, blockIdx, eventID);
}

// Mode 0 joins all cores of the caller's kind, 1 the two vector cores of a block, and 2 a block's
// cube core with its vector cores. The 950's mode 4 joins the cube core with one of them: the
// second, for the cube core's ids from 16 on.
template <uint8_t mode, pipe_t pipe>
void CrossCoreSetFlag(uint16_t id, HOSTCORE_SITE) {
  if constexpr (mode >= 2) hc::mark_pairing();
  hc::set_core_flag(mode, hc::Pipe{pipe}, id, site);
}

template <uint8_t mode = 0, pipe_t pipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t id, HOSTCORE_SITE) {
  hc::CoreSync sync = hc::core_sync(hc::CoreSync::Op::WaitFlag, false, site);
  sync.id = id;
  hc::wait_for_cores(sync);
}

// The older names of mode 2's pair.
template <pipe_t pipe>
void NotifyEvent(uint16_t id, HOSTCORE_SITE) {
  CrossCoreSetFlag<2, pipe>(id, site);
}
inline void WaitEvent(uint16_t id, HOSTCORE_SITE) { CrossCoreWaitFlag(id, site); }

// Where the NPU's scheduler keeps those flags. Here they take no memory.
inline void SetSyncBaseAddr(uint64_t /*address*/) {}

// Both keep scalar accesses in program order, as they always are here.
enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };
template <MemDsbT kind>
void DataSyncBarrier() {}
inline void Barrier() {}

enum class CacheLine : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

template <class T, CacheLine extent, DcciDst destination = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor, HOSTCORE_SITE) {
  hc::flush_cache(tensor.place(), extent == CacheLine::ENTIRE_DATA_CACHE,
                  static_cast<uint64_t>(destination), site);
}
template <class T, CacheLine extent, DcciDst destination>
void DataCacheCleanAndInvalid(const LocalTensor<T>& /*tensor*/, HOSTCORE_SITE) {
  hc::lack("DataCacheCleanAndInvalid of a LocalTensor, which is reserved", site);
}

}  // namespace AscendC
