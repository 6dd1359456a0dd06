#pragma once

#include "ascendc_api/tensor.h"

namespace AscendC {

class TPipe;
template <TPosition, uint32_t>
class TBufPool;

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

// Buffers that carry data from one position to another. The order of calls is AllocTensor, EnQue,
// DeQue, FreeTensor. `depth` limits the tensors between EnQue and DeQue, not the buffers.
template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
class TQueBind {
  static constexpr bool converts_layout() {
    if constexpr (std::is_pointer_v<decltype(mask)>) {
      return mask->nd2nz || mask->nz2nd;
    } else {
      return (mask & 3) != 0;
    }
  }
  static_assert(!converts_layout(), "hostcore has no queues that convert between ND and NZ");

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
  void FreeAllEvent(HOSTCORE_SITE) { hc::free_all_events(queue_, site); }

  bool HasTensorInQue() const { return hc::status_of(queue_).queued != 0; }
  bool VacantInQue() const { return hc::status_of(queue_).vacant != 0; }
  bool HasIdleBuffer() const { return hc::status_of(queue_).idle_buffers != 0; }
  int32_t GetTensorCountInQue() const { return static_cast<int32_t>(hc::status_of(queue_).queued); }

 private:
  friend class TPipe;
  template <TPosition, uint32_t>
  friend class TBufPool;

  void init(hc::Pool* pool, uint32_t buffers, uint32_t bytes, hc::Site site) {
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
