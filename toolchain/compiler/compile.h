#pragma once

#include "compiler/passes.h"

// From a preprocessed source to an object file that any linker takes. Both functions throw
// CompileError or InputError, and are safe from several threads.
namespace hostcore::tools {

struct BuildResult {
  Words files;  // every source and header that was read
  std::string warnings;
  bool has_inferred_type = false;  // an entry gets cube cores only for what its code does
};

// `stage` is -c, -S or -fsyntax-only; -S shows the first pass. The entries in `private_names` are
// hidden from other files.
BuildResult compile(const Toolchain& toolchain, const PreprocessedSource& source,
                    const std::filesystem::path& output, const std::string& stage = "-c",
                    const Words& private_names = {});

// Exports only what the source marks as visibility("default"), and binds its own names to itself.
// An undefined symbol is an error here, not at dlopen.
BuildResult build_shared_object(Toolchain toolchain, const std::filesystem::path& source,
                                const std::filesystem::path& output);

}  // namespace hostcore::tools
