#include "hostcore/chip.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "hostcore/blocks.h"
#include "hostcore/input_error.h"

namespace hostcore {
namespace {

constexpr std::uint32_t kKiB = 1024;

Chip make_chip(const char* name, Arch arch, std::uint32_t cube_cores, std::uint32_t l2_mib,
               std::uint32_t clock_mhz) {
  Chip chip{.name = name, .arch = arch, .cube_cores = cube_cores};
  const bool split = chip.is_split();
  chip.vector_cores = split ? 2 * cube_cores : cube_cores;
  chip.ub_bytes = (arch == Arch::A2 ? 192 : 256) * kKiB;
  // Select and its kin use the top 8 KiB as scratch; the 950 keeps as much for its compiler.
  chip.ub_reserved_bytes = 8 * kKiB;
  chip.l1_bytes = (split ? 512 : 1024) * kKiB;
  chip.l0a_bytes = 64 * kKiB;
  chip.l0b_bytes = 64 * kKiB;
  chip.l0c_bytes = (arch == Arch::A2 || arch == Arch::Ascend310B ? 128 : 256) * kKiB;
  chip.bias_table_bytes = 1 * kKiB;
  chip.fixpipe_bytes = 2 * kKiB;
  chip.l2_mib = l2_mib;
  chip.clock_mhz = clock_mhz;
  return chip;
}

// Lower case, without blanks, separators or a leading "ascend".
std::string canonical(std::string_view name) {
  std::string result;
  for (const unsigned char letter : name) {
    if (std::isspace(letter) == 0 && letter != '_' && letter != '-') {
      result += static_cast<char>(std::tolower(letter));
    }
  }
  return result.starts_with("ascend") ? result.substr(6) : result;
}

const Chip* find_known(std::string_view name) {
  static constexpr std::pair<std::string_view, std::string_view> kAliases[] = {
      {"910b", "910b1"},       {"a2", "910b1"},        {"910b2c", "910b2"},
      {"910b41", "910b4"},     {"a3", "9109391"},      {"91093", "9109391"},
      {"9109381", "9109391"},  {"9109382", "9109391"}, {"9109392", "9109391"},
      {"9109363", "9109362"},  {"9109372", "9109362"}, {"310p1", "310p"},
      {"310p3", "310p"},       {"310b1", "310b"},      {"310b2", "310b"},
      {"310b3", "310b"},       {"310b4", "310b"},      {"910", "910a"},
      {"910premiuma", "910a"}, {"91095", "950"},       {"950pr", "950"},
      {"950dt", "950"}};
  std::string key = canonical(name);
  for (const auto& [alias, target] : kAliases) {
    if (key == alias) key = target;
  }
  // The 950's full names end in a four-digit model whose third digit gives the core count.
  if (key.starts_with("950pr95") || key.starts_with("950dt95") || key.starts_with("91095")) {
    const char model = key[key.size() - 2];
    key = model == '7' ? "950957x" : model == '9' ? "950959x" : "950";
  }
  for (const Chip& chip : known_chips()) {
    if (canonical(chip.name) == key) return &chip;
  }
  return nullptr;
}

[[noreturn]] void refuse_unknown(std::string_view name) {
  std::string message = "unknown chip '" + std::string(name) + "'; known:";
  for (const Chip& chip : known_chips()) message += " " + chip.name + ",";
  throw InputError(message + " custom:cores=N,ub=BYTES");
}

void set_custom_field(Chip& chip, std::string_view key, std::string_view text) {
  struct Field {
    std::string_view key;
    std::uint32_t Chip::*member;
    std::uint32_t least, most;
  };
  static constexpr Field kFields[] = {
      {"cores", &Chip::vector_cores, 1, kMaxBlockDim},
      {"cubes", &Chip::cube_cores, 1, kMaxBlockDim},
      {"ub", &Chip::ub_bytes, kBlockBytes, kMaxLocalMemoryBytes},
      {"reserved", &Chip::ub_reserved_bytes, 0, kMaxLocalMemoryBytes},
      {"l1", &Chip::l1_bytes, kBlockBytes, kMaxLocalMemoryBytes},
      {"l0a", &Chip::l0a_bytes, kBlockBytes, kMaxLocalMemoryBytes},
      {"l0b", &Chip::l0b_bytes, kBlockBytes, kMaxLocalMemoryBytes},
      {"l0c", &Chip::l0c_bytes, kBlockBytes, kMaxLocalMemoryBytes}};
  const auto* field = std::ranges::find(kFields, key, &Field::key);
  if (field == std::end(kFields)) {
    throw InputError("a custom chip has no '" + std::string(key) +
                     "'; it has base, cores, cubes, ub, reserved, l1, l0a, l0b and l0c");
  }
  std::uint32_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < field->least ||
      value > field->most) {
    throw InputError("a custom chip's " + std::string(key) + " must be a whole number from " +
                     std::to_string(field->least) + " to " + std::to_string(field->most) +
                     ", not '" + std::string(text) + "'");
  }
  chip.*field->member = value;
}

Chip make_custom(std::string_view settings) {
  Chip chip = default_chip();
  std::vector<std::pair<std::string_view, std::string_view>> fields;
  while (!settings.empty()) {
    const std::string_view item = settings.substr(0, settings.find(','));
    settings.remove_prefix(std::min(settings.size(), item.size() + 1));
    const std::string_view key = item.substr(0, item.find('='));
    const std::string_view value = item.substr(std::min(item.size(), key.size() + 1));
    if (key != "base") {
      fields.emplace_back(key, value);
    } else if (const Chip* base = find_known(value)) {
      chip = *base;
    } else {
      refuse_unknown(value);
    }
  }
  // Whoever gives a UB size means all of it, unless they also say what is reserved.
  for (const auto& field : fields) {
    if (field.first == "ub") chip.ub_reserved_bytes = 0;
  }
  for (const auto& [key, value] : fields) set_custom_field(chip, key, value);
  if (chip.ub_reserved_bytes >= chip.ub_bytes) {
    throw InputError("a custom chip reserves " + std::to_string(chip.ub_reserved_bytes) +
                     " bytes of a UB of " + std::to_string(chip.ub_bytes));
  }
  return chip;
}

}  // namespace

