#include "torch_call.h"

#include <nanobind/stl/vector.h>

#include <algorithm>
#include <deque>

#include "arrays.h"
#include "hostcore/input_error.h"
#include "hostcore/project/package.h"
#include "options.h"
#include "problem.h"

namespace hostcore::python {
namespace {

using tools::Tensor;

// An operator with its attributes and options fixed. A model calls it again and again with a few
// shapes, so it keeps their plans. PyTorch counts on the inputs staying as they are, so a store to
// one is a fault unless its position is in `writable`.
class TorchCall {
 public:
  TorchCall(const tools::Operator& op, const nb::dict& extras, const nb::dict& options,
            std::vector<std::size_t> writable)
      : op_(op),
        extras_(extras_of(extras)),
        options_(read_options(options)),
        writable_(std::move(writable)),
        tiling_reads_values_(op.definition() != nullptr &&
                             std::ranges::any_of(op.definition()->inputs,
                                                 &project::Parameter::is_value_dependent)) {}

  nb::tuple operator()(const nb::tuple& given) {
    std::vector<Tensor> inputs(given.size());
    nb::handle first;
    const tools::TensorSpec* first_spec = nullptr;
    for (std::size_t i = given.size(); i-- > 0;) {
      const nb::handle input = given[i];
      if (input.is_none()) continue;
      inputs[i] = borrow(first = input, Use::Read, "an input");
      inputs[i].read_only |= std::ranges::count(writable_, i) == 0;
      first_spec = &inputs[i].spec;
    }
    if (first_spec == nullptr) throw InputError(op_.name() + " is given no tensor");
    const std::shared_ptr<const Planned> planned = plan_for(given, inputs);

    const std::vector<tools::TensorSpec>& specs = planned->plan.outputs;
    auto results = nb::steal<nb::tuple>(PyTuple_New(static_cast<Py_ssize_t>(specs.size())));
    std::vector<Tensor> outputs(specs.size());
    for (std::size_t i = 0; i < specs.size(); ++i) {
      nb::object out;
      outputs[i] = new_torch_output(out, specs[i], first, *first_spec);
      PyTuple_SetItem(results.ptr(), static_cast<Py_ssize_t>(i), out.release().ptr());
    }
    report(interruptible([&] { return op_.run(planned->plan, inputs, outputs, options_.run); }));
    return results;
  }

 private:
  static constexpr std::size_t kMostPlans = 64;

  struct Planned {
    std::vector<std::optional<tools::TensorSpec>> inputs;
    tools::Plan plan;
  };

  // The GIL guards the list, and the pointer keeps a plan alive while another thread changes it.
  std::shared_ptr<const Planned> plan_for(const nb::tuple& given,
                                          const std::vector<Tensor>& inputs) {
    for (const std::shared_ptr<const Planned>& known : plans_) {
      bool fits = known->inputs.size() == inputs.size();
      for (std::size_t i = 0; fits && i < inputs.size(); ++i)
        fits = given[i].is_none() ? !known->inputs[i] : known->inputs[i] == inputs[i].spec;
      if (fits) return known;
    }
    tools::Problem problem = extras_;
    for (std::size_t i = 0; i < inputs.size(); ++i)
      problem.inputs.push_back(given[i].is_none() ? std::nullopt : std::optional(inputs[i].spec));
    if (tiling_reads_values_) problem.values = inputs;
    auto planned = std::make_shared<const Planned>(
        Planned{problem.inputs, released([&] { return op_.plan(problem, options_.choice); })});
    if (!tiling_reads_values_) plans_.push_front(planned);
    if (plans_.size() > kMostPlans) plans_.pop_back();
    return planned;
  }

  const tools::Operator& op_;
  const tools::Problem extras_;
  const Options options_;
  const std::vector<std::size_t> writable_;
  const bool tiling_reads_values_;
  std::deque<std::shared_ptr<const Planned>> plans_;  // newest first
};

}  // namespace

void bind_torch_calls(nb::module_& module) {
  nb::class_<TorchCall>(module, "TorchCall")
      .def(nb::init<const tools::Operator&, const nb::dict&, const nb::dict&,
                    std::vector<std::size_t>>(),
           nb::keep_alive<1, 2>())
      .def("__call__", &TorchCall::operator());
}

}  // namespace hostcore::python
