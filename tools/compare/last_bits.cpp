#include "compare/last_bits.h"

#include <algorithm>
#include <limits>

#include "tensors/element.h"

namespace hostcore::tools {
namespace {

// Every supported processor has 128-bit vectors. A comparison gives -1 in each lane where it holds.
constexpr int kLanes = 4;
using Ints = std::int32_t __attribute__((vector_size(16)));
using Floats = float __attribute__((vector_size(16)));
using Shorts = std::uint16_t __attribute__((vector_size(8)));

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

template <DType kType>
Ints load(const std::uint8_t* data) {
  std::conditional_t<kType == DType::Float32, Ints, Shorts> words;
  std::memcpy(&words, data, sizeof words);
  return __builtin_convertvector(words, Ints);
}

// For finite magnitudes.
template <DType kType>
Floats to_floats(Ints magnitude) {
  const auto shifted = __builtin_bit_cast(Floats, magnitude << (23 - fraction_bits(kType)));
  return kType == DType::Float16 ? shifted * 0x1p112F : shifted;
}

template <DType kType>
std::optional<LastBits> measure(const Limits& limits, const std::uint8_t* actual,
                                const std::uint8_t* expected) {
  constexpr auto kMagnitude = static_cast<std::int32_t>(sign_bit(kType) - 1);
  constexpr auto kUlps = static_cast<std::int32_t>(kLastBitsUlps);
  constexpr auto kGreatest = static_cast<std::int32_t>(greatest_bits(kType)) - kUlps;
  Ints unfit{}, same{}, one{}, three{}, wrong{}, larger{}, even{};
  Floats most_absolute{}, most_relative{}, relative_sum{};
  for (std::uint64_t i = 0; i < kLastBitsBlock; i += kLanes) {
    const Ints a_bits = load<kType>(actual + bytes_of(kType, i));
    const Ints e_bits = load<kType>(expected + bytes_of(kType, i));
    const Ints a = a_bits & kMagnitude, e = e_bits & kMagnitude;
    const Ints negative = (a - e) >> 31;
    const Ints ulps = ((a - e) ^ negative) - negative;
    const Floats scale = to_floats<kType>(e);
    const auto absolute = __builtin_bit_cast(
        Floats, __builtin_bit_cast(Ints, to_floats<kType>(a) - scale) & 0x7FFFFFFF);
    const Floats relative = absolute / (scale + limits.floor);
    unfit |= ((a_bits ^ e_bits) & ~kMagnitude) | (ulps > kUlps) | (e > kGreatest) | ((e == 0) & a) |
             (absolute > limits.absolute + limits.relative * scale);
    const Ints is_wrong = ulps > limits.ulps;
    same -= ulps == 0;
    one -= ulps == 1;
    three -= ulps == 3;
    wrong -= is_wrong;
    larger -= is_wrong & ~negative;
    even += (ulps == 1) & ~e & 1;
    most_absolute = absolute > most_absolute ? absolute : most_absolute;
    most_relative = relative > most_relative ? relative : most_relative;  // passes over 0 / 0
    relative_sum += relative;
  }
  if ((unfit[0] | unfit[1] | unfit[2] | unfit[3]) != 0) return std::nullopt;

  const auto sum = [](Ints lanes) {
    return static_cast<std::uint32_t>(lanes[0] + lanes[1] + lanes[2] + lanes[3]);
  };
  const auto most = [](Floats lanes) { return std::max({lanes[0], lanes[1], lanes[2], lanes[3]}); };
  const auto differing = static_cast<std::uint32_t>(kLastBitsBlock) - sum(same);
  return LastBits{.differing = differing,
                  .one_ulp = sum(one),
                  .most_ulps = sum(three) != 0        ? 3
                               : differing > sum(one) ? 2
                                                      : std::min(differing, 1U),
                  .wrong = sum(wrong),
                  .wrong_and_larger = sum(larger),
                  .wrong_by_one = limits.ulps == 0 ? sum(one) : 0,
                  .wrong_by_one_from_even = limits.ulps == 0 ? sum(even) : 0,
                  .most_absolute = most(most_absolute),
                  .most_relative = most(most_relative),
                  .relative_sum = limits.floor == 0 ? 0
                                                    : relative_sum[0] + relative_sum[1] +
                                                          relative_sum[2] + relative_sum[3]};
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
