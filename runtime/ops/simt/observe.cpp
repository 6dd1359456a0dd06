#include "ops/simt/observe.h"

#include "hostcore/blocks.h"
#include "hostcore/detail/simt.h"
#include "machine/guess.h"
#include "ops/call.h"
#include "ops/simt/progress.h"

namespace hostcore {
namespace {

const Op kThreads(
    {.name = "SIMT function", .types = on_950_only(), .always_runs = true, .is_in_function = true});

// The threads' cache for GM gets the UB that the kernel leaves. The 8 KiB that the compiler keeps
// are not counted, since PlatformAscendC does not leave them out here.
void check_room_for_cache(const Core& core, Site site) {
  constexpr std::uint32_t kLeastCacheBytes = 32 << 10;
  const std::uint32_t taken = core.pipe.top[static_cast<int>(Memory::UB)];
  if (taken + kLeastCacheBytes <= core.chip().ub_bytes) return;
  Call(kThreads, DType::Opaque, site)
      .complain(FaultId::Capacity, Severity::Error, "cache",
                {message("SIMT needs 32 KiB of UB for its cache, but buffers take {} of {} bytes",
                         taken, core.chip().ub_bytes),
                 "take that much from the UB's size in the tiling, and give SetLocalMemorySize the "
                 "rest"});
}

void check_bound(std::uint32_t threads, Site site) {
  if (detail::thread_bound == 0 || threads <= detail::thread_bound) return;
  Call(kThreads, DType::Opaque, site)
      .complain(FaultId::ParameterRange, Severity::Warning, "bound",
                {message("a block of {} threads runs a function that is built for {}", threads,
                         detail::thread_bound),
                 "raise its LAUNCH_BOUND, which is 1024 unless it is given"});
}

}  // namespace

void simt::run_observed(Core& core, std::uint32_t threads, Site site,
                        const std::function<void()>& run) {
  if (!core.observed()) return run();
  check_room_for_cache(core, site);
  Progress& progress = core.attachments.get<Progress>();
  progress.is_running = true;
  ++progress.phase;
  run();
  progress.is_running = false;
  check_bound(threads, site);
  Call(kThreads, DType::Opaque, site)
      .run(
          divide_up(threads, detail::kWarpThreads), [] {}, [](Tracer&) {});
}

void simt::note_barrier(Site site, std::uint32_t here, std::uint32_t elsewhere,
                        std::uint32_t threads) {
  if (Core& core = Core::current(site); core.observed()) ++core.attachments.get<Progress>().phase;
  if (here == threads) return;
  rests_on_guess(site, "a thread barrier opens once every thread is at some barrier or has ended");
  const Call call(kThreads, DType::Opaque, site, "a thread barrier");
  if (!call.is_checked()) return;
  call.complain(
      FaultId::Deadlock, Severity::Warning, "threads",
      {message("only {} of {} threads reach this barrier", here, threads),
       message("{} wait at another barrier, and {} have ended", elsewhere,
               threads - here - elsewhere),
       "every thread of a block has to reach the same barrier, so keep it out of branches"});
}

void simt::note_warp_call(Site site, std::uint32_t warp) {
  if (Core& core = Core::current(site); core.observed())
    ++core.attachments.get<Progress>().warp_calls[warp];
}

void simt::note_divergence(Site site) {
  rests_on_guess(
      site,
      "lanes of a warp that took different branches meet again at the next call that all make");
}

void detail::note_atomic(void* address, std::uint32_t bytes, DType type, Site site) {
  Core& core = Core::current(site);
  core.require(arch_set(Arch::Ascend950), "atomics outside copies", site);
  if (reinterpret_cast<std::uintptr_t>(address) % bytes != 0)
    raise(FaultId::Alignment, site,
          message("an atomic's address is no multiple of its {} bytes", bytes));
  const Global place{static_cast<std::uint8_t*>(address)};
  prepare_gm_write(core, GmRange(), {place.address, bytes});
  // Any other memory is UB, or an array that stands for a part of it.
  if (!gm_find(address)) return;
  check_gm(core.range_of(place), {place.address, bytes}, GmAccess::Write, type, "an atomic", site);
}

}  // namespace hostcore
