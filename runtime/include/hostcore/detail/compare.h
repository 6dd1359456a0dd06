#pragma once

#include "hostcore/detail/instruction.h"
#include "hostcore/detail/vector_shape.h"

// Instructions with one bit for each lane: lane i is bit i % 8 of byte i / 8.
namespace hostcore::detail {

// In the order of Ascend C's CMPMODE.
enum class Relation : std::uint8_t { Less, Greater, Equal, LessOrEqual, GreaterOrEqual, NotEqual };

struct CompareLanes : Instruction {
  const Local* dst;  // null for the CMPMASK register
  Local src0;
  const Local* src1;  // null for the scalar
  std::uint64_t scalar;
  DType type;
  Relation relation;
  std::uint32_t count;
  const Repeats* repeats;  // null for the count form
};

struct SelectLanes : Instruction {
  Local dst;
  const Local* bits;  // null for the CMPMASK register
  Local src0;
  const Local* src1;  // null for the scalar
  std::uint64_t scalar;
  DType type;
  bool reuses_bits;  // every repeat takes the first one's
  std::uint32_t count;
  const Repeats* repeats;  // null for the count form
};

// Moves the CMPMASK register's 16 bytes.
struct MoveCompareMask : Instruction {
  Local tensor;
  bool to_register;
};

HOSTCORE_API extern const Unit compare_unit;
HOSTCORE_API extern const Unit select_unit;
HOSTCORE_API extern const Unit compare_mask_unit;

// For the forms of Select that find an operand in CMPMASK: its low word, and the place in UB whose
// address that is.
HOSTCORE_API std::uint64_t compare_mask_word(Site site);
HOSTCORE_API Local place_in_compare_mask(Site site);

}  // namespace hostcore::detail
