#include "torch_call.h"

#include <nanobind/stl/vector.h>

#include <algorithm>
#include <chrono>
#include <deque>

#include "arrays.h"
#include "hostcore/input_error.h"
#include "hostcore/project/package.h"
#include "options.h"
#include "problem.h"
#include "torch_state.h"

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
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (!given[i].is_none()) inputs[i] = borrow(given[i], ArrayUse::Read, "an input");
    }
    return run(given, inputs);
  }

  // `given` starts with the inputs' objects.
  nb::tuple run(const nb::tuple& given, std::vector<Tensor>& inputs) {
    for (std::size_t i = 0; i < inputs.size(); ++i)
      inputs[i].read_only |= std::ranges::count(writable_, i) == 0;
    const std::shared_ptr<Planned> planned = plan_for(given, inputs);

    const std::vector<TorchOutput>& makers = planned->outputs;
    auto results = nb::steal<nb::tuple>(PyTuple_New(static_cast<Py_ssize_t>(makers.size())));
    std::vector<Tensor> outputs(makers.size());
    for (std::size_t i = 0; i < makers.size(); ++i) {
      nb::object out;
      outputs[i] = makers[i].make(out);
      PyTuple_SetItem(results.ptr(), static_cast<Py_ssize_t>(i), out.release().ptr());
    }
    const auto work = [&] {
      return op_.run_and_trim(planned->plan, inputs, outputs, options_.run);
    };
    const auto start = std::chrono::steady_clock::now();
    const LaunchResult result = planned->was_brief ? released(work) : interruptible(work);
    planned->was_brief = result.ok() && std::chrono::steady_clock::now() - start < kBrief;
    report(result);
    for (const std::size_t i : planned->plan.computed_shapes)
      results[i].attr("resize_")(outputs[i].spec.shape);
    return results;
  }

 private:
  static constexpr std::size_t kMostPlans = 64;
  // Letting Ctrl-C stop a kernel takes two system calls, a good part of a call as short as this.
  static constexpr std::chrono::microseconds kBrief{20};

  struct Planned {
    std::vector<std::optional<tools::TensorSpec>> inputs;
    tools::Plan plan;
    std::vector<TorchOutput> outputs;
    bool was_brief = false;  // its last run
  };

  // The GIL guards the list, and the pointer keeps a plan alive while another thread changes it.
  std::shared_ptr<Planned> plan_for(const nb::tuple& given, const std::vector<Tensor>& inputs) {
    for (const std::shared_ptr<Planned>& known : plans_) {
      bool fits = known->inputs.size() == inputs.size();
      for (std::size_t i = 0; fits && i < inputs.size(); ++i)
        fits = given[i].is_none() ? !known->inputs[i] : known->inputs[i] == inputs[i].spec;
      if (fits) return known;
    }
    tools::Problem problem = extras_;
    for (std::size_t i = 0; i < inputs.size(); ++i)
      problem.inputs.push_back(given[i].is_none() ? std::nullopt : std::optional(inputs[i].spec));
    if (std::ranges::none_of(problem.inputs, [](const auto& input) { return input.has_value(); }))
      throw InputError(op_.name() + " is given no tensor");
    if (tiling_reads_values_) problem.values = inputs;
    auto planned = std::make_shared<Planned>(
        Planned{problem.inputs, released([&] { return op_.plan(problem, options_.choice); })});
    for (const tools::TensorSpec& spec : planned->plan.outputs) planned->outputs.emplace_back(spec);
    if (!tiling_reads_values_) plans_.push_front(planned);
    if (plans_.size() > kMostPlans) plans_.pop_back();
    return planned;
  }

  const tools::Operator& op_;
  const tools::Problem extras_;
  const Options options_;
  const std::vector<std::size_t> writable_;
  const bool tiling_reads_values_;
  std::deque<std::shared_ptr<Planned>> plans_;  // newest first
};

// Appends a text that no other value has. False for what is not plain data.
bool spell(std::string& text, nb::handle value) {
  PyObject* object = value.ptr();
  const auto add = [&](char kind, auto number) {
    text.append(1, kind).append(reinterpret_cast<const char*>(&number), sizeof number);
    return true;
  };
  if (value.is_none() || PyBool_Check(object)) return add('o', object);
  if (PyFloat_CheckExact(object)) return add('f', PyFloat_AsDouble(object));
  if (std::int64_t whole = 0; PyLong_CheckExact(object) && nb::try_cast(value, whole))
    return add('i', whole);
  if (PyUnicode_CheckExact(object)) {
    Py_ssize_t size = 0;
    const char* letters = PyUnicode_AsUTF8AndSize(object, &size);
    if (letters == nullptr) throw nb::python_error();
    add('s', size);
    text.append(letters, size);
    return true;
  }
  if (!PyList_CheckExact(object) && !PyTuple_CheckExact(object)) return false;
  add('l', nb::len(value));
  for (const nb::handle item : value) {
    // Lists of lists are rare, and one could hold itself.
    if (PyList_Check(item.ptr()) || PyTuple_Check(item.ptr()) || !spell(text, item)) return false;
  }
  return true;
}

