#include "observers/timing/chip_timing.h"

#include <string_view>
#include <utility>

#include "base/message.h"
#include "hostcore/input_error.h"

namespace hostcore {
namespace timing {
namespace {

constexpr double kMiB = 1 << 20;

constexpr ChipTiming a2(double mhz, double l2_mib, double gm_rate, double l2_rate) {
  return {
      .cycle_ns = 1000 / mhz, .l2_bytes = l2_mib * kMiB, .gm_rate = gm_rate, .l2_rate = l2_rate};
}

// A3 has A2's cores, but one of them moves only 35 GB/s to or from GM. [M2]
constexpr ChipTiming a3(double mhz, double l2_rate) {
  ChipTiming chip = a2(mhz, 192, 1600, l2_rate);
  chip.load_cycles = 169;
  chip.l2_load_price = 0.00138;
  chip.miss_price = 0.0269;
  chip.store_price_share = 1;
  return chip;
}

// [M3], on a 950DT. What it does not measure, the cube and the launch among it, is left as on A2.
constexpr ChipTiming ascend_950() {
  // Each core's own limit is met first, so the chip's rates are only known to be higher. [guess]
  ChipTiming chip = a2(1650, 128, 4000, 6500);
  chip.doubt = 0.1;
  chip.gm_to_ub_bytes = 98.8;
  chip.ub_to_gm_bytes = 117;
  chip.load_cycles = 229;
  chip.store_cycles = 180;
  chip.miss_price = 0.0196;
  chip.gm_load_price = 0.00905;
  chip.l2_load_price = 0.000099;
  chip.shared_port_price = 0.0064;
  chip.in_flight_bytes = 10000;
  chip.store_price_share = 0.846;
  chip.gm_write_weight = 1;
  chip.vector_cycles = 34.7;
  return chip;
}

constexpr std::pair<std::string_view, ChipTiming> kChips[] = {
    {"Ascend910B1", a2(1850, 192, 1600, 8000)},
    {"Ascend910B2", a2(1800, 192, 1600, 7780)},
    {"Ascend910B3", a2(1800, 192, 1600, 7780)},
    {"Ascend910B4", a2(1650, 96, 800, 4000)},
    {"Ascend910_9391", a3(1800, 7780)},
    {"Ascend910_9362", a3(1650, 7130)},
    {"Ascend950", ascend_950()},
    {"Ascend950_957x", ascend_950()},
    {"Ascend950_959x", ascend_950()}};

// Those that a Calibration can scale.
constexpr std::pair<const char*, double ChipTiming::*> kRefittable[] = {
    {"launch_ns", &ChipTiming::launch_ns},
    {"block_start_ns", &ChipTiming::block_start_ns},
    {"dispatch_ns", &ChipTiming::dispatch_ns},
    {"least_fetch_ns", &ChipTiming::least_fetch_ns},
    {"call_fetch_ns", &ChipTiming::call_fetch_ns},
    {"first_touch_ns", &ChipTiming::first_touch_ns},
    {"cycle_ns", &ChipTiming::cycle_ns},
    {"queue_call_cycles", &ChipTiming::queue_call_cycles},
    {"init_buffer_cycles", &ChipTiming::init_buffer_cycles},
    {"ub_load_cycles", &ChipTiming::ub_load_cycles},
    {"vector_cycles", &ChipTiming::vector_cycles},
    {"gm_to_ub_bytes", &ChipTiming::gm_to_ub_bytes},
    {"ub_to_gm_bytes", &ChipTiming::ub_to_gm_bytes},
    {"load_cycles", &ChipTiming::load_cycles},
    {"store_cycles", &ChipTiming::store_cycles},
    {"load_gap_cycles", &ChipTiming::load_gap_cycles},
    {"far_core_ns", &ChipTiming::far_core_ns},
    {"piece_cycles", &ChipTiming::piece_cycles},
    {"crowded_load_piece", &ChipTiming::crowded_load_piece},
    {"crowded_store_piece", &ChipTiming::crowded_store_piece},
    {"ragged_row_ns", &ChipTiming::ragged_row_ns},
    {"line_turn_ns", &ChipTiming::line_turn_ns},
    {"miss_price", &ChipTiming::miss_price},
    {"gm_load_price", &ChipTiming::gm_load_price},
    {"gm_saturation_price", &ChipTiming::gm_saturation_price},
    {"l2_load_price", &ChipTiming::l2_load_price},
    {"shared_port_price", &ChipTiming::shared_port_price},
    {"in_flight_bytes", &ChipTiming::in_flight_bytes},
    {"store_price_share", &ChipTiming::store_price_share},
    {"gm_efficiency", &ChipTiming::gm_efficiency},
    {"gm_write_weight", &ChipTiming::gm_write_weight},
    {"gm_row_bytes", &ChipTiming::gm_row_bytes},
    {"cube_launch_ns", &ChipTiming::cube_launch_ns},
    {"cube_cold_price", &ChipTiming::cube_cold_price},
    {"matmul_connect_ns", &ChipTiming::matmul_connect_ns}};

std::string_view base_of(const Chip& chip) {
  constexpr std::string_view kKey = "base=";
  const std::string_view name = chip.name;
  if (!name.starts_with("custom")) return name;
  const std::size_t key = name.rfind(kKey);
  if (key == std::string_view::npos) return default_chip().name;
  const std::string_view rest = name.substr(key + kKey.size());
  return find_chip(rest.substr(0, rest.find(','))).name;
}

ChipTiming calibrated(ChipTiming timing, const Calibration& calibration) {
  for (const auto& [name, member] : kRefittable) {
    const auto factor = calibration.factors.find(name);
    if (factor != calibration.factors.end()) timing.*member *= factor->second;
  }
  return timing;
}

}  // namespace

std::optional<ChipTiming> timing_of(const Chip& chip, const Calibration* calibration) {
  // Far past any chip that was measured, and scheduling costs the square of the core count.
  constexpr std::uint32_t kMostCores = 256;
  if (chip.vector_cores > kMostCores || chip.cube_cores > kMostCores) return std::nullopt;
  const std::string_view base = base_of(chip);
  const bool applies = calibration != nullptr &&
                       (calibration->chip.empty() || base_of(find_chip(calibration->chip)) == base);
  for (const auto& [name, timing] : kChips) {
    if (name == base) return applies ? calibrated(timing, *calibration) : timing;
  }
  return std::nullopt;
}

double constant_of(const Chip& chip, std::string_view name) {
  const std::optional<ChipTiming> timing = timing_of(chip);
  for (const auto& [known, member] : kRefittable) {
    if (timing && known == name) return *timing.*member;
  }
  throw InputError(message("the model has no constant {} for {}", name, chip.name));
}

}  // namespace timing

bool has_timing_data(const Chip& chip) { return timing::timing_of(chip).has_value(); }

std::vector<std::string> timing_constants() {
  std::vector<std::string> names;
  for (const auto& constant : timing::kRefittable) names.emplace_back(constant.first);
  return names;
}

}  // namespace hostcore
