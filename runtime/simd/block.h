#pragma once

#include "base/cache_lines.h"
#include "simd/loop.h"
#include "simd/stage.h"

// Turns a lane function into the stages of simd/stage.h.
namespace hostcore::simd::HOSTCORE_ISA {

// As many vectors as every ABI passes in registers.
inline constexpr std::size_t kBlockVectors = 8;
inline constexpr std::size_t kBlockLanes = kBlockVectors * Floats::size;
static_assert(StageKit::kLongestBlock % kBlockLanes == 0);

struct Block {
  Floats part[kBlockVectors];
};

// The block comes last. `program` is the first stage, and `end` the lane to stop at.
#define HOSTCORE_STAGE_PARAMETERS                                                          \
  const Stage *stage, std::size_t lane, const Stage *program, std::size_t end, Register a, \
      Register b, Register c, Register d, Register e, Register f, Register g, Register h

using Register = Native<float>;
using StageFunction = void (*)(HOSTCORE_STAGE_PARAMETERS);

[[gnu::always_inline]] inline void go_to(const Stage* stage, std::size_t lane, const Stage* program,
                                         std::size_t end, const Block& block) {
  const auto& part = block.part;
  (*static_cast<const StageFunction*>(stage->code))(
      stage, lane, program, end, part[0].data, part[1].data, part[2].data, part[3].data,
      part[4].data, part[5].data, part[6].data, part[7].data);
}

using Work = void (*)(Block& block, const Stage& stage, std::size_t lane);

// The call at its end becomes a jump, as long as all of kWork can be inlined. A block that is rare
// gets a function of its own, so that the usual one needs no room on the stack.
template <Work kWork, bool (*kIsRare)(const Block&) = nullptr, Work kRareWork = nullptr>
[[gnu::flatten, gnu::noinline]] void run_stage(HOSTCORE_STAGE_PARAMETERS) {
  Block block{Floats(a), Floats(b), Floats(c), Floats(d),
              Floats(e), Floats(f), Floats(g), Floats(h)};
  if constexpr (!std::is_same_v<std::integral_constant<Work, kRareWork>,
                                std::integral_constant<Work, nullptr>>) {
    if (kIsRare(block)) [[unlikely]]
      return run_stage<kRareWork>(stage, lane, program, end, a, b, c, d, e, f, g, h);
  }
  kWork(block, *stage, lane);
  go_to(stage + 1, lane, program, end, block);
}

// Its address is a StageCode.
template <auto... kWork>
inline constexpr StageFunction kStage = &run_stage<kWork...>;

inline NanWatch nans_among(const Block& block) {
  NanWatch nans;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kBlockVectors; i += 2) nans.see(block.part[i], block.part[i + 1]);
  return nans;
}

template <class T>
void read_block(Block& block, const std::uint8_t* from) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kBlockVectors; i += 2) {
    StepOfLanes<float> step = Lanes<T>::read(from + i * Floats::size * sizeof(T));
    block.part[i] = step.part[0];
    block.part[i + 1] = step.part[1];
  }
}

template <class T>
void load_block(Block& block, const Stage& stage, std::size_t lane) {
  read_block<T>(block, stage.operands[0].at<T>(lane));
}

inline bool has_nan(const Block& block) { return nans_among(block).saw_any(); }

template <class T, unsigned kWay, bool kMendsNans>
void store_block(Block& block, const Stage& stage, std::size_t lane) {
  constexpr bool kStreams = (kWay & StageKit::kStreams) != 0;
  std::uint8_t* to = stage.operands[0].at<T>(lane);
  std::uint8_t* also = stage.operands[1].at<T>(lane);
  if constexpr (!kStreams) {
    prefetch_some<kBlockLanes * sizeof(T) / kCacheLineBytes>(reinterpret_cast<std::uintptr_t>(to) +
                                                             stage.scalar);
  }
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kBlockVectors; i += 2) {
    StepOfLanes<float> step{block.part[i], block.part[i + 1]};
    if constexpr (kMendsNans) step = {canonical(step.part[0]), canonical(step.part[1])};
    const auto write = [&](std::uint8_t* start, bool stream) {
      start += i * Floats::size * sizeof(T);
      if constexpr (std::is_same_v<T, BFloat16>) {
        Lanes<T>::write_canonical(start, step, stream);
      } else {
        Lanes<T>::write(start, step, stream);
      }
    };
    write(to, kStreams);
    if constexpr ((kWay & StageKit::kTwice) != 0) write(also, false);
  }
}

// No stage tells one NaN from another, so it is enough to make them canonical here.
template <class T, unsigned kWay>
inline constexpr StageCode kStore =
    &kStage<store_block<T, kWay, false>, has_nan, store_block<T, kWay, true>>;

template <int kBound>
bool exceeds(const Block& block) {
  Ints largest(0);
#pragma GCC unroll 8
  for (const Floats& part : block.part)
    largest = xsimd::max(largest, bits_as<int>(magnitude_of(part)));
  return xsimd::any(largest > bits_as<int>(Floats(kBound)));
}

// kHeld has a bit for each operand that is the block itself.
template <unsigned kHeld, auto kLaneFunction>
void compute_block(Block& block, const Stage& stage, std::size_t lane) {
  const Floats scalar(Lanes<float>::from_bits(stage.scalar));
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kBlockVectors; ++i) {
    const auto operand = [&](unsigned which) {
      if ((kHeld >> which & 1) != 0) return block.part[i];
      return load<float>(stage.operands[which].at<float>(lane) + i * kVectorBytes);
    };
    block.part[i] = kLaneFunction(
        Operands<float, float>{operand(0), operand(1), scalar, operand(2), stage.scalar});
  }
}

inline constexpr unsigned kSrc0 = 1;
inline constexpr unsigned kSrc1 = 2;
inline constexpr unsigned kOldDst = 4;

// kOperands has a bit for each operand that the lane function uses. See run_strides for the last
// two.
template <unsigned kOperands, Fusion::Kind kKind, auto kLaneFunction,
          auto kShortcut = kLaneFunction, int kBelow = 0>
inline constexpr Fusion kFusion = []<unsigned... kHeld>(std::integer_sequence<unsigned, kHeld...>) {
  const auto code = []<unsigned kOne>() -> StageCode {
    if constexpr (kOne == 0 || (kOne & ~kOperands) != 0) {
      return nullptr;
    } else if constexpr (kBelow == 0) {
      return &kStage<compute_block<kOne, kLaneFunction>>;
    } else {
      return &kStage<compute_block<kOne, kShortcut>, exceeds<kBelow>,
                     compute_block<kOne, kLaneFunction>>;
    }
  };
  return Fusion{kKind, {code.template operator()<kHeld>()...}};
}
(std::make_integer_sequence<unsigned, 8>());

template <class Dst>
inline constexpr Fusion kNarrowing{
    Fusion::Kind::Narrowing, {kStore<Dst, 0>, kStore<Dst, 1>, kStore<Dst, 2>, kStore<Dst, 3>}};

}  // namespace hostcore::simd::HOSTCORE_ISA
