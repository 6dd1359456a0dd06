#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

// The two shape types that the vendor's scratch-size and tiling functions take.
namespace ge {

class Shape {
 public:
  Shape() = default;
  explicit Shape(std::vector<std::int64_t> dims) : dims_(std::move(dims)) {}

  std::size_t GetDimNum() const { return dims_.size(); }
  std::int64_t GetDim(std::size_t index) const { return index < dims_.size() ? dims_[index] : 0; }
  std::vector<std::int64_t> GetDims() const { return dims_; }
  // Nonzero when there is no such dimension.
  std::uint32_t SetDim(std::size_t index, std::int64_t length) {
    if (index >= dims_.size()) return 0xFFFFFFFF;
    dims_[index] = length;
    return 0;
  }

  // The element count; -1 when a length is unknown or the count overflows.
  std::int64_t GetShapeSize() const {
    std::int64_t count = 1;
    for (const std::int64_t length : dims_) {
      if (length < 0 || __builtin_mul_overflow(count, length, &count)) return -1;
    }
    return count;
  }

 private:
  std::vector<std::int64_t> dims_;
};

}  // namespace ge

namespace AscendC {

class TensorShape : public ge::Shape {
 public:
  TensorShape() = default;
  explicit TensorShape(std::vector<std::int64_t> dims) : Shape(std::move(dims)) {}
};

}  // namespace AscendC
