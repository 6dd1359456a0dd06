#pragma once

#include "hostcore/detail/lanewise.h"
#include "machine/core.h"

// Element-wise instructions in every form. lanewise.cpp has the short cut for the common one.
namespace hostcore::lanewise {

void execute_general(Core& core, const detail::Lanewise& instruction);
Summary summarize(const Core& core, const Instruction& instruction);
void trace(Core& core, const Instruction& instruction, Tracer& tracer);

}  // namespace hostcore::lanewise
