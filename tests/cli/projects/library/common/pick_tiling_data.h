#pragma once

#include <cstdint>

struct Span {
  int16_t first = 0, last = 0;
};

struct PickTilingData {
  uint8_t cores;
  Span spans[2];
  int64_t count;
  float weights[2];
};
