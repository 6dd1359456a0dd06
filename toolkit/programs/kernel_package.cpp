#include "toolkit/programs/kernel_package.h"

#include <algorithm>

#include "project/project_folder.h"
#include "toolkit/programs/program_options.h"
#include "toolkit/stand_in.h"
#include "toolkit/vendor_names.h"

namespace hostcore::tools {
namespace {

const Chip* chip_or_null(const std::string& name) {
  try {
    return &find_chip(name);
  } catch (const InputError&) {
    return nullptr;
  }
}

bool is_unit_of(const std::string& unit, const Chip& chip) {
  const Chip* named = chip_or_null(unit);
  return named != nullptr && compute_unit(*named) == compute_unit(chip);
}

}  // namespace

bool is_built_for(const project::HostOperator& op, const std::string& unit) {
  const auto& configs = op.definition().configs;
  const Chip* chip = chip_or_null(unit);
  return chip != nullptr &&
         (configs.empty() || std::ranges::any_of(configs, [&](const auto& config) {
            return is_unit_of(config.chip, *chip);
          }));
}

const Chip& choose_chip(const Words& units) {
  const Chip& machine = machine_chip();
  const auto likeness = [&](const std::string& unit) {
    const Chip* chip = chip_or_null(unit);
    return chip == nullptr ? 0 : is_unit_of(unit, machine) ? 3 : chip->arch == machine.arch ? 2 : 1;
  };
  if (units.empty()) throw InputError("the package names no compute unit");
  const std::string& best = *std::ranges::max_element(units, {}, likeness);
  return named_machine_chip() != nullptr && is_unit_of(best, machine) ? machine : find_chip(best);
}

Words read_kernel_flags(const std::filesystem::path& file, const std::string& type,
                        const Chip& chip) {
  Words flags;
  if (!is_regular_file(file)) return flags;
  for (const std::string& row : split_at(read_build_file(file), "\r\n")) {
    const std::size_t first = row.find(',');
    const std::size_t second = row.find(',', first + 1);
    if (second == std::string::npos) continue;
    const std::string op = row.substr(0, first);
    const Words units = split_at(row.substr(first + 1, second - first - 1), "; ");
    const bool is_for_chip = units.empty() || std::ranges::any_of(units, [&](const auto& unit) {
                               return is_unit_of(unit, chip);
                             });
    if (!is_for_chip || (op != "ALL" && !is_named_after(op, type))) continue;
    for (const std::string& item : split_at(row.substr(second + 1), ";")) {
      // An item may hold several flags, but a blank elsewhere is part of a path or a value.
      for (std::size_t start = 0, end = 0; start < item.size(); start = end + 1) {
        end = std::min(item.size(), item.find(" -", start));
        if (end > start) flags.push_back(item.substr(start, end - start));
      }
    }
  }
  // These ask the device's build for debugging aids and dumps, or concern its compiler's warnings.
  std::erase_if(flags, [](const std::string& flag) {
    return flag == "-Werror" || flag == "-sanitizer" || flag == "--oom" ||
           flag == "--save-temp-files" || flag.starts_with("--op_debug_config") ||
           flag.starts_with("--tiling_key");
  });
  return flags;
}

}  // namespace hostcore::tools
