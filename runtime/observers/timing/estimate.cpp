#include <algorithm>
#include <span>

#include "hostcore/blocks.h"
#include "machine/team.h"
#include "observers/timing/chip_schedule.h"
#include "observers/timing/launch_record.h"

namespace hostcore::timing {
namespace {

// The longest that any of the cube's pipes works for this core.
Times cube_work(const CoreRecord& core) {
  Times work = Times::priced(core.l1_loads.ns, core.l1_loads.priced_bytes);
  for (const Pipe pipe : {Pipe::MTE1, Pipe::M, Pipe::Fix}) {
    const Busy& busy = core.pipes[index_of(pipe)];
    work.wait_for(Times::priced(busy.ns, busy.priced_bytes));
  }
  return work;
}

BlockDemand demand_of(const ChipTiming& chip, std::span<const CoreRecord> cores, Misses misses) {
  BlockDemand block;
  Times cube;
  for (const CoreRecord& core : cores) {
    block.duration.wait_for(core.end);
    // The Matmul API is timed on the core that calls it, but a block has only one cube.
    cube += cube_work(core);
    const auto weigh = [&](std::uint64_t bytes, std::uint64_t rows) {
      return static_cast<double>(bytes) + static_cast<double>(rows) * chip.gm_row_bytes;
    };
    block.gm_bytes +=
        misses.read * weigh(core.bytes_read, core.rows_read) +
        misses.written * weigh(core.bytes_written, core.rows_written) * chip.gm_write_weight;
    block.l2_bytes += core.line_bytes;
    block.contested_lines.insert(block.contested_lines.end(), core.contested_lines.begin(),
                                 core.contested_lines.end());
  }
  block.duration.wait_for(cube);
  block.duration += chip.block_start_ns;
  return block;
}

bool has_worked(const CoreRecord& core) {
  return std::ranges::any_of(core.pipes, [](const Busy& busy) { return busy.instructions != 0; });
}

class Estimator {
 public:
  Estimator(const Team& team, const ChipTiming& chip, const LaunchRecord& launch, Profile& profile)
      : team_(team),
        chip_(chip),
        launch_(launch),
        profile_(profile),
        per_block_(team.cores() / profile.block_dim) {}

  Outcome run(bool cold_l2) {
    const bool uses_cube = std::ranges::any_of(launch_.cores, [](const CoreRecord& core) {
      return core.pipes[index_of(Pipe::M)].instructions != 0;
    });
    const Chip& chip = *team_.settings().chip;
    outcome_.cores =
        uses_cube || team_.cubes_per_block() != 0 ? chip.cube_cores : chip.vector_cores;
    profile_.rounds = static_cast<std::uint32_t>(divide_up(profile_.block_dim, outcome_.cores));

    const Misses misses = misses_of(launch_.tensors, chip_.l2_bytes, cold_l2);
    const auto read = static_cast<double>(profile_.bytes_read);
    const auto written = static_cast<double>(profile_.bytes_written);
    const double missed = misses.read * read + misses.written * written;
    const double miss_share = missed / std::max(read + written, 1.0);
    std::vector<BlockDemand> blocks;
    blocks.reserve(profile_.block_dim);
    for (std::size_t slot = 0; slot < launch_.cores.size(); slot += per_block_) {
      blocks.push_back(
          demand_of(chip_, std::span(launch_.cores).subspan(slot, per_block_), misses));
    }
    warm_up(blocks);
    runs_ = schedule_blocks(chip_, blocks, outcome_.cores, miss_share);

    std::uint32_t tensors = 0;
    for (const CoreRecord& core : launch_.cores) tensors = std::max(tensors, core.tensors);
    lead_ns_ =
        chip_.launch_ns + (uses_cube ? chip_.cube_launch_ns : 0) + tensors * chip_.first_touch_ns;
    const double total_ns = lead_ns_ + measure_cores();
    profile_.npu_estimate_us = total_ns / 1000;
    profile_.gm_share = missed / total_ns / chip_.gm_rate;
    profile_.l2_hit_share = 1 - miss_share;
    share_pipes();
    name_bottleneck(blocks, total_ns);
    for (std::uint32_t slot = 0; slot < launch_.cores.size(); ++slot) {
      place_spans(slot, blocks[slot / per_block_]);
    }
    return outcome_;
  }

 private:
  // A cube warms up once, however many blocks and vector cores its loads are divided among.
  void warm_up(std::vector<BlockDemand>& blocks) {
    std::vector<double> cold_bytes(std::min(outcome_.cores, profile_.block_dim),
                                   chip_.nz_warm_up_bytes);
    warm_up_ns_.resize(launch_.cores.size());
    for (std::size_t slot = 0; slot < launch_.cores.size(); ++slot) {
      const std::size_t block = slot / per_block_;
      double& left = cold_bytes[block % cold_bytes.size()];
      const double bytes = std::min(left, static_cast<double>(launch_.cores[slot].nz_bytes));
      left -= bytes;
      warm_up_ns_[slot] = bytes * chip_.nz_warm_up_ns_per_byte;
      blocks[block].duration += warm_up_ns_[slot];
    }
  }

