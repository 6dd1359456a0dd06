// aclTensorDesc and aclDataBuffer, in which aclnn callers keep their shapes and addresses.

#include <algorithm>

#include "acl/aclnn/handles.h"
#include "base/message.h"

struct aclTensorDesc {
  aclDataType type;
  aclFormat format;
  hostcore::project::Dims shape;
  std::size_t elements;
  std::string name;
};

struct aclDataBuffer {
  void* data;
  std::size_t size;
};

using namespace hostcore::project;
using hostcore::listed;
using hostcore::reject;

namespace {

constexpr int kMostDims = 64;
constexpr std::size_t kMostElements = std::size_t{1} << 48;

template <class T, class Use>
aclError with(const T* handle, const Use& use) {
  return status_of(ACL_ERROR_INVALID_PARAM,
                   [&] { use(*Handles<T>::find(handle, "the description or buffer")); });
}

template <class Result, class T, class Get>
Result get_or(Result fallback, const T* handle, const Get& get) {
  with(handle, [&](const T& object) { fallback = static_cast<Result>(get(object)); });
  return fallback;
}

std::size_t count_elements(const Dims& shape) {
  if (std::ranges::any_of(shape, [](std::int64_t length) { return length <= 0; })) return 0;
  std::size_t count = 1;
  for (const std::int64_t length : shape) {
    if (__builtin_mul_overflow(count, length, &count) || count > kMostElements)
      reject("the shape ({}) is too large", listed(shape));
  }
  return count;
}

}  // namespace

aclTensorDesc* aclCreateTensorDesc(aclDataType type, int numDims, const int64_t* dims,
                                   aclFormat format) {
  aclTensorDesc* handle = nullptr;
  status_of(ACL_ERROR_INVALID_PARAM, [&] {
    if (numDims < 0 || numDims > kMostDims) reject("a tensor cannot have {} dimensions", numDims);
    if (dims == nullptr && numDims != 0) reject("dims is null");
    const Dims shape(dims, dims + numDims);
    handle = Handles<aclTensorDesc>::add(std::make_shared<aclTensorDesc>(
        aclTensorDesc{type, format, shape, count_elements(shape), ""}));
  });
  return handle;
}

void aclDestroyTensorDesc(const aclTensorDesc* desc) { Handles<aclTensorDesc>::remove(desc); }

aclDataType aclGetTensorDescType(const aclTensorDesc* desc) {
  return get_or(ACL_DT_UNDEFINED, desc, [](const auto& own) { return own.type; });
}

aclFormat aclGetTensorDescFormat(const aclTensorDesc* desc) {
  return get_or(ACL_FORMAT_UNDEFINED, desc, [](const auto& own) { return own.format; });
}

size_t aclGetTensorDescSize(const aclTensorDesc* desc) {
  return get_or<size_t>(0, desc, [](const auto& own) {
    return (own.elements * describe(static_cast<ge::DataType>(own.type)).bits + 7) / 8;
  });
}

size_t aclGetTensorDescElementCount(const aclTensorDesc* desc) {
  return get_or<size_t>(0, desc, [](const auto& own) { return own.elements; });
}

size_t aclGetTensorDescNumDims(const aclTensorDesc* desc) {
  return get_or<size_t>(0, desc, [](const auto& own) { return own.shape.size(); });
}

int64_t aclGetTensorDescDim(const aclTensorDesc* desc, size_t index) {
  int64_t length = -1;
  aclGetTensorDescDimV2(desc, index, &length);
  return length;
}

aclError aclGetTensorDescDimV2(const aclTensorDesc* desc, size_t index, int64_t* length) {
  return with(desc, [&](const aclTensorDesc& own) {
    if (length == nullptr) reject("the pointer for the result is null");
    if (index >= own.shape.size()) reject("({}) has no dimension {}", listed(own.shape), index);
    *length = own.shape[index];
  });
}

void aclSetTensorDescName(aclTensorDesc* desc, const char* name) {
  with(desc, [&](aclTensorDesc& own) { own.name = name != nullptr ? name : ""; });
}

const char* aclGetTensorDescName(aclTensorDesc* desc) {
  return get_or<const char*>("", desc, [](const auto& own) { return own.name.c_str(); });
}

aclDataBuffer* aclCreateDataBuffer(void* data, size_t size) {
  aclDataBuffer* handle = nullptr;
  status_of(ACL_ERROR_BAD_ALLOC, [&] {
    handle =
        Handles<aclDataBuffer>::add(std::make_shared<aclDataBuffer>(aclDataBuffer{data, size}));
  });
  return handle;
}

aclError aclDestroyDataBuffer(const aclDataBuffer* buffer) {
  return with(buffer, [&](const auto&) { Handles<aclDataBuffer>::remove(buffer); });
}

aclError aclUpdateDataBuffer(aclDataBuffer* buffer, void* data, size_t size) {
  return with(buffer, [&](aclDataBuffer& own) { own = {data, size}; });
}

void* aclGetDataBufferAddr(const aclDataBuffer* buffer) {
  return get_or<void*>(nullptr, buffer, [](const auto& own) { return own.data; });
}

uint32_t aclGetDataBufferSize(const aclDataBuffer* buffer) {
  return static_cast<uint32_t>(aclGetDataBufferSizeV2(buffer));
}

size_t aclGetDataBufferSizeV2(const aclDataBuffer* buffer) {
  return get_or<size_t>(0, buffer, [](const auto& own) { return own.size; });
}
