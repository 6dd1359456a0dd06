#include "observers/timing/core_links.h"

#include <vector>

#include "machine/core.h"
#include "ops/scalar/flag_route.h"

namespace hostcore::timing {
namespace {

using detail::CoreSync;

void post(std::deque<Times>& mailbox, const Times& moment) {
  // The device counts to 15. Sets that nobody waits for must not fill the host's memory.
  constexpr std::size_t kMostUnread = 1 << 16;
  if (mailbox.size() < kMostUnread) mailbox.push_back(moment);
}

std::optional<Times> take(std::deque<Times>& mailbox) {
  if (mailbox.empty()) return std::nullopt;
  const Times moment = mailbox.front();
  mailbox.pop_front();
  return moment;
}

}  // namespace

CoreLinks::Barrier* CoreLinks::barrier_of(const Core& core, const CoreSync& sync) {
  const bool without_cubes = sync.vector_cores_only && team_.vectors_per_block() != 0;
  const bool is_left_out =
      (without_cubes && core.identity.kind == CoreKind::Cube) ||
      (sync.cores != 0 && core.identity.block_index >= static_cast<std::uint32_t>(sync.cores));
  return is_left_out ? nullptr : &barriers_[{without_cubes, sync.cores}];
}

// A flag arrives when the last of its senders has set it.
void CoreLinks::set_flag(const Core& core, const CoreSync& sync, const Times& now) {
  post(sent_[{core.slot(), sync.id, sync.mode}], now);
  const FlagRoute route(team_, core.slot(), sync);
  std::vector<Mailbox*> senders;
  for (const std::uint32_t slot : route.senders) {
    senders.push_back(&sent_[{slot, sync.id, sync.mode}]);
    if (senders.back()->empty()) return;
  }
  Times latest;
  for (Mailbox* sender : senders) latest.wait_for(take(*sender).value_or(latest));
  for (const std::uint32_t slot : route.receivers)
    post(received_[{slot, route.arriving_id}], latest);
}

void CoreLinks::arrive(const Core& core, const CoreSync& sync, const Times& now) {
  const std::lock_guard lock(mutex_);
  if (sync.op == CoreSync::Op::SetFlag) {
    set_flag(core, sync, now);
  } else if (sync.op == CoreSync::Op::SetSlot) {
    post(slots_[{sync.gm.address, sync.id, sync.block}], now);
  } else if (sync.op == CoreSync::Op::Barrier) {
    if (Barrier* barrier = barrier_of(core, sync)) {
      barrier->latest[barrier->rounds_passed[core.slot()] % 2].wait_for(now);
    }
  }
}

std::optional<Times> CoreLinks::leave(const Core& core, const CoreSync& sync) {
  const std::lock_guard lock(mutex_);
  if (sync.op == CoreSync::Op::WaitFlag) return take(received_[{core.slot(), sync.id}]);
  if (sync.op == CoreSync::Op::WaitSlot)
    return take(slots_[{sync.gm.address, sync.id, sync.block}]);
  Barrier* barrier = sync.op == CoreSync::Op::Barrier ? barrier_of(core, sync) : nullptr;
  if (barrier == nullptr) return std::nullopt;
  return barrier->latest[barrier->rounds_passed[core.slot()]++ % 2];
}

}  // namespace hostcore::timing
