#include "project/aclnn_source.h"

#include <cctype>

#include "operator/aclnn_form.h"
#include "operator/text.h"

namespace hostcore::tools {
namespace {

using project::Parameter;
using project::text;

struct Declared {
  std::string type;
  std::string role;  // the OpDef's name, which may be a C++ keyword
};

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
  const auto handle = [&](const Parameter& parameter) {
    return Declared{text("const ", kHandles[static_cast<int>(handle_of(parameter))], "*"),
                    parameter.name};
  };
  const project::Definition& definition = op.definition();
  std::vector<Declared> all;
  for (const Parameter& input : definition.inputs) all.push_back(handle(input));
  for (const project::Attribute& attribute : definition.attributes)
    all.push_back({kAttributes[attribute.type], attribute.name});
  for (std::size_t i = 0; i < definition.outputs.size(); ++i) {
    if (!op.overwritten_input(i)) all.push_back(handle(definition.outputs[i]));
  }
  return all;
}

std::string as_identifier(std::string name) {
  for (char& letter : name) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0) letter = '_';
  }
  return name;
}

std::string first_step(const project::HostOperator& op, bool with_names) {
  std::string code =
      text("HOSTCORE_API aclnnStatus aclnn", op.definition().type, "GetWorkspaceSize(\n");
  std::size_t index = 0;
  for (const Declared& parameter : parameters_of(op)) {
    code +=
        text("    ", parameter.type,
             with_names ? text(" p", index++) : text(" /* ", as_identifier(parameter.role), " */"),
             ",\n");
  }
  return code + "    uint64_t* workspaceSize, aclOpExecutor** executor)";
}

std::string second_step(const project::HostOperator& op) {
  return text("HOSTCORE_API aclnnStatus aclnn", op.definition().type,
              "(\n    void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, "
              "aclrtStream stream)");
}

}  // namespace

std::vector<std::string> aclnn_header_names(const std::string& type) {
  // GRUCell is gru_cell, or g_r_u_cell.
  std::string by_words = "aclnn_";
  std::string by_capitals = by_words;
  const auto is_upper = [&](std::size_t i) {
    return std::isupper(static_cast<unsigned char>(type[i])) != 0;
  };
  for (std::size_t i = 0; i < type.size(); ++i) {
    if (i > 0 && is_upper(i) && type[i - 1] != '_') {
      by_capitals += '_';
      if (!is_upper(i - 1) || std::islower(static_cast<unsigned char>(type[i + 1])) != 0)
        by_words += '_';
    }
    for (std::string* name : {&by_words, &by_capitals})
      *name += static_cast<char>(std::tolower(static_cast<unsigned char>(type[i])));
  }
  if (by_words == by_capitals) return {by_words + ".h"};
  return {by_words + ".h", by_capitals + ".h"};
}

std::string aclnn_declarations(const project::HostOperator& op) {
  return text(first_step(op, false), ";\n", second_step(op), ";\n\n");
}

std::string aclnn_definitions(const project::HostOperator& op, const std::string& folder,
                              const Chip& chip) {
  const std::string built = "kBuilt" + op.definition().type;
  std::string addresses;
  for (std::size_t i = 0; i < parameters_of(op).size(); ++i) addresses += text("&p", i, ", ");
  return text(
      "static const hostcore::project::BuiltOperator ", built, "{\"", op.definition().type,
      "\", \"", folder, "\", \"", chip.name, "\"};\nextern \"C\" ", first_step(op, true),
      " {\n  const void* const arguments[] = {", addresses, "nullptr};\n  return prepare_executor(",
      built, ", arguments, workspaceSize, executor);\n}\nextern \"C\" ", second_step(op),
      " {\n  return run_executor(", built, ", workspace, workspaceSize, executor, stream);\n}\n");
}

}  // namespace hostcore::tools
