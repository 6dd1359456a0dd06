#include "machine/core.h"

#include <stdexcept>

#include "base/raise.h"
#include "hostcore/detail/scalar.h"
#include "machine/host.h"
#include "machine/outsiders.h"
#include "machine/team.h"
#include "simd/dispatch/lane_index.h"

namespace hostcore {

__thread detail::GmAllowance detail::gm_allowance;

void Core::enter(Team& team, std::uint32_t slot) {
  const Settings& settings = team.settings();
  team_ = &team;
  chip_ = settings.chip;
  // A thread mostly takes a launch's cores in order, and a wrong guess only costs time.
  memory.fused.reset(settings.isa);
  memory.chain.reset(team.launch().kernel, slot > slot_);
  slot_ = slot;
  isa_ = settings.isa;
  saturates_ = settings.saturates;
  observed_ = !team.observers().empty();
  polls = {};
  direct_loops = team.direct_loops();
  registers = {};
  memory.reset(*chip_, team.view_gate,
               settings.mode == Mode::Fast && !observed_ ? Views::Any : Views::None);
  if (observed_) memory.limit_shortcuts(detail::Shortcuts::None);
  identity = team.identity_of(slot);
  pipe = {};
  has_declared_type = false;
  queues.clear();
  pools.clear();
  make_current();
}

void Core::set_saturation(bool on) {
  saturates_ = on;
  direct_loops = direct_lane_loops(isa_, chip_->arch, on);
}

void Core::make_current() {
  current_ = this;
  detail::gm_allowance = {};
  direct_ = observed_ || identity.kind == CoreKind::Cube ? nullptr : this;
}

void Core::leave() {
  memory.leave_gate();
  detail::gm_allowance = {};
  if (has_streamed_) fence_streaming_stores();
  has_streamed_ = false;
  printed.clear();
  attachments.clear();
  current_ = direct_ = nullptr;
}

void Core::issue(const Instruction& instruction) {
  const Unit& unit = *instruction.unit;
  if (direct_ == this) return unit.shortcut(*this, instruction);
  if (!observed_ || unit.name_of == nullptr) return unit.run(*this, instruction);
  const AccessPlan plan(instruction);
  // Two captures fit in a std::function without an allocation.
  observe(plan, [this, &instruction] { instruction.unit->run(*this, instruction); });
}

void Core::observe(const AccessPlan& plan, const std::function<void()>& work) {
  bool wanted = true;
  for (const auto& observer : team_->observers()) wanted &= observer->before(*this, plan);
  if (wanted || plan.info.always_runs) work();
  for (const auto& observer : team_->observers()) observer->after(*this, plan);
}

void detail::issue(const Instruction& instruction) {
  if (Core* core = Core::direct_) [[likely]] {
    instruction.unit->shortcut(*core, instruction);
  } else {
    Core::current(instruction.site).issue(instruction);
  }
}

void Core::refuse_outside_kernel(Site site) {
  // No launch is there to catch a KernelFault, so this is an ordinary exception.
  throw std::logic_error(to_string(site) +
                         ": an Ascend C call outside a launch; start the kernel with ICPU_RUN_KF, "
                         "<<<>>> or hostcore::launch");
}

void Core::require(ArchSet archs, const char* api, Site site) const {
  if (!chip_->is_in(archs)) {
    raise(FaultId::Unsupported, site, message("{} has no {}", chip_->name, api));
  }
}

void Core::complain(const OperandName& name, const Fault& fault) {
  for (const auto& observer : team_->observers()) observer->on_mistake(*this, name, fault);
}

const GmRange& Core::find_range(const void* address) const { return team_->gm().find(address); }

void Core::publish() {
  memory.fill_all_views();
  if (has_streamed_) fence_streaming_stores();
}

void Core::publish_flag(const GmRange& range) {
  if (memory.views() != Views::Gated || any_stream_is_busy()) return publish();
  if (has_streamed_) fence_streaming_stores();
  if (range.is_private) return;
  // The gate answers for this launch's cores, but a host thread may refill what was copied in. A
  // tile that has been freed no longer matters, which spares a reduction the copy of each row.
  memory.chain.store_all();
  for (std::size_t i = 0; i < memory.buffers().size(); ++i) {
    Buffer& buffer = memory.buffers()[i];
    if (buffer.view_bytes != 0 && buffer.state != Buffer::State::Free) memory.modify({&buffer}, 1);
  }
}

CoreIdentity& detail::this_core() {
  static CoreIdentity outside;
  Core* core = Core::current_or_null();
  return core != nullptr ? core->identity : outside;
}

const GmRange* detail::find_gm_range(const void* address) {
  const Core* core = Core::current_or_null();
  return core != nullptr ? &core->team().gm().find(address) : nullptr;
}

}  // namespace hostcore
