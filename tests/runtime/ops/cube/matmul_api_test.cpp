#include "hostcore/profile.h"
#include "lib/matmul_intf.h"
#include "runtime/ops/cube/matrices.h"
#include "tiling/tiling_api.h"

namespace hostcore::testing {
namespace {

using namespace ::matmul;
namespace host = matmul_tiling;

template <class T, CubeFormat kFormat = CubeFormat::ND, TPosition kPosition = TPosition::GM>
using Type = MatmulType<kPosition, kFormat, T, true>;
using HalfMatmul = Matmul<Type<half>, Type<half>, Type<float>>;

TCubeTiling tiling_of(int m, int n, int k, int base_m, int base_n, int base_k) {
  return {1, m, n, k, k, m, n, k, base_m, base_n, base_k, 1, 1, 1, 1};
}

template <class T, class Sum, class Bias, CubeFormat kFormat, const MatmulConfig& kConfig>
void expect_right_with_random_tiling(std::mt19937& random) {
  constexpr int kC0 = 256 / bits_of(dtype_of<T>);
  constexpr bool kNz = kFormat == CubeFormat::NZ;
  const auto up_to = [&](int most) { return 1 + static_cast<int>(random() % most); };
  const auto side = [&] {
    return dtype_of<T> == DType::Int4 ? 2 * up_to(70) : up_to(up_to(3) * 30);
  };
  const int m = side(), n = side(), k = side();
  const int unit = kNz ? std::max(16, kC0) : 16;
  TCubeTiling t = tiling_of(m, n, k, 0, 0, 0);
  for (int* base : {&t.baseM, &t.baseN}) *base = unit * up_to(3);
  t.baseK = kC0 * up_to(3);
  for (int* field : {&t.stepM, &t.stepN, &t.stepKa, &t.stepKb, &t.dbL0A, &t.dbL0B, &t.dbL0C})
    *field = up_to(2);
  t.depthA1 = t.stepM * t.stepKa * up_to(2);
  t.depthB1 = t.stepN * t.stepKb * up_to(2);
  t.iterateOrder = up_to(2) - 1;
  const Storage a_storage{up_to(2) == 1, kNz}, b_storage{up_to(2) == 1, kNz};
  t.isBias = up_to(2) - 1;
  const RunOptions options{Mode::Check,
                           &find_chip(up_to(4) == 1 && sizeof(Bias) == 2 ? "910A" : "910B1")};
  SCOPED_TRACE(::testing::Message()
               << name_of(dtype_of<T>) << " " << m << "," << n << "," << k << " base " << t.baseM
               << "," << t.baseN << "," << t.baseK << " transposed " << a_storage.transposed
               << b_storage.transposed);

  const Matrix a = random_matrix<T>(m, k, random);
  const Matrix b = random_matrix<T>(k, n, random);
  const Matrix bias = random_matrix<Bias>(1, n, random);
  const auto a_gm = stored<T>(a, a_storage), b_gm = stored<T>(b, b_storage);
  const auto bias_gm = stored<Bias>(bias);
  const GmArray<Sum> c(static_cast<std::size_t>(m) * n);
  const auto kernel = [&] {
    TPipe pipe;
    MatmulImpl<Type<T, kFormat>, Type<T, kFormat>, Type<Sum>, Type<Bias>, kConfig> mm;
    REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &t);
    mm.SetTensorA(a_gm.tensor(), a_storage.transposed);
    mm.SetTensorB(b_gm.tensor(), b_storage.transposed);
    if (t.isBias != 0) mm.SetBias(bias_gm.tensor());
    mm.IterateAll(c.tensor());
  };
  ASSERT_TRUE(is_clean(run_kernel(kernel, options)));
  EXPECT_TRUE(Product(a, b, t.isBias != 0 ? &bias : nullptr).matches(c.data()));
  // Unobserved, A and B are read where they lie.
  const std::vector<Sum> by_way_of_l1 = c.values();
  for (const Isa isa : available_isas()) {
    std::memset(c.address(), 0, c.size() * sizeof(Sum));
    ASSERT_TRUE(
        succeeded(run_kernel(kernel, {.mode = Mode::Exact, .chip = options.chip, .isa = isa})));
    EXPECT_EQ(std::memcmp(c.data(), by_way_of_l1.data(), c.size() * sizeof(Sum)), 0)
        << name_of(isa);
  }
}

TEST(MatmulApi, RandomTilingsTransposesAndFormatsAreRightAndPassTheChecker) {
  std::mt19937 random(2);
  for (int round = 0; round < 25; ++round) {
    expect_right_with_random_tiling<half, half, half, CubeFormat::ND, CFG_NORM>(random);
    expect_right_with_random_tiling<bfloat16_t, float, float, CubeFormat::NZ, CFG_MDL>(random);
    expect_right_with_random_tiling<bfloat16_t, float, float, CubeFormat::ND, CFG_NORM>(random);
    expect_right_with_random_tiling<float, float, float, CubeFormat::ND, CFG_MDL>(random);
    expect_right_with_random_tiling<float, float, float, CubeFormat::NZ, CFG_NORM>(random);
    expect_right_with_random_tiling<int8_t, int32_t, int32_t, CubeFormat::ND, CFG_NORM>(random);
    expect_right_with_random_tiling<int8_t, int32_t, int32_t, CubeFormat::NZ, CFG_MDL>(random);
    if (round < 8)
      expect_right_with_random_tiling<int4b_t, int32_t, int32_t, CubeFormat::ND, CFG_MDL>(random);
  }
}

class MatmulCalls : public ::testing::Test {
 protected:
  static constexpr int kM = 40, kN = 48, kK = 64;

