#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "hostcore/input_error.h"
#include "options.h"
#include "sweep/sweep.h"

// `check` and `test`, in steps whose arguments and results can be pickled.
namespace hostcore::python {
namespace {

using namespace tools;
using Texts = std::vector<std::string>;

// A Fault's members in order, and a CaseOutcome's.
using FaultRow = std::tuple<int, int, std::string, std::string, std::uint32_t, std::string,
                            std::int32_t, bool, std::uint32_t, Texts, std::uint64_t, std::uint32_t>;
using OutcomeRow = std::tuple<std::string, std::vector<FaultRow>, std::uint32_t, std::uint64_t>;

OutcomeRow row_of(const CaseOutcome& outcome) {
  std::vector<FaultRow> faults;
  faults.reserve(outcome.findings.size());
  for (const Fault& fault : outcome.findings) {
    faults.emplace_back(static_cast<int>(fault.id), static_cast<int>(fault.severity), fault.message,
                        fault.file, fault.line, fault.kernel, fault.core, fault.on_cube_core,
                        fault.cores_launched, fault.notes, fault.occurrences, fault.cores_affected);
  }
  return {outcome.refusal, faults, outcome.block_dim, outcome.tiling_key};
}

CaseOutcome outcome_of(const OutcomeRow& row) {
  const auto& [refusal, faults, block_dim, key] = row;
  CaseOutcome outcome{refusal, {}, block_dim, key};
  const auto fault_of = [](int id, int severity, const auto&... others) {
    return Fault{static_cast<FaultId>(id), static_cast<Severity>(severity), others...};
  };
  for (const FaultRow& fault : faults) outcome.findings.push_back(std::apply(fault_of, fault));
  return outcome;
}

// `call` is from _check.py, and the Python object of the sweep keeps it alive. It takes each input
// as its bytes, dtype and shape, and gives arrays, or else the text of an error and whether it
// declines the case.
Reference reference_of(nb::handle call) {
  return [call](const Problem& problem, const std::string& attributes) {
    const nb::gil_scoped_acquire locked;
    nb::list inputs;
    for (std::size_t i = 0; i < problem.inputs.size(); ++i) {
      const Tensor& input = problem.values[i];
      inputs.append(!problem.inputs[i]
                        ? nb::none()
                        : nb::object(nb::make_tuple(nb::bytes(input.data, input.spec.bytes()),
                                                    name_of(input.spec.type), input.spec.shape)));
    }
    const nb::object result = call(inputs, attributes);
    if (nb::isinstance<nb::tuple>(result)) {
      const auto [text, declines] = nb::cast<std::pair<std::string, bool>>(result);
      if (declines) throw InputError("the reference " + text);
      throw ReferenceError("the reference " + text);
    }
    std::vector<std::optional<Tensor>> outputs;
    for (const nb::handle array : result) {
      outputs.emplace_back();
      if (!array.is_none())
        outputs.back() = copies_of({borrow(array, ArrayUse::Read, "the reference's output")})[0];
    }
    return outputs;
  };
}

// From the dict that _check.py makes.
SweepRequest request_of(const nb::dict& given) {
  const Options options = read_options(nb::cast<nb::dict>(given["options"]));
  if (options.run.mode.value_or(Mode::Check) != Mode::Check)
    throw InputError("a sweep always runs under the checker, so leave out mode");
  SweepRequest request{
      .given = {.choice = options.choice},
      .allowed = nb::cast<AllowedLengths>(given["dims"]),
      .case_file = nb::cast<std::string>(given["case_file"]),
      .judging = {.check = {.auto_sync = nb::cast<std::optional<bool>>(given["auto_sync"]),
                            .fail_on_warnings =
                                nb::cast<std::optional<bool>>(given["fail_on_warnings"]),
                            .numerics = false,
                            .suppressions = nb::cast<Texts>(given["suppress"])}},
      .threads = options.run.threads,
      .measures_lines = nb::cast<bool>(given["lines"]),
      .command_start = nb::cast<std::string>(given["command_start"]),
      .command_end = nb::cast<std::string>(given["command_end"])};
  Case& one = request.given;
  const nb::object problem = given["problem"];
  for (const std::string& text : nb::cast<Texts>(problem["shapes"]))
    one.shapes.push_back(ShapePattern::parse(text));
  for (const std::string& text : nb::cast<Texts>(problem["out_shapes"]))
    one.output_shapes.push_back(ShapePattern::parse(text));
  for (const std::string& text : nb::cast<Texts>(problem["dtypes"]))
    one.types.push_back(parse_dtype(text));
  for (const std::string& text : nb::cast<Texts>(problem["out_dtype"]))
    one.output_type = parse_dtype(text);
  one.attributes = nb::cast<std::map<std::string, std::string>>(problem["attrs"]);
  one.values = {.seed = nb::cast<std::uint64_t>(given["seed"]),
                .ranges = nb::cast<std::map<std::string, Range>>(given["ranges"])};
  for (const auto& [name, criterion] : nb::cast<nb::dict>(given["criteria"]))
    request.judging.criteria[nb::cast<std::string>(name)] =
        criterion_of(nb::cast<nb::dict>(criterion));
  if (const nb::object call = given["reference"]; !call.is_none())
    request.judging.reference = reference_of(call);
  if (const nb::object call = given["listed_reference"]; !call.is_none())
    request.judging.listed_reference = reference_of(call);
  return request;
}

nb::dict conclude(const Sweep& sweep, const std::optional<std::vector<OutcomeRow>>& rows) {
  const SweepReport report = interruptible([&] {
    std::vector<CaseOutcome> outcomes;
    for (const OutcomeRow& row : rows.value_or(std::vector<OutcomeRow>()))
      outcomes.push_back(outcome_of(row));
    return sweep.conclude(rows ? outcomes : sweep.run_all());
  });
  std::vector<Fault> findings;
  Texts commands;
  for (const SweepReport::Mistake& mistake : report.mistakes) {
    findings.push_back(mistake.finding);
    commands.push_back(mistake.command);
  }
  nb::dict result;
  result["cases"] = report.ran;
  result["refused"] = report.outcomes.size() - report.ran;
  result["findings"] = rows_of(findings);
  result["commands"] = commands;
  result["json"] = sweep_json(sweep, report);
  result["summary"] = summary_text(sweep, report);
  result["junit"] = sweep_junit(sweep, report);
  return result;
}

}  // namespace

void bind_sweeps(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Sweep>(module, "Sweep")
      .def(
          "__init__",
          [](Sweep* self, const Operator& op, const nb::dict& given) {
            const SweepRequest request = request_of(given);
            interruptible([&] { new (self) Sweep(op, request); });
          },
          nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>())
      .def("__len__", [](const Sweep& sweep) { return sweep.list().cases.size(); })
      .def("name",
           [](const Sweep& sweep, std::size_t index) {
             const Case& one = sweep.list().cases.at(index);
             return one.name.empty() ? options_of(one) : one.name;
           })
      .def("run",
           [](const Sweep& sweep, std::size_t index) {
             return row_of(interruptible([&] { return sweep.run(index); }));
           })
      .def("judge",
           [](const Sweep& sweep, std::size_t index) {
             const CaseOutcome outcome = interruptible([&] { return sweep.run(index); });
             return nb::make_tuple(outcome.refusal, rows_of(outcome.findings),
                                   sweep.command_for(sweep.list().cases[index]));
           })
      .def("conclude", conclude, "outcomes"_a.none());
}

}  // namespace hostcore::python
