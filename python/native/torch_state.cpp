#include "torch_state.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace hostcore::python {
namespace {

bool says_yes(nb::handle question) {
  const nb::object answer = nb::steal(PyObject_CallNoArgs(question.ptr()));
  if (!answer) throw nb::python_error();
  return PyObject_IsTrue(answer.ptr()) != 0;
}

// Tracers, dispatch modes, functorch and autocast all work by changing a thread's dispatch keys.
// PyTorch keeps those changes in two words, so while both are zero none of them need be asked.
bool has_default_keys() {
  thread_local const auto* const changes = [] {
    void* library = dlopen("libc10.so", RTLD_LAZY | RTLD_NOLOAD);
    return static_cast<const std::uint64_t*>(
        library != nullptr ? dlsym(library, "_ZN3c104impl26raw_local_dispatch_key_setE") : nullptr);
  }();
  return changes != nullptr && changes[0] == 0 && changes[1] == 0;
}

// What _arrays.torch_questions gives. It is never released.
struct Questions {
  std::vector<nb::handle> recorders;
  std::vector<nb::handle> interceptors;
  nb::handle is_autocast_enabled;
  nb::handle is_grad_enabled;
  nb::handle forward_ad;  // the module's variables
  nb::handle level = PyUnicode_InternFromString("_current_level");
  nb::handle requires_grad = PyUnicode_InternFromString("requires_grad");
};

const Questions& questions() {
  // The GIL guards this. A static's own lock could deadlock with it, since Python runs meanwhile.
  static const Questions* known = nullptr;
  if (known != nullptr) return *known;
  const nb::handle parts =
      nb::module_::import_("hostcore._arrays").attr("torch_questions")().release();
  Questions found{
      .is_autocast_enabled = parts[2], .is_grad_enabled = parts[3], .forward_ad = parts[4]};
  for (const nb::handle question : parts[0]) found.recorders.push_back(question);
  for (const nb::handle question : parts[1]) found.interceptors.push_back(question);
  return *(known = new Questions(std::move(found)));
}

}  // namespace

bool may_be_watched(const nb::tuple& values) {
  const Questions& ask = questions();
  if (!has_default_keys() && std::ranges::any_of(ask.recorders, says_yes)) return true;
  PyObject* level = PyDict_GetItem(ask.forward_ad.ptr(), ask.level.ptr());
  if (level != nullptr && PyLong_AsLong(level) >= 0) return true;
  for (const nb::handle value : values) {
    PyObject* object = value.ptr();
    // Missing an attribute is slow, and these are the usual values that would.
    if (value.is_none() || PyNumber_Check(object) == 0 || PyLong_Check(object) ||
        PyFloat_Check(object) || PyObject_CheckBuffer(object) != 0) {
      continue;
    }
    if (nb::getattr(value, ask.requires_grad, nb::none()).ptr() == Py_True)
      return says_yes(ask.is_grad_enabled);
  }
  return false;
}

bool may_be_intercepted(const nb::tuple& values) {
  // The modes come first, since one would also see the questions to the tensors.
  return std::ranges::any_of(questions().interceptors, says_yes) || may_be_watched(values) ||
         (!has_default_keys() && says_yes(questions().is_autocast_enabled));
}

}  // namespace hostcore::python
