#pragma once

#include "simd/halves.h"
#include "simd/lane_loop.h"
#include "simd/rounding.h"

// Turns a lane function into a LaneLoop.
namespace hostcore::simd::HOSTCORE_ISA {

using detail::LaneKey;
using detail::LaneOp;

// A loop takes this many lanes at a time: two vectors of floats, or one of halves.
inline constexpr std::uint32_t kStep = 2 * Floats::size;
static_assert(kLongestStep % kStep == 0);

// One step of one operand, in the type that lane functions work in.
template <class Lane>
struct StepOfLanes {
  static constexpr std::size_t kVectors = kStep / Vector<Lane>::size;
  Vector<Lane> part[kVectors];
};

// How a tensor's elements become lanes, and results become elements. A loop makes the NaNs among
// its floats canonical, so operations that only move bits use an integer type.
template <class T>
struct Lanes {
  using Lane = T;
  static constexpr DType kType = dtype_of<T>;
  static Lane from_bits(std::uint64_t bits) {
    Lane value;
    std::memcpy(&value, &bits, sizeof(value));
    return value;
  }
  static StepOfLanes<Lane> read(const std::uint8_t* from) {
    StepOfLanes<Lane> step;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < step.kVectors; ++i)
      step.part[i] = load<Lane>(from + i * kVectorBytes);
    return step;
  }
  static void write(std::uint8_t* to, StepOfLanes<Lane> step, bool stream) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < step.kVectors; ++i)
      store(to + i * kVectorBytes, step.part[i], stream);
  }
};

template <>
struct Lanes<Half> {
  using Lane = float;
  static constexpr DType kType = DType::Float16;
  static Lane from_bits(std::uint64_t bits) {
    return Half::from_bits(static_cast<std::uint16_t>(bits));
  }
  static StepOfLanes<Lane> read(const std::uint8_t* from) {
    FloatPair pair = load_halves(from);  // g++ 12 would copy a const one to the stack
    return {pair.low, pair.high};
  }
  static void write(std::uint8_t* to, StepOfLanes<Lane> step, bool stream) {
    store(to, to_halves({step.part[0], step.part[1]}), stream);
  }
};

// NaNs are rare, so a loop only watches for them, and a second pass mends what it has stored.
template <class T>
[[gnu::noinline, gnu::flatten]] void make_nans_canonical(std::uint8_t* data, std::size_t count) {
  for (std::size_t at = 0; at < count * sizeof(T); at += kStep * sizeof(T)) {
    const StepOfLanes<float> step = Lanes<T>::read(data + at);
    Lanes<T>::write(data + at, {canonical(step.part[0]), canonical(step.part[1])}, false);
  }
}

// What a lane function is given. Operands that it does not use are never loaded.
template <class Dst, class Src>
struct Operands {
  static constexpr bool kToHalf = std::is_same_v<Dst, Half>;
  static constexpr bool kFromHalf = std::is_same_v<Src, Half>;

  Vector<typename Lanes<Src>::Lane> src0;
  Vector<typename Lanes<Src>::Lane> src1;
  Vector<typename Lanes<Src>::Lane> scalar;
  Vector<typename Lanes<Dst>::Lane> dst;
  std::uint64_t scalar_bits;
};

// For passing an operand to a function that is not inlined. Given the member itself, g++ keeps all
// the Operands in memory, which takes longer than a sine.
template <class T>
inline Vector<T> detached(const Vector<T>& operand) {
  return Vector<T>(operand.data);
}

// For a count that is not whole steps. The last step overlaps the one before it, so it runs first,
// on a copy, while dst and the sources still hold what they did.
template <std::size_t kDstBits, std::size_t kSrcBits>
[[gnu::noinline]] void run_ragged(std::uint8_t* dst, const std::uint8_t* src0,
                                  const std::uint8_t* src1, std::size_t count,
                                  std::uint64_t scalar_bits, LaneFunction run) {
  const std::size_t whole = count - count % kStep;
  if (whole == 0 || kDstBits < 8 || kSrcBits < 8) {
    run(dst, src0, src1, whole, scalar_bits, false);
    return run_partial_step(run, dst + whole / 8 * kDstBits, src0 + whole / 8 * kSrcBits,
                            src1 + whole / 8 * kSrcBits, count - whole, scalar_bits, kStep,
                            kDstBits, kSrcBits);
  }
  const std::size_t to = (count - kStep) * kDstBits / 8;
  const std::size_t from = (count - kStep) * kSrcBits / 8;
  std::uint8_t last[kStep * kDstBits / 8];
  std::memcpy(last, dst + to, sizeof(last));
  run(last, src0 + from, src1 + from, kStep, scalar_bits, false);
  run(dst, src0, src1, whole, scalar_bits, false);
  std::memcpy(dst + to, last, sizeof(last));
}

