#include "ops/high_level/rows.h"

namespace hostcore {

RowMaths::RowMaths(const Call& call, Matrix shape) : core_(call.core()), length_(shape.columns) {
  if (shape.rows > 1 && shape.columns > shape.pitch) {
    call.refuse(
        message("rows hold {} elements, but start only {} apart", shape.columns, shape.pitch));
  }
  // As the count forms that the device makes these calls of do.
  leave_mask(call.core().registers, nullptr, 0);
}

void RowMaths::run(LaneKey key, void* dst, const void* src0, const void* src1, std::uint32_t count,
                   std::uint64_t scalar) const {
  auto* to = static_cast<std::uint8_t*>(dst);
  const simd::LaneLoop& loop = *find_lane_loop(core_.isa(), key);
  loop.run(to, static_cast<const std::uint8_t*>(src0), static_cast<const std::uint8_t*>(src1),
           count, scalar, false);
  if (core_.saturates() && loop.can_overflow) {
    find_lane_loop(core_.isa(), {LaneOp::Saturate, key.dst(), key.dst()})
        ->run(to, to, to, count, 0, false);
  }
}

void RowMaths::load(float* to, const std::uint8_t* from, DType type) const {
  if (type == DType::Float16) {
    run({LaneOp::CastNone, DType::Float32, type}, to, from, from, length_, 0);
  } else {
    std::memcpy(to, from, length_ * sizeof(float));
  }
}

void RowMaths::store(std::uint8_t* to, const float* from, DType type) const {
  if (type == DType::Float16) {
    run({LaneOp::CastNone, type, DType::Float32}, to, from, from, length_, 0);
  } else {
    std::memcpy(to, from, length_ * sizeof(float));
  }
}

float RowMaths::load_one(const std::uint8_t* from, DType type) const {
  const Reducer format(core_, type, Fold::Sum);
  return format.value_of(format.load(from));
}

void RowMaths::store_one(std::uint8_t* to, float value, DType type, std::uint32_t copies) const {
  const Reducer format(core_, type, Fold::Sum);
  if (core_.saturates() && type == DType::Float16) value = std::clamp(value, -65504.0F, 65504.0F);
  const std::uint32_t bits = format.bits_of(value);
  for (std::uint32_t i = 0; i < copies; ++i) format.store(to + i * format.element_bytes(), bits);
}

float RowMaths::total(Fold fold, const float* values) const {
  const Reducer reducer(core_, DType::Float32, fold);
  return reducer.value_of(reducer.total(reinterpret_cast<const std::uint8_t*>(values), length_));
}

}  // namespace hostcore
