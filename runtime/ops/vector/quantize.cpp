#include <bit>
#include <cmath>

#include "hostcore/detail/arithmetic.h"
#include "ops/vector/lane_call.h"

namespace hostcore {
namespace {

using detail::kQuantizers;
using detail::Quantize;
using detail::Quantizer;

const Op kCastDeq({.name = "CastDeq", .types = type_set(DType::Int8, DType::UInt8)});

// A column for each lane of a block, so that the loop over a block vectorises.
struct Columns {
  Columns() {
    for (int lane = 0; lane < kQuantizers; ++lane) set(lane, {});
  }
  void set(int lane, const Quantizer& quantizer) {
    // Of a scale, the device reads the sign, the exponent and ten bits of mantissa.
    scale[lane] = std::bit_cast<float>(std::bit_cast<std::uint32_t>(quantizer.scale) & 0xFFFFE000);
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

void quantize(const Quantize& in) {
  LaneCall call(kCastDeq, in.dst_type, in, 16);
  if (call.is_empty()) return;
  if (in.src_type != DType::Int16)
    call.refuse_type(message("CastDeq from {}", name_of(in.src_type)));
  call.plan().source_type = in.src_type;
  const Schedule& schedule = call.active;
  // Each block of the source fills half of a block of dst.
  const Walk walk = call.walk(&Repeats::dst, 16);
  const Operand& dst = call.writes(in.dst, round_up(walk.reach(schedule), kBlockBytes), "dst",
                                   {.strides = walk.strides, .lane_bits = 16});
  const Operand& src = call.source(dst, in.src, &Repeats::src0, "src");
  const auto dst_offset = [&](std::uint64_t repeat, std::uint32_t lane) {
    return walk.block_offset(repeat, lane / kQuantizers) +
           (in.to_upper_half ? kBlockBytes / 2 : 0) + lane % kQuantizers;
  };

  const auto work = [&] {
    const Columns& columns = columns_of(call.core(), in.per_lane);
    std::int16_t values[kRepeatBytes / 2] = {};
    for (std::uint64_t repeat = 0; repeat < schedule.repeats; ++repeat) {
      const LaneMask mask = schedule.mask_of(repeat);
      gather_repeat(reinterpret_cast<std::uint8_t*>(values), src, repeat, lane_span(mask));
      std::uint8_t bytes[kRepeatBytes / 2];
      for (std::uint32_t lane = 0; lane < lane_span(mask); lane += kQuantizers)
        quantize_block(bytes + lane, values + lane, columns);
      for_each_run(mask, kQuantizers, [&](std::uint32_t first, std::uint32_t lanes) {
        std::memcpy(dst.data + dst_offset(repeat, first), bytes + first, lanes);
      });
    }
  };
  call.run(schedule.repeats, work, [&](Tracer& tracer) {
    call.for_each_piece([&](std::uint64_t repeat, std::uint32_t first, std::uint32_t lanes) {
      tracer.write(Flow::Lanes, dst.part(dst_offset(repeat, first), lanes),
                   {extent_of(src, repeat, first, lanes)});
    });
  });
}

}  // namespace

const Unit detail::quantize_unit{entry<quantize>};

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
