#pragma once

#include "operator/call.h"

// What the generator of aclnn entry points and the code that they call must agree on.
namespace hostcore::project {

enum class Handle : std::uint8_t {
  Tensor,
  TensorList,
  Scalar,
  ScalarList,
  IntArray,
  FloatArray,
  BoolArray
};

// How an input or an output is passed.
inline Handle handle_of(const Parameter& parameter) {
  if (parameter.scalar == Parameter::Scalar::One) return Handle::Scalar;
  if (parameter.scalar == Parameter::Scalar::List) return Handle::ScalarList;
  if (parameter.presence == Presence::Dynamic) return Handle::TensorList;
  if (parameter.is_value_dependent && !parameter.types.empty()) {
    if (parameter.types[0] == ge::DT_INT64) return Handle::IntArray;
    if (parameter.types[0] == ge::DT_FLOAT) return Handle::FloatArray;
    if (parameter.types[0] == ge::DT_BOOL) return Handle::BoolArray;
  }
  return Handle::Tensor;
}

// A JSON file beside an operator's libraries, with its own "version" and the "chip" they are for.
inline constexpr char kBuildRecord[] = "build.json";

// Without a key, the library serves every key.
inline std::string kernel_file_name(const Combination& combination,
                                    std::optional<std::uint64_t> key) {
  return "kernel-" + combination.code() + (key ? "-key" + std::to_string(*key) : "") + ".so";
}

}  // namespace hostcore::project