template <class Dst, class Src, auto kLaneFunction>
[[gnu::flatten, gnu::noinline]] void run_lanes(std::uint8_t* dst, const std::uint8_t* src0,
                                               const std::uint8_t* src1, std::size_t count,
                                               std::uint64_t scalar_bits, bool stream) {
  constexpr std::size_t kDstBits = bits_of(Lanes<Dst>::kType);
  constexpr std::size_t kSrcBits = bits_of(Lanes<Src>::kType);
  if (count % kStep != 0) [[unlikely]] {
    return run_ragged<kDstBits, kSrcBits>(dst, src0, src1, count, scalar_bits,
                                          &run_lanes<Dst, Src, kLaneFunction>);
  }
  const Vector<typename Lanes<Src>::Lane> scalar(Lanes<Src>::from_bits(scalar_bits));
  constexpr bool kWatchesNans = std::is_same_v<Dst, float> || std::is_same_v<Dst, Half>;
  NanWatch nans;
  // Two offsets, which the compiler merges when the widths are equal.
  const std::size_t src_end = count / 8 * kSrcBits;
  for (std::size_t from = 0, to = 0; from < src_end;
       from += kStep * kSrcBits / 8, to += kStep * kDstBits / 8) {
    const auto first = Lanes<Src>::read(src0 + from);
    const auto second = Lanes<Src>::read(src1 + from);
    auto result = Lanes<Dst>::read(dst + to);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < result.kVectors; ++i) {
      result.part[i] = kLaneFunction(
          Operands<Dst, Src>{first.part[i], second.part[i], scalar, result.part[i], scalar_bits});
    }
    if constexpr (kWatchesNans) nans.see(result.part[0], result.part[1]);
    if (stream) [[unlikely]] {
      // Converting halves takes so many instructions that the CPU does not reach ahead by itself.
      if constexpr (std::is_same_v<Src, Half>) __builtin_prefetch(src0 + from + 1024);
      Lanes<Dst>::write(dst + to, result, true);
    } else {
      Lanes<Dst>::write(dst + to, result, false);
    }
  }
  if constexpr (kWatchesNans) {
    if (nans.saw_any()) [[unlikely]]
      make_nans_canonical<Dst>(dst, count);
  }
}

// The same results, several steps at a time, for the few operations that most kernels spend their
// time in. All of a stride's loads come before its stores, and its chains of dependent instructions
// overlap. kShortcut is a quicker lane function that is right where kBelow bounds src0's magnitude.
template <class Dst, class Src, auto kLaneFunction, auto kShortcut = kLaneFunction, int kBelow = 0>
[[gnu::flatten]] void run_strides(std::uint8_t* dst, const std::uint8_t* src0,
                                  const std::uint8_t* src1, std::size_t count,
                                  std::uint64_t scalar_bits, bool stream) {
  constexpr std::size_t kSteps = 2;
  constexpr std::size_t kDstStep = kStep * bits_of(Lanes<Dst>::kType) / 8;
  constexpr std::size_t kSrcStep = kStep * bits_of(Lanes<Src>::kType) / 8;
  constexpr bool kWatchesNans = kBelow == 0 && !std::is_same_v<Dst, BFloat16>;
  constexpr LaneFunction kPlain = &run_lanes<Dst, Src, kLaneFunction>;
  const std::size_t strides = stream ? 0 : count / (kSteps * kStep);
  const Floats scalar(Lanes<Src>::from_bits(scalar_bits));
  NanWatch nans;
  std::uint8_t* to = dst;
  for (std::size_t left = strides; left != 0;
       --left, to += kSteps * kDstStep, src0 += kSteps * kSrcStep, src1 += kSteps * kSrcStep) {
    StepOfLanes<float> results[kSteps];
    Ints largest(0);
#pragma GCC unroll 4
    for (std::size_t step = 0; step < kSteps; ++step) {
      const auto first = Lanes<Src>::read(src0 + step * kSrcStep);
      const auto second = Lanes<Src>::read(src1 + step * kSrcStep);
      results[step] = Lanes<Dst>::read(to + step * kDstStep);
#pragma GCC unroll 2
      for (std::size_t i = 0; i < 2; ++i) {
        largest = xsimd::max(largest, bits_as<int>(magnitude_of(first.part[i])));
        results[step].part[i] = kShortcut(Operands<Dst, Src>{first.part[i], second.part[i], scalar,
                                                             results[step].part[i], scalar_bits});
      }
      if constexpr (kWatchesNans) nans.see(results[step].part[0], results[step].part[1]);
    }
    if (kBelow != 0 && xsimd::any(largest > bits_as<int>(Floats(kBelow)))) [[unlikely]] {
      kPlain(to, src0, src1, kSteps * kStep, scalar_bits, false);
      continue;
    }
#pragma GCC unroll 4
    for (std::size_t step = 0; step < kSteps; ++step)
      Lanes<Dst>::write(to + step * kDstStep, results[step], false);
  }
  const std::size_t done = strides * kSteps * kStep;
  if constexpr (kWatchesNans) {
    if (nans.saw_any()) [[unlikely]]
      make_nans_canonical<Dst>(dst, done);
  }
  if (done != count) kPlain(to, src0, src1, count - done, scalar_bits, stream);
}

// For what the hosts have no vector instruction for. The function takes both sources' elements and
// the scalar's bits.
template <class Dst, class Src, auto kFunction>
void run_one_by_one(std::uint8_t* dst, const std::uint8_t* src0, const std::uint8_t* src1,
                    std::size_t count, std::uint64_t scalar_bits, bool /*stream*/) {
  for (std::size_t i = 0; i < count; ++i) {
    Src first;
    Src second;
    std::memcpy(&first, src0 + i * sizeof(Src), sizeof(Src));
    std::memcpy(&second, src1 + i * sizeof(Src), sizeof(Src));
    const auto result = static_cast<Dst>(kFunction(first, second, scalar_bits));
    std::memcpy(dst + i * sizeof(Dst), &result, sizeof(Dst));
  }
}

// Lets rows that differ in one constant share a loop, which finds the constant in its scalar.
template <LaneFunction kRun, std::uint64_t kScalarBits>
void run_with_scalar(std::uint8_t* dst, const std::uint8_t* src0, const std::uint8_t* src1,
                     std::size_t count, std::uint64_t /*scalar_bits*/, bool stream) {
  kRun(dst, src0, src1, count, kScalarBits, stream);
}

}  // namespace hostcore::simd::HOSTCORE_ISA
