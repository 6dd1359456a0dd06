#include "base/message.h"
#include "observers/timing/launch_record.h"

namespace hostcore::timing {
namespace {

std::string describe(const Signal& signal, SourceText& source) {
  const char* from = name_of(signal.from);
  const char* to = name_of(signal.to);
  switch (signal.kind) {
    case Signal::Kind::Flag:
      return message("flag {}_{} {}", from, to, signal.id);
    case Signal::Kind::Library:
      return message("{}, inside the call", from);
    case Signal::Kind::Result:
      return "a result of V";
    case Signal::Kind::Loaded:
      return "a dequeued tile's load";
    default:
      std::string name = source.buffer_name(signal.queue);
      if (name.empty()) name = "of " + place_text(signal.queue.file, signal.queue.line);
      return message("queue {}: {} to {} a buffer", name, from,
                     signal.kind == Signal::Kind::Filled ? "fill" : "free");
  }
}

std::string describe_wait(const TimedInstruction& run, const Program& program, SourceText& source) {
  if (run.wait_ns <= 0) return {};
  if (run.waited_at < 0) return "the scalar unit";
  const TimedStep& step = program.steps[run.waited_at];
  const CallSite& call = program.calls[step.call];
  const std::string what =
      step.kind == TimedStep::Kind::Wait    ? describe(program.signals[step.signal], source)
      : step.kind == TimedStep::Kind::Drain ? message("every pipe, in {}", call.name)
                                            : message("other cores, in {}", call.name);
  return message("{}{} ({})", run.waited_for_issue ? "the scalar unit, which waits for " : "", what,
                 place_text(call.site.file, call.site.line));
}

}  // namespace

void place_spans(const Team& team, const TimedLaunch& timed, Profile& profile) {
  const Outcome& outcome = timed.outcome;
  for (std::uint32_t slot = 0; slot < timed.launch.cores.size(); ++slot) {
    const CoreRecord& core = timed.launch.cores[slot];
    if (core.traced == nullptr) continue;
    const Program& program = *core.traced;
    const std::uint32_t block = slot / outcome.cores_per_block;
    const BlockRun& run = outcome.runs[block];
    // The price changed while the block ran, so its mean gives not quite the block's length.
    const double us_per_ns =
        (run.end_ns - run.start_ns) / Price(run.price).of(outcome.blocks[block].duration) / 1000;
    double origin_us =
        (outcome.lead_ns + run.start_ns) / 1000 + timed.chip.block_start_ns * us_per_ns;
    const CoreIdentity identity = team.identity_of(slot);
    const Span common{.core = run.core * identity.sub_count + identity.sub_index,
                      .on_cube_core = identity.kind == CoreKind::Cube,
                      .block = block};
    const std::vector<TimedInstruction> instructions =
        replay(timed.chip, program, run.price).instructions;
    // What the block's cold loads add is drawn in one piece, before its instructions.
    const double cold_us = outcome.extras[block].cold_cube_ns * us_per_ns;
    if (cold_us > 0 && core.l1_bytes != 0) {
      Span& span = profile.spans.emplace_back(common);
      span.pipe = name_of(Pipe::MTE2);
      span.name = "warm-up";
      span.start_us = origin_us;
      span.duration_us = cold_us;
    }
    origin_us += cold_us;
    for (const TimedInstruction& instruction : instructions) {
      const TimedStep& step = program.steps[instruction.step];
      const CallSite& call = program.calls[step.call];
      Span& span = profile.spans.emplace_back(common);
      span.pipe = name_of(step.pipe);
      span.name = call.name;
      span.start_us = origin_us + instruction.start_ns * us_per_ns;
      span.duration_us = (instruction.end_ns - instruction.start_ns) * us_per_ns;
      span.bytes = step.bytes;
      span.file = call.site.file;
      span.line = call.site.line;
      span.wait_us = instruction.wait_ns * us_per_ns;
      span.waited_for = describe_wait(instruction, program, timed.source);
    }
    profile.spans_dropped += core.all_instructions() - instructions.size();
  }
}

}  // namespace hostcore::timing
