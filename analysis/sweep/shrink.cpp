#include <algorithm>

#include "sweep/case.h"

namespace hostcore::tools {
namespace {

constexpr int kMostRuns = 600;
// A failure often depends on a remainder, so it comes and goes: short lengths are all tried.
constexpr std::int64_t kLongestTriedInTurn = 64;

// Turns the numbers in a case with no named dimension into names. With several shapes, equal
// lengths are taken to be one dimension that they share.
void name_lengths(Case& one) {
  if (!one.lengths.empty()) return;
  const bool shares = one.shapes.size() + one.output_shapes.size() > 1;
  for (std::vector<ShapePattern>* patterns : {&one.shapes, &one.output_shapes}) {
    for (ShapePattern& pattern : *patterns) {
      for (std::string& axis : pattern.axes) {
        const std::int64_t length = std::stoll(axis);
        axis = "_" + (shares ? axis : std::to_string(one.lengths.size()));
        one.lengths[axis] = length;
      }
    }
  }
}

class Shrinker {
 public:
  Shrinker(Case failing, const Fault& finding, const AllowedLengths& allowed,
           const std::function<CaseOutcome(const Case&)>& run)
      : best_(std::move(failing)), finding_(finding), allowed_(allowed), run_(run) {}

  Case shrink() {
    // Captured tiling bytes and given values fit one shape only.
    for (bool changed = !best_.choice.tiling_bytes && best_.fixed_inputs.empty(); changed;) {
      changed = false;
      for (const auto& [name, length] : Lengths(best_.lengths)) changed |= shorten(name);
    }
    drop(&TilingChoice::tile_elements);
    drop(&TilingChoice::ub_bytes);
    drop(&TilingChoice::buffers);
    drop(&TilingChoice::tail);
    drop(&TilingChoice::cores);
    return best_;
  }

 private:
  bool accept(const Case& candidate) {
    if (runs_ >= kMostRuns) return false;
    const CaseOutcome outcome = run_(candidate);
    ++runs_;
    const bool fails = std::ranges::any_of(
        outcome.findings, [&](const Fault& fault) { return is_same_finding(fault, finding_); });
    if (fails) best_ = candidate;
    return fails;
  }

  bool try_length(const std::string& name, std::int64_t length) {
    Case candidate = best_;
    candidate.lengths[name] = length;
    return accept(candidate);
  }

  bool shorten(const std::string& name) {
    const std::int64_t start = best_.lengths[name];
    if (allowed_.contains(name)) {
      return std::ranges::any_of(allowed_.at(name), [&](std::int64_t length) {
        return length < start && try_length(name, length);
      });
    }
    for (std::int64_t length = 1; length < std::min(start, kLongestTriedInTurn + 1); ++length) {
      if (try_length(name, length)) return true;
    }
    // Steps that are powers of two keep the remainders for as long as they can.
    std::int64_t length = start;
    for (std::int64_t step = std::int64_t{1} << 40; step != 0; step /= 2) {
      while (length - step > kLongestTriedInTurn && try_length(name, length - step)) length -= step;
    }
    return length != start;
  }

  template <class T>
  void drop(std::optional<T> TilingChoice::*member) {
    if (!(best_.choice.common.*member)) return;
    Case candidate = best_;
    (candidate.choice.common.*member).reset();
    accept(candidate);
  }

  Case best_;
  const Fault& finding_;
  const AllowedLengths& allowed_;
  const std::function<CaseOutcome(const Case&)>& run_;
  int runs_ = 0;
};

}  // namespace

Case shrink_case(Case failing, const Fault& finding, const AllowedLengths& allowed,
                 const std::function<CaseOutcome(const Case&)>& run) {
  name_lengths(failing);
  return Shrinker(std::move(failing), finding, allowed, run).shrink();
}

}  // namespace hostcore::tools
