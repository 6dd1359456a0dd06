#include <gtest/gtest.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "auditor.h"
#include "calls_of_950.h"
#include "hostcore/isa.h"
#include "kernel_operator.h"
#include "ops/op_table.h"
#include "simd/dispatch/lane_index.h"

namespace hostcore::testing {
namespace {

using namespace AscendC;

// Tensors lie in slots of 2 KiB, with gaps between them that show a stray access.
template <class T>
LocalTensor<T> slot(std::uint32_t index, TPosition position = TPosition::VECCALC) {
  return LocalTensor<T>(position, 512 + index * 2560, 2048 / sizeof(T));
}
LocalTensor<float> f(std::uint32_t index) { return slot<float>(index); }
LocalTensor<half> h(std::uint32_t index) { return slot<half>(index); }
LocalTensor<uint8_t> bytes(std::uint32_t index) { return slot<uint8_t>(index); }

LocalTensor<uint32_t> offsets(std::uint32_t index, std::uint32_t unit) {
  auto* words = reinterpret_cast<uint32_t*>(slot<uint32_t>(index).GetPhyAddr());
  for (std::uint32_t i = 0; i < 128; ++i) words[i] = (3 + i * 7 % 41) * unit;
  return slot<uint32_t>(index);
}

template <class T>
GlobalTensor<T> global(std::uint8_t* gm) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<T*>(gm + 512));
  return tensor;
}

const std::uint64_t kScattered[] = {0x00F0'0FF0'8001'F00D, 0x0100'0000'FF00'0031};
const std::uint16_t kListLengths[] = {5, 9, 0, 0};

// Each element-wise operation with the first and the last of its pairs of types, dense and strided.
void lanewise(const Chip& chip, LaneOp op) {
  const simd::LaneLoop* const* loops =
      direct_lane_loops(available_isas().front(), chip.arch, false);
  std::vector<LaneKey> keys;
  for (std::uint32_t types = 0; types < LaneKey::kCount >> 8; ++types) {
    const LaneKey key(op, static_cast<DType>(types >> 5), static_cast<DType>(types & 31));
    if (loops[key.index] != nullptr ||
        (flushes_on_950(key) && find_lane_loop(available_isas().front(), key) != nullptr))
      keys.push_back(key);
  }
  if (keys.size() > 2) keys.erase(keys.begin() + 1, keys.end() - 1);
  const detail::Repeats strided{kScattered, 2, {2, 17}, {1, 9}, {3, 0}};
  for (const LaneKey key : keys) {
    detail::issue_lanes(key, f(0).place(), f(1).place(), f(2).place(), 3, 141, Site::here());
    detail::issue_lanes(key, f(3).place(), f(1).place(), f(2).place(), 3, strided, Site::here());
  }
}

void vector_calls(std::uint8_t* /*gm*/) {
  Compare(bytes(0), f(1), f(2), CMPMODE::LT, 128);
  Compare(bytes(0), h(1), h(2), CMPMODE::GE, kScattered, 2, {1, 2, 1, 8, 17, 9});
  CompareScalar(bytes(0), f(1), 0.5F, CMPMODE::GT, 100);
  SetCmpMask(bytes(1));
  GetCmpMask(bytes(3));
  Select(f(3), bytes(0), f(1), f(2), SELMODE::VSEL_TENSOR_TENSOR_MODE, 150);
  Select(h(4), bytes(0), h(1), half(2), SELMODE::VSEL_TENSOR_SCALAR_MODE, kScattered, 2,
         {2, 1, 1, 17, 9, 8});
  CreateVecIndex(f(5), 3.0F, 77);
  CastDeq(slot<int8_t>(6), slot<int16_t>(1), 150);
  Gather(f(7), f(1), offsets(8, 4), 8, 70);
  Gatherb(slot<uint32_t>(7), slot<uint32_t>(1), offsets(8, 32), 2, {2, 17});
  uint64_t kept = 0;
  GatherMask(f(9), f(1), slot<uint32_t>(2), false, 0, {1, 2, 8, 1}, kept);
  Brcb(f(10), f(1), 2, {2, 17});
  Transpose(h(11), h(1));
  LocalTensor<half> to[16];
  LocalTensor<half> from[16];
  for (int i = 0; i < 16; ++i) {
    to[i] = h(0)[i * 48];
    from[i] = h(1)[i * 32];
  }
  TransDataTo5HD(to, from, TransDataTo5HDParams(false, false, 1, 0, 0));
}

void reductions(std::uint8_t* /*gm*/) {
  ReduceSum(f(0), f(1), f(2), 150);
  ReduceMax(h(0), h(1), h(2), kScattered, 3, 9, true);
  ReduceMin(f(0), f(1), f(2), 70);
  WholeReduceSum(f(3), f(1), 50, 3, 2, 1, 9);
  WholeReduceMax(f(4), f(1), kScattered, 3, 1, 2, 17);
  WholeReduceMin(h(5), h(1), 100, 3, 1, 1, 8, ReduceOrder::ORDER_ONLY_INDEX);
  BlockReduceSum(f(6), f(1), 3, kScattered, 2, 1, 8);
  BlockReduceMax(h(7), h(1), 2, 100, 1, 1, 8);
  BlockReduceMin(f(8), f(1), 2, 64, 1, 2, 17);
  PairReduceSum(f(9), f(1), 2, kScattered, 1, 1, 8);
}

