#include "ops/vector/lanewise_few.h"

#include <cstring>

namespace hostcore {
namespace {

using Bytes16 [[gnu::vector_size(16)]] = std::uint8_t;

// From kOnes + 32 - n on, it has n bytes of ones.
constexpr auto kOnes = [] {
  std::array<std::uint8_t, 2 * kBlockBytes> bytes{};
  std::fill_n(bytes.begin(), kBlockBytes, 0xFF);
  return bytes;
}();

// Gives `to` the first bytes of one block, and the rest of another.
inline void blend(std::uint8_t* to, const std::uint8_t* first, std::size_t count,
                  const std::uint8_t* rest) {
#pragma GCC unroll 2
  for (std::size_t at = 0; at < kBlockBytes; at += sizeof(Bytes16)) {
    Bytes16 mask, wanted, other;
    std::memcpy(&mask, &kOnes[kBlockBytes - count + at], sizeof(mask));
    std::memcpy(&wanted, first + at, sizeof(wanted));
    std::memcpy(&other, rest + at, sizeof(other));
    wanted = (wanted & mask) | (other & ~mask);
    std::memcpy(to + at, &wanted, sizeof(wanted));
  }
}

}  // namespace

bool run_few_lanes(Core& core, const detail::Lanewise& in, const simd::LaneLoop& loop) {
  const std::uint64_t dst_bytes = in.count * loop.dst_bits / 8;
  const std::uint64_t src_bytes = in.count * loop.src_bits / 8;
  const auto is_ready = [&](Local source) {
    return source.offset + src_bytes <= source.buffer->readable;
  };
  std::uint8_t* dst = storage_at(in.dst);
  if (std::max(dst_bytes, src_bytes) - 1 >= kBlockBytes ||
      std::min(loop.dst_bits, loop.src_bits) < 8 || std::max(loop.dst_bits, loop.src_bits) > 32 ||
      loop.reads_dst || (in.dst.offset | in.src0.offset | in.src1.offset) % kBlockBytes != 0 ||
      in.dst.offset + dst_bytes > in.dst.buffer->writable || !is_ready(in.src0) ||
      !is_ready(in.src1) ||
      (dst_bytes != src_bytes && (dst == storage_at(in.src0) || dst == storage_at(in.src1)))) {
    return false;
  }
  const std::uint8_t* src0 = in.src0.buffer->read_base + in.src0.offset;
  const std::uint8_t* src1 = in.src1.buffer->read_base + in.src1.offset;
  Chain& chain = core.memory.chain;
  if (loop.sources > 0) chain.before_read(src0, src_bytes);
  if (loop.sources > 1) chain.before_read(src1, src_bytes);
  chain.before_overwrite(dst, dst_bytes);

  // The loop takes a whole step. Arenas and views end on a block, so whole blocks can be read.
  constexpr std::size_t kStepBytes = simd::kLongestStep * sizeof(float);
  static constexpr std::uint8_t kZeros[kBlockBytes] = {};
  alignas(kCacheLineBytes) std::uint8_t padded[2][kStepBytes];
#pragma GCC unroll 3
  for (std::size_t at = kBlockBytes; at < kStepBytes; at += kBlockBytes) {
    std::memcpy(padded[0] + at, kZeros, kBlockBytes);
    std::memcpy(padded[1] + at, kZeros, kBlockBytes);
  }
  alignas(kCacheLineBytes) std::uint8_t result[kStepBytes];
  blend(padded[0], src0, src_bytes, kZeros);
  blend(padded[1], src1, src_bytes, kZeros);
  const std::size_t step = std::max(2 * simd::vector_lanes_of(core.isa()), kMostFewLanes);
  loop.run(result, padded[0], padded[1], step, in.scalar, false);
  blend(dst, result, dst_bytes, dst);
  return true;
}

}  // namespace hostcore
