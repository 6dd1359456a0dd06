#include <fmt/core.h>
#include <nanobind/stl/string.h>

#include "arrays.h"
#include "compiler/toolchain.h"
#include "options.h"
#include "tune/candidates.h"

namespace hostcore::python {

Options read_options(const nb::dict& given) {
  Options options;
  tools::Candidate settings;
  for (const auto& [key, value] : given) {
    if (value.is_none()) continue;
    const auto name = nb::cast<std::string>(key);
    const std::string text = nb::str(value).c_str();
    if (name == "chip") {
      options.choice.common.chip = &find_chip(text);
    } else if (name == "mode") {
      options.run.mode = parse_mode(text);
    } else if (name == "threads") {
      if (!nb::try_cast(value, options.run.threads) || options.run.threads == 0) {
        throw InputError("threads must be a positive whole number, not " + text);
      }
    } else if (name == "debug") {
      if (nb::bool_(value)) options.choice.macros[tools::kDebugMacro] = "1";
    } else if (name == "defines") {
      for (const auto& [macro, meaning] : nb::cast<nb::dict>(value))
        options.choice.macros[nb::str(macro).c_str()] = nb::str(meaning).c_str();
    } else {
      settings[tools::setting_name(name)] = text;
    }
  }
  if (!settings.empty()) options.choice = tools::choice_of(settings, std::move(options.choice));
  return options;
}

nb::list rows_of(const std::vector<Fault>& findings) {
  // A path need not be UTF-8.
  const auto text = [](const std::string& bytes) {
    return nb::steal(
        PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "replace"));
  };
  nb::list rows;
  for (const Fault& fault : findings) {
    rows.append(nb::make_tuple(name_of(fault.id), name_of(fault.severity), text(fault.message),
                               text(fault.file), fault.line, fault.core, text(to_string(fault))));
  }
  return rows;
}

void report(const LaunchResult& result) {
  if (!result.findings.empty())
    nb::module_::import_("hostcore._errors").attr("report")(rows_of(result.findings));
}

void show_progress(std::string_view step) { fmt::print(stderr, "{}\n", step); }

bool is_interrupted() {
  const nb::gil_scoped_acquire locked;
  if (PyErr_CheckSignals() == 0) return false;
  PyErr_Clear();
  return true;
}

namespace {

void translate(const std::exception_ptr& thrown, void* input_error) {
  try {
    std::rethrow_exception(thrown);
  } catch (const tools::CompileError& error) {
    PyErr_Format(static_cast<PyObject*>(input_error), "%s\n%s", error.what(), error.output.c_str());
  } catch (const InputError& error) {
    PyErr_Format(static_cast<PyObject*>(input_error), "%s", error.what());
  }
}

}  // namespace
}  // namespace hostcore::python

NB_MODULE(_native, module) {
  using namespace hostcore::python;
  hostcore::catch_crashes();
  // Other libraries keep loaded operators alive past the exit, which is no leak of ours.
  nb::set_leak_warnings(false);
  nb::object input_error = nb::module_::import_("hostcore._errors").attr("InputError");
  nb::register_exception_translator(translate, input_error.release().ptr());
  bind_arrays(module);
  bind_operators(module);
  bind_kernels(module);
  bind_sweeps(module);
  bind_tuner(module);
  bind_compare(module);
}
