// MatMul beside OpenBLAS's sgemm on the same number of threads, and the four stages of tiling.

#include "hostcore/matmul.h"

#include <cblas.h>
#include <unistd.h>

#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "hostcore/profile.h"
#include "support/versus.h"

#define ASCENDC_CUBE_ONLY
#include "lib/matmul_intf.h"

namespace hostcore::bench {
namespace {

// OpenBLAS's idle threads spin for about a tenth of a second after each call, on the CPUs that the
// next sample needs. Only its environment can shorten that, and it reads that when it is loaded.
[[gnu::constructor]] void shorten_openblas_spinning(int /*count*/, char** arguments) {
  if (std::getenv("OPENBLAS_THREAD_TIMEOUT") != nullptr) return;
  setenv("OPENBLAS_THREAD_TIMEOUT", "18", 1);
  execv("/proc/self/exe", arguments);
}

template <class T>
std::vector<T> random_values(std::size_t count) {
  std::mt19937 random(1);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<float>(static_cast<int>(random() % 255) - 127) / 128;
  return values;
}

// As a tutorial would write it, for a 910B.
template <class T>
__global__ __aicore__ void api_kernel(const T* a, const T* b, float* c, TCubeTiling tiling) {
  using namespace AscendC;
  using Input = MatmulType<TPosition::GM, CubeFormat::ND, T>;
  TPipe pipe;
  Matmul<Input, Input, MatmulType<TPosition::GM, CubeFormat::ND, float>> mm;
  REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &tiling);
  const int64_t grid_rows = tiling.M / tiling.singleCoreM;
  const int64_t row = GetBlockIdx() % grid_rows * tiling.singleCoreM;
  const int64_t column = GetBlockIdx() / grid_rows * tiling.singleCoreN;
  GlobalTensor<T> a_gm, b_gm;
  GlobalTensor<float> c_gm;
  a_gm.SetGlobalBuffer(a + row * tiling.Ka);
  b_gm.SetGlobalBuffer(b + column);
  c_gm.SetGlobalBuffer(c + row * tiling.N + column);
  mm.SetTensorA(a_gm);
  mm.SetTensorB(b_gm);
  mm.IterateAll(c_gm);
  mm.End();
}

// 128 x 256 x 64 on up to 16 cube cores. Floats fill L0B with one such block, not two.
TCubeTiling tiling_for_910b(int m, int n, int k, int element_bytes) {
  TCubeTiling tiling{
      0, m,   n,   k, k, std::max(m / 4, std::min(m, 128)), std::max(n / 4, std::min(n, 256)),
      k, 128, 256, 64};
  tiling.usedCoreNum = m / tiling.singleCoreM * (n / tiling.singleCoreN);
  tiling.stepM = tiling.stepN = tiling.dbL0C = 1;
  tiling.stepKa = tiling.stepKb = 8 / element_bytes;
  tiling.depthA1 = tiling.depthB1 = 2 * tiling.stepKa;
  tiling.dbL0A = tiling.dbL0B = element_bytes == 2 ? 2 : 1;
  return tiling;
}

template <class T, bool kThroughApi>
void beside_sgemm(benchmark::State& state) {
  const auto m = static_cast<int>(state.range(0));
  const auto n = static_cast<int>(state.range(1));
  const auto k = static_cast<int>(state.range(2));
  const auto threads = static_cast<std::uint32_t>(state.range(3));
  const auto a = random_values<T>(std::size_t{1} * m * k);
  const auto b = random_values<T>(std::size_t{1} * k * n);
  const std::vector<float> a_floats(a.begin(), a.end()), b_floats(b.begin(), b.end());
  std::vector<float> ours(std::size_t{1} * m * n), theirs(ours.size());
  const TCubeTiling tiling = tiling_for_910b(m, n, k, sizeof(T));
  const Launch api_launch{.block_dim = static_cast<std::uint32_t>(tiling.usedCoreNum),
                          .options = {.threads = threads}};
  openblas_set_num_threads(static_cast<int>(threads));
  versus(
      state,
      [&] {
        const LaunchResult result =
            kThroughApi
                ? launch(api_launch, api_kernel<T>, a.data(), b.data(), ours.data(), tiling)
                : matmul(a.data(), b.data(), ours.data(), m, n, k, {}, {.threads = threads});
        if (!result.ok()) state.SkipWithError(to_string(*result.error()).c_str());
      },
      [&] {
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a_floats.data(), k,
                    b_floats.data(), n, 0, theirs.data(), n);
      });
  // The inputs have so few digits that every order of summing is nearly exact.
  for (std::size_t i = 0; i < ours.size(); ++i) {
    if (std::abs(ours[i] - theirs[i]) > 1e-3F) return state.SkipWithError("the results differ");
  }
  state.counters["GFLOPS"] = 2e-3 * m * n * k / state.counters["ours_us"];
}

void shapes(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgNames({"m", "n", "k", "threads"})->UseManualTime()->Unit(benchmark::kMillisecond);
  for (const int threads : {1, 2}) {
    for (const int side : {512, 1024, 2048}) benchmark->Args({side, side, side, threads});
    benchmark->Args({64, 4096, 1024, threads});
  }
}

BENCHMARK(beside_sgemm<float, false>)->Name("best/float")->Apply(shapes);
BENCHMARK(beside_sgemm<half, false>)->Name("best/half")->Apply(shapes);
BENCHMARK(beside_sgemm<bfloat16_t, false>)->Name("best/bfloat16")->Apply(shapes);
BENCHMARK(beside_sgemm<float, true>)->Name("api/float")->Apply(shapes);
BENCHMARK(beside_sgemm<half, true>)->Name("api/half")->Apply(shapes);
BENCHMARK(beside_sgemm<bfloat16_t, true>)->Name("api/bfloat16")->Apply(shapes);

// The row's time is this CPU's; npu_us is the model's estimate for a 910B1.
void stages(benchmark::State& state) {
  constexpr std::size_t kSide = 1024;
  const auto input = random_values<half>(kSide * kSide);
  const MatmulProblem problem{DType::Float16, kSide, kSide, kSide};
  const MatmulChoice choice{.stage = static_cast<std::uint32_t>(state.range(0))};
  const auto other = random_values<half>(kSide * kSide);
  std::vector<float> c(kSide * kSide);
  const ProfileOptions options{.skip_arithmetic = true};
  const auto profile =
      matmul(problem, input.data(), other.data(), c.data(), choice, {.profile = &options}).profile;
  while (state.KeepRunning()) {
    if (!matmul(problem, input.data(), other.data(), c.data(), choice).ok())
      state.SkipWithError("the kernel faulted");
  }
  const MatmulPlan plan = plan_matmul(problem, choice);
  state.counters["launches"] = static_cast<double>(plan.launches);
  state.counters["cores"] = plan.block_dim;
  state.counters["read_MiB"] = static_cast<double>(profile->bytes_read) / (1 << 20);
  state.counters["written_MiB"] = static_cast<double>(profile->bytes_written) / (1 << 20);
  state.counters["npu_us"] = profile->npu_estimate_us.value_or(0);
}
BENCHMARK(stages)->DenseRange(1, 4)->UseRealTime()->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace hostcore::bench
