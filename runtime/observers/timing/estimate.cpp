#include <algorithm>
#include <map>
#include <span>

#include "hostcore/blocks.h"
#include "observers/timing/launch_record.h"

namespace hostcore::timing {
namespace {

// The Matmul API is timed on the core that calls it, but a block has only one cube. This is the
// longest that any of its pipes works for the block's cores.
Times cube_work(std::span<const CoreRecord> cores) {
  Times loads;
  Times scalar;
  std::array<Times, 3> others;
  for (const CoreRecord& core : cores) {
    loads += Times::priced(core.l1_loads.ns, core.l1_loads.priced_bytes);
    scalar += core.matmul_ns;
    others[0] += core.busy[index_of(Pipe::MTE1)];
    others[1] += core.busy[index_of(Pipe::M)];
    others[2] += core.busy[index_of(Pipe::Fix)];
  }
  loads.wait_for(scalar);
  for (const Times& pipe : others) loads.wait_for(pipe);
  return loads;
}

Times end_of(std::span<const CoreRecord> cores) {
  Times end;
  for (const CoreRecord& core : cores) end.wait_for(core.end);
  return end;
}

class Estimator {
 public:
  Estimator(const Team& team, const ChipTiming& chip, const LaunchRecord& launch, Profile& profile)
      : team_(team), chip_(chip), launch_(launch), profile_(profile) {
    outcome_.cores_per_block = team.cores() / profile.block_dim;
    outcome_.extras.resize(profile.block_dim);
  }

  Outcome run(bool cold_l2) && {
    const Misses misses = misses_of(launch_.tensors, chip_.l2_bytes, cold_l2);
    const double missed = misses.read * static_cast<double>(profile_.bytes_read) +
                          misses.written * static_cast<double>(profile_.bytes_written);
    set_conditions(missed);
    add_cold_starts_of_cubes(misses.read);
    add_turns_at_shared_rows();
    for (std::uint32_t block = 0; block < profile_.block_dim; ++block) add_block(block, misses);
    outcome_.runs = schedule_blocks(chip_, outcome_.blocks, outcome_.conditions);
    measure_cores();
    measure_pipes();
    profile_.npu_estimate_us = outcome_.total_ns / 1000;
    profile_.gm_share = missed / outcome_.total_ns / chip_.gm_rate;
    profile_.l2_hit_share = 1 - outcome_.conditions.miss_share;
    return std::move(outcome_);
  }

 private:
  std::span<const CoreRecord> cores_of(std::size_t block) const {
    return std::span(launch_.cores)
        .subspan(block * outcome_.cores_per_block, outcome_.cores_per_block);
  }
  std::uint32_t cores_in_use() const {
    return std::min(outcome_.conditions.cores, profile_.block_dim);
  }

  void set_conditions(double missed_bytes) {
    // Longer code is fetched while its start runs.
    constexpr std::uint32_t kMostCallsFetched = 100;
    bool uses_cube = false;
    std::uint32_t tensors = 0;
    std::uint32_t call_sites = 0;
    std::uint64_t footprint = 0;
    for (const CoreRecord& core : launch_.cores) {
      uses_cube = uses_cube || core.instructions[index_of(Pipe::M)] != 0;
      tensors = std::max(tensors, core.tensors);
      call_sites = std::max(call_sites, core.call_sites);
      footprint = std::max(footprint, core.footprint);
    }
    const Chip& chip = *team_.settings().chip;
    Conditions& conditions = outcome_.conditions;
    conditions.cores =
        uses_cube || team_.cubes_per_block() != 0 ? chip.cube_cores : chip.vector_cores;
    profile_.rounds = static_cast<std::uint32_t>(divide_up(profile_.block_dim, conditions.cores));
    conditions.ready_ns =
        chip_.least_fetch_ns + std::min(call_sites, kMostCallsFetched) * chip_.call_fetch_ns;
    conditions.miss_share =
        missed_bytes /
        std::max(static_cast<double>(profile_.bytes_read + profile_.bytes_written), 1.0);
    const auto walked =
        static_cast<double>(std::min(footprint * profile_.rounds, footprint_of(launch_.tensors)));
    const double out_of_reach = uses_cube ? 0 : 1 - chip_.reach_bytes / std::max(walked, 1.0);
    conditions.slow_share = std::max(conditions.miss_share, out_of_reach);
    outcome_.lead_ns =
        chip_.launch_ns + (uses_cube ? chip_.cube_launch_ns : 0) + tensors * chip_.first_touch_ns;
  }

  // A cube starts cold once, however many blocks and vector cores its loads are divided among.
  void add_cold_starts_of_cubes(double miss_share) {
    std::uint64_t distinct = 0;
    for (const TensorTraffic& tensor : launch_.tensors) {
      if (tensor.feeds_cube) distinct += tensor.read.distinct_bytes();
    }
    std::vector<double> cold_bytes(
        cores_in_use(),
        std::max(chip_.cube_cold_bytes, static_cast<double>(distinct) / cores_in_use()));
    for (std::size_t slot = 0; slot < launch_.cores.size(); ++slot) {
      const std::size_t block = slot / outcome_.cores_per_block;
      double& left = cold_bytes[block % cold_bytes.size()];
      const double bytes = std::min(left, static_cast<double>(launch_.cores[slot].l1_bytes));
      left -= bytes;
      // What misses L2 pays for that already.
      outcome_.extras[block].cold_cube_ns += bytes * chip_.cube_cold_price * (1 - miss_share);
    }
  }

