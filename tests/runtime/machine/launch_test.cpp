#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>

#include <atomic>
#include <cfenv>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "hostcore/elementwise.h"
#include "support/kernel_test.h"

// How cores are started, and how they wait for each other.
namespace hostcore::testing {
namespace {

using namespace AscendC;

// A pointer that nobody declared keeps a launch from staying on the calling thread.
LaunchResult spread(std::uint32_t block_dim, std::uint32_t threads, const TestKernel& kernel) {
  const void* const unknown[] = {&block_dim};
  return detail::run_launch(
      {.block_dim = block_dim, .options = {.threads = threads}},
      [](const void* test) { static_cast<const TestKernel*>(test)->call(); }, &kernel, unknown,
      kernel.code);
}

TEST(Launch, RunsBlocksInOrderOnOneThread) {
  std::vector<int> order;
  ASSERT_TRUE(succeeded(spread(
      5, 1, [&] { order.push_back(static_cast<int>(GetBlockIdx() * 10 + GetBlockNum())); })));
  EXPECT_EQ(order, (std::vector<int>{5, 15, 25, 35, 45}));
}

TEST(Launch, RunsEachOf65535BlocksOnceAndRefusesMore) {
  std::vector<int> runs(65535);
  ASSERT_TRUE(succeeded(spread(65535, 0, [&] { ++runs[GetBlockIdx()]; })));
  EXPECT_EQ(runs, std::vector<int>(65535, 1));
  EXPECT_TRUE(faulted(spread(65536, 0, [] {}), FaultId::ParameterRange, "blockDim"));
  EXPECT_TRUE(faulted(spread(0, 0, [] {}), FaultId::ParameterRange, "blockDim"));
}

TEST(Launch, ReportsTheLowestFaultingCore) {
  for (int round = 0; round < 50; ++round) {
    const LaunchResult result = spread(48, 0, [] {
      if (GetBlockIdx() >= 7) LocalTensor<float>().GetValue(0);
    });
    ASSERT_TRUE(faulted(result, FaultId::BufferProtocol, "core 7 (48 launched)"));
  }
}

TEST(Launch, IsSafeFromManyThreadsAndInsideTbbWork) {
  std::atomic<int> right = 0;
  const auto work = [&](int seed) {
    const std::vector<float> x(100000, static_cast<float>(seed));
    std::vector<float> z(x.size());
    const bool ok = add(x.data(), x.data(), z.data(), x.size(), {.cores = 48}).ok() &&
                    spread(6, 0, [] { SyncAll(); }).ok();
    right += ok && z.front() == 2 * x[0] && z.back() == 2 * x[0] ? 1 : 0;
  };
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) threads.emplace_back([&] { tbb::parallel_for(0, 16, work); });
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(right, 64);
}

TEST(Launch, KeepsToTheApplicationsTbbLimitEvenWhenCoresWait) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, 1);
  std::atomic<int> at_work = 0;
  ASSERT_TRUE(succeeded(spread(16, 8, [&] {
    for (int round = 0; round < 3; ++round) {
      EXPECT_EQ(++at_work, 1);
      std::this_thread::yield();
      --at_work;
      SyncAll();
    }
  })));
}

TEST(Launch, IgnoresAndKeepsTheCallersRoundingMode) {
  const float x[1] = {1};
  const float y[1] = {0x1p-30F};
  float z[1];
  std::fesetround(FE_UPWARD);
  const bool ok = add(x, y, z, 1).ok();
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_TRUE(ok && z[0] == 1);
}

TEST(Launch, StartsTheCoresThatTheKernelDeclares) {
  std::string seen;
  ASSERT_TRUE(succeeded(spread(2, 1, [&] {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    seen += (ASCEND_IS_AIC ? "C" : "V") + std::to_string(GetBlockIdx()) +
            std::to_string(GetSubBlockIdx()) + std::to_string(GetTaskRation()) +
            std::to_string(GetBlockNum()) + " ";
  })));
  EXPECT_EQ(seen, "C0012 V0022 V1122 C1012 V2022 V3122 ");
}

class OnThreads : public ::testing::TestWithParam<std::uint32_t> {};
INSTANTIATE_TEST_SUITE_P(Waits, OnThreads, ::testing::Values(1, 2));

TEST_P(OnThreads, SyncAllLetsNoCoreAhead) {
  std::atomic<int> arrived = 0;
  EXPECT_TRUE(succeeded(spread(48, GetParam(), [&] {
    for (int round = 1; round <= 3; ++round) {
      ++arrived;
      SyncAll();
      EXPECT_EQ(arrived, 48 * round);
      SyncAll();
    }
  })));
}

