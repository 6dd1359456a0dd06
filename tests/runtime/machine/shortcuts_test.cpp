#include <numeric>
#include <random>

#include "support/kernel_test.h"
#include "support/shortcuts.h"

// Chains, views and GetValue's plain moves must change no result.
namespace hostcore::testing {
namespace {

using namespace AscendC;

constexpr std::uint32_t kLength = 8192;

std::vector<float> ramp(std::size_t count, float first) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

// Does each step twice: with the API, and element by element on vectors of its own.
class MirroredProgram {
 public:
  explicit MirroredProgram(unsigned seed) : random_(seed) {}

  void run() {
    enter_confined();
    TPipe pipe;
    for (auto& buffer : buffers_) buffer = make_local<float>(pipe, kLength);
    for (int i = 0; i < 40; ++i) {
      constexpr std::uint32_t kCounts[] = {512, 2048, 3000, 4096};
      if (pick(3) == 0) count_ = kCounts[pick(4)];
      step();
    }
    for (std::uint32_t i = 0; i < kBuffers; ++i)
      DataCopy(dump_.tensor()[i * kLength], buffers_[i], kLength);
  }

  bool agrees() const {
    for (std::uint32_t i = 0; i < kBuffers; ++i) {
      if (!std::equal(ub_[i].begin(), ub_[i].end(), &dump_[i * kLength])) return false;
    }
    return gm_[0].values() == memory_[0] && gm_[1].values() == memory_[1];
  }

 private:
  static constexpr std::uint32_t kBuffers = 3;

  std::uint32_t pick(std::uint32_t choices) { return random_() % choices; }
  std::uint32_t offset() {
    return pick(2) == 0 ? 0 : pick(2) == 0 ? 2048 * (1 + pick(2)) : 8 * pick(512);
  }

  void step() {
    const std::uint32_t to = pick(kBuffers), from = pick(kBuffers);
    const std::uint32_t dst_at = offset();
    // Within one instruction, operands coincide or lie apart.
    const std::uint32_t src_at = from == to ? dst_at : offset();
    const std::uint32_t gm_at = pick(2) == 0 ? 0 : pick(4096), index = pick(count_);
    const LocalTensor<float> dst = buffers_[to][dst_at], src = buffers_[from][src_at];
    float* out = &ub_[to][dst_at];
    const float* in = &ub_[from][src_at];
    const auto count = static_cast<std::int32_t>(count_);
    // The first array is mostly read, and the second mostly written.
    const std::uint32_t rare = pick(12) == 0 ? 1 : 0;
    switch (pick(10)) {
      case 0:
      case 1:
        DataCopy(dst, gm_[rare].tensor()[gm_at], count_);
        std::copy_n(&memory_[rare][gm_at], count_, out);
        return;
      case 2:
        Add(dst, dst, src, count);
        std::transform(in, in + count_, out, out, std::plus());
        return;
      case 3:
        Axpy(dst, src, -1.0F, count);
        std::transform(out, out + count_, in, out, std::minus());
        return;
      case 4:
        Duplicate(dst, static_cast<float>(index), count);
        std::fill_n(out, count_, static_cast<float>(index));
        return;
      case 5:
        for (std::uint32_t i = index; i < std::min(index + 3, count_); ++i) {
          dst.SetValue(i, src.GetValue(i) + gm_[1].tensor().GetValue(i));
          out[i] = in[i] + memory_[1][i];
          gm_[1 - rare].tensor().SetValue(gm_at + i, dst.GetValue(i));
          memory_[1 - rare][gm_at + i] = out[i];
        }
        return;
      default:
        Adds(dst, src, 0.5F, count);
        std::transform(in, in + count_, out, [](float x) { return x + 0.5F; });
    }
    if (pick(2) == 0) return;
    DataCopy(gm_[1 - rare].tensor()[gm_at], dst, count_);
    std::copy_n(out, count_, &memory_[1 - rare][gm_at]);
  }

