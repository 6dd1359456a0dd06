#include <fmt/core.h>

#include <cstdio>
#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "compiler/api_list.h"
#include "compiler/toolchain.h"
#include "hostcore/input_error.h"
#include "hostcore/launch.h"
#include "toolkit/diagnosis.h"

namespace hostcore::tools {
namespace {

const Words kRefused{"HCCL"};

Words isa_names() {
  Words names;
  for (const Isa isa : available_isas()) names.emplace_back(name_of(isa));
  return names;
}

std::string joined(const Words& words, const char* separator = ", ") {
  std::string text;
  for (const std::string& word : words) text.append(text.empty() ? "" : separator).append(word);
  return text;
}

// The rest of the answer is of use on a machine with no compiler too.
std::vector<ApiHeader> api_if_readable() {
  try {
    return list_api();
  } catch (const InputError& error) {
    fmt::print(stderr, "hostcore: warning: cannot list the API: {}\n", error.what());
    return {};
  }
}

void print_json() {
  nlohmann::ordered_json info{{"version", 1},
                              {"hostcore", HOSTCORE_VERSION},
                              {"isa", name_of(default_isa())},
                              {"availableIsas", isa_names()},
                              {"chip", chip_in_use().name}};
  for (const Chip& chip : known_chips()) {
    info["chips"].push_back({{"name", chip.name},
                             {"npuArch", chip.npu_arch()},
                             {"cubeCores", chip.cube_cores},
                             {"vectorCores", chip.vector_cores},
                             {"ubBytes", chip.ub_bytes},
                             {"l1Bytes", chip.l1_bytes}});
  }
  for (const ApiHeader& group : api_if_readable()) info["api"][group.header] = group.names;
  info["refused"] = kRefused;
  info["kernelCompiler"] = joined(kernel_compiler({}), " ");
  info["checksOff"] = checks_that_are_off();
  for (const SetUpItem& item : diagnose_set_up())
    info["setUp"].push_back(
        {{"topic", item.topic}, {"state", item.state}, {"remedy", item.remedy}});
  fmt::print("{}\n", info.dump(2));
}

void print_markdown() {
  const std::vector<ApiHeader> api = list_api();
  fmt::print(
      "# Supported API\n\n"
      "The names that kernels and their host programs can use, by the header that declares them.\n"
      "`hostcore info` prints the same list. A call that the chosen chip lacks is an "
      "`unsupported`\n"
      "fault. hostcore does not support: {}.\n\n"
      "The calls in `ascendc_api/lacking.h` and `ascendc_api/hccl.h` are only declared. A kernel "
      "that\n"
      "mentions one builds, and one that reaches it stops with `unsupported`.\n\n"
      "To regenerate this page: `hostcore info --markdown > docs/api.md`.\n\n"
      "| Header | Names |\n|---|---|\n",
      joined(kRefused));
  for (const ApiHeader& group : api) {
    fmt::print("| `{}` | `{}` |\n", group.header, joined(group.names, "`, `"));
  }
}

void print_wrapped(const Words& names) {
  constexpr std::size_t kWidth = 100;
  std::string line = "   ";
  for (const std::string& name : names) {
    if (line.size() + name.size() >= kWidth) fmt::print("{}\n", std::exchange(line, "   "));
    line.append(" ").append(name);
  }
  fmt::print("{}\n", line);
}

void print_set_up() {
  fmt::print("hostcore {}\n\n", HOSTCORE_VERSION);
  std::vector<SetUpItem> items = diagnose_set_up();
  items.push_back({"Instruction set",
                   fmt::format("{} (available: {})", name_of(default_isa()), joined(isa_names()))});
  items.push_back({"Chip", chip_in_use().name});
  for (const SetUpItem& item : items) {
    fmt::print("{:<18}{}\n", item.topic + ":", item.state);
    if (!item.remedy.empty()) fmt::print("{:<18}! {}\n", "", item.remedy);
  }
}

void print_chips() {
  constexpr const char* kRow = "{:<16} {:>5} {:>5} {:>7} {:>7} {:>7}\n";
  fmt::print(kRow, "Chip", "Arch", "Cube", "Vector", "UB KiB", "L1 KiB");
  for (const Chip& chip : known_chips()) {
    fmt::print(kRow, chip.name, chip.npu_arch(), chip.cube_cores, chip.vector_cores,
               chip.ub_bytes / 1024, chip.l1_bytes / 1024);
  }
}

// The longest part comes first, so that the diagnosis stays on the screen.
void print_text() {
  fmt::print("Supported API:\n");
  for (const ApiHeader& group : api_if_readable()) {
    fmt::print("  {}\n", group.header);
    print_wrapped(group.names);
  }
  fmt::print("\nNot supported: {}\n\n", joined(kRefused));
  print_chips();
  fmt::print("\n");
  print_set_up();
}

int run(const Arguments& arguments) {
  if (arguments.has("--json")) {
    print_json();
  } else if (arguments.has("--markdown")) {
    print_markdown();
  } else {
    print_text();
  }
  return kExitFine;
}

const Registration kInfo({"info",
                          "Diagnose the set-up, and list the chips and the supported API",
                          {{"--json", Option::Flag, "", "Print JSON"},
                           {"--markdown", Option::Flag, "", "Print the API as a Markdown page"}},
                          run});

}  // namespace
}  // namespace hostcore::tools
