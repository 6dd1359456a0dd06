#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

// Child processes and the files that pass between them. Everything here throws InputError.
namespace hostcore::tools {

using Words = std::vector<std::string>;

struct ProcessResult {
  int status = 0;      // 128 + the signal, if one ended it
  std::string output;  // standard output and standard error, interleaved
};

// Runs the program without a shell, looking for it in PATH. Safe from several threads.
ProcessResult run_process(const Words& command);

// A private folder that goes away with the object.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

std::string read_build_file(const std::filesystem::path& file);
void write_build_file(const std::filesystem::path& file, std::string_view bytes);

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace hostcore::tools
