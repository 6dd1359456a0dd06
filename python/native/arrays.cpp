#include "arrays.h"

#include <fmt/core.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstring>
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

// DLPack's table of C functions, which PyTorch offers from 2.10. It is many times quicker than
// __dlpack__, which nanobind's ndarray uses, and is missing from the dlpack.h that systems have.
struct ExchangeApi {
  std::uint32_t major_version;
  std::uint32_t minor_version;
  void* unused[4];
  int (*describe)(void* object, nb::dlpack::dltensor* tensor);
};

// Null unless the object is exactly a torch.Tensor or a Parameter, since another subclass may hold
// no data of its own.
const ExchangeApi* exchange_api_of(nb::handle object) {
  static nb::handle tensor_class;
  static nb::handle parameter_class;
  static const ExchangeApi* api = nullptr;
  if (!tensor_class) {
    const nb::object classes = helper("plain_tensor_classes")();
    if (classes.is_none()) return nullptr;
    parameter_class = nb::object(classes[1]).release();
    tensor_class = nb::object(classes[0]).release();
    const nb::object capsule = nb::getattr(tensor_class, "__dlpack_c_exchange_api__", nb::none());
    if (PyCapsule_IsValid(capsule.ptr(), "dlpack_exchange_api") != 0) {
      const auto* found =
          static_cast<ExchangeApi*>(PyCapsule_GetPointer(capsule.ptr(), "dlpack_exchange_api"));
      if (found->major_version == 1 && found->describe != nullptr) api = found;
    }
  }
  return object.type().is(tensor_class) || object.type().is(parameter_class) ? api : nullptr;
}

std::optional<DType> type_of(nb::dlpack::dtype given) {
  using Code = nb::dlpack::dtype_code;
  constexpr std::pair<Code, DType> kTypes[] = {
      {Code::Float, DType::Float16}, {Code::Float, DType::Float32}, {Code::Bfloat, DType::BFloat16},
      {Code::Int, DType::Int8},      {Code::Int, DType::Int16},     {Code::Int, DType::Int32},
      {Code::Int, DType::Int64},     {Code::UInt, DType::UInt8},    {Code::Bool, DType::Bool}};
  for (const auto& [code, type] : kTypes) {
    if (given.code == static_cast<std::uint8_t>(code) && given.bits == bits_of(type) &&
        given.lanes == 1)
      return type;
  }
  return std::nullopt;
}

// A tensor that we have just made needs no questions asked.
bool borrow_torch(Tensor& tensor, nb::handle object, ArrayUse use, bool is_fresh = false) {
  static const nb::handle is_neg = intern("is_neg"), requires_grad = intern("requires_grad");
  const ExchangeApi* api = exchange_api_of(object);
  nb::dlpack::dltensor given;
  if (api == nullptr || api->describe(object.ptr(), &given) != 0) {
    PyErr_Clear();
    return false;
  }
  const auto type = type_of(given.dtype);
  if (!type || given.device.device_type != nb::device::cpu::value || given.data == nullptr)
    return false;
  std::int64_t dense_stride = 1;
  for (std::int32_t axis = given.ndim; axis-- > 0; dense_stride *= given.shape[axis]) {
    if (given.shape[axis] != 1 && given.strides[axis] != dense_stride) return false;
  }
  if (!is_fresh && (object.attr(is_neg)().ptr() == Py_True ||
                    (use == ArrayUse::Write && object.attr(requires_grad).ptr() == Py_True))) {
    return false;
  }
  tensor.spec.type = *type;
  tensor.spec.shape.assign(given.shape, given.shape + given.ndim);
  tensor.data = static_cast<std::uint8_t*>(given.data) + given.byte_offset;
  return true;
}

std::optional<Tensor> borrow_torch(nb::handle object, ArrayUse use, bool is_fresh = false) {
  std::optional<Tensor> tensor(std::in_place);
  if (!borrow_torch(*tensor, object, use, is_fresh)) tensor.reset();
  return tensor;
}

// It may be a whole allocation of ours, which has the device's padding.
void find_padding(Tensor& tensor) {
  if (reinterpret_cast<std::uintptr_t>(tensor.data) % 4096 != 0) return;
  const auto allocation = gm_find(tensor.data);
  if (allocation && allocation->data == tensor.data && allocation->bytes == tensor.spec.bytes())
    tensor.padding = allocation->padding;
}

