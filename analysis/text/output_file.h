#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/process.h"

namespace hostcore::tools {

// A file that appears whole or not at all: it is written beside its target, and commit() renames
// it. Without a commit the target stays as it was. A symbolic link is followed, and an existing
// file keeps its permissions. What cannot be replaced, such as a pipe, /dev/stdout or "-", is
// written to directly, so write only once the result is known to be good.
//
// Construct it before slow work: that checks the path and creates nothing. Throws InputError.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(OutputFile&& other) noexcept;
  OutputFile& operator=(OutputFile&&) = delete;
  ~OutputFile();

  const std::string& path() const { return path_; }
  bool is_standard_output() const { return inherited_ == 1; }

  void write(const void* data, std::size_t bytes);
  void write(std::string_view text) { write(text.data(), text.size()); }
  void commit() { commit_all({this, 1}); }

  // Renames none until all are complete. Refuses two files with one target.
  static void commit_all(std::span<OutputFile> files);

 private:
  void open();
  void close();
  [[noreturn]] void fail(int error) const;

  std::string path_;
  std::string target_;  // with links resolved; empty when it is written to directly
  std::unique_ptr<DraftName> draft_;
  bool is_unnamed_ = false;  // until it is complete, so that not even SIGKILL leaves it behind
  int inherited_ = -1;       // the open descriptor that the path names, if any
  int descriptor_ = -1;
};

// Writes and commits one file.
void write_file(const std::string& path, std::string_view content);

}  // namespace hostcore::tools
