#include "hostcore/detail/compare.h"

#include "ops/vector/compare_mask.h"
#include "ops/vector/vector_form.h"
#include "simd/bit_loops.h"

namespace hostcore {
namespace {

using detail::CompareLanes;
using detail::MoveCompareMask;
using detail::Relation;

const char* api_of(const CompareLanes& in) {
  return in.src1 != nullptr ? "Compare" : "CompareScalar";
}

void check_type(const Core& core, const CompareLanes& in) {
  constexpr const char* kModes[] = {"LT", "GT", "EQ", "LE", "GE", "NE"};
  if (in.relation > Relation::NotEqual)
    raise(FaultId::ParameterRange, in.site,
          message("{}'s CMPMODE is not one of the six", api_of(in)));
  if (in.type == DType::Float16 || in.type == DType::Float32) return;
  if (in.type == DType::Int32 &&
      (in.relation == Relation::Equal || core.chip().arch == Arch::Ascend950)) {
    return;
  }
  refuse_type(core,
              message("{} for {} with CMPMODE::{}", api_of(in), name_of(in.type),
                      kModes[static_cast<int>(in.relation)]),
              in.site);
}

// Into a tensor, the device compares every lane of a repeat whatever the mask. Lanes outside the
// mask may lie past their buffer without a fault, and then read as zero.
struct Layout {
  Layout(const Core& core, const CompareLanes& in)
      : form(core, in.repeats, in.count, bits_of(in.type) == 16 ? 16 : 32), compared(form) {
    Schedule& all = compared.schedule;
    if (in.dst == nullptr) {
      form.schedule.last_mask = form.schedule.mask_of(0);
      form.schedule.repeats = std::min<std::uint64_t>(form.schedule.repeats, 1);
      all = form.schedule;
    } else if (in.repeats != nullptr && !core.registers.counter_mode) {
      all = Schedule::of_count(
          std::uint64_t{all.lanes} * static_cast<std::uint8_t>(in.repeats->times), all.lanes);
    }
    const Local second = in.src1 != nullptr ? *in.src1 : in.src0;
    src[0] = form.place(in.src0, &Repeats::src0);
    src[1] = form.place(second, in.src1 != nullptr ? &Repeats::src1 : &Repeats::src0);
    if (all.repeats != 0)
      dst_bytes = divide_up((all.repeats - 1) * all.lanes + lane_span(all.last_mask), 8);
  }

  std::uint64_t readable(const Placed& source) const {
    const std::uint32_t bytes = source.place.buffer->bytes;
    return std::max(source.reach,
                    std::min<std::uint64_t>(source.walk.reach(compared.schedule),
                                            bytes - std::min(bytes, source.place.offset)));
  }

