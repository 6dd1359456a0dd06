#include <algorithm>

#include "profile_of.h"

// Each piece of advice on a pair of kernels: one that earns it, and one that has followed it.
namespace hostcore::testing {
namespace {

using namespace AscendC;

// The advice is given on a line of this file, is gone afterwards, and promised about what was
// gained.
void expect_advice_pays(const std::string& part, const Profile& before, const Profile& after) {
  const auto says_it = [&](const Advice& each) {
    return each.text.find(part) != std::string::npos;
  };
  const auto advice = std::ranges::find_if(before.advice, says_it);
  ASSERT_NE(advice, before.advice.end()) << to_string(before);
  EXPECT_TRUE(advice->file.ends_with("advice_test.cpp"));
  const double gain_us = us_of(before) - us_of(after);
  EXPECT_NEAR(advice->gain_us, gain_us, 0.3 * gain_us) << to_string(before) << to_string(after);
  if (part.starts_with("copies of") || part.starts_with("Abs runs"))
    return;  // larger is better still
  EXPECT_TRUE(std::ranges::none_of(after.advice, says_it)) << to_string(after);
}

Profile timed(const std::function<void()>& kernel, std::uint32_t blocks = 1) {
  return profile_of(kernel, blocks, {.skip_arithmetic = true});
}

// Scales each row by something of its sum, as a norm does.
struct Norm {
  std::uint32_t rows = 64;
  std::uint32_t columns = 4096;
  std::uint8_t buffers = 2;
  bool reads_sum = false;  // by GetValue, and not by Brcb
  bool fetches_ahead = false;
  bool has_barriers = false;
  std::uint32_t blocks = 1;

  Profile profile() const {
    const GmArray<float> x(rows * columns), y(rows * columns);
    return timed([&] { run(x.tensor(), y.tensor()); }, blocks);
  }

