#include "operators/operator.h"

#include <fmt/core.h>

#include <cmath>
#include <filesystem>

#include "base/text.h"
#include "hostcore/input_error.h"

namespace hostcore::tools {

void Choice::set_field(const std::string& name, const std::string& number) {
  fields.erase(name);
  real_fields.erase(name);
  if (const auto whole = to_number<std::int64_t>(number)) {
    fields[name] = *whole;
  } else if (const auto real = to_number<double>(number); real && std::isfinite(*real)) {
    real_fields[name] = *real;
  } else {
    throw InputError(fmt::format("{} must be a number, not '{}'", name, number));
  }
}

Problem Operator::problem_for(std::span<const Shape> shapes, std::span<const DType> types) const {
  const Signature own = signature();
  const std::size_t count = own.inputs.size();
  if (shapes.empty() && count != 0) throw InputError(fmt::format("{} needs --shape", name()));
  for (const auto& [given, what] :
       {std::pair(shapes.size(), "shapes"), std::pair(types.size(), "dtypes")}) {
    if (given > 1 && given != count) {
      throw InputError(
          fmt::format("{} has {} inputs, but {} {} are given", name(), count, given, what));
    }
  }
  // One dtype is the first input's, and picks the combination for the rest.
  std::vector<DType> row =
      types.empty() ? own.input_types.at(0) : std::vector<DType>(count, types[0]);
  if (types.size() > 1) row.assign(types.begin(), types.end());
  if (types.size() == 1) {
    for (auto allowed = own.input_types.rbegin(); allowed != own.input_types.rend(); ++allowed) {
      if (!allowed->empty() && allowed->front() == types[0]) row = *allowed;
    }
  }
  Problem problem;
  for (std::size_t i = 0; i < count; ++i)
    problem.inputs.emplace_back(TensorSpec{row[i], shapes[shapes.size() == 1 ? 0 : i]});
  return problem;
}

std::vector<Tensor> allocate_outputs(const Plan& plan) {
  std::vector<Tensor> outputs;
  for (const TensorSpec& spec : plan.outputs) outputs.push_back(allocate_tensor(spec));
  return outputs;
}

std::string tensor_name(const std::vector<std::string>& names, std::size_t index) {
  if (index < names.size()) return names[index];
  return fmt::format("{}+{}", names.empty() ? "" : names.back(), index + 1 - names.size());
}

std::unique_ptr<Operator> find_operator(const std::string& name, const Progress& progress,
                                        const BuildOptions& build) {
  if (name == "add") return make_add_operator();
  if (name == "ceil") return make_ceil_operator();
  if (name == "matmul") return make_matmul_operator();
  std::error_code ignored;
  if (std::filesystem::is_directory(name, ignored) ||
      std::filesystem::is_directory(name.substr(0, name.rfind(':')), ignored))
    return load_project_operator(name, progress, build);
  throw InputError(fmt::format(
      "'{}' is neither add, ceil or matmul nor the folder of an operator project", name));
}

}  // namespace hostcore::tools
