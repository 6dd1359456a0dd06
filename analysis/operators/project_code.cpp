#include "operators/project_code.h"

#include <mutex>
#include <nlohmann/json.hpp>

#include "base/message.h"
#include "operator/aclnn_form.h"
#include "operator/installed_package.h"
#include "project/build_switches.h"
#include "project/project_folder.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;
using project::HostOperator;
using project::KernelExport;

void refuse_several(const std::string& name, const std::vector<std::string>& operators) {
  if (operators.size() <= 1) return;
  reject("{} has several operators; name one, as in {}:{}. It has {}", name, name, operators[0],
         listed(operators));
}

// Takes from `macros` those that the sources define as constants.
Macros take_constants(Macros& macros, const SourceSet& sources, CodeSide side) {
  Macros constants;
  for (const auto& [name, value] : macros) {
    if (find_constant(sources, side, name).is_defined) constants.emplace(name, value);
  }
  for (const auto& constant : constants) macros.erase(constant.first);
  return constants;
}

class SourceCode : public ProjectCode {
 public:
  SourceCode(ProjectFolder folder, Progress progress, BuildOptions build)
      : folder_(std::move(folder)), progress_(std::move(progress)), build_(std::move(build)) {}

  const Chip& chip(const Chip* wanted) const override {
    return chip_in_use({.chip = wanted != nullptr ? wanted : build_.chip});
  }

  const HostOperator& host(const Macros& given, const Chip& chip) const override {
    // Only the kernel's lines are measured.
    Macros macros = given;
    macros.erase(kCoverageMacro);
    const SourceSet& sources = host_sources(chip);
    const std::lock_guard lock(mutex_);
    const std::pair key(chip.arch, macro_flags(sources, macros));
    if (const auto found = hosts_.find(key); found != hosts_.end()) return found->second;
    const std::string& op = folder_.operators()[0];
    const SourceSet edited = with_constants(sources, CodeSide::Host, chip,
                                            take_constants(macros, sources, CodeSide::Host));
    return hosts_.try_emplace(key, build_host(op, edited, macros, build_.flags, progress_), op)
        .first->second;
  }

  const HostOperator& first_host() const override {
    return host(build_.macros, folder_.chip_with(folder_.operators()[0], chip(nullptr)));
  }

  bool mentions(const std::string& macro, const HostOperator& host,
                const Chip& chip) const override {
    return host_sources(chip).mentions(macro) || builder_for(host, chip).sources().mentions(macro);
  }

  ConstantUse constant(const std::string& name, const Chip& chip) const override {
    const ConstantUse use = find_constant(host_sources(chip), CodeSide::Host, name);
    if (use.is_defined) return use;
    return find_constant(builder_for(first_host(), chip).sources(), CodeSide::Kernel, name);
  }

  const KernelExport& kernel(const HostOperator& host,
                             const KernelVariant& variant) const override {
    const std::tuple key(variant.chip->name, variant.chip->arch, variant.combination.code(),
                         variant.key, variant.macros, variant.saved_layout);
    {
      const std::lock_guard lock(mutex_);
      if (const auto found = kernels_.find(key); found != kernels_.end()) return *found->second;
    }
    const auto [builder, settled] = prepare(host, variant);
    const auto& kernel = project::load_kernel(builder.build(settled, progress_));
    const std::lock_guard lock(mutex_);
    return *(kernels_[key] = &kernel);
  }

  SearchHints hints(const HostOperator& host, const KernelVariant& variant) const override {
    SearchHints hints = read_hints(host.definition(), &host_sources(*variant.chip));
    const auto [builder, settled] = prepare(host, variant);
    hints.keys = builder.keys(settled);
    // That is the answer for a kernel that names no key.
    if (hints.keys == std::set<std::uint64_t>{0}) hints.keys.clear();
    return hints;
  }

 private:
  const SourceSet& host_sources(const Chip& chip) const {
    const std::lock_guard lock(mutex_);
    if (const auto found = host_sources_.find(chip.arch); found != host_sources_.end())
      return found->second;
    return host_sources_.emplace(chip.arch, folder_.host_sources(folder_.operators()[0], chip))
        .first->second;
  }

  const KernelBuilder& builder_for(const HostOperator& host, const Chip& chip) const {
    const std::lock_guard lock(mutex_);
    const std::pair key(&host, host.setting(chip, "opFile.value"));
    if (const auto found = builders_.find(key); found != builders_.end()) return found->second;
    return builders_
        .try_emplace(key, host, folder_.kernel_sources(host.definition().type, key.second, chip))
        .first->second;
  }

  // The variant with the build's flags, and with its constants put into the sources.
  std::pair<KernelBuilder, KernelVariant> prepare(const HostOperator& host,
                                                  KernelVariant variant) const {
    const Chip& chip = *variant.chip;
    const SourceSet& sources = builder_for(host, chip).sources();
    const Macros constants = take_constants(variant.macros, sources, CodeSide::Kernel);
    // A variable of the tiling function is no macro, though the kernel may use its name.
    std::erase_if(variant.macros, [&](const auto& macro) {
      return !sources.mentions("def " + macro.first) &&
             find_constant(host_sources(chip), CodeSide::Host, macro.first).is_defined;
    });
    variant.flags = build_.flags;
    return {KernelBuilder(host, with_constants(sources, CodeSide::Kernel, chip, constants)),
            variant};
  }

