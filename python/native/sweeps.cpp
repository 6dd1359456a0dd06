#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "options.h"
#include "problem.h"
#include "sweep/sweep.h"
#include "tune/report.h"

// `check` and `tune`, in steps whose arguments and results can be pickled.
namespace hostcore::python {
namespace {

using namespace tools;

// Every process lists the same cases, so an index names one.
class Sweep {
 public:
  Sweep(const Operator& op, const nb::dict& problem, const nb::dict& options, std::uint64_t seed,
        std::optional<bool> auto_sync, std::optional<bool> fail_on_warnings,
        std::vector<std::string> suppressions)
      : op_(op),
        check_{.auto_sync = auto_sync,
               .fail_on_warnings = fail_on_warnings,
               .suppressions = std::move(suppressions)} {
    const Problem extras = extras_of(problem);
    SweepCase given{.shapes = shapes_of(problem),
                    .types = types_of(problem),
                    .attributes = extras.attributes,
                    .output_type = extras.output_type,
                    .output_shapes = extras.output_shapes,
                    .choice = read_options(options).choice,
                    .seed = seed};
    if (const Chip* chip = std::exchange(given.choice.common.chip, nullptr))
      given.chip = chip->name;
    cases_ = released([&] { return list_cases(op, given); });
  }

  std::size_t size() const { return cases_.size(); }

  // Gives why the operator refused the case, and the findings.
  nb::tuple run(std::size_t index) const {
    const SweepOutcome outcome = released([&] { return run_case(op_, cases_.at(index), check_); });
    return nb::make_tuple(outcome.refusal, rows_of(outcome.findings));
  }

  // The options of the smallest case that shows the finding, and the finding as it is there.
  nb::tuple shrink(std::size_t index, std::size_t finding) const {
    const auto run_one = [&](const SweepCase& one) { return run_case(op_, one, check_); };
    const auto [options, fault] = released([&] {
      const Fault first = run_one(cases_.at(index)).findings.at(finding);
      const SweepCase smallest = shrink_case(cases_[index], first, run_one);
      for (const Fault& again : run_one(smallest).findings) {
        if (is_same_finding(first, again)) return std::pair(options_of(smallest), again);
      }
      return std::pair(options_of(cases_[index]), first);
    });
    return nb::make_tuple(options, rows_of({fault})[0]);
  }

 private:
  const Operator& op_;
  CheckOptions check_;
  std::vector<SweepCase> cases_;
};

// Status, reason, blockDim, estimate and bottleneck.
using Verdict = std::tuple<int, std::string, std::uint32_t, std::optional<double>, std::string>;

class Tuner {
 public:
  Tuner(const Operator& op, const nb::dict& given, const nb::dict& settings,
        const std::string& target, const Axes& named_axes) {
    const Problem problem = problem_of(op, given);
    const Options options = read_options(settings);
    Axes axes;
    for (const auto& [name, values] : named_axes) axes[setting_name(name)] = values;
    const nb::gil_scoped_release unlocked;
    evaluator_.emplace(op, problem, options.choice,
                       EvaluatorOptions{.target = parse_target(target), .run = options.run});
    candidates_ = list_candidates(op, problem, evaluator_->fixed(), axes);
  }

  std::size_t size() const { return candidates_.size(); }

  nb::tuple search(double seconds) const {
    return describe(released([&] {
      return tools::search(*evaluator_, candidates_, {seconds, is_interrupted});
    }));
  }

  Verdict evaluate(std::size_t index) const {
    const Evaluation result = released([&] { return evaluator_->evaluate(candidates_.at(index)); });
    return {static_cast<int>(result.status), result.reason, result.block_dim,
            result.npu_estimate_us, result.bottleneck};
  }

  // Candidates with no verdict were not run.
  nb::tuple conclude(const std::map<std::size_t, Verdict>& verdicts) const {
    std::vector<Evaluation> evaluations;
    for (const Candidate& candidate : candidates_) evaluations.push_back({.candidate = candidate});
    for (const auto& [index, verdict] : verdicts) {
      const auto& [status, reason, block_dim, estimate, bottleneck] = verdict;
      evaluations.at(index) = {
          candidates_[index], static_cast<Evaluation::Status>(status), reason, block_dim, estimate,
          bottleneck};
    }
    SearchResult result =
        released([&] { return tools::conclude(*evaluator_, std::move(evaluations)); });
    if (verdicts.size() != size())
      result.stopped = "the search ended before all candidates had run";
    return describe(result);
  }

 private:
  // The table, JSON, CSV and HTML, and the winner's settings.
  static nb::tuple describe(const SearchResult& result) {
    constexpr std::size_t kTableRows = 15;
    const auto best = result.winner ? std::optional(result.ranked.front().candidate) : std::nullopt;
    return nb::make_tuple(to_table(result, kTableRows), to_json(result), to_csv(result),
                          to_html(result), best);
  }

  std::optional<Evaluator> evaluator_;
  std::vector<Candidate> candidates_;
};

}  // namespace

void bind_sweeps(nb::module_& module) {
  using namespace nb::literals;
  using Switch = std::optional<bool>;
  nb::class_<Sweep>(module, "Sweep")
      .def(nb::init<const Operator&, const nb::dict&, const nb::dict&, std::uint64_t, Switch,
                    Switch, std::vector<std::string>>(),
           "op"_a, "problem"_a, "options"_a, "seed"_a, "auto_sync"_a.none(),
           "fail_on_warnings"_a.none(), "suppressions"_a, nb::keep_alive<1, 2>())
      .def("__len__", &Sweep::size)
      .def("run", &Sweep::run)
      .def("shrink", &Sweep::shrink);
  nb::class_<Tuner>(module, "Tuner")
      .def(nb::init<const Operator&, const nb::dict&, const nb::dict&, const std::string&,
                    const Axes&>(),
           nb::keep_alive<1, 2>())
      .def("__len__", &Tuner::size)
      .def("search", &Tuner::search)
      .def("run", &Tuner::evaluate)
      .def("conclude", &Tuner::conclude);
}

}  // namespace hostcore::python
