// msprof runs a program, and writes hostcore's estimate of each launch where scripts read times.

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "hostcore/input_error.h"
#include "text/escape.h"
#include "toolkit/folder_plan.h"
#include "toolkit/programs/program_options.h"
#include "toolkit/programs/programs.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;

struct ProfileRequest {
  bool is_for_operator = false;  // `msprof op`
  bool only_exports = false;
  fs::path output = ".";
  std::string kernel_prefixes;
  std::size_t skipped_launches = 0;
  std::size_t most_launches = SIZE_MAX;
  Words command;
};

std::size_t parse_count(const std::string& name, const std::string& text) {
  if (const auto count = to_number<std::size_t>(text)) return *count;
  throw InputError(fmt::format("msprof: {} takes a whole number, not '{}'", name, text));
}

// Options that are not named here choose hardware counters, which have no counterpart.
ProfileRequest parse(const Words& words) {
  ProfileRequest request;
  auto word = words.begin();
  request.is_for_operator = word != words.end() && *word == "op";
  while (word != words.end() && (*word == "op" || *word == "simulator")) ++word;
  while (word != words.end() && word->starts_with('-')) {
    const std::string option = *word++;
    const std::string name = option.substr(0, option.find('='));
    const bool takes_next = name == option && word != words.end() && name != "--";
    const std::string value =
        takes_next ? *word++ : option.substr(std::min(option.size(), name.size() + 1));
    if (name == "--application") {
      request.command = fs::exists(value) ? Words{value} : Words{"sh", "-c", value};
    } else if (name == "--output") {
      request.output = value;
    } else if (name == "--kernel-name") {
      request.kernel_prefixes = value;
    } else if (name == "--launch-count") {
      request.most_launches = parse_count(name, value);
    } else if (name == "--launch-skip-before-match") {
      request.skipped_launches = parse_count(name, value);
    } else if (name == "--export" || name == "--parse" || name == "--analyze") {
      request.only_exports = true;
    } else if (name == "--config") {
      throw InputError("msprof: hostcore runs only programs, not the kernel binary of a --config");
    } else if (name == "--environment") {
      for (const std::string& setting : split_at(value, ";")) putenv(strdup(setting.c_str()));
    }
  }
  if (request.command.empty()) request.command.assign(word, words.end());
  // msprof takes a bare name from the working folder.
  if (!request.command.empty() && request.command[0] != "sh" &&
      fs::is_regular_file(request.command[0]))
    request.command[0] = fs::absolute(request.command[0]);
  return request;
}

// Its output goes straight to ours.
int run_in_foreground(Words command) {
  std::vector<char*> pointers;
  for (std::string& word : command) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  pid_t child = 0;
  if (const int error =
          posix_spawnp(&child, pointers[0], nullptr, nullptr, pointers.data(), environ))
    throw InputError(fmt::format("msprof: cannot run {}: {}", command[0], std::strerror(error)));
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

std::string table_of(const fs::path& report, const ProfileRequest& request) {
  std::string table = "Op Name,OP Type,Task ID,Task Duration(us),Block Dim,Source\n";
  if (!is_regular_file(report)) return table;
  const Words prefixes = split_at(request.kernel_prefixes, "|*");
  const auto json = nlohmann::json::parse(read_build_file(report));
  std::size_t seen = 0;
  std::size_t task = 0;
  for (const auto& launch : json.at("launches")) {
    if (seen++ < request.skipped_launches || task == request.most_launches) continue;
    const std::string kernel = launch.at("kernel");
    const auto starts_name = [&](const std::string& prefix) { return kernel.starts_with(prefix); };
    if (!prefixes.empty() && std::ranges::none_of(prefixes, starts_name)) continue;
    const bool is_timed = launch.contains("npuEstimateUs");
    table += fmt::format(
        "{0},{0},{1},{2},{3},{4}\n", escape_csv(kernel), task++,
        is_timed ? fmt::format("{:.3f}", launch["npuEstimateUs"].get<double>()) : "N/A",
        launch.at("blockDim").get<int>(),
        is_timed ? "hostcore estimate (not measured)" : "hostcore has no estimate for this chip");
  }
  return table;
}

}  // namespace

int run_msprof(const Words& words) {
  const ProfileRequest request = parse(words);
  if (request.command.empty()) {
    if (!request.only_exports) throw InputError("msprof needs a program: --application=PROGRAM");
    fmt::print(stderr, "hostcore msprof: the tables were written when the program ran\n");
    return 0;
  }
  const std::string time = fmt::format("{:%Y%m%d%H%M%S}", fmt::gmtime(std::time(nullptr)));
  const fs::path folder =
      absolute(request.output) /
      fmt::format("{}_{}_{}", request.is_for_operator ? "OPPROF" : "PROF_000001", time, getpid());
  create_directories(folder);
  const fs::path report = folder / "hostcore_report.json";
  setenv("HOSTCORE_PROFILE", "1", 1);
  setenv("HOSTCORE_REPORT", report.c_str(), 1);
  const int status = run_in_foreground(request.command);

  FolderPlan plan;
  const std::string table = table_of(report, request);
  plan.add_file(fmt::format("mindstudio_profiler_output/op_summary_{}.csv", time), table);
  if (request.is_for_operator) plan.add_file("OpBasicInfo.csv", table);
  plan.write(folder);
  fmt::print(stderr, "hostcore msprof: the times in {} are estimates, not measurements\n",
             folder.string());
  return status;
}

}  // namespace hostcore::tools
