#include "compiler/tokens.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>

namespace hostcore::tools {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_word_letter(char letter) {
  return is_digit(letter) || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z') || letter == '_' ||
         letter == '$' || static_cast<unsigned char>(letter) >= 0x80;
}

// Each of these gives the length of what `text` starts with.

std::size_t through(std::string_view text, std::string_view closer, std::size_t from) {
  const std::size_t found = text.find(closer, from);
  return found == std::string_view::npos ? text.size() : found + closer.size();
}

std::size_t logical_line(std::string_view text) {
  std::size_t end = 0;
  while (end < text.size() && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
  return std::min(end, text.size());
}

std::size_t quoted(std::string_view text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != text[0] && text[end] != '\n') {
    end += text[end] == '\\' ? 2 : 1;
  }
  return end < text.size() && text[end] == text[0] ? end + 1 : std::min(end, text.size());
}

// A ' between digits is a separator.
std::size_t word_or_number(std::string_view text) {
  const bool number = is_digit(text[0]);
  std::size_t end = 1;
  while (end < text.size() &&
         (is_word_letter(text[end]) || (number && (text[end] == '.' || text[end] == '\'')))) {
    ++end;
  }
  return end;
}

// 0 unless `prefix` letters and a quote begin a raw string.
std::size_t raw_string(std::string_view text, std::size_t prefix) {
  const std::string_view word = text.substr(0, prefix);
  if (!text.substr(prefix).starts_with('"') ||
      (word != "R" && word != "LR" && word != "uR" && word != "UR" && word != "u8R")) {
    return 0;
  }
  constexpr std::size_t kLongestDelimiter = 16;
  const std::size_t length = text.substr(prefix + 1, kLongestDelimiter + 1).find('(');
  if (length == std::string_view::npos) return 0;
  std::string closer(1, ')');
  closer.append(text.substr(prefix + 1, length)).push_back('"');
  return through(text, closer, prefix + 2 + length);
}

Token first_token(std::string_view text) {
  if (text[0] == '"' || text[0] == '\'') return {text.substr(0, quoted(text)), Token::Literal};
  if (!is_word_letter(text[0]))
    return {text.substr(0, text.starts_with("::") ? 2 : 1), Token::Sign};
  const std::size_t length = word_or_number(text);
  if (const std::size_t raw = raw_string(text, length))
    return {text.substr(0, raw), Token::Literal};
  return {text.substr(0, length), is_digit(text[0]) ? Token::Literal : Token::Word};
}

struct LineMarker {
  std::uint32_t line = 0;
  std::string file;
  bool enters_system_header = false;
};

// Clang writes bytes outside ASCII as octal escapes.
std::string unescape(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\' || i + 1 == text.size()) {
      plain += text[i];
    } else if (i + 3 < text.size() && is_digit(text[i + 1])) {
      int code = 0;
      std::from_chars(&text[i + 1], &text[i + 1] + 3, code, 8);
      plain += static_cast<char>(code);
      i += 3;
    } else {
      plain += text[++i];
    }
  }
  return plain;
}

// # 12 "file" 1 3
std::optional<LineMarker> parse_line_marker(std::string_view directive) {
  LineMarker marker;
  const std::size_t open = directive.find('"');
  const std::size_t close = directive.rfind('"');
  if (!directive.starts_with("# ") || open == close ||
      std::from_chars(&directive[2], &directive[open], marker.line).ec != std::errc()) {
    return std::nullopt;
  }
  marker.file = unescape(directive.substr(open + 1, close - open - 1));
  marker.enters_system_header = directive.substr(close + 1).starts_with(" 1 3");
  return marker;
}

}  // namespace

Tokens::Tokens(std::string_view text) : text_(text) {
  std::map<std::string, std::uint32_t> file_numbers;
  std::uint32_t file = 0;
  std::uint32_t line = 1;
  bool starts_line = true;
  while (!text.empty()) {
    std::size_t length = 1;
    std::optional<LineMarker> marker;
    if (static_cast<unsigned char>(text[0]) <= ' ') {
      starts_line |= text[0] == '\n';
    } else if (text.starts_with("//")) {
      length = logical_line(text);
    } else if (text.starts_with("/*")) {
      length = through(text, "*/", 2);
    } else if (text[0] == '#' && starts_line) {
      length = logical_line(text);
      marker = parse_line_marker(text.substr(0, length));
    } else {
      const Token token = first_token(text);
      length = token.text.size();
      starts_line = false;
      if (!is_system_[file]) tokens_.push_back({token.text, token.kind, file, line});
    }
    line += static_cast<std::uint32_t>(std::count(text.begin(), text.begin() + length, '\n'));
    text.remove_prefix(length);
    if (!marker) continue;
    const auto [found, is_new] = file_numbers.try_emplace(marker->file, files_.size());
    if (is_new) {
      files_.push_back(marker->file);
      is_system_.push_back(marker->enters_system_header);
    }
    file = found->second;
    line = marker->line - 1;
  }
  pair_brackets();
}

void Tokens::pair_brackets() {
  constexpr std::string_view kOpeners = "([{";
  constexpr std::string_view kClosers = ")]}";
  partners_.assign(tokens_.size(), kNone);
  std::vector<Index> open;
  for (Index i = 0; i < size(); ++i) {
    if (at(i).kind != Token::Sign) continue;
    const char sign = at(i).text[0];
    if (kOpeners.find(sign) != std::string_view::npos) {
      open.push_back(i);
    } else if (!open.empty() && kClosers[kOpeners.find(at(open.back()).text[0])] == sign) {
      partners_[i] = open.back();
      partners_[open.back()] = i;
      open.pop_back();
    }
  }
}

const Token& Tokens::at(Index index) const {
  static constexpr Token kEmpty;
  return index >= 0 && index < size() ? tokens_[index] : kEmpty;
}

Tokens::Index Tokens::partner(Index index) const {
  return index >= 0 && index < size() ? partners_[index] : kNone;
}

std::uint32_t Tokens::column(Index index) const {
  const auto offset = static_cast<std::size_t>(at(index).text.data() - text_.data());
  return static_cast<std::uint32_t>(offset - text_.rfind('\n', offset));
}

std::string Tokens::spell(Index begin, Index end) const {
  std::string text;
  for (Index i = begin; i < end; ++i) {
    if (i > begin && at(i - 1).text.end() != at(i).text.begin()) text += ' ';
    text += at(i).text;
  }
  std::replace(text.begin(), text.end(), '\n', ' ');
  return text;
}

}  // namespace hostcore::tools