TEST_P(OnThreads, IbSetPassesATokenAgainstTheStartingOrder) {
  const GmArray<std::int32_t> slots(48 * 8);
  std::vector<int> order;
  ASSERT_TRUE(succeeded(spread(48, GetParam(), [&] {
    TPipe pipe;
    const auto ub = make_local<std::int32_t>(pipe, 8);
    const auto block = static_cast<int>(GetBlockIdx());
    if (block != 47) IBWait(slots.tensor(), ub, block + 1, 0);
    order.push_back(block);
    IBSet(slots.tensor(), ub, block, 0);
  })));
  EXPECT_TRUE(order.size() == 48 && std::is_sorted(order.rbegin(), order.rend()));
}

TEST_P(OnThreads, ACubeCoreWaitsForBothOfItsVectorCores) {
  std::atomic<int> steps[3] = {};
  EXPECT_TRUE(succeeded(spread(3, GetParam(), [&] {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    for (int round = 0; round < 5; ++round) {
      if ASCEND_IS_AIC {
        CrossCoreWaitFlag(1);
        EXPECT_EQ(steps[GetBlockIdx()], 2 * round + 2);
        CrossCoreSetFlag<2, PIPE_FIX>(2);
      } else {
        ++steps[GetBlockIdx() / 2];
        CrossCoreSetFlag<2, PIPE_MTE3>(1);
        CrossCoreWaitFlag(2);
      }
    }
  })));
}

TEST(Launch, RunsWhatComesBeforeTheKernelsTypeOnceOnEachCore) {
  int runs = 0;
  const auto kernel = [&] {
    ++runs;
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
  };
  EXPECT_TRUE(succeeded(launch({.block_dim = 2, .options = {.threads = 1}}, kernel)));
  EXPECT_EQ(runs, 6);
}

[[gnu::noinline]] void declare_mix_for_a_wide_key() {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
  KERNEL_TASK_TYPE(10000000000000000001U, KERNEL_TYPE_MIX_AIC_1_1);
}

TEST(Launch, ATypeThatItCannotForeseeIsAFaultUnlessItIsGiven) {
  int runs = 0;
  const auto kernel = [&] {
    ++runs;
    declare_mix_for_a_wide_key();
  };
  Launch description{.tiling_key = 10000000000000000001U, .options = {.threads = 1}};
  EXPECT_TRUE(faulted(launch(description, kernel), FaultId::Unsupported, "give the launch"));
  EXPECT_EQ(runs, 1);
  EXPECT_TRUE(succeeded(launch(description, declare_mix_for_a_wide_key)));
  description.type = KernelType::Mix1To1;
  EXPECT_TRUE(succeeded(launch(description, kernel)));
  EXPECT_EQ(runs, 3);
}

TEST_P(OnThreads, ADeadlockListsWhoWaitsForWhat) {
  const LaunchResult result = spread(8, GetParam(), [] {
    if (GetBlockIdx() == 5) CrossCoreWaitFlag(3);
    if (GetBlockIdx() != 2) SyncAll();
  });
  EXPECT_TRUE(faulted(result, FaultId::Deadlock, "core 0-1, 3-4, 6-7: waits in SyncAll"));
  EXPECT_TRUE(faulted(result, FaultId::Deadlock, "core 5: waits for cross-core flag 3"));
}

TEST_P(OnThreads, AFaultEndsTheWaitsOfOtherCores) {
  EXPECT_TRUE(faulted(spread(48, GetParam(),
                             [] {
                               if (GetBlockIdx() == 40) LocalTensor<float>().GetValue(0);
                               SyncAll();
                             }),
                      FaultId::BufferProtocol));
}

// Polling is a data race by design, so it runs on one thread, where turns order it.
TEST(Polling, GivesWayToTheCoreThatSetsTheFlag) {
  const GmArray<std::int32_t> flags(16 * 32);
  for (const Mode mode : {Mode::Exact, Mode::Fast}) {
    std::fill_n(flags.data(), flags.size(), 0);
    ASSERT_TRUE(succeeded(run_kernel(
        [&] {
          TPipe pipe;
          const auto ub = make_local<std::int32_t>(pipe, 32);
          const auto theirs = flags.tensor()[(GetBlockIdx() + 1) % 16 * 32];
          std::int32_t value = GetBlockIdx() == 15 ? 100 : 0;
          while (value == 0) {
            if (GetBlockIdx() % 2 == 0) DataCopy(ub, theirs, 32);
            value = GetBlockIdx() % 2 == 0 ? ub.GetValue(0) : theirs.GetValue(0);
          }
          flags.tensor().SetValue(GetBlockIdx() * 32, value + 1);
        },
        {.mode = mode, .threads = 1}, 16)));
    EXPECT_EQ(flags[0], 116);
  }
}

