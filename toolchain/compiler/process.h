#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/environment.h"
#include "base/text.h"

// Child processes and the files that pass between them. Everything here throws InputError.
namespace hostcore::tools {

using Words = std::vector<std::string>;

struct ProcessResult {
  int status = 0;      // 128 + the signal, if one ended it
  std::string output;  // standard output and standard error, interleaved
};

// Runs the program without a shell, looking for it in PATH. Safe from several threads.
ProcessResult run_process(const Words& command);

// Calls job(0) to job(count - 1) side by side. When all have ended, it throws what the first of
// them in order threw.
void run_jobs(std::size_t count, const std::function<void(std::size_t)>& job);

// The first file of that name in PATH that can be run; empty if there is none.
std::filesystem::path find_program(const std::string& name);

// A private folder that goes away with the object.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

std::string read_build_file(const std::filesystem::path& file);
void write_build_file(const std::filesystem::path& file, std::string_view bytes);

// A path as a Make rule spells it, and the prerequisites of a depfile's first rule.
std::string for_make(const std::string& path);
Words read_depfile(const std::filesystem::path& file);

void replace_all(std::string& text, std::string_view from, std::string_view to);

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace hostcore::tools
