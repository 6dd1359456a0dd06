#include <fmt/core.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "hostcore/elementwise.h"
#include "hostcore/input_error.h"
#include "hostcore/matmul.h"
#include "hostcore/project/package.h"
#include "operators/plan_text.h"
#include "options.h"
#include "problem.h"
#include "torch_call.h"

namespace hostcore::python {
namespace {

using tools::Tensor;

void refuse_unknown_settings(const char* name, const tools::Choice& choice) {
  if (!choice.macros.empty()) throw InputError(fmt::format("{} takes no defines", name));
  if (!choice.real_fields.empty())
    throw InputError(fmt::format("{} has no option '{}'", name, choice.real_fields.begin()->first));
  if (!choice.fields.empty())
    throw InputError(fmt::format("{} has no option '{}'", name, choice.fields.begin()->first));
}

nb::object call_add(nb::handle x, nb::handle y, nb::object out, const nb::dict& given) {
  const Options options = read_options(given);
  refuse_unknown_settings("add", options.choice);
  const Tensor first = borrow(x, ArrayUse::Read, "x");
  const Tensor second = borrow(y, ArrayUse::Read, "y");
  if (first.spec != second.spec) {
    throw InputError(fmt::format("add's inputs differ: {} and {}", to_string(first.spec),
                                 to_string(second.spec)));
  }
  const Tensor sum = output_like(out, x, first.spec);
  report(released([&] {
    return add(sum.spec.type, first.data, second.data, sum.data, sum.spec.elements(),
               options.choice.common, options.run);
  }));
  return out;
}

nb::object call_ceil(nb::handle x, nb::object out, const nb::dict& given) {
  const Options options = read_options(given);
  refuse_unknown_settings("ceil", options.choice);
  const Tensor input = borrow(x, ArrayUse::Read, "x");
  const Tensor output = output_like(out, x, input.spec);
  report(released([&] {
    return ceil(input.spec.type, input.data, output.data, input.spec.elements(),
                options.choice.common, options.run);
  }));
  return out;
}

// With no tiling named, it gets the one that suits this CPU.
nb::object call_matmul(nb::handle a, nb::handle b, nb::object out,
                       const std::optional<std::string>& out_dtype, const nb::dict& given) {
  const Options options = read_options(given);
  const Tensor left = borrow(a, ArrayUse::Read, "a");
  const Tensor right = borrow(b, ArrayUse::Read, "b");
  tools::Problem problem{.inputs = {left.spec, right.spec}};
  if (out_dtype) {
    problem.output_type = tools::parse_dtype(*out_dtype);
  } else if (!out.is_none()) {
    problem.output_type = borrow(out, ArrayUse::Write, "out").spec.type;
  }
  const auto op = tools::make_matmul_operator();
  const tools::Plan plan = op->plan(problem, options.choice);
  const Tensor product = output_for(out, plan.outputs[0], a, false);
  report(released([&] {
    if (options.choice.common != TilingChoice{} || !options.choice.fields.empty()) {
      return op->run(plan, std::array{left, right}, {&product, 1}, options.run);
    }
    const auto length = [](const Tensor& matrix, int axis) {
      return static_cast<std::uint64_t>(matrix.spec.shape[axis]);
    };
    return matmul(
        {left.spec.type, length(left, 0), length(right, 1), length(left, 1), product.spec.type},
        left.data, right.data, product.data, {}, options.run);
  }));
  return out;
}

nb::list run_operator(const tools::Operator& op, const nb::list& inputs, const nb::list& outs,
                      const nb::dict& extras, const nb::dict& given) {
  const Options options = read_options(given);
  tools::Problem problem = problem_of(nb::borrow<nb::sequence>(inputs), extras);
  // The caller's own outputs have to match the guess, and so confirm it.
  problem.accepts_guessed_shapes = outs.size() != 0;
  const tools::Plan plan = released([&] { return op.plan(problem, options.choice); });
  if (outs.size() != 0 && outs.size() != plan.outputs.size()) {
    throw InputError(fmt::format("{} has {} outputs, but out has {}", op.name(),
                                 plan.outputs.size(), outs.size()));
  }
  nb::list results;
  std::vector<Tensor> outputs;
  for (const tools::TensorSpec& spec : plan.outputs) {
    nb::object out = outs.size() != 0 ? nb::object(outs[outputs.size()]) : nb::none();
    outputs.push_back(
        output_for(out, spec, inputs.size() != 0 ? nb::object(inputs[0]) : nb::none(), true));
    results.append(out);
  }
  if (outs.size() != 0) {
    report(interruptible([&] { return op.run(plan, problem.values, outputs, options.run); }));
    return results;
  }
  report(
      interruptible([&] { return op.run_and_trim(plan, problem.values, outputs, options.run); }));
  for (const std::size_t i : plan.computed_shapes) {
    const nb::object flat = results[i].attr("reshape")(-1);
    const nb::object kept = flat[nb::slice(outputs[i].spec.elements())];
    results[i] = kept.attr("reshape")(outputs[i].spec.shape);
  }
  return results;
}

using NamedSpec = std::pair<std::string, tools::Shape>;

std::vector<NamedSpec> infer_outputs(const tools::Operator& op,
                                     const std::vector<std::optional<NamedSpec>>& inputs,
                                     const nb::dict& extras, const nb::dict& given) {
  const tools::Choice choice = read_options(given).choice;
  tools::Problem problem = extras_of(extras);
  for (const std::optional<NamedSpec>& input : inputs) {
    problem.inputs.emplace_back();
    if (input) problem.inputs.back() = {tools::parse_dtype(input->first), input->second};
  }
  std::vector<NamedSpec> outputs;
  for (const tools::TensorSpec& spec : released([&] { return op.infer(problem, choice); }))
    outputs.emplace_back(name_of(spec.type), spec.shape);
  return outputs;
}

// The inputs, outputs and attributes, as rows for _signature.py.
nb::tuple parameters_of(const tools::Operator& op) {
  nb::list inputs, outputs, attributes;
  const project::Definition* definition = op.definition();
  if (definition == nullptr) {
    const tools::Signature own = op.signature();
    for (const std::string& name : own.inputs) inputs.append(nb::make_tuple(name));
    for (const std::string& name : own.outputs) outputs.append(nb::make_tuple(name));
    return nb::make_tuple(inputs, outputs, attributes);
  }
  const auto row = [](const project::Parameter& one) {
    return nb::make_tuple(one.name, one.presence == project::Presence::Optional,
                          one.presence == project::Presence::Dynamic, one.shape_depends_on_compute);
  };
  for (const project::Parameter& input : definition->inputs) inputs.append(row(input));
  for (const project::Parameter& output : definition->outputs) outputs.append(row(output));
  constexpr const char* kTypes[] = {"int",   "float",   "bool",   "str",
                                    "int[]", "float[]", "bool[]", "int[][]"};
  for (const project::Attribute& one : definition->attributes) {
    nb::object values = one.reals.empty() ? nb::cast(one.integers) : nb::cast(one.reals);
    if (one.type == project::Attribute::String) values = nb::cast(one.text);
    if (one.type == project::Attribute::ListListInt) values = nb::cast(one.lists);
    attributes.append(nb::make_tuple(one.name, kTypes[one.type], one.is_optional,
                                     one.has_value ? values : nb::none()));
  }
  return nb::make_tuple(inputs, outputs, attributes);
}

}  // namespace

void bind_operators(nb::module_& module) {
  using namespace nb::literals;
  module.def("add", call_add, "x"_a.none(), "y"_a.none(), "out"_a.none(), "options"_a);
  module.def("ceil", call_ceil, "x"_a.none(), "out"_a.none(), "options"_a);
  module.def("matmul", call_matmul, "a"_a.none(), "b"_a.none(), "out"_a.none(),
             "out_dtype"_a.none(), "options"_a);

  nb::class_<tools::Operator>(module, "Operator")
      .def("name", &tools::Operator::name)
      .def("parameters", parameters_of)
      .def("infer", infer_outputs)
      .def("run", run_operator)
      .def("tiling", [](const tools::Operator& op, const nb::dict& given, const nb::dict& options) {
        const tools::Problem problem = problem_of(op, given);
        const tools::Choice choice = read_options(options).choice;
        return released([&] { return plan_json(op, problem, op.plan(problem, choice)); });
      });
  module.def("find_operator", [](const std::string& name, const std::vector<std::string>& flags) {
    return released([&] { return tools::find_operator(name, show_progress, {.flags = flags}); });
  });
  bind_torch_calls(module);
}

}  // namespace hostcore::python
