#include <gtest/gtest.h>

#include <random>

#include "hostcore/ceil_tiling.h"
#include "hostcore/elementwise_tiling.h"
#include "hostcore/input_error.h"

namespace hostcore {
namespace {

const TilingChoice kWorkedExample{.cores = 4, .ub_bytes = 768, .buffers = 1};

TEST(Tiling, MatchesTheWorkedExample) {
  const Tiling tiling = plan_add(660, 2, kWorkedExample).tiling;
  EXPECT_EQ(tiling.data, (TilingData{160, 176, 2, 2, 128, 32, 48, 2}));
  EXPECT_EQ(tiling.block_dim, 4U);
  // 660 halves fill 42 blocks, and 42 = 4 * 10 + 2.
  EXPECT_EQ(share_of(tiling.data, 2).offset, 352U);
  EXPECT_EQ(share_of(tiling.data, 3).offset, 512U);
}

TEST(Tiling, UsesOneCoreAndNoTileForNoElements) {
  const Tiling tiling = plan_add(0, 4).tiling;
  EXPECT_EQ(tiling.block_dim, 1U);
  EXPECT_EQ(share_of(tiling.data, 0).tiles, 0U);
}

TEST(Tiling, LeavesTheTop8KiBOfUbAlone) {
  // 184 KiB is 5888 blocks; six buffers get 981 each.
  EXPECT_EQ(plan_add(1 << 20, 2).tiling.data.tileDataNum, 981U * 16);
}

TEST(Tiling, SharesCoverTheTensorOnceAndTilesFitUb) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 5000; ++round) {
    TilingRequest request{.elements = random() >> (30 + random() % 34),
                          .cores = static_cast<std::uint32_t>(8 + random() % 64),
                          .buffers = static_cast<std::uint32_t>(1 + random() % 2),
                          .scratch_bytes = static_cast<std::uint32_t>(random() % 4096),
                          .reserved_bytes = static_cast<std::uint32_t>(random() % 4096)};
    if (round % 2 == 0) request.cores = 1 + request.cores % 8, request.elements >>= 3;
    request.ub_bytes = static_cast<std::uint32_t>(16384 + random() % 200000);
    std::uint64_t element_bytes = 0;
    std::uint32_t narrowest = 8;
    for (std::size_t streams = 1 + random() % 6; streams > 0; --streams) {
      request.stream_bytes.push_back(1U << random() % 4);
      element_bytes += request.stream_bytes.back();
      narrowest = std::min(narrowest, request.stream_bytes.back());
    }
    const Tiling tiling = tile_elementwise(request);
    const std::uint64_t block = 32 / narrowest;
    const std::uint64_t tile = tiling.data.tileDataNum;
    const std::uint64_t room = request.ub_bytes - request.scratch_bytes - request.reserved_bytes;
    ASSERT_EQ(tile % block, 0U);
    ASSERT_LE(tile * element_bytes * request.buffers, room);
    ASSERT_GT((tile + block) * element_bytes * request.buffers, room);
    ASSERT_LE(tiling.block_dim, request.cores);
    std::uint64_t covered = 0;
    for (std::uint32_t core = 0; core < tiling.block_dim && request.elements != 0; ++core) {
      const Share share = share_of(tiling.data, core);
      ASSERT_EQ(share.offset, covered);
      ASSERT_TRUE(share.last_tile > 0 && share.last_tile <= tile && share.last_tile % block == 0);
      covered += (share.tiles - 1) * tile + share.last_tile;
    }
    ASSERT_EQ(covered, (request.elements + block - 1) / block * block);
  }
}

TEST(Tiling, RefusesWhatCannotWork) {
  EXPECT_THROW(plan_add(100, 2, {.ub_bytes = 191}), InputError);
  EXPECT_THROW(plan_add(100, 2, {.ub_bytes = 200000}), InputError);
  EXPECT_THROW(plan_add(100, 2, {.tile_elements = 17}), InputError);
  EXPECT_THROW(plan_add(100, 2, {.tile_elements = 1U << 31}), InputError);
  EXPECT_THROW(plan_add(100, 2, {.cores = 0}), InputError);
  EXPECT_THROW(plan_add(100, 2, {.buffers = 3}), InputError);
  EXPECT_THROW(plan_add(100, 3), InputError);
  EXPECT_THROW(plan_add(std::uint64_t{1} << 32, 2, {.cores = 1}), InputError);
  EXPECT_THROW(plan_add(100, 2, {.chip = &find_chip("310P"), .tail = Tail::Exact}), InputError);
  EXPECT_THROW(plan_ceil(100, 2, {.chip = &find_chip("310B")}), InputError);
  EXPECT_THROW(plan_ceil(100, 2, {.scratch_bytes = 256}), InputError);
}

