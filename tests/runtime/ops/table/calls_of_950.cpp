#define __CCE_AICORE__ 310

#include "calls_of_950.h"

#include "kernel_operator.h"
#include "ops/copy/between_cores.h"

namespace hostcore::testing {
namespace {

using namespace AscendC;

template <class T>
LocalTensor<T> slot(std::uint32_t index) {
  return LocalTensor<T>(TPosition::VECCALC, 512 + index * 2560, 2048 / sizeof(T));
}

void meet() { asc_syncthreads(); }

}  // namespace

void register_calls(std::uint8_t* /*gm*/) {
  using namespace Reg;
  float* in = slot<float>(0).GetPhyAddr();
  float* out = slot<float>(1).GetPhyAddr();
  const MaskReg some = CreateMask<float, MaskPattern::M3>();
  RegTensor<float> a, b;
  RegTensor<uint32_t> index;
  UnalignReg carry;
  MaskReg loaded;
  Arange(index, 5);
  Muls(index, index, 3, some);
  LoadAlign<float, LoadDist::DIST_DINTLV_B32>(a, b, in);
  LoadAlign<float, DataCopyMode::DATA_BLOCK_COPY>(b, in, 3, some);
  LoadAlign(loaded, in);
  Gather(b, in, index, some);
  Div(b, a, b, loaded);
  Exp(b, b, some);
  StoreAlign(out, b, some);
  StoreAlign<float, StoreDist::DIST_PACK_B32>(out, a, loaded);
  StoreAlign<float, StoreDist::DIST_INTLV_B32>(out, a, b, some);
  StoreAlign<float, DataCopyMode::DATA_BLOCK_COPY>(out, a, 2, some);
  StoreAlign(out, loaded);
  Scatter(out, a, index, some);
  StoreUnAlign(++out, a, carry, 21);
  StoreUnAlign(out, loaded, carry);
  StoreUnAlignPost(out, carry, 0);
  asc_vf_call<meet>(dim3{40});
  ReduceMax(slot<int32_t>(2), slot<int32_t>(0), slot<int32_t>(3), 70, true);
  const uint32_t shape[] = {3, 21};
  AscendC::ReduceSum<int64_t, Pattern::Reduce::RA>(slot<int64_t>(2), slot<int64_t>(0), shape, true);
}

void copies_of_950(std::uint8_t* gm) {
  GlobalTensor<float> x;
  x.SetGlobalBuffer(reinterpret_cast<float*>(gm + 512));
  DataCopyPad<float, PaddingMode::Compact>(slot<float>(0), x, {3, 44, 12, 0, 0}, {true, 0, 0, 5});
  DataCopyPad<float, PaddingMode::Compact>(x[2048], slot<float>(1), {3, 44, 0, 20, 0});
  DataCopy(slot<float>(2), x, NdDmaParams<float, 2>{{{9, 1}, {1, 11}, {5, 7}, {1, 2}, {2, 0}}, 3});
  const std::uint8_t sent[40] = {1, 2, 3};
  Core& core = Core::current(Site::here());
  post_to(core.team(), core.slot(), 1024, sent, sizeof(sent));
  take_post(core, Site::here());
}

}  // namespace hostcore::testing
