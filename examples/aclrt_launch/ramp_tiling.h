#pragma once

#include <cstdint>

struct RampTiling {
  uint32_t blockLength;
  int32_t step;
};
