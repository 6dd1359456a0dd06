// Tiles a fused Matmul, bias and LeakyRelu, runs it, and compares with plain loops.

#include <cstdio>
#include <vector>

#include "hostcore/half.h"
#include "hostcore/launch.h"
#include "tiling/tiling_api.h"

extern "C" void matmul_leaky_relu(std::uint8_t* a, std::uint8_t* b, std::uint8_t* bias,
                                  std::uint8_t* c, float slope, TCubeTiling tiling);

namespace {

constexpr int kM = 300;
constexpr int kN = 204;
constexpr int kK = 130;
constexpr float kSlope = 0.125F;

template <class T>
std::vector<T> small_integers(int count, int period) {
  std::vector<T> values(count);
  const int middle = period / 2;
  for (int i = 0; i < count; ++i) values[i] = static_cast<T>(i % period - middle);
  return values;
}

template <class T>
std::uint8_t* address_of(std::vector<T>& values) {
  return reinterpret_cast<std::uint8_t*>(values.data());
}

template <class T>
hostcore::GmBuffer declare(const std::vector<T>& values, const char* name, hostcore::GmRole role) {
  return {values.data(), values.size() * sizeof(T), name, role};
}

}  // namespace

int main() {
  using namespace matmul_tiling;
  MultiCoreMatmulTiling tiler(*platform_ascendc::PlatformAscendCManager::GetInstance());
  tiler.SetDim(4);  // vector cores
  tiler.SetAType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT16);
  tiler.SetBType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT16);
  tiler.SetCType(TPosition::VECIN, CubeFormat::ND_ALIGN, DataType::DT_FLOAT);
  tiler.SetBiasType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
  tiler.SetShape(kM, kN, kK);
  tiler.EnableBias(true);
  tiler.SetTraverse(MatrixTraverse::FIRSTM);
  tiler.SetFixSplit(64, 64);
  TCubeTiling tiling;
  if (tiler.GetTiling(tiling) != 0) {
    std::fprintf(stderr, "no tiling: %s\n", tiler.failure().c_str());
    return 1;
  }

  auto a = small_integers<hostcore::Half>(kM * kK, 7);
  auto b = small_integers<hostcore::Half>(kK * kN, 11);
  auto bias = small_integers<float>(kN, 5);
  std::vector<float> c(std::size_t{kM} * kN);
  using hostcore::GmRole;
  const hostcore::GmBuffer buffers[] = {
      declare(a, "a", GmRole::ReadOnly), declare(b, "b", GmRole::ReadOnly),
      declare(bias, "bias", GmRole::ReadOnly), declare(c, "c", GmRole::Output)};
  // A block is one cube core and two vector cores.
  const auto blocks = static_cast<std::uint32_t>(tiling.usedCoreNum + 1) / 2;
  const hostcore::LaunchResult result = hostcore::launch(
      {.kernel = "matmul_leaky_relu", .block_dim = blocks, .buffers = buffers}, matmul_leaky_relu,
      address_of(a), address_of(b), address_of(bias), address_of(c), kSlope, tiling);
  if (!result.ok()) {
    std::fputs(to_string(*result.error()).c_str(), stderr);
    return 1;
  }

  // Small integers make every sum exact.
  int wrong = 0;
  for (int i = 0; i < kM * kN; ++i) {
    float sum = bias[i % kN];
    for (int k = 0; k < kK; ++k) sum += static_cast<float>(a[i / kN * kK + k]) * b[k * kN + i % kN];
    wrong += c[i] != (sum > 0 ? sum : sum * kSlope) ? 1 : 0;
  }
  std::printf("%d x %d x %d on %d vector cores: %d wrong\n", kM, kN, kK, tiling.usedCoreNum, wrong);
  return wrong == 0 ? 0 : 1;
}
