#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/entries.h"
#include "compiler/toolchain.h"

// The device's compiler passes over a source up to three times: for the host, for the vector cores
// and for the cube cores, each time with other macros. So does hostcore, but passes that would
// compile the same text are made once:
//
//   no entries                       a host pass alone
//   host code alike in every pass    the vector pass compiles it too
//   no host code                     the host pass is not compiled
//   no test of the side              the vector pass serves the cube cores too
namespace hostcore::tools {

// The preprocessor's output for one pass.
struct Pass {
  Pass(Side for_side, Words made_by, std::string output)
      : side(for_side), compiler(std::move(made_by)), text(std::move(output)), tokens(text) {}
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;

  bool is_by_clang() const;

  const Side side;
  const Words compiler;
  const std::string text;
  const Tokens tokens;
};

struct PreprocessedSource {
  std::filesystem::path path;
  // The host's first, then the vector cores', then the cube cores'. Never empty.
  std::vector<std::shared_ptr<const Pass>> passes;
  // A cube pass that failed. That matters only if a kernel turns out to need the cube cores.
  std::optional<CompileError> cube_error;
  // Those of every pass, made by macros too. Call one by name, not through its address: an entry
  // named like a C library function is an overload.
  std::vector<KernelEntry> entries;
  Words files;  // every source and header that was read, in order of name
  std::string warnings;

  const Pass* pass_for(Side side) const;
};

// `dependency_flags` are the user's -M options. Throws CompileError, or InputError if the compiler
// cannot be run.
PreprocessedSource preprocess(const Toolchain& toolchain, const std::filesystem::path& source,
                              const Words& dependency_flags = {});

}  // namespace hostcore::tools
