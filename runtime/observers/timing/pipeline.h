#pragma once

#include <array>
#include <optional>
#include <vector>

#include "observers/timing/step.h"

namespace hostcore::timing {

// Why time passes.
enum class Cause : std::uint8_t { Issue, Work, Flag, OtherCores };

// The rules by which one core's steps take time. The scalar unit issues them in program order, each
// pipe starts its own in order, and a pipe waits for another only where a step says so.
//
// A Clock has a type Moment, with wait_for(other), and two functions:
//   void pass(Moment&, Duration, Cause)
//   void note_run(const TimedStep&, Moment start, Moment last_done, Moment done)
template <class Clock>
class Pipeline {
 public:
  using Moment = typename Clock::Moment;

  Pipeline(Clock& clock, double flag_ns) : clock_(clock), flag_ns_(flag_ns) {}

  // Of an Await it takes only the issue; follow that with hold_until.
  void take(const TimedStep& step) {
    if (step.issue_ns != 0) clock_.pass(scalar(), {step.issue_ns}, Cause::Issue);
    const std::size_t pipe = index_of(step.pipe);
    if (step.kind == TimedStep::Kind::Run) {
      run(step, pipe);
    } else if (step.kind == TimedStep::Kind::Set) {
      if (step.signal >= signals_.size()) signals_.resize(step.signal + 1);
      signals_[step.signal] = done(step.pipe);
    } else if (step.kind == TimedStep::Kind::Wait) {
      if (step.signal >= signals_.size()) return;
      if (std::optional<Moment>& signal = signals_[step.signal]) {
        wait(pipe, *signal);
        signal.reset();
      }
    } else if (step.kind == TimedStep::Kind::Fence) {
      free_[pipe].wait_for(done_[pipe]);
    } else if (step.kind == TimedStep::Kind::Drain) {
      // Everything later is issued by the scalar unit, so holding that one holds them all.
      wait(0, all_done());
    }
  }

  void hold_until(const Moment& moment) { scalar().wait_for(moment); }

  // When all that the pipe has been given so far is complete.
  Moment done(Pipe pipe) const {
    Moment moment = done_[index_of(pipe)];
    moment.wait_for(free_[index_of(pipe)]);
    moment.wait_for(free_[0]);
    return moment;
  }

  Moment all_done() const {
    Moment moment = free_[0];
    for (const Moment& pipe : done_) moment.wait_for(pipe);
    for (const Moment& pipe : free_) moment.wait_for(pipe);
    return moment;
  }

 private:
  Moment& scalar() { return free_[0]; }

  void run(const TimedStep& step, std::size_t pipe) {
    if (!step.is_early) free_[pipe].wait_for(scalar());
    const Moment start = free_[pipe];
    clock_.pass(free_[pipe], step.busy, Cause::Work);
    Moment result = free_[pipe];
    if (step.latency.ns != 0) clock_.pass(result, step.latency, Cause::Work);
    result.wait_for(done_[pipe]);
    clock_.note_run(step, start, done_[pipe], result);
    done_[pipe] = result;
  }

  void wait(std::size_t pipe, Moment signal) {
    clock_.pass(signal, {flag_ns_}, Cause::Flag);
    free_[pipe].wait_for(signal);
  }

  Clock& clock_;
  const double flag_ns_;
  std::array<Moment, kPipes.size()> free_{};  // when each pipe can start its next instruction
  std::array<Moment, kPipes.size()> done_{};
  std::vector<std::optional<Moment>> signals_;
};

}  // namespace hostcore::timing
