#include "observers/timing/gm_traffic.h"

#include <algorithm>

#include "machine/team.h"

namespace hostcore::timing {
namespace {

// Fibonacci hashing: neighbouring tiles land far apart.
std::size_t slot_of(std::uint32_t tensor, std::uint64_t key, int bits) {
  return (key * 0x9E3779B97F4A7C15U + tensor * 0xD1B54A32D192ED03U) >> (64 - bits);
}

// L2 starts to lose a repeated sweep at half its size, and still keeps a tenth of one four times
// its size. [M3]
double share_lost(double bytes, double l2_bytes) {
  const double over = std::max(bytes / l2_bytes - 0.5, 0.0) / 1.3;
  return over * over / (1 + over * over);
}

}  // namespace

void MovedBytes::add(const MovedBytes& other) {
  bytes += other.bytes;
  recent_bytes += other.recent_bytes;
  low = std::min(low, other.low);
  high = std::max(high, other.high);
}

std::uint64_t MovedBytes::distinct_bytes() const {
  return bytes == 0 ? 0 : std::min(bytes - recent_bytes, high - low);
}

GmTraffic::Place GmTraffic::locate(Core& core, std::uintptr_t address) {
  for (std::uint32_t i = 0; i < tensors_.size(); ++i) {
    const GmRange& range = *tensors_[i].range;
    if (range.known && address >= range.begin && address < range.read_end) {
      return {i, address - range.begin};
    }
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const GmRange& range = core.team().gm().find(reinterpret_cast<const void*>(address));
  auto found = std::ranges::find(tensors_, &range, &TensorTraffic::range);
  if (found == tensors_.end()) found = tensors_.insert(found, {&range});
  return {static_cast<std::uint32_t>(found - tensors_.begin()),
          range.known ? address - range.begin : 0};
}

void GmTraffic::add(Place place, const AccessPlan& copy) {
  TensorTraffic& tensor = tensors_[place.tensor];
  const bool writes = copy.to == Memory::GM;
  MovedBytes& moved = writes ? tensor.written : tensor.read;
  moved_ += copy.bytes;
  tensor.feeds_cube = tensor.feeds_cube || (!writes && copy.to != Memory::UB);
  if (!tensor.range->known) return moved.add({copy.bytes, 0, 0, UINT64_MAX});

  const std::uint64_t rows = std::max<std::uint64_t>(copy.bursts, 1);
  const std::uint64_t row_bytes = rows == 1 ? copy.bytes : copy.bytes / rows;
  // A write has to reach GM even when its line was just read, so the two are kept apart.
  const std::uintptr_t key = 2 * copy.gm_address + (writes ? 1 : 0);
  Touch& touch = touches_[slot_of(place.tensor, 2 * place.offset + (writes ? 1 : 0), 8)];
  const bool is_recent = touch.address == key && moved_ - touch.moved_then < l2_share_;
  touch = {key, moved_};
  moved.add({copy.bytes, is_recent ? copy.bytes : 0, place.offset,
             place.offset + (rows - 1) * copy.gm_pitch + row_bytes});

  const bool is_one_run = copy.gm_pitch == row_bytes;
  const bool is_partial = (is_one_run ? copy.bytes : row_bytes) < kLineBytes;
  if (writes && (copy.atomic || is_partial)) {
    note_partial_write(place, copy.gm_address, is_one_run ? 1 : rows);
  }
}

void GmTraffic::add_cache_line(Place place, std::uint64_t bytes, bool writes) {
  TensorTraffic& tensor = tensors_[place.tensor];
  const std::uint64_t end = tensor.range->known ? place.offset + bytes : UINT64_MAX;
  (writes ? tensor.written : tensor.read).add({bytes, 0, place.offset, end});
}

void GmTraffic::note_partial_write(Place place, std::uintptr_t address, std::uint64_t rows) {
  if (!tensors_[place.tensor].range->known) return;
  const std::uintptr_t line = address - place.offset % kLineBytes;
  LineUse& use = lines_[slot_of(place.tensor, place.offset / kLineBytes, 5)];
  if (use.line != line) use = {.line = line, .first_write = partial_writes_};
  ++use.writes;
  ++partial_writes_;
  if (rows == 1) return;
  use.rows += rows;
  partial_rows_ += rows;
}

std::vector<LineUse> GmTraffic::contested_lines() const {
  std::vector<LineUse> used;
  for (const LineUse& use : lines_) {
    if (use.writes != 0) used.push_back(use);
  }
  return used;
}

std::uint64_t footprint_of(const std::vector<TensorTraffic>& tensors) {
  std::uint64_t bytes = 0;
  for (const TensorTraffic& tensor : tensors) {
    bytes += std::max(tensor.read.distinct_bytes(), tensor.written.distinct_bytes());
  }
  return bytes;
}

Misses misses_of(const std::vector<TensorTraffic>& tensors, double l2_bytes, bool cold) {
  // Whole numbers, so that the order of the tensors cannot change the sums.
  struct Totals {
    std::uint64_t bytes = 0;
    std::uint64_t first = 0;
    std::uint64_t again = 0;  // by another core, or long after
  } read, written;
  std::uint64_t reused = 0;
  for (const TensorTraffic& tensor : tensors) {
    for (const auto& [moved, totals] :
         {std::pair(&tensor.read, &read), std::pair(&tensor.written, &written)}) {
      const std::uint64_t again = moved->bytes - moved->recent_bytes - moved->distinct_bytes();
      totals->bytes += moved->bytes;
      totals->first += moved->distinct_bytes();
      totals->again += again;
      reused += std::min(again, moved->distinct_bytes());
    }
  }
  const double evicted = share_lost(static_cast<double>(footprint_of(tensors)), l2_bytes);
  const double lost_again = share_lost(static_cast<double>(reused), l2_bytes);
  const auto share = [&](const Totals& totals, double lost_first) {
    return (static_cast<double>(totals.first) * lost_first +
            static_cast<double>(totals.again) * lost_again) /
           static_cast<double>(std::max<std::uint64_t>(totals.bytes, 1));
  };
  // L2 writes back, so stores that fit stay there even when it starts cold.
  return {share(read, cold ? 1 : evicted), share(written, evicted)};
}

}  // namespace hostcore::timing
