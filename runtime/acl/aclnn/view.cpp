#include "acl/aclnn/view.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "base/message.h"
#include "hostcore/half.h"
#include "operator/launch_buffers.h"

namespace hostcore::project {
namespace {

std::uint64_t bytes_in(const aclTensor& tensor, std::int64_t elements) {
  return CallTensor{tensor.type, Dims{elements}}.bytes();
}

// The bytes after the view that are harmless to touch.
std::size_t room_after(const aclTensor& tensor, const std::string& name) {
  if (tensor.storage == nullptr) reject("{} has no data", name);
  if (describe(tensor.type).bits < 8 && (!is_dense(tensor) || tensor.offset % 8 != 0))
    reject("{} has elements under one byte, so it must be dense", name);
  std::int64_t end = tensor.offset + 1;
  for (std::size_t i = 0; i < tensor.shape.size(); ++i) {
    std::int64_t reach = 0;
    if (__builtin_mul_overflow(tensor.shape[i] - 1, tensor.strides[i], &reach) || reach >> 48 != 0)
      reject("{} has strides that no memory can hold", name);
    end += reach;
  }
  const std::optional<GmBuffer> allocation = gm_find(tensor.storage);
  if (!allocation) return 0;
  const auto start =
      static_cast<std::size_t>(tensor.storage - static_cast<const std::uint8_t*>(allocation->data));
  if (start > allocation->bytes || bytes_in(tensor, end) > allocation->bytes - start) {
    reject("{} takes {} bytes, but its allocation has {}", name, bytes_in(tensor, end),
           start > allocation->bytes ? 0 : allocation->bytes - start);
  }
  // What follows a view inside a larger allocation is somebody's data.
  return start + bytes_in(tensor, end) == allocation->bytes ? allocation->padding : 0;
}

long double value_of(const aclScalar& scalar) {
  const auto low = static_cast<std::uint16_t>(scalar.bits);
  switch (scalar.type) {
    case ge::DT_FLOAT16:
      return static_cast<float>(Half::from_bits(low));
    case ge::DT_BF16:
      return static_cast<float>(BFloat16::from_bits(low));
    case ge::DT_FLOAT:
      return std::bit_cast<float>(static_cast<std::uint32_t>(scalar.bits));
    case ge::DT_DOUBLE:
      return std::bit_cast<double>(scalar.bits);
    case ge::DT_INT8:
    case ge::DT_INT16:
    case ge::DT_INT32:
    case ge::DT_INT64: {
      const int unused = 64 - describe(scalar.type).bits;
      return static_cast<long double>(static_cast<std::int64_t>(scalar.bits << unused) >> unused);
    }
    default:
      return static_cast<long double>(scalar.bits);
  }
}

std::uint64_t bits_as(const aclScalar& scalar, ge::DataType type) {
  if (type == scalar.type) return scalar.bits;
  const long double value = value_of(scalar);
  if (type == ge::DT_FLOAT16) return Half(value).bits();
  if (type == ge::DT_BF16) return BFloat16(value).bits();
  if (type == ge::DT_FLOAT) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  if (type == ge::DT_DOUBLE) return std::bit_cast<std::uint64_t>(static_cast<double>(value));
  if (type == ge::DT_BOOL) return value != 0 ? 1 : 0;
  if (!(std::fabs(value) < 0x1p63L)) reject("the scalar {:g} is no {}", value, name_of(type));
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(value));
}

}  // namespace

bool is_dense(const aclTensor& tensor) {
  const Dims dense = dense_strides(tensor.shape);
  for (std::size_t i = 0; i < dense.size(); ++i) {
    if (tensor.shape[i] > 1 && tensor.strides[i] != dense[i]) return false;
  }
  return true;
}

void DenseView::check(const aclTensor& tensor, const std::string& name) {
  if (CallTensor{tensor.type, tensor.shape}.elements() != 0) room_after(tensor, name);
}

DenseView::DenseView(const aclTensor& tensor, const std::string& name, bool keeps_strides)
    : tensor_(tensor) {
  const std::uint64_t bytes = CallTensor{tensor.type, tensor.shape}.bytes();
  if (bytes == 0) return;
  const std::size_t padding = room_after(tensor, name);
  if (keeps_strides || is_dense(tensor)) {
    // Strided tensors interleave, so the launch must not make padded copies of them.
    const CallTensor reach{.type = tensor.type, .shape = tensor.shape, .strides = tensor.strides};
    memory_ = {tensor.storage + bytes_in(tensor, tensor.offset),
               keeps_strides ? device_padding(reach.bytes()) : padding};
    return;
  }
  dense_.resize(bytes);
  memory_.data = dense_.data();
  copy(true);
}

void DenseView::write_back() { copy(false); }

void DenseView::copy(bool is_gather) {
  const std::size_t width = bytes_in(tensor_, 1);
  Dims index(tensor_.shape.size());
  std::int64_t place = tensor_.offset;
  for (std::size_t done = 0; done < dense_.size(); done += width) {
    std::uint8_t* strided = tensor_.storage + static_cast<std::size_t>(place) * width;
    std::memcpy(is_gather ? &dense_[done] : strided, is_gather ? strided : &dense_[done], width);
    for (std::size_t axis = index.size(); axis-- > 0;) {
      place += tensor_.strides[axis];
      if (++index[axis] < tensor_.shape[axis]) break;
      place -= std::exchange(index[axis], 0) * tensor_.strides[axis];
    }
  }
}

std::vector<std::uint8_t> convert_scalars(const std::vector<aclScalar>& scalars,
                                          ge::DataType type) {
  const std::size_t width = std::min(describe(type).bits / 8, 8);
  std::vector<std::uint8_t> bytes(scalars.size() * width);
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    const std::uint64_t bits = bits_as(scalars[i], type);
    std::memcpy(bytes.data() + i * width, &bits, width);
  }
  return bytes;
}

}  // namespace hostcore::project
