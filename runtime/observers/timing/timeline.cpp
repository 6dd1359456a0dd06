#include "observers/timing/timeline.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "base/raise.h"
#include "hostcore/blocks.h"
#include "observers/timing/core_timeline.h"
#include "observers/timing/launch_record.h"
#include "observers/timing/layouts.h"
#include "observers/timing/profile_output.h"

namespace hostcore {
namespace timing {
namespace {

void merge(std::vector<TensorTraffic>& all, const TensorTraffic& tensor) {
  auto place = std::ranges::find(all, tensor.range, &TensorTraffic::range);
  if (place == all.end()) place = all.insert(place, {tensor.range});
  place->read.add(tensor.read);
  place->written.add(tensor.written);
  place->has_scalar_reads |= tensor.has_scalar_reads;
  place->feeds_cube |= tensor.feeds_cube;
}

// The steps up to and with the last of so many instructions.
std::shared_ptr<const Program> start_of(const Program& program, std::uint64_t instructions) {
  const auto end = std::ranges::find_if(program.steps, [&](const TimedStep& step) {
    return step.kind == TimedStep::Kind::Run && instructions-- == 0;
  });
  return std::make_shared<const Program>(
      Program{{program.steps.begin(), end}, program.calls, program.signals, program.leads});
}

ProfileOptions options_of(const Team& team) {
  const ProfileOptions* given = team.launch().options.profile;
  ProfileOptions options =
      given != nullptr ? *given : ProfileOptions{.most_spans = spans_wanted_by_environment()};
  if (options.calibration == nullptr) options.calibration = calibration_from_environment();
  return options;
}

class Timeline final : public Observer {
 public:
  explicit Timeline(const Team& team)
      : team_(team),
        options_(options_of(team)),
        chip_(timing_of(*team.settings().chip, options_.calibration)),
        // The checker reads what instructions did.
        skips_(options_.skip_arithmetic && team.settings().mode != Mode::Check),
        spans_per_core_(chip_ ? divide_up(options_.most_spans, team.cores()) : 0),
        links_(team),
        running_(team.cores()) {
    // Any core may turn out the slowest, and all that wait for each other are alive at once.
    constexpr std::size_t kStepsInAll = 1 << 20;
    constexpr std::size_t kMostStepsOfOne = 1 << 16;
    constexpr std::size_t kStepsPerSpan = 8;
    const std::uint32_t at_once = std::min(team.cores(), team.settings().chip->vector_cores);
    // A chip with no data is timed like any other, and only the counts are kept.
    setting_.chip = chip_.value_or(timing_of(default_chip()).value_or(ChipTiming{}));
    setting_.crowd = 1 - 1 / std::sqrt(at_once);
    setting_.l2_share = static_cast<std::uint64_t>(setting_.chip.l2_bytes / 2 / at_once);
    setting_.most_steps =
        std::max<std::size_t>(std::min(kStepsInAll / at_once, kMostStepsOfOne),
                              kStepsPerSpan * std::min<std::uint64_t>(spans_per_core_, UINT32_MAX));
    record_.cores.resize(team.cores());
  }

  void begin_core(Core& core) override {
    running_[core.slot()] = std::make_unique<CoreTimeline>(setting_, links_, core);
  }

  bool before(Core& core, const AccessPlan& plan) override {
    if (const auto* sync = plan.as<detail::CoreSync>(detail::core_sync_unit)) {
      running_[core.slot()]->arrive(core, *sync);
    }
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
    CoreRecord& record = record_.cores[core.slot()] = timeline->finish();
    if (spans_per_core_ != 0) record.traced = start_of(timeline->program(), spans_per_core_);
    const std::lock_guard lock(mutex_);
    ++ended_;
    for (const TensorTraffic& tensor : timeline->traffic().tensors())
      merge(record_.tensors, tensor);
    profile_.read_skipped_data |= skips_ && timeline->reads_ub_scalars();
    profile_.counts_own_code |= Probes::of(core).core != nullptr;
    layouts_.add(core);
    if (timeline->program().steps.empty()) return;
    std::optional<KeptCore>& kept = slowest_[core.identity.kind == CoreKind::Cube ? 1 : 0];
    if (!kept || is_slower(core.slot(), kept->slot)) {
      kept = {core.slot(), std::move(timeline->program())};
    }
  }

