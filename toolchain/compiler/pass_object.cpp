#include "compiler/pass_object.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "probes/probed_variant.h"

namespace hostcore::tools {
namespace {

using detail::TypeMark;
using Symbol = ObjectFile::Symbol;

// A door is a static variable of its entry, so its symbol is the entry's between these.
constexpr std::string_view kDoorStart = "_ZZ";
constexpr std::string_view kDoorEnd = "E13hostcore_door";

const Symbol* entry_of_door(const ObjectFile& object, std::string_view door) {
  if (!door.starts_with(kDoorStart) || !door.ends_with(kDoorEnd)) return nullptr;
  door.remove_prefix(kDoorStart.size());
  door.remove_suffix(kDoorEnd.size());
  if (const Symbol* mangled = object.find(fmt::format("_Z{}", door))) return mangled;
  // With C linkage it is the last name there: 3add, or N2ns3addE.
  const std::string name = demangle(fmt::format("_Z{}", door));
  const std::string plain = name.substr(0, name.find('('));
  return object.find(plain.substr(plain.rfind(':') + 1));
}

// Those of the compiler, the standard library and hostcore belong to the process.
bool is_kernels_variable(const Symbol& symbol) {
  constexpr std::string_view kOthers[] = {
      ".",           "DW.",  "__gcov", "__llvm", "__prof",       "__asan",       "__sancov",
      "__tls_guard", "_ZSt", "_ZNSt",  "_ZZNSt", "_ZN8hostcore", "_ZZN8hostcore"};
  return symbol.is_variable && symbol.bytes != 0 && !symbol.name.ends_with(kDoorEnd) &&
         std::ranges::none_of(kOthers, [&](auto start) { return symbol.name.starts_with(start); });
}

bool has_cube_cores(KernelType type) {
  return type != KernelType::Inferred && type != KernelType::VectorOnly;
}

}  // namespace

PassObject::PassObject(Side for_side, std::filesystem::path file)
    : side(for_side), path(std::move(file)), object(path) {
  // The probed variant keeps dead code, which must not decide a kernel's type.
  ObjectFile::Sections probed;
  for (const Symbol& symbol : object.definitions()) {
    if (holds(symbol.name, kProbedMark)) probed.insert(symbol.section);
  }
  for (const Symbol& door : object.definitions()) {
    const Symbol* function = entry_of_door(object, door.name);
    if (function == nullptr) continue;
    Entry entry{function, &door, object.reached_from({function->section}, probed)};
    entry.is_confined = object.find(fmt::format("{}{}", kConfinedMark, function->name)) != nullptr;
    const ObjectFile::Sections by_either = object.reached_from({function->section});
    for (const Symbol& symbol : object.definitions()) {
      if (by_either.contains(symbol.section) && is_kernels_variable(symbol))
        entry.variables.push_back(&symbol);
      if (!entry.reached.contains(symbol.section)) continue;
      if (holds(symbol.name, "kTypeMark") && symbol.bytes == sizeof(TypeMark))
        std::memcpy(&entry.marks.emplace_back(), object.contents(symbol).data(), sizeof(TypeMark));
    }
    entries.emplace(function->name, std::move(entry));
  }
}

const PassObject::Entry* PassObject::find_entry(std::string_view symbol) const {
  const auto found = entries.find(symbol);
  return found != entries.end() ? &found->second : nullptr;
}

bool PassObject::has_host_code() const {
  ObjectFile::Sections roots;
  for (const Symbol& symbol : object.definitions()) {
    if (entries.contains(symbol.name) || holds(symbol.name, kStubStart))
      roots.insert(symbol.section);
  }
  const ObjectFile::Sections reached = object.reached_from(roots);
  return std::ranges::any_of(object.definitions(), [&](const Symbol& symbol) {
    return (symbol.is_function || is_kernels_variable(symbol)) && !reached.contains(symbol.section);
  });
}

bool EntryType::needs_cube_cores() const {
  return has_cube_cores(declared != KernelType::Inferred ? declared : inferred) ||
         std::ranges::any_of(by_key, [](auto& keyed) { return has_cube_cores(keyed.second); });
}

EntryType type_of_entry(std::string_view symbol, const PassObjects& objects, KernelType fallback,
                        const std::function<bool()>& has_cube_work) {
  EntryType type;
  bool registers_matmul = false;
  bool multiplies = false;
  bool pairs_cores = false;
  bool takes_local_memory = false;  // on the vector cores
  bool syncs_cube_core = false;
  bool copies_to_co2 = false;
  std::set<std::size_t> versions;  // of its code
  for (const auto& pass : objects) {
    if (pass->side != Side::Vector && pass->side != Side::Cube) continue;
    const PassObject::Entry* entry = pass->find_entry(symbol);
    versions.insert(entry != nullptr ? pass->object.hash_of_code(entry->reached) : 0);
    if (entry == nullptr) continue;
    const auto calls = [&](auto... names) {
      return (pass->object.imports(entry->reached, names) || ...);
    };
    multiplies |= calls("cube_product_unit");
    copies_to_co2 |= calls("copy_to_co2");
    if (pass->side == Side::Cube) {
      syncs_cube_core = calls("core_sync_unit");
    } else {
      takes_local_memory = calls("init_queue", "init_buffer", "place_tensor", "tensor_in");
    }
    for (const TypeMark& mark : entry->marks) {
      pairs_cores |= mark.kind == TypeMark::PairsCores;
      if (mark.kind == TypeMark::Matmul) {
        registers_matmul = true;
        type.can_be_cube_only |= static_cast<KernelType>(mark.type) == KernelType::CubeOnly;
      }
      if (mark.kind != TypeMark::Default && mark.kind != TypeMark::Keyed) continue;
      KernelType& named = mark.kind == TypeMark::Keyed ? type.by_key[mark.key] : type.declared;
      if (named != KernelType::Inferred && named != static_cast<KernelType>(mark.type)) {
        throw TwoKernelTypes(
            fmt::format("{} declares two kernel types for the same launches; name one "
                        "KERNEL_TASK_TYPE_DEFAULT, and the others with KERNEL_TASK_TYPE(key, type)",
                        demangle(symbol)));
      }
      named = static_cast<KernelType>(mark.type);
    }
  }
  // The older chips' way out of L0C needs cores that have both units, whatever the launch asks for.
  if (type.declared == KernelType::Inferred && multiplies && copies_to_co2 && !registers_matmul &&
      !pairs_cores) {
    type.declared = KernelType::VectorOnly;
  }
  const bool is_open = type.declared == KernelType::Inferred && fallback == KernelType::Inferred &&
                       !registers_matmul && !takes_local_memory;
  // So does a kernel whose sides are alike, unless it asks for more.
  const bool has_cube_side =
      versions.size() > 1 &&
      (multiplies || (pairs_cores && syncs_cube_core) || (is_open && has_cube_work()));
  type.inferred = registers_matmul || has_cube_side ? KernelType::Mix1To2 : KernelType::Inferred;
  if (fallback != KernelType::Inferred && !registers_matmul && !(has_cube_side && multiplies))
    type.inferred = fallback;
  return type;
}

}  // namespace hostcore::tools
