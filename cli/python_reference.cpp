// The other end of python/hostcore/_reference.py. Tensors pass as .npy files.

#include <fmt/core.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <mutex>
#include <nlohmann/json.hpp>

#include "base/environment.h"
#include "cli/case_options.h"
#include "compiler/process.h"
#include "hostcore/input_error.h"
#include "tensors/tensor_file.h"

namespace hostcore::tools {
namespace {

using nlohmann::json;

constexpr const char* kScript =
#include "reference_script.h"
    ;

class PythonReference {
 public:
  // With no path, each call names its function.
  explicit PythonReference(std::string path) : path_(std::move(path)) {
    python_ = environment("HOSTCORE_PYTHON", "python3");
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
      throw InputError(fmt::format("cannot talk to {}: {}", python_, std::strerror(errno)));
    socket_ = ends[0];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    std::string option = "-c", script = kScript;
    char* const command[] = {python_.data(), option.data(), script.data(), path_.data(), nullptr};
    const int error = posix_spawnp(&child_, command[0], &actions, nullptr, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error == 0) return;
    close(socket_);
    throw InputError(fmt::format("cannot run {}: {}; HOSTCORE_PYTHON names a Python that has NumPy",
                                 python_, std::strerror(error)));
  }

  PythonReference(const PythonReference&) = delete;
  PythonReference& operator=(const PythonReference&) = delete;
  ~PythonReference() {
    close(socket_);
    waitpid(child_, nullptr, 0);
  }

  // A Python that has ended is no refusal of one case, so that is not an InputError.
  json read_reply(const std::string& subject) const {
    std::string line;
    for (char piece[4096]; !line.ends_with('\n');) {
      const ssize_t bytes = read(socket_, piece, sizeof(piece));
      if (bytes <= 0) {
        throw std::runtime_error(
            fmt::format("{} ended while it ran {}; HOSTCORE_PYTHON names a Python that has NumPy",
                        python_, path_.empty() ? "a calc_expect_func_file" : path_));
      }
      line.append(piece, static_cast<std::size_t>(bytes));
    }
    json reply = json::parse(line);
    if (!reply.contains("error")) return reply;
    const std::string text = subject + " " + reply["error"].get<std::string>();
    if (reply.value("declines", false)) throw InputError(text);
    throw ReferenceError(text);
  }

  std::vector<std::optional<Tensor>> call(const Problem& problem, const std::string& attributes) {
    const ScratchFolder scratch;
    json inputs = json::array();
    for (std::size_t i = 0; i < problem.inputs.size(); ++i) {
      inputs.push_back(nullptr);
      if (!problem.inputs[i]) continue;
      OutputFile file(scratch / fmt::format("input{}.npy", i));
      write_tensor(file, problem.values[i], FileFormat::Npy);
      file.commit();
      inputs.back() = file.path();
    }
    const std::string request =
        json{{"inputs", inputs}, {"attributes", attributes}, {"prefix", scratch / "output"}}
            .dump() +
        "\n";
    std::unique_lock lock(mutex_);
    send(socket_, request.data(), request.size(), MSG_NOSIGNAL);
    const json reply = read_reply("the reference");
    lock.unlock();
    std::vector<std::optional<Tensor>> outputs;
    for (const json& path : reply.at("outputs"))
      outputs.push_back(path.is_null() ? std::nullopt : std::optional(read_tensor(path)));
    return outputs;
  }

 private:
  std::string path_;
  std::string python_;
  int socket_ = -1;
  pid_t child_ = 0;
  std::mutex mutex_;
};

}  // namespace

Reference load_python_reference(const std::string& path) {
  const InputFile is_readable(path);
  const auto python = std::make_shared<PythonReference>(path);
  python->read_reply(path);
  return [python](const Problem& problem, const std::string& attributes) {
    return python->call(problem, attributes);
  };
}

Reference python_listed_reference() {
  struct Lazy {
    std::mutex mutex;
    std::optional<PythonReference> python;
  };
  return [lazy = std::make_shared<Lazy>()](const Problem& problem, const std::string& call) {
    if (const std::lock_guard lock(lazy->mutex); !lazy->python)
      lazy->python.emplace("").read_reply("Python");
    return lazy->python->call(problem, call);
  };
}

}  // namespace hostcore::tools
