#include "observers/check/pipe_races.h"

#include "hostcore/blocks.h"

namespace hostcore::check {
namespace {

bool compiler_orders(Pipe a, Pipe b) {
  const Pipe other = a == Pipe::S ? b : a;
  return (a == Pipe::S || b == Pipe::S) &&
         (other == Pipe::V || other == Pipe::MTE2 || other == Pipe::MTE3);
}

std::string advice(Pipe from, Pipe to) {
  if (from == to) return message("put PipeBarrier<PIPE_{}>() between them", name_of(from));
  const char* queue = "";
  if (from == Pipe::MTE2 && to == Pipe::V) queue = ", or EnQue and DeQue on a VECIN queue";
  if (from == Pipe::V && to == Pipe::MTE3) queue = ", or EnQue and DeQue on a VECOUT queue";
  if (from == Pipe::MTE2 && to == Pipe::MTE3) queue = ", or use a TQueBind<VECIN, VECOUT>";
  if (from == Pipe::V && to == Pipe::MTE2)
    queue = ", or FreeTensor and AllocTensor on a VECIN queue";
  if (from == Pipe::MTE3 && to == Pipe::V)
    queue = ", or FreeTensor and AllocTensor on a VECOUT queue";
  return message("put SetFlag and WaitFlag<HardEvent::{}_{}> between them{}", name_of(from),
                 name_of(to), queue);
}

struct Race {
  const Piece* piece;
  Access access;
  Rival rival;
};

// Calls visitor(Race) for each of the instruction's races in local memory.
template <class Visitor>
[[gnu::always_inline]] inline void find_races(const Step& step, const Footprint& footprint,
                                              const AccessLog& log, Visitor visitor) {
  const Epochs known = known_to_step(step);
  for (const Piece& piece : footprint.reads) {
    if (piece.in_gm()) continue;
    log.find_rivals(Access::Read, piece.begin, piece.end, known, [&](const Rival& rival) {
      visitor(Race{&piece, Access::Read, rival});
    });
  }
  for (const Piece& piece : footprint.writes) {
    if (piece.in_gm()) continue;
    log.find_rivals(Access::Write, piece.begin, piece.end, known, [&](const Rival& rival) {
      visitor(Race{&piece, Access::Write, rival});
    });
  }
}

// The sync with one pipe also brings all that this pipe has waited for. So the races that another
// would end go last, and are then no findings of their own.
[[gnu::noinline]] void settle_races(const Step& step, const Footprint& footprint,
                                    const AccessLog& log) {
  std::vector<Race> races;
  find_races(step, footprint, log, [&](const Race& race) { races.push_back(race); });
  std::array<bool, kPipes> is_racing{};
  Epochs brought{};
  for (const Race& race : races) {
    const int pipe = index_of(race.rival.pipe);
    if (race.rival.pipe == Pipe::S || std::exchange(is_racing[pipe], true)) continue;
    Epochs known = step.clocks.known_to(race.rival.pipe);
    known[pipe] = 0;
    join(brought, known);
  }
  for (const bool is_brought : {false, true}) {
    for (const auto& [piece, access, rival] : races) {
      if ((rival.epoch <= brought[index_of(rival.pipe)]) == is_brought)
        settle_pipe_race(step, *piece, access, rival);
    }
  }
}

}  // namespace

void settle_pipe_race(const Step& step, const Piece& piece, Access access, const Rival& rival,
                      bool same_values) {
  const Pipe pipe = step.plan.pipe;
  // The scalar unit has its value before it issues anything further.
  if (rival.pipe == Pipe::S && rival.access == Access::Read) return;
  // An earlier race of this instruction may have brought the same sync.
  if (rival.epoch <= step.clocks.known_to(pipe)[index_of(rival.pipe)]) return;
  const bool compiler_can = compiler_orders(rival.pipe, pipe);
  if (compiler_can && step.context.settings.auto_sync) return step.clocks.order(rival.pipe, pipe);
  // Rows stored one after another, each rounded up. The manual asks for a barrier between them, but
  // kernels in use leave it out.
  const bool covers_tail =
      pipe == Pipe::MTE3 && rival.pipe == pipe && piece.in_gm() && access == Access::Write &&
      rival.access == Access::Write && rival.begin == piece.begin &&
      rival.end - rival.begin < kBlockBytes &&
      step.context.calls.line_of(rival.call) == step.context.calls.line_of(step.call);
  // Which pipes such a queue orders is not published.
  const bool may_be_ordered = piece.buffer != nullptr && piece.buffer->queue != nullptr &&
                              piece.buffer->position == Position::VECCALC;
  const Severity severity =
      same_values || covers_tail || may_be_ordered ? Severity::Warning : Severity::Error;
  if (severity == Severity::Error || may_be_ordered) step.clocks.order(rival.pipe, pipe);
  const auto harm = [&] {
    return message("{} then {} the same bytes, and nothing orders the two",
                   step.describe(step.call), verb_of(access));
  };
  if (severity == Severity::Error &&
      step.context.findings.escalate(FaultId::BufferProtocol, kUseAfterFree, rival.call, harm))
    return;
  step.report(FaultId::PipeRace, severity, rival.call, "", [&] {
    Words words{message("{} {} what {} {}, and nothing orders them", step.plan.name,
                        verb_of(access), step.describe(rival.call), verb_of(rival.access)),
                message("they share {}", describe(piece, rival.begin, rival.end)),
                rival.pipe == pipe
                    ? message("on the NPU, instructions on pipe {} overlap in time", name_of(pipe))
                    : message("on the NPU, pipe {} does not wait for pipe {}", name_of(pipe),
                              name_of(rival.pipe)),
                advice(rival.pipe, pipe)};
    if (same_values) words.emplace_back("both stored the same values in this run");
    if (covers_tail) words.emplace_back("it overwrites only the rounded-up tail of its last row");
    if (may_be_ordered) words.emplace_back("a VECCALC queue is not known to order these pipes");
    if (compiler_can || (pipe == Pipe::V && rival.pipe == Pipe::V)) {
      words.emplace_back("the compiler would add this sync, but auto-sync is off");
    }
    return words;
  });
}

void check_local_races(const Step& step, const Footprint& footprint, AccessLog& log) {
  bool has_races = false;
  find_races(step, footprint, log, [&](const Race&) { has_races = true; });
  if (has_races) settle_races(step, footprint, log);
  const Pipe pipe = step.plan.pipe;
  const Stamp stamp{step.clocks.now(pipe), step.call};
  for (const Piece& piece : footprint.reads) {
    if (!piece.in_gm() && pipe != Pipe::S)
      log.add(pipe, Access::Read, piece.begin, piece.end, stamp);
  }
  for (const Piece& piece : footprint.writes) {
    if (!piece.in_gm()) log.add(pipe, Access::Write, piece.begin, piece.end, stamp);
  }
}

void check_local_reference(const Step& step, const Piece& piece, const AccessLog& log) {
  log.find_rivals(Access::Write, piece.begin, piece.end, known_to_step(step),
                  [&](const Rival& rival) {
                    const bool is_ordered =
                        step.context.settings.auto_sync && compiler_orders(rival.pipe, Pipe::S);
                    if (is_ordered || rival.access != Access::Read)
                      settle_pipe_race(step, piece, Access::Read, rival);
                  });
}

}  // namespace hostcore::check
