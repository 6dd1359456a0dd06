#pragma once

#include <cstdint>

namespace hostcore::detail {

inline constexpr std::uint32_t kRegisterBytes = 256;

// The loops that work on one whole register, compiled for each instruction set.
struct RegisterLoops {
  // Between dense narrow elements and wide lanes that each hold one, `shift` bits up.
  using Resize = void (*)(std::uint8_t* to, const std::uint8_t* from, std::uint32_t shift);

  // The place of a pair of widths in the arrays below, or -1.
  static constexpr int index_of(std::uint32_t narrow_bytes, std::uint32_t wide_bytes) {
    if (wide_bytes == 2 * narrow_bytes) return __builtin_ctz(narrow_bytes);
    return narrow_bytes == 1 && wide_bytes == 4 ? 3 : -1;
  }

  void (*copy)(std::uint8_t* to, const std::uint8_t* from);
  Resize spread[4];  // the other bits of a lane become 0
  Resize pack[4];
  // The commonest calls, which give what the loops of the LocalTensor calls do.
  Resize floats_of_halves;
  Resize halves_of_floats;  // to nearest even
  void (*on_floats[3])(std::uint8_t* to, const std::uint8_t* a, const std::uint8_t* b);  // + - *
};

}  // namespace hostcore::detail
