#include "toolkit/new_project.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "base/message.h"
#include "project/identifiers.h"
#include "toolkit/stand_in.h"
#include "toolkit/vendor_names.h"

namespace hostcore::tools {
namespace {

using project::Attribute;
using project::Definition;
using project::Parameter;
using project::Presence;
using Values = std::map<std::string, std::string>;

// As C++ and Python both read it.
std::string quoted(const std::string& text) {
  std::string literal = "\"";
  for (const unsigned char letter : text) {
    const bool is_plain = letter >= ' ' && letter != '"' && letter != '\\';
    literal +=
        is_plain ? std::string(1, static_cast<char>(letter)) : fmt::format("\\{:03o}", letter);
  }
  return literal + "\"";
}

std::string definition_of(const char* side, const Parameter& parameter) {
  constexpr const char* kPresences[] = {"REQUIRED", "OPTIONAL", "DYNAMIC"};
  const auto constant = [](auto code) {
    return fmt::format("ge::{}", project::describe(code).name);
  };
  return fmt::format(
      "    this->{0}(\"{1}\")\n        .ParamType({2})\n        .DataType({{{3}}})\n"
      "        .Format({{{4}}})\n        .UnknownShapeFormat({{{4}}});\n",
      side, parameter.name, kPresences[static_cast<int>(parameter.presence)],
      listed(parameter.types, constant), listed(parameter.formats, constant));
}

std::string definition_of(const Attribute& attribute) {
  constexpr const char* kTypes[] = {"Int",     "Float",     "Bool",     "String",
                                    "ListInt", "ListFloat", "ListBool", "ListListInt"};
  const bool is_bool = attribute.type == Attribute::Bool || attribute.type == Attribute::ListBool;
  const auto whole = [&](std::int64_t value) {
    return is_bool ? fmt::to_string(value != 0) : fmt::to_string(value);
  };
  std::string value =
      listed(attribute.integers, whole) +
      listed(attribute.reals, [](float real) { return fmt::to_string(real); }) +
      listed(attribute.lists, [&](auto& list) { return "{" + listed(list, whole) + "}"; });
  if (attribute.type == Attribute::String) value = quoted(attribute.text);
  if (attribute.type >= Attribute::ListInt) value = "{" + value + "}";
  return fmt::format("    this->Attr(\"{}\").AttrType({}).{}({});\n", attribute.name,
                     attribute.is_optional ? "OPTIONAL" : "REQUIRED", kTypes[attribute.type],
                     attribute.has_value ? value : "");
}

// Fills in the marks of the templates in new_project/operator.
class OperatorValues {
 public:
  OperatorValues(const Definition& op, const Words& units) : op_(op) {
    values = {{"TYPE", op.type}, {"NAME", snake_case(op.type)}};
    for (const char* mark :
         {"DEFINITION", "FIELDS", "SET_FIELDS", "INFER_SHAPES", "PARAMETERS", "WORK"})
      values[mark] = "";
    for (const Parameter& input : op.inputs) add_input(input);
    for (std::size_t i = 0; i < op.outputs.size(); ++i) add_output(i);
    for (std::size_t i = 0; i < op.attributes.size(); ++i) add_attribute(i);
    for (const std::string& unit : units)
      values["CONFIGS"] += fmt::format("\n    this->AICore().AddConfig(\"{}\");", unit);
    if (has_renamed_attribute_) arguments_.emplace_back("**others");
    values["ARGUMENTS"] = fmt::to_string(fmt::join(arguments_, ", "));
    values["RESULTS"] = fmt::to_string(fmt::join(results_, ", "));
  }

  Values values;

 private:
  // A name that no keyword, template or earlier parameter has taken.
  std::string claim(std::string name) {
    if (name.starts_with("__")) name = "the" + name;
    while (is_keyword(name) || !taken_.insert(name).second) name += "_";
    return name;
  }

  void add_input(const Parameter& input) {
    names_.push_back(claim(input.name));
    arguments_.push_back(names_.back());
    values["DEFINITION"] += definition_of("Input", input);
    values["PARAMETERS"] += fmt::format("GM_ADDR {}, ", names_.back());
  }

