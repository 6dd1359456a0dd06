#include <cmath>

#include "on_950.h"

// The 950's high-level calls on tensors, and its syncs.
namespace hostcore::testing {
namespace {

using namespace AscendC;

KERNEL_TEST(CallsOn950, InterleaveAndUndoIt) {
  TPipe pipe;
  const auto a = tensor_of<int32_t>(pipe, 152, [](int i) { return i; });
  const auto b = tensor_of<int32_t>(pipe, 152, [](int i) { return -i; });
  const auto low = tensor_of<int32_t>(pipe, 152, [](int) { return 7; });
  const auto high = make_local<int32_t>(pipe, 152);
  Interleave(low, high, a, b, 150);
  EXPECT_TENSOR(low, 152, i >= 150 ? 7 : int(i / 2) * (i % 2 == 0 ? 1 : -1));
  EXPECT_TENSOR(high, 150, int(75 + i / 2) * (i % 2 == 0 ? 1 : -1));
  DeInterleave(b, a, low, high, 150);
  EXPECT_TENSOR(b, 150, int(i));
  EXPECT_TENSOR(a, 150, -int(i));
  Muls(b, b, 1 << 22, 150);
  Mull(low, high, b, b, 70);
  EXPECT_TENSOR(high, 70, int(i * i) << 12);
}

KERNEL_TEST(CallsOn950, TestAndChooseElementByElement) {
  const float given[] = {-3, 0, 0.5F, 9, INFINITY, NAN, 2049, -0.0F};
  TPipe pipe;
  const auto x = tensor_of<float>(pipe, 8, [&](int i) { return given[i]; });
  const auto y = make_local<float>(pipe, 8);
  const auto halves = make_local<half>(pipe, 16);
  const auto flags = make_local<bool>(pipe, 32), more = make_local<bool>(pipe, 32);
  IsNan(flags, x, 8);
  IsInf(more, x, 8);
  LogicalOr(flags, flags, more, 8);
  IsFinite(y, x, 8);
  EXPECT_TENSOR(y, 8, flags.GetValue(i) ? 0 : 1);
  Where(y, 1, x, flags, 8);
  EXPECT_TENSOR(y, 8, std::isfinite(given[i]) ? given[i] : 1);
  LogicalAnds(more, x, 0.25F, 8);
  EXPECT_TENSOR(more, 8, given[i] != 0);
  MulsCast(halves, y, 1, 8);
  EXPECT_EQ(halves.GetValue(6), 2050.0F);
  Clamp(y, x, -1, y, 5);
  EXPECT_TENSOR(y, 5, (std::array{-3.0F, 0.0F, 0.5F, 9.0F, 1.0F}[i]));
  Fma(y, x, x, x, 4);
  EXPECT_TENSOR(y, 4, given[i] * (given[i] + 1));
  Hypot(y, x, y, 4);
  EXPECT_FLOAT_EQ(y.GetValue(0), std::sqrt(45.0F));
  static constexpr ErfConfig kPieces{ErfAlgo::SUBSECTION_POLYNOMIAL_APPROXIMATION};
  Erf<float, false, kPieces>(y, x, 4);
  EXPECT_NEAR(y.GetValue(2), std::erf(0.5), 1e-6);
}

KERNEL_TEST(CallsOn950, TakeAScalarFirstAndHalvesInExpSub) {
  TPipe pipe;
  const auto x = tensor_of<float>(pipe, 192, [](int i) { return i % 7; });
  const auto bits = make_local<uint8_t>(pipe, 32);
  Compares(bits, 4, x, CMPMODE::LT, 192);
  Select(x, bits, -1, x, SELMODE::VSEL_TENSOR_SCALAR_MODE, 150);
  EXPECT_TENSOR(x, 192, i < 150 && i % 7 > 4 ? -1.0F : i % 7);
  const auto halves = tensor_of<half>(pipe, 192, [](int i) { return i % 5; });
  ExpSub(x, halves, halves[16], 150);
  for (int i = 0; i < 150; ++i) EXPECT_FLOAT_EQ(x.GetValue(i), std::exp(i % 5 - (i + 16) % 5));
  NumericLimits<float>::Lowest(x, 9);
  EXPECT_TENSOR(x, 9, -0x1.FFFFFEp127F);
}

KERNEL_TEST(CallsOn950, SortStablyInEitherDirection) {
  static constexpr SortConfig kDown{SortType::RADIX_SORT, true};
  TPipe pipe;
  const auto x = tensor_of<float>(pipe, 16, [](int i) { return i % 5 - 2; });
  const auto y = make_local<float>(pipe, 16);
  const auto order = make_local<uint32_t>(pipe, 16);
  Sort(y, order, x, 15);
  EXPECT_TENSOR(order, 15, i % 3 * 5 + i / 3);
  const auto labels = tensor_of<int64_t>(pipe, 16, [](int i) { return -i; });
  const auto sorted = make_local<int64_t>(pipe, 16);
  Sort<float, int64_t, false, kDown>(y, sorted, x, labels, make_local<uint8_t>(pipe, 32), 15);
  EXPECT_TENSOR(y, 15, 2 - int(i / 3));
  EXPECT_TENSOR(sorted, 15, -int(i % 3 * 5 + 4 - i / 3));
}

KERNEL_TEST(CallsOn950, BroadcastAlongAnyAxes) {
  TPipe pipe;
  const auto x = tensor_of<int32_t>(pipe, 16, [](int i) { return i; });
  const auto y = make_local<int32_t>(pipe, 24);
  const uint32_t to[] = {2, 4, 3}, from[] = {2, 1, 3};
  for (const bool is_padded : {false, true}) {
    BroadcastTiling tiling;
    GetBroadcastTilingInfo<int32_t>(3, to, from, is_padded, tiling);
    Broadcast<int32_t>(y, x, to, from, &tiling);
    EXPECT_TENSOR(y, 24, int(i / 12 * (is_padded ? 8 : 3) + i % 3));
  }
}

// One of Random123's known answers, here as the second counter's.
KERNEL_TEST(CallsOn950, PhiloxGivesThePublishedWords) {
  TPipe pipe;
  const auto words = make_local<uint32_t>(pipe, 8);
  PhiloxRandom<10>(words, {0xA4093822, 0x299F31D0},
                   {0x243F6A87, 0x85A308D3, 0x13198A2E, 0x03707344}, 8);
  EXPECT_TENSOR(words[4], 4, (std::array{0xD16CFE09, 0x94FDCCEB, 0x5001E420U, 0x24126EA1U}[i]));
}

KERNEL_TEST(CallsOn950, APairIsARegisterOfLowHalvesAndOneOfHighHalves) {
  using namespace Reg;
  RegTensor<int64_t, RegTraitNumTwo> wide;
  Arange(wide, (int64_t{5} << 32) - 2);
  EXPECT_LANES(wide.reg[1], i < 2 ? 4 : 5);
  Duplicate((RegTensor<int32_t>&)wide.reg[1], 0);
  Adds(wide, wide, 1, CreateMask<int32_t>());
  EXPECT_LANES(wide, i < 2 ? 0xFFFFFFFFLL + i : i - 1);
}

KERNEL_TEST(CallsOn950, MakeMasksFromBitsAndCountThem) {
  using namespace Reg;
  RegTensor<int32_t> counts;
  SetVectorMask<float>(0, 0x5555555555555555);
  Unsqueeze(counts, MoveMask<float>());
  EXPECT_LANES(counts, (i + 1) / 2);
  MaskReg mask;
  MaskGenWithRegTensor<int32_t, 3>(
      mask, register_of<uint32_t>([](uint32_t i) { return i == 6 ? 0b110 : 0; }));
  Duplicate(counts, 1, mask);
  EXPECT_LANES(counts, i == 1 || i == 2);
}

TEST(CallsOn950, ScalarMathsThatTheCLibraryLacks) {
  EXPECT_EQ(Simt::Sinpi(7.0F) + Simt::Cospi(2.5F), 0);
  EXPECT_FLOAT_EQ(Simt::Tanpi(-0.25F), -1);
  EXPECT_FLOAT_EQ(Simt::Erfinv(-0.5F), -0.47693628F);
  EXPECT_FLOAT_EQ(Simt::Erfcinv(1.5F), -0.47693628F);
  EXPECT_EQ(Simt::Erfinv(1.0F), INFINITY);
  EXPECT_FLOAT_EQ(Simt::Erfcx(30.0F), 0.018795889F);
  EXPECT_FLOAT_EQ(Simt::Normcdf(1.0F), 0.84134475F);
}

template <const SyncAllConfig& kConfig>
bool has_race_after_sync_all(bool passes_it_on) {
  const GmArray<int32_t> shared(16);
  const auto kernel = [&] {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
    const LocalTensor<int32_t> ub(TPosition::VECCALC, 0, 16);
    Duplicate(ub, 1, 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(shared.tensor()[8 * GetBlockIdx()], ub, 8);
    SyncAll<true, kConfig>();
    if (passes_it_on) SetFlag<HardEvent::V_MTE2>(0), WaitFlag<HardEvent::V_MTE2>(0);
    DataCopy(ub[8], shared.tensor()[8 - 8 * GetBlockIdx()], 8);
  };
  return find(run_on_950(kernel, Mode::Check, 2), FaultId::CoreRace, Severity::Error, "") !=
         nullptr;
}

TEST(SyncAllOn950, HoldsUpOnlyItsWaitPipe) {
  static constexpr SyncAllConfig kLoads{PIPE_MTE3, PIPE_MTE2}, kVectors{PIPE_MTE3, PIPE_V};
  EXPECT_FALSE(has_race_after_sync_all<kLoads>(false));
  EXPECT_TRUE(has_race_after_sync_all<kVectors>(false));
  EXPECT_FALSE(has_race_after_sync_all<kVectors>(true));
}

TEST(MutexOn950, OrdersOnlyThePipesThatShareAnId) {
  const GmArray<int32_t> x(std::vector<int32_t>(8));
  for (const MutexID id : {3, 4}) {
    const auto kernel = [&] {
      const LocalTensor<int32_t> ub(TPosition::VECCALC, 0, 8);
      Mutex::Lock<PIPE_MTE2>(3);
      DataCopy(ub, x.tensor(), 8);
      Mutex::Unlock<PIPE_MTE2>(3);
      Mutex::Lock<PIPE_MTE3>(id);
      DataCopy(x.tensor(), ub, 8);
      Mutex::Unlock<PIPE_MTE3>(id);
    };
    EXPECT_EQ(run_on_950(kernel, Mode::Check).ok(), id == 3);
  }
}

TEST(MutexOn950, CoversOnlyWhatCameBeforeTheUnlock) {
  const GmArray<int32_t> x(std::vector<int32_t>(8)), y(8);
  for (const bool is_inside : {true, false}) {
    const auto kernel = [&] {
      const LocalTensor<int32_t> ub(TPosition::VECCALC, 0, 8);
      Mutex::Lock<PIPE_MTE2>(0);
      if (is_inside) DataCopy(ub, x.tensor(), 8);
      Mutex::Unlock<PIPE_MTE2>(0);
      if (!is_inside) DataCopy(ub, x.tensor(), 8);
      Mutex::Lock<PIPE_MTE3>(0);
      DataCopy(y.tensor(), ub, 8);
      Mutex::Unlock<PIPE_MTE3>(0);
    };
    const LaunchResult result = run_on_950(kernel, Mode::Check);
    EXPECT_TRUE(is_inside ? succeeded(result) : faulted(result, FaultId::PipeRace));
  }
}

}  // namespace
}  // namespace hostcore::testing
