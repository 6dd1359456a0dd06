#include <algorithm>
#include <map>

#include "observers/timing/launch_record.h"

// Where the estimate's time goes, by cause and by line, and how far it can be trusted.
namespace hostcore::timing {
namespace {

// How far off a part is likely to be, as a share of itself.
constexpr double kMeasuredDoubt = 0.15;
constexpr double kFittedDoubt = 0.25;
constexpr double kGuessedDoubt = 0.6;

// A shared path that is this full sets the time, whatever the cores do meanwhile.
constexpr double kSaturated = 0.8;

class Explainer {
 public:
  explicit Explainer(const TimedLaunch& timed) : timed_(timed), outcome_(timed.outcome) {}

  void fill(Profile& profile) && {
    if (!timed_.replays.empty()) add_steps();
    add_part("launch", outcome_.launch_ns(), kFittedDoubt);
    add_part("MTE2", outcome_.cold_cube_ns, kGuessedDoubt);
    add_part("other cores", outcome_.shared_cube_ns, kFittedDoubt);
    add_part("shared GM lines", outcome_.shared_lines_ns, kGuessedDoubt);
    if (outcome_.gm_ns > kSaturated * outcome_.total_ns) {
      saturate("GM bandwidth", outcome_.gm_ns);
    } else if (outcome_.l2_ns > kSaturated * outcome_.total_ns) {
      saturate("L2 bandwidth", outcome_.l2_ns);
    }
    for (const auto& [cause, ns] : parts_) profile.parts.push_back({cause, ns / 1000});
    std::ranges::stable_sort(profile.parts, std::greater(), &TimePart::us);
    profile.bottleneck = profile.parts.front().cause;
    for (auto& entry : lines_) profile.lines.push_back(std::move(entry.second));
    std::ranges::stable_sort(profile.lines, std::greater(), &LineTime::us);

    // What the model leaves out only adds time, so the range reaches further up than down.
    const double doubt = 1 + doubt_ns_ / outcome_.total_ns + timed_.chip.doubt;
    profile.npu_low_us = outcome_.total_ns / 1000 / (1 + 0.75 * (doubt - 1));
    profile.npu_high_us = outcome_.total_ns / 1000 * (1 + 1.25 * (doubt - 1));
    profile.explained_share = explained_share_;
  }

 private:
  void add_part(const std::string& cause, double ns, double doubt) {
    if (ns <= 0) return;
    parts_[cause] += ns;
    doubt_ns_ += ns * doubt;
  }

  // The path's own time comes first, and the other parts share what is left.
  void saturate(const char* cause, double ns) {
    const double share = std::min(ns / outcome_.total_ns, 1.0);
    for (auto& part : parts_) part.second *= 1 - share;
    doubt_ns_ *= 1 - share;
    add_part(cause, share * outcome_.total_ns, kMeasuredDoubt);
  }

  static double waiting_ns(const Replay& replay) {
    double ns = 0;
    for (const Leg& leg : replay.critical_path) ns += leg.cause == Cause::OtherCores ? leg.ns : 0;
    return ns;
  }

  // The slowest core's steps stand for all of the steps' time. While a vector core waits for a
  // cube core, or the reverse, the time is the other one's work.
  void add_steps() {
    const std::vector<Replay>& replays = timed_.replays;
    if (replays[0].ns <= 0) return add_part("launch", outcome_.steps_ns, kFittedDoubt);
    const std::uint32_t slot = timed_.launch.slowest[0].slot;
    const double whole = Price(outcome_.run_of(slot).price).of(timed_.launch.cores[slot].end);
    if (replays[0].ns < 0.95 * whole) explained_share_ = replays[0].ns / whole;
    const double scale = outcome_.steps_ns / replays[0].ns;
    const double waiting = waiting_ns(replays[0]);
    const double other_work = replays.size() > 1 ? replays[1].ns - waiting_ns(replays[1]) : 0;
    const double handed_on = std::min(waiting, other_work);
    add_core(0, scale, scale, waiting > 0 ? scale * (1 - handed_on / waiting) : 0);
    if (other_work > 0) add_core(1, scale, scale * handed_on / other_work, 0);
    spread(outcome_.cold_cube_ns, [](const CallSite& call) {
      return call.pipe == Pipe::MTE2 && call.rows != 0 && !call.loads_ub ? call.bytes : 0;
    });
    spread(outcome_.shared_lines_ns, [](const CallSite& call) { return call.small_writes; });
  }

