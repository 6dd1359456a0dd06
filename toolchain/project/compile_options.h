#pragma once

#include <string>

#include "compiler/process.h"
#include "hostcore/chip.h"

// The options that a project's build gives its kernels, for each operator and compute unit.
namespace hostcore::tools {

// The chip's family, "Ascend310P", and the same as ASCEND_COMPUTE_UNIT spells it, "ascend310p".
std::string short_soc_version(const Chip& chip);
std::string compute_unit(const Chip& chip);

const Chip* chip_or_null(const std::string& name);
bool is_unit_of(const std::string& unit, const Chip& chip);

// One add_ops_compile_options, which is one row of custom_compile_options.ini.
struct CompileOptions {
  std::string op;  // or ALL
  Words units;     // all of them, if empty
  Words items;

  // Nothing if the row is for another operator or chip.
  Words flags_for(const std::string& type, const Chip& chip) const;
};

}  // namespace hostcore::tools
