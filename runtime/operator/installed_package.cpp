#include "operator/installed_package.h"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "operator/guard.h"
#include "operator/host_operator.h"
#include "operator/text.h"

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

int likeness(const Chip* built_for) {
  if (built_for == nullptr) return 0;
  return built_for->name == tiling_chip().name ? 3 : built_for->arch == tiling_chip().arch ? 2 : 1;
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

std::vector<fs::path> installed_packages() {
  std::vector<fs::path> packages;
  const auto add_vendors = [&](const fs::path& root) {
    std::error_code absent;
    for (const auto& vendor : fs::directory_iterator(root / "vendors", absent))
      packages.push_back(vendor.path());
  };
  const char* custom = std::getenv("ASCEND_CUSTOM_OPP_PATH");
  std::istringstream entries(custom != nullptr ? custom : "");
  for (std::string entry; std::getline(entries, entry, ':');) {
    packages.emplace_back(entry);
    add_vendors(entry);
  }
  if (const char* root = std::getenv("ASCEND_OPP_PATH")) add_vendors(root);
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

PackagedKernels find_kernels(const fs::path& package, const std::string& type) {
  PackagedKernels best;
  const auto is_json = [](const fs::path& file) { return file.extension() == ".json"; };
  for (const fs::path& file : files_under(package / "op_impl", is_json)) {
    const Json json = Json::parse(std::ifstream(file), nullptr, false);
    if (!json.contains("hostcore") || json["hostcore"].value("type", "") != type) continue;
    const Json& own = json["hostcore"];
    if (own.value("version", 0) != kVersion)
      refuse(file.string(), " is from another release of hostcore; build the package again");
    const Chip* chip = &find_chip(own.at("chip").get<std::string>());
    const std::string sources = own.at("sources");
    if (best.chip != nullptr && sources != best.sources) continue;
    if (likeness(chip) > likeness(best.chip)) best = {chip, {}, sources};
    if (chip != best.chip) continue;
    for (const auto& kernel : own.at("kernels").items())
      best.libraries.try_emplace(kernel.key(),
                                 file.parent_path() / kernel.value().get<std::string>());
  }
  return best;
}

}  // namespace hostcore::project
