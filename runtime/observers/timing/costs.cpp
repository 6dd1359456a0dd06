#include "observers/timing/costs.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "hostcore/blocks.h"

namespace hostcore::timing {
namespace {

// Cycles per repeat. [msKPP], but GatherMask is [M2] and Sort is as its measured kin, MrgSort.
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
      return 2.5;
    case Cost::Sort:
      return 16;
  }
  return 1;
}

double bytes_per_cycle(const ChipTiming& chip, const AccessPlan& copy) {
  if (copy.from == Memory::L0C) return chip.l0c_to_gm_bytes;
  if (copy.to == Memory::GM) return chip.ub_to_gm_bytes;
  return copy.to == Memory::UB ? chip.gm_to_ub_bytes : chip.gm_to_l1_bytes;
}

// Means over the rows of a copy.
struct RowMix {
  double lines = 0;         // that it touches
  double extra_pieces = 0;  // beyond one for each line
  double off_line = 0;      // 1 if it starts inside one
};

RowMix mix_of(std::uint64_t offset, std::uint64_t row_bytes, std::uint64_t pitch,
              std::uint64_t rows) {
  constexpr std::uint64_t kLineBlocks = kLineBytes / kBlockBytes;
  // Where a row starts within a line repeats, so a few rows stand for all.
  constexpr std::uint64_t kMostSampled = 32;
  const std::uint64_t sampled =
      rows == 1 ? 1 : std::min({rows, kLineBytes / std::gcd(pitch, kLineBytes), kMostSampled});
  const std::uint64_t step = rows / sampled | 1;  // odd, so that it meets the same starts
  const auto beyond_one = [](std::uint64_t blocks) {
    return std::max(std::popcount(blocks) - 1, 0);
  };
  RowMix mix;
  const double each = 1 / static_cast<double>(sampled);
  for (std::uint64_t row = 0; row < sampled; ++row) {
    const std::uint64_t start = (offset + row * step * pitch) % kLineBytes;
    const std::uint64_t first = start / kBlockBytes;
    const std::uint64_t end = divide_up(start + row_bytes, kBlockBytes);
    const int extra = beyond_one(std::min(end, kLineBlocks) - first) +
                      (end > kLineBlocks ? beyond_one(end % kLineBlocks) : 0);
    mix.lines += each * static_cast<double>(divide_up(end, kLineBlocks));
    mix.extra_pieces += each * extra;
    mix.off_line += start != 0 ? each : 0;
  }
  return mix;
}

// Whole 256-byte pieces, and then one for each power of two in what is left.
double nz_pieces(std::uint64_t row_bytes) {
  const std::uint64_t blocks = divide_up(row_bytes, kBlockBytes);
  const std::uint64_t pieces = blocks / 8 + std::popcount(blocks % 8);
  return static_cast<double>(pieces);
}

// UB has 16 groups of banks, dealt out block by block, and each serves one block a cycle.
constexpr std::uint32_t kBankGroups = 16;

std::uint32_t blocks_per_group(const Operand* operand) {
  if (operand == nullptr) return 0;
  if (operand->block_stride == 0 || operand->block_stride % 4 != 0) return 1;
  return std::gcd(operand->block_stride, kBankGroups) / 2;
}

// For one repeat. The measured rates were taken on dense operands, so what those lose is in them.
double strided_bank_cycles(const AccessPlan& instruction) {
  const Operand* first = instruction.source(0);
  const Operand* second = instruction.source(1);
  std::uint32_t reads = std::max(blocks_per_group(first), blocks_per_group(second));
  if (const std::uint32_t both = std::min(blocks_per_group(first), blocks_per_group(second));
      both > 1) {
    const std::uint64_t apart = (first->address - second->address) / kBlockBytes;
    if (apart % (2 * both) == 0) reads += both;  // they queue for the same groups
  }
  return std::max(blocks_per_group(instruction.result()), reads);
}

// Likewise for TransDataTo5HD, whose 16 blocks in and 16 out count as two repeats.
double listed_bank_cycles(const AccessPlan& instruction) {
  std::array<std::uint32_t, 2 * kBankGroups> blocks{};
  for (const Operand& operand : instruction.operands()) {
    ++blocks[operand.address / kBlockBytes % kBankGroups + (operand.is_result() ? kBankGroups : 0)];
  }
  return std::ranges::max(blocks) / 2.0;
}

}  // namespace

