#pragma once

#include <cstdint>
#include <forward_list>
#include <mutex>
#include <span>

#include "machine/gm_range.h"

namespace hostcore {

// The GM buffers of one launch: those it declared, the allocations that its arguments point into,
// and other allocations as kernels come upon them. Ranges stay where they are until it ends.
class GmMap {
 public:
  GmMap(std::span<const GmBuffer> declared, std::span<const void* const> arguments);

  // The range that bounds accesses through a pointer. A pointer that has strayed from a buffer
  // gets that buffer, so that using it is a fault. Thread-safe.
  const GmRange& find(const void* address);

  // The declared buffers and those of the arguments.
  std::span<const GmRange> ranges() const { return ranges_; }
  std::uint64_t known_bytes() const { return known_bytes_; }
  bool has_unknown_argument() const { return has_unknown_argument_; }

 private:
  static constexpr std::size_t kInlineRanges = 8;

  GmRange* find_listed(std::uintptr_t address) const;
  void note_aliases(const GmRange& range) const;

  GmRange inline_ranges_[kInlineRanges];
  std::unique_ptr<GmRange[]> heap_ranges_;
  std::span<GmRange> ranges_;
  std::uint64_t known_bytes_ = 0;
  bool closed_;  // buffers were declared, so there is no unknown memory
  bool has_unknown_argument_ = false;
  std::mutex mutex_;
  std::forward_list<GmRange> found_later_;
};

}  // namespace hostcore
