#include "operators/formats.h"

#include "base/message.h"
#include "operator/formats.h"
#include "operators/inputs.h"

namespace hostcore::tools {
namespace {

using project::is_blocked;

// The inputs' and then the outputs', as in a Combination.
std::vector<std::string> names_of(const project::Definition& definition) {
  std::vector<std::string> names;
  for (const auto* side : {&definition.inputs, &definition.outputs}) {
    for (const project::Parameter& parameter : *side) names.emplace_back(parameter.name);
  }
  return names;
}

ge::Format format_in(const std::string& text) {
  return project::parse_format(text.substr(0, text.find(':')));
}

}  // namespace

void ask_for_formats(const project::Definition& definition, const Problem& problem,
                     project::OperatorCall& call) {
  if (problem.formats.empty()) return;
  const std::vector<std::string> names = names_of(definition);
  for (const auto& [name, text] : problem.formats)
    require_tensor_name("a format is given for the tensor", name, names);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!problem.formats.contains(names[i])) continue;
    const std::string& text = problem.formats.at(names[i]);
    const std::size_t inputs = call.inputs.size();
    for (project::CallTensor& operand : i < inputs ? call.inputs[i] : call.outputs[i - inputs]) {
      operand.format = format_in(text);
      if (const std::size_t colon = text.find(':'); colon != std::string::npos)
        operand.logical_shape = parse_shape(text.substr(colon + 1));
    }
  }
}

void require_formats(const project::Definition& definition, const Problem& problem,
                     const project::OperatorCall& call) {
  if (problem.formats.empty()) return;
  const std::vector<std::string> names = names_of(definition);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const ge::Format taken = call.combination.formats[i];
    if (i >= call.inputs.size() && is_blocked(taken) && problem.output_shapes.empty()) {
      reject("{} stores {} as {}; give the shape of its blocks with --out-shape", definition.type,
             names[i], ge::GetFormatName(taken));
    }
    if (!problem.formats.contains(names[i])) continue;
    const ge::Format given = format_in(problem.formats.at(names[i]));
    const bool is_either_nd = given == ge::FORMAT_ND || taken == ge::FORMAT_ND;
    if (given != taken && (!is_either_nd || is_blocked(given) || is_blocked(taken))) {
      reject("with these dtypes and formats, {} takes {} as {}, not {}", definition.type, names[i],
             ge::GetFormatName(taken), ge::GetFormatName(given));
    }
  }
}

}  // namespace hostcore::tools