void sorts(std::uint8_t* /*gm*/) {
  const MrgSortSrcList<float> lists(f(1), f(2), f(1), f(1));
  Sort32(f(0), f(1), slot<uint32_t>(2), 2);
  RpSort16(f(3), f(1), 2);
  Sort<float, true>(f(4), f(1), slot<uint32_t>(2), f(5), 3);
  MrgSort(f(6), lists, MrgSort4Info(kListLengths, false, 3, 1));
  MrgSort4(f(7), lists, MrgSort4Info(kListLengths, true, 3, 1));
  uint32_t taken[4];
  MrgSort<float, false>(f(8), lists, kListLengths, taken, 3, 1);
  ProposalConcat(f(9), f(1), 2, 4);
  ProposalExtract(f(10), f(1), 2, 3);
  Extract(f(11), slot<uint32_t>(0), f(1), 2);
}

void copies_and_scalars(std::uint8_t* gm) {
  GlobalTensor<float> x = global<float>(gm);
  DataCopy(f(0), x, 72);
  DataCopy(x[1024], f(1), DataCopyParams(3, 2, 1, 4));
  DataCopyPad(f(2), x, DataCopyExtParams(3, 44, 12, 1, 0),
              DataCopyPadExtParams<float>(true, 1, 2, 5));
  DataCopyPad(x[2048], f(1), DataCopyExtParams(3, 44, 1, 20, 0));
  DataCopy(f(3), f(1), DataCopyParams(3, 2, 1, 4));
  InitGlobalMemory(x, 37, 1.0F);
  f(4).SetValue(3, x.GetValue(700));
  x.SetValue(900, f(1).GetValue(5));
  static_cast<void>(f(1)(7));
}

void cube_calls(std::uint8_t* gm) {
  const auto l1 = slot<half>(0, TPosition::A1);
  const auto a = slot<half>(0, TPosition::A2);
  const auto b = slot<half>(0, TPosition::B2);
  const auto c = slot<float>(0, TPosition::CO1);
  DataCopy(l1, global<half>(gm), Nd2NzParams(1, 20, 27, 0, 40, 32, 1, 0));
  InitConstValue(slot<half>(1, TPosition::A1), InitConstValueParams<half>(2, 3, 1, half(1)));
  LoadData3DParamsV2<half> window;
  window.l1H = window.l1W = 4;
  window.channelSize = window.kExtension = window.mExtension = 16;
  LoadData(a, l1, window);
  LoadData(a, l1, LoadData2DParams(0, 2, 1, 0, 0, false, 0));
  LoadData(b, l1, LoadData2DParams(0, 2, 2, 0, 0, true, 0));
  Mmad(c, a, b, MmadParams(16, 16, 32, 0, false, true));
  Fixpipe(global<float>(gm)[2048], c, {13, 11, 16, 24, false});
}

void high_level_calls(std::uint8_t* /*gm*/) {
  const uint32_t shape[] = {3, 21};
  const uint32_t column[] = {3, 1};
  Ceil(h(0), h(1), bytes(2), 700);
  Sin<float, true>(f(0), f(1), bytes(2), 100);
  Broadcast<float, 2, 1>(f(0), f(1), shape, column, bytes(2));
  Pad(f(0), f(1), {2, 1, 0}, bytes(2), PadTiling{3, 21, 21});
  UnPad(f(0), f(1), {0, 3}, bytes(2), UnPadTiling{3, 24});
  ConfusionTranspose(h(0), h(1), bytes(2), TransposeType::TRANSPOSE_NZ2NZ_012_WITH_N,
                     {1, 2, 5, 12});
  TopK(f(0), slot<int32_t>(3), f(1), {}, {}, bytes(2), 5, TopkTiling(), {2, 32, 30});
  CumSum(f(0), f(3), f(1), bytes(2), {3, 24});
  Sum(f(0), f(1), bytes(2), {3, 24, 21});
  Mean(f(0), f(1), bytes(2), {3, 24, 21});
  ReduceXorSum(slot<int16_t>(0), slot<int16_t>(1), slot<int16_t>(3), bytes(2), 21);
  using namespace Pattern::Reduce;
  ReduceSum<float, AR>(f(0), f(1), bytes(2), shape, true);
  ReduceMax<float, RA>(f(0), f(1), bytes(2), shape, true);
  ReduceMin<half, AR>(h(0), h(1), bytes(2), shape, true);
  ReduceMean<float, RA>(f(0), f(1), bytes(2), shape, true);
  ReduceProd<float, AR>(f(0), f(1), bytes(2), shape, true);
  ReduceAny<uint8_t, AR>(bytes(0), bytes(1), bytes(2), shape, true);
  ReduceAll<uint8_t, RA>(bytes(0), bytes(1), bytes(2), shape, true);
  SelectWithBytesMask(h(0), h(1), half(1), bytes(3), bytes(2), {3, 16, 32});
  DropOut(f(0), f(1), bytes(3), bytes(2), 0.5F, {3, 21, 4});
  AscendQuant(slot<int8_t>(0), h(1), bytes(2), h(3), h(4), 32, 32, 96);
  AscendDequant(h(0), slot<int32_t>(1), f(3), bytes(2), {3, 24, 21});
  AscendAntiQuant<int4b_t, half, true>(h(0), slot<int4b_t>(1), h(3), h(4), bytes(2), 64,
                                       {3, 2, 3, 2});
}

