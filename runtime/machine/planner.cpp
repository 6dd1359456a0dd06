#include "machine/planner.h"

#include <algorithm>
#include <utility>

namespace hostcore {
namespace {

using Kind = Chain::Kind;

// A move takes 3 to 50 microseconds to plan.
constexpr double kMostAllowedMoves = 2048;
constexpr std::chrono::microseconds kTimeForEachMove(500);

// In order, and joined where they touch.
void merge(std::vector<Chain::Bytes>& ranges) {
  std::ranges::sort(ranges, {}, &Chain::Bytes::begin);
  std::vector<Chain::Bytes> merged;
  for (const Chain::Bytes& range : ranges) {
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

// One step from GM to GM mostly waits for memory, which the host's own prefetcher serves best. A
// compiled loop holds that back if it is slow, or converts 16-bit floats that no cache has.
bool is_straight(const Run& run) {
  const Step& step = run.steps.back();
  if (run.steps.size() != 1 || !step.is_in_gm(0) || !step.dst().is_dense() || !copies(run.ending))
    return false;
  return !step.is_fused ||
         (step.loop().fusion == simd::Fusion::Cheap &&
          (step.lane_bytes(Step::kDst) == sizeof(float) || run.ending != simd::Ending::Stream));
}

}  // namespace

void Planner::forget() {
  states_.clear();
  calls_.clear();
  given_.clear();
  move_count_ = 0;
  first_ = &state_of({});
}

bool Planner::may_plan(std::string_view kernel) {
  if (is_full()) return false;
  const auto now = std::chrono::steady_clock::now();
  Allowance& allowance =
      allowances_.try_emplace(std::string(kernel), kMostAllowedMoves, now).first->second;
  const std::chrono::duration<double> waited = now - std::exchange(allowance.as_of, now);
  allowance.moves = std::min(allowance.moves + waited / kTimeForEachMove, kMostAllowedMoves);
  if (allowance.moves < 1) return false;
  --allowance.moves;
  return true;
}

Chain::Move* Planner::recall(Chain::State& state, const Chain::Event& event) {
  auto& moves = static_cast<Known&>(state).moves;
  const auto found = moves.find(event);
  if (found == moves.end()) return nullptr;
  if (state.latest[0] != &found->second) state.latest = {&found->second, state.latest[0]};
  return &found->second;
}

Chain::Shifted Planner::source_of(const Step& step, std::size_t operand) {
  return {&given_for(step).shifts[operand],
          {step.windows[operand].begin, step.windows[operand].end()}};
}

Planner::Known& Planner::state_of(Ledger given) {
  const auto [found, is_new] = states_.try_emplace(std::move(given));
  auto& [ledger, state] = *found;
  if (!is_new) return state;
  state.ledger = &ledger;
  state.latest.fill(&no_move_);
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

Pass Planner::pass_of(const Run& run, const Window& part, std::uintptr_t sent, Isa isa) {
  const Step& last = run.steps.back();
  const std::uint32_t size = last.lane_bytes(Step::kDst);
  const bool is_copied = copies(run.ending);
  Pass pass{.data = std::vector<simd::TermData>(run.steps.size()),
            .lanes = part.length / size,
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
    simd::TermData& data = pass.data[i];
    simd::Term term{.key = step.loop().key.index, .is_stored = (run.stored >> i & 1) != 0};
    data.dst = step.dst().begin;
    if (term.is_stored) term.pitches[Step::kDst] = step.dst().pitch;
    for (std::size_t k = 0; k < step.windows.size(); ++k) {
      if (step.makers[k] != Step::kNoMaker)
        term.makers[k] = static_cast<std::uint8_t>(step.makers[k]);
      if (step.makers[k] != Step::kNoMaker || !step.reads(k)) continue;
      if (step.is_one_block(k)) term.makers[k] = simd::Term::kOneBlock;
      term.pitches[k] = step.windows[k].pitch;
      data.reads[k] = step.windows[k].begin;
      if (step.is_in_gm(k))
        pass.patches.push_back({&data.reads[k], source_of(step, k).shift, data.reads[k]});
    }
    const bool has_no_scalar = step.is_fused && (step.loop().sources == 2 || step.is_cast());
    if (!has_no_scalar) pass.patches.push_back({&data.scalar, &given_for(step).scalar, 0});
    if (!step.is_fused || isa == Isa::Sse2) pass.unfused |= std::uint64_t{1} << i;
    pass.terms.push_back(term);
    pass.loops.push_back(&step.loop());
  }
  return pass;
}

Chain::Move& Planner::add_move(Chain::State& state, const Chain::Event& event, Ledger after,
                               const Runs& runs, std::uintptr_t sent, Isa isa) {
  Chain::Move move{.event = event, .next = &state_of(std::move(after))};
  move.empties = move.next->owed.empty();
  for (const Run& run : runs) {
    for (const Window& part : parts_of(run)) move.passes.push_back(pass_of(run, part, sent, isa));
  }
  ++move_count_;
  Chain::Move& kept = static_cast<Known&>(state).moves[event] = std::move(move);
  state.latest = {&kept, state.latest[0]};
  return kept;
}

Chain::Move& Planner::plan_call(Chain::State& state, const Chain::Event& event,
                                const DeferredCall& call, Isa isa) {
  Ledger ledger = *static_cast<Known&>(state).ledger;
  Runs runs;
  const Step added = ledger.add(*calls_.insert(call).first, runs);
  Chain::Move& move = add_move(state, event, std::move(ledger), runs, 0, isa);
  move.given = &given_for(added);
  const auto [src0, src1, dst] = added.windows;
  move.reaches = {dst.end() - dst.begin, src0.end() - src0.begin, src1.end() - src1.begin};
  return move;
}

Chain::Move& Planner::plan_access(Chain::State& state, const Chain::Event& event, Kind kind,
                                  const Window& window, simd::Ending ending, Isa isa) {
  Ledger ledger = *static_cast<Known&>(state).ledger;
  Runs runs;
  if (kind == Kind::Read) ledger.read(window, runs);
  if (kind == Kind::Write) ledger.write(window, runs);
  if (kind == Kind::Overwrite) ledger.overwrite(window, runs);
  if (kind == Kind::StoreAll) ledger.store_all(runs);
  if (kind == Kind::Clear) ledger.clear();
  Chain::Outcome outcome{};
  if (kind == Kind::Send) {
    const std::optional<Step> step = copies(ending) ? std::nullopt : ledger.widening_of(window);
    if (step) outcome.narrow = {source_of(*step, 0), step->loop().key.src()};
    outcome.is_sent = !step && ending != simd::Ending::None && ledger.send(window, ending, runs);
  }
  Chain::Move& move = add_move(state, event, std::move(ledger), runs, window.begin, isa);
  move.outcome = outcome;
  return move;
}

}  // namespace hostcore
