#pragma once

// How GET_TILING_DATA, which names no type, finds one when no project build has told it.
// REGISTER_TILING_DATA_CLASS declares an overload of hostcore_registered_tiling, and
// argument-dependent lookup finds it in optiling or in the global namespace.

namespace optiling {
struct HostcoreTilingLookup {};
}  // namespace optiling

struct HostcoreTilingLookup : optiling::HostcoreTilingLookup {};

namespace hostcore {
namespace detail {

template <int kRank>
struct Rank : Rank<kRank - 1> {};
template <>
struct Rank<0> {};

// Whether the text before `end` is an underscore and then any digits.
constexpr bool ends_in_key(const char* op, int end) {
  return end > 0 && (op[end - 1] == '_' ||
                     (op[end - 1] >= '0' && op[end - 1] <= '9' && ends_in_key(op, end - 1)));
}

// An operator's own struct outranks one for a key (Op_1), which outranks a nested one (NameOp).
template <int kSize>
constexpr int registration_rank(const char (&op)[kSize]) {
  return kSize > 3 && op[kSize - 3] == 'O' && op[kSize - 2] == 'p' ? 0
         : op[kSize - 2] != '_' && ends_in_key(op, kSize - 1)      ? 1
                                                                   : 2;
}

}  // namespace detail
}  // namespace hostcore

#define HOSTCORE_PASTE_NOW(left, right) left##right
#define HOSTCORE_PASTE(left, right) HOSTCORE_PASTE_NOW(left, right)
