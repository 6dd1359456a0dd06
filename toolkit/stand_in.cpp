#include "toolkit/stand_in.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <cstdlib>

#include "base/environment.h"
#include "base/text.h"
#include "compiler/toolchain.h"
#include "project/build_cache.h"
#include "text/escape.h"
#include "toolkit/folder_plan.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;

// The release whose layout and behaviour the stand-in follows. Scripts compare it.
constexpr const char* kToolkitVersion = "8.3.RC1";

// The root's name. Some scripts look for set_env.sh and latest/ beside it.
const fs::path kRoot = "hostcore";

// Every name that a project may give as SOC_VERSION, besides those in the chip table.
constexpr const char* kOtherSocNames[] = {
    "Ascend910",    "Ascend910B",     "Ascend910B2C",    "Ascend910B4-1",  "Ascend910PremiumA",
    "Ascend910_93", "Ascend910_9372", "Ascend910_9381",  "Ascend910_9382", "Ascend910_9392",
    "Ascend310P1",  "Ascend310P3",    "Ascend310B1",     "Ascend310B2",    "Ascend310B3",
    "Ascend310B4",  "Ascend910_95",   "Ascend950PR_9599"};

// clang-format off
constexpr const char* kLinkNames[] = {
    "acl_op_compiler", "acl_op_executor", "acl_rt", "ascend_dump", "ascend_hal", "ascendalog",
    "ascendc_runtime", "ascendcl", "c_sec", "error_manager", "exe_graph", "ge_common_base", "graph",
    "graph_base", "hccl", "lowering", "metadef", "mmpa", "msprofiler", "nnopbase", "npu_drv_camodel",
    "opp_registry", "pem_davinci", "platform", "profapi", "register", "rt2_registry",
    "runtime_camodel", "runtime_cmodel", "slog", "tiling_api", "unified_dlog"};

// Toolkit releases spread the host API over many headers. Each of these stands for all of it.
constexpr const char* kOtherHostHeaders[] = {
    "exe_graph/runtime/compute_node_info.h", "exe_graph/runtime/continuous_vector.h",
    "exe_graph/runtime/infer_datatype_context.h", "exe_graph/runtime/infer_shape_range_context.h",
    "exe_graph/runtime/kernel_context.h", "exe_graph/runtime/runtime_tensor.h",
    "exe_graph/runtime/shape.h", "exe_graph/runtime/storage_format.h",
    "exe_graph/runtime/storage_shape.h", "exe_graph/runtime/tiling_data.h",
    "exe_graph/runtime/tiling_parse_context.h", "graph/ascend_string.h", "graph/ge_error_codes.h",
    "lib/matmul/bmm_tiling.h", "lib/matmul/matmul_tiling.h", "lib/matmul/matmul_tiling_base.h",
    "platform/platform_ascendc.h", "platform/platform_info.h", "register/op_check.h",
    "register/op_def_factory.h", "tiling/matrix/bmm_tiling.h", "tiling/matrix/matmul_tiling.h"};
// clang-format on

Words soc_names() {
  Words names(std::begin(kOtherSocNames), std::end(kOtherSocNames));
  for (const Chip& chip : known_chips()) names.push_back(chip.name);
  return names;
}

// Real folders with a link for each file, so that several trees can merge and others can add.
void link_files(FolderPlan& plan, const fs::path& inside, const fs::path& tree) {
  std::error_code absent;
  for (const auto& entry : fs::recursive_directory_iterator(tree, absent)) {
    if (!entry.is_directory() && entry.path().extension() != ".pyc")
      plan.add_link(inside / entry.path().lexically_relative(tree), entry.path());
  }
}

void add_headers(FolderPlan& plan) {
  const fs::path include = kRoot / "include";
  for (const char* header : kOtherHostHeaders) {
    plan.add_file(include / header,
                  "#pragma once\n\n#include \"hostcore/project/operator_library.h\"\n");
  }
  for (const fs::path& folder : find_installation().include_folders) {
    if (folder.filename() == "ascendc") {
      link_files(plan, include, folder);
    } else {
      link_files(plan, include / "hostcore", folder / "hostcore");
    }
  }
}

