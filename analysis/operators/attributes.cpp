#include "operators/attributes.h"

#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "base/message.h"
#include "base/text.h"
#include "tensors/tensor.h"

namespace hostcore::tools {
namespace {

using project::Attribute;

// Splits at the commas that are outside inner brackets.
std::vector<std::string> items_of(std::string_view text) {
  text = trimmed(text);
  if ((text.starts_with('[') && text.ends_with(']')) ||
      (text.starts_with('(') && text.ends_with(')')))
    text = trimmed(text.substr(1, text.size() - 2));
  std::vector<std::string> items(1);
  int depth = 0;
  for (const char letter : text) {
    depth += (letter == '[' || letter == '(' ? 1 : 0) - (letter == ']' || letter == ')' ? 1 : 0);
    if (letter == ',' && depth == 0) {
      items.emplace_back();
    } else {
      items.back() += letter;
    }
  }
  if (trimmed(items.back()).empty()) items.pop_back();
  return items;
}

std::int64_t to_integer(const Attribute& attribute, const std::string& item) {
  const std::string word(trimmed(item));
  if (attribute.type == Attribute::Bool || attribute.type == Attribute::ListBool) {
    if (word == "true" || word == "True" || word == "1") return 1;
    if (word == "false" || word == "False" || word == "0") return 0;
    reject("the attribute {} takes true or false, not '{}'", attribute.name, item);
  }
  char* end = nullptr;
  errno = 0;
  const std::int64_t value = std::strtoll(word.c_str(), &end, 10);
  if (word.empty() || *end != '\0' || errno != 0)
    reject("the attribute {} takes whole numbers of 64 bits, not '{}'", attribute.name, item);
  return value;
}

float to_real(const Attribute& attribute, const std::string& item) {
  const std::string word(trimmed(item));
  char* end = nullptr;
  errno = 0;
  const float value = std::strtof(word.c_str(), &end);
  if (word.empty() || *end != '\0' || (errno != 0 && std::isinf(value)))
    reject("the attribute {} takes float32 numbers, not '{}'", attribute.name, item);
  return value;
}

void assign(Attribute& attribute, const std::string& text) {
  attribute = {attribute.name, attribute.type, attribute.is_optional, true};
  if (attribute.type == Attribute::String) {
    attribute.text = text;
    return;
  }
  const bool is_list = attribute.type >= Attribute::ListInt;
  for (const std::string& item :
       is_list ? items_of(with_ascii_punctuation(text)) : std::vector{text}) {
    if (attribute.type == Attribute::Float || attribute.type == Attribute::ListFloat) {
      attribute.reals.push_back(to_real(attribute, item));
    } else if (attribute.type == Attribute::ListListInt) {
      auto& row = attribute.lists.emplace_back();
      for (const std::string& inner : items_of(item)) row.push_back(to_integer(attribute, inner));
    } else {
      attribute.integers.push_back(to_integer(attribute, item));
    }
  }
}

nlohmann::json json_of(const Attribute& attribute) {
  if (!attribute.has_value) return nullptr;
  if (attribute.type == Attribute::String) return attribute.text;
  if (attribute.type == Attribute::ListListInt) return attribute.lists;
  nlohmann::json all = attribute.integers;
  if (attribute.type == Attribute::Float || attribute.type == Attribute::ListFloat)
    all = attribute.reals;
  if (attribute.type == Attribute::Bool || attribute.type == Attribute::ListBool)
    all = std::vector<bool>(attribute.integers.begin(), attribute.integers.end());
  return attribute.type >= Attribute::ListInt ? all : all[0];
}

}  // namespace

std::string to_json(const std::vector<Attribute>& attributes) {
  nlohmann::json all = nlohmann::json::object();
  for (const Attribute& attribute : attributes) all[attribute.name] = json_of(attribute);
  return all.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::vector<Attribute> read_attributes(const project::Definition& definition,
                                       const std::map<std::string, std::string>& given) {
  std::vector<Attribute> attributes = definition.attributes;
  for (const auto& [name, text] : given) {
    const auto found = std::ranges::find(attributes, name, &Attribute::name);
    if (found == attributes.end()) {
      reject("{} has no attribute '{}'; it has {}", definition.type, name,
             attributes.empty() ? "none" : listed(attributes, [](const Attribute& one) {
               return one.name;
             }));
    }
    assign(*found, text);
  }
  return attributes;
}

}  // namespace hostcore::tools
