#pragma once

#include <optional>
#include <vector>

#include "machine/step.h"

namespace hostcore {

// Steps to run together, lane for lane. Their makers are among them, and the last gives the result.
struct Run {
  std::vector<Step> steps;
  std::uint64_t stored = 0;  // a bit for each
  simd::Ending ending = simd::Ending::None;
};
using Runs = std::vector<Run>;

// The results that UB is still owed, and the steps that they come from.
//
// It only plans. Each change appends what has to run first, and depends on nothing but the ledger
// and its arguments. Equal ledgers so have the same future, which the Planner keeps.
//
// The debts share no bytes. Where a debt's steps read memory that is owed a new value, one of those
// steps is to give it, and for the debt's own bytes only lane for lane. So storing a debt can spoil
// only later ones, which are stored first.
class Ledger {
 public:
  struct Debt {
    auto operator<=>(const Debt&) const = default;

    Window window;  // a part of its owner's dst
    std::int16_t owner;
  };

  auto operator<=>(const Ledger&) const = default;

  const std::vector<Step>& steps() const { return steps_; }
  const std::vector<Debt>& debts() const { return debts_; }

  // The call outlives the ledger. Returns the step for all of its lanes, whose issue no run and no
  // other step has.
  Step add(const DeferredCall& call, Runs& runs);

  // Each takes a dense window. A write may read too, and need not change every byte.
  void read(const Window& window, Runs& runs);
  void write(const Window& window, Runs& runs);
  void overwrite(const Window& window, Runs& runs);
  // If the bytes are all owed, plans runs that give them to the ending, and leaves them owed.
  // A fold takes floats.
  bool send(const Window& window, simd::Ending ending, Runs& runs);
  // The step that the bytes are owed, if it does nothing but widen memory to float.
  std::optional<Step> widening_of(const Window& window) const;

  void store_all(Runs& runs);
  // Keeps only what has been learnt.
  void clear();

 private:
  // A part of the step at that index.
  struct Part {
    std::int16_t index;
    Step step;
  };
  using Parts = std::vector<Part>;

  // parts.size() if it is not among them.
  static std::size_t place_of(const Parts& parts, std::int16_t index, const Window& dst);
  // Whether all that they read of `written` is `own`, lane for lane.
  static bool keeps_lanes(const Parts& parts, const Window& own, const Window& written);

  // What a debt takes to compute, oldest first.
  Parts parts_of(const Debt& debt) const;
  std::optional<Debt> debt_meeting(const Window& window) const;
  // One whose steps read those bytes of UB, for lanes that are not `dropped`.
  std::optional<Debt> debt_reading(const Window& window, bool are_dropped) const;
  std::optional<Division> division_of(const Debt& debt, const Window& knife) const;
  std::optional<Debt> obstacle_to_overwriting(const Window& window) const;
  void drop(const Window& window);

  // These return a debt that has to be stored first, if there is one.
  std::optional<Debt> split(const Step& piece, std::vector<Step>& pieces) const;
  std::optional<Debt> obstacle_to(const Step& piece, const Window& whole_dst) const;
  bool can_make(const Debt& debt, const Step& step, std::size_t operand) const;

  void store(const Debt& debt, Runs& runs);
  void plan(const Debt& root, simd::Ending ending, Runs& runs);
  bool is_worth_storing(const Part& part, const Parts& all) const;
  std::optional<Debt> spoilt_by_storing(const Debt& debt) const;
  void note_stored(const Debt& debt, std::int16_t new_maker = Step::kNoMaker);
  void learn_from_reruns(const Parts& parts);
  void learn(const Step& step);
  void tidy();

  std::vector<Step> steps_;  // oldest first
  std::vector<Debt> debts_;
  // The calls that have had to run again, and are now stored when they first run. Sorted tags.
  std::vector<std::uint64_t> worth_storing_;
};

}  // namespace hostcore
