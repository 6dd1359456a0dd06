#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "observers/timing/gm_traffic.h"
#include "observers/timing/step.h"

namespace hostcore::timing {

// What is left of a core once it has ended.
struct CoreRecord {
  Times end;
  std::array<Times, kPipes.size()> busy;  // with an instruction under way
  std::array<std::uint64_t, kPipes.size()> instructions{};
  Duration l1_loads;     // the part of MTE2 that belongs to the cube
  double matmul_ns = 0;  // the part of S that does: the Matmul API's own work
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes_written = 0;
  std::uint64_t rows_read = 0;
  std::uint64_t rows_written = 0;
  std::uint64_t l1_bytes = 0;
  double line_bytes = 0;
  std::uint64_t footprint = 0;
  std::uint32_t tensors = 0;
  std::uint32_t call_sites = 0;
  std::vector<LineUse> contested_lines;
  std::uint64_t partial_rows = 0;
  std::shared_ptr<const Program> traced;  // as much as its share of the spans needs

  std::uint64_t all_instructions() const {
    std::uint64_t sum = 0;
    for (const std::uint64_t count : instructions) sum += count;
    return sum;
  }
};

}  // namespace hostcore::timing
