#include "sweep/shape_pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "hostcore/input_error.h"

namespace hostcore::tools {
namespace {

bool is_name(std::string_view word) {
  return !word.empty() && std::isdigit(static_cast<unsigned char>(word[0])) == 0 &&
         std::ranges::all_of(word,
                             [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

// `length_of` gives the value of a name.
template <class LengthOf>
std::int64_t evaluate(std::string_view axis, const LengthOf& length_of) {
  const std::size_t sum = axis.find_last_of("+-");
  const std::size_t split = sum != axis.npos ? sum : axis.find_last_of("*/");
  if (split == axis.npos) {
    if (is_name(axis)) return length_of(std::string(axis));
    if (const auto length = to_number<std::int64_t>(axis)) return *length;
    throw InputError("is not lengths or names such as 8,2048 or M,N or M,2*N");
  }
  const std::int64_t left = evaluate(axis.substr(0, split), length_of);
  const std::int64_t right = evaluate(axis.substr(split + 1), length_of);
  if (axis[split] == '/') return right == 0 ? -1 : left / right;
  std::int64_t result = 0;
  const bool overflows = axis[split] == '*'   ? __builtin_mul_overflow(left, right, &result)
                         : axis[split] == '+' ? __builtin_add_overflow(left, right, &result)
                                              : __builtin_sub_overflow(left, right, &result);
  if (overflows) throw InputError("has more than 2^40 elements");
  return result;
}

}  // namespace

ShapePattern ShapePattern::parse(std::string_view text) {
  constexpr std::size_t kLongestText = 1024;
  std::string plain = with_ascii_punctuation(text);
  std::erase_if(
      plain, [](char c) { return std::string_view(" \t()[]").find(c) != std::string_view::npos; });
  if (plain == "none" || plain == "None") return {.is_absent = true};
  // In MxN or 8xN the x is a separator, as in 8x2048.
  const auto is_capital_or_digit = [](unsigned char c) {
    return std::isupper(c) || std::isdigit(c);
  };
  for (std::size_t i = 1; i + 1 < plain.size(); ++i) {
    if ((plain[i] == 'x' || plain[i] == 'X') && is_capital_or_digit(plain[i - 1]) &&
        (plain[i] == 'x' ? is_capital_or_digit(plain[i + 1]) : std::isdigit(plain[i - 1]) != 0))
      plain[i] = ',';
  }
  if (plain.size() > kLongestText ||
      std::ranges::none_of(plain, [](unsigned char c) { return std::isalpha(c) != 0; }))
    return of(parse_shape(text));

  ShapePattern pattern;
  for (std::size_t start = 0; start < plain.size();) {
    const std::size_t end = std::min(plain.find(',', start), plain.size());
    pattern.axes.push_back(plain.substr(start, end - start));
    start = end + 1;
  }
  try {
    std::set<std::string> names;
    pattern.add_names_to(names);
  } catch (const InputError& error) {
    throw InputError(fmt::format("the shape '{}' {}", text, error.what()));
  }
  return pattern;
}

ShapePattern ShapePattern::of(const Shape& shape) {
  ShapePattern pattern;
  for (const std::int64_t length : shape) pattern.axes.push_back(std::to_string(length));
  return pattern;
}

std::optional<Shape> ShapePattern::at(const Lengths& lengths) const {
  if (is_absent) return std::nullopt;
  Shape shape;
  for (const std::string& axis : axes) {
    shape.push_back(evaluate(axis, [&](const std::string& name) {
      if (lengths.contains(name)) return lengths.at(name);
      throw InputError(fmt::format("the dimension {0} has no length; give a number for it", name));
    }));
  }
  // This checks the limits of a shape.
  return parse_shape(to_string(shape));
}

void ShapePattern::add_names_to(std::set<std::string>& names) const {
  for (const std::string& axis : axes) {
    evaluate(axis, [&](const std::string& name) {
      names.insert(name);
      return 1;
    });
  }
}

std::string ShapePattern::text() const {
  return is_absent ? "none" : axes.empty() ? "()" : fmt::format("{}", fmt::join(axes, ","));
}

}  // namespace hostcore::tools
