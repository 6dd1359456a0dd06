#include <atomic>
#include <map>
#include <utility>

#include "base/raise.h"
#include "hostcore/blocks.h"
#include "hostcore/detail/sync.h"
#include "machine/guess.h"
#include "ops/copy/gm_access.h"
#include "ops/scalar/flag_route.h"

// Barriers and flags between cores. The software forms are checked against their workspaces, but
// keep their counts here, so the workspaces stay as the kernel left them.
namespace hostcore {
namespace {

using detail::CoreSync;

constexpr std::int32_t kFlagIds = 32;

struct Barrier {
  std::uint32_t arrived = 0;
  std::uint64_t round = 0;
};

// Sets that have been made, or have arrived, and are not yet consumed.
struct CoreFlag {
  std::uint32_t sent[kFlagModes] = {};  // by mode
  std::uint32_t received = 0;
};

struct Shared {
  std::map<std::pair<bool, std::uint32_t>, Barrier> barriers;        // by who takes part
  std::map<std::pair<std::uint32_t, std::int32_t>, CoreFlag> flags;  // by slot and id
  std::map<const std::uint8_t*, bool> slots;                         // by GM address
};

const char* name_of(CoreSync::Op op) {
  constexpr const char* kNames[] = {"SyncAll", "CrossCoreSetFlag", "CrossCoreWaitFlag", "IBSet",
                                    "IBWait"};
  return kNames[static_cast<int>(op)];
}

void check_workspaces(const Core& core, const CoreSync& in, const GmSpan& span) {
  LocalMemory::check(in.ub, kBlockBytes, Memory::UB, {name_of(in.op), "UB workspace", in.site});
  check_gm(core.range_of(in.gm), span, GmAccess::Write, DType::Int32, name_of(in.op), in.site);
}

void barrier(Core& core, const CoreSync& in) {
  Team& team = core.team();
  const ArchSet hard = arch_set(Arch::A2, Arch::Ascend950);
  core.require(in.in_software ? kEveryArch & ~arch_set(Arch::Ascend310B) : hard,
               in.in_software ? "SyncAll" : "hardware SyncAll; pass it workspaces", in.site);
  const bool without_cubes = in.vector_cores_only && team.vectors_per_block() != 0;
  if (without_cubes && core.identity.kind == CoreKind::Cube) return;
  std::uint32_t members =
      without_cubes ? team.launch().block_dim * team.vectors_per_block() : team.cores();
  if (in.cores < 0 || static_cast<std::uint32_t>(in.cores) > members) {
    raise(FaultId::ParameterRange, in.site,
          message("SyncAll's usedCores is {}, but {} were launched", in.cores, members));
  }
  if (in.cores != 0) members = in.cores;
  if (in.in_software)
    check_workspaces(core, in, {in.gm.address, std::uint64_t{members} * kBlockBytes});
  if (in.cores != 0 && core.identity.block_index >= members) return;

  Barrier* state = nullptr;
  std::uint64_t round = 0;
  team.scheduler().signal([&] {
    state = &team.attachments.get<Shared>().barriers[{without_cubes, members}];
    round = state->round;
    if (++state->arrived == members) *state = {0, round + 1};
  });
  team.scheduler().wait({core.identity, in.site, message("waits in SyncAll for {} cores", members)},
                        [&] { return state->round != round; });
}

void set_flag(Core& core, const CoreSync& in) {
  Team& team = core.team();
  if (in.mode > 2 && !(in.mode == 4 && core.chip().arch == Arch::Ascend950)) {
    raise(FaultId::ParameterRange, in.site,
          message("CrossCoreSetFlag's mode is {}, but can be 0, 1 or 2, or on the 950 4", in.mode));
  }
  const FlagRoute route(team, core.slot(), in);
  if (std::max(in.id, route.arriving_id) >= 16 && in.mode == 4)
    rests_on_guess(in.site, "a cube core's flags from 16 on are those of its second vector core");
  team.scheduler().signal([&] {
    auto& flags = team.attachments.get<Shared>().flags;
    ++flags[{core.slot(), in.id}].sent[in.mode];
    for (const std::uint32_t slot : route.senders) {
      if (flags[{slot, in.id}].sent[in.mode] == 0) return;
    }
    for (const std::uint32_t slot : route.senders) --flags[{slot, in.id}].sent[in.mode];
    for (const std::uint32_t slot : route.receivers) ++flags[{slot, route.arriving_id}].received;
  });
}

void wait_flag(Core& core, const CoreSync& in) {
  Team& team = core.team();
  CoreFlag* flag = nullptr;
  team.scheduler().signal([&] {
    flag = &team.attachments.get<Shared>().flags[{core.slot(), in.id}];
  });
  team.scheduler().wait({core.identity, in.site, message("waits for cross-core flag {}", in.id)},
                        [&] { return flag->received != 0; });
  team.scheduler().signal([&] { --flag->received; });
}

// IBSet waits for its slot to be empty and fills it; IBWait does the reverse.
void pass_slot(Core& core, const CoreSync& in) {
  Team& team = core.team();
  if (in.block < 0 || in.id < 0) {
    raise(FaultId::ParameterRange, in.site,
          message("{}'s block is {} and its event {}", name_of(in.op), in.block, in.id));
  }
  const std::uint64_t cores =
      std::uint64_t{core.identity.block_count} * (in.vector_cores_only ? 1 : 2);
  std::uint8_t* address = in.gm.address + (cores * in.id + in.block) * kBlockBytes;
  check_workspaces(core, in, {address, kBlockBytes});
  const bool sets = in.op == CoreSync::Op::SetSlot;
  const WaitReason reason{
      core.identity, in.site,
      message("waits in {} for event {} of block {}", name_of(in.op), in.id, in.block)};
  // Another core may take the slot between the wait and the change.
  for (bool done = false; !done;) {
    team.scheduler().wait(reason,
                          [&] { return team.attachments.get<Shared>().slots[address] != sets; });
    team.scheduler().signal(
        [&] { done = std::exchange(team.attachments.get<Shared>().slots[address], sets) != sets; });
  }
}

void execute(Core& core, const Instruction& instruction) {
  const auto& in = static_cast<const CoreSync&>(instruction);
  core.publish();
  core.polls.note_progress();
  if (in.op == CoreSync::Op::Barrier) return barrier(core, in);
  if (in.op == CoreSync::Op::SetSlot || in.op == CoreSync::Op::WaitSlot) return pass_slot(core, in);
  core.require(arch_set(Arch::A2, Arch::Ascend950), name_of(in.op), in.site);
  if (in.id < 0 || in.id >= kFlagIds) {
    raise(FaultId::Events, in.site,
          message("{}'s id is {}, but ids are 0 to 10", name_of(in.op), in.id));
  }
  if (in.op == CoreSync::Op::SetFlag) return set_flag(core, in);
  wait_flag(core, in);
}

const char* name_of_call(const Instruction& instruction) {
  return name_of(static_cast<const CoreSync&>(instruction).op);
}

// The host's caches are coherent, so a flush only matters as a sign of a handshake.
void execute_flush(Core& core, const Instruction& instruction) {
  core.require(kEveryArch & ~arch_set(Arch::Ascend910A), "DataCacheCleanAndInvalid",
               instruction.site);
  core.publish();
  std::atomic_thread_fence(std::memory_order_seq_cst);
  core.polls.note_small_read(core, nullptr, 0, instruction.site);
}

}  // namespace

const Unit detail::core_sync_unit = control_unit(execute, name_of_call);
const Unit detail::cache_flush_unit =
    control_unit(execute_flush, [](const Instruction&) { return "DataCacheCleanAndInvalid"; });

}  // namespace hostcore
