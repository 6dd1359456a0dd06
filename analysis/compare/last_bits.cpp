#include "compare/last_bits.h"

#include <algorithm>
#include <limits>

#include "tensors/element.h"

namespace hostcore::tools {
namespace {

// Every supported processor has 128-bit vectors. A comparison gives -1 in each lane where it holds.
using Ints = std::int32_t __attribute__((vector_size(16)));
using Floats = float __attribute__((vector_size(16)));
using Shorts = std::int16_t __attribute__((vector_size(16)));

struct Limits {
  std::int32_t ulps = kLastBitsUlps;
  float absolute = std::numeric_limits<float>::infinity();
  float relative = 0;
  float floor = 0;
};

Limits limits_of(const Judge& judge) {
  // Leaves close calls to the judge, which works in double.
  constexpr double kMargin = 0.999;
  const auto below = [](double limit) {
    return static_cast<float>(limit < 1e-30 ? 0 : std::min(limit, 1e30) * kMargin);
  };
  const Criterion& criterion = judge.criterion;
  switch (criterion.kind) {
    case Criterion::Kind::Exact:
      return {.ulps = 0};
    case Criterion::Kind::Ulp:
      return {.ulps = static_cast<std::int32_t>(
                  std::min<std::uint64_t>(criterion.ulps, kLastBitsUlps))};
    case Criterion::Kind::Tolerance:
      return {.absolute = below(criterion.atol), .relative = below(criterion.rtol)};
    default:
      return {.absolute = below(judge.vendor_limit * kVendorFloor),
              .relative = below(judge.vendor_limit),
              .floor = static_cast<float>(kVendorFloor)};
  }
}

template <class Vector>
Vector load(const std::uint8_t* data) {
  Vector words;
  std::memcpy(&words, data, sizeof words);
  return words;
}

template <class Vector>
std::uint32_t sum(Vector lanes) {
  std::uint32_t total = 0;
  for (std::size_t i = 0; i < sizeof lanes / sizeof lanes[0]; ++i) total += lanes[i];
  return total;
}

template <class Vector>
bool any(Vector lanes) {
  const auto words = __builtin_bit_cast(Ints, lanes);
  return (words[0] | words[1] | words[2] | words[3]) != 0;
}

// Fills in the counts, from the bits alone. False when the block is not one for this loop.
template <DType kType>
bool count_ulps(const Limits& limits, const std::uint8_t* actual, const std::uint8_t* expected,
                LastBits& result) {
  using Word = std::conditional_t<kType == DType::Float32, std::int32_t, std::int16_t>;
  using Words = std::conditional_t<kType == DType::Float32, Ints, Shorts>;
  constexpr auto kMagnitude = static_cast<Word>(sign_bit(kType) - 1);
  constexpr auto kUlps = static_cast<Word>(kLastBitsUlps);
  constexpr auto kGreatest = static_cast<Word>(greatest_bits(kType) - kLastBitsUlps);
  // Below this, an error is zero or subnormal as a float, and too coarse to set against a limit.
  constexpr Word kLeast = kType == DType::Float16 ? 1 : 27 << fraction_bits(kType);
  const auto allowed = static_cast<Word>(limits.ulps);
  Words signs{}, unfit{}, same{}, one{}, three{}, larger{}, even{};
  for (std::uint64_t at = 0; at < bytes_of(kType, kLastBitsBlock); at += sizeof(Words)) {
    const auto a_bits = load<Words>(actual + at), e_bits = load<Words>(expected + at);
    const Words e = e_bits & kMagnitude;
    const Words step = (a_bits & kMagnitude) - e;
    const Words negative = step < 0;
    const Words ulps = (step ^ negative) - negative;
    signs |= a_bits ^ e_bits;
    unfit |= (ulps > kUlps) | (e > kGreatest) | ((e < kLeast) & ulps);
    same -= ulps == 0;
    one -= ulps == 1;
    three -= ulps == 3;
    larger -= step > allowed;
    even += (ulps == 1) & ~e & 1;
  }
  if (any(unfit | (signs < 0))) return false;

  result.differing = static_cast<std::uint32_t>(kLastBitsBlock) - sum(same);
  result.one_ulp = sum(one);
  const std::uint32_t beyond[] = {result.differing, result.differing - result.one_ulp, sum(three),
                                  0};
  while (beyond[result.most_ulps] != 0) ++result.most_ulps;
  result.wrong = beyond[allowed];
  result.wrong_and_larger = sum(larger);
  result.wrong_by_one = allowed == 0 ? result.one_ulp : 0;
  result.wrong_by_one_from_even = allowed == 0 ? sum(even) : 0;
  return true;
}

// Fills in the errors of finite pairs of like sign. False when one comes near the tolerance.
template <DType kType>
bool measure_errors(const Limits& limits, const std::uint8_t* actual, const std::uint8_t* expected,
                    LastBits& result) {
  Ints too_large{};
  Floats most_absolute{}, most_relative{}, relative_sum{};
  const auto add = [&](Ints a_bits, Ints e_bits) __attribute__((always_inline)) {
    // Every format becomes a float's magnitude by moving its bits, and for half by a scale as well.
    const auto magnitude = [](Ints bits) {
      if (kType == DType::Float16)
        return __builtin_bit_cast(Floats, (bits & 0x7FFF0000) >> 3) * 0x1p112F;
      return __builtin_bit_cast(Floats, bits & (kType == DType::Float32 ? 0x7FFFFFFF : 0x7FFF0000));
    };
    const Floats scale = magnitude(e_bits);
    const auto absolute = __builtin_bit_cast(
        Floats, __builtin_bit_cast(Ints, magnitude(a_bits) - scale) & 0x7FFFFFFF);
    const Floats relative = absolute / (scale + limits.floor);
    too_large |= absolute > limits.absolute + limits.relative * scale;
    most_absolute = absolute > most_absolute ? absolute : most_absolute;
    most_relative = relative > most_relative ? relative : most_relative;  // passes over 0 / 0
    relative_sum += relative;
  };
  for (std::uint64_t at = 0; at < bytes_of(kType, kLastBitsBlock); at += sizeof(Ints)) {
    const auto a_bits = load<Ints>(actual + at), e_bits = load<Ints>(expected + at);
    add(a_bits, e_bits);
    if (kType != DType::Float32) add(a_bits << 16, e_bits << 16);
  }
  const auto most = [](Floats lanes) { return std::max({lanes[0], lanes[1], lanes[2], lanes[3]}); };
  result.most_absolute = most(most_absolute);
  result.most_relative = most(most_relative);
  if (limits.floor != 0)
    result.relative_sum = relative_sum[0] + relative_sum[1] + relative_sum[2] + relative_sum[3];
  return !any(too_large);
}

template <DType kType>
std::optional<LastBits> measure(const Limits& limits, const std::uint8_t* actual,
                                const std::uint8_t* expected) {
  LastBits result;
  const bool fits = count_ulps<kType>(limits, actual, expected, result) &&
                    measure_errors<kType>(limits, actual, expected, result);
  return fits ? std::optional(result) : std::nullopt;
}

}  // namespace

std::optional<LastBits> measure_last_bits(const Judge& judge, const std::uint8_t* actual,
                                          const std::uint8_t* expected) {
  if (judge.actual_type != judge.expected_type) return std::nullopt;
  switch (judge.actual_type) {
    case DType::Float16:
      return measure<DType::Float16>(limits_of(judge), actual, expected);
    case DType::BFloat16:
      return measure<DType::BFloat16>(limits_of(judge), actual, expected);
    case DType::Float32:
      return measure<DType::Float32>(limits_of(judge), actual, expected);
    default:
      return std::nullopt;
  }
}

}  // namespace hostcore::tools
