#include "hostcore/detail/compare.h"
#include "ops/vector/compare_mask.h"
#include "ops/vector/lane_call.h"
#include "simd/bit_loops.h"

namespace hostcore {
namespace {

const Op kSelect({.name = "Select",
                  .types = Types(kFloats).on(arch_set(Arch::Ascend950), types_of_bits(16, 32)),
                  .cost = Cost::Two,
                  .uses_reserved_ub = true});

void select_by_bits(const detail::SelectLanes& in) {
  LaneCall call(kSelect, in.type, in);
  if (call.is_empty()) return;
  const Schedule& schedule = call.active;
  const bool has_scalar = in.src1 == nullptr;
  const Operand& dst = call.result(in.dst);
  const Operand& src0 = call.source(dst, in.src0, &Repeats::src0, "src0");
  const Operand& src1 = has_scalar ? src0 : call.source(dst, *in.src1, &Repeats::src1, "src1");
  const std::uint32_t bit_pitch = in.reuses_bits ? 0 : schedule.lanes / 8;
  const std::uint64_t last = in.reuses_bits ? 0 : schedule.repeats - 1;
  const std::uint64_t bit_bytes =
      last * bit_pitch + divide_up(lane_span(schedule.mask_of(last)), 8);
  const Operand* selection =
      in.bits != nullptr ? &call.reads(*in.bits, bit_bytes, "selMask") : nullptr;

  LaneMask reused = 0;
  const std::uint8_t* bits = nullptr;
  const auto work = [&] {
    bits = selection != nullptr
               ? selection->data
               : reinterpret_cast<const std::uint8_t*>(&compare_mask_of(call.core()));
    if (in.reuses_bits) bits = static_cast<std::uint8_t*>(std::memcpy(&reused, bits, bit_bytes));
    const auto loop = HOSTCORE_FOR_ISA(call.core().isa(), select_lanes);
    alignas(64) std::uint8_t staged[2][kRepeatBytes] = {};
    if (has_scalar) fill_repeat(staged[1], in.scalar, dst.lane_bits);
    std::uint64_t repeat = 0;
    if (is_contiguous(dst) && is_contiguous(src0) && is_contiguous(src1) &&
        !is_shifted(dst, src0) && !is_shifted(dst, src1) &&
        (selection == nullptr || !selection->meets(dst))) {
      repeat = full_repeats(schedule);
      loop(dst.data, {bits, !in.reuses_bits}, src0.data,
           {has_scalar ? staged[1] : src1.data, !has_scalar}, repeat, dst.lane_bits);
    }
    for (; repeat < schedule.repeats; ++repeat) {
      const LaneMask mask = schedule.mask_of(repeat);
      const std::uint32_t span = lane_span(mask);
      LaneMask chosen = 0;
      std::memcpy(&chosen, bits + repeat * bit_pitch, divide_up(span, 8));
      gather_repeat(staged[0], src0, repeat, span);
      if (!has_scalar) gather_repeat(staged[1], src1, repeat, span);
      loop(staged[0], {reinterpret_cast<const std::uint8_t*>(&chosen)}, staged[0], {staged[1]}, 1,
           dst.lane_bits);
      scatter_repeat(dst, staged[0], repeat, mask);
    }
  };
  // A lane depends only on its bit and on the source that it picked.
  call.run(schedule.repeats, work, [&](Tracer& tracer) {
    call.for_each_piece([&](std::uint64_t repeat, std::uint32_t first, std::uint32_t lanes) {
      tracer.touch(extent_of(src0, repeat, first, lanes));
      tracer.touch(extent_of(src1, repeat, first, lanes));
      for (std::uint32_t lane = first; lane < first + lanes; ++lane) {
        const std::uint64_t byte = repeat * bit_pitch + lane / 8;
        const bool takes_src0 = (bits[byte] >> lane % 8 & 1) != 0;
        const Extent from = extent_of(takes_src0 ? src0 : src1, repeat, lane, 1);
        const Extent bit = selection != nullptr ? selection->part(byte, 1) : from;
        tracer.write(Flow::Mix, extent_of(dst, repeat, lane, 1),
                     {takes_src0 || !has_scalar ? from : bit, bit});
      }
    });
  });
}

}  // namespace

const Unit detail::select_unit{entry<select_by_bits>};

std::uint64_t detail::compare_mask_word(Site site) {
  return static_cast<std::uint64_t>(compare_mask_of(Core::current(site)));
}

// Kernels store only the low 32 bits of GetPhyAddr, which are enough within one arena.
Local detail::place_in_compare_mask(Site site) {
  LocalMemory& memory = Core::current(site).memory;
  const auto address = static_cast<std::uint32_t>(
      compare_mask_word(site) - reinterpret_cast<std::uintptr_t>(memory.arena(Memory::UB)));
  for (std::size_t i = memory.buffers().size(); i-- > 0;) {
    auto& buffer = const_cast<Buffer&>(memory.buffers()[i]);
    const std::uint32_t offset = address - buffer.address;
    if (buffer.memory == Memory::UB && offset < buffer.bytes)
      return {&buffer, offset, buffer.bytes - offset};
  }
  raise(FaultId::LocalBounds, site, "Select finds no address of a UB buffer in CMPMASK",
        {"in VSEL_TENSOR_TENSOR_MODE, give SetCmpMask a tensor that holds selMask.GetPhyAddr()"});
}

}  // namespace hostcore
