#include "machine/gm_map.h"

#include <algorithm>

#include "base/message.h"
#include "machine/host.h"

namespace hostcore {
namespace {

constexpr std::uint64_t kLargeBytes = 1 << 20;

constinit const GmRange kUnknown;
constinit const GmRange kNull = [] {
  GmRange range;
  range.begin = range.read_end = range.write_end = range.end = 0;
  range.name = "a null pointer";
  return range;
}();

bool overlap(const GmRange& a, const GmRange& b) {
  return &a != &b && a.begin < b.read_end && b.begin < a.read_end;
}

std::uintptr_t distance(const GmRange& range, std::uintptr_t address) {
  return address < range.begin ? range.begin - address : address - range.end;
}

}  // namespace

GmRange::GmRange(const GmBuffer& buffer)
    : GmBounds{reinterpret_cast<std::uintptr_t>(buffer.data), 0, 0},
      end(begin + buffer.bytes),
      sharing(Sharing::Untouched),
      role(buffer.role),
      known(true),
      is_private(buffer.is_private),
      is_large(buffer.bytes >= kLargeBytes),
      name(buffer.name) {
  read_end = end + buffer.padding;
  write_end = role == GmRole::ReadOnly ? begin : read_end;
}

std::string describe(const GmRange& range) {
  if (range.name != nullptr) return range.name;
  if (range.argument >= 0) return message("argument {}", range.argument + 1);
  return range.known ? message("the allocation at {:#x}", range.begin) : "undeclared memory";
}

GmMap::GmMap(std::span<const GmBuffer> declared, std::span<const void* const> arguments)
    : closed_(!declared.empty()) {
  GmRange* slots = inline_ranges_;
  if (declared.size() + arguments.size() > kInlineRanges) {
    heap_ranges_ = std::make_unique<GmRange[]>(declared.size() + arguments.size());
    slots = heap_ranges_.get();
  }
  const auto add = [&](const GmBuffer& buffer) {
    ranges_ = {slots, ranges_.size() + 1};
    known_bytes_ += buffer.bytes;
    return &(ranges_.back() = GmRange(buffer));
  };
  for (const GmBuffer& buffer : declared) add(buffer);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i] == nullptr) continue;
    GmRange* range = find_listed(reinterpret_cast<std::uintptr_t>(arguments[i]));
    if (range == nullptr) {
      if (const auto allocation = gm_find(arguments[i])) range = add(*allocation);
    }
    if (range == nullptr) {
      has_unknown_argument_ = has_unknown_argument_ || !closed_;
    } else if (range->argument < 0) {
      range->argument = static_cast<std::int32_t>(i);
    }
  }
  for (const GmRange& range : ranges_) note_aliases(range);
  // When the launch's data cannot stay in the cache, its big outputs need not pass through it.
  // Other data always takes some of it.
  const std::uint64_t cache = last_level_cache_bytes();
  if (known_bytes_ <= cache / 4 * 3) return;
  for (GmRange& range : ranges_) {
    range.streams = range.end - range.begin > cache / 8 && range.role != GmRole::Workspace;
  }
}

void GmMap::note_aliases(const GmRange& range) const {
  if (std::ranges::any_of(ranges_, [&](const GmRange& other) { return overlap(range, other); }))
    range.sharing = GmRange::Sharing::Aliased;
}

// Where buffers overlap, as in an in-place call, the one that allows most.
inline GmRange* GmMap::find_listed(std::uintptr_t address) const {
  GmRange* best = nullptr;
  for (GmRange& range : ranges_) {
    if (address < range.begin || address >= range.read_end) continue;
    if (best == nullptr ||
        std::pair(range.write_end, range.read_end) > std::pair(best->write_end, best->read_end)) {
      best = &range;
    }
  }
  return best;
}

const GmRange& GmMap::find(const void* pointer) {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (const GmRange* range = find_listed(address)) return *range;
  // An absent argument: no offset from it is memory.
  if (pointer == nullptr) return kNull;
  if (const auto allocation = gm_find(pointer)) {
    const auto begin = reinterpret_cast<std::uintptr_t>(allocation->data);
    if (const GmRange* range = find_listed(begin)) return *range;
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(found_later_, begin, &GmRange::begin);
    if (found != found_later_.end()) return *found;
    note_aliases(found_later_.emplace_front(*allocation));
    return found_later_.front();
  }
  if (!closed_) return kUnknown;
  return *std::ranges::min_element(ranges_, {},
                                   [&](const GmRange& range) { return distance(range, address); });
}

}  // namespace hostcore
