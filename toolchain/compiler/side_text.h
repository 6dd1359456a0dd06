#pragma once

#include <string>
#include <string_view>

#include "compiler/passes.h"

// How the preprocessor's outputs for a source's passes differ.
namespace hostcore::tools {

// These two spare the preprocessor a run. A macro can be tested only if its name is spelt out or
// pasted together, in a flag or in a file that the compiler says it read. The first looks for a
// side's macros and for any pasting, and the second for all the device's macros, spelt out.
bool could_test_side(const Pass& pass, const Words& flags);
bool names_chip(const Pass& pass, const Words& flags);

// Whether anything reads g_coreType, in whatever header and through whatever macro.
bool reads_core_type(const Pass& pass);

// A library that is given with -isystem has no tokens, so its text is compared apart.
bool have_same_libraries(const Pass& first, const Pass& second);

// Whether the preprocessor gave `part` nothing that it did not give `whole`.
bool is_part_of(const Pass& part, const Pass& whole);

// A guess that only orders the work: the cube pass then waits for the vector pass's object to show
// whether it is needed.
bool names_only_vector_types(const Pass& pass);

}  // namespace hostcore::tools
