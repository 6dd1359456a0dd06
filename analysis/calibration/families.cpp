#include "calibration/families.h"

#include "observers/timing/chip_timing.h"

namespace hostcore::tools::calibration {
namespace {

// The chips whose names begin with `prefix`. Each start is 1 or 3 times a power of ten.
Family family_of(const char* name, std::string_view prefix,
                 std::initializer_list<std::pair<const char*, double>> starts) {
  Family family{name, published_cases(), {.likely_change = 0.5, .rounds = 3}};
  std::erase_if(family.cases,
                [&](const MeasuredCase& each) { return !each.chip.starts_with(prefix); });
  const Chip& chip = find_chip(family.cases.front().chip);
  for (const auto& [constant, start] : starts) {
    family.built_in[constant] = timing::constant_of(chip, constant);
    family.plan.starts[constant] = start / family.built_in[constant];
  }
  return family;
}

}  // namespace

std::vector<Family> published_families() {
  return {family_of("A3", "Ascend910_",
                    {{"ub_to_gm_bytes", 100},
                     {"load_cycles", 100},
                     {"store_cycles", 300},
                     {"far_core_ns", 30},
                     {"piece_cycles", 3},
                     {"crowded_load_piece", 1},
                     {"crowded_store_piece", 3},
                     {"miss_price", 0.03},
                     {"l2_load_price", 0.001}}),
          family_of("A2", "Ascend910B",
                    {{"launch_ns", 300},
                     {"block_start_ns", 300},
                     {"dispatch_ns", 30},
                     {"least_fetch_ns", 100},
                     {"call_fetch_ns", 30},
                     {"first_touch_ns", 100},
                     {"queue_call_cycles", 30},
                     {"init_buffer_cycles", 100},
                     {"ragged_row_ns", 10},
                     {"line_turn_ns", 100},
                     {"miss_price", 0.01},
                     {"gm_load_price", 0.003},
                     {"gm_saturation_price", 0.0003},
                     {"l2_load_price", 0.001},
                     {"in_flight_bytes", 10000},
                     {"store_price_share", 0.3},
                     {"gm_efficiency", 1},
                     {"gm_write_weight", 1},
                     {"gm_row_bytes", 30},
                     {"cube_launch_ns", 3000},
                     {"cube_cold_price", 0.01},
                     {"matmul_connect_ns", 10000}}),
          family_of("950", "Ascend950",
                    {{"gm_to_ub_bytes", 100},
                     {"ub_to_gm_bytes", 100},
                     {"load_cycles", 300},
                     {"store_cycles", 300},
                     {"miss_price", 0.03},
                     {"gm_load_price", 0.01},
                     {"l2_load_price", 0.0001},
                     {"shared_port_price", 0.01},
                     {"in_flight_bytes", 10000},
                     {"store_price_share", 1},
                     {"vector_cycles", 30}})};
}

}  // namespace hostcore::tools::calibration
