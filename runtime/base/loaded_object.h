#pragma once

#include <cstdint>
#include <string>
#include <vector>

// What the dynamic loader and the debug information know about an address in the process.
namespace hostcore {

struct Trap;

struct AddressRange {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  bool contains(std::uintptr_t address) const { return address >= begin && address < end; }
};

// The program, or one shared library.
struct LoadedObject {
  std::vector<AddressRange> code;
  std::vector<AddressRange> variables;  // its globals, and the calling thread's thread-locals

  bool has_code_at(std::uintptr_t address) const;
};

// Empty if the address is in none.
LoadedObject loaded_object_at(const void* address);

struct SourceLine {
  std::string file;  // empty when it is not known
  std::uint32_t line = 0;
};

// The innermost line at an address, or on a trap's stack, that is not hostcore's or the library's.
// It is known if the code has line numbers, and hostcore was built with libbacktrace.
SourceLine users_line_at(std::uintptr_t address);
SourceLine users_line_of(const Trap& trap);

}  // namespace hostcore
