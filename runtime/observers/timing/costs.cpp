#include "observers/timing/costs.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "hostcore/blocks.h"

namespace hostcore::timing {
namespace {

// Cycles for a repeat of 16-bit lanes, or of wider ones [msKPP]. Scatter, the sorts and the
// transposes are taken to be in the classes of their nearest measured kin.
double cycles_of(Cost cost, bool is_narrow) {
  switch (cost) {
    case Cost::BySources:
      return 1;
    case Cost::Two:
      return 2;
    case Cost::Exp:
      return is_narrow ? 4 : 2;
    case Cost::Div:
      return 4;
    case Cost::MultiplyAdd:
      return 6;
    case Cost::BlockReduce:
      return is_narrow ? 7 : 1;
    case Cost::RepeatSum:
      return is_narrow ? 7 : 3;
    case Cost::RepeatExtreme:
      return 7;
    case Cost::Gather:
      return is_narrow ? 24 : 12;
    case Cost::GatherMask:
      return 14;
    case Cost::Sort:
      return 16;
  }
  return 1;
}

double core_rate(const ChipTiming& chip, const AccessPlan& copy) {
  if (copy.from == Memory::L0C) return chip.l0c_to_gm_rate;
  if (copy.to == Memory::GM) return chip.ub_to_gm_rate;
  return copy.to == Memory::L1 ? chip.gm_to_l1_rate : chip.gm_to_ub_rate;
}

// Over the rows of a copy, each as a fraction of them all.
struct RowMix {
  double lines = 0;  // touched by a row
  double off_line = 0;
  double off_block = 0;
};

RowMix mix_of(std::uint64_t offset, std::uint64_t row_bytes, std::uint64_t pitch,
              std::uint64_t rows) {
  // Where a row starts within a line repeats, so a few rows stand for all.
  constexpr std::uint64_t kMostSampled = 32;
  const std::uint64_t sampled =
      rows == 1 ? 1 : std::min({rows, kLineBytes / std::gcd(pitch, kLineBytes), kMostSampled});
  std::uint64_t lines = 0;
  std::uint64_t off_line = 0;
  std::uint64_t off_block = 0;
  for (std::uint64_t row = 0; row < sampled; ++row) {
    const std::uint64_t start = (offset + row * pitch) % kLineBytes;
    lines += divide_up(start + row_bytes, kLineBytes);
    off_line += start != 0 ? 1 : 0;
    off_block += start % kBlockBytes != 0 ? 1 : 0;
  }
  const double each = 1 / static_cast<double>(sampled);
  return {static_cast<double>(lines) * each, static_cast<double>(off_line) * each,
          static_cast<double>(off_block) * each};
}

// Whole 256-byte pieces, and then one for each power of two in what is left.
double nz_pieces(std::uint64_t row_bytes) {
  const std::uint64_t blocks = divide_up(row_bytes, kBlockBytes);
  const std::uint64_t pieces = blocks / 8 + std::popcount(blocks % 8);
  return static_cast<double>(pieces);
}

// UB has 16 groups of banks, dealt out block by block, and each serves one block a cycle.
std::uint32_t blocks_per_group(std::uint32_t block_stride) {
  if (block_stride == 0 || block_stride % 4 != 0) return 1;
  return std::gcd(block_stride, 16U) / 2;
}

}  // namespace

CopyCost gm_copy_cost(const ChipTiming& chip, const AccessPlan& copy, std::uint64_t offset) {
  const bool loads = copy.from == Memory::GM;
  const bool to_nz = loads && copy.converts_layout;
  std::uint64_t rows = std::max<std::uint64_t>(copy.bursts, 1);
  std::uint64_t row_bytes = rows == 1 ? copy.bytes : copy.bytes / rows;
  const double nz_ns =
      to_nz ? static_cast<double>(rows) * nz_pieces(row_bytes) * chip.nz_piece_ns : 0;
  if (copy.gm_pitch == row_bytes && row_bytes % kBlockBytes == 0) {
    rows = 1;
    row_bytes = copy.bytes;
  }
  const RowMix mix = mix_of(offset, row_bytes, copy.gm_pitch, rows);
  const double ns_per_byte = 1 / core_rate(chip, copy);
  const double row_ns =
      row_bytes % kBlockBytes != 0 ? chip.ragged_row_ns : mix.off_block * chip.shifted_row_ns;
  CopyCost cost{.stream_ns = static_cast<double>(copy.bytes) * ns_per_byte,
                .ragged_ns = static_cast<double>(rows) * row_ns,
                .line_bytes = static_cast<double>(rows) * mix.lines * kLineBytes,
                .rows = rows};

  // A row pays for the lines that it touches or for starting inside one, whichever is more.
  const double by_lines = (to_nz ? nz_ns : cost.line_bytes * ns_per_byte) - cost.stream_ns;
  const double by_start = cost.stream_ns * mix.off_line * (1 / chip.off_line_efficiency - 1);
  if (by_start >= by_lines) {
    cost.off_line_ns = by_start;
  } else {
    cost.short_ns = by_lines;
  }
  if (copy.from == Memory::L0C) {
    cost.start_ns = std::max(0.0, chip.fixpipe_ns - cost.total_ns());
  } else {
    cost.start_ns = (loads ? chip.load_cycles : chip.store_cycles) * chip.cycle_ns;
  }
  return cost;
}

double local_copy_ns(const ChipTiming& chip, const AccessPlan& copy) {
  const auto bytes = static_cast<double>(copy.bytes);
  const double fixed = 2 * chip.cycle_ns;
  if (copy.to == Memory::L0A) return fixed + bytes / chip.to_l0a_rate;
  if (copy.to == Memory::L0B) return fixed + bytes / chip.to_l0b_rate;
  const bool to_table = copy.to == Memory::BiasTable || copy.to == Memory::Fixpipe;
  const double cycles =
      bytes / (to_table ? chip.table_bytes_per_cycle : chip.local_bytes_per_cycle);
  return fixed + std::max(cycles, static_cast<double>(copy.bursts)) * chip.cycle_ns;
}

VectorCost vector_cost(const AccessPlan& instruction) {
  const bool is_narrow = bits_of(instruction.source_type) <= 16;
  const auto& [light, binary, exp, div] = instruction.info.passes;
  if (const int passes = light + binary + exp + div; passes != 0) {
    return {light + 2 * binary + exp * cycles_of(Cost::Exp, is_narrow) +
                div * cycles_of(Cost::Div, is_narrow),
            static_cast<double>(passes)};
  }
  const Cost cost = instruction.info.cost;
  const bool takes_two = cost == Cost::BySources && instruction.source(1) != nullptr;
  return {cycles_of(takes_two ? Cost::Two : cost, is_narrow)};
}

// The measured rates were taken on dense operands, so what those lose to conflicts is in them.
double bank_cycles(const AccessPlan& instruction) {
  const auto cycles = [](const Operand* operand) {
    return operand != nullptr ? blocks_per_group(operand->block_stride) : 0;
  };
  const Operand* first = instruction.source(0);
  const Operand* second = instruction.source(1);
  std::uint32_t reads = std::max(cycles(first), cycles(second));
  if (const std::uint32_t both = std::min(cycles(first), cycles(second)); both > 1) {
    const std::uint64_t apart = (first->address - second->address) / kBlockBytes;
    if (apart % (2 * both) == 0) reads += both;  // they queue for the same groups
  }
  return std::max(cycles(instruction.result()), reads);
}

double mmad_cycles(const ChipTiming& chip, const AccessPlan& mmad) {
  // Peak rates against half's [msModeling]. A float fractal is half as deep, an int8 one twice.
  const double each = mmad.source_type == DType::Float32    ? 0.5 / 0.26
                      : mmad.source_type == DType::BFloat16 ? 1 / 0.94
                                                            : 1;
  return static_cast<double>(mmad.repeats) * each + chip.mmad_fixed_cycles;
}

}  // namespace hostcore::timing
