#include "acl/aclnn/handles.h"

#include <algorithm>
#include <cstring>

#include "base/message.h"
#include "operator/formats.h"

namespace hostcore::project {

Dims dense_strides(const Dims& shape) {
  Dims strides(shape.size(), 1);
  for (std::size_t i = shape.size(); i > 1; --i) strides[i - 2] = strides[i - 1] * shape[i - 1];
  return strides;
}

namespace {

constexpr std::int64_t kMostElements = std::int64_t{1} << 40;

template <class T, class Make>
T* create(const Make& make) {
  T* handle = nullptr;
  status_of(ACLNN_ERR_PARAM_INVALID,
            [&] { handle = Handles<T>::add(std::make_shared<T>(make())); });
  return handle;
}

template <class T, class Item>
T* create_array(const Item* items, std::uint64_t count) {
  return create<T>([&] {
    if (items == nullptr && count != 0) reject("an array of {} items is null", count);
    return T{{items, items + count}};
  });
}

template <class T>
aclnnStatus destroy(const T* handle) {
  if (handle == nullptr || Handles<T>::remove(handle)) return OK;
  return acl::fail(ACLNN_ERR_PARAM_INVALID, "the handle is not live; it may be destroyed already");
}

template <class T>
aclnnStatus destroy_list(const T* list) {
  return status_of(ACLNN_ERR_PARAM_INVALID, [&] {
    if (list == nullptr) return;
    const auto found = Handles<T>::find(list, "the list");
    for (const auto* item : found->items) destroy(item);
    destroy(list);
  });
}

template <class Result, class Get>
aclnnStatus get(const aclTensor* tensor, Result* result, const Get& get_from) {
  return status_of(ACLNN_ERR_PARAM_NULLPTR, [&] {
    if (result == nullptr) reject("the place for the result is null");
    *result = get_from(*Handles<aclTensor>::find(tensor, "the tensor"));
  });
}

std::int64_t* copy_of(const Dims& dims, std::uint64_t* count) {
  if (count == nullptr) reject("the place for the count is null");
  *count = dims.size();
  auto* copy = new std::int64_t[dims.size()];
  std::ranges::copy(dims, copy);
  return copy;
}

Dims checked_shape(const std::int64_t* dims, std::uint64_t rank) {
  if (rank > gert::Shape::kMaxDimNum || (dims == nullptr && rank != 0))
    reject("aclCreateTensor takes up to 25 dimensions, and a pointer to them");
  Dims shape(dims, dims + rank);
  std::int64_t count = 1;
  for (const std::int64_t length : shape) {
    if (length < 0 || __builtin_mul_overflow(count, std::max<std::int64_t>(length, 1), &count) ||
        count > kMostElements) {
      reject("aclCreateTensor cannot make the shape ({})", listed(shape));
    }
  }
  return shape;
}

}  // namespace
}  // namespace hostcore::project

using namespace hostcore::project;
using hostcore::reject;

aclnnStatus aclnnInit(const char* /*configPath*/) { return OK; }
aclnnStatus aclnnFinalize() { return OK; }

// In a plain format the view is checked against its allocation, which says more than storageDims.
aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType,
                           const int64_t* stride, int64_t offset, aclFormat format,
                           const int64_t* storageDims, uint64_t storageDimsNum, void* tensorData) {
  return create<aclTensor>([&] {
    const Dims shape = checked_shape(viewDims, viewDimsNum);
    const Dims strides =
        stride != nullptr ? Dims(stride, stride + viewDimsNum) : dense_strides(shape);
    const auto is_bad = [](std::int64_t value) { return value < 0 || value > kMostElements; };
    if (is_bad(offset) || std::ranges::any_of(strides, is_bad))
      reject("aclCreateTensor takes strides and an offset from 0 to 2^40");
    const auto type = static_cast<ge::DataType>(dataType);
    if (describe(type).bits == 0)
      reject("aclCreateTensor cannot make the data type {}", static_cast<int>(type));
    // A blocked format has more axes than its view, and the kernel gets all of its padded blocks.
    if (is_blocked(static_cast<ge::Format>(format)) && storageDims != nullptr &&
        storageDimsNum >= 4) {
      const Dims blocks = checked_shape(storageDims, storageDimsNum);
      if (blocks != shape) {
        return aclTensor{type,
                         static_cast<ge::Format>(format),
                         blocks,
                         dense_strides(blocks),
                         static_cast<std::uint8_t*>(tensorData),
                         offset,
                         shape};
      }
    }
    return aclTensor{type,    static_cast<ge::Format>(format),        shape,
                     strides, static_cast<std::uint8_t*>(tensorData), offset};
  });
}

aclScalar* aclCreateScalar(void* value, aclDataType dataType) {
  return create<aclScalar>([&] {
    aclScalar scalar{static_cast<ge::DataType>(dataType), 0};
    const int bits = describe(scalar.type).bits;
    if (value == nullptr || bits < 8 || bits > 64)
      reject("aclCreateScalar takes a value of 1 to 8 bytes");
    std::memcpy(&scalar.bits, value, static_cast<std::size_t>(bits / 8));
    return scalar;
  });
}

aclIntArray* aclCreateIntArray(const int64_t* value, uint64_t size) {
  return create_array<aclIntArray>(value, size);
}
aclFloatArray* aclCreateFloatArray(const float* value, uint64_t size) {
  return create_array<aclFloatArray>(value, size);
}
aclBoolArray* aclCreateBoolArray(const bool* value, uint64_t size) {
  return create_array<aclBoolArray>(value, size);
}
aclTensorList* aclCreateTensorList(const aclTensor* const* value, uint64_t size) {
  return create_array<aclTensorList>(value, size);
}
aclScalarList* aclCreateScalarList(const aclScalar* const* value, uint64_t size) {
  return create_array<aclScalarList>(value, size);
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return destroy(tensor); }
aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return destroy(scalar); }
aclnnStatus aclDestroyIntArray(const aclIntArray* array) { return destroy(array); }
aclnnStatus aclDestroyFloatArray(const aclFloatArray* array) { return destroy(array); }
aclnnStatus aclDestroyBoolArray(const aclBoolArray* array) { return destroy(array); }
aclnnStatus aclDestroyTensorList(const aclTensorList* list) { return destroy_list(list); }
aclnnStatus aclDestroyScalarList(const aclScalarList* list) { return destroy_list(list); }

aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** dims, uint64_t* count) {
  return get(tensor, dims, [&](const aclTensor& found) {
    return copy_of(found.logical_shape.value_or(found.shape), count);
  });
}
aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** strides, uint64_t* count) {
  return get(tensor, strides, [&](const aclTensor& found) {
    return copy_of(found.logical_shape ? dense_strides(*found.logical_shape) : found.strides,
                   count);
  });
}
aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dataType) {
  return get(tensor, dataType,
             [](const aclTensor& found) { return static_cast<aclDataType>(found.type); });
}
aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format) {
  return get(tensor, format,
             [](const aclTensor& found) { return static_cast<aclFormat>(found.format); });
}
aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** address) {
  return get(tensor, address, [](const aclTensor& found) { return found.storage; });
}
