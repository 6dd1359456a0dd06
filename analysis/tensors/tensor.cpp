#include "tensors/tensor.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <utility>

#include "base/text.h"
#include "hostcore/gm.h"
#include "hostcore/input_error.h"

namespace hostcore::tools {

Tensor allocate_tensor(const TensorSpec& spec) {
  void* data = gm_allocate(spec.bytes());
  if (data == nullptr) {
    throw InputError(
        fmt::format("no memory for {}, which takes {} bytes", to_string(spec), spec.bytes()));
  }
  return {spec, static_cast<std::uint8_t*>(data), std::shared_ptr<void>(data, GmDeleter()),
          gm_find(data)->padding};
}

std::vector<Tensor> copies_of(const std::vector<Tensor>& tensors) {
  std::vector<Tensor> copies;
  copies.reserve(tensors.size());
  for (const Tensor& tensor : tensors) {
    copies.push_back(tensor.data != nullptr ? allocate_tensor(tensor.spec) : tensor);
    if (tensor.data != nullptr) std::copy_n(tensor.data, tensor.spec.bytes(), copies.back().data);
  }
  return copies;
}

std::vector<std::uint64_t> position_of(const Shape& shape, std::uint64_t index) {
  std::vector<std::uint64_t> position(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0 && index != 0;) {
    position[axis] = index % static_cast<std::uint64_t>(shape[axis]);
    index /= static_cast<std::uint64_t>(shape[axis]);
  }
  return position;
}

std::string with_ascii_punctuation(std::string_view text) {
  static constexpr std::pair<std::string_view, char> kWide[] = {
      {"，", ','}, {"、", ','}, {"（", '('}, {"）", ')'},     {"［", '['},    {"］", ']'},
      {"【", '['}, {"】", ']'}, {"×", 'x'},  {"\u3000", ' '}, {"\u00A0", ' '}};
  std::string plain(text);
  for (const auto& [wide, narrow] : kWide) {
    for (std::size_t at = 0; (at = plain.find(wide, at)) != std::string::npos;)
      plain.replace(at, wide.size(), 1, narrow);
  }
  return plain;
}

DType parse_dtype(std::string_view text) {
  static constexpr std::pair<std::string_view, DType> kAliases[] = {
      {"half", DType::Float16},   {"fp16", DType::Float16},  {"f16", DType::Float16},
      {"float", DType::Float32},  {"fp32", DType::Float32},  {"f32", DType::Float32},
      {"single", DType::Float32}, {"bf16", DType::BFloat16}, {"double", DType::Float64},
      {"fp64", DType::Float64},   {"f64", DType::Float64},   {"int4b", DType::Int4}};
  std::string lower;
  for (const unsigned char letter : text) {
    if (std::isspace(letter) == 0) lower += static_cast<char>(std::tolower(letter));
  }
  std::string_view name = lower;
  for (const std::string_view prefix : {"ge::", "dt_", "acl_", "np.", "numpy.", "torch."}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  if (name.ends_with("_t")) name.remove_suffix(2);
  for (const auto& [alias, type] : kAliases) {
    if (name == alias) return type;
  }
  for (int i = 0; i < static_cast<int>(DType::Opaque); ++i) {
    if (name == name_of(static_cast<DType>(i))) return static_cast<DType>(i);
  }
  throw InputError(
      fmt::format("unknown dtype '{}'; use float16, float32, bfloat16, float64, int4 to int64, "
                  "uint8 to uint64 or bool",
                  text));
}

Shape parse_shape(std::string_view text) {
  constexpr std::uint64_t kMostElements = std::uint64_t{1} << 40;
  constexpr std::size_t kMostDimensions = 64;
  const auto refuse = [&](std::string_view why) {
    return InputError(fmt::format("the shape '{}' {}", text, why));
  };
  const std::string plain = with_ascii_punctuation(text);
  std::string_view rest = trimmed(plain);
  if (rest.empty()) throw refuse("is empty; write a scalar's as ()");
  if ((rest.front() == '(' && rest.back() == ')') || (rest.front() == '[' && rest.back() == ']')) {
    rest = trimmed(rest.substr(1, rest.size() - 2));
  }
  Shape shape;
  std::uint64_t nonzero_product = 1;
  while (!rest.empty()) {
    const std::size_t end = std::min(rest.size(), rest.find_first_of(",xX*"));
    const std::string_view number = trimmed(rest.substr(0, end));
    std::uint64_t length = 0;
    const auto [stop, error] =
        std::from_chars(number.data(), number.data() + number.size(), length);
    const bool dangles = end + 1 == rest.size() && rest[end] != ',';
    if (error == std::errc::invalid_argument || stop != number.data() + number.size() || dangles) {
      throw refuse("is not lengths such as 8,2048 or 8x2048 or (8, 2048)");
    }
    if (error != std::errc() || length > kMostElements / nonzero_product)
      throw refuse("has more than 2^40 elements");
    nonzero_product *= std::max<std::uint64_t>(length, 1);
    shape.push_back(static_cast<std::int64_t>(length));
    rest = trimmed(rest.substr(std::min(rest.size(), end + 1)));
  }
  if (shape.size() > kMostDimensions) throw refuse("has more than 64 dimensions");
  return shape;
}

std::string to_string(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

std::string to_string(const TensorSpec& spec) {
  return fmt::format("{} {}", name_of(spec.type), to_string(spec.shape));
}

}  // namespace hostcore::tools