// Stands before PyTorch's dispatcher, whose way to a Python kernel takes longer than a small
// operator does. A call on plain CPU tensors that nothing watches goes straight to the TorchCall
// that the dispatcher led to when it was last given the same attributes. Every other goes to
// `general`. `learn` takes the first route too, and gives the result and the TorchCall, if any.
class TorchShortcut {
 public:
  TorchShortcut(std::size_t input_count, nb::object general, nb::object learn)
      : input_count_(input_count), general_(std::move(general)), learn_(std::move(learn)) {}

  // The type's tp_call, which unlike a bound method takes the arguments as they are.
  static PyObject* call(PyObject* self, PyObject* arguments, PyObject* keywords) noexcept {
    try {
      if (!nb::inst_ready(self)) throw nb::type_error("the shortcut is not initialised");
      TorchShortcut& shortcut = *nb::inst_ptr<TorchShortcut>(self);
      return shortcut.run(nb::borrow<nb::tuple>(arguments), keywords).release().ptr();
    } catch (...) {
      // Only a bound function turns exceptions into Python's.
      const nb::object raise =
          nb::cpp_function([thrown = std::current_exception()] { std::rethrow_exception(thrown); });
      return PyObject_CallNoArgs(raise.ptr());
    }
  }

 private:
  static constexpr std::size_t kMostCalls = 64;

  nb::object run(const nb::tuple& arguments, nb::handle keywords) {
    const auto pass_to = [&](nb::handle function) {
      PyObject* result = PyObject_Call(function.ptr(), arguments.ptr(), keywords.ptr());
      if (result == nullptr) throw nb::python_error();
      return nb::steal(result);
    };
    std::vector<Tensor> inputs = std::move(spare_inputs_);
    std::string key;
    if (may_be_intercepted(arguments) || !read(arguments, keywords, inputs, key))
      return pass_to(general_);
    if (const auto known = calls_.find(key); known != calls_.end()) {
      // Another thread may empty the map while the kernel runs.
      const nb::object call = known->second;
      nb::tuple results = nb::inst_ptr<TorchCall>(call)->run(arguments, inputs);
      spare_inputs_ = std::move(inputs);
      return results.size() == 1 ? nb::object(results[0]) : std::move(results);
    }
    const nb::object learnt = pass_to(learn_);
    if (calls_.size() == kMostCalls) calls_.clear();
    if (nb::isinstance<TorchCall>(learnt[1])) calls_[key] = learnt[1];
    return learnt[0];
  }

  // `keywords` is a dict, or null.
  bool read(const nb::tuple& arguments, nb::handle keywords, std::vector<Tensor>& inputs,
            std::string& key) const {
    inputs.resize(std::min(input_count_, arguments.size()));
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      key += arguments[i].is_none() ? '-' : 'T';
      if (arguments[i].is_none()) {
        inputs[i] = {};
      } else if (!borrow_plain_tensor(inputs[i], arguments[i])) {
        return false;
      }
    }
    for (std::size_t i = inputs.size(); i < arguments.size(); ++i) {
      if (!spell(key, arguments[i])) return false;
    }
    if (!keywords) return true;
    for (const auto& [name, value] : nb::borrow<nb::dict>(keywords)) {
      if (!spell(key += '=', name) || !spell(key, value)) return false;
    }
    return true;
  }

  const std::size_t input_count_;
  const nb::object general_;
  const nb::object learn_;
  std::map<std::string, nb::object> calls_;
  std::vector<Tensor> spare_inputs_;  // the last call's, for their memory
};

}  // namespace

void bind_torch_calls(nb::module_& module) {
  module.def("may_be_watched", may_be_watched);
  nb::class_<TorchCall>(module, "TorchCall")
      .def(nb::init<const tools::Operator&, const nb::dict&, const nb::dict&,
                    std::vector<std::size_t>>(),
           nb::keep_alive<1, 2>())
      .def("__call__", &TorchCall::operator());
  static PyType_Slot slots[] = {{Py_tp_call, reinterpret_cast<void*>(&TorchShortcut::call)}, {}};
  nb::class_<TorchShortcut>(module, "TorchShortcut", nb::type_slots(slots))
      .def(nb::init<std::size_t, nb::object, nb::object>());
}

}  // namespace hostcore::python
