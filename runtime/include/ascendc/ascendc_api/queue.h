#pragma once

#include "ascendc_api/tensor.h"
#include "hostcore/detail/lacking.h"

namespace AscendC {

class TPipe;
template <TPosition, uint32_t>
class TBufPool;

// A bufferLen or bufferNumber other than 0 repeats InitBuffer's. The fields after those two shorten
// the device's own code, and change no result.
struct TQueConfig {
  bool nd2nz = false;
  bool nz2nd = false;
  bool scmBlockGroup = false;
  uint32_t bufferLen = 0;
  uint32_t bufferNumber = 0;
  uint32_t consumerSize = 0;
  TPosition consumer[8] = {};
  bool enableStaticEvtId = false;
  bool enableLoopQueue = false;
};

constexpr TQueConfig GetTQueConfig(bool nd2nz, bool nz2nd, bool scmBlockGroup, uint32_t bufferLen,
                                   uint32_t bufferNumber, uint32_t consumerSize,
                                   const TPosition consumer[], bool enableStaticEvtId = false,
                                   bool enableLoopQueue = false) {
  TQueConfig config{nd2nz,        nz2nd, scmBlockGroup,     bufferLen,      bufferNumber,
                    consumerSize, {},    enableStaticEvtId, enableLoopQueue};
  for (uint32_t i = 0; i < consumerSize; ++i) config.consumer[i] = consumer[i];
  return config;
}
// Of a queue's last template argument, in either of its forms.
constexpr TQueConfig GetTQueConfig(int32_t mask) {
  return {(mask & 1) != 0, (mask & 2) != 0, (mask & 4) != 0};
}
constexpr TQueConfig GetTQueConfig(const TQueConfig* config) { return *config; }

// Buffers that carry data from one position to another. The order of calls is AllocTensor, EnQue,
// DeQue, FreeTensor. `depth` limits the tensors between EnQue and DeQue, not the buffers.
template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
class TQueBind {
 public:
  template <class T>
  LocalTensor<T> AllocTensor(HOSTCORE_SITE) {
    return LocalTensor<T>(hc::alloc_tensor(queue_, site));
  }
  template <class T>
  void AllocTensor(LocalTensor<T>& tensor, HOSTCORE_SITE) {
    tensor = AllocTensor<T>(site);
  }

  template <class T>
  bool EnQue(const LocalTensor<T>& tensor, HOSTCORE_SITE) {
    has_queued_ = true;
    return hc::enqueue(queue_, tensor.place().buffer, site);
  }
  template <TPosition from, TPosition to, class T>
  bool EnQue(const LocalTensor<T>& tensor, HOSTCORE_SITE) {
    has_queued_ = true;
    return hc::enqueue_between(queue_, tensor.place().buffer, static_cast<hc::Position>(from),
                               static_cast<hc::Position>(to), site);
  }

  template <class T>
  LocalTensor<T> DeQue(HOSTCORE_SITE) {
    if (!has_queued_) hc::note_dequeue_from_copy(queue_, site);
    return LocalTensor<T>(hc::dequeue(queue_, site));
  }
  template <class T>
  void DeQue(LocalTensor<T>& tensor, HOSTCORE_SITE) {
    tensor = DeQue<T>(site);
  }
  template <TPosition from, TPosition to, class T>
  LocalTensor<T> DeQue(HOSTCORE_SITE) {
    if (!has_queued_) hc::note_dequeue_from_copy(queue_, site);
    return LocalTensor<T>(hc::dequeue_between(queue_, static_cast<hc::Position>(from),
                                              static_cast<hc::Position>(to), site));
  }

  template <class T>
  void FreeTensor(const LocalTensor<T>& tensor, HOSTCORE_SITE) {
    hc::free_tensor(queue_, tensor.place().buffer, site);
  }

  // The same four on handles.
  TBufHandle AllocBuffer(HOSTCORE_SITE) { return AllocTensor<uint8_t>(site).GetBufferHandle(); }
  bool EnQue(TBufHandle handle, HOSTCORE_SITE) { return EnQue(tensor_of(handle), site); }
  TBufHandle DeQue(HOSTCORE_SITE) { return DeQue<uint8_t>(site).GetBufferHandle(); }
  void FreeBuffer(TBufHandle handle, HOSTCORE_SITE) { FreeTensor(tensor_of(handle), site); }
  TBuffAddr GetBufferAddr(TBufHandle handle) const { return tensor_of(handle).address_; }
  // For a pool that the kernel writes itself.
  HOSTCORE_LACKED_METHOD(void, InitStartBufHandle)
  HOSTCORE_LACKED_METHOD(void, InitBufHandle)

  void FreeAllEvent(HOSTCORE_SITE) { hc::free_all_events(queue_, site); }

