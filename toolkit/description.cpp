#include "toolkit/description.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>
#include <set>

#include "hostcore/input_error.h"
#include "operator/formats.h"
#include "toolkit/programs/program_options.h"
#include "toolkit/vendor_names.h"

namespace hostcore::tools {
namespace {

using Json = nlohmann::json;
using project::Attribute;
using project::Definition;
using project::Parameter;

constexpr std::uintmax_t kMostBytes = 16 << 20;

// Puts the place before the message of whatever `read` throws.
template <class Read>
auto within(const std::string& place, const Read& read) {
  try {
    return read();
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError(fmt::format("{}: {}", place, message.substr(message.find("] ") + 2)));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", place, error.what()));
  }
}

// Names go into C++ and into file names.
std::string read_name(const Json& entry, const char* key) {
  const std::string name = entry.at(key);
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
  };
  if (name.empty() || name.size() > 200 || (name[0] >= '0' && name[0] <= '9') ||
      !std::ranges::all_of(name, is_plain))
    throw InputError(fmt::format("'{}' is not a name that C++ allows", name));
  return name;
}

// A list, or one text with commas.
Words read_words(const Json& value) {
  Words words;
  for (const Json& item : value) words = words + split_at(item.get<std::string>(), ", ");
  return words;
}

project::Presence read_presence(const Json& entry) {
  const std::string presence = lower_case(entry.value("param_type", "required"));
  if (presence == "required") return project::Presence::Required;
  if (presence == "optional") return project::Presence::Optional;
  if (presence == "dynamic") return project::Presence::Dynamic;
  throw InputError("param_type is required, optional or dynamic, not '" + presence + "'");
}

Parameter read_parameter(const Json& entry) {
  const std::string name = read_name(entry, "name");
  return within(name, [&] {
    Parameter parameter{.name = name, .presence = read_presence(entry)};
    for (const std::string& type : read_words(entry.at("type")))
      parameter.types.push_back(parse_vendor_type(type));
    for (const std::string& format : read_words(entry.value("format", Json("ND"))))
      parameter.formats.push_back(project::parse_format(format));
    return parameter;
  });
}

// A number or a list may be written as text: "0.5", "True", "[1, 2]".
void read_default(Attribute& attribute, Json value) {
  if (value.is_string() && attribute.type != Attribute::String) {
    std::string text = lower_case(value);
    if (attribute.type >= Attribute::ListInt && text.starts_with('{'))
      text = "[" + text.substr(1, text.size() - 2) + "]";
    value = text.empty() ? Json() : Json::parse(text);
  }
  if (value.is_null()) return;
  attribute.has_value = true;
  if (attribute.type == Attribute::String) return void(attribute.text = value);
  if (attribute.type == Attribute::ListListInt) return void(value.get_to(attribute.lists));
  if (value.is_array() && attribute.type < Attribute::ListInt)
    throw InputError("default_value is a list");
  for (const Json& item : value) {
    if (attribute.type == Attribute::Float || attribute.type == Attribute::ListFloat) {
      attribute.reals.push_back(item.get<float>());
    } else if (item.is_number_float()) {
      throw InputError("default_value is not a whole number");
    } else {
      attribute.integers.push_back(item.is_boolean() ? item.get<bool>() : item.get<std::int64_t>());
    }
  }
}

Attribute read_attribute(const Json& entry) {
  const Words kTypes = {"int",     "float",     "bool",     "string",
                        "listint", "listfloat", "listbool", "listlistint"};
  const std::string name = read_name(entry, "name");
  return within(name, [&] {
    std::string type = lower_case(entry.at("type"));
    std::erase(type, '_');
    const auto found = std::ranges::find(kTypes, type == "str" ? "string" : type);
    if (found == kTypes.end())
      throw InputError("unknown attribute type " + entry.at("type").dump());
    Attribute attribute{.name = name,
                        .type = static_cast<Attribute::Type>(found - kTypes.begin()),
                        .is_optional = read_presence(entry) == project::Presence::Optional};
    read_default(attribute, entry.value("default_value", Json()));
    return attribute;
  });
}

// A list of one entry serves every combination.
void even_out_lists(Definition& definition) {
  std::size_t combinations = 1;
  for (const auto* side : {&definition.inputs, &definition.outputs}) {
    for (const Parameter& parameter : *side)
      combinations = std::max({combinations, parameter.types.size(), parameter.formats.size()});
  }
  const auto fill = [&](const Parameter& parameter, auto& list, const char* what) {
    if (list.size() != 1 && list.size() != combinations) {
      throw InputError(fmt::format("{} has {} {}, but the operator has {} combinations",
                                   parameter.name, list.size(), what, combinations));
    }
    const auto first = list[0];
    list.resize(combinations, first);
  };
  for (auto* side : {&definition.inputs, &definition.outputs}) {
    for (Parameter& parameter : *side) {
      fill(parameter, parameter.types, "types");
      fill(parameter, parameter.formats, "formats");
    }
  }
}

template <class Items, class Name>
void require_distinct(const Items& items, Name name) {
  std::set<std::string> seen;
  for (const auto& item : items) {
    if (!seen.insert(item.*name).second) throw InputError(item.*name + " is described twice");
  }
}

Definition read_operator(const Json& entry) {
  const std::string type = read_name(entry, "op");
  return within(type, [&] {
    Definition definition{.type = type};
    for (const Json& input : entry.value("input_desc", Json()))
      definition.inputs.push_back(read_parameter(input));
    for (const Json& output : entry.at("output_desc"))
      definition.outputs.push_back(read_parameter(output));
    for (const Json& attribute : entry.value("attr", Json()))
      definition.attributes.push_back(read_attribute(attribute));
    if (definition.outputs.empty()) throw InputError("output_desc is empty");
    require_distinct(definition.inputs, &Parameter::name);
    require_distinct(definition.outputs, &Parameter::name);
    require_distinct(definition.attributes, &Attribute::name);
    even_out_lists(definition);
    return definition;
  });
}

}  // namespace

std::vector<Definition> read_description(const std::filesystem::path& file) {
  if (is_regular_file(file) && file_size(file) > kMostBytes)
    throw InputError(file.string() + " is over 16 MiB, which no description is");
  const std::string text = read_build_file(file);
  return within(file, [&] {
    const Json json = Json::parse(text, nullptr, true, /*ignore_comments=*/true);
    std::vector<Definition> operators;
    if (!json.is_array()) operators.push_back(read_operator(json));
    for (std::size_t i = 0; json.is_array() && i < json.size(); ++i)
      operators.push_back(read_operator(json[i]));
    if (operators.empty()) throw InputError("it describes no operator");
    require_distinct(operators, &Definition::type);
    return operators;
  });
}

}  // namespace hostcore::tools
