#include <condition_variable>
#include <mutex>
#include <thread>

#include "hostcore/acl_launch.h"
#include "support/versus.h"

namespace hostcore::bench {
namespace {

// The least that any asynchronous stream does: wake another thread, and wait for its answer.
class HandOver {
 public:
  ~HandOver() {
    pass(Turn::Stop);
    thread_.join();
  }

  void there_and_back() {
    pass(Turn::Worker);
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return turn_ == Turn::Caller; });
  }

 private:
  enum class Turn { Caller, Worker, Stop };

  void pass(Turn turn) {
    {
      const std::lock_guard lock(mutex_);
      turn_ = turn;
    }
    changed_.notify_one();
  }

  void work() {
    for (;; pass(Turn::Caller)) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return turn_ != Turn::Caller; });
      if (turn_ == Turn::Stop) return;
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  Turn turn_ = Turn::Caller;
  std::thread thread_{&HandOver::work, this};
};

void launch_and_synchronise(benchmark::State& state) {
  aclrtStream stream = nullptr;
  aclrtSetDevice(0);
  aclrtCreateStream(&stream);
  HandOver peer;
  versus(
      state,
      [&] {
        acl::enqueue(stream, [](const RunOptions& options) {
          return launch({.block_dim = 8, .options = options}, [] {});
        });
        if (aclrtSynchronizeStream(stream) != ACL_SUCCESS)
          state.SkipWithError(aclGetRecentErrMsg());
      },
      [&] { peer.there_and_back(); }, 100);
  aclrtResetDevice(0);
}
BENCHMARK(launch_and_synchronise)->UseManualTime()->Iterations(101);

}  // namespace
}  // namespace hostcore::bench
