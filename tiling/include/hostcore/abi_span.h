#pragma once

#include <cstddef>
#include <span>
#include <type_traits>

// AbiSpan is std::span wherever one passes into or out of the library. GCC 10's own keeps its
// length before its pointer, and the library expects them the other way round, so there it is a
// copy.
namespace hostcore {

#if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE < 11

template <class T>
class AbiSpan {
 public:
  constexpr AbiSpan() = default;
  constexpr AbiSpan(T* data, std::size_t size) : data_(data), size_(size) {}
  template <class Range>
  requires std::is_convertible_v<Range&, std::span<T>>
  constexpr AbiSpan(Range&& range)
      : AbiSpan(std::span<T>(range).data(), std::span<T>(range).size()) {}

  constexpr T* data() const { return data_; }
  constexpr std::size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr T* begin() const { return data_; }
  constexpr T* end() const { return data_ + size_; }
  constexpr T& front() const { return data_[0]; }
  constexpr T& back() const { return data_[size_ - 1]; }
  constexpr T& operator[](std::size_t index) const { return data_[index]; }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

#else

template <class T>
using AbiSpan = std::span<T>;

#endif

namespace detail {

// The bytes of an AbiSpan, under the type that the library's symbol names. Only the library may
// read it.
template <class T>
std::span<T> as_argument(AbiSpan<T> span) {
  std::span<T> argument;
  __builtin_memcpy(static_cast<void*>(&argument), &span, sizeof argument);
  return argument;
}

}  // namespace detail

}  // namespace hostcore
