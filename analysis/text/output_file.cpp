#include "text/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "hostcore/input_error.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;

// These names lead to whatever the shell opened, which may be a file that it is appending to.
int descriptor_named(const std::string& path) {
  if (path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    if (path.starts_with(folder) && path.size() > folder.size() &&
        path.find_first_not_of("0123456789", folder.size()) == std::string::npos) {
      return std::atoi(path.c_str() + folder.size());
    }
  }
  return -1;
}

}  // namespace

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  constexpr int kMostLinks = 40;
  if (path_.empty()) throw InputError("an output's path is empty");
  std::error_code error;
  fs::path target = path_ == "-" ? "/dev/stdout" : path_;
  for (int links = 0; (inherited_ = descriptor_named(target)) < 0; ++links) {
    if (!fs::is_symlink(target, error)) break;
    if (links == kMostLinks) fail(ELOOP);
    target = target.parent_path() / fs::read_symlink(target, error);
  }
  if (inherited_ >= 0) return;

  struct stat status {};
  if (::stat(target.c_str(), &status) == 0) {
    if (S_ISDIR(status.st_mode)) fail(EISDIR);
    if (::access(target.c_str(), W_OK) != 0) fail(errno);
    if (!S_ISREG(status.st_mode)) return;
  } else if (errno != ENOENT) {
    fail(errno);
  }
  const fs::path folder = fs::canonical(fs::absolute(target).parent_path(), error);
  if (error) fail(error.value());
  if (::access(folder.c_str(), W_OK | X_OK) != 0) fail(errno);
  target_ = folder / target.filename();
}

OutputFile::OutputFile(OutputFile&& other) noexcept
    : path_(std::move(other.path_)),
      target_(std::move(other.target_)),
      draft_(std::move(other.draft_)),
      is_unnamed_(other.is_unnamed_),
      inherited_(other.inherited_),
      descriptor_(std::exchange(other.descriptor_, -1)) {}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void OutputFile::open() {
  if (descriptor_ >= 0) return;
  if (target_.empty()) {
    std::fflush(stdout);
    descriptor_ = inherited_ >= 0 ? ::fcntl(inherited_, F_DUPFD_CLOEXEC, 0)
                                  : ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) fail(errno);
    return;
  }
  draft_ = std::make_unique<DraftName>(target_);
  // Not every file system has unnamed files, and naming one later takes /proc.
  if (::access("/proc/self/fd", F_OK) == 0)
    descriptor_ =
        ::open(fs::path(target_).parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  is_unnamed_ = descriptor_ >= 0;
  if (!is_unnamed_)
    descriptor_ = ::open(draft_->path(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail(errno);
  struct stat status {};
  if (::stat(target_.c_str(), &status) == 0) ::fchmod(descriptor_, status.st_mode & 0777);
}

void OutputFile::write(const void* data, std::size_t bytes) {
  open();
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t written =
        ::write(descriptor_, static_cast<const char*>(data) + done, bytes - done);
    if (written < 0 && errno != EINTR) fail(errno);
    if (written > 0) done += static_cast<std::size_t>(written);
  }
}

void OutputFile::close() {
  open();
  if (is_unnamed_ && ::linkat(AT_FDCWD, fmt::format("/proc/self/fd/{}", descriptor_).c_str(),
                              AT_FDCWD, draft_->path(), AT_SYMLINK_FOLLOW) != 0) {
    fail(errno);
  }
  if (::close(std::exchange(descriptor_, -1)) != 0) fail(errno);
}

void OutputFile::commit_all(std::span<OutputFile> files) {
  for (OutputFile& file : files) {
    for (const OutputFile* earlier = files.data(); earlier != &file; ++earlier) {
      if (!file.target_.empty() && earlier->target_ == file.target_)
        throw InputError(fmt::format("two outputs would both be written to {}", file.path_));
    }
    file.close();
  }
  for (OutputFile& file : files) {
    if (file.draft_ == nullptr) continue;
    if (std::rename(file.draft_->path(), file.target_.c_str()) != 0) file.fail(errno);
    file.draft_.reset();
  }
}

void OutputFile::fail(int error) const {
  throw InputError(
      fmt::format("cannot write {}: {}", path_, std::generic_category().message(error)));
}

void write_file(const std::string& path, std::string_view content) {
  OutputFile file(path);
  file.write(content);
  file.commit();
}

}  // namespace hostcore::tools
