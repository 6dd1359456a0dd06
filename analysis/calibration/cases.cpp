#include "calibration/cases.h"

#include <fmt/core.h>

#include <algorithm>

#include "calibration/kernels.h"
#include "hostcore/matmul.h"
#include "tensors/tensor.h"

namespace hostcore::tools::calibration {
namespace {

// The pages of a timing run's tensors are never touched.
Tensor matrix(DType type, std::int64_t rows, std::int64_t columns) {
  return allocate_tensor({type, {rows, columns}});
}

Launch on_vector_cores(std::uint32_t blocks, const RunOptions& options) {
  return {.block_dim = blocks, .type = KernelType::VectorOnly, .options = options};
}

MeasuredPoint add(std::uint32_t elements, std::uint32_t cores, std::uint32_t tile, double us) {
  return {fmt::format("{} x tile {}", cores, tile), us, [=](const RunOptions& options) {
            const Tensor x = matrix(DType::Float16, 1, elements);
            const Tensor y = matrix(DType::Float16, 1, elements);
            const Tensor z = matrix(DType::Float16, 1, elements);
            return launch(on_vector_cores(cores, options), add_halves, x.data, y.data, z.data,
                          elements, tile);
          }};
}

struct TileGrid {
  std::uint32_t blocks;
  std::uint32_t tile_rows;
  std::uint32_t tile_columns;
  double us;
};

using TiledKernel = void (*)(std::uint8_t* x, std::uint8_t* y, std::uint8_t* z, Tiles tiles);

MeasuredCase sweep(const char* name, const char* what, DType type, std::uint32_t rows,
                   std::uint32_t columns, TiledKernel kernel,
                   std::initializer_list<TileGrid> points) {
  MeasuredCase result{name, fmt::format("{}, {} {}x{}", what, name_of(type), rows, columns),
                      "Ascend910B4"};
  for (const TileGrid& point : points) {
    result.points.push_back(
        {fmt::format("{} x tile {}x{}", point.blocks, point.tile_rows, point.tile_columns),
         point.us, [=](const RunOptions& options) {
           const Tensor x = matrix(type, rows, columns);
           const Tensor y = matrix(type, 1, std::max(rows, columns));
           const Tensor z = matrix(type, rows, columns);
           return launch(on_vector_cores(point.blocks, options), kernel, x.data, y.data, z.data,
                         Tiles{rows, columns, point.tile_rows, point.tile_columns});
         }});
  }
  return result;
}

template <RowFold kFold>
void by_column(std::uint8_t* x, std::uint8_t* y, std::uint8_t* /*z*/, Tiles tiles) {
  fold_columns(x, y, tiles, kFold);
}

template <RowFold kFold, bool kReducesEachTile>
void by_row(std::uint8_t* x, std::uint8_t* y, std::uint8_t* /*z*/, Tiles tiles) {
  fold_rows(x, y, tiles, kFold, kReducesEachTile);
}

struct Sizes {
  std::int32_t m;
  std::int32_t n;
  std::int32_t k;
};

MeasuredCase by_matmul_api(const char* name, Sizes whole, std::uint32_t blocks, Sizes single,
                           Sizes base, std::int32_t step, MatmulForm form, double us) {
  const TCubeTiling tiling{.M = whole.m,
                           .N = whole.n,
                           .Ka = whole.k,
                           .Kb = whole.k,
                           .singleCoreM = single.m,
                           .singleCoreN = single.n,
                           .singleCoreK = single.k,
                           .baseM = base.m,
                           .baseN = base.n,
                           .baseK = base.k,
                           .depthA1 = 2 * step,
                           .depthB1 = 2 * step,
                           .stepM = 1,
                           .stepN = 1,
                           .stepKa = step,
                           .stepKb = step,
                           .dbL0A = 2,
                           .dbL0B = 2,
                           .dbL0C = 1};
  const auto run = [=](const RunOptions& options) {
    const Tensor a = matrix(DType::Float16, whole.m, whole.k);
    const Tensor b = matrix(DType::Float16, whole.k, whole.n);
    const Tensor c = matrix(DType::Float32, whole.m, whole.n);
    const KernelType type = form == MatmulForm::Mix ? KernelType::Mix1To2 : KernelType::CubeOnly;
    return launch({.block_dim = blocks, .type = type, .options = options}, multiply, a.data, b.data,
                  c.data, &tiling, form);
  };
  return {name,
          fmt::format("Matmul API, float16 {}/{}/{}", whole.m, whole.n, whole.k),
          "Ascend910B2",
          {{fmt::format("{} x base {}/{}/{}", blocks, base.m, base.n, base.k), us, run}}};
}

MeasuredPoint by_built_in_matmul(Sizes l1, std::int32_t l0_k, double us) {
  constexpr MatmulProblem kProblem{DType::Float16, 256, 512, 1024, DType::Float16};
  const MatmulChoice choice{.cores = 20,
                            .l1_m = l1.m,
                            .l1_n = l1.n,
                            .l1_k = l1.k,
                            .l0_m = l1.m,
                            .l0_n = l1.n,
                            .l0_k = l0_k};
  return {fmt::format("20 x L1 tile {}/{}/{}", l1.m, l1.n, l1.k), us,
          [=](const RunOptions& options) {
            const Tensor a = matrix(DType::Float16, kProblem.m, kProblem.k);
            const Tensor b = matrix(DType::Float16, kProblem.k, kProblem.n);
            const Tensor c = matrix(DType::Float16, kProblem.m, kProblem.n);
            return hostcore::matmul(kProblem, a.data, b.data, c.data, choice, options);
          }};
}

}  // namespace

std::vector<MeasuredCase> published_cases() {
  constexpr std::uint32_t kLong = 80 << 20;
  constexpr DType kFloat = DType::Float32;
  std::vector<MeasuredCase> cases = {
      {"C1",
       "Add, float16 83886080",
       "Ascend910B4",
       {add(kLong, 1, 2048, 14975.22), add(kLong, 8, 2048, 2041.40), add(kLong, 8, 20480, 892.02)}},
      {"C2a",
       "Add, float16 5120, TPipe inside the class",
       "Ascend910B4",
       {add(5120, 1, 512, 5.90)}},
      {"C2b", "Add, float16 5120, TPipe outside it", "Ascend910B4", {add(5120, 1, 512, 5.18)}},
      sweep("C3", "Max of each row", kFloat, 16, 16, by_row<RowFold::Max, false>,
            {{1, 16, 16, 2.16}, {16, 1, 16, 3.51}}),
      sweep("C4", "Product of each column", kFloat, 16, 2048, by_column<RowFold::Product>,
            {{1, 8, 2048, 3.25},
             {2, 16, 1024, 2.63},
             {16, 16, 128, 2.15},
             {32, 16, 64, 2.61},
             {40, 16, 52, 3.28},
             {64, 16, 32, 4.21}}),
      sweep("C5", "Mean of each column", kFloat, 1024, 4096, by_column<RowFold::Mean>,
            {{16, 64, 256, 13.32},
             {32, 128, 128, 9.98},
             {40, 128, 103, 35.12},
             {64, 256, 64, 13.33},
             {128, 512, 32, 22.22}}),
      sweep(
          "C6", "Mean of each row", kFloat, 1000, 8192, by_row<RowFold::Mean, true>,
          {{20, 25, 512, 28.64}, {40, 4, 4096, 16.54}, {40, 25, 512, 16.00}, {50, 20, 512, 25.86}}),
      sweep("C7", "Sum of each row", kFloat, 65536, 2048, by_row<RowFold::Sum, false>,
            {{1024, 64, 256, 700.42},
             {2048, 32, 512, 695.08},
             {4096, 16, 1024, 685.65},
             {8192, 8, 2048, 686.89},
             {16384, 4, 2048, 743.83}}),
      sweep("C8", "Subtract a column", DType::Float16, 2048, 131072, subtract_column,
            {{40, 1, 16384, 1695.11}, {256, 1, 16384, 1709.26}, {64, 2, 2048, 2001.41}}),
      by_matmul_api("C9", {1024, 4095, 1024}, 24, {128, 1408, 1024}, {128, 256, 64}, 4,
                    MatmulForm::CubeMdl, 149.04),
      by_matmul_api("C10", {128, 30720, 1024}, 24, {128, 1280, 1024}, {128, 256, 64}, 4,
                    MatmulForm::CubeNorm, 83.68),
      by_matmul_api("C11", {32, 32, 2048}, 1, {32, 32, 2048}, {32, 32, 256}, 1, MatmulForm::Mix,
                    21.88),
      // The source gives the slowest core's time, to which a launch of 24 blocks adds M4's 1.57 us.
      by_matmul_api("M5", {128, 30720, 64}, 24, {128, 640, 64}, {128, 256, 64}, 4, MatmulForm::Mix,
                    17.85 + 1.57),
      {"C12",
       "Matmul, float16 256/512/1024",
       "Ascend910B4",
       {by_built_in_matmul({128, 256, 256}, 64, 22.562),
        by_built_in_matmul({128, 128, 256}, 64, 17.778),
        by_built_in_matmul({64, 64, 128}, 128, 19.592)}},
  };
  std::ranges::move(micro_cases(), std::back_inserter(cases));
  for (MeasuredCase& each : cases) {
    for (std::size_t i = 1; i < each.points.size(); i += 2) each.points[i].is_held_out = true;
  }
  return cases;
}

}  // namespace hostcore::tools::calibration
