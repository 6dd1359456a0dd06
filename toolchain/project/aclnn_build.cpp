#include "project/aclnn_build.h"

#include <fmt/format.h>

#include <unistd.h>

#include <algorithm>

#include "base/message.h"
#include "compiler/toolchain.h"
#include "hostcore/input_error.h"
#include "operator/aclnn_form.h"
#include "project/aclnn_source.h"
#include "project/kernel_build.h"
#include "project/project_folder.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostVariants = 4096;

// By name in the operator's folder, the library in the cache.
using Libraries = std::map<std::string, fs::path>;

std::vector<KernelVariant> list_variants(const project::HostOperator& op,
                                         const KernelBuilder& builder, const AclnnBuild& request) {
  std::vector<KernelVariant> variants;
  for (const project::Combination& combination : op.combinations(*request.chip)) {
    if (!request.types.empty() && !combination.types.empty() &&
        std::ranges::count(request.types, project::dtype_of(combination.types[0])) == 0) {
      continue;
    }
    KernelVariant variant{.chip = request.chip,
                          .combination = combination,
                          .macros = request.macros,
                          .flags = request.flags};
    std::set<std::uint64_t> keys{0};
    if (builder.is_keyed()) {
      keys = builder.keys(variant);
      keys.insert(request.keys.begin(), request.keys.end());
    }
    for (const std::uint64_t key : keys) {
      variant.key = key;
      variants.push_back(variant);
    }
    if (variants.size() > kMostVariants)
      reject("{} has over {} kernel variants; narrow them with --dtype", op.definition().type,
             kMostVariants);
  }
  if (variants.empty()) reject("{} allows none of the dtypes given", op.definition().type);
  return variants;
}

}  // namespace

// Not every pairing of a dtype with a key is meant to compile, so a keyed kernel need only have one
// for each combination of dtypes.
Libraries build_kernels(const project::HostOperator& op, const KernelBuilder& builder,
                        const AclnnBuild& request, const Progress& progress) {
  const std::vector<KernelVariant> variants = list_variants(op, builder, request);
  std::map<std::string, std::size_t> first_with_recipe;
  std::vector<std::size_t> twin;
  for (const KernelVariant& variant : variants)
    twin.push_back(
        first_with_recipe.try_emplace(builder.recipe(variant), twin.size()).first->second);

  Paths built(variants.size());
  Words failures(variants.size());
  run_jobs(variants.size(), [&](std::size_t i) {
    try {
      if (twin[i] == i) built[i] = builder.build_as_planned(variants[i], progress);
    } catch (const InputError& error) {
      failures[i] = error.what();
    }
  });

  for (std::size_t i = 0; i < variants.size(); ++i) {
    if (twin[i] == i && built[i].empty() && failures[i].empty())
      return build_kernels(op, builder.keyed(), request, progress);
  }

  Libraries libraries;
  std::set<std::string> served;
  for (std::size_t i = 0; i < variants.size(); ++i) {
    if (built[twin[i]].empty()) continue;
    served.insert(variants[i].combination.code());
    const auto key = builder.is_keyed() ? std::optional(variants[i].key) : std::nullopt;
    libraries[project::kernel_file_name(variants[i].combination, key)] = built[twin[i]];
  }
  for (std::size_t i = 0; i < variants.size(); ++i) {
    const std::string& failure = failures[twin[i]];
    if (!served.contains(variants[i].combination.code())) throw InputError(failure);
    if (!failure.empty() && twin[i] == i && progress)
      progress("warning: a variant is left out: " + failure);
  }
  return libraries;
}

namespace {

// A program that has the old file mapped keeps running.
void replace_file(const fs::path& file, const std::string& bytes) {
  create_directories(file.parent_path());
  if (file.extension() == ".h" && exists(file) && read_build_file(file) == bytes) return;
  const fs::path partial = fmt::format("{}.{}.partial", file.string(), getpid());
  write_build_file(partial, bytes);
  if (file.extension() == ".so") permissions(partial, fs::perms(0111), fs::perm_options::add);
  rename(partial, file);
}

void replace_kernels(const fs::path& folder, const Libraries& libraries) {
  for (const auto& [name, library] : libraries)
    replace_file(folder / name, read_build_file(library));
  for (const auto& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.starts_with("kernel-") && name.ends_with(".so") && !libraries.contains(name))
      remove(entry);
  }
}

std::string build_entry_points(const std::string& name, const std::string& definitions) {
  const ScratchFolder scratch;
  write_build_file(scratch / "aclnn.cpp",
                   "#include <hostcore/project/aclnn_entry.h>\n" + definitions);
  try {
    run_build_step("building the aclnn entry points",
                   host_compile_command() +
                       Words{"-shared", "-Wl,-z,defs", "-Wl,-soname," + name, scratch / "aclnn.cpp",
                             "-o", scratch / name} +
                       link_flags());
  } catch (const CompileError& error) {
    reject("{}:\n{}", error.what(), error.output);
  }
  return read_build_file(scratch / name);
}

}  // namespace

Paths build_aclnn(const AclnnBuild& request, const Progress& progress) {
  const bool is_plain_name =
      !request.name.empty() && std::ranges::all_of(request.name, [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
      });
  if (!is_plain_name)
    reject("a library's name has letters, digits, _ and -, unlike '{}'", request.name);

  const ProjectFolder folder(request.project, request.flags);
  std::map<std::string, Libraries> operators;
  std::string declarations;
  std::string definitions;
  std::set<fs::path> read;
  for (const std::string& name : folder.operators()) {
    // A repository may have operators for other chips only.
    if (folder.operators().size() > 1 && &folder.chip_with(name, *request.chip) != request.chip) {
      if (progress)
        progress(
            fmt::format("warning: {} is left out: it is not for {}", name, request.chip->name));
      continue;
    }
    const SourceSet host_sources = folder.host_sources(name, *request.chip);
    const fs::path host = build_host(name, host_sources, request.macros, request.flags, progress);
    const project::HostOperator op(host, name);
    const std::string& type = op.definition().type;
    const KernelBuilder builder(
        op, folder.kernel_sources(type, op.setting(*request.chip, "opFile.value"), *request.chip));
    operators[type] = build_kernels(op, builder, request, progress);
    operators[type]["host.so"] = host;
    declarations += aclnn_declarations(op);
    definitions += aclnn_definitions(op, request.name + ".kernels/" + type, *request.chip);
    for (const auto& [file, built] : operators[type]) {
      for (const fs::path& input : inputs_of(built)) read.insert(input);
    }
  }
  const std::string library = "lib" + request.name + ".so";
  const std::string entry_points = build_entry_points(library, definitions);

  // One header of a known name holds every declaration, so that a build system can depend on it.
  const std::string notice = "/* Generated by hostcore build. */\n";
  const std::string api = request.name + "_api.h";
  replace_file(request.output / "include" / api, notice + aclnn_header(declarations));
  for (const auto& [type, libraries] : operators) {
    for (const std::string& header : aclnn_header_names(type))
      replace_file(request.output / "include" / header,
                   fmt::format("{}#include \"{}\"\n", notice, api));
    const fs::path kernels = request.output / "lib" / (request.name + ".kernels") / type;
    replace_kernels(kernels, libraries);
    replace_file(kernels / project::kBuildRecord,
                 fmt::format("{}{}\"}}\n", R"({"version": 1, "chip": ")", request.chip->name));
  }
  replace_file(request.output / "lib" / library, entry_points);
  return {read.begin(), read.end()};
}

}  // namespace hostcore::tools
