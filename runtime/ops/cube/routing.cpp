#include "ops/cube/routing.h"

#include "base/raise.h"
#include "hostcore/detail/cube.h"
#include "hostcore/detail/sync.h"
#include "machine/team.h"
#include "ops/cube/matmul_event.h"

namespace hostcore {
namespace {

using detail::PipeSync;

struct CubeState {
  std::int32_t objects = 0;  // that it runs in its cube core's stead
  bool is_in_callback = false;
  detail::CubeRegisters registers;
};

// A core runs in program order, so only observers have any use for flags.
void flag(Core& core, PipeSync::Op op, Pipe from, Pipe to, std::uint32_t number, Site site) {
  if (!core.observed()) return;
  const auto id = static_cast<std::int32_t>(core.chip().event_ids() + number);
  core.issue(PipeSync{{&detail::pipe_sync_unit, site}, op, from, to, id, true});
}

}  // namespace

const Unit matmul_event_unit =
    control_unit([](Core&, const Instruction&) {}, [](const Instruction&) { return "Matmul"; });

bool cube::is_beside_cube(const Core& core) {
  return core.identity.kind == CoreKind::Vector && core.team().cubes_per_block() != 0;
}

void cube::stand_in_for_cube(Core& core, std::int32_t objects) {
  core.attachments.get<CubeState>().objects = objects;
}

std::int32_t cube::flags_of_matmul(Core& core) {
  return is_beside_cube(core) ? 2 * core.attachments.get<CubeState>().objects : 0;
}

cube::CallbackScope::CallbackScope(Core& core)
    : is_in_callback_(core.attachments.get<CubeState>().is_in_callback) {
  is_in_callback_ = true;
}

void cube::order(Core& core, Pipe from, Pipe to, Site site) {
  flag(core, PipeSync::Op::Set, from, to, 0, site);
  flag(core, PipeSync::Op::Wait, from, to, 0, site);
  // Only a caller of the Matmul API waits like that, for the cube core's answer.
  if (to == Pipe::S) note_matmul(core, MatmulEvent::Op::Message, site);
}

void cube::ReuseFlag::release(Core& core, Pipe from, Pipe to, Site site) {
  acquire(core, site);
  flag(core, PipeSync::Op::Set, from, to, number_, site);
  released_ = true;
  from_ = from;
  to_ = to;
}

void cube::ReuseFlag::acquire(Core& core, Site site) {
  if (released_) flag(core, PipeSync::Op::Wait, from_, to_, number_, site);
  released_ = false;
}

void detail::issue_on_cube(const Instruction& instruction, const Local& touched) {
  Core& core = Core::current(instruction.site);
  if (cube::is_beside_cube(core)) {
    const Buffer& buffer = *touched.buffer;
    const CubeState& state = core.attachments.get<CubeState>();
    const bool feeds_matmul = buffer.position == Position::TSCM || state.is_in_callback ||
                              (buffer.memory == Memory::L1 && state.objects != 0);
    const bool is_from_ub = instruction.unit == &nd_to_nz_unit &&
                            core.chip().arch == Arch::Ascend950 &&
                            !static_cast<const NdToNz&>(instruction).src.in_gm;
    // A tensor with no memory counts as UB, and is a fault on the cube core as well.
    if (buffer.memory != Memory::UB && !feeds_matmul && !is_from_ub) return;
  }
  core.issue(instruction);
}

void detail::hand_over(Pipe from, Pipe to, Site site) {
  cube::order(Core::current(site), from, to, site);
}

// The split chips have no such path. Their tutorials' older kernels still run here, on vector cores
// alone, which stand for cores with both units.
void detail::copy_to_co2(const StripCopy& copy) {
  Core& core = Core::current(copy.site);
  if (core.team().cubes_per_block() != 0) {
    raise(FaultId::Unsupported, copy.site,
          message("{} has no DataCopy from CO1 to UB", core.chip().name),
          {"use Fixpipe, launch the kernel with no cube cores, or run it as an Ascend310P"});
  }
  // Their CO1 queues order M with FIX, where this copy needs it ordered with V.
  if (core.chip().is_split()) cube::order(core, Pipe::M, Pipe::V, copy.site);
  core.issue(copy);
  if (core.chip().is_split()) cube::order(core, Pipe::V, Pipe::M, copy.site);
}

detail::CubeRegisters& detail::cube_registers(Site site) {
  return Core::current(site).attachments.get<CubeState>().registers;
}

void detail::set_hf32_ties(Hf32 ties, Site site) {
  Core::current(site).require(kEveryArch & ~arch_set(Arch::Ascend310P, Arch::Ascend910A),
                              "SetHF32TransMode", site);
  cube_registers(site).ties = ties;
}

}  // namespace hostcore
