#pragma once

#include "ops/call.h"

// The device's rules for high-level calls. Breaking one mostly spoils the device's result without
// stopping it, so these complain only under check.
namespace hostcore {

// A rule that the manual states is an error. One that is inferred is a warning.
inline constexpr Severity kDocumented = Severity::Error;
inline constexpr Severity kUnconfirmed = Severity::Warning;

// Reports "<api>'s <what>" as `parameter-range`.
void break_rule(Call& call, Severity severity, const char* rule, const std::string& what);

// Complains unless `elements` of the type fill whole 32-byte blocks. `length` names them.
void expect_whole_blocks(Call& call, Severity severity, const char* length, std::uint64_t elements,
                         DType type);

// For a call that was promised isBasicBlock.
void expect_basic_block(Call& call, Severity severity, std::uint32_t rows, std::uint64_t columns);

// The least scratch that the call's host function allows, and whether the device is known to use
// some. If it is, having none stops the kernel in every mode, as it does on the device.
struct ScratchNeed {
  std::uint64_t bytes;
  bool is_certain;
  std::uint64_t spoilt_bytes = kRepeatBytes;  // that are surely used, if there are so many
};
// Null `given` takes the UB that InitBuffer left. Call it after the operands.
void take_scratch(Call& call, const Local* given, ScratchNeed need);

// For calls that work on a row of floats at a time, and for those that may need nothing.
inline ScratchNeed row_of_floats(std::uint32_t columns) { return {columns * sizeof(float), true}; }
inline constexpr ScratchNeed kPerhapsSome{kBlockBytes, false};

}  // namespace hostcore
