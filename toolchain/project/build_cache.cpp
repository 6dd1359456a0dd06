#include "project/build_cache.h"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <sstream>
#include <thread>

#include "compiler/toolchain.h"
#include "operator/text.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;
using project::refuse;
using project::text;

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string stamp(const fs::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return "";
  return text(status.st_size, " ", status.st_mtim.tv_sec, " ", status.st_mtim.tv_nsec);
}

// Changes with the compiler, with hostcore's headers, and with the program that drives the build.
std::string identify_tools() {
  Digest digest;
  for (const std::string& word : default_compiler()) {
    digest.add(word).add(word.find('/') != std::string::npos ? stamp(word) : "");
    std::istringstream path(environment("PATH"));
    for (std::string folder; std::getline(path, folder, ':');) {
      if (const std::string found = stamp(fs::path(folder) / word); !found.empty()) {
        digest.add(found);
        break;
      }
    }
  }
  Paths headers;
  for (const fs::path& folder : find_installation().include_folders) {
    std::error_code ignored;
    const fs::path ours = folder.filename() == "ascendc" ? folder : folder / "hostcore";
    for (const auto& entry : fs::recursive_directory_iterator(ours, ignored))
      headers.push_back(entry.path());
  }
  std::ranges::sort(headers);
  for (const fs::path& header : headers) digest.add(stamp(header));
  // A program's own name here is whatever it was started as.
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&identify_tools), &self);
  const bool is_library =
      self.dli_fname != nullptr && std::strstr(self.dli_fname, ".so") != nullptr;
  digest.add(stamp(is_library ? self.dli_fname : "/proc/self/exe"));
  return digest.add(find_installation().library_folder.native()).hex();
}

// Loading a file that a crash or a full disk cut short would end the process.
bool is_whole(const fs::path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  Elf64_Ehdr header{};
  const bool whole = read(descriptor, &header, sizeof(header)) == sizeof(header) &&
                     std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
                     header.e_shoff + std::uint64_t{header.e_shnum} * header.e_shentsize <=
                         static_cast<std::uint64_t>(lseek(descriptor, 0, SEEK_END));
  close(descriptor);
  return whole;
}

class FileLock {
 public:
  FileLock(const fs::path& file, const std::function<void()>& on_wait)
      : descriptor_(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) {
      refuse("cannot write to the build cache ", file.parent_path().string(), ": ",
             std::strerror(errno), "; set HOSTCORE_CACHE to another folder");
    }
    if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return;
    on_wait();
    while (flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) {
    }
  }
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock() { close(descriptor_); }

 private:
  int descriptor_;
};

std::string first_lines(const std::string& output) {
  constexpr int kMostLines = 60;
  constexpr std::size_t kMostColumns = 500;
  std::istringstream lines(output);
  std::string kept;
  std::string line;
  for (int count = 0; count < kMostLines && std::getline(lines, line); ++count)
    kept += "\n" + line.substr(0, kMostColumns);
  return kept;
}

std::string first_error(const std::string& output) {
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("error: ") != std::string::npos || line.find("undefined ") != std::string::npos)
      return line;
  }
  return "the compiler failed";
}

}  // namespace

fs::path cache_folder() {
  if (const fs::path own = environment("HOSTCORE_CACHE"); !own.empty()) return absolute(own);
  if (const fs::path xdg = environment("XDG_CACHE_HOME"); xdg.is_absolute())
    return xdg / "hostcore";
  if (const fs::path home = environment("HOME"); !home.empty()) return home / ".cache/hostcore";
  refuse("there is no folder for the build cache; set HOSTCORE_CACHE");
}

fs::path cached(const CachedBuild& request, const Progress& progress) {
  static const std::string tools = identify_tools();
  Digest digest;
  request.sources.add_to(digest.add(tools).add(request.recipe));
  const std::string stem = cache_folder() / digest.hex();
  fs::path result = stem + ".so";
  if (is_whole(result)) return result;

  const auto tell = [&](const char* step) {
    if (progress) progress(text(step, request.title));
  };
  std::error_code ignored;
  create_directories(result.parent_path(), ignored);
  const FileLock lock(stem + ".lock", [&] { tell("waiting for another build of "); });
  if (is_whole(result)) return result;

  tell("building ");
  // Named for the process too, for file systems without locks.
  const fs::path partial = text(stem, ".", getpid(), ".partial");
  try {
    request.build(partial);
    request.sources.require_unchanged();
    rename(partial, result);
  } catch (const CompileError& error) {
    remove(partial, ignored);
    const std::string details = first_lines(error.output) + request.sources.note_on_substitutes();
    if (!progress) refuse("cannot build ", request.title, ":", details);
    progress(details.substr(details.empty() ? 0 : 1));
    refuse("cannot build ", request.title, ": ", first_error(error.output));
  } catch (...) {
    remove(partial, ignored);
    throw;
  }
  // Whoever still waits on it, or comes later, finds the result first.
  fs::remove(stem + ".lock", ignored);
  return result;
}

void run_jobs(std::size_t count, const std::function<void(std::size_t)>& job) {
  std::vector<std::exception_ptr> failures(count);
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        job(index);
      } catch (...) {
        failures[index] = std::current_exception();
      }
    }
  };
  std::vector<std::thread> helpers;
  while (helpers.size() + 1 < std::min<std::size_t>(count, std::thread::hardware_concurrency()))
    helpers.emplace_back(work);
  work();
  for (std::thread& helper : helpers) helper.join();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace hostcore::tools
