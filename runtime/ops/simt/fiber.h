#pragma once

#include <ucontext.h>

#include <cstddef>
#include <exception>
#include <functional>

namespace hostcore {

// Work with a stack of its own, which can stop halfway and go on later on the same host thread.
// Destroying one that has stopped halfway runs no destructor on its stack.
class Fiber {
 public:
  // Throws std::bad_alloc.
  Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  // Both return when the work ends, with true, or pauses. They throw what it throws.
  bool start(std::function<void()> work);
  bool resume();
  // Called from the work.
  void pause();

 private:
  // The device gives a thread a kilobyte or two. Pages that are never touched cost nothing.
  static constexpr std::size_t kStackBytes = std::size_t{256} << 10;

  static void enter();

  void* stack_;
  ucontext_t own_{};
  ucontext_t caller_{};
  std::function<void()> work_;
  std::exception_ptr thrown_;
  bool has_ended_ = true;
};

}  // namespace hostcore
