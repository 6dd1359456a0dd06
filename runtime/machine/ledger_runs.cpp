#include <algorithm>

#include "machine/ledger.h"

// How debts are run, and which results are stored on the way.
namespace hostcore {
namespace {

// Up to this many quick steps take no longer to run twice than their result takes to store.
constexpr std::size_t kMostCheapParts = 3;
// A run holds what it stores in registers until its end.
constexpr std::size_t kMostStores = 2;

// Alike for the same call on each tile, and on each row of one.
std::uint64_t tag_of(const Step& step) {
  return std::uint64_t{step.call->line} << 32 | step.loop().key.index;
}

}  // namespace

std::size_t Ledger::place_of(const Parts& parts, std::int16_t index, const Window& dst) {
  const auto is_it = [&](const Part& part) {
    return part.index == index && part.step.dst() == dst;
  };
  return std::ranges::find_if(parts, is_it) - parts.begin();
}

bool Ledger::keeps_lanes(const Parts& parts, const Window& own, const Window& written) {
  for (const Part& part : parts) {
    for (std::size_t k = 0; k < 3; ++k) {
      const Window& read = part.step.windows[k];
      if (part.step.reads_ub(k) && read != own && meet(read, written)) return false;
    }
  }
  return true;
}

void Ledger::learn(const Step& step) {
  const auto place = std::ranges::lower_bound(worth_storing_, tag_of(step));
  if (place == worth_storing_.end() || *place != tag_of(step))
    worth_storing_.insert(place, tag_of(step));
}

// Of the costly steps that are about to run again, storing the last spares those before it.
void Ledger::learn_from_reruns(const Parts& parts) {
  std::vector<bool> is_spared(parts.size());
  for (std::size_t i = parts.size(); i-- > 0;) {
    const Step& whole = steps_[parts[i].index];
    if (is_spared[i] || whole.computed + parts[i].step.lanes() <= whole.lanes()) continue;
    const Parts needed = parts_of({parts[i].step.dst(), parts[i].index});
    const auto is_slow = [](const Step& step) { return step.loop().fusion >= simd::Fusion::Slow; };
    if (needed.size() <= kMostCheapParts && std::ranges::none_of(needed, is_slow, &Part::step))
      continue;
    learn(whole);
    for (const Part& part : needed) is_spared[place_of(parts, part.index, part.step.dst())] = true;
  }
}

// Lets the steps that stay find the result where it now is.
void Ledger::note_stored(const Debt& debt, std::int16_t new_maker) {
  drop(debt.window);
  for (Step& step : steps_) {
    for (std::size_t k = 0; k < 3; ++k) {
      if (step.makers[k] == debt.owner && lies_in(step.windows[k], debt.window))
        step.makers[k] = new_maker;
    }
  }
}

std::optional<Ledger::Debt> Ledger::spoilt_by_storing(const Debt& debt) const {
  // Those that find it in memory are not spoilt, and so must not count as reading that.
  constexpr std::int16_t kLeftOut = Step::kNoMaker - 1;
  Ledger after = *this;
  after.note_stored(debt, kLeftOut);
  return after.debt_reading(debt.window, false);
}

bool Ledger::is_worth_storing(const Part& part, const Parts& all) const {
  const Debt own{part.step.dst(), part.index};
  if (!std::ranges::binary_search(worth_storing_, tag_of(part.step))) return false;
  const std::optional<Debt> debt = debt_meeting(own.window);
  return debt && debt->owner == own.owner && lies_in(own.window, debt->window) &&
         division_of(*debt, own.window) && keeps_lanes(all, own.window, own.window) &&
         !spoilt_by_storing(own);
}

// With no ending the root is stored, which spoils no other debt.
void Ledger::plan(const Debt& root, simd::Ending ending, Runs& runs) {
  const Parts parts = parts_of(root);
  learn_from_reruns(parts);
  std::vector<std::size_t> stored;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const bool is_asked_for = i + 1 == parts.size() && ending == simd::Ending::None;
    const auto meets_it = [&](std::size_t other) {
      return meet(parts[other].step.dst(), parts[i].step.dst());
    };
    if (is_asked_for ||
        (is_worth_storing(parts[i], parts) && std::ranges::none_of(stored, meets_it)))
      stored.push_back(i);
  }
  if (stored.size() > kMostStores) {
    const Part& first = parts[stored.front()];
    plan({first.step.dst(), first.index}, simd::Ending::None, runs);
    return plan(root, ending, runs);
  }

  Run& run = runs.emplace_back(Run{.ending = ending});
  for (const Part& part : parts) {
    Step& step = run.steps.emplace_back(part.step);
    for (std::size_t k = 0; k < 3; ++k) {
      if (step.makers[k] != Step::kNoMaker)
        step.makers[k] =
            static_cast<std::int16_t>(place_of(parts, step.makers[k], step.windows[k]));
    }
  }
  for (const std::size_t i : stored) {
    run.stored |= std::uint64_t{1} << i;
    if (const Step& whole = steps_[parts[i].index]; whole.computed == whole.lanes()) learn(whole);
    note_stored({parts[i].step.dst(), parts[i].index});
  }
  for (const Part& part : parts) {
    Step& whole = steps_[part.index];
    whole.computed = std::min(whole.computed + part.step.lanes(), whole.lanes());
  }
}

// It may store only a later debt that stands in the way, so the caller looks again.
void Ledger::store(const Debt& debt, Runs& runs) {
  Debt first = debt;
  while (const std::optional<Debt> spoilt = spoilt_by_storing(first)) first = *spoilt;
  plan(first, simd::Ending::None, runs);
}

bool Ledger::send(const Window& window, simd::Ending ending, Runs& runs) {
  std::vector<Debt> pieces;
  std::uint64_t bytes = 0;
  for (const Debt& debt : debts_) {
    if (!meet(debt.window, window)) continue;
    const std::optional<Division> division = division_of(debt, window);
    if (!division) return false;
    pieces.push_back({division->inside, debt.owner});
    bytes += division->inside.length * division->inside.rows;
  }
  if (bytes != window.length) return false;
  if (folds(ending) && (pieces.size() != 1 || !pieces[0].window.is_dense() ||
                        steps_[pieces[0].owner].lane_bytes(Step::kDst) != sizeof(float))) {
    return false;
  }
  // A run may store the earlier debts that it comes from, which could then not run again.
  std::ranges::stable_sort(pieces, {}, &Debt::owner);
  for (const Debt& piece : pieces) plan(piece, ending, runs);
  tidy();
  return true;
}

}  // namespace hostcore