  // In a MIX launch, on the first vector core.
  template <class Object = HalfMatmul, class Body>
  LaunchResult run(Body body, const RunOptions& options = kChecked) {
    return run_kernel(
        [&] {
          TPipe pipe;
          Object mm;
          REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &tiling);
          if (GetBlockIdx() != 0) return;
          mm.SetTensorA(a_gm.tensor());
          mm.SetTensorB(b_gm.tensor());
          body(mm, pipe);
          mm.End();
        },
        options);
  }

  std::mt19937 random{3};
  const Matrix a = random_matrix<half>(kM, kK, random);
  const Matrix b = random_matrix<half>(kK, kN, random);
  const GmArray<half> a_gm = stored<half>(a);
  const GmArray<half> b_gm = stored<half>(b);
  const GmArray<float> c{std::size_t{kM} * kN};
  const Product product{a, b};
  TCubeTiling tiling = tiling_of(kM, kN, kK, 32, 32, 32);
};

TEST_F(MatmulCalls, BlocksComeToUbDownTheColumnsWithTheirOwnWidth) {
  for (const bool asynchronous : {false, true}) {
    std::memset(c.data(), 0, c.size() * sizeof(float));
    ASSERT_TRUE(is_clean(run([&](HalfMatmul& mm, TPipe& pipe) {
      const auto ub = make_local<float>(pipe, 32 * 32);
      if (asynchronous) mm.Iterate<false>();
      for (int i = 0; asynchronous ? i < 4 : mm.Iterate(); ++i) {
        asynchronous ? mm.GetTensorC<false>(ub) : mm.GetTensorC(ub, 0, true);
        const uint16_t rows = i % 2 == 0 ? 32 : 8, blocks = i < 2 ? 4 : 2;
        DataCopy(c.tensor()[i % 2 * 32 * kN + i / 2 * 32], ub,
                 DataCopyParams(rows, blocks, 0, kN / 8 - blocks));
      }
    })));
    EXPECT_TRUE(product.matches(c.data()));
  }
}

