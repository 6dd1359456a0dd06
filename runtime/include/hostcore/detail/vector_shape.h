#pragma once

#include <cstdint>

namespace hostcore::detail {

// Start to start, in 32-byte blocks.
struct Strides {
  std::uint32_t block = 1;
  std::uint32_t repeat = 8;
};

// The mask argument of a repeat form. It converts from both of Ascend C's spellings, so one
// function serves for both overloads.
struct Mask {
  enum class Form : std::uint8_t {
    Lanes,    // the first `low` lanes of each repeat; in counter mode, the total count
    Bits,     // lanes 0 to 63 in `low`, 64 to 127 in `high`
    Register  // whatever SetVectorMask left: isSetMask is false
  };

  template <class Count>
  requires requires(Count count) { count % 2; }
  constexpr Mask(Count lanes) : low(static_cast<std::uint64_t>(lanes)) {}
  constexpr Mask(const std::uint64_t* bits) : low(bits[0]), words(bits), form(Form::Bits) {}

  // Word 1 is read only for 16-bit lanes, since kernels pass one-word arrays for wider ones.
  constexpr std::uint64_t high() const { return words[1]; }
  constexpr Mask or_register(bool is_set_mask) const {
    Mask mask = *this;
    if (!is_set_mask) mask.form = Form::Register;
    return mask;
  }

  std::uint64_t low;
  const std::uint64_t* words = nullptr;
  Form form = Form::Lanes;
};

// How the repeat form of an instruction walks its operands.
struct Repeats {
  // Within a repeat, and from one repeat to the next.
  constexpr bool has_no_gaps() const {
    return dst.block == 1 && src0.block == 1 && src1.block == 1;
  }
  constexpr bool runs_on() const { return dst.repeat == 8 && src0.repeat == 8 && src1.repeat == 8; }

  Mask mask;
  std::int64_t times;  // as the kernel gave it; the device keeps 8 bits
  Strides dst;
  Strides src0;
  Strides src1;
};

}  // namespace hostcore::detail
