#pragma once

#include "simd/cube_loops.h"
#include "simd/cube_words.h"
#include "simd/transpose_block.h"

// Brings a factor, however it is stored, into the two layouts that the products read:
//
//   tiles    for A: 16 lines of 8 words, then the same lines' next 8 words
//   panels   for B: one word of each of 16 lines, then their next word
namespace hostcore::simd::HOSTCORE_ISA {

inline constexpr std::size_t kSide = 16;
inline constexpr std::size_t kTileWords = 8;

// Some bands of 16 lines, over part of K. `dst_step` floats lie from one band's words to the
// next's.
struct Packing {
  const Factor& factor;
  std::size_t first_band;
  std::size_t bands;
  std::size_t first_k;
  std::size_t depth;  // in elements
  float* dst;
  std::size_t dst_step;
};

template <class Words>
class Packer {
 public:
  static void pack_tiles(const Packing& packing) {
    const Packer packer(packing);
    for (std::size_t band = 0; band < packing.bands; ++band) {
      float* dst = packing.dst + band * packing.dst_step;
      for (std::size_t k = 0; k < packing.depth; k += kTileDepth, dst += kSide * kTileWords) {
        if (packing.factor.depth_step == 0) {
          packer.read_tile(dst, band, k);
          continue;
        }
        alignas(64) float row[kSide];
        for (std::size_t word = 0; word < kTileWords; ++word) {
          packer.read_row(row, band, k + word * Words::kDepth);
          for (std::size_t i = 0; i < kSide; ++i)
            std::memcpy(dst + i * kTileWords + word, row + i, 4);
        }
      }
    }
  }

  static void pack_panels(const Packing& packing) {
    const Packer packer(packing);
    packing.factor.depth_step == 0 ? packer.turn_tiles() : packer.deal_rows();
  }

 private:
  static constexpr std::size_t kTileDepth = kTileWords * Words::kDepth;
  static constexpr std::size_t kLineBytes = kTileDepth * Words::kBits / 8;  // of a tile
  static constexpr std::size_t kRowBytes = kSide * Words::kBits / 8;        // of a band

  explicit Packer(const Packing& packing) : p_(packing), f_(packing.factor) {}

  std::size_t lines_of(std::size_t band) const {
    const std::size_t left = f_.lines - (p_.first_band + band) * kSide;
    return left < kSide ? left : kSide;
  }
  const std::uint8_t* tile_at(std::size_t band, std::size_t k) const {
    const std::size_t byte = (p_.first_k + k) * Words::kBits / 8;
    return f_.data + (p_.first_band + band) * f_.band_step + byte / 32 * f_.block_step + byte % 32;
  }
  const std::uint8_t* row_at(std::size_t band, std::size_t k) const {
    return f_.data + (p_.first_k + k) * f_.depth_step + (p_.first_band + band) * kRowBytes;
  }

  // What lies past K or past the last line is never read, and counts as zero.
  void read_tile(float* dst, std::size_t band, std::size_t k) const {
    const std::uint8_t* src = tile_at(band, k);
    if (lines_of(band) != kSide || k + kTileDepth > p_.depth) return read_edge(dst, src, band, k);
#pragma GCC unroll 4
    for (std::size_t line = 0; line < kSide; ++line)
      Words::along(dst + line * kTileWords, src + line * f_.line_step);
  }

  [[gnu::noinline]] void read_edge(float* dst, const std::uint8_t* src, std::size_t band,
                                   std::size_t k) const {
    const std::size_t bits = (p_.depth - k < kTileDepth ? p_.depth - k : kTileDepth) * Words::kBits;
    std::memset(dst, 0, kSide * kTileWords * sizeof(float));
    for (std::size_t line = 0; line < lines_of(band); ++line, src += f_.line_step) {
      std::uint8_t padded[kLineBytes] = {};
      std::memcpy(padded, src, bits / 8);
      if (bits % 8 != 0) padded[bits / 8] = src[bits / 8] & 0xF;
      Words::along(dst + line * kTileWords, padded);
    }
  }

  [[gnu::noinline]] void read_row(float* dst, std::size_t band, std::size_t k) const {
    if constexpr (Words::kBits >= 8) {
      std::uint8_t padded[Words::kDepth][kRowBytes] = {};
      for (std::size_t i = 0; i < Words::kDepth && k + i < p_.depth; ++i)
        std::memcpy(padded[i], row_at(band, k + i), lines_of(band) * Words::kBits / 8);
      Words::across(dst, padded[0], kRowBytes);
    }
  }

  void turn_tiles() const {
    for (std::size_t band = 0; band < p_.bands; ++band) {
      auto* dst = reinterpret_cast<std::uint8_t*>(p_.dst + band * p_.dst_step);
      for (std::size_t k = 0; k < p_.depth; k += kTileDepth, dst += kSide * kTileWords * 4) {
        alignas(64) float tile[kSide * kTileWords];
        const auto* words = reinterpret_cast<const std::uint8_t*>(tile);
        // A fractal of floats is a tile already.
        if (Words::kBits == 32 && f_.line_step == 32 && f_.lines % kSide == 0 &&
            k + kTileDepth <= p_.depth) {
          words = tile_at(band, k);
        } else {
          read_tile(tile, band, k);
        }
        transpose_eights(dst, kSide * 4, words);
        transpose_eights(dst + 32, kSide * 4, words + 256);
      }
    }
  }

  // Row by row, which is the order that they lie in.
  void deal_rows() const {
    if constexpr (Words::kBits >= 8) {
      const std::size_t whole = p_.bands - (lines_of(p_.bands - 1) != kSide ? 1 : 0);
      float* dst = p_.dst;
      for (std::size_t k = 0; k < p_.depth; k += Words::kDepth, dst += kSide) {
        const std::uint8_t* src = row_at(0, k);
        const std::size_t plain = k + Words::kDepth <= p_.depth ? whole : 0;
        std::size_t band = 0;
        for (; band < plain; ++band)
          Words::across(dst + band * p_.dst_step, src + band * kRowBytes, f_.depth_step);
        for (; band < p_.bands; ++band) read_row(dst + band * p_.dst_step, band, k);
      }
    }
  }

  const Packing p_;
  const Factor f_;
};

}  // namespace hostcore::simd::HOSTCORE_ISA
