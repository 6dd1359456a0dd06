#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <mutex>
#include <string>

namespace hostcore::tools {

// "checking: 120 of 400 (30%), about 7 s left". A terminal gets one line that is redrawn and in the
// end erased; a log gets a new line every ten seconds. Quick work prints nothing. Thread-safe.
class ProgressLine {
 public:
  ProgressLine(std::string label, std::uint64_t total, std::FILE* stream = stderr);
  ~ProgressLine() { clear(); }

  void advance(std::uint64_t steps = 1);
  // Erases the line, so that other text can be printed. The next step draws it again.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  const std::string label_;
  const std::uint64_t total_;
  std::FILE* const stream_;
  const bool is_terminal_;
  const Clock::time_point start_ = Clock::now();
  std::mutex mutex_;
  Clock::time_point last_drawn_ = start_;
  std::uint64_t done_ = 0;
  bool is_showing_ = false;
};

}  // namespace hostcore::tools
