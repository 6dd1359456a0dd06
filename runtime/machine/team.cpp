#include "machine/team.h"

#include <exception>
#include <utility>

#include "base/raise.h"
#include "machine/core.h"
#include "machine/globals.h"
#include "machine/guess.h"
#include "machine/host.h"
#include "machine/kernel_crash.h"
#include "simd/dispatch/lane_index.h"

namespace hostcore {
namespace {

// Below this, waking other threads costs more than an element-wise kernel's work.
constexpr std::uint64_t kSmallLaunchBytes = 256 << 10;

std::uint32_t count_cubes(KernelType type, const Chip& chip) {
  return chip.is_split() && type != KernelType::Inferred && type != KernelType::VectorOnly ? 1 : 0;
}

std::uint32_t count_vectors(KernelType type, const Chip& chip) {
  if (!chip.is_split()) return 1;
  if (type == KernelType::CubeOnly) return 0;
  return type == KernelType::Mix1To2 ? 2 : 1;
}

Core& core_of_this_thread() {
  [[gnu::tls_model("initial-exec")]] thread_local Core* core = nullptr;
  if (core == nullptr) [[unlikely]] {
    // The plain pointer spares each launch the checks that an owning thread-local brings.
    struct Owner {
      ~Owner() { delete std::exchange(core, nullptr); }
    };
    thread_local Owner owner;
    core = new Core;
  }
  return *core;
}

}  // namespace

Team::Team(const Launch& launch, const Settings& settings, KernelNeeds needs, GmMap& gm)
    : launch_(launch),
      settings_(settings),
      started_(needs),
      gm_(gm),
      cubes_per_block_(count_cubes(needs.type, *settings.chip)),
      vectors_per_block_(count_vectors(needs.type, *settings.chip)),
      direct_loops_(direct_lane_loops(settings.isa, settings.chip->arch, settings.saturates)),
      scheduler_(cores(), [this](std::uint32_t slot) { run_core(slot); }),
      wanted_(needs) {}

CoreIdentity Team::identity_of(std::uint32_t slot) const {
  CoreIdentity core{.kind = settings_.chip->is_split() ? CoreKind::Vector : CoreKind::Unsplit,
                    .block_index = slot,
                    .block_count = launch_.block_dim,
                    .tiling_key = launch_.tiling_key,
                    .system_workspace = static_cast<std::uint8_t*>(launch_.system_workspace)};
  if (cubes_per_block_ == 0) return core;
  const std::uint32_t block = slot / (1 + vectors_per_block_);
  const std::uint32_t place = slot % (1 + vectors_per_block_);
  if (place == 0) {
    core.kind = CoreKind::Cube;
    core.block_index = block;
  } else {
    core.sub_index = place - 1;
    core.sub_count = vectors_per_block_;
    core.block_index = block * vectors_per_block_ + core.sub_index;
  }
  return core;
}

void Team::attribute(Fault& fault, const CoreIdentity& core) const {
  fault.kernel = launch_.kernel;
  fault.core = static_cast<std::int32_t>(core.block_index);
  fault.on_cube_core = core.kind == CoreKind::Cube;
  fault.cores_launched = cores();
}

std::optional<LaunchResult> Team::run(void (*body)(const void*), const void* context) {
  body_ = body;
  context_ = context;
  std::uint32_t threads = settings_.threads;
  for (const auto& observer : observers_) {
    if (observer->wants_one_thread()) threads = 1;
  }
  scheduler_.run(threads, gm_.known_bytes() < kSmallLaunchBytes && !gm_.has_unknown_argument());
  if (wanted_ != started_) return std::nullopt;

  LaunchResult result;
  if (!fault_ && scheduler_.deadlock()) {
    fault_ = scheduler_.deadlock();
    fault_->kernel = launch_.kernel;
    fault_->cores_launched = cores();
  }
  if (fault_) result.findings.push_back(std::move(*fault_));
  for (const auto& [slot, text] : printed_) result.printed += text;
  for (const auto& observer : observers_) observer->finish(result);
  add_guesses(*this, result.findings);
  return result;
}

void Team::run_core(std::uint32_t slot) noexcept {
  const DefaultFloatMode float_mode;
  Core& core = core_of_this_thread();
  core.enter(*this, slot);
  try {
    for (const auto& observer : observers_) observer->begin_core(core);
    run_kernel_code(body_, context_);
    for (const auto& observer : observers_) observer->end_core(core);
  } catch (KernelFault& thrown) {
    record(std::move(thrown.fault), core);
  } catch (const Cancelled&) {
    // Whoever cancelled has recorded why.
  } catch (const std::bad_alloc&) {
    record(make_fault(FaultId::HostMemory, Site::nowhere(), "the host is out of memory"), core);
  } catch (const std::exception& error) {
    record(make_fault(FaultId::Assertion, Site::nowhere(),
                      message("an exception left the kernel: {}", error.what())),
           core);
  } catch (...) {
    record(make_fault(FaultId::Assertion, Site::nowhere(), "an exception left the kernel"), core);
  }
  drop_globals();
  if (!core.printed.empty()) {
    const std::lock_guard lock(mutex_);
    printed_[slot] = std::move(core.printed);
  }
  core.leave();
}

void Team::record(Fault fault, const Core& core) {
  // Lower cores still run, since one of them may have the fault to report.
  scheduler_.cancel(core.slot());
  const std::lock_guard lock(mutex_);
  if (fault_ && fault_slot_ < core.slot()) return;
  attribute(fault, core.identity);
  fault_ = std::move(fault);
  fault_slot_ = core.slot();
}

bool Team::has_cores_of(KernelType type) const {
  return count_cubes(type, *settings_.chip) == cubes_per_block_ &&
         count_vectors(type, *settings_.chip) == vectors_per_block_;
}

void Team::require(KernelNeeds needs) {
  // Only the checker cares about syncs.
  if (has_cores_of(needs.type) &&
      (needs.auto_sync || !started_.auto_sync || settings_.mode != Mode::Check)) {
    has_admitted_.store(true, std::memory_order_relaxed);
    return;
  }
  if (started_.is_settled || has_admitted_) {
    raise(FaultId::Unsupported, Site::nowhere(),
          "the launch calls two entries that need other cores, or other syncs",
          {"launch each on its own"});
  }
  {
    const std::lock_guard lock(mutex_);
    wanted_ = {needs.type, needs.auto_sync, true};
  }
  scheduler_.cancel();
  throw Cancelled{};
}

}  // namespace hostcore