TEST(Polling, GivesWayWhenItReadsFlagsThatAreFarApart) {
  constexpr std::uint32_t kWords = 2048;
  const GmArray<std::int32_t> flags(kWords);
  EXPECT_TRUE(succeeded(spread(2, 1, [&] {
    if (GetBlockIdx() == 1) return flags.tensor().SetValue(kWords - 1, 1);
    TPipe pipe;
    const auto ub = make_local<std::int32_t>(pipe, kWords);
    while (ub.GetValue(kWords - 1) == 0) DataCopy(ub, flags.tensor(), kWords);
  })));
}

TEST(Polling, AWideFlagFreesTheInputsThatFastModeReadsInPlace) {
  for (const bool is_last_result : {false, true}) {
    const GmArray<std::int32_t> input(std::vector<std::int32_t>(64, 7));
    const GmArray<std::int32_t> flag(64);
    std::int32_t seen = 0;
    ASSERT_TRUE(succeeded(run_kernel(
        [&] {
          TPipe pipe;
          TBuf<TPosition::VECOUT> out;
          pipe.InitBuffer(out, 256);
          const auto x = make_local<std::int32_t>(pipe, 64);
          const auto ones = out.Get<std::int32_t>();
          Duplicate(ones, 0, 64);
          DataCopy(x, input.tensor(), 64);
          Adds(ones, ones, 1, 64);
          if (!is_last_result) ones.GetValue(0);
          DataCopy(flag.tensor(), ones, 64);
          input[0] = -1;  // as a core on another thread now may
          seen = x.GetValue(0);
        },
        {.mode = Mode::Fast})));
    EXPECT_EQ(seen, 7);
  }
}

// Each loop takes a hundred turns, far more than a stuck core is given.
TEST(Polling, ALongLoopOverOneValueIsNoDeadlockWhereverItsCounterIs) {
  static constexpr std::int32_t kRounds = 400'000;
  const GmArray<std::int32_t> one(std::vector<std::int32_t>{1});
  const GmArray<std::int32_t> counters(32);
  EXPECT_TRUE(succeeded(spread(1, 1, [&] {
    const auto step = one.tensor();
    for (std::int32_t i = 0; i < kRounds;) i += step.GetValue(0);
    static volatile std::int32_t in_global;
    for (in_global = 0; in_global < kRounds;) {
      step.GetValue(0);
      in_global = in_global + 1;
    }
    TPipe pipe;
    const auto in_ub = make_local<std::int32_t>(pipe, 8);
    while (in_ub.GetValue(0) < kRounds) {
      step.GetValue(0);
      Adds(in_ub, in_ub, 1, 8);
    }
    for (const std::int64_t end = GetSystemCycle() + 5'000'000; GetSystemCycle() < end;)
      step.GetValue(0);
  })));
  EXPECT_TRUE(succeeded(spread(2, 1, [&] {
    const auto in_gm = counters.tensor()[GetBlockIdx() * 16];
    while (in_gm.GetValue(0) < kRounds) in_gm.SetValue(0, in_gm.GetValue(0) + 1);
  })));
}

TEST(Polling, ACoreMayWorkForLongWhileTheOthersPoll) {
  const GmArray<std::int32_t> words(64);
  EXPECT_TRUE(succeeded(spread(3, 1, [&] {
    const auto gm = words.tensor();
    while (GetBlockIdx() != 2 && gm.GetValue(0) == 0) {
    }
    if (GetBlockIdx() != 2) return;
    for (int i = 0; i < 200'000; ++i) gm.GetValue(16);
    gm.SetValue(0, 1);
  })));
}

// Each core sets its flag again on every round of its wait.
LaunchResult meet(std::uint32_t cores, std::uint32_t flags_awaited) {
  const GmArray<std::int32_t> flags(16 * flags_awaited);
  return spread(cores, 1, [&] {
    const auto gm = flags.tensor();
    for (std::uint32_t arrived = 0; arrived < flags_awaited;) {
      gm.SetValue(16 * GetBlockIdx(), 1);
      arrived = 0;
      for (std::uint32_t i = 0; i < flags_awaited; ++i) arrived += gm.GetValue(16 * i);
    }
  });
}

TEST(Polling, ABarrierThatRewritesItsFlagEndsOrIsADeadlock) {
  EXPECT_TRUE(succeeded(meet(8, 8)));
  EXPECT_TRUE(faulted(meet(3, 4), FaultId::Deadlock, "core 0-2: polls GM"));
}

TEST(Polling, APollThatNobodyAnswersIsADeadlock) {
  const GmArray<std::int32_t> flag(1);
  for (const Mode mode : {Mode::Exact, Mode::Check}) {
    EXPECT_TRUE(faulted(run_kernel(
                            [&] {
                              while (GetBlockIdx() < 4 && flag.tensor().GetValue(0) == 0) {
                              }
                              SyncAll();
                            },
                            {.mode = mode}, 6),
                        FaultId::Deadlock, "core 0-3: polls GM"));
  }
}

}  // namespace
}  // namespace hostcore::testing
