#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace hostcore {

// A list whose items never move, and whose memory survives clear(), so that a core allocates
// nothing once it is warm. A new item holds whatever its last use left.
template <class T>
class StableList {
 public:
  T& add() {
    if (size_ == items_.size()) grow();
    return *items_[size_++];
  }
  bool holds(const T* item) const {
    for (std::size_t i = 0; i < size_; ++i) {
      if (items_[i].get() == item) return true;
    }
    return false;
  }
  void clear() { size_ = 0; }
  std::size_t size() const { return size_; }
  T& operator[](std::size_t index) const { return *items_[index]; }

 private:
  [[gnu::noinline]] void grow() { items_.push_back(std::make_unique<T>()); }

  std::vector<std::unique_ptr<T>> items_;
  std::size_t size_ = 0;
};

}  // namespace hostcore
