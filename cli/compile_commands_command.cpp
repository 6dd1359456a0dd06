#include <fmt/core.h>

#include <limits>
#include <nlohmann/json.hpp>

#include "cli/operator_options.h"
#include "hostcore/input_error.h"
#include "project/kernel_build.h"
#include "project/project_folder.h"
#include "text/output_file.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;

KernelVariant variant_for(const project::HostOperator& host, const Chip& chip,
                          const Arguments& arguments) {
  const auto wanted = arguments.text("--dtype");
  for (const project::Combination& combination : host.combinations(chip)) {
    if (wanted && project::dtype_of(combination.types.at(0)) != parse_dtype(*wanted)) continue;
    return {.chip = &chip,
            .combination = combination,
            .macros = read_pairs(arguments, "--define"),
            .flags = read_build_flags(arguments)};
  }
  throw InputError(fmt::format("{} does not take {}", std::string(host.definition().type),
                               wanted.value_or("any dtype")));
}

int write_compile_commands(const Arguments& arguments) {
  const Words flags = read_build_flags(arguments);
  const Macros macros = read_pairs(arguments, "--define");
  const ProjectFolder folder(arguments.text("PROJECT").value(), flags);
  const auto chip_name = arguments.text("--chip");
  const fs::path root = fs::absolute(folder.root());
  const fs::path generated = root / ".hostcore/editor";
  OutputFile file(root / "compile_commands.json");
  fs::remove_all(generated);
  fs::create_directories(generated);
  write_build_file(generated / ".gitignore", "*\n");

  nlohmann::json entries = nlohmann::json::array();
  const auto add = [&](const fs::path& source, const Words& command) {
    entries.push_back({{"directory", root},
                       {"file", source},
                       {"arguments", command + Words{"-x", "c++", "-c", source}}});
  };
  // The kernel's headers are made from the host side, so an operator whose host side does not build
  // has entries only for that.
  std::string failure;
  for (const std::string& op : folder.operators()) {
    const Chip& chip = folder.chip_with(op, chip_name ? find_chip(*chip_name) : chip_in_use());
    const fs::path host_headers = generated / op / "host",
                   kernel_headers = generated / op / "kernel";
    for (const fs::path& headers : {host_headers, kernel_headers}) fs::create_directories(headers);
    const SourceSet sources = folder.host_sources(op, chip);
    Words command = host_compile_command() + sources.include_flags(host_headers) +
                    macro_flags(sources, macros) +
                    Words{"-Wno-narrowing", "-include", "hostcore/project/host_exports.h"};
    for (const std::string& flag : flags) {
      if (flag.starts_with("-D") || flag.starts_with("-I")) command.push_back(flag);
    }
    for (const fs::path& source : sources.sources()) add(source, command);
    try {
      const auto show = [](std::string_view step) { fmt::print(stderr, "{}\n", step); };
      const project::HostOperator host(build_host(op, sources, macros, flags, show), op);
      const KernelBuilder builder(
          host,
          folder.kernel_sources(host.definition().type, host.setting(chip, "opFile.value"), chip));
      KernelVariant variant = variant_for(host, chip, arguments);
      const std::set<std::uint64_t> keys = builder.keys(variant);
      variant.key = arguments.whole("--tiling-key", 0, std::numeric_limits<std::uint64_t>::max())
                        .value_or(keys.empty() ? 0 : *keys.begin());
      // As in a build, an entry that is named like a C library function is then an overload.
      add(builder.sources().sources()[0], builder.editor_command(variant, kernel_headers) +
                                              Words{"-D__global__=__attribute__((overloadable))"});
    } catch (const InputError& error) {
      failure = error.what();
    }
  }
  file.write(entries.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
  file.commit();
  fmt::print("{}\n", file.path());
  if (!failure.empty()) throw InputError(failure + "; so that file has no entry for the kernel");
  return kExitFine;
}

const Registration kCompileCommands(
    {"compile-commands",
     "Write a project's compile_commands.json and generated headers, for clangd",
     join({{{"PROJECT", Option::Required, "", "The project's folder, or FOLDER:Operator"},
            {"--chip", Option::Value, "NAME", "The chip; Ascend910B1 by default"},
            {"--dtype", Option::Value, "DTYPE", "Of the first input; the OpDef's first by default"},
            {"--tiling-key", Option::Value, "N", "The kernel's lowest by default"},
            {"--define", Option::Repeated, "NAME=VALUE", "A macro for the project's sources"}},
           build_options()}),
     write_compile_commands});

}  // namespace
}  // namespace hostcore::tools