CopyCost gm_copy_cost(const ChipTiming& chip, const AccessPlan& copy, std::uint64_t offset,
                      double crowd) {
  const bool loads = copy.from == Memory::GM;
  const bool to_nz = loads && copy.converts_layout;
  std::uint64_t rows = std::max<std::uint64_t>(copy.bursts, 1);
  std::uint64_t row_bytes = copy.bytes / rows;
  const double nz_ns =
      to_nz ? static_cast<double>(rows) * nz_pieces(row_bytes) * chip.nz_piece_ns : 0;
  if (copy.gm_pitch == row_bytes && row_bytes % kBlockBytes == 0) {
    rows = 1;
    row_bytes = copy.bytes;
  }
  const RowMix mix = mix_of(offset, row_bytes, copy.gm_pitch, rows);
  const auto count = static_cast<double>(rows);
  const double ns_per_byte = chip.cycle_ns / bytes_per_cycle(chip, copy);
  const double ideal_ns = static_cast<double>(copy.bytes) * ns_per_byte;
  CopyCost cost{.line_bytes = count * mix.lines * kLineBytes, .rows = rows};

  // A row pays for the lines and pieces that it moves, or for starting inside a line, if that is
  // more.
  const double crowding = 1 + crowd * (loads ? chip.crowded_load_piece : chip.crowded_store_piece);
  const double by_pieces = (to_nz ? nz_ns : cost.line_bytes * ns_per_byte) - ideal_ns +
                           count * mix.extra_pieces * chip.ns(chip.piece_cycles) * crowding;
  const double by_start = ideal_ns * mix.off_line * (1 / chip.off_line_efficiency - 1);
  const double wasted_ns = std::max({by_pieces, by_start, 0.0});
  if ((row_bytes | offset | copy.gm_pitch) % kBlockBytes != 0 && rows > 1) {
    cost.ragged_ns = wasted_ns + count * chip.ragged_row_ns;
  } else {
    (mix.off_line > 0 && row_bytes >= kLineBytes ? cost.off_line_ns : cost.short_ns) = wasted_ns;
  }
  const double stream_ns = ideal_ns + cost.off_line_ns + cost.short_ns + cost.ragged_ns;
  const double gap_cycles = loads                      ? chip.load_gap_cycles
                            : copy.from == Memory::L0C ? chip.fixpipe_gap_cycles
                                                       : chip.store_gap_cycles;
  const double trip_ns =
      chip.ns(loads ? chip.load_cycles : chip.store_cycles) + crowd * chip.far_core_ns;
  // An atomic store has to read its lines first.
  const double share = loads ? 1 : chip.store_price_share + (copy.atomic ? 1 : 0);
  cost.idle_ns = std::clamp(chip.ns(gap_cycles) - stream_ns, 0.0, 0.9 * trip_ns);
  cost.busy = {stream_ns + cost.idle_ns, cost.line_bytes * share};
  cost.latency = {trip_ns - cost.idle_ns, std::max(chip.in_flight_bytes - cost.line_bytes, 0.0) *
                                              std::min(share, loads ? 1 : 0.4)};
  return cost;
}

double local_copy_cycles(const ChipTiming& chip, const AccessPlan& copy) {
  constexpr double kFixedCycles = 2;  // [msKPP]
  const auto bytes = static_cast<double>(copy.bytes);
  if (copy.to == Memory::L0A) return kFixedCycles + bytes / chip.to_l0a_bytes;
  if (copy.to == Memory::L0B) return kFixedCycles + bytes / chip.to_l0b_bytes;
  const bool to_table = copy.to == Memory::BiasTable || copy.to == Memory::Fixpipe;
  return kFixedCycles + std::max(bytes / (to_table ? chip.table_bytes : chip.local_bytes),
                                 static_cast<double>(copy.bursts));
}

VectorCost vector_cost(const ChipTiming& chip, const AccessPlan& instruction) {
  // A call that needs scratch makes several passes, but how many is not published. [guess]
  constexpr int kPassesWithScratch = 4;
  constexpr std::size_t kListed = 32;
  if (instruction.repeats == 0) {
    return {.issue_cycles = chip.copy_call_cycles,
            .work_cycles = local_copy_cycles(chip, instruction)};
  }
  const bool is_narrow = bits_of(instruction.source_type) <= 16;
  const auto& [light, binary, exp, div] = instruction.info.passes;
  const Cost cost = instruction.info.cost;
  int passes = light + binary + exp + div;
  const double rate = passes != 0 ? light + 2 * binary + exp * cycles_of(Cost::Exp, is_narrow) +
                                        div * cycles_of(Cost::Div, is_narrow)
                      : cost == Cost::BySources && instruction.source(1) != nullptr
                          ? 2
                          : cycles_of(cost, is_narrow);
  const bool has_scratch =
      std::ranges::count(instruction.operands(), Use::Scratch, &Operand::use) != 0;
  if (passes == 0) passes = has_scratch ? kPassesWithScratch : 1;
  const bool is_count_form = instruction.is_count_form || has_scratch;
  const bool has_lists = instruction.operands().size() >= kListed;
  const double banks =
      has_lists ? listed_bank_cycles(instruction) : strided_bank_cycles(instruction);
  const auto repeats = static_cast<double>(instruction.repeats);
  const double issue = has_lists       ? chip.list_call_cycles
                       : is_count_form ? chip.count_call_cycles
                                       : chip.repeat_call_cycles;
  return {.issue_cycles = issue + (passes - 1) * chip.cube_call_cycles,
          .start_cycles = is_count_form ? chip.vector_count_cycles : 0,
          .between_cycles = (passes - 1) * chip.vector_drain_cycles,
          .work_cycles = std::max(rate, banks) * repeats,
          .conflict_cycles = std::max(banks - rate, 0.0) * repeats,
          .is_guess = passes > 1 || has_lists || cost == Cost::Sort};
}

double mmad_cycles(const AccessPlan& mmad) {
  // Peak rates against half's [msModeling]. A float fractal is half as deep, an int8 one twice.
  const double each = mmad.source_type == DType::Float32    ? 0.5 / 0.26
                      : mmad.source_type == DType::BFloat16 ? 1 / 0.94
                                                            : 1;
  return static_cast<double>(mmad.repeats) * each;
}

}  // namespace hostcore::timing
