#include "launch/journal.h"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstring>

namespace hostcore {
namespace {

namespace fs = std::filesystem;

// Up to here the file is always current, even if the process is then killed.
constexpr std::size_t kLaunchesWrittenAtOnce = 256;
// After that, rewriting takes at most one part in this many of the time.
constexpr int kTimePerWrite = 20;

// One mistake gives other sizes and addresses from launch to launch.
std::string without_numbers(const std::string& text) {
  std::string words;
  bool in_number = false;
  for (const unsigned char c : text) {
    in_number = std::isdigit(c) != 0 || (in_number && std::isalnum(c) != 0);
    if (!in_number) words += static_cast<char>(c);
  }
  return words;
}

bool write_file(const fs::path& path, const std::string& text) {
  std::FILE* file = std::fopen(path.c_str(), "w");
  if (file == nullptr) return false;
  const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  return std::fclose(file) == 0 && written;
}

bool replace_file(const fs::path& path, const std::string& text) {
  const DraftName draft(path);
  return write_file(draft.path(), text) && std::rename(draft.path(), path.c_str()) == 0;
}

}  // namespace

Journal::Journal(const fs::path& path) : path_(path), is_sarif_(path.extension() == ".sarif") {
  if (path.empty()) return;
  std::error_code error;
  is_stream_ = fs::is_other(path, error);
  // So that a later change of directory does not move the report, nor a rename replace a link.
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  if (!is_stream_ && !error) path_ = resolved;
}

std::vector<Fault> Journal::add(std::span<const Fault> findings, const LaunchSummary* launch) {
  const std::lock_guard lock(mutex_);
  std::vector<Fault> fresh;
  std::map<Key, int> seen_here;
  for (const Fault& fault : findings) {
    const Key key{fault.id,   fault.severity, fault.file,
                  fault.line, fault.kernel,   without_numbers(fault.message)};
    // One launch's findings are distinct already, even if they differ only in a number.
    const int ordinal = launch != nullptr ? seen_here[key]++ : 0;
    const auto [entry, is_new] = index_.try_emplace({key, ordinal}, findings_.size());
    if (is_new) {
      fresh.push_back(findings_.emplace_back(fault));
      continue;
    }
    Fault& known = findings_[entry->second];
    known.occurrences += fault.occurrences;
    known.cores_affected = std::max(known.cores_affected, fault.cores_affected);
  }
  if (path_.empty()) return fresh;
  if (launch != nullptr) launches_.push_back(*launch);
  is_stale_ = true;
  if (!is_stream_ && (!fresh.empty() || launches_.size() <= kLaunchesWrittenAtOnce ||
                      Clock::now() >= next_write_)) {
    write();
  }
  return fresh;
}

bool Journal::flush() {
  const std::lock_guard lock(mutex_);
  if (is_stale_) write();
  return !is_stale_;
}

void Journal::write() {
  const Clock::time_point start = Clock::now();
  const std::string text = is_sarif_ ? report_sarif(findings_) : report_json(findings_, launches_);
  is_stale_ = !(is_stream_ ? write_file(path_, text) : replace_file(path_, text));
  if (is_stale_ && !has_complained_) {
    has_complained_ = true;
    std::fprintf(stderr, "hostcore: error: HOSTCORE_REPORT: cannot write %s: %s\n", path_.c_str(),
                 std::strerror(errno));
  }
  next_write_ = start + (Clock::now() - start) * kTimePerWrite;
}

}  // namespace hostcore
