#include <cstdlib>
#include <string>
#include <utility>

#include "hostcore/chip.h"
#include "hostcore/input_error.h"

namespace hostcore {
namespace {
thread_local const Chip* scoped_chip = nullptr;
}

const Chip* chip_from_environment() {
  static const Chip* const chip = []() -> const Chip* {
    const char* name = std::getenv("HOSTCORE_CHIP");
    try {
      return name != nullptr && *name != '\0' ? &find_chip(name) : nullptr;
    } catch (const InputError& error) {
      throw InputError(std::string("HOSTCORE_CHIP: ") + error.what());
    }
  }();
  return chip;
}

const Chip& tiling_chip() {
  const Chip* chip = scoped_chip != nullptr ? scoped_chip : chip_from_environment();
  return chip != nullptr ? *chip : default_chip();
}

TilingChipScope::TilingChipScope(const Chip& chip) : outer_(std::exchange(scoped_chip, &chip)) {}
TilingChipScope::~TilingChipScope() { scoped_chip = outer_; }

}  // namespace hostcore
