#pragma once

#include <memory>
#include <utility>
#include <vector>

namespace hostcore {

// State that some part of the runtime keeps on a core or a launch, found by its type and made on
// first use. Kernels that never need it pay nothing.
class Attachments {
 public:
  template <class T>
  T* find() const {
    for (const auto& [tag, item] : items_) {
      if (tag == &kTag<T>) return static_cast<T*>(item.get());
    }
    return nullptr;
  }
  template <class T>
  T& get() {
    T* found = find<T>();
    return found != nullptr ? *found : add<T>();
  }
  void clear() { items_.clear(); }

 private:
  template <class T>
  [[gnu::noinline]] T& add() {
    return *static_cast<T*>(items_.emplace_back(&kTag<T>, std::make_shared<T>()).second.get());
  }

  template <class T>
  static inline char kTag = 0;

  std::vector<std::pair<const char*, std::shared_ptr<void>>> items_;
};

}  // namespace hostcore
