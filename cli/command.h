#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace hostcore::tools {

inline constexpr int kExitFine = 0;
inline constexpr int kExitMismatch = 1;  // or a kernel fault
inline constexpr int kExitBadInput = 2;

// A name without dashes is a positional argument.
struct Option {
  enum Kind { Flag, Value, Required, Repeated };
  std::string name;
  Kind kind;
  std::string value_name;  // in the help: "FILE"
  std::string help;
};

// What the user gave, by option name.
class Arguments {
 public:
  bool has(const std::string& name) const { return !all(name).empty(); }
  const std::vector<std::string>& all(const std::string& name) const;
  std::optional<std::string> text(const std::string& name) const;
  // Both throw InputError for anything but a number in the range.
  std::optional<std::uint64_t> whole(const std::string& name, std::uint64_t least,
                                     std::uint64_t most) const;
  std::optional<double> real(const std::string& name, double least, double most) const;

  std::map<std::string, std::vector<std::string>> values;
  std::vector<std::string> raw;  // everything after the command's name
};

// A command registers itself: `const Registration kRun({"run", "Run an operator", options, run});`.
// An InputError from `run` becomes one line and kExitBadInput. Only main.cpp includes CLI11, which
// is slow to compile.
struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  int (*run)(const Arguments& arguments);
  bool parses_itself = false;  // it gets only Arguments::raw
};

struct Registration {
  explicit Registration(Command command);
};

std::vector<Command>& registered_commands();

}  // namespace hostcore::tools
