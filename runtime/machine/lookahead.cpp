#include "machine/lookahead.h"

#include <utility>

#include "hostcore/blocks.h"

namespace hostcore {
namespace {

constexpr std::uint64_t kLineBytes = 64;
// A piece brings few enough lines that the CPU can have them all in flight.
constexpr std::uint64_t kPieceBytes = 512;

}  // namespace

void Lookahead::note_tile(const GmRange& range, const std::uint8_t* address, std::uint64_t bytes) {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  Stream* stream = std::find_if(streams_.data(), streams_.data() + streams_in_use_,
                                [&](const Stream& known) { return known.range == &range; });
  if (stream == streams_.data() + streams_in_use_) {
    if (streams_in_use_ == streams_.size()) return;
    ++streams_in_use_;
    *stream = {&range, start - bytes};
  }
  if (stream == streams_.data() && work_ != 0) pieces_per_tile_ = std::exchange(work_, 0);
  // Kernels that deal tiles out in turn step by more than a tile.
  stream->next = start + (start - stream->last_tile);
  stream->end = stream->next >= range.begin ? std::min(stream->next + bytes, range.end) : 0;
  stream->last_tile = start;
  stream->bytes_per_piece =
      std::min(kPieceBytes * 2, bytes / std::max<std::uint64_t>(pieces_per_tile_, 1) + 1);
}

inline void Lookahead::prefetch_piece() {
  ++work_;
  for (std::uint32_t i = 0; i < streams_in_use_; ++i) {
    Stream& ahead = streams_[i];
    const std::uintptr_t stop = std::min(ahead.end, ahead.next + ahead.bytes_per_piece);
    for (std::uintptr_t line = round_up(ahead.next, kLineBytes); line < stop; line += kLineBytes) {
      __builtin_prefetch(reinterpret_cast<const void*>(line), 0, 2);
    }
    ahead.next = stop;
  }
}

void Lookahead::copy(CopyFunction copy_bytes, std::uint8_t* dst, const std::uint8_t* src,
                     std::uint64_t bytes) {
  if (streams_in_use_ == 0) return copy_bytes(dst, src, bytes);
  // Pieces end on cache lines, which streaming stores have to fill.
  std::uint64_t end = -reinterpret_cast<std::uintptr_t>(dst) % kLineBytes;
  for (std::uint64_t done = 0; done < bytes; done = end) {
    end = std::min(end + kPieceBytes, bytes);
    prefetch_piece();
    copy_bytes(dst + done, src + done, end - done);
  }
}

void Lookahead::run_in_pieces(std::uint8_t* dst, const std::uint8_t* src0, const std::uint8_t* src1,
                              std::uint64_t count, std::uint64_t scalar) {
  const simd::LaneLoop& loop = *current_;
  const std::uint64_t piece = kPieceBytes * 8 / std::min(loop.dst_bits, loop.src_bits);
  for (std::uint64_t done = 0; done < count; done += piece) {
    prefetch_piece();
    const std::uint64_t offset = done * loop.src_bits / 8;
    loop.run(dst + done * loop.dst_bits / 8, src0 + offset, src1 + offset,
             std::min(piece, count - done), scalar, false);
  }
}

}  // namespace hostcore
