#include "machine/ledger.h"

#include <algorithm>
#include <span>

// Which results are owed, and what stands in the way of a new one. ledger_runs.cpp plans the runs.
namespace hostcore {
namespace {

constexpr std::size_t kMostDebts = 48;
constexpr std::size_t kMostSteps = 128;
// Of one call, when its sources are owed by several steps.
constexpr std::size_t kMostPieces = 32;
constexpr std::uint32_t kLeastPieceLanes = 256;
constexpr std::size_t kMostParts = 48;  // in one result
static_assert(kMostParts <= simd::kMostTerms);

// Whether a run can take that part of a step's operand. Rows run as columns, and stay rows.
bool can_run(const Step& step, std::size_t operand, const Window& part) {
  const std::uint32_t size = step.lane_bytes(operand);
  if (!part.is_dense()) return part.length % (simd::kColumnLanes * size) == 0;
  return step.dst().is_dense() && part.length % size == 0;
}

bool can_run(const Step& step, std::size_t operand, const Division& division) {
  return can_run(step, operand, division.inside) &&
         std::ranges::all_of(division.rest,
                             [&](const Window& part) { return can_run(step, operand, part); });
}

bool is_spoilt_by(const Step& step, const Window& written) {
  return (step.reads_ub(0) && meet(step.windows[0], written)) ||
         (step.reads_ub(1) && meet(step.windows[1], written)) ||
         (step.reads_ub(Step::kDst) && meet(step.dst(), written));
}

}  // namespace

Ledger::Parts Ledger::parts_of(const Debt& debt) const {
  Parts parts{{debt.owner, steps_[debt.owner].part(Step::kDst, debt.window)}};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    for (std::size_t k = 0; k < 3; ++k) {
      const std::int16_t maker = parts[i].step.makers[k];
      const Window window = parts[i].step.windows[k];
      if (maker >= 0 && place_of(parts, maker, window) == parts.size())
        parts.push_back({maker, steps_[maker].part(Step::kDst, window)});
    }
  }
  std::ranges::stable_sort(parts, {}, &Part::index);
  return parts;
}

std::optional<Ledger::Debt> Ledger::debt_meeting(const Window& window) const {
  for (const Debt& debt : debts_) {
    if (meet(debt.window, window)) return debt;
  }
  return std::nullopt;
}

// Nothing if the pieces could not run.
std::optional<Division> Ledger::division_of(const Debt& debt, const Window& knife) const {
  const bool is_solid = knife.pitch == knife.length;
  std::optional<Division> division =
      divide(debt.window, is_solid ? Window{knife.begin, knife.length * knife.rows} : knife);
  if (!division || !can_run(steps_[debt.owner], Step::kDst, *division)) return std::nullopt;
  const auto has_rows = [](const Window& part) { return !part.is_dense(); };
  const auto is_fused = [](const Part& part) { return part.step.is_fused; };
  if (debt.window.is_dense() && std::ranges::any_of(division->rest, has_rows) &&
      !std::ranges::all_of(parts_of(debt), is_fused)) {
    return std::nullopt;
  }
  return division;
}

std::optional<Ledger::Debt> Ledger::debt_reading(const Window& window, bool are_dropped) const {
  const auto is_spoilt = [&](const Step& step) { return is_spoilt_by(step, window); };
  if (std::ranges::none_of(steps_, is_spoilt)) return std::nullopt;
  for (const Debt& debt : debts_) {
    const std::vector<Window> kept = are_dropped && meet(debt.window, window)
                                         ? division_of(debt, window)->rest
                                         : std::vector{debt.window};
    for (const Window& part : kept) {
      if (std::ranges::any_of(parts_of({part, debt.owner}), is_spoilt, &Part::step)) return debt;
    }
  }
  return std::nullopt;
}

std::optional<Ledger::Debt> Ledger::obstacle_to_overwriting(const Window& window) const {
  for (const Debt& debt : debts_) {
    if (meet(debt.window, window) && !division_of(debt, window)) return debt;
  }
  return debt_reading(window, true);
}

// Every debt that it meets has a division.
void Ledger::drop(const Window& window) {
  std::vector<Debt> kept;
  for (const Debt& debt : debts_) {
    if (!meet(debt.window, window)) {
      kept.push_back(debt);
      continue;
    }
    const Division division = *division_of(debt, window);
    for (const Window& part : division.rest) kept.push_back({part, debt.owner});
  }
  debts_ = std::move(kept);
}

