#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "base/message.h"
#include "hostcore/blocks.h"
#include "observers/timing/launch_record.h"
#include "observers/timing/profile_output.h"

// Each piece of advice is a change to the slowest core's steps, or to the number of blocks. Its
// gain is what the model gives when the change is made.
namespace hostcore::timing {
namespace {

using Kind = TimedStep::Kind;

constexpr double kLeastGain = 0.03;  // of the time; less is not worth a change
constexpr std::size_t kMostAdvice = 5;
constexpr std::uint64_t kLoop = 4;  // calls from one line, from which it counts as a loop

class Advisor {
 public:
  Advisor(const TimedLaunch& timed, const Profile& profile)
      : timed_(timed), outcome_(timed.outcome), profile_(profile) {}

  std::vector<Advice> advise() && {
    for (core_ = 0; core_ < timed_.replays.size(); ++core_) {
      if (replay().ns <= 0) continue;
      for (const Loss loss :
           {Loss::OffLine, Loss::ShortRows, Loss::RaggedRows, Loss::BankConflicts, Loss::Scalars}) {
        try_without(loss);
      }
      try_larger_calls();
      try_two_buffers();
      try_fetching_ahead();
      try_without_round_trips();
      try_without_barriers();
    }
    try_other_block_counts();
    try_own_lines();
    std::ranges::stable_sort(advice_, std::greater(), &Advice::gain_us);
    advice_.resize(std::min(advice_.size(), kMostAdvice));
    return std::move(advice_);
  }

 private:
  const Program& program() const { return timed_.launch.slowest[core_].program; }
  const Replay& replay() const { return timed_.replays[core_]; }
  const CallSite& call_of(const TimedStep& step) const { return program().calls[step.call]; }

  // No change to the kernel gets round the time that GM needs for its bytes.
  void offer(double gain_ns, Site site, std::string text) {
    gain_ns = std::min(gain_ns, outcome_.total_ns - outcome_.lead_ns - outcome_.gm_ns / 0.95);
    if (gain_ns < kLeastGain * outcome_.total_ns) return;
    advice_.push_back({std::move(text), site.file, site.line, gain_ns / 1000});
  }

  double gain_of(const std::function<void(TimedStep&)>& change) const {
    Program changed = program();
    std::ranges::for_each(changed.steps, change);
    const double price = outcome_.run_of(timed_.launch.slowest[core_].slot).price;
    const double share = 1 - replay_ns(timed_.chip, changed, price) / replay().ns;
    // The other kind of core may end sooner as it is.
    return share * outcome_.steps_ns * std::min(replay().ns / timed_.replays[0].ns, 1.0);
  }

  // A step of the call that weighs most along the critical path, or null if none has any weight.
  const TimedStep* blame(const std::function<double(const TimedStep&, const Leg&)>& weigh) const {
    std::vector<std::pair<double, const TimedStep*>> sums(program().calls.size());
    for (const Leg& leg : replay().critical_path) {
      const TimedStep& step = program().steps[leg.step];
      if (const double weight = weigh(step, leg); weight > 0) {
        sums[step.call] = {sums[step.call].first + weight, &step};
      }
    }
    return std::ranges::max_element(sums, {}, [](const auto& sum) { return sum.first; })->second;
  }

  static std::string describe(Loss loss, const CallSite& call) {
    const std::string row = bytes_text(call.bytes / std::max<std::uint64_t>(call.rows, 1));
    switch (loss) {
      case Loss::OffLine:
        return message(
            "{} starts inside a 512-byte GM line; make tiles and each core's share multiples of "
            "512 bytes",
            call.name);
      case Loss::ShortRows:
        return message("rows of {} waste much of {}'s time; make them multiples of 512 bytes", row,
                       call.name);
      case Loss::RaggedRows:
        return message(
            "rows of {} are not whole, aligned 32-byte blocks; make them multiples of 512 bytes",
            row);
      case Loss::BankConflicts:
        return message("{}'s blocks meet in the same UB banks; use an odd block stride", call.name);
      default:
        return message(
            "{} calls of {} keep the scalar unit busy; use a copy or a vector instruction",
            call.calls, call.name);
    }
  }

