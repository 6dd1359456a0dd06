#include "acl/aclnn/loaded_operator.h"

#include <dlfcn.h>

#include <mutex>

#include "base/message.h"

namespace hostcore::project {

namespace fs = std::filesystem;

const LoadedOperator& LoadedOperator::of(const BuiltOperator& built) {
  static std::mutex mutex;
  // Never destroyed: a stream may still be running at exit.
  static auto& loaded = *new std::map<const BuiltOperator*, LoadedOperator>;
  const std::lock_guard lock(mutex);
  if (!loaded.contains(&built)) loaded.emplace(&built, LoadedOperator(built));
  return loaded.at(&built);
}

LoadedOperator::LoadedOperator(const BuiltOperator& built)
    : files_(find_files(built)), host_(files_.host, built.type) {}

LoadedOperator::Files LoadedOperator::find_files(const BuiltOperator& built) {
  Dl_info library{};
  if (dladdr(&built, &library) == 0) reject("cannot locate the library of {}", built.type);
  const fs::path home = fs::canonical(library.dli_fname).parent_path();
  if (*built.folder != '\0')
    return {home / built.folder, home / built.folder / "host.so", {&find_chip(built.chip)}};

  // The library lies in its package's op_api/lib, unless the project has copied it elsewhere.
  std::vector<fs::path> packages = installed_packages();
  packages.insert(packages.begin(), home.parent_path().parent_path());
  for (const fs::path& package : packages) {
    PackagedKernels kernels = find_kernels(package, built.type);
    if (kernels.chip == nullptr) continue;
    return {package, tiling_library_of(package, built.type), std::move(kernels)};
  }
  reject(
      "no installed package has a kernel of {}; build the project's target `binary`, and install "
      "the package again",
      built.type);
}

const KernelExport& LoadedOperator::kernel(const Combination& combination,
                                           std::uint64_t key) const {
  return files_.kernels.libraries.empty()
             ? load_built_kernel(files_.folder, combination, key)
             : load_kernel(files_.kernels.library_for(combination, key));
}

}  // namespace hostcore::project
