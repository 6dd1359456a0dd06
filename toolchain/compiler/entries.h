#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/tokens.h"

namespace hostcore::tools {

struct KernelParameter {
  std::string type;  // after preprocessing, so GM_ADDR is "uint8_t*"
  std::string name;  // empty if it has none
  bool is_pointer = false;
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
  Tokens::Index body_end = Tokens::kNone;  // its closing brace
};

// What the build has __global__ expand to, so that entries can be found after preprocessing.
inline constexpr std::string_view kEntryMark = "__hostcore_entry__";

// Both spellings count: __global__, and kEntryMark.
std::vector<EntryDeclaration> find_entry_declarations(const Tokens& tokens);

// The first token of the declaration that `inside` is part of.
Tokens::Index start_of_declaration(const Tokens& tokens, Tokens::Index inside);

// int32_t, unsigned long, half and their like: a type that needs none of the user's headers.
bool is_plain_scalar(const KernelParameter& parameter);

}  // namespace hostcore::tools
