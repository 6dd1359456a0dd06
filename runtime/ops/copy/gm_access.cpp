#include "ops/copy/gm_access.h"

#include <algorithm>
#include <cstring>

#include "base/raise.h"
#include "hostcore/blocks.h"
#include "ops/copy/atomic.h"
#include "simd/move_loops.h"

namespace hostcore {

namespace {

void copy_plainly(std::uint8_t* dst, const std::uint8_t* src, std::size_t bytes) {
  std::memcpy(dst, src, bytes);
}

// The next store will probably follow this one, and would wait for each of its cache lines.
void copy_and_prefetch(std::uint8_t* dst, const std::uint8_t* src, std::size_t bytes) {
  constexpr std::uint64_t kAhead = 4096;
  std::memcpy(dst, src, bytes);
  const std::uintptr_t end = reinterpret_cast<std::uintptr_t>(dst) + bytes + kAhead;
  prefetch_lines(end - std::min(bytes, kAhead), end);
}

[[noreturn]] void refuse(const GmRange& range, const GmSpan& span, GmAccess access, DType type,
                         const char* api, Site site) {
  const bool writes = access >= GmAccess::Write;
  const char* verb = writes ? "writes" : "reads";
  if (reinterpret_cast<std::uintptr_t>(span.address) < GmRange::kLowestAddress) {
    raise(FaultId::GmBounds, site, message("{} {} through a null GM pointer", api, verb),
          {"SetGlobalBuffer was not called, or an optional argument is absent"});
  }
  const std::string name = describe(range);
  const auto size = static_cast<std::int64_t>(range.end - range.begin);
  const auto start =
      static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(span.address) - range.begin);
  const std::int64_t end = start + static_cast<std::int64_t>(span.reach());
  std::vector<std::string> notes{
      message("the access covers bytes [{}, {}); {} holds {}", start, end, name, size)};
  const auto element = static_cast<std::int64_t>(bytes_of(type));
  if (type != DType::Opaque && type != DType::Int4 && size % element == 0) {
    notes[0] += message(" ({} x {})", size / element, name_of(type));
  }
  if (start < 0) {
    raise(FaultId::GmBounds, site,
          message("{} {} {} bytes before the start of {}", api, verb, -start, name), notes);
  }
  if (end <= size) {
    raise(FaultId::GmBounds, site, message("{} writes to {}, which is read-only", api, name),
          notes);
  }
  if (access == GmAccess::WriteBlocks && start < size && end - size < kBlockBytes) {
    notes.push_back(
        message("DataCopy moves whole 32-byte blocks; use DataCopyPad for the last {} elements",
                (size - start) / element));
  }
  raise(FaultId::GmBounds, site,
        message("{} {} {} bytes past the end of {}", api, verb, end - size, name), notes);
}

}  // namespace

void check_gm(const GmRange& range, const GmSpan& span, GmAccess access, DType type,
              const char* api, Site site) {
  const std::uint64_t reach = span.reach();
  if (reach == 0) return;
  const auto start = reinterpret_cast<std::uintptr_t>(span.address);
  const std::uintptr_t limit = access >= GmAccess::Write ? range.write_end : range.read_end;
  const std::uint64_t slack =
      access == GmAccess::ReadBlocks && range.read_end == range.end ? kBlockBytes - 1 : 0;
  if (start < range.begin || start >= limit || reach - std::min(reach, slack) > limit - start) {
    refuse(range, span, access, type, api, site);
  }
}

void load_from_gm(std::uint8_t* dst, const GmRange& range, const std::uint8_t* src,
                  std::uint64_t bytes) {
  const auto start = reinterpret_cast<std::uintptr_t>(src);
  const std::uint64_t inside = std::min(bytes, range.read_end - std::min(start, range.read_end));
  std::memcpy(dst, src, inside);
  if (inside != bytes) std::memset(dst + inside, 0, bytes - inside);
}

void prepare_gm_write(Core& core, const GmRange& range, const GmSpan& span) {
  core.polls.note_store(span.address, span.reach());
  // A flag may tell another core to reuse our inputs.
  if (span.reach() <= kMostFlagBytes || core.registers.atomic != Atomic::None)
    core.publish_flag(range);
  core.memory.fill_views_of(range, span.address, span.reach());
}

Lookahead::CopyFunction copier_to(Core& core, const GmRange& range, std::uint64_t bytes) {
  if (!is_streamed(range, bytes))
    return range.is_large && bytes >= Lookahead::kLeastTileBytes ? copy_and_prefetch : copy_plainly;
  core.note_streaming();
  return HOSTCORE_FOR_ISA(core.isa(), stream_copy);
}

void store_to_gm(Core& core, const GmRange& range, std::uint8_t* dst, const std::uint8_t* src,
                 std::uint64_t bytes) {
  if (core.registers.atomic != Atomic::None) return combine_atomically(core, dst, src, bytes);
  core.memory.lookahead.copy(copier_to(core, range, bytes), dst, src, bytes);
}

}  // namespace hostcore