// The debt covers the step's operand.
bool Ledger::can_make(const Debt& debt, const Step& step, std::size_t operand) const {
  const Step& maker = steps_[debt.owner];
  const Window& window = step.windows[operand];
  const detail::LaneKey key = step.loop().key;
  // Only memory can make the bits of one type into those of another, and own loops go through it.
  if (maker.lane_bytes(Step::kDst) != step.lane_bytes(operand) ||
      (step.is_fused &&
       maker.loop().key.dst() != (operand == Step::kDst ? key.dst() : key.src()))) {
    return false;
  }
  if (window.is_dense()) return maker.dst().is_dense();
  const std::uint32_t column_bytes = simd::kColumnLanes * step.lane_bytes(operand);
  if (!maker.dst().is_dense())
    return (window.begin - maker.dst().begin) % window.pitch % column_bytes == 0;
  return std::ranges::all_of(parts_of({window, debt.owner}), &Step::is_fused, &Part::step);
}

// Appends it as pieces in which each operand has one maker or none.
std::optional<Ledger::Debt> Ledger::split(const Step& piece, std::vector<Step>& pieces) const {
  Step made = piece;
  for (std::size_t k = 0; k < 3; ++k) {
    const Window& window = piece.windows[k];
    const std::optional<Debt> debt = piece.reads_ub(k) ? debt_meeting(window) : std::nullopt;
    if (!debt) continue;
    // What several lanes read is computed once, by storing it.
    if (piece.is_one_block(k) || (!window.is_dense() && window.pitch < window.length)) return debt;
    std::optional<Division> division = divide(window, debt->window);
    if (!division || !can_run(piece, k, *division)) return debt;
    if (division->inside == window) {
      if (!can_make(*debt, piece, k)) return debt;
      made.makers[k] = debt->owner;
      continue;
    }
    if (piece.is_running_total()) return debt;
    division->rest.push_back(division->inside);
    for (const Window& part : division->rest) {
      const Step smaller = piece.part(k, part);
      if (smaller.lanes() < kLeastPieceLanes || pieces.size() >= kMostPieces ||
          (!part.is_dense() && !piece.is_fused)) {
        return debt;
      }
      if (const std::optional<Debt> obstacle = split(smaller, pieces)) return obstacle;
    }
    return std::nullopt;
  }
  pieces.push_back(made);
  return std::nullopt;
}

// The debt of a maker that would make the piece too long, or that reads other lanes of its dst.
std::optional<Ledger::Debt> Ledger::obstacle_to(const Step& piece, const Window& whole_dst) const {
  std::size_t count = 1;
  std::size_t most = 0;
  std::optional<Debt> longest;
  for (std::size_t k = 0; k < 3; ++k) {
    if (piece.makers[k] == Step::kNoMaker) continue;
    const Parts parts = parts_of({piece.windows[k], piece.makers[k]});
    const std::optional<Debt> debt = debt_meeting(piece.windows[k]);
    // A total that runs from tile to tile would otherwise give a new state on each.
    const auto is_same_call = [&](const Step& step) { return step.call == piece.call; };
    if (!keeps_lanes(parts, piece.dst(), whole_dst) ||
        std::ranges::any_of(parts, is_same_call, &Part::step))
      return debt;
    count += parts.size();
    if (parts.size() > most) longest = debt;
    most = std::max(most, parts.size());
  }
  return count > kMostParts ? longest : std::nullopt;
}

