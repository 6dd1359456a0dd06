#include "project/identifiers.h"

#include <fmt/format.h>

#include <cctype>

namespace hostcore::tools {

bool is_keyword(std::string_view word) {
  constexpr std::string_view kKeywords =
      " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t"
      " char16_t char32_t class compl concept const const_cast consteval constexpr constinit"
      " continue decltype default delete do double dynamic_cast else enum explicit export extern"
      " false float for friend goto if inline int long mutable namespace new noexcept not not_eq"
      " nullptr operator or or_eq private protected public register reinterpret_cast requires"
      " return short signed sizeof static static_assert static_cast struct switch template this"
      " thread_local throw true try typedef typeid typename typeof union unsigned using virtual"
      " void volatile wchar_t while xor xor_eq ";
  return word.starts_with("__") ||
         kKeywords.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

std::string snake_case(const std::string& type, bool by_capitals) {
  const auto letter = [&](std::size_t i) { return static_cast<unsigned char>(type[i]); };
  std::string name;
  for (std::size_t i = 0; i < type.size(); ++i) {
    if (i > 0 && std::isupper(letter(i)) != 0 && type[i - 1] != '_' &&
        (by_capitals || std::isupper(letter(i - 1)) == 0 || std::islower(letter(i + 1)) != 0)) {
      name += '_';
    }
    name += static_cast<char>(std::tolower(letter(i)));
  }
  return name;
}

}  // namespace hostcore::tools
