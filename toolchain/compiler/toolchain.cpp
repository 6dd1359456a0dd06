#include "compiler/toolchain.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

#include "compiler/compiler_version.h"
#include "hostcore/fault.h"
#include "hostcore/isa.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;

Installation search_installation() {
  Dl_info library{};
  // The address of data inside the library: a function's could be that of a stub in the program.
  if (dladdr(name_of(FaultId::Assertion), &library) == 0)
    throw InputError("cannot locate libhostcore");
  const fs::path folder = fs::canonical(library.dli_fname).parent_path();
  if (const fs::path list = folder / "hostcore-build-includes.txt"; exists(list)) {
    const std::string text = read_build_file(list);
    const auto lines = split(text, '\n');
    return {{lines.begin(), lines.end()}, folder};
  }
  // The library is in the prefix itself, in lib or lib64, or in lib/<triplet>.
  for (const fs::path& prefix :
       {folder, folder.parent_path(), folder.parent_path().parent_path()}) {
    if (exists(prefix / "include/ascendc/kernel_operator.h")) {
      return {{prefix / "include", prefix / "include/ascendc"}, folder};
    }
  }
  throw InputError(
      fmt::format("cannot find include/ascendc/kernel_operator.h near {}; install "
                  "hostcore's headers beside its library",
                  folder.string()));
}

// A sanitised library loads only into a program that is sanitised too.
Words sanitizer_flags() {
  const std::string sanitizers = HOSTCORE_SANITIZE;
  return sanitizers.empty() ? Words{} : Words{"-fsanitize=" + sanitizers};
}

// The headers need C++20, so an older standard is raised to it.
bool asks_for_old_standard(const std::string& flag) {
  return flag.starts_with("-std=") && flag.find("++2") == std::string::npos;
}

bool has_flag(const Words& flags, std::initializer_list<std::string_view> starts) {
  return std::ranges::find_first_of(flags, starts, [](const std::string& flag, auto start) {
           return flag.starts_with(start);
         }) != flags.end();
}

// g++, c++ or g++-12, but not aarch64-linux-gnu-g++.
bool is_native_gcc(const Words& compiler) {
  const std::string name = fs::path(compiler.back()).filename();
  return name.starts_with("g++") || name == "c++";
}

// Asking it would cost a process for each command, and a distribution's path shows an old release.
bool has_recent_clang() {
  std::error_code absent;
  const std::string path = fs::canonical(find_program("clang++"), absent);
  constexpr int kOldestUsable = 14;
  for (int release = 3; release < kOldestUsable; ++release) {
    if (holds(path, fmt::format("/llvm-{}/", release)) ||
        path.ends_with(fmt::format("-{}", release)))
      return false;
  }
  return !absent;
}

// ascendc_api/qualifiers.h derives the device's macros from these.
Words preprocessor_flags(const Toolchain& toolchain, Side side) {
  const Chip& chip = *toolchain.chip;
  Words flags{"-DHOSTCORE_CC",
              fmt::format("-DHOSTCORE_AICORE={}", chip.cce_aicore()),
              fmt::format("-DHOSTCORE_NPU_ARCH={}", chip.npu_arch()),
              fmt::format("-DHOSTCORE_BUILD_CHIP=\"{}\"", chip.name),
              "-include",
              "ascendc_api/prelude.h"};
  if (side != Side::Plain) {
    const char* core = !chip.is_split() ? "MIX" : side == Side::Cube ? "AIC" : "AIV";
    flags.push_back(fmt::format("-DHOSTCORE_CORE_TYPE={}", core));
  }
  if (side == Side::Cube) flags.emplace_back("-DHOSTCORE_CUBE_PASS");
  if ((side == Side::Plain || side == Side::Host) && !toolchain.cpu_debug)
    flags.emplace_back("-DHOSTCORE_HOST_PASS");
  flags = flags + (toolchain.cpu_debug ? Words{"-DASCENDC_CPU_DEBUG=1", "-D__CCE_KT_TEST__=1"}
                                       : Words{"-DHOSTCORE_NO_CPU_DEBUG"});
  for (const fs::path& folder : find_installation().include_folders) {
    flags = flags + Words{"-isystem", folder};
    if (folder.filename() == "ascendc")
      flags = flags + Words{"-isystem", folder / "libc_overrides"};
  }
  return flags;
}

// Clang warns of each preprocessor flag that a preprocessed input leaves unused.
Words without_preprocessor_flags(const Words& flags) {
  constexpr std::string_view kWithValue[] = {"-I",       "-D",       "-U",      "-include",
                                             "-isystem", "-imacros", "-iquote", "-idirafter"};
  Words kept;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const auto* found = std::ranges::find_if(
        kWithValue, [&](std::string_view option) { return flags[i].starts_with(option); });
    if (found == std::end(kWithValue)) {
      kept.push_back(flags[i]);
    } else if (flags[i] == *found) {
      ++i;
    }
  }
  return kept;
}

// `own` flags are ours, and so give way to the user's.
Words language_command(const Words& compiler, const Words& own, Words flags) {
  std::erase_if(flags, asks_for_old_standard);
  return compiler +
         Words{"-std=gnu++20",
               "-O2",
               "-g1",  // line numbers, for the report of a crash
               "-fPIC",
               "-ffp-contract=off",
               "-fno-strict-aliasing",
               "-fsigned-char",
               "-Wno-narrowing",
               "-Wno-unknown-pragmas"} +
         own + sanitizer_flags() + flags +
         Words{"-fexceptions"};  // a fault leaves the kernel as an exception
}

