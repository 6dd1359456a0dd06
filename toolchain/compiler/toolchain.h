#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compiler/process.h"
#include "hostcore/chip.h"
#include "hostcore/detail/kernel_type.h"
#include "hostcore/input_error.h"

// The compilers, and the command lines that hostcore gives them. A source is preprocessed for each
// of its passes (passes.h), rewritten (rewrite.h), compiled and joined into one object (compile.h).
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

// Whether HOSTCORE_LENIENT is set to anything but 0.
bool is_lenient_by_default();

struct Toolchain {
  Words compiler = default_compiler();  // for host code, and to link
  Words device_compiler;                // for sources with kernels; see kernel_compiler
  const Chip* chip = &tiling_chip();
  bool cpu_debug = true;  // ASCENDC_CPU_DEBUG and __CCE_KT_TEST__ are defined; else a device build
  bool is_lenient = is_lenient_by_default();  // a device build has no refusals
  bool is_device_only = false;  // the source has no host code, as in an operator project
  bool launch_stubs = false;    // entries get their aclrtlaunch_ functions
  bool auto_sync = true;        // the device's compiler would add syncs of its own
  KernelType default_type = KernelType::Inferred;  // of a kernel that names none
  Words flags;  // -I, -D, -include, -O0 and so on; they override ours
};

// Whose macros a pass has.
enum class Side : std::uint8_t {
  Plain,   // host code, in which g_coreType is read at run time
  Host,    // host code beside kernels
  Vector,  // the vector cores', or the only ones of an unsplit chip
  Cube
};

// The device's compiler is a clang, and hostcore needs one for saturating casts and the refusals.
// So this is clang++ if it is installed and the host's compiler is a native g++ whose runtime the
// flags do not call for; and otherwise the host's compiler.
Words kernel_compiler(const Toolchain& toolchain);

// as, ld or objcopy, for the compiler's target.
std::string binary_tool(const Toolchain& toolchain, const std::string& name);

// The 950's register calls run in the kernel's own code, so a source with kernels gets the vectors
// that the library's loops have here, unless it is being built for another processor.
bool adds_avx2(const Toolchain& toolchain);

// A compiler and its flags, without inputs or outputs: for a source, and for a preprocessed one.
Words preprocess_command(const Toolchain& toolchain, Side side, const Words& compiler);
struct ObjectKind {
  bool is_clang = false;
  bool has_entries = false;
  bool reports_narrowing = false;
};
Words object_command(const Toolchain& toolchain, const Words& compiler, const ObjectKind& kind);

// To follow the objects. libhostcore_acl is linked only if they call it.
Words link_flags();

// Returns what the command printed. Throws CompileError, or InputError if it cannot be run.
std::string run_build_step(const std::string& step, const Words& command);

}  // namespace hostcore::tools