std::optional<Tensor> new_tensor_like(nb::object& out, nb::handle model) {
  static const nb::handle empty_like = nb::module_::import_("torch").attr("empty_like").inc_ref();
  return borrow_torch(out = empty_like(model), ArrayUse::Write, true);
}

}  // namespace

bool borrow_plain_tensor(Tensor& tensor, nb::handle object) {
  if (!borrow_torch(tensor, object, ArrayUse::Read)) return false;
  tensor.padding = 0;
  find_padding(tensor);
  return true;
}

Tensor borrow(nb::handle object, ArrayUse use, const char* name) {
  // Its buffer is the data alone, with whatever lies under the mask.
  if (std::string_view(Py_TYPE(object.ptr())->tp_name) == "MaskedArray")
    throw InputError(fmt::format("{} is a masked array; pass its filled() or its data", name));
  std::optional<Tensor> tensor =
      PyObject_CheckBuffer(object.ptr()) != 0 ? borrow_buffer(object) : borrow_torch(object, use);
  if (!tensor) {
    const auto dense =
        nb::cast<nb::tuple>(helper("as_dense")(object, use == ArrayUse::Write, name));
    tensor = borrow_buffer(dense[0]).value();
    tensor->spec.type = tools::parse_dtype(nb::cast<std::string>(dense[1]));
    tensor->was_strided = nb::cast<bool>(dense[2]);
  }
  find_padding(*tensor);
  if (use == ArrayUse::Write && tensor->read_only)
    throw InputError(fmt::format("{} is read-only", name));
  return std::move(*tensor);
}

Tensor output_like(nb::object& out, nb::handle input, const tools::TensorSpec& spec) {
  if (!out.is_none()) return output_for(out, spec, input, false);
  // The libraries' own calls are far quicker than new_array, and usually give what is wanted.
  static const nb::handle array_class = nb::module_::import_("numpy").attr("ndarray").inc_ref();
  std::optional<Tensor> tensor;
  if (input.type().is(array_class)) {
    static const nb::handle dtype = intern("dtype"), shape = intern("shape");
    tensor = borrow_buffer(out = array_class(input.attr(shape), input.attr(dtype)));
  } else if (exchange_api_of(input) != nullptr) {
    tensor = new_tensor_like(out, input);
  }
  return tensor ? std::move(*tensor) : output_for(out = nb::none(), spec, input, false);
}

Tensor output_for(nb::object& out, const tools::TensorSpec& spec, nb::handle like, bool padded) {
  if (out.is_none()) out = helper("new_array")(spec.shape, name_of(spec.type), like, padded);
  Tensor tensor = borrow(out, ArrayUse::Write, "out");
  if (tensor.spec != spec) {
    throw InputError(
        fmt::format("out is {}, but the result is {}", to_string(tensor.spec), to_string(spec)));
  }
  return tensor;
}

// Beyond this, padding saves more in copying than its own mapping costs.
constexpr std::uint64_t kMostCopiedBytes = 256 << 10;
// empty_like is the quickest way to a tensor, which matters while a model is this small.
constexpr std::uint64_t kMostModelBytes = 16 << 10;

TorchOutput::TorchOutput(tools::TensorSpec spec) : spec_(std::move(spec)) {
  const tools::Shape shape = spec_.bytes() <= kMostModelBytes ? spec_.shape : tools::Shape();
  model_ = helper("new_tensor")(shape, name_of(spec_.type));
}

Tensor TorchOutput::make(nb::object& out) const {
  if (spec_.bytes() > kMostCopiedBytes) return output_for(out = nb::none(), spec_, model_, true);
  std::optional<Tensor> tensor;
  if (spec_.bytes() <= kMostModelBytes) {
    tensor = new_tensor_like(out, model_);
  } else {
    out = helper("new_tensor")(spec_.shape, name_of(spec_.type));
  }
  if (!tensor) tensor = borrow(out, ArrayUse::Write, "out");
  if (spec_.bytes() != 0) std::memset(tensor->data, 0, spec_.bytes());
  return std::move(*tensor);
}

void bind_arrays(nb::module_& module) {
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