// The user's flags were perhaps written for g++.
Words flags_for_stand_in(const Toolchain& toolchain, const Words& compiler) {
  if (compiler == toolchain.compiler) return {};
  return {"-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument",
          "-Qunused-arguments"};
}

// A source of host code alone gets none, since only an image checks the processor.
Words vector_flags(const Toolchain& toolchain, bool has_device_code) {
  if (!has_device_code || !adds_avx2(toolchain)) return {};
  return {"-mavx2", "-mfma", "-mf16c"};
}

// Scalar code as the device runs it. A cast from float saturates there. g++ cannot do that on x86,
// so it is made to stop where the result would differ.
Words scalar_flags(bool is_clang) {
  Words flags{"-fsanitize=integer-divide-by-zero,return",
              "-fsanitize-recover=integer-divide-by-zero"};
  if (is_clang) return flags + Words{"-fno-strict-float-cast-overflow"};
#ifdef __x86_64__
  flags.emplace_back("-fsanitize=float-cast-overflow");
#endif
  return flags;
}

}  // namespace

const Installation& find_installation() {
  static const Installation installation = search_installation();
  return installation;
}

Words default_compiler() {
  const std::string named = environment("CXX");
  if (const auto words = split(named, ' '); !words.empty()) return {words.begin(), words.end()};
  for (const char* name : {"g++", "clang++"}) {
    if (!find_program(name).empty()) return {name};
  }
  return {"c++"};
}

bool is_lenient_by_default() {
  const std::string value = environment("HOSTCORE_LENIENT");
  return !value.empty() && value != "0";
}

Words kernel_compiler(const Toolchain& toolchain) {
  if (!toolchain.device_compiler.empty()) return toolchain.device_compiler;
  const bool needs_gcc_runtime =
      has_flag(sanitizer_flags() + toolchain.flags,
               {"-fsanitize=address", "-fsanitize=thread", "-fsanitize=undefined", "--coverage",
                "-fprofile-", "-fopenmp"});
  if (!is_native_gcc(toolchain.compiler) || needs_gcc_runtime || !has_recent_clang())
    return toolchain.compiler;
  return {"clang++"};
}

std::string binary_tool(const Toolchain& toolchain, const std::string& name) {
  const Words compiler = kernel_compiler(toolchain);
  if (is_native_gcc(compiler) || compiler == Words{"clang++"}) return name;
  const std::string path =
      run_build_step("finding " + name, compiler + Words{"-print-prog-name=" + name});
  return path.substr(0, path.find('\n'));
}

bool adds_avx2(const Toolchain& toolchain) {
  const bool is_for_this_processor =
      (is_native_gcc(toolchain.compiler) || toolchain.compiler == Words{"clang++"}) &&
      !has_flag(toolchain.flags, {"-march=", "--target", "-target"});
  return toolchain.chip->arch == Arch::Ascend950 && is_for_this_processor &&
         (default_isa() == Isa::Avx2 || default_isa() == Isa::Avx512);
}

Words preprocess_command(const Toolchain& toolchain, Side side, const Words& compiler) {
  // The prelude comes before the user's forced includes, and the user's macros after ours.
  return language_command(
      compiler,
      flags_for_stand_in(toolchain, compiler) + vector_flags(toolchain, side != Side::Plain),
      preprocessor_flags(toolchain, side) + toolchain.flags);
}

Words object_command(const Toolchain& toolchain, const Words& compiler, const ObjectKind& kind) {
  Words own = flags_for_stand_in(toolchain, compiler) +
              vector_flags(toolchain, kind.has_entries || toolchain.is_device_only);
  Words flags = without_preprocessor_flags(toolchain.flags);
  // Clang takes the parentheses that macros leave for the user's own.
  if (kind.is_clang) own = own + Words{"-Qunused-arguments", "-Wno-parentheses-equality"};
  // Clang would leave out the blocks whose running follows from that of others.
  if (kind.is_clang && std::ranges::count(flags, "-fsanitize-coverage=trace-pc") != 0)
    flags.emplace_back("-fsanitize-coverage=no-prune");
  if (!kind.has_entries) return language_command(compiler, own, flags);

  // The refusals and the probes need lines.
  std::erase(flags, "-g0");
  if (kind.reports_narrowing) {
    own = own + Words{"-Wnarrowing", "-Wno-error=narrowing"};
    std::erase(flags, "-w");
    flags.emplace_back("-fdiagnostics-color=never");
  }
  // The image is made from the sections and symbols of real machine code.
  return language_command(compiler, own + scalar_flags(kind.is_clang), flags) +
         Words{"-fno-lto", "-ffunction-sections", "-fdata-sections",
               kind.is_clang ? "-fno-addrsig" : "-fno-gnu-unique"};
}

Words link_flags() {
  const std::string folder = find_installation().library_folder;
  return sanitizer_flags() + Words{"-L" + folder, "-Xlinker", "-rpath", "-Xlinker", folder,
                                   // Unlike RUNPATH, RPATH also serves the libraries' own needs.
                                   "-Wl,--disable-new-dtags", "-Wl,--push-state,--as-needed",
                                   "-lhostcore_acl", "-lhostcore", "-Wl,--pop-state", "-pthread"};
}

std::string run_build_step(const std::string& step, const Words& command) {
  ProcessResult result = run_process(command);
  if (result.status == 0) return std::move(result.output);
  // An old compiler's complaints would hide their cause. Only a compiler is given a standard.
  if (has_flag(command, {"-std="})) {
    const auto version = version_of({command.front()});
    if (version && !version->is_supported()) throw InputError(version->refusal(command.front()));
  }
  throw CompileError(step, std::move(result.output));
}

}  // namespace hostcore::tools
