#include "machine/plan.h"

namespace hostcore {
namespace {

constexpr OpInfo kControl{.pipe = Pipe::S, .always_runs = true};

}  // namespace

AccessPlan::AccessPlan(const Instruction& control)
    : AccessPlan(kControl, DType::Opaque, control.site) {
  name = control.unit->name_of(control);
  arguments = &control;
}

const Operand* AccessPlan::result() const {
  for (const Operand& operand : operands()) {
    if (operand.is_result()) return &operand;
  }
  return nullptr;
}

const Operand* AccessPlan::source(std::uint32_t nth) const {
  for (const Operand& operand : operands()) {
    if (operand.use == Use::Read && nth-- == 0) return &operand;
  }
  return nullptr;
}

void AccessPlan::trace(Tracer& tracer) const {
  (*flow)(tracer);
  for (const Operand& operand : operands()) {
    if (operand.use == Use::Scratch && operand.bytes != 0)
      tracer.write(Flow::Unspecified, operand.all(), {});
  }
}

}  // namespace hostcore
