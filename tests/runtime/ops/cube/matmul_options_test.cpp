#include "lib/matmul_intf.h"
#include "runtime/ops/cube/matrices.h"

// What each of Matmul's options does to a kernel that keeps to it, and to one that does not.
namespace hostcore::testing {
namespace {

using namespace AscendC;

template <class T, bool kIsShared = false>
using InGm = MatmulType<TPosition::GM, CubeFormat::ND, T, false, LayoutMode::NORMAL, kIsShared,
                        TPosition::GM>;
using Sums = InGm<GetDstType<half>::Type>;
template <const MatmulConfig& kConfig>
using Configured = Matmul<InGm<half>, InGm<half>, Sums, Sums, kConfig>;
template <template <const auto&, class, class, class, class, class> class Policy>
using WithPolicy =
    Matmul<InGm<half>, InGm<half>, Sums, Sums, CFG_NORM, MatmulCallBackFunc<>, Policy>;
static_assert(std::is_same_v<GetMmDstType<int8_t>::Type, int32_t>);

constexpr MatmulConfig kOnlyAll{.iterateMode = ITERATE_MODE_ALL};
constexpr MatmulConfig kNoFetch{.enableGetTensorC = false};
constexpr MatmulConfig kOuter{.scheduleType = ScheduleType::OUTER_PRODUCT};
constexpr MatmulConfig kLongRows = GetNormalConfig(true);
constexpr MatmulConfig kBatches = GetNormalConfig(false, true);
constexpr MatmulConfig kSameBlock = GetBasicConfig(16, 16, 16),
                       kOtherBlock = GetBasicConfig(32, 16, 16);

class MatmulOptions : public ::testing::Test {
 protected:
  // A is 2 x 16 ones, each row `pitch` from the last, and B 16 x 16 ones.
  template <class Object, class Body>
  LaunchResult run(const Body& body, int pitch = 16) {
    const TCubeTiling tiling{1, 2, 16, pitch, 16, 2, 16, 16, 16, 16, 16};
    return run_kernel(
        [&] {
          TPipe pipe;
          Object mm;
          REGIST_CUBE_OBJ(&pipe, nullptr, mm, &tiling);
          if (GetBlockIdx() != 0) return;
          mm.SetTensorA(ones.tensor());
          mm.SetTensorB(ones.tensor());
          body(mm, c.tensor());
          mm.End();
        },
        kChecked);
  }

  static bool guesses(const LaunchResult& result, const char* part) {
    return result.findings.size() == 1 && result.findings[0].id == FaultId::Unconfirmed &&
           result.findings[0].message.find(part) != std::string::npos;
  }