  void try_without(Loss loss) {
    const auto has_it = [&](const TimedStep& step) {
      return step.loss == loss && (loss != Loss::Scalars || call_of(step).calls >= 4 * kLoop);
    };
    const TimedStep* worst = blame([&](const TimedStep& step, const Leg& leg) {
      return leg.cause == Cause::Work && has_it(step) ? step.lost_ns : 0;
    });
    if (worst == nullptr) return;
    const double gain = gain_of([&](TimedStep& step) {
      if (!has_it(step)) return;
      step.busy.priced_bytes *= 1 - step.lost_ns / step.busy.ns;
      step.busy.ns -= step.lost_ns;
    });
    offer(gain, call_of(*worst).site, describe(loss, call_of(*worst)));
  }

  // With tiles `factor` times as long, what each call costs whatever its size is paid that much
  // less often.
  void try_larger_calls() {
    const auto is_looped = [&](const TimedStep& step) { return call_of(step).calls >= 2 * kLoop; };
    const TimedStep* worst = blame([&](const TimedStep& step, const Leg& /*leg*/) {
      const bool counts = step.kind == Kind::Run && step.pipe != Pipe::S && is_looped(step);
      return counts ? step.fixed_ns + step.latency.ns + step.issue_ns : 0;
    });
    if (worst == nullptr || (worst->pipe != Pipe::V && call_of(*worst).rows == 0)) return;
    const CallSite& call = call_of(*worst);
    // Calls that small are for one row of many, and can be joined in the same buffers.
    const bool is_tiny =
        (call.pipe == Pipe::V ? call.repeats * 256 : call.bytes) / call.calls <= 1024;
    const std::uint32_t factor =
        is_tiny ? 4 : std::min(profile_.ub_bytes / std::max(profile_.ub_bytes_used, 1U), 4U);
    if (factor < 2 || profile_.ub_bytes_used == 0) return;
    const double kept = 1.0 / factor;
    const double gain = gain_of([&](TimedStep& step) {
      if (!is_looped(step) || step.loss == Loss::Scalars) return;
      step.issue_ns *= kept;
      step.busy.ns -= step.fixed_ns * (1 - kept);
      step.latency = {step.latency.ns * kept, step.latency.priced_bytes * kept};
    });
    offer(
        gain, call.site,
        call.pipe == Pipe::V
            ? message("{} runs {} repeats at a time, and starts up for each; give it {} times as "
                      "many elements, or a high-level call more scratch",
                      call.name, call.repeats / call.calls, factor)
            : message("copies of {} spend their time starting; move {} times as much with each {}",
                      bytes_text(call.bytes / call.calls), factor, call.name));
  }

  bool is_only_buffer(const TimedStep& step) const {
    if (step.kind != Kind::Set && step.kind != Kind::Wait) return false;
    const Signal& signal = program().signals[step.signal];
    return signal.kind == Signal::Kind::Freed && signal.buffers == 1 && signal.from != signal.to;
  }

  // A second buffer makes AllocTensor wait for the FreeTensor before the last.
  std::function<void(TimedStep&)> with_two_buffers() const {
    const auto count = static_cast<std::uint32_t>(program().signals.size());
    return [this, count, allocations = std::vector<std::uint32_t>(count)](TimedStep& step) mutable {
      if (!is_only_buffer(step)) return;
      if (step.kind == Kind::Wait) ++allocations[step.signal];
      step.signal += count * (allocations[step.signal] % 2);
    };
  }

  // What to add to advice that needs a second buffer in each queue that has one.
  std::string note_on_room() const {
    std::uint64_t more = 0;
    for (const Signal& signal : program().signals) {
      if (signal.kind == Signal::Kind::Freed && signal.buffers == 1) more += signal.ub_bytes;
    }
    return profile_.ub_bytes_used + more > profile_.ub_bytes ? ", with shorter tiles to fit UB"
                                                             : "";
  }