TEST_F(MatmulCalls, AMatrixThatL1HoldsMayBeOverwrittenByC) {
  tiling = tiling_of(kM, kN, kK, 48, 16, kK);
  std::memcpy(c.data(), a_gm.data(), a_gm.size() * sizeof(half));
  ASSERT_TRUE(succeeded(run(
      [&](HalfMatmul& mm, TPipe&) {
        mm.SetTensorA(c.tensor().ReinterpretCast<half>());
        mm.IterateAll(c.tensor());
      },
      {.mode = Mode::Exact})));
  EXPECT_TRUE(product.matches(c.data()));
}

TEST_F(MatmulCalls, AsynchronousCallsAreAwaitedAndABiasCanBeDropped) {
  const GmArray<float> bias(std::vector<float>(kN, 100));
  ASSERT_TRUE(is_clean(run([&](HalfMatmul& mm, TPipe&) {
    mm.SetBias(bias.tensor());
    mm.DisableBias();
    mm.SetSingleShape(32, kN, kK);
    mm.IterateAll<false>(c.tensor(), 0, false, true);
    mm.WaitIterateAll();
    mm.SetTensorA(a_gm.tensor()[32 * kK]);
    mm.SetSingleShape(kM - 32, kN, kK);
    mm.Iterate<false>();
    for (int block = 0; block < 2; ++block) mm.GetTensorC<false>(c.tensor()[32 * kN]);
    mm.WaitGetTensorC();
  })));
  EXPECT_TRUE(product.matches(c.data()));
}

TEST_F(MatmulCalls, OnlyTheUnsplitChipsSpoilTheLocalWorkspace) {
  const auto body = [&](HalfMatmul& mm, TPipe& pipe) {
    const auto kept = make_local<int32_t>(pipe, 64);
    Duplicate(kept, 7, 64);
    mm.SetLocalWorkspace(kept.ReinterpretCast<uint8_t>());
    mm.IterateAll(c.tensor());
    EXPECT_EQ(kept.GetValue(0), 7);
  };
  EXPECT_TRUE(is_clean(run(body)));
  EXPECT_TRUE(faulted(run(body, {Mode::Check, &find_chip("310P")}), FaultId::UndefinedData));
}

TEST_F(MatmulCalls, SplittingKByAtomicsOrByPartialSumsGivesTheWholeProduct) {
  const auto set_half = [&](HalfMatmul& mm, int half_index) {
    mm.SetTail(-1, -1, kK / 2);
    mm.SetTensorA(a_gm.tensor()[half_index * kK / 2]);
    mm.SetTensorB(b_gm.tensor()[half_index * kK / 2 * kN]);
  };
  ASSERT_TRUE(is_clean(run([&](HalfMatmul& mm, TPipe&) {
    for (const int i : {0, 1}) {
      set_half(mm, i);
      mm.IterateAll(c.tensor(), i);
    }
  })));
  EXPECT_TRUE(product.matches(c.data()));

  std::memset(c.data(), 0, c.size() * sizeof(float));
  tiling.baseM = tiling.baseN = 48;
  tiling.dbL0C = 2;
  ASSERT_TRUE(is_clean(run([&](HalfMatmul& mm, TPipe&) {
    for (const int i : {0, 1}) {
      set_half(mm, i);
      mm.Iterate(i == 1);
    }
    mm.GetTensorC(c.tensor());
  })));
  EXPECT_TRUE(product.matches(c.data()));
}

TEST_F(MatmulCalls, BlocksInAWorkspaceOrWrittenSequentiallyHaveTheirOwnWidth) {
  for (const bool all_at_once : {false, true}) {
    const GmArray<float> packed(std::size_t{4} * 32 * 32);
    std::vector<const float*> starts;
    ASSERT_TRUE(is_clean(run([&](HalfMatmul& mm, TPipe&) {
      if (all_at_once) return mm.IterateAll(packed.tensor(), 0, true);
      mm.SetWorkspace(packed.tensor());
      mm.Iterate<false>();
      for (int i = 0; i < 4; ++i) starts.push_back(mm.GetTensorC<false>().GetPhyAddr());
    })));
    const float* next = packed.data();
    for (int i = 0; i < 4; ++i) {
      const int rows = i % 2 == 0 ? 32 : 8, columns = i < 2 ? 32 : 16;
      if (!all_at_once) next = starts[i];
      for (int r = 0; r < rows; ++r, next += columns)
        std::copy_n(next, columns, &c[(i % 2 * 32 + r) * kN + i / 2 * 32]);
    }
    EXPECT_TRUE(product.matches(c.data()));
  }
}

