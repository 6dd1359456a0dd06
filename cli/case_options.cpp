#include "cli/case_options.h"

#include <fmt/core.h>

#include <limits>

#include "cli/operator_options.h"
#include "hostcore/input_error.h"

namespace hostcore::tools {
namespace {

constexpr double kLargest = std::numeric_limits<double>::max();

// These options' values, apart for each name that they are given for.
std::map<std::string, Arguments> split_by_name(const Arguments& arguments,
                                               const std::vector<Option>& options) {
  std::map<std::string, Arguments> by_name;
  for (const Option& option : options) {
    for (const std::string& item : arguments.all(option.name)) {
      const std::size_t equals = item.find('=');
      const std::string name = equals == std::string::npos ? "" : item.substr(0, equals);
      std::vector<std::string>& values = by_name[name].values[option.name];
      if (!values.empty() && option.kind != Option::Flag)
        throw InputError(
            fmt::format("{} is given twice; NAME=VALUE gives a tensor its own", option.name));
      values.push_back(item.substr(equals + 1));
    }
  }
  return by_name;
}

// What a tensor does not set for itself comes from the general options.
Arguments with_general(Arguments own, const std::map<std::string, Arguments>& by_name) {
  Arguments general = by_name.contains("") ? by_name.at("") : Arguments();
  const bool has_tolerance = own.has("--rtol") || own.has("--atol");
  for (const char* other : {"--ulp", "--vendor"}) {
    if (has_tolerance) general.values.erase(other);
  }
  for (const char* other : {"--rtol", "--atol", "--vendor"}) {
    if (own.has("--ulp")) general.values.erase(other);
  }
  own.values.merge(general.values);
  return own;
}

Criterion read_criterion(const Arguments& arguments) {
  Criterion criterion{
      .ulps = arguments.whole("--ulp", 0, std::numeric_limits<std::uint64_t>::max()).value_or(0),
      .rtol = arguments.real("--rtol", 0, kLargest).value_or(0),
      .atol = arguments.real("--atol", 0, kLargest).value_or(0),
      .allowed_fraction = arguments.real("--fraction", 0, 1).value_or(0)};
  for (const auto& [is_given, kind] :
       {std::pair(arguments.has("--ulp"), Criterion::Kind::Ulp),
        std::pair(arguments.has("--rtol") || arguments.has("--atol"), Criterion::Kind::Tolerance),
        std::pair(arguments.has("--vendor"), Criterion::Kind::Vendor)}) {
    if (!is_given) continue;
    if (criterion.kind != Criterion::Kind::Exact)
      throw InputError("choose one criterion: --ulp, --rtol with --atol, or --vendor");
    criterion.kind = kind;
  }
  if (const auto name = arguments.text("--nan")) criterion.nans = parse_nans(*name);
  if (const auto name = arguments.text("--zeros")) {
    if (name != "signed" && name != "equal")
      throw InputError(fmt::format("--zeros takes signed or equal, not '{}'", *name));
    criterion.signed_zeros = name == "signed";
  }
  return criterion;
}

}  // namespace

std::vector<Option> value_options() {
  return {{"--seed", Option::Value, "N", "Of the inputs' values; 0 by default"},
          {"--min", Option::Repeated, "[NAME=]X", "The least value of the inputs, or of that one"},
          {"--max", Option::Repeated, "[NAME=]X", "The greatest; give both or neither"}};
}

Case read_case(const Arguments& arguments, Choice choice) {
  Case one{.attributes = read_pairs(arguments, "--attr"),
           .choice = std::move(choice),
           .formats = read_pairs(arguments, "--format")};
  for (const std::string& text : arguments.all("--shape"))
    one.shapes.push_back(ShapePattern::parse(text));
  for (const std::string& text : arguments.all("--out-shape"))
    one.output_shapes.push_back(ShapePattern::parse(text));
  for (const std::string& text : arguments.all("--dtype")) one.types.push_back(parse_dtype(text));
  if (const auto text = arguments.text("--out-dtype")) one.output_type = parse_dtype(*text);
  one.values.seed =
      arguments.whole("--seed", 0, std::numeric_limits<std::uint64_t>::max()).value_or(0);
  const auto by_name =
      split_by_name(arguments, {{"--min", Option::Repeated}, {"--max", Option::Repeated}});
  for (const auto& [name, own] : by_name) {
    const Arguments both = with_general(own, by_name);
    const auto least = both.real("--min", -kLargest, kLargest);
    const auto most = both.real("--max", least.value_or(-kLargest), kLargest);
    if (!least || !most) throw InputError("give both --min and --max, or neither");
    one.values.ranges[name] = {*least, *most};
  }
  return one;
}

std::vector<Option> checker_options() {
  return {{"--no-auto-sync", Option::Flag, "", "Check as if built with --cce-auto-sync=off"},
          {"--fail-on-warnings", Option::Flag, "", "Check, and treat warnings as errors"},
          {"--dead-stores", Option::Flag, "", "Check, and warn of results that nothing reads"},
          {"--numerics", Option::Flag, "", "Check, and note where NaN and infinity arise"},
          {"--suppress", Option::Repeated, "ID[:FILE[:LINE]]", "Check, and drop these findings"}};
}

std::optional<CheckOptions> read_check_options(const Arguments& arguments) {
  CheckOptions check{.suppressions = arguments.all("--suppress")};
  if (arguments.has("--no-auto-sync")) check.auto_sync = false;
  if (arguments.has("--fail-on-warnings")) check.fail_on_warnings = true;
  if (arguments.has("--dead-stores")) check.dead_stores = true;
  if (arguments.has("--numerics")) check.numerics = true;
  const bool is_given = check.auto_sync || check.fail_on_warnings || check.dead_stores ||
                        check.numerics || !check.suppressions.empty();
  return is_given ? std::optional(check) : std::nullopt;
}

std::vector<Option> criterion_options() {
  return {{"--ulp", Option::Repeated, "[NAME=]N", "Allow N steps of the actual dtype"},
          {"--rtol", Option::Repeated, "[NAME=]R", "Allow an error of atol + rtol x |expected|"},
          {"--atol", Option::Repeated, "[NAME=]A",
           "See --rtol; either is 0 when only the other is given"},
          {"--vendor", Option::Flag, "", "Use the vendor's thresholds for the actual dtype"},
          {"--fraction", Option::Repeated, "[NAME=]F",
           "Allow this fraction of wrong elements, such as 0.001"},
          {"--nan", Option::Value, "equal|bits|never", "When NaNs match; equal by default"},
          {"--zeros", Option::Value, "signed|equal",
           "Whether -0 differs from +0; signed when bit-exact"}};
}

std::map<std::string, Criterion> read_criteria(const Arguments& arguments) {
  const auto by_name = split_by_name(arguments, criterion_options());
  std::map<std::string, Criterion> criteria;
  for (const auto& [name, own] : by_name)
    criteria[name] = read_criterion(with_general(own, by_name));
  return criteria;
}

}  // namespace hostcore::tools
