#include "project/compile_options.h"

#include <algorithm>

#include "hostcore/input_error.h"
#include "platform/platform_infos_def.h"
#include "project/project_folder.h"

namespace hostcore::tools {

std::string short_soc_version(const Chip& chip) {
  std::string name;
  fe::PlatFormInfos(chip).GetPlatformRes("version", "Short_SoC_version", name);
  return name;
}

std::string compute_unit(const Chip& chip) { return lower_case(short_soc_version(chip)); }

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

Words CompileOptions::flags_for(const std::string& type, const Chip& chip) const {
  const auto is_chips = [&](const std::string& unit) { return is_unit_of(unit, chip); };
  if (op != "ALL" && !is_named_after(op, type)) return {};
  if (!units.empty() && std::ranges::none_of(units, is_chips)) return {};
  Words flags;
  for (const std::string& item : items) {
    // An item may hold several flags, but a blank elsewhere is part of a path or a value.
    for (std::size_t start = 0, end = 0; start < item.size(); start = end + 1) {
      end = std::min(item.size(), item.find(" -", start));
      const std::string_view flag = trimmed(std::string_view(item).substr(start, end - start));
      if (!flag.empty()) flags.emplace_back(flag);
    }
  }
  // These ask the device's build for debugging aids, dumps and a kind of binary, or concern its
  // compiler's warnings.
  std::erase_if(flags, [](const std::string& flag) {
    return is_among(flag, {"-sanitizer", "--oom", "--save-temp-files"}) ||
           starts_with_any(flag, {"-Werror", "--op_", "--tiling_key"});
  });
  return flags;
}

}  // namespace hostcore::tools
