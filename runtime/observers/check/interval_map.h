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
  bool empty() const { return leaves_.empty(); }

  // Calls visitor(begin, end, value) for each run's part of [begin, end), in order. The visitor
  // must not change the map.
  template <class Visitor>
  void visit(std::uint64_t begin, std::uint64_t end, Visitor visitor) const {
    if (begin >= end) return;
    for (auto [leaf, i] = first_ending_after(begin); leaf < leaves_.size(); ++leaf, i = 0) {
      for (const Leaf& runs = leaves_[leaf]; i < runs.size(); ++i) {
        if (runs[i].begin >= end) return;
        visitor(std::max(begin, runs[i].begin), std::min(end, runs[i].end), runs[i].value);
      }
    }
  }

  bool overlaps(std::uint64_t begin, std::uint64_t end) const {
    const auto [leaf, i] = first_ending_after(begin);
    return begin < end && leaf < leaves_.size() && leaves_[leaf][i].begin < end;
  }

  void assign(std::uint64_t begin, std::uint64_t end, const Value& value) {
    replace(begin, end, &value);
  }
  void erase(std::uint64_t begin, std::uint64_t end) { replace(begin, end, nullptr); }

  std::uint64_t memory_bytes() const {
    std::uint64_t bytes = leaves_.capacity() * sizeof(Leaf);
    for (const Leaf& runs : leaves_) bytes += runs.capacity() * sizeof(Run);
    return bytes;
  }

 private:
  struct Run {
    std::uint64_t begin;
    std::uint64_t end;
    Value value;
  };
  using Leaf = std::vector<Run>;  // never empty
  static constexpr std::size_t kLongestLeaf = 64;

  [[gnu::always_inline]] std::pair<std::size_t, std::size_t> first_ending_after(
      std::uint64_t address) const {
    if (ends_.empty() || ends_.back() <= address) return {leaves_.size(), 0};
    // Most maps of local memory hold a run for each of a few buffers.
    constexpr std::size_t kFewRuns = 8;
    if (leaves_.size() != 1 || leaves_[0].size() > kFewRuns) return search(address);
    std::size_t i = 0;
    while (leaves_[0][i].end <= address) ++i;
    return {0, i};
  }

  std::pair<std::size_t, std::size_t> search(std::uint64_t address) const {
    const auto leaf = leaves_.begin() + (std::ranges::upper_bound(ends_, address) - ends_.begin());
    const auto run = std::partition_point(leaf->begin(), leaf->end(),
                                          [&](const Run& one) { return one.end <= address; });
    return {leaf - leaves_.begin(), run - leaf->begin()};
  }

  void replace(std::uint64_t begin, std::uint64_t end, const Value* value) {
    if (begin >= end) return;
    auto [leaf, i] = first_ending_after(begin);
    if (leaf == leaves_.size()) {
      if (value == nullptr) return;
      if (leaves_.empty()) {
        leaves_.emplace_back();
        ends_.push_back(end);
      }
      leaf = leaves_.size() - 1;
      i = leaves_[leaf].size();
    } else if (Run& run = leaves_[leaf][i];
               value != nullptr && run.begin == begin && run.end == end) {
      run.value = *value;
      return;
    } else if (run.begin < end) {
      if (value != nullptr && run.begin <= begin && end <= run.end && run.value == *value) return;
      i = cut_out(leaf, i, begin, end);
    }
    if (value != nullptr) insert(leaf, i, {begin, end, *value});
    rebalance(leaf);
  }

  // Clears [begin, end), which first meets run i. Returns where in the leaf the gap now is.
  std::size_t cut_out(std::size_t leaf, std::size_t i, std::uint64_t begin, std::uint64_t end) {
    Leaf& runs = leaves_[leaf];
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
      while (last < leaves_.size() && !drop_before(leaves_[last], 0, end)) ++last;
      leaves_.erase(leaves_.begin() + leaf + 1, leaves_.begin() + last);
      ends_.erase(ends_.begin() + leaf + 1, ends_.begin() + last);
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
    Leaf& runs = leaves_[leaf];
    Run* left = i > 0 ? &runs[i - 1] : leaf > 0 ? &leaves_[leaf - 1].back() : nullptr;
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
    Leaf& runs = leaves_[leaf];
    if (leaf > 0) ends_[leaf - 1] = leaves_[leaf - 1].back().end;
    if (runs.empty()) {
      leaves_.erase(leaves_.begin() + leaf);
      ends_.erase(ends_.begin() + leaf);
      return;
    }
    ends_[leaf] = runs.back().end;
    if (runs.size() >= kLongestLeaf) {
      const auto middle = runs.begin() + kLongestLeaf / 2;
      Leaf lower(std::make_move_iterator(runs.begin()), std::make_move_iterator(middle));
      runs.erase(runs.begin(), middle);
      ends_.insert(ends_.begin() + leaf, lower.back().end);
      leaves_.insert(leaves_.begin() + leaf, std::move(lower));
    }
  }

  std::vector<Leaf> leaves_;
  std::vector<std::uint64_t> ends_;  // of each leaf's last run, so that a search visits one leaf
};

}  // namespace hostcore::check
