#include "hostcore/isa.h"
#include "on_950.h"

namespace hostcore::testing {
namespace {

using namespace AscendC;
using namespace AscendC::Reg;

template <RegLayout kLayout, RoundMode kMode>
constexpr CastTrait kTrait{kLayout, SatMode::NO_SAT, MaskMergeMode::ZEROING, kMode};

// Every kind of call that has a shortcut, from 512 bytes of UB to the bytes after them.
template <class T>
void use_every_shortcut(uint8_t* ub) {
  using Out = std::conditional_t<sizeof(T) == 2, float, half>;
  using Wide = std::conditional_t<sizeof(T) == 2, float, T>;
  const MaskReg all = CreateMask<uint8_t>();
  uint8_t* out = ub + 512;
  RegTensor<T> a, b, c;
  RegTensor<Out> other;
  RegTensor<int8_t> bytes;
  const auto keep = [&](const auto& result) {
    StoreAlign<uint8_t, PostLiteral::POST_MODE_UPDATE>(out, result, 256, all);
  };
  LoadAlign(a, reinterpret_cast<T*>(ub));
  LoadAlign(b, reinterpret_cast<T*>(ub + 256));
  Add(c, a, b, all), keep(c);
  Sub(c, a, b, all), keep(c);
  Mul(c, a, b, all), keep(c);
  Max(c, a, b, all), keep(c);
  Muls(c, a, T(3), all), keep(c);
  MulAddDst(c, a, b, all), keep(c);
  Truncate<T, RoundMode::CAST_CEIL>(c, a, all), keep(c);
  for (int twice = 0; twice < 2; ++twice) {
    Cast<Out, T, kTrait<RegLayout::ZERO, RoundMode::CAST_RINT>>(other, a, all), keep(other);
    Cast<Out, T, kTrait<RegLayout::ONE, RoundMode::CAST_RINT>>(other, a, all), keep(other);
    Cast<Out, T, kTrait<RegLayout::ONE, RoundMode::CAST_FLOOR>>(other, a, all), keep(other);
    Cast<int8_t, T, kTrait<RegLayout::ONE, RoundMode::CAST_RINT>>(bytes, a, all), keep(bytes);
  }
  LoadAlign<T, LoadDist::DIST_UNPACK_B8>(c, reinterpret_cast<T*>(ub)), keep(c);
  LoadAlign<T, LoadDist::DIST_UNPACK_B16>(c, reinterpret_cast<T*>(ub)), keep(c);
  LoadAlign<T, LoadDist::DIST_UNPACK_B32>(c, reinterpret_cast<T*>(ub)), keep(c);
  LoadAlign<T, LoadDist::DIST_UNPACK4_B8>(c, reinterpret_cast<T*>(ub)), keep(c);
  StoreAlign<Wide, StoreDist::DIST_PACK_B16>(out, a, all);
  StoreAlign<Wide, StoreDist::DIST_PACK_B32>(out + 128, a, all);
  StoreAlign<Wide, StoreDist::DIST_PACK_B64>(out + 256, a, all);
  StoreAlign<Wide, StoreDist::DIST_PACK4_B32>(out + 384, a, all);
}

// The checker observes the core, which so takes none.
TEST(RegisterShortcuts, GiveTheBitsOfTheLongWay) {
  constexpr uint32_t kBytes = 8192;
  for (const auto kernel :
       {use_every_shortcut<float>, use_every_shortcut<half>, use_every_shortcut<bfloat16_t>}) {
    const auto run = [&](Mode mode, Isa isa) {
      std::vector<uint8_t> bytes(kBytes);
      std::generate_n(bytes.begin(), 512, std::mt19937(22));
      std::fill_n(bytes.begin(), 8, 0xFF);
      const auto body = [&] {
        uint8_t* ub = LocalTensor<uint8_t>(TPosition::VECCALC, 0, kBytes).GetPhyAddr();
        std::ranges::copy(bytes, ub);
        __VEC_SCOPE__ { kernel(ub); }
        std::copy_n(ub, kBytes, bytes.begin());
      };
      EXPECT_TRUE(
          succeeded(run_kernel(body, {.mode = mode, .chip = &find_chip("950"), .isa = isa})));
      return bytes;
    };
    for (const Isa isa : available_isas()) EXPECT_EQ(run(Mode::Exact, isa), run(Mode::Check, isa));
  }
}

}  // namespace
}  // namespace hostcore::testing
