#include "hostcore/detail/arithmetic.h"

#include <bit>

#include "base/raise.h"
#include "ops/op_table.h"
#include "ops/vector/schedule.h"
#include "simd/dispatch/lane_index.h"

namespace hostcore {
namespace {

struct DeqScale {
  float value = 1;
};

}  // namespace

void detail::copy_repeats(DType type, Local dst, Local src, const Repeats& repeats, Site site) {
  const LaneKey key(LaneOp::Copy, type, type);
  if (!Core::current(site).registers.counter_mode) {
    return issue_lanes(key, dst, src, src, 0, repeats, site);
  }
  // Each repeat runs on past its eighth block at the same block stride.
  const auto run_on = [](Strides strides) {
    return Strides{strides.block, strides.block * kBlocksPerRepeat};
  };
  const Repeats row{repeats.mask, 1, run_on(repeats.dst), run_on(repeats.src0),
                    run_on(repeats.src0)};
  for (std::uint32_t i = 0; i < static_cast<std::uint8_t>(repeats.times); ++i) {
    const Local from = src + i * repeats.src0.repeat * kBlockBytes;
    issue_lanes(key, dst + i * repeats.dst.repeat * kBlockBytes, from, from, 0, row, site);
  }
}

std::uint64_t detail::shift_distance(LaneOp op, DType type, std::int64_t distance, Site site) {
  if (distance < 0 || distance > bits_of(type)) {
    raise(FaultId::ParameterRange, site,
          message("{}'s distance is {}, but {} takes 0 to {}", info_of(op).name, distance,
                  name_of(type), bits_of(type)));
  }
  return static_cast<std::uint64_t>(distance);
}

std::uint64_t detail::cast_scalar(LaneKey key, std::uint64_t bits, Site site) {
  const simd::LaneLoop* loop = find_lane_loop(available_isas().front(), key);
  if (loop == nullptr) {
    raise(FaultId::Unsupported, site,
          message("there is no ScalarCast from {} to {} in this rounding mode", name_of(key.src()),
                  name_of(key.dst())));
  }
  std::uint64_t result = 0;
  const auto* source = reinterpret_cast<const std::uint8_t*>(&bits);
  loop->run(reinterpret_cast<std::uint8_t*>(&result), source, source, 1,
            std::bit_cast<std::uint32_t>(1.0F), false);
  return result;
}

void detail::set_deq_scale(float scale, Site site) {
  Core::current(site).attachments.get<DeqScale>().value = scale;
}

std::uint64_t detail::deq_scale(Site site) {
  return scalar_bits(Core::current(site).attachments.get<DeqScale>().value);
}

}  // namespace hostcore
