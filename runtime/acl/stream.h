#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "acl/errors.h"

namespace hostcore::acl {

// Runs tasks in order on a thread of its own. A task that fails does not stop later ones; the first
// failure is kept until somebody takes it. The destructor finishes the queue.
class Stream {
 public:
  using Task = std::function<Error()>;

  explicit Stream(bool saturates) : saturates_(saturates) {}
  ~Stream();

  bool saturates() const { return saturates_; }

  // Blocks while the queue is full, as the device's does.
  void push(Task task);
  // Waits for what has been pushed so far.
  void wait();
  // The same, unless the device would need more than this time. It then throws Error, and the work
  // goes on.
  void wait_at_most(std::uint32_t milliseconds);
  bool is_idle();
  Error take_error();

  // Between these two, tasks are kept and not run. Both throw Error when called out of turn.
  void begin_capture();
  std::vector<Task> end_capture();
  // Throws Error during a capture, for work that somebody waits for or that can run only once.
  void refuse_capture(const std::string& work);

 private:
  static constexpr std::size_t kMostQueued = 4096;

  void wait_unless(const std::string& timeout);
  void work();

  const bool saturates_;
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable has_progressed_;
  std::deque<Task> queue_;
  std::optional<std::vector<Task>> captured_;
  std::uint64_t pushed_ = 0;
  std::uint64_t finished_ = 0;
  std::uint64_t wake_at_ = UINT64_MAX;  // the earliest count that anybody waits for
  bool closing_ = false;
  Error error_;
  std::thread thread_;  // started by the first task
};

}  // namespace hostcore::acl
