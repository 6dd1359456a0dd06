#include "ops/scalar/buffer_event.h"

namespace hostcore {
namespace {

const char* name_of_call(const Instruction& instruction) {
  return static_cast<const BufferEvent&>(instruction).name();
}

}  // namespace

// The work is done by the time the event is issued; see hostcore/detail/buffers.h.
const Unit buffer_event_unit = control_unit([](Core&, const Instruction&) {}, name_of_call);

PipePair pipes_between(Position source, Position destination, const Chip& chip) {
  const Memory from = memory_of(source, chip);
  const Memory to = memory_of(destination, chip);
  if (source == Position::VECIN && destination == Position::VECOUT) return {Pipe::MTE2, Pipe::MTE3};
  if (from == Memory::GM)
    return {Pipe::MTE2, to == Memory::UB ? Pipe::V : to == Memory::L1 ? Pipe::MTE1 : Pipe::M};
  if (from == Memory::L0C)
    return {Pipe::M,
            chip.is_in(arch_set(Arch::Ascend310P, Arch::Ascend910A)) ? Pipe::V : Pipe::Fix};
  if (from == Memory::L1)
    return to == Memory::GM ? PipePair{Pipe::MTE2, Pipe::MTE3} : PipePair{Pipe::MTE1, Pipe::M};
  if (to == Memory::GM) return {Pipe::V, Pipe::MTE3};
  if (to == Memory::L1) return {Pipe::MTE3, Pipe::MTE1};
  return {Pipe::V, Pipe::V};
}

}  // namespace hostcore
