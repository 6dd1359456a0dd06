#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gert {

// A list attribute. It borrows its elements.
class ContinuousVector {
 public:
  ContinuousVector() = default;
  ContinuousVector(const void* data, std::size_t size) : data_(data), size_(size) {}

  std::size_t GetSize() const { return size_; }
  std::size_t GetCapacity() const { return size_; }
  const void* GetData() const { return data_; }
  void* MutableData() { return const_cast<void*>(data_); }

 private:
  const void* data_ = nullptr;
  std::size_t size_ = 0;
};

template <class T>
class TypedContinuousVector : public ContinuousVector {
 public:
  const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
  T* MutableData() { return static_cast<T*>(ContinuousVector::MutableData()); }
};

class ContinuousVectorVector : private ContinuousVector {
 public:
  using ContinuousVector::GetSize;
  const ContinuousVector* Get(std::size_t index) const {
    return index < GetSize() ? static_cast<const ContinuousVector*>(GetData()) + index : nullptr;
  }
};

// Attributes by their order in the OpDef. The slots are untyped, so an integer may be read as any
// width; a getter gives null past the last.
class RuntimeAttrs {
 public:
  template <class T>
  const T* GetAttrPointer(std::size_t index) const {
    return index < slots.size() ? static_cast<const T*>(slots[index]) : nullptr;
  }
  const std::int64_t* GetInt(std::size_t index) const {
    return GetAttrPointer<std::int64_t>(index);
  }
  const float* GetFloat(std::size_t index) const { return GetAttrPointer<float>(index); }
  const bool* GetBool(std::size_t index) const { return GetAttrPointer<bool>(index); }
  const char* GetStr(std::size_t index) const { return GetAttrPointer<char>(index); }
  const TypedContinuousVector<std::int64_t>* GetListInt(std::size_t index) const {
    return GetAttrPointer<TypedContinuousVector<std::int64_t>>(index);
  }
  const TypedContinuousVector<float>* GetListFloat(std::size_t index) const {
    return GetAttrPointer<TypedContinuousVector<float>>(index);
  }
  const ContinuousVectorVector* GetListListInt(std::size_t index) const {
    return GetAttrPointer<ContinuousVectorVector>(index);
  }
  std::size_t GetAttrNum() const { return slots.size(); }

  std::vector<const void*> slots;  // ours
};

}  // namespace gert
