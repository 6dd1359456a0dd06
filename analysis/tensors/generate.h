#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "tensors/tensor.h"

namespace hostcore::tools {

enum class Edges : std::uint8_t {
  None,
  Finite,  // ±0, ±1, rounding ties, subnormals, and the type's least and greatest values
  All,     // also ±inf and NaN
};

// How values lie in their range. Those from Relu on are that function of uniform values.
enum class Distribution : std::uint8_t {
  Uniform,
  Normal,
  Beta,
  Laplace,
  Triangular,
  Relu,
  Sigmoid,
  Softmax,
  Tanh
};

using Range = std::pair<double, double>;  // the least and the greatest value

struct GenerateOptions {
  std::uint64_t seed = 0;
  Edges edges = Edges::All;
  // The ordinary values are drawn from this, within what the type holds. By default floats lie
  // in [-10, 10] and integers in [-100, 100].
  std::optional<Range> range;
  Distribution distribution = Distribution::Uniform;
};

// "none", "finite" or "all". Throws InputError.
Edges parse_edges(std::string_view name);
// The enumerator's name, in any case. Throws InputError.
Distribution parse_distribution(const std::string& name);

// The same bytes on every machine for the same arguments. `stream` tells apart the inputs of one
// seed. Edge values take up to half of the elements: some at the start, some at the very end, where
// tails go wrong, and one in every 256 between. Throws InputError.
Tensor generate_tensor(const TensorSpec& spec, const GenerateOptions& options = {},
                       std::uint64_t stream = 0);

}  // namespace hostcore::tools
