#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <new>

#include "base/process.h"
#include "cli/command.h"
#include "text/escape.h"

namespace hostcore::tools {
namespace {

int refuse(const std::string& cause) {
  std::fprintf(stderr, "hostcore: error: %s\n", escape_controls(cause).c_str());
  return kExitBadInput;
}

void declare(CLI::App& parser, const Option& option) {
  if (option.kind == Option::Flag) {
    parser.add_flag(option.name)->description(option.help);
    return;
  }
  CLI::Option* added =
      parser.add_option(option.name)->description(option.help)->type_name(option.value_name);
  if (option.kind == Option::Required) added->required();
  if (option.kind == Option::Repeated) added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

int dispatch(int argc, char** argv) {
  std::vector<Command>& commands = registered_commands();
  std::ranges::sort(commands, {}, &Command::name);
  const auto chosen = std::ranges::find(commands, argc > 1 ? argv[1] : "", &Command::name);
  Arguments arguments{.raw = {argv + std::min(argc, 2), argv + argc}};
  if (chosen != commands.end() && chosen->parses_itself) return chosen->run(arguments);
  if (chosen == commands.end() && argc > 1 && argv[1][0] != '-') {
    return refuse("unknown command '" + std::string(argv[1]) + "'; hostcore --help lists them");
  }

  CLI::App app("Runs Ascend C kernels on this CPU.", "hostcore");
  app.set_version_flag("--version", "hostcore " HOSTCORE_VERSION);
  app.require_subcommand(1);
  for (const Command& command : commands) {
    CLI::App& parser = *app.add_subcommand(command.name, command.summary);
    for (const Option& option : command.options) declare(parser, option);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    return refuse(std::string(error.what()) + "; see --help");
  }
  if (chosen == commands.end()) return refuse("the command must come first; see --help");
  for (const Option& option : chosen->options) {
    arguments.values[option.name] =
        app.get_subcommand(chosen->name)->get_option(option.name)->results();
  }
  return chosen->run(arguments);
}

}  // namespace
}  // namespace hostcore::tools

int main(int argc, char** argv) {
  using namespace hostcore::tools;
  hostcore::catch_crashes();
  hostcore::remove_drafts_on_termination();
  try {
    const int status = dispatch(argc, argv);
    return std::fflush(stdout) == 0 && std::ferror(stdout) == 0
               ? status
               : refuse("cannot write to standard output");
  } catch (const std::bad_alloc&) {
    return refuse("out of memory");
  } catch (const std::exception& error) {
    return refuse(error.what());
  }
}
