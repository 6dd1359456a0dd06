#include "runtime/ops/cube/matrices.h"

// LoadData 3D, and the raw intrinsics, each judged by the product that Mmad makes of what it
// loaded.
namespace hostcore::testing {
namespace {

using namespace AscendC;

// A convolution with random sizes, and its unfolded matrix by the definition.
template <class T>
struct Convolution {
  static constexpr int kC0 = 32 / sizeof(T);

  explicit Convolution(std::mt19937& random) {
    const auto up_to = [&](int most) { return static_cast<uint8_t>(1 + random() % most); };
    p.l1H = 4 + up_to(4), p.l1W = 4 + up_to(4), p.channelSize = kC0 * up_to(2);
    for (uint8_t& pad : p.padList) pad = up_to(3) - 1;
    p.filterH = up_to(3), p.filterW = up_to(2), p.strideH = up_to(2), p.strideW = up_to(2);
    p.dilationFilterH = up_to(2), p.dilationFilterW = up_to(2);
    p.padValue = T(up_to(3) - 1);
    const int down =
        (p.l1H + p.padList[2] + p.padList[3] - p.dilationFilterH * (p.filterH - 1) - 1) /
            p.strideH +
        1;
    const int across =
        (p.l1W + p.padList[0] + p.padList[1] - p.dilationFilterW * (p.filterW - 1) - 1) /
            p.strideW +
        1;
    p.mExtension = down * across;
    p.kExtension = p.channelSize * p.filterH * p.filterW;
    map = random_matrix<T>(p.channelSize / kC0 * p.l1H * p.l1W, kC0, random);
    unfolded = {p.mExtension, p.kExtension};
    for (int row = 0; row < p.mExtension; ++row) {
      int column = 0;
      for (int plane = 0; plane < p.channelSize / kC0; ++plane) {
        for (int tap = 0; tap < p.filterH * p.filterW; ++tap) {
          const int y =
              row / across * p.strideH - p.padList[2] + tap / p.filterW * p.dilationFilterH;
          const int x =
              row % across * p.strideW - p.padList[0] + tap % p.filterW * p.dilationFilterW;
          const bool inside = y >= 0 && y < p.l1H && x >= 0 && x < p.l1W;
          for (int c = 0; c < kC0; ++c) {
            unfolded.at(row, column++) =
                inside ? map.at((plane * p.l1H + y) * p.l1W + x, c) : double(p.padValue);
          }
        }
      }
    }
  }

