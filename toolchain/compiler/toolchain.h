#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compiler/process.h"
#include "compiler/rewrite.h"
#include "hostcore/chip.h"
#include "hostcore/detail/kernel_type.h"
#include "hostcore/input_error.h"

// Builds Ascend C sources with the host's C++ compiler. Each source is preprocessed, rewritten (see
// rewrite.h) and then compiled. Safe from several threads.
namespace hostcore::tools {

struct Installation {
  std::vector<std::filesystem::path> include_folders;
  std::filesystem::path library_folder;
};

// Found from the loaded libhostcore, in a build tree or under any prefix. Throws InputError.
const Installation& find_installation();

// The words of $CXX, or else the first of g++, clang++ and c++ that is in PATH.
Words default_compiler();

// The compiler refused a source. what() names the step, and `output` is what the compiler printed.
class CompileError : public InputError {
 public:
  CompileError(const std::string& step, std::string printed)
      : InputError(step + " failed"), output(std::move(printed)) {}

  std::string output;
};

struct Toolchain {
  Words compiler = default_compiler();
  const Chip* chip = &tiling_chip();
  bool cpu_debug = true;      // ASCENDC_CPU_DEBUG and __CCE_KT_TEST__ are defined
  bool launch_stubs = false;  // entries get their aclrtlaunch_ functions
  bool auto_sync = true;      // the device's compiler would add syncs of its own
  KernelType default_type = KernelType::Inferred;  // of a kernel that names none
  Words flags;  // -I, -D, -include, -O0 and so on; they override ours
};

struct PreprocessedSource {
  std::filesystem::path path;
  std::string text;
  std::string warnings;
};

struct BuildResult {
  std::vector<KernelEntry> entries;
  std::vector<std::string> files;  // every source and header that was read, in order of name
  std::string warnings;
};

// The compiler and its flags, without inputs or outputs.
Words compile_command(const Toolchain& toolchain);
// To follow the objects. libhostcore_acl is linked only if they call it.
Words link_flags();

// All of these throw CompileError, or InputError if the compiler cannot be run.

PreprocessedSource preprocess(const Toolchain& toolchain, const std::filesystem::path& source,
                              const Words& dependency_flags = {});

// The entries that the source and its headers define, those made by macros included. Call one by
// name, not through its address: an entry named like a C library function is an overload.
std::vector<KernelEntry> list_entries(const Toolchain& toolchain,
                                      const std::filesystem::path& source);

// `stage` is -c, -S or -fsyntax-only. For `private_names`, see isolate_object.
BuildResult compile(const Toolchain& toolchain, const PreprocessedSource& source,
                    const std::filesystem::path& output, const std::string& stage = "-c",
                    const Words& private_names = {});

// Exports only what the sources mark as visibility("default"), and binds its own names to itself.
// An undefined symbol is an error here, not at dlopen.
BuildResult build_shared_object(Toolchain toolchain,
                                const std::vector<std::filesystem::path>& sources,
                                const std::filesystem::path& output, const Words& libraries = {});

// Returns what the command printed.
std::string run_build_step(const std::string& step, const Words& command);

}  // namespace hostcore::tools
