#pragma once

#include "ascendc_api/simt/types.h"
#include "hostcore/detail/simt.h"

// The calls that the threads of a warp make together. The active lanes are those that reach the
// same call.
namespace hostcore::detail {

// source(lane in the group) is the lane to read. One outside the group leaves the caller's value.
template <class T, class Source>
T shuffle(T value, int32_t width, Source source, Site site) {
  if (width < 1 || width > 32 || (width & (width - 1)) != 0)
    fail(FaultId::ParameterRange, site, "a shuffle's width must be 1, 2, 4, 8, 16 or 32");
  const WarpValues& warp = meet_in_warp(scalar_bits(value), site);
  const auto lane = static_cast<int32_t>(thread_number() % kWarpThreads);
  const int64_t from = source(lane % width);
  return from < 0 || from >= width ? value : warp.at<T>(lane - lane % width + from);
}

// Neighbours first. Inactive lanes take no part.
template <class T, class Combine>
T reduce_warp(T value, Combine combine, Site site) {
  const WarpValues& warp = meet_in_warp(scalar_bits(value), site);
  T values[kWarpThreads];
  for (uint32_t lane = 0; lane < kWarpThreads; ++lane) values[lane] = warp.at<T>(lane);
  uint32_t active = warp.active;
  for (uint32_t gap = 1; gap < kWarpThreads; gap *= 2) {
    for (uint32_t lane = 0; lane < kWarpThreads; lane += 2 * gap) {
      if ((active >> (lane + gap) & 1) == 0) continue;
      const T other = values[lane + gap];
      values[lane] = (active >> lane & 1) != 0 ? combine(values[lane], other) : other;
      active |= 1U << lane;
    }
  }
  return values[0];
}

}  // namespace hostcore::detail

template <class T>
T asc_shfl(T value, int32_t lane, int32_t width = 32, HOSTCORE_SITE) {
  return hostcore::detail::shuffle(
      value, width, [=](int64_t) { return lane & (width - 1); }, site);
}
template <class T>
T asc_shfl_up(T value, uint32_t delta, int32_t width = 32, HOSTCORE_SITE) {
  return hostcore::detail::shuffle(
      value, width, [=](int64_t own) { return own - delta; }, site);
}
template <class T>
T asc_shfl_down(T value, uint32_t delta, int32_t width = 32, HOSTCORE_SITE) {
  return hostcore::detail::shuffle(
      value, width, [=](int64_t own) { return own + delta; }, site);
}
template <class T>
T asc_shfl_xor(T value, int32_t bits, int32_t width = 32, HOSTCORE_SITE) {
  return hostcore::detail::shuffle(
      value, width, [=](int64_t own) { return own ^ bits; }, site);
}

inline int32_t laneid() {
  return hostcore::detail::thread_number() % hostcore::detail::kWarpThreads;
}

inline uint32_t lanemask_eq() { return 1U << laneid(); }
inline uint32_t lanemask_lt() { return lanemask_eq() - 1; }
inline uint32_t lanemask_le() { return lanemask_eq() | lanemask_lt(); }
inline uint32_t lanemask_gt() { return ~lanemask_le(); }
inline uint32_t lanemask_ge() { return ~lanemask_lt(); }

inline uint32_t asc_ballot(int32_t vote, HOSTCORE_SITE) {
  const auto& warp = hostcore::detail::meet_in_warp(vote != 0, site);
  uint32_t votes = 0;
  for (uint32_t lane = 0; lane < 32; ++lane) votes |= warp.at<uint32_t>(lane) << lane;
  return votes;
}
inline uint32_t asc_activemask(HOSTCORE_SITE) { return asc_ballot(1, site); }
inline void asc_syncwarp(HOSTCORE_SITE) { asc_activemask(site); }
inline int32_t asc_any(int32_t vote, HOSTCORE_SITE) { return asc_ballot(vote, site) != 0; }
inline int32_t asc_all(int32_t vote, HOSTCORE_SITE) { return asc_ballot(vote == 0, site) == 0; }

template <class T>
T asc_reduce_add(T value, HOSTCORE_SITE) {
  return hostcore::detail::reduce_warp(value, hostcore::detail::wrapping_sum<T>, site);
}
template <class T>
T asc_reduce_max(T value, HOSTCORE_SITE) {
  return hostcore::detail::reduce_warp(
      value, [](T a, T b) { return a < b ? b : a; }, site);
}
template <class T>
T asc_reduce_min(T value, HOSTCORE_SITE) {
  return hostcore::detail::reduce_warp(
      value, [](T a, T b) { return b < a ? b : a; }, site);
}

// Each also has a built-in's name, and one under Simt.
#define HOSTCORE_SHUFFLE(Name, c_name)                               \
  template <class T>                                                 \
  T Name(T value, int32_t lane, int32_t width = 32, HOSTCORE_SITE) { \
    return c_name(value, lane, width, site);                         \
  }
#define HOSTCORE_WARP_CALL(Name, c_name) \
  template <class T>                     \
  auto Name(T value, HOSTCORE_SITE) {    \
    return c_name(value, site);          \
  }
#define HOSTCORE_NAMES(Declare, name, Name) \
  Declare(__##name, asc_##name) namespace AscendC::Simt { Declare(Name, asc_##name) }

HOSTCORE_NAMES(HOSTCORE_SHUFFLE, shfl, WarpShflSync)
HOSTCORE_NAMES(HOSTCORE_SHUFFLE, shfl_up, WarpShflUpSync)
HOSTCORE_NAMES(HOSTCORE_SHUFFLE, shfl_down, WarpShflDownSync)
HOSTCORE_NAMES(HOSTCORE_SHUFFLE, shfl_xor, WarpShflXorSync)
HOSTCORE_NAMES(HOSTCORE_WARP_CALL, ballot, WarpBallotSync)
HOSTCORE_NAMES(HOSTCORE_WARP_CALL, all, AllSync)
HOSTCORE_NAMES(HOSTCORE_WARP_CALL, any, AnySync)
HOSTCORE_NAMES(HOSTCORE_WARP_CALL, reduce_add, WarpReduceAddSync)
HOSTCORE_NAMES(HOSTCORE_WARP_CALL, reduce_max, WarpReduceMaxSync)
HOSTCORE_NAMES(HOSTCORE_WARP_CALL, reduce_min, WarpReduceMinSync)

#undef HOSTCORE_NAMES
#undef HOSTCORE_SHUFFLE
#undef HOSTCORE_WARP_CALL

inline uint32_t __activemask(HOSTCORE_SITE) { return asc_activemask(site); }

namespace AscendC::Simt {

inline uint32_t ActiveMask(HOSTCORE_SITE) { return asc_activemask(site); }

}  // namespace AscendC::Simt
