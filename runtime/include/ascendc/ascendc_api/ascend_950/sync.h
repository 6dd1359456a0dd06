#pragma once

#include "ascendc_api/control.h"
#include "ascendc_api/sync.h"
#include "hostcore/detail/mutex.h"

// The 950's own ways to order pipes and cores, and its built-ins for those and for CTRL.
inline void get_buf(pipe_t pipe, uint32_t id, bool mode = false, HOSTCORE_SITE) {
  if (mode) hostcore::detail::lack("get_buf with a mode other than 0", site);
  hostcore::detail::lock_mutex(hostcore::detail::Pipe{pipe}, id, site);
}
inline void rls_buf(pipe_t pipe, uint32_t id, bool mode = false, HOSTCORE_SITE) {
  if (mode) hostcore::detail::lack("rls_buf with a mode other than 0", site);
  hostcore::detail::unlock_mutex(hostcore::detail::Pipe{pipe}, id, site);
}

inline void set_intra_block(pipe_t pipe, uint16_t id, HOSTCORE_SITE) {
  hostcore::detail::mark_pairing();
  hostcore::detail::set_core_flag(4, hostcore::detail::Pipe{pipe}, id, site);
}
// As CrossCoreWaitFlag, these hold up every pipe.
inline void wait_intra_block(pipe_t /*pipe*/, uint16_t id, HOSTCORE_SITE) {
  AscendC::CrossCoreWaitFlag(id, site);
}
inline void wait_flag_dev(pipe_t /*pipe*/, uint16_t id, HOSTCORE_SITE) {
  AscendC::CrossCoreWaitFlag(id, site);
}

inline int64_t get_ctrl(HOSTCORE_SITE) { return AscendC::GetCtrlSpr<0, 63>(site); }
inline void set_ctrl(int64_t bits, HOSTCORE_SITE) { AscendC::SetCtrlSpr<0, 63>(bits, site); }

namespace AscendC {

using MutexID = uint8_t;

inline MutexID AllocMutexID(HOSTCORE_SITE) { return hc::take_mutex_id(site); }
inline void ReleaseMutexID(MutexID id, HOSTCORE_SITE) { hc::return_mutex_id(id, site); }

struct Mutex {
  template <pipe_t pipe>
  static void Lock(MutexID id, HOSTCORE_SITE) {
    get_buf(pipe, id, false, site);
  }
  template <pipe_t pipe>
  static void Unlock(MutexID id, HOSTCORE_SITE) {
    rls_buf(pipe, id, false, site);
  }
};

}  // namespace AscendC
