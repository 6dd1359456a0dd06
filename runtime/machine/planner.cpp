#include "machine/planner.h"

#include <algorithm>
#include <mutex>

#include "base/process.h"
#include "machine/allowance.h"

namespace hostcore {
namespace {

std::mutex& planning_mutex() {
  static auto& mutex = *new ForkSafeMutex;
  return mutex;
}

// In order, and joined where they touch.
void merge(std::vector<ByteRange>& ranges) {
  std::ranges::sort(ranges, {}, &ByteRange::begin);
  std::vector<ByteRange> merged;
  for (const ByteRange& range : ranges) {
    if (merged.empty() || merged.back().end < range.begin) merged.push_back(range);
    merged.back().end = std::max(merged.back().end, range.end);
  }
  ranges = std::move(merged);
}

// The parts of a run's result that are each one pass: its rows or its columns, whichever are fewer.
std::vector<Window> parts_of(const Run& run) {
  const Step& last = run.steps.back();
  const Window& whole = last.dst();
  const std::uint32_t column = simd::kColumnLanes * last.lane_bytes(Step::kDst);
  std::vector<Window> parts;
  if (whole.is_dense() || whole.length / column > whole.rows) {
    for (std::uint32_t row = 0; row < whole.rows; ++row)
      parts.push_back({whole.begin + row * whole.pitch, whole.length});
  } else {
    for (std::uint32_t at = 0; at < whole.length; at += column)
      parts.push_back({whole.begin + at, column, whole.pitch, whole.rows});
  }
  return parts;
}

// One long step from GM to GM mostly waits for memory, which the host's own prefetcher serves best.
// A compiled loop holds that back if it is slow, or converts 16-bit floats that no cache has.
bool is_straight(const Run& run) {
  constexpr std::uint32_t kLeastLanes = 2048;
  const Step& step = run.steps.back();
  if (run.steps.size() != 1 || step.lanes() < kLeastLanes || !step.is_in_gm(0) ||
      !step.dst().is_dense() || !copies(run.ending))
    return false;
  return !step.is_fused ||
         (step.loop().fusion == simd::Fusion::Cheap &&
          (step.lane_bytes(Step::kDst) == sizeof(float) || run.ending != simd::Ending::Stream));
}

}  // namespace

std::shared_ptr<Planner> Planner::current() {
  const std::lock_guard lock(planning_mutex());
  static auto& planner = *new std::shared_ptr<Planner>;
  if (planner == nullptr || planner->is_full()) planner = std::make_shared<Planner>();
  return planner;
}

const Move* Planner::recall(const Question& question) {
  const auto found = known(question).moves.find(question.event);
  return found != known(question).moves.end() ? &found->second : nullptr;
}

std::uint32_t Planner::given_for(const Step& step) {
  const auto [found, is_new] = given_.try_emplace({step.call, step.issue}, word_count_);
  if (is_new) word_count_ += sizeof(Given) / sizeof(std::uint64_t);
  return found->second;
}

ShiftedRange Planner::source_of(const Step& step, std::size_t operand) {
  const Window& window = step.windows[operand];
  const auto word =
      step.is_in_gm(operand) ? given_for(step) + 1 + static_cast<std::uint32_t>(operand) : 0;
  return {word, {window.begin, window.end()}};
}

const Planner::Known& Planner::state_of(Ledger given) {
  const auto [found, is_new] = states_.try_emplace(std::move(given));
  auto& [ledger, state] = *found;
  if (!is_new) return state;
  state.ledger = &ledger;
  bytes_ += 2 * (sizeof(Known) + ledger.steps().size() * sizeof(Step));
  for (const Ledger::Debt& debt : ledger.debts())
    state.owed.push_back({debt.window.begin, debt.window.end()});
  state.touched = state.owed;
  for (const Step& step : ledger.steps()) {
    for (std::size_t k = 0; k < step.windows.size(); ++k) {
      if (step.reads_ub(k)) state.touched.push_back({step.windows[k].begin, step.windows[k].end()});
      if (step.reads(k) && step.is_in_gm(k)) state.views.push_back(source_of(step, k));
    }
  }
  merge(state.owed);
  merge(state.touched);
  return state;
}

Pass Planner::pass_of(const Run& run, const Window& part, std::uint64_t sent, Isa isa) {
  const Step& last = run.steps.back();
  const std::uint32_t size = last.lane_bytes(Step::kDst);
  const bool is_copied = copies(run.ending);
  Pass pass{.lanes = part.length / size,
            .rows = part.rows,
            .outlet_offset = is_copied ? static_cast<std::uint32_t>(part.begin - sent) : 0,
            .prefetches = !is_straight(run),
            .outline = {.outlet_pitch = is_copied ? part.pitch : 0,
                        .count = static_cast<std::uint8_t>(run.steps.size()),
                        .isa = isa,
                        .ending = run.ending,
                        .is_column = !part.is_dense()}};
  // Each step has the same lanes.
  const auto offset = static_cast<std::uint32_t>(part.begin - last.dst().begin);
  const std::uint32_t row = last.dst().pitch == 0 ? 0 : offset / last.dst().pitch;
  const std::uint32_t lane = (offset - row * last.dst().pitch) / size;
  for (std::size_t i = 0; i < run.steps.size(); ++i) {
    const Step step = run.steps[i].part(row, lane, pass.rows, pass.lanes);
    const auto add_argument = [&](std::size_t field, std::uint32_t word, std::uint64_t addend) {
      pass.arguments.push_back({static_cast<std::uint32_t>(i * sizeof(simd::TermData) + field),
                                word, static_cast<std::uint32_t>(addend)});
    };
    simd::Term term{.key = step.loop().key.index, .is_stored = (run.stored >> i & 1) != 0};
    if (term.is_stored) {
      term.pitches[Step::kDst] = step.dst().pitch;
      add_argument(offsetof(simd::TermData, dst), 0, step.dst().begin);
    }
    for (std::size_t k = 0; k < step.windows.size(); ++k) {
      if (step.makers[k] != Step::kNoMaker)
        term.makers[k] = static_cast<std::uint8_t>(step.makers[k]);
      if (step.makers[k] != Step::kNoMaker || !step.reads(k)) continue;
      if (step.is_one_block(k)) term.makers[k] = simd::Term::kOneBlock;
      term.pitches[k] = step.windows[k].pitch;
      const auto [word, bytes] = source_of(step, k);
      add_argument(offsetof(simd::TermData, reads) + k * sizeof(std::uint64_t), word, bytes.begin);
    }
    const bool has_no_scalar = step.is_fused && (step.loop().sources == 2 || step.is_cast());
    if (!has_no_scalar) add_argument(offsetof(simd::TermData, scalar), given_for(step), 0);
    if (!step.is_fused || isa == Isa::Sse2) pass.unfused |= std::uint64_t{1} << i;
    pass.terms.push_back(term);
    pass.loops.push_back(&step.loop());
  }
  return pass;
}

Move& Planner::add_move(const Question& question, Ledger after, const Runs& runs,
                        std::uint64_t sent) {
  std::size_t steps = after.steps().size() * (1 + runs.size());
  const std::size_t debts = after.debts().size();
  Move move{.from = &question.state, .event = question.event, .next = &state_of(std::move(after))};
  move.empties = debts == 0;
  bytes_ += 2 * sizeof(Move);
  for (const Run& run : runs) {
    for (const Window& part : parts_of(run)) {
      move.passes.push_back(pass_of(run, part, sent, question.isa));
      bytes_ +=
          2 * (sizeof(Pass) + run.steps.size() * (sizeof(simd::Term) + sizeof(simd::TermData)));
      steps += run.steps.size();
    }
  }
  Allowance::of(question.kernel).charge(steps, debts);
  move.word_count = word_count_;
  return known(question).moves[question.event] = std::move(move);
}

const Move* Planner::move_for(const Question& question, const DeferredCall& call) {
  const std::lock_guard lock(planning_mutex());
  if (const Move* move = recall(question)) return move;
  if (is_full() || Allowance::of(question.kernel).is_spent()) return nullptr;
  Ledger ledger = *known(question).ledger;
  Runs runs;
  const Step added = ledger.add(*calls_.insert(call).first, runs);
  const std::uint32_t given = given_for(added);
  Move& move = add_move(question, std::move(ledger), runs, 0);
  move.given = given;
  const auto reach_of = [&](std::size_t operand) {
    return static_cast<std::uint32_t>(added.windows[operand].end() - added.windows[operand].begin);
  };
  move.reaches = {reach_of(Step::kDst), reach_of(0), reach_of(1)};
  return &move;
}

const Move* Planner::move_for(const Question& question, Access access, const Window& window,
                              simd::Ending ending) {
  const std::lock_guard lock(planning_mutex());
  if (const Move* move = recall(question)) return move;
  if (access < Access::StoreAll && (is_full() || Allowance::of(question.kernel).is_spent()))
    return nullptr;
  Ledger ledger = *known(question).ledger;
  Runs runs;
  if (access == Access::Read) ledger.read(window, runs);
  if (access == Access::Write) ledger.write(window, runs);
  if (access == Access::Overwrite) ledger.overwrite(window, runs);
  if (access == Access::StoreAll) ledger.store_all(runs);
  if (access == Access::Clear) ledger.clear();
  // A fold reads a widening's source as quickly by itself.
  const bool seeks_widening =
      access == Access::FindWidening || (access == Access::Send && folds(ending));
  const std::optional<Step> widening = seeks_widening ? ledger.widening_of(window) : std::nullopt;
  const bool is_sent = access == Access::Send && !widening && ledger.send(window, ending, runs);
  Move& move = add_move(question, std::move(ledger), runs, window.begin);
  move.is_sent = is_sent;
  if (widening) {
    move.narrow_type = widening->loop().key.src();
    move.narrow = source_of(*widening, 0);
  }
  return &move;
}

}  // namespace hostcore