  bool HasTensorInQue() const { return hc::status_of(queue_).queued != 0; }
  bool VacantInQue() const { return hc::status_of(queue_).vacant != 0; }
  bool HasIdleBuffer() const { return hc::status_of(queue_).idle_buffers != 0; }
  int32_t GetTensorCountInQue() const { return static_cast<int32_t>(hc::status_of(queue_).queued); }

 private:
  friend class TPipe;
  template <TPosition, uint32_t>
  friend class TBufPool;

  static LocalTensor<uint8_t> tensor_of(TBufHandle handle) {
    if (handle == nullptr) return {};
    return LocalTensor<uint8_t>(hc::whole_of(reinterpret_cast<hc::Buffer*>(handle)));
  }

  void init(hc::Pool* pool, uint32_t buffers, uint32_t bytes, hc::Site site) {
    constexpr TQueConfig kConfig = GetTQueConfig(mask);
    if (kConfig.nd2nz || kConfig.nz2nd) hc::lack("queues that convert between ND and NZ", site);
    if ((kConfig.bufferLen != 0 && kConfig.bufferLen != bytes) ||
        (kConfig.bufferNumber != 0 && kConfig.bufferNumber != buffers))
      hc::note_guess(site, "InitBuffer's sizes count where the TQueConfig gives others");
    queue_ = hc::init_queue(pool, queue_,
                            {static_cast<hc::Position>(src), static_cast<hc::Position>(dst), depth},
                            buffers, bytes, site);
  }

  hc::Queue* queue_ = &hc::no_queue;
  bool has_queued_ = false;  // through this handle, or one that it is a copy of
};

}  // namespace AscendC

namespace hostcore::detail {

// The TQueBind that a TQue at this position is.
constexpr AscendC::TPosition source_of(AscendC::TPosition position) {
  using At = AscendC::TPosition;
  if (position == At::VECIN || position == At::A1 || position == At::B1 || position == At::C1 ||
      position == At::TSCM)
    return At::GM;
  if (position == At::A2) return At::A1;
  if (position == At::B2) return At::B1;
  return position == At::C2 || position == At::C2PIPE2GM ? At::C1 : position;
}

constexpr AscendC::TPosition destination_of(AscendC::TPosition position) {
  using At = AscendC::TPosition;
  if (position == At::VECOUT || position == At::CO2) return At::GM;
  return position == At::CO1 ? At::CO2 : position;
}

}  // namespace hostcore::detail

namespace AscendC {

template <TPosition pos, int32_t depth, auto mask = 0>
class TQue : public TQueBind<hc::source_of(pos), hc::destination_of(pos), depth, mask> {};

// A queue in L1, filled from `pos`.
template <TPosition pos, int32_t depth = 1, auto mask = 0>
using TSCM = TQueBind<pos, TPosition::TSCM, depth, mask>;

// Memory with no queue: every Get gives the same bytes, and nothing orders the pipes that use them.
template <TPosition pos = TPosition::LCM>
class TBuf {
 public:
  template <class T>
  LocalTensor<T> Get(HOSTCORE_SITE) const {
    if (place_.buffer == &hc::no_buffer) {
      hc::fail(hostcore::FaultId::BufferProtocol, site, "Get on a TBuf before its InitBuffer");
    }
    return LocalTensor<T>(place_);
  }
  template <class T>
  LocalTensor<T> Get(uint32_t elements, HOSTCORE_SITE) const {
    return GetWithOffset<T>(elements, 0, site);
  }
  template <class T>
  LocalTensor<T> GetWithOffset(uint32_t elements, uint32_t byteOffset, HOSTCORE_SITE) const {
    LocalTensor<T> tensor(Get<T>(site).place() + byteOffset);
    tensor.SetSize(elements);
    return tensor;
  }

  // Kernels use a TBuf as if it were a queue. It has one buffer, which is never given back.
  template <class T>
  LocalTensor<T> AllocTensor(HOSTCORE_SITE) const {
    return Get<T>(site);
  }
  template <class T>
  void FreeTensor(const LocalTensor<T>& /*tensor*/) const {}
  template <class T>
  bool EnQue(const LocalTensor<T>& /*tensor*/) const {
    return true;
  }
  template <class T>
  LocalTensor<T> DeQue(HOSTCORE_SITE) const {
    return Get<T>(site);
  }

 private:
  friend class TPipe;
  template <TPosition, uint32_t>
  friend class TBufPool;

  void init(hc::Pool* pool, uint32_t bytes, hc::Site site) {
    place_ = hc::init_buffer(pool, static_cast<hc::Position>(pos), bytes, site);
  }

  hc::Local place_;
};

}  // namespace AscendC
