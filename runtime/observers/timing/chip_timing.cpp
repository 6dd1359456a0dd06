#include "observers/timing/chip_timing.h"

#include <string_view>
#include <utility>

namespace hostcore::timing {
namespace {

constexpr double kMiB = 1 << 20;

constexpr std::pair<std::string_view, ChipTiming> kChips[] = {
    {"Ascend910B1", {1000.0 / 1850, 192 * kMiB, 1800, 8000, 220, 187, 264, 209, 438, 211}},
    {"Ascend910B2", {1000.0 / 1800, 192 * kMiB, 1750, 7780, 214, 182, 257, 204, 426, 205}},
    {"Ascend910B3", {1000.0 / 1800, 192 * kMiB, 1750, 7780, 214, 182, 257, 204, 426, 205}},
    {"Ascend910B4", {1000.0 / 1650, 96 * kMiB, 800, 4000, 195, 177, 222, 191, 368, 174}}};

std::string_view base_of(const Chip& chip) {
  constexpr std::string_view kKey = "base=";
  const std::string_view name = chip.name;
  if (!name.starts_with("custom")) return name;
  const std::size_t key = name.rfind(kKey);
  if (key == std::string_view::npos) return default_chip().name;
  const std::string_view rest = name.substr(key + kKey.size());
  return find_chip(rest.substr(0, rest.find(','))).name;
}

}  // namespace

const ChipTiming* timing_of(const Chip& chip) {
  // Far past any chip that was measured, and scheduling costs the square of the core count.
  constexpr std::uint32_t kMostCores = 256;
  if (chip.vector_cores > kMostCores || chip.cube_cores > kMostCores) return nullptr;
  const std::string_view base = base_of(chip);
  for (const auto& [name, timing] : kChips) {
    if (name == base) return &timing;
  }
  return nullptr;
}

}  // namespace hostcore::timing
