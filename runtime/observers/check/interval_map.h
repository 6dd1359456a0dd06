#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

namespace hostcore::check {

// Gives values to half-open runs of addresses, so that the cost of shadowing memory follows the
// number of accesses and not their size. Runs are disjoint and kept in order, in short arrays.
template <class Value>
class IntervalMap {
 public:
  IntervalMap() = default;
  IntervalMap(IntervalMap&&) noexcept = default;
  IntervalMap& operator=(IntervalMap&&) noexcept = default;

  bool empty() const { return leaves_.empty(); }

  // Calls visitor(begin, end, value) for each run's part of [begin, end), in order. The visitor
  // must not change the map.
  template <class Visitor>
  [[gnu::always_inline]] void visit(std::uint64_t begin, std::uint64_t end, Visitor visitor) const {
    if (begin >= end) return;
    for (const Run& run : few_) {
      if (run.end <= begin) continue;
      if (run.begin >= end) return;
      visitor(std::max(begin, run.begin), std::min(end, run.end), run.value);
    }
    if (!has_many_) [[likely]]
      return;
    for (auto [leaf, i] = first_ending_after(begin); leaf < leaves_.size(); ++leaf, i = 0) {
      for (const Leaf& runs = at(leaf); i < runs.size(); ++i) {
        if (runs[i].begin >= end) return;
        visitor(std::max(begin, runs[i].begin), std::min(end, runs[i].end), runs[i].value);
      }
    }
  }

  [[gnu::always_inline]] bool overlaps(std::uint64_t begin, std::uint64_t end) const {
    for (const Run& run : few_) {
      if (run.end > begin) return run.begin < end && begin < end;
    }
    if (!has_many_) [[likely]]
      return false;
    const auto [leaf, i] = first_ending_after(begin);
    return begin < end && leaf < leaves_.size() && at(leaf)[i].begin < end;
  }

  [[gnu::always_inline]] void assign(std::uint64_t begin, std::uint64_t end, const Value& value) {
    for (Run& run : few_) {
      if (run.begin != begin || run.end != end) continue;
      run.value = value;
      return;
    }
    replace(begin, end, &value);
  }
  [[gnu::always_inline]] void erase(std::uint64_t begin, std::uint64_t end) {
    if (has_many_ || overlaps(begin, end)) replace(begin, end, nullptr);
  }

  std::uint64_t memory_bytes() const {
    std::uint64_t bytes = pool_.capacity() * sizeof(Leaf);
    for (const Leaf& runs : pool_) bytes += runs.capacity() * sizeof(Run);
    return bytes;
  }

 private:
  struct Run {
    std::uint64_t begin;
    std::uint64_t end;
    Value value;
  };
  struct Runs {
    Run* begin() const { return first; }
    Run* end() const { return last; }

    Run* first = nullptr;
    Run* last = nullptr;
  };
  using Leaf = std::vector<Run>;  // never empty
  static constexpr std::size_t kLongestLeaf = 64;
  static constexpr std::size_t kFewRuns = 16;

  [[gnu::noinline]] std::pair<std::size_t, std::size_t> first_ending_after(
      std::uint64_t address) const {
    if (ends_.empty() || ends_.back() <= address) return {leaves_.size(), 0};
    const std::size_t leaf = std::ranges::upper_bound(ends_, address) - ends_.begin();
    const Leaf& runs = at(leaf);
    const auto run = std::partition_point(runs.begin(), runs.end(),
                                          [&](const Run& one) { return one.end <= address; });
    return {leaf, run - runs.begin()};
  }

  Leaf& at(std::size_t leaf) { return pool_[leaves_[leaf]]; }
  const Leaf& at(std::size_t leaf) const { return pool_[leaves_[leaf]]; }

  // It may move the other leaves.
  void add_leaf(std::size_t leaf, std::uint64_t end) {
    if (spare_.empty()) {
      spare_.push_back(static_cast<std::uint32_t>(pool_.size()));
      pool_.emplace_back();
    }
    leaves_.insert(leaves_.begin() + leaf, spare_.back());
    ends_.insert(ends_.begin() + leaf, end);
    spare_.pop_back();
  }

  // They must be empty.
  void drop_leaves(std::size_t first, std::size_t last) {
    spare_.insert(spare_.end(), leaves_.begin() + first, leaves_.begin() + last);
    leaves_.erase(leaves_.begin() + first, leaves_.begin() + last);
    ends_.erase(ends_.begin() + first, ends_.begin() + last);
  }

