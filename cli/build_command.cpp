#include <fmt/core.h>

#include <cstdio>
#include <limits>

#include "cli/operator_options.h"
#include "project/aclnn_build.h"

namespace hostcore::tools {
namespace {

int build(const Arguments& arguments) {
  // These mean what they do to `run`.
  const Choice choice = read_choice({.values = {{"--chip", arguments.all("--chip")},
                                                {"--define", arguments.all("--define")},
                                                {"--debug", arguments.all("--debug")}}});
  AclnnBuild request{.project = arguments.text("PROJECT").value(),
                     .output = std::filesystem::absolute(arguments.text("-o").value()),
                     .chip = choice.common.chip != nullptr ? choice.common.chip : &chip_in_use(),
                     .macros = choice.macros,
                     .flags = read_build_flags(arguments)};
  request.name = arguments.text("--name").value_or(request.name);
  for (const std::string& type : arguments.all("--dtype"))
    request.types.push_back(parse_dtype(type));
  for (const std::string& key : arguments.all("--tiling-key")) {
    const Arguments one{.values = {{"--tiling-key", {key}}}};
    request.keys.push_back(
        one.whole("--tiling-key", 0, std::numeric_limits<std::uint64_t>::max()).value());
  }
  const Paths read =
      build_aclnn(request, [](std::string_view step) { fmt::print(stderr, "{}\n", step); });

  const std::string library = request.output / "lib" / ("lib" + request.name + ".so");
  if (const auto depfile = arguments.text("--depfile")) {
    std::string rule = for_make(library) + ":";
    for (const auto& file : read) rule += " " + for_make(file);
    write_build_file(*depfile, rule + "\n");
  }
  fmt::print("{}\n", library);
  return kExitFine;
}

const Registration kBuild(
    {"build", "Build an operator project into a library of aclnn entry points",
     join({{{"PROJECT", Option::Required, "", "The project's folder, or FOLDER:Operator"},
            {"-o", Option::Required, "FOLDER", "Where to put include/ and lib/"},
            {"--name", Option::Value, "NAME", "The library's name; cust_opapi by default"},
            {"--chip", Option::Value, "NAME", "The chip; Ascend910B1 by default"},
            {"--define", Option::Repeated, "NAME=VALUE", "A macro for the project's sources"},
            {"--debug", Option::Flag, "", "Build unoptimised, with the locals, for gdb"},
            {"--dtype", Option::Repeated, "DTYPE",
             "Build only for these dtypes of the first input"},
            {"--tiling-key", Option::Repeated, "N",
             "A key to build besides those that the kernel names"},
            {"--depfile", Option::Value, "FILE", "Write the files that were read, as a Make rule"}},
           build_options()}),
     build});

}  // namespace
}  // namespace hostcore::tools
