#pragma once

#include "cli/command.h"
#include "sweep/sweep.h"

// The options that describe made-up inputs and how results are judged. Where one takes [NAME=]X, X
// alone is for every tensor, and NAME=X for that one.
namespace hostcore::tools {

// --seed, --min, --max.
std::vector<Option> value_options();
// With those of problem_options(), and the given choice.
Case read_case(const Arguments& arguments, Choice choice);

// --no-auto-sync, --fail-on-warnings, --dead-stores, --numerics, --suppress.
std::vector<Option> checker_options();
// Empty unless one of them is given.
std::optional<CheckOptions> read_check_options(const Arguments& arguments);

// --ulp, --rtol, --atol, --vendor, --fraction, --nan, --zeros.
std::vector<Option> criterion_options();
// By the tensor's name, with "" for those that have none of their own. Empty if none is given.
std::map<std::string, Criterion> read_criteria(const Arguments& arguments);

// The function `reference` of a Python file, in a process of its own. The interpreter is
// HOSTCORE_PYTHON, or else python3. Throws InputError if the file cannot be loaded.
Reference load_python_reference(const std::string& path);
// A Judging::listed_reference. Its Python starts with the first call.
Reference python_listed_reference();

}  // namespace hostcore::tools
