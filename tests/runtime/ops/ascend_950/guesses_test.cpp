#include <cmath>

#include "on_950.h"

// An argument that hostcore cannot honour for sure is named in the launch's report.
namespace hostcore::testing {
namespace {

using namespace AscendC;
using namespace AscendC::Reg;

struct Operands {
  TPipe pipe;
  LocalTensor<float> x = tensor_of<float>(pipe, 256, [](int i) { return i; });
  LocalTensor<float> y = make_local<float>(pipe, 256);
  float* ub = x.GetPhyAddr();
  RegTensor<float> a = register_of<float>([](uint32_t i) { return i; });
  RegTensor<int32_t> b;
  MaskReg all = CreateMask<uint8_t>();
  UnalignReg carry;
};

// The texts of the notes, which are the same for every core, launch and mode.
std::string notes_of(void (*calls)(Operands&)) {
  std::vector<std::string> texts;
  for (const Mode mode : {Mode::Fast, Mode::Fast, Mode::Check}) {
    const auto kernel = [&] {
      Operands operands;
      calls(operands);
    };
    texts.emplace_back();
    for (const Fault& fault : run_on_950(kernel, mode, 2).findings)
      texts.back() += to_string(fault);
    EXPECT_EQ(texts.back(), texts.front());
  }
  return texts.front();
}

#define NOTES_OF(...) notes_of([]([[maybe_unused]] Operands& o) { __VA_ARGS__; })
#define EXPECT_NOTE(part, ...) \
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, part, NOTES_OF(__VA_ARGS__))
#define EXPECT_NO_NOTE(...) EXPECT_EQ(NOTES_OF(__VA_ARGS__), "")

constexpr SinConfig kReduces{SinAlgo::RADIAN_REDUCTION};
constexpr TanhConfig kCompensates{TanhAlgo::SUBSECTION_COMPENSATION};
constexpr SqrtConfig kFast{SqrtAlgo::FAST_INVERSE};
constexpr SqrtSpecificMode kPrecise{MaskMergeMode::ZEROING, true};
constexpr FmaConfig kReuses{true};
constexpr CastTrait kWraps{RegLayout::UNKNOWN, SatMode::NO_SAT, MaskMergeMode::ZEROING,
                           RoundMode::CAST_RINT};

TEST(GuessesOn950, NameTheAlgorithmThatAConfigAsksFor) {
  EXPECT_NOTE("Sin with RADIAN_REDUCTION", Sin<float, false, kReduces>(o.y, o.x, 8));
  EXPECT_NOTE("Cos with POLYNOMIAL", Cos<float, false, defaultCosConfig>(o.y, o.x, 8));
  EXPECT_NOTE("Erf with PADE", Erf<float, false, defaultErfConfig>(o.y, o.x, 8));
  EXPECT_NOTE("Tanh with SUBSECTION", Tanh<float, false, kCompensates>(o.y, o.x, 8));
  EXPECT_NOTE("Power with INTRINSIC", Power<float, false, defaultPowerConfig>(o.y, o.x, 2.0F, 8));
  EXPECT_NOTE("FAST_INVERSE", Sqrt<float, kFast>(o.y, o.x, 8));
  EXPECT_NOTE("precisionMode", Sqrt<float, &kPrecise>(o.a, o.a, o.all));
  EXPECT_NOTE("isReuseSource", Fma<kReuses>(o.y, o.x, o.x, o.x, 8));
  EXPECT_NO_NOTE(Fma(o.y, o.x, o.x, o.x, 8), Sqrt<float>(o.a, o.a, o.all));
}

KERNEL_TEST(GuessesOn950, RadianReductionIsAccurateFarFromZero) {
  TPipe pipe;
  const auto x = tensor_of<float>(pipe, 32, [](int i) { return std::ldexp(1.37F, 4 * i); });
  const auto y = make_local<float>(pipe, 32);
  Sin<float, false, kReduces>(y, x, 32);
  for (int i = 0; i < 32; ++i) EXPECT_NEAR(y.GetValue(i), std::sin(double{x.GetValue(i)}), 1e-6);
}

TEST(GuessesOn950, NameTheRulesOfRegistersThatNoSourceShows) {
  EXPECT_NO_NOTE(LoadAlign<float, LoadDist::DIST_BRC_B32>(o.a, o.ub), StoreAlign(o.ub, o.a, o.all));
  EXPECT_NOTE("distribution", LoadAlign<float, LoadDist::DIST_BLK>(o.a, o.ub));
  EXPECT_NOTE("distribution", StoreAlign<float, StoreDist::DIST_PACK_B32>(o.ub, o.a, o.all));
  EXPECT_NOTE("AddrReg", LoadAlign(o.a, o.ub, CreateAddrReg<float>(1, 8)));
  EXPECT_NOTE("rounded once", MulAddDst(o.a, o.a, o.a, o.all));
  EXPECT_NOTE("lane 1", Reg::ReduceMax(o.a, o.a, o.all));
  EXPECT_NOTE("bit 60", Cast<int32_t, float, kWraps>(o.b, o.a, o.all));
  EXPECT_NOTE("register's type", Add<int32_t>(o.a, o.a, o.a, o.all));
  EXPECT_NOTE("register's type", StoreAlign((half*)o.ub, o.a, o.all));
  EXPECT_NOTE("its stride",
              LoadUnAlign<float, PostLiteral::POST_MODE_NORMAL>(o.a, o.carry, o.ub, 8));
  EXPECT_NO_NOTE(Arange(o.b, 0), Gather(o.a, o.a, o.b));
  EXPECT_NOTE("wraps around", Arange(o.b, 1), Gather(o.a, o.a, o.b));
  EXPECT_NO_NOTE(Simt::Cast<int32_t, float, RoundMode::CAST_ZERO>(-2e9F));
  EXPECT_NOTE("NO_SAT", Simt::Cast<int32_t, float, RoundMode::CAST_ZERO>(3e9F));
}

TEST(GuessesOn950, SayWhenABroadcastsTilingIsForOtherShapes) {
  static constexpr uint32_t kTo[] = {4, 8}, kRow[] = {1, 8}, kColumn[] = {4, 1};
  static BroadcastTiling tiling;
  GetBroadcastTilingInfo<float>(2, kTo, kRow, false, tiling);
  EXPECT_NO_NOTE(Broadcast<float, 2, kTo, kRow>(o.y, o.x, nullptr, nullptr, &tiling));
  EXPECT_NOTE("made for others", Broadcast(o.y, o.x, kTo, kColumn, &tiling));
}

TEST(ScratchOn950, HoldsNothingAfterACall) {
  const GmArray<uint8_t> out(32);
  for (const bool is_given : {false, true}) {
    const auto kernel = [&] {
      Operands o;
      const auto kept = tensor_of<uint8_t>(o.pipe, 256, [](int) { return 1; });
      PipeBarrier<PIPE_ALL>();
      is_given ? Hypot(o.y, o.x, o.x, kept, 8) : Hypot(o.y, o.x, o.x, 8);
      PipeBarrier<PIPE_ALL>();
      AscendC::DataCopy(out.tensor(), kept, 32);
    };
    EXPECT_EQ(run_on_950(kernel, Mode::Check).findings.empty(), !is_given);
  }
}

}  // namespace
}  // namespace hostcore::testing
