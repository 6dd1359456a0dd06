#include "project/aclnn_source.h"

#include <fmt/format.h>

#include <cctype>
#include <set>

#include "operator/aclnn_form.h"
#include "project/identifiers.h"

namespace hostcore::tools {
namespace {

using project::Parameter;

struct Declared {
  std::string type;
  std::string name;
};

// The OpDef's names need not be identifiers, nor differ from each other or from a macro's.
void make_identifiers(std::vector<Declared>& parameters) {
  std::set<std::string> taken{"workspaceSize", "executor", "linux",  "unix",
                              "errno",         "stdin",    "stdout", "stderr"};
  for (Declared& parameter : parameters) {
    std::string& name = parameter.name;
    for (char& letter : name) {
      if (std::isalnum(static_cast<unsigned char>(letter)) == 0) letter = '_';
    }
    if (std::islower(static_cast<unsigned char>(name[0])) == 0) name = "the" + name;
    while (is_keyword(name) || !taken.insert(name).second) name += '_';
  }
}

std::vector<Declared> parameters_of(const project::HostOperator& op) {
  constexpr const char* kHandles[] = {"aclTensor",     "aclTensorList", "aclScalar",
                                      "aclScalarList", "aclIntArray",   "aclFloatArray",
                                      "aclBoolArray"};
  constexpr const char* kAttributes[] = {"int64_t",
                                         "double",
                                         "bool",
                                         "const char*",
                                         "const aclIntArray*",
                                         "const aclFloatArray*",
                                         "const aclBoolArray*",
                                         "const void*"};
  const auto handle = [&](const Parameter& parameter, const char* suffix) {
    return Declared{
        fmt::format("const {}*", kHandles[static_cast<int>(handle_of(parameter))]),
        fmt::format("{}{}{}", parameter.name, suffix,
                    parameter.presence == project::Presence::Optional ? "Optional" : "")};
  };
  const project::Definition& definition = op.definition();
  std::vector<Declared> all;
  for (const Parameter& input : definition.inputs) all.push_back(handle(input, ""));
  for (const project::Attribute& attribute : definition.attributes)
    all.push_back({kAttributes[attribute.type], attribute.name});
  for (std::size_t i = 0; i < definition.outputs.size(); ++i) {
    if (!op.overwritten_input(i)) all.push_back(handle(definition.outputs[i], "Out"));
  }
  make_identifiers(all);
  return all;
}

std::string first_step(const project::HostOperator& op, const std::string& prefix) {
  std::string code =
      fmt::format("HOSTCORE_API aclnnStatus {}{}GetWorkspaceSize(\n", prefix, op.definition().type);
  for (const Declared& parameter : parameters_of(op))
    code += fmt::format("    {} {},\n", parameter.type, parameter.name);
  return code + "    uint64_t* workspaceSize, aclOpExecutor** executor)";
}

std::string second_step(const project::HostOperator& op, const std::string& prefix) {
  return fmt::format(
      "HOSTCORE_API aclnnStatus {}{}(\n"
      "    void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream)",
      prefix, op.definition().type);
}

}  // namespace

std::vector<std::string> aclnn_header_names(const std::string& type, const std::string& prefix) {
  const std::string by_words = prefix + "_" + snake_case(type);
  const std::string by_capitals = prefix + "_" + snake_case(type, true);
  if (by_words == by_capitals) return {by_words + ".h"};
  return {by_words + ".h", by_capitals + ".h"};
}

std::string aclnn_header(const std::string& declarations) {
  return fmt::format(
      "#pragma once\n"
      "\n"
      "#include \"aclnn/acl_meta.h\"\n"
      "\n"
      "#ifdef __cplusplus\n"
      "extern \"C\" {{\n"
      "#endif\n"
      "\n"
      "{}#ifdef __cplusplus\n"
      "}}\n"
      "#endif\n",
      declarations);
}

std::string aclnn_declarations(const project::HostOperator& op, const std::string& prefix) {
  return fmt::format("{};\n{};\n\n", first_step(op, prefix), second_step(op, prefix));
}

std::string aclnn_definitions(const project::HostOperator& op, const std::string& folder,
                              const Chip& chip, const std::string& prefix) {
  const std::string built = "kBuilt" + op.definition().type;
  std::string addresses;
  for (const Declared& parameter : parameters_of(op))
    addresses += fmt::format("&{}, ", parameter.name);
  return fmt::format(
      "static const hostcore::project::BuiltOperator {}{{\"{}\", \"{}\", \"{}\"}};\n"
      "extern \"C\" {} {{\n"
      "  const void* const Arguments[] = {{{}nullptr}};\n"
      "  return prepare_executor({}, Arguments, workspaceSize, executor);\n"
      "}}\n"
      "extern \"C\" {} {{\n"
      "  return run_executor({}, workspace, workspaceSize, executor, stream);\n"
      "}}\n",
      built, op.definition().type, folder, chip.name, first_step(op, prefix), addresses, built,
      second_step(op, prefix), built);
}

}  // namespace hostcore::tools
