#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "cli/command.h"
#include "hostcore/input_error.h"

namespace hostcore::tools {
namespace {

constexpr const char* kScript =
#include "gdb_script.h"
    ;

int start_gdb(const Arguments& arguments) {
  if (arguments.raw == std::vector<std::string>{"--script"}) {
    fmt::print("{}", kScript);
    return kExitFine;
  }
  setenv("HOSTCORE_GDB_SCRIPT", kScript, 1);
  // On one thread the cores run in order, so stepping stays on one core.
  setenv("HOSTCORE_THREADS", "1", 0);
  std::vector<std::string> words{"gdb", "-iex",
                                 "python import os; exec(os.environ['HOSTCORE_GDB_SCRIPT'], {})"};
  words.insert(words.end(), arguments.raw.begin(), arguments.raw.end());
  std::vector<char*> command;
  command.reserve(words.size() + 1);
  for (std::string& word : words) command.push_back(word.data());
  command.push_back(nullptr);
  execvp(command[0], command.data());
  throw InputError(fmt::format("cannot run gdb: {}", std::strerror(errno)));
}

const Registration kGdb({"gdb",
                         "Start gdb with printers for tensors; --script prints them for an IDE",
                         {},
                         start_gdb,
                         true});

}  // namespace
}  // namespace hostcore::tools
