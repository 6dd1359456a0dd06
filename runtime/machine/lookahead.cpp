#include "machine/lookahead.h"

#include <algorithm>
#include <utility>

#include "hostcore/blocks.h"

namespace hostcore {
namespace {

// Shorter pieces spread the prefetches better, but lose more to the calls of their loops.
constexpr std::uint64_t kPieceLanes = 1024;
constexpr std::uint64_t kPieceBytes = 2048;
// Beyond this, the core would only wait for its prefetches.
constexpr std::uint64_t kMostPace = 1024;

}  // namespace

void Lookahead::note_tile(const GmRange& range, const std::uint8_t* address, std::uint64_t bytes) {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  Stream* stream = std::find_if(streams_.data(), streams_.data() + streams_in_use_,
                                [&](const Stream& known) { return known.range == &range; });
  if (stream == streams_.data() + streams_in_use_) {
    if (streams_in_use_ == streams_.size()) return;
    // The last core's tiles were probably like this one's.
    if (streams_in_use_++ == 0) work_ = 0;
    *stream = {&range, start - bytes};
  }
  if (stream == streams_.data() && work_ != 0) work_per_tile_ = std::exchange(work_, 0);
  // Kernels that deal tiles out in turn step by more than a tile.
  stream->next = start + (start - stream->last_tile);
  stream->end = stream->next >= range.begin ? std::min(stream->next + bytes, range.end) : 0;
  stream->last_tile = start;
  stream->pace = std::min(kMostPace, bytes * 1024 / (work_per_tile_ + 1) + 1);
}

void Lookahead::copy(CopyFunction copy_bytes, std::uint8_t* dst, const std::uint8_t* src,
                     std::uint64_t bytes) {
  // For more than a piece glibc uses the string instruction, which on Zen 3 takes twice as long to
  // write memory that is not in the cache.
  if (bytes <= (streams_in_use_ == 0 ? kPieceBytes : kCacheLineBytes))
    return copy_bytes(dst, src, bytes);
  // Pieces end on cache lines, which streaming stores have to fill.
  std::uint64_t end = -reinterpret_cast<std::uintptr_t>(dst) % kCacheLineBytes;
  for (std::uint64_t done = 0; done < bytes; done = end) {
    end = std::min(end + kPieceBytes, bytes);
    prefetch(end - done);
    copy_bytes(dst + done, src + done, end - done);
  }
}

void Lookahead::run_in_pieces(std::uint8_t* dst, const std::uint8_t* src0, const std::uint8_t* src1,
                              std::uint64_t count, std::uint64_t scalar) {
  const simd::LaneLoop& loop = *current_;
  for (std::uint64_t done = 0; done < count; done += kPieceLanes) {
    const std::uint64_t lanes = std::min(kPieceLanes, count - done);
    prefetch(lanes * sizeof(float));
    const std::uint64_t offset = done * loop.src_bits / 8;
    loop.run(dst + done * loop.dst_bits / 8, src0 + offset, src1 + offset, lanes, scalar, false);
  }
}

}  // namespace hostcore
