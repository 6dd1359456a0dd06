#include "project/template_keys.h"

#include <fmt/format.h>

#include "ascendc/host_api/tiling/template_argument.h"
#include "base/message.h"
#include "operator/call.h"

namespace hostcore::tools {
namespace {

using project::TemplateArgument;
using project::TemplateSelection;
using project::TemplateSpace;
using Values = std::vector<std::uint64_t>;

constexpr std::size_t kMostKeys = 4096;

// What the selection leaves of a declared argument's values.
const Values& allowed(const TemplateSelection& selection, const TemplateArgument& declared) {
  for (const TemplateArgument& one : selection) {
    if (one.name == declared.name ||
        (one.kind == TemplateArgument::KernelType && declared.kind == one.kind)) {
      return one.values;
    }
  }
  return declared.values;
}

KernelType kernel_type_of(std::uint64_t code) {
  if (code == ASCENDC_TPL_AIC_ONLY || code == ASCENDC_TPL_MIX_AIC_1_0) return KernelType::CubeOnly;
  if (code == ASCENDC_TPL_MIX_AIC_1_1) return KernelType::Mix1To1;
  return code == ASCENDC_TPL_MIX_AIC_1_2 ? KernelType::Mix1To2 : KernelType::VectorOnly;
}

std::vector<TemplateSelection> selections_of(const TemplateSpace& space) {
  return space.selections.empty() ? std::vector<TemplateSelection>(1) : space.selections;
}

}  // namespace

TemplateInstance decode_key(const TemplateSpace& space, std::uint64_t key) {
  Values values;
  std::vector<std::string> spelled;
  std::optional<KernelType> declared_type;
  std::uint64_t rest = key;
  for (const TemplateArgument& argument : space.arguments) {
    std::uint64_t value = argument.bits < 64 ? rest % (std::uint64_t{1} << argument.bits) : rest;
    rest = argument.bits < 64 ? rest >> argument.bits : 0;
    if (argument.kind == TemplateArgument::Number) {
      if (value >= argument.values.size())
        reject("the tiling key {} gives {} no declared value", key, argument.name);
      value = argument.values[value];
    }
    if (argument.kind == TemplateArgument::KernelType) declared_type = kernel_type_of(value);
    values.push_back(value);
    spelled.push_back(argument.kind == TemplateArgument::Type
                          ? kernel_type_name(static_cast<int>(value))
                          : std::to_string(value));
  }

  TemplateInstance instance{"<" + listed(spelled) + ">"};
  for (const TemplateSelection& selection : selections_of(space)) {
    bool matches = rest == 0;
    for (std::size_t i = 0; i < values.size(); ++i)
      matches =
          matches && std::ranges::count(allowed(selection, space.arguments[i]), values[i]) != 0;
    if (!matches) continue;
    for (const TemplateArgument& one : selection) {
      if (one.kind == TemplateArgument::Struct) instance.tiling_struct = one.name;
      if (one.kind == TemplateArgument::KernelType)
        instance.type = kernel_type_of(one.values.at(0));
    }
    instance.type = declared_type.value_or(instance.type);
    return instance;
  }
  reject("the tiling key {} stands for {}, which no ASCENDC_TPL_ARGS_SEL selects", key,
         instance.arguments);
}

std::set<std::uint64_t> selected_keys(const TemplateSpace& space) {
  std::set<std::uint64_t> keys;
  for (const TemplateSelection& selection : selections_of(space)) {
    std::vector<Values> rows(1);
    for (const TemplateArgument& argument : space.arguments) {
      const Values& values = allowed(selection, argument);
      if (rows.size() * values.size() + keys.size() > kMostKeys)
        reject("{} selects more than {} template instances", space.op, kMostKeys);
      for (const Values& row : std::exchange(rows, {})) {
        for (const std::uint64_t value : values) {
          if (value < ASCENDC_TPL_INPUT(0) || argument.kind != TemplateArgument::Type)
            rows.emplace_back(row).push_back(value);
        }
      }
    }
    for (const Values& row : rows) keys.insert(space.encode(row));
  }
  return keys;
}

std::string kernel_type_name(int data_type) {
  constexpr std::pair<int, const char*> kOnlyOn950[] = {
      {ge::DT_HIFLOAT8, "hifloat8_t"},        {ge::DT_FLOAT8_E5M2, "fp8_e5m2_t"},
      {ge::DT_FLOAT8_E4M3FN, "fp8_e4m3fn_t"}, {ge::DT_FLOAT8_E8M0, "fp8_e8m0_t"},
      {ge::DT_FLOAT4_E2M1, "fp4x2_e2m1_t"},   {ge::DT_FLOAT4_E1M2, "fp4x2_e1m2_t"},
      {ge::DT_COMPLEX32, "complex32"},        {ge::DT_COMPLEX64, "complex64"}};
  for (const auto& [code, name] : kOnlyOn950) {
    if (code == data_type) return name;
  }
  const DType type = project::dtype_of(static_cast<ge::DataType>(data_type));
  switch (type) {
    case DType::Float16:
      return "half";
    case DType::Float32:
      return "float";
    case DType::Float64:
      return "double";
    case DType::Bool:
      return "bool";
    case DType::Int4:
      return "AscendC::int4b_t";
    case DType::Opaque:
      return "";
    default:
      return fmt::format("{}_t", name_of(type));
  }
}

}  // namespace hostcore::tools