  VectorForm form;      // as masked
  VectorForm compared;  // as executed
  Placed src[2];
  std::uint64_t dst_bytes = 0;
};

void execute_compare(Core& core, const Instruction& instruction) {
  const auto& in = static_cast<const CompareLanes&>(instruction);
  check_type(core, in);
  const char* api = api_of(in);
  const Layout layout(core, in);
  const Schedule& schedule = layout.compared.schedule;
  layout.form.check_count(api, in.site);
  if (in.dst != nullptr)
    LocalMemory::check(*in.dst, layout.dst_bytes, Memory::UB, {api, "dst", in.site});
  LocalMemory::check(in.src0, layout.src[0].reach, Memory::UB, {api, "src0", in.site});
  LocalMemory::check(layout.src[1].place, layout.src[1].reach, Memory::UB, {api, "src1", in.site});

  bool is_staged = false;
  for (int i = 0; i < 2 && in.dst != nullptr; ++i) {
    const Placed bits{*in.dst, {}, layout.dst_bytes};
    const Placed& source = layout.src[i];
    check_overlap_of_bits(bits, source, layout.form.schedule,
                          {api, i == 0 ? "src0" : "src1", in.site});
    is_staged |= reaches_overlap(bits, {source.place, {}, layout.readable(source)});
  }

  std::uint8_t* dst = in.dst != nullptr ? core.memory.modify(*in.dst, layout.dst_bytes) : nullptr;
  const std::uint64_t limits[] = {layout.readable(layout.src[0]), layout.readable(layout.src[1])};
  const std::uint8_t* src[] = {core.memory.read(in.src0, limits[0]),
                               core.memory.read(layout.src[1].place, limits[1])};
  const auto compare = HOSTCORE_FOR_ISA(core.isa(), compare_lanes);
  alignas(64) std::uint8_t staged[2][kRepeatBytes];
  const bool has_scalar = in.src1 == nullptr;
  if (has_scalar) fill_repeat(staged[1], in.scalar, layout.form.bits);

  std::uint64_t repeat = 0;
  if (dst != nullptr && !is_staged && is_contiguous(layout.src[0]) &&
      is_contiguous(layout.src[1])) {
    repeat =
        std::min(layout.compared.full_repeats(), std::min(limits[0], limits[1]) / kRepeatBytes);
    compare(dst, {src[0]}, {has_scalar ? staged[1] : src[1], !has_scalar}, repeat, in.type,
            in.relation);
  }
  for (; repeat < schedule.repeats; ++repeat) {
    const LaneMask mask = schedule.mask_of(repeat);
    for (int i = 0; i < (has_scalar ? 1 : 2); ++i) {
      std::memset(staged[i], 0, kRepeatBytes);
      gather_repeat(staged[i], src[i], limits[i], layout.src[i].walk, repeat, lane_span(mask));
    }
    LaneMask bits = 0;
    compare(reinterpret_cast<std::uint8_t*>(&bits), {staged[0]}, {staged[1]}, 1, in.type,
            in.relation);
    bits &= mask;
    if (dst != nullptr) {
      std::memcpy(dst + repeat * schedule.lanes / 8, &bits, divide_up(lane_span(mask), 8));
    } else {
      compare_mask_of(core) = (compare_mask_of(core) & ~mask) | bits;
    }
  }
  layout.form.leave_mask_in(core);
}

Summary summarize_compare(const Core& core, const Instruction& instruction) {
  const auto& in = static_cast<const CompareLanes&>(instruction);
  const Layout layout(core, in);
  Summary summary{.name = api_of(in),
                  .pipe = Pipe::V,
                  .type = in.type,
                  .source_type = in.type,
                  .repeats = layout.compared.schedule.repeats};
  summary.operands[1] = summary_of(layout.src[0]);
  if (in.src1 != nullptr) summary.operands[2] = summary_of(layout.src[1]);
  return summary;
}

// A byte of the result follows the first of its eight lanes, since the others may be padding.
void trace_compare(Core& core, const Instruction& instruction, Tracer& tracer) {
  const auto& in = static_cast<const CompareLanes&>(instruction);
  const Layout layout(core, in);
  if (in.dst != nullptr && layout.dst_bytes != 0 && in.repeats != nullptr)
    tracer.write(Flow::Lanes, Extent::of(*in.dst, 0, layout.dst_bytes), {});
  layout.form.for_each_piece([&](std::uint64_t repeat, std::uint32_t first, std::uint32_t lanes) {
    for (const Placed& source : layout.src) tracer.touch(extent_of(source, repeat, first, lanes));
    if (in.dst == nullptr) return;
    for (auto lane = static_cast<std::uint32_t>(round_up(first, 8)); lane < first + lanes;
         lane += 8) {
      tracer.write(
          Flow::Mix, Extent::of(*in.dst, (repeat * layout.form.schedule.lanes + lane) / 8, 1),
          {extent_of(layout.src[0], repeat, lane, 1), extent_of(layout.src[1], repeat, lane, 1)});
    }
  });
}

const char* api_of(const MoveCompareMask& in) {
  return in.to_register ? "SetCmpMask" : "GetCmpMask";
}

void execute_move(Core& core, const Instruction& instruction) {
  const auto& in = static_cast<const MoveCompareMask&>(instruction);
  LaneMask& bits = compare_mask_of(core);
  LocalMemory::check(in.tensor, sizeof(bits), Memory::UB,
                     {api_of(in), in.to_register ? "src" : "dst", in.site}, sizeof(bits));
  if (in.to_register) {
    std::memcpy(&bits, core.memory.read(in.tensor, sizeof(bits)), sizeof(bits));
  } else {
    std::memcpy(core.memory.overwrite(in.tensor, sizeof(bits)), &bits, sizeof(bits));
  }
}

Summary summarize_move(const Core& /*core*/, const Instruction& instruction) {
  return {.name = api_of(static_cast<const MoveCompareMask&>(instruction)),
          .pipe = Pipe::V,
          .type = DType::UInt16,
          .source_type = DType::UInt16,
          .repeats = 1};
}

void trace_move(Core& /*core*/, const Instruction& instruction, Tracer& tracer) {
  const auto& in = static_cast<const MoveCompareMask&>(instruction);
  const Extent bytes = Extent::of(in.tensor, 0, sizeof(LaneMask));
  if (in.to_register) return tracer.touch(bytes);
  tracer.write(Flow::Lanes, bytes, {});
}

}  // namespace

const Unit detail::compare_unit{execute_compare, summarize_compare, trace_compare, true};
// Never skipped, since the register may hold an address.
const Unit detail::compare_mask_unit{execute_move, summarize_move, trace_move};

}  // namespace hostcore
