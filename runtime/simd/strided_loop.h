#pragma once

#include "hostcore/blocks.h"
#include "simd/loop.h"

// Turns a lane function on half or float into a StridedFunction.
namespace hostcore::simd::HOSTCORE_ISA {

// A vector from `at` bytes into endless copies of one block.
inline Floats load_from_copies(const std::uint8_t* block, [[maybe_unused]] std::size_t at) {
#if defined(__AVX512F__)
  return _mm512_broadcast_f32x8(_mm256_loadu_ps(reinterpret_cast<const float*>(block)));
#else
  return load<float>(block + at % kBlockBytes);
#endif
}

template <class T, bool kSrc1IsOneBlock, auto kLaneFunction>
[[gnu::flatten]] void run_strided(const StridedWork& given) {
  constexpr std::size_t kStepBytes = kStep * sizeof(T);
  StridedWork work = given;
  const Floats scalar(Lanes<T>::from_bits(work.scalar));
  const std::size_t end = work.lanes * sizeof(T);
  NanWatch nans;
  for (std::size_t left = work.repeats; left != 0; --left, work.advance()) {
    alignas(64) std::uint8_t copies[kStepBytes < kBlockBytes ? kBlockBytes : kStepBytes];
    if constexpr (kSrc1IsOneBlock) {
#pragma GCC unroll 2
      for (std::size_t at = 0; at < sizeof(copies); at += kVectorBytes)
        store(copies + at, load_from_copies(work.src1, at));
    }
    const auto run_step = [&](std::size_t at) {
      const std::size_t in_copies = kStepBytes < kBlockBytes ? at % kBlockBytes : 0;
      const auto first = Lanes<T>::read(work.src0 + at);
      const auto second = Lanes<T>::read(kSrc1IsOneBlock ? copies + in_copies : work.src1 + at);
      auto result = Lanes<T>::read(work.dst + at);
#pragma GCC unroll 2
      for (std::size_t i = 0; i < result.kVectors; ++i) {
        result.part[i] = kLaneFunction(
            Operands<T, T>{first.part[i], second.part[i], scalar, result.part[i], work.scalar});
      }
      nans.see(result.part[0], result.part[1]);
      Lanes<T>::write(work.dst + at, result, false);
    };
    if (kVectorBytes > 16 && sizeof(T) == 4 && end == kRepeatBytes) {
#pragma GCC unroll 4
      for (std::size_t at = 0; at < kRepeatBytes; at += kStepBytes) run_step(at);
    } else {
      for (std::size_t at = 0; at < end; at += kStepBytes) run_step(at);
    }
  }
  if (!nans.saw_any()) [[likely]]
    return;
  for (std::size_t i = 0; i < given.repeats; ++i)
    make_nans_canonical<T>(given.dst + i * given.dst_pitch, given.lanes);
}

template <class T, bool kHasSrc1, auto kLaneFunction>
inline constexpr StridedLoops kStridedLoops{
    kStep, &run_strided<T, false, kLaneFunction>,
    kHasSrc1 ? &run_strided<T, kHasSrc1, kLaneFunction> : nullptr};

}  // namespace hostcore::simd::HOSTCORE_ISA
