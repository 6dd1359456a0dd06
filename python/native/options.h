#pragma once

#include <nanobind/nanobind.h>

#include "base/process.h"
#include "compare/criterion.h"
#include "operators/operator.h"

// Keyword arguments and results, between Python's form and the library's.
namespace hostcore::python {

namespace nb = nanobind;

struct Options {
  tools::Choice choice;
  RunOptions run;
};

// chip, mode, threads, debug and defines; any other name is a tiling setting, as in `hostcore
// tune`.
Options read_options(const nb::dict& given);

// From the dict that _compare.py makes.
tools::Criterion criterion_of(const nb::dict& given);

// Raises KernelFault for an error, and warns of other findings.
void report(const LaunchResult& result);
nb::list rows_of(const std::vector<Fault>& findings);

// Runs without the GIL.
template <class Work>
auto released(Work work) {
  const nb::gil_scoped_release unlocked;
  return work();
}

// The same, for a user's kernel, which may never end: Ctrl-C stops it with a fault, and Python then
// raises KeyboardInterrupt.
template <class Work>
auto interruptible(Work work) {
  const InterruptScope scope;
  return released(work);
}

// Whether Ctrl-C was pressed, which it consumes. For code that runs without the GIL.
bool is_interrupted();

// Prints a step of a build.
void show_progress(std::string_view step);

void bind_operators(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_sweeps(nb::module_& module);
void bind_tuner(nb::module_& module);
void bind_compare(nb::module_& module);

}  // namespace hostcore::python
