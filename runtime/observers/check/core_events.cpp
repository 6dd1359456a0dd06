#include "observers/check/core_events.h"

#include "ops/cube/routing.h"
#include "ops/scalar/flag_route.h"

namespace hostcore::check {
namespace {

using detail::CoreSync;

constexpr std::size_t kMostPendingSets = 16;
constexpr std::int32_t kLastFlagId = 10;
constexpr std::int32_t kLastHardwareFlagId = 15;

// Surplus blocks start only when earlier ones end, which those cannot do while they wait.
void check_all_fit(const Step& step) {
  const Team& team = step.context.team;
  const Chip& chip = step.core.chip();
  const std::uint32_t most = team.cubes_per_block() != 0 ? chip.cube_cores : chip.vector_cores;
  if (team.launch().block_dim <= most) return;
  step.report(FaultId::Deadlock, Severity::Error, 0, "", [&] {
    return Words{message("{} joins {} blocks, but {} runs only {} at once", step.plan.name,
                         team.launch().block_dim, chip.name, most),
                 "the blocks that wait never make room for the rest, so the NPU hangs",
                 message("launch at most {} blocks", most)};
  });
}

void check_flag(const Step& step, const CoreSync& sync) {
  const bool pairs_each_vector_core = step.core.chip().arch == Arch::Ascend950;
  const std::int32_t id = pairs_each_vector_core ? sync.id % (kLastHardwareFlagId + 1) : sync.id;
  if (id > kLastFlagId) {
    const Severity severity = id > kLastHardwareFlagId ? Severity::Error : Severity::Warning;
    step.report(FaultId::Events, severity, 0, "id", [&] {
      return Words{message("{}'s id is {}, but ids are 0 to 10", step.plan.name, sync.id),
                   "SyncAll uses 11 to 14, and the hardware has none above 15"};
    });
  }
  const std::int32_t taken = cube::flags_of_matmul(step.core);
  if (sync.op == CoreSync::Op::SetFlag && id < taken) {
    step.report(FaultId::Events, Severity::Warning, 0, "matmul", [&] {
      return Words{
          message("CrossCoreSetFlag uses id {}, which the Matmul API takes too", sync.id),
          message("this kernel's Matmul objects take ids 0 to {}; use {} to 10", taken - 1, taken)};
    });
  }
  if (sync.op == CoreSync::Op::SetFlag && (sync.pipe == Pipe::S || sync.pipe == Pipe::All)) {
    step.report(FaultId::Events, Severity::Warning, 0, "pipe", [&] {
      return Words{message("CrossCoreSetFlag does not take PIPE_{}", name_of(sync.pipe)),
                   "name the pipe whose work the other core waits for, such as PIPE_MTE3"};
    });
  }
}

void receive(const Step& step, std::deque<ClockMessage>& messages) {
  if (messages.empty()) return;
  Knowledge knowledge;
  messages.front().add_to(knowledge);
  messages.pop_front();
  step.clocks.receive(step.core.slot(), knowledge);
}

}  // namespace

// Null for a core that takes no part.
CoreEvents::Barrier* CoreEvents::barrier_of(const Step& step, const CoreSync& sync) {
  const Team& team = step.context.team;
  const CoreIdentity& core = step.core.identity;
  const bool without_cubes = sync.vector_cores_only && team.vectors_per_block() != 0;
  const auto everyone = static_cast<std::int32_t>(
      without_cubes ? team.launch().block_dim * team.vectors_per_block() : team.cores());
  const std::int32_t members = sync.cores != 0 ? sync.cores : everyone;
  if ((without_cubes && core.kind == CoreKind::Cube) ||
      static_cast<std::int32_t>(core.block_index) >= members) {
    return nullptr;
  }
  return &barriers_[{without_cubes, members}];
}

CoreEvents::Slot& CoreEvents::slot_of(const CoreSync& sync) {
  return slots_[{sync.gm.address, sync.id, sync.block}];
}

void CoreEvents::before(const Step& step, const CoreSync& sync) {
  const std::uint32_t slot = step.core.slot();
  switch (sync.op) {
    case CoreSync::Op::Barrier:
      if (Barrier* barrier = barrier_of(step, sync)) {
        if (sync.cores == 0) check_all_fit(step);
        step.clocks.send(slot, sync.pipe).add_to(barrier->rounds[barrier->rounds_passed[slot] % 2]);
      }
      break;
    case CoreSync::Op::SetFlag:
      check_flag(step, sync);
      if (sync.mode == 0) check_all_fit(step);
      set_flag(step, sync);
      break;
    case CoreSync::Op::WaitFlag:
      check_flag(step, sync);
      break;
    case CoreSync::Op::SetSlot:
      slot_of(sync).filled.push_back(step.clocks.send(slot, Pipe::All));
      break;
    case CoreSync::Op::WaitSlot:
      check_all_fit(step);
      slot_of(sync).emptied.push_back(step.clocks.send(slot, Pipe::All));
      break;
  }
}

void CoreEvents::after(const Step& step, const CoreSync& sync) {
  const std::uint32_t slot = step.core.slot();
  switch (sync.op) {
    case CoreSync::Op::Barrier:
      if (Barrier* barrier = barrier_of(step, sync)) {
        const std::uint64_t round = barrier->rounds_passed[slot]++;
        step.clocks.receive(slot, barrier->rounds[round % 2], sync.waiter);
      }
      break;
    case CoreSync::Op::SetFlag:
      break;
    case CoreSync::Op::WaitFlag:
      if (Flag& flag = flags_[{slot, sync.id}]; !flag.received.empty()) {
        step.clocks.receive(slot, flag.received.front().knowledge);
        flag.received.pop_front();
        flag.waits.push_back(step.clocks.count_wait());
      }
      break;
    case CoreSync::Op::SetSlot:
      // It had to wait for the previous set to be taken.
      if (std::exchange(slot_of(sync).has_been_set, true)) receive(step, slot_of(sync).emptied);
      break;
    case CoreSync::Op::WaitSlot:
      receive(step, slot_of(sync).filled);
      break;
  }
}

// Follows the runtime's delivery: once every sender has set the flag, each receiver gets one set.
void CoreEvents::set_flag(const Step& step, const CoreSync& sync) {
  const Team& team = step.context.team;
  const std::uint32_t own = step.core.slot();
  Set mine{{}, step.call, own};
  step.clocks.send(own, sync.pipe).add_to(mine.knowledge);
  flags_[{own, sync.id}].sent[sync.mode].push_back(std::move(mine));

  const FlagRoute route(team, own, sync);
  for (const std::uint32_t slot : route.senders) {
    if (flags_[{slot, sync.id}].sent[sync.mode].empty()) return;
  }
  Set all{{}, step.call, own};
  for (const std::uint32_t slot : route.senders) {
    std::deque<Set>& sent = flags_[{slot, sync.id}].sent[sync.mode];
    ClockMessage{std::make_shared<const Knowledge>(std::move(sent.front().knowledge))}.add_to(
        all.knowledge);
    sent.pop_front();
  }
  for (const std::uint32_t slot : route.receivers) deliver(step, route.arriving_id, all, slot);
}

void CoreEvents::deliver(const Step& step, std::int32_t id, const Set& set,
                         std::uint32_t receiver) {
  Flag& flag = flags_[{receiver, id}];
  const std::size_t earlier_sets = flag.waits.size() + flag.received.size();
  flag.received.push_back(set);
  if (earlier_sets < kMostPendingSets) return;
  // The counter is safe only if the setters know that the receiver has made room.
  const std::size_t needed = earlier_sets - kMostPendingSets;
  if (needed < flag.waits.size() && receiver < set.knowledge.size() &&
      set.knowledge[receiver][kWaits] >= flag.waits[needed]) {
    return;
  }
  step.report(FaultId::Events, Severity::Error, 0, "overflow", [&] {
    return Words{message("cross-core flag {} can have more than 16 sets pending", id),
                 message("nothing makes this set wait until {} has consumed earlier ones",
                         step.context.name_core(receiver)),
                 "have the waiting core answer with a flag of its own at least every 16 sets"};
  });
}

void CoreEvents::finish(Context& context) const {
  for (const auto& entry : flags_) {
    if (entry.second.received.empty()) continue;
    const Set& set = entry.second.received.back();
    context.findings.next_instruction();
    context.findings.add(
        {FaultId::Events, Severity::Warning, set.call, 0, "left"}, set.setter, [&] {
          return Words{message("{} never waits for this set of cross-core flag {}",
                               context.name_core(entry.first.first), entry.first.second),
                       "the flag stays set, and can let a wait of the next kernel pass early"};
        });
  }
}

}  // namespace hostcore::check
