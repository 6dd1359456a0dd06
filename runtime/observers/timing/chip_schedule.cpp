#include "observers/timing/chip_schedule.h"

#include <algorithm>
#include <limits>
#include <unordered_map>

namespace hostcore::timing {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

class BlockScheduler {
 public:
  BlockScheduler(const ChipTiming& chip, const std::vector<BlockDemand>& blocks,
                 const Conditions& conditions)
      : chip_(chip),
        blocks_(blocks),
        conditions_(conditions),
        runs_(blocks.size()),
        free_at_(conditions.cores, conditions.ready_ns) {}

  std::vector<BlockRun> run() && {
    std::uint32_t next = 0;
    double dispatcher = chip_.dispatch_ns;
    while (next < blocks_.size() || !running_.empty()) {
      const auto core = std::ranges::min_element(free_at_);
      const double due = next < blocks_.size() ? std::max({*core, dispatcher, now_}) : kNever;
      if (advance_to(due)) continue;
      runs_[next] = {.core = static_cast<std::uint32_t>(core - free_at_.begin()), .start_ns = now_};
      start(next++);
      *core = kNever;
      // The first round is handed out while the code is on its way.
      dispatcher = (next < conditions_.cores ? dispatcher : now_) + chip_.dispatch_ns;
    }
    return std::move(runs_);
  }

 private:
  struct Running {
    std::uint32_t block;
    double left;   // of its work, from 1 to 0
    Times gm_use;  // shares of the bandwidth
    Times l2_use;
  };
  struct Line {
    double free_at = 0;
    double busy_until = 0;
  };

  void start(std::uint32_t index) {
    const BlockDemand& block = blocks_[index];
    Running& running = running_.emplace_back(Running{index, 1});
    for (std::size_t i = 0; i < kPrices.size(); ++i) {
      running.gm_use.at[i] = block.gm_bytes / block.duration.at[i] / chip_.reachable_gm_rate();
      running.l2_use.at[i] = block.l2_bytes / block.duration.at[i] / chip_.l2_rate;
    }
  }

  // Uses are shares of the bandwidth. Waits grow gently with use, and without bound near the limit.
  double price_of_a_byte(double gm_use, double l2_use) const {
    if (gm_use >= 1 || l2_use >= 1) return kNever;
    const double slow = conditions_.slow_share;
    const double near_price = blocks_.size() > 2 ? chip_.shared_port_price : 0;
    return slow * chip_.miss_price + (1 - slow) * near_price +
           conditions_.miss_share * chip_.gm_load_price * gm_use +
           chip_.gm_saturation_price * gm_use / (1 - gm_use) +
           chip_.l2_load_price * l2_use / (1 - l2_use);
  }

  // The price at which the running blocks' own demand would set that price.
  double settle_price() const {
    constexpr double kHighestPrice = 4;
    constexpr int kHalvings = 28;
    Times gm;
    Times l2;
    for (const Running& running : running_) {
      gm += running.gm_use;
      l2 += running.l2_use;
    }
    // Durations, not their inverses, are linear in the price.
    for (Times* uses : {&gm, &l2}) {
      for (double& use : uses->at) use = 1 / std::max(use, 1e-12);
    }
    double low = 0;
    double high = kHighestPrice;
    for (int i = 0; i < kHalvings; ++i) {
      const double middle = (low + high) / 2;
      const Price price(middle);
      const double asked = price_of_a_byte(1 / price.of(gm), 1 / price.of(l2));
      (asked > middle ? low : high) = middle;
    }
    return high;
  }

  // Stops early, and returns true, if a block ends first.
  bool advance_to(double moment) {
    const double ns_per_byte = settle_price();
    const Price price(ns_per_byte);
    double step = moment - now_;
    const Running* first = nullptr;
    for (const Running& running : running_) {
      const double needs = running.left * price.of(blocks_[running.block].duration);
      if (needs >= step) continue;
      step = needs;
      first = &running;
    }
    now_ += step;
    for (Running& running : running_) {
      const double done = std::min(running.left, step / price.of(blocks_[running.block].duration));
      running.left -= done;
      runs_[running.block].price += done * ns_per_byte;
    }
    if (first == nullptr) return false;
    end(first->block);
    running_.erase(running_.begin() + (first - running_.data()));
    return true;
  }

  // A shared line takes one write at a time: the block's last write queues behind the last of the
  // blocks before it, and all its writes behind all of theirs.
  void end(std::uint32_t index) {
    BlockRun& run = runs_[index];
    run.end_ns = now_;
    double released = now_;
    for (const LineUse& use : blocks_[index].contested_lines) {
      Line& line = lines_[use.line];
      const double turns = static_cast<double>(use.writes) * chip_.line_turn_ns;
      line.busy_until =
          std::max(line.busy_until, run.start_ns) + std::min(turns, now_ - run.start_ns);
      line.free_at = std::max({now_, line.busy_until, line.free_at + chip_.line_turn_ns});
      released = std::max(released, line.free_at);
    }
    run.queued_ns = released - now_;
    free_at_[run.core] = released;
  }

  const ChipTiming& chip_;
  const std::vector<BlockDemand>& blocks_;
  const Conditions& conditions_;
  std::vector<BlockRun> runs_;
  std::vector<double> free_at_;  // by core
  std::vector<Running> running_;
  std::unordered_map<std::uintptr_t, Line> lines_;
  double now_ = 0;
};

}  // namespace

std::vector<BlockRun> schedule_blocks(const ChipTiming& chip,
                                      const std::vector<BlockDemand>& blocks,
                                      const Conditions& conditions) {
  return BlockScheduler(chip, blocks, conditions).run();
}

}  // namespace hostcore::timing