  // Returns when the last block is done.
  double measure_cores() {
    std::vector<double> working(std::min(outcome_.cores, profile_.block_dim));
    std::vector<double> queued(working.size());
    double last = 0;
    for (const BlockRun& run : runs_) {
      working[run.core] += run.end_ns - run.start_ns;
      queued[run.core] += run.queued_ns;
      last = std::max(last, run.end_ns + run.queued_ns);
    }
    double sum = 0;
    for (const double ns : working) sum += ns;
    profile_.core_balance = sum / static_cast<double>(working.size()) / std::ranges::max(working);
    outcome_.queued_share = std::ranges::max(queued) / (lead_ns_ + last);
    return last;
  }

  void share_pipes() {
    std::array<double, kPipes.size()> busy{};
    std::array<double, kPipes.size()> available{};
    for (std::size_t slot = 0; slot < launch_.cores.size(); ++slot) {
      const CoreRecord& core = launch_.cores[slot];
      if (!has_worked(core)) continue;
      const BlockRun& run = runs_[slot / per_block_];
      outcome_.core_ns += run.end_ns - run.start_ns;
      busy[index_of(Pipe::MTE2)] += warm_up_ns_[slot];
      for (std::size_t pipe = 0; pipe < kPipes.size(); ++pipe) {
        busy[pipe] += core.pipes[pipe].at(run.price);
        if (core.pipes[pipe].ns > 0) available[pipe] += run.end_ns - run.start_ns;
      }
    }
    for (PipeUse& use : profile_.pipes) {
      for (std::size_t pipe = 0; pipe < kPipes.size(); ++pipe) {
        if (use.pipe != name_of(kPipes[pipe]) || available[pipe] == 0) continue;
        use.busy_share = std::min(1.0, busy[pipe] / available[pipe]);
      }
    }
  }

  void name_bottleneck(const std::vector<BlockDemand>& blocks, double total_ns) {
    constexpr double kSaturated = 0.8;
    double gm_bytes = 0;
    double l2_bytes = 0;
    for (const BlockDemand& block : blocks) {
      gm_bytes += block.gm_bytes;
      l2_bytes += block.l2_bytes;
    }
    const double launch_ns = lead_ns_ + profile_.rounds * chip_.block_start_ns +
                             std::min(outcome_.cores, profile_.block_dim) * chip_.dispatch_ns;
    const auto busiest = std::ranges::max_element(profile_.pipes, {}, &PipeUse::busy_share);
    if (gm_bytes / chip_.gm_rate > kSaturated * total_ns) {
      profile_.bottleneck = "GM bandwidth";
    } else if (l2_bytes / chip_.l2_rate > kSaturated * total_ns) {
      profile_.bottleneck = "L2 bandwidth";
    } else if (outcome_.queued_share > 0.4) {
      profile_.bottleneck = "shared GM lines";
    } else if (launch_ns > total_ns / 2 || busiest == profile_.pipes.end()) {
      profile_.bottleneck = "launch";
    } else {
      profile_.bottleneck = busiest->pipe;
    }
  }

  void place_spans(std::uint32_t slot, const BlockDemand& block) {
    const CoreRecord& core = launch_.cores[slot];
    const BlockRun& run = runs_[slot / per_block_];
    const Price price(run.price);
    // The price changed while the block ran, so its mean gives not quite the block's length.
    const double us_per_ns = (run.end_ns - run.start_ns) / price.of(block.duration) / 1000;
    const double origin_us = (lead_ns_ + run.start_ns) / 1000 + chip_.block_start_ns * us_per_ns;
    const CoreIdentity identity = team_.identity_of(slot);
    const auto place = [&](const SpanRecord& span, double start) {
      profile_.spans.push_back({.core = run.core * identity.sub_count + identity.sub_index,
                                .on_cube_core = identity.kind == CoreKind::Cube,
                                .block = slot / per_block_,
                                .pipe = name_of(span.pipe),
                                .name = span.name,
                                .start_us = origin_us + start * us_per_ns,
                                .duration_us = span.length.at(run.price) * us_per_ns,
                                .bytes = span.bytes,
                                .file = span.site.file,
                                .line = span.site.line});
    };
    // The block's warm-up is drawn in one piece, before its instructions.
    double delay = 0;
    const std::uint32_t first = slot - slot % per_block_;
    for (std::uint32_t each = first; each < first + per_block_; ++each) {
      if (each == slot && warm_up_ns_[slot] > 0 && !core.spans.empty()) {
        place({{}, {warm_up_ns_[slot]}, Pipe::MTE2, "warm-up", core.spans.front().site, 0}, delay);
      }
      delay += warm_up_ns_[each];
    }
    for (const SpanRecord& span : core.spans) place(span, delay + price.of(span.start));
    profile_.spans_dropped += core.spans_dropped;
  }

  const Team& team_;
  const ChipTiming& chip_;
  const LaunchRecord& launch_;
  Profile& profile_;
  const std::uint32_t per_block_;
  Outcome outcome_;
  std::vector<BlockRun> runs_;
  std::vector<double> warm_up_ns_;  // by slot
  double lead_ns_ = 0;              // before the first block starts
};

}  // namespace

Outcome estimate(const Team& team, const ChipTiming& chip, const LaunchRecord& launch, bool cold_l2,
                 Profile& profile) {
  return Estimator(team, chip, launch, profile).run(cold_l2);
}

}  // namespace hostcore::timing
