#pragma once

#include <cstddef>
#include <cstdint>

#include "hostcore/dtype.h"

// Add and Ceil as anyone would write them with xsimd and TBB. With `stream`, stores bypass the
// cache, which is the limit for large arrays. Pointers are 64-byte aligned, the count is a multiple
// of 64, and the type is float16 or float32.
extern "C" {
__attribute__((visibility("default"))) void plain_add(hostcore::DType type, const void* x,
                                                      const void* y, void* z, std::size_t count,
                                                      bool stream);
__attribute__((visibility("default"))) void plain_ceil(hostcore::DType type, const void* x, void* y,
                                                       std::size_t count, bool stream);
__attribute__((visibility("default"))) void plain_read(const void* x, std::size_t bytes);
}
