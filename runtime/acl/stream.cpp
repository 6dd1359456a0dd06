#include "acl/stream.h"

#include <algorithm>
#include <utility>

#include "machine/outsiders.h"

namespace hostcore::acl {
namespace {

Error run(const Stream::Task& task) {
  try {
    return task();
  } catch (const std::exception& error) {
    return {ACL_ERROR_INTERNAL_ERROR, error.what()};
  }
}

}  // namespace

Stream::~Stream() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  has_work_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Stream::push(Task task) {
  std::unique_lock lock(mutex_);
  if (captured_) return captured_->push_back(std::move(task));
  if (!thread_.joinable()) thread_ = std::thread(&Stream::work, this);
  while (queue_.size() >= kMostQueued) {
    wake_at_ = std::min(wake_at_, finished_ + kMostQueued / 2);
    const WaitForStream waiting;
    has_progressed_.wait(lock);
  }
  queue_.push_back(std::move(task));
  ++pushed_;
  lock.unlock();
  has_work_.notify_one();
}

void Stream::wait() {
  const WaitForStream waiting;
  wait_unless({});
}

void Stream::wait_at_most(std::uint32_t milliseconds) {
  std::string cause;
  const auto expire = [&](const std::string& given) {
    const std::lock_guard lock(mutex_);
    cause = "the device needs more than " + std::to_string(milliseconds) + " ms: " + given;
    has_progressed_.notify_all();
  };
  const TimedWait waiting(milliseconds * std::uint64_t{1'000'000}, expire);
  wait_unless(cause);
}

// Another thread may set `timeout`, under the lock.
void Stream::wait_unless(const std::string& timeout) {
  std::unique_lock lock(mutex_);
  for (const std::uint64_t target = pushed_; finished_ < target; has_progressed_.wait(lock)) {
    if (!timeout.empty()) throw Error{ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, timeout};
    wake_at_ = std::min(wake_at_, target);
  }
}

bool Stream::is_idle() {
  const std::lock_guard lock(mutex_);
  return finished_ == pushed_;
}

Error Stream::take_error() {
  const std::lock_guard lock(mutex_);
  return std::exchange(error_, {});
}

void Stream::begin_capture() {
  const std::lock_guard lock(mutex_);
  if (captured_) throw Error{ACL_ERROR_RT_PARAM_INVALID, "the stream is already being captured"};
  captured_.emplace();
}

std::vector<Stream::Task> Stream::end_capture() {
  const std::lock_guard lock(mutex_);
  if (!captured_) throw Error{ACL_ERROR_RT_PARAM_INVALID, "the stream is not being captured"};
  return *std::exchange(captured_, std::nullopt);
}

void Stream::refuse_capture(const std::string& work) {
  const std::lock_guard lock(mutex_);
  if (captured_) throw Error{ACL_ERROR_RT_PARAM_INVALID, "hostcore cannot capture " + work};
}

void Stream::work() {
  std::unique_lock lock(mutex_);
  for (;;) {
    has_work_.wait(lock, [&] { return closing_ || !queue_.empty(); });
    if (queue_.empty()) return;
    Task task = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    Error error = [&] {
      const BusyStream busy;
      return run(task);
    }();
    task = nullptr;
    lock.lock();
    if (error_.code == ACL_SUCCESS) error_ = std::move(error);
    if (++finished_ < wake_at_) continue;
    wake_at_ = UINT64_MAX;
    lock.unlock();
    has_progressed_.notify_all();
    lock.lock();
  }
}

}  // namespace hostcore::acl
