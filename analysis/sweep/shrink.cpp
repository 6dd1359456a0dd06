#include <algorithm>

#include "sweep/sweep.h"

namespace hostcore::tools {
namespace {

constexpr int kMostRuns = 600;
// A failure often depends on a remainder, so it comes and goes: short lengths are all tried.
constexpr std::int64_t kLongestTriedInTurn = 64;

class Shrinker {
 public:
  Shrinker(SweepCase failing, const Fault& finding,
           const std::function<SweepOutcome(const SweepCase&)>& run)
      : best_(std::move(failing)), finding_(finding), run_(run) {}

  SweepCase shrink() {
    for (bool changed = true; changed && !best_.choice.tiling_bytes;) {
      changed = false;
      for (std::size_t input = 0; input < best_.shapes.size(); ++input) {
        for (std::size_t axis = 0; axis < best_.shapes[input].size(); ++axis) {
          changed |= shorten(input, axis);
        }
      }
    }
    drop(&TilingChoice::tile_elements);
    drop(&TilingChoice::ub_bytes);
    drop(&TilingChoice::buffers);
    drop(&TilingChoice::tail);
    drop(&TilingChoice::cores);
    return best_;
  }

 private:
  bool accept(const SweepCase& candidate) {
    if (runs_++ >= kMostRuns) return false;
    const bool fails = std::ranges::any_of(run_(candidate).findings, [&](const Fault& fault) {
      return is_same_finding(fault, finding_);
    });
    if (fails) best_ = candidate;
    return fails;
  }

  // With several shapes, equal lengths are taken to be one dimension that they share.
  bool try_length(std::size_t input, std::size_t axis, std::int64_t length) {
    SweepCase candidate = best_;
    const std::int64_t old = best_.shapes[input][axis];
    candidate.shapes[input][axis] = length;
    if (candidate.shapes.size() + candidate.output_shapes.size() > 1) {
      for (std::vector<Shape>* shapes : {&candidate.shapes, &candidate.output_shapes}) {
        for (Shape& shape : *shapes) std::ranges::replace(shape, old, length);
      }
    }
    return accept(candidate);
  }

  bool shorten(std::size_t input, std::size_t axis) {
    const std::int64_t start = best_.shapes[input][axis];
    for (std::int64_t length = 1; length < std::min(start, kLongestTriedInTurn + 1); ++length) {
      if (try_length(input, axis, length)) return true;
    }
    // Steps that are powers of two keep the remainders for as long as they can.
    std::int64_t length = start;
    for (std::int64_t step = std::int64_t{1} << 40; step != 0; step /= 2) {
      while (length - step > kLongestTriedInTurn && try_length(input, axis, length - step)) {
        length -= step;
      }
    }
    return length != start;
  }

  template <class T>
  void drop(std::optional<T> TilingChoice::*member) {
    if (!(best_.choice.common.*member)) return;
    SweepCase candidate = best_;
    (candidate.choice.common.*member).reset();
    accept(candidate);
  }

  SweepCase best_;
  const Fault& finding_;
  const std::function<SweepOutcome(const SweepCase&)>& run_;
  int runs_ = 0;
};

}  // namespace

bool is_same_finding(const Fault& a, const Fault& b) {
  return a.id == b.id && a.severity == b.severity && a.file == b.file && a.line == b.line;
}

SweepCase shrink_case(const SweepCase& failing, const Fault& finding,
                      const std::function<SweepOutcome(const SweepCase&)>& run) {
  return Shrinker(failing, finding, run).shrink();
}

}  // namespace hostcore::tools
