#include "arrays.h"

#include <fmt/core.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <optional>

#include "hostcore/gm.h"
#include "hostcore/input_error.h"

namespace hostcore::python {
namespace {

using tools::Tensor;

// Never released: they are needed until the interpreter ends.
nb::handle intern(const char* text) { return PyUnicode_InternFromString(text); }

nb::object helper(const char* name) {
  static const nb::handle module = nb::module_::import_("hostcore._arrays").release();
  return module.attr(name);
}

std::shared_ptr<void> keep(nb::handle object) {
  return {object.inc_ref().ptr(), [](void* kept) { Py_DECREF(static_cast<PyObject*>(kept)); }};
}

std::optional<DType> type_of(const Py_buffer& view) {
  if (view.format[0] == '\0' || view.format[1] != '\0') return std::nullopt;
  const char code = view.format[0];
  const auto sized = [&](DType narrowest) {
    return static_cast<DType>(static_cast<int>(narrowest) + __builtin_ctzll(view.itemsize));
  };
  if (code == 'f') return DType::Float32;
  if (code == 'e') return DType::Float16;
  if (code == 'd') return DType::Float64;
  if (code == '?') return DType::Bool;
  if (std::string_view("bhilq").find(code) != std::string_view::npos) return sized(DType::Int8);
  if (std::string_view("BHILQ").find(code) != std::string_view::npos) return sized(DType::UInt8);
  return std::nullopt;
}

// The two quick ways in take only what is dense and of a plain dtype; _arrays.py does the rest.
std::optional<Tensor> borrow_buffer(nb::handle object) {
  auto view = std::make_unique<Py_buffer>();
  if (PyObject_GetBuffer(object.ptr(), view.get(), PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0) {
    PyErr_Clear();
    return std::nullopt;
  }
  const std::shared_ptr<Py_buffer> owner(view.release(), [](Py_buffer* held) {
    PyBuffer_Release(held);
    delete held;
  });
  const auto type = type_of(*owner);
  if (!type || reinterpret_cast<std::uintptr_t>(owner->buf) % owner->itemsize != 0)
    return std::nullopt;
  return Tensor{.spec = {*type, {owner->shape, owner->shape + owner->ndim}},
                .data = static_cast<std::uint8_t*>(owner->buf),
                .owner = owner,
                .read_only = owner->readonly != 0};
}

// Its own methods are several times quicker than DLPack.
std::optional<Tensor> borrow_torch(nb::handle object, Use use) {
  static const nb::handle types = helper("TORCH_DTYPES").release();
  static const nb::handle plain_classes = helper("TORCH_CLASSES").release();
  static const nb::handle dtype = intern("dtype"), is_cpu = intern("is_cpu"),
                          shape = intern("shape"), is_contiguous = intern("is_contiguous"),
                          is_neg = intern("is_neg"), data_ptr = intern("data_ptr"),
                          requires_grad = intern("requires_grad");
  if (PySet_Contains(plain_classes.ptr(), object.type().ptr()) != 1) return std::nullopt;
  const nb::handle code = PyDict_GetItem(types.ptr(), nb::getattr(object, dtype).ptr());
  const auto is_true = [](const nb::object& value) { return value.ptr() == Py_True; };
  try {
    if (!code || !is_true(object.attr(is_cpu)) || !is_true(object.attr(is_contiguous)()) ||
        is_true(object.attr(is_neg)()) ||
        (use == Use::Write && is_true(object.attr(requires_grad)))) {
      return std::nullopt;
    }
    Tensor tensor{
        .spec = {static_cast<DType>(nb::cast<int>(code))},
        .data = reinterpret_cast<std::uint8_t*>(nb::cast<std::uintptr_t>(object.attr(data_ptr)())),
        .owner = keep(object)};
    for (const nb::handle length : nb::borrow<nb::tuple>(nb::getattr(object, shape)))
      tensor.spec.shape.push_back(nb::cast<std::int64_t>(length));
    return tensor;
  } catch (const nb::python_error&) {
    // A sparse tensor, say. The slow way names the cause.
    return std::nullopt;
  }
}

}  // namespace

Tensor borrow(nb::handle object, Use use, const char* name) {
  std::optional<Tensor> tensor =
      PyObject_CheckBuffer(object.ptr()) != 0 ? borrow_buffer(object) : borrow_torch(object, use);
  if (!tensor) {
    const auto dense = nb::cast<nb::tuple>(helper("as_dense")(object, use == Use::Write, name));
    tensor = borrow_buffer(dense[0]).value();
    tensor->spec.type = tools::parse_dtype(nb::cast<std::string>(dense[1]));
  }
  if (reinterpret_cast<std::uintptr_t>(tensor->data) % 4096 == 0) {
    // It may be a whole allocation of ours, which has the device's padding.
    const auto allocation = gm_find(tensor->data);
    if (allocation && allocation->data == tensor->data && allocation->bytes == tensor->spec.bytes())
      tensor->padding = allocation->padding;
  }
  if (use == Use::Write && tensor->read_only)
    throw InputError(fmt::format("{} is read-only", name));
  return std::move(*tensor);
}

Tensor output_for(nb::object& out, const tools::TensorSpec& spec, nb::handle like, bool padded) {
  if (out.is_none()) out = helper("new_array")(spec.shape, name_of(spec.type), like, padded);
  Tensor tensor = borrow(out, Use::Write, "out");
  if (tensor.spec != spec) {
    throw InputError(
        fmt::format("out is {}, but the result is {}", to_string(tensor.spec), to_string(spec)));
  }
  return tensor;
}

void bind_arrays(nb::module_& module) {
  module.def("dtype_code",
             [](const std::string& name) { return static_cast<int>(tools::parse_dtype(name)); });
  module.def("dtype_name",
             [](const std::string& name) { return name_of(tools::parse_dtype(name)); });
  module.def("allocate", [](std::int64_t bytes) {
    auto* tensor = new Tensor(tools::allocate_tensor({DType::UInt8, {bytes}}));
    const nb::capsule owner(tensor, [](void* held) noexcept { delete static_cast<Tensor*>(held); });
    return nb::ndarray<nb::numpy, std::uint8_t>(tensor->data, {static_cast<std::size_t>(bytes)},
                                                owner);
  });
}

}  // namespace hostcore::python
