#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace hostcore::tools {

// What a compiler's object file defines, and what refers to what. Compiled with a section for each
// function and variable, its relocations are the program's exact call graph. It is only read here:
// objcopy and the linker make the changes.
class ObjectFile {
 public:
  using Sections = std::set<std::size_t>;

  struct Symbol {
    std::string_view name;
    std::size_t section = 0;
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;
    bool is_function = false;
    bool is_variable = false;  // data that the program can change
    bool is_thread_local = false;
    bool is_local = false;
    bool is_weak = false;  // an inline function or a template's instance, say
  };

  // Throws InputError unless it is a 64-bit ELF object.
  explicit ObjectFile(const std::filesystem::path& file);
  ObjectFile(const ObjectFile&) = delete;
  ObjectFile& operator=(const ObjectFile&) = delete;

  const std::vector<Symbol>& definitions() const { return definitions_; }
  const Symbol* find(std::string_view name) const;
  std::string_view section_name(std::size_t section) const { return sections_.at(section).name; }
  std::string_view contents(const Symbol& symbol) const;

  // The roots, and all that they refer to at any remove, without entering `barred`.
  Sections reached_from(const Sections& roots, const Sections& barred = {}) const;
  // The targets, and all that refers to them at any remove.
  Sections reaching(const Sections& targets) const;
  // Those that run when the program starts.
  Sections initialisers() const;
  // Whether one of them refers to an undefined symbol whose name holds `part`.
  bool imports(const Sections& sections, std::string_view part) const;
  // Equal for equal machine code that calls the same functions.
  std::size_t hash_of_code(const Sections& sections) const;

 private:
  struct Section {
    std::string_view name;
    std::string_view contents;
    bool is_code = false;
    Sections uses;
    Sections used_by;
    std::set<std::string_view> imports;
  };

  Sections follow(Sections Section::*links, const Sections& roots, const Sections& barred) const;

  std::string bytes_;
  std::vector<Section> sections_;
  std::vector<Symbol> definitions_;
};

// "Kernel::Process(int)". A name that is not mangled stays as it is.
std::string demangle(std::string_view symbol);

}  // namespace hostcore::tools
