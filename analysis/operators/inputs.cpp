#include "operators/inputs.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "hostcore/input_error.h"

namespace hostcore::tools {
namespace {

std::optional<Range> usual_range(const std::string& name, const Problem& problem, DType type,
                                 double float_reach) {
  if (is_float(type)) return Range{-float_reach, float_reach};
  if (is_named_like(name, {"mask", "cond"})) return Range{0, 1};
  if (!is_named_like(name, {"index", "indices", "idx", "ids", "label", "target", "position"}))
    return std::nullopt;
  const Shape& shape = problem.inputs[0] ? problem.inputs[0]->shape : Shape();
  return Range{0, shape.empty() ? 0 : std::max<std::int64_t>(std::ranges::min(shape) - 1, 0)};
}

}  // namespace

bool is_named_like(std::string name, std::initializer_list<std::string_view> parts) {
  return holds_any(lower_case(std::move(name)), parts);
}

void require_tensor_name(const std::string& what, const std::string& name,
                         const std::vector<std::string>& names) {
  if (!name.empty() && std::ranges::count(names, name) == 0)
    throw InputError(
        fmt::format("{} '{}', but there are only {}", what, name, fmt::join(names, ", ")));
}

std::vector<Tensor> generate_inputs(const Operator& op, const Problem& problem,
                                    const InputValues& values) {
  const std::vector<std::string> names = op.signature().inputs;
  std::vector<Tensor> tensors;
  for (const auto& spec : problem.inputs) {
    Tensor& tensor = tensors.emplace_back();
    if (!spec) continue;
    const std::size_t index = tensors.size() - 1;
    const std::string& name = names[std::min(index, names.size() - 1)];
    const auto given = values.ranges.find(values.ranges.contains(name) ? name : "");
    const std::optional<Range> range =
        given != values.ranges.end() ? given->second
                                     : usual_range(name, problem, spec->type, values.float_reach);
    GenerateOptions options{values.seed, values.edges, range};
    if (values.distributions.contains(index)) options.distribution = values.distributions.at(index);
    tensor = generate_tensor(*spec, options, index);
  }
  return tensors;
}

}  // namespace hostcore::tools
