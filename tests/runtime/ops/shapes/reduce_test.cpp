#include "runtime/ops/shapes/rig.h"

namespace hostcore::testing {
namespace {

using namespace AscendC;

template <class T>
constexpr uint32_t kLanes = 256 / sizeof(T);

template <class T>
T tree_sum(std::vector<T> nodes) {
  while (nodes.size() > 1) {
    std::vector<T> parents;
    for (size_t i = 0; i < nodes.size(); i += 2) {
      parents.push_back(i + 1 < nodes.size() ? nodes[i] + nodes[i + 1] : nodes[i]);
    }
    nodes = parents;
  }
  return nodes[0];
}

template <class T>
T index_bits(uint32_t index) {
  return detail::from_scalar_bits<T>(index);
}

// Scores with ties and no negative zero, which the model below would not tell from zero.
template <class T>
std::vector<T> scores(Rig& rig, uint32_t count) {
  std::vector<T> values = rig.numbers<T>(count, true);
  for (T& value : values) value = value + T(0);
  return values;
}

template <class T>
void check_reductions_within_repeats(Rig& rig) {
  constexpr uint32_t kBlock = kLanes<T> / 8;
  for (uint32_t round = 0; round < 64; ++round, rig.reset()) {
    const uint32_t api = round % 8;
    const bool sums = api < 4;
    const bool largest = api % 2 == 0;
    const uint32_t group = api == 0 ? 2 : api == 1 || api >= 6 ? kBlock : kLanes<T>;
    const uint32_t order = api == 4 || api == 5 ? round / 8 % 4 : 2;
    const Rig::Mask mask = rig.mask(kLanes<T>);
    const uint32_t repeats = 1 + rig.below(round < 8 ? 70 : 10);
    const uint32_t dst_stride = rig.below(3);
    const uint32_t block_stride = rig.below(2) == 0 ? 1 : rig.below(3);
    const uint32_t stride = rig.below(12);
    const uint32_t size = (repeats * stride + 16) * kBlock;
    const std::vector<T> x = sums ? rig.numbers<T>(size) : scores<T>(rig, size);
    const uint32_t slots = order == 2 ? 1 : order == 3 ? 4 / sizeof(T) : 2;
    const uint32_t pitch = dst_stride * kLanes<T> / group * slots;
    std::vector<T> expected(repeats * pitch + kLanes<T>, -7);
    const Tensor<T> dst = rig.tensor(expected);
    const Tensor<T> src = rig.tensor(x);

    for (uint32_t r = 0; r < repeats; ++r) {
      for (uint32_t first = 0; first < kLanes<T>; first += group) {
        std::vector<T> lanes(group, 0);
        int best = -1;
        for (uint32_t i = 0; i < group; ++i) {
          const uint32_t lane = first + i;
          if (!mask.has(lane)) continue;
          lanes[i] = x[(r * stride + lane / kBlock * block_stride) * kBlock + lane % kBlock];
          if (best < 0 || (largest ? lanes[i] > lanes[best] : lanes[i] < lanes[best])) best = i;
        }
        if (best < 0) continue;
        T* out = &expected[r * pitch + first / group];
        if (order == 3) std::memcpy(static_cast<void*>(out), &best, 4);
        if (order != 3) out[order == 1] = sums ? tree_sum(lanes) : lanes[best];
        if (order < 2) out[order == 0] = index_bits<T>(best);
      }
    }

    const auto m = mask.argument();
    const auto by = static_cast<ReduceOrder>(order);
    if (api == 0) PairReduceSum(dst, src, repeats, m, dst_stride, block_stride, stride);
    if (api == 1) BlockReduceSum(dst, src, repeats, m, dst_stride, block_stride, stride);
    if (api == 2) WholeReduceSum<T>(dst, src, m, repeats, dst_stride, block_stride, stride);
    if (api == 3) RepeatReduceSum(dst, src, repeats, m, 0, block_stride, dst_stride, stride);
    if (api == 4) WholeReduceMax(dst, src, m, repeats, dst_stride, block_stride, stride, by);
    if (api == 5) WholeReduceMin(dst, src, m, repeats, dst_stride, block_stride, stride, by);
    if (api == 6) BlockReduceMax(dst, src, repeats, m, dst_stride, block_stride, stride);
    if (api == 7) BlockReduceMin(dst, src, repeats, m, dst_stride, block_stride, stride);
    ASSERT_TRUE(holds(dst, expected)) << "round " << round;
  }
}

TEST(Reduce, WithinRepeatsMatchesAScalarModelOverMasksAndStrides) {
  on_every_isa(check_reductions_within_repeats<float>);
  on_every_isa(check_reductions_within_repeats<half>);
}

template <class T>
void check_reductions_to_one(Rig& rig) {
  for (uint32_t round = 0; round < 24; ++round, rig.reset()) {
    const bool counted = round % 2 == 0;
    const Rig::Mask mask = rig.mask(kLanes<T>);
    const uint32_t count = 1 + rig.below(round < 4 ? 9000 : round < 16 ? 700 : 40);
    const uint32_t repeats =
        counted ? (count - 1) / kLanes<T> + 1 : 1 + rig.below(round < 4 ? 300 : 9);
    const uint32_t stride = counted ? 8 : rig.below(round < 4 ? 3 : 12);
    const uint32_t pitch = stride * kLanes<T> / 8;
    const std::vector<T> x = rig.numbers<T>(counted ? count : repeats * pitch + kLanes<T>);
    std::vector<T> sums;
    int most = -1;
    int least = -1;
    for (uint32_t r = 0; r < repeats; ++r) {
      std::vector<T> lanes(kLanes<T>, 0);
      for (uint32_t i = 0, at = r * pitch; i < kLanes<T>; ++i, ++at) {
        if (counted ? at >= count : !mask.has(i)) continue;
        lanes[i] = x[at];
        if (most < 0 || x[at] > x[most]) most = at;
        if (least < 0 || x[at] < x[least]) least = at;
      }
      const T sum = tree_sum(lanes);
      counted&& r != 0 ? static_cast<void>(sums[0] += sum) : sums.push_back(sum);
    }

    const Tensor<T> src = rig.tensor(x);
    const Tensor<T> dst = rig.filled<T>(8);
    const Tensor<T> work = rig.unwritten<T>(1024);
    if (counted) {
      ReduceSum(dst, src, work, count);
      ReduceMax<T>(dst[2], src, work, count, true);
      ReduceMin(dst[4], src, work, count, true);
      ReduceMax(dst[6], src, work, count);
    } else {
      ReduceSum<T>(dst, src, work, mask.argument(), repeats, stride);
      ReduceMax(dst[2], src, work, mask.argument(), repeats, stride, true);
      ReduceMin(dst[4], src, work, mask.argument(), repeats, stride, true);
      ReduceMax(dst[6], src, work, mask.argument(), repeats, stride);
    }
    ASSERT_TRUE(holds<T>(dst, {tree_sum(sums), -7, x[most], index_bits<T>(most), x[least],
                               index_bits<T>(least), x[most], -7}))
        << "round " << round;
    EXPECT_EQ(float{GetAccVal<T>()}, float{tree_sum(sums)});
  }
}

TEST(Reduce, CountFormAddsRepeatsInSequenceAndRepeatFormByTree) {
  on_every_isa(check_reductions_to_one<float>);
  on_every_isa(check_reductions_to_one<half>);
}

TEST(Reduce, OlderChipsAddRepeatsByTreeInTheCountFormToo) {
  // In sequence each 1 is lost against 2^24; the tree adds the last two to each other first.
  static float sum = 0;
  const auto body = [](Rig& rig) {
    std::vector<float> x(256, 0);
    x[0] = 0x1p24F;
    x[128] = x[192] = 1;
    const Tensor<float> src = rig.tensor(x);
    ReduceSum(src, src, src, 256);
    sum = src.GetValue(0);
  };
  ASSERT_TRUE(succeeded(on_rig(body)));
  EXPECT_EQ(sum, 0x1p24F);
  ASSERT_TRUE(succeeded(on_rig(body, {.chip = &find_chip("310P")})));
  EXPECT_EQ(sum, 0x1p24F + 2);
}

TEST(Reduce, HalfSumsStopAt65504AsInTheManualButKeepAnInfiniteInput) {
  on_every_isa([](Rig& rig) {
    const Tensor<half> dst = rig.filled<half>(16);
    WholeReduceSum(dst, rig.tensor<half>({60000, 60000, -30000, 100}), 4, 1, 1, 1, 8);
    ReduceSum(dst[1], rig.filled<half>(512, 300), dst, 512);
    ReduceSum(dst[2], rig.tensor<half>({1, -INFINITY, 2}), dst, 3);
    EXPECT_TRUE(holds<half>(dst, {35584, 65504, -INFINITY}));
  });
}

TEST(Reduce, FloatSumsOverflowToInfinityUnlessTheLaunchSaturates) {
  static float sum = 0;
  const auto body = [](Rig& rig) {
    const Tensor<float> src = rig.tensor<float>({3e38F, 3e38F});
    ReduceSum(src, src, src, 2);
    sum = src.GetValue(0);
  };
  ASSERT_TRUE(succeeded(on_rig(body)));
  EXPECT_EQ(sum, INFINITY);
  ASSERT_TRUE(succeeded(on_rig(body, {.saturate = true})));
  EXPECT_EQ(sum, 0x1.FFFFFEp127F);
}

template <class T>
void check_special_extremes(Rig& rig) {
  const T nan = NAN;
  const Tensor<T> dst = rig.filled<T>(8);
  const auto expect = [&](const std::vector<T>& x, T max, uint32_t max_at, T min, uint32_t min_at) {
    const Tensor<T> src = rig.tensor(x);
    ReduceMax(dst, src, dst, x.size(), true);
    ReduceMin(dst[2], src, dst, x.size(), true);
    WholeReduceMax(dst[4], src, x.size(), 1, 1, 1, 8);
    WholeReduceMin(dst[6], src, x.size(), 1, 1, 1, 8);
    const T i = index_bits<T>(max_at);
    const T j = index_bits<T>(min_at);
    EXPECT_TRUE(holds<T>(dst, {max, i, min, j, max, i, min, j}));
  };
  std::vector<T> x(64, -3);
  x[40] = -2;
  x[9] = -INFINITY;
  expect(x, -2, 40, -INFINITY, 9);
  x[50] = -nan;
  expect(x, nan, 50, nan, 50);
  x[20] = nan;
  expect(x, nan, 20, nan, 20);
  expect({-0.0F, 0.0F}, 0.0F, 0, -0.0F, 0);
  expect({-INFINITY, -INFINITY}, -INFINITY, 0, -INFINITY, 0);
}

TEST(Reduce, TheFirstNanWinsAndTiesGiveTheLowestIndex) {
  on_every_isa(check_special_extremes<float>);
  on_every_isa(check_special_extremes<half>);
}

TEST(Reduce, CounterModeDerivesTheRepeatsFromTheCount) {
  on_every_isa([](Rig& rig) {
    const Tensor<float> src = rig.filled<float>(136, 1);
    const Tensor<float> dst = rig.filled<float>(24);
    src.SetValue(70, 5);
    SetMaskCount();
    SetVectorMask<float, MaskMode::COUNTER>(131);
    WholeReduceSum<float, false>(dst, src, MASK_PLACEHOLDER, 1, 1, 1, 8);
    EXPECT_TRUE(holds<float>(dst, {64, 68, 3, -7}));
    WholeReduceMax<float, false>(dst, src, MASK_PLACEHOLDER, 1, 1, 1, 8);
    float value = 0;
    float index = 0;
    GetReduceMaxMinCount(value, index);
    EXPECT_EQ(value, 5);
    EXPECT_EQ(detail::scalar_bits(index), 70U);
    ReduceSum<float, false>(dst, src, dst, 1);
    EXPECT_EQ(get_acc_val(), 0x43070000);  // 135
    BlockReduceSum(dst, src, 1, 131, 1, 1, 8);
    EXPECT_TRUE(holds<float>(dst[16], {3, -7}));
    SetMaskNorm();
    ResetMask();
  });
}

TEST(Reduce, MistakesAreFaultsThatNameTheCall) {
  EXPECT_TRUE(faulted(on_rig([](Rig& b) {
                        const Tensor<float> x = b.filled<float>(64);
                        ReduceSum(x, x, x, 50000);
                      }),
                      FaultId::LocalBounds, "ReduceSum's src"));
  EXPECT_TRUE(faulted(on_rig([](Rig& b) {
                        const Tensor<float> x = b.filled<float>(64);
                        ReduceMax(x, x, x, -1);
                      }),
                      FaultId::ParameterRange, "count is -1"));
  EXPECT_TRUE(faulted(on_rig([](Rig& b) {
                        const Tensor<float> x = b.filled<float>(64);
                        BlockReduceSum(x[1], x, 1, 64, 1, 1, 8);
                      }),
                      FaultId::Alignment, "BlockReduceSum's dst"));
  EXPECT_TRUE(faulted(on_rig([](Rig& b) {
                        const Tensor<int32_t> x = b.filled<int32_t>(64);
                        ReduceSum(x, x, x, 64);
                      }),
                      FaultId::Unsupported, "ReduceSum for int32"));
}

TEST(Reduce, TheCheckerSeesWrappedRepeatsAndUndefinedLanes) {
  EXPECT_TRUE(faulted(on_rig(
                          [](Rig& b) {
                            const Tensor<float> x = b.filled<float>(64);
                            WholeReduceSum(x, x, 64, 256, 0, 1, 0);
                          },
                          {.mode = Mode::Check}),
                      FaultId::ParameterRange, "256"));
  EXPECT_TRUE(faulted(on_rig(
                          [](Rig& b) {
                            const Tensor<float> x = b.unwritten<float>(8);
                            x.SetValue(0, 1);
                            ReduceSum(x, x, x, 2);
                            x.GetValue(0);
                          },
                          {.mode = Mode::Check}),
                      FaultId::UndefinedData));
}

TEST(ReduceAxis, RowsAndColumnsLeaveOutTheirPadding) {
  on_every_isa([](Rig& rig) {
    const uint32_t shape[] = {3, 2};
    std::vector<float> x(24, 100);
    x[0] = 1, x[1] = 2, x[8] = 3, x[9] = -4, x[16] = 5, x[17] = 6;
    const Tensor<float> src = rig.tensor(x);
    const Tensor<float> dst = rig.filled<float>(8);
    const Tensor<uint8_t> tmp = rig.unwritten<uint8_t>(32);
    using Pattern::Reduce::AR;
    using Pattern::Reduce::RA;
    ReduceSum<float, RA>(dst, src, tmp, shape, true);
    EXPECT_TRUE(holds<float>(dst, {9, 4, -7}));
    ReduceMin<float, RA>(dst, src, shape, true);
    EXPECT_TRUE(holds<float>(dst, {1, -4}));
    ReduceProd<float, RA>(dst, src, shape, true);
    EXPECT_TRUE(holds<float>(dst, {15, -48}));
    ReduceSum<float, AR>(dst, src, shape, true);
    EXPECT_TRUE(holds<float>(dst, {3, -1, 11, -7}));
    ReduceMax<float, AR>(dst, src, tmp, shape, false);
    EXPECT_TRUE(holds<float>(dst, {2, 100, 100}));
    ReduceMean<float, AR>(dst, src, shape, true);
    EXPECT_TRUE(holds<float>(dst, {1.5, -0.5, 5.5}));
    Sum(dst, src, {3, 8, 2});
    EXPECT_TRUE(holds<float>(dst, {3, -1, 11}));

    const Tensor<half> large = rig.filled<half>(16, 60000);
    Mean<half, float>(large, large, tmp, {1, 16, 16});
    EXPECT_TRUE(holds<half>(large, {60000}));

    const Tensor<uint8_t> flags = rig.tensor<uint8_t>({0, 0, 0, 1, 1, 1});
    ReduceAny<uint8_t, AR>(tmp, flags, shape, false);
    EXPECT_TRUE(holds<uint8_t>(tmp, {0, 1, 1}));
    ReduceAll<uint8_t, AR>(tmp, flags, shape, false);
    EXPECT_TRUE(holds<uint8_t>(tmp, {0, 0, 1}));
  });
}

}  // namespace
}  // namespace hostcore::testing