  [[gnu::noinline]] void replace(std::uint64_t begin, std::uint64_t end, const Value* value) {
    if (begin >= end) return;
    auto [leaf, i] = first_ending_after(begin);
    if (leaf == leaves_.size()) {
      if (value == nullptr) return;
      if (leaves_.empty()) add_leaf(0, end);
      leaf = leaves_.size() - 1;
      i = at(leaf).size();
    } else if (Run& run = at(leaf)[i]; value != nullptr && run.begin == begin && run.end == end) {
      run.value = *value;
      return;
    } else if (run.begin < end) {
      if (value != nullptr && run.begin <= begin && end <= run.end && run.value == *value) return;
      i = cut_out(leaf, i, begin, end);
    }
    if (value != nullptr) insert(leaf, i, {begin, end, *value});
    rebalance(leaf);
    has_many_ = leaves_.size() > 1 || (!empty() && at(0).size() > kFewRuns);
    few_ = has_many_ || empty() ? Runs{} : Runs{at(0).data(), at(0).data() + at(0).size()};
  }

  // Clears [begin, end), which first meets run i. Returns where in the leaf the gap now is.
  std::size_t cut_out(std::size_t leaf, std::size_t i, std::uint64_t begin, std::uint64_t end) {
    Leaf& runs = at(leaf);
    if (runs[i].begin < begin) {
      Run rest{end, runs[i].end, runs[i].value};
      runs[i++].end = begin;
      if (rest.begin < rest.end) {
        runs.insert(runs.begin() + i, std::move(rest));
        return i;
      }
    }
    if (!drop_before(runs, i, end)) {
      std::size_t last = leaf + 1;
      while (last < leaves_.size() && !drop_before(at(last), 0, end)) ++last;
      if (last != leaf + 1) drop_leaves(leaf + 1, last);
    }
    return i;
  }

  // Drops what lies before `end` from run i on, and says whether any of those runs is left.
  static bool drop_before(Leaf& runs, std::size_t i, std::uint64_t end) {
    auto kept = runs.begin() + i;
    while (kept != runs.end() && kept->end <= end) ++kept;
    kept = runs.erase(runs.begin() + i, kept);
    if (kept == runs.end()) return false;
    kept->begin = std::max(kept->begin, end);
    return true;
  }

  void insert(std::size_t leaf, std::size_t i, Run run) {
    Leaf& runs = at(leaf);
    Run* left = i > 0 ? &runs[i - 1] : leaf > 0 ? &at(leaf - 1).back() : nullptr;
    const bool joins_left = left != nullptr && left->end == run.begin && left->value == run.value;
    const bool joins_right =
        i < runs.size() && runs[i].begin == run.end && runs[i].value == run.value;
    if (joins_left) {
      left->end = joins_right ? runs[i].end : run.end;
      if (joins_right) runs.erase(runs.begin() + i);
    } else if (joins_right) {
      runs[i].begin = run.begin;
    } else {
      runs.insert(runs.begin() + i, std::move(run));
    }
  }

  void rebalance(std::size_t leaf) {
    Leaf& runs = at(leaf);
    if (leaf > 0) ends_[leaf - 1] = at(leaf - 1).back().end;
    if (runs.empty()) return drop_leaves(leaf, leaf + 1);
    ends_[leaf] = runs.back().end;
    if (runs.size() >= kLongestLeaf) split(leaf);
  }

  void split(std::size_t leaf) {
    add_leaf(leaf + 1, ends_[leaf]);
    Leaf& runs = at(leaf);
    const auto middle = runs.begin() + kLongestLeaf / 2;
    at(leaf + 1).reserve(kLongestLeaf);
    at(leaf + 1).assign(std::make_move_iterator(middle), std::make_move_iterator(runs.end()));
    runs.erase(middle, runs.end());
    ends_[leaf] = runs.back().end;
  }

  // Most maps of local memory hold a run for each of a few buffers, and are then just this array.
  Runs few_;
  bool has_many_ = false;
  // The leaves stay where they are in the pool, so that adding one moves only plain numbers.
  std::vector<Leaf> pool_;
  std::vector<std::uint32_t> spare_;
  std::vector<std::uint32_t> leaves_;  // in order of address
  std::vector<std::uint64_t> ends_;    // of each leaf's last run, so that a search visits one leaf
};

}  // namespace hostcore::check
