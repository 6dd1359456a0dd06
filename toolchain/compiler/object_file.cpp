#include "compiler/object_file.h"

#include <cxxabi.h>
#include <elf.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "compiler/process.h"
#include "hostcore/input_error.h"

namespace hostcore::tools {
namespace {

std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t count) {
  if (offset > bytes.size() || count > bytes.size() - offset)
    throw InputError("the compiler wrote a damaged object file");
  return bytes.substr(offset, count);
}

template <class T>
std::vector<T> read_array(std::string_view bytes) {
  std::vector<T> items(bytes.size() / sizeof(T));
  std::copy_n(bytes.data(), items.size() * sizeof(T), reinterpret_cast<char*>(items.data()));
  return items;
}

std::string_view name_at(std::string_view names, std::size_t offset) {
  return slice(names, offset, names.find('\0', offset) - offset);
}

// With 65280 sections or more, the first header holds the numbers that the file's own cannot.
std::vector<Elf64_Shdr> read_headers(std::string_view bytes, const Elf64_Ehdr& file) {
  const auto read = [&](std::uint64_t count) {
    return read_array<Elf64_Shdr>(slice(bytes, file.e_shoff, count * sizeof(Elf64_Shdr)));
  };
  return read(file.e_shnum != 0 ? file.e_shnum : read(1)[0].sh_size);
}

}  // namespace

std::string demangle(std::string_view symbol) {
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(std::string(symbol).c_str(), nullptr, nullptr, nullptr), std::free);
  return symbol.starts_with("_Z") && text ? text.get() : std::string(symbol);
}

ObjectFile::ObjectFile(const std::filesystem::path& file) : bytes_(read_build_file(file)) {
  if (!bytes_.starts_with(ELFMAG "\2\1"))
    throw InputError("kernels can be built only into 64-bit little-endian ELF objects");
  const Elf64_Ehdr header = read_array<Elf64_Ehdr>(slice(bytes_, 0, sizeof(Elf64_Ehdr)))[0];
  const std::vector<Elf64_Shdr> headers = read_headers(bytes_, header);
  const auto contents_of = [&](const Elf64_Shdr& section) {
    return section.sh_type == SHT_NOBITS ? "" : slice(bytes_, section.sh_offset, section.sh_size);
  };
  const std::string_view section_names = contents_of(
      headers.at(header.e_shstrndx != SHN_XINDEX ? header.e_shstrndx : headers.at(0).sh_link));

  std::vector<Elf64_Sym> symbols;
  std::vector<Elf64_Word> large_indices;
  std::string_view names;
  for (const Elf64_Shdr& section : headers) {
    sections_.push_back({.name = name_at(section_names, section.sh_name),
                         .contents = contents_of(section),
                         .is_code = (section.sh_flags & SHF_EXECINSTR) != 0});
    if (section.sh_type == SHT_SYMTAB_SHNDX)
      large_indices = read_array<Elf64_Word>(contents_of(section));
    if (section.sh_type != SHT_SYMTAB) continue;
    symbols = read_array<Elf64_Sym>(contents_of(section));
    names = contents_of(headers.at(section.sh_link));
  }
  const auto section_of = [&](std::size_t symbol) -> std::size_t {
    const std::size_t index = symbols.at(symbol).st_shndx;
    if (index == SHN_XINDEX) return large_indices.at(symbol);
    return index < SHN_LORESERVE ? index : SHN_UNDEF;
  };

  for (std::size_t i = 0; i < symbols.size(); ++i) {
    const Elf64_Sym& symbol = symbols[i];
    const int type = ELF64_ST_TYPE(symbol.st_info);
    const std::size_t section = section_of(i);
    if (section == SHN_UNDEF || (type != STT_FUNC && type != STT_OBJECT && type != STT_TLS))
      continue;
    definitions_.push_back({.name = name_at(names, symbol.st_name),
                            .section = section,
                            .offset = symbol.st_value,
                            .bytes = symbol.st_size,
                            .is_function = type == STT_FUNC,
                            .is_variable = (headers.at(section).sh_flags & SHF_WRITE) != 0 &&
                                           !section_name(section).starts_with(".data.rel.ro"),
                            .is_thread_local = type == STT_TLS,
                            .is_local = ELF64_ST_BIND(symbol.st_info) == STB_LOCAL,
                            .is_weak = ELF64_ST_BIND(symbol.st_info) == STB_WEAK});
  }
  std::ranges::sort(definitions_, {}, &Symbol::name);

  for (const Elf64_Shdr& section : headers) {
    if (section.sh_type != SHT_RELA || (headers.at(section.sh_info).sh_flags & SHF_ALLOC) == 0)
      continue;
    Section& user = sections_[section.sh_info];
    for (const Elf64_Rela& relocation : read_array<Elf64_Rela>(contents_of(section))) {
      const std::size_t symbol = ELF64_R_SYM(relocation.r_info);
      if (const std::size_t target = section_of(symbol); target != SHN_UNDEF) {
        user.uses.insert(target);
        sections_.at(target).used_by.insert(section.sh_info);
      } else {
        user.imports.insert(name_at(names, symbols[symbol].st_name));
      }
    }
  }
}

const ObjectFile::Symbol* ObjectFile::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(definitions_, name, {}, &Symbol::name);
  return found != definitions_.end() && found->name == name ? &*found : nullptr;
}

std::string_view ObjectFile::contents(const Symbol& symbol) const {
  return slice(sections_.at(symbol.section).contents, symbol.offset, symbol.bytes);
}

ObjectFile::Sections ObjectFile::follow(Sections Section::*links, const Sections& roots,
                                        const Sections& barred) const {
  Sections found = roots;
  std::vector<std::size_t> pending(roots.begin(), roots.end());
  while (!pending.empty()) {
    const Section& section = sections_.at(pending.back());
    pending.pop_back();
    for (const std::size_t next : section.*links) {
      if (!barred.contains(next) && found.insert(next).second) pending.push_back(next);
    }
  }
  return found;
}

ObjectFile::Sections ObjectFile::reached_from(const Sections& roots, const Sections& barred) const {
  return follow(&Section::uses, roots, barred);
}

ObjectFile::Sections ObjectFile::reaching(const Sections& targets) const {
  return follow(&Section::used_by, targets, {});
}

ObjectFile::Sections ObjectFile::initialisers() const {
  Sections found;
  for (std::size_t i = 0; i < sections_.size(); ++i) {
    if (sections_[i].name.starts_with(".init_array")) found.insert(i);
  }
  return found;
}

bool ObjectFile::imports(const Sections& sections, std::string_view part) const {
  return std::ranges::any_of(sections, [&](std::size_t section) {
    return std::ranges::any_of(sections_[section].imports,
                               [&](std::string_view name) { return holds(name, part); });
  });
}

std::size_t ObjectFile::hash_of_code(const Sections& sections) const {
  const std::hash<std::string_view> hash;
  std::size_t sum = 0;
  for (const std::size_t index : sections) {
    if (!sections_[index].is_code) continue;
    sum += hash(sections_[index].contents);
    for (const std::string_view name : sections_[index].imports) sum += hash(name);
  }
  return sum;
}

}  // namespace hostcore::tools
