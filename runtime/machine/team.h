#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hostcore/launch.h"
#include "machine/attachments.h"
#include "machine/gm_map.h"
#include "machine/observer.h"
#include "machine/scheduler.h"
#include "machine/view_gate.h"
#include "simd/lane_loop.h"

namespace hostcore {

// A launch's options with nothing left open.
struct Settings {
  Mode mode = Mode::Exact;
  const Chip* chip = nullptr;
  Isa isa = Isa::Sse2;
  std::uint32_t threads = 0;
  bool saturates = false;
  bool profiles = false;
};

// What a kernel asks of its launch.
struct KernelNeeds {
  KernelType type = KernelType::Inferred;
  bool auto_sync = true;    // whether it was built with the syncs that the device's compiler adds
  bool is_settled = false;  // an entry has asked for this, and no other may differ

  bool operator==(const KernelNeeds&) const = default;
};

// The cores of one launch, and what they share. Slots number them block by block, each cube core
// before its vector cores.
class Team {
 public:
  Team(const Launch& launch, const Settings& settings, KernelNeeds needs, GmMap& gm);

  void add_observer(std::unique_ptr<Observer> observer) {
    observers_.push_back(std::move(observer));
  }

  // Runs the kernel on every core. Returns nothing if the kernel needs another team than this;
  // wanted() then says which.
  std::optional<LaunchResult> run(void (*body)(const void*), const void* context);

  const Launch& launch() const { return launch_; }
  const Settings& settings() const { return settings_; }
  KernelType type() const { return started_.type; }
  KernelNeeds wanted() const { return wanted_; }
  GmMap& gm() const { return gm_; }
  Scheduler& scheduler() { return scheduler_; }
  std::span<const std::unique_ptr<Observer>> observers() const { return observers_; }
  const simd::LaneLoop* const* direct_loops() const { return direct_loops_; }

  std::uint32_t cubes_per_block() const { return cubes_per_block_; }
  std::uint32_t vectors_per_block() const { return vectors_per_block_; }  // or unsplit cores
  std::uint32_t cores() const {
    return launch_.block_dim * (cubes_per_block_ + vectors_per_block_);
  }
  detail::CoreIdentity identity_of(std::uint32_t slot) const;

  // Fills in the kernel's name and the core.
  void attribute(Fault& fault, const detail::CoreIdentity& core) const;

  bool has_cores_of(KernelType type) const;
  // Called at an entry's door, before any of its own code has run. Unless this team meets the
  // needs, it unwinds every core, and the launch forms one that does.
  void require(KernelNeeds needs);

  // Shared by the cores: use it only inside the scheduler's wait and signal.
  Attachments attachments;
  ViewGate view_gate;

 private:
  void run_core(std::uint32_t slot) noexcept;
  void record(Fault fault, const Core& core);

  const Launch& launch_;
  const Settings settings_;
  const KernelNeeds started_;
  GmMap& gm_;
  const std::uint32_t cubes_per_block_;
  const std::uint32_t vectors_per_block_;
  const simd::LaneLoop* const* direct_loops_;
  std::vector<std::unique_ptr<Observer>> observers_;
  Scheduler scheduler_;
  void (*body_)(const void*) = nullptr;
  const void* context_ = nullptr;

  std::atomic<bool> has_admitted_ = false;  // some core is past an entry's door

  std::mutex mutex_;  // for the rest
  KernelNeeds wanted_;
  std::optional<Fault> fault_;  // the lowest slot's, so that threads do not change the report
  std::uint32_t fault_slot_ = 0;
  std::map<std::uint32_t, std::string> printed_;
};

}  // namespace hostcore
