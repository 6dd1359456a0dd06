#pragma once

#include <set>

#include "hostcore/detail/kernel_type.h"
#include "hostcore/project/template_space.h"

namespace hostcore::tools {

// What a tiling key means to a kernel that is declared with ASCENDC_TPL_*.
struct TemplateInstance {
  std::string arguments;      // "<half, 8, 1>"
  std::string tiling_struct;  // empty unless the selection names one
  KernelType type = KernelType::Inferred;
};

// Throws InputError for a key that no ASCENDC_TPL_ARGS_SEL allows.
TemplateInstance decode_key(const project::TemplateSpace& space, std::uint64_t key);
// Every key that is allowed.
std::set<std::uint64_t> selected_keys(const project::TemplateSpace& space);

// "half" for DT_FLOAT16; empty for a type that kernels cannot name.
std::string kernel_type_name(int data_type);

}  // namespace hostcore::tools
