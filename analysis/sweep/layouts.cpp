#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "hostcore/input_error.h"
#include "sweep/search.h"

namespace hostcore::tools {
namespace {

using Axes = std::vector<std::string>;

constexpr int kRanks[] = {2, 3, 4, 1, 5};  // the likeliest first
constexpr int kMostPlans = 20'000;
constexpr int kMostRuns = 60;
constexpr int kMostReferenceRefusals = 1500;
constexpr int kMostReadings = 48;
constexpr int kMostCost = 24;

Axes first_axes(int rank) {
  const Axes all[] = {
      {"N"}, {"M", "N"}, {"B", "M", "N"}, {"B", "H", "M", "N"}, {"A", "B", "H", "M", "N"}};
  return all[rank - 1];
}

// The shapes that a further input may have, the likeliest first. Each kind has the same place at
// every rank.
std::vector<ShapePattern> candidates(const std::string& name, bool is_optional, int rank) {
  const Axes same = first_axes(rank);
  const auto ending = [&](std::size_t dropped, const Axes& last) {
    Axes axes(same.begin(),
              same.end() - static_cast<std::ptrdiff_t>(std::min(dropped, same.size())));
    axes.insert(axes.end(), last.begin(), last.end());
    return axes.empty() ? Axes{"1"} : axes;
  };
  Axes row(same.size() - 1, "1");
  row.emplace_back("N");
  std::vector<Axes> all{same,
                        {"N"},
                        {"1"},
                        ending(1, {}),
                        {"N", "K"},
                        {"K"},
                        {"K", "N"},
                        ending(1, {"1"}),
                        {"M", "N"},
                        row,
                        {"M", "M"},
                        ending(1, {"M"}),
                        {same[0]},
                        {same[same.size() > 1 ? 1 : 0]},
                        ending(2, {"K", "N"}),
                        ending(2, {"N", "K"}),
                        {"M", "K"},
                        ending(1, {"K"})};
  const auto prefer = [&](std::ptrdiff_t kind) {
    std::rotate(all.begin(), all.begin() + kind, all.begin() + kind + 1);
  };
  if (is_named_like(name, {"gamma", "beta", "weight", "bias", "scale", "alpha"}) || name == "w" ||
      name == "g") {
    prefer(1);
  } else if (is_named_like(name, {"mask"})) {
    prefer(10);
    prefer(11);
    prefer(2);
  }
  std::vector<ShapePattern> patterns;
  patterns.reserve(all.size() + 1);
  for (Axes& axes : all) patterns.push_back({std::move(axes)});
  if (is_optional) patterns.push_back({.is_absent = true});
  return patterns;
}

bool differ(std::span<const Tensor> a, std::span<const Tensor> b) {
  return !std::ranges::equal(a, b, [](const Tensor& x, const Tensor& y) {
    return std::memcmp(x.data, y.data, x.spec.bytes()) == 0;
  });
}

class LayoutSearch {
 public:
  LayoutSearch(const Operator& op, const Case& given, const SearchHints& hints,
               const Judging& judging)
      : op_(op), given_(given), hints_(hints), judging_(judging), signature_(op.signature()) {}

  std::vector<Case> find() {
    for (int cost = 0; cost <= kMostCost; ++cost) {
      for (const int rank : kRanks) {
        std::vector<int> kinds{0};
        try_all(rank, kinds, cost);
      }
    }
    if (!best_) {
      throw InputError(fmt::format(
          "found no shapes that {} takes; name them for each input, as in --shape M,N --shape N, "
          "and give any --attr that has to match. The first refusal: {}",
          op_.name(), first_refusal_));
    }
    refine();
    // A mistake of the kernel's must not hide by making its rank look unfit. So a mismatch rules
    // out no rank, and an operator that takes one row is always tried on several.
    std::vector<Case> layouts;
    for (const int rank : kRanks) {
      if (rank == best_->rank) {
        layouts.push_back(best_->one);
      } else if (const auto other = rank <= 4 ? carry_to(rank) : std::nullopt) {
        const bool fits =
            !other->doubt.strays && other->doubt.unused_inputs <= best_->doubt.unused_inputs;
        if (fits || (best_->rank == 1 && rank == 2)) layouts.push_back(other->one);
      }
    }
    return layouts;
  }

 private:
  // What speaks against a guess, the gravest first.
  struct Doubt {
    bool strays = false;  // the kernel leaves a tensor, or leaves an output unwritten
    int unused_inputs = 0;
    bool mismatches = false;

