// The rarer names that production kernels use, in a device build. Each result is asserted.

#include "adv_api/reduce/sum.h"
#include "kernel_operator.h"
#include "kernel_tpipe_impl.h"
#include "lib/matmul_intf.h"
#include "lib/matrix/matmul/tiling.h"

using namespace AscendC;

// A shared header's struct, of which the kernel uses nothing.
struct Exchange {
  Mc2InitTiling init;
  Mc2CcTiling each[HCCL_MAX_RANK_NUM];
  IbVerbsData verbs;
  CopyTransposeTiling transpose;
  uint8_t line[AscendC::CACHE_LINE_SIZE];
};
static_assert(Std::IsSame<Conditional<sizeof(__bf16) == 2, half, int>::type, half>::value);
static_assert(AscendCUtils::GetBitSize(TWO) == 2 * BRCB_BROADCAST_NUMBER && PI > 3.14F);

template <class T>
__aicore__ inline GlobalTensor<T> in_gm(const __gm__ void* address) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer((__gm__ T*)address);
  return tensor;
}

template <class T>
__aicore__ inline LocalTensor<T> placed(TPosition position, uint32_t offset) {
  LocalTensor<uint8_t> all;
  all.InitBuffer(0, 32 * 1024);
  all.address_.logicPos = static_cast<uint8_t>(position);
  return all[offset].template ReinterpretCast<T>();
}

#if __CCE_AICORE__ == 200

// `ones` is 16 x 16 halves, and `sums` receives its square.
extern "C" __global__ __aicore__ void products(GM_ADDR ones, GM_ADDR sums) {
  const auto l1 = placed<half>(TPosition::A1, 0), a = placed<half>(TPosition::A2, 0);
  const auto b = placed<half>(TPosition::B2, 0), c = placed<half>(TPosition::CO1, 0);
  const auto ub = placed<half>(TPosition::CO2, 0);
  DataCopy(l1, in_gm<half>(ones), 256);
  PipeBarrier<PIPE_ALL>();
  LoadData(a, l1, LoadData2dParams(0, 1, 1, 0, 0, false, 0));
  LoadData(b, l1, LoadData2dParams(0, 1, 1, 0, 0, true, 0));
  PipeBarrier<PIPE_ALL>();
  Mmad(c, a, b, MmadParams(16, 16, 16, 0, false, true));
  PipeBarrier<PIPE_ALL>();
  DataCopy(ub, c, DataCopyParams(1, 1, 0, 0),
           DataCopyEnhancedParams(BlockMode::BLOCK_MODE_MATRIX, DeqScale::DEQ_NONE, 0, 0, false,
                                  pad_t::PAD_NONE, 0));
  PipeBarrier<PIPE_ALL>();
  DataCopy(in_gm<half>(sums), ub, 256);
}

#else

extern "C" __global__ __aicore__ void products(GM_ADDR ones, GM_ADDR sums) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
  SetSyncBaseAddr(0);
#ifdef __DAV_C220_CUBE__
  auto* l1 = (__cbuf__ half*)get_imm(0);
  auto* a = (__ca__ half*)get_imm(0);
  auto* b = (__cb__ half*)get_imm(0);
  auto* c = (__cc__ float*)get_imm(0);
  set_padding(0);
  SetLoadDataPaddingValue<uint64_t>(0);
  set_nd_para(1);
  copy_gm_to_cbuf_multi_nd2nz_b16(l1, (__gm__ half*)ones, 0, 1, 16, 16, 0, 16, 16, 1, 0);
  copy_gm_to_cbuf_multi_nd2nz_b32s((__cbuf__ float*)(l1 + 256), (__gm__ float*)ones, 0, 1, 16, 8, 0,
                                   8, 16, 1, 0);
  pipe_barrier(PIPE_ALL);
  copy_cbuf_to_fbuf((__fbuf__ uint64_t*)get_imm(0), (__cbuf__ uint64_t*)l1, 1, 1, 0, 0);
  SetFixPipeConfig<uint64_t, false>(LocalTensor<uint64_t>(TPosition::C2PIPE2GM, 0, 16), false);
  load_cbuf_to_ca(a, l1, 0, 1, 1, 0, 0, false, inc);
  load_cbuf_to_cb(b, l1, 1, 1, 1, 0, 0, true, inc);
  load_cbuf_to_cb_transpose(b + 256, l1, 1, 1, 1, 0, inc, 0);
  pipe_barrier(PIPE_ALL);
  mad(c, a, b, 16, 16, 32, 0, false, false, true);
  pipe_barrier(PIPE_ALL);
  copy_matrix_cc_to_gm((__gm__ half*)sums, c + 256, 0, 16, 16, 16, 16, 0, F322F16, 0, false, true);
  ffts_cross_core_sync(PIPE_FIX, 1 | 2 << 4 | 3 << 8);
