#include <fmt/core.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "hostcore/input_error.h"
#include "operators/kernel_file.h"
#include "options.h"

namespace hostcore::python {
namespace {

using tools::KernelFile;

// _kernel.py has turned NumPy's scalars into Python's.
KernelFile::Argument argument_of(nb::handle value, std::size_t index) {
  if (value.is_none()) return tools::Tensor();
  if (PyFloat_Check(value.ptr())) return nb::cast<double>(value);
  const std::string name = fmt::format("argument {}", index + 1);
  if (!PyLong_Check(value.ptr())) return borrow(value, ArrayUse::Read, name.c_str());
  if (std::int64_t number = 0; nb::try_cast(value, number)) return number;
  if (std::uint64_t number = 0; nb::try_cast(value, number)) return number;
  throw InputError(name + " does not fit 64 bits");
}

}  // namespace

void bind_kernels(nb::module_& module) {
  nb::class_<KernelFile>(module, "KernelFile")
      .def("__init__",
           [](KernelFile* self, const std::string& path, const std::string& entry,
              const nb::dict& given, const std::vector<std::string>& flags) {
             const tools::Choice choice = read_options(given).choice;
             const nb::gil_scoped_release unlocked;
             new (self)
                 KernelFile(path, {entry, choice.macros, choice.common.chip, show_progress, flags});
           })
      .def("name", &KernelFile::name)
      .def("run", [](const KernelFile& kernel, const nb::list& values, std::uint32_t block_dim,
                     std::uint64_t tiling_key, const nb::dict& given) {
        const RunOptions options = read_options(given).run;
        std::vector<KernelFile::Argument> arguments;
        for (const nb::handle value : values)
          arguments.push_back(argument_of(value, arguments.size()));
        report(
            interruptible([&] { return kernel.run(block_dim, arguments, options, tiling_key); }));
      });
}

}  // namespace hostcore::python