  void try_two_buffers() {
    two_buffers_gain_ = 0;
    const TimedStep* worst = blame([&](const TimedStep& step, const Leg& leg) {
      return leg.cause == Cause::Flag && is_only_buffer(step) ? 1 : 0;
    });
    if (worst == nullptr) return;
    const Site queue = program().signals[worst->signal].queue;
    const std::string name = timed_.source.buffer_name(queue);
    two_buffers_gain_ = gain_of(with_two_buffers());
    offer(two_buffers_gain_, queue,
          message("{} has one buffer, so {} waits for {} to free it; give each queue two{}",
                  name.empty() ? "this queue" : name, name_of(worst->pipe),
                  name_of(program().signals[worst->signal].from), note_on_room()));
  }

  // The scalar unit issues in order, so while it waits for a result the next tile's load does too.
  void try_fetching_ahead() {
    const auto holds_scalar_unit = [&](const TimedStep& step) {
      return step.kind == Kind::Wait && step.pipe == Pipe::S && call_of(step).calls >= kLoop;
    };
    const auto is_looped_load = [&](const TimedStep& step) {
      return step.kind == Kind::Run && call_of(step).loads_ub && call_of(step).calls >= kLoop;
    };
    const TimedStep* load = blame([&](const TimedStep& step, const Leg& leg) {
      return leg.cause == Cause::Work && is_looped_load(step) ? leg.ns : 0;
    });
    const TimedStep* wait = blame(
        [&](const TimedStep& step, const Leg& /*leg*/) { return holds_scalar_unit(step) ? 1 : 0; });
    if (load == nullptr || wait == nullptr) return;
    const std::function<void(TimedStep&)> double_buffer = with_two_buffers();
    const double gain = gain_of([&](TimedStep& step) {
      double_buffer(step);
      step.is_early = is_looped_load(step);
    });
    if (gain - two_buffers_gain_ < kLeastGain * outcome_.total_ns) return;
    const CallSite& holder = call_of(*wait);
    offer(gain, call_of(*load).site,
          message("this load does not overlap the compute, since it is issued only after the {} at "
                  "{}; fetch the next tile early, into a second buffer",
                  holder.name, place_text(holder.site.file, holder.site.line)));
  }

  void try_without_round_trips() {
    const auto is_round_trip = [&](const TimedStep& step) {
      if (step.kind != Kind::Wait || step.pipe != Pipe::S || call_of(step).calls < kLoop)
        return false;
      const Signal& signal = program().signals[step.signal];
      return signal.from == Pipe::V &&
             (signal.kind == Signal::Kind::Result || signal.kind == Signal::Kind::Flag);
    };
    const TimedStep* worst = blame(
        [&](const TimedStep& step, const Leg& /*leg*/) { return is_round_trip(step) ? 1 : 0; });
    if (worst == nullptr) return;
    std::set<std::uint32_t> calls;
    const double gain = gain_of([&](TimedStep& step) {
      if (!is_round_trip(step)) return;
      calls.insert(step.call);
      step.kind = Kind::Issue;
    });
    std::string others;
    for (const std::uint32_t call : calls) {
      const Site site = program().calls[call].site;
      if (call != worst->call) others += ", and at " + place_text(site.file, site.line);
    }
    offer(gain, call_of(*worst).site,
          message("the scalar unit waits for a vector result here{}: a GetValue round trip, {} "
                  "times; keep the value in a tensor, and spread it with Brcb or a stride of 0",
                  others, call_of(*worst).calls));
  }

  void try_without_barriers() {
    const auto is_looped_barrier = [&](const TimedStep& step) {
      return step.kind == Kind::Drain && step.pipe == Pipe::All && call_of(step).calls >= kLoop;
    };
    const TimedStep* worst = blame(
        [&](const TimedStep& step, const Leg& /*leg*/) { return is_looped_barrier(step) ? 1 : 0; });
    if (worst == nullptr) return;
    const double gain = gain_of([&](TimedStep& step) {
      if (is_looped_barrier(step)) step.kind = Kind::Issue;
    });
    offer(gain, call_of(*worst).site,
          "PipeBarrier<PIPE_ALL> in a loop keeps the pipes from overlapping; use queues of two "
          "buffers, or flags between just the pipes concerned");
  }

