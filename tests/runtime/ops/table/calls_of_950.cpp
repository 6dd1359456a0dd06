#define __CCE_AICORE__ 310

#include "calls_of_950.h"

#include <gtest/gtest.h>

#include "auditor.h"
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

void add_lanes(int32_t* sums) { sums[threadIdx.x] = asc_reduce_add(laneid()), meet(); }

template <class Load>
void audit_load(const char* name, Load load) {
  audit_reading(find_chip("950"), name, [&](std::uint8_t* ub) {
    Reg::RegTensor<uint16_t> both[2];
    load(both[0], both[1], reinterpret_cast<uint16_t*>(ub + 1024));
    std::vector<std::uint8_t> bytes;
    for (const detail::RegisterRef one : both)
      bytes.insert(bytes.end(), data_of(one), data_of(one) + 256);
    return bytes;
  });
}

#define AUDIT_LOAD(...)                                                                            \
  audit_load(#__VA_ARGS__, [&](auto& a, [[maybe_unused]] auto& b, [[maybe_unused]] uint16_t* in) { \
    __VA_ARGS__;                                                                                   \
  })

template <int... kKinds>
void audit_distributions(std::integer_sequence<int, kKinds...>) {
  (AUDIT_LOAD(Reg::LoadAlign<uint16_t, Reg::LoadDist(kKinds)>(a, in)), ...);
}

TEST(OperationTable, RegisterLoadsAndSimtReadOnlyWhatTheirPlansSay) {
  using namespace Reg;
  const MaskReg some = CreateMask<uint16_t, MaskPattern::M3>();
  UnalignReg carry;
  MaskReg mask;
  audit_distributions(std::make_integer_sequence<int, int(LoadDist::DIST_DINTLV_B8)>());
  AUDIT_LOAD(LoadAlign<uint16_t, LoadDist::DIST_DINTLV_B16>(a, b, in));
  AUDIT_LOAD(LoadAlign<uint16_t, DataCopyMode::DATA_BLOCK_COPY>(a, in, 3, some));
  AUDIT_LOAD(LoadUnAlignPre(carry, in + 3), LoadUnAlign(a, carry, in + 3));
  AUDIT_LOAD(Arange(b, 5), Muls(b, b, 3, some), Gather(a, in, b, some));
  AUDIT_LOAD(Duplicate(b, 96, CreateMask<uint32_t, MaskPattern::M3>()),
             GatherB(a, in, (RegTensor<uint32_t>&)b, some));
  AUDIT_LOAD(LoadAlign(mask, in), Duplicate(a, 1, mask));
  AUDIT_LOAD(LoadAlign<uint16_t, MaskDist::DIST_US>(mask, in), Duplicate(a, 1, mask));
  AUDIT_LOAD(LoadAlign<uint16_t, MaskDist::DIST_DS>(mask, in), Duplicate(a, 1, mask));
  // The plan of a block is empty: only the probes see what the threads' own code touches.
  AUDIT_LOAD(asc_vf_call<add_lanes>(dim3{40},
                                    reinterpret_cast<int32_t*>(data_of(detail::RegisterRef(a)))));
}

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
  Where(slot<half>(2), slot<half>(0), 1, slot<bool>(1), 70);
  Sort<float, int64_t>(slot<float>(2), slot<int64_t>(3), slot<float>(0), slot<int64_t>(1), 70);
  const uint32_t row[] = {1, 21};
  BroadcastTiling tiling;
  GetBroadcastTilingInfo<half>(2, shape, row, false, tiling);
  Broadcast(slot<half>(2), slot<half>(0), shape, row, &tiling);
  PhiloxRandom(slot<float>(2), {1, 2}, {3, 4, 5, 6}, 70);
}

void copies_of_950(std::uint8_t* gm) {
  GlobalTensor<float> x;
  x.SetGlobalBuffer(reinterpret_cast<float*>(gm + 512));
  DataCopyPad<float, PaddingMode::Compact>(slot<float>(0), x, {3, 44, 12, 0, 0}, {true, 0, 0, 5});
  DataCopyPad<float, PaddingMode::Compact>(x[2048], slot<float>(1), {3, 44, 0, 20, 0});
  DataCopy(slot<float>(2), x, NdDmaParams<float, 2>{{{9, 1}, {1, 11}, {5, 7}, {1, 2}, {2, 0}}, 3});
  DataCopy(LocalTensor<float>(TPosition::A1, 512, 512), x,
           Dn2NzParams{2, 5, 11, 200, 7, 6, 1, 128});
  const std::uint8_t sent[40] = {1, 2, 3};
  Core& core = Core::current(Site::here());
  post_to(core.team(), core.slot(), 1024, sent, sizeof(sent));
  take_post(core, Site::here());
}

}  // namespace hostcore::testing