  // Puts time that is in no core's steps down to the lines that cause it.
  void spread(double ns, std::uint64_t (*weight_of)(const CallSite&)) {
    double total = 0;
    for (const KeptCore& kept : timed_.launch.slowest) {
      for (const CallSite& call : kept.program.calls) total += static_cast<double>(weight_of(call));
    }
    for (const KeptCore& kept : timed_.launch.slowest) {
      for (const CallSite& call : kept.program.calls) {
        const auto line = lines_.find({call.site.file, call.site.line});
        if (line == lines_.end() || weight_of(call) == 0) continue;
        const double us = ns / 1000 * static_cast<double>(weight_of(call)) / total;
        line->second.us += us;
        line->second.busy_us += us;
      }
    }
  }

  // The scales are for its busy time, its work on the critical path, and its waits for other cores.
  void add_core(std::size_t index, double busy_scale, double work_scale, double wait_scale) {
    const Program& program = timed_.launch.slowest[index].program;
    const Replay& replay = timed_.replays[index];
    std::vector<LineTime*> lines;
    for (const CallSite& call : program.calls) lines.push_back(&line_of(call));
    for (const TimedStep& step : program.steps) {
      lines[step.call]->busy_us += step.issue_ns * busy_scale / 1000;
    }
    for (const TimedInstruction& run : replay.instructions) {
      lines[program.steps[run.step].call]->busy_us +=
          (run.end_ns - run.start_ns) * busy_scale / 1000;
    }
    std::array<std::pair<double, double>, kPipes.size() + 2> sums{};  // time, and doubt in it
    for (const Leg& leg : replay.critical_path) {
      const TimedStep& step = program.steps[leg.step];
      const double ns = leg.ns * (leg.cause == Cause::OtherCores ? wait_scale : work_scale);
      const std::size_t part = leg.cause == Cause::Issue  ? 0
                               : leg.cause == Cause::Work ? index_of(step.pipe)
                               : leg.cause == Cause::Flag ? kPipes.size()
                                                          : kPipes.size() + 1;
      const bool is_guess = leg.cause == Cause::OtherCores || program.calls[step.call].is_guess;
      sums[part].first += ns;
      sums[part].second += ns * (is_guess    ? kGuessedDoubt
                                 : part == 0 ? kFittedDoubt
                                             : kMeasuredDoubt);
      lines[step.call]->us += ns / 1000;
    }
    for (std::size_t part = 0; part < sums.size(); ++part) {
      const auto [ns, doubt] = sums[part];
      const char* cause = part < kPipes.size()    ? name_of(kPipes[part])
                          : part == kPipes.size() ? "flags"
                                                  : "other cores";
      if (ns > 0) add_part(cause, ns, doubt / ns);
    }
  }

  LineTime& line_of(const CallSite& call) {
    LineTime& line = lines_[{call.site.file, call.site.line}];
    line.file = call.site.file;
    line.line = call.site.line;
    line.calls += call.calls;
    if (line.source.empty()) line.source = timed_.source.line(call.site);
    if (line.source.empty()) line.source = *call.name == '\0' ? "the kernel's own C++" : call.name;
    return line;
  }

  const TimedLaunch& timed_;
  const Outcome& outcome_;
  std::map<std::string, double> parts_;
  std::map<std::pair<std::string, std::uint32_t>, LineTime> lines_;
  double doubt_ns_ = 0;
  double explained_share_ = 1;
};

}  // namespace

void explain(const TimedLaunch& timed, Profile& profile) { Explainer(timed).fill(profile); }

}  // namespace hostcore::timing
