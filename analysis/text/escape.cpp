#include "text/escape.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

namespace hostcore::tools {
namespace {

bool is_one_of(char letter, std::string_view set) { return set.find(letter) != set.npos; }

bool is_number(std::string_view text) {
  double value = 0;
  return std::from_chars(text.data(), text.data() + text.size(), value).ptr ==
         text.data() + text.size();
}

std::string quote(std::string_view text, char mark, std::string_view inner_mark) {
  std::string quoted(1, mark);
  for (const char& letter : text)
    quoted += letter == mark ? inner_mark : std::string_view(&letter, 1);
  return quoted + mark;
}

}  // namespace

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (is_one_of(letter, "&<>\"'")) {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

std::string escape_csv(std::string_view text) {
  const bool is_formula = !text.empty() && is_one_of(text[0], "=+-@\t\r") && !is_number(text);
  std::string cell = is_formula ? "'" : "";
  cell += text;
  return cell.find_first_of(",;\"\r\n\t") == cell.npos ? cell : quote(cell, '"', "\"\"");
}

std::string escape_shell(std::string_view text) {
  const bool is_plain = !text.empty() && std::ranges::all_of(text, [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || is_one_of(letter, "_-+=.,/:@");
  });
  return is_plain ? std::string(text) : quote(text, '\'', "'\\''");
}

std::string escape_controls(std::string_view text) {
  std::string escaped;
  for (const unsigned char letter : text) {
    if (letter < 0x20 || letter == 0x7F) {
      escaped += fmt::format("\\x{:02x}", letter);
    } else {
      escaped += static_cast<char>(letter);
    }
  }
  return escaped;
}

}  // namespace hostcore::tools
