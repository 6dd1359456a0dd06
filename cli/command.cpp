#include "cli/command.h"

#include <fmt/core.h>

#include <utility>

#include "base/text.h"
#include "hostcore/input_error.h"

namespace hostcore::tools {
namespace {

template <class Number>
std::optional<Number> parse_number(const std::string& name, const std::optional<std::string>& text,
                                   Number least, Number most) {
  if (!text) return std::nullopt;
  const std::optional<Number> value = to_number<Number>(*text);
  if (!value || !(*value >= least && *value <= most)) {
    throw InputError(fmt::format("{} must be a {}number from {} to {}, not '{}'", name,
                                 std::is_integral_v<Number> ? "whole " : "", least, most, *text));
  }
  return value;
}

}  // namespace

const std::vector<std::string>& Arguments::all(const std::string& name) const {
  static const std::vector<std::string> kNone;
  const auto found = values.find(name);
  return found != values.end() ? found->second : kNone;
}

std::optional<std::string> Arguments::text(const std::string& name) const {
  return has(name) ? std::optional(all(name).back()) : std::nullopt;
}

std::optional<std::uint64_t> Arguments::whole(const std::string& name, std::uint64_t least,
                                              std::uint64_t most) const {
  return parse_number(name, text(name), least, most);
}

std::optional<double> Arguments::real(const std::string& name, double least, double most) const {
  return parse_number(name, text(name), least, most);
}

std::vector<Command>& registered_commands() {
  static std::vector<Command> commands;
  return commands;
}

Registration::Registration(Command command) { registered_commands().push_back(std::move(command)); }

}  // namespace hostcore::tools