    auto operator<=>(const Doubt&) const = default;
  };

  struct Guess {
    Case one;
    int rank;
    std::vector<int> kinds;  // for each input, its place among the candidates
    Doubt doubt;
  };

  std::vector<ShapePattern> candidates_for(std::size_t input, int rank) const {
    return candidates(signature_.inputs[input], signature_.input_is_optional[input], rank);
  }

  // Tries the guesses whose places add up to `cost`. Repeating the last input's shape is free.
  void try_all(int rank, std::vector<int>& kinds, int cost) {
    if ((best_ && best_->doubt == Doubt()) || plans_ >= kMostPlans || runs_ >= kMostRuns ||
        reference_refusals_ >= kMostReferenceRefusals)
      return;
    const std::size_t input = kinds.size();
    if (input >= signature_.inputs.size()) {
      std::optional<Guess> guess = cost == 0 ? try_guess(rank, kinds) : std::nullopt;
      if (guess && (!best_ || guess->doubt < best_->doubt)) best_ = std::move(guess);
      return;
    }
    const std::vector<ShapePattern> all = candidates_for(input, rank);
    const ShapePattern previous =
        input > 1 ? candidates_for(input - 1, rank)[kinds.back()] : all[0];
    for (int kind = 0; kind < std::ssize(all); ++kind) {
      const int price = all[kind] == previous ? std::min(kind, 1) : kind;
      if (price > cost || std::ranges::find(all, all[kind]) != all.begin() + kind) continue;
      kinds.push_back(kind);
      try_all(rank, kinds, cost - price);
      kinds.pop_back();
    }
  }

  // With several unlike inputs, the right guess may lie past the runs that try_all has. So the
  // best one is then changed in one input at a time.
  void refine() {
    for (std::size_t input = 1; input < signature_.inputs.size(); ++input) {
      const std::vector<ShapePattern> all = candidates_for(input, best_->rank);
      for (int kind = 0; kind < std::ssize(all); ++kind) {
        if (!best_->doubt.strays && best_->doubt.unused_inputs == 0) return;
        if (std::ranges::find(all, all[kind]) != all.begin() + kind) continue;
        std::vector<int> kinds = best_->kinds;
        kinds[input] = kind;
        std::optional<Guess> guess = try_guess(best_->rank, kinds);
        if (guess && guess->doubt < best_->doubt) best_ = std::move(guess);
      }
    }
  }

  // The best guess at another rank. Kinds that are one shape at its own rank may part there: beside
  // an (N), another (N) may be as long as a row, or have the first input's shape.
  std::optional<Guess> carry_to(int rank) {
    std::vector<std::vector<int>> readings{best_->kinds};
    for (std::size_t input = 1; input < best_->kinds.size(); ++input) {
      const std::vector<ShapePattern> here = candidates_for(input, best_->rank);
      const std::vector<ShapePattern> there = candidates_for(input, rank);
      const int own = best_->kinds[input];
      std::vector<ShapePattern> known{there[own]};
      const std::size_t before = readings.size();
      for (int kind = 0; kind < std::ssize(here); ++kind) {
        if (here[kind] != here[own] || std::ranges::count(known, there[kind]) != 0) continue;
        known.push_back(there[kind]);
        for (std::size_t i = 0; i < before && readings.size() < kMostReadings; ++i) {
          readings.push_back(readings[i]);
          readings.back()[input] = kind;
        }
      }
    }
    std::optional<Guess> found;
    for (const std::vector<int>& kinds : readings) {
      std::optional<Guess> guess = try_guess(rank, kinds);
      if (guess && (!found || guess->doubt < found->doubt)) found = std::move(guess);
      if (found && found->doubt <= best_->doubt) {
        best_->kinds = kinds;  // the same shapes, and a better start for the next rank
        break;
      }
    }
    return found;
  }

