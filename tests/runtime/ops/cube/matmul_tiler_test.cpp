#include <random>

#include "hostcore/profile.h"
#include "lib/matmul_intf.h"
#include "support/kernel_test.h"
#include "tiling/tiling_api.h"

namespace hostcore::testing {
namespace {

using namespace AscendC;
using namespace ::matmul;
namespace host = matmul_tiling;

template <class T>
using Type = MatmulType<TPosition::GM, CubeFormat::ND, T, true>;

TEST(MatmulTiler, EveryTilingFitsTheChipAndCoversTheMatrices) {
  std::mt19937 random(4);
  const std::pair<host::DataType, int> types[] = {
      {host::DataType::DT_FLOAT16, 2}, {host::DataType::DT_FLOAT, 4}, {host::DataType::DT_INT8, 1}};
  for (int round = 0; round < 150; ++round) {
    const auto side = [&] { return 1 + static_cast<int>(random() % (2 << random() % 14)); };
    const int m = side(), n = side(), k = side(), cores = 1 + static_cast<int>(random() % 48);
    const auto type = types[round % 3].first;
    const auto size = types[round % 3].second;
    host::MultiCoreMatmulTiling tiler;
    tiler.SetAType(host::TPosition::GM, host::CubeFormat::ND, type, round % 2 == 0);
    tiler.SetBType(host::TPosition::GM, host::CubeFormat::ND, type, round % 5 == 0);
    tiler.SetShape(m, n, k);
    tiler.SetDim(cores);
    tiler.EnableBias(round % 4 == 0);
    tiler.SetMatmulConfigParams(
        0, false, host::ScheduleType::INNER_PRODUCT,
        round % 2 == 0 ? host::MatrixTraverse::FIRSTM : host::MatrixTraverse::FIRSTN);
    TCubeTiling t;
    ASSERT_EQ(tiler.GetTiling(t), 0) << tiler.failure();
    SCOPED_TRACE(::testing::Message() << m << "," << n << "," << k << " on " << cores);
    EXPECT_EQ(t.iterateOrder, round % 2);
    EXPECT_LE(t.usedCoreNum, cores);
    EXPECT_EQ(t.usedCoreNum, ((m - 1) / t.singleCoreM + 1) * ((n - 1) / t.singleCoreN + 1));
    EXPECT_EQ(t.singleCoreK, k);
    EXPECT_EQ(t.baseM % 16 + t.baseN % 16 + t.baseK * size % 32, 0);
    EXPECT_LE(t.baseM * t.baseN * 4 * t.dbL0C, 128 << 10);
    EXPECT_LE(t.baseM * t.baseK * size * t.dbL0A, 64 << 10);
    EXPECT_LE(t.baseN * t.baseK * size * t.dbL0B, 64 << 10);
    EXPECT_LE((t.depthA1 * t.baseM + t.depthB1 * t.baseN) * t.baseK * size, 512 << 10);
    // The kernel side accepts it too: one block, without its arithmetic.
    const ProfileOptions skipping{.skip_arithmetic = true};
    const auto first_block = [&](auto zero) {
      using T = decltype(zero);
      TPipe pipe;
      MatmulImpl<Type<T>, Type<T>, Type<std::conditional_t<sizeof(T) == 1, int32_t, float>>> mm;
      mm.Init(&t, &pipe);
      mm.SetTensorA(GlobalTensor<T>(), round % 2 == 0);
      mm.SetTensorB(GlobalTensor<T>(), round % 5 == 0);
      if (t.isBias != 0)
        mm.SetBias(GlobalTensor<std::conditional_t<sizeof(T) == 1, int32_t, float>>());
      mm.Iterate();
    };
    EXPECT_TRUE(succeeded(run_kernel(
        [&] {
          size == 1 ? first_block(int8_t()) : size == 2 ? first_block(half()) : first_block(0.0F);
        },
        {.profile = &skipping})));
  }
}

TEST(MatmulTiler, ADeepProductIsSplitAlongKOnlyWhenAllowed) {
  for (const bool allowed : {false, true}) {
    host::MultiCoreMatmulTiling tiler;
    tiler.SetShape(16, 16, 3000);
    tiler.SetDim(8);
    tiler.EnableMultiCoreSplitK(allowed);
    TCubeTiling t;
    ASSERT_EQ(tiler.GetTiling(t), 0) << tiler.failure();
    EXPECT_EQ(t.usedCoreNum > 1, allowed);
    EXPECT_EQ(t.usedCoreNum, (3000 - 1) / t.singleCoreK + 1);
  }
}

TEST(MatmulTiler, AFixedSplitIsKeptAndDividedEvenlyOrRefused) {
  host::MultiCoreMatmulTiling tiler(
      *platform_ascendc::PlatformAscendCManager::GetInstance("Ascend910B1"));
  tiler.SetDim(2);
  tiler.SetOrgShape(1024, 640, 256);
  tiler.SetShape(1024, 640, 256);
  tiler.SetFixSplit(256, 128, -1);
  optiling::TCubeTiling t;
  ASSERT_EQ(tiler.GetTiling(t), 0);
  TCubeTiling plain;
  t.SaveToBuffer(&plain, t.GetDataSize());
  EXPECT_EQ((std::vector{plain.usedCoreNum, plain.singleCoreM, plain.singleCoreN, plain.baseM,
                         t.get_baseN()}),
            (std::vector{2, 512, 640, 256, 128}));
  tiler.SetFixSplit(256, 256, -1);
  EXPECT_EQ(tiler.GetTiling(t), -1);
  EXPECT_NE(tiler.failure().find("262144 bytes of L0C, which holds 131072"), std::string::npos);
}

}  // namespace
}  // namespace hostcore::testing
