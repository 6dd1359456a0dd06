#include "tensors/generate.h"

#include <fmt/format.h>
#include <strings.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "hostcore/blocks.h"
#include "hostcore/input_error.h"
#include "tensors/element.h"

namespace hostcore::tools {
namespace {

// Word `index` of the SplitMix64 sequence. It needs no state, so threads can fill in any order.
std::uint64_t random_word(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t word = seed + (index + 1) * 0x9E3779B97F4A7C15;
  word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9;
  word = (word ^ word >> 27) * 0x94D049BB133111EB;
  return word ^ word >> 31;
}

std::vector<std::uint64_t> edge_values(DType type, Edges edges) {
  if (edges == Edges::None || type == DType::Bool) return {};
  if (!is_float(type)) {
    return {0,
            1,
            all_bits(type),
            greatest_bits(type),
            least_bits(type),
            greatest_bits(type) - 1,
            least_bits(type) + 1};
  }
  const std::uint64_t least_normal = std::uint64_t{1} << fraction_bits(type);
  const std::uint64_t one = bits_nearest(type, 1);
  const std::uint64_t whole_from = bits_nearest(type, static_cast<double>(least_normal));
  std::vector<std::uint64_t> values;
  for (const std::uint64_t magnitude :
       {std::uint64_t{0}, std::uint64_t{1}, least_normal - 1, least_normal, bits_nearest(type, 0.5),
        one - 1, one, one + 1, bits_nearest(type, 1.5), bits_nearest(type, 2.5), whole_from - 1,
        greatest_bits(type)}) {
    values.insert(values.end(), {magnitude, magnitude | sign_bit(type)});
  }
  if (edges == Edges::All) {
    const std::uint64_t infinity = infinity_bits(type);
    values.insert(values.end(), {infinity, infinity | sign_bit(type), infinity | least_normal / 2});
  }
  return values;
}

void plant_edges(const Tensor& tensor, Edges edges, std::uint64_t seed) {
  constexpr std::uint64_t kSpacing = 256;
  const DType type = tensor.spec.type;
  const std::uint64_t count = tensor.spec.elements();
  const std::vector<std::uint64_t> values = edge_values(type, edges);
  if (values.empty()) return;
  for (std::uint64_t group = 0; group < count / kSpacing; ++group) {
    const std::uint64_t word = random_word(seed, group);
    store_bits(type, tensor.data, group * kSpacing + word % kSpacing,
               values[word / kSpacing % values.size()]);
  }
  // Every other element, so that a tail holds ordinary values too.
  const std::uint64_t at_each_end = std::min<std::uint64_t>(values.size(), count / 4);
  const std::uint64_t first = seed % values.size();
  for (std::uint64_t i = 0; i < at_each_end; ++i) {
    store_bits(type, tensor.data, 2 * i + 1, values[(first + i) % values.size()]);
    store_bits(type, tensor.data, count - 2 - 2 * i,
               values[(first + at_each_end + i) % values.size()]);
  }
}

std::pair<double, double> range_for(DType type, const GenerateOptions& options) {
  const double reach = is_float(type) ? 10 : 100;
  const auto [from, to] = options.range.value_or(std::pair(-reach, reach));
  const double least =
      std::max(is_float(type) ? from : std::ceil(from), value_of(type, least_bits(type)));
  const double most =
      std::min(is_float(type) ? to : std::floor(to), value_of(type, greatest_bits(type)));
  if (!(least <= most))
    throw InputError(fmt::format("no {} lies between {} and {}", name_of(type), from, to));
  return {least, most};
}

// A place in [0, 1] for element `index`. The peaked shapes are centred.
double draw_place(Distribution distribution, std::uint64_t seed, std::uint64_t index) {
  const auto uniform = [&](std::uint64_t draw) {
    return static_cast<double>(random_word(seed + draw * 0x2545F4914F6CDD1D, index) >> 11) *
           0x1p-53;
  };
  switch (distribution) {
    case Distribution::Normal: {  // the range is three deviations either way
      double sum = 0;
      for (std::uint64_t draw = 0; draw < 12; ++draw) sum += uniform(draw);
      return 0.5 + (sum - 6) / 6;
    }
    case Distribution::Beta:  // Beta(2, 2) is the median of three
      return std::clamp(uniform(0), std::min(uniform(1), uniform(2)),
                        std::max(uniform(1), uniform(2)));
    case Distribution::Laplace:  // six scales either way
      return 0.5 + std::log((1 - uniform(0)) / (1 - uniform(1))) / 12;
    case Distribution::Triangular:
      return (uniform(0) + uniform(1)) / 2;
    default:
      return uniform(0);
  }
}

double activate(Distribution distribution, double value) {
  if (distribution == Distribution::Relu) return std::max(value, 0.0);
  if (distribution == Distribution::Sigmoid) return 1 / (1 + std::exp(-value));
  return distribution == Distribution::Tanh ? std::tanh(value) : value;
}

// Along the last axis.
void take_softmax(const Tensor& tensor) {
  const DType type = tensor.spec.type;
  if (tensor.spec.elements() == 0) return;
  std::vector<double> row(tensor.spec.shape.empty() ? 1 : tensor.spec.shape.back());
  for (std::uint64_t start = 0; start < tensor.spec.elements(); start += row.size()) {
    for (std::size_t i = 0; i < row.size(); ++i)
      row[i] = value_of(type, load_bits(type, tensor.data, start + i));
    const double greatest = std::ranges::max(row);
    double sum = 0;
    for (double& value : row) sum += value = std::exp(value - greatest);
    for (std::size_t i = 0; i < row.size(); ++i)
      store_bits(type, tensor.data, start + i, bits_nearest(type, row[i] / sum));
  }
}

}  // namespace

Distribution parse_distribution(const std::string& name) {
  constexpr const char* kNames[] = {"uniform", "normal",  "beta",    "laplace", "triangular",
                                    "relu",    "sigmoid", "softmax", "tanh"};
  for (std::size_t i = 0; i < std::size(kNames); ++i) {
    if (strcasecmp(name.c_str(), kNames[i]) == 0) return static_cast<Distribution>(i);
  }
  throw InputError(fmt::format("unknown distribution '{}'; use {}", name, fmt::join(kNames, ", ")));
}

Edges parse_edges(std::string_view name) {
  if (name == "none") return Edges::None;
  if (name == "finite") return Edges::Finite;
  if (name == "all") return Edges::All;
  throw InputError(fmt::format("unknown edges '{}'; use none, finite or all", name));
}

Tensor generate_tensor(const TensorSpec& spec, const GenerateOptions& options,
                       std::uint64_t stream) {
  constexpr std::uint64_t kChunk = 1 << 16;
  const DType type = spec.type;
  const std::pair<double, double> range = range_for(type, options);
  const std::uint64_t seed = random_word(random_word(options.seed, 0), stream);
  const std::uint64_t count = spec.elements();
  Tensor tensor = allocate_tensor(spec);
  tbb::parallel_for(std::uint64_t{0}, divide_up(count, kChunk), [&](std::uint64_t chunk) {
    const auto [least, most] = range;
    for (std::uint64_t i = chunk * kChunk; i < std::min(count, (chunk + 1) * kChunk); ++i) {
      const double unit = draw_place(options.distribution, seed, i);
      const double value = is_float(type) ? least * (1 - unit) + most * unit
                                          : least + std::floor((most - least + 1) * unit);
      store_bits(
          type, tensor.data, i,
          bits_nearest(type, activate(options.distribution, std::clamp(value, least, most))));
    }
  });
  if (options.distribution == Distribution::Softmax) take_softmax(tensor);
  plant_edges(tensor, options.edges, ~seed);
  return tensor;
}

}  // namespace hostcore::tools
