#include "compiler/vendor_flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

namespace hostcore::tools {
namespace {

struct Architecture {
  std::string_view name;
  Arch arch;
};

constexpr Architecture kArchitectures[] = {
    {"dav-c220", Arch::A2},         {"dav-2201", Arch::A2},         {"dav-m200", Arch::Ascend310P},
    {"dav-2002", Arch::Ascend310P}, {"dav-m300", Arch::Ascend310B}, {"dav-3002", Arch::Ascend310B},
    {"dav-c100", Arch::Ascend910A}, {"dav-1001", Arch::Ascend910A}, {"dav-c310", Arch::Ascend950},
    {"dav-3510", Arch::Ascend950},  {"dav-3101", Arch::Ascend950}};

// These shape the device's machine code or its packaging, and leave every result as it is.
constexpr std::string_view kWithoutEffect[] = {"--cce-fatobj-link",
                                               "--cce-aicore-only",
                                               "--cce-aicore-lang",
                                               "--cce-aicore-input-parameter-size",
                                               "--cce-disable-kernel-global-attr-check",
                                               "--cce-enable-print",
                                               "--cce-enable-sanitizer",
                                               "--cce-long-call",
                                               "--cce-mask-opt",
                                               "--cce-pto-enable",
                                               "--cce-res-usage"};

// The device's compiler is a clang, and g++ would refuse these. None changes the program.
constexpr std::string_view kOnlyForClang[] = {"-Qunused-arguments",      "-fcolor-diagnostics",
                                              "-fno-color-diagnostics",  "-ferror-limit",
                                              "-fmacro-backtrace-limit", "--gcc-toolchain"};

void refuse_unknown(const Toolchain& toolchain, const std::string& flag) {
  if (toolchain.is_lenient) return;
  throw InputError(fmt::format(
      "hostcore does not know the device compiler's {}, which could change results; leave it out, "
      "or have it ignored by giving --lenient first",
      flag));
}

// A chip that was named already stays, if it has that architecture.
void choose_architecture(Toolchain& toolchain, const std::string& value) {
  std::string_view name = value;
  if (name.ends_with("-vec")) toolchain.default_type = KernelType::VectorOnly;
  if (name.ends_with("-cube")) toolchain.default_type = KernelType::CubeOnly;
  if (name.ends_with("-vec") || name.ends_with("-cube")) name = name.substr(0, name.rfind('-'));
  const auto* found = std::ranges::find(kArchitectures, name, &Architecture::name);
  if (found == std::end(kArchitectures)) {
    throw InputError(fmt::format(
        "unknown architecture {}; hostcore has dav-c220 (dav-2201), dav-m200, dav-m300, dav-c100 "
        "and dav-c310 (dav-3510)",
        value));
  }
  if (toolchain.chip->arch != found->arch)
    toolchain.chip = &*std::ranges::find(known_chips(), found->arch, &Chip::arch);
}

// Options for the device's code generator set stack sizes, scheduling and the like. Only those
// about floating point could change a result.
void check_code_generator_option(const Toolchain& toolchain, const std::string& option) {
  if (option.find("cce-aicore-fp-ceiling") != std::string::npos) return;
  for (const char* word : {"-fp", "math", "fma", "ftz", "denorm", "satur", "round"}) {
    if (option.find(word) != std::string::npos) refuse_unknown(toolchain, "-mllvm " + option);
  }
}

}  // namespace

bool take_vendor_flag(Toolchain& toolchain, const std::string& flag) {
  const std::string name = flag.substr(0, flag.find('='));
  const std::string value = flag.substr(std::min(flag.size(), name.size() + 1));
  if (name == "--cce-aicore-arch" || name == "--npu-arch") {
    choose_architecture(toolchain, value);
  } else if (name == "--cce-soc-version" || name == "--npu-soc") {
    toolchain.chip = &find_chip(value);
  } else if (name == "--cce-soc-core-type") {
    if (value == "VecCore") toolchain.default_type = KernelType::VectorOnly;
    if (value == "CubeCore") toolchain.default_type = KernelType::CubeOnly;
  } else if (name == "--cce-auto-sync") {
    toolchain.auto_sync = value != "off" && value != "false";
    if (toolchain.auto_sync && !value.empty() && value != "on" && value != "true")
      throw InputError(fmt::format("--cce-auto-sync is on or off, not {}", value));
  } else if (name == "--run-mode") {
    toolchain.cpu_debug = value == "cpu";
  } else if (name == "-mllvm") {
    check_code_generator_option(toolchain, value);
  } else if (!name.starts_with("--cce-") && !name.starts_with("--npu-") &&
             !name.starts_with("--asc-")) {
    return std::ranges::count(kOnlyForClang, name) != 0;
  } else if (std::ranges::count(kWithoutEffect, name) == 0) {
    refuse_unknown(toolchain, flag);
  }
  return true;
}

void add_kernel_flags(Toolchain& toolchain, const Words& flags) {
  for (std::size_t i = 0; i < flags.size(); ++i) {
    std::string flag = flags[i];
    if (flag == "-mllvm" && i + 1 < flags.size()) flag += "=" + flags[++i];
    if (flag == "--lenient") {
      toolchain.is_lenient = true;
    } else if (!take_vendor_flag(toolchain, flag)) {
      toolchain.flags.push_back(flag);
    }
  }
}

}  // namespace hostcore::tools
