#include <bit>

#include "lib/matmul_intf.h"
#include "runtime/ops/cube/matrices.h"

// Where the cube unit keeps fewer bits than its types have: HF32, Fixpipe's scales and half sums.
namespace hostcore::testing {
namespace {

using namespace AscendC;

// One fractal of each operand, straight from GM to L0.
template <class T, class Sum>
LocalTensor<Sum> product_of(const GmArray<T>& a, const GmArray<T>& b) {
  const LocalTensor<T> left(TPosition::A2, 0, a.size()), right(TPosition::B2, 0, b.size());
  const LocalTensor<Sum> sums(TPosition::CO1, 0, 256);
  LoadData(left, a.tensor(), LoadData2DParams(0, 1, 1, 0, 0, false, 0));
  LoadData(right, b.tensor(), LoadData2DParams(0, 1, 1, 0, 0, false, 0));
  PipeBarrier<PIPE_ALL>();
  Mmad(sums, left, right, MmadParams(16, 16, 32 / sizeof(T), 0, false, true));
  PipeBarrier<PIPE_ALL>();
  return sums;
}

class Hf32 : public ::testing::Test {
 protected:
  // 0.1, a tie above an even mantissa, a tie above an odd one, and infinity.
  using Bits = std::array<std::uint32_t, 4>;
  static constexpr Bits kGiven{0x3DCCCCCD, 0x3F800800, 0xBF801800, 0x7F800000};
  static constexpr Bits kToEven{0x3DCCD000, 0x3F800000, 0xBF802000, 0x7F800000};

  // The first column of A times a B whose corner is 1.
  Bits through(const std::function<void()>& kernel) {
    for (int i = 0; i < 4; ++i) a[i * 8] = std::bit_cast<float>(kGiven[i]);
    b[0] = 1;
    EXPECT_TRUE(succeeded(run_kernel(kernel)));
    Bits bits;
    for (int i = 0; i < 4; ++i) bits[i] = std::bit_cast<std::uint32_t>(c[i * 16]);
    return bits;
  }
  Bits through_mmad(void (*set_up)()) {
    return through([&] {
      set_up();
      SetMMLayoutTransform(true);
      SetMMRowMajor();
      SetMMColumnMajor();
      Fixpipe(c.tensor(), product_of<float, float>(a, b), FixpipeParamsV220(16, 16, 16, 16, false));
    });
  }

  const GmArray<float> a{128}, b{128}, c{256};
};

TEST_F(Hf32, MmadRoundsToElevenBitsOnlyWhileTheModeIsOn) {
  EXPECT_EQ(through_mmad([] { SetHF32Mode(true); }), kToEven);
  EXPECT_EQ(through_mmad([] {
              SetHF32Mode(HF32Mode::ENABLE);
              SetHF32TransMode(HF32TransMode::NEAREST_ZERO);
            }),
            (Bits{0x3DCCD000, 0x3F800000, 0xBF801000, 0x7F800000}));
  EXPECT_EQ(through_mmad([] {
              SetHF32Mode(true);
              SetHF32Mode(HF32Mode::DISABLE);
            }),
            kGiven);
  EXPECT_TRUE(faulted(run_kernel([] { SetHF32TransMode(true); }, {.chip = &find_chip("310P")}),
                      FaultId::Unsupported, "SetHF32TransMode"));
}

TEST_F(Hf32, MatmulRoundsTiesToEvenOrAwayFromZero) {
  const auto through_matmul = [&](bool enabled, int mode) {
    return through([&] {
      using Type = MatmulType<TPosition::GM, CubeFormat::ND, float>;
      const TCubeTiling tiling{1, 16, 16, 8, 8, 16, 16, 8, 16, 16, 8};
      TPipe pipe;
      MatmulImpl<Type, Type, Type> mm;
      mm.SetSubBlockIdx(0);
      mm.Init(&tiling, &pipe);
      mm.SetHF32(enabled, mode);
      mm.SetTensorA(a.tensor());
      mm.SetTensorB(b.tensor());
      mm.IterateAll(c.tensor());
    });
  };
  EXPECT_EQ(through_matmul(true, 0), kToEven);
  EXPECT_EQ(through_matmul(true, 1), (Bits{0x3DCCD000, 0x3F801000, 0xBF802000, 0x7F800000}));
  EXPECT_EQ(through_matmul(false, 1), kGiven);
}

TEST(FixpipeScale, KeepsOnlyItsTopNineteenBitsAsAScalarAndForEachColumn) {
  const GmArray<int8_t> a(512), b(512);
  a[0] = 100, b[0] = 10;
  // It acts as 1; with all its bits the result would be 1001.
  constexpr std::uint64_t kScale = 0x3F801FFF;
  const GmArray<uint64_t> scales(std::vector<uint64_t>(16, kScale));
  const GmArray<half> by_scalar(256), by_column(256);
  ASSERT_TRUE(is_clean(run_kernel(
      [&] {
        const LocalTensor<uint64_t> l1(TPosition::C1, 0, 16), table(TPosition::C2PIPE2GM, 0, 16);
        copy_gm_to_cbuf(l1.GetPhyAddr(), scales.data(), 0, 1, 4, 0, 0, pad_t::PAD_NONE);
        PipeBarrier<PIPE_ALL>();
        copy_cbuf_to_fbuf(table.GetPhyAddr(), l1.GetPhyAddr(), 1, 1, 0, 0);
        const auto sums = product_of<int8_t, int32_t>(a, b);
        set_quant_pre(0);
        SetFixpipePreQuantFlag(kScale);
        DataCopy(by_scalar.tensor(), sums,
                 DataCopyCO12DstParams(16, 16, 16, 16, DEQF16, 0, false, true));
        SetFixPipeConfig(table);
        DataCopy(by_column.tensor(), sums,
                 DataCopyCO12DstParams(16, 16, 16, 16, VDEQF16, 0, false, true));
      },
      kChecked)));
  EXPECT_EQ(float(by_scalar[0]), 1000);
  EXPECT_EQ(float(by_column[0]), 1000);
}

TEST(HalfSums, ExistOnlyOnTheOlderChipsWhereTheyAreRoundedOnce) {
  std::mt19937 random(5);
  const Matrix a = random_matrix<half>(16, 16, random), b = random_matrix<half>(16, 16, random);
  const auto a_gm = stored<half>(a), b_gm = stored<half>(b, {.transposed = true});
  const GmArray<half> c(256);
  const auto kernel = [&] {
    const LocalTensor<half> ub(TPosition::CO2, 0, 256);
    DataCopy(ub, product_of<half, half>(a_gm, b_gm), DataCopyParams(1, 1, 0, 0),
             DataCopyEnhancedParams{BlockMode::BLOCK_MODE_MATRIX, DeqScale::DEQ_NONE});
    PipeBarrier<PIPE_ALL>();
    DataCopy(c.tensor(), ub, 256);
  };
  ASSERT_TRUE(is_clean(run_kernel(kernel, {Mode::Check, &find_chip("310P")})));
  EXPECT_TRUE(Product(a, b).matches(c.data()));
  EXPECT_TRUE(faulted(run_kernel(kernel), FaultId::Unsupported, "Mmad into half"));
}

}  // namespace
}  // namespace hostcore::testing
