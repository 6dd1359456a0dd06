// Only compiled: the spellings and overloads that real kernels use.

#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"
#include "kernel_tiling/kernel_tiling.h"
#include "kernel_utils.h"
#include "lib/matmul_intf.h"
#include "lib/matrix/matmul/matmul.h"

// No using-directive: argument-dependent lookup has to find these.
void unqualified(AscendC::LocalTensor<half> h, AscendC::GlobalTensor<half> gm, half scalar) {
  DataCopy(h, gm, 16);
  Add<half>(h, h, h, 16);
  Muls(h, h, scalar * 2.0f < 0 ? half(1) : -scalar, 16);
  pipe_barrier(PIPE_V);
  set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
  const auto id = static_cast<event_t>(GetTPipePtr()->FetchEventID(AscendC::HardEvent::V_S));
  wait_flag(PIPE_V, PIPE_S, id);
  static_assert(sizeof(TCubeTiling) > 0 && CubeFormat::ND != CubeFormat::NZ);
  static_assert(!std::is_same<half, bfloat16_t>::value && sizeof(float16_t) == 2);
  if (GetSysWorkSpacePtr() == nullptr) return;
}

namespace through_matmul {
using namespace matmul;

void cube(GlobalTensor<half> a, GlobalTensor<float> c, LocalTensor<uint8_t> ub,
          TCubeTiling tiling) {
  using In = MatmulType<TPosition::GM, CubeFormat::ND, half>;
  using Out = MatmulType<TPosition::GM, CubeFormat::ND, float>;
  TPipe pipe;
  Matmul<In, In, Out, Out> mm;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &tiling);
  mm.SetLocalWorkspace(ub);
  mm.SetTensorA(a);
  mm.SetTensorB(a);
  mm.SetBias(c);
  mm.SetTail(Ceil(tiling.M, 2), 16);
  mm.IterateAll(c);
  mm.End();
}
}  // namespace through_matmul

using namespace AscendC;

// Names that kernels define for themselves beside that directive.
constexpr int32_t BUFFER_NUM = 2;
constexpr int32_t BLOCK_SIZE = 32;
constexpr int32_t ALIGN_SIZE = BLOCK_SIZE;
template <class T>
T CeilDiv(T a, T b) {
  return (a + b - 1) / b;
}
template <class T>
T Max(T a, T b) {
  return max(a, b);
}
template <class T>
T Ceiling(T a, T b) {
  return CeilDiv(a, b);
}
inline uint32_t RoundUp(uint32_t a) { return AlignUp(Max(a, 1U), ALIGN_SIZE) + Ceiling(1, 2); }

void copies(LocalTensor<float> f, GlobalTensor<float> gm, uint16_t n) {
  DataCopyPad(f, gm, {1, n, 0, 0}, {false, 0, 0, 0});
  DataCopyPad(f, gm, {1, n, 0, 0, 0}, {true, 0, 1, 0.0f});
  DataCopyPad(f, gm, {1, n, 0, 0}, {});
  DataCopyPad(gm, f, DataCopyExtParams(1, n * sizeof(float), 0, 0, 0));
  DataCopyExtParams partly;
  partly.blockLen = n;
  DataCopyPad(f, gm, partly, DataCopyPadExtParams<float>{});
  DataCopy(gm, f, {1, n, 0, 0});
  DataCopy(f, f[8], 8);
  Copy(f, f, 64, 1, {1, 1, 8, 8});
  SetAtomicAdd<float>();
  InitGlobalMemory(gm, n, 0.0f);
  Fill(gm, n, 0.0f);
  dcci(reinterpret_cast<__gm__ uint64_t*>(gm.address_), cache_line_t::SINGLE_CACHE_LINE);
  TensorDesc<float> description;
  ListTensorDesc list(gm.GetPhyAddr());
  list.GetDesc(description, 0);
  gm.SetGlobalBuffer(list.GetDataPtr<float>(0));
}

