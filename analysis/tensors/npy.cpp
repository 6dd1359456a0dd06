#include "tensors/npy.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "hostcore/blocks.h"
#include "hostcore/input_error.h"

namespace hostcore::tools {
namespace {

constexpr std::pair<std::string_view, DType> kTypeCodes[] = {
    {"f2", DType::Float16}, {"f4", DType::Float32},  {"f8", DType::Float64}, {"i1", DType::Int8},
    {"i2", DType::Int16},   {"i4", DType::Int32},    {"i8", DType::Int64},   {"u1", DType::UInt8},
    {"u2", DType::UInt16},  {"u4", DType::UInt32},   {"u8", DType::UInt64},  {"b1", DType::Bool},
    {"V1", DType::Opaque},  {"V2", DType::BFloat16}, {"V1", DType::Int4}};

[[noreturn]] void damaged(std::string_view why) {
  throw InputError(fmt::format("has a damaged .npy header: {}", why));
}

// Reads the Python dictionary that a header holds.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool next_is(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n")));
    return rest_.starts_with(token);
  }
  bool take(std::string_view token) {
    if (!next_is(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }
  void expect(std::string_view token) {
    if (!take(token)) damaged(fmt::format("a '{}' is missing", token));
  }
  std::string_view until(char end) {
    const std::size_t length = rest_.find(end);
    if (length == rest_.npos) damaged(fmt::format("a closing {} is missing", end));
    const std::string_view text = rest_.substr(0, length);
    rest_.remove_prefix(length + 1);
    return text;
  }
  std::string_view quoted() {
    if (take("\"")) return until('"');
    expect("'");
    return until('\'');
  }

 private:
  std::string_view rest_;
};

void read_type(Scanner& scanner, NpyHeader& header) {
  if (scanner.next_is("[")) throw InputError("holds records; save one field as a plain array");
  const std::string_view whole = scanner.quoted();
  std::string_view code = whole;
  header.is_big_endian = code.starts_with('>');
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  header.is_anonymous = code.starts_with('V');
  for (const auto& [known, type] : kTypeCodes) {
    if (code != known) continue;
    header.spec.type = type;
    return;
  }
  constexpr std::pair<char, const char*> kOthers[] = {{'O', "pickled Python objects"},
                                                      {'c', "complex numbers"},
                                                      {'U', "text"},
                                                      {'S', "text"},
                                                      {'M', "dates"},
                                                      {'m', "durations"}};
  const char* what = "elements of an unsupported dtype";
  for (const auto& [letter, name] : kOthers) {
    if (code.starts_with(letter)) what = name;
  }
  throw InputError(
      fmt::format("holds {} ('{}'); save it as floats or integers", what, whole.substr(0, 20)));
}

Shape read_shape(Scanner& scanner) {
  scanner.expect("(");
  std::string lengths(scanner.until(')'));
  std::erase(lengths, 'L');  // Python 2 wrote (8L, 2048L)
  if (lengths.size() > 1024) damaged("the shape is too long");
  try {
    return parse_shape("(" + lengths + ")");
  } catch (const InputError& error) {
    damaged(error.what());
  }
}

NpyHeader parse_dictionary(std::string_view text) {
  NpyHeader header;
  bool has_type = false, has_order = false, has_shape = false;
  Scanner scanner(text);
  scanner.expect("{");
  while (!scanner.next_is("}")) {
    const std::string_view key = scanner.quoted();
    scanner.expect(":");
    if (key == "descr" && !std::exchange(has_type, true)) {
      read_type(scanner, header);
    } else if (key == "fortran_order" && !std::exchange(has_order, true)) {
      header.is_fortran_order = scanner.take("True");
      if (!header.is_fortran_order) scanner.expect("False");
    } else if (key == "shape" && !std::exchange(has_shape, true)) {
      header.spec.shape = read_shape(scanner);
    } else {
      damaged(fmt::format("the key '{}' is unknown or repeated", key.substr(0, 20)));
    }
    if (!scanner.take(",")) break;
  }
  scanner.expect("}");
  if (!has_type || !has_order || !has_shape) damaged("it lacks descr, fortran_order or shape");
  return header;
}

}  // namespace

NpyHeader parse_npy_header(std::string_view start) {
  const auto need = [&](std::size_t bytes) {
    if (start.size() < bytes)
      throw InputError(
          fmt::format("is truncated: it ends inside its header, at byte {}", start.size()));
  };
  const auto byte = [&](std::size_t at) -> std::size_t {
    return static_cast<std::uint8_t>(start[at]);
  };
  need(8);
  if (byte(6) < 1 || byte(6) > 3) {
    throw InputError(
        fmt::format("is .npy version {}.{}; versions 1 to 3 can be read", byte(6), byte(7)));
  }
  const std::size_t text_start = byte(6) == 1 ? 10 : 12;
  need(text_start);
  std::size_t length = 0;
  for (std::size_t at = text_start; at-- > 8;) length = length << 8 | byte(at);
  if (text_start + length > kMostNpyHeaderBytes)
    damaged(fmt::format("it claims to be {} bytes long", length));
  need(text_start + length);
  NpyHeader header = parse_dictionary(start.substr(text_start, length));
  header.bytes = text_start + length;
  return header;
}

std::string format_npy_header(const TensorSpec& spec) {
  const auto* code =
      std::ranges::find(kTypeCodes, spec.type, &std::pair<std::string_view, DType>::second);
  const bool has_no_order = bytes_of(spec.type) == 1 && spec.type != DType::Int4;
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}",
                                 has_no_order ? '|' : '<', code->first, to_string(spec.shape));
  constexpr std::size_t kTextStart = 10;
  text.resize(round_up(kTextStart + text.size() + 1, 64) - kTextStart - 1, ' ');
  text += '\n';
  return std::string(kNpyMagic) + '\1' + '\0' + static_cast<char>(text.size() & 0xFF) +
         static_cast<char>(text.size() >> 8) + text;
}

}  // namespace hostcore::tools
