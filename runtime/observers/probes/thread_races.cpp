#include "observers/probes/thread_races.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/raise.h"
#include "hostcore/detail/simt.h"
#include "observers/probes/misuse.h"

namespace hostcore::probes {
namespace {

std::uint32_t warp_of(std::uint32_t thread) { return thread / detail::kWarpThreads; }

void report(Probes& probes, const Point& point, bool stores, const Point& other, bool other_stores,
            std::uint32_t other_thread) {
  const std::uint32_t thread = detail::thread_number();
  const bool may_be_in_step = warp_of(thread) == warp_of(other_thread) &&
                              !(stores && other_stores && point.line == other.line);
  // One barrier is missing, whichever of the two lines ran first.
  const Point& blamed = point.line >= other.line ? point : other;
  if (probes.reported_points.contains(&blamed)) return;
  if (!may_be_in_step) probes.reported_points.insert(&blamed);
  Fault fault =
      make_fault(FaultId::CoreRace, site_of(blamed),
                 "two threads of a block touch the same bytes, one writes, and nothing orders them",
                 {message("thread {} {} them at {}", other_thread,
                          other_stores ? "writes" : "reads", to_string(site_of(other))),
                  message("thread {} {} them at {}", thread, stores ? "writes" : "reads",
                          to_string(site_of(point))),
                  "put a thread barrier between them, or use an atomic"});
  if (may_be_in_step) {
    fault.severity = Severity::Warning;
    fault.notes.emplace_back(
        "they are in one warp, which may run in step on the NPU; here it does not");
  }
  probes.core->complain({"a thread", "race", site_of(blamed)}, fault);
}

}  // namespace

void ThreadRaces::before(Core& core, const simt::Progress& block, const Point& point,
                         const RawAccess& access) {
  constexpr std::size_t kMostElements = 1 << 20;
  if (std::exchange(phase_, block.phase) != block.phase || elements_.size() == kMostElements)
    elements_.clear();
  const auto* bytes = reinterpret_cast<const void*>(access.address);
  if (access.stores && access.value != nullptr &&
      std::memcmp(bytes, access.value, access.bytes) == 0)
    return;

  const std::uint32_t thread = detail::thread_number();
  const User self{&point, thread, block.warp_calls[warp_of(thread)]};
  const auto check = [&](const User& other, bool other_stores) {
    const bool is_ordered =
        warp_of(other.thread) == warp_of(thread) && other.warp_calls != self.warp_calls;
    if (other.point != nullptr && other.thread != thread && !is_ordered)
      report(Probes::of(core), point, access.stores, *other.point, other_stores, other.thread);
  };
  Element& element = elements_[access.address];
  check(element.writer, true);
  if (access.stores) {
    check(element.reader, false);
    check(element.other_reader, false);
    element = {self};
  } else if (element.reader.point == nullptr || element.reader.thread == thread) {
    element.reader = self;
  } else if (element.other_reader.point == nullptr ||
             warp_of(element.reader.thread) != warp_of(thread)) {
    element.other_reader = self;
  }
}

}  // namespace hostcore::probes
