#include <cmath>

#include "on_950.h"

// The 950's high-level calls on tensors, its loads for the cube, and its syncs.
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

// A is stored column by column and B row by row, so that both copies and both loads have a turn.
template <class T, class Sum>
void expect_product_from_nz(uint16_t m, bool transposes_a) {
  constexpr uint16_t kK = 64, kN = 32, kC0 = 32 / sizeof(T);
  const auto left = [](uint32_t row, uint32_t k) { return int((row * 7 + k * 3) % 5) - 2; };
  const auto right = [](uint32_t k, uint32_t column) {
    return int((k * 5 + column * column) % 7) - 3;
  };
  const GmArray<T> a(values_of<T>(kK * m, [&](uint32_t i) { return left(i % m, i / m); }));
  const GmArray<T> b(values_of<T>(kK * kN, [&](uint32_t i) { return right(i / kN, i % kN); }));
  const GmArray<Sum> c(m * kN);
  const uint16_t bands = (m + 15) / 16, rows = 16 * bands;
  const auto kernel = [&] {
    const LocalTensor<T> a1(TPosition::A1, 0, 2048), b1(TPosition::B1, 8192, 2048);
    const LocalTensor<T> a2(TPosition::A2, 0, 2048), b2(TPosition::B2, 0, 2048);
    const LocalTensor<Sum> sums(TPosition::CO1, 0, 1024);
    DataCopy(b1, b.tensor(), Nd2NzParams(1, kK, kN, 0, kN, kK, 1, 0));
    if (transposes_a) {
      DataCopy(a1, a.tensor(), Nd2NzParams(1, kK, m, 0, m, kK, 1, 0));
      LoadData(a2, a1, LoadData2DParamsV2{0, 0, kK / 16, uint16_t(m / kC0), kK / 16, bands, true});
    } else {
      DataCopy(a1, a.tensor(), Dn2NzParams{1, m, kK, 0, m, rows, 1, 0});
      LoadData(a2, a1, LoadData2DParamsV2{0, 0, bands, kK / kC0, bands, bands});
    }
    LoadData(b2, b1, LoadData2DParamsV2{0, 0, kK / 16, kN / kC0, kK / 16, kN / 16, true});
    MmadParams params(m, kN, kK, 0, false, true);
    params.disableGemv = true;
    Mmad(sums, a2, b2, params);
    Fixpipe(c.tensor(), sums, FixpipeParamsV220(kN, m, rows, kN, false));
  };
  EXPECT_TRUE(succeeded(run_on_950(kernel)));
  EXPECT_EQ(c.values(), values_of<Sum>(m * kN, [&](uint32_t i) {
              int sum = 0;
              for (uint32_t k = 0; k < kK; ++k) sum += left(i / kN, k) * right(k, i % kN);
              return sum;
            }));
}

TEST(CubeOn950, MultipliesWhatItsOwnLoadsLeaveAsNz) {
  for (const auto& [m, transposes] : {std::pair(1, false), {27, false}, {32, true}}) {
    expect_product_from_nz<half, float>(m, transposes);
    expect_product_from_nz<float, float>(m, transposes);
    expect_product_from_nz<int8_t, int32_t>(m, transposes);
  }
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

}  // namespace
}  // namespace hostcore::testing
