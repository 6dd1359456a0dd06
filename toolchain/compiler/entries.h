#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/device_code.h"

namespace hostcore::tools {

struct KernelParameter {
  std::string type;  // after preprocessing, so GM_ADDR is "uint8_t*"
  std::string name;  // empty if it has none
  bool is_pointer = false;
  bool is_pack = false;
  Tokens::Index last = 0;  // its name, or the token that one would follow
};

// A __global__ function that a source defines.
struct KernelEntry {
  std::string name;
  std::string scope;  // "ns::", or empty
  std::vector<KernelParameter> parameters;
  bool is_template = false;
  bool is_local = false;  // static or inline, so other sources cannot count on its symbol
  std::string file;
  std::uint32_t line = 0;
};

// Where a __global__ function is declared or defined.
struct EntryDeclaration {
  KernelEntry entry;
  Tokens::Index begin = 0;
  Tokens::Index name = 0;
  Tokens::Index body_end = Tokens::kNone;  // its closing brace
};

// Both spellings count: __global__, and kEntryMark.
std::vector<EntryDeclaration> find_entry_declarations(const Tokens& tokens);

// int32_t, unsigned long, half and their like: a type that needs none of the user's headers.
bool is_plain_scalar(const KernelParameter& parameter);

}  // namespace hostcore::tools
