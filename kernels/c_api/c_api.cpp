#include <utility>

#include "c_api/c_call.h"
#include "hostcore/elementwise.h"
#include "hostcore/input_error.h"

namespace hostcore::kernels {
namespace {

thread_local std::string last_error;

}  // namespace

DType from_c(hostcore_dtype type) {
  static_assert(HOSTCORE_BFLOAT16 == static_cast<int>(DType::BFloat16) &&
                HOSTCORE_INT32 == static_cast<int>(DType::Int32));
  if (static_cast<unsigned>(type) >= static_cast<unsigned>(DType::Opaque))
    throw InputError(std::to_string(type) + " is not a hostcore_dtype");
  return static_cast<DType>(type);
}

TilingChoice tiling_from_c(const hostcore_options* options) {
  if (options == nullptr) return {};
  return {
      .chip = options->chip != nullptr ? &find_chip(options->chip) : nullptr,
      .cores = unless_zero(options->cores),
      .ub_bytes = unless_zero(options->ub_bytes),
      .tile_elements = unless_zero(options->tile_elements),
      .buffers = unless_zero(options->buffers),
      .tail = options->tail != nullptr ? std::optional(parse_tail(options->tail)) : std::nullopt};
}

RunOptions run_options_from_c(const hostcore_options* options) {
  if (options == nullptr) return {};
  return {
      .mode = options->mode != nullptr ? std::optional(parse_mode(options->mode)) : std::nullopt,
      .threads = options->threads};
}

hostcore_status fail_c_call(hostcore_status status, std::string text) {
  last_error = std::move(text);
  return status;
}

}  // namespace hostcore::kernels

using namespace hostcore::kernels;

hostcore_status hostcore_add(hostcore_dtype type, const void* x, const void* y, void* z,
                             size_t count, const hostcore_options* options) {
  return c_call([&] {
    return hostcore::add(from_c(type), x, y, z, count, tiling_from_c(options),
                         run_options_from_c(options));
  });
}

hostcore_status hostcore_ceil(hostcore_dtype type, const void* x, void* y, size_t count,
                              const hostcore_options* options) {
  return c_call([&] {
    return hostcore::ceil(from_c(type), x, y, count, tiling_from_c(options),
                          run_options_from_c(options));
  });
}

const char* hostcore_last_error() { return last_error.c_str(); }
