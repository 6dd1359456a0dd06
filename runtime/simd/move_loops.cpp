#include "simd/move_loops.h"

#include <cstring>
#include <type_traits>

#include "base/cache_lines.h"
#include "simd/transpose_block.h"

// Plain loops of fixed length over local arrays, which compilers vectorise even at -O2.
namespace hostcore::simd::HOSTCORE_ISA {
namespace {

#if defined(__AVX2__)
constexpr std::size_t kPieceBytes = 32;
#else
constexpr std::size_t kPieceBytes = 16;
#endif

template <class T>
void put(std::uint8_t* to, std::size_t index, T value) {
  std::memcpy(to + index * sizeof(T), &value, sizeof(T));
}

// On most CPUs the gather instructions are no faster than this.
template <class T>
void gather(std::uint8_t* dst, const std::uint8_t* table, const std::uint8_t* offsets,
            std::size_t count) {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < count; ++i) {
    put(dst, i, element<T>(table + element<std::uint32_t>(offsets, i)));
  }
}

template <class T>
void fill_blocks(std::uint8_t* dst, std::size_t pitch, const std::uint8_t* src, std::size_t count) {
  using Piece [[gnu::vector_size(kPieceBytes)]] = T;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i, dst += pitch) {
    const Piece copies = Piece{} + element<T>(src, i);
    for (std::size_t at = 0; at < 32; at += sizeof(Piece)) {
      std::memcpy(dst + at, &copies, sizeof(Piece));
    }
  }
}

// Each kStep elements are read as one wide integer, which is then cut down to the first of them.
template <class T, std::size_t kStep>
void pick_every(std::uint8_t* dst, const std::uint8_t* src, std::size_t count) {
  std::size_t done = 0;
  if constexpr (sizeof(T) * kStep == 4 || sizeof(T) * kStep == 8) {
    constexpr std::size_t kChunk = kPieceBytes / sizeof(T);
    using Group = std::conditional_t<sizeof(T) * kStep == 4, std::uint32_t, std::uint64_t>;
    typedef Group Groups __attribute__((vector_size(kPieceBytes * kStep)));
    typedef T Picked __attribute__((vector_size(kPieceBytes)));
    typedef Groups Unaligned __attribute__((aligned(1)));
    for (; done + kChunk < count; done += kChunk) {
      const Picked picked = __builtin_convertvector(
          *reinterpret_cast<const Unaligned*>(src + done * kStep * sizeof(T)), Picked);
      std::memcpy(dst + done * sizeof(T), &picked, sizeof(picked));
    }
  }
  for (; done < count; ++done) put(dst, done, element<T>(src, done * kStep));
}

template <class T>
void pick(std::uint8_t* dst, const std::uint8_t* src, std::size_t count, std::uint32_t step) {
  step == 2 ? pick_every<T, 2>(dst, src, count) : pick_every<T, 4>(dst, src, count);
}

// Interleaving the two halves rotates each element's index left by a bit, so doing it four times
// moves the row number from the top of the index to the bottom.
template <class T>
void transpose_tile(std::uint8_t* tile) {
  constexpr std::size_t kHalf = sizeof(T) <= 2 ? 128 : 256 / sizeof(T);
  T a[2 * kHalf];
  T b[2 * kHalf];
  const auto interleave = [](T* __restrict to, const T* __restrict from) {
    for (std::size_t i = 0; i < kHalf; ++i) {
      to[2 * i] = from[i];
      to[2 * i + 1] = from[kHalf + i];
    }
  };
  std::memcpy(a, tile, sizeof(a));
  for (int round = 0; round < 2; ++round) {
    interleave(b, a);
    interleave(a, b);
  }
  std::memcpy(tile, a, sizeof(a));
}

template <class T>
void transpose_rows(std::uint8_t* const* dst, std::size_t dst_offset,
                    const std::uint8_t* const* src, std::size_t src_offset) {
  // Of an 8-bit block, only one half takes part.
  constexpr std::size_t kRowBytes = sizeof(T) == 1 ? 16 : 32;
  const auto copy_row = [](std::uint8_t* to, const std::uint8_t* from) {
    if constexpr (kRowBytes == 32) return Runs(from).store_to(to);
    std::memcpy(to, from, kRowBytes);
  };
  alignas(64) std::uint8_t tile[16 * kRowBytes];
  alignas(64) std::uint8_t turned[16 * kRowBytes];
#pragma GCC unroll 16
  for (std::size_t i = 0; i < 16; ++i) copy_row(tile + i * kRowBytes, src[i] + src_offset);
  const std::uint8_t* result = turned;
  if constexpr (sizeof(T) == 2) {
    transpose_fractal(turned, tile);
  } else if constexpr (sizeof(T) == 4) {
    transpose_eights(turned, 64, tile);
    transpose_eights(turned + 32, 64, tile + 256);
  } else {
    transpose_tile<T>(tile);
    result = tile;
  }
#pragma GCC unroll 16
  for (std::size_t i = 0; i < 16; ++i) copy_row(dst[i] + dst_offset, result + i * kRowBytes);
}

template <class T>
constexpr MoveLoops kLoops{gather<T>, fill_blocks<T>, pick<T>, transpose_tile<T>,
                           transpose_rows<T>};

}  // namespace

const MoveLoops& move_loops(std::uint32_t element_bytes) {
  if (element_bytes == 4) return kLoops<std::uint32_t>;
  if (element_bytes == 2) return kLoops<std::uint16_t>;
  return element_bytes == 1 ? kLoops<std::uint8_t> : kLoops<std::uint64_t>;
}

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

OffsetSurvey survey_offsets(const std::uint8_t* offsets, std::size_t count) {
  using Offsets = std::uint32_t __attribute__((vector_size(kPieceBytes)));
  constexpr std::size_t kLanes = kPieceBytes / sizeof(std::uint32_t);
  Offsets largest = {};
  Offsets bits = {};
  std::size_t done = 0;
  for (; done + kLanes <= count; done += kLanes) {
    Offsets next;
    std::memcpy(&next, offsets + done * sizeof(std::uint32_t), sizeof(next));
    largest = next > largest ? next : largest;
    bits |= next;
  }
  OffsetSurvey survey{0, 0};
  const auto take = [&](std::uint32_t offset, std::uint32_t its_bits) {
    survey.largest = offset > survey.largest ? offset : survey.largest;
    survey.bits |= its_bits;
  };
  for (std::size_t i = 0; i < kLanes; ++i) take(largest[i], bits[i]);
  for (; done < count; ++done) {
    take(element<std::uint32_t>(offsets, done), element<std::uint32_t>(offsets, done));
  }
  return survey;
}

}  // namespace hostcore::simd::HOSTCORE_ISA
