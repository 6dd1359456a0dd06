#include "toolkit/programs/kernel_package.h"

#include <algorithm>

#include "toolkit/programs/program_options.h"
#include "toolkit/stand_in.h"
#include "toolkit/vendor_names.h"

namespace hostcore::tools {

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
    const CompileOptions options{row.substr(0, first),
                                 split_at(row.substr(first + 1, second - first - 1), "; "),
                                 split_at(row.substr(second + 1), ";")};
    flags = flags + options.flags_for(type, chip);
  }
  return flags;
}

}  // namespace hostcore::tools