// The file that the loader takes for a library. A wheel has copies where an installation has links,
// and a process that opened two of them would have two devices.
fs::path loaded_file(const fs::path& library) {
  const fs::path versioned = library.string() + ".0";
  return exists(versioned) ? versioned : library;
}

void add_libraries(FolderPlan& plan, const fs::path& root) {
  const fs::path lib64 = kRoot / "lib64";
  const std::string acl = "libhostcore_acl.so";
  const fs::path& installed = find_installation().library_folder;
  for (const auto& entry : fs::directory_iterator(installed)) {
    const std::string name = entry.path().filename();
    if (name.starts_with("libhostcore") && name.find(".so") != std::string::npos)
      plan.add_link(lib64 / name, loaded_file(entry));
  }
  // A wheel carries its dependencies here, where the links above would not find them.
  link_files(plan, lib64, installed.parent_path().parent_path() / "hostcore.libs");

  // One -l must bring both libraries, which only a linker script can do.
  const std::string script = fmt::format(
      "/* hostcore stands in for this library. */\nINPUT(\"{0}/{1}\" \"{0}/libhostcore.so\")\n",
      (root / "lib64").string(), acl);
  for (const char* name : kLinkNames) plan.add_file(lib64 / fmt::format("lib{}.so", name), script);
  for (const char* name : {"libascendc_runtime.a", "librt2_registry.a", "libtiling_api.a"})
    plan.add_file(lib64 / name, script);
  // Programs open these by name. The loader looks in loadable/ first, and the linker never does.
  plan.add_link(lib64 / "libruntime.so", acl);
  plan.add_link(lib64 / "libopapi.so", "libhostcore_opapi.so");
  for (const char* name : {"libascendcl.so", "libnnopbase.so"})
    plan.add_link(lib64 / "loadable" / name, "../" + acl);
}

void add_aliases(FolderPlan& plan) {
  utsname machine{};
  uname(&machine);
  const std::string host = fmt::format("{}-linux", machine.machine);
  const auto alias = [&](const fs::path& path, const fs::path& target) {
    plan.add_link(kRoot / path, (kRoot / target).lexically_relative((kRoot / path).parent_path()));
  };
  for (const fs::path folder : Words{host, "runtime", "acllib", "fwkacllib", "tools"}) {
    alias(folder / "include", "include");
    alias(folder / "lib64", "lib64");
  }
  alias("lib64/stub", "lib64");
  alias("devlib", "lib64");
  alias(host + "/devlib", "lib64");
  alias(host + "/bin", "bin");
  alias(host + "/tikcpp", "tools/tikcpp");
  alias(host + "/data", "tools/data");
  alias("compiler", "tools");
  alias("toolkit/tools", "tools");
  alias("tools/bin", "bin");
  alias("tools/tikcpp/tikcfw", "include");
  alias("tools/tikicpulib/lib/include", "include");
  for (const char* folder : {"ccec_compiler", "bisheng_compiler", "profiler"})
    alias(fs::path("tools") / folder / "bin", "bin");
  alias("python/site-packages/bin", "bin");
  alias("tools/opbuild/op_build", "bin/op_build");
  alias("tools/msopgen/bin", "bin");
  alias("bin/bisheng", "bin/ccec");
  alias("bin/asc_opc", "bin/opc");
  alias("bin/setenv.bash", "set_env.sh");
  plan.add_link("set_env.sh", kRoot / "set_env.sh");
  plan.add_link("latest", kRoot);
  // With this, the folder can also stand for /usr/local/Ascend.
  plan.add_link("ascend-toolkit/latest", ".." / kRoot);
  plan.add_link("ascend-toolkit/set_env.sh", "../set_env.sh");

  const std::string version = fmt::format("Version={}\nprovider=hostcore\n", kToolkitVersion);
  for (const char* folder : {"tools", "toolkit", "runtime", "opp"})
    plan.add_file(kRoot / folder / "version.info", version);
  plan.add_file(kRoot / host / "ascend_toolkit_install.info",
                fmt::format("package_name=hostcore\nversion={}\narch={}\nos=linux\n",
                            kToolkitVersion, machine.machine));
}

