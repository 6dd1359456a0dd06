#include "observers/timing/replay.h"

#include <algorithm>

namespace hostcore::timing {
namespace {

// Remembers, for every moment, the stretch of time that led up to it.
class TracingClock {
 public:
  struct Moment {
    double at = 0;
    std::int32_t link = -1;

    void wait_for(const Moment& other) {
      if (other.at > at) *this = other;
    }
  };

  TracingClock(double price, bool traces) : price_(price), traces_(traces) { last_run_.fill(-1); }

  void begin(std::uint32_t step) { step_ = step; }

  void pass(Moment& moment, Duration cost, Cause cause) {
    if (traces_) {
      links_.push_back({moment, step_, cause});
      moment.link = static_cast<std::int32_t>(links_.size() - 1);
    }
    moment.at += cost.at(price_);
  }

  void note_run(const TimedStep& step, const Moment& start, const Moment& last_done,
                const Moment& done) {
    if (!traces_) return;
    std::int64_t& last = last_run_[index_of(step.pipe)];
    if (last >= 0) runs_[last].end_ns = std::min(runs_[last].end_ns, start.at);
    last = static_cast<std::int64_t>(runs_.size());
    TimedInstruction& run = runs_.emplace_back(
        TimedInstruction{step_, start.at, done.at, std::max(start.at - last_done.at, 0.0)});
    // Back along the scalar unit's own work, to whatever held it up while this pipe idled.
    for (Moment moment = start; moment.link >= 0 && moment.at > last_done.at;) {
      const Link& link = links_[moment.link];
      if (link.cause == Cause::Flag || link.cause == Cause::OtherCores) {
        run.waited_at = link.step;
        return;
      }
      run.waited_for_issue = step.pipe != Pipe::S;
      moment = link.from;
    }
  }

  Replay finish(Moment end) && {
    Replay result{.ns = end.at, .instructions = std::move(runs_)};
    // Other cores can arrive before this one's pipes are done, which is a step back in time.
    for (double left = end.at; end.link >= 0; end = links_[end.link].from) {
      const Link& link = links_[end.link];
      if (link.from.at >= left) continue;
      result.critical_path.push_back({link.step, link.cause, left - link.from.at});
      left = link.from.at;
    }
    return result;
  }

 private:
  struct Link {
    Moment from;
    std::uint32_t step;
    Cause cause;
  };

  const double price_;
  const bool traces_;
  std::uint32_t step_ = 0;
  std::vector<Link> links_;
  std::vector<TimedInstruction> runs_;
  std::array<std::int64_t, kPipes.size()> last_run_{};
};

Replay run(const ChipTiming& chip, const Program& program, double price, bool traces) {
  TracingClock clock(price, traces);
  Pipeline pipeline(clock, chip.ns(chip.flag_cycles));
  for (std::uint32_t i = 0; i < program.steps.size(); ++i) {
    const TimedStep& step = program.steps[i];
    clock.begin(i);
    pipeline.take(step);
    if (step.kind != TimedStep::Kind::Await) continue;
    TracingClock::Moment others = pipeline.all_done();
    clock.pass(others, {Price(price).of(program.leads[step.signal])}, Cause::OtherCores);
    pipeline.hold_until(others);
  }
  return std::move(clock).finish(pipeline.all_done());
}

}  // namespace

Replay replay(const ChipTiming& chip, const Program& program, double price) {
  return run(chip, program, price, true);
}

double replay_ns(const ChipTiming& chip, const Program& program, double price) {
  return run(chip, program, price, false).ns;
}

}  // namespace hostcore::timing
