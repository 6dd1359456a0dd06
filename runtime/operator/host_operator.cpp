#include "operator/host_operator.h"

#include <dlfcn.h>

#include <algorithm>
#include <cctype>

#include "base/message.h"
#include "base/trap.h"
#include "hostcore/input_error.h"
#include "operator/guard.h"

namespace hostcore::project {
namespace {

constexpr std::size_t kMostCombinations = 1 << 16;

// The config that names the chip exactly, or else one for its architecture.
const ChipConfig* config_for(const Definition& definition, const Chip& chip) {
  const ChipConfig* nearest = nullptr;
  for (const ChipConfig& config : definition.configs) {
    try {
      const Chip& named = find_chip(config.chip);
      if (named.name == chip.name) return &config;
      if (named.arch == chip.arch && nearest == nullptr) nearest = &config;
    } catch (const InputError&) {
      // A chip that hostcore does not know cannot be the one in use.
    }
  }
  return nearest;
}

void apply(std::vector<Parameter>& parameters, const std::vector<Parameter>& replacements) {
  for (const Parameter& replacement : replacements) {
    const auto found = std::ranges::find(parameters, replacement.name, &Parameter::name);
    if (found != parameters.end() && !replacement.types.empty()) *found = replacement;
  }
}

// A list that is too short repeats its last entry.
template <class T>
T entry(const std::vector<T>& list, std::size_t column, T fallback) {
  return list.empty() ? fallback : list[std::min(column, list.size() - 1)];
}

template <class Function>
void fill_in(Function& function, Function separate) {
  if (function == nullptr) function = separate;
}

}  // namespace

void* load_symbol(const std::string& library, const char* name) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* address = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (address == nullptr) reject("cannot load {}", dlerror());
  return address;
}

HostOperator::HostOperator(const std::string& library, const std::string& type)
    : package_(reinterpret_cast<Package* (*)()>(load_symbol(library, "hostcore_package"))()) {
  void* on_division = load_symbol(library, "hostcore_on_division");
  std::vector<Definition> all;
  run_guarded("the OpDef's constructor", [&] {
    *static_cast<decltype(&leave_for_division)*>(on_division) = leave_for_division;
    for (const auto define : package_->definitions) all.push_back(define());
  });
  const auto chosen = type.empty() && all.size() == 1
                          ? all.begin()
                          : std::ranges::find(all, type, &Definition::type);
  if (all.empty()) reject("the project defines no operator: no OP_ADD was compiled");
  if (chosen == all.end()) {
    reject("name one of the project's operators, as FOLDER:NAME: {}",
           listed(all, [](const Definition& one) { return one.type; }));
  }
  definition_ = *chosen;
  if (const auto separate = package_->functions.find(definition_.type);
      separate != package_->functions.end()) {
    Functions& own = definition_.functions;
    fill_in(own.tiling, separate->second.tiling);
    fill_in(own.parse, separate->second.parse);
    fill_in(own.make_compile_info, separate->second.make_compile_info);
    fill_in(own.infer_shape, separate->second.infer_shape);
    fill_in(own.infer_type, separate->second.infer_type);
  }
}

std::vector<Combination> HostOperator::combinations(const Chip& chip) const {
  std::vector<Parameter> parameters = definition_.inputs;
  std::vector<Parameter> outputs = definition_.outputs;
  if (const ChipConfig* config = config_for(definition_, chip)) {
    apply(parameters, config->inputs);
    apply(outputs, config->outputs);
  }
  parameters.insert(parameters.end(), outputs.begin(), outputs.end());

  std::size_t columns = 1;
  for (const Parameter& parameter : parameters) {
    if (!parameter.types_stand_alone) columns = std::max(columns, parameter.types.size());
  }
  std::vector<Combination> all(columns);
  for (std::size_t column = 0; column < columns; ++column) {
    for (const Parameter& parameter : parameters) {
      all[column].types.push_back(entry(parameter.types, column, ge::DT_FLOAT));
      all[column].formats.push_back(entry(parameter.formats, column, ge::FORMAT_ND));
    }
  }
  // A list that stands alone multiplies the combinations.
  const auto cross = [&](auto member, std::size_t place, const auto& list) {
    if (list.size() < 2) return;
    if (all.size() * list.size() > kMostCombinations)
      reject("{} has more than {} combinations of types and formats", definition_.type,
             kMostCombinations);
    for (Combination combination : std::exchange(all, {})) {
      for (const auto item : list) {
        (combination.*member)[place] = item;
        all.push_back(combination);
      }
    }
  };
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].types_stand_alone) cross(&Combination::types, i, parameters[i].types);
    if (parameters[i].formats_stand_alone) cross(&Combination::formats, i, parameters[i].formats);
  }
  const auto follow = [&](auto member, std::size_t place, const auto& name) {
    const auto leader = std::ranges::find(parameters, name, &Parameter::name);
    if (leader == parameters.end()) return;
    for (Combination& one : all) (one.*member)[place] = (one.*member)[leader - parameters.begin()];
  };
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    follow(&Combination::types, i, parameters[i].type_follows);
    follow(&Combination::formats, i, parameters[i].format_follows);
  }
  return all;
}

bool HostOperator::is_meant_for(const Chip& chip) const {
  return definition_.configs.empty() || config_for(definition_, chip) != nullptr;
}

std::string HostOperator::setting(const Chip& chip, const std::string& key) const {
  const ChipConfig* config = config_for(definition_, chip);
  return config != nullptr && config->settings.contains(key) ? config->settings.at(key) : "";
}

std::optional<std::size_t> HostOperator::overwritten_input(std::size_t index) const {
  const std::vector<Parameter>& inputs = definition_.inputs;
  const auto found = std::ranges::find(inputs, definition_.outputs[index].name, &Parameter::name);
  return found != inputs.end() ? std::optional<std::size_t>(found - inputs.begin()) : std::nullopt;
}

const detail::TilingLayout* HostOperator::registered_layout(
    std::optional<std::uint64_t> key) const {
  const detail::TilingLayout* general = nullptr;
  for (const auto& [op, layout] : package_->structs->registered) {
    if (key && op == message("{}_{}", definition_.type, *key)) return layout;
    if (op == definition_.type) general = layout;
  }
  return general;
}

}  // namespace hostcore::project
