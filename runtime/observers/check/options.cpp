#include "observers/check/options.h"

#include <algorithm>

#include "base/environment.h"
#include "base/message.h"
#include "base/text.h"
#include "hostcore/input_error.h"

namespace hostcore {
namespace {

bool choose(std::optional<bool> in_code, const char* name, bool fallback) {
  if (in_code) return *in_code;
  const std::string text = environment(name);
  if (text.empty()) return fallback;
  if (text == "1" || text == "on") return true;
  if (text == "0" || text == "off") return false;
  throw InputError(message("{} takes 1 or 0, not '{}'", name, text));
}

// Removes and returns the text up to the first separator.
std::string_view take_field(std::string_view& text, char separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), field.size() + 1));
  return field;
}

CheckSettings::Suppression parse_suppression(std::string_view text) {
  std::string_view rest = text;
  const std::string_view id = take_field(rest, ':');
  CheckSettings::Suppression suppression{.file = std::string(take_field(rest, ':'))};
  for (int i = 0; i <= static_cast<int>(FaultId::Unconfirmed); ++i) {
    if (id == name_of(static_cast<FaultId>(i))) suppression.id = static_cast<FaultId>(i);
  }
  if (!suppression.id && id != "*") {
    throw InputError(message("the suppression '{}' does not start with a fault id or *", text));
  }
  suppression.line = to_number<std::uint32_t>(rest).value_or(0);
  if (!rest.empty() && suppression.line == 0) {
    throw InputError(message("the suppression '{}' is not ID, ID:FILE or ID:FILE:LINE", text));
  }
  return suppression;
}

}  // namespace

CheckSettings::CheckSettings(const CheckOptions& options)
    : auto_sync(choose(options.auto_sync, "HOSTCORE_AUTO_SYNC", true)),
      fail_on_warnings(choose(options.fail_on_warnings, "HOSTCORE_FAIL_ON_WARNINGS", false)),
      dead_stores(choose(options.dead_stores, "HOSTCORE_DEAD_STORES", false)),
      numerics(choose(options.numerics, "HOSTCORE_NUMERICS", true)),
      record_stores(options.record_stores) {
  for (const std::string& text : options.suppressions) {
    suppressions.push_back(parse_suppression(text));
  }
  const std::string list = environment("HOSTCORE_SUPPRESS");
  for (const std::string_view text : split(list, ','))
    suppressions.push_back(parse_suppression(text));
}

void validate(const CheckOptions& options) {
  [[maybe_unused]] const CheckSettings settings(options);
}

void drop_suppressed_guesses(const CheckOptions* options, std::vector<Fault>& findings) {
  std::erase_if(findings, [&](const Fault& fault) {
    return fault.id == FaultId::Unconfirmed &&
           CheckSettings(options != nullptr ? *options : CheckOptions()).suppresses(fault);
  });
}

bool CheckSettings::suppresses(const Fault& fault) const {
  return std::ranges::any_of(suppressions, [&](const Suppression& rule) {
    return rule.id.value_or(fault.id) == fault.id && (rule.line == 0 || rule.line == fault.line) &&
           (rule.file.empty() || fault.file == rule.file || fault.file.ends_with("/" + rule.file));
  });
}

}  // namespace hostcore
