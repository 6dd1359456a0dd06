#include <fmt/core.h>

#include <algorithm>

#include "hostcore/input_error.h"
#include "toolkit/programs/programs.h"
#include "toolkit/stand_in.h"

namespace hostcore::tools {
namespace {

// Scripts take the chip from the third word of the seventh line.
void print_table(const std::string& name) {
  const auto rule = [](char line) { fmt::print("+{}+\n", std::string(52, line)); };
  const auto row = [](std::string_view first, std::string_view second, std::string_view third) {
    fmt::print("| {:<24} | {:<23} |\n", fmt::format("{:<6}{}", first, second), third);
  };
  rule('-');
  fmt::print("| {:<50} |\n", "npu-smi of hostcore: kernels run on this CPU");
  rule('-');
  row("NPU", "Name", "Health");
  row("Chip", "", "Bus-Id");
  rule('=');
  row("0", name, "OK");
  row("0", "", "0000:00:00.0");
  rule('=');
}

void print_field(std::string_view name, std::string_view value) {
  fmt::print("\t{:<30} : {}\n", name, value);
}

}  // namespace

int run_npu_smi(const Words& words) {
  const std::string soc = soc_version(machine_chip());
  // An A3 chip is called Ascend910, and its board has the model's number.
  const std::size_t model = soc.find('_');
  const bool has_model = model != std::string::npos;
  const std::string name = has_model ? soc.substr(0, model) : soc.substr(sizeof("Ascend") - 1);
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word) != 0; };

  if (words == Words{"info"}) {
    print_table(name);
  } else if (has("info") && has("-l")) {
    print_field("Total Count", "1");
    print_field("NPU ID", "0");
    print_field("Chip Count", "1");
  } else if (has("info") && has("-m")) {
    fmt::print(
        "\tNPU ID  Chip ID  Chip Logic ID  Chip Name\n\t0       0        0              {}\n",
        has_model ? name : "Ascend " + name);
  } else if (has("info") && has("board")) {
    print_field("NPU ID", "0");
    if (has_model) print_field("NPU Name", soc.substr(model + 1));
    print_field("Chip ID", "0");
    if (!has_model) print_field("Chip Type", "Ascend");
    print_field("Chip Name", name);
  } else {
    throw InputError("npu-smi answers only: info, info -l, info -m and info -t board");
  }
  return 0;
}

}  // namespace hostcore::tools
