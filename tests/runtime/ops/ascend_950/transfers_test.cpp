#include "on_950.h"

namespace hostcore::testing {
namespace {

using namespace AscendC;
using namespace AscendC::Reg;

// 1,024 elements of UB, each holding its index.
template <class T>
struct Ub {
  Ub() : tensor(make_local<T>(pipe, 1024)), start(tensor.GetPhyAddr()) {
    std::iota(start, start + 1024, T{0});
  }
  std::vector<T> first(uint32_t count) const { return {start, start + count}; }

  TPipe pipe;
  LocalTensor<T> tensor;
  T* start;
};

#define EXPECT_UB(ub, count, expression)                                   \
  EXPECT_EQ(ub.first(count), values_of<std::decay_t<decltype(*ub.start)>>( \
                                 count, [&](uint32_t i) { return expression; }))

KERNEL_TEST(RegisterLoads, FollowTheirDistribution) {
  const Ub<uint16_t> ub;
  uint16_t* at = ub.start + 16;
  RegTensor<uint16_t> a, b;
  LoadAlign<uint16_t, LoadDist::DIST_BRC_B16>(a, at + 3);
  EXPECT_LANES(a, 19);
  LoadAlign<uint16_t, LoadDist::DIST_US_B16>(a, at);
  EXPECT_LANES(a, 16 + i / 2);
  LoadAlign<uint16_t, LoadDist::DIST_DS_B16>(a, at);
  EXPECT_LANES(a, 16 + 2 * i);
  LoadAlign<uint16_t, LoadDist::DIST_UNPACK_B16>(a, at);
  EXPECT_LANES(a, i % 2 == 0 ? 16 + i / 2 : 0);
  LoadAlign<uint16_t, LoadDist::DIST_UNPACK4_B8>(a, at);
  EXPECT_LANES(a, i % 4 == 0 ? 16 + i / 4 : 0);
  LoadAlign<uint16_t, LoadDist::DIST_BLK>(a, at);
  EXPECT_LANES(a, 16 + i % 16);
  LoadAlign<uint16_t, LoadDist::DIST_E2B_B16>(a, at + 8);
  EXPECT_LANES(a, 24 + i / 16);
  Reg::DataCopy<uint16_t, LoadDist::DIST_DINTLV_B16>(a, b, at);
  EXPECT_LANES(b, 17 + 2 * i);
}

KERNEL_TEST(RegisterLoads, StepAfterTheAccessOrByAnAddressRegister) {
  const Ub<int32_t> ub;
  int32_t* at = ub.start;
  RegTensor<int32_t> a;
  Reg::DataCopy<int32_t, PostLiteral::POST_MODE_UPDATE>(a, at, 72);
  EXPECT_LANES(a, i);
  LoadAlign(a, at, CreateAddrReg<int32_t>(2, 64, 1, 8));
  EXPECT_LANES(a, 208 + i);
  LoadAlign<int32_t, DataCopyMode::DATA_BLOCK_COPY, PostLiteral::POST_MODE_UPDATE>(
      a, at, 2, 1, CreateMask<int32_t, MaskPattern::VL16>());
  EXPECT_LANES(a, i < 16 ? 72 + i + i / 8 * 8 : 0);
  EXPECT_EQ(at, ub.start + 80);
}

KERNEL_TEST(RegisterStores, WriteOnlyActiveLanes) {
  const Ub<uint16_t> ub;
  const auto a = register_of<uint16_t>([](uint32_t i) { return 1000 + i; });
  StoreAlign(ub.start, a, CreateMask<uint16_t, MaskPattern::M3>());
  EXPECT_UB(ub, 130, i % 3 == 0 && i < 128 ? 1000 + i : i);
  std::iota(ub.start, ub.start + 130, 0);
  StoreAlign<uint16_t, StoreDist::DIST_PACK_B32>(ub.start, a,
                                                 CreateMask<float, MaskPattern::VL3>());
  StoreAlign<uint16_t, StoreDist::DIST_FIRST_ELEMENT_B16>(ub.start + 5, a, CreateMask<float>());
  EXPECT_UB(ub, 70, i < 3 ? 1000 + 2 * i : i == 5 ? 1000 : i);
  StoreAlign<uint16_t, StoreDist::DIST_INTLV_B16>(ub.start, a, a, CreateMask<uint16_t>());
  EXPECT_UB(ub, 258, i < 256 ? 1000 + i / 2 : i);
  std::iota(ub.start, ub.start + 258, 0);
  StoreAlign<uint16_t, DataCopyMode::DATA_BLOCK_COPY>(ub.start, a, 3,
                                                      CreateMask<uint16_t, MaskPattern::VL32>());
  EXPECT_UB(ub, 200, i < 16 ? 1000 + i : i / 16 == 3 ? 968 + i : i);
}

KERNEL_TEST(RegisterLoads, MoveARestrictPointerByElementsOrForAMaskByBytes) {
  const Ub<uint32_t> ub;
  uint32_t* __restrict at = ub.start;
  RegTensor<uint32_t> words;
  LoadAlign<uint32_t, PostLiteral::POST_MODE_UPDATE>(words, at, 8);
  EXPECT_EQ(at - ub.start, 8);
  MaskReg mask;
  LoadAlign<uint32_t, PostLiteral::POST_MODE_UPDATE>(mask, at, 32);
  EXPECT_EQ(at - ub.start, 16);
}

KERNEL_TEST(RegisterStores, AMaskSurvivesPackingAndDoubling) {
  const Ub<uint32_t> ub;
  MaskReg mask = CreateMask<half, MaskPattern::VL3>();
  StoreAlign<uint32_t, MaskDist::DIST_PACK>(ub.start, mask);
  EXPECT_UB(ub, 5, i == 0 ? 7 : i == 4 ? 4 : 0);
  LoadAlign<uint32_t, MaskDist::DIST_US>(mask, ub.start);
  RegTensor<uint8_t> ones;
  Duplicate(ones, 1, mask);
  EXPECT_LANES(ones, i < 6);
}

KERNEL_TEST(UnalignedAccess, TheLastBytesWaitForThePost) {
  const Ub<int32_t> ub;
  int32_t *from = ub.start + 501, *to = ub.start + 3;
  UnalignRegForLoad loading;
  UnalignRegForStore storing;
  RegTensor<int32_t> a;
  LoadUnAlignPre(loading, from);
  for (int pass = 0; pass < 3; ++pass) {
    DataCopyUnAlign(a, loading, from, 6);
    DataCopyUnAlign(to, a, storing, 6);
  }
  EXPECT_UB(ub, 30, i >= 3 && i < 16 ? 498 + i : i);
  DataCopyUnAlignPost(to, storing, 0);
  EXPECT_UB(ub, 30, i >= 3 && i < 21 ? 498 + i : i);
}

KERNEL_TEST(UnalignedAccess, SqueezedChunksAreAppended) {
  const Ub<int32_t> ub;
  RegTensor<int32_t> a;
  UnalignReg carry;
  ClearSpr<SpecialPurposeReg::AR>();
  for (int pass = 0; pass < 2; ++pass) {
    LoadAlign(a, ub.start + 512 + 64 * pass);
    Squeeze<int32_t, Reg::GatherMaskMode::STORE_REG>(a, a, CreateMask<int32_t, MaskPattern::M3>());
    StoreUnAlign(ub.start, a, carry);
  }
  StoreUnAlignPost(ub.start, carry);
  EXPECT_EQ(GetSpr<SpecialPurposeReg::AR>(), 44 * 4);
  EXPECT_UB(ub, 50, i < 44 ? 512 + i / 22 * 64 + i % 22 * 3 : i);
}

KERNEL_TEST(GatherAndScatter, IndicesCountElements) {
  const Ub<int32_t> ub;
  const auto index = register_of<uint32_t>([](uint32_t i) { return 63 - i; });
  RegTensor<int32_t> a;
  DataCopyGather(a, ub.start + 100, index, CreateMask<int32_t, MaskPattern::H>());
  EXPECT_LANES(a, i < 32 ? 163 - i : 0);
  Reg::Scatter(ub.start, a, index, CreateMask<int32_t, MaskPattern::VL4>());
  EXPECT_UB(ub, 70, i >= 60 && i < 64 ? 100 + i : i);
}

TEST(RegisterLoads, MisalignedOrOutsideUbAreFaults) {
  const auto load_at = [](int64_t offset) {
    return run_on_950([=] {
      const Ub<float> ub;
      RegTensor<float> a;
      Reg::DataCopy(a, ub.start + offset);
    });
  };
  EXPECT_TRUE(faulted(load_at(1), FaultId::Alignment, "transfers_test.cpp"));
  EXPECT_TRUE(faulted(load_at(65536 - 8), FaultId::LocalBounds));
  const GmArray<float> gm(64);
  EXPECT_TRUE(faulted(run_on_950([&] {
                        RegTensor<float> a;
                        LoadAlign(a, gm.data());
                      }),
                      FaultId::BufferProtocol, "GM"));
}

// Copies 40 floats in, runs work(out, in) as a vector function, and copies `count` out.
LaunchResult check(uint32_t count, void (*work)(float*, float*), bool waits = true) {
  const GmArray<float> x(std::vector<float>(40, 2)), y(count);
  // The checker looks for undefined data only in the buffers that a launch is given.
  return launch(
      {.block_dim = 1, .options = {.mode = Mode::Check, .chip = &find_chip("950")}},
      [&](float* /*y*/) {
        TPipe pipe;
        const auto out = make_local<float>(pipe, 64), in = make_local<float>(pipe, 40);
        AscendC::DataCopy(in, x.tensor(), 40);
        if (waits) PipeBarrier<PIPE_ALL>();
        // As offsets into UB: with no probes here, GetPhyAddr would hide a tensor from
        // the checker.
        __VEC_SCOPE__ { work(nullptr, reinterpret_cast<float*>(256)); }
        PipeBarrier<PIPE_ALL>();
        AscendC::DataCopy(y.tensor(), out, count);
      },
      y.data());
}

void square(float* out, float* in) {
  RegTensor<float> a;
  LoadAlign(a, in);
  Mul(a, a, a, CreateMask<float>());
  StoreAlign(out, a, CreateMask<float>());
}

TEST(RegistersUnderCheck, ReadingPastATensorMattersOnlyIfItReachesGm) {
  EXPECT_TRUE(check(40, square).findings.empty());
  EXPECT_TRUE(faulted(check(64, square), FaultId::UndefinedData));
}

TEST(RegistersUnderCheck, AnAccumulatorHasToBeCleared) {
  const auto accumulate = [](float* out, float* in) {
    RegTensor<float> a, sum;
    LoadAlign(a, in);
    Add(sum, sum, a, CreateMask<float>());
    StoreAlign(out, sum, CreateMask<float>());
  };
  EXPECT_TRUE(faulted(check(40, accumulate), FaultId::UndefinedData));
}

TEST(RegistersUnderCheck, ALoadHasToWaitForItsCopy) {
  EXPECT_TRUE(faulted(check(40, square, false), FaultId::PipeRace));
}

template <bool kHasBarrier>
void store_then_load(float* out, float* in) {
  square(out, in);
  if (kHasBarrier) LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
  RegTensor<float> others[2];
  LoadAlign(others[1], out);
}

TEST(RegistersUnderCheck, ALoadOfWhatAnotherRegisterStoredNeedsABarrier) {
  EXPECT_TRUE(check(40, store_then_load<true>).findings.empty());
  EXPECT_NE(
      find(check(40, store_then_load<false>), FaultId::PipeRace, Severity::Warning, "LocalMemBar"),
      nullptr);
}

KERNEL_TEST(UnalignedStores, OfMasksAppendABitForEachLane) {
  TPipe pipe;
  const auto bits = tensor_of<uint32_t>(pipe, 8, [](int) { return 9; });
  uint32_t* to = bits.GetPhyAddr();
  Reg::UnalignReg carry;
  Reg::DataCopyUnAlign(to, Reg::CreateMask<float, Reg::MaskPattern::M4>(), carry);
  Reg::DataCopyUnAlign(to, Reg::CreateMask<float, Reg::MaskPattern::VL3>(), carry);
  Reg::DataCopyUnAlignPost(to, carry, 0);
  EXPECT_TENSOR(bits, 5, i < 2 ? 0x11111111U : i == 2 ? 7U : i == 3 ? 0U : 9U);
}

}  // namespace
}  // namespace hostcore::testing
