#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>

#include "graph/types.h"

// Shapes and tensors as tiling and inference functions see them.
namespace gert {

class Shape {
 public:
  static constexpr std::size_t kMaxDimNum = 25;
  static constexpr std::int64_t kInvalidDimValue = std::numeric_limits<std::int64_t>::min();

  Shape() = default;
  Shape(const std::initializer_list<std::int64_t>& dims) {
    for (const std::int64_t length : dims) AppendDim(length);
  }

  std::size_t GetDimNum() const { return rank_; }
  void SetDimNum(std::size_t rank) { rank_ = rank < kMaxDimNum ? rank : kMaxDimNum; }
  bool IsScalar() const { return rank_ == 0; }
  void SetScalar() { rank_ = 0; }

  // 0 past the rank.
  std::int64_t GetDim(std::size_t index) const {
    return index < kMaxDimNum ? dims_[index] : kInvalidDimValue;
  }
  // The rank grows to hold it.
  void SetDim(std::size_t index, std::int64_t length) {
    if (index >= kMaxDimNum) return;
    dims_[index] = length;
    if (index >= rank_) rank_ = index + 1;
  }
  Shape& AppendDim(std::int64_t length) {
    SetDim(rank_, length);
    return *this;
  }
  const std::int64_t& operator[](std::size_t index) const { return dims_[index]; }
  std::int64_t& operator[](std::size_t index) { return dims_[index]; }

  // The element count: 1 for a scalar, and kInvalidDimValue when it overflows.
  std::int64_t GetShapeSize() const {
    std::int64_t count = 1;
    for (std::size_t i = 0; i < rank_; ++i) {
      if (__builtin_mul_overflow(count, dims_[i], &count)) return kInvalidDimValue;
    }
    return count;
  }

  bool operator==(const Shape& other) const {
    for (std::size_t i = 0; i < rank_; ++i) {
      if (dims_[i] != other.dims_[i]) return false;
    }
    return rank_ == other.rank_;
  }
  bool operator!=(const Shape& other) const { return !(*this == other); }

 private:
  std::size_t rank_ = 0;
  std::int64_t dims_[kMaxDimNum] = {};
};

// In elements, one for each axis.
class Stride : public Shape {
 public:
  std::int64_t GetStride(std::size_t index) const { return GetDim(index); }
};

class StorageShape {
 public:
  StorageShape() = default;
  StorageShape(const std::initializer_list<std::int64_t>& origin,
               const std::initializer_list<std::int64_t>& storage)
      : origin_(origin), storage_(storage) {}

  const Shape& GetOriginShape() const { return origin_; }
  const Shape& GetStorageShape() const { return storage_; }
  const Shape& GetShape() const { return origin_; }
  Shape& MutableOriginShape() { return origin_; }
  Shape& MutableStorageShape() { return storage_; }
  Shape& MutableShape() { return origin_; }
  bool operator==(const StorageShape& other) const {
    return origin_ == other.origin_ && storage_ == other.storage_;
  }
  bool operator!=(const StorageShape& other) const { return !(*this == other); }

 private:
  Shape origin_;
  Shape storage_;
};

class StorageFormat {
 public:
  StorageFormat() = default;
  StorageFormat(ge::Format origin, ge::Format storage) : origin_(origin), storage_(storage) {}

  ge::Format GetOriginFormat() const { return origin_; }
  ge::Format GetStorageFormat() const { return storage_; }
  void SetOriginFormat(ge::Format format) { origin_ = format; }
  void SetStorageFormat(ge::Format format) { storage_ = format; }
  bool operator==(const StorageFormat& other) const {
    return origin_ == other.origin_ && storage_ == other.storage_;
  }
  bool operator!=(const StorageFormat& other) const { return !(*this == other); }

 private:
  ge::Format origin_ = ge::FORMAT_ND;
  ge::Format storage_ = ge::FORMAT_ND;
};

class CompileTimeTensorDesc {
 public:
  ge::DataType GetDataType() const { return type_; }
  void SetDataType(ge::DataType type) { type_ = type; }
  const StorageFormat& GetFormat() const { return format_; }
  ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }
  ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }
  void SetOriginFormat(ge::Format format) { format_.SetOriginFormat(format); }
  void SetStorageFormat(ge::Format format) { format_.SetStorageFormat(format); }

 private:
  ge::DataType type_ = ge::DT_UNDEFINED;
  StorageFormat format_;
};

enum TensorPlacement { kOnDeviceHbm, kOnHost, kFollowing, kTensorPlacementEnd };

class Tensor : public CompileTimeTensorDesc {
 public:
  const StorageShape& GetShape() const { return shape_; }
  StorageShape& GetShape() { return shape_; }
  const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
  const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
  Shape& MutableOriginShape() { return shape_.MutableOriginShape(); }
  Shape& MutableStorageShape() { return shape_.MutableStorageShape(); }
  std::int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
  // Bytes.
  std::size_t GetSize() const {
    return static_cast<std::size_t>(ge::GetSizeInBytes(GetShapeSize(), GetDataType()));
  }

  // Null when only the shape is known.
  const void* GetAddr() const {
    values_were_asked_for = true;
    return values;
  }
  template <class T>
  T* GetData() const {
    return static_cast<T*>(const_cast<void*>(GetAddr()));
  }
  TensorPlacement GetPlacement() const { return values != nullptr ? kOnHost : kOnDeviceHbm; }

  const Stride& GetStride() const { return stride; }

  // Ours.
  Stride stride;  // empty for a dense tensor
  const void* values = nullptr;
  mutable bool values_were_asked_for = false;

 private:
  StorageShape shape_;
};

}  // namespace gert