Step Ledger::add(const DeferredCall& call, Runs& runs) {
  Step whole = Step::of(call);
  const Window dst =
      whole.is_running_total() ? Window{whole.dst().begin, whole.dst().length} : whole.dst();
  if (whole.is_running_total()) write(dst, runs);
  std::vector<Step> pieces;
  while (true) {
    pieces.clear();
    std::optional<Debt> obstacle = split(whole, pieces);
    for (std::size_t i = 0; !obstacle && i < pieces.size(); ++i)
      obstacle = obstacle_to(pieces[i], dst);
    if (!obstacle) obstacle = obstacle_to_overwriting(dst);
    if (!obstacle && (debts_.size() > kMostDebts || steps_.size() > kMostSteps))
      obstacle = std::ranges::min(debts_, {}, &Debt::owner);
    if (!obstacle) break;
    store(*obstacle, runs);
    tidy();
  }
  drop(dst);
  for (Step& piece : pieces) {
    const std::int16_t maker = piece.makers[0];
    if (call.loop->fusion == simd::Fusion::OnBits)
      piece.is_fused = maker != Step::kNoMaker && steps_[maker].is_fused;
    debts_.push_back({piece.dst(), static_cast<std::int16_t>(steps_.size())});
    steps_.push_back(piece);
  }
  tidy();

  const std::span added = std::span(steps_).last(pieces.size());
  const auto is_taken = [&](std::span<const Step> steps) {
    return std::ranges::any_of(
        steps, [&](const Step& step) { return step.call == &call && step.issue == whole.issue; });
  };
  while (is_taken({steps_.data(), added.data()}) ||
         std::ranges::any_of(runs, is_taken, &Run::steps))
    ++whole.issue;
  for (Step& piece : added) piece.issue = whole.issue;
  // Its lanes depend on each other, so nothing may run it again or in part.
  if (whole.is_running_total()) read(dst, runs);
  return whole;
}

void Ledger::read(const Window& window, Runs& runs) {
  while (const std::optional<Debt> debt = debt_meeting(window)) store(*debt, runs);
  tidy();
}

void Ledger::write(const Window& window, Runs& runs) {
  read(window, runs);
  overwrite(window, runs);
}

void Ledger::overwrite(const Window& window, Runs& runs) {
  // A reduction often leaves its result at the start of its source. Other crumbs would each make a
  // new debt, and a new state.
  const auto is_crumbled = [&](const Debt& debt) {
    const Step& owner = steps_[debt.owner];
    return window.length < kLeastPieceLanes * owner.lane_bytes(Step::kDst) &&
           window.begin != owner.dst().begin;
  };
  if (const std::optional<Debt> debt = debt_meeting(window); debt && is_crumbled(*debt))
    read(window, runs);
  while (const std::optional<Debt> debt = obstacle_to_overwriting(window)) store(*debt, runs);
  drop(window);
  while (debts_.size() > kMostDebts) store(std::ranges::min(debts_, {}, &Debt::owner), runs);
  tidy();
}

std::optional<Step> Ledger::widening_of(const Window& window) const {
  const std::optional<Debt> debt = debt_meeting(window);
  if (!debt || !debt->window.is_dense() || window.begin < debt->window.begin ||
      window.end() > debt->window.end()) {
    return std::nullopt;
  }
  const Step& step = steps_[debt->owner];
  if (!step.is_fused || !step.is_cast() || step.loop().key.dst() != DType::Float32 ||
      step.makers[0] != Step::kNoMaker) {
    return std::nullopt;
  }
  return step.part(Step::kDst, window);
}

// The latest go first, since their runs may store the others too.
void Ledger::store_all(Runs& runs) {
  while (!debts_.empty()) store(std::ranges::max(debts_, {}, &Debt::owner), runs);
  tidy();
}

void Ledger::clear() {
  steps_.clear();
  debts_.clear();
}

// Drops the steps that nothing needs, and puts the rest in the one form that equal ledgers share.
void Ledger::tidy() {
  std::vector<bool> is_needed(steps_.size());
  for (const Debt& debt : debts_) is_needed[debt.owner] = true;
  for (std::size_t i = steps_.size(); i-- > 0;) {
    for (const std::int16_t maker : steps_[i].makers) {
      if (is_needed[i] && maker != Step::kNoMaker) is_needed[maker] = true;
    }
  }
  std::vector<std::int16_t> moved_to(steps_.size());
  std::int16_t count = 0;
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    if (!is_needed[i]) continue;
    for (std::int16_t& maker : steps_[i].makers) {
      if (maker != Step::kNoMaker) maker = moved_to[maker];
    }
    moved_to[i] = count;
    steps_[count++] = steps_[i];
  }
  steps_.resize(count);
  for (Debt& debt : debts_) debt.owner = moved_to[debt.owner];
  std::ranges::sort(debts_);
}

}  // namespace hostcore