constexpr auto kConstantTiling =
    GetMatmulApiTiling<Type<half>, Type<half>, Type<float>, Type<float>>(
        GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{40, 48, 64, 16, 16, 32}));

TEST_F(MatmulCalls, AConstantTilingNeedsNoOtherAndOverridesOne) {
  for (const TCubeTiling* given : {static_cast<TCubeTiling*>(nullptr), &tiling}) {
    std::memset(c.data(), 0, c.size() * sizeof(float));
    int blocks = 0;
    const auto kernel = [&] {
      TPipe pipe;
      MatmulImpl<Type<half>, Type<half>, Type<float>, Type<float>, kConstantTiling> mm;
      mm.Init(given, &pipe);
      mm.SetTensorA(a_gm.tensor());
      mm.SetTensorB(b_gm.tensor());
      for (; mm.Iterate(); ++blocks) mm.GetTensorC(c.tensor());
    };
    ASSERT_TRUE(is_clean(run_kernel(kernel, kChecked)));
    EXPECT_EQ(blocks, 9);
    EXPECT_TRUE(product.matches(c.data()));
  }
}

// Production kernels list the options by position.
constexpr MatmulConfig kListed{false, false, true, 0, 0, 0, false, false, false, false,
                               0,     0,     0,    0, 0, 0, 0,     0,     false};
static_assert(kListed.doMultiDataLoad && !kListed.enUnitFlag && kListed.enableSetBias);

// Otherwise a main.cpp with `using namespace matmul_tiling` finds the name ambiguous.
static_assert(std::is_same_v<host::CubeFormat, CubeFormat>);

TEST_F(MatmulCalls, InputsMayComeFromUbAndFromL1) {
  using Local = Matmul<Type<half, CubeFormat::ND, TPosition::VECOUT>,
                       Type<half, CubeFormat::NZ, TPosition::TSCM>, Type<float>>;
  const auto kernel = [&] {
    TPipe pipe;
    Local mm;
    REGIST_MATMUL_OBJ(&pipe, nullptr, mm);
    if (GetBlockIdx() != 0) return;
    mm.Init(&tiling);
    const auto in_ub = make_local<half>(pipe, kM * kK);
    TBuf<TPosition::TSCM> in_l1;
    pipe.InitBuffer(in_l1, kK * kN * sizeof(half));
    DataCopy(in_ub, a_gm.tensor(), kM * kK);
    DataCopy(in_l1.Get<half>(), b_gm.tensor(), Nd2NzParams(1, kK, kN, 0, kN, kK, 1, 0));
    mm.SetTensorA(in_ub);
    mm.SetTensorB(in_l1.Get<half>());
    mm.IterateAll(c.tensor());
  };
  ASSERT_TRUE(is_clean(run_kernel(kernel, kChecked)));
  EXPECT_TRUE(product.matches(c.data()));
}

TEST_F(MatmulCalls, TwoObjectsMayTakeTurnsAndOneMayWriteNz) {
  const GmArray<float> nz(std::size_t{48} * kN);
  const auto kernel = [&] {
    TPipe pipe;
    HalfMatmul first;
    Matmul<Type<half>, Type<half>, Type<float, CubeFormat::NZ>> second;
    REGIST_MATMUL_OBJ(&pipe, nullptr, first, &tiling, second, &tiling);
    if (GetBlockIdx() != 0) return;
    first.SetTensorA(a_gm.tensor());
    first.SetTensorB(b_gm.tensor());
    second.SetTensorA(a_gm.tensor());
    second.SetTensorB(b_gm.tensor());
    while (first.Iterate() && second.Iterate()) {
      first.GetTensorC(c.tensor());
      second.GetTensorC(nz.tensor());
    }
  };
  ASSERT_TRUE(succeeded(run_kernel(kernel, kChecked)));
  EXPECT_TRUE(product.matches(c.data()));
  for (std::size_t i = 0; i < c.size(); ++i)
    ASSERT_EQ(nz[(i % kN / 16 * 48 + i / kN) * 16 + i % 16], c[i]);
}

