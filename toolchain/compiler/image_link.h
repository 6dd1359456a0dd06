#pragma once

#include "compiler/pass_object.h"

namespace hostcore::tools {

// Joins the passes' objects and their KernelImage into one ordinary object file. It changes the
// passes' files. Throws CompileError or InputError.
//
// The first pass keeps its symbols, except the inline functions, tables and statics that its
// kernels use: a linker keeps one copy of each, so two kernels that both have a class KernelAdd
// would share one Process(). The other passes keep only the entries that the first lacks.
//
// `lacks_side` says that the sides differ, but one was not compiled. The entries in `private_names`
// are hidden too.
struct ImageRequest {
  const Toolchain& toolchain;
  const PassObjects& objects;
  const EntryTypes& types;
  bool lacks_side = false;
  Words private_names;
  bool is_for_debugger = false;
};

void link_image(const ImageRequest& request, const std::filesystem::path& output);

}  // namespace hostcore::tools
