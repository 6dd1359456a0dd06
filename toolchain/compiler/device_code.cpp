#include "compiler/device_code.h"

#include <algorithm>

namespace hostcore::tools {
namespace {

using Index = Tokens::Index;

// Braces after a name in a constructor's list initialise a member.
Index find_head_end(const Tokens& tokens, Index mark) {
  bool has_initialisers = false;
  Index i = mark;
  for (; !tokens.is_one_of(i, {"", ";", "}", ")"}); i = std::max(i, tokens.partner(i)) + 1) {
    has_initialisers |= tokens[i] == ":";
    if (tokens[i] == "{" && (!has_initialisers || tokens.is_one_of(i - 1, {")", "}", "."}))) break;
  }
  return i;
}

std::vector<std::string_view> host_code_of(const Tokens& tokens) {
  std::vector<std::string_view> code;
  Index i = 0;
  for (const DeviceFunction& function : find_device_functions(tokens)) {
    if (function.body_end == Tokens::kNone || function.is_also_for_host) continue;
    for (; i < function.head_end; ++i) code.push_back(tokens[i]);
    i = function.body_end;
  }
  for (; i < tokens.size(); ++i) code.push_back(tokens[i]);
  return code;
}

}  // namespace

Index start_of_declaration(const Tokens& tokens, Index inside) {
  while (!tokens.is_one_of(inside - 1, {"", ";", "{", "}"})) --inside;
  return inside;
}

// Not the subscript in `a[aicore] = 1`, nor the lambda `[aicore](int)`: a declaration follows.
bool is_aicore_attribute(const Tokens& tokens, Index index) {
  if (tokens[index] != "[" || !tokens.is_one_of(index + 1, {"aicore", "host"})) return false;
  const bool is_host_first = tokens[index + 1] == "host";
  const bool is_pair =
      tokens[index + 2] == "," && tokens[index + 3] == (is_host_first ? "aicore" : "host");
  const Index close = index + (is_pair ? 4 : 2);
  return (is_pair || !is_host_first) && tokens[close] == "]" &&
         (tokens.is_word(close + 1) || tokens.is_one_of(close + 1, {"~", "::"}));
}

std::vector<DeviceFunction> find_device_functions(const Tokens& tokens) {
  std::vector<DeviceFunction> found;
  for (Index i = 0; i < tokens.size(); ++i) {
    if (tokens[i] != kEntryMark && tokens[i] != kDeviceMark && !is_aicore_attribute(tokens, i))
      continue;
    DeviceFunction function{start_of_declaration(tokens, i), find_head_end(tokens, i)};
    if (tokens[function.head_end] == "{") function.body_end = tokens.partner(function.head_end);
    for (Index k = function.begin; k < function.head_end; ++k) {
      function.is_entry |= tokens[k] == kEntryMark;
      function.is_also_for_host |=
          tokens[k] == kHostMark || (is_aicore_attribute(tokens, k) && tokens[k + 2] == ",");
    }
    found.push_back(function);
    i = std::max(function.head_end, function.body_end);
  }
  return found;
}

bool differ_in_host_code(const Tokens& first, const Tokens& second) {
  return host_code_of(first) != host_code_of(second);
}

}  // namespace hostcore::tools
