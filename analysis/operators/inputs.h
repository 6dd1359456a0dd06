#pragma once

#include "operators/operator.h"
#include "tensors/generate.h"

namespace hostcore::tools {

// What to fill an operator's inputs with.
struct InputValues {
  std::uint64_t seed = 0;
  Edges edges = Edges::None;
  // By the input's name. The one under "" serves the inputs that have none of their own.
  std::map<std::string, Range> ranges;
  double float_reach = 10;  // floats with no range lie this far either side of zero
  std::map<std::size_t, Distribution> distributions;  // by position; the others are uniform
};

// One tensor for each of Problem::inputs. With no range given, an integer input that is named like
// a mask holds 0 and 1, and one named like an index is valid along every axis of the first input.
// Throws InputError.
std::vector<Tensor> generate_inputs(const Operator& op, const Problem& problem,
                                    const InputValues& values);

// Whether a tensor's name holds one of these lower-case parts, in any case.
bool is_named_like(std::string name, std::initializer_list<std::string_view> parts);

// Throws InputError, which starts with `what`, unless `name` is "" or one of `names`.
void require_tensor_name(const std::string& what, const std::string& name,
                         const std::vector<std::string>& names);

}  // namespace hostcore::tools
