#include <string>
#include <vector>

#include "hostcore/check.h"
#include "hostcore/elementwise.h"
#include "hostcore/matmul.h"
#include "kernel_operator.h"
#include "support/versus.h"

// What check mode costs beside exact mode with the same tiling, at one size and at ten times it.
// Both run on one thread, as the checker always does. The cost is 1 / speed, and `shadow` is the
// checker's memory over that of the tensors.
namespace hostcore::bench {
namespace {

using Run = std::function<LaunchResult(const RunOptions&)>;

void compare_modes(benchmark::State& state, std::uint64_t tensor_bytes, const Run& run) {
  const auto in = [&](Mode mode) {
    return run({.mode = mode, .chip = &default_chip(), .threads = 1});
  };
  const LaunchResult first = in(Mode::Check);
  if (!first.findings.empty()) return state.SkipWithError(to_string(first.findings[0]).c_str());
  versus(
      state, [&] { benchmark::DoNotOptimize(in(Mode::Check).ok()); },
      [&] { benchmark::DoNotOptimize(in(Mode::Exact).ok()); });
  state.counters["shadow"] =
      static_cast<double>(first.check->shadow_bytes) / static_cast<double>(tensor_bytes);
}

// The second argument is the tile's length in floats; 0 for the largest that fits.
void check_add(benchmark::State& state) {
  const auto count = static_cast<std::uint64_t>(state.range(0));
  const std::vector<float> x(count, 1);
  const std::vector<float> y(count, 2);
  std::vector<float> z(count);
  TilingChoice tiling;
  if (state.range(1) != 0) tiling.tile_elements = state.range(1);
  compare_modes(state, 3 * count * sizeof(float), [&](const RunOptions& options) {
    return add(x.data(), y.data(), z.data(), count, tiling, options);
  });
}

constexpr std::uint32_t kColumns = 1024;

void softmax_rows(float* x, float* y, std::uint32_t rows) {
  using namespace AscendC;
  GlobalTensor<float> xGm;
  GlobalTensor<float> yGm;
  xGm.SetGlobalBuffer(x);
  yGm.SetGlobalBuffer(y);
  TPipe pipe;
  TQue<TPosition::VECIN, 1> inQueue;
  TQue<TPosition::VECOUT, 1> outQueue;
  TBuf<> workBuffer;
  pipe.InitBuffer(inQueue, 2, kColumns * sizeof(float));
  pipe.InitBuffer(outQueue, 2, kColumns * sizeof(float));
  pipe.InitBuffer(workBuffer, kColumns * sizeof(float));
  const LocalTensor<float> total = workBuffer.Get<float>();
  const LocalTensor<float> work = total[8];
  for (std::uint64_t row = GetBlockIdx(); row < rows; row += GetBlockNum()) {
    LocalTensor<float> in = inQueue.AllocTensor<float>();
    DataCopy(in, xGm[row * kColumns], kColumns);
    inQueue.EnQue(in);
    in = inQueue.DeQue<float>();
    LocalTensor<float> out = outQueue.AllocTensor<float>();
    ReduceMax(total, in, work, kColumns);
    Adds(out, in, -total.GetValue(0), kColumns);
    inQueue.FreeTensor(in);
    Exp(out, out, kColumns);
    ReduceSum(total, out, work, kColumns);
    Muls(out, out, 1 / total.GetValue(0), kColumns);
    outQueue.EnQue(out);
    out = outQueue.DeQue<float>();
    DataCopy(yGm[row * kColumns], out, kColumns);
    outQueue.FreeTensor(out);
  }
}

void check_softmax(benchmark::State& state) {
  const auto rows = static_cast<std::uint32_t>(state.range(0));
  std::vector<float> x(std::size_t{rows} * kColumns, 1);
  std::vector<float> y(x.size());
  const std::size_t bytes = x.size() * sizeof(float);
  const GmBuffer buffers[] = {{x.data(), bytes, "x", GmRole::Input},
                              {y.data(), bytes, "y", GmRole::Output}};
  compare_modes(state, 2 * bytes, [&](const RunOptions& options) {
    return launch({.block_dim = 48, .buffers = buffers, .options = options}, softmax_rows, x.data(),
                  y.data(), rows);
  });
}

// Each row of a table goes to a place of its own, in no order.
void scatter_rows(float* x, float* y, std::uint32_t rows) {
  using namespace AscendC;
  constexpr std::uint64_t kRow = 64;
  constexpr std::uint64_t kPrime = 2'654'435'761;
  GlobalTensor<float> xGm;
  GlobalTensor<float> yGm;
  xGm.SetGlobalBuffer(x);
  yGm.SetGlobalBuffer(y);
  TPipe pipe;
  TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
  pipe.InitBuffer(queue, 2, kRow * sizeof(float));
  for (std::uint64_t row = GetBlockIdx(); row < rows; row += GetBlockNum()) {
    LocalTensor<float> tile = queue.AllocTensor<float>();
    DataCopy(tile, xGm[row * 7919 % rows * kRow], kRow);
    queue.EnQue(tile);
    tile = queue.DeQue<float>();
    DataCopy(yGm[row * kPrime % rows * kRow], tile, kRow);
    queue.FreeTensor(tile);
  }
}

void check_scatter(benchmark::State& state) {
  const auto rows = static_cast<std::uint32_t>(state.range(0));
  std::vector<float> x(std::size_t{rows} * 64, 1);
  std::vector<float> y(x.size());
  const std::size_t bytes = x.size() * sizeof(float);
  const GmBuffer buffers[] = {{x.data(), bytes, "x", GmRole::Input},
                              {y.data(), bytes, "y", GmRole::Output}};
  compare_modes(state, 2 * bytes, [&](const RunOptions& options) {
    return launch({.block_dim = 48, .buffers = buffers, .options = options}, scatter_rows, x.data(),
                  y.data(), rows);
  });
}

void check_matmul(benchmark::State& state) {
  constexpr std::uint64_t kSide = 512;
  const auto m = static_cast<std::uint64_t>(state.range(0));
  const std::vector<Half> a(m * kSide, Half(1.0F));
  const std::vector<Half> b(kSide * kSide, Half(1.0F));
  std::vector<float> c(m * kSide);
  compare_modes(state, (a.size() + b.size()) * sizeof(Half) + c.size() * sizeof(float),
                [&](const RunOptions& options) {
                  return matmul(a.data(), b.data(), c.data(), m, kSide, kSide, {}, options);
                });
}

BENCHMARK(check_add)->ArgsProduct({{1'000'000, 10'000'000}, {0, 2048, 256, 64}})->UseManualTime();
BENCHMARK(check_softmax)->Arg(1'000)->Arg(10'000)->UseManualTime();
BENCHMARK(check_scatter)->Arg(50'000)->Arg(500'000)->UseManualTime();
BENCHMARK(check_matmul)->Arg(512)->Arg(5'120)->UseManualTime();

}  // namespace
}  // namespace hostcore::bench
