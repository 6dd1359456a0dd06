#include "observers/timing/timeline.h"

#include <algorithm>
#include <mutex>
#include <string_view>
#include <tuple>

#include "base/raise.h"
#include "hostcore/blocks.h"
#include "observers/timing/core_timeline.h"
#include "observers/timing/launch_record.h"
#include "observers/timing/profile_output.h"

namespace hostcore {
namespace timing {
namespace {

auto key_of(const SiteRecord& site) {
  return std::tuple(site.site.line, std::string_view(site.name), std::string_view(site.site.file),
                    site.pipe);
}

// Keeps `all` sorted, so that the order in which cores end does not show.
void merge(std::vector<SiteRecord>& all, const SiteRecord& site) {
  const auto place = std::ranges::lower_bound(all, key_of(site), {}, key_of);
  if (place == all.end() || key_of(*place) != key_of(site)) {
    all.insert(place, site);
    return;
  }
  for (const auto member :
       {&SiteRecord::calls, &SiteRecord::bytes, &SiteRecord::rows, &SiteRecord::repeats,
        &SiteRecord::small_writes, &SiteRecord::busy_ps}) {
    (*place).*member += site.*member;
  }
  for (std::size_t i = 0; i < site.lost_ps.size(); ++i) place->lost_ps[i] += site.lost_ps[i];
}

void merge(std::vector<TensorTraffic>& all, const TensorTraffic& tensor) {
  auto place = std::ranges::find(all, tensor.range, &TensorTraffic::range);
  if (place == all.end()) place = all.insert(place, {tensor.range});
  place->read.add(tensor.read);
  place->written.add(tensor.written);
  place->has_scalar_reads |= tensor.has_scalar_reads;
}

class Timeline final : public Observer {
 public:
  explicit Timeline(const Team& team)
      : team_(team),
        chip_(timing_of(*team.settings().chip)),
        options_(team.launch().options.profile != nullptr
                     ? *team.launch().options.profile
                     : ProfileOptions{.most_spans = spans_wanted_by_environment()}),
        // The checker reads what instructions did.
        skips_(options_.skip_arithmetic && team.settings().mode != Mode::Check),
        links_(team),
        running_(team.cores()) {
    record_.cores.resize(team.cores());
  }

  void begin_core(Core& core) override {
    // A chip with no data is timed like any other, and only the counts are kept.
    const ChipTiming& chip = chip_ != nullptr ? *chip_ : *timing_of(default_chip());
    const double l2_share = chip.l2_bytes / std::min(team_.cores(), core.chip().vector_cores);
    running_[core.slot()] = std::make_unique<CoreTimeline>(
        chip, links_, static_cast<std::uint64_t>(l2_share),
        chip_ != nullptr ? divide_up(options_.most_spans, team_.cores()) : 0);
  }

  bool before(Core& core, const AccessPlan& plan) override {
    if (const auto* sync = plan.as<detail::CoreSync>(detail::core_sync_unit))
      running_[core.slot()]->arrive(core, *sync);
    return !skips_;
  }

  void after(Core& core, const AccessPlan& plan) override {
    CoreTimeline& timeline = *running_[core.slot()];
    timeline.add(core, plan);
    // Only once: the destructors that the fault runs make calls too.
    if (timeline.calls() - 1 == options_.most_calls) {
      raise(FaultId::Deadlock, plan.site,
            message("the kernel seems to loop for ever: a core has made more than {} calls",
                    options_.most_calls));
    }
  }

  // A search for the best tiling must not settle on one whose buffers do not fit.
  void on_mistake(Core& /*core*/, const OperandName& /*name*/, const Fault& fault) override {
    if (skips_ && fault.id == FaultId::Capacity) throw KernelFault{fault};
  }

