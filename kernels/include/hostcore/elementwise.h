#pragma once

#include <cstdint>

#include "hostcore/elementwise_tiling.h"
#include "hostcore/half.h"
#include "hostcore/launch.h"

// Add and Ceil in one call, on the caller's own buffers. No byte outside them is touched. The
// output may be one of the inputs, but must not overlap one otherwise.
//
// They run in fast mode, with a tiling that suits this CPU unless a chip or any part of a tiling is
// named. A bad argument or an impossible tiling throws InputError, before anything is written.
namespace hostcore {

// float16, float32, int16 or int32. Integers wrap.
HOSTCORE_API LaunchResult add(DType type, const void* x, const void* y, void* z,
                              std::uint64_t count, const TilingChoice& tiling = {},
                              const RunOptions& options = {});

// float16 or float32.
HOSTCORE_API LaunchResult ceil(DType type, const void* x, void* y, std::uint64_t count,
                               const TilingChoice& tiling = {}, const RunOptions& options = {});

template <class T>
LaunchResult add(const T* x, const T* y, T* z, std::uint64_t count, const TilingChoice& tiling = {},
                 const RunOptions& options = {}) {
  return add(dtype_of<T>, x, y, z, count, tiling, options);
}

template <class T>
LaunchResult ceil(const T* x, T* y, std::uint64_t count, const TilingChoice& tiling = {},
                  const RunOptions& options = {}) {
  return ceil(dtype_of<T>, x, y, count, tiling, options);
}

}  // namespace hostcore
