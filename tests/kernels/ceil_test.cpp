#include <algorithm>
#include <bit>
#include <cmath>

#include "hostcore/c_api.h"
#include "hostcore/elementwise.h"
#include "support/kernel_test.h"

namespace hostcore::testing {
namespace {

std::uint32_t expected_ceil_bits(std::uint32_t bits) {
  const auto value = std::bit_cast<float>(bits);
  return std::isnan(value) ? 0x7FC00000U : std::bit_cast<std::uint32_t>(std::ceil(value));
}

void expect_ceil_of_floats(const std::vector<std::uint32_t>& bits) {
  std::vector<std::uint32_t> expected(bits.size());
  std::transform(bits.begin(), bits.end(), expected.begin(), expected_ceil_bits);
  std::vector<std::uint32_t> actual(bits.size());
  for (const Isa isa : available_isas()) {
    ASSERT_TRUE(
        succeeded(ceil(DType::Float32, bits.data(), actual.data(), bits.size(), {}, {.isa = isa})));
    if (std::memcmp(actual.data(), expected.data(), bits.size() * 4) == 0) continue;
    const auto at =
        std::mismatch(actual.begin(), actual.end(), expected.begin()).first - actual.begin();
    FAIL() << name_of(isa) << std::hex << ": ceil of " << bits[at] << " is " << actual[at]
           << ", not " << expected[at];
  }
}

TEST(Ceil, MatchesTheDocumentedExample) {
  const std::vector<float> x{-1.1F, 0, 0.9F, 1.9F, 2.9F, 3.9F, 4.9F, 5.9F, -3.9F};
  std::vector<float> y(x.size());
  ASSERT_TRUE(succeeded(ceil(x.data(), y.data(), x.size())));
  EXPECT_EQ(y, (std::vector<float>{-1, 0, 1, 2, 3, 4, 5, 6, -3}));
}

TEST(Ceil, KeepsSignedZerosAndHandlesSpecialFloats) {
  std::vector<std::uint32_t> bits;
  // Zero, subnormals, a half, the last fractions, 2^31, the largest, infinity and NaNs.
  for (const std::uint32_t magnitude :
       {0x0U, 0x1U, 0x007FFFFFU, 0x3F000000U, 0x3F7FFFFFU, 0x4AFFFFFFU, 0x4B000000U, 0x4F000000U,
        0x7F7FFFFFU, 0x7F800000U, 0x7F800001U, 0x7FFFFFFFU}) {
    bits.insert(bits.end(), {magnitude, magnitude | 0x80000000U});
  }
  expect_ceil_of_floats(bits);
}

// Decodes by the IEEE 754 formula, apart from the library's own conversions.
double value_of_half(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const double magnitude = exponent == 0   ? std::ldexp(fraction, -24)
                           : exponent < 31 ? std::ldexp(1024 + fraction, exponent - 25)
                           : fraction == 0 ? INFINITY
                                           : NAN;
  return bits >= 0x8000 ? -magnitude : magnitude;
}

TEST(Ceil, IsRightForEveryHalfOnEveryIsaAndChip) {
  std::vector<std::uint16_t> x(65536), y(65536);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = static_cast<std::uint16_t>(i);
  for (const Isa isa : available_isas()) {
    for (const char* name : {"910B1", "950", "310P"}) {
      const Chip& chip = find_chip(name);
      ASSERT_TRUE(succeeded(ceil(DType::Float16, x.data(), y.data(), x.size(),
                                 {.chip = &chip, .scratch_bytes = 544}, {.isa = isa})));
      for (const std::uint16_t bits : x) {
        double expected = std::ceil(value_of_half(bits));
        if (chip.always_saturates())
          expected = std::isnan(expected) ? 0 : std::clamp(expected, -65504.0, 65504.0);
        const bool same = std::isnan(expected)
                              ? y[bits] == 0x7E00
                              : std::bit_cast<std::uint64_t>(value_of_half(y[bits])) ==
                                    std::bit_cast<std::uint64_t>(expected);
        if (!same)
          FAIL() << name_of(isa) << " " << name << std::hex << ": ceil of " << bits << " is "
                 << y[bits];
      }
    }
  }
}

TEST(Half, ConvertsEveryValueAndRoundsTiesToEven) {
  for (std::uint16_t bits = 0; bits < 0x7C00; ++bits) {
    const double value = value_of_half(bits);
    const double tie = bits == 0x7BFF ? 65520 : (value + value_of_half(bits + 1)) / 2;
    const bool right = static_cast<float>(Half::from_bits(bits)) == value &&
                       Half(-value).bits() == (bits | 0x8000) &&
                       Half(tie).bits() == bits + bits % 2 &&
                       Half(std::nextafter(tie, 0)).bits() == bits &&
                       Half(std::nextafter(tie, 1e9)).bits() == bits + 1;
    if (!right) FAIL() << std::hex << bits;
  }
  EXPECT_EQ(Half(1e300).bits(), 0x7C00);
  EXPECT_EQ(BFloat16(1.00390625F).bits(), 0x3F80);
  EXPECT_EQ(BFloat16(1.01171875F).bits(), 0x3F82);
}

TEST(Ceil, RefusesFloatsBeyondInt32OnThe310P) {
  const float x[8] = {1, 3e9F};
  float y[8];
  EXPECT_TRUE(faulted(ceil(x, y, 8, {&find_chip("310P")}), FaultId::ParameterRange, "element 1"));
}

TEST(CApi, ComputesInPlaceAndNamesABadArgument) {
  float x[3] = {0.5F, -1.5F, 2};
  const hostcore_options options{.chip = "310p", .mode = "exact"};
  ASSERT_EQ(hostcore_add(HOSTCORE_FLOAT32, x, x, x, 2, nullptr), HOSTCORE_OK);
  x[1] -= 0.5F;
  ASSERT_EQ(hostcore_ceil(HOSTCORE_FLOAT32, x, x, 3, &options), HOSTCORE_OK);
  EXPECT_EQ(std::vector(x, x + 3), (std::vector<float>{1, -3, 2}));
  EXPECT_EQ(hostcore_ceil(HOSTCORE_INT32, x, x, 3, nullptr), HOSTCORE_BAD_INPUT);
  EXPECT_STREQ(hostcore_last_error(), "ceil takes float16 or float32, not int32");
}

// Beyond the cache, NaNs are mended after they have been streamed out.
TEST(Ceil, GivesCanonicalNansOnLargeTensors) {
  constexpr std::size_t kCount = (9 << 20) + 7;
  std::vector<std::uint32_t> bits(kCount), actual(kCount + 1);
  for (std::size_t i = 0; i < kCount; i += 1001) bits[i] = 0xFF800001U + i % 4096;
  ASSERT_TRUE(succeeded(ceil(DType::Float32, bits.data(), actual.data() + 1, kCount)));
  for (std::size_t i = 0; i < kCount; i += 1001) bits[i] = 0x7FC00000U;
  EXPECT_EQ(std::memcmp(actual.data() + 1, bits.data(), kCount * 4), 0);
}

TEST(SlowCeil, IsRightForEveryFloat) {
  std::vector<std::uint32_t> bits(1 << 20);
  for (std::uint64_t next = 0; next < std::uint64_t{1} << 32 && !HasFailure();) {
    for (std::uint32_t *value = bits.data(), *end = value + bits.size(); value != end; ++value)
      *value = static_cast<std::uint32_t>(next++);
    expect_ceil_of_floats(bits);
  }
}

TEST(SlowAdd, ReachesEveryElementOfATensorOver4GiB) {
  constexpr std::uint64_t kCount = (std::uint64_t{1} << 30) + 1000003;
  // Sparse marks keep the test quick; a wrapped offset would double a mark twice, or not at all.
  constexpr std::uint64_t kMarkEvery = 997;
  const GmArray<std::int32_t> data(kCount);
  for (std::uint64_t i = kCount - 1; i < kCount; i -= kMarkEvery)
    data[i] = static_cast<std::int32_t>(i / kMarkEvery + 1);
  ASSERT_TRUE(succeeded(add(data.data(), data.data(), data.data(), kCount, {&default_chip()})));
  for (std::uint64_t i = kCount - 1; i < kCount; i -= kMarkEvery) {
    if (data[i] != static_cast<std::int32_t>(2 * (i / kMarkEvery + 1)))
      FAIL() << "element " << i << " is " << data[i];
  }
}

}  // namespace
}  // namespace hostcore::testing