  // blockDim is on no line of the kernel, so its advice points at the work that it would divide.
  Site busiest_line() const {
    if (profile_.lines.empty()) return Site::nowhere();
    return Site::here(profile_.lines[0].file.c_str(), profile_.lines[0].line);
  }

  // Of one core's time, what it would take however little it had to do: one call from each line.
  double fixed_share() {
    core_ = 0;
    std::vector<bool> seen(program().calls.size());
    Program once = program();
    std::erase_if(once.steps, [&](const TimedStep& step) {
      const bool is_again = seen[step.call] && call_of(step).calls > 1;
      seen[step.call] = true;
      return is_again;
    });
    for (TimedStep& step : once.steps) {
      if (step.loss != Loss::Scalars) step.busy = {step.fixed_ns};
    }
    const double price = outcome_.run_of(timed_.launch.slowest[0].slot).price;
    return replay_ns(timed_.chip, once, price) / replay().ns * profile_.explained_share;
  }

  void try_other_block_counts() {
    if (timed_.replays.empty() || timed_.replays[0].ns <= 0) return;
    const ChipTiming& chip = timed_.chip;
    const Conditions& conditions = outcome_.conditions;
    const std::uint32_t blocks = profile_.block_dim;
    const std::uint32_t slowest = timed_.launch.slowest[0].slot;
    const double fixed_ns =
        fixed_share() * Price(outcome_.run_of(slowest).price).of(timed_.launch.cores[slowest].end);
    double work_ns = 0;
    for (const BlockRun& run : outcome_.runs) {
      work_ns += std::max(run.end_ns - run.start_ns - chip.block_start_ns - fixed_ns, 0.0);
    }
    const auto time_on = [&](std::uint32_t count) {
      return outcome_.lead_ns + std::max(conditions.ready_ns, count * chip.dispatch_ns) +
             chip.block_start_ns + fixed_ns + std::max(work_ns / count, outcome_.l2_ns / 0.7);
    };
    std::uint32_t best = 1;
    for (std::uint32_t count = 2; count <= conditions.cores; ++count) {
      if (time_on(count) < time_on(best)) best = count;
    }
    const double now = outcome_.total_ns - outcome_.shared_lines_ns;
    if (blocks > conditions.cores) {
      return offer(now - time_on(best), busiest_line(),
                   message("{} blocks on {} cores take {} rounds; divide this work evenly among {}",
                           blocks, conditions.cores, profile_.rounds, best));
    }
    offer(now - time_on(blocks), busiest_line(),
          message("the work is uneven: the mean core has {:.0f}% less than the slowest",
                  100 * (1 - profile_.core_balance)));
    offer(time_on(blocks) - time_on(best), busiest_line(),
          best > blocks
              ? message("it uses {} of {} cores; divide this work among {}", blocks,
                        conditions.cores, best)
              : message("starting {} blocks takes longer than this work; try {}", blocks, best));
  }

  void try_own_lines() {
    if (timed_.launch.slowest.empty()) return;
    const std::vector<CallSite>& calls = timed_.launch.slowest[0].program.calls;
    const auto writer = std::ranges::max_element(calls, {}, &CallSite::small_writes);
    if (writer == calls.end()) return;
    offer(outcome_.shared_lines_ns, writer->site,
          "cores take turns to write the same 512-byte GM lines; use fewer cores, or give each "
          "lines of its own");
  }

  const TimedLaunch& timed_;
  const Outcome& outcome_;
  const Profile& profile_;
  std::size_t core_ = 0;  // of launch.slowest
  double two_buffers_gain_ = 0;
  std::vector<Advice> advice_;
};

}  // namespace

std::vector<Advice> advise(const TimedLaunch& timed, const Profile& profile) {
  return Advisor(timed, profile).advise();
}

}  // namespace hostcore::timing
