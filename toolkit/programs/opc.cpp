// opc builds an operator's kernel for a package. A project's scripts call it as
//
//   opc SOURCES/Type.py --input_param=P.json --soc_version=SOC --output=FOLDER
//
// and the npu_op_* functions, for every operator at once, as
//
//   opc SOURCES --host_library=FILE --compile_options=FILE --soc_version=UNITS --output=FOLDER
//       [--kernel=TYPE,UNITS,PATH]...

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "operator/installed_package.h"
#include "project/identifiers.h"
#include "project/kernel_build.h"
#include "project/project_folder.h"
#include "toolkit/folder_plan.h"
#include "toolkit/programs/kernel_package.h"
#include "toolkit/programs/program_options.h"
#include "toolkit/programs/programs.h"
#include "toolkit/stand_in.h"
#include "toolkit/vendor_names.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using project::HostOperator;

// The others say how the device's binary is chosen, packed and debugged, and change no result.
const Words kOptions = {"--compile_options",
                        "--host_library",
                        "--input_param",
                        "--kernel",
                        "--output",
                        "--soc_version",
                        "--tiling_key",
                        "--core_type",
                        "--debug_dir",
                        "--deterministic",
                        "--dynamic_param_mode",
                        "--impl_mode",
                        "--log",
                        "--main_func",
                        "--op_debug_config",
                        "--op_debug_level",
                        "--op_mode",
                        "--op_relocatable_kernel_binary",
                        "--optional_input_mode",
                        "--optional_output_mode",
                        "--simplified_key_mode"};

void tell(std::string_view step) { fmt::print(stderr, "hostcore opc: {}\n", step); }

// `place` is the kernel's file, or a folder that holds one named after the operator.
SourceSet kernel_sources(const HostOperator& op, const AclnnBuild& request, const fs::path& base,
                         const fs::path& place) {
  const std::string& type = op.definition().type;
  const std::string stem = op.setting(*request.chip, "opFile.value");
  Paths files;
  for (const auto& entry : fs::recursive_directory_iterator(base)) {
    const std::string suffix = entry.path().extension();
    if (suffix == ".h" || suffix == ".hpp" || suffix == ".cpp" || suffix == ".asc")
      files.push_back(entry.path());
  }
  // The nearest comes first.
  std::ranges::sort(files, {},
                    [](const fs::path& file) { return std::pair(file.native().size(), file); });
  const auto named = std::ranges::find_if(files, [&](const fs::path& file) {
    return !file.extension().native().starts_with(".h") &&
           !file.lexically_relative(place).native().starts_with("..") &&
           is_named_after(file.stem().native(), stem.empty() ? type : stem);
  });
  if (!is_regular_file(place) && named == files.end()) {
    throw InputError(fmt::format("opc: {} has no {}.cpp, the kernel of {}", place.string(),
                                 stem.empty() ? snake_case(type) : stem, type));
  }
  const fs::path kernel = is_regular_file(place) ? place : *named;
  Paths folders{kernel.parent_path(), base};
  for (const std::string& flag : request.flags) {
    if (flag.starts_with("-I")) folders.emplace_back(flag.substr(2));
  }
  return {{kernel}, folders, HeaderSearch(base, files, *request.chip, true)};
}

// Writes <stem>.json, <stem>.o, and <stem>_N.o for any further library.
void write_kernels(const HostOperator& op, const AclnnBuild& request, SourceSet sources,
                   const fs::path& stem) {
  const KernelBuilder builder(op, std::move(sources));
  const std::string name = stem.filename();
  FolderPlan plan;
  Digest digest;
  for (const auto& [file, source] : builder.sources().texts()) digest.add(source);
  project::PackagedKernels packaged{.chip = request.chip, .sources = digest.hex()};
  std::map<fs::path, std::string> copies;
  for (const auto& [variant, library] : build_kernels(op, builder, request, tell)) {
    const auto [copy, is_new] = copies.try_emplace(
        library, copies.empty() ? name + ".o" : fmt::format("{}_{}.o", name, copies.size()));
    if (is_new) plan.add_file(copy->second, read_build_file(library));
    packaged.libraries[variant] = copy->second;
  }
  plan.add_file(name + ".json", describe_kernels(op.definition().type, packaged));
  plan.write(stem.parent_path());
}

