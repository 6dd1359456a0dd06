#pragma once

#include "hostcore/c_api.h"

// MatMul for C. hostcore/matmul.h has the rules.
#ifdef __cplusplus
extern "C" {
#endif

// Zero leaves a size to the library. So does a null pointer to the whole struct.
typedef struct hostcore_matmul_tiles {
  unsigned l1_m, l1_n, l1_k;
  unsigned l0_m, l0_n, l0_k;
  unsigned stage;
} hostcore_matmul_tiles;

// c (m x n) = a (m x k) times b (k x n), all dense and row-major.
HOSTCORE_API hostcore_status hostcore_matmul(hostcore_dtype type, const void* a, const void* b,
                                             hostcore_dtype output_type, void* c, size_t m,
                                             size_t n, size_t k, const hostcore_matmul_tiles* tiles,
                                             const hostcore_options* options);

#ifdef __cplusplus
}
#endif
