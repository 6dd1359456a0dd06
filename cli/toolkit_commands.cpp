#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "cli/command.h"
#include "hostcore/input_error.h"
#include "hostcore/launch.h"
#include "toolkit/description.h"
#include "toolkit/new_project.h"
#include "toolkit/programs/programs.h"
#include "toolkit/stand_in.h"

namespace hostcore::tools {
namespace {

constexpr const char* kExecHelp =
    R"(Usage: hostcore exec [--chip NAME] [--mode MODE] [--debug] -- COMMAND...

Runs COMMAND with the stand-in toolkit and torch_npu in its environment, and exits as it does.

  --chip NAME  The chip (default: HOSTCORE_CHIP, SOC_VERSION, or the one that the project builds for)
  --mode MODE  exact, fast or check (default: HOSTCORE_MODE, or check)
  --debug      Have what COMMAND builds be unoptimised and with locals, for gdb
)";

constexpr const char* kToolkitHelp = R"(Usage: hostcore toolkit

Prints the stand-in toolkit's directory, and makes it if need be. To use it in a shell:

  source "$(hostcore toolkit)/set_env.sh"
)";

bool asks_for_help(const std::string& word) { return word == "--help" || word == "-h"; }

int exec(const Arguments& arguments) {
  const Words& words = arguments.raw;
  const Chip* chip = nullptr;
  auto next = words.begin();
  while (next != words.end() && next->starts_with('-')) {
    const std::string& word = *next++;
    if (word == "--") break;
    if (asks_for_help(word)) {
      fmt::print("{}", kExecHelp);
      return kExitFine;
    }
    if (word == "--debug") {
      setenv("HOSTCORE_DEBUG", "1", 1);
      continue;
    }
    const std::string name = word.substr(0, word.find('='));
    if (name != "--chip" && name != "--mode")
      throw InputError("exec has no option " + name + "; put the command after --");
    if (name == word && next == words.end()) throw InputError(name + " needs a value");
    const std::string value = name == word ? *next++ : word.substr(name.size() + 1);
    if (name == "--chip") {
      chip = &find_chip(value);
      setenv("SOC_VERSION", soc_version(*chip).c_str(), 1);
    } else {
      setenv("HOSTCORE_MODE", name_of(parse_mode(value)), 1);
    }
  }
  if (next == words.end()) throw InputError("exec needs a command: hostcore exec -- bash run.sh");
  if (chip == nullptr) chip = named_machine_chip();
  if (chip != nullptr) setenv("HOSTCORE_CHIP", chip->name.c_str(), 1);

  // The environment is written down once, in set_env.sh.
  Words command = Words{"bash", "-c", R"(source "$1" && shift && exec -- "$@")", "hostcore exec",
                        prepare_stand_in() / "set_env.sh"} +
                  Words(next, words.end());
  std::vector<char*> pointers;
  for (std::string& word : command) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  std::signal(SIGXFSZ, SIG_DFL);
  execvp(pointers[0], pointers.data());
  throw InputError(fmt::format("cannot run bash: {}", std::strerror(errno)));
}

// The stand-in's own programs come back here, as `hostcore toolkit NAME ...`.
int toolkit(const Arguments& arguments) {
  static const std::map<std::string, int (*)(const Words&)> kPrograms = {{"msopgen", run_msopgen},
                                                                         {"msprof", run_msprof},
                                                                         {"npu-smi", run_npu_smi},
                                                                         {"op_build", run_op_build},
                                                                         {"opc", run_opc}};
  if (arguments.raw.empty()) {
    fmt::print("{}\n", prepare_stand_in().string());
    return kExitFine;
  }
  const std::string& name = arguments.raw[0];
  if (asks_for_help(name)) {
    fmt::print("{}", kToolkitHelp);
    return kExitFine;
  }
  const auto program = kPrograms.find(name);
  if (program == kPrograms.end()) throw InputError("the toolkit has no program " + name);
  const Words words(arguments.raw.begin() + 1, arguments.raw.end());
  if (words.size() == 1 &&
      (words[0] == "--version" || words[0] == "-v" || asks_for_help(words[0]))) {
    fmt::print("{} of hostcore {}, a stand-in that runs kernels on this CPU\n", name,
               HOSTCORE_VERSION);
    return kExitFine;
  }
  return program->second(words);
}

int new_project(const Arguments& arguments) {
  namespace fs = std::filesystem;
  const auto operators = read_description(arguments.text("SPEC").value());
  Words units;
  for (const std::string& name : arguments.all("--chip"))
    units.push_back(compute_unit(find_chip(name)));
  if (units.empty()) units = {compute_unit(machine_chip())};
  const fs::path folder = arguments.text("-o").value();
  // The description itself may be there already.
  const auto is_description = [&](const fs::path& file) {
    return equivalent(file, arguments.text("SPEC").value());
  };
  if (exists(folder) && (!is_directory(folder) ||
                         !std::ranges::all_of(fs::directory_iterator(folder), is_description)))
    throw InputError(folder.string() + " exists and is not an empty folder");
  plan_project(operators, units).write(folder);
  fmt::print("{}\n", folder.string());
  return kExitFine;
}

const Registration kNew({"new",
                         "Start an operator project from an msopgen description",
                         {{"SPEC", Option::Required, "", "The description, a JSON file"},
                          {"-o", Option::Required, "FOLDER",
                           "The project's folder, which must be new or empty"},
                          {"--chip", Option::Repeated, "NAME",
                           "A chip that the project is for; Ascend910B1 by default"}},
                         new_project});
const Registration kExec(
    {"exec", "Run a project's own scripts with the stand-in toolkit", {}, exec, true});
const Registration kToolkit(
    {"toolkit", "Print the stand-in toolkit's directory", {}, toolkit, true});

}  // namespace
}  // namespace hostcore::tools