void add_chip_files(FolderPlan& plan) {
  for (const std::string& name : soc_names()) {
    const Chip& chip = find_chip(name);
    plan.add_file(kRoot / "tools/simulator" / name / "lib/.keep", "");
    plan.add_file(kRoot / "tools/data/platform_config" / (name + ".ini"),
                  fmt::format("[version]\nSoC_version={}\nShort_SoC_version={}\n\n[SoCInfo]\n"
                              "ai_core_cnt={}\nvector_core_cnt={}\n\n[AICoreSpec]\nub_size={}\n",
                              name, short_soc_version(chip), chip.cube_cores, chip.vector_cores,
                              chip.ub_bytes));
  }
}

void add_torch_npu(FolderPlan& plan, const fs::path& root) {
  const fs::path package = kRoot / "python/site-packages/torch_npu";
  link_files(plan, package, templates_folder() / "torch_npu");
  plan.add_link(package / "lib/libtorch_npu.so", root / "lib64/libhostcore_acl.so");
  plan.add_link(package / "include/third_party/acl/inc", root / "include");
}

}  // namespace

fs::path templates_folder() { return find_installation().library_folder / "hostcore"; }

fs::path prepare_stand_in() {
  const std::string installation = find_installation().library_folder;
  const fs::path home = fs::absolute(cache_folder()).lexically_normal() / "toolkits" /
                        Digest().add(installation).hex().substr(24);
  const fs::path root = home / kRoot;
  if (root.native().find_first_of(":;\"\n") != std::string::npos) {
    throw InputError(root.string() + " cannot be part of a search path; set HOSTCORE_CACHE to a " +
                     "folder whose path has no colon, semicolon or double quote");
  }

  FolderPlan plan;
  std::string socs;
  for (const std::string& name : soc_names()) socs += " " + name;
  add_templates(
      plan, kRoot, templates_folder() / "files",
      {{"TOOLKIT", root}, {"QUOTED_TOOLKIT", escape_shell(root.native())}, {"SOCS", socs}});
  plan.add_link(kRoot / "bin/hostcore", fs::canonical("/proc/self/exe"));
  for (const char* program : {"msopgen", "msprof", "npu-smi", "op_build", "opc"}) {
    plan.add_file(kRoot / "bin" / program,
                  fmt::format("#!/bin/sh\nexec {} toolkit {} \"$@\"\n",
                              escape_shell((root / "bin/hostcore").native()), program));
  }
  plan.add_link(kRoot / "cmake/HostcoreKernels.cmake",
                templates_folder() / "HostcoreKernels.cmake");
  plan.add_file(kRoot / "opp/vendors/.keep", "");
  add_headers(plan);
  add_libraries(plan, root);
  add_aliases(plan);
  add_chip_files(plan);
  add_torch_npu(plan, root);
  plan.keep_up_to_date(home);
  return root;
}

const Chip* named_machine_chip() {
  if (const Chip* chip = chip_from_environment()) return chip;
  const std::string name = environment("SOC_VERSION");
  try {
    return name.empty() ? nullptr : &find_chip(name);
  } catch (const InputError& error) {
    throw InputError(fmt::format("SOC_VERSION: {}", error.what()));
  }
}

const Chip& machine_chip() {
  return named_machine_chip() != nullptr ? *named_machine_chip() : default_chip();
}

std::string soc_version(const Chip& chip) {
  const Chip& known = chip.name.starts_with("custom") ? find_chip(short_soc_version(chip)) : chip;
  if (known.arch == Arch::Ascend310P) return "Ascend310P3";
  return known.arch == Arch::Ascend310B ? "Ascend310B1" : known.name;
}

}  // namespace hostcore::tools
