#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "options.h"
#include "problem.h"
#include "tune/report.h"

// `tune`, in steps whose arguments and results can be pickled.
namespace hostcore::python {
namespace {

using namespace tools;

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
    const InterruptScope scope;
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
    const Evaluation result =
        interruptible([&] { return evaluator_->evaluate(candidates_.at(index)); });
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
    std::optional<Candidate> best;
    if (result.winner) {
      best = result.ranked.front().candidate;
      // What depends on a tried field follows it only with these.
      for (const auto& [macro, value] : result.winner->choice.macros) {
        if (best->contains("set:" + macro)) (*best)["define:" + macro] = value;
      }
    }
    return nb::make_tuple(to_table(result, kTableRows), to_json(result), to_csv(result),
                          to_html(result), best);
  }

  std::optional<Evaluator> evaluator_;
  std::vector<Candidate> candidates_;
};

}  // namespace

void bind_tuner(nb::module_& module) {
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
