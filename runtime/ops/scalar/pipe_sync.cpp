#include "base/raise.h"
#include "hostcore/detail/sync.h"
#include "machine/core.h"

// Flags and barriers between the pipes of one core.
namespace hostcore {
namespace {

using detail::PipeSync;

constexpr int kMostEventIds = 8;

struct EventCounts {
  // Counts, though the device has one bit: a second set is the checker's to report.
  std::uint32_t pending[kPipeSlots][kPipeSlots][kMostEventIds] = {};
  std::uint8_t reserved[kPipeSlots][kPipeSlots] = {};
};

[[noreturn]] void refuse_id(const Core& core, std::int32_t id, const char* api, Site site) {
  raise(FaultId::Events, site,
        message("{}'s event id is {}, but {} has only 0 to {}", api, id, core.chip().name,
                core.chip().event_ids() - 1));
}

inline void check_id(const Core& core, std::int32_t id, const char* api, Site site) {
  if (static_cast<std::uint32_t>(id) >= core.chip().event_ids()) refuse_id(core, id, api, site);
}

const char* name_of(PipeSync::Op op) {
  constexpr const char* kNames[] = {"SetFlag", "WaitFlag", "PipeBarrier"};
  return kNames[static_cast<int>(op)];
}

[[gnu::noinline]] void set_or_wait(Core& core, const PipeSync& in) {
  check_id(core, in.id, name_of(in.op), in.site);
  std::uint32_t& pending = core.attachments.get<EventCounts>()
                               .pending[static_cast<int>(in.from)][static_cast<int>(in.to)][in.id];
  if (in.op == PipeSync::Op::Set) {
    ++pending;
  } else if (pending != 0) {
    --pending;
  } else {
    const std::string event =
        message("{}_{}", hostcore::name_of(in.from), hostcore::name_of(in.to));
    raise(FaultId::Deadlock, in.site,
          message("WaitFlag<{}>({}) waits for a flag that is not set", event, in.id),
          {message("it needs an earlier SetFlag<{}>({}) that no other wait has consumed", event,
                   in.id)});
  }
}

void execute(Core& core, const Instruction& instruction) {
  const auto& in = static_cast<const PipeSync&>(instruction);
  if (in.op != PipeSync::Op::Barrier && !in.is_private) set_or_wait(core, in);
}

const char* name_of_call(const Instruction& instruction) {
  return name_of(static_cast<const PipeSync&>(instruction).op);
}

std::uint8_t& reserved_ids(Core& core, Pipe from, Pipe to) {
  return core.attachments.get<EventCounts>().reserved[static_cast<int>(from)][static_cast<int>(to)];
}

}  // namespace

const Unit detail::pipe_sync_unit = control_unit(execute, name_of_call);

std::int8_t detail::fetch_event_id(Pipe from, Pipe to, bool reserve, Site site) {
  Core& core = Core::current(site);
  std::uint8_t& reserved = reserved_ids(core, from, to);
  const auto id = static_cast<std::uint32_t>(__builtin_ctz(~static_cast<unsigned>(reserved)));
  if (id >= core.chip().event_ids()) {
    raise(FaultId::Events, site,
          message("all {} event ids of {}_{} are reserved", id, hostcore::name_of(from),
                  hostcore::name_of(to)),
          {"give each AllocEventID a ReleaseEventID"});
  }
  core.registers.fetched_event_pairs |=
      LaneMask{1} << (static_cast<int>(from) * kPipeSlots + static_cast<int>(to));
  if (reserve) reserved |= 1U << id;
  return static_cast<std::int8_t>(id);
}

void detail::release_event_id(Pipe from, Pipe to, std::int32_t id, Site site) {
  Core& core = Core::current(site);
  check_id(core, id, "ReleaseEventID", site);
  reserved_ids(core, from, to) &= ~(1U << id);
}

}  // namespace hostcore
