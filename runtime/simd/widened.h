#pragma once

#include "simd/loop.h"

// Elements that become 32-bit lanes, for operations between types of different widths.
namespace hostcore::simd::HOSTCORE_ISA {

// One step of lanes, as the loop holds them and packed into one vector or half of one. Narrowing to
// shorts saturates; for bytes the values have to fit.
#if defined(__AVX512F__)

inline StepOfLanes<std::int32_t> widen_shorts(Shorts value) {
  return {_mm512_cvtepi16_epi32(_mm512_castsi512_si256(value)),
          _mm512_cvtepi16_epi32(_mm512_extracti64x4_epi64(value, 1))};
}
inline Shorts narrow_to_shorts(Ints low, Ints high) {
  return _mm512_inserti64x4(_mm512_castsi256_si512(_mm512_cvtsepi32_epi16(low)),
                            _mm512_cvtsepi32_epi16(high), 1);
}
inline Shorts load_signed_bytes(const std::uint8_t* from) {
  return _mm512_cvtepi8_epi16(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)));
}
inline void store_low_bytes(std::uint8_t* to, Shorts value) {
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), _mm512_cvtepi16_epi8(value));
}

#elif defined(__AVX2__)

inline StepOfLanes<std::int32_t> widen_shorts(Shorts value) {
  return {_mm256_cvtepi16_epi32(_mm256_castsi256_si128(value)),
          _mm256_cvtepi16_epi32(_mm256_extracti128_si256(value, 1))};
}
inline Shorts narrow_to_shorts(Ints low, Ints high) {
  return _mm256_permute4x64_epi64(_mm256_packs_epi32(low, high), 0xD8);
}
inline Shorts load_signed_bytes(const std::uint8_t* from) {
  return _mm256_cvtepi8_epi16(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
}
inline void store_low_bytes(std::uint8_t* to, Shorts value) {
  const __m256i low = value & Shorts(0xFF);
  _mm_storeu_si128(reinterpret_cast<__m128i*>(to),
                   _mm_packus_epi16(_mm256_castsi256_si128(low), _mm256_extracti128_si256(low, 1)));
}

#elif defined(__aarch64__)

inline StepOfLanes<std::int32_t> widen_shorts(Shorts value) {
  return {vmovl_s16(vget_low_s16(value)), vmovl_high_s16(value)};
}
inline Shorts narrow_to_shorts(Ints low, Ints high) {
  return vqmovn_high_s32(vqmovn_s32(low), high);
}
inline Shorts load_signed_bytes(const std::uint8_t* from) {
  return vmovl_s8(vreinterpret_s8_u8(vld1_u8(from)));
}
inline void store_low_bytes(std::uint8_t* to, Shorts value) {
  vst1_u8(to, vreinterpret_u8_s8(vmovn_s16(value)));
}

#else

inline StepOfLanes<std::int32_t> widen_shorts(Shorts value) {
  return {_mm_srai_epi32(_mm_unpacklo_epi16(value, value), 16),
          _mm_srai_epi32(_mm_unpackhi_epi16(value, value), 16)};
}
inline Shorts narrow_to_shorts(Ints low, Ints high) { return _mm_packs_epi32(low, high); }
inline Shorts load_signed_bytes(const std::uint8_t* from) {
  const __m128i bytes = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(from));
  return _mm_srai_epi16(_mm_unpacklo_epi8(bytes, bytes), 8);
}
inline void store_low_bytes(std::uint8_t* to, Shorts value) {
  const __m128i low = value & Shorts(0xFF);
  _mm_storel_epi64(reinterpret_cast<__m128i*>(to), _mm_packus_epi16(low, low));
}

#endif

// An integer of 4 to 16 bits. Writing saturates.
template <class T>
struct Widened {};

template <class T>
struct Lanes<Widened<T>> {
  using Lane = std::int32_t;
  static constexpr DType kType = dtype_of<T>;
  static constexpr int kLeast = kType == DType::UInt8 ? 0 : -(1 << (bits_of(kType) - 1));
  static constexpr int kMost = kLeast + (1 << bits_of(kType)) - 1;

  static Lane from_bits(std::uint64_t bits) { return static_cast<Lane>(bits); }

  static StepOfLanes<Lane> read(const std::uint8_t* from) {
    if constexpr (kType == DType::Int16) {
      return widen_shorts(load<std::int16_t>(from));
    } else if constexpr (kType == DType::Int8) {
      return widen_shorts(load_signed_bytes(from));
    } else if constexpr (kType == DType::UInt8) {
      return widen_shorts(load_signed_bytes(from) & Shorts(0xFF));
    } else {
      std::uint8_t padded[kStep] = {};
      std::memcpy(padded, from, kStep / 2);
      // Each byte gets 32 bits, and then each of its nibbles the top of 16.
      const Ints pairs = widen_shorts(load_signed_bytes(padded)).part[0];
      const Ints spread = ((pairs & Ints(0x0F)) << 12) | ((pairs & Ints(0xF0)) << 24);
      return widen_shorts(from_native<std::int16_t>(native<std::int16_t>(spread) >> 12));
    }
  }

  static void write(std::uint8_t* to, StepOfLanes<Lane> step, bool stream) {
    const Shorts shorts = narrow_to_shorts(step.part[0], step.part[1]);
    if constexpr (kType == DType::Int16) {
      store(to, shorts, stream);
    } else {
      const Shorts fitted = xsimd::min(xsimd::max(shorts, Shorts(kLeast)), Shorts(kMost));
      if constexpr (kType == DType::Int4) {
        const Ints two = bits_as<int>(fitted);
        const Ints pairs = (two & Ints(0x0F)) | ((two >> 12) & Ints(0xF0));
        std::uint8_t padded[kStep];
        store_low_bytes(padded, narrow_to_shorts(pairs, pairs));
        std::memcpy(to, padded, kStep / 2);
      } else {
        store_low_bytes(to, fitted);
      }
    }
  }
};

template <>
struct Lanes<BFloat16> {
  using Lane = float;
  static constexpr DType kType = DType::BFloat16;

  static Lane from_bits(std::uint64_t bits) {
    return __builtin_bit_cast(float, static_cast<std::uint32_t>(bits << 16));
  }
  static StepOfLanes<Lane> read(const std::uint8_t* from) {
    return {load_bfloats(from), load_bfloats(from + kVectorBytes / 2)};
  }
  static void write(std::uint8_t* to, StepOfLanes<Lane> step, bool stream) {
    NanWatch nans;
    nans.see(step.part[0], step.part[1]);
    if (nans.saw_any()) [[unlikely]]
      step = {canonical(step.part[0]), canonical(step.part[1])};
    store(to, narrow_to_shorts(nearest_bfloats(step.part[0]), nearest_bfloats(step.part[1])),
          stream);
  }
};

// Ties go to even, what is out of range saturates, and NaN gives 0.
inline Ints saturate_to_int(Floats value) {
  const Floats number = choose(xsimd::isnan(value), Floats(0.0F), value);
  return choose(number >= Floats(0x1p31F), Ints(INT32_MAX),
                nearest_int(clamp(number, -0x1p31F, 0x1.fffffep30F)));
}

// The same, for a result that is saturated again when written.
inline Ints saturate_to_narrow(Floats value) {
  return nearest_int(clamp(choose(xsimd::isnan(value), Floats(0.0F), value), -65536.0F, 65536.0F));
}

}  // namespace hostcore::simd::HOSTCORE_ISA
