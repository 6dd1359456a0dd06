#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/process.h"
#include "calibration/families.h"
#include "calibration/msprof.h"
#include "cli/operator_options.h"
#include "hostcore/input_error.h"
#include "text/escape.h"
#include "text/output_file.h"
#include "text/progress_line.h"
#include "tune/evaluation.h"

namespace hostcore::tools {
namespace {

using calibration::MeasuredCase;

// The errors of the fitted points, or of those held out.
struct Errors {
  std::vector<double> sizes;
  std::size_t in_range = 0;

  std::string text(const char* which) const {
    if (sizes.empty()) return {};
    return fmt::format(
        "{} {} points: median error {:.1f}%, largest {:.1f}%; {} within their range.\n",
        sizes.size(), which, 100 * spread_of(sizes).median, 100 * std::ranges::max(sizes),
        in_range);
  }
};

struct Report {
  std::string table;
  std::string summary;
};

Report report_on(const std::vector<MeasuredCase>& cases, const Calibration& constants) {
  Report report{fmt::format("{:<38}{:>12}{:>12}{:>8}\n", "", "measured", "estimated", "error")};
  Errors fitted;
  Errors held_out;
  std::optional<double> worst_loss;
  for (const MeasuredCase& each : cases) {
    const calibration::Score score = calibration::score_of(each, constants);
    report.table += fmt::format("{}: {}, on {}\n", each.name, each.problem, each.chip);
    for (std::size_t i = 0; i < each.points.size(); ++i) {
      const calibration::MeasuredPoint& point = each.points[i];
      const calibration::Estimate& estimate = score.estimates[i];
      const int decimals = point.measured_us < 0.5 || point.shorter ? 4 : 2;
      report.table +=
          fmt::format("  {:<36}{:>12.{}f}{:>12.{}f}{:>+7.1f}%{}{}\n", escape_controls(point.setup),
                      point.measured_us, decimals, estimate.us, decimals, 100 * estimate.error,
                      point.is_held_out ? "  held out" : "",
                      score.rank_correlation && i == score.pick ? "  pick" : "");
      Errors& errors = point.is_held_out ? held_out : fitted;
      errors.sizes.push_back(std::abs(estimate.error));
      errors.in_range += estimate.is_in_range ? 1 : 0;
    }
    if (!score.rank_correlation) continue;
    report.table +=
        fmt::format("  the pick is {:.1f}% behind the measured best; rank correlation {:.2f}\n",
                    100 * score.pick_loss, *score.rank_correlation);
    worst_loss = std::max(worst_loss.value_or(0), score.pick_loss);
  }
  report.summary = fitted.text("fitted") + held_out.text("held-out");
  if (worst_loss)
    report.summary += fmt::format("The worst pick is {:.1f}% behind.\n", 100 * *worst_loss);
  return report;
}

int fit_afresh() {
  for (const calibration::Family& family : calibration::published_families()) {
    ProgressLine progress("fitting", family.plan.passes());
    const Calibration fitted =
        calibration::refit(family.cases, family.plan, [&] { progress.advance(); });
    progress.clear();
    fmt::print("{:<22}{:>12}{:>12}{:>12}\n", family.name, "start", "fitted", "built in");
    for (const auto& [name, value] : family.built_in) {
      const double factor = fitted.factors.contains(name) ? fitted.factors.at(name) : 1;
      fmt::print("  {:<20}{:>12.5g}{:>12.5g}{:>12.5g}\n", name, value * family.plan.starts.at(name),
                 value * factor, value);
    }
    fmt::print("{}\n", report_on(family.cases, fitted).summary);
  }
  return kExitFine;
}

int calibrate(const Arguments& arguments) {
  if (arguments.has("--afresh")) {
    for (const auto& [name, values] : arguments.values) {
      if (name != "--afresh" && !values.empty())
        throw InputError("--afresh does not go with " + name);
    }
    return fit_afresh();
  }
  if (arguments.has("OP") != arguments.has("--msprof")) {
    throw InputError("to refit, give both an operator and --msprof FILE with its measured times");
  }
  std::optional<OutputFile> saved;
  if (const auto path = arguments.text("--save")) saved.emplace(*path);
  std::optional<StandardOutputDiversion> diversion(std::in_place);
  std::unique_ptr<Operator> op;
  std::vector<MeasuredCase> cases;
  if (arguments.has("OP")) {
    op = read_operator(arguments);
    Problem extras;
    read_problem_extras(extras, arguments);
    cases = {
        calibration::read_msprof(arguments.all("--msprof"), *op, extras, read_choice(arguments))};
  } else {
    cases = calibration::published_cases();
  }
  const Report before = report_on(cases, {});
  if (op == nullptr && !saved) {
    diversion.reset();
    fmt::print("Published NPU times beside the model's estimates, in microseconds.\n\n{}\n{}",
               before.table, before.summary);
    return kExitFine;
  }

  const calibration::FitPlan plan = calibration::plan_for_launches();
  ProgressLine progress("fitting", plan.passes());
  Calibration constants = calibration::refit(cases, plan, [&] { progress.advance(); });
  if (op != nullptr) constants.chip = cases[0].chip;
  const Report after = report_on(cases, constants);
  progress.clear();
  diversion.reset();
  std::string text = fmt::format(
      "Measured times beside the refitted estimates, in "
      "microseconds.\n\n{}\nBefore:\n{}After:\n{}\n",
      after.table, before.summary, after.summary);
  for (const auto& [name, factor] : constants.factors) {
    if (std::abs(factor - 1) >= 0.02) text += fmt::format("  {:<20} x {:.2f}\n", name, factor);
  }
  text +=
      saved ? fmt::format("To use them, set HOSTCORE_CALIBRATION={}\n", escape_shell(saved->path()))
            : "--save FILE keeps them.\n";
  fmt::print(saved && saved->is_standard_output() ? stderr : stdout, "{}", text);
  if (!saved) return kExitFine;
  saved->write(to_json(constants));
  saved->commit();
  return kExitFine;
}

std::vector<Option> calibrate_options() {
  std::vector<Option> options =
      join({operator_options(),
            {{"--msprof", Option::Repeated, "FILE", "An op_summary CSV with the operator's times"},
             {"--save", Option::Value, "FILE",
              "Refit, and write the constants for HOSTCORE_CALIBRATION"},
             {"--afresh", Option::Flag, "", "Repeat the fit that gave the built-in constants"}},
            problem_options(),
            tiling_options()});
  options[0].kind = Option::Value;
  std::erase_if(options, [](const Option& option) {
    return option.name == "--shape" || option.name == "--dtype";
  });
  return options;
}

const Registration kCalibrate(
    {"calibrate", "Compare the timing model with published NPU times, or refit it to yours",
     calibrate_options(), calibrate});

}  // namespace
}  // namespace hostcore::tools