int Chip::npu_arch() const {
  constexpr int kByArch[] = {2201, 2002, 3002, 1001, 3510};
  return kByArch[static_cast<int>(arch)];
}

int Chip::cce_aicore() const {
  constexpr int kByArch[] = {220, 200, 300, 100, 310};
  return kByArch[static_cast<int>(arch)];
}

std::span<const Chip> known_chips() {
  // Never destroyed: a stream may still launch while the process exits.
  static const auto& chips =
      *new std::vector<Chip>{make_chip("Ascend910B1", Arch::A2, 24, 192, 1850),
                             make_chip("Ascend910B2", Arch::A2, 24, 192, 1800),
                             make_chip("Ascend910B3", Arch::A2, 20, 192, 1800),
                             make_chip("Ascend910B4", Arch::A2, 20, 96, 1650),
                             make_chip("Ascend910_9391", Arch::A2, 24, 192, 1850),
                             make_chip("Ascend910_9362", Arch::A2, 20, 192, 1650),
                             make_chip("Ascend310P", Arch::Ascend310P, 8, 16, 1080),
                             make_chip("Ascend310B", Arch::Ascend310B, 1, 4, 1200),
                             make_chip("Ascend910A", Arch::Ascend910A, 32, 32, 1000),
                             make_chip("Ascend950", Arch::Ascend950, 32, 0, 1650),
                             make_chip("Ascend950_957x", Arch::Ascend950, 28, 0, 1650),
                             make_chip("Ascend950_959x", Arch::Ascend950, 36, 0, 1650)};
  return chips;
}

const Chip& default_chip() { return known_chips().front(); }

const Chip& find_chip(std::string_view name) {
  if (const Chip* chip = find_known(name)) return *chip;
  const std::string key = canonical(name);
  if (key != "custom" && !key.starts_with("custom:")) refuse_unknown(name);

  static std::mutex mutex;
  static auto& customs = *new std::map<std::string, Chip>;
  // Not the canonical text, which has lost any minus sign.
  std::string settings(name.substr(std::min(name.size() - 1, name.find(':')) + 1));
  std::erase(settings, ' ');
  for (char& letter : settings) letter = static_cast<char>(std::tolower(letter));
  Chip chip = make_custom(settings);
  chip.name = settings.empty() ? "custom" : "custom:" + settings;
  const std::lock_guard lock(mutex);
  return customs.try_emplace(chip.name, chip).first->second;
}

}  // namespace hostcore
