#include "base/cache_lines.h"
#include "simd/vectors.h"

namespace hostcore::simd::HOSTCORE_ISA {

void stream_copy(std::uint8_t* dst, const std::uint8_t* src, std::size_t bytes) {
  const std::size_t to_line = -reinterpret_cast<std::uintptr_t>(dst) % kCacheLineBytes;
  std::size_t done = to_line < bytes ? to_line : bytes;
  if (done != 0) std::memcpy(dst, src, done);
  for (; done + kCacheLineBytes <= bytes; done += kCacheLineBytes) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kCacheLineBytes; i += kVectorBytes) {
      store(dst + done + i, load<std::int32_t>(src + done + i), true);
    }
  }
  if (done != bytes) std::memcpy(dst + done, src + done, bytes - done);
}

}  // namespace hostcore::simd::HOSTCORE_ISA
