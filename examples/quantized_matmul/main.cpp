// Tiles a quantised product, runs it, and compares with plain loops.

#include "common/one_block.h"
#include "common/verify.h"
#include "quantized_matmul_kernel.h"

int main() {
  using namespace examples;
  constexpr int kCores = 4;
  constexpr int kRows = 16;  // on each core
  constexpr int kN = 96;
  constexpr int kK = 160;
  // A power of two, so that quantising rounds only once.
  constexpr float kStep = 1.0F / 32;

  uint32_t quant_most = 0;
  uint32_t dequant_most = 0;
  uint32_t least = 0;
  GetAscendQuantMaxMinTmpSize(ge::Shape({kRows, kK}), sizeof(half), quant_most, least);
  GetAscendDequantMaxMinTmpSize(ge::Shape({kRows, kN}), sizeof(int32_t), dequant_most, least);
  using matmul_tiling::DataType;
  const QuantizedMatmulTiling tiling{
      tile_as_one_block(kRows, kN, kK, DataType::DT_INT8, DataType::DT_INT32), kStep,
      std::max(quant_most, dequant_most)};

  auto x = random_values<half>(kCores * kRows * kK, -3.9F, 3.9F, 1);
  auto w = random_values<int8_t>(kK * kN, -127, 127, 2);
  auto w_steps = random_values<float>(kN, 0.001F, 0.01F, 3);
  std::vector<half> y(std::size_t{kCores} * kRows * kN);
  using hostcore::GmRole;
  const bool ran =
      run("quantized_matmul", kCores / 2,
          {buffer("x", x, GmRole::ReadOnly), buffer("w", w, GmRole::ReadOnly),
           buffer("w_steps", w_steps, GmRole::ReadOnly), buffer("y", y, GmRole::Output)},
          quantized_matmul, address(x), address(w), address(w_steps), address(y), tiling);

  std::vector<double> expected(y.size());
  for (std::size_t i = 0; i < y.size(); ++i) {
    for (std::size_t k = 0; k < kK; ++k)
      expected[i] += std::rint(x[i / kN * kK + k] / kStep) * w[k * kN + i % kN];
    expected[i] *= double{kStep} * w_steps[i % kN];
  }
  return ran && matches("quantized_matmul", y, expected) ? 0 : 1;
}
