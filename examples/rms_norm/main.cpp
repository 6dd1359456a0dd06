#include "rms_norm/verify_rms_norm.h"

template <class T>
bool verify(uint32_t rows, uint32_t columns) {
  return examples::verify_rms_norm<T>(examples::rms_norm_kernel<T>, rows, columns);
}

int main() {
  const bool right = verify<float>(100, 4096) && verify<float>(1000, 77) &&
                     verify<half>(100, 4096) && verify<half>(1000, 77) && verify<half>(1, 1);
  return right ? 0 : 1;
}
