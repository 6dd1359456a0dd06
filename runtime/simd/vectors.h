#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <xsimd/xsimd.hpp>

// The vector types of the instruction set being compiled, and what xsimd lacks or spells
// differently from one version to the next.
namespace hostcore::simd::HOSTCORE_ISA {

template <class T>
using Vector = xsimd::batch<T>;
using Floats = Vector<float>;
using Ints = Vector<std::int32_t>;
using Words = Vector<std::uint32_t>;

inline constexpr std::size_t kVectorBytes = Floats::size * sizeof(float);

template <class To, class From>
inline Vector<To> bits_as(Vector<From> value) {
  using Register = typename Vector<To>::register_type;
  return Vector<To>(reinterpret_cast<Register>(value.data));
}

template <class T>
inline Vector<T> load(const std::uint8_t* from) {
  return Vector<T>::load_unaligned(reinterpret_cast<const T*>(from));
}

// With `stream`, `to` is aligned and the store bypasses the cache. NEON has no such store.
template <class T>
inline void store(std::uint8_t* to, Vector<T> value, [[maybe_unused]] bool stream = false) {
#if defined(__AVX512F__)
  if (stream) return _mm512_stream_si512(reinterpret_cast<__m512i*>(to), bits_as<int>(value));
#elif defined(__AVX2__)
  if (stream) return _mm256_stream_si256(reinterpret_cast<__m256i*>(to), bits_as<int>(value));
#elif defined(__SSE2__)
  if (stream) return _mm_stream_si128(reinterpret_cast<__m128i*>(to), bits_as<int>(value));
#endif
  value.store_unaligned(reinterpret_cast<T*>(to));
}

// Which NaN an operation gives differs between instruction sets, so every result gets this one.
inline Floats canonical(Floats value) {
  return xsimd::select(xsimd::isnan(value), bits_as<float>(Ints(0x7FC00000)), value);
}

inline Floats sign_of(Floats value) { return value & bits_as<float>(Words(0x80000000U)); }

// xsimd::ceil loses the sign of a zero result on SSE2 and NEON.
inline Floats round_up_to_integer(Floats value) {
#if defined(__AVX2__)
  return xsimd::ceil(value);
#else
  return xsimd::ceil(value) | sign_of(value);
#endif
}

}  // namespace hostcore::simd::HOSTCORE_ISA