  void end_core(Core& core) override {
    const std::unique_ptr<CoreTimeline> timeline = std::move(running_[core.slot()]);
    record_.cores[core.slot()] = timeline->finish();
    const std::lock_guard lock(mutex_);
    ++ended_;
    for (const SiteRecord& site : timeline->sites()) merge(record_.sites, site);
    for (const TensorTraffic& tensor : timeline->traffic().tensors())
      merge(record_.tensors, tensor);
    profile_.read_skipped_data |= skips_ && timeline->reads_ub_scalars();
    if (timeline->single_buffer().line != 0 && core.slot() < single_buffer_slot_) {
      single_buffer_slot_ = core.slot();
      record_.single_buffer = timeline->single_buffer();
    }
    note_ub_layout(core);
  }

  void finish(LaunchResult& result) override {
    if (ended_ != team_.cores()) return;  // half a launch has no meaningful time
    profile_.kernel = team_.launch().kernel;
    profile_.chip = team_.settings().chip->name;
    profile_.block_dim = team_.launch().block_dim;
    profile_.ub_bytes = team_.settings().chip->ub_bytes;
    count();
    for (const TensorTraffic& tensor : record_.tensors) {
      profile_.read_skipped_data |= skips_ && tensor.has_scalar_reads && tensor.written.bytes != 0;
    }
    if (chip_ != nullptr) {
      const Outcome outcome = estimate(team_, *chip_, record_, options_.cold_l2, profile_);
      profile_.advice = advise(record_, outcome, profile_);
    }
    if (team_.launch().options.profile == nullptr) publish_to_environment(profile_);
    result.profile = std::make_shared<const Profile>(std::move(profile_));
  }

 private:
  void note_ub_layout(const Core& core) {
    const auto& buffers = core.memory.buffers();
    const auto is_laid_out = [&](const Buffer& buffer) {
      return buffer.memory == Memory::UB &&
             &buffer != core.pipe.stack[static_cast<int>(Memory::UB)];
    };
    std::uint32_t used = 0;
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      if (is_laid_out(buffers[i])) used = std::max(used, buffers[i].address + buffers[i].bytes);
    }
    if (std::pair(used, layout_slot_) <= std::pair(profile_.ub_bytes_used, core.slot())) return;
    layout_slot_ = core.slot();
    profile_.ub_bytes_used = used;
    profile_.ub_layout.clear();
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      const Buffer& buffer = buffers[i];
      if (!is_laid_out(buffer)) continue;
      profile_.ub_layout.push_back({name_of(buffer.position), buffer.address, buffer.bytes,
                                    buffer.site.file, buffer.site.line});
    }
  }

  void count() {
    std::array<std::uint64_t, kPipes.size()> instructions{};
    for (const CoreRecord& core : record_.cores) {
      profile_.bytes_read += core.bytes_read;
      profile_.bytes_written += core.bytes_written;
      for (std::size_t i = 0; i < kPipes.size(); ++i) instructions[i] += core.pipes[i].instructions;
    }
    for (std::size_t i = 0; i < kPipes.size(); ++i) {
      profile_.instructions += instructions[i];
      if (instructions[i] != 0 || kPipes[i] == Pipe::S) {
        profile_.pipes.push_back({name_of(kPipes[i]), instructions[i]});
      }
    }
  }

  const Team& team_;
  const ChipTiming* const chip_;
  const ProfileOptions options_;
  const bool skips_;
  CoreLinks links_;
  std::vector<std::unique_ptr<CoreTimeline>> running_;  // by slot

  std::mutex mutex_;  // for the rest, but for a core's own record
  LaunchRecord record_;
  Profile profile_;
  std::uint32_t ended_ = 0;
  // Where cores differ, the first one is reported.
  std::uint32_t single_buffer_slot_ = UINT32_MAX;
  std::uint32_t layout_slot_ = UINT32_MAX;
};

}  // namespace
}  // namespace timing

bool has_timing_data(const Chip& chip) { return timing::timing_of(chip) != nullptr; }

std::unique_ptr<Observer> make_timeline(Team& team) {
  return std::make_unique<timing::Timeline>(team);
}

}  // namespace hostcore
