#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "simd/exact_xsimd.h"

// The vector types of the instruction set being compiled, and what xsimd lacks or spells
// differently from one version to the next.
namespace hostcore::simd::HOSTCORE_ISA {

template <class T>
using Vector = xsimd::batch<T>;
using Floats = Vector<float>;
using Shorts = Vector<std::int16_t>;
using Ints = Vector<std::int32_t>;
using Words = Vector<std::uint32_t>;

inline constexpr std::size_t kVectorBytes = Floats::size * sizeof(float);

template <class To, class From>
inline Vector<To> bits_as(Vector<From> value) {
  using Register = typename Vector<To>::register_type;
  return Vector<To>(reinterpret_cast<Register>(value.data));
}

// The compiler's own vector types, whose operators cover every lane type on every instruction set.
template <class T>
struct NativeOf {
  typedef T Type __attribute__((vector_size(kVectorBytes)));
};
template <class T>
using Native = typename NativeOf<T>::Type;

template <class To, class From>
inline Native<To> native(Vector<From> value) {
  return reinterpret_cast<Native<To>>(value.data);
}

template <class To, class AnyNative>
inline Vector<To> from_native(AnyNative value) {
  return Vector<To>(reinterpret_cast<typename Vector<To>::register_type>(value));
}

// As xsimd::select, but the condition may come from any lanes of the same width.
template <class Compared, class T>
inline Vector<T> choose(xsimd::batch_bool<Compared> condition, Vector<T> yes, Vector<T> no) {
  return bits_as<T>(xsimd::select(condition, bits_as<Compared>(yes), bits_as<Compared>(no)));
}

template <class T>
inline Vector<T> load(const std::uint8_t* from) {
  return Vector<T>::load_unaligned(reinterpret_cast<const T*>(from));
}

template <class T>
inline T element(const std::uint8_t* from, std::size_t index = 0) {
  T value;
  std::memcpy(&value, from + index * sizeof(T), sizeof(T));
  return value;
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

// Notes whether any lane was NaN, at two instructions for two vectors.
class NanWatch {
 public:
#if defined(__AVX512F__)
  void see(Floats a, Floats b) { seen_ = _kor_mask16(seen_, _mm512_cmpunord_ps_mask(a, b)); }
  bool saw_any() const { return seen_ != 0; }
  // Puts a NaN in each lane that had one.
  Floats mark(Floats value) const { return _mm512_mask_mov_ps(value, seen_, _mm512_set1_ps(NAN)); }

 private:
  __mmask16 seen_ = 0;
#else
#if defined(__AVX2__)
  void see(Floats a, Floats b) { seen_ = _mm256_or_ps(seen_, _mm256_cmp_ps(a, b, _CMP_UNORD_Q)); }
#elif defined(__aarch64__)
  void see(Floats a, Floats b) { seen_ = vmaxq_f32(seen_, vmaxq_f32(a, b)); }
#else
  void see(Floats a, Floats b) { seen_ = _mm_or_ps(seen_, _mm_cmpunord_ps(a, b)); }
#endif
  bool saw_any() const { return xsimd::any(xsimd::isnan(seen_)); }
#if defined(__aarch64__)
  Floats mark(Floats value) const { return choose(xsimd::isnan(seen_), seen_, value); }
#else
  Floats mark(Floats value) const { return value | seen_; }
#endif

 private:
  Floats seen_ = Floats(0.0F);  // a lane turns into NaN, and stays so
#endif
};

}  // namespace hostcore::simd::HOSTCORE_ISA
