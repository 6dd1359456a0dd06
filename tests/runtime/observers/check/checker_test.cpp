#include <atomic>
#include <map>
#include <random>

#include "hostcore/detail/registers.h"
#include "hostcore/elementwise.h"
#include "observers/check/interval_map.h"
#include "runtime/observers/check/bench.h"
#include "sweep/sweep.h"

namespace hostcore::testing {
namespace {

using namespace AscendC;

TEST(IntervalMap, AgreesWithAPlainArray) {
  std::mt19937 random(7);
  check::IntervalMap<int> map;
  std::vector<int> plain(2048);
  for (int round = 0; round < 4000; ++round) {
    const std::size_t begin = random() % plain.size();
    const std::size_t end =
        std::min(plain.size(), begin + random() % (round % 400 == 0 ? 2048 : 5));
    const int value = static_cast<int>(random() % 4);
    value == 0 ? map.erase(begin, end) : map.assign(begin, end, value);
    std::fill(plain.begin() + begin, plain.begin() + end, value);
    if (round % 20 != 0) continue;
    std::vector<int> seen(plain.size());
    map.visit(0, plain.size(), [&](std::uint64_t from, std::uint64_t to, int held) {
      for (; from < to; ++from) seen[from] += held;
    });
    ASSERT_EQ(seen, plain) << round;
    ASSERT_EQ(map.overlaps(round % 2048, round % 2048 + 1), plain[round % 2048] != 0);
  }
}

constexpr std::uint32_t kLoadLine = __LINE__ + 3;
void race_in_a_loop(Bench& k) {
  for (int tile = 0; tile < 10; ++tile) {
    DataCopy(k.a, k.x, 64);
    Abs(k.b, k.a, 64);
    k.drain();
  }
}

TEST(Findings, OneMistakeOnManyCoresAndTilesIsOneFindingThatNamesBothLinesAndTheFix) {
  const LaunchResult result = run_checked(Buffers(), race_in_a_loop, 48);
  ASSERT_EQ(result.findings.size(), 1U) << text_of(result);
  const Fault& fault = result.findings[0];
  EXPECT_EQ(fault.line, kLoadLine + 1);
  EXPECT_EQ(fault.core, 0);
  EXPECT_EQ(fault.occurrences, 480U);
  EXPECT_EQ(fault.cores_affected, 48U);
  EXPECT_TRUE(faulted(result, FaultId::PipeRace, "checker_test.cpp:" + std::to_string(kLoadLine)));
  EXPECT_TRUE(faulted(result, FaultId::PipeRace, "HardEvent::MTE2_V"));
}

TEST(Findings, AnUnconfirmedNoteCanBeSuppressedInEveryMode) {
  const auto guesses = [] { detail::note_guess(detail::Site::here(), "a rule"); };
  for (const Mode mode : {Mode::Exact, Mode::Check}) {
    for (const std::string id : {"unconfirmed", "overlap"}) {
      const CheckOptions check{.suppressions = {id}};
      EXPECT_EQ(run_kernel(guesses, {.mode = mode, .check = &check}).findings.size(),
                id == "unconfirmed" ? 0U : 1U);
    }
  }
}

TEST(Findings, ASuppressionDropsOnlyWhatItNames) {
  const std::string line = std::to_string(kLoadLine + 1);
  const std::pair<std::string, bool> rules[] = {{"pipe-race", true},
                                                {"*:checker_test.cpp", true},
                                                {"pipe-race:checker_test.cpp:" + line, true},
                                                {"pipe-race:checker_test.cpp:1", false},
                                                {"pipe-race:test.cpp", false},
                                                {"core-race", false}};
  for (const auto& [rule, drops] : rules) {
    EXPECT_EQ(run_checked(Buffers(), race_in_a_loop, 1, {.suppressions = {rule}}).ok(), drops)
        << rule;
  }
  EXPECT_TRUE(faulted(run_checked(Buffers(), race_in_a_loop, 1, {.suppressions = {"race"}}),
                      FaultId::ParameterRange, "does not start with a fault id"));
}

TEST(Findings, WarningsFailOnlyOnRequest) {
  const auto kernel = [](Bench&) { SetMaskCount(); };
  EXPECT_TRUE(succeeded(run_checked(Buffers(), kernel)));
  EXPECT_TRUE(faulted(run_checked(Buffers(), kernel, 1, {.fail_on_warnings = true}),
                      FaultId::LeftoverState));
}

TEST(Outputs, UnwrittenBytesAreAWarningUnlessARawPointerWroteThere) {
  for (const bool raw : {false, true}) {
    const Buffers buffers;
    const GmBuffer declared[] = {{buffers.z.data(), kCount * 4, "z", GmRole::Output}};
    const auto kernel = [&](Bench& k) {
      k.load();
      DataCopy(k.z, k.a, kCount - 8);
      if (raw) k.z.GetPhyAddr(0)[kCount - 1] = 1;
    };
    const LaunchResult result = run_checked(buffers, kernel, 1, {}, declared);
    EXPECT_EQ(text_of(result).find("warning: 32 of the 4096 bytes of z") == std::string::npos, raw)
        << text_of(result);
    EXPECT_EQ(result.check->stores_may_be_missing, raw);
  }
}

TEST(Outputs, MayHaveBeenClearedByTheCallerButAWorkspaceNever) {
  for (const GmRole role : {GmRole::Output, GmRole::Workspace}) {
    const Buffers buffers;
    const GmBuffer declared[] = {{buffers.z.data(), kCount * 4, "z", role}};
    const auto kernel = [](Bench& k) {
      k.load();
      SetAtomicAdd<float>();
      DataCopy(k.z, k.a, kCount);
      SetAtomicNone();
      k.drain();
      DataCopy(k.b, k.z, 8);
      k.b.GetValue(0);
    };
    const LaunchResult result = run_checked(buffers, kernel, 1, {}, declared);
    EXPECT_NE(text_of(result).find("nothing had cleared"), std::string::npos);
    EXPECT_EQ(result.ok(), role == GmRole::Output) << text_of(result);
  }
}

TEST(Outputs, ThatMayHaveBeenClearedDoNotExcuseAddingGarbage) {
  const Buffers buffers;
  const GmBuffer declared[] = {{buffers.z.data(), kCount * 4, "z", GmRole::Output}};
  const auto kernel = [](Bench& k) {
    SetAtomicAdd<float>();
    DataCopy(k.z, k.a, kCount);
    SetAtomicNone();
  };
  EXPECT_TRUE(faulted(run_checked(buffers, kernel, 1, {}, declared), FaultId::UndefinedData));
}

TEST(Outputs, EachByteKnowsItsCoreTileAndLine) {
  const Buffers buffers;
  const auto kernel = [](Bench& k) {
    k.load();
    for (std::uint32_t tile = 0; tile < 3; ++tile) DataCopy(k.z[k.core * 32 + tile * 8], k.a, 8);
  };
  const std::uint32_t line = __LINE__ - 2;
  const LaunchResult result = run_checked(buffers, kernel, 2, {.record_stores = true});
  const GmStore* store = result.check->store_at(&buffers.z[32 + 23]);
  ASSERT_NE(store, nullptr);
  EXPECT_EQ(std::tuple(store->core, store->tile, store->line), std::tuple(1, 2U, line));
  EXPECT_EQ(result.check->store_at(&buffers.z[24]), nullptr);
}

TEST(Cores, ThatSpinOnARawPointerLetTheOthersRun) {
  std::atomic<std::uint32_t> arrived = 0;
  const auto kernel = [&](Bench& k) {
    ++arrived;
    while (arrived != 3) {
    }
    k.load();
  };
  EXPECT_EQ(text_of(run_checked(Buffers(), kernel, 3)), "");
}

TEST(Cores, AddFloatsInIndexOrderEvenAfterGivingWay) {
  const Buffers buffers;
  const auto term = [](std::uint32_t core) { return core == 0 ? 0x1p24F : 1.0F; };
  const auto kernel = [&](Bench& k) {
    k.flags.SetValue(k.core * 16, 1);
    Duplicate(k.a, term(k.core), 8);
    k.drain();
    SetAtomicAdd<float>();
    DataCopy(k.z, k.a, 8);
    SetAtomicNone();
  };
  EXPECT_EQ(text_of(run_checked(buffers, kernel, 8)), "");
  // Each 1 is rounded away, unless two of them come before core 0's term.
  EXPECT_EQ(buffers.z[0], 0x1p24F);
}

TEST(Cores, ThatStoreTheSameProductGetOnlyAWarning) {
  const Buffers buffers;
  const auto kernel = [&](auto*) {
    const LocalTensor<half> a(TPosition::A2, 0, 256);
    const LocalTensor<half> b(TPosition::B2, 0, 256);
    const LocalTensor<float> c(TPosition::CO1, 0, 256);
    InitConstValue(a, InitConstValueParams<half>{1, 1, 0, half(1.0F)});
    InitConstValue(b, InitConstValueParams<half>{1, 1, 0, half(1.0F)});
    PipeBarrier<PIPE_ALL>();
    Mmad(c, a, b, MmadParams(16, 16, 16, 0, false, true));
    PipeBarrier<PIPE_ALL>();
    Fixpipe(buffers.z.tensor(), c, FixpipeParamsV220(16, 16, 16, 16, false));
  };
  const LaunchResult result =
      launch({.block_dim = 2, .type = KernelType::CubeOnly, .options = {.mode = Mode::Check}},
             kernel, buffers.z.address());
  ASSERT_EQ(result.findings.size(), 1U) << text_of(result);
  EXPECT_EQ(result.findings[0].id, FaultId::CoreRace);
  EXPECT_EQ(result.findings[0].severity, Severity::Warning);
}

TEST(BuiltIns, AreSilentInEveryTailStrategyEvenWithoutAutoSync) {
  const CheckOptions strict{.auto_sync = false, .dead_stores = true};
  const RunOptions options{.mode = Mode::Check, .check = &strict};
  for (const Tail tail : {Tail::Exact, Tail::Padded, Tail::StepBack}) {
    for (const std::uint32_t count : {1, 15, 16, 17, 660, 4099}) {
      for (const std::uint32_t buffers : {1, 2}) {
        const TilingChoice tiling{
            .cores = 3, .tile_elements = 128, .buffers = buffers, .tail = tail};
        std::vector<Half> x(count, Half(1.5F));
        std::vector<Half> z(count);
        SCOPED_TRACE(std::string(name_of(tail)) + " " + std::to_string(count));
        for (Half* out : {z.data(), x.data()}) {
          EXPECT_EQ(text_of(add(x.data(), x.data(), out, count, tiling, options)), "");
          EXPECT_EQ(text_of(ceil(x.data(), out, count, tiling, options)), "");
        }
      }
    }
  }
}

TEST(Shrinking, FindsTheSmallestShapeAndKeepsOnlyTheOptionsThatMatter) {
  const Fault fault{.id = FaultId::CoreRace, .line = 7};
  const auto run = [&](const tools::Case& one) {
    const tools::Shape shape = one.shapes[0].at(one.lengths).value_or(tools::Shape{0, 0});
    const bool fails =
        shape[0] >= 3 && shape[1] > 1000 && shape[1] % 16 != 0 && one.choice.common.cores;
    // Another finding must not be mistaken for it.
    return tools::CaseOutcome{
        .findings = {fails ? fault : Fault{.id = FaultId::CoreRace, .line = 8}}};
  };
  const tools::Case failing{.shapes = {tools::ShapePattern::of({49, 33333})},
                            .attributes = {{"mode", "a b"}},
                            .choice = {.common = {.cores = 7, .buffers = 1}}};
  EXPECT_EQ(options_of(shrink_case(failing, fault, {}, run)),
            "--shape 3,1001 --attr 'mode=a b' --cores 7");
}

// Numbers the places where a kernel can be broken, and breaks the chosen one.
struct Mutation {
  bool hits(const std::string& place) {
    if (std::ranges::count(places, place) == 0) places.push_back(place);
    return place == chosen;
  }
  template <HardEvent kEvent>
  void order(Bench& k, const std::string& place) {
    if (!hits("sync " + place)) k.order<kEvent>();
  }
  std::uint32_t copy(const std::string& place, std::uint32_t count) {
    return hits("copy " + place) ? count + 8 : count;
  }
  std::uint32_t buffer(const std::string& place, std::uint32_t bytes) {
    return hits("buffer " + place) ? bytes - 32 : bytes;
  }

