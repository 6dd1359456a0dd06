#include "launch/settings.h"

#include <algorithm>

#include "base/environment.h"
#include "base/message.h"
#include "base/text.h"
#include "hostcore/blocks.h"
#include "hostcore/input_error.h"

namespace hostcore {
namespace {

constexpr const char* kModeNames[] = {"exact", "fast", "check"};

// The parsed value, or a default one when the variable is unset or empty.
template <class T, class Parse>
T from_environment(const char* name, Parse parse) {
  const std::string text = environment(name);
  try {
    return text.empty() ? T() : T(parse(text));
  } catch (const InputError& error) {
    throw InputError(message("{}: {}", name, error.what()));
  }
}

std::uint32_t parse_threads(std::string_view text) {
  if (const auto threads = to_number<std::uint32_t>(text)) return *threads;
  throw InputError(message("'{}' is not a number of threads", text));
}

// Each variable is read when first needed, so a bad one does no harm where code overrides it.
std::optional<Mode> mode_from_environment() {
  static const auto mode = from_environment<std::optional<Mode>>("HOSTCORE_MODE", parse_mode);
  return mode;
}

std::uint32_t threads_from_environment() {
  static const auto threads = from_environment<std::uint32_t>("HOSTCORE_THREADS", parse_threads);
  return threads;
}

bool environment_asks_for_profile() {
  static const bool asks =
      is_switched_on("HOSTCORE_PROFILE") || !environment("HOSTCORE_TRACE").empty();
  return asks;
}

const Chip& choose_chip(const Chip* in_code, const Chip* fallback) {
  if (in_code != nullptr) return *in_code;
  if (const Chip* chip = chip_from_environment()) return *chip;
  return fallback != nullptr ? *fallback : default_chip();
}

}  // namespace

const char* name_of(Mode mode) { return kModeNames[static_cast<int>(mode)]; }

Mode parse_mode(std::string_view name) {
  const auto* found = std::ranges::find(kModeNames, name);
  if (found == std::end(kModeNames)) {
    throw InputError(message("unknown mode '{}'; use exact, fast or check", name));
  }
  return static_cast<Mode>(found - kModeNames);
}

const Chip& chip_in_use(const RunOptions& options) { return choose_chip(options.chip, nullptr); }

Mode mode_in_use(const RunOptions& options, Mode fallback) {
  return options.mode ? *options.mode : mode_from_environment().value_or(fallback);
}

Settings resolve_settings(const Launch& launch) {
  const RunOptions& options = launch.options;
  const Chip& chip = choose_chip(options.chip, launch.compiled_for);
  if (options.isa && std::ranges::count(available_isas(), *options.isa) == 0) {
    throw InputError(message("the instruction set {} is not available", name_of(*options.isa)));
  }
  if (launch.block_dim == 0 || launch.block_dim > kMaxBlockDim) {
    throw InputError(message("blockDim must be from 1 to 65535, not {}", launch.block_dim));
  }
  return {.mode = mode_in_use(options, launch.default_mode),
          .chip = &chip,
          .isa = options.isa ? *options.isa : default_isa(),
          .threads = options.threads != 0 ? options.threads : threads_from_environment(),
          .saturates = options.saturate || chip.always_saturates(),
          .profiles = options.profile != nullptr || environment_asks_for_profile()};
}

}  // namespace hostcore