void softmaxes_and_norms(std::uint8_t* /*gm*/) {
  const SoftMaxShapeInfo rows{3, 32, 3, 21};
  const SoftMaxTiling tiling;
  SoftMax<float, false, false, true>(f(0), f(3), f(4), f(1), bytes(2), tiling, rows);
  SimpleSoftMax(f(0), f(3), f(4), f(1), bytes(2), tiling, rows);
  LogSoftMax(f(0), f(3), f(4), f(1), bytes(2), LogSoftMaxTiling(), rows);
  SoftmaxFlash(f(0), f(3), f(4), f(1), f(5), f(6), f(7), bytes(2), tiling, true, rows);
  SoftmaxFlashV2<half, true>(h(0), f(8), f(3), f(4), h(1), h(5), f(6), f(7), bytes(2), tiling,
                             rows);
  SoftmaxGrad(f(0), f(3), f(1), bytes(2), tiling, false, rows);
  SoftmaxGradFront(h(0), h(3), h(1), bytes(2), tiling, rows);
  f(4).SetValue(8, 0);
  AdjustSoftMaxRes(f(0), f(4), 0, 1, rows);
  Normalize(h(0), f(3), f(4), f(7), h(1), f(5), f(6), bytes(2), 0.1F, {3, 21, 32});
  RmsNorm(f(0), f(1), f(3), bytes(2), 0.1F, {1, 3, 24, 21});
  LayerNorm<float, true>(f(0), f(3), f(4), f(1), f(5), f(6), bytes(2), 0.1F, {1, 3, 24, 21});
  DeepNorm(f(0), f(3), f(4), f(1), f(7), f(5), f(6), bytes(2), 2, 0.1F, {1, 3, 24, 21});
  GroupNorm(f(0), f(3), f(4), f(1), f(5), f(6), bytes(2), 0.1F, {2, 4, 21, 2, 2, 24});
  BatchNorm(f(0), f(3), f(4), f(1), f(5), f(6), bytes(2), 0.1F, {3, 24});
  LayerNormGrad<float, true>(f(0), f(3), f(4), f(1), f(5), f(6), f(7), bytes(2), 0.1F,
                             {1, 3, 24, 21});
  LayerNormGradBeta(f(0), f(3), f(4), f(1), bytes(2), {1, 3, 24, 21});
  WelfordUpdate(f(0), f(3), f(4), f(5), h(1), bytes(2), {1, 24, 21, 0.5F});
  WelfordFinalize(f(0), f(3), f(4), f(5), slot<int32_t>(1), bytes(2), {3, 24});
}

// A new row needs a call in one of the functions above, unless it is element-wise.
TEST(OperationTable, EveryRowTouchesOnlyWhatItsPlanSays) {
  const Chip& a2 = find_chip("910B1");
  const Chip& ascend950 = find_chip("950");
  std::set<const OpInfo*> audited;
  for (const auto kernel : {vector_calls, reductions, sorts, copies_and_scalars, cube_calls,
                            high_level_calls, softmaxes_and_norms})
    audited.merge(audit(a2, kernel));
  audited.merge(audit(ascend950, [](std::uint8_t*) { Scatter(f(0), f(1), offsets(2, 4), 8, 70); }));
  for (const auto kernel : {register_calls, copies_of_950}) audited.merge(audit(ascend950, kernel));
  for (int i = 0; i < static_cast<int>(LaneOp::Count); ++i)
    audited.merge(
        audit(ascend950, [&](std::uint8_t*) { lanewise(ascend950, static_cast<LaneOp>(i)); }));
  for (const OpInfo* row : all_operations())
    EXPECT_TRUE(audited.contains(row)) << row->name << " has no call in this test";
}

TEST(OperationTable, EveryRowIsInTheListOfSupportedNames) {
  std::ostringstream text;
  text << std::ifstream(API_PAGE).rdbuf();
  const std::string page = text.str();
  for (const OpInfo* row : all_operations()) {
    // A row for one form of a call has words after the call's name.
    const std::string name(row->name, std::strcspn(row->name, " "));
    if (row == &info_of(LaneOp::Saturate) || name == "operator()" || name == "register" ||
        name == "SIMT")
      continue;
    EXPECT_TRUE(page.find('`' + name + '`') != std::string::npos ||
                page.find("::" + name + '`') != std::string::npos)
        << name;
  }
}

}  // namespace
}  // namespace hostcore::testing
