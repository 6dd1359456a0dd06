#include "runtime/ops/shapes/near.h"
#include "tiling/tiling_api.h"

// The high-level calls that mask, quantise or transpose.
namespace hostcore::testing {
namespace {

using namespace AscendC;

template <class T, class Mask>
void check_select(Rig& rig) {
  const std::vector<T> x = rig.numbers<T>(3 * 16);
  std::vector<Mask> flags(3 * 32);
  std::vector<T> kept, replaced;
  for (uint32_t i = 0; i < x.size(); ++i) {
    // Only the top byte is set, so that all of an element has to be looked at.
    const bool is_set = rig.below(2) == 0;
    flags[i / 16 * 32 + i % 16] = is_set ? Mask(1) << 8 * (sizeof(Mask) - 1) : 0;
    kept.push_back(is_set ? x[i] : T(-1));
    replaced.push_back(is_set ? T(-1) : x[i]);
  }
  const auto src = rig.tensor(x), dst = rig.unwritten<T>(x.size());
  const auto mask = rig.tensor(flags);
  SelectWithBytesMask(dst, T(-1), src, mask, rig.unwritten<uint8_t>(32),
                      SelectWithBytesMaskShapeInfo{3, 16, 32});
  Select(src, src, T(-1), mask, {3, 16, 32});
  EXPECT_TRUE(holds(dst, kept) && holds(src, replaced));
}

TEST(SelectWithBytesMask, ZeroPicksTheFirstSourceAndTheMasksExcessIsSkipped) {
  on_every_isa(check_select<half, uint8_t>);
  on_every_isa(check_select<float, int16_t>);
  on_every_isa(check_select<half, uint32_t>);
  EXPECT_TRUE(complains(
      [](Rig& b) {
        SelectWithBytesMask(b.filled<half>(32), b.filled<half>(32), 0, b.filled<uint8_t>(32),
                            {2, 16, 16});
      },
      Severity::Error, "maskLastAxis is 16"));
}

template <bool kReusesMask>
LaunchResult select_twice() {
  return on_rig([](Rig& rig) {
    const auto x = rig.filled<half>(32);
    const auto mask = rig.filled<uint8_t>(64, 1);
    SelectWithBytesMask<half, uint8_t, kReusesMask>(x, x, 0, mask, {2, 16, 32});
    SelectWithBytesMask(x, x, 0, mask, {2, 16, 32});
  });
}

TEST(SelectWithBytesMask, ReadingAMaskThatWasGivenUpRestsOnAGuess) {
  EXPECT_TRUE(select_twice<false>().findings.empty());
  const LaunchResult result = select_twice<true>();
  ASSERT_EQ(result.findings.size(), 1U);
  EXPECT_EQ(result.findings[0].id, FaultId::Unconfirmed);
}

TEST(DropOut, ScalesWhatAByteOrABitKeeps) {
  on_every_isa([](Rig& rig) {
    const auto src = rig.tensor<half>({1, 2, 3, 4, 5, 6, 7, 8, 9, 10}),
               dst = rig.unwritten<half>(10);
    const auto bytes = rig.tensor<uint8_t>({1, 0, 1, 0, 1, 0, 0, 1, 1, 0, 1, 1});
    DropOut(dst, src, bytes, 1, DropOutShapeInfo{1, 10, 10});
    EXPECT_TRUE(holds<half>(dst, {1, 0, 3, 0, 5, 0, 0, 8, 9, 0}));
    DropOut<half, false, 1>(dst, src, bytes, 0.5, {2, 5, 6});
    EXPECT_TRUE(holds<half>(dst, {2, 0, 6, 0, 10, 0, 14, 16, 0, 20}));
    const auto bits = rig.tensor<uint8_t>({0b10010101, 0b10});
    DropOut<half, true, 3>(dst, src, bits, 1, {2, 5, 1});
    EXPECT_TRUE(holds<half>(dst, {1, 0, 3, 0, 5, 0, 0, 8, 0, 10}));
    DropOut(dst, src, bits, 1, {2, 5, 1});
    EXPECT_TRUE(holds<half>(dst, {1, 0, 3, 0, 5, 0, 7, 0, 0, 0}));
  });
}

constexpr AscendQuantConfig kFirstSixteen{16};

template <class T>
void check_quant(Rig& rig) {
  const std::vector<T> x = rig.numbers<T>(64), scales = rig.numbers<T>(32),
                       offsets = rig.numbers<T>(32);
  const auto expected = [&](auto scale, auto offset) {
    std::vector<int8_t> bytes;
    for (uint32_t i = 0; i < x.size(); ++i) {
      const half product = float(half(x[i])) * float(half(scale(i % 32)));
      const half sum = float(product) + float(half(offset(i % 32)));
      bytes.push_back(std::clamp(std::rint(float(sum)), -128.0F, 127.0F));
    }
    return bytes;
  };
  const auto src = rig.tensor(x);
  const auto dst = rig.filled<int8_t>(64);
  AscendQuant<T, false, kFirstSixteen>(dst, src, 1.0F, 0.0F);
  EXPECT_EQ(dst.GetValue(16), -7);
  AscendQuant<T, false, ASCEND_QUANT_DEFAULT_CFG>(dst, src, rig.unwritten<uint8_t>(32), 17.3F, 0.9F,
                                                  64);
  EXPECT_TRUE(holds(dst, expected([](int) { return 17.3F; }, [](int) { return 0.9F; })));
  AscendQuant(dst, src, rig.tensor(scales), T(3), 32, 64);
  EXPECT_TRUE(holds(dst, expected([&](int j) { return scales[j]; }, [](int) { return 3; })));
  AscendQuant(dst, src, rig.tensor(scales), rig.tensor(offsets));
  EXPECT_TRUE(
      holds(dst, expected([&](int j) { return scales[j]; }, [&](int j) { return offsets[j]; })));
}

TEST(AscendQuant, RoundsEveryStepToHalfAndSaturates) {
  on_every_isa(check_quant<half>);
  on_every_isa(check_quant<float>);
}

TEST(AscendDequant, ScalesEachColumnIntoRowsOfWholeBlocks) {
  on_every_isa([](Rig& rig) {
    std::vector<int32_t> sums(32);
    for (int32_t& sum : sums) sum = static_cast<int32_t>(rig.below(4001)) - 2000;
    const std::vector<float> scales = rig.numbers<float>(16);
    std::vector<uint64_t> words;
    for (const float scale : scales) words.push_back(detail::scalar_bits(scale) | 1ULL << 46);
    const auto src = rig.tensor(sums);
    const auto padded = rig.filled<bfloat16_t>(64);
    const auto folded = rig.filled<float>(32), single = rig.filled<float>(32),
               by_scalar = rig.filled<float>(32);
    const auto old = rig.filled<half>(32);
    AscendDequant(padded, src, rig.tensor(scales), rig.unwritten<uint8_t>(32),
                  DequantParams{4, 8, 8});
    AscendDequant(folded, src, rig.tensor(scales), {1, 32, 8});
    AscendDequant<float, float, DeQuantMode::DEQUANT_WITH_MULTI_ROW>(
        single, src, rig.tensor(scales), {1, 32, 8});
    AscendDequant(by_scalar, src, 0.1F, {2, 16, 16});
    AscendDequant(old, src, rig.tensor(words));
    for (uint32_t i = 0; i < 32; ++i) {
      const float product = static_cast<float>(sums[i]) * scales[i % 8];
      EXPECT_EQ(float(padded.GetValue(i / 8 * 16 + i % 8)), float(bfloat16_t(product)));
      EXPECT_EQ(folded.GetValue(i), product);
      EXPECT_EQ(single.GetValue(i), i < 8 ? product : -7);
      EXPECT_EQ(by_scalar.GetValue(i), static_cast<float>(sums[i]) * 0.1F);
      EXPECT_EQ(float(old.GetValue(i)), float(half(static_cast<float>(sums[i]) * scales[i % 16])));
    }
  });
  EXPECT_TRUE(complains(
      [](Rig& b) {
        AscendDequant(b.filled<float>(16), b.filled<int32_t>(16), 1.0F, {2, 6, 6});
      },
      Severity::Error, "n is 6"));
}

template <class Src, class Dst, bool kIsTransposed>
void check_anti_quant(Rig& rig) {
  constexpr uint32_t kK = 64, kN = 64, kGroups = 2;
  const auto src = rig.unwritten<uint8_t>(detail::tensor_bytes<Src>(kK * kN));
  Duplicate(src.template ReinterpretCast<int16_t>(), int16_t{0}, src.GetSize() / 2);
  std::vector<int> values(kK * kN);
  for (uint32_t i = 0; i < values.size(); ++i) {
    values[i] = static_cast<int>(rig.below(16)) - 8;
    src.template ReinterpretCast<Src>().SetValue(i, values[i]);
  }
  const std::vector<Dst> scales = rig.numbers<Dst>(kGroups * kN),
                         offsets = rig.numbers<Dst>(kGroups * kN);
  const auto grouped = rig.unwritten<Dst>(kK * kN), plain = rig.unwritten<Dst>(kK * kN);
  AscendAntiQuant<Src, Dst, kIsTransposed>(grouped, src.template ReinterpretCast<Src>(),
                                           rig.tensor(offsets), rig.tensor(scales),
                                           rig.unwritten<uint8_t>(32), kK, AntiQuantShapeInfo());
  AscendAntiQuant<Src, Dst, kIsTransposed>(plain, src.template ReinterpretCast<Src>(), Dst(2),
                                           Dst(0.5), kK);
  for (uint32_t i = 0; i < values.size(); ++i) {
    const uint32_t at = kIsTransposed ? i / (kK / kGroups) : i / kN / (kK / kGroups) * kN + i % kN;
    const float sum = values[i] + float(offsets[at]);
    const float rounded = std::is_same_v<Dst, half> ? float(half(sum)) : sum;
    ASSERT_EQ(float(grouped.GetValue(i)), float(Dst(rounded * float(scales[at])))) << i;
    ASSERT_EQ(float(plain.GetValue(i)), (values[i] + 2) * 0.5F);
  }
}

TEST(AscendAntiQuant, AddsTheOffsetAndThenScalesByGroupsAlongK) {
  on_every_isa(check_anti_quant<int8_t, half, false>);
  on_every_isa(check_anti_quant<int8_t, bfloat16_t, true>);
  on_every_isa(check_anti_quant<int4b_t, half, true>);
}

// A tensor of matrices, each `rows` x `columns`, in NZ or not. value(matrix, row, column) fills it.
template <class Value>
std::vector<int16_t> laid_out(bool nz, uint32_t matrices, uint32_t rows, uint32_t columns,
                              Value value) {
  const uint32_t height = nz ? AlignUp(rows, 16) : rows,
                 width = nz ? AlignUp(columns, 16) : columns;
  std::vector<int16_t> all(matrices * height * width);
  for (uint32_t i = 0; i < matrices * rows * columns; ++i) {
    const uint32_t matrix = i / columns / rows, row = i / columns % rows, column = i % columns;
    all[matrix * height * width + (nz ? (column / 16 * height + row) * 16 + column % 16
                                      : row * width + column)] = value(matrix, row, column);
  }
  return all;
}

TEST(ConfusionTranspose, MovesHeadsAndPositionsBetweenAllItsLayouts) {
  on_every_isa([](Rig& rig) {
    constexpr uint32_t kB = 2, kN = 3, kS = 5, kD = 20;
    const auto label = [](uint32_t b, uint32_t n, uint32_t s, uint32_t d) {
      return 1 + ((b * kN + n) * kS + s) * kD + d;
    };
    const auto bnsd = [&](bool nz) {
      return laid_out(nz, kB * kN, kS, kD,
                      [&](int m, int s, int d) { return label(m / kN, m % kN, s, d); });
    };
    const auto bsnd = [&](bool nz) {
      return laid_out(nz, kB * kS, kN, kD,
                      [&](int m, int n, int d) { return label(m / kS, n, m % kS, d); });
    };
    const auto bsh = [&](bool nz) {
      return laid_out(nz, kB, kS, kN * kD,
                      [&](int b, int s, int h) { return label(b, h / kD, s, h % kD); });
    };
    const std::vector<int16_t> moves[][2] = {
        {bnsd(true), bsnd(false)},
        {bnsd(true), bsnd(true)},
        {bsh(true), bnsd(true)},
        {bsh(true), bnsd(false)},
        {bnsd(true), bsh(false)},
        {bnsd(true), bsh(true)},
        {laid_out(false, 1, 16, 32, [](int, int h, int w) { return h * 32 + w; }),
         laid_out(false, 1, 32, 16, [](int, int w, int h) { return h * 32 + w; })}};
    for (uint32_t type = 1; type <= 7; ++type) {
      ConfusionTransposeTiling tiling;
      GetConfusionTransposeTilingInfo(type == 7 ? ge::Shape({16, 32}) : ge::Shape({kB, kN, kS, kD}),
                                      0, 2, type, tiling);
      const auto& [from, to] = moves[type - 1];
      const auto dst = rig.unwritten<int16_t>(to.size());
      ConfusionTranspose(dst, rig.tensor(from), static_cast<TransposeType>(type), tiling);
      EXPECT_TRUE(holds(dst, to)) << "type " << type;
    }
  });
  ConfusionTransposeTiling tiling;
  EXPECT_THROW(GetConfusionTransposeOnlyTilingInfo(ge::Shape({16, 24}), 0, 2, tiling), InputError);
}

}  // namespace
}  // namespace hostcore::testing
