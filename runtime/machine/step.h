#pragma once

#include <array>
#include <compare>
#include <cstdint>

#include "machine/window.h"
#include "simd/fused/formula.h"

namespace hostcore {

// An element-wise instruction that has passed its checks, but for what may differ each time that it
// is issued: its scalar, and where in GM its views are. It has lanes of whole bytes, and each of
// its sources coincides with its dst or shares no byte with it.
struct DeferredCall {
  // Bits of `forms`, shifted left by the source's number.
  static constexpr std::uint8_t kInGm = 1;
  static constexpr std::uint8_t kOneBlock = 4;  // each row repeats its first block

  auto operator<=>(const DeferredCall&) const = default;

  const simd::LaneLoop* loop;
  std::array<std::uintptr_t, 3> starts;  // of dst, src0 and src1, from the start of UB
  std::uint32_t lanes;                   // in each row
  std::uint32_t line;                    // in the kernel's source
  // Several rows need a loop that fuses and whole columns of lanes. Those of dst lie apart, or else
  // are all the same row, which they update in turn.
  std::array<std::uint16_t, 3> pitches{};  // in blocks
  std::uint8_t rows = 1;
  std::uint8_t forms = 0;
};

// Some or all of the lanes of one issue of a DeferredCall. Its operands are src0, src1 and the old
// dst, whose window is that of the result.
struct Step {
  static constexpr std::size_t kDst = 2;
  static constexpr std::int16_t kNoMaker = -1;

  static Step of(const DeferredCall& call);
  auto operator<=>(const Step&) const = default;

  const simd::LaneLoop& loop() const { return *call->loop; }
  const Window& dst() const { return windows[kDst]; }
  std::uint32_t lane_bytes(std::size_t operand) const {
    return (operand == kDst ? loop().dst_bits : loop().src_bits) / 8;
  }
  std::uint32_t row_lanes() const { return dst().length / lane_bytes(kDst); }
  std::uint32_t lanes() const { return row_lanes() * dst().rows; }

  bool is_cast() const { return loop().key.op() <= detail::LaneOp::CastOdd; }
  bool is_running_total() const { return !dst().is_dense() && dst().pitch == 0; }
  bool reads(std::size_t operand) const {
    return operand == kDst ? loop().reads_dst : operand < loop().sources;
  }
  bool has_form(std::size_t operand, std::uint8_t form) const {
    return operand != kDst && (call->forms >> operand & form) != 0;
  }
  bool is_in_gm(std::size_t operand) const { return has_form(operand, DeferredCall::kInGm); }
  bool is_one_block(std::size_t operand) const {
    return has_form(operand, DeferredCall::kOneBlock);
  }
  // Whether it takes the operand from UB as that is now.
  bool reads_ub(std::size_t operand) const {
    return reads(operand) && !is_in_gm(operand) && makers[operand] == kNoMaker;
  }

  // So many rows and lanes, from this row and lane.
  Step part(std::uint32_t row, std::uint32_t lane, std::uint32_t rows, std::uint32_t lanes) const;
  // The lanes at which the operand has these bytes. If both have rows, they have one pitch.
  Step part(std::size_t operand, const Window& bytes) const;

  const DeferredCall* call;
  std::uint32_t issue = 0;  // tells apart the issues of the call that are kept at one time
  std::array<Window, 3> windows;
  // For each operand, the earlier step that gives it in place of the memory, if any.
  std::array<std::int16_t, 3> makers{kNoMaker, kNoMaker, kNoMaker};
  bool is_fused = false;
  std::uint32_t computed = 0;  // how many of its lanes have run
};

}  // namespace hostcore
