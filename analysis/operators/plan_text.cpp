#include "operators/plan_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace hostcore::tools {
namespace {

using Json = nlohmann::ordered_json;

Json tensor_json(const std::string& name, const TensorSpec& spec) {
  return {{"name", name}, {"dtype", name_of(spec.type)}, {"shape", spec.shape}};
}

Json fields_json(const std::vector<TilingField>& fields) {
  Json object = Json::object();
  for (const TilingField& field : fields) {
    Json values = Json::array();
    for (const std::string& text : field.values) {
      const Json value = Json::parse(text, nullptr, false);
      values.push_back(value.is_discarded() ? Json(text) : value);  // inf and nan stay text
    }
    Json* place = &object;
    for (std::size_t start = 0; start <= field.name.size();) {
      const std::size_t end = std::min(field.name.size(), field.name.find('.', start));
      place = &(*place)[field.name.substr(start, end - start)];
      start = end + 1;
    }
    *place = field.is_array ? values : values[0];
  }
  return object;
}

}  // namespace

std::string plan_text(const Operator& op, const Problem& problem, const Plan& plan) {
  const Signature signature = op.signature();
  std::string text = fmt::format("{} on {}\n", op.name(), plan.chip->name);
  for (std::size_t i = 0; i < problem.inputs.size(); ++i) {
    text += fmt::format("  in  {}: {}\n", tensor_name(signature.inputs, i),
                        problem.inputs[i] ? to_string(*problem.inputs[i]) : "absent");
  }
  for (std::size_t i = 0; i < plan.outputs.size(); ++i)
    text += fmt::format("  out {}: {}\n", tensor_name(signature.outputs, i),
                        to_string(plan.outputs[i]));
  text += fmt::format("  blockDim {}, tiling key {}, workspace {} bytes\n\n{} ({} bytes)\n",
                      plan.block_dim, plan.tiling_key, plan.workspace_bytes,
                      plan.tiling_struct.empty() ? "Tiling data" : plan.tiling_struct,
                      plan.tiling_bytes.size());
  std::size_t name_width = 0, type_width = 0;
  for (const TilingField& field : plan.fields) {
    name_width = std::max(name_width, field.name.size());
    type_width = std::max(type_width, field.type.size());
  }
  for (const TilingField& field : plan.fields) {
    text += fmt::format("  {:{}}  {:{}}  {}{}{}\n", field.type, type_width, field.name, name_width,
                        field.is_array ? "[" : "", fmt::join(field.values, ", "),
                        field.is_array ? "]" : "");
  }
  const std::string picture = op.draw(plan);
  return picture.empty() ? text : text + "\n" + picture;
}

std::string plan_json(const Operator& op, const Problem& problem, const Plan& plan) {
  return case_json(op, problem, plan, {});
}

std::string case_json(const Operator& op, const Problem& problem, const Plan& plan,
                      std::span<const Tensor> results) {
  const Signature signature = op.signature();
  Json inputs = Json::array(), outputs = Json::array();
  for (std::size_t i = 0; i < problem.inputs.size(); ++i)
    inputs.push_back(problem.inputs[i]
                         ? tensor_json(tensor_name(signature.inputs, i), *problem.inputs[i])
                         : Json());
  for (std::size_t i = 0; i < plan.outputs.size(); ++i)
    outputs.push_back(tensor_json(tensor_name(signature.outputs, i), plan.outputs[i]));
  for (const std::size_t i : plan.computed_shapes) {
    if (!results.empty()) outputs[i]["resultShape"] = results[i].spec.shape;
  }
  Json json = {{"version", 1},
               {"operator", op.name()},
               {"chip", plan.chip->name},
               {"inputs", inputs},
               {"outputs", outputs},
               {"blockDim", plan.block_dim},
               {"tilingKey", plan.tiling_key},
               {"workspaceBytes", plan.workspace_bytes},
               {"tilingStruct", plan.tiling_struct},
               {"tilingData", fields_json(plan.fields)},
               {"tilingBytes", fmt::format("{:02x}", fmt::join(plan.tiling_bytes, ""))}};
  if (!problem.attributes.empty()) json["attributes"] = problem.attributes;
  if (!problem.formats.empty()) json["formats"] = problem.formats;
  if (const auto* details = std::any_cast<ElementwisePlan>(&plan.details)) {
    json["buffers"] = details->buffers;
    json["tail"] = name_of(details->tail);
    json["ub"] = {{"budgetBytes", details->ub_bytes},
                  {"queueBytes", details->tiling.queue_bytes},
                  {"scratchBytes", details->scratch_bytes}};
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace hostcore::tools
