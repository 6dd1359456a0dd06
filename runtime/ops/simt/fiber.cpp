#include "ops/simt/fiber.h"

#include <sys/mman.h>

#include <new>
#include <utility>

namespace hostcore {
namespace {

// makecontext passes only ints.
thread_local Fiber* starting = nullptr;

}  // namespace

Fiber::Fiber()
    : stack_(mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0)) {
  if (stack_ == MAP_FAILED) throw std::bad_alloc();
}

Fiber::~Fiber() { munmap(stack_, kStackBytes); }

bool Fiber::start(std::function<void()> work) {
  work_ = std::move(work);
  has_ended_ = false;
  getcontext(&own_);
  own_.uc_stack = {.ss_sp = stack_, .ss_size = kStackBytes};
  own_.uc_link = &caller_;
  makecontext(&own_, &Fiber::enter, 0);
  starting = this;
  return resume();
}

bool Fiber::resume() {
  swapcontext(&caller_, &own_);
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
  return has_ended_;
}

void Fiber::pause() { swapcontext(&own_, &caller_); }

void Fiber::enter() {
  Fiber& fiber = *starting;
  try {
    fiber.work_();
  } catch (...) {
    fiber.thrown_ = std::current_exception();
  }
  fiber.has_ended_ = true;
}

}  // namespace hostcore
