// msopgen gen -i DESCRIPTION -c ai_core-SOC -out FOLDER writes the project that `hostcore new`
// does, with a cmake/ folder for the CMake files that scripts copy over it.

#include <fmt/format.h>

#include <algorithm>

#include "hostcore/input_error.h"
#include "project/identifiers.h"
#include "toolkit/description.h"
#include "toolkit/new_project.h"
#include "toolkit/programs/program_options.h"
#include "toolkit/programs/programs.h"
#include "toolkit/stand_in.h"
#include "toolkit/vendor_names.h"

namespace hostcore::tools {
namespace {

void refuse_unless_among(const char* option, const std::string& value, const Words& known) {
  if (value.empty() || std::ranges::count(known, lower_case(value)) != 0) return;
  throw InputError(fmt::format("msopgen: hostcore has no {} {}; it has {}", option, value,
                               fmt::join(known, ", ")));
}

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
  refuse_unless_among("-lan", value("-lan", "--language"), {"cpp"});
  refuse_unless_among("-m", value("-m", "--mode"), {"0", "1"});
  // These differ only in plugins for graph mode.
  refuse_unless_among("-f", value("-f", "--framework"),
                      {"tf", "tensorflow", "pytorch", "onnx", "caffe", "aclnn"});
  const std::string output = value("-out", "--output");
  const std::filesystem::path folder = output.empty() ? "." : output;
  if (value("-m", "--mode") == "1" && !is_directory(folder / "op_host"))
    throw InputError("msopgen: -m 1 adds to a project, but there is none in " + folder.string());

  Words units;
  Words chips;
  for (const std::string& unit : split_at(lower_case(value("-c", "--compute_unit")), ",")) {
    if (!unit.starts_with("ai_core-") && !unit.starts_with("vector_core-"))
      throw InputError("msopgen: -c takes ai_core-<chip>, not " + unit);
    const Chip& chip = find_chip(unit.substr(unit.find('-') + 1));
    units.push_back(compute_unit(chip));
    chips.push_back(soc_version(chip));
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
  if (const std::string only = value("-op", "--operator"); !only.empty() && !operators.empty()) {
    std::erase_if(operators, [&](const project::Definition& op) { return op.type != only; });
    if (operators.empty())
      throw InputError(fmt::format("msopgen: {} has no operator {}", input.string(), only));
  }

  Words names;
  for (const project::Definition& op : operators) names.push_back(snake_case(op.type));
  FolderPlan plan = plan_project(operators, units);
  add_templates(plan, "", templates_folder() / "new_project/msopgen",
                {{"CHIPS", fmt::to_string(fmt::join(chips, " "))},
                 {"NAMES", fmt::to_string(fmt::join(names, " "))}});
  plan.write_missing(folder);
  create_directories(folder / "framework/tf_plugin");
  fmt::print("hostcore msopgen: wrote {}\n", folder.string());
  return 0;
}

}  // namespace hostcore::tools
