#include "simd/bit_loops.h"

#include "hostcore/blocks.h"
#include "simd/loop.h"

namespace hostcore::simd::HOSTCORE_ISA {
namespace {

using detail::Relation;

template <class T>
std::uint32_t to_bits(xsimd::batch_bool<T> lanes) {
#if defined(__AVX512F__)
  return static_cast<std::uint16_t>(lanes.data);
#elif defined(__AVX2__)
  return _mm256_movemask_ps(reinterpret_cast<__m256>(lanes.data));
#elif defined(__aarch64__)
  return vaddvq_u32(vandq_u32(lanes.data, uint32x4_t{1, 2, 4, 8}));
#else
  return _mm_movemask_ps(reinterpret_cast<__m128>(lanes.data));
#endif
}

template <class T, Relation kRelation>
[[gnu::flatten]] void compare_as(std::uint8_t* bits, BitSource a, BitSource b, std::size_t repeats,
                                 std::uint32_t flip) {
  const auto holds = [](auto x, auto y) {
    return to_bits(kRelation == Relation::Less    ? x < y
                   : kRelation == Relation::Equal ? x == y
                                                  : x <= y);
  };
  for (; repeats != 0; --repeats) {
#pragma GCC unroll 4
    for (std::size_t at = 0; at < kRepeatBytes; at += kStep * sizeof(T), bits += kStep / 8) {
      const auto x = Lanes<T>::read(a.data + at);
      const auto y = Lanes<T>::read(b.data + at);
      const std::uint32_t result =
          (holds(x.part[0], y.part[0]) | holds(x.part[1], y.part[1]) << Floats::size) ^ flip;
      std::memcpy(bits, &result, kStep / 8);
    }
    a.data += a.advances ? kRepeatBytes : 0;
    b.data += b.advances ? kRepeatBytes : 0;
  }
}

template <class T>
void compare_as(std::uint8_t* bits, BitSource a, BitSource b, std::size_t repeats,
                Relation relation) {
  using enum Relation;
  const bool swapped = relation == Greater || relation == GreaterOrEqual;
  const auto loop = relation == Less || relation == Greater     ? compare_as<T, Less>
                    : relation == Equal || relation == NotEqual ? compare_as<T, Equal>
                                                                : compare_as<T, LessOrEqual>;
  loop(bits, swapped ? b : a, swapped ? a : b, repeats, relation == NotEqual ? ~0U : 0U);
}

// Lane i follows bit i.
template <class T>
Vector<T> pick(std::uint32_t bits, Vector<T> a, Vector<T> b) {
#if defined(__AVX512F__)
  return sizeof(T) == 2 ? _mm512_mask_blend_epi16(bits, b.data, a.data)
                        : _mm512_mask_blend_epi32(static_cast<__mmask16>(bits), b.data, a.data);
#else
  static constexpr T kWeights[] = {1,   2,   4,    8,    16,   32,   64,    128,
                                   256, 512, 1024, 2048, 4096, 8192, 16384, -32768};
  const Vector<T> weights = load<T>(reinterpret_cast<const std::uint8_t*>(kWeights));
  return xsimd::select((Vector<T>(static_cast<T>(bits)) & weights) == weights, a, b);
#endif
}

template <class T>
[[gnu::flatten]] void select_as(std::uint8_t* dst, BitSource bits, const std::uint8_t* a,
                                BitSource b, std::size_t repeats) {
  constexpr std::size_t kLanes = kRepeatBytes / sizeof(T);
  for (; repeats != 0; --repeats, dst += kRepeatBytes, a += kRepeatBytes) {
#pragma GCC unroll 8
    for (std::size_t lane = 0; lane < kLanes; lane += Vector<T>::size) {
      std::uint32_t some = 0;
      std::memcpy(&some, bits.data + lane / 8, (Vector<T>::size + 7) / 8);
      const std::size_t at = lane * sizeof(T);
      store(dst + at, pick(some >> lane % 8, load<T>(a + at), load<T>(b.data + at)));
    }
    bits.data += bits.advances ? kLanes / 8 : 0;
    b.data += b.advances ? kRepeatBytes : 0;
  }
}

}  // namespace

void compare_lanes(std::uint8_t* bits, BitSource a, BitSource b, std::size_t repeats, DType type,
                   Relation relation) {
  if (type == DType::Float16) return compare_as<Half>(bits, a, b, repeats, relation);
  if (type == DType::Float32) return compare_as<float>(bits, a, b, repeats, relation);
  compare_as<std::int32_t>(bits, a, b, repeats, relation);
}

void select_lanes(std::uint8_t* dst, BitSource bits, const std::uint8_t* a, BitSource b,
                  std::size_t repeats, std::uint32_t lane_bits) {
  if (lane_bits == 16) return select_as<std::int16_t>(dst, bits, a, b, repeats);
  select_as<std::int32_t>(dst, bits, a, b, repeats);
}

}  // namespace hostcore::simd::HOSTCORE_ISA
