#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/cache_lines.h"
#include "machine/gm_range.h"
#include "simd/lane_loop.h"

namespace hostcore {

// Prefetches the next tile of each large input while the core computes on this one, which is what
// double buffering does on the NPU. The prefetches are spread evenly over as much work as
// the last tile had. It is only a guess at what comes next, and changes no result.
class Lookahead {
 public:
  // Shorter tiles are covered by the CPU's own prefetcher.
  static constexpr std::uint64_t kLeastTileBytes = 1024;
  static constexpr std::size_t kMostStreams = 4;

  void reset() { streams_in_use_ = 0; }

  void note_tile(const GmRange& range, const std::uint8_t* address, std::uint64_t bytes);

  // loop.run, with prefetches in between.
  void run(const simd::LaneLoop& loop, std::uint8_t* dst, const std::uint8_t* src0,
           const std::uint8_t* src1, std::uint64_t count, std::uint64_t scalar) {
    if (streams_in_use_ == 0 || count < kLeastTileBytes / sizeof(float))
      return loop.run(dst, src0, src1, count, scalar, false);
    current_ = &loop;
    run_in_pieces(dst, src0, src1, count, scalar);
  }

  // A copy out of UB, likewise, so that memory is read while it is written.
  using CopyFunction = void (*)(std::uint8_t* dst, const std::uint8_t* src, std::size_t bytes);
  void copy(CopyFunction copy_bytes, std::uint8_t* dst, const std::uint8_t* src,
            std::uint64_t bytes);

  // Call before work on this many bytes.
  void prefetch(std::uint64_t work) {
    hand_out(work, [](std::uintptr_t begin, std::uintptr_t end) { prefetch_lines(begin, end); });
  }
  // The same for a caller that does the prefetching: calls fetch(begin, end) for each input.
  template <class Fetch>
  void hand_out(std::uint64_t work, Fetch fetch) {
    work_ += work;
    for (std::uint32_t i = 0; i < streams_in_use_; ++i) {
      Stream& ahead = streams_[i];
      const std::uintptr_t stop = std::min(ahead.end, ahead.next + work * ahead.pace / 1024);
      if (ahead.next < stop) fetch(ahead.next, stop);
      ahead.next = stop;
    }
  }
  // The same for a loop of so many rounds, which takes one input's. With none it gets `idle`.
  simd::Prefetching spread(std::uint64_t work, std::uint32_t rounds, const void* idle) {
    auto first = simd::Prefetching::idle(idle);
    hand_out(work, [&](std::uintptr_t begin, std::uintptr_t end) {
      if (first.pace != 0 || rounds == 0) return prefetch_lines(begin, end);
      first = {begin, static_cast<std::uint32_t>(end - begin) / rounds};
    });
    return first;
  }

 private:
  // Takes its loop from current_: with a seventh argument, `run` could not end in a jump.
  void run_in_pieces(std::uint8_t* dst, const std::uint8_t* src0, const std::uint8_t* src1,
                     std::uint64_t count, std::uint64_t scalar);
  struct Stream {
    const GmRange* range;
    std::uintptr_t last_tile;
    std::uintptr_t next;
    std::uintptr_t end;
    std::uint64_t pace;  // bytes to prefetch for each KiB of work
  };

  const simd::LaneLoop* current_ = nullptr;
  std::array<Stream, kMostStreams> streams_;
  std::uint32_t streams_in_use_ = 0;
  std::uint64_t work_ = 0;  // bytes since the first stream's last tile
  std::uint64_t work_per_tile_ = 0;
};

}  // namespace hostcore
