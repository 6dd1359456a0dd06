#pragma once

#include "ascendc_api/events.h"
#include "ascendc_api/queue.h"
#include "hostcore/detail/lacking.h"
#include "hostcore/detail/sync.h"

namespace AscendC {

// A part of local memory that can be dealt out again after Reset.
template <TPosition pos, uint32_t bufIDSize = 4>
class TBufPool {
 public:
  template <TPosition src, TPosition dst, int32_t depth, auto mask>
  bool InitBuffer(TQueBind<src, dst, depth, mask>& queue, uint8_t buffers, uint32_t bytes,
                  HOSTCORE_SITE) {
    queue.init(pool(site), buffers, bytes, site);
    return true;
  }
  template <TPosition bufPos>
  bool InitBuffer(TBuf<bufPos>& buffer, uint32_t bytes, HOSTCORE_SITE) {
    buffer.init(pool(site), bytes, site);
    return true;
  }
  template <class Pool>
  bool InitBufPool(Pool& child, uint32_t bytes, HOSTCORE_SITE) {
    child.init(pool(site), bytes, nullptr, site);
    return true;
  }
  template <class Pool, TPosition sharedPos, uint32_t sharedSize>
  bool InitBufPool(Pool& child, uint32_t bytes, TBufPool<sharedPos, sharedSize>& shared,
                   HOSTCORE_SITE) {
    child.init(pool(site), bytes, shared.pool(site), site);
    return true;
  }
  void Reset(HOSTCORE_SITE) { hc::reset_pool(pool(site), site); }

 private:
  friend class TPipe;
  template <TPosition, uint32_t>
  friend class TBufPool;

  void init(hc::Pool* parent, uint32_t bytes, const hc::Pool* shared, hc::Site site) {
    pool_ = hc::init_pool(parent, static_cast<hc::Position>(pos), bytes, bufIDSize, shared, site);
  }
  hc::Pool* pool(hc::Site site) const {
    if (pool_ == nullptr)
      hc::fail(hostcore::FaultId::BufferProtocol, site,
               "a TBufPool is used before its InitBufPool");
    return pool_;
  }

  hc::Pool* pool_ = nullptr;
};

// Deals out the core's local memories and event ids. Lengths are bytes, rounded up to 32.
class TPipe {
 public:
  TPipe(HOSTCORE_SITE) { Init(site); }
  ~TPipe() { Destroy(hc::Site::nowhere()); }

  void Init(HOSTCORE_SITE) { hc::open_pipe(this, site); }
  void Reset(HOSTCORE_SITE) { hc::reset_pool(nullptr, site); }
  void Destroy(HOSTCORE_SITE) { hc::close_pipe(this, site); }

  template <TPosition src, TPosition dst, int32_t depth, auto mask>
  bool InitBuffer(TQueBind<src, dst, depth, mask>& queue, uint8_t buffers, uint32_t bytes,
                  HOSTCORE_SITE) {
    queue.init(nullptr, buffers, bytes, site);
    return true;
  }
  template <TPosition pos>
  bool InitBuffer(TBuf<pos>& buffer, uint32_t bytes, HOSTCORE_SITE) {
    buffer.init(nullptr, bytes, site);
    return true;
  }
  template <class Pool>
  bool InitBufPool(Pool& pool, uint32_t bytes, HOSTCORE_SITE) {
    pool.init(nullptr, bytes, nullptr, site);
    return true;
  }
  template <class Pool, TPosition sharedPos, uint32_t sharedSize>
  bool InitBufPool(Pool& pool, uint32_t bytes, TBufPool<sharedPos, sharedSize>& shared,
                   HOSTCORE_SITE) {
    pool.init(nullptr, bytes, shared.pool(site), site);
    return true;
  }

  HOSTCORE_LACKED_METHOD(void, InitSpmBuffer)
  HOSTCORE_LACKED_METHOD(void, WriteSpmBuffer)
  HOSTCORE_LACKED_METHOD(void, ReadSpmBuffer)
  HOSTCORE_LACKED_METHOD(uint64_t, GetAbsAddr)

  TEventID FetchEventID(HardEvent event, HOSTCORE_SITE) {
    return hc::fetch_event_id(hc::pipes_of(event).from, hc::pipes_of(event).to, false, site);
  }
  template <HardEvent event>
  TEventID FetchEventID(HOSTCORE_SITE) {
    return FetchEventID(event, site);
  }
  template <HardEvent event>
  TEventID AllocEventID(HOSTCORE_SITE) {
    return hc::fetch_event_id(hc::pipes_of(event).from, hc::pipes_of(event).to, true, site);
  }
  template <HardEvent event>
  void ReleaseEventID(TEventID id, HOSTCORE_SITE) {
    hc::release_event_id(hc::pipes_of(event).from, hc::pipes_of(event).to, id, site);
  }
};

// Gives all the memory that InitBuffer left at `pos`. It reserves nothing, so two calls alias.
template <class T, TPosition pos>
bool PopStackBuffer(LocalTensor<T>& tensor, HOSTCORE_SITE) {
  tensor = LocalTensor<T>(hc::pop_stack(static_cast<hc::Position>(pos), site));
  return tensor.GetLength() != 0;
}

inline TPipe* GetTPipePtr() { return static_cast<TPipe*>(hc::current_pipe()); }

}  // namespace AscendC

using AscendC::GetTPipePtr;