std::pair<std::uint32_t, std::uint32_t> min_and_max(std::vector<std::int64_t> shape,
                                                    std::uint32_t type_size) {
  std::pair<std::uint32_t, std::uint32_t> range;
  AscendC::GetCeilMaxMinTmpSize(AscendC::TensorShape(std::move(shape)), type_size, false,
                                range.second, range.first);
  return range;
}

TEST(CeilScratch, MatchesTheDocumentedSizes) {
  EXPECT_EQ(min_and_max({128, 128}, 4), std::pair(256U, 65536U));
  EXPECT_EQ(min_and_max({128, 128}, 2), std::pair(512U, 65536U));
  EXPECT_EQ(min_and_max({512}, 2), std::pair(512U, 2048U));
  std::uint32_t live = 9, extra = 9;
  AscendC::GetCeilTmpBufferFactorSize(2, live, extra);
  EXPECT_EQ(std::pair(live, extra), std::pair(2U, 0U));
}

TEST(CeilScratch, IsNoneOnThe950) {
  const TilingChipScope scope(find_chip("950"));
  EXPECT_EQ(min_and_max({512}, 2), std::pair(0U, 0U));
}

TEST(CeilScratch, IsPlannedBothWays) {
  EXPECT_EQ(plan_scratch(1000, {512, 2048}), 1000U);
  EXPECT_EQ(plan_scratch(9000, {512, 2048}), 2048U);
  EXPECT_EQ(plan_scratch(100, {512, 2048}), 512U);
  const ScratchFactor calls[] = {{2, 0}, {0, 0}, {3, 1024}};
  EXPECT_EQ(elements_per_call(4096, 2, calls), 512U);
  EXPECT_EQ(elements_per_call(64, 2, calls), 128U);
  EXPECT_EQ(elements_per_call(64, 2, {calls + 1, 1}), UINT32_MAX);
}

TEST(CeilScratch, FitsUbBesideTheTiles) {
  for (std::uint32_t ub = 640; ub <= 196608; ub += 997) {
    for (const std::uint32_t size : {2, 4}) {
      const ElementwisePlan plan = plan_ceil(1 << 20, size, {.ub_bytes = ub});
      ASSERT_LE(4 * plan.tiling.data.tileDataNum * size + plan.scratch_bytes, ub);
      ASSERT_GE(plan.scratch_bytes, 1024 / size);
    }
  }
}

TEST(Chips, AreFoundHoweverTheyAreSpelled) {
  for (const char* name : {"Ascend910B3", "ascend910b3", "910B3", " ASCEND 910B3"})
    EXPECT_EQ(find_chip(name).vector_cores, 40U) << name;
  EXPECT_EQ(find_chip("A3").npu_arch(), 2201);
  EXPECT_EQ(find_chip("Ascend310P3").ub_bytes, 262144U);
  EXPECT_EQ(find_chip("Ascend950PR_9599").vector_cores, 72U);
  EXPECT_THROW(find_chip("910C7"), InputError);
  EXPECT_THROW(find_chip(""), InputError);
}

TEST(Chips, CanBeMadeUp) {
  const Chip& chip = find_chip("custom:base=310P,cores=4,ub=768");
  EXPECT_EQ(chip.arch, Arch::Ascend310P);
  EXPECT_EQ(chip.vector_cores, 4U);
  EXPECT_EQ(chip.usable_ub_bytes(), 768U);
  EXPECT_EQ(find_chip("custom").vector_cores, 48U);
  for (const char* bad :
       {"custom:ub=-5", "custom:cores=0", "custom:colour=1", "custom:ub=64,reserved=64"})
    EXPECT_THROW(find_chip(bad), InputError) << bad;
}

}  // namespace
}  // namespace hostcore
