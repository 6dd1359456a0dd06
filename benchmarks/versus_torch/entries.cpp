// What report.py measures. Each entry does its work `times` times, and returns 0 after a fault.
#include "gelu/gelu_kernel.h"
#include "hostcore/elementwise.h"
#include "rms_norm/rms_norm_kernel.h"
#include "softmax/softmax_kernel.h"
#include "support/plain_loops.h"

namespace {

using namespace hostcore;

DType type_of(int is_half) { return is_half != 0 ? DType::Float16 : DType::Float32; }

TilingChoice tiling_of(int for_910b) { return {.chip = for_910b != 0 ? &default_chip() : nullptr}; }

template <class Call>
int repeat(int times, Call call) {
  for (int i = 0; i < times; ++i) {
    if (!call().ok()) return 0;
  }
  return 1;
}

// An example on a square matrix, in fast mode. `run` gets an element and the launch to fill in.
template <class Run>
int run_example(int is_half, GM_ADDR x, GM_ADDR gamma, GM_ADDR y, std::size_t side, int threads,
                int times, Run run) {
  const std::size_t row_bytes = bytes_of(type_of(is_half), side);
  const GmBuffer buffers[] = {{x, side * row_bytes}, {gamma, row_bytes}, {y, side * row_bytes}};
  const Launch description{
      .buffers = buffers,
      .options = {.mode = Mode::Fast, .threads = static_cast<std::uint32_t>(threads)}};
  return repeat(
      times, [&] { return is_half != 0 ? run(Half(), description) : run(float(), description); });
}

}  // namespace

extern "C" {

HOSTCORE_API int run_add(int is_half, void* x, void* y, void* z, std::size_t count, int for_910b,
                         int times) {
  return repeat(times, [&] { return add(type_of(is_half), x, y, z, count, tiling_of(for_910b)); });
}

HOSTCORE_API int run_ceil(int is_half, void* x, void* y, std::size_t count, int for_910b,
                          int times) {
  return repeat(times,
                [&] { return hostcore::ceil(type_of(is_half), x, y, count, tiling_of(for_910b)); });
}

HOSTCORE_API int limit_add(int is_half, void* x, void* y, void* z, std::size_t count, int,
                           int times) {
  for (int i = 0; i < times; ++i) plain_add(type_of(is_half), x, y, z, count, true);
  return 1;
}

HOSTCORE_API int limit_ceil(int is_half, void* x, void* y, std::size_t count, int, int times) {
  for (int i = 0; i < times; ++i) plain_ceil(type_of(is_half), x, y, count, true);
  return 1;
}

HOSTCORE_API int run_softmax(int is_half, GM_ADDR x, GM_ADDR gamma, GM_ADDR y, std::size_t side,
                             int threads, int times) {
  return run_example(is_half, x, gamma, y, side, threads, times,
                     [&]<class T>(T, Launch description) {
                       const auto tiling = examples::TileSoftmax<T>(side, side);
                       description.block_dim = tiling.blockDim;
                       return launch(description, examples::softmax_kernel<T>, x, y, tiling);
                     });
}

HOSTCORE_API int run_rms_norm(int is_half, GM_ADDR x, GM_ADDR gamma, GM_ADDR y, std::size_t side,
                              int threads, int times) {
  return run_example(
      is_half, x, gamma, y, side, threads, times, [&]<class T>(T, Launch description) {
        const auto tiling = examples::TileRmsNorm<T>(side, side);
        description.block_dim = tiling.rows.blockDim;
        return launch(description, examples::rms_norm_kernel<T>, x, gamma, y, tiling);
      });
}

HOSTCORE_API int run_gelu(int is_half, GM_ADDR x, GM_ADDR gamma, GM_ADDR y, std::size_t side,
                          int threads, int times) {
  return run_example(is_half, x, gamma, y, side, threads, times,
                     [&]<class T>(T, Launch description) {
                       const auto tiling = examples::TileGelu<T>(side * side);
                       description.block_dim = tiling.blockDim;
                       return launch(description, examples::gelu_kernel<T>, x, y, tiling);
                     });
}
}
