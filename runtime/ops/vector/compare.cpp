#include "hostcore/detail/compare.h"

#include "ops/vector/compare_mask.h"
#include "ops/vector/lane_call.h"
#include "simd/bit_loops.h"

namespace hostcore {
namespace {

using detail::CompareLanes;
using detail::Relation;

constexpr TypeSet kComparable = kFloats | type_set(DType::Int32);
const Op kCompare({.name = "Compare", .types = kComparable, .cost = Cost::Two});
const Op kCompareScalar({.name = "CompareScalar", .types = kComparable});
// They always run, since the register may hold an address.
const Op kGetCmpMask({.name = "GetCmpMask", .always_runs = true});
const Op kSetCmpMask({.name = "SetCmpMask",
                      .types = Types().without(arch_set(Arch::Ascend310B, Arch::Ascend910A)),
                      .always_runs = true});

void check_arguments(const Call& call, const CompareLanes& in) {
  constexpr const char* kModes[] = {"LT", "GT", "EQ", "LE", "GE", "NE"};
  if (in.relation > Relation::NotEqual) call.refuse("CMPMODE is not one of the six");
  if (call.core().chip().arch == Arch::Ascend950) return;
  if (in.type == DType::Int32 && in.relation != Relation::Equal)
    call.refuse_type(message("{} for int32 with CMPMODE::{}", call.api(),
                             kModes[static_cast<int>(in.relation)]));
  if (call.is_checked() && in.repeats == nullptr && in.count % call.lanes() != 0) {
    call.complain(
        FaultId::ParameterRange, Severity::Warning, "count",
        {message("{}'s count is {}, which is not a multiple of 256 bytes", call.api(), in.count),
         message("the NPU is likely to leave out the last {} bits", in.count % call.lanes()),
         message("round the count up to {}", round_up(in.count, call.lanes()))});
  }
}

// Into a tensor, the device compares every lane of a repeat whatever the mask. Into the register,
// it compares one repeat.
Schedule lanes_compared(LaneCall& call, const CompareLanes& in) {
  Schedule& active = call.active;
  if (in.dst == nullptr) {
    active.last_mask = active.mask_of(0);
    active.repeats = std::min<std::uint64_t>(active.repeats, 1);
  } else if (in.repeats != nullptr && !call.core().registers.counter_mode) {
    return Schedule::of_count(
        std::uint64_t{active.lanes} * static_cast<std::uint8_t>(in.repeats->times), active.lanes);
  }
  return active;
}

// Lanes outside the mask may lie past their buffer without a fault, and then read as zero.
const Operand& add_source(LaneCall& call, const Operand* dst, const Schedule& compared,
                          Local tensor, Strides Repeats::*strides, const char* role) {
  const Walk walk = call.walk(strides, bits_of(call.type()));
  Operand& source = call.lanes(Use::Read, tensor, walk, role);
  if (dst != nullptr && dst->meets(source)) check_overlap_of_bits(call, *dst, source, call.active);
  if (compared.mask == call.active.mask) return source;
  const std::uint32_t room = tensor.buffer->bytes - std::min(tensor.buffer->bytes, tensor.offset);
  source.bytes = std::max(source.bytes, std::min<std::uint64_t>(walk.reach(compared), room));
  return source;
}

void compare(const CompareLanes& in) {
  const bool has_scalar = in.src1 == nullptr;
  LaneCall call(has_scalar ? kCompareScalar : kCompare, in.type, in);
  if (call.is_ignored()) return;
  check_arguments(call, in);
  const Schedule compared = lanes_compared(call, in);
  if (compared.repeats == 0) return;
  const std::uint64_t bits_written =
      (compared.repeats - 1) * compared.lanes + lane_span(compared.last_mask);
  const Operand* dst =
      in.dst != nullptr ? &call.writes(*in.dst, divide_up(bits_written, 8), "dst") : nullptr;
  const Operand& src0 = add_source(call, dst, compared, in.src0, &Repeats::src0, "src0");
  const Operand& src1 =
      has_scalar ? src0 : add_source(call, dst, compared, *in.src1, &Repeats::src1, "src1");

  const auto work = [&] {
    const auto loop = HOSTCORE_FOR_ISA(call.core().isa(), compare_lanes);
    alignas(64) std::uint8_t staged[2][kRepeatBytes];
    if (has_scalar) fill_repeat(staged[1], in.scalar, bits_of(in.type));
    std::uint64_t repeat = 0;
    if (dst != nullptr && is_contiguous(src0) && is_contiguous(src1) && !dst->meets(src0) &&
        !dst->meets(src1)) {
      repeat = std::min(full_repeats(compared), std::min(src0.bytes, src1.bytes) / kRepeatBytes);
      loop(dst->data, {src0.data}, {has_scalar ? staged[1] : src1.data, !has_scalar}, repeat,
           in.type, in.relation);
    }
    for (; repeat < compared.repeats; ++repeat) {
      const LaneMask mask = compared.mask_of(repeat);
      for (int i = 0; i < (has_scalar ? 1 : 2); ++i) {
        std::memset(staged[i], 0, kRepeatBytes);
        gather_repeat(staged[i], i == 0 ? src0 : src1, repeat, lane_span(mask));
      }
      LaneMask bits = 0;
      loop(reinterpret_cast<std::uint8_t*>(&bits), {staged[0]}, {staged[1]}, 1, in.type,
           in.relation);
      bits &= mask;
      if (dst != nullptr) {
        std::memcpy(dst->data + repeat * compared.lanes / 8, &bits, divide_up(lane_span(mask), 8));
      } else {
        compare_mask_of(call.core()) = (compare_mask_of(call.core()) & ~mask) | bits;
      }
    }
  };
  // A byte of the result follows the first of its eight lanes, since the others may be padding.
  call.run(compared.repeats, work, [&](Tracer& tracer) {
    if (dst != nullptr && in.repeats != nullptr) tracer.write(Flow::Lanes, dst->all(), {});
    call.for_each_piece([&](std::uint64_t repeat, std::uint32_t first, std::uint32_t lanes) {
      tracer.touch(extent_of(src0, repeat, first, lanes));
      tracer.touch(extent_of(src1, repeat, first, lanes));
      if (dst == nullptr) return;
      for (auto lane = static_cast<std::uint32_t>(round_up(first, 8)); lane < first + lanes;
           lane += 8) {
        tracer.write(Flow::Mix, dst->part((repeat * compared.lanes + lane) / 8, 1),
                     {extent_of(src0, repeat, lane, 1), extent_of(src1, repeat, lane, 1)});
      }
    });
  });
}

// A cube core does this too, since a Select that follows looks for its operand in the register.
void move_compare_mask(const detail::MoveCompareMask& in) {
  Call call(in.to_register ? kSetCmpMask : kGetCmpMask, DType::UInt16, in);
  LaneMask& bits = compare_mask_of(call.core());
  const Operand& tensor =
      call.operand(in.to_register ? Use::Read : Use::Overwrite, in.tensor, sizeof(bits),
                   in.to_register ? "src" : "dst", {.alignment = sizeof(bits)});
  call.run(
      1,
      [&] {
        in.to_register ? std::memcpy(&bits, tensor.data, sizeof(bits))
                       : std::memcpy(tensor.data, &bits, sizeof(bits));
      },
      [&](Tracer& tracer) {
        in.to_register ? tracer.touch(tensor.all()) : tracer.write(Flow::Lanes, tensor.all(), {});
      });
}

}  // namespace

const Unit detail::compare_unit{entry<compare>};
const Unit detail::compare_mask_unit{entry<move_compare_mask>};

}  // namespace hostcore
