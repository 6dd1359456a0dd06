#include "hostcore/detail/state.h"

#include "ops/copy/atomic.h"

namespace hostcore {
namespace {

using detail::SetState;

void execute(Core& core, const Instruction& instruction) {
  const auto& in = static_cast<const SetState&>(instruction);
  Registers& registers = core.registers;
  switch (in.which) {
    case SetState::Register::Mask:
      registers.mask = LaneMask{in.high} << 64 | in.value;
      break;
    case SetState::Register::CounterMode:
      registers.counter_mode = in.value != 0;
      break;
    case SetState::Register::AtomicOp:
      registers.atomic = static_cast<Atomic>(in.value);
      break;
    case SetState::Register::AtomicType:
      check_atomic_type(core, static_cast<DType>(in.value), in.site);
      registers.atomic_type = static_cast<DType>(in.value);
      break;
    case SetState::Register::PadValue:
      core.require(arch_set(Arch::A2, Arch::Ascend950), "SetPadValue", in.site);
      registers.pad_value = in.value;
      registers.pad_value_was_set = true;
      break;
  }
}

const char* name_of_call(const Instruction& instruction) {
  constexpr const char* kNames[] = {"SetVectorMask", "SetMaskCount", "SetAtomicAdd",
                                    "SetAtomicType", "SetPadValue"};
  return kNames[static_cast<int>(static_cast<const SetState&>(instruction).which)];
}

}  // namespace

const Unit detail::state_unit = control_unit(execute, name_of_call);

}  // namespace hostcore