void vectors(LocalTensor<float> f, LocalTensor<half> h, LocalTensor<uint8_t> bits,
             LocalTensor<uint32_t> u, LocalTensor<int32_t> i, LocalTensor<int4b_t> nibbles) {
  uint64_t words[2] = {FULL_MASK, 0};
  uint64_t kept = 0;
  const uint32_t shape[] = {8, 8};
  f = f * f;
  f = f - f;
  f = f / f;
  bits = f <= f;
  f(0) = f(1);
  Add(f, f, f, words, 1, {1, 1, 1, 8, 8, 8});
  Adds<float, false>(f, f, 1.0f, MASK_PLACEHOLDER, 1, {1, 1, 8, 8});
  Cast(nibbles, h, RoundMode::CAST_RINT, 64);
  Cast(h, f, RoundMode::CAST_NONE, 64, 1, {1, 1, 4, 8});
  Duplicate(f, 0.0f, 64, 1, 1, 8);
  ShiftLeft(i, i, 1, 8);
  Compare(bits, f, f, CMPMODE::LT, 64);
  Compare(bits, f, f, CMPMODE::NE, 64, 1, {1, 1, 1, 8, 8, 8});
  CompareScalar(bits, f, 0.0f, CMPMODE::GE, 64);
  Select(f, bits, f, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
  Select(f, bits, f, f, SELMODE::VSEL_TENSOR_TENSOR_MODE, 64, 1, {1, 1, 1, 8, 8, 8});
  WholeReduceSum(f, f, 64, 1, 1, 1, 8);
  WholeReduceMax(f, f, 64, 1, 1, 1, 8);
  BlockReduceSum(f, f, 1, 64, 1, 1, 8);
  PairReduceSum(f, f, 1, 64, 1, 1, 8);
  ReduceSum(f, f, f, 64);
  ReduceMax(f, f, f, 64, true);
  ReduceSum<float, Pattern::Reduce::AR>(f, f, bits, shape, true);
  Gather(f, f, u, 0, 8);
  GatherMask(f, f, 1, false, 0, {1, 1, 8, 0}, kept);
  GatherMask(f, f, u, true, 64, {1, 1, 8, 8}, kept);
  BroadCast<float, 2, 1>(f, f, shape, shape);
  BroadCast<float, 2, 0>(f, f, shape, shape, bits);
  Brcb(f, f, 1, {1, 8});
  CreateVecIndex(i, 0, 8);
  ArithProgression(i, 0, 1, 8);
  Sort32(f, f, u, 1);
  MrgSortSrcList sources(f, f, f, f);
  const uint16_t lengths[] = {32, 32, 32, 32};
  MrgSort(f, sources, MrgSort4Info(lengths, false, 15, 1));
  Extract(f, u, f, 1);
  UnPadParams unpad;
  UnPad(f, f, unpad, UnPadTiling());
  static_assert(sizeof(TopkTiling) > 0 && TopKMode::TOPK_NORMAL != TopKMode::TOPK_NSMALL);
  Sin(f, f, 8);
  Cos(f, f, bits, 8);
  Tan(f, f, 8);
  Sigmoid(f, f, 8);
  Round(f, f, 8);
  ClampMax(f, f, bits, 1.0f, 8);
}

void queues(GlobalTensor<int32_t> gm) {
  TPipe pipe;
  TQue<QuePosition::VECCALC, BUFFER_NUM> scratch;
  TQueBind<TPosition::VECIN, QuePosition::VECOUT, 1> through;
  TBufPool<TPosition::VECCALC> pool;
  TBuf<TPosition::LCM> buffer;
  pipe.InitBuffer(scratch, 1, 33);
  pipe.InitBufPool(pool, TOTAL_UB_SIZE / 2);
  pool.InitBuffer(through, 1, ONE_BLK_SIZE);
  SyncAll(gm, buffer.Get<int32_t>(8));
  IBSet(gm, buffer.GetWithOffset<int32_t>(8, 32), 0, 0);
  const LocalTensor<float> placed(TPosition::VECIN, 0, Std::max(1U, 8U));
  PRELOAD(8);
  InitSocState();
  pipe.Destroy();
}

void windows(LocalTensor<half> l0, LocalTensor<half> l1, uint16_t n) {
  const uint8_t pads[PAD_SIZE] = {};
  LoadData(l0, l1, {pads, n, n, 0, 0, 0, -1, -1, 1, 1, 3, 3, 1, 1, 1, 0, 1, 0, 0});
  LoadData(l0, l1, {pads, n, n, n, n, n, 0, 0, 1, 1, 3, 3, 1, 1, false, false, 0});
}

void intrinsics(__ubuf__ float* f, __ubuf__ half* h, __ubuf__ int16_t* s, __gm__ half* gm) {
  copy_gm_to_ubuf_align_b16(h, gm, 0, 1, 6, 0, 0, 0, 0);
  vdiv(f, f, f, 1, 1, 1, 1, 8, 8, 8);
  vand(s, s, s, 1, 1, 1, 1, 8, 8, 8);
  vexp(h, h, 1, 1, 1, 8, 8);
  vmaxs(h, h, 0, 1, 1, 1, 8, 8);
  vconv_f162f32(f, h, 1, 1, 1, 8, 4);
  set_atomic_f16();
  set_atomic_add();
  copy_ubuf_to_gm(gm + get_block_num(), h, 0, 1, 1, 0, 0);
}

static_assert(sizeof(__bf16) == 2 && sizeof(__fp16) == 2);
