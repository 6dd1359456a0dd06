#include "compiler/isolate.h"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "compiler/process.h"
#include "hostcore/input_error.h"

namespace hostcore::tools {
namespace {

template <class T>
std::vector<T> read_array(const std::string& image, std::uint64_t offset, std::uint64_t bytes) {
  if (offset > image.size() || bytes > image.size() - offset) {
    throw InputError("the compiler wrote a damaged object file");
  }
  std::vector<T> items(bytes / sizeof(T));
  std::copy_n(image.data() + offset, items.size() * sizeof(T),
              reinterpret_cast<char*>(items.data()));
  return items;
}

template <class T>
std::vector<T> read_section(const std::string& image, const Elf64_Shdr& section) {
  return read_array<T>(image, section.sh_offset, section.sh_size);
}

// The new contents go at the end of the file, so nothing else moves.
template <class T>
void replace_section(std::string& image, Elf64_Shdr& section, const std::vector<T>& items) {
  image.resize((image.size() + 7) / 8 * 8);
  section.sh_offset = image.size();
  section.sh_size = items.size() * sizeof(T);
  image.append(reinterpret_cast<const char*>(items.data()), section.sh_size);
}

// Stops the linker from merging the groups that hold no variable, and returns their sections.
std::set<Elf64_Word> unshare_groups(std::string& image, const std::vector<Elf64_Shdr>& sections,
                                    const std::vector<Elf64_Sym>& symbols,
                                    const std::vector<char>& names) {
  std::set<Elf64_Word> unshared;
  for (const Elf64_Shdr& group : sections) {
    if (group.sh_type != SHT_GROUP) continue;
    const auto words = read_section<Elf64_Word>(image, group);  // flags, then members
    if (words.empty()) continue;
    const std::string_view signature = &names.at(symbols.at(group.sh_info).st_name);
    const bool writable = std::any_of(words.begin() + 1, words.end(), [&](Elf64_Word member) {
      return (sections.at(member).sh_flags & SHF_WRITE) != 0;
    });
    const bool is_virtual_table = signature.starts_with("_ZTV");
    // Type names, and the compiler's own helpers, mean the same everywhere.
    const bool is_users = signature.starts_with("_Z") && !signature.starts_with("_ZTS");
    if (!is_users || (writable && !is_virtual_table)) continue;
    std::memset(&image[group.sh_offset], 0, sizeof(Elf64_Word));
    unshared.insert(words.begin() + 1, words.end());
  }
  return unshared;
}

bool is_function_named(std::string_view symbol, const std::string& name) {
  return symbol == name || symbol == "aclrtlaunch_" + name ||
         symbol.starts_with(fmt::format("_Z{}{}", name.size(), name));
}

}  // namespace

void isolate_object(const std::filesystem::path& object, const std::string& tag,
                    const std::vector<std::string>& private_names) {
  if (!is_regular_file(object)) return;
  std::string image = read_build_file(object);
  if (!image.starts_with(ELFMAG "\2\1")) return;
  const Elf64_Ehdr header = read_array<Elf64_Ehdr>(image, 0, sizeof(Elf64_Ehdr)).front();
  // With 65280 sections or more, the count is kept elsewhere and this reads none.
  auto sections =
      read_array<Elf64_Shdr>(image, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  const auto table = std::ranges::find(sections, Elf64_Word{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
  if (table == sections.end()) return;
  auto symbols = read_section<Elf64_Sym>(image, *table);
  auto names = read_section<char>(image, sections.at(table->sh_link));
  const std::set<Elf64_Word> unshared = unshare_groups(image, sections, symbols, names);

  std::vector<Elf64_Sym> aliases;
  for (Elf64_Sym& symbol : symbols) {
    if (symbol.st_shndx == SHN_UNDEF || ELF64_ST_BIND(symbol.st_info) == STB_LOCAL) continue;
    const std::string name = &names.at(symbol.st_name);
    const bool is_private = std::ranges::any_of(
        private_names, [&](const std::string& wanted) { return is_function_named(name, wanted); });
    if (!is_private && !unshared.contains(symbol.st_shndx)) continue;
    // g++ gives constants a binding that allows only one definition outside a merged group.
    if (!is_private) symbol.st_info = ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(symbol.st_info));
    if (!is_private) aliases.push_back(symbol);
    const std::string renamed = fmt::format("{}.own.{}", name, tag);
    symbol.st_name = static_cast<Elf64_Word>(names.size());
    symbol.st_other = static_cast<unsigned char>((symbol.st_other & ~3) | STV_HIDDEN);
    names.insert(names.end(), renamed.c_str(), renamed.c_str() + renamed.size() + 1);
  }
  symbols.insert(symbols.end(), aliases.begin(), aliases.end());
  replace_section(image, *table, symbols);
  replace_section(image, sections[table->sh_link], names);
  std::memcpy(&image[header.e_shoff], sections.data(), sections.size() * sizeof(Elf64_Shdr));
  write_build_file(object, image);
}

}  // namespace hostcore::tools