Words units_among(const Words& units, const HostOperator& op) {
  Words kept;
  std::ranges::copy_if(units, std::back_inserter(kept),
                       [&](auto& unit) { return is_built_for(op, unit); });
  return kept;
}

// Most users test on one of a package's units. So a kernel that hostcore cannot build for another
// stops only the programs that run as that one.
template <class Build>
bool try_for_unit(const HostOperator& op, const Chip& chip, const Words& units,
                  const Build& build) {
  try {
    build();
    return true;
  } catch (const InputError& error) {
    if (units.empty() || compute_unit(choose_chip(units)) == compute_unit(chip)) throw;
    tell(fmt::format("warning: the package will lack {} for {}: {}", op.definition().type,
                     compute_unit(chip), error.what()));
    return false;
  }
}

// What the options --kernel say, or else the whole folder.
fs::path kernel_place(const ProgramOptions& options, const fs::path& base, const std::string& type,
                      const std::string& unit) {
  fs::path place = base;
  for (const std::string& kernel : options.all("--kernel")) {
    const std::size_t first = kernel.find(',');
    const std::size_t second = kernel.find(',', first + 1);
    const Words only = split_at(lower_case(kernel.substr(first + 1, second - first - 1)), " ");
    const fs::path path = (base / kernel.substr(second + 1)).lexically_normal();
    const bool is_own = kernel.starts_with(type + ",") ||
                        (kernel.starts_with("ALL,") && is_named_after(path.stem().native(), type));
    if (is_own && (only.empty() || std::ranges::count(only, unit) != 0)) place = path;
  }
  return place;
}

void build_every_operator(const ProgramOptions& options, const fs::path& base) {
  const fs::path library = fs::absolute(options.required("--host_library"));
  const fs::path output = options.required("--output");
  create_directories(output);
  for (const std::string& type : project::operators_in(library)) {
    const HostOperator op(library, type);
    const Words units = units_among(split_at(options.required("--soc_version"), ",;"), op);
    if (units.empty()) {
      tell(fmt::format("skipping {}, which has no AddConfig for {}", type,
                       options.value("--soc_version")));
    }
    for (const std::string& name : units) {
      AclnnBuild request{.chip = &choose_chip({name})};
      request.flags = read_kernel_flags(options.value("--compile_options"), type, *request.chip);
      const std::string unit = compute_unit(*request.chip);
      try_for_unit(op, *request.chip, units, [&] {
        write_kernels(op, request,
                      kernel_sources(op, request, base, kernel_place(options, base, type, unit)),
                      output / unit / snake_case(type) / type);
      });
    }
  }
}

// The folder that op_build wrote for this operator. It lies in the same build tree as `inside`.
std::optional<fs::path> find_generated_folder(const fs::path& inside, const std::string& type) {
  const auto is_it = [&](const fs::path& folder) {
    std::error_code ignored;
    return exists(folder / kHostLibraryCopy, ignored) &&
           std::ranges::count(project::operators_in(folder / kHostLibraryCopy), type) != 0;
  };
  for (fs::path above = inside; above != above.root_path(); above = above.parent_path()) {
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(above, ignored)) {
      // The last two hold operators whose aclnn layer the project writes itself.
      for (const fs::path& folder : {entry.path(), entry.path() / "inner", entry.path() / "exc"}) {
        if (is_it(folder)) return folder;
      }
    }
    if (exists(above / "CMakeCache.txt", ignored)) break;
  }
  return std::nullopt;
}

fs::path outermost(const fs::path& generated) {
  const bool is_nested = generated.filename() == "inner" || generated.filename() == "exc";
  return is_nested ? generated.parent_path() : generated;
}

