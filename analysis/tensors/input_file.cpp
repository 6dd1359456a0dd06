#include "tensors/input_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "hostcore/input_error.h"

namespace hostcore::tools {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

InputFile::InputFile(std::string path, std::string content)
    : path_(std::move(path)), content_(std::move(content)), size_(content_.size()) {}

// Delegating makes the destructor run when the body throws.
InputFile::InputFile(std::string path) : InputFile(std::move(path), {}) {
  descriptor_ = ::open(path_ == "-" ? "/dev/stdin" : path_.c_str(), O_RDONLY | O_CLOEXEC);
  struct stat status {};
  if (descriptor_ < 0 || ::fstat(descriptor_, &status) != 0) fail(last_error());
  if (S_ISDIR(status.st_mode)) fail("it is a folder");
  if (S_ISREG(status.st_mode)) {
    size_ = static_cast<std::uint64_t>(status.st_size);
  } else if (S_ISFIFO(status.st_mode)) {
    read_stream();
  } else {
    fail("it is neither a file nor a pipe");
  }
}

InputFile::~InputFile() {
  if (mapping_ != nullptr) ::munmap(mapping_, size_);
  if (descriptor_ >= 0) ::close(descriptor_);
}

void InputFile::read_stream() {
  constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 30;
  char piece[1 << 16];
  while (const ssize_t count = ::read(descriptor_, piece, sizeof piece)) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail(last_error());
    size_ += static_cast<std::uint64_t>(count);
    if (size_ > kMostBytes) fail("a pipe may carry 1 GiB; save the data to a file");
    content_.append(piece, static_cast<std::size_t>(count));
  }
  ::close(std::exchange(descriptor_, -1));
}

void InputFile::read(std::uint64_t offset, std::uint64_t bytes, void* into) const {
  if (descriptor_ < 0) {
    content_.copy(static_cast<char*>(into), bytes, offset);
    return;
  }
  for (std::uint64_t done = 0; done < bytes;) {
    const ssize_t count = ::pread(descriptor_, static_cast<char*>(into) + done, bytes - done,
                                  static_cast<off_t>(offset + done));
    if (count == 0) fail("it shrank while it was being read");
    if (count < 0 && errno != EINTR) fail(last_error());
    if (count > 0) done += static_cast<std::uint64_t>(count);
  }
}

std::string InputFile::head(std::uint64_t bytes) const {
  std::string start(std::min(bytes, size_), '\0');
  read(0, start.size(), start.data());
  return start;
}

const std::uint8_t* InputFile::map() {
  if (descriptor_ < 0) return reinterpret_cast<const std::uint8_t*>(content_.data());
  if (mapping_ == nullptr) {
    void* mapping = ::mmap(nullptr, size_, PROT_READ, MAP_SHARED, descriptor_, 0);
    if (mapping == MAP_FAILED) fail(last_error());
    mapping_ = mapping;
  }
  return static_cast<const std::uint8_t*>(mapping_);
}

void InputFile::fail(std::string_view cause) const {
  throw InputError(fmt::format("cannot read {}: {}", path_, cause));
}

}  // namespace hostcore::tools
