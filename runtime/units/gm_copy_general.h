#pragma once

#include "core/core.h"
#include "hostcore/detail/copy.h"

// Copies between GM and a local memory in every form. gm_copy.cpp has the short cuts.
namespace hostcore::gm_copy {

// A longer read is no poll: 48 cores' flags of a block each fit.
inline constexpr std::uint64_t kMostPolledBytes = 4096;

void copy_in_general(Core& core, const detail::GmCopy& copy);
void copy_out_general(Core& core, const detail::GmCopy& copy);
Summary summarize(const Core& core, const Instruction& instruction);
void trace_in(Core& core, const Instruction& instruction, Tracer& tracer);
void trace_out(Core& core, const Instruction& instruction, Tracer& tracer);

}  // namespace hostcore::gm_copy
