#include <filesystem>

#include "kernel_operator_list_tensor_intf.h"
#include "lib/matmul_intf.h"
#include "support/kernel_test.h"

// Constants, traits, accessors and parameter structs that no larger test has a use for.
namespace hostcore::testing {
namespace {

using namespace AscendC;

static_assert(B8_BYTE_SIZE == 1 && B16_BYTE_SIZE == 2 && B32_BYTE_SIZE == 4 && B64_BYTE_SIZE == 8);
static_assert(B8_DATA_NUM_PER_BLOCK == 32 && B16_DATA_NUM_PER_BLOCK == 16 &&
              B32_DATA_NUM_PER_BLOCK == 8);
static_assert(B16_DATA_NUM_PER_REPEAT == 128 && B32_DATA_NUM_PER_REPEAT == 64 &&
              ONE_REPEAT_BYTE_SIZE == 256);
static_assert(ONE_BLK_HALF_NUM == 16 && ONE_BLK_FLOAT_NUM == 8 && ONE_REPEAT_HALF_SIZE == 128 &&
              ONE_REPEAT_FLOAT_SIZE == 64);
static_assert(BLOCK_CUBE == 16 && DEFAULT_C0_SIZE == 32 && GetDataBlockSizeInBytes() == 32 &&
              MAX_REPEAT_TIMES == 255);
static_assert(K_MAX_DIM == 8 && MRG_SORT_ELEMENT_LEN == 4 && NCHW_CONV_ADDR_LIST_SIZE == 16);
static_assert(CeilDivision(7, 2) == 4 && CountLeadingZero(1) == 63 && GetBitCount<1>(0b1011) == 3 &&
              GetSFFValue<0>(0b1011) == 2);
static_assert(ToFloat(ToBfloat16(1.00390625F)) == 1 &&
              ToFloat(ToBfloat16(1.01171875F)) == 1.015625F);
static_assert(IsSameType<float32_t, float>::value && !IsSameTypeV<half, bfloat16_t> &&
              SupportType<PrimT<half>, float, half>());
// NOLINTNEXTLINE(misc-redundant-expression): both spellings have to exist.
static_assert(KernelMetaType::KERNEL_TYPE_AIV_ONLY == KERNEL_TYPE_AIV_ONLY &&
              defaultGatherMaskMode == GatherMaskMode::VERSION_V2);

// Kernels fill these from lists in braces, so the order of the fields is part of the interface.
static_assert(UnaryRepeatParams().blockNumber == DEFAULT_BLK_NUM &&
              UnaryRepeatParams(2, 3, 4, 5).dstRepStride == 4);
static_assert(CopyRepeatParams().srcStride == DEFAULT_BLK_STRIDE &&
              CopyRepeatParams().srcRepeatSize == DEFAULT_REPEAT_STRIDE);
static_assert(BrcbRepeatParams(2, 3).dstRepStride == 3 &&
              GatherRepeatParams(2, 3).dstBlkStride == 2);
static_assert(TransDataTo5HDParams(false, true, 2, 3, 4).srcHighHalf &&
              VtransposeParams(1, 2, 3, 4, TransposeType::TRANSPOSE_NCHW2NHWC).hSize == 3);
static_assert(TransposeParamsExt().transposeType == TransposeType::TRANSPOSE_ND2ND_B16 &&
              PadParams(1, 2, 3).rightPad == 2);
static_assert(SumParams{1, 2, 3}.n == 3 && MeanParams{1, 2, 3}.inner == 2 &&
              CumSumInfo{1, 2}.inner == 2 && TopKInfo{1, 2, 3}.n == 3);
static_assert(QuantParams(DEQF16, 5).deqScalar == 5 &&
              FixpipeConfig{CO2Layout::NZ}.format == CFG_NZ.format);

static_assert(GetMDLConfig().doMultiDataLoad && GetSpecialMDLConfig().doSpecialMDL &&
              GetBasicConfig(16, 32, 48).basicN == 32 &&
              GetSpecialBasicConfig(16, 32, 48, 64, 64, 48, 4, 2).stepN == 2);
static_assert(CFG_IBSHARE_NORM.doIBShareNorm && GetIBShareNormConfig(true).intrinsicsCheck &&
              CFG_NORM.iterateMode == IterateMode::ITERATE_MODE_DEFAULT);
constexpr MatmulConfig kGrouped = GetMMConfig<MatmulConfigMode::CONFIG_MDL>(
    MatmulQuantParams{true}, MatmulFuncParams{false, true});
static_assert(kGrouped.doMultiDataLoad && kGrouped.isPerTensor && kGrouped.enVecND2NZ &&
              MatmulApiStaticTiling().cfg.doNorm);

__host_aicore__ __forceinline__ __inline_callee__ constexpr int twice(int value) {
  return likely(value > 0) ? 2 * value : 0;
}
__host__ __vector__ __cube__ __mix__(1, 2) constexpr int first(const __fbuf__ int* values) {
  return *values;
}
constexpr int kThree = 3;
static_assert(twice(first(&kThree)) == 6);

static_assert(MIX == 0 && AIC == 1 && AIV == 2);
#if defined(__DAV_C100__) || defined(__DAV_M200__) || defined(__DAV_M300__) || \
    defined(__DAV_C310__) || defined(__DAV_C310_VEC__) || defined(__DAV_C310_CUBE__)
#error "a build for A2 names another chip"
#endif
#if defined(__DAV_VEC__) && defined(__DAV_CUBE__)
#error "a build is for both kinds of core"
#endif

TEST(Constants, AreThoseOfTheDefaultChip) {
  EXPECT_EQ(TOTAL_L1_SIZE, default_chip().l1_bytes);
  EXPECT_EQ(TOTAL_L0C_SIZE, default_chip().l0c_bytes);
  EXPECT_EQ(TOTAL_VEC_LOCAL_SIZE, 184U * 1024);
  uint32_t version = 0;
  GetArchVersion(version);
  EXPECT_EQ(version, 220U);
}

TEST(LocalTensor, HandlesCanBeAimedResizedPrintedAndSaved) {
  const std::string file = ::testing::TempDir() + "hostcore_saved_tensor.bin";
  ::testing::internal::CaptureStdout();
  const LaunchResult result = run_kernel([&] {
    LocalMemAllocator<> allocator;
    const auto all = allocator.Alloc<float>(12);
    EXPECT_EQ(allocator.GetCurAddr(), 64U);
    Arange(all, 10.0F, 1.0F, 12);
    LocalTensor<float> part;
    part.SetAddr(TBuffAddr{8, 32});
    EXPECT_EQ(part.GetValue(1), 19);
    part.SetAddrWithOffset(all, 8);
    part.SetSize(3);
    EXPECT_EQ(part.GetLength(), 12U);
    part.SetBufferLen(8);
    EXPECT_EQ(part.ToFile(file), 0);
    part.Print();
    DumpAccChkPoint(all, 7, 8, 1);
    AscendCUtils::SetMask<float>(1);
    Duplicate<float, false>(all, 0, MASK_PLACEHOLDER, 1, 1, 8);
    EXPECT_EQ(all.GetValue(0) + all.GetValue(1), 11);
    ASCENDC_ASSERT(part.GetSize() == 3,
                   { KERNEL_LOG(KERNEL_ERROR, "it holds %u", part.GetSize()); });
  });
  ::testing::internal::GetCapturedStdout();
  EXPECT_TRUE(faulted(result, FaultId::Assertion, "part.GetSize() == 3"));
  for (const char* part : {"[18.000000, 19.000000]", "desc=7", "[18.000000]", "it holds 2"})
    EXPECT_NE(result.printed.find(part), std::string::npos) << result.printed;
  EXPECT_EQ(std::filesystem::file_size(file), 8U);
  std::filesystem::remove(file);
}

TEST(Copies, PadWithTheValueThatWasSetWhateverTheCacheHints) {
  const GmArray<int16_t> gm(std::vector<int16_t>{1, 2, 3});
  const auto kernel = [&](bool compact) {
    TPipe pipe;
    const auto ub = make_local<int16_t>(pipe, 16);
    GlobalTensor<int16_t> in = gm.tensor();
    in.SetL2CacheHint<CacheRwMode::READ>(CacheMode::CACHE_MODE_DISABLE);
    DataCacheCleanAndInvalid<int16_t, CacheLine::SINGLE_CACHE_LINE, DcciDst::CACHELINE_OUT>(in);
    ICachePreLoad(2);
    DataCachePreload(in, 0);
    WaitPreTaskEnd();
    MetricsProfStart();
    MetricsProfStop();
    SetNextTaskStart();
    SetPadValue<int16_t>(9);
    DataCopyPad(ub, in, DataCopyParams(1, 6, 0, 0), DataCopyPadParams(false, 1, 0, 0));
    EXPECT_EQ(ub.GetValue(0) * 10 + ub.GetValue(3), 93);
    if (compact)
      DataCopyPad<int16_t, PaddingMode::Compact>(in, ub, DataCopyExtParams(1, 6, 0, 0, 0));
  };
  EXPECT_TRUE(succeeded(run_kernel([&] { kernel(false); })));
  EXPECT_TRUE(faulted(run_kernel([&] { kernel(true); }), FaultId::Unsupported,
                      "no DataCopyPad in Compact mode"));
}

constexpr TQueConfig kPlainQueue;

TEST(Queues, SayHowFullTheyAreAndGiveEventIdsBack) {
  EXPECT_TRUE(succeeded(run_kernel([] {
    TPipe pipe;
    TQue<TPosition::VECIN, 1, &kPlainQueue> queue;
    pipe.InitBuffer(queue, 2, 32);
    EXPECT_TRUE(queue.VacantInQue() && !queue.HasTensorInQue());
    queue.EnQue(queue.AllocTensor<float>());
    EXPECT_TRUE(!queue.VacantInQue() && queue.HasTensorInQue() && queue.GetTensorCountInQue() == 1);
    queue.FreeTensor(queue.DeQue<float>());
    queue.FreeAllEvent();
    const TEventID first = pipe.AllocEventID<HardEvent::V_S>();
    EXPECT_NE(pipe.AllocEventID<HardEvent::V_S>(), first);
    pipe.ReleaseEventID<HardEvent::V_S>(first);
    EXPECT_EQ(pipe.AllocEventID<HardEvent::V_S>(), first);
  })));
}

struct Pair {
  int32_t first;
  int32_t second;
};

TEST(TilingMacros, ReadTheWholeAMemberOrInPlace) {
  const GmArray<int32_t> tiling(std::vector<int32_t>{4, 5});
  EXPECT_TRUE(succeeded(launch({.tiling_key = 7}, [&] {
    REGISTER_NONE_TILING;
    GET_TILING_DATA_WITH_STRUCT(Pair, whole, tiling.address());
    GET_TILING_DATA_MEMBER(Pair, second, member, tiling.address());
    GET_TILING_DATA_PTR_WITH_STRUCT(Pair, pointer, tiling.address());
    __tiling_data_ptr__ const Pair* same = pointer;
    EXPECT_EQ(whole.first * 100 + member * 10 + same->first, 454);
    EXPECT_TRUE(TILING_KEY_LIST(1, 7) && !TILING_KEY_LIST(1, 2));
  })));
}

TEST(SystemWorkspace, IsSetOnceUnlessForced) {
  const GmArray<uint8_t> first(32), second(32);
  EXPECT_TRUE(succeeded(run_kernel([&] {
    SetSysWorkSpace(first.data());
    SetSysWorkSpace(second.data());
    EXPECT_EQ(GetSysWorkSpacePtr(), first.data());
    SetSysWorkspaceForce(second.data());
    EXPECT_EQ(GetSysWorkSpacePtr(), second.data());
  })));
}

TEST(TensorDesc, GivesTheShapeAndTheDataOfOneTensorInAList) {
  const GmArray<float> data(std::vector<float>{1, 2, 3, 4, 5, 6});
  const GmArray<uint64_t> list(
      std::vector<uint64_t>{32, 2, 2, 3, reinterpret_cast<uint64_t>(data.data())});
  EXPECT_TRUE(succeeded(run_kernel([&] {
    TensorDesc<float> desc;
    uint64_t shape[2] = {};
    desc.SetShapeAddr(shape);
    ListTensorDesc(list.data()).GetDesc(desc, 0);
    EXPECT_EQ(desc.GetIndex() * 100 + desc.GetShape(0) * 10 + shape[1], 23U);
    EXPECT_EQ(desc.GetDataObj().GetValue(desc.GetDataObj().GetSize() - 1), 6);
  })));
}

}  // namespace
}  // namespace hostcore::testing
