#include "operator/installed_package.h"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/environment.h"
#include "base/message.h"
#include "base/text.h"
#include "hostcore/input_error.h"
#include "operator/aclnn_form.h"
#include "operator/guard.h"
#include "operator/host_operator.h"

namespace hostcore::project {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr int kVersion = 1;

// Newest first, since an installer may leave an older package's files behind.
template <class Wanted>
std::vector<fs::path> files_under(const fs::path& folder, const Wanted& is_wanted) {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const auto& entry : fs::recursive_directory_iterator(
           folder, fs::directory_options::skip_permission_denied, ignored)) {
    if (is_wanted(entry.path()) && entry.is_regular_file(ignored)) files.push_back(entry.path());
  }
  std::ranges::sort(files, std::greater(),
                    [&](auto& file) { return last_write_time(file, ignored); });
  return files;
}

// Among chips that are equally unlike the one in use, the first in the table counts for most.
auto likeness(const Chip* built_for) {
  const Chip& wanted = tiling_chip();
  const auto place = std::ranges::find(known_chips(), built_for->arch, &Chip::arch);
  return std::tuple(built_for->name == wanted.name, built_for->arch == wanted.arch,
                    known_chips().end() - place);
}

// What opc wrote about each of its builds, newest first.
std::vector<std::pair<fs::path, Json>> kernel_records(const fs::path& package) {
  std::vector<std::pair<fs::path, Json>> records;
  const auto is_json = [](const fs::path& file) { return file.extension() == ".json"; };
  for (const fs::path& file : files_under(package / "op_impl", is_json)) {
    const Json json = Json::parse(std::ifstream(file), nullptr, false);
    if (json.contains("hostcore")) records.emplace_back(file, json["hostcore"]);
  }
  return records;
}

}  // namespace

std::string describe_kernels(const std::string& type, const PackagedKernels& kernels) {
  Json libraries = Json::object();
  for (const auto& [variant, file] : kernels.libraries) libraries[variant] = file.string();
  const Json own{{"version", kVersion},
                 {"type", type},
                 {"chip", kernels.chip->name},
                 {"sources", kernels.sources},
                 {"kernels", libraries}};
  return Json{{"hostcore", own}}.dump(2) + "\n";
}

const fs::path& PackagedKernels::library_for(const Combination& combination,
                                             std::uint64_t key) const {
  for (const auto variant : {std::optional(key), std::optional<std::uint64_t>()}) {
    const auto found = libraries.find(kernel_file_name(combination, variant));
    if (found != libraries.end()) return found->second;
  }
  reject(
      "the package has no kernel for {} with tiling key {}; the option --tiling_key of opc adds a "
      "key",
      listed(combination.types, [](ge::DataType type) { return name_of(type); }), key);
}

std::vector<fs::path> installed_packages() {
  std::vector<fs::path> packages;
  const auto add_vendors = [&](const fs::path& root) {
    std::error_code absent;
    for (const auto& vendor : fs::directory_iterator(root / "vendors", absent))
      packages.push_back(vendor.path());
  };
  const std::string custom = environment("ASCEND_CUSTOM_OPP_PATH");
  for (const std::string_view entry : split(custom, ':')) {
    packages.emplace_back(entry);
    add_vendors(entry);
  }
  if (const std::string root = environment("ASCEND_OPP_PATH"); !root.empty()) add_vendors(root);
  return packages;
}

std::vector<std::string> operators_in(const fs::path& library) {
  const auto package =
      reinterpret_cast<Package* (*)()>(load_symbol(absolute(library), "hostcore_package"));
  std::vector<std::string> types;
  run_guarded("the OpDef's constructor", [&] {
    for (const auto define : package()->definitions) types.push_back(define().type);
  });
  return types;
}

std::optional<fs::path> find_tiling_library(const fs::path& folder, const std::string& type) {
  const auto is_for_tiling = [](const fs::path& file) {
    const std::string name = file.filename();
    return name.ends_with(".so") &&
           (name.find("tiling") != name.npos || name.find("opmaster") != name.npos);
  };
  for (const fs::path& library : files_under(folder, is_for_tiling)) {
    try {
      if (std::ranges::count(operators_in(library), type) != 0) return absolute(library);
    } catch (const InputError&) {
      // It is some other library, or one that the vendor's toolkit built.
    }
  }
  return std::nullopt;
}

fs::path tiling_library_of(const fs::path& package, const std::string& type) {
  const auto library = find_tiling_library(package / "op_impl", type);
  if (!library) reject("{} has no tiling library with the OpDef of {}", package.string(), type);
  return *library;
}

std::set<std::string> packaged_operators(const fs::path& package) {
  std::set<std::string> types;
  for (const auto& [file, own] : kernel_records(package)) types.insert(own.value("type", ""));
  return types;
}

PackagedKernels find_kernels(const fs::path& package, const std::string& type) {
  PackagedKernels best;
  for (const auto& [file, own] : kernel_records(package)) {
    if (own.value("type", "") != type) continue;
    if (own.value("version", 0) != kVersion)
      reject("{} is from another release of hostcore; build the package again", file.string());
    const Chip* chip = &find_chip(own.at("chip").get<std::string>());
    const std::string sources = own.at("sources");
    // Other sources than the newest are an earlier package's, or else another chip's own.
    const bool is_asked_for = chip_from_environment() != nullptr &&
                              chip->arch == tiling_chip().arch && best.chip != nullptr &&
                              best.chip->arch != chip->arch;
    if (best.chip != nullptr && sources != best.sources && !is_asked_for) continue;
    if (best.chip == nullptr || likeness(chip) > likeness(best.chip)) best = {chip, {}, sources};
    if (chip != best.chip) continue;
    for (const auto& kernel : own.at("kernels").items())
      best.libraries.try_emplace(kernel.key(),
                                 file.parent_path() / kernel.value().get<std::string>());
  }
  return best;
}

}  // namespace hostcore::project
