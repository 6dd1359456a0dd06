#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace hostcore::tools {

struct Token {
  enum Kind : std::uint8_t { Word, Literal, Sign, None };
  std::string_view text;  // a Sign is one character, except for ::
  Kind kind = None;
  std::uint32_t file = 0;  // in Tokens::files()
  std::uint32_t line = 0;
};

// The user's own tokens in C++ text, which may be a preprocessor's output: what its line markers
// assign to system headers, hostcore's among them, is left out. It borrows the text.
//
// Any index is valid. One outside the list, kNone included, gives an empty token.
class Tokens {
 public:
  using Index = std::ptrdiff_t;
  static constexpr Index kNone = -1000;

  explicit Tokens(std::string_view text);

  std::string_view text() const { return text_; }
  Index size() const { return static_cast<Index>(tokens_.size()); }
  const Token& at(Index index) const;
  std::string_view operator[](Index index) const { return at(index).text; }
  bool is_word(Index index) const { return at(index).kind == Token::Word; }
  bool is_one_of(Index index, std::initializer_list<std::string_view> choices) const {
    return std::ranges::count(choices, at(index).text) != 0;
  }
  bool has_any(std::initializer_list<std::string_view> words) const {
    return std::ranges::find_first_of(tokens_, words, {}, &Token::text) != tokens_.end();
  }
  // The other half of a (), [] or {} pair, or kNone.
  Index partner(Index index) const;
  // From 1, in bytes, in the text as given.
  std::uint32_t column(Index index) const;
  // Tokens [begin, end) on one line.
  std::string spell(Index begin, Index end) const;
  // Every file that a line marker named, after the empty name of unmarked text.
  const std::vector<std::string>& files() const { return files_; }
  bool is_system_file(std::size_t file) const { return is_system_[file]; }

 private:
  void pair_brackets();

  std::string_view text_;
  std::vector<Token> tokens_;
  std::vector<Index> partners_;
  std::vector<std::string> files_{""};
  // By file, not by marker: g++ also flags the user's lines where a system macro is expanded.
  std::vector<bool> is_system_{false};
};

}  // namespace hostcore::tools
