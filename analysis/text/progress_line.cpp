#include "text/progress_line.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace hostcore::tools {

ProgressLine::ProgressLine(std::string label, std::uint64_t total, std::FILE* stream)
    : label_(std::move(label)),
      total_(total),
      stream_(stream),
      is_terminal_(::isatty(::fileno(stream)) != 0) {}

void ProgressLine::advance(std::uint64_t steps) {
  const std::lock_guard lock(mutex_);
  done_ = std::min(total_, done_ + steps);
  const Clock::time_point now = Clock::now();
  if (done_ == 0 || now - last_drawn_ < std::chrono::milliseconds(is_terminal_ ? 250 : 10000))
    return;
  last_drawn_ = now;
  const double fraction = static_cast<double>(done_) / static_cast<double>(total_);
  const double elapsed = std::chrono::duration<double>(now - start_).count();
  const std::string line = fmt::format(
      "{}{}: {} of {} ({:.0f}%), about {:.0f} s left{}", is_terminal_ ? "\r" : "", label_, done_,
      total_, 100 * fraction, elapsed / fraction - elapsed, is_terminal_ ? "\033[K" : "\n");
  std::fputs(line.c_str(), stream_);
  std::fflush(stream_);
  is_showing_ = is_terminal_;
}

void ProgressLine::clear() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(is_showing_, false)) std::fputs("\r\033[K", stream_);
}

}  // namespace hostcore::tools
