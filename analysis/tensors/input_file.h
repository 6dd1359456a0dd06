#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hostcore::tools {

// A file's bytes, in any order and from any thread. A pipe is read into memory first; a regular
// file never is. Throws InputError.
class InputFile {
 public:
  explicit InputFile(std::string path);
  // Stands for a file with this content.
  InputFile(std::string path, std::string content);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  const std::string& path() const { return path_; }
  std::uint64_t size() const { return size_; }
  void read(std::uint64_t offset, std::uint64_t bytes, void* into) const;
  // The first `bytes`, or all that there are.
  std::string head(std::uint64_t bytes) const;
  // All of it, mapped for scattered reads. The first call is not thread-safe.
  const std::uint8_t* map();

 private:
  void read_stream();
  [[noreturn]] void fail(std::string_view cause) const;

  std::string path_;
  std::string content_;
  std::uint64_t size_ = 0;
  int descriptor_ = -1;
  void* mapping_ = nullptr;
};

}  // namespace hostcore::tools
