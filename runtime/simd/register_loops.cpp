#include "hostcore/detail/register_loops.h"

#include <functional>

#include "simd/widened.h"

namespace hostcore::simd::HOSTCORE_ISA {
namespace {

using detail::kRegisterBytes;
using std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t;

void copy(uint8_t* to, const uint8_t* from) {
#pragma GCC unroll 16
  for (std::size_t at = 0; at < kRegisterBytes; at += kVectorBytes)
    store(to + at, load<std::int32_t>(from + at));
}

// The lengths are constants, so the compiler makes straight vector code of these two.
template <class Narrow, class Wide>
void spread(uint8_t* __restrict to, const uint8_t* __restrict from, uint32_t shift) {
  auto* lanes = reinterpret_cast<Wide*>(to);
  const auto* dense = reinterpret_cast<const Narrow*>(from);
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kRegisterBytes / sizeof(Wide); ++i)
    lanes[i] = static_cast<Wide>(Wide{dense[i]} << shift);
}

template <class Narrow, class Wide>
void pack(uint8_t* __restrict to, const uint8_t* __restrict from, uint32_t shift) {
  auto* dense = reinterpret_cast<Narrow*>(to);
  const auto* lanes = reinterpret_cast<const Wide*>(from);
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kRegisterBytes / sizeof(Wide); ++i)
    dense[i] = static_cast<Narrow>(lanes[i] >> shift);
}

// Stores step(offset) for each two vectors of a register.
template <class Step>
void write_floats(uint8_t* to, Step step) {
  NanWatch nans;
#pragma GCC unroll 8
  for (std::size_t at = 0; at < kRegisterBytes; at += 2 * kVectorBytes) {
    const FloatPair result = step(at);
    nans.see(result.low, result.high);
    store(to + at, result.low);
    store(to + at + kVectorBytes, result.high);
  }
  if (nans.saw_any()) [[unlikely]]
    make_nans_canonical<float>(to, kRegisterBytes / sizeof(float));
}

template <class Operator>
[[gnu::flatten]] void on_floats(uint8_t* to, const uint8_t* a, const uint8_t* b) {
  const auto one = [&](std::size_t at) {
    return Operator()(load<float>(a + at), load<float>(b + at));
  };
  write_floats(to, [&](std::size_t at) { return FloatPair{one(at), one(at + kVectorBytes)}; });
}

[[gnu::flatten]] void floats_of_halves(uint8_t* to, const uint8_t* from, uint32_t shift) {
  const auto one = [&](std::size_t at) {
    return load<std::int32_t>(from + at) << static_cast<int>(16 - shift) >> 16;
  };
  write_floats(to, [&](std::size_t at) {
    uint8_t dense[kVectorBytes];
    store(dense, narrow_to_shorts(one(at), one(at + kVectorBytes)));
    return load_halves(dense);
  });
}

[[gnu::flatten]] void halves_of_floats(uint8_t* to, const uint8_t* from, uint32_t shift) {
  const auto placed = [&](Ints half) { return (half & Ints(0xFFFF)) << static_cast<int>(shift); };
#pragma GCC unroll 8
  for (std::size_t at = 0; at < kRegisterBytes; at += 2 * kVectorBytes) {
    const auto halves = widen_shorts(bits_as<std::int16_t>(to_halves(
        {canonical(load<float>(from + at)), canonical(load<float>(from + at + kVectorBytes))})));
    store(to + at, placed(halves.part[0]));
    store(to + at + kVectorBytes, placed(halves.part[1]));
  }
}

}  // namespace

const detail::RegisterLoops& register_loops() {
  static constexpr detail::RegisterLoops kLoops{
      copy,
      {spread<uint8_t, uint16_t>, spread<uint16_t, uint32_t>, spread<uint32_t, uint64_t>,
       spread<uint8_t, uint32_t>},
      {pack<uint8_t, uint16_t>, pack<uint16_t, uint32_t>, pack<uint32_t, uint64_t>,
       pack<uint8_t, uint32_t>},
      floats_of_halves,
      halves_of_floats,
      {on_floats<std::plus<>>, on_floats<std::minus<>>, on_floats<std::multiplies<>>}};
  return kLoops;
}

}  // namespace hostcore::simd::HOSTCORE_ISA