  // Cores that store columns of the same rows at the same moment meet in every line.
  void add_turns_at_shared_rows() {
    const auto key_of = [&](std::size_t slot, const LineUse& use) {
      return std::tuple(slot / outcome_.cores_per_block / outcome_.conditions.cores, use.line,
                        use.first_write);
    };
    std::map<decltype(key_of(0, {})), std::uint32_t> writers;
    for (std::size_t slot = 0; slot < launch_.cores.size(); ++slot) {
      for (const LineUse& use : launch_.cores[slot].contested_lines) {
        if (use.rows != 0) ++writers[key_of(slot, use)];
      }
    }
    for (std::size_t slot = 0; slot < launch_.cores.size(); ++slot) {
      const CoreRecord& core = launch_.cores[slot];
      std::uint64_t rows = 0;
      std::uint64_t turns = 0;
      for (const LineUse& use : core.contested_lines) {
        rows += use.rows;
        if (use.rows != 0) turns += use.rows * (writers[key_of(slot, use)] - 1);
      }
      if (turns == 0) continue;
      double& ns = outcome_.extras[slot / outcome_.cores_per_block].shared_rows_ns;
      ns = std::max(ns, static_cast<double>(turns) / static_cast<double>(rows) *
                            static_cast<double>(core.partial_rows) * chip_.row_turn_ns);
    }
  }

  void add_block(std::uint32_t index, Misses misses) {
    const auto weigh = [&](std::uint64_t bytes, std::uint64_t rows) {
      return static_cast<double>(bytes) + static_cast<double>(rows) * chip_.gm_row_bytes;
    };
    BlockDemand& block = outcome_.blocks.emplace_back(BlockDemand{end_of(cores_of(index))});
    for (const CoreRecord& core : cores_of(index)) {
      block.gm_bytes +=
          misses.read * weigh(core.bytes_read, core.rows_read) +
          misses.written * weigh(core.bytes_written, core.rows_written) * chip_.gm_write_weight;
      block.l2_bytes += core.line_bytes;
      block.contested_lines.insert(block.contested_lines.end(), core.contested_lines.begin(),
                                   core.contested_lines.end());
    }
    block.duration.wait_for(cube_work(cores_of(index)));
    const BlockExtras& extras = outcome_.extras[index];
    block.duration += chip_.block_start_ns + extras.cold_cube_ns + extras.shared_rows_ns;
    outcome_.gm_ns += block.gm_bytes / chip_.reachable_gm_rate();
    outcome_.l2_ns += block.l2_bytes / chip_.l2_rate;
  }

  void measure_cores() {
    const std::vector<BlockRun>& runs = outcome_.runs;
    const BlockRun& last = *std::ranges::max_element(
        runs, {}, [](const BlockRun& run) { return run.end_ns + run.queued_ns; });
    outcome_.total_ns = outcome_.lead_ns + last.end_ns + last.queued_ns;
    std::vector<double> working(cores_in_use());
    double all_working = 0;
    for (std::size_t block = 0; block < runs.size(); ++block) {
      const BlockRun& run = runs[block];
      working[run.core] += run.end_ns - run.start_ns;
      all_working += run.end_ns - run.start_ns;
      if (run.core != last.core) continue;
      const BlockExtras& extras = outcome_.extras[block];
      const Price price(run.price);
      const double besides = chip_.block_start_ns + extras.cold_cube_ns + extras.shared_rows_ns;
      const double shared_cube =
          std::max(price.of(cube_work(cores_of(block))) - price.of(end_of(cores_of(block))), 0.0);
      outcome_.steps_ns += std::max(run.end_ns - run.start_ns - besides - shared_cube, 0.0);
      outcome_.shared_cube_ns += shared_cube;
      outcome_.cold_cube_ns += extras.cold_cube_ns;
      outcome_.shared_lines_ns += extras.shared_rows_ns + run.queued_ns;
    }
    profile_.core_balance = all_working / cores_in_use() / std::ranges::max(working);
  }

  void measure_pipes() {
    std::array<double, kPipes.size()> busy{};
    std::array<double, kPipes.size()> available{};
    for (std::uint32_t slot = 0; slot < launch_.cores.size(); ++slot) {
      const CoreRecord& core = launch_.cores[slot];
      if (core.all_instructions() == 0) continue;
      const BlockRun& run = outcome_.run_of(slot);
      if (core.l1_bytes != 0) {
        busy[index_of(Pipe::MTE2)] += outcome_.extras[slot / outcome_.cores_per_block].cold_cube_ns;
      }
      for (std::size_t pipe = 0; pipe < kPipes.size(); ++pipe) {
        const double ns = Price(run.price).of(core.busy[pipe]);
        busy[pipe] += ns;
        if (ns > 0) available[pipe] += run.end_ns - run.start_ns;
      }
    }
    for (PipeUse& use : profile_.pipes) {
      for (std::size_t pipe = 0; pipe < kPipes.size(); ++pipe) {
        if (use.pipe != name_of(kPipes[pipe]) || available[pipe] == 0) continue;
        use.busy_share = std::min(1.0, busy[pipe] / available[pipe]);
      }
    }
  }

  const Team& team_;
  const ChipTiming& chip_;
  const LaunchRecord& launch_;
  Profile& profile_;
  Outcome outcome_;
};

}  // namespace

Outcome estimate(const Team& team, const ChipTiming& chip, const LaunchRecord& launch, bool cold_l2,
                 Profile& profile) {
  return Estimator(team, chip, launch, profile).run(cold_l2);
}

}  // namespace hostcore::timing
