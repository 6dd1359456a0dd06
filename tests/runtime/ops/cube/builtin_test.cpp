#include "hostcore/input_error.h"
#include "hostcore/matmul.h"
#include "hostcore/matmul_c.h"
#include "hostcore/profile.h"
#include "runtime/ops/cube/matrices.h"

namespace hostcore::testing {
namespace {

template <class In, class Out>
void expect_right(std::size_t m, std::size_t n, std::size_t k, const MatmulChoice& choice,
                  const RunOptions& options, std::mt19937& random) {
  SCOPED_TRACE(::testing::Message() << name_of(dtype_of<In>) << " " << m << "," << n << "," << k
                                    << " stage " << choice.stage.value_or(4));
  const Matrix a = random_matrix<In>(m, k, random);
  const Matrix b = random_matrix<In>(k, n, random);
  // Exact-size buffers, so that any overrun is a fault.
  std::vector<Out> c(m * n, Out(77));
  ASSERT_TRUE(is_clean(matmul(stored<In>(a).values().data(), stored<In>(b).values().data(),
                              c.data(), m, n, k, choice, options)));
  EXPECT_TRUE(Product(a, b).matches(c.data()));
}

constexpr decltype(&expect_right<float, float>) kTypes[] = {
    expect_right<half, float>, expect_right<float, float>, expect_right<bfloat16_t, bfloat16_t>,
    expect_right<std::int8_t, std::int32_t>, expect_right<float, half>};

TEST(BuiltInMatmul, RandomShapesAndTilingsAreRightAndPassTheChecker) {
  constexpr std::size_t kSides[] = {1, 2, 7, 16, 17, 31, 48, 67, 97};
  std::mt19937 random(6);
  for (std::uint32_t round = 0; round < 80; ++round) {
    const auto side = [&] { return kSides[random() % std::size(kSides)]; };
    const auto one_or_two = [&] { return static_cast<std::uint32_t>(1 + random() % 2); };
    MatmulChoice choice{.cores = 1 + random() % 5, .buffers = one_or_two(), .stage = 1 + round % 4};
    if (round % 3 != 0) {
      const std::uint32_t unit = round % 5 == 3 ? 32 : 16;
      choice.l0_m = 16 * one_or_two();
      choice.l0_n = unit * one_or_two();
      choice.l0_k = unit * one_or_two();
      choice.l1_m = *choice.l0_m * one_or_two();
      choice.l1_n = *choice.l0_n * one_or_two();
      choice.l1_k = *choice.l0_k * one_or_two();
    }
    const std::size_t m = side();
    const std::size_t n = side();
    kTypes[round % 5](m, n, side(), choice, round % 7 == 0 ? RunOptions{} : kChecked, random);
  }
}

TEST(BuiltInMatmul, LongSumsWideRowsAndEmptyMatricesAreRight) {
  std::mt19937 random(7);
  for (const auto expect : kTypes) {
    expect(3, 5, 16384, {}, {}, random);
    expect(3, 4, 0, {}, {}, random);
    expect(0, 4, 2, {}, {}, random);
  }
  expect_right<half, float>(2, 65600, 2, {}, {}, random);
  expect_right<std::int8_t, std::int32_t>(2, 2, 65600, {}, {}, random);
  expect_right<half, half>(40, 33, 70, {.chip = &find_chip("310P")}, kChecked, random);
}

// Values over the whole range, where a product rounded on its own would differ from a fused one.
template <class T>
void expect_fused_sums_everywhere(std::mt19937& random) {
  constexpr std::size_t kM = 21, kN = 35, kK = 41;
  std::vector<T> a(kM * kK), b(kK * kN);
  for (std::size_t i = 0; i < a.size(); ++i) {
    const int exponent = sizeof(T) == 2 && dtype_of<T> == DType::Float16 ? 0
                         : i / kK % 3 == 0                               ? -135
                                                                         : 0;
    a[i] = T(std::ldexp(static_cast<std::int32_t>(random()), exponent - 31 + random() % 8));
  }
  for (T& value : b) value = T(std::ldexp(static_cast<std::int32_t>(random()), -38 + random() % 8));
  a[kK + 1] = std::numeric_limits<float>::infinity();
  a[2 * kK] = -std::numeric_limits<float>::quiet_NaN();
  std::vector<std::uint32_t> expected(kM * kN);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    float sum = 0;
    for (std::size_t k = 0; k < kK; ++k)
      sum = std::fma(static_cast<float>(a[i / kN * kK + k]), static_cast<float>(b[k * kN + i % kN]),
                     sum);
    expected[i] = std::isnan(sum) ? 0x7FC00000 : __builtin_bit_cast(std::uint32_t, sum);
  }
  for (const Isa isa : available_isas()) {
    for (const std::uint32_t threads : {1U, 2U}) {
      std::vector<std::uint32_t> bits(kM * kN);
      ASSERT_TRUE(succeeded(matmul({dtype_of<T>, kM, kN, kK}, a.data(), b.data(), bits.data(),
                                   {.cores = threads, .l0_k = 16 * threads},
                                   {.threads = threads, .isa = isa})));
      EXPECT_EQ(bits, expected) << name_of(isa) << " " << name_of(dtype_of<T>);
    }
  }
}

TEST(BuiltInMatmul, EveryInstructionSetGivesTheBitsOfOneFmaPerTerm) {
  std::mt19937 random(8);
  expect_fused_sums_everywhere<float>(random);
  expect_fused_sums_everywhere<half>(random);
  expect_fused_sums_everywhere<bfloat16_t>(random);
  for (const Isa isa : available_isas()) {
    expect_right<std::int8_t, std::int32_t>(19, 40, 300, {}, {.isa = isa}, random);
    expect_right<half, half>(19, 40, 30, {}, {.isa = isa}, random);
  }
}

TEST(BuiltInMatmul, ASumJustPastATieIsRoundedOnce) {
  // 2^24 + (1 + 2^-23)(1 - 2^-24) lies above the tie by less than a double's last place.
  const float a[] = {0x1p24F, 0x1.000002p0F, 0x1.000002p24F, 0x1.000002p0F};
  const float b[] = {1, 1, 0x1.fffffep-1F, 0x1.fffffcp-1F};
  for (const Isa isa : available_isas()) {
    float c[4];
    ASSERT_TRUE(succeeded(matmul(a, b, c, 2, 2, 2, {}, {.isa = isa})));
    for (int i = 0; i < 4; ++i)
      EXPECT_EQ(c[i], std::fma(a[i / 2 * 2 + 1], b[2 + i % 2], a[i / 2 * 2])) << name_of(isa);
  }
}

TEST(BuiltInMatmul, ATilingThatDoesNotFitNamesTheBufferAndBothSizes) {
  const std::pair<MatmulChoice, const char*> cases[] = {
      {{.l1_m = 256, .l1_n = 256}, "262144 bytes of L0C, which holds 131072"},
      {{.l0_m = 256, .l0_n = 16, .l0_k = 128}, "131072 bytes of L0A, which holds 65536"},
      {{.l0_m = 16, .l0_n = 256, .l0_k = 128}, "131072 bytes of L0B, which holds 65536"},
      {{.l1_m = 128, .l1_n = 256, .l1_k = 512}, "786432 bytes of L1, which holds 524288"},
      {{.l0_m = 24}, "l0_m must be a multiple of 16"},
      {{.l1_k = 48, .l0_k = 32}, "l1_k must be a multiple of l0_k"},
      {{.stage = 5}, "stage must be 1 to 4"}};
  for (const auto& [choice, text] : cases) {
    try {
      plan_matmul({DType::Float16, 512, 512, 512}, choice);
      ADD_FAILURE() << "no refusal: " << text;
    } catch (const InputError& error) {
      EXPECT_NE(std::string(error.what()).find(text), std::string::npos) << error.what();
    }
  }
}

TEST(BuiltInMatmul, KeepingAInL1ReadsItOnce) {
  const std::vector<half> input(128 * 128, half(1));
  std::vector<float> c(input.size());
  const ProfileOptions profile;
  const auto bytes_read = [&](std::uint32_t stage) {
    const LaunchResult result =
        matmul(input.data(), input.data(), c.data(), 128, 128, 128,
               {.stage = stage, .l1_m = 32, .l1_n = 32}, {.profile = &profile});
    return result.profile != nullptr ? result.profile->bytes_read : 0;
  };
  EXPECT_EQ(bytes_read(1), (4 + 4) * input.size() * sizeof(half));
  EXPECT_EQ(bytes_read(2), (1 + 4) * input.size() * sizeof(half));
}

TEST(BuiltInMatmul, TheCFormMultipliesAndRefusesOverlap) {
  float a[] = {1, 2, 3, 4};
  const float b[] = {5, 6, 7, 8};
  std::vector<float> c(4);
  ASSERT_EQ(hostcore_matmul(HOSTCORE_FLOAT32, a, b, HOSTCORE_FLOAT32, c.data(), 2, 2, 2, nullptr,
                            nullptr),
            HOSTCORE_OK);
  EXPECT_EQ(c, (std::vector<float>{19, 22, 43, 50}));
  EXPECT_EQ(hostcore_matmul(HOSTCORE_FLOAT32, a, b, HOSTCORE_FLOAT32, a, 2, 2, 2, nullptr, nullptr),
            HOSTCORE_BAD_INPUT);
  EXPECT_STREQ(hostcore_last_error(), "matmul's c overlaps a");
}

}  // namespace
}  // namespace hostcore::testing
