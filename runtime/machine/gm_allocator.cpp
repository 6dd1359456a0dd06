#include <sys/mman.h>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>

#include "base/process.h"
#include "hostcore/blocks.h"
#include "hostcore/gm.h"

// Each allocation is a mapping of its own with untouched address space on both sides. A pointer
// that a kernel moves out of bounds then still tells which allocation it came from, and a raw store
// through it damages nothing.
namespace hostcore {
namespace {

constexpr std::size_t kSpaceBefore = 256 << 10;
constexpr std::size_t kLeastSpaceAfter = 4 << 20;
constexpr std::size_t kMostSpaceAfter = 1 << 30;
constexpr std::size_t kHugePageBytes = 2 << 20;
constexpr std::size_t kMostBytes = std::size_t{1} << 40;
// Freed addresses are held back for a while, so that using them is a fault and not a crash.
constexpr std::size_t kMostFreedBytes = std::size_t{1} << 30;
constexpr char kFreed[] = "freed memory";

struct Mapping {
  std::size_t bytes;
  GmBuffer buffer;
};

struct Registry {
  ForkSafeMutex mutex;
  std::map<std::uintptr_t, Mapping> by_start;
  std::deque<std::uintptr_t> freed;  // oldest first
  std::size_t freed_bytes = 0;
};

// Never destroyed: static destructors in the application may still free memory.
Registry& registry() {
  static Registry& instance = *new Registry;
  return instance;
}

}  // namespace

void* gm_allocate(std::size_t bytes, std::size_t extra_padding) {
  if (bytes > kMostBytes || extra_padding > kMostBytes) return nullptr;
  const std::size_t padded = round_up(bytes, kBlockBytes) + extra_padding;
  const std::size_t mapped = round_up(
      kSpaceBefore + padded + std::clamp(padded, kLeastSpaceAfter, kMostSpaceAfter), kSpaceBefore);
  // Large requests are accounted for, so that an impossible one fails here and not on first touch.
  const int accounting = padded < kMostSpaceAfter ? MAP_NORESERVE : 0;
  void* start = mmap(nullptr, mapped, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | accounting, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  // Only a hint: huge pages pay for large tensors, and waste memory around small ones.
  madvise(start, mapped, padded >= kHugePageBytes ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);

  void* data = static_cast<std::uint8_t*>(start) + kSpaceBefore;
  const std::lock_guard lock(registry().mutex);
  registry().by_start[reinterpret_cast<std::uintptr_t>(start)] = {
      mapped, {.data = data, .bytes = bytes, .padding = padded - bytes}};
  return data;
}

bool gm_free(void* data) {
  Registry& all = registry();
  const std::lock_guard lock(all.mutex);
  const auto entry = all.by_start.find(reinterpret_cast<std::uintptr_t>(data) - kSpaceBefore);
  if (entry == all.by_start.end() || entry->second.buffer.name == kFreed) return false;
  entry->second.buffer = {.data = data, .name = kFreed};
  // A new mapping in its place gives the pages back and keeps the addresses.
  void* kept =
      mmap(reinterpret_cast<void*>(entry->first), entry->second.bytes, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
  all.freed.push_back(entry->first);
  all.freed_bytes += entry->second.bytes;
  while (!all.freed.empty() && (kept == MAP_FAILED || all.freed_bytes > kMostFreedBytes)) {
    const auto oldest = all.by_start.extract(all.freed.front());
    munmap(reinterpret_cast<void*>(oldest.key()), oldest.mapped().bytes);
    all.freed_bytes -= oldest.mapped().bytes;
    all.freed.pop_front();
  }
  return true;
}

std::optional<GmBuffer> gm_find(const void* pointer) {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  const std::lock_guard lock(registry().mutex);
  auto entry = registry().by_start.upper_bound(address);
  if (entry == registry().by_start.begin()) return std::nullopt;
  --entry;
  if (address - entry->first >= entry->second.bytes) return std::nullopt;
  return entry->second.buffer;
}

}  // namespace hostcore
