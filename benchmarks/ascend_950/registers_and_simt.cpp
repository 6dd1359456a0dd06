#include "common/verify.h"
#include "register_rms_norm/register_rms_norm_kernel.h"
#include "simt_gather/simt_gather_kernel.h"
#include "support/versus.h"

// On one thread: the register RMS norm beside the LocalTensor one, and the SIMT gather beside a
// plain loop.
namespace {

using namespace examples;

template <class... Arguments>
void launch(uint32_t block_dim, Arguments... arguments) {
  const hostcore::Launch on_950{.block_dim = block_dim, .options = {.chip = &chip(), .threads = 1}};
  if (!hostcore::launch(on_950, arguments...).ok()) std::abort();
}

template <class T>
void RegisterRmsNorm(benchmark::State& state) {
  constexpr uint32_t kRows = 1024, kColumns = 4096;
  std::vector<T> x = random_values<T>(kRows * kColumns, -3, 3);
  std::vector<T> gamma = random_values<T>(kColumns, 0.5F, 2);
  std::vector<T> y(x.size());
  const RmsNormTilingData tiling = TileRmsNorm<T>(kRows, kColumns, 1e-6F, chip());
  const auto with = [&](auto kernel) {
    return [&, kernel] {
      launch(tiling.rows.blockDim, kernel, address(x), address(gamma), address(y), tiling);
    };
  };
  hostcore::bench::versus(state, with(register_rms_norm_kernel<T>), with(rms_norm_kernel<T>));
}
BENCHMARK(RegisterRmsNorm<float>)->UseManualTime();
BENCHMARK(RegisterRmsNorm<half>)->UseManualTime();

void gather_plainly(float* y, const float* table, const int32_t* indices, uint32_t count) {
  for (uint32_t i = 0; i < count; ++i) y[i] = table[indices[i]];
  benchmark::ClobberMemory();
}

// The example's threads each stride through their core's share. These take one element each.
__simt_vf__ inline void GatherOne(float* y, const float* table, const int32_t* indices) {
  y[threadIdx.x] = table[indices[threadIdx.x]];
}

__global__ __aicore__ void gather_one_each(GM_ADDR table, GM_ADDR indices, GM_ADDR y,
                                           uint32_t count) {
  for (uint32_t first = AscendC::GetBlockIdx() * kGatherThreads; first < count;
       first += AscendC::GetBlockNum() * kGatherThreads) {
    asc_vf_call<GatherOne>(dim3{std::min(kGatherThreads, count - first)}, (float*)y + first,
                           (float*)table, (int32_t*)indices + first);
  }
}

void SimtGather(benchmark::State& state, decltype(&gather_one_each) kernel) {
  constexpr uint32_t kTableSize = 1 << 20;
  const auto count = static_cast<uint32_t>(state.range());
  std::vector<float> table = random_values<float>(kTableSize, -1, 1);
  std::vector<int32_t> indices = random_values<int32_t>(count, 0, kTableSize - 1);
  std::vector<float> y(count);
  hostcore::bench::versus(
      state,
      [&] {
        launch(chip().vector_cores, kernel, address(table), address(indices), address(y), count);
      },
      [&] { gather_plainly(y.data(), table.data(), indices.data(), count); });
}
BENCHMARK_CAPTURE(SimtGather, one_each, gather_one_each)
    ->Arg(1 << 20)
    ->Arg(1 << 23)
    ->UseManualTime();
BENCHMARK_CAPTURE(SimtGather, strided, simt_gather_kernel<float>)
    ->Arg(1 << 20)
    ->Arg(1 << 23)
    ->UseManualTime();

}  // namespace