  std::optional<Guess> try_guess(int rank, const std::vector<int>& kinds) {
    Case named = given_;
    named.shapes = {{first_axes(rank)}};
    for (std::size_t i = 1; i < kinds.size(); ++i)
      named.shapes.push_back(candidates_for(i, rank)[kinds[i]]);
    for (int which = 0; which < kUsualLengths; ++which) {
      const Case one = with_usual_lengths(named, hints_, which);
      PreparedCase prepared;
      bool is_planned = false;
      try {
        ++plans_;
        plan_only(op_, one, hints_);
        is_planned = true;
        prepared = prepare_case(op_, one, judging_);
      } catch (const InputError& error) {
        // What the reference says of a guess that the operator takes tells more.
        if (first_refusal_.empty() || (is_planned && reference_refusals_ == 0))
          first_refusal_ = error.what();
        reference_refusals_ += is_planned ? 1 : 0;
        // Other lengths seldom suit a reference better, but other attributes may.
        if (is_planned && which != 0) break;
        continue;
      }
      ++runs_;
      return Guess{one, rank, kinds, doubt_of(one, prepared)};
    }
    return std::nullopt;
  }

  Doubt doubt_of(const Case& one, PreparedCase& prepared) const {
    const std::vector<Tensor> outputs = allocate_outputs(prepared.plan);
    const int inputs = static_cast<int>(prepared.problem.inputs.size());
    Doubt doubt;
    for (const Fault& fault : run_prepared(op_, one, prepared, judging_, outputs).findings) {
      if (fault.severity != Severity::Error) continue;
      // A race or a missing sync is the kernel's own, whatever the shapes.
      if (fault.id == FaultId::Numerics) doubt.mismatches = true;
      for (const FaultId id :
           {FaultId::GmBounds, FaultId::UnwrittenOutput, FaultId::ParameterRange}) {
        if (fault.id == id) return {.strays = true};
      }
    }
    prepared.expected.clear();
    InputValues other = one.values;
    ++other.seed;
    const std::vector<Tensor> others = generate_inputs(op_, prepared.problem, other);
    for (int i = 1; i < inputs; ++i) {
      if (!prepared.problem.inputs[i]) {
        ++doubt.unused_inputs;
        continue;
      }
      // The other values, but with the first half as it was.
      const Tensor original = std::exchange(prepared.problem.values[i], others[i]);
      std::memcpy(others[i].data, original.data,
                  bytes_of(original.spec.type, original.spec.elements() / 2));
      const std::vector<Tensor> changed = allocate_outputs(prepared.plan);
      run_prepared(op_, one, prepared, judging_, changed);
      prepared.problem.values[i] = original;
      doubt.unused_inputs += differ(outputs, changed) ? 0 : 1;
    }
    return doubt;
  }

  const Operator& op_;
  const Case& given_;
  const SearchHints& hints_;
  const Judging& judging_;
  const Signature signature_;
  std::optional<Guess> best_;
  std::string first_refusal_;
  int reference_refusals_ = 0;
  int plans_ = 0;
  int runs_ = 0;
};

}  // namespace

Case with_usual_lengths(Case one, const SearchHints& hints, int which) {
  const Lengths usual[kUsualLengths] = {
      {{"N", 64}, {"M", 48}, {"K", 32}, {"B", 2}, {"H", 3}, {"A", 2}},
      {{"N", 128}, {"M", 256}, {"K", 384}, {"B", 2}, {"H", 1}, {"A", 1}},
      {{"N", 1024}, {"M", 8}, {"K", 256}, {"B", 2}, {"H", 2}, {"A", 1}},
      {{"N", 16}, {"M", 4}, {"K", 8}, {"B", 3}, {"H", 2}, {"A", 2}}};
  constexpr std::int64_t kForOtherNames[kUsualLengths] = {16, 64, 128, 2};
  std::set<std::string> names;
  for (const std::vector<ShapePattern>* patterns : {&one.shapes, &one.output_shapes}) {
    for (const ShapePattern& pattern : *patterns) pattern.add_names_to(names);
  }
  for (const std::string& name : names)
    one.lengths.try_emplace(
        name, usual[which].contains(name) ? usual[which].at(name) : kForOtherNames[which]);
  for (const SearchHints::Attribute& attribute : hints.attributes) {
    if (attribute.is_required)
      one.attributes.try_emplace(attribute.name, attribute.values[which % attribute.values.size()]);
  }
  return one;
}

Plan plan_only(const Operator& op, const Case& one, const SearchHints& hints) {
  Problem problem = problem_of(op, one);
  problem.mutes_logs = true;
  if (hints.reads_values) problem.values = generate_inputs(op, problem, one.values);
  return op.plan(problem, one.choice);
}

std::vector<Case> find_layouts(const Operator& op, const Case& given, const SearchHints& hints,
                               const Judging& judging) {
  return LayoutSearch(op, given, hints, judging).find();
}

}  // namespace hostcore::tools
