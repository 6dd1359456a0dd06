#include "hostcore/detail/system.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <map>

#include "ascendc_api/shape_info.h"
#include "base/raise.h"
#include "ops/call.h"
#include "ops/scalar/workspace.h"

namespace hostcore {
namespace {

using detail::GmFill;

const Op kFill({.name = "InitGlobalMemory", .pipe = Pipe::MTE3});

void fill_gm(const GmFill& in) {
  // A count that would overflow is out of bounds all the same.
  const std::uint64_t bytes = bytes_of(in.type, std::min(in.elements, std::uint64_t{1} << 56));
  Call call(kFill, in.type, in);
  call.moves({.pipe = Pipe::MTE3, .to = Memory::GM, .bytes = bytes, .bursts = 1});
  if (call.is_ignored() || bytes == 0) return;
  const Operand& dst =
      call.operand(GmAccess::Write, {in.place.address, in.place.range}, bytes, "dst");
  const auto work = [&] {
    alignas(64) std::uint8_t pattern[4096];
    const std::uint64_t chunk = std::min<std::uint64_t>(sizeof(pattern), bytes);
    const std::uint64_t element = bytes_of(in.type);
    for (std::uint64_t i = 0; i < chunk; i += element) std::memcpy(pattern + i, &in.value, element);
    for (std::uint64_t done = 0; done < bytes; done += chunk)
      store_to_gm(call.core(), *dst.range, dst.data + done, pattern, std::min(chunk, bytes - done));
  };
  call.run(0, work, [&](Tracer& tracer) {
    tracer.write(call.plan().atomic ? Flow::Accumulate : Flow::Lanes, dst.all(bits_of(in.type)),
                 {});
  });
}

struct Shapes {
  std::map<std::pair<const void*, std::uint32_t>, AscendC::ShapeInfo> by_start;
};

}  // namespace

const Unit detail::gm_fill_unit{entry<fill_gm>};

std::uint8_t* detail::user_workspace(std::uint8_t* argument, Site site) {
  Core& core = Core::current(site);
  std::uint8_t* start =
      core.identity.system_workspace != nullptr ? core.identity.system_workspace : argument;
  if (start == nullptr) return nullptr;
  // A test program that left no room for the system's part has passed the kernel's own.
  const GmRange& range = core.range_of({start});
  const std::uint64_t reserved = core.chip().system_workspace_bytes();
  const bool has_room =
      range.known && range.end >= reinterpret_cast<std::uintptr_t>(start) + reserved;
  if (has_room || !range.known) return start + reserved;
  if (core.observed() && range.role != GmRole::Workspace)
    core.attachments.get<CrampedWorkspace>().range = &range;
  return argument;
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
