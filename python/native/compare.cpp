#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "arrays.h"
#include "compare/report.h"
#include "options.h"
#include "problem.h"

namespace hostcore::python {
namespace {

// Gives whether it passed, and the report as text, JSON and HTML.
nb::tuple compare(nb::handle actual, nb::handle expected, nb::handle reference,
                  const nb::dict& criterion, nb::handle rerun) {
  const tools::TensorReader first = borrow(actual, ArrayUse::Read, "actual");
  const tools::TensorReader second = borrow(expected, ArrayUse::Read, "expected");
  tools::CompareOptions options{.criterion = criterion_of(criterion),
                                .allows_vacuous = nb::cast<bool>(criterion["allow_vacuous"])};
  if (!reference.is_none()) options.reference = borrow(reference, ArrayUse::Read, "reference");
  tools::Problem problem;
  if (!rerun.is_none()) {
    const auto& op = nb::cast<const tools::Operator&>(rerun["op"]);
    problem = problem_of(nb::borrow<nb::sequence>(rerun["inputs"]),
                         nb::borrow<nb::dict>(rerun["extras"]));
    problem.accepts_guessed_shapes = true;
    const Options settings = read_options(nb::borrow<nb::dict>(rerun["options"]));
    const auto output = nb::cast<std::size_t>(rerun["output"]);
    options.rerun = interruptible([&] {
      return rerun_operator(op, problem, op.plan(problem, settings.choice), output, settings.run);
    });
  }
  const tools::Comparison result = released([&] { return tools::compare(first, second, options); });
  const bool passed = result.passed && (!options.rerun || options.rerun->result.ok());
  return nb::make_tuple(passed, comparison_text(result), comparison_json(result),
                        comparison_html(result));
}

}  // namespace

// _compare.py has checked the values.
tools::Criterion criterion_of(const nb::dict& given) {
  return {.kind = static_cast<tools::Criterion::Kind>(nb::cast<int>(given["kind"])),
          .ulps = nb::cast<std::uint64_t>(given["ulp"]),
          .rtol = nb::cast<double>(given["rtol"]),
          .atol = nb::cast<double>(given["atol"]),
          .allowed_fraction = nb::cast<double>(given["fraction"]),
          .nans = tools::parse_nans(nb::cast<std::string>(given["nan"])),
          .signed_zeros = nb::cast<std::optional<bool>>(given["signed_zeros"])};
}

void bind_compare(nb::module_& module) {
  using namespace nb::literals;
  module.def("compare", compare, "actual"_a.none(), "expected"_a.none(), "reference"_a.none(),
             "criterion"_a, "rerun"_a.none());
}

}  // namespace hostcore::python
