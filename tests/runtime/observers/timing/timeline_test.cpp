#include <algorithm>
#include <filesystem>

#include "hostcore/elementwise.h"
#include "lib/matmul_intf.h"
#include "profile_of.h"

// Expected times are worked out by hand from published figures for the 910B1: 1850 MHz, 48 vector
// cores, 1600 GB/s of GM, and 128 bytes a cycle into one core's UB.
namespace hostcore::testing {
namespace {

using namespace AscendC;

constexpr double kCycleUs = 1 / 1850.0;

Profile profile_of_add(std::uint64_t count, const TilingChoice& tiling,
                       ProfileOptions options = {.skip_arithmetic = true},
                       std::uint32_t threads = 0) {
  const GmArray<half> x(count), y(count), z(count);
  const LaunchResult result =
      add(x.data(), y.data(), z.data(), count, tiling, {.threads = threads, .profile = &options});
  EXPECT_TRUE(succeeded(result));
  return result.profile ? *result.profile : Profile{};
}

// Twenty loads of `rows` rows, 8 KiB apart.
Profile profile_of_loads(std::uint16_t rows, std::uint32_t row_bytes, std::uint32_t offset = 0) {
  const GmArray<std::uint8_t> x(1 << 20);
  return profile_of([&] {
    TPipe pipe;
    const auto tile = make_local<std::uint8_t>(pipe, 128 << 10);
    const DataCopyExtParams shape(rows, row_bytes, rows == 1 ? 0 : 8192 - row_bytes, 0, 0);
    for (int i = 0; i < 20; ++i) DataCopyPad(tile, x.tensor()[offset], shape, {});
  });
}

TEST(Timeline, APipeWaitsForAnotherOnlyWhereTheKernelSaysSo) {
  const GmArray<float> x(8192);
  for (const int order : {0, 1, 2}) {
    const Profile profile = profile_of([&] {
      TPipe pipe;
      const auto a = make_local<float>(pipe, 8192);
      const auto b = make_local<float>(pipe, 8192);
      DataCopy(a, x.tensor(), 8192);
      if (order == 1) {
        SetFlag<HardEvent::MTE2_V>(0);
        WaitFlag<HardEvent::MTE2_V>(0);
      }
      if (order == 2) PipeBarrier<PIPE_ALL>();
      Add(b, b, b, 8192);
    });
    ASSERT_EQ(profile.spans.size(), 2U);
    EXPECT_EQ(profile.spans[1].start_us >= end_of(profile.spans[0]), order != 0) << order;
  }
}

TEST(Timeline, VectorInstructionsTakeTheirRateTimesTheirRepeatsPlusStartUp) {
  using Tensor = const LocalTensor<half>&;
  const std::pair<void (*)(Tensor), int> cycles_per_repeat[] = {
      {[](Tensor t) { Abs(t, t, 12800); }, 1},
      {[](Tensor t) { Add(t, t, t, 12800); }, 2},
      {[](Tensor t) { Exp(t, t, 12800); }, 4},
      // Bank conflicts: blocks 8 apart share two groups, and blocks 16 apart one.
      {[](Tensor t) {
         Abs(t, t[16384], 128, 100, {8, 1, 0, 8});
       },
       4},
      {[](Tensor t) {
         Abs(t, t[16384], 128, 100, {16, 1, 0, 8});
       },
       8},
      {[](Tensor t) {
         Abs(t, t[16384], 128, 100, {17, 1, 0, 8});
       },
       1}};
  for (const auto& entry : cycles_per_repeat) {
    const Profile profile = profile_of([&] {
      TPipe pipe;
      entry.first(make_local<half>(pipe, 32768));
    });
    EXPECT_NEAR(profile.spans.at(0).duration_us / kCycleUs, 100 * entry.second + 35, 0.01);
  }
}

TEST(Timeline, ALongCopyNearsTheCoresCeiling) {
  EXPECT_NEAR(profile_of_loads(1, 128 << 10).spans.back().duration_us, 0.1 + 1024 * kCycleUs, 0.02);
}

TEST(Timeline, RowsCostTheirLinesAndTheirPowersOfTwo) {
  const auto load_us = [](std::uint32_t row_bytes) {
    return us_of(profile_of_loads(128, row_bytes)) / 20;
  };
  EXPECT_NEAR(load_us(32), load_us(512), 0.005);
  // 480 = 256 + 128 + 64 + 32, and such a row was measured to take about 6 ns longer.
  EXPECT_NEAR(load_us(480) - load_us(512), 128 * 0.006, 0.05);
}

TEST(Timeline, LongCopiesHideEachOthersLatency) {
  EXPECT_NEAR((us_of(profile_of_loads(1, 65536)) - us_of(profile_of_loads(1, 32768))) / 20,
              256 * kCycleUs, 0.005);
  EXPECT_NEAR(profile_of_loads(1, 32768).spans.at(5).duration_us, 256 * kCycleUs, 0.01);
}

TEST(Timeline, DoubleBufferingAndMoreCoresPay) {
  const Profile single = profile_of_add(1 << 20, {.cores = 1, .tile_elements = 8192, .buffers = 1});
  const Profile twice = profile_of_add(1 << 20, {.cores = 1, .tile_elements = 8192, .buffers = 2});
  const Profile spread = profile_of_add(1 << 20, {.cores = 8, .tile_elements = 8192, .buffers = 2});
  EXPECT_LT(us_of(twice), 0.9 * us_of(single));
  EXPECT_LT(us_of(spread), us_of(twice) / 4);
  EXPECT_TRUE(advises(single, "one buffer"));
  EXPECT_EQ(twice.bottleneck, "S");
  EXPECT_EQ(profile_of_add(1 << 20, {.cores = 1, .tile_elements = 15360}, {true, true}).bottleneck,
            "MTE2");
  EXPECT_EQ(twice.bytes_read, 4U << 20);
  EXPECT_EQ(twice.bytes_written, 2U << 20);
  EXPECT_EQ(twice.ub_bytes_used, 6 * 16384U);
  EXPECT_EQ(twice.ub_layout.size(), 6U);
}

TEST(Timeline, CoresShareGmOnceTheDataOutgrowsL2) {
  constexpr std::uint64_t kCount = 96 << 20;
  const Profile large = profile_of_add(kCount, {.cores = 48});
  // L2 keeps about a fifth of three times its size.
  EXPECT_NEAR(large.l2_hit_share, 0.2, 0.05);
  EXPECT_GT(us_of(large), 0.8 * 6 * kCount / 1600e3);
  EXPECT_LT(us_of(large), 0.8 * 6 * kCount / 1200e3);
  EXPECT_EQ(large.bottleneck, "GM bandwidth");

  const Profile warm = profile_of_add(kCount / 8, {.cores = 48});
  const Profile cold = profile_of_add(kCount / 8, {.cores = 48}, {true, true});
  EXPECT_EQ(warm.l2_hit_share, 1);
  EXPECT_LT(us_of(warm), 4 * (kCount / 8.0) / 1600e3);
  EXPECT_GT(us_of(cold), 4 * (kCount / 8.0) / 1600e3);
}

TEST(Timeline, OneBlockMoreThanTheCoresTakesASecondRound) {
  const auto kernel = [] {
    TPipe pipe;
    const auto t = make_local<float>(pipe, 16384);
    for (int i = 0; i < 200; ++i) Add(t, t, t, 16384);
  };
  const Profile full = profile_of(kernel, 48, {.skip_arithmetic = true});
  const Profile over = profile_of(kernel, 49, {.skip_arithmetic = true});
  EXPECT_EQ(over.rounds, 2U);
  EXPECT_NEAR(us_of(over) / us_of(full), 2, 0.1);
  EXPECT_NEAR(over.core_balance, 49.0 / 96, 0.01);
}

TEST(Timeline, CoresTakeTurnsToWriteOneLine) {
  const GmArray<float> y(48 * 128);
  const auto write_at = [&](std::uint32_t floats_apart) {
    return profile_of(
        [&] {
          TPipe pipe;
          DataCopy(y.tensor()[GetBlockIdx() * floats_apart], make_local<float>(pipe, 8), 8);
        },
        16);
  };
  EXPECT_GT(us_of(write_at(8)), us_of(write_at(128)) + 0.3);
  EXPECT_TRUE(advises(write_at(8), "take turns"));
}

TEST(Timeline, ACoreWaitsForTheSlowestAtABarrierOrAFlag) {
  for (const bool by_flag : {false, true}) {
    // Each core works while the other waits, so the two times add up.
    const Profile profile = profile_of(
        [&] {
          TPipe pipe;
          const auto t = make_local<float>(pipe, 16384);
          for (int turn = 0; turn < 4; ++turn) {
            for (int i = 0; i < 50 && turn % 2 == GetBlockIdx(); ++i) Add(t, t, t, 16384);
            if (!by_flag) {
              SyncAll();
              continue;
            }
            CrossCoreSetFlag<0, PIPE_V>(3);
            CrossCoreWaitFlag(3);
          }
        },
        2, {.skip_arithmetic = true});
    EXPECT_NEAR(us_of(profile) / (200 * 512 * kCycleUs), 1.1, 0.1) << by_flag;
  }
}

TEST(Timeline, ScalarStoresTakeTurnsAtALineToo) {
  const GmArray<float> y(16 * 128);
  const auto write_at = [&](std::uint32_t floats_apart) {
    return profile_of([&] { y.tensor().SetValue(GetBlockIdx() * floats_apart, 1.0F); }, 16);
  };
  EXPECT_GT(us_of(write_at(16)), us_of(write_at(128)) + 0.1);
}

TEST(Timeline, ASmallTableStaysInTheScalarCache) {
  const GmArray<float> table(64);
  const auto alternate = [&](int floats_apart) {
    return us_of(profile_of([&] {
      for (int i = 0; i < 1000; ++i)
        static_cast<void>(table.tensor().GetValue(i % 2 * floats_apart));
    }));
  };
  EXPECT_LT(alternate(32), alternate(1) + 0.2);
}

TEST(Timeline, AFlushedLineIsFetchedAgain) {
  const GmArray<float> table(64);
  const auto flushing = [&](int offset) {
    return us_of(profile_of([&] {
      for (int i = 0; i < 100; ++i) {
        static_cast<void>(table.tensor().GetValue(0));
        DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(table.tensor()[offset]);
      }
    }));
  };
  EXPECT_NEAR(flushing(0) - flushing(32), 99 * 165 * kCycleUs, 1);
}

TEST(Timeline, AScalarReadOfADequeuedTileWaitsForItsLoad) {
  const GmArray<float> x(8192);
  const Profile profile = profile_of([&] {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 1, 32768);
    const LocalTensor<float> tile = queue.AllocTensor<float>();
    DataCopy(tile, x.tensor(), 8192);
    queue.EnQue(tile);
    LocalTensor<float> loaded = queue.DeQue<float>();
    static_cast<void>(loaded.GetValue(0));
    queue.FreeTensor(loaded);
  });
  ASSERT_EQ(profile.spans.size(), 2U);
  EXPECT_GE(profile.spans[1].start_us, end_of(profile.spans[0]));
}

TEST(Timeline, SlotsAndFlagsWithinABlockCarryTheTime) {
  const GmArray<std::int32_t> workspace(1024);
  // Two cores do 100 Adds each, the second only after the first has told it to.
  for (const int mode : {0, 1, 2}) {
    const auto kernel = [&] {
      TPipe pipe;
      const bool is_first = GetBlockIdx() == 0;
      const auto work = [&] {
        if (g_coreType == AIC) return;
        const auto t = make_local<float>(pipe, 16384);
        for (int i = 0; i < 100; ++i) Add(t, t, t, 16384);
      };
      if (is_first) work();
      if (mode == 0) {
        const auto ub = make_local<std::int32_t>(pipe, 8);
        is_first ? IBSet(workspace.tensor(), ub, 0, 0) : IBWait(workspace.tensor(), ub, 0, 0);
      } else if (mode == 1) {
        CrossCoreSetFlag<1, PIPE_V>(3);
        CrossCoreWaitFlag(3);
      } else {
        // By way of the cube, which hears from both vector cores and answers both.
        if (g_coreType == AIC) CrossCoreWaitFlag(3);
        CrossCoreSetFlag<2, PIPE_V>(g_coreType == AIC ? 4 : 3);
        if (g_coreType == AIV) CrossCoreWaitFlag(4);
      }
      if (GetBlockIdx() == 1) work();
    };
    const ProfileOptions options{.skip_arithmetic = true};
    const LaunchResult result =
        launch({.block_dim = mode == 2 ? 1U : 2U,
                .type = mode == 2 ? KernelType::Mix1To2 : KernelType::VectorOnly,
                .options = {.profile = &options}},
               kernel);
    ASSERT_TRUE(succeeded(result)) << mode;
    EXPECT_NEAR(us_of(*result.profile) / (200 * 512 * kCycleUs), 1.1, 0.1) << mode;
  }
}

TEST(Timeline, ACubeWarmsUpOnceHoweverItsLoadsAreDividedIntoBlocks) {
  const GmArray<half> a(128 * 256);
  // 8 MiB for each of the 24 cubes.
  const auto in_rounds = [&](std::uint32_t rounds) {
    const auto kernel = [&] {
      TPipe pipe;
      TBuf<TPosition::A1> l1;
      pipe.InitBuffer(l1, 65536);
      for (std::uint32_t i = 0; i < 128 / rounds; ++i) {
        DataCopy(l1.Get<half>(), a.tensor(), Nd2NzParams(1, 128, 256, 0, 256, 128, 1, 0));
      }
    };
    const ProfileOptions options{.skip_arithmetic = true};
    const LaunchResult result = launch(
        {.block_dim = 24 * rounds, .type = KernelType::CubeOnly, .options = {.profile = &options}},
        kernel);
    EXPECT_TRUE(succeeded(result));
    return result.profile ? us_of(*result.profile) : -1;
  };
  EXPECT_NEAR(in_rounds(16) - in_rounds(1), 15 * 0.45, 4);
}

TEST(Timeline, ABlocksTwoVectorCoresShareOneCube) {
  constexpr int kDepth = 32768;
  const GmArray<half> a(128 * kDepth), b(kDepth * 256);
  const GmArray<float> c(128 * 256);
  const TCubeTiling tiling{.M = 128,
                           .N = 256,
                           .Ka = kDepth,
                           .Kb = kDepth,
                           .singleCoreM = 128,
                           .singleCoreN = 256,
                           .singleCoreK = kDepth,
                           .baseM = 128,
                           .baseN = 256,
                           .baseK = 64,
                           .depthA1 = 8,
                           .depthB1 = 8,
                           .stepKa = 4,
                           .stepKb = 4,
                           .dbL0A = 2,
                           .dbL0B = 2};
  const auto with_callers = [&](int callers) {
    const auto kernel = [&] {
      using In = MatmulType<TPosition::GM, CubeFormat::ND, half>;
      TPipe pipe;
      Matmul<In, In, MatmulType<TPosition::GM, CubeFormat::ND, float>, In, CFG_MDL> product;
      REGIST_MATMUL_OBJ(&pipe, nullptr, product, &tiling);
      if (GetBlockIdx() >= callers) return;
      product.SetTensorA(a.tensor());
      product.SetTensorB(b.tensor());
      product.IterateAll(c.tensor());
      product.End();
    };
    return profile_of(kernel, 1, {.skip_arithmetic = true, .most_spans = 1000});
  };
  const Profile one = with_callers(1);
  const auto mmad = std::ranges::find(one.spans, "M", &Span::pipe);
  ASSERT_NE(mmad, one.spans.end());
  EXPECT_NEAR(mmad->duration_us / kCycleUs, 8 * 16 * 4, 40);
  // The second caller adds its 512 steps of 512 cycles, and finds A and B in L2.
  EXPECT_NEAR((us_of(with_callers(2)) - us_of(one)) / (512 * 512 * kCycleUs), 1, 0.15);
}

TEST(Timeline, ASmallCeilScratchCostsPasses) {
  constexpr std::uint64_t kCount = 1 << 18;
  const GmArray<half> x(kCount), y(kCount);
  const ProfileOptions options{.skip_arithmetic = true};
  const auto with_scratch = [&](std::uint32_t bytes) {
    return *ceil(x.data(), y.data(), kCount,
                 {.cores = 1, .tile_elements = 8192, .scratch_bytes = bytes}, {.profile = &options})
                .profile;
  };
  EXPECT_GT(us_of(with_scratch(512)), 5 * us_of(with_scratch(32768)));
  EXPECT_TRUE(advises(with_scratch(512), "more scratch"));
}

TEST(Timeline, ThreadsAddressesAndSkippedArithmeticDoNotChangeTheProfile) {
  for (const std::uint32_t cores : {7, 48, 100}) {
    const TilingChoice tiling{.cores = cores, .tile_elements = 1040};
    const Profile one = profile_of_add(300'007, tiling, {}, 1);
    const GmArray<half> moves_the_next_ones(1 << 20);
    const Profile many = profile_of_add(300'007, tiling, {.skip_arithmetic = true}, 4);
    EXPECT_EQ(one.npu_estimate_us, many.npu_estimate_us);
    EXPECT_EQ(to_string(one), to_string(many));
  }
}

TEST(Timeline, ThePartsAndTheLinesAccountForTheWholeTime) {
  for (const std::uint32_t cores : {1, 8, 100}) {
    const Profile profile =
        profile_of_add(1 << 20, {.cores = cores, .tile_elements = 2048, .buffers = 1});
    double parts = 0;
    double lines = 0;
    for (const TimePart& part : profile.parts) parts += part.us;
    for (const LineTime& line : profile.lines) lines += line.us;
    const auto launch = std::ranges::find(profile.parts, "launch", &TimePart::cause);
    EXPECT_NEAR(parts, us_of(profile), 1e-6);
    EXPECT_NEAR(lines + launch->us, us_of(profile), 1e-6);
    EXPECT_LT(profile.npu_low_us, us_of(profile));
    EXPECT_GT(profile.npu_high_us, us_of(profile));
  }
}

TEST(Timeline, AGapNamesItsQueueOrFlagAndABufferItsVariable) {
  const GmArray<float> x(8192);
  const Profile profile = profile_of([&] {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> rowQueue;
    pipe.InitBuffer(rowQueue, 1, 32768);
    LocalTensor<float> tile = rowQueue.AllocTensor<float>();
    DataCopy(tile, x.tensor(), 8192);
    rowQueue.EnQue(tile);
    tile = rowQueue.DeQue<float>();
    Abs(tile, tile, 8192);
    SetFlag<HardEvent::V_MTE3>(2);
    WaitFlag<HardEvent::V_MTE3>(2);
    DataCopy(x.tensor(), tile, 8192);
    rowQueue.FreeTensor(tile);
  });
  ASSERT_EQ(profile.spans.size(), 3U);
  EXPECT_TRUE(profile.spans[2].waited_for.starts_with("flag V_MTE3 2"))
      << profile.spans[2].waited_for;
  if (!std::filesystem::exists(__FILE__)) GTEST_SKIP() << "names need the source";
  EXPECT_TRUE(profile.spans[1].waited_for.starts_with("queue rowQueue: MTE2 to fill"));
  EXPECT_EQ(profile.ub_layout.at(0).name, "rowQueue");
}

TEST(Timeline, TheRangeIsWiderWhereTheCostIsAGuess) {
  const auto width_of = [](void (*work)(const LocalTensor<float>&)) {
    const Profile profile = profile_of(
        [&] {
          TPipe pipe;
          const auto t = make_local<float>(pipe, 16384);
          for (int i = 0; i < 100; ++i) work(t);
        },
        1, {.skip_arithmetic = true});
    return profile.npu_high_us / profile.npu_low_us;
  };
  EXPECT_GT(width_of([](const auto& t) { Erf(t[8192], t, 8192); }),
            1.5 * width_of([](const auto& t) { Add(t, t, t, 8192); }));
}

TEST(Timeline, TransposesPayForListsThatMeetInOneBankGroup) {
  const auto with_pitch = [](std::uint32_t blocks) {
    return profile_of([&] {
             TPipe pipe;
             const auto t = make_local<half>(pipe, 32768);
             LocalTensor<half> from[16], to[16];
             for (std::uint32_t i = 0; i < 16; ++i) {
               from[i] = t[i * blocks * 16];
               to[i] = t[16384 + i * 16];
             }
             TransDataTo5HD(to, from, TransDataTo5HDParams(false, false, 16, 16, 1));
           })
               .spans.at(0)
               .duration_us /
           kCycleUs;
  };
  EXPECT_NEAR(with_pitch(16) - with_pitch(17), 16 * (16 - 4), 0.01);
}

TEST(Timeline, SpansAreKeptOnlyOnRequestAndUpToALimit) {
  const TilingChoice tiling{.cores = 2, .tile_elements = 1024};
  EXPECT_TRUE(profile_of_add(102400, tiling).spans.empty());
  const Profile profile = profile_of_add(102400, tiling, {.most_spans = 100});
  EXPECT_EQ(profile.instructions, 400U);
  EXPECT_EQ(profile.spans.size(), 100U);
  EXPECT_EQ(profile.spans_dropped, 300U);
}

TEST(Timeline, AChipWithoutDataGetsCountsAndNoTime) {
  const Profile profile = profile_of_add(4096, {.chip = &find_chip("310P")});
  EXPECT_FALSE(profile.npu_estimate_us);
  EXPECT_EQ(profile.bytes_read, 16384U);
  EXPECT_TRUE(advises(profile, "no timing data"));
  EXPECT_TRUE(has_timing_data(find_chip("custom:base=910B4,cores=4")));
  EXPECT_TRUE(has_timing_data(find_chip("A3")));
  EXPECT_TRUE(has_timing_data(find_chip("950")));
  EXPECT_FALSE(has_timing_data(find_chip("custom:base=310P")));
}

TEST(Timeline, ReadingASkippedResultIsReported) {
  const GmArray<float> x(8), y(8);
  const auto reads = [&](const GmArray<float>& from) {
    const auto kernel = [&] {
      TPipe pipe;
      DataCopy(y.tensor(), make_local<float>(pipe, 8), 8);
      static_cast<void>(from.tensor().GetValue(0));
    };
    return profile_of(kernel, 1, {.skip_arithmetic = true}).read_skipped_data;
  };
  EXPECT_FALSE(reads(x));
  EXPECT_TRUE(reads(y));
}

TEST(Timeline, ALaunchThatFaultsHasNoProfile) {
  const ProfileOptions options;
  const LaunchResult result =
      run_kernel([] { WaitFlag<HardEvent::MTE2_V>(0); }, {.profile = &options});
  EXPECT_TRUE(faulted(result, FaultId::Deadlock));
  EXPECT_EQ(result.profile, nullptr);
}

}  // namespace
}  // namespace hostcore::testing
