#pragma once

#include <cstddef>

#include "hostcore/detail/lanewise.h"
#include "hostcore/detail/registers.h"

// A register holds so little that checking a call takes longer than its work. So when nobody
// observes the core and every lane is active, the commonest instructions go from the kernel's code
// straight to their loop. The types are constants there, and the compiler drops the tests on them.
//
// Each function here is the instruction of registers.h that it falls back to. It passes on copies
// of its operands, so that only that branch has to lay them out in memory.
#define HOSTCORE_INLINE [[gnu::always_inline]] inline

namespace hostcore::detail {

struct RegisterShortcuts {
  // A pointer to the first member of a simd::LaneLoop.
  using Loop = void (*const*)(std::uint8_t* dst, const std::uint8_t* a, const std::uint8_t* b,
                              std::size_t count, std::uint64_t scalar, bool stream);

  // By LaneKey. Each is null while no call of its kind may take a shortcut.
  const Loop* arithmetic = nullptr;
  const Loop* casts = nullptr;
  const Loop* narrowing_casts = nullptr;
  const RegisterLoops* loops = nullptr;
  std::uintptr_t ub = 0;
  std::uintptr_t ub_blocks = 0;  // at which a whole register can start
};

// The running core's.
[[gnu::tls_model("initial-exec")]] HOSTCORE_API extern constinit thread_local RegisterShortcuts
    register_shortcuts;

// For the operation on floats of the same name, or LaneOp::Count.
constexpr LaneOp lane_op_of(RegisterOp op, bool with_scalar) {
  switch (op) {
    case RegisterOp::Add:
      return with_scalar ? LaneOp::Adds : LaneOp::Add;
    case RegisterOp::Sub:
      return with_scalar ? LaneOp::Count : LaneOp::Sub;
    case RegisterOp::Mul:
      return with_scalar ? LaneOp::Muls : LaneOp::Mul;
    case RegisterOp::Max:
      return with_scalar ? LaneOp::Maxs : LaneOp::Max;
    case RegisterOp::Min:
      return with_scalar ? LaneOp::Mins : LaneOp::Min;
    case RegisterOp::MulAddDst:
      return with_scalar ? LaneOp::Axpy : LaneOp::MulAddDst;
    case RegisterOp::MulDstAdd:
      return with_scalar ? LaneOp::Count : LaneOp::FusedMulAdd;
    case RegisterOp::LeakyRelu:
      return with_scalar ? LaneOp::LeakyRelu : LaneOp::Count;
    case RegisterOp::Abs:
      return LaneOp::Abs;
    case RegisterOp::Relu:
      return LaneOp::Relu;
    case RegisterOp::Floor:
      return LaneOp::Floor;
    case RegisterOp::Ceil:
      return LaneOp::Ceil;
    default:
      return LaneOp::Count;
  }
}

namespace quickly {

// Member by member, here and below: g++ keeps a struct in memory once two members are read at once.
HOSTCORE_INLINE RegisterRef copy_of(const RegisterRef& ref) {
  RegisterRef copy(ref.type, Site::here(ref.site.file, ref.site.line));
  copy.header = ref.header;
  copy.lane_bytes = ref.lane_bytes;
  copy.parts = ref.parts;
  copy.is_complex = ref.is_complex;
  return copy;
}

// Opaque for a pair of registers, which takes no shortcut.
HOSTCORE_INLINE DType type_of(const RegisterRef& ref) {
  return ref.parts == 1 ? ref.type : DType::Opaque;
}

// False if there is no shortcut.
HOSTCORE_INLINE bool run(LaneOp op, const RegisterRef& dst, const RegisterRef& a,
                         const RegisterRef& b, std::uint64_t scalar, const ByteMask& mask) {
  const RegisterShortcuts::Loop* loops = register_shortcuts.arithmetic;
  if (op == LaneOp::Count || !is_float(type_of(dst)) || type_of(a) != dst.type ||
      type_of(b) != dst.type || loops == nullptr || !has_every_lane(mask, dst.lane_bytes)) {
    return false;
  }
  if (dst.type == DType::Float32 && op >= LaneOp::Add && op <= LaneOp::Mul) {
    const int which = static_cast<int>(op) - static_cast<int>(LaneOp::Add);
    register_shortcuts.loops->on_floats[which](data_of(dst), data_of(a), data_of(b));
    return true;
  }
  const RegisterShortcuts::Loop loop = loops[LaneKey(op, dst.type, dst.type).index];
  if (loop == nullptr) return false;
  (*loop)(data_of(dst), data_of(a), data_of(b), kRegisterBytes / dst.lane_bytes, scalar, false);
  return true;
}

HOSTCORE_INLINE void compute(RegisterOp op, const RegisterRef& dst, const RegisterRef& a,
                             const RegisterRef& b, const ByteMask& mask, LaneRules rules) {
  if (!run(lane_op_of(op, false), dst, a, b, 0, mask)) [[unlikely]]
    detail::compute(op, copy_of(dst), copy_of(a), copy_of(b), mask, rules);
}

HOSTCORE_INLINE void compute(RegisterOp op, const RegisterRef& dst, const RegisterRef& a,
                             RegisterScalar b, const ByteMask& mask, LaneRules rules) {
  if (b.type != dst.type || !run(lane_op_of(op, true), dst, a, a, b.bits, mask)) [[unlikely]]
    detail::compute(op, copy_of(dst), copy_of(a), b, mask, rules);
}

// Whether a register's worth of UB starts at this address, on a block boundary.
HOSTCORE_INLINE bool is_in_ub(const std::uint8_t* address) {
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - register_shortcuts.ub;
  return (offset >> 5 | offset << 59) < register_shortcuts.ub_blocks;
}

template <Distribution how>
HOSTCORE_INLINE void load_register(const RegisterRef& dst, const std::uint8_t* from) {
  if (dst.parts == 1 && is_in_ub(from)) [[likely]] {
    const RegisterLoops& loops = *register_shortcuts.loops;
    if constexpr (how.kind == Distribution::Kind::Plain) return loops.copy(data_of(dst), from);
    if constexpr (how.kind == Distribution::Kind::Packed) {
      const int widths = RegisterLoops::index_of(how.element_bytes, how.element_bytes * how.ratio);
      return loops.spread[widths](data_of(dst), from, 0);
    }
  }
  detail::load_register(copy_of(dst), nullptr, from, how);
}

template <Distribution how>
HOSTCORE_INLINE void store_register(std::uint8_t* to, const RegisterRef& src,
                                    const ByteMask& mask) {
  const std::uint32_t step =
      how.element_bytes != 0 ? how.element_bytes * how.ratio : src.lane_bytes;
  if (src.parts == 1 && is_in_ub(to) && has_every_lane(mask, step)) [[likely]] {
    const RegisterLoops& loops = *register_shortcuts.loops;
    if constexpr (how.kind == Distribution::Kind::Plain) return loops.copy(to, data_of(src));
    if constexpr (how.kind == Distribution::Kind::Packed)
      return loops.pack[RegisterLoops::index_of(how.element_bytes, step)](to, data_of(src), 0);
  }
  detail::store_register(to, copy_of(src), nullptr, mask, how);
}

// The loops of the LocalTensor Cast saturate integers, and let floats overflow.
template <RegisterCast how>
HOSTCORE_INLINE RegisterShortcuts::Loop cast_loop(const RegisterRef& dst, const RegisterRef& src) {
  const bool narrows = dst.lane_bytes < src.lane_bytes;
  const auto* loops = narrows ? register_shortcuts.narrowing_casts : register_shortcuts.casts;
  const bool clamps = how.overflow == RegisterCast::Overflow::Saturates && is_float(dst.type) &&
                      dst.type != DType::Float32;
  const bool is_scaled = type_of(dst) == DType::Float16 && type_of(src) == DType::Int32;
  if (dst.parts != 1 || src.parts != 1 || bits_of(dst.type) == 4 || bits_of(src.type) == 4 ||
      how.merges || clamps || is_scaled || loops == nullptr) {
    return nullptr;
  }
  const bool is_nearest = how.is_to_nearest();
  if (!is_nearest && how.rounding > static_cast<int>(LaneOp::CastOdd)) return nullptr;
  const auto mode = is_nearest ? LaneOp::CastRint : static_cast<LaneOp>(how.rounding);
  const RegisterShortcuts::Loop loop = loops[LaneKey(mode, dst.type, src.type).index];
  return loop != nullptr || !is_nearest
             ? loop
             : loops[LaneKey(LaneOp::CastNone, dst.type, src.type).index];
}

template <RegisterCast how>
HOSTCORE_INLINE void cast_register(const RegisterRef& dst, const RegisterRef& src,
                                   const ByteMask& mask) {
  const bool narrows = dst.lane_bytes < src.lane_bytes;
  const std::uint32_t narrow = narrows ? dst.lane_bytes : src.lane_bytes;
  const std::uint32_t wide = narrows ? src.lane_bytes : dst.lane_bytes;
  const std::uint32_t shift = how.position > 0 ? 8 * narrow * how.position : 0;
  const int widths = RegisterLoops::index_of(narrow, wide);
  const RegisterShortcuts::Loop loop = cast_loop<how>(dst, src);
  if (loop == nullptr || (narrow != wide && (widths < 0 || shift >= 8 * wide)) ||
      !has_every_lane(mask, wide)) [[unlikely]] {
    return detail::cast_register(copy_of(dst), copy_of(src), mask, how);
  }
  const RegisterLoops& loops = *register_shortcuts.loops;
  if (type_of(dst) == DType::Float32 && type_of(src) == DType::Float16)
    return loops.floats_of_halves(data_of(dst), data_of(src), shift);
  if (type_of(dst) == DType::Float16 && type_of(src) == DType::Float32 && how.is_to_nearest())
    return loops.halves_of_floats(data_of(dst), data_of(src), shift);
  const std::size_t count = kRegisterBytes / wide;
  if (narrow == wide) return (*loop)(data_of(dst), data_of(src), data_of(src), count, 0, false);
  alignas(32) std::uint8_t dense[kRegisterBytes / 2];
  if (narrows) {
    (*loop)(dense, data_of(src), data_of(src), count, 0, false);
    loops.spread[widths](data_of(dst), dense, shift);
  } else {
    loops.pack[widths](dense, data_of(src), shift);
    (*loop)(data_of(dst), dense, dense, count, 0, false);
  }
}

}  // namespace quickly
}  // namespace hostcore::detail
