#pragma once

#include <span>

#include "simd/halves.h"
#include "simd/lane_loop.h"

// Turns a lane function into a LaneLoop.
namespace hostcore::simd::HOSTCORE_ISA {

using detail::LaneKey;
using detail::LaneOp;

// A loop takes this many lanes at a time: two vectors of floats, or one of halves.
inline constexpr std::uint32_t kStep = 2 * Floats::size;

// One step of one operand, in the type that lane functions work in.
template <class Lane>
struct Step {
  static constexpr std::size_t kVectors = kStep / Vector<Lane>::size;
  Vector<Lane> part[kVectors];
};

// How a tensor's elements become lanes, and results become elements. Storing floats makes their
// NaNs canonical, so operations that only move bits use an integer type.
template <class T>
struct Lanes {
  using Lane = T;
  static Lane from_bits(std::uint64_t bits) {
    Lane value;
    std::memcpy(&value, &bits, sizeof(value));
    return value;
  }
  static Step<Lane> read(const std::uint8_t* from) {
    Step<Lane> step;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < step.kVectors; ++i)
      step.part[i] = load<Lane>(from + i * kVectorBytes);
    return step;
  }
  static void write(std::uint8_t* to, Step<Lane> step, bool stream) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < step.kVectors; ++i) {
      if constexpr (std::is_same_v<Lane, float>) step.part[i] = canonical(step.part[i]);
      store(to + i * kVectorBytes, step.part[i], stream);
    }
  }
};

template <>
struct Lanes<Half> {
  using Lane = float;
  static Lane from_bits(std::uint64_t bits) {
    return Half::from_bits(static_cast<std::uint16_t>(bits));
  }
  static Step<Lane> read(const std::uint8_t* from) {
    const FloatPair pair = load_halves(from);
    return {pair.low, pair.high};
  }
  static void write(std::uint8_t* to, Step<Lane> step, bool stream) {
    // Cheaper after narrowing, where one vector holds the whole step.
    using Shorts = Vector<std::int16_t>;
    const Shorts halves = bits_as<std::int16_t>(to_halves({step.part[0], step.part[1]}));
    store(to, xsimd::select((halves & Shorts(0x7FFF)) > Shorts(0x7C00), Shorts(0x7E00), halves),
          stream);
  }
};

// What a lane function is given. Operands that it does not use are never loaded.
template <class Dst, class Src>
struct Operands {
  Vector<typename Lanes<Src>::Lane> src0;
  Vector<typename Lanes<Src>::Lane> src1;
  Vector<typename Lanes<Src>::Lane> scalar;
  Vector<typename Lanes<Dst>::Lane> dst;
};

template <class Dst, class Src, auto kLaneFunction, bool kStream>
[[gnu::always_inline]] inline void run_step(std::uint8_t* dst, const std::uint8_t* src0,
                                            const std::uint8_t* src1,
                                            Vector<typename Lanes<Src>::Lane> scalar) {
  const auto first = Lanes<Src>::read(src0);
  const auto second = Lanes<Src>::read(src1);
  auto result = Lanes<Dst>::read(dst);
#pragma GCC unroll 4
  for (std::size_t i = 0; i < result.kVectors; ++i) {
    result.part[i] =
        kLaneFunction(Operands<Dst, Src>{first.part[i], second.part[i], scalar, result.part[i]});
  }
  Lanes<Dst>::write(dst, result, kStream);
}

template <class Dst, class Src, auto kLaneFunction>
[[gnu::flatten]] void run_lanes(std::uint8_t* dst, const std::uint8_t* src0,
                                const std::uint8_t* src1, std::size_t count,
                                std::uint64_t scalar_bits, bool stream) {
  constexpr std::uint32_t kDstBits = bits_of(dtype_of<Dst>);
  constexpr std::uint32_t kSrcBits = bits_of(dtype_of<Src>);
  const Vector<typename Lanes<Src>::Lane> scalar(Lanes<Src>::from_bits(scalar_bits));
  const std::size_t whole = count - count % kStep;
  // In eights, so that 4-bit lanes have whole offsets.
  const auto dst_at = [&](std::size_t eights) { return dst + eights * kDstBits; };
  const auto src_at = [](const std::uint8_t* src, std::size_t eights) {
    return src + eights * kSrcBits;
  };
  if (stream) [[unlikely]] {
    for (std::size_t i = 0; i < whole / 8; i += kStep / 8) {
      run_step<Dst, Src, kLaneFunction, true>(dst_at(i), src_at(src0, i), src_at(src1, i), scalar);
    }
  } else {
    for (std::size_t i = 0; i < whole / 8; i += kStep / 8) {
      run_step<Dst, Src, kLaneFunction, false>(dst_at(i), src_at(src0, i), src_at(src1, i), scalar);
    }
  }
  if (whole != count) [[unlikely]] {
    run_partial_step(&run_lanes<Dst, Src, kLaneFunction>, dst_at(whole / 8),
                     src_at(src0, whole / 8), src_at(src1, whole / 8), count - whole, scalar_bits,
                     kStep, kDstBits, kSrcBits);
  }
}

struct RowTraits {
  std::uint8_t sources = 1;
  bool reads_dst = false;
  bool can_overflow = false;
  ArchSet archs = kEveryArch;
};

template <class Dst, class Src, auto kLaneFunction>
constexpr LaneLoop row(LaneOp op, RowTraits traits) {
  return {&run_lanes<Dst, Src, kLaneFunction>,
          bits_of(dtype_of<Dst>),
          bits_of(dtype_of<Src>),
          LaneKey(op, dtype_of<Dst>, dtype_of<Src>),
          traits.sources,
          traits.reads_dst,
          traits.can_overflow && is_float(dtype_of<Dst>),
          traits.archs};
}

}  // namespace hostcore::simd::HOSTCORE_ISA
