#include "runtime/ops/shapes/rig.h"

// Repeat forms that step from row to row, in the layouts that kernels give them.
namespace hostcore::testing {
namespace {

using namespace AscendC;

enum class Layout { Apart, InPlace, Interleaved, Accumulating, ByOneBlock, ByOneRow, Count };

// Where an operand lies in one long tensor. All three are in blocks.
struct Placing {
  uint32_t start, block, repeat;
};

template <class T>
T model(uint32_t op, float a, float b) {
  const float larger = std::isunordered(a, b) ? NAN : std::max(a, b);
  const float results[] = {a + b, a - b, a * b, a / b, larger, a * 3, std::sqrt(a)};
  return static_cast<T>(std::isnan(results[op]) ? NAN : results[op]);
}

template <class T>
void check_layouts(Rig& rig) {
  constexpr uint32_t kBlock = 32 / sizeof(T);
  constexpr uint32_t kThird = 200;
  for (uint32_t round = 0; round < 7 * static_cast<uint32_t>(Layout::Count) * 2;
       ++round, rig.reset()) {
    const uint32_t op = round % 7;
    const uint32_t repeats = 1 + rig.below(7);
    const uint32_t pitch = 16 + rig.below(10);
    const uint32_t lanes = rig.below(4) == 0   ? 1 + rig.below(8 * kBlock)
                           : rig.below(2) == 0 ? 8 * kBlock
                                               : (1 + rig.below(8)) * kBlock;
    Placing dst{0, 1, pitch}, src0{kThird, 1, 8 + rig.below(10)}, src1{2 * kThird, 1, pitch};
    const auto layout = static_cast<Layout>(round / 7 % static_cast<uint32_t>(Layout::Count));
    if (layout == Layout::InPlace || layout == Layout::Interleaved) src0 = dst;
    if (layout == Layout::Interleaved) src1.start = 8;
    if (layout == Layout::Accumulating && op < 3) src1 = dst = {0, 1, 0};
    if (layout == Layout::ByOneBlock) src1 = {2 * kThird, 0, rig.below(2)};
    if (layout == Layout::ByOneRow) src1.repeat = 0;

    std::vector<T> memory = rig.numbers<T>(3 * kThird * kBlock);
    for (T& value : memory) {
      if (rig.below(200) == 0) value = detail::from_scalar_bits<T>(UINT32_MAX);  // an odd NaN
    }
    const Tensor<T> all = rig.tensor(memory);
    for (uint32_t r = 0; r < repeats; ++r) {
      for (uint32_t i = 0; i < lanes; ++i) {
        const auto at = [&](Placing p) -> T& {
          return memory[(p.start + r * p.repeat + i / kBlock * p.block) * kBlock + i % kBlock];
        };
        at(dst) = model<T>(op, at(src0), at(src1));
      }
    }

    const Tensor<T> y = all[dst.start * kBlock];
    const Tensor<T> a = all[src0.start * kBlock], b = all[src1.start * kBlock];
    const BinaryRepeatParams binary(1, 1, src1.block, dst.repeat, src0.repeat, src1.repeat);
    const UnaryRepeatParams unary(1, 1, dst.repeat, src0.repeat);
    if (lanes == 8 * kBlock && op == 2 && rig.below(2) == 0) {
      SetMaskCount();
      SetVectorMask<T, MaskMode::COUNTER>(repeats * lanes);
    } else {
      SetVectorMask<T>(lanes);
    }
    if (op == 0) Add(y, a, b, lanes, repeats, binary);
    if (op == 1) Sub(y, a, b, lanes, repeats, binary);
    if (op == 2) Mul<T, false>(y, a, b, MASK_PLACEHOLDER, repeats, binary);
    if (op == 3) Div(y, a, b, lanes, repeats, binary);
    if (op == 4) Max(y, a, b, lanes, repeats, binary);
    if (op == 5) Muls(y, a, T(3), lanes, repeats, unary);
    if (op == 6) Sqrt(y, a, lanes, repeats, unary);
    SetMaskNorm();
    ASSERT_TRUE(holds(all, memory)) << "round " << round;
  }
}

TEST(StridedRepeats, MatchScalarMathsApartInPlaceInterleavedAndBroadcast) {
  for (const Isa isa : available_isas()) {
    EXPECT_TRUE(succeeded(on_rig(check_layouts<float>, {.isa = isa})));
    EXPECT_TRUE(succeeded(on_rig(check_layouts<half>, {.isa = isa})));
  }
}

TEST(CastInPlace, ThatStaysBehindItsSourceConvertsEveryElement) {
  on_every_isa([](Rig& rig) {
    for (const uint32_t count : {16, 208, 4112}) {
      const std::vector<float> x = rig.numbers<float>(count);
      const Tensor<float> wide = rig.tensor(x);
      const Tensor<half> narrow = wide.ReinterpretCast<half>();
      Cast(narrow, wide, RoundMode::CAST_RINT, count);
      const std::vector<half> rounded(x.begin(), x.end());
      EXPECT_TRUE(holds(narrow, rounded));
      Adds(narrow[count], narrow, half(0), count);
      Cast(wide, narrow[count], RoundMode::CAST_NONE, count);
      EXPECT_TRUE(holds(wide, std::vector<float>(rounded.begin(), rounded.end())));
    }
  });
}

TEST(GatherMask, ReadsARepeatBeforeItWritesFurtherOn) {
  const auto body = [](Rig& rig) {
    const std::vector<float> values = rig.numbers<float>(64);
    const Tensor<float> x = rig.tensor(values);
    uint64_t kept = 0;
    GatherMask(x[8], x, 1, false, 0, {1, 1, 8, 0}, kept);
    for (uint32_t i = 0; i < 32; ++i) EXPECT_EQ(x.GetValue(8 + i), values[2 * i]);
  };
  for (const Isa isa : available_isas()) EXPECT_TRUE(succeeded(on_rig(body, {.isa = isa})));
}

TEST(StridedRepeats, ThatReadWhatAnEarlierRepeatWroteAreStillRefused) {
  const auto body = [](Rig& rig) {
    const Tensor<float> x = rig.filled<float>(1024);
    Add(x[128], x, x, 64, 4, {1, 1, 1, 16, 16, 16});
  };
  EXPECT_TRUE(faulted(on_rig(body), FaultId::Overlap, "reads what repeat 0 wrote"));
}

}  // namespace
}  // namespace hostcore::testing
