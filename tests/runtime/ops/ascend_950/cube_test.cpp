#include <cmath>

#include "on_950.h"

// The 950's own ways into the cube and out of it.
namespace hostcore::testing {
namespace {

using namespace AscendC;

// A is stored column by column and B row by row, so that both copies and both loads have a turn.
template <class T, class Sum>
void expect_product_from_nz(uint16_t m, bool transposes_a) {
  constexpr uint16_t kK = 64, kN = 32, kC0 = 32 / sizeof(T);
  const auto left = [](uint32_t row, uint32_t k) { return int((row * 7 + k * 3) % 5) - 2; };
  const auto right = [](uint32_t k, uint32_t column) {
    return int((k * 5 + column * column) % 7) - 3;
  };
  const GmArray<T> a(values_of<T>(kK * m, [&](uint32_t i) { return left(i % m, i / m); }));
  const GmArray<T> b(values_of<T>(kK * kN, [&](uint32_t i) { return right(i / kN, i % kN); }));
  const GmArray<Sum> c(m * kN);
  const uint16_t bands = (m + 15) / 16, rows = 16 * bands;
  const auto kernel = [&] {
    const LocalTensor<T> a1(TPosition::A1, 0, 2048), b1(TPosition::B1, 8192, 2048);
    const LocalTensor<T> a2(TPosition::A2, 0, 2048), b2(TPosition::B2, 0, 2048);
    const LocalTensor<Sum> sums(TPosition::CO1, 0, 1024);
    DataCopy(b1, b.tensor(), Nd2NzParams(1, kK, kN, 0, kN, kK, 1, 0));
    if (transposes_a) {
      DataCopy(a1, a.tensor(), Nd2NzParams(1, kK, m, 0, m, kK, 1, 0));
      LoadData(a2, a1, LoadData2DParamsV2{0, 0, kK / 16, uint16_t(m / kC0), kK / 16, bands, true});
    } else {
      DataCopy(a1, a.tensor(), Dn2NzParams{1, m, kK, 0, m, rows, 1, 0});
      LoadData(a2, a1, LoadData2DParamsV2{0, 0, bands, kK / kC0, bands, bands});
    }
    LoadData(b2, b1, LoadData2DParamsV2{0, 0, kK / 16, kN / kC0, kK / 16, kN / 16, true});
    MmadParams params(m, kN, kK, 0, false, true);
    params.disableGemv = true;
    Mmad(sums, a2, b2, params);
    Fixpipe(c.tensor(), sums, FixpipeParamsV220(kN, m, rows, kN, false));
  };
  EXPECT_TRUE(succeeded(run_on_950(kernel)));
  EXPECT_EQ(c.values(), values_of<Sum>(m * kN, [&](uint32_t i) {
              int sum = 0;
              for (uint32_t k = 0; k < kK; ++k) sum += left(i / kN, k) * right(k, i % kN);
              return sum;
            }));
}

TEST(CubeOn950, MultipliesWhatItsOwnLoadsLeaveAsNz) {
  for (const auto& [m, transposes] : {std::pair(1, false), {27, false}, {32, true}}) {
    expect_product_from_nz<half, float>(m, transposes);
    expect_product_from_nz<float, float>(m, transposes);
    expect_product_from_nz<int8_t, int32_t>(m, transposes);
  }
}

TEST(CubeOn950, CopiesRowsThatAreFurtherApartThan16BitsCount) {
  constexpr uint32_t kPitch = 70000;
  const GmArray<int32_t> x(values_of<int32_t>(4 * kPitch, [](uint32_t i) { return i; }));
  EXPECT_TRUE(succeeded(run_on_950([&] {
    const LocalTensor<int32_t> ub(TPosition::VECCALC, 0, 32);
    DataCopy(ub, x.tensor(), Nd2NzParams(2, 2, 8, 2 * kPitch, kPitch, 2, 1, 16));
    EXPECT_TENSOR(ub, 32, int32_t(i / 8 * kPitch + i % 8));
  })));
}

constexpr uint16_t kLines = 32, kDepth = 128;
uint32_t choice_at(uint32_t line, uint32_t k) { return (line * line + k * 3 + k / 7) % 4; }
int exponent_at(uint32_t line, uint32_t group) { return int((line * 3 + group) % 5) - 2; }

// A and B, and their scales, are stored line by line, one after the other. Each value is one of
// four.
template <class T, bool kIsMmadMx>
void expect_scaled_product(std::array<uint8_t, 4> codes, std::array<float, 4> values) {
  constexpr uint16_t kEach = 8 / bits_of(dtype_of<T>), kBytes = kDepth / kEach;
  const GmArray<uint8_t> lines(values_of<uint8_t>(2 * kLines * kBytes, [&](uint32_t i) {
    const auto code = [&](uint32_t which) {
      return codes[choice_at(i / kBytes, i % kBytes * kEach + which)];
    };
    return kEach == 1 ? code(0) : code(0) | code(1) << 4;
  }));
  const GmArray<uint16_t> pairs(values_of<uint16_t>(2 * kLines * 2, [](uint32_t i) {
    return 127 + exponent_at(i / 2, i % 2 * 2) + (127 + exponent_at(i / 2, i % 2 * 2 + 1)) * 256;
  }));
  const GmArray<float> c(kLines * kLines);
  const auto kernel = [&] {
    const LocalTensor<uint8_t> l1(TPosition::A1, 0, 8192);
    const LocalTensor<uint16_t> scales(TPosition::A1, 8192, 128);
    const LocalTensor<T> a(TPosition::A2, 4096, 4096), b(TPosition::B2, 0, 4096);
    const LocalTensor<float> sums(TPosition::CO1, 0, kLines * kLines);
    DataCopy(l1, lines.tensor(), Nd2NzParams(1, 2 * kLines, kBytes, 0, kBytes, 2 * kLines, 1, 0));
    DataCopy(scales, pairs.tensor(), Dn2NzParams{1, 2, 2 * kLines, 0, 2, 2, 1, 0});
    PipeBarrier<PIPE_ALL>();
    for (const uint16_t band : {0, 2}) {
      LoadData(band == 0 ? a : b, l1.ReinterpretCast<T>(), scales.ReinterpretCast<fp8_e8m0_t>(),
               {band, 0, 2, kBytes / 32, 4, 2}, {band, 0, 2, 2, 2, 2});
    }
    PipeBarrier<PIPE_ALL>();
    const MmadParams params(kLines, kLines, kDepth, 0, false, true);
    kIsMmadMx ? MmadMx(sums, a, b, params) : Mmad(sums, a, b, params);
    PipeBarrier<PIPE_ALL>();
    Fixpipe(c.tensor(), sums, FixpipeParamsV220(kLines, kLines, kLines, kLines, false));
  };
  const auto value = [&](uint32_t line, uint32_t k) {
    return std::ldexp(values[choice_at(line, k)], exponent_at(line, k / 32));
  };
  const auto expected = values_of<float>(kLines * kLines, [&](uint32_t i) {
    double sum = 0;
    for (uint32_t k = 0; k < kDepth; ++k)
      sum += value(i / kLines, k) * value(kLines + i % kLines, k);
    return sum;
  });
  for (const Mode mode : {Mode::Fast, Mode::Check}) {
    const LaunchResult result = run_on_950(kernel, mode);
    EXPECT_TRUE(succeeded(result));
    EXPECT_NE(find(result, FaultId::Unconfirmed, Severity::Note, "MX"), nullptr);
    EXPECT_EQ(c.values(), expected);
  }
}

TEST(CubeOn950, MultipliesMxFormatsWithTheirScales) {
  expect_scaled_product<fp8_e4m3fn_t, true>({0x00, 0x38, 0xC4, 0x30}, {0, 1, -3, 0.5F});
  expect_scaled_product<mx_fp8_e5m2_t, false>({0x00, 0x3C, 0xC2, 0x38}, {0, 1, -3, 0.5F});
  expect_scaled_product<fp4x2_e2m1_t, true>({7, 2, 13, 1}, {6, 1, -3, 0.5F});
  expect_scaled_product<fp4x2_e1m2_t, false>({7, 2, 13, 1}, {1.75F, 0.5F, -1.25F, 0.25F});
}

// The one sum is 4.25, and is halved to a tie between two values of either type.
template <class T>
uint8_t code_from_fixpipe(QuantMode_t mode) {
  const GmArray<half> x(values_of<half>(256, [](uint32_t i) {
    return i == 0 ? 2 : i == 1 ? 0.5 : 0;
  }));
  const GmArray<T> y(32);
  EXPECT_TRUE(succeeded(run_on_950([&] {
    const LocalTensor<half> l1(TPosition::A1, 0, 256);
    const LocalTensor<half> a(TPosition::A2, 0, 256), b(TPosition::B2, 0, 256);
    const LocalTensor<float> sums(TPosition::CO1, 0, 256);
    DataCopy(l1, x.tensor(), 256);
    for (const auto& to : {a, b}) LoadData(to, l1, LoadData2DParamsV2{0, 0, 1, 1, 1, 1});
    Mmad(sums, a, b, MmadParams(16, 16, 16, 0, false, true));
    FixpipeParamsC310<> params(16, 1, 16, 16);
    params.quantPre = mode;
    params.deqScalar = 0x3F000000;
    Fixpipe(y.tensor(), sums, params);
  })));
  return y[0].bits;
}

TEST(CubeOn950, FixpipeScalesAndRoundsTo8BitFloats) {
  EXPECT_EQ(code_from_fixpipe<fp8_e4m3fn_t>(QF322FP8_PRE), 0x40);  // 2, which is even
  EXPECT_EQ(code_from_fixpipe<hifloat8_t>(QF322HIF8_PRE), 0x11);   // 2.25
}

}  // namespace
}  // namespace hostcore::testing