  void finish(LaunchResult& result) override {
    if (ended_ != team_.cores()) return;  // half a launch has no meaningful time
    profile_.kernel = team_.launch().kernel;
    profile_.chip = team_.settings().chip->name;
    profile_.block_dim = team_.launch().block_dim;
    SourceText source;
    layouts_.fill(*team_.settings().chip, source, profile_);
    count();
    for (const TensorTraffic& tensor : record_.tensors) {
      profile_.read_skipped_data |= skips_ && tensor.has_scalar_reads && tensor.written.bytes != 0;
      profile_.has_unknown_gm |= !tensor.range->known;
    }
    if (chip_) judge(*chip_, source);
    if (team_.launch().options.profile == nullptr) publish_to_environment(profile_);
    result.profile = std::make_shared<const Profile>(std::move(profile_));
  }

 private:
  // The price is not known yet, so this takes a middling one. Of equal cores the first counts as
  // the slower, so that the order in which they end does not show.
  bool is_slower(std::uint32_t slot, std::uint32_t other) const {
    constexpr std::size_t kMiddling = 2;
    return std::pair(record_.cores[slot].end.at[kMiddling], other) >
           std::pair(record_.cores[other].end.at[kMiddling], slot);
  }

  void judge(const ChipTiming& chip, SourceText& source) {
    for (std::optional<KeptCore>& kept : slowest_) {
      if (kept) record_.slowest.push_back(std::move(*kept));
    }
    std::ranges::sort(record_.slowest, [&](const KeptCore& a, const KeptCore& b) {
      return is_slower(a.slot, b.slot);
    });
    const Outcome outcome = estimate(team_, chip, record_, options_.cold_l2, profile_);
    TimedLaunch timed{chip, record_, outcome, {}, source};
    for (const KeptCore& kept : record_.slowest) {
      timed.replays.push_back(replay(chip, kept.program, outcome.run_of(kept.slot).price));
    }
    explain(timed, profile_);
    if (options_.advises) profile_.advice = advise(timed, profile_);
    place_spans(team_, timed, profile_);
  }

  void count() {
    std::array<std::uint64_t, kPipes.size()> instructions{};
    for (const CoreRecord& core : record_.cores) {
      profile_.bytes_read += core.bytes_read;
      profile_.bytes_written += core.bytes_written;
      for (std::size_t i = 0; i < kPipes.size(); ++i) instructions[i] += core.instructions[i];
    }
    for (std::size_t i = 0; i < kPipes.size(); ++i) {
      profile_.instructions += instructions[i];
      if (instructions[i] != 0 || kPipes[i] == Pipe::S) {
        profile_.pipes.push_back({name_of(kPipes[i]), instructions[i]});
      }
    }
  }

  const Team& team_;
  const ProfileOptions options_;
  const std::optional<ChipTiming> chip_;
  const bool skips_;
  const std::uint64_t spans_per_core_;
  CoreSetting setting_;
  CoreLinks links_;
  std::vector<std::unique_ptr<CoreTimeline>> running_;  // by slot

  std::mutex mutex_;  // for the rest, but for a core's own record
  LaunchRecord record_;
  std::array<std::optional<KeptCore>, 2> slowest_;  // of the vector cores, and of the cube cores
  Layouts layouts_;
  Profile profile_;
  std::uint32_t ended_ = 0;
};

}  // namespace
}  // namespace timing

std::unique_ptr<Observer> make_timeline(Team& team) {
  return std::make_unique<timing::Timeline>(team);
}

}  // namespace hostcore
