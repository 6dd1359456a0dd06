#include "toolkit/vendor_names.h"

#include <map>

#include "hostcore/input_error.h"

namespace hostcore::tools {

std::string vendor_name_of(ge::DataType type) {
  if (type == ge::DT_FLOAT) return "float32";
  return type == ge::DT_BF16 ? "bfloat16" : lower_case(project::describe(type).name + sizeof("DT"));
}

ge::DataType parse_vendor_type(const std::string& name) {
  static const std::map<std::string, ge::DataType> kShortForms = {
      {"half", ge::DT_FLOAT16}, {"fp16", ge::DT_FLOAT16}, {"float", ge::DT_FLOAT},
      {"fp32", ge::DT_FLOAT},   {"bf16", ge::DT_BF16},    {"float64", ge::DT_DOUBLE},
      {"fp64", ge::DT_DOUBLE},  {"int", ge::DT_INT32}};
  std::string plain = lower_case(name);
  if (plain.starts_with("dt_")) plain.erase(0, 3);
  if (plain.ends_with("_t")) plain.resize(plain.size() - 2);
  if (kShortForms.contains(plain)) return kShortForms.at(plain);
  for (const project::TypeCode& row : project::kDataTypes) {
    const auto type = static_cast<ge::DataType>(row.code);
    if (vendor_name_of(type) == plain) return type;
  }
  throw InputError("unknown type '" + name + "'");
}

}  // namespace hostcore::tools
