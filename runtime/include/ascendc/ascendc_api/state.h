#pragma once

#include "ascendc_api/tensor.h"
#include "hostcore/detail/state.h"

namespace hostcore::detail {

inline void set_state(SetState::Register which, std::uint64_t value, Site site,
                      std::uint64_t high = 0) {
  issue(SetState{{&state_unit, site}, which, value, high});
}

template <class T>
void set_atomic(Atomic op, Site site) {
  set_state(SetState::Register::AtomicType, static_cast<std::uint64_t>(dtype_of<T>), site);
  set_state(SetState::Register::AtomicOp, static_cast<std::uint64_t>(op), site);
}

}  // namespace hostcore::detail

// The registers that later instructions obey: the mask, the atomic mode and the padding value.
namespace AscendC {

enum class MaskMode : uint8_t { NORMAL, COUNTER };

inline constexpr uint64_t MASK_PLACEHOLDER = 0;
inline constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {};
inline constexpr uint64_t FULL_MASK = ~uint64_t{0};

inline void SetMaskNorm(HOSTCORE_SITE) {
  hc::set_state(hc::SetState::Register::CounterMode, 0, site);
}
inline void SetMaskCount(HOSTCORE_SITE) {
  hc::set_state(hc::SetState::Register::CounterMode, 1, site);
}

// The high word comes first, the reverse of a mask[] array.
template <class T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(uint64_t maskHigh, uint64_t maskLow, HOSTCORE_SITE) {
  hc::set_state(hc::SetState::Register::Mask, maskLow, site, maskHigh);
}

template <class T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(int32_t length, HOSTCORE_SITE) {
  const auto ones = [](int32_t count) {
    return count <= 0 ? 0 : count >= 64 ? FULL_MASK : (uint64_t{1} << count) - 1;
  };
  if constexpr (mode == MaskMode::COUNTER) {
    SetVectorMask<T, mode>(0, static_cast<uint32_t>(length), site);
  } else {
    SetVectorMask<T, mode>(ones(length - 64), ones(length), site);
  }
}

inline void ResetMask(HOSTCORE_SITE) { SetVectorMask<uint16_t>(FULL_MASK, FULL_MASK, site); }

template <class T>
void SetAtomicAdd(HOSTCORE_SITE) {
  hc::set_atomic<T>(hc::Atomic::Add, site);
}
template <class T>
void SetAtomicMax(HOSTCORE_SITE) {
  hc::set_atomic<T>(hc::Atomic::Max, site);
}
template <class T>
void SetAtomicMin(HOSTCORE_SITE) {
  hc::set_atomic<T>(hc::Atomic::Min, site);
}
template <class T>
void SetAtomicType(HOSTCORE_SITE) {
  hc::set_state(hc::SetState::Register::AtomicType, static_cast<uint64_t>(hostcore::dtype_of<T>),
                site);
}
inline void SetAtomicNone(HOSTCORE_SITE) {
  hc::set_state(hc::SetState::Register::AtomicOp, 0, site);
}
inline void DisableDmaAtomic(HOSTCORE_SITE) { SetAtomicNone(site); }

template <class T, TPosition pos = TPosition::MAX>
void SetPadValue(T value, HOSTCORE_SITE) {
  hc::set_state(hc::SetState::Register::PadValue, hc::scalar_bits(value), site);
}

}  // namespace AscendC