  const ProjectFolder folder_;
  const Progress progress_;
  const BuildOptions build_;
  mutable std::mutex mutex_;
  mutable std::map<Arch, SourceSet> host_sources_;
  mutable std::map<std::pair<Arch, Words>, HostOperator> hosts_;
  mutable std::map<std::pair<const HostOperator*, std::string>, KernelBuilder> builders_;
  mutable std::map<std::tuple<std::string, Arch, std::string, std::uint64_t, Macros,
                              const detail::TilingLayout*>,
                   const KernelExport*>
      kernels_;
};

// One operator of the output of `hostcore build`, or of an installed package.
class BuiltCode : public ProjectCode {
 public:
  explicit BuiltCode(const fs::path& folder)
      : folder_(folder), chip_(chip_of(folder)), host_(folder / "host.so", folder.filename()) {}

  BuiltCode(const fs::path& package, const std::string& type)
      : packaged_(project::find_kernels(package, type)),
        chip_(*packaged_.chip),
        host_(project::tiling_library_of(package, type), type) {}

  const Chip& chip(const Chip* wanted) const override {
    if (wanted == nullptr) wanted = chip_from_environment();
    if (wanted != nullptr && wanted->arch != chip_.arch)
      reject("{} was built for {}, not {}", host_.definition().type, chip_.name, wanted->name);
    return wanted != nullptr ? *wanted : chip_;
  }

  const HostOperator& host(const Macros& macros, const Chip&) const override {
    if (!macros.empty())
      reject("{} is already built; give its macros to hostcore build", host_.definition().type);
    return host_;
  }

  const HostOperator& first_host() const override { return host_; }

  bool mentions(const std::string&, const HostOperator&, const Chip&) const override {
    return false;
  }

  const KernelExport& kernel(const HostOperator&, const KernelVariant& variant) const override {
    if (folder_.empty())
      return project::load_kernel(packaged_.library_for(variant.combination, variant.key));
    return project::load_built_kernel(folder_, variant.combination, variant.key);
  }

  SearchHints hints(const HostOperator&, const KernelVariant&) const override {
    return read_hints(host_.definition(), nullptr);
  }

 private:
  static const Chip& chip_of(const fs::path& folder) {
    const fs::path file = folder / project::kBuildRecord;
    auto record = nlohmann::json::parse(exists(file) ? read_build_file(file) : "", nullptr, false);
    if (!record.is_object() || record["version"] != 1 || !record["chip"].is_string())
      reject("{} is missing, damaged or of another version; run hostcore build again",
             file.string());
    return find_chip(record["chip"].get<std::string>());
  }

  const fs::path folder_;
  const project::PackagedKernels packaged_;
  const Chip& chip_;
  const HostOperator host_;
};

// By operator, its folder in the output of `hostcore build`, which may be a package's op_api. An
// operator that opc built has none.
std::map<std::string, fs::path> built_operators(const fs::path& root) {
  std::map<std::string, fs::path> found;
  for (const std::string& type : project::packaged_operators(root)) found[type] = "";
  std::error_code absent;
  for (const char* place : {"lib", "op_api/lib"}) {
    for (const fs::path& kernels : fs::directory_iterator(root / place, absent)) {
      if (kernels.extension() != ".kernels") continue;
      for (const fs::path& folder : fs::directory_iterator(kernels, absent)) {
        if (exists(folder / "host.so")) found[folder.filename()] = absolute(folder);
      }
    }
  }
  return found;
}

}  // namespace

std::unique_ptr<ProjectCode> open_project_code(const std::string& name, const Progress& progress,
                                               const BuildOptions& build) {
  std::error_code ignored;
  const std::size_t colon = fs::is_directory(name, ignored) ? name.size() : name.rfind(':');
  const fs::path root = name.substr(0, colon);
  const std::string wanted = colon < name.size() ? name.substr(colon + 1) : "";
  // Sources win over an output beside them, which may be stale.
  const auto built = built_operators(root);
  if (built.empty() || exists(root / "op_host")) {
    ProjectFolder folder(name, build.flags);
    refuse_several(name, folder.operators());
    return std::make_unique<SourceCode>(std::move(folder), progress, build);
  }
  if (!build.flags.empty())
    reject("{} is already built; give {} to hostcore build", root.string(), build.flags[0]);
  std::vector<std::string> all, named;
  for (const auto& [type, folder] : built) {
    all.push_back(type);
    if (wanted.empty() || is_named_after(wanted, type)) named.push_back(type);
  }
  if (named.empty()) reject("{} has no {}; it has {}", root.string(), wanted, listed(all));
  refuse_several(name, named);
  if (built.at(named[0]).empty()) return std::make_unique<BuiltCode>(absolute(root), named[0]);
  return std::make_unique<BuiltCode>(built.at(named[0]));
}

}  // namespace hostcore::tools
