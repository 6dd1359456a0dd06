#include "hostcore/detail/system.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <map>

#include "ascendc_api/shape_info.h"
#include "base/raise.h"
#include "ops/copy/gm_access.h"

namespace hostcore {
namespace {

using detail::GmFill;

constexpr const char* kFillName = "InitGlobalMemory";

// A count that would overflow is out of bounds all the same.
std::uint64_t bytes_filled(const GmFill& in) {
  return bytes_of(in.type, std::min(in.elements, std::uint64_t{1} << 56));
}

void execute(Core& core, const Instruction& instruction) {
  const auto& in = static_cast<const GmFill&>(instruction);
  const GmRange& range = core.range_of(in.place);
  const GmSpan span{in.place.address, bytes_filled(in)};
  check_gm(range, span, GmAccess::Write, in.type, kFillName, in.site);
  prepare_gm_write(core, span);

  alignas(64) std::uint8_t pattern[4096];
  const std::uint64_t chunk = std::min<std::uint64_t>(sizeof(pattern), span.bytes);
  const std::uint64_t element = bytes_of(in.type);
  for (std::uint64_t i = 0; i < chunk; i += element) std::memcpy(pattern + i, &in.value, element);
  for (std::uint64_t done = 0; done < span.bytes; done += chunk) {
    store_to_gm(core, range, span.address + done, pattern, std::min(chunk, span.bytes - done));
  }
}

Summary summarize(const Core& core, const Instruction& instruction) {
  const auto& in = static_cast<const GmFill&>(instruction);
  return {.name = kFillName,
          .pipe = Pipe::MTE3,
          .type = in.type,
          .source_type = in.type,
          .to = Memory::GM,
          .bytes = bytes_filled(in),
          .bursts = 1,
          .gm_address = reinterpret_cast<std::uintptr_t>(in.place.address),
          .atomic = core.registers.atomic != Atomic::None};
}

void trace(Core& core, const Instruction& instruction, Tracer& tracer) {
  const auto& in = static_cast<const GmFill&>(instruction);
  if (in.elements == 0) return;
  tracer.write(
      core.registers.atomic != Atomic::None ? Flow::Accumulate : Flow::Lanes,
      Extent::of(core.range_of(in.place), in.place.address, bytes_filled(in), bits_of(in.type)),
      {});
}

struct Shapes {
  std::map<std::pair<const void*, std::uint32_t>, AscendC::ShapeInfo> by_start;
};

}  // namespace

const Unit detail::gm_fill_unit{execute, summarize, trace, true};

std::uint8_t* detail::user_workspace(std::uint8_t* argument, Site site) {
  const Core& core = Core::current(site);
  std::uint8_t* start =
      core.identity.system_workspace != nullptr ? core.identity.system_workspace : argument;
  if (start == nullptr) return nullptr;
  // A test program that left no room for the system's part has passed the kernel's own.
  const GmRange& range = core.range_of({start});
  const std::uint64_t reserved = core.chip().system_workspace_bytes();
  const bool has_room =
      range.known && range.end >= reinterpret_cast<std::uintptr_t>(start) + reserved;
  return has_room || !range.known ? start + reserved : argument;
}

std::uint8_t* detail::system_workspace(Site site) {
  if (std::uint8_t* given = Core::current(site).identity.system_workspace) return given;
  static void* const lent = gm_allocate(default_chip().system_workspace_bytes());
  return static_cast<std::uint8_t*>(lent);
}

std::int64_t detail::system_cycle() {
  using Cycles = std::chrono::duration<std::int64_t, std::ratio<1, 50'000'000>>;
  if (Core* core = Core::current_or_null()) core->polls.note_clock_read();
  return duration_cast<Cycles>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

AscendC::ShapeInfo& detail::shape_at(const void* owner, std::uint32_t offset, Site site) {
  return Core::current(site).attachments.get<Shapes>().by_start[{owner, offset}];
}

}  // namespace hostcore
