#include "compiler/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "hostcore/input_error.h"

namespace hostcore::tools {
namespace {

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  ~Descriptor() { close(); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int number() const { return number_; }
  bool close() {
    const bool closed = number_ >= 0 && ::close(number_) == 0;
    number_ = -1;
    return closed;
  }

  bool read_all(std::string& bytes) const {
    char chunk[65536];
    while (true) {
      const ssize_t count = read(number_, chunk, sizeof(chunk));
      if (count > 0) {
        bytes.append(chunk, static_cast<std::size_t>(count));
      } else if (count == 0 || errno != EINTR) {
        return count == 0;
      }
    }
  }

 private:
  int number_;
};

[[noreturn]] void refuse(std::string_view action, const std::string& subject, int error = errno) {
  throw InputError(fmt::format("cannot {} {}: {}", action, subject, std::strerror(error)));
}

}  // namespace

ProcessResult run_process(const Words& command) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) refuse("run", command.front());
  const Descriptor reading(ends[0]);
  Descriptor writing(ends[1]);

  std::vector<char*> argv;
  for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, writing.number(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, writing.number(), STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) refuse("run", command.front(), error);
  writing.close();

  ProcessResult result;
  reading.read_all(result.output);
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) refuse("wait for", command.front());
  }
  result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return result;
}

void run_jobs(std::size_t count, const std::function<void(std::size_t)>& job) {
  if (count == 1) return job(0);
  std::vector<std::exception_ptr> failures(count);
  // Isolated, since a caller may hold a lock that another job of an outer call wants.
  tbb::this_task_arena::isolate([&] {
    const auto run = [&](std::size_t index) {
      try {
        job(index);
      } catch (...) {
        failures[index] = std::current_exception();
      }
    };
    tbb::parallel_for(std::size_t{0}, count, run, tbb::simple_partitioner());
  });
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

std::filesystem::path find_program(const std::string& name) {
  const std::string folders = environment("PATH");
  for (const std::filesystem::path folder : split(folders, ':')) {
    if (access((folder / name).c_str(), X_OK) == 0) return folder / name;
  }
  return {};
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

std::string for_make(const std::string& path) {
  std::string text;
  for (const char letter : path) {
    if (letter == ' ' || letter == '#' || letter == '$') text += letter == '$' ? '$' : '\\';
    text += letter;
  }
  return text;
}

Words read_depfile(const std::filesystem::path& file) {
  const std::string rule = read_build_file(file);
  Words paths{""};
  for (std::size_t i = rule.find(": ") + 2; i < rule.size() && rule[i] != '\n'; ++i) {
    const bool is_escaped = (rule[i] == '\\' && holds(" #\n", {&rule[i + 1], 1})) || rule[i] == '$';
    if (is_escaped) ++i;
    if (rule[i] == '\n' || (rule[i] == ' ' && !is_escaped)) {
      paths.emplace_back();
    } else {
      paths.back() += rule[i];
    }
  }
  std::erase(paths, "");
  return paths;
}

ScratchFolder::ScratchFolder() {
  std::string name = environment("TMPDIR", "/tmp") + "/hostcore-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) refuse("make the temporary folder", name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string read_build_file(const std::filesystem::path& file) {
  const Descriptor input(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes;
  if (input.number() < 0 || !input.read_all(bytes)) refuse("read", file);
  return bytes;
}

void write_build_file(const std::filesystem::path& file, std::string_view bytes) {
  Descriptor output(open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (output.number() < 0) refuse("write", file);
  while (!bytes.empty()) {
    const ssize_t count = write(output.number(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) refuse("write", file);
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  if (!output.close()) refuse("write", file);
}

}  // namespace hostcore::tools
