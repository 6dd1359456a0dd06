#include "probes/module.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "compiler/toolchain.h"

namespace hostcore::tools::probing {
namespace {

namespace fs = std::filesystem;

// The path from one of hostcore's include folders, if the file is in one.
std::optional<std::string> path_among_our_headers(const std::string& file) {
  std::error_code error;
  const std::string path = fs::weakly_canonical(file, error);
  for (const fs::path& folder : find_installation().include_folders) {
    const std::string root = fs::weakly_canonical(folder, error).string() + "/";
    if (!path.starts_with(root)) continue;
    const std::string rest = path.substr(root.size());
    // An installed hostcore may share its include folder with the user's libraries.
    if (root.ends_with("/ascendc/") || rest.starts_with("ascendc/") ||
        rest.starts_with("hostcore/"))
      return rest;
  }
  return std::nullopt;
}

Role role_of_file(const std::string& file) {
  if (file.empty()) return Role::Library;
  if (const auto path = path_among_our_headers(file)) {
    const bool holds_number_types = path->starts_with("hostcore/") && !holds(*path, "/detail/");
    return holds_number_types ? Role::Library : Role::Api;
  }
  // The path may have been remapped.
  if (holds(file, "/ascendc_api/") || holds(file, "/hostcore/detail/")) return Role::Api;
  const bool is_standard = holds(file, "/include/c++/") || holds(file, "/lib/clang/") ||
                           file.starts_with("/usr/include/");
  return is_standard ? Role::Library : Role::Own;
}

}  // namespace

std::string Function::copy_symbol() const {
  return fmt::format("@\"{}.probed\"", llvm::bare(signature.callee));
}

std::string Function::stand_in_symbol() const {
  return fmt::format("@\"{}.probed.door\"", llvm::bare(signature.callee));
}

Module::Module(Text text, const std::vector<std::string>& files) : parsed_(text) {
  for (const std::string& file : files) {
    if (!file.empty()) spellings_.try_emplace(fs::absolute(file).lexically_normal(), file);
  }
  Function* open = nullptr;
  for (const Text line : split(text, '\n')) {
    if (line.starts_with("define ") && !holds(line, " available_externally ")) {
      const auto signature = llvm::Signature::parse(line);
      if (!signature) continue;
      open = &(functions_[signature->callee] = {*signature, line});
      open->name = parsed_.name_of({line, {}});
      if (holds(line, "(ptr ")) word_pointer_ = "ptr";
    } else if (line == "}" && open != nullptr) {
      open->body = {open->header.end() + 1, line.begin()};
      open = nullptr;
    } else if (line.starts_with('!') || line.starts_with("attributes #")) {
      const std::uint32_t number = llvm::number_after(line, line[0] == '!' ? "!" : "#");
      first_free_number_ = std::max(first_free_number_, number + 1);
      if (line[0] != '!') attribute_groups_[number] = line;
      if (holds(line, "distinct !DISubprogram(")) subprograms_[number] = line;
    }
  }
  follow_entries();
}

const Function* Module::find(Text symbol) const {
  const auto found = functions_.find(symbol);
  return found != functions_.end() ? &found->second : nullptr;
}

LlvmText::Place Module::place_of(Text line) const {
  LlvmText::Place place = parsed_.place_of(line);
  if (const auto spelt = spellings_.find(place.file); spelt != spellings_.end())
    place.file = spelt->second;
  return place;
}

Text Module::node(std::uint32_t number) const {
  const auto found = subprograms_.find(number);
  return found != subprograms_.end() ? found->second : "";
}

Role Module::role_of(const Function& function) {
  if (function.signature.is_variadic || holds(function.body, "blockaddress(")) return Role::Api;
  // These only hand on what GetPhyAddr returned, and must hand on its mark too.
  if (function.is_entry || holds(function.header, "PointerOrInteger") ||
      function.name == "pointer_or_integer") {
    return Role::Own;
  }
  // These are plain loads and stores with a hint for the cache.
  if (function.name.starts_with("asc_ld") || function.name.starts_with("asc_st"))
    return Role::Library;
  const std::string file = parsed_.place_of(function.header).file;
  const auto [entry, is_new] = roles_.try_emplace(file);
  if (is_new) entry->second = role_of_file(file);
  return entry->second;
}

std::vector<Function*> Module::named_in(Text text) {
  std::vector<Function*> named;
  for (const Text name : llvm::names_in(text, '@')) {
    const auto found = functions_.find(name);
    if (found == functions_.end()) continue;
    named.push_back(&found->second);
    const bool is_called = *(name.data() + name.size()) == '(';
    found->second.is_pointed_to |= !is_called;
  }
  return named;
}

void Module::follow_entries() {
  std::vector<Function*> reached;
  for (auto& [symbol, function] : functions_) {
    function.is_entry = function.is_reached = holds(function.body, "E13hostcore_door");
    if (function.is_entry) reached.push_back(&function);
  }
  std::multimap<const Function*, Function*> users;
  for (std::size_t i = 0; i < reached.size(); ++i) {
    reached[i]->role = role_of(*reached[i]);
    for (Function* used : named_in(reached[i]->body)) {
      users.emplace(used, reached[i]);
      if (!std::exchange(used->is_reached, true)) reached.push_back(used);
    }
  }

  // An API function that calls the kernel's code, as a SIMT launch does, must call the copy.
  std::erase_if(reached, [](const Function* function) { return function->role != Role::Own; });
  while (!reached.empty()) {
    const auto [first, last] = users.equal_range(reached.back());
    reached.pop_back();
    for (auto entry = first; entry != last; ++entry) {
      Function& user = *entry->second;
      if (user.role == Role::Api && !user.signature.is_variadic) user.role = Role::Library;
      reached.push_back(&user);
    }
    users.erase(first, last);
  }
}

}  // namespace hostcore::tools::probing
