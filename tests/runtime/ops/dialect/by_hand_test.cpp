#include "lib/matmul_intf.h"
#include "support/kernel_test.h"

// Tensors aimed by hand, undocumented helpers, older spellings, and calls that are only declared.
namespace hostcore::testing {
namespace {

using namespace AscendC;

TEST(AddressFields, AimATensorWhicheverIsSetFirst) {
  EXPECT_TRUE(succeeded(run_kernel([] {
    LocalTensor<uint8_t> all;
    all.InitBuffer(64, 1024);
    all.address_.logicPos = static_cast<uint8_t>(TPosition::VECIN);
    EXPECT_EQ(all.GetSize(), 1024U);
    all[192].ReinterpretCast<int32_t>().SetValue(1, 7);

    LocalTensor<int32_t> part;
    part.address_.logicPos = all.address_.logicPos;
    part.address_.bufferAddr = get_imm(256);
    EXPECT_EQ(part.GetPosition(), static_cast<int32_t>(TPosition::VECIN));
    EXPECT_EQ(part.GetValue(1), 7);
    part.address_.bufferAddr += 4;
    part.address_.dataLen = 8;
    EXPECT_EQ(*(__ubuf__ int32_t*)part.address_.bufferAddr, 7);
    EXPECT_EQ(part.GetSize(), 2U);

    // Past the end of UB, where it is until it has a position.
    LocalTensor<half> l1;
    l1.InitBuffer(400 * 1024, 16);
    l1.address_.logicPos = static_cast<uint8_t>(TPosition::A1);
    EXPECT_EQ(l1.GetPhyAddr(), LocalTensor<half>(TPosition::A1, 400 * 1024, 16).GetPhyAddr());
  })));
}

TEST(AddressFields, AnAddressOutsideTheMemoryIsAFault) {
  EXPECT_TRUE(faulted(run_kernel([] {
                        LocalTensor<half> tensor;
                        tensor.address_.bufferAddr = reinterpret_cast<uint64_t>(&tensor);
                      }),
                      FaultId::LocalBounds, "is not in UB"));
}

namespace own {
using namespace AscendC;
constexpr int PI = 3;
static_assert(PI == 3 && AscendC::PI > 3.14159F && AscendC::PI < 3.1416F);
}  // namespace own

static_assert(TWO == 2 && BRCB_BROADCAST_NUMBER == 8 && CACHE_LINE_SIZE == 64);
static_assert(AscendCUtils::GetBitSize(sizeof(half)) == 16);
static_assert(sbitset0(0xFULL << 40, 41) == 0xDULL << 40 && sbitset1(1, 63) == (1ULL << 63) + 1);
static_assert(Std::IsSame<Conditional<false, int, half>::type, half>::value);

TEST(OlderSpellings, AreTheCallsThatTheyStandFor) {
  EXPECT_TRUE(succeeded(run_kernel([] {
    TPipe pipe;
    const auto values = make_local<float>(pipe, 64), out = make_local<float>(pipe, 128);
    const auto whole = make_local<int32_t>(pipe, 64);
    const auto halves = make_local<half>(pipe, 64);
    ArithProgression(values, 5.0F, 1.0F, 64);
    vcmax(out.GetPhyAddr(), values.GetPhyAddr(), 1, 1, 1, 8, Order_t::ONLY_VALUE);
    vcmin(out.GetPhyAddr(8), values.GetPhyAddr(), 1, 1, 1, 8, Order_t(2));
    EXPECT_EQ(out.GetValue(0) * 100 + out.GetValue(8), 6805);

    CastImpl(whole.GetPhyAddr(), values.GetPhyAddr(), RoundMode::CAST_RINT, 64);
    SetDeqScale(half(0.5));
    CastDeq(halves, whole, 64);
    EXPECT_EQ(float(halves.GetValue(2)), 3.5F);

    Concat(out, values, 1, 4);
    Extract(values[16], out, 1, 4);
    EXPECT_EQ(out.GetValue(8 + 4), 6);
    EXPECT_EQ(values.GetValue(17), 6);
  })));
}

static_assert(ONE_BYTE_BIT_SIZE == 8 && CUBE_MAX_SIZE == 16 * 16 &&
              TOTAL_L0A_SIZE + TOTAL_L0B_SIZE == 128 * 1024);
static_assert(HALF_DEFAULT_REPEAT_STRIDE == 4 && ONE_FOURTH_DEFAULT_REPEAT_STRIDE == 2 &&
              DEFAULT_DATA_COPY_NBURST == 1 && DEFAULT_DATA_COPY_STRIDE == 0);
static_assert(MAX_REPEAT_FLOAT_SIZE == 16320 && MAX_REPEAT_HALF_SIZE == 32640);
static_assert(SoftmaxConfig(false, 8, 64).oriSrcK == 64 &&
              AscendQuantConfig(1, 2, 3, 4).scaleCount == 3 &&
              Nz2NdParams(true, 1, 0, 0, 16).originalNSize == 16 && Cast(Cast(1.00390625F)) == 1);

TEST(NewerSpellings, AreTheCallsThatTheyStandFor) {
  struct Part {
    int32_t first, second;
  };
  const GmArray<int32_t> gm(std::vector<int32_t>{3, 4});
  EXPECT_TRUE(succeeded(run_kernel([&]() __in_pipe__(V) __out_pipe__(V) __inout_pipe__(V) {
    TPipe pipe;
    TRACE_START(0);
    clearWorkspace(nullptr);
    SetLoadDataRepeat({0, 1, 0});
    SetLoadDataBoundary(0);
    const LocalTensor<TensorTrait<float>> x = make_local<float>(pipe, 64);
    const auto y = make_local<float>(pipe, 64);
    ArithProgression(x, -1.5F, 1.0F, 64);
    Ceil(y, x);
    MulAddRelu<float, false>(y, x, x, MASK_PLACEHOLDER_LIST, 1, {});
    EXPECT_EQ(y.GetValue(1) + y.GetValue(3), 0 + (1.5 * 2 + 1.5));
    ReduceSum(y, x, y, 5);
    EXPECT_EQ(GetReduceRepeatSumSpr<float>(), 2.5);
    float most = 0;
    WholeReduceMax(y, x, 5, 1, 1, 1, 8);
    GetReduceRepeatMaxMinSpr(most);
    EXPECT_EQ(most, 2.5);

    const auto whole = make_local<int32_t>(pipe, 64);
    const auto halves = make_local<half>(pipe, 64);
    Duplicate(whole, 7, 64);
    SetDeqScale(half(0.5));
    CastDequant(halves, whole, 64);
    EXPECT_EQ(float(halves.GetValue(2)), 3.5F);

    WriteGmByPassDCache(gm.data(), ReadGmByPassDCache(gm.data()) + 2);
    COPY_TILING_WITH_STRUCT(Part, gm.data(), part);
    COPY_TILING_WITH_ARRAY(int32_t, 2, gm.data(), both);
    EXPECT_EQ(part->first * 10 + (*both)[1], 54);
    PrintTimeStamp(GetICachePreloadStatus());
    TRACE_STOP(0);
  })));
}

TEST(DeterministicSums, LetEachBlockGoOnlyAfterTheOneBefore) {
  const GmArray<int32_t> workspace(8 * 8), order(8);
  EXPECT_TRUE(succeeded(run_kernel(
      [&] {
        TPipe pipe;
        const auto ub = make_local<int32_t>(pipe, 64);
        InitDetermineComputeWorkspace(workspace.tensor(), ub);
        // The last to arrive leaves first.
        SyncAll();
        WaitPreBlock(workspace.tensor(), ub);
        order[0] = order[0] * 8 + static_cast<int32_t>(GetBlockIdx());
        NotifyNextBlock(workspace.tensor(), ub);
      },
      {}, 8)));
  EXPECT_EQ(order[0], 01234567);
}

TEST(OlderSpellings, RawFlagsOrderTheCubeCoreWithItsVectorCores) {
  const GmArray<int32_t> word(16), seen(32);
  EXPECT_TRUE(succeeded(launch({.type = KernelType::Mix1To2}, [&] {
    SetSyncBaseAddr(0);
    set_ffts_base_addr(0);
    OOMCheckAddrRange(word.data(), 64);
    if (detail::this_core().kind == detail::CoreKind::Cube) {
      wait_flag_dev(3);
      word[0] = 9;
      dsb(mem_dsb_t::DSB_ALL);
      return ffts_cross_core_sync(PIPE_FIX, 1 | 2 << 4 | 5 << 8);
    }
    NotifyEvent<PIPE_MTE3>(3);
    WaitEvent(5);
    DataSyncBarrier<MemDsbT::ALL>();
    Barrier();
    seen[GetBlockIdx() * 16] = word[0];
  })));
  EXPECT_EQ(seen[0] + seen[16], 18);
}

TEST(LackedCalls, StopAKernelThatReachesThemAtItsOwnLine) {
#define EXPECT_LACKED(name, ...)                                                                \
  {                                                                                             \
    const LaunchResult result = run_kernel([] { name __VA_ARGS__; });                           \
    const std::string call = #name;                                                             \
    EXPECT_TRUE(faulted(result, FaultId::Unsupported,                                           \
                        "hostcore lacks " + call.substr(call.rfind('.') + 1)));                 \
    EXPECT_TRUE(                                                                                \
        faulted(result, FaultId::Unsupported, "by_hand_test.cpp:" + std::to_string(__LINE__))); \
  }
  static Hccl<HcclServerType::HCCL_SERVER_TYPE_AICPU> hccl;
  static const LocalTensor<half> x;
  using Halves = MatmulType<TPosition::GM, CubeFormat::ND, half>;
  static Matmul<Halves, Halves, Halves> matmul;
  static const SliceInfo slices[1];
  static const Mc2InitTiling init{};
  static const Mc2CcTiling exchange{};
  static_assert(sizeof(HcclCombineOpParam::windowsIn) == HCCL_MAX_RANK_NUM * 8 &&
                sizeof(IbVerbsData) == 4 * sizeof(MemDetails));
  EXPECT_LACKED(GetHcclContext, <HCCL_GROUP_ID_0>())
  EXPECT_LACKED(SetHcclContext, <0>(nullptr))
  EXPECT_LACKED(hccl.Init, (nullptr, &init))
  EXPECT_LACKED(hccl.InitV2, (HcclComm(), &init))
  EXPECT_LACKED(hccl.SetCcTiling, (&exchange))
  EXPECT_LACKED(hccl.SetCcTilingV2, (sizeof(init)))
  EXPECT_LACKED(hccl.AllReduce, <true>(nullptr, nullptr, 1, HcclDataType::HCCL_DATA_TYPE_FP16,
                                       HcclReduceOp::HCCL_REDUCE_SUM))
  EXPECT_LACKED(hccl.AllGather, (nullptr))
  EXPECT_LACKED(hccl.ReduceScatter, (nullptr))
  EXPECT_LACKED(hccl.AlltoAll, (nullptr))
  EXPECT_LACKED(hccl.AlltoAllV, (nullptr))
  EXPECT_LACKED(hccl.AlltoAllvWrite, <true>(nullptr))
  EXPECT_LACKED(hccl.BatchWrite, <true>(nullptr, 1))
  EXPECT_LACKED(hccl.Commit, (INVALID_HANDLE_ID))
  EXPECT_LACKED(hccl.Wait, (HcclHandle()))
  EXPECT_LACKED(hccl.Query, (HcclResult::HCCL_SUCCESS))
  EXPECT_LACKED(hccl.InterHcclGroupSync, (0, 0))
  EXPECT_LACKED(hccl.Finalize, ())
  EXPECT_LACKED(hccl.GetWindowsInAddr, (0))
  EXPECT_LACKED(hccl.GetWindowsOutAddr, (0))
  EXPECT_LACKED(hccl.GetRankId, ())
  EXPECT_LACKED(hccl.GetRankDim, ())
  EXPECT_LACKED(SetLoadDataBoundary, (512))
  EXPECT_LACKED(SetLoadDataRepeat, (LoadDataRepeatParam(1, 2)))
  EXPECT_LACKED(LoadDataWithSparse, (x, x))
  EXPECT_LACKED(MmadWithSparse, (x, x))
  EXPECT_LACKED(LoadImageToLocal, (x))
  EXPECT_LACKED(SetAippFunctions, (x))
  EXPECT_LACKED(SetFixPipeClipRelu, (0))
  EXPECT_LACKED(SetFixPipeAddr, (x, 0))
  EXPECT_LACKED(BilinearInterpolation, (x, x))
  EXPECT_LACKED(VectorPadding, (x, x))
  EXPECT_LACKED(DataCopyTranspose, (x, x, CopyTransposeTiling()))
  EXPECT_LACKED(SoftmaxFlashV3, <half, float, true>(x, x, SoftMaxParams()))
  EXPECT_LACKED(SetStoreAtomicConfig, <AtomicDtype::ATOMIC_F32, AtomicOp::ATOMIC_SUM>())
  EXPECT_LACKED(GetStoreAtomicConfig, (0, 0))
  EXPECT_LACKED(LoadUnzipIndex, (x, 1))
  EXPECT_LACKED(LoadDataUnzip, (x, x))
  EXPECT_LACKED(GetProgramCounter, ())
  EXPECT_LACKED(SetFixpipeLeakyReluAlpha, (0.5F))
  EXPECT_LACKED(CheckLocalMemoryIA, (0))
  EXPECT_LACKED(TransData, (x, x, {1, 2}))
  EXPECT_LACKED(DataCopyPad, (x, x, DataCopyExtParams(), Nd2NzParams()))
  EXPECT_LACKED(DataCopy, (x, GlobalTensor<half>(), slices, slices))
  EXPECT_LACKED(GroupBarrier, <PipeMode::MTE3_MODE>(nullptr, 1, 1).Arrive(0))
  EXPECT_LACKED(TPipe().InitSpmBuffer, (32))
  EXPECT_LACKED(TPipe().WriteSpmBuffer, (x, 32))
  EXPECT_LACKED(TPipe().ReadSpmBuffer, (x, 32))
  EXPECT_LACKED(TPipe().GetAbsAddr, (x))
  EXPECT_LACKED(TSCM<TPosition::GM>().InitStartBufHandle, (nullptr, 1, 32))
  EXPECT_LACKED(TSCM<TPosition::GM>().InitBufHandle, (nullptr, 0, nullptr, 0, 32))
  EXPECT_LACKED(DataCacheCleanAndInvalid, <half, CacheLine{}, DcciDst::CACHELINE_UB>(x))
  EXPECT_LACKED(set_deqscale, (uint64_t{1}))
  EXPECT_LACKED(AscendCUtils().SetOverflow, (1))
  EXPECT_LACKED(vgather, (0))
  EXPECT_LACKED(vgatherb, (0))
  EXPECT_LACKED(vreducev2, (0))
  EXPECT_LACKED(vmrgsort4, (0))
  EXPECT_LACKED(set_va_reg_sb, (0))
  EXPECT_LACKED(scatter_vnchwconv_b8, (0))
  EXPECT_LACKED(scatter_vnchwconv_b16, (0))
  EXPECT_LACKED(scatter_vnchwconv_b32, (0))
  EXPECT_LACKED(copy_ubuf_to_cbuf, (0))
  EXPECT_LACKED(copy_cbuf_to_bt, (0))
  EXPECT_LACKED(load_gm_to_ca, (0))
  EXPECT_LACKED(load_gm_to_cb, (0))
  EXPECT_LACKED(load_gm_to_cbuf, (0))
  EXPECT_LACKED(create_cbuf_matrix, (0))
  EXPECT_LACKED(img2colv2_cbuf_to_ca, (0))
  EXPECT_LACKED(img2colv2_cbuf_to_cb, (0))
  EXPECT_LACKED(set_fmatrix, (0))
  EXPECT_LACKED(set_fpc, (0))
  EXPECT_LACKED(set_ctrl, (0))
  EXPECT_LACKED(vreduce, (0))
  EXPECT_LACKED(vconcat, (0))
  EXPECT_LACKED(vextract, (0))
  EXPECT_LACKED(vconv_s42f16, (0))
  EXPECT_LACKED(vconv_f162s4, (0))
  EXPECT_LACKED(copy_cbuf_to_ubuf, (0))
  EXPECT_LACKED(copy_matrix_cc_to_ubuf, (ConvRelu_t::CRMODE_NONE))
  EXPECT_LACKED(copy_matrix_ubuf_to_cc, (0))
  EXPECT_LACKED(load_cbuf_to_ca_s4, (0))
  EXPECT_LACKED(load_cbuf_to_cb_s4, (0))
  EXPECT_LACKED(mad_s4, (0))
  EXPECT_LACKED(img2col_cbuf_to_ca, (0))
  EXPECT_LACKED(set_l1_3d_size, (0))
  EXPECT_LACKED(set_l3d_rpt, (0))
  EXPECT_LACKED(set_lrelu_alpha, (0))
  EXPECT_LACKED(set_st_atomic_cfg, (0))
  EXPECT_LACKED(hset_flag, (0))
  EXPECT_LACKED(hwait_flag, (0))
  EXPECT_LACKED(dc_preload, (0))
  EXPECT_LACKED(st_dev, (0))
  EXPECT_LACKED(ld_dev, (0))
  EXPECT_LACKED(get_rsvd_cnt, (0))
  EXPECT_LACKED(get_vms4_sr, (0))
  EXPECT_LACKED(get_max_min_cnt, (0))
  EXPECT_LACKED(get_ctrl, ())
  EXPECT_LACKED(get_coreid, ())
  EXPECT_LACKED(matmul.SetSparseIndex, (x))
  EXPECT_LACKED(matmul.AsyncGetTensorC, (x))
  EXPECT_LACKED(ParamOffset, (1, 2))
#undef EXPECT_LACKED
  static ParamOffset unused;
  EXPECT_TRUE(faulted(run_kernel([] { x[unused]; }), FaultId::Unsupported, "lacks ParamOffset"));
}

}  // namespace
}  // namespace hostcore::testing
