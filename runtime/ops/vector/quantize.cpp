#include <cmath>

#include "hostcore/detail/arithmetic.h"
#include "ops/vector/vector_form.h"

namespace hostcore {
namespace {

using detail::kQuantizers;
using detail::Quantize;
using detail::Quantizer;

// A column for each lane of a block, so that the loop over a block vectorises.
struct Columns {
  Columns() {
    for (int lane = 0; lane < kQuantizers; ++lane) set(lane, {});
  }
  void set(int lane, const Quantizer& quantizer) {
    scale[lane] = quantizer.scale;
    offset[lane] = quantizer.offset;
    least[lane] = quantizer.is_signed ? -128 : 0;
  }

  float scale[kQuantizers];
  float offset[kQuantizers];
  float least[kQuantizers];
};

Columns& columns_of(Core& core, bool per_lane) {
  return core.attachments.get<std::array<Columns, 2>>()[per_lane ? 1 : 0];
}

void quantize_block(std::uint8_t* to, const std::int16_t* from, const Columns& columns) {
  constexpr float kRounder = 0x1.8p23F;
  std::uint8_t bytes[kQuantizers];
  for (int lane = 0; lane < kQuantizers; ++lane) {
    const float product = static_cast<float>(from[lane]) * columns.scale[lane];
    const float value =
        (std::isnan(product) ? 0 : product) + kRounder - kRounder + columns.offset[lane];
    const float least = columns.least[lane];
    bytes[lane] =
        static_cast<std::uint8_t>(static_cast<int>(std::clamp(value, least, least + 255)));
  }
  std::memcpy(to, bytes, sizeof(bytes));
}

struct Layout {
  Layout(const Core& core, const Quantize& in)
      : form(core, in.repeats, in.count, 16),
        dst(form.place(in.dst, &Repeats::dst)),
        src(form.place(in.src, &Repeats::src0)),
        half(in.to_upper_half ? kBlockBytes / 2 : 0) {
    dst.reach = round_up(dst.reach, kBlockBytes);
  }
  std::uint64_t dst_offset(std::uint64_t repeat, std::uint32_t lane) const {
    return dst.walk.block_offset(repeat, lane / kQuantizers) + half + lane % kQuantizers;
  }

  VectorForm form;
  Placed dst;
  Placed src;
  std::uint32_t half;
};

void execute(Core& core, const Instruction& instruction) {
  const auto& in = static_cast<const Quantize&>(instruction);
  if (in.src_type != DType::Int16 || (in.dst_type != DType::Int8 && in.dst_type != DType::UInt8)) {
    refuse_type(core, message("CastDeq from {} to {}", name_of(in.src_type), name_of(in.dst_type)),
                in.site);
  }
  const Layout layout(core, in);
  const Schedule& schedule = layout.form.schedule;
  layout.form.check_count("CastDeq", in.site);
  LocalMemory::check(in.dst, layout.dst.reach, Memory::UB, {"CastDeq", "dst", in.site});
  LocalMemory::check(in.src, layout.src.reach, Memory::UB, {"CastDeq", "src", in.site});
  check_overlap(layout.dst, layout.src, schedule, {"CastDeq", "src", in.site});
  std::uint8_t* dst = core.memory.modify(in.dst, layout.dst.reach);
  const std::uint8_t* src = core.memory.read(in.src, layout.src.reach);
  const Columns& columns = columns_of(core, in.per_lane);
  std::int16_t values[kRepeatBytes / 2] = {};
  for (std::uint64_t repeat = 0; repeat < schedule.repeats; ++repeat) {
    const LaneMask mask = schedule.mask_of(repeat);
    gather_repeat(reinterpret_cast<std::uint8_t*>(values), src, layout.src.reach, layout.src.walk,
                  repeat, lane_span(mask));
    std::uint8_t bytes[kRepeatBytes / 2];
    for (std::uint32_t lane = 0; lane < lane_span(mask); lane += kQuantizers)
      quantize_block(bytes + lane, values + lane, columns);
    for_each_run(mask, kQuantizers, [&](std::uint32_t first, std::uint32_t lanes) {
      std::memcpy(dst + layout.dst_offset(repeat, first), bytes + first, lanes);
    });
  }
  layout.form.leave_mask_in(core);
}

Summary summarize(const Core& core, const Instruction& instruction) {
  const auto& in = static_cast<const Quantize&>(instruction);
  const Layout layout(core, in);
  return {.name = "CastDeq",
          .pipe = Pipe::V,
          .type = in.dst_type,
          .source_type = in.src_type,
          .repeats = layout.form.schedule.repeats,
          .operands = {summary_of(layout.dst), summary_of(layout.src)}};
}

void trace(Core& core, const Instruction& instruction, Tracer& tracer) {
  const auto& in = static_cast<const Quantize&>(instruction);
  const Layout layout(core, in);
  layout.form.for_each_piece([&](std::uint64_t repeat, std::uint32_t first, std::uint32_t lanes) {
    tracer.write(Flow::Lanes, Extent::of(in.dst, layout.dst_offset(repeat, first), lanes),
                 {extent_of(layout.src, repeat, first, lanes)});
  });
}

}  // namespace

const Unit detail::quantize_unit{execute, summarize, trace, true};

void detail::set_quantizers(const Quantizer* quantizers, bool per_lane, Site site) {
  Columns& columns = columns_of(Core::current(site), per_lane);
  for (int lane = 0; lane < kQuantizers; ++lane) {
    const Quantizer& quantizer = quantizers[per_lane ? lane : 0];
    if (quantizer.offset < -256 || quantizer.offset > 255) {
      raise(FaultId::ParameterRange, site,
            message("SetDeqScale's offset is {}, but it takes -256 to 255", quantizer.offset));
    }
    columns.set(lane, quantizer);
  }
}

}  // namespace hostcore
