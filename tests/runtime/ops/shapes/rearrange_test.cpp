#include <numeric>

#include "runtime/ops/shapes/rig.h"

namespace hostcore::testing {
namespace {

using namespace AscendC;

template <class T>
std::vector<T> counting(uint32_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{1});
  return values;
}

template <class T>
void check_indexed_moves(Rig& rig) {
  constexpr uint32_t kLanes = 256 / sizeof(T);
  for (uint32_t round = 0; round < 24; ++round, rig.reset()) {
    const bool scatters = round % 4 == 3;
    const bool counted = round % 3 == 0;
    const Rig::Mask mask = rig.mask(kLanes);
    const uint32_t repeats = 1 + rig.below(4);
    const uint32_t count = counted ? 1 + rig.below(repeats * kLanes) : repeats * kLanes;
    const uint32_t stride = counted ? 8 : 8 + rig.below(2);
    const uint32_t base = rig.below(10);
    std::vector<T> table = counting<T>(310);
    std::vector<T> lanes = rig.numbers<T>(5 * kLanes, true);
    std::vector<uint32_t> offsets(count);
    for (uint32_t& offset : offsets) offset = rig.below(300) * sizeof(T);
    const Tensor<T> t = rig.tensor(table);
    const Tensor<T> l = rig.tensor(lanes);
    const Tensor<uint32_t> o = rig.tensor(offsets);
    for (uint32_t i = 0; i < count; ++i) {
      if (!counted && !mask.has(i % kLanes)) continue;
      T& lane = lanes[i / kLanes * stride * kLanes / 8 + i % kLanes];
      T& entry = table[base + offsets[i] / sizeof(T)];
      scatters ? entry = lane : lane = entry;
    }
    const uint32_t at = base * sizeof(T);
    if (scatters && counted) Scatter(t, l, o, at, count);
    if (scatters && !counted) Scatter(t, l, o, at, mask.argument(), repeats, stride);
    if (!scatters && counted) Gather(l, t, o, at, count);
    if (!scatters && !counted) Gather<T>(l, t, o, at, mask.argument(), repeats, stride);
    ASSERT_TRUE(holds(l, lanes)) << "round " << round;
    ASSERT_TRUE(holds(t, table)) << "round " << round;
  }
}

TEST(Gather, AndScatterMatchAScalarModel) {
  on_every_isa(check_indexed_moves<int16_t>, &find_chip("950"));
  on_every_isa(check_indexed_moves<int32_t>, &find_chip("310P"));
}

TEST(Gather, IsBoundedByUbAndNotByItsTensor) {
  EXPECT_TRUE(succeeded(on_rig([](Rig& rig) {
    const Tensor<uint32_t> before = rig.filled<uint32_t>(8, 5);
    const Tensor<uint32_t> src = rig.filled<uint32_t>(8, 6);
    const Tensor<uint32_t> offsets = rig.tensor<uint32_t>({-4U, 0, 36, 32});
    Gather(offsets, src, offsets, 0, 3);
    EXPECT_TRUE(holds<uint32_t>(offsets, {before.GetValue(7), 6, 0, 32}));
  })));
  EXPECT_TRUE(faulted(
      on_rig([](Rig& b) {
        Gather(b.filled<float>(8), b.filled<float>(8), b.tensor<uint32_t>({0, 1 << 20}), 0, 2);
      }),
      FaultId::LocalBounds, "offset 1 is 1048576"));
  EXPECT_TRUE(
      faulted(on_rig([](Rig& b) {
                Gather(b.filled<float>(8), b.filled<float>(8), b.tensor<uint32_t>({0, 1}), 0, 2);
              }),
              FaultId::Alignment, "offsets count bytes"));
}

template <class T>
void check_block_moves(Rig& rig) {
  constexpr uint32_t kBlock = 32 / sizeof(T);
  for (uint32_t round = 0; round < 16; ++round, rig.reset()) {
    const bool gathers = round % 2 == 0;
    const uint32_t repeats = 1 + rig.below(4);
    const uint32_t block_stride = round < 4 ? 1 : gathers + rig.below(3);
    const uint32_t stride = round < 4 ? 8 : rig.below(26);
    const std::vector<T> x = counting<T>(10 * kBlock);
    std::vector<uint32_t> offsets(8 * repeats);
    std::vector<T> expected(128 * kBlock, -7);
    const Tensor<T> dst = rig.tensor(expected);
    for (uint32_t i = 0; i < 8 * repeats; ++i) {
      offsets[i] = rig.below(10) * 32;
      T* block = &expected[(i / 8 * stride + i % 8 * std::max(block_stride, 1U)) * kBlock];
      for (uint32_t j = 0; j < kBlock; ++j) block[j] = x[gathers ? offsets[i] / sizeof(T) + j : i];
    }
    if (gathers) Gatherb(dst, rig.tensor(x), rig.tensor(offsets), repeats, {block_stride, stride});
    if (!gathers) Brcb(dst, rig.tensor(x), repeats, {block_stride, stride});
    ASSERT_TRUE(holds(dst, expected)) << "round " << round;
  }
}

TEST(Brcb, AndGatherbFillWholeBlocksAtAnyStrides) {
  on_every_isa(check_block_moves<int16_t>);
  on_every_isa(check_block_moves<int32_t>);
}

template <class T>
void check_gather_mask(Rig& rig) {
  constexpr uint32_t kBlock = 32 / sizeof(T);
  constexpr uint32_t kBits = sizeof(T) * 8;
  for (uint32_t round = 0; round < 48; ++round, rig.reset()) {
    const uint32_t fixed = round % 12 < 8 ? round % 12 : 0;
    const bool counted = rig.below(2) == 0;
    const uint32_t given = 1 + rig.below(200);
    const bool dense = round < 24;
    const GatherMaskParams params{dense ? 1 : rig.below(3), 1 + rig.below(3),
                                  dense ? 8 : rig.below(12), rig.below(2)};
    const std::vector<T> x = counting<T>(80 * kBlock);
    std::vector<T> bits(64);
    for (T& word : bits) word = rig.below(UINT32_MAX);
    std::vector<T> expected;
    for (uint32_t r = 0; r < params.repeatTimes; ++r) {
      for (uint32_t i = 0; i < (counted ? given : 8 * kBlock); ++i) {
        const bool keeps =
            fixed == 0
                ? (bits[r * params.src1RepeatStride * kBlock + i / kBits] >> i % kBits & 1) != 0
            : fixed <= 2 ? i % 2 == fixed - 1
                         : fixed == 7 || i % 4 == fixed - 3;
        const uint32_t block = r * params.src0RepeatStride + i / kBlock * params.src0BlockStride;
        if (keeps) expected.push_back(x[block * kBlock + i % kBlock]);
      }
    }
    const Tensor<T> dst = rig.filled<T>(expected.size() + 1, 0);
    uint64_t kept = 0;
    if (fixed == 0) GatherMask(dst, rig.tensor(x), rig.tensor(bits), counted, given, params, kept);
    if (fixed != 0) GatherMask<T>(dst, rig.tensor(x), fixed, counted, given, params, kept);
    EXPECT_EQ(kept, expected.size());
    EXPECT_EQ(GetGatherMaskRemainCount(), static_cast<int64_t>(kept));
    expected.push_back(0);
    ASSERT_TRUE(holds(dst, expected)) << "round " << round;
  }
}

TEST(GatherMask, PacksWhatAScalarModelKeeps) {
  on_every_isa(check_gather_mask<uint16_t>);
  on_every_isa(check_gather_mask<uint32_t>);
}

template <class T>
void check_transposes(Rig& rig) {
  constexpr uint32_t kBlock = 32 / sizeof(T);
  const std::vector<T> x = counting<T>(2 * 19 * 35);
  const Tensor<T> src = rig.tensor(x);
  const Tensor<T> dst = rig.filled<T>(x.size(), 0);
  const Tensor<uint8_t> tmp = rig.unwritten<uint8_t>(32);
  std::vector<T> expected(x.size());
  for (uint32_t i = 0; i < x.size(); ++i)
    expected[i / 665 * 665 + i % 35 * 19 + i % 665 / 35] = x[i];
  Transpose(dst, src, tmp, {2, 19, 5, 7, TransposeType::TRANSPOSE_NCHW2NHWC});
  EXPECT_TRUE(holds(dst, expected));
  Transpose(dst, dst, tmp, {2, 19, 5, 7, TransposeType::TRANSPOSE_NHWC2NCHW});
  EXPECT_TRUE(holds(dst, x));

  // Two repeats by tensors, then a lone one by addresses, which its strides move on.
  Tensor<T> to[16];
  Tensor<T> from[16];
  uint64_t to_addresses[16];
  uint64_t from_addresses[16];
  for (const uint32_t repeats : {2, 1}) {
    expected.assign(32 * kBlock, 0);
    const Tensor<T> out = rig.tensor(expected);
    for (uint32_t i = 0; i < 16; ++i) {
      to[i] = out[i * kBlock];
      from[i] = src[2 * i * kBlock];
      to_addresses[i] = reinterpret_cast<uint64_t>(to[i].GetPhyAddr());
      from_addresses[i] = reinterpret_cast<uint64_t>(from[i].GetPhyAddr());
      for (uint32_t r = 2 - repeats; r < 2; ++r) {
        for (uint32_t j = 0; j < std::min(kBlock, 16U); ++j) {
          const uint32_t at = sizeof(T) == 1 ? j * 32 + 16 + i : j * 16 + i;
          expected[r * 16 * kBlock + at] = x[(2 * i + r) * kBlock + j];
        }
      }
    }
    if (repeats == 2) TransDataTo5HD(to, from, {true, false, 2, 16, 1});
    if (repeats == 1) TransDataTo5HD<T>(to_addresses, from_addresses, {true, false, 1, 16, 1});
    EXPECT_TRUE(holds(out, expected));
  }
  if (sizeof(T) != 2) return;
  expected.resize(256);
  for (uint32_t i = 0; i < 256; ++i) expected[i] = x[i % 16 * 16 + i / 16];
  Transpose(src, src);
  EXPECT_TRUE(holds(src, expected));
}

TEST(Transpose, SwapsRowsAndColumnsAtEveryWidth) {
  on_every_isa(check_transposes<uint8_t>);
  on_every_isa(check_transposes<uint16_t>);
  on_every_isa(check_transposes<uint32_t>);
}

template <class T>
std::vector<uint32_t> stable_order(const std::vector<T>& x, uint32_t group, bool largest = true) {
  std::vector<uint32_t> order(x.size());
  std::iota(order.begin(), order.end(), 0);
  for (auto at = order.begin(); at != order.end(); at += group) {
    std::stable_sort(at, at + group,
                     [&](uint32_t a, uint32_t b) { return largest ? x[a] > x[b] : x[a] < x[b]; });
  }
  return order;
}

template <class T>
std::vector<T> pick(const std::vector<T>& x, const std::vector<uint32_t>& order) {
  std::vector<T> picked;
  for (const uint32_t i : order) picked.push_back(x[i]);
  return picked;
}

template <class T>
void check_sorts(Rig& rig) {
  const std::vector<T> x = rig.numbers<T>(256, true);
  const Tensor<T> src = rig.tensor(x);
  const Tensor<uint32_t> indices = rig.tensor(stable_order(x, 1));
  const Tensor<T> a = rig.unwritten<T>(GetSortLen<T>(256));
  const Tensor<T> b = rig.unwritten<T>(GetSortLen<T>(256));
  const Tensor<T> values = rig.unwritten<T>(256);
  const Tensor<uint32_t> order = rig.unwritten<uint32_t>(256);
  const bool pairs = GetSortLen<T>(1) != 8;
  const uint32_t repeats = pairs ? 8 : 16;
  const auto expect_runs_of = [&](uint32_t length, const Tensor<T>& records) {
    Extract(values, order, records, repeats);
    EXPECT_TRUE(holds(order, stable_order(x, length)));
    EXPECT_TRUE(holds(values, pick(x, stable_order(x, length))));
  };
  Tensor<T> concat;
  Concat(concat, src, rig.filled<T>(GetSortLen<T>(256)), 16);
  Sort<T, true>(a, concat, indices, b, repeats);
  expect_runs_of(256, a);

  const uint16_t run = 256 / repeats;
  const uint16_t lengths[] = {run, run, run, run};
  const MrgSortSrcList lists(a, a[GetSortOffset<T>(run)], a[GetSortOffset<T>(2 * run)],
                             a[GetSortOffset<T>(3 * run)]);
  if (pairs) {
    Sort32(a, src, indices, 8);
    EXPECT_EQ(a.template ReinterpretCast<uint32_t>().GetValue(3), stable_order(x, 32)[1]);
    MrgSort(b, lists, {lengths, false, 15, 2});
  } else {
    Sort<T, false>(a, concat, indices, b, 16);
    MrgSort4(b, lists, MrgSort4Info({16, 16, 16, 16}, false, 15, 4));
  }
  expect_runs_of(run, a);
  expect_runs_of(4 * run, b);
}

TEST(Sort, IsDescendingAndStableInBothFormats) {
  for (const auto body : {check_sorts<float>, check_sorts<half>}) {
    on_every_isa(body);
    EXPECT_TRUE(succeeded(on_rig(body, {.chip = &find_chip("310P")})));
  }
}

TEST(Sort, AMergeCanStopWhenOneListEnds) {
  on_every_isa([](Rig& rig) {
    const Tensor<float> a = rig.tensor<float>({9, 0, 5, 0, 1, 0});
    const Tensor<float> b = rig.tensor<float>({7, 1, 5, 1});
    const Tensor<float> dst = rig.filled<float>(10);
    const uint16_t lengths[] = {3, 2, 9, 9};
    uint32_t taken[4] = {};
    MrgSort<float, true>(dst, {a, b, {}, {}}, lengths, taken, 3, 1);
    EXPECT_TRUE(holds<float>(dst, {9, 0, 7, 1, 5, 0, 5, 1, -7}));
    uint16_t again[4];
    GetMrgSortResult(again[0], again[1], again[2], again[3]);
    EXPECT_EQ(std::vector<uint32_t>(taken, taken + 4), (std::vector<uint32_t>{2, 2, 0, 0}));
    EXPECT_TRUE(std::equal(taken, taken + 4, again));
  });
}

TEST(Sort, ProposalsCarryTheirOtherFields) {
  on_every_isa([](Rig& rig) {
    const std::vector<half> scores = rig.numbers<half>(32, true);
    const std::vector<half> labels = rig.numbers<half>(32);
    const Tensor<half> proposals = rig.unwritten<half>(256);
    const Tensor<half> sorted = rig.unwritten<half>(256);
    ProposalConcat(proposals, rig.tensor(scores), 2, 4);
    ProposalConcat(proposals, rig.tensor(labels), 2, 5);
    RpSort16(sorted, proposals, 2);
    ProposalExtract(proposals, sorted, 2, 5);
    EXPECT_TRUE(holds(proposals, pick(labels, stable_order(scores, 16))));
  });
}

TEST(TopK, PadsLongRowsResultsAndPacksShortOnes) {
  on_every_isa([](Rig& rig) {
    std::vector<half> x(64, 99);
    const std::vector<half> first{3, 8, -1, 8, 5};
    const std::vector<half> second{0, -2, 4, 1, -2};
    std::copy(first.begin(), first.end(), x.begin());
    std::copy(second.begin(), second.end(), x.begin() + 32);
    const Tensor<half> src = rig.tensor(x);
    const Tensor<half> values = rig.filled<half>(32);
    const Tensor<int32_t> indices = rig.filled<int32_t>(16);
    const Tensor<int32_t> labels = rig.tensor(counting<int32_t>(64));
    const Tensor<bool> finish = rig.filled<bool>(2, 0);
    finish.SetValue(1, true);
    TopK(values, indices, src, {}, {}, 3, {}, {2, 32, 5});
    EXPECT_TRUE(holds<half>(values, {8, 8, 5, -7}) && holds<half>(values[16], {4, 1, 0}));
    EXPECT_TRUE(holds<int32_t>(indices, {1, 3, 4, -7, -7, -7, -7, -7, 2, 3, 0}));
    TopK<half, true, true>(values, indices, src, labels, finish, 3, {}, {2, 32, 5});
    EXPECT_TRUE(holds<int32_t>(indices, {2, 4, 5, -7, -7, -7, -7, -7, 5, 5, 5}));
    TopK<half, true, false, false, TopKMode::TOPK_NSMALL>(values, indices, src, labels, finish, 2,
                                                          {}, {2, 32, 5}, false);
    EXPECT_TRUE(holds<half>(values, {-1, 3, -2, -2}) && holds<int32_t>(indices, {3, 1, 34, 37}));
  });
}

}  // namespace
}  // namespace hostcore::testing