  LoadData3DParamsV2<T> p;
  Matrix map{0, 0};
  Matrix unfolded{0, 0};
};

Matrix transposed(const Matrix& matrix) {
  Matrix result{matrix.columns, matrix.rows};
  for (std::size_t i = 0; i < matrix.values.size(); ++i)
    result.at(i % matrix.columns, i / matrix.columns) = matrix.values[i];
  return result;
}

template <class T>
LocalTensor<T> in_l1(const GmArray<T>& array, uint32_t address) {
  const LocalTensor<T> tensor(TPosition::A1, address, array.size());
  DataCopy(tensor, array.tensor(), array.size());
  PipeBarrier<PIPE_ALL>();
  return tensor;
}

enum class Use { Left, LeftTransposed, Right, ByRegisters };

// The other operand is 16 wide, so that its NZ form is also the one that L0 needs.
template <class T, class Sum>
void expect_right_product(Use use, std::mt19937& random) {
  const Convolution<T> conv(random);
  const Matrix loaded = use == Use::LeftTransposed ? transposed(conv.unfolded) : conv.unfolded;
  const bool on_right = use == Use::Right;
  const Matrix other = random_matrix<T>(16, on_right ? loaded.rows : loaded.columns, random);
  const Matrix a = on_right ? other : loaded, b = on_right ? loaded : transposed(other);
  const auto map_gm = stored<T>(conv.map), other_gm = stored<T>(other, {.nz = true});
  const GmArray<Sum> c(a.rows * b.columns);
  const auto kernel = [&] {
    const LocalTensor<T> left(TPosition::A2, 0, 0), right(TPosition::B2, 0, 0);
    const LocalTensor<Sum> sums(TPosition::CO1, 0, 0);
    LoadData3DParamsV2<T> p = conv.p;
    p.enTranspose = use == Use::LeftTransposed;
    if (use == Use::ByRegisters) {
      SetFmatrix(p.l1H, p.l1W, p.padList, FmatrixMode::FMATRIX_LEFT);
      SetLoadDataPaddingValue(p.padValue);
      LoadData3DParamsV2Pro packed;
      packed.channelSize = p.channelSize;
      packed.extConfig = p.kExtension | p.mExtension << 16;
      std::memcpy(&packed.filterConfig, &p.strideW, 6);
      LoadData(left, in_l1(map_gm, 0), packed);
    } else {
      LoadData<T, IS_RESER_LOAD3D_DEFAULT_CONFIG>(on_right ? right : left, in_l1(map_gm, 0), p);
    }
    LoadData(on_right ? left : right, in_l1(other_gm, 65536),
             {0, uint8_t(other_gm.size() * sizeof(T) / 512), 1, 0, 0, false, 0});
    PipeBarrier<PIPE_ALL>();
    MmadParams shape(a.rows, b.columns, a.columns, 0, false, true);
    shape.kDirectionAlign = p.enTranspose;
    Mmad(sums, left, right, shape);
    PipeBarrier<PIPE_ALL>();
    Fixpipe(c.tensor(), sums,
            FixpipeParamsV220(b.columns, a.rows, AlignUp(a.rows, 16), b.columns, false));
  };
  if (a.rows == 1) return;  // which Mmad would take for a vector
  ASSERT_TRUE(is_clean(run_kernel(kernel, kChecked)));
  EXPECT_TRUE(Product(a, b).matches(c.data())) << name_of(dtype_of<T>) << ", use " << int(use);
}

TEST(LoadData3D, UnfoldsRandomConvolutionsIntoEitherSideOfAProduct) {
  std::mt19937 random(7);
  for (int round = 0; round < 6; ++round) {
    for (const Use use : {Use::Left, Use::LeftTransposed, Use::Right, Use::ByRegisters}) {
      expect_right_product<half, float>(use, random);
      expect_right_product<float, float>(use, random);
    }
    expect_right_product<int8_t, int32_t>(Use::Left, random);
  }
}

TEST(LoadData3D, TheOlderFormWalksTheSameMatrixAFractalAtATime) {
  // A 4 x 4 map with 1 to 16 in channel 0, under a 3 x 3 filter whose taps weigh 1, 2, 4, ...
  const GmArray<half> map(256), weights(9 * 256);
  for (int i = 0; i < 16; ++i) map[i * 16] = i + 1;
  for (int tap = 0; tap < 9; ++tap) weights[tap * 256] = 1 << tap;
  const GmArray<float> c(256);
  const auto kernel = [&] {
    const LocalTensor<half> left(TPosition::A2, 0, 0), right(TPosition::B2, 0, 0);
    const LocalTensor<float> sums(TPosition::CO1, 0, 0);
    const uint8_t pads[PAD_SIZE] = {1, 1, 1, 1};
    LoadData(
        left, in_l1(map, 0),
        LoadData3DParamsV1<half>(pads, 4, 4, 0, 0, 0, -1, -1, 1, 1, 3, 3, 1, 1, 1, 0, 9, 0, 0));
    LoadData(right, in_l1(weights, 512), LoadData2dParams(0, 9, 1, 0, 0, false, 0));
    Mmad(sums, left, right, {16, 16, 144, 0, false, true});
    Fixpipe(c.tensor(), sums, FixpipeParamsV220(16, 16, 16, 16, false));
  };
  ASSERT_TRUE(succeeded(run_kernel(kernel, {.chip = &find_chip("310P")})));
  EXPECT_EQ(c[0], 1 * 16 + 2 * 32 + 5 * 128 + 6 * 256);
  EXPECT_EQ(c[5 * 16], 1 + 2 * 2 + 3 * 4 + 5 * 8 + 6 * 16 + 7 * 32 + 9 * 64 + 10 * 128 + 11 * 256);
  EXPECT_TRUE(faulted(run_kernel(kernel), FaultId::Unsupported, "LoadData3DParamsV1"));
}

TEST(LoadData3D, RefusesWhatTheDeviceDoes) {
  using Params = LoadData3DParamsV2<half>;
  const auto with = [](void (*change)(Params&)) {
    return run_kernel([&] {
      static constexpr IsResetLoad3dConfig kBoth{true, true};
      Params p({1, 1, 1, 1}, 8, 8, 16, 144, 64, 0, 0, 1, 1, 3, 3, 1, 1, false, false, 0);
      change(p);
      LoadData<half, kBoth>(LocalTensor<half>(TPosition::A2, 0, 0),
                            LocalTensor<half>(TPosition::A1, 0, 0), p);
    });
  };
  EXPECT_TRUE(
      succeeded(with([](Params& p) { p.kStartPt = 16, p.kExtension = 128, p.mExtension = 60; })));
  EXPECT_TRUE(faulted(with([](Params& p) { p.kStartPt = 8; }), FaultId::Alignment, "kStartPt"));
  EXPECT_TRUE(
      faulted(with([](Params& p) { p.kExtension = 24; }), FaultId::Alignment, "kExtension"));
  EXPECT_TRUE(
      faulted(with([](Params& p) { p.mExtension = 24; }), FaultId::Alignment, "mExtension"));
  EXPECT_TRUE(faulted(with([](Params& p) { p.strideW = 64; }), FaultId::ParameterRange, "strideW"));
  EXPECT_TRUE(
      faulted(with([](Params& p) { p.filterSizeW = true; }), FaultId::ParameterRange, "wider"));
  EXPECT_TRUE(
      faulted(with([](Params& p) { p.enSmallK = true; }), FaultId::Unsupported, "lacks enSmallK"));
}

TEST(CubeIntrinsics, MultiplyThroughPointersOfEveryOrigin) {
  constexpr uint16_t kM = 16, kN = 32, kK = 48;
  std::mt19937 random(8);
  const Matrix a = random_matrix<half>(kM, kK, random), b = random_matrix<half>(kK, kN, random);
  const auto a_gm = stored<half>(a), b_gm = stored<half>(b);
  const GmArray<float> c(kM * kN);
  const GmArray<half> through_l1(kM * 16);
  const auto kernel = [&] {
    auto* a1 = (__cbuf__ half*)get_imm(0);
    auto* b1 = LocalTensor<half>(TPosition::B1, 4096, 0).GetPhyAddr();
    auto* a2 = (__ca__ half*)512;
    auto* b2 = (__cb__ half*)get_imm(0);
    auto* c1 = (__cc__ float*)get_imm(0);
    set_padding(0);
    set_nd_para(1);
    copy_gm_to_cbuf_multi_nd2nz_b16(a1, a_gm.data(), 0, 1, kM, kK, 0, kK, kM, 1, 0);
    copy_gm_to_cbuf_multi_nd2nz_b16(b1, b_gm.data(), 0, 1, kK, kN, 0, kN, kK, 1, 0);
    pipe_barrier(PIPE_ALL);
    load_cbuf_to_ca(a2, a1, 0, kK / 16, 1, 0, 0, false, inc);
    load_cbuf_to_cb(b2, b1, 0, kN / 16, kK / 16, 0, true, addr_cal_mode_t::inc);
    for (int k = 1; k < kK / 16; ++k)
      load_cbuf_to_cb_transpose(b2 + k * 16 * kN, b1, k, kN / 16, kK / 16, 0, inc, 0);
    pipe_barrier(PIPE_ALL);
    mad(c1, a2, b2, uint64_t{0}, kM, kK, kN, 0, false, false, true);
    pipe_barrier(PIPE_ALL);
    copy_matrix_cc_to_gm(c.data(), c1, 0, kN, kM, kN, kM, 0, NoQuant, 0, false, true);
    copy_matrix_cc_to_cbuf(a1, c1, 0, 16, kM, kM, kM, 0, F322F16, 0, false, false);
    pipe_barrier(PIPE_ALL);
    copy_cbuf_to_gm(through_l1.data(), a1, 0, 1, kM, 0, 0);
  };
  ASSERT_TRUE(is_clean(run_kernel(kernel, kChecked)));
  EXPECT_TRUE(Product(a, b).matches(c.data()));
  EXPECT_EQ(float(through_l1[3 * 16 + 5]), float(half(c[3 * kN + 5])));
}

// A is stored transposed, and B so that it needs no transposing.
template <class T, class Sum>
void expect_right_transposed_load(bool raw) {
  constexpr uint16_t kSide = sizeof(T) == 1 ? 32 : 16;
  std::mt19937 random(10);
  const Matrix a = random_matrix<T>(kSide, kSide, random),
               b = random_matrix<T>(kSide, kSide, random);
  const auto a_gm = stored<T>(a, {.transposed = true}), b_gm = stored<T>(b, {.transposed = true});
  const GmArray<Sum> c(kSide * kSide);
  ASSERT_TRUE(succeeded(run_kernel([&] {
    const LocalTensor<T> a1(TPosition::A1, 0, 0), b1(TPosition::B1, 4096, 0),
        a2(TPosition::A2, 0, 0), b2(TPosition::B2, 0, 0);
    const LocalTensor<Sum> sums(TPosition::CO1, 0, 0);
    const auto copy_in =
        sizeof(T) == 1 ? copy_gm_to_cbuf_multi_nd2nz_b8<> : copy_gm_to_cbuf_multi_nd2nz_b32s<>;
    copy_in(a1.GetPhyAddr(), a_gm.data(), 0, 1, kSide, kSide, 0, kSide, kSide, 1, 0,
            detail::Site::here());
    copy_in(b1.GetPhyAddr(), b_gm.data(), 0, 1, kSide, kSide, 0, kSide, kSide, 1, 0,
            detail::Site::here());
    raw ? load_cbuf_to_ca_transpose(a2.GetPhyAddr(), a1.GetPhyAddr(), 0, 1, 1, 0, inc, 0)
        : LoadDataWithTranspose(a2, a1, LoadData2dTransposeParams(0, 1, 1, 0, 0));
    LoadData(b2, b1, {0, 2, 1, 0, 0, false, 0});
    Mmad(sums, a2, b2, {kSide, kSide, kSide, 0, false, true});
    Fixpipe(c.tensor(), sums, FixpipeParamsV220(kSide, kSide, kSide, kSide, false));
  })));
  EXPECT_TRUE(Product(a, b).matches(c.data()));
}

TEST(CubeIntrinsics, TransposeSquaresOfBytesAndOfFloatsAsTheApiDoes) {
  for (const bool raw : {false, true}) {
    expect_right_transposed_load<int8_t, int32_t>(raw);
    expect_right_transposed_load<float, float>(raw);
  }
}

}  // namespace
}  // namespace hostcore::testing
