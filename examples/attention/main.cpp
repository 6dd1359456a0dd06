// Tiles causal attention, runs it, and compares with the definition in double.

#include "attention_kernel.h"
#include "common/one_block.h"
#include "common/verify.h"

namespace {

using namespace examples;

constexpr std::size_t kLength = 4 * kBlock;

std::vector<double> by_definition(const std::vector<half>& q, const std::vector<half>& k,
                                  const std::vector<half>& v) {
  std::vector<double> o(q.size());
  for (std::size_t i = 0; i < kLength; ++i) {
    double sum = 0;
    for (std::size_t j = 0; j <= i; ++j) {
      double score = 0;
      for (std::size_t d = 0; d < kDepth; ++d)
        score += double{q[i * kDepth + d]} * k[j * kDepth + d];
      const double weight = std::exp(score / std::sqrt(double{kDepth}));
      sum += weight;
      for (std::size_t d = 0; d < kDepth; ++d) o[i * kDepth + d] += weight * v[j * kDepth + d];
    }
    for (std::size_t d = 0; d < kDepth; ++d) o[i * kDepth + d] /= sum;
  }
  return o;
}

}  // namespace

int main() {
  constexpr auto kHalf = matmul_tiling::DataType::DT_FLOAT16;
  constexpr auto kFloat = matmul_tiling::DataType::DT_FLOAT;
  const ge::Shape block({kBlock, kBlock});
  const AttentionTiling tiling{
      tile_as_one_block(kBlock, kBlock, kDepth, kHalf, kFloat, true),
      tile_as_one_block(kBlock, kDepth, kBlock, kHalf, kFloat),
      std::max(
          GetSoftMaxFlashV2MaxTmpSize(block, sizeof(float), sizeof(float), true),
          GetSelectWithBytesMaskMaxTmpSize(block, ge::Shape({1}), sizeof(float), block, 1, false))};

  auto q = random_values<half>(kLength * kDepth, -2, 2, 1);
  auto k = random_values<half>(kLength * kDepth, -2, 2, 2);
  auto v = random_values<half>(kLength * kDepth, -1, 1, 3);
  std::vector<half> o(q.size());
  using hostcore::GmRole;
  const bool ran = run("attention", kLength / kBlock / 2,
                       {buffer("q", q, GmRole::ReadOnly), buffer("k", k, GmRole::ReadOnly),
                        buffer("v", v, GmRole::ReadOnly), buffer("o", o, GmRole::Output)},
                       attention, address(q), address(k), address(v), address(o), tiling);
  // The weights are rounded to half for the second product.
  return ran && matches("attention", o, by_definition(q, k, v), {1e-3, 5e-4}) ? 0 : 1;
}