  void run(const GlobalTensor<float>& x, const GlobalTensor<float>& y) const {
    TPipe pipe;
    TQue<TPosition::VECIN, 2> in;
    TQue<TPosition::VECOUT, 2> out;
    pipe.InitBuffer(in, buffers, columns * sizeof(float));
    pipe.InitBuffer(out, buffers, columns * sizeof(float));
    const auto sum = make_local<float>(pipe, 64);
    const auto spread = make_local<float>(pipe, 64);
    const auto load = [&](std::uint32_t row) {
      const LocalTensor<float> tile = in.AllocTensor<float>();
      DataCopy(tile, x[row * columns], columns);
      in.EnQue(tile);
    };
    const auto first = static_cast<std::uint32_t>(GetBlockIdx());
    if (fetches_ahead) load(first);
    for (std::uint32_t row = first; row < rows; row += blocks) {
      if (!fetches_ahead) load(row);
      if (fetches_ahead && row + blocks < rows) load(row + blocks);
      LocalTensor<float> tile = in.DeQue<float>();
      LocalTensor<float> result = out.AllocTensor<float>();
      WholeReduceSum(sum, tile, 64, columns / 64, 1, 1, 8);
      if (reads_sum) {
        Muls(result, tile, sum.GetValue(0), columns);
      } else {
        Brcb(spread, sum, 1, {1, 8});
        Muls(result, tile, 2.0F, columns);
      }
      in.FreeTensor(tile);
      out.EnQue(result);
      result = out.DeQue<float>();
      DataCopy(y[row * columns], result, columns);
      out.FreeTensor(result);
      if (has_barriers) PipeBarrier<PIPE_ALL>();
    }
  }
};

TEST(Advice, ASecondBuffer) {
  expect_advice_pays("has one buffer", Norm{.buffers = 1}.profile(), Norm{}.profile());
}

TEST(Advice, FetchingTheNextTileEarly) {
  expect_advice_pays("fetch the next tile early", Norm{.reads_sum = true}.profile(),
                     Norm{.reads_sum = true, .fetches_ahead = true}.profile());
}

TEST(Advice, NoRoundTripThroughTheScalarUnit) {
  expect_advice_pays("GetValue round trip", Norm{.reads_sum = true}.profile(), Norm{}.profile());
}

TEST(Advice, NoBarrierOfAllPipesInALoop) {
  expect_advice_pays("PIPE_ALL", Norm{.has_barriers = true}.profile(), Norm{}.profile());
}

TEST(Advice, LongerTiles) {
  expect_advice_pays("copies of 1 KiB", Norm{.rows = 256, .columns = 256}.profile(),
                     Norm{.columns = 1024}.profile());
}

TEST(Advice, MoreCoresOrFewerOrOneRound) {
  expect_advice_pays("it uses 2 of 48 cores", Norm{.rows = 960, .blocks = 2}.profile(),
                     Norm{.rows = 960, .blocks = 48}.profile());
  expect_advice_pays("starting 48 blocks", Norm{.rows = 48, .columns = 128, .blocks = 48}.profile(),
                     Norm{.rows = 12, .columns = 512, .blocks = 12}.profile());
  expect_advice_pays("take 2 rounds", Norm{.rows = 2352, .columns = 1024, .blocks = 49}.profile(),
                     Norm{.rows = 2352, .columns = 1024, .blocks = 48}.profile());
}

Profile absolutes(std::uint32_t calls, std::uint32_t repeats, std::uint8_t stride = 1) {
  return timed([=] {
    TPipe pipe;
    const auto t = make_local<half>(pipe, 32768);
    for (std::uint32_t i = 0; i < calls; ++i) Abs(t, t, 128, repeats, {stride, stride, 1, 1});
  });
}

TEST(Advice, LongerVectorCalls) {
  expect_advice_pays("Abs runs 2 repeats", absolutes(800, 2), absolutes(200, 8));
}

TEST(Advice, AnOddBlockStride) {
  expect_advice_pays("UB banks", absolutes(50, 200, 16), absolutes(50, 200, 17));
}

TEST(Advice, EvenShares) {
  const auto with_first = [](std::uint32_t first) {
    return timed(
        [=] {
          TPipe pipe;
          const auto t = make_local<float>(pipe, 16384);
          for (std::uint32_t i = 0; i < (GetBlockIdx() == 0 ? first : (480 - first) / 3); ++i)
            Abs(t, t, 16384);
        },
        4);
  };
  expect_advice_pays("uneven", with_first(300), with_first(120));
}

Profile loads(std::uint16_t rows, std::uint32_t row_bytes, std::uint32_t offset = 0) {
  const GmArray<std::uint8_t> x(4 << 20);
  return timed([&] {
    TPipe pipe;
    const auto tile = make_local<std::uint8_t>(pipe, 128 << 10);
    const DataCopyExtParams shape(rows, row_bytes, rows == 1 ? 0 : 8192 - row_bytes, 0, 0);
    for (int i = 0; i < 50; ++i) DataCopyPad(tile, x.tensor()[offset], shape, {});
  });
}

TEST(Advice, CopiesOfWholeLines) {
  expect_advice_pays("inside a 512-byte GM line", loads(1, 65536, 32), loads(1, 65536));
  expect_advice_pays("rows of 128 B waste", loads(512, 128), loads(128, 512));
  expect_advice_pays("rows of 508 B are not whole", loads(128, 508), loads(128, 512));
}

TEST(Advice, AVectorInstructionForAScalarLoop) {
  const auto doubled = [](bool by_scalars) {
    return timed([=] {
      TPipe pipe;
      const auto t = make_local<float>(pipe, 1024);
      if (!by_scalars) return Muls(t, t, 2.0F, 1024);
      for (std::uint32_t i = 0; i < 1024; ++i) t.SetValue(i, 2 * t.GetValue(i));
    });
  };
  expect_advice_pays("keep the scalar unit busy", doubled(true), doubled(false));
}

TEST(Advice, ALineForEachCore) {
  const GmArray<float> y(1 << 20);
  const auto writing = [&](std::uint16_t rows, std::uint32_t floats_apart) {
    return timed(
        [&] {
          TPipe pipe;
          DataCopy(y.tensor()[GetBlockIdx() * floats_apart], make_local<float>(pipe, 8 * rows),
                   {rows, 1, 0, 255});
        },
        16);
  };
  expect_advice_pays("take turns", writing(1, 8), writing(1, 128));
  expect_advice_pays("take turns", writing(256, 8), writing(256, 128));
}

}  // namespace
}  // namespace hostcore::testing