// op_build's library is as old as the last CMake run, so a tiling library built since comes first.
fs::path find_host_library(const std::optional<fs::path>& generated, const std::string& type) {
  if (generated) {
    const fs::path loaded = *generated / kHostLibraryCopy;
    const auto built = project::find_tiling_library(outermost(*generated).parent_path(), type);
    return built && last_write_time(*built) > last_write_time(loaded) ? *built : loaded;
  }
  for (const fs::path& package : project::installed_packages()) {
    if (const auto installed = project::find_tiling_library(package / "op_impl", type))
      return *installed;
  }
  throw InputError("opc: no built op_host defines " + type +
                   "; run op_build, or install its package");
}

// The units that the project builds for, as far as its CMake cache says.
Words configured_units(const fs::path& build) {
  if (!exists(build / "CMakeCache.txt")) return {};
  for (const std::string& line : split_at(read_build_file(build / "CMakeCache.txt"), "\r\n")) {
    if (line.starts_with("ASCEND_COMPUTE_UNIT:"))
      return split_at(line.substr(line.find('=') + 1), ";");
  }
  return {};
}

// A dynamic input is a list of tensors, and an absent one is null.
std::vector<DType> first_input_type(const Json& call) {
  const Json inputs = call.value("inputs", Json::array());
  Json first = inputs.empty() ? Json() : inputs[0];
  if (first.is_array()) first = first.empty() ? Json() : Json(first[0]);
  if (!first.contains("dtype")) return {};
  return {project::dtype_of(parse_vendor_type(first["dtype"]))};
}

void build_listed_calls(const ProgramOptions& options, const fs::path& base) {
  const fs::path output = fs::absolute(options.required("--output")).lexically_normal();
  const Json parameters = Json::parse(read_build_file(options.required("--input_param")));
  const std::string type = parameters.at("op_type");
  auto generated = find_generated_folder(output, type);
  if (!generated) generated = find_generated_folder(base, type);
  const HostOperator op(find_host_library(generated, type), type);

  AclnnBuild request{.chip = &choose_chip({options.required("--soc_version")})};
  Words units;
  if (generated) {
    const fs::path settings = outermost(*generated);
    units = units_among(configured_units(settings.parent_path()), op);
    request.flags = read_kernel_flags(settings / "custom_compile_options.ini", type, *request.chip);
  }
  for (const std::string& key : split_at(options.value("--tiling_key"), ",;"))
    request.keys.push_back(std::strtoull(key.c_str(), nullptr, 10));

  // Some projects' scripts leave the sources where they are, and name the kernel's file in this.
  const fs::path named = environment("BUILD_KERNEL_SRC");
  const fs::path place = is_regular_file(named) ? absolute(named).lexically_normal() : base;
  const fs::path folder = place == base ? base : place.parent_path();

  for (const Json& call : parameters.at("op_list")) {
    const std::string name = fs::path(call.at("bin_filename").get<std::string>()).filename();
    request.types = first_input_type(call);
    const auto build = [&] {
      write_kernels(op, request, kernel_sources(op, request, folder, place), output / name);
    };
    if (try_for_unit(op, *request.chip, units, build)) continue;
    FolderPlan plan;
    plan.add_file(name + ".o", "");
    plan.add_file(name + ".json", "{}\n");
    plan.write(output);
  }
}

}  // namespace

int run_opc(const Words& words) {
  const ProgramOptions options("opc", words, kOptions);
  if (options.operands().size() != 1) throw InputError("opc takes one operator's .py file");
  const fs::path operand = fs::absolute(options.operands()[0]).lexically_normal();
  if (is_directory(operand)) {
    build_every_operator(options, operand);
    return 0;
  }
  try {
    build_listed_calls(options, operand.parent_path());
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("opc: {}: {}", options.value("--input_param"), error.what()));
  }
  return 0;
}

}  // namespace hostcore::tools
