#include <array>

#include "lib/matmul_intf.h"
#include "runtime/ops/shapes/rig.h"

// Which chips have each call, as the manual lists them.
namespace hostcore::testing {
namespace {

using namespace AscendC;

// Tensors that lie apart, each large enough for any call below.
struct Operands {
  template <class T = float>
  Tensor<T> next() {
    return rig.filled<T>(256, 0);
  }
  Tensor<float> operator()() { return next(); }

  Rig& rig;
};

void ignore_block(const void*, const Tensor<int8_t>&, const void*, uint64_t, uint64_t) {}

template <class Callbacks = MatmulCallBackFunc<>, class Use>
void with_matmul(const Use& use) {
  using Floats = MatmulType<TPosition::GM, CubeFormat::ND, float, false, LayoutMode::NORMAL>;
  using Halves = MatmulType<TPosition::GM, CubeFormat::ND, half, false, LayoutMode::NORMAL>;
  static constexpr MatmulConfig kBatched = GetNormalConfig(false, true);
  static const GmArray<half> in(256);
  static const GmArray<float> out(256);
  const TCubeTiling tiling{1, 16, 16, 16, 16, 16, 16, 16, 16, 16, 16};
  MatmulImpl<Halves, Halves, Floats, Floats, kBatched, Callbacks> mm;
  mm.Init(&tiling);
  mm.SetTensorA(in.tensor());
  mm.SetTensorB(in.tensor());
  mm.SetWorkspace(out.tensor());
  use(mm, out.tensor());
}

struct Listed {
  const char* name;
  const char* chips;
  void (*call)(Operands& t);
};

constexpr uint32_t kShape[] = {1, 8};
#define ON(chips, name, ...)                                              \
  {                                                                       \
#name, chips, []([[maybe_unused]] Operands & t) { name __VA_ARGS__; } \
  }
const Listed kListed[] = {
    ON("910B1 310P 310B", SoftmaxFlashV2, (t(), t(), t(), t(), t(), t(), t(), SoftMaxTiling{1, 8})),
    ON("910B1 310P 310B", SoftmaxGrad, (t(), t(), t(), SoftMaxTiling{1, 8})),
    ON("910B1 310P 310B", SoftmaxGradFront, (t(), t(), t(), SoftMaxTiling{1, 8})),
    ON("910B1 310P", LogSoftMax, (t(), t(), t(), t(), LogSoftMaxTiling{1, 8})),
    ON("910B1 310P", AscendDequant, (t(), t.next<int32_t>(), t(), DequantParams{1, 8, 8})),
    ON("910B1 310P", AscendAntiQuant,
       <int8_t, half, false>(t.next<half>(), t.next<int8_t>(), 0, 1, 8)),
    ON("910B1 310P", DropOut, (t(), t(), t.next<uint8_t>(), 1, {1, 8, 8})),
    ON("910B1 310P", DeepNorm, (t(), t(), t(), t(), t(), t(), t(), 1, 1, {1, 1, 8})),
    ON("910B1 310P", LayerNormGrad, (t(), t(), t(), t(), t(), t(), t(), 1, {1, 1, 8})),
    ON("910B1 310P", WelfordUpdate, (t(), t(), t(), t(), t(), {1, 8, 8, 1})),
    ON("910B1 310P", WelfordFinalize, (t(), t(), t(), t(), WelfordFinalizePara{1, 8})),
    ON("910B1 310P", ConfusionTranspose,
       (t(), t(), TransposeType::TRANSPOSE_ND2ND_ONLY, {1, 16, 16, 1})),
    ON("910B1 310P", TopK, (t(), t.next<int32_t>(), t(), {}, {}, 1, {}, {1, 32, 8})),
    ON("910B1 310P", CumSum, (t(), t(), t(), {1, 8})),
    ON("910B1 310P", SetCmpMask, (t())),
    ON("910B1 310P 910A", AscendQuant, (t.next<int8_t>(), t(), 1.0F, 0.0F, 32)),
    ON("910B1", GroupNorm, (t(), t(), t(), t(), t(), t(), 1, {1, 1, 8, 1, 1, 8})),
    ON("910B1 310B", SetHF32TransMode, (true)),
    ON("910B1 310P", Pad, (t(), t(), {0, 1, 0}, PadTiling{1, 7, 7})),
    ON("910B1 310P", UnPad, (t(), t(), {0, 1}, UnPadTiling{1, 8})),
    ON("910B1 310P", Extract, (t(), t.next<uint32_t>(), t(), 1)),
    ON("910B1 310P", MrgSort,
       (t(), {t(), t(), t(), t()}, std::array<uint16_t, 4>{1, 1}.data(), nullptr, 3, 1)),
    ON("910B1 310B", MrgSort, (t(), {t(), t(), t(), t()}, MrgSort4Info({1, 1, 0, 0}, false, 3, 1))),
    ON("910B1", ReduceSum, <float, Pattern::Reduce::AR>(t(), t(), kShape, true)),
    ON("310P 310B", Scatter, (t(), t(), t.next<uint32_t>(), 0, 8)),
    ON("910B1 310P 310B", ReduceSum, (t(), t(), t(), 8)),
    ON("910B1 310P 310B", ReduceMax, (t(), t(), t(), 8)),
    ON("910B1 310P 310B 910A", ReduceSum, (t.next<half>(), t.next<half>(), t.next<half>(), 8)),
    ON("910B1 310P 310B 910A", ReduceMax, (t.next<half>(), t.next<half>(), t.next<half>(), 8)),
    {"SetHF32", "910B1", [](Operands&) { with_matmul([](auto& mm, auto) { mm.SetHF32(true); }); }},
    {"IterateNBatch", "910B1",
     [](Operands&) { with_matmul([](auto& mm, auto) { mm.IterateNBatch(1, 1, 1, false); }); }},
    {"callbacks", "910B1", [](Operands&) {
       with_matmul<MatmulCallBackFunc<ignore_block>>([](auto& mm, auto c) { mm.IterateAll(c); });
     }}};
#undef ON

TEST(Availability, EachChipRunsTheCallsThatItHasAndRefusesTheOthersByName) {
  for (const Listed& listed : kListed) {
    for (const char* chip : {"910B1", "310P", "310B", "910A"}) {
      const LaunchResult result = run_kernel(
          [&] {
            Rig rig;
            Operands operands{rig};
            listed.call(operands);
          },
          {.chip = &find_chip(chip)});
      EXPECT_TRUE(std::strstr(listed.chips, chip) != nullptr
                      ? succeeded(result)
                      : faulted(result, FaultId::Unsupported, listed.name))
          << listed.name << " on " << chip;
    }
  }
}

}  // namespace
}  // namespace hostcore::testing
