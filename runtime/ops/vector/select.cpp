#include "hostcore/detail/compare.h"
#include "ops/vector/compare_mask.h"
#include "ops/vector/vector_form.h"
#include "simd/bit_loops.h"

namespace hostcore {
namespace {

using detail::SelectLanes;

struct Layout {
  Layout(const Core& core, const SelectLanes& in)
      : form(core, in.repeats, in.count, bits_of(in.type) == 16 ? 16 : 32),
        dst(form.place(in.dst, &Repeats::dst)),
        src0(form.place(in.src0, &Repeats::src0)),
        src1(in.src1 != nullptr ? form.place(*in.src1, &Repeats::src1) : src0),
        bytes_per_repeat(in.reuses_bits ? 0 : form.schedule.lanes / 8) {
    const Schedule& schedule = form.schedule;
    if (schedule.repeats == 0) return;
    const std::uint64_t last = in.reuses_bits ? 0 : schedule.repeats - 1;
    bit_bytes = last * bytes_per_repeat + divide_up(lane_span(schedule.mask_of(last)), 8);
  }

  VectorForm form;
  Placed dst;
  Placed src0;
  Placed src1;
  std::uint32_t bytes_per_repeat;  // of the bits
  std::uint64_t bit_bytes = 0;
};

void check(const Core& core, const SelectLanes& in, const Layout& layout) {
  const bool any_type = core.chip().arch == Arch::Ascend950 && bits_of(in.type) == layout.form.bits;
  if (in.type != DType::Float16 && in.type != DType::Float32 && !any_type)
    refuse_type(core, message("Select for {}", name_of(in.type)), in.site);
  layout.form.check_count("Select", in.site);
  LocalMemory::check(in.dst, layout.dst.reach, Memory::UB, {"Select", "dst", in.site});
  if (in.bits != nullptr)
    LocalMemory::check(*in.bits, layout.bit_bytes, Memory::UB, {"Select", "selMask", in.site});
  for (const Placed* source : {&layout.src0, &layout.src1}) {
    const OperandName name{"Select", source == &layout.src0 ? "src0" : "src1", in.site};
    LocalMemory::check(source->place, source->reach, Memory::UB, name);
    check_overlap(layout.dst, *source, layout.form.schedule, name);
  }
}

const std::uint8_t* read_bits(Core& core, const SelectLanes& in, const Layout& layout) {
  return in.bits != nullptr ? core.memory.read(*in.bits, layout.bit_bytes)
                            : reinterpret_cast<const std::uint8_t*>(&compare_mask_of(core));
}

void execute(Core& core, const Instruction& instruction) {
  const auto& in = static_cast<const SelectLanes&>(instruction);
  const Layout layout(core, in);
  check(core, in, layout);
  const Schedule& schedule = layout.form.schedule;
  std::uint8_t* dst = core.memory.modify(in.dst, layout.dst.reach);
  const std::uint8_t* src0 = core.memory.read(in.src0, layout.src0.reach);
  const std::uint8_t* src1 = core.memory.read(layout.src1.place, layout.src1.reach);
  const std::uint8_t* bits = read_bits(core, in, layout);
  LaneMask reused = 0;
  if (in.reuses_bits) {
    std::memcpy(&reused, bits, layout.bit_bytes);
    bits = reinterpret_cast<const std::uint8_t*>(&reused);
  }

  const auto select = HOSTCORE_FOR_ISA(core.isa(), select_lanes);
  alignas(64) std::uint8_t staged[2][kRepeatBytes] = {};
  const bool has_scalar = in.src1 == nullptr;
  if (has_scalar) fill_repeat(staged[1], in.scalar, layout.form.bits);
  const auto is_shifted = [&](const Placed& source) {
    return reaches_overlap(layout.dst, source) && source.address() != layout.dst.address();
  };
  const bool is_staged =
      is_shifted(layout.src0) || is_shifted(layout.src1) ||
      (in.bits != nullptr && reaches_overlap(layout.dst, {*in.bits, {}, layout.bit_bytes}));

  std::uint64_t repeat = 0;
  if (is_contiguous(layout.dst) && is_contiguous(layout.src0) && is_contiguous(layout.src1) &&
      !is_staged) {
    repeat = layout.form.full_repeats();
    select(dst, {bits, !in.reuses_bits}, src0, {has_scalar ? staged[1] : src1, !has_scalar}, repeat,
           layout.form.bits);
  }
  for (; repeat < schedule.repeats; ++repeat) {
    const LaneMask mask = schedule.mask_of(repeat);
    const std::uint32_t span = lane_span(mask);
    LaneMask chosen = 0;
    std::memcpy(&chosen, bits + repeat * layout.bytes_per_repeat, divide_up(span, 8));
    gather_repeat(staged[0], src0, layout.src0.reach, layout.src0.walk, repeat, span);
    if (!has_scalar)
      gather_repeat(staged[1], src1, layout.src1.reach, layout.src1.walk, repeat, span);
    select(staged[0], {reinterpret_cast<const std::uint8_t*>(&chosen)}, staged[0], {staged[1]}, 1,
           layout.form.bits);
    scatter_repeat(dst, staged[0], layout.dst.walk, repeat, mask);
  }
  layout.form.leave_mask_in(core);
}

Summary summarize(const Core& core, const Instruction& instruction) {
  const auto& in = static_cast<const SelectLanes&>(instruction);
  const Layout layout(core, in);
  return {.name = "Select",
          .pipe = Pipe::V,
          .type = in.type,
          .source_type = in.type,
          .repeats = layout.form.schedule.repeats,
          .operands = {summary_of(layout.dst), summary_of(layout.src0),
                       in.src1 != nullptr ? summary_of(layout.src1) : Summary::Operand{}}};
}

// A lane depends only on its bit and on the source that it picked.
void trace(Core& core, const Instruction& instruction, Tracer& tracer) {
  const auto& in = static_cast<const SelectLanes&>(instruction);
  const Layout layout(core, in);
  const std::uint8_t* bits = read_bits(core, in, layout);
  layout.form.for_each_piece([&](std::uint64_t repeat, std::uint32_t first, std::uint32_t lanes) {
    tracer.touch(extent_of(layout.src0, repeat, first, lanes));
    tracer.touch(extent_of(layout.src1, repeat, first, lanes));
    for (std::uint32_t lane = first; lane < first + lanes; ++lane) {
      const std::uint64_t byte = repeat * layout.bytes_per_repeat + lane / 8;
      const bool takes_src0 = (bits[byte] >> lane % 8 & 1) != 0;
      const Extent to = extent_of(layout.dst, repeat, lane, 1);
      const Extent from = extent_of(takes_src0 ? layout.src0 : layout.src1, repeat, lane, 1);
      const Extent bit = in.bits != nullptr ? Extent::of(*in.bits, byte, 1) : from;
      tracer.write(Flow::Mix, to, {takes_src0 || in.src1 != nullptr ? from : bit, bit});
    }
  });
}

}  // namespace

const Unit detail::select_unit{execute, summarize, trace, true};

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
