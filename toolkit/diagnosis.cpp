#include "toolkit/diagnosis.h"

#include <fmt/format.h>
#include <unistd.h>

#include "compiler/compiler_version.h"
#include "compiler/toolchain.h"
#include "project/build_cache.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;

SetUpItem compiler(const char* topic, const Words& command) {
  const std::string program = fmt::format("{}", fmt::join(command, " "));
  const auto version = version_of(command);
  if (!version)
    return {topic, program + " cannot be run", "install g++ or clang++, or name one in CXX"};
  return {topic, fmt::format("{} ({})", program, version->name()),
          version->is_supported() ? "" : version->refusal(program)};
}

SetUpItem kernel_checks() {
  const Words off = checks_that_are_off();
  if (off.empty()) return {"Device checks", "all on"};
  return {"Device checks", fmt::format("off for {}", fmt::join(off, ", ")),
          "install clang 14 or later"};
}

SetUpItem cache() {
  const fs::path folder = fs::absolute(cache_folder());
  fs::path existing = folder;
  while (access(existing.c_str(), F_OK) != 0) existing = existing.parent_path();
  const bool is_usable = is_directory(existing) && access(existing.c_str(), W_OK) == 0;
  return {"Cache", folder,
          is_usable ? "" : "it cannot be written; name another folder in HOSTCORE_CACHE"};
}

SetUpItem pytorch() {
  if (find_program("python3").empty()) return {"PyTorch", "no python3 in PATH; it is optional"};
  // Importing it would take seconds.
  const ProcessResult found = run_process(
      {"python3", "-c", "import importlib.metadata as m; print(m.version('torch'), end='')"});
  return {"PyTorch",
          found.status == 0 ? found.output : "not installed for python3; it is optional"};
}

SetUpItem real_toolkit() {
  const std::string stand_ins = fs::weakly_canonical(cache_folder());
  const auto is_real = [&](const fs::path& path) {
    return access(path.c_str(), F_OK) == 0 && !fs::canonical(path).string().starts_with(stand_ins);
  };
  for (const std::string& prefix : Words{"/usr/local", environment("HOME")}) {
    const std::string path = prefix + "/Ascend/ascend-toolkit/latest";
    if (!is_real(path)) continue;
    return {"Vendor's toolkit", path,
            "a script that sources it by this path leaves the stand-in; have the script read "
            "ASCEND_HOME_PATH"};
  }
  if (const std::string named = environment("ASCEND_HOME_PATH"); is_real(named)) {
    return {"Vendor's toolkit", named + ", from ASCEND_HOME_PATH",
            "outside `hostcore exec`, builds and programs may take its headers and libraries"};
  }
  return {"Vendor's toolkit", "none"};
}

}  // namespace

std::vector<std::string> checks_that_are_off() {
  const auto version = version_of(kernel_compiler({}));
  if (version && version->is_clang) return {};
  return {"calls to host functions", "unsigned and double conversions", "scalar half arithmetic",
          "C maths functions",       "dtypes that a call lacks",        "saturating casts"};
}

std::vector<SetUpItem> diagnose_set_up() {
  return {compiler("Host compiler", default_compiler()),
          compiler("Kernel compiler", kernel_compiler({})),
          kernel_checks(),
          cache(),
          pytorch(),
          real_toolkit()};
}

}  // namespace hostcore::tools
