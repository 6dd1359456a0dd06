#pragma once

#include <stddef.h>

#include "hostcore/export.h"

// Add and Ceil for C, and for any language that can call it. hostcore/elementwise.h has the rules.
#ifdef __cplusplus
extern "C" {
#endif

typedef enum hostcore_status {
  HOSTCORE_OK = 0,
  HOSTCORE_KERNEL_FAULT = 1,
  HOSTCORE_BAD_INPUT = 2,
} hostcore_status;

typedef enum hostcore_dtype {
  HOSTCORE_FLOAT16 = 0,
  HOSTCORE_FLOAT32 = 1,
  HOSTCORE_BFLOAT16 = 2,
  HOSTCORE_INT8 = 5,
  HOSTCORE_INT16 = 6,
  HOSTCORE_INT32 = 7,
} hostcore_dtype;

// Zero, or null, leaves a setting to the library. So does a null pointer to the whole struct.
typedef struct hostcore_options {
  const char* chip;
  const char* mode;  // "exact", "fast" or "check"
  const char* tail;  // "exact", "padded" or "step-back"
  unsigned threads;
  unsigned cores;
  unsigned ub_bytes;
  unsigned tile_elements;
  unsigned buffers;
} hostcore_options;

HOSTCORE_API hostcore_status hostcore_add(hostcore_dtype type, const void* x, const void* y,
                                          void* z, size_t count, const hostcore_options* options);
HOSTCORE_API hostcore_status hostcore_ceil(hostcore_dtype type, const void* x, void* y,
                                           size_t count, const hostcore_options* options);

// Why this thread's last call failed. It lasts until the next failure.
HOSTCORE_API const char* hostcore_last_error(void);

#ifdef __cplusplus
}
#endif