TEST_F(MatmulCalls, IntegerSumsAreScaledByAScalarOrByColumn) {
  const Matrix left = random_matrix<int8_t>(kM, kK, random),
               right = random_matrix<int8_t>(kK, kN, random);
  const auto left_gm = stored<int8_t>(left), right_gm = stored<int8_t>(right);
  const GmArray<uint64_t> scales(kN);
  for (int i = 0; i < kN; ++i) scales[i] = hc::scalar_bits(std::ldexp(1.0F, -4 - i % 5));
  const GmArray<half> by_scalar(c.size()), by_column(c.size()), from_l1(c.size()),
      from_ub(c.size());
  const auto kernel = [&] {
    TPipe pipe;
    MatmulImpl<Type<int8_t>, Type<int8_t>, Type<half>, Type<int32_t>> mm;
    mm.Init(&tiling, &pipe);
    mm.SetTensorA(left_gm.tensor());
    mm.SetTensorB(right_gm.tensor());
    mm.SetQuantScalar(scales[0]);
    mm.IterateAll(by_scalar.tensor());
    mm.SetQuantVector(scales.tensor());
    mm.IterateAll(by_column.tensor());
    TBuf<TPosition::TSCM> l1;
    pipe.InitBuffer(l1, kN * sizeof(uint64_t));
    const auto ub = make_local<uint64_t>(pipe, kN);
    for (const auto& local : {l1.Get<uint64_t>(), ub}) DataCopy(local, scales.tensor(), kN);
    PipeBarrier<PIPE_ALL>();
    mm.SetQuantVector(l1.Get<uint64_t>());
    mm.IterateAll(from_l1.tensor());
    mm.SetQuantVector(ub);
    mm.IterateAll(from_ub.tensor());
  };
  ASSERT_TRUE(is_clean(run_kernel(kernel, kChecked)));
  const Product sums(left, right);
  for (std::size_t i = 0; i < c.size(); ++i) {
    ASSERT_EQ(by_scalar[i].bits(), half(sums.exact.values[i] / 16).bits());
    ASSERT_EQ(by_column[i].bits(), half(sums.exact.values[i] / (16 << i % kN % 5)).bits());
    ASSERT_EQ(from_l1[i].bits(), by_column[i].bits());
    ASSERT_EQ(from_ub[i].bits(), by_column[i].bits());
  }
}

// Leaves A(19, 21) and B(25, 22) unwritten, and reads the elements of C that `reads` picks.
template <class T, class Sum>
LaunchResult read_around_holes(bool transposed, bool (*reads)(int, int)) {
  constexpr int kSide = 32;
  const TCubeTiling tiling = tiling_of(kSide, kSide, kSide, kSide, kSide, kSide);
  const auto kernel = [&] {
    TPipe pipe;
    using InUb = Type<T, CubeFormat::ND, TPosition::VECOUT>;
    Matmul<InUb, InUb, Type<Sum, CubeFormat::ND, TPosition::VECIN>> mm;
    REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &tiling);
    const auto all_but = [&](int row, int column) {
      const auto matrix = make_local<T>(pipe, kSide * kSide);
      const int hole = transposed ? column * kSide + row : row * kSide + column;
      for (int i = 0; i < kSide * kSide; ++i) {
        if (i != hole) matrix.SetValue(i, T(1));
      }
      return matrix;
    };
    mm.SetTensorA(all_but(19, 21), transposed);
    mm.SetTensorB(all_but(25, 22), transposed);
    const auto sums = make_local<Sum>(pipe, kSide * kSide);
    mm.IterateAll(sums);
    for (int i = 0; i < kSide * kSide; ++i) {
      EXPECT_TRUE(!reads(i / kSide, i % kSide) || sums.GetValue(i) != 0);
    }
  };
  return run_kernel(kernel, kChecked);
}

