#include "problem.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arrays.h"

namespace hostcore::python {
namespace {

template <class Parse>
auto parse_each(const nb::dict& given, const char* key, Parse parse) {
  std::vector<decltype(parse(""))> values;
  for (const std::string& text : nb::cast<std::vector<std::string>>(given[key]))
    values.push_back(parse(text));
  return values;
}

tools::Problem with_extras(tools::Problem problem, const nb::dict& given) {
  problem.attributes = nb::cast<std::map<std::string, std::string>>(given["attrs"]);
  for (const DType type : parse_each(given, "out_dtype", tools::parse_dtype))
    problem.output_type = type;
  problem.output_shapes = parse_each(given, "out_shapes", tools::parse_shape);
  problem.list_lengths = nb::cast<std::vector<std::size_t>>(given["list_lengths"]);
  return problem;
}

}  // namespace

tools::Problem extras_of(const nb::dict& given) { return with_extras({}, given); }

tools::Problem problem_of(const tools::Operator& op, const nb::dict& given) {
  return with_extras(op.problem_for(parse_each(given, "shapes", tools::parse_shape),
                                    parse_each(given, "dtypes", tools::parse_dtype)),
                     given);
}

tools::Problem problem_of(const nb::sequence& inputs, const nb::dict& given) {
  tools::Problem problem;
  for (const nb::handle input : inputs) {
    const std::string name = "input " + std::to_string(problem.inputs.size() + 1);
    const tools::Tensor& tensor = problem.values.emplace_back(
        input.is_none() ? tools::Tensor() : borrow(input, ArrayUse::Read, name.c_str()));
    problem.inputs.push_back(input.is_none() ? std::nullopt : std::optional(tensor.spec));
  }
  return with_extras(std::move(problem), given);
}

}  // namespace hostcore::python