  const GmArray<half> ones{std::vector<half>(65536 + 16, 1)};
  const GmArray<float> c{128};
};

constexpr auto all = [](auto& mm, auto c) { mm.IterateAll(c); };
constexpr auto each = [](auto& mm, auto c) {
  while (mm.Iterate()) mm.GetTensorC(c);
};

TEST_F(MatmulOptions, ACallThatTheyRuleOutIsRefusedByName) {
  EXPECT_TRUE(is_clean(run<Configured<kOnlyAll>>(all)));
  EXPECT_TRUE(faulted(run<Configured<kOnlyAll>>(each), FaultId::Unsupported, "iterateMode"));
  EXPECT_TRUE(is_clean(run<Configured<kNoFetch>>(all)));
  EXPECT_TRUE(faulted(run<Configured<kNoFetch>>(each), FaultId::Unsupported, "enableGetTensorC"));
  EXPECT_TRUE(is_clean(run<Configured<kOuter>>(all)));
  EXPECT_TRUE(faulted(run<Configured<kOuter>>(each), FaultId::Unsupported, "OUTER_PRODUCT"));
}

TEST_F(MatmulOptions, OnlyTheUsualPolicyRuns) {
  using namespace Impl::Detail;
  EXPECT_TRUE(is_clean(run<WithPolicy<MatmulPolicy>>(each)));
  EXPECT_EQ(c[31], 16);
  for (const LaunchResult& result :
       {run<WithPolicy<NBuffer33MatmulPolicy>>(all), run<WithPolicy<TrianUpperMatmulPolicy>>(all),
        run<WithPolicy<TrianLowerMatmulPolicy>>(all)})
    EXPECT_TRUE(faulted(result, FaultId::Unsupported, "policy"));
}

TEST_F(MatmulOptions, RowsOfMoreThan65535NeedIntrinsicsCheck) {
  EXPECT_TRUE(is_clean(run<Configured<CFG_NORM>>(all, 65535)));
  EXPECT_TRUE(
      faulted(run<Configured<CFG_NORM>>(all, 65536), FaultId::ParameterRange, "intrinsicsCheck"));
  EXPECT_TRUE(is_clean(run<Configured<kLongRows>>(all, 65536)));
}

TEST_F(MatmulOptions, WhatNoSourceSettlesIsNoted) {
  EXPECT_TRUE(run<Configured<kSameBlock>>(all).findings.empty());
  EXPECT_TRUE(guesses(run<Configured<kOtherBlock>>(all), "base block"));
  EXPECT_TRUE(guesses(run<Matmul<InGm<half, true>, InGm<half, true>, Sums>>(all), "IBSHARE"));
  for (const bool is_promised : {false, true}) {
    const auto awaited = [&](auto& mm, auto c) {
      mm.template IterateAll<false>(c, 0, false, is_promised);
      mm.WaitIterateAll();
    };
    EXPECT_NE(guesses(run<Configured<CFG_NORM>>(awaited), "waitIterateAll"), is_promised);
  }
}

TEST_F(MatmulOptions, TheCubeCoresBatchTakesItsCountsFromSetBatchNum) {
  using Own = MatmulImpl<InGm<half>, InGm<half>, Sums>;
  ASSERT_TRUE(is_clean(run<Own>([](Own& mm, auto c) {
    mm.SetSubBlockIdx(1);
    mm.SetBatchNum(3, mm.GetSubBlockIdx());
    mm.IterateBatch(c, false, 0, false);
  })));
  EXPECT_EQ(c[3 * 32 - 1] - c[3 * 32], 16);
  EXPECT_TRUE(faulted(run<Own>([](Own& mm, auto c) { mm.IterateBatch(c, false, 0, false); }),
                      FaultId::Unsupported, "SetBatchNum"));
}

TEST_F(MatmulOptions, GetBatchCIsGetBatchTensorC) {
  ASSERT_TRUE(is_clean(run<Configured<kBatches>>([](auto& mm, auto c) {
    mm.SetWorkspace(c);
    mm.IterateNBatch(2, 1, 1, true);
    const auto ub = make_local<float>(*GetTPipePtr(), 32);
    mm.GetBatchC(ub, 1, 1);
    EXPECT_EQ(ub.GetValue(31), 16);
    EXPECT_EQ(mm.GetBatchC(1, 1).GetPhyAddr(), c.GetPhyAddr(32));
  })));
}

TEST_F(MatmulOptions, TheFormsThatHostcoreLacksAreNamed) {
  using Object = Configured<CFG_NORM>;
  const auto lacks = [&](const char* name, void (*call)(Object&)) {
    return faulted(run<Object>([&](Object& mm, auto) { call(mm); }), FaultId::Unsupported, name);
  };
  EXPECT_TRUE(lacks("SetTensorA of a scalar", [](Object& mm) { mm.SetTensorA(half(1)); }));
  EXPECT_TRUE(lacks("SetTensorB of a scalar", [](Object& mm) { mm.SetTensorB(1); }));
  EXPECT_TRUE(lacks("SetTensorAWithCopy", [](Object& mm) { mm.SetTensorAWithCopy(0); }));
  EXPECT_TRUE(lacks("SetTensorBWithCopy", [](Object& mm) { mm.SetTensorBWithCopy(0); }));
  EXPECT_TRUE(
      lacks("GetOffsetC", [](Object& mm) { [[maybe_unused]] MatrixOffset at = mm.GetOffsetC(); }));
  EXPECT_TRUE(lacks("in CO1", [](Object& mm) { mm.Iterate(false, LocalTensor<float>()); }));
}

}  // namespace
}  // namespace hostcore::testing
