#include "hostcore/check.h"
#include "rig.h"

// The device's rules for the basic instructions.
namespace hostcore::testing {
namespace {

using namespace AscendC;

// Each finding's severity and id, under check. The other modes must let the kernel run.
std::string findings_of(void (*body)(Rig&), const char* chip = "910B1") {
  EXPECT_TRUE(succeeded(on_rig(body, {.chip = &find_chip(chip)})));
  std::string text;
  for (const Fault& fault : on_rig(body, {Mode::Check, &find_chip(chip)}).findings)
    text += std::string(name_of(fault.severity)) + " " + name_of(fault.id) + ";";
  return text;
}

template <int kWork, int kRepeats>
void sum_of_repeats(Rig& rig) {
  ReduceSum(rig.unwritten<float>(8), rig.unwritten<float>(4096), rig.unwritten<float>(kWork), 64,
            kRepeats, 8);
}

template <int kWork, int kCount, bool kWithIndex>
void counted_max(Rig& rig) {
  ReduceMax(rig.unwritten<float>(8), rig.unwritten<float>(4096), rig.unwritten<float>(kWork),
            kCount, kWithIndex);
}

TEST(DeviceRules, AShortWorkTensorIsAnErrorWhereTheManualGivesItsSize) {
  EXPECT_EQ(findings_of(sum_of_repeats<8, 8>), "");
  EXPECT_EQ(findings_of(sum_of_repeats<8, 9>), "error scratch;");
  EXPECT_EQ(findings_of(sum_of_repeats<8, 9>, "950"), "");
  EXPECT_EQ(findings_of(counted_max<8, 256, false>), "");
  EXPECT_EQ(findings_of(counted_max<8, 320, false>), "error scratch;");
  EXPECT_EQ(findings_of(counted_max<8, 257, false>), "warning scratch;");
  // Three rounds of a block each, and the last pair.
  EXPECT_EQ(findings_of(counted_max<24, 256, true>), "warning scratch;");
  EXPECT_EQ(findings_of(counted_max<32, 256, true>), "");
}

template <int kCount>
void compare_floats(Rig& rig) {
  CompareScalar(rig.unwritten<uint8_t>(32), rig.unwritten<float>(128), 0.0F, CMPMODE::LT, kCount);
}

TEST(DeviceRules, CompareTakesWholeRepeats) {
  EXPECT_EQ(findings_of(compare_floats<128>), "");
  EXPECT_EQ(findings_of(compare_floats<96>), "warning parameter-range;");
}

template <int kRepeats>
void extract(Rig& rig) {
  Extract(rig.unwritten<float>(8192), rig.unwritten<uint32_t>(8192), rig.unwritten<float>(16384),
          kRepeats);
}

TEST(DeviceRules, ExtractTakesAtMost255Repeats) {
  EXPECT_EQ(findings_of(extract<255>), "");
  EXPECT_EQ(findings_of(extract<256>), "error parameter-range;");
}

template <uint16_t kLength, int kValidBits = 3, int kSrcStart = 0, int kDstStart = 0>
void merge(Rig& rig) {
  const Tensor<float> list = rig.unwritten<float>(8200)[kSrcStart];
  MrgSort(rig.unwritten<float>(8208)[kDstStart], MrgSortSrcList<float>(list, list, list, list),
          MrgSort4Info({kLength, 1, 0, 0}, false, kValidBits, 1));
}

TEST(DeviceRules, AMergeTakesTwoToFourAlignedListsOfAtMost4095Records) {
  EXPECT_EQ(findings_of(merge<4095>), "");
  EXPECT_TRUE(
      faulted(on_rig(merge<4096>), FaultId::ParameterRange, "is 4096, but can be at most 4095"));
  EXPECT_EQ(findings_of(merge<8, 1>), "error parameter-range;");
  EXPECT_EQ(findings_of(merge<8, 3, 2, 8>), "");
  EXPECT_TRUE(faulted(on_rig(merge<8, 3, 1, 8>), FaultId::Alignment));
  EXPECT_TRUE(faulted(on_rig(merge<8, 3, 2, 2>), FaultId::Alignment));
}

template <int kTensors>
void hold_tensors(Rig& /*rig*/) {
  TQue<TPosition::VECIN, 1> queues[kTensors];
  Tensor<float> held[kTensors];
  for (auto& queue : queues) GetTPipePtr()->InitBuffer(queue, 1, 32);
  for (int i = 0; i < kTensors; ++i) held[i] = queues[i].template AllocTensor<float>();
  for (int i = 0; i < kTensors; ++i) queues[i].FreeTensor(held[i]);
}

TEST(DeviceRules, TheQueuesOfAPositionShareItsEventIds) {
  EXPECT_EQ(findings_of(hold_tensors<8>, "310P"), "");
  EXPECT_TRUE(findings_of(hold_tensors<9>, "310P").starts_with("error buffer-protocol;"));
  EXPECT_EQ(findings_of(hold_tensors<4>, "910A"), "");
  EXPECT_TRUE(findings_of(hold_tensors<5>, "910A").starts_with("error buffer-protocol;"));
}

TEST(DeviceRules, AFlushToAReservedDestinationIsRefused) {
  EXPECT_TRUE(faulted(run_kernel([] { dcci(nullptr, ENTIRE_DATA_CACHE, CACHELINE_UB); }),
                      FaultId::NotImplemented, "CACHELINE_UB"));
}

TEST(DeviceRules, OnlyThe950sVectorPipeKeepsItsOrderWithoutAutoSync) {
  const auto dependent_calls = [](Rig& rig) {
    const Tensor<float> x = rig.unwritten<float>(64);
    Duplicate(x, 1.0F, 64);
    Muls(x, x, 3.0F, 64);
  };
  CheckOptions check;
  check.auto_sync = false;
  EXPECT_TRUE(
      faulted(on_rig(dependent_calls, {.mode = Mode::Check, .check = &check}), FaultId::PipeRace));
  EXPECT_TRUE(succeeded(
      on_rig(dependent_calls, {.mode = Mode::Check, .chip = &find_chip("950"), .check = &check})));
}

TEST(DeviceRules, ARaggedCopyFillsItsLastBlockWithItsFirstElementAndStoresNoMore) {
  for (const Mode mode : {Mode::Exact, Mode::Fast, Mode::Check}) {
    const GmArray<float> gm(256);
    for (std::size_t i = 0; i < gm.size(); ++i) gm[i] = static_cast<float>(i) + 0.1F;
    const auto kernel = [&] {
      Rig rig;
      const Tensor<float> row = rig.filled<float>(40);
      const DataCopyExtParams ragged(1, 27 * sizeof(float), 0, 0, 0);
      DataCopyPad(row, gm.tensor()[5], ragged, DataCopyPadExtParams<float>());
      PipeBarrier<PIPE_ALL>();
      EXPECT_TRUE(holds<float>(row[26], {31.1F, 5.1F, 5.1F, 5.1F, 5.1F, 5.1F, -7}));
      DataCopyPad(gm.tensor()[100], row, ragged);
    };
    EXPECT_TRUE(succeeded(run_kernel(kernel, {.mode = mode})));
    EXPECT_EQ(std::vector(&gm[125], &gm[128]), (std::vector{30.1F, 31.1F, 127.1F}));
  }
}

TEST(DeviceRules, CastDeqReads19BitsOfItsScale) {
  EXPECT_TRUE(succeeded(on_rig([](Rig& rig) {
    // 0.1 acts as 0.0999755859375, so 1255 gives 125.47 and not the tie 125.5, which rounds up.
    const Tensor<int8_t> result = rig.unwritten<int8_t>(32);
    SetDeqScale(0.1F, 0, true);
    CastDeq<int8_t, int16_t, false, false>(result, rig.filled<int16_t>(16, 1255), 16);
    EXPECT_TRUE(holds<int8_t>(result, {125}));
  })));
}

}  // namespace
}  // namespace hostcore::testing