TEST(MatmulApi, AnUndefinedElementSpoilsOnlyItsRowOrColumnOfC) {
  for (const auto read : {read_around_holes<half, float>, read_around_holes<float, float>,
                          read_around_holes<int8_t, int32_t>}) {
    for (const bool transposed : {false, true}) {
      EXPECT_TRUE(is_clean(read(transposed, [](int m, int n) { return m != 19 && n != 22; })));
      EXPECT_TRUE(faulted(read(transposed, [](int m, int n) { return m == 19 && n == 3; }),
                          FaultId::UndefinedData));
      EXPECT_TRUE(faulted(read(transposed, [](int m, int n) { return m == 3 && n == 22; }),
                          FaultId::UndefinedData));
    }
  }
}

TEST_F(MatmulCalls, EveryEventIdIsLeftToTheKernel) {
  EXPECT_TRUE(is_clean(run([&](HalfMatmul& mm, TPipe&) {
    for (int id = 0; id < 8; ++id) SetFlag<HardEvent::MTE3_MTE2>(id);
    mm.IterateAll(c.tensor());
    for (int id = 0; id < 8; ++id) WaitFlag<HardEvent::MTE3_MTE2>(id);
  })));
}

TEST_F(MatmulCalls, EachObjectTakesTwoCrossCoreFlags) {
  const auto meet_on = [&](uint16_t id) {
    const auto kernel = [&] {
      TPipe pipe;
      HalfMatmul first, second;
      REGIST_MATMUL_OBJ(&pipe, nullptr, first, &tiling, second, &tiling);
      CrossCoreSetFlag<1, PIPE_MTE3>(id);
      CrossCoreWaitFlag(id);
    };
    return run_kernel(kernel, kChecked);
  };
  const LaunchResult clash = meet_on(3);
  ASSERT_EQ(clash.findings.size(), 1U);
  EXPECT_EQ(clash.findings[0].id, FaultId::Events);
  EXPECT_TRUE(is_clean(meet_on(4)));
}

TEST_F(MatmulCalls, BadTilingsAndCallsAreNamed) {
  const auto all = [&](HalfMatmul& mm, TPipe&) { mm.IterateAll(c.tensor()); };
  EXPECT_TRUE(faulted(run([&](HalfMatmul& mm, TPipe&) { mm.GetTensorC(c.tensor()); }),
                      FaultId::BufferProtocol, "no block"));
  tiling.singleCoreM = kM + 8;
  EXPECT_TRUE(faulted(run(all), FaultId::GmBounds));
  tiling = tiling_of(kM, kN, kK, 256, 256, 16);
  EXPECT_TRUE(faulted(run(all), FaultId::Capacity, "262144 bytes of L0C, which holds 131072"));
  tiling = tiling_of(kM, kN, kK, 128, 256, 64);
  tiling.depthB1 = 16;
  EXPECT_TRUE(faulted(run(all), FaultId::Capacity, "540672 bytes of L1, which holds 524288"));
  tiling = {};
  EXPECT_TRUE(faulted(run(all), FaultId::ParameterRange, "M is 0"));
}

TEST_F(MatmulCalls, DoubleBufferingShortensTheEstimate) {
  const ProfileOptions profile;
  const auto estimate = [&](int buffers) {
    tiling = tiling_of(kM, kN, kK, 16, 16, 16);
    tiling.depthA1 = tiling.depthB1 = tiling.dbL0A = tiling.dbL0B = tiling.dbL0C = buffers;
    const LaunchResult result =
        run([&](HalfMatmul& mm, TPipe&) { mm.IterateAll(c.tensor()); }, {.profile = &profile});
    return result.profile != nullptr ? result.profile->npu_estimate_us.value_or(0) : 0;
  };
  EXPECT_LT(estimate(2), estimate(1));
}

}  // namespace
}  // namespace hostcore::testing
