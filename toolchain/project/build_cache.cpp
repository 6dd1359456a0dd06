#include "project/build_cache.h"

#include <fmt/format.h>

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>
#include <sstream>

#include "base/message.h"
#include "compiler/toolchain.h"
#include "hostcore/isa.h"
#include "project/cache_entry.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;

// Changes with the compilers, with what steers them, and with the program that drives the build.
std::string identify_tools() {
  Digest digest;
  const Toolchain toolchain;
  for (const std::string& word : toolchain.compiler + kernel_compiler(toolchain))
    digest.add(word).add(stamp_of_program(word));
  for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH", "HOSTCORE_LENIENT"})
    digest.add(environment(name));
  // A program's own name here is whatever it was started as.
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&identify_tools), &self);
  const bool is_library =
      self.dli_fname != nullptr && std::strstr(self.dli_fname, ".so") != nullptr;
  digest.add(stamp_of(is_library ? self.dli_fname : "/proc/self/exe"));
  // A kernel for the 950 is built for this processor's vectors.
  digest.add(name_of(default_isa()));
  return digest.add(find_installation().library_folder.native()).hex();
}

class FileLock {
 public:
  FileLock(const fs::path& file, const std::function<void()>& on_wait)
      : descriptor_(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) {
      reject("cannot write to the build cache {}: {}; set HOSTCORE_CACHE to another folder",
             file.parent_path().string(), std::strerror(errno));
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
  // Warnings may come before the first error, which has a few lines of context.
  std::size_t start = output.rfind("warning: ", output.find("error: "));
  start = holds(output, "error: ") && start != std::string::npos ? output.find('\n', start) : 0;
  std::istringstream lines(output.substr(std::min(start, output.size())));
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

fs::path cached(const CachedBuild& request, const Progress& progress) {
  Digest digest;
  request.sources.add_to(digest.add(identify_tools()).add(request.recipe));
  const std::string stem = cache_folder() / digest.hex();
  const CacheEntry entry(stem);
  if (const auto library = entry.verified_library()) return *library;

  const auto tell = [&](const char* step) {
    if (progress) progress(fmt::format("{}{}", step, request.title));
  };
  std::error_code ignored;
  create_directories(cache_folder(), ignored);
  const FileLock lock(stem + ".lock", [&] { tell("waiting for another build of "); });
  if (const auto library = entry.verified_library()) return *library;

  tell("building ");
  for (const std::string& note : request.sources.cmake().notes) {
    if (progress) progress(note);
  }
  // Named for the process too, for file systems without locks.
  const fs::path partial = fmt::format("{}.{}.partial", stem, getpid());
  const std::uint64_t limit = cache_limit();
  fs::path result;
  try {
    const auto started = std::chrono::system_clock::now();
    const Words inputs = request.build(partial);
    request.sources.require_unchanged();
    result = entry.store(partial, inputs, started);
  } catch (const CompileError& error) {
    remove(partial, ignored);
    const std::string details =
        first_lines(error.output) + request.sources.note_on_missing_headers(error.output);
    if (!progress) throw BuildError(fmt::format("cannot build {}:{}", request.title, details));
    progress(details.substr(details.empty() ? 0 : 1));
    throw BuildError(fmt::format("cannot build {}: {}", request.title, first_error(error.output)));
  } catch (...) {
    remove(partial, ignored);
    throw;
  }
  // Whoever still waits on it, or comes later, finds the result first.
  fs::remove(stem + ".lock", ignored);
  trim_cache(cache_folder(), limit);
  return result;
}

Paths inputs_of(const fs::path& library) {
  return CacheEntry(library.native().substr(0, library.native().rfind('-'))).inputs();
}

}  // namespace hostcore::tools
