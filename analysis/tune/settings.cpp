#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "hostcore/input_error.h"
#include "text/escape.h"
#include "tune/candidates.h"

// Candidates to and from text.
namespace hostcore::tools {
namespace {

struct Size {
  std::string_view name;
  std::optional<std::uint32_t> TilingChoice::*member;
};

constexpr Size kSizes[] = {{"cores", &TilingChoice::cores},
                           {"ub", &TilingChoice::ub_bytes},
                           {"tile", &TilingChoice::tile_elements},
                           {"buffers", &TilingChoice::buffers},
                           {"scratch", &TilingChoice::scratch_bytes}};

template <class Number>
Number parse_number(std::string_view text, std::string_view what) {
  if (const auto value = to_number<Number>(text)) return *value;
  throw InputError(fmt::format("{} must be a whole number, not '{}'", what, text));
}

void append_range(std::string_view text, std::size_t dots, std::vector<std::string>& values) {
  const std::size_t colon = std::min(text.find(':', dots), text.size());
  const auto end_of_range = [](std::string_view part) -> std::uint64_t {
    return parse_number<std::uint32_t>(part, "each part of a range");
  };
  const std::uint64_t first = end_of_range(text.substr(0, dots));
  const std::uint64_t last = end_of_range(text.substr(dots + 2, colon - dots - 2));
  const bool doubles = colon == text.size();
  const std::uint64_t step = doubles ? first : end_of_range(text.substr(colon + 1));
  if (step == 0 || first > last) {
    throw InputError(fmt::format("the range {} never gets from its start to its end", text));
  }
  for (std::uint64_t value = first; value <= last; value += doubles ? value : step) {
    if (values.size() == kMostCandidates) {
      throw InputError(fmt::format("the range {} has more than {} values", text, kMostCandidates));
    }
    values.push_back(std::to_string(value));
  }
}

}  // namespace

Choice choice_of(const Candidate& candidate, Choice fixed) {
  for (const auto& [name, value] : candidate) {
    const Size* size = std::ranges::find(kSizes, name, &Size::name);
    if (size != std::end(kSizes)) {
      fixed.common.*size->member = parse_number<std::uint32_t>(value, name);
    } else if (name == "tail") {
      fixed.common.tail = parse_tail(value);
    } else if (name.starts_with("set:")) {
      fixed.set_field(short_name(name), value);
    } else if (name.starts_with("define:")) {
      fixed.macros[short_name(name)] = value;
    } else {
      throw InputError(fmt::format("a candidate has no setting '{}'", name));
    }
  }
  return fixed;
}

bool is_fixed(const std::string& setting, const Choice& fixed) {
  const Size* size = std::ranges::find(kSizes, setting, &Size::name);
  if (size != std::end(kSizes)) return (fixed.common.*size->member).has_value();
  if (setting == "tail") return fixed.common.tail.has_value();
  return setting.starts_with("define:") ? fixed.macros.contains(short_name(setting))
                                        : fixed.fields.contains(short_name(setting)) ||
                                              fixed.real_fields.contains(short_name(setting));
}

std::string setting_name(const std::string& name) {
  const bool is_whole = name == "tail" || name.starts_with("set:") || name.starts_with("define:") ||
                        std::ranges::count(kSizes, name, &Size::name) != 0;
  return is_whole ? name : "set:" + name;
}

std::string short_name(const std::string& setting) { return setting.substr(setting.find(':') + 1); }

std::vector<std::string> parse_values(const std::string& text) {
  std::vector<std::string> values;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    const std::string item = text.substr(start, end - start);
    if (item.empty()) throw InputError(fmt::format("the list '{}' has an empty value", text));
    if (const std::size_t dots = item.find(".."); dots != std::string::npos) {
      append_range(item, dots, values);
    } else {
      values.push_back(item);
    }
    start = end + 1;
  }
  return values;
}

std::string options_text(const Choice& choice) {
  std::string text;
  const auto add = [&](std::string_view option, std::string_view value) {
    text += fmt::format("{}--{} {}", text.empty() ? "" : " ", option, escape_shell(value));
  };
  if (choice.common.chip != nullptr) add("chip", choice.common.chip->name);
  for (const auto& [name, member] : kSizes) {
    if (const auto value = choice.common.*member) add(name, std::to_string(*value));
  }
  if (choice.common.tail) add("tail", name_of(*choice.common.tail));
  for (const auto& [name, value] : choice.fields) add("set", fmt::format("{}={}", name, value));
  for (const auto& [name, value] : choice.real_fields)
    add("set", fmt::format("{}={}", name, value));
  for (const auto& [name, value] : choice.macros) add("define", fmt::format("{}={}", name, value));
  if (choice.tiling_key) add("tiling-key", std::to_string(*choice.tiling_key));
  return text;
}

}  // namespace hostcore::tools
