#pragma once

#include <cstdint>

namespace hostcore {

inline constexpr std::uint64_t kCacheLineBytes = 64;

// These ask for the host's second-level cache, and any address will do. They are always inlined
// because each instruction set's loops use them.
[[gnu::always_inline]] inline void prefetch_line(std::uintptr_t address) {
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);
}

template <std::uint64_t kLines>
[[gnu::always_inline]] inline void prefetch_some(std::uintptr_t start) {
#pragma GCC unroll 8
  for (std::uint64_t i = 0; i < kLines; ++i) prefetch_line(start + i * kCacheLineBytes);
}

// The lines that begin in [begin, end).
[[gnu::always_inline]] inline void prefetch_lines(std::uintptr_t begin, std::uintptr_t end) {
  for (begin += -begin % kCacheLineBytes; begin < end; begin += kCacheLineBytes)
    prefetch_line(begin);
}

}  // namespace hostcore