#endif
#ifdef __DAV_C220_VEC__
  GetSubBlockIdx() == 0 ? wait_flag_dev(3) : WaitEvent(3);
  OOMCheckAddrRange(sums, 512);
  LocalTensor<half> row;
  row.address_.logicPos = static_cast<uint8_t>(TPosition::VECIN);
  row.address_.bufferAddr = reinterpret_cast<uint64_t>((__ubuf__ half*)get_imm(64));
  DataCopyPad(row, in_gm<half>(sums), DataCopyParams(1, 256, 0, 0), DataCopyPadParams());
  pipe_barrier(PIPE_ALL);
  vcmax((__ubuf__ half*)get_imm(0), (__ubuf__ half*)get_imm(64), 1, 1, 1, 8, Order_t(2));
  pipe_barrier(PIPE_ALL);
  dsb(DSB_ALL);
  Barrier();
  ascendc_assert(static_cast<float>(placed<half>(TPosition::VECIN, 0).GetValue(0)) == 16);
  ascendc_assert(ScalarGetSFFValue<1>(sbitset0(sbitset1(2, 5), 1)) == 5);
#endif
}

extern "C" __global__ __aicore__ void rows() {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  const auto at = [](uint32_t place) {
    return LocalTensor<float>(TPosition::VECCALC, place * 256, 64);
  };
  const auto x = at(0), sum = at(1), most = at(2), factor = at(3), y = at(4);
  const auto whole = at(5).ReinterpretCast<int32_t>();
  const auto mask = at(6).ReinterpretCast<uint8_t>(), scratch = at(7).ReinterpretCast<uint8_t>();
  Duplicate(x, 3.0F, 32);
  CastImpl((__ubuf__ int32_t*)whole.GetPhyAddr(), (__ubuf__ float*)x.GetPhyAddr(),
           RoundMode::CAST_RINT, 32);
  AscendDequant(x, whole, 2.0F, scratch, {1, 32, 32});
  AscendQuant(mask.ReinterpretCast<int8_t>(), x, 0.5F, -3.0F, 32);
  mask.SetValue(1, 1);
  SelectWithBytesMask(y, x, 0.0F, mask, scratch, {1, 32, 32});
  ascendc_assert(y.GetValue(0) == 6 && y.GetValue(1) == 0);
  SelectWithBytesMask(y, 0.0F, x, mask, scratch, {1, 32, 32});
  ascendc_assert(y.GetValue(0) == 0 && y.GetValue(1) == 6);

  const SoftMaxShapeInfo shape{1, 32, 1, 32};
  const SoftMaxTiling tiling = SoftMaxFlashV2TilingFunc(shape, 4, 4, 256, true, false);
  SoftmaxFlashV2<float, false>(y, sum, most, x, factor, sum, most, scratch, tiling, shape);
  SoftmaxFlashV2<float, true, true, false>(y, sum, most, x, factor, sum, most, scratch, tiling,
                                           shape);
  ascendc_assert(sum.GetValue(0) == 64 && most.GetValue(0) == 6 && y.GetValue(31) == 1);
  SoftmaxFlash(y, sum, most, x, factor, sum, most, scratch, tiling, true, shape);
  ascendc_assert(sum.GetValue(0) == 96 && y.GetValue(0) == 1.0F / 96);
}

// Loads A from where SetSelfDefineData says, in as many blocks as SetUserDefInfo does.
__aicore__ inline void copy_a(const LocalTensor<int8_t>& l1, const __gm__ void* /*matrix*/, int,
                              int, int, int, const uint64_t blocks, const uint64_t address) {
  DataCopy(l1, in_gm<int8_t>((__gm__ void*)address), blocks * 32);
}

extern "C" __global__ __aicore__ void called_back(GM_ADDR ones, GM_ADDR sums) {
  using Halves = MatmulType<TPosition::GM, CubeFormat::ND, half>;
  TPipe pipe;
  Matmul<Halves, Halves, Halves, Halves, CFG_NORM, MatmulCallBackFunc<nullptr, copy_a>> mm;
  const TCubeTiling tiling{1, 16, 16, 16, 16, 16, 16, 16, 16, 16, 16};
  REGIST_MATMUL_OBJ_STATIC(&pipe, GetSysWorkSpacePtr(), mm, &tiling);
  if (GetBlockIdx() != 0) return;
  mm.SetUserDefInfo(16);
  mm.SetSelfDefineData(reinterpret_cast<uint64_t>(ones));
  mm.SetTensorA(in_gm<half>(sums));
  mm.SetTensorB(in_gm<half>(ones));
  mm.IterateAll(in_gm<half>(sums));
  mm.End();
}

#endif
