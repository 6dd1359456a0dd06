#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <mutex>
#include <tuple>

#include "base/process.h"
#include "hostcore/check.h"

namespace hostcore {

// What the process has launched and found so far, and the file that shows it. A mistake that many
// launches repeat is one finding. Thread-safe, and never destroyed.
//
// The file is replaced whole. A new finding reaches it at once; more of the same may wait until
// rewriting is cheap beside the time that has passed, or until flush.
class Journal {
 public:
  // An empty path keeps no file. One that ends in .sarif gets SARIF, and any other the report's
  // JSON.
  explicit Journal(const std::filesystem::path& path);

  // Returns the findings that are new. `launch` is null for a fault in host code.
  std::vector<Fault> add(std::span<const Fault> findings, const LaunchSummary* launch);
  // Returns false if the file could not be written.
  bool flush();

 private:
  using Clock = std::chrono::steady_clock;
  using Key = std::tuple<FaultId, Severity, std::string, std::uint32_t, std::string, std::string>;

  void write();

  ForkSafeMutex mutex_;
  std::filesystem::path path_;
  bool is_sarif_;
  bool is_stream_ = false;  // a pipe or a terminal, which can take the report only once
  bool is_stale_ = false;
  bool has_complained_ = false;
  Clock::time_point next_write_;
  std::vector<Fault> findings_;
  std::map<std::pair<Key, int>, std::size_t> index_;
  std::vector<LaunchSummary> launches_;
};

}  // namespace hostcore