  void add_output(std::size_t index) {
    const Parameter& output = op_.outputs[index];
    const auto input = std::ranges::find(op_.inputs, output.name, &Parameter::name);
    const bool is_in_place = input != op_.inputs.end();
    const std::string name = claim(output.name + (is_in_place ? "_ref" : ""));
    values["DEFINITION"] += definition_of("Output", output);
    values["PARAMETERS"] += fmt::format("GM_ADDR {}, ", name);
    if (is_in_place) return results_.push_back(names_[input - op_.inputs.begin()]);

    const bool has_model = !op_.inputs.empty() && op_.inputs[0].presence == Presence::Required;
    values["INFER_SHAPES"] +=
        fmt::format("  *context->GetOutputShape({}) = {};\n", index,
                    op_.inputs.empty() ? "gert::Shape({1})" : "*context->GetInputShape(0)");
    const std::string zeros = has_model ? "np.zeros(" + names_[0] + ".shape)" : "np.zeros(1)";
    if (output.presence == Presence::Dynamic) {
      values["WORK"] +=
          fmt::format("  // {} is a list; AscendC::ListTensorDesc gives its tensors.\n", name);
      return results_.push_back(zeros);
    }
    const std::string length = claim(name + "Length");
    values["FIELDS"] += fmt::format("TILING_DATA_FIELD_DEF(uint64_t, {});\n", length);
    values["SET_FIELDS"] +=
        fmt::format("  tiling.set_{}(LengthOf(context->GetOutputShape({})));\n", length, index);
    std::string type = "DTYPE_" + output.name;
    for (char& letter : type) letter = static_cast<char>(std::toupper(letter));
    if (has_model && op_.inputs[0].types == output.types) {
      values["SET_FIELDS"] += fmt::format(
          "  if (tiling.get_{}() != LengthOf(context->GetInputShape(0))) return "
          "ge::GRAPH_FAILED;\n",
          length);
      values["WORK"] +=
          fmt::format("  op.Copy<{}>({}, {}, tilingData.{});\n", type, name, names_[0], length);
      results_.push_back(names_[0]);
    } else {
      values["WORK"] += fmt::format("  op.Clear<{}>({}, tilingData.{});\n", type, name, length);
      results_.push_back(zeros);
    }
  }

  // Only numbers fit a tiling struct as they are.
  void add_attribute(std::size_t index) {
    constexpr const char* kTypes[] = {"int64_t", "float", "bool"};
    const Attribute& attribute = op_.attributes[index];
    const std::string name = claim(attribute.name);
    values["DEFINITION"] += definition_of(attribute);
    // Attributes come by keyword, so one that had to be renamed comes among the rest.
    if (name == attribute.name) arguments_.push_back(name + "=None");
    has_renamed_attribute_ = has_renamed_attribute_ || name != attribute.name;
    if (attribute.type > Attribute::Bool) return;
    const char* type = kTypes[attribute.type];
    values["FIELDS"] += fmt::format("TILING_DATA_FIELD_DEF({}, {});\n",
                                    attribute.type == Attribute::Bool ? "uint32_t" : type, name);
    values["SET_FIELDS"] += fmt::format(
        "  tiling.set_{}(*context->GetAttrs()->GetAttrPointer<{}>({}));\n", name, type, index);
  }

  const Definition& op_;
  Words names_;  // of the inputs
  Words arguments_;
  Words results_;
  bool has_renamed_attribute_ = false;
  // The templates' own names, and Python's keywords that C++ lacks.
  std::set<std::string> taken_ = {
      "workspace", "tiling",   "tilingData", "tileBytes", "op",     "np",   "others",
      "as",        "assert",   "async",      "await",     "def",    "del",  "elif",
      "except",    "finally",  "from",       "global",    "import", "in",   "is",
      "lambda",    "nonlocal", "pass",       "raise",     "with",   "yield"};
};

}  // namespace

FolderPlan plan_project(const std::vector<Definition>& operators, const Words& units) {
  const std::filesystem::path templates = templates_folder() / "new_project";
  FolderPlan plan;
  add_templates(plan, "", templates / "common", {{"UNITS", fmt::to_string(fmt::join(units, ";"))}});
  for (const Definition& op : operators) {
    Values values = OperatorValues(op, units).values;
    values["REFERENCE"] = operators.size() == 1 ? "reference" : values["NAME"] + "_reference";
    add_templates(plan, "", templates / "operator", values);
  }
  return plan;
}

}  // namespace hostcore::tools
