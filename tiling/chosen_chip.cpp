#include <atomic>
#include <cstdlib>
#include <string>
#include <utility>

#include "hostcore/chip.h"
#include "hostcore/input_error.h"

namespace hostcore {
namespace {
thread_local const Chip* scoped_chip = nullptr;
std::atomic<const char*> program_chip = nullptr;
}  // namespace

const Chip& find_chip(const char* name) { return find_chip(std::string_view(name)); }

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
  if (chip != nullptr) return *chip;
  const char* name = program_chip;
  return name != nullptr ? find_chip(name) : default_chip();
}

TilingChipScope::TilingChipScope(const Chip& chip) : outer_(std::exchange(scoped_chip, &chip)) {}
TilingChipScope::~TilingChipScope() { scoped_chip = outer_; }

}  // namespace hostcore

void hostcore_set_program_chip(const char* name) { hostcore::program_chip = name; }
