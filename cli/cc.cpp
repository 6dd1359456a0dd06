#include <algorithm>
#include <cstdio>

#include "cli/command.h"
#include "compiler/cc_build.h"

namespace hostcore::tools {
namespace {

int run(const Arguments& arguments) {
  if (std::ranges::any_of(arguments.raw,
                          [](auto& word) { return word == "--help" || word == "-h"; })) {
    std::fputs(kCcHelp, stdout);
    return kExitFine;
  }
  try {
    run_cc(parse_cc_options(arguments.raw));
  } catch (const CompileError& error) {
    std::fputs(error.output.c_str(), stderr);
    throw;
  }
  return kExitFine;
}

const Registration kCc({"cc", "Build Ascend C sources into a program", {}, run, true});

}  // namespace
}  // namespace hostcore::tools