  std::string chosen;
  std::vector<std::string> places;
};

constexpr std::uint32_t kCores = 4;
constexpr std::uint32_t kTile = 32;
constexpr std::uint32_t kShare = kCount / kCores;

// Double-buffered through queues.
void queued_kernel(Bench& k, Mutation& m) {
  TQue<TPosition::VECIN, 1> in;
  TQue<TPosition::VECOUT, 1> out;
  k.pipe.InitBuffer(in, 2, m.buffer("in", kTile * 4));
  k.pipe.InitBuffer(out, 2, m.buffer("out", kTile * 4));
  for (std::uint32_t at = k.core * kShare; at < (k.core + 1) * kShare; at += kTile) {
    LocalTensor<float> x = in.AllocTensor<float>();
    DataCopy(x, k.x[at], m.copy("in", kTile));
    if (!m.hits("sync in EnQue and DeQue")) {
      if (!m.hits("sync in EnQue")) in.EnQue(x);
      if (!m.hits("sync in DeQue")) x = in.DeQue<float>();
    }
    LocalTensor<float> z = out.AllocTensor<float>();
    Sqrt(z, x, kTile);
    if (!m.hits("sync in FreeTensor")) in.FreeTensor(x);
    if (!m.hits("sync out EnQue and DeQue")) {
      if (!m.hits("sync out EnQue")) out.EnQue(z);
      if (!m.hits("sync out DeQue")) z = out.DeQue<float>();
    }
    DataCopy(k.z[at], z, m.copy("out", kTile));
    if (!m.hits("sync out FreeTensor")) out.FreeTensor(z);
  }
}

// By hand, in two phases with an exchange between cores. Its buffers have room to spare.
void flagged_kernel(Bench& k, Mutation& m) {
  const auto small = make_local<std::uint8_t>(k.pipe, m.buffer("small", kTile * 4));
  const auto half_way = small.ReinterpretCast<float>();
  for (std::uint32_t at = k.core * kShare; at < (k.core + 1) * kShare; at += kTile) {
    DataCopy(k.a, k.x[at], m.copy("in", kTile));
    m.order<HardEvent::MTE2_V>(k, "loaded");
    Sqrt(half_way, k.a, kTile);
    m.order<HardEvent::V_MTE2>(k, "input is free");
    if (!m.hits("sync vector")) PipeBarrier<PIPE_V>();
    Abs(k.b, half_way, kTile);
    m.order<HardEvent::V_MTE3>(k, "computed");
    DataCopy(k.fresh[at], k.b, m.copy("to workspace", kTile));
    m.order<HardEvent::MTE3_V>(k, "output is free");
  }
  if (!m.hits("sync cores")) SyncAll();
  DataCopy(k.a, k.fresh[(k.core ^ 1) * kShare], m.copy("from workspace", kShare));
  m.order<HardEvent::MTE2_S>(k, "scalar read");
  k.a.SetValue(0, k.a.GetValue(1));
  m.order<HardEvent::S_MTE3>(k, "scalar write");
  DataCopy(k.z[k.core * kShare], k.a, m.copy("out", kShare));
}

TEST(Mutants, EveryRemovedSyncLongerCopyAndSmallerBufferIsReported) {
  const CheckOptions options{.auto_sync = false, .fail_on_warnings = true};
  std::size_t mutants = 0;
  for (const auto kernel : {queued_kernel, flagged_kernel}) {
    Mutation original;
    ASSERT_EQ(text_of(run_checked(
                  Buffers(), [&](Bench& k) { kernel(k, original); }, kCores, options)),
              "");
    for (const std::string& place : original.places) {
      Mutation mutation{place};
      EXPECT_FALSE(run_checked(
                       Buffers(), [&](Bench& k) { kernel(k, mutation); }, kCores, options)
                       .ok())
          << place;
      ++mutants;
    }
  }
  EXPECT_EQ(mutants, 25U);
}

// A random stream of loads, vector work, stores and flags, judged by a plain graph search.
TEST(PipeRaces, AreExactlyThoseOfTheHappensBeforeGraph) {
  constexpr pipe_t kPipes[] = {PIPE_MTE2, PIPE_V, PIPE_MTE3};
  struct Node {
    int pipe;
    int to;  // of a flag; -1 for an access
    std::uint32_t begin, end;
  };
  std::mt19937 random(11);
  int racy_programs = 0;
  for (int program = 0; program < 400; ++program) {
    std::vector<Node> nodes;
    for (int i = 0; i < 12; ++i) {
      const std::uint32_t begin = random() % 8;
      nodes.push_back({static_cast<int>(random() % 3),
                       random() % 3 == 0 ? -1 : static_cast<int>(random() % 3), begin,
                       begin + 1 + static_cast<std::uint32_t>(random() % 3)});
    }
    bool racy = false;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      bool waits[3] = {};  // whether each pipe now comes after node i
      for (std::size_t j = i + 1; j < nodes.size() && nodes[i].to < 0; ++j) {
        const Node &first = nodes[i], &next = nodes[j];
        if (next.to >= 0) {
          waits[next.to] |= next.pipe == first.pipe || waits[next.pipe];
        } else if (first.begin < next.end && next.begin < first.end && !waits[next.pipe]) {
          racy |= first.pipe != 2 || next.pipe != 2;
        }
      }
    }
    const auto kernel = [&](Bench& k) {
      k.load();
      std::uint32_t stored = 0;
      for (const Node& node : nodes) {
        const std::uint32_t count = (node.end - node.begin) * 8;
        if (node.to == node.pipe) {
          pipe_barrier(kPipes[node.pipe]);
        } else if (node.to >= 0) {
          set_flag(kPipes[node.pipe], kPipes[node.to], 0);
          wait_flag(kPipes[node.pipe], kPipes[node.to], 0);
        } else if (node.pipe == 0) {
          DataCopy(k.a[node.begin * 8], k.x, count);
        } else if (node.pipe == 1) {
          Duplicate(k.a[node.begin * 8], 1.0F, count);
        } else {
          DataCopy(k.z[32 * stored++], k.a[node.begin * 8], count);
        }
      }
    };
    ASSERT_EQ(!run_checked(Buffers(), kernel, 1, {.auto_sync = false}).ok(), racy) << program;
    racy_programs += racy ? 1 : 0;
  }
  EXPECT_GT(racy_programs, 80);
  EXPECT_LT(racy_programs, 320);
}

}  // namespace
}  // namespace hostcore::testing
