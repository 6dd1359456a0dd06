// msopgen gen -i DESCRIPTION -c ai_core-SOC -out FOLDER writes the project that `hostcore new`
// does.

#include <fmt/core.h>

#include "hostcore/input_error.h"
#include "toolkit/description.h"
#include "toolkit/new_project.h"
#include "toolkit/programs/program_options.h"
#include "toolkit/programs/programs.h"
#include "toolkit/stand_in.h"
#include "toolkit/vendor_names.h"

namespace hostcore::tools {
namespace {

// Scripts copy their own op_host and op_kernel over the project, at times with CMake files that
// need the vendor's template around them. So this build goes by the sources alone.
constexpr const char* kBuildScript = R"sh(#!/usr/bin/env bash
# Builds build_out/custom_opp_*.run with hostcore.
set -e
cd "$(dirname "${BASH_SOURCE[0]}")"
cmake -P "$(hostcore toolkit)/cmake/BuildGeneratedProject.cmake"
)sh";

}  // namespace

int run_msopgen(const Words& words) {
  const ProgramOptions options(
      "msopgen", words,
      {"-i", "--input", "-c", "--compute_unit", "-out", "--output", "-op", "--operator", "-lan",
       "--language", "-f", "--framework", "-m", "--mode"});
  if (options.operands() != Words{"gen"})
    throw InputError("msopgen: hostcore has only `msopgen gen`");
  const auto value = [&](const char* name, const char* long_name) {
    return options.value(options.all(name).empty() ? long_name : name);
  };
  const std::filesystem::path input = value("-i", "--input");
  if (!is_regular_file(input)) throw InputError("msopgen: -i names no file: " + input.string());

  Words units;
  std::string chips;
  for (const std::string& unit : split_at(lower_case(value("-c", "--compute_unit")), ",")) {
    if (!unit.starts_with("ai_core-") && !unit.starts_with("vector_core-"))
      throw InputError("msopgen: -c takes ai_core-<chip>, not " + unit);
    const Chip& chip = find_chip(unit.substr(unit.find('-') + 1));
    units.push_back(compute_unit(chip));
    chips += soc_version(chip) + "\n";
  }
  if (units.empty()) throw InputError("msopgen needs -c ai_core-<chip>");

  // The caller is about to replace the operators' sources, so it can do without them.
  std::vector<project::Definition> operators;
  try {
    operators = read_description(input);
  } catch (const InputError& error) {
    fmt::print(stderr, "hostcore msopgen: warning: {}; the project gets no sources\n",
               error.what());
  }
  if (const std::string only = value("-op", "--operator"); !only.empty())
    std::erase_if(operators, [&](const project::Definition& op) { return op.type != only; });

  const std::string output = value("-out", "--output");
  const std::filesystem::path folder = output.empty() ? "." : output;
  FolderPlan plan = plan_project(operators, units);
  plan.add_file("build.sh", kBuildScript);
  // The presets have only the units, whose models differ in their cores.
  plan.add_file("cmake/chips.txt", chips);
  plan.write_missing(folder);
  create_directories(folder / "framework/tf_plugin");
  create_directories(folder / "scripts");
  fmt::print("hostcore msopgen: wrote {}\n", folder.string());
  return 0;
}

}  // namespace hostcore::tools