  std::mt19937 random_;
  std::uint32_t count_ = 4096;
  std::vector<float> memory_[2] = {ramp(kLength, 1), ramp(kLength, -9000)};
  std::vector<std::vector<float>> ub_{kBuffers, std::vector<float>(kLength)};
  const GmArray<float> gm_[2] = {GmArray(memory_[0]), GmArray(memory_[1])};
  const GmArray<float> dump_{std::size_t{kBuffers} * kLength};
  LocalTensor<float> buffers_[kBuffers];
};

void expect_programs_right(unsigned first_seed, unsigned seeds) {
  for (unsigned seed = first_seed; seed < first_seed + seeds; ++seed) {
    for (const Mode mode : {Mode::Exact, Mode::Fast}) {
      MirroredProgram program(seed);
      ASSERT_TRUE(succeeded(run_kernel([&] { program.run(); }, {.mode = mode}))) << seed;
      ASSERT_TRUE(program.agrees()) << "seed " << seed;
    }
  }
}

TEST(Shortcuts, LongInstructionsGiveWhatOneElementAfterAnotherGives) {
  expect_programs_right(0, 100);
}
TEST(SlowShortcuts, LongInstructionsGiveWhatOneElementAfterAnotherGives) {
  expect_programs_right(1000, 1500);
}

TEST(Shortcuts, AWideningCastMayOverwriteWhatAnEarlierStepReads) {
  const GmArray<float> x(ramp(4096, -2000)), y(4096);
  ASSERT_TRUE(succeeded(run_kernel([&] {
    TPipe pipe;
    const auto wide = make_local<float>(pipe, 4096);
    const auto narrow = make_local<half>(pipe, 4096);
    DataCopy(wide, x.tensor(), 4096);
    Cast(narrow, wide, RoundMode::CAST_RINT, 4096);
    Adds(wide.ReinterpretCast<half>(), narrow, half(0), 4096);
    Adds(narrow, wide.ReinterpretCast<half>(), half(-50), 4096);
    Cast(wide, narrow, RoundMode::CAST_NONE, 4096);
    DataCopy(y.tensor(), wide, 4096);
  })));
  for (std::size_t i = 0; i < 4096; ++i) ASSERT_EQ(y[i], float{half(float{half(x[i])} - 50)}) << i;
}

TEST(Shortcuts, ALongerCopyCoversWhatAnEarlierInstructionWrote) {
  const GmArray<float> x(ramp(4096, 1));
  float seen = 0;
  ASSERT_TRUE(succeeded(run_kernel([&] {
    enter_confined();
    TPipe pipe;
    const auto tile = make_local<float>(pipe, 4096);
    DataCopy(tile, x.tensor(), 2048);
    Duplicate(tile[2048], -1.0F, 2048);
    DataCopy(tile, x.tensor(), 4096);
    Adds(tile, tile, 1.0F, 2048);
    seen = tile.GetValue(3000);
  })));
  EXPECT_EQ(seen, 3001);
}

TEST(Shortcuts, AViewSurvivesAHostThatRefillsItsInputAfterAFlag) {
  const GmArray<float> x(ramp(1024, 1)), flag(1);
  float seen = 0;
  ASSERT_TRUE(succeeded(run_kernel([&] {
    enter_confined();
    TPipe pipe;
    const auto tile = make_local<float>(pipe, 1024);
    DataCopy(tile, x.tensor(), 1024);
    flag.tensor().SetValue(0, 1);
    x[5] = -1;  // as the host would
    seen = tile.GetValue(5);
  })));
  EXPECT_EQ(seen, 6);
}

TEST(Shortcuts, AResultSurvivesAnotherCoreThatRefillsItsInputAfterAPrivateFlag) {
  std::vector<float> x = ramp(4096, 1);
  float flags[16] = {};
  const GmBuffer buffers[] = {{.data = x.data(), .bytes = 16384, .is_private = true},
                              {.data = flags, .bytes = sizeof(flags), .is_private = true}};
  float seen = 0;
  const auto kernel = [&] {
    enter_confined();
    TPipe pipe;
    const auto tile = make_local<float>(pipe, 4096), twice = make_local<float>(pipe, 4096);
    GlobalTensor<float> input, flag;
    input.SetGlobalBuffer(x.data());
    flag.SetGlobalBuffer(flags);
    const auto wait_for = [&](std::uint32_t index) {
      while (flag.GetValue(index) == 0) continue;
    };
    if (GetBlockIdx() == 0) {
      DataCopy(tile, input, 4096);
      Add(twice, tile, tile, 4096);
      flag.SetValue(0, 1);
      wait_for(8);
      seen = twice.GetValue(5);
    } else {
      wait_for(0);
      DataCopy(input, tile, 4096);
      flag.SetValue(8, 1);
    }
  };
  ASSERT_TRUE(succeeded(
      launch({.block_dim = 2, .type = KernelType::VectorOnly, .buffers = buffers}, kernel)));
  EXPECT_EQ(seen, 12);
  EXPECT_EQ(x[5], 0);
}

TEST(Shortcuts, AResultThatWasNeverStoredSurvivesAChangeOfItsInput) {
  for (const Mode mode : {Mode::Exact, Mode::Fast}) {
    for (const bool by_host : {false, true}) {
      const GmArray<float> x(ramp(8192, 1)), flag(8);
      float seen = 0;
      const auto kernel = [&] {
        enter_confined();
        TPipe pipe;
        const auto ones = make_local<float>(pipe, 4096), tile = make_local<float>(pipe, 4096);
        const auto sum = make_local<float>(pipe, 4096);
        Duplicate(ones, 1.0F, 4096);
        DataCopy(tile, x.tensor(), 4096);
        Add(sum, ones, tile, 4096);
        DataCopy(tile, x.tensor()[4096], 4096);
        if (by_host) {
          DataCopy(flag.tensor(), ones, 8);
          x[5] = -1;
        } else {
          DataCopy(x.tensor(), ones, 4096);
        }
        seen = sum.GetValue(5);
      };
      ASSERT_TRUE(succeeded(run_kernel(kernel, {.mode = mode})));
      EXPECT_EQ(seen, 7);
    }
  }
}

TEST(Shortcuts, ATileOfManyRowsGetsEachRowsResult) {
  constexpr std::uint32_t kRows = 44;
  const GmArray<std::int16_t> y(kRows * 2048);
  ASSERT_TRUE(succeeded(run_kernel([&] {
    TPipe pipe;
    const auto tile = make_local<std::int16_t>(pipe, kRows * 2048);
    for (std::uint32_t row = 0; row < kRows; ++row) {
      Duplicate(tile[row * 2048], static_cast<std::int16_t>(row), 2048);
      // Most rows are stored at once, and leave their places in the chain to later ones.
      if (row % 3 != 2) tile.SetValue(row * 2048 + 1, tile.GetValue(row * 2048));
    }
    for (std::uint32_t row = 0; row < kRows; ++row)
      Adds(tile[row * 2048], tile[row * 2048], std::int16_t{100}, 2048);
    DataCopy(y.tensor(), tile, kRows * 2048);
  })));
  for (std::uint32_t i = 0; i < y.size(); ++i) ASSERT_EQ(y[i], 100 + i / 2048) << i;
}

TEST(Shortcuts, AViewSurvivesACoreThatIsSignalledByALargeStore) {
  // The poller has to give up its views, or the core that writes their input waits for ever.
  for (const std::uint32_t way : {0U, 1U, 2U, 3U}) {
    const std::uint32_t threads = 1 + way % 2;
    const bool polls_by_copy = way >= 2;
    const GmArray<float> x(ramp(1024, 1)), y(1024);
    const GmArray<float> flags(std::vector<float>(2048));
    const auto kernel = [&] {
      enter_confined();
      TPipe pipe;
      const auto tile = make_local<float>(pipe, 1024), ones = make_local<float>(pipe, 1024);
      const std::int64_t core = GetBlockIdx();
      const auto seen = make_local<float>(pipe, 32);
      const auto flag = [&] {
        const GlobalTensor<float> others = flags.tensor()[1024 * (1 - core) + 992];
        if (!polls_by_copy) return others.GetValue(31);
        DataCopy(seen, others, 32);
        return seen.GetValue(31);
      };
      const auto await_other = [&] {
        while (flag() == 0) {
        }
      };
      Duplicate(ones, 1.0F, 1024);
      if (core == 0) {
        DataCopy(tile, x.tensor(), 1024);
      } else {
        await_other();
        DataCopy(x.tensor(), ones, 1024);
      }
      DataCopy(flags.tensor()[1024 * core], ones, 1024);
      if (core != 0) return;
      await_other();
      DataCopy(y.tensor(), tile, 1024);
    };
    ASSERT_TRUE(succeeded(run_kernel(kernel, {.threads = threads}, 2)));
    EXPECT_EQ(y.values(), ramp(1024, 1));
  }
}

TEST(Shortcuts, AViewSurvivesAStoreThroughAnOverlappingBuffer) {
  std::vector<float> memory = ramp(3072, 1);
  const GmBuffer buffers[] = {{memory.data(), 8192}, {memory.data() + 1024, 8192}};
  float seen = 0;
  ASSERT_TRUE(succeeded(launch({.buffers = buffers}, [&] {
    enter_confined();
    TPipe pipe;
    const auto tile = make_local<float>(pipe, 2048);
    GlobalTensor<float> first, second;
    first.SetGlobalBuffer(memory.data());
    second.SetGlobalBuffer(memory.data() + 2048);
    DataCopy(tile, first, 2048);
    second[-1024].SetValue(0, -1);
    seen = tile.GetValue(1024);
  })));
  EXPECT_EQ(seen, 1025);
}

TEST(Shortcuts, ALoopOfScalarsStillStopsAtTheEndOfItsArray) {
  std::vector<float> memory(400);
  const GmBuffer buffers[] = {{memory.data(), 100 * sizeof(float), "y"}};
  for (const bool stores : {false, true}) {
    std::uint32_t done = 0;
    const auto kernel = [&] {
      GlobalTensor<float> y;
      y.SetGlobalBuffer(memory.data());
      for (; done < 400; ++done) stores ? y.SetValue(done, 1) : static_cast<void>(y.GetValue(done));
    };
    EXPECT_TRUE(faulted(launch({.buffers = buffers}, kernel), FaultId::GmBounds, "end of y"));
    EXPECT_EQ(done, 100U);
  }
}

}  // namespace
}  // namespace hostcore::testing
