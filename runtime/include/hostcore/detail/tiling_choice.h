#pragma once

// How GET_TILING_DATA, which names no type, finds one when no project build has told it.
// REGISTER_TILING_DATA_CLASS declares an overload of hostcore_registered_tiling, and
// argument-dependent lookup finds it in optiling or in the global namespace.

namespace optiling {
struct HostcoreTilingLookup {};
}  // namespace optiling

struct HostcoreTilingLookup : optiling::HostcoreTilingLookup {};

namespace hostcore::detail {

template <int kRank>
struct Rank : Rank<kRank - 1> {};
template <>
struct Rank<0> {};

// An operator's own struct outranks one for a key (Op_1), which outranks a nested one (NameOp).
template <int kSize>
constexpr int registration_rank(const char (&op)[kSize]) {
  int end = kSize - 1;
  if (end > 2 && op[end - 2] == 'O' && op[end - 1] == 'p') return 0;
  while (end > 0 && op[end - 1] >= '0' && op[end - 1] <= '9') --end;
  return end > 0 && end < kSize - 1 && op[end - 1] == '_' ? 1 : 2;
}

}  // namespace hostcore::detail

#define HOSTCORE_PASTE_NOW(left, right) left##right
#define HOSTCORE_PASTE(left, right) HOSTCORE_PASTE_NOW(left, right)
