#pragma once

#include "hostcore/detail/instruction.h"

namespace hostcore::detail {

// The fields of DataCopyParams and DataCopyExtParams, as wide as the kernel gave them.
struct Bursts {
  std::uint32_t count;
  std::uint32_t length;   // blocks; bytes in DataCopyPad
  std::uint32_t src_gap;  // blocks; bytes on DataCopyPad's GM side
  std::uint32_t dst_gap;
};

struct Padding {
  bool use_value = false;
  std::uint8_t left = 0;  // elements
  std::uint8_t right = 0;
  std::uint64_t value = 0;
};

enum class CopyForm : std::uint8_t {
  Counted,  // DataCopy(dst, src, count): `bytes`, rounded down to whole blocks
  Strided,  // DataCopy(dst, src, DataCopyParams)
  Padded    // DataCopyPad
};

// Between GM and a local memory: copy_in_unit or copy_out_unit gives the direction.
struct GmCopy : Instruction {
  Local local;
  Global global;
  std::uint64_t bytes;
  CopyForm form;
  DType type;
  const Bursts* bursts;    // null when Counted
  const Padding* padding;  // null when Counted
};

struct LocalCopy : Instruction {
  Local dst;
  Local src;
  std::uint64_t bytes;
  const Bursts* bursts;  // null for the counted form
};

HOSTCORE_API extern const Unit copy_in_unit;
HOSTCORE_API extern const Unit copy_out_unit;
HOSTCORE_API extern const Unit local_copy_unit;

}  // namespace hostcore::detail
