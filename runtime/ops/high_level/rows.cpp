#include "ops/high_level/rows.h"

#include <cmath>

#include "simd/dispatch/lane_index.h"

namespace hostcore {

void widen(Core& core, float* to, const std::uint8_t* from, DType type, std::uint32_t count) {
  if (type == DType::Float32) {
    std::memcpy(to, from, count * sizeof(float));
  } else if (type == DType::Int8 || type == DType::Int4) {
    // The device goes by way of half, which holds them all.
    Half* halves = working_memory<Rows, Half>(count + 1);
    run_lanes(core, {LaneOp::CastNone, DType::Float16, type}, halves, from, from, count);
    run_lanes(core, {LaneOp::CastNone, DType::Float32, DType::Float16}, to, halves, halves, count);
  } else {
    run_lanes(core, {LaneOp::CastNone, DType::Float32, type}, to, from, from, count);
  }
}

void narrow(Core& core, std::uint8_t* to, const float* from, DType type, std::uint32_t count) {
  if (type == DType::Float32) {
    std::memcpy(to, from, count * sizeof(float));
  } else if (type == DType::Int8) {
    Half* halves = working_memory<Rows, Half>(count);
    run_lanes(core, {LaneOp::CastRint, DType::Float16, DType::Float32}, halves, from, from, count);
    run_lanes(core, {LaneOp::CastRint, type, DType::Float16}, to, halves, halves, count);
  } else {
    run_lanes(core, {LaneOp::CastRint, type, DType::Float32}, to, from, from, count);
  }
}

std::uint64_t reach_of(Matrix shape, DType type) {
  if (shape.rows == 0 || shape.columns == 0) return 0;
  constexpr std::uint64_t kBeyondAnyMemory = std::uint64_t{1} << 40;
  const std::uint64_t pitch = std::min<std::uint64_t>(shape.pitch, UINT32_MAX);
  return bytes_of(type, std::min((shape.rows - 1) * pitch + shape.columns, kBeyondAnyMemory));
}

const simd::LaneLoop& loop_for(const Core& core, LaneKey key) {
  const simd::LaneLoop* direct = core.direct_loops[key.index];
  return direct != nullptr ? *direct : *find_lane_loop(core.isa(), key);
}

void run_lanes(Core& core, LaneKey key, void* dst, const void* src0, const void* src1,
               std::uint32_t count, std::uint64_t scalar) {
  auto* to = static_cast<std::uint8_t*>(dst);
  const simd::LaneLoop& loop = loop_for(core, key);
  core.memory.lookahead.run(loop, to, static_cast<const std::uint8_t*>(src0),
                            static_cast<const std::uint8_t*>(src1), count, scalar);
  if (core.saturates() && loop.can_overflow) {
    find_lane_loop(core.isa(), {LaneOp::Saturate, key.dst(), key.dst()})
        ->run(to, to, to, count, 0, false);
  }
}

void Rows::load(std::uint32_t row, float* to) const {
  for_each_piece([&](std::uint32_t column, std::uint32_t count) {
    widen(*core_, to + column, bytes(row, column), type_, count);
  });
}

const float* Rows::floats(std::uint32_t row, float* room) const {
  const float* found = in_place_or(room, row);
  if (found == room) load(row, room);
  return found;
}

void Rows::store(std::uint32_t row, const float* from) const {
  if (from == in_place_or(nullptr, row)) return;
  for_each_piece([&](std::uint32_t column, std::uint32_t count) {
    narrow(*core_, bytes(row, column), from + column, type_, count);
  });
}

float Rows::first(std::uint32_t row) const {
  float value = 0;
  if (type_ == DType::Float32) {
    std::memcpy(&value, bytes(row), sizeof(value));
  } else {
    widen(*core_, &value, bytes(row), type_, 1);
  }
  return value;
}

BatchData Rows::in_place_or(const BatchData& room, RowBatch batch) const {
  if (nz_rows_ != 0 || type_ > DType::BFloat16) return room;
  return {bytes(batch.first), bytes_of(type_, shape_.pitch), batch.rows, type_};
}

BatchData Rows::data(RowBatch batch, const BatchData& room) const {
  const BatchData found = in_place_or(room, batch);
  for (std::uint32_t i = 0; found.bytes == room.bytes && i < batch.rows; ++i)
    load(batch.first + i, room.floats(i));
  return found;
}

void Rows::store(RowBatch batch, const BatchData& from) const {
  for (std::uint32_t i = 0; from.bytes != bytes(batch.first) && i < batch.rows; ++i)
    store(batch.first + i, from.floats(i));
}

PerRow Rows::firsts(RowBatch batch) const {
  PerRow values{};
  for (std::uint32_t i = 0; i < batch.rows; ++i) values[i] = first(batch.first + i);
  return values;
}

void Rows::fill(RowBatch batch, const PerRow& values) const {
  const auto spread = [&](const auto* elements) {
    constexpr std::uint32_t kSize = sizeof(*elements);
    const std::uint64_t pitch = shape_.pitch * kSize;
    const std::uint32_t columns = shape_.columns;
    std::uint8_t* row = bytes(batch.first);
    for (const auto element : std::span(elements, batch.rows)) {
      const auto repeat = [&](std::uint32_t count) {
        for (std::uint32_t i = 0; i < count; ++i) std::memcpy(row + i * kSize, &element, kSize);
      };
      // A constant count becomes whole vectors.
      columns == kBlockBytes / kSize ? repeat(kBlockBytes / kSize) : repeat(columns);
      row += pitch;
    }
  };
  if (type_ == DType::Float32) return spread(values.data());
  std::uint16_t halves[RowBatch::kMostRows];
  narrow(*core_, reinterpret_cast<std::uint8_t*>(halves), values.data(), type_,
         RowBatch::kMostRows);
  spread(halves);
}

void Rows::trace_spoilt(Tracer& tracer, std::initializer_list<const Rows*> kept) const {
  const std::uint64_t reach = reach_of(shape_, type_);
  for (const Rows* other : kept) {
    if (share_bytes(tensor_, reach, other->tensor_, reach_of(other->shape_, other->type_))) return;
  }
  tracer.write(Flow::Unspecified, Extent::of(tensor_, 0, reach), {});
}

bool RowCall::begin(const char* tiler) {
  if (is_ignored()) return false;
  if (shape_.rows == 0 && shape_.columns == 0 && tiler != nullptr)
    refuse(message("shape is empty: fill in its tiling with {}", tiler));
  if (shape_.rows > 1 && shape_.columns > shape_.pitch)
    refuse(message("rows hold {} elements, but start only {} apart", shape_.columns, shape_.pitch));
  // As the count forms that the device makes these calls of do.
  leave_mask(core().registers, nullptr, 0);
  return shape_.rows != 0 && shape_.columns != 0;
}

Rows RowCall::declare(bool is_output, const char* role, Local tensor, DType type, Matrix shape,
                      std::uint32_t nz_rows) {
  std::uint64_t reach = reach_of(shape, type);
  if (nz_rows != 0) {
    const std::uint32_t strips = (shape.columns + 15) / 16;
    reach = reach_of(
        {strips, (shape.rows - 1) * 16 + (shape.columns - 1) % 16 + 1, nz_rows * std::uint64_t{16}},
        type);
  }
  const auto alignment =
      static_cast<std::uint32_t>(shape.pitch == 1 ? bytes_of(type) : kBlockBytes);
  const Placement placement{.alignment = alignment, .lane_bits = bits_of(type)};
  return {core(), operand(is_output ? Use::Write : Use::Read, tensor, reach, role, placement),
          tensor, type,
          shape,  nz_rows};
}

Rows RowCall::batch_output(const char* role, Local tensor, std::uint32_t nz_rows) {
  const Rows rows = output(role, tensor, type(), shape_, nz_rows);
  if (!is_checked() && nz_rows == 0 && (shape_.rows == 1 || shape_.pitch == shape_.columns))
    main_result_ = &plan().operands().back();
  return rows;
}

Rows RowCall::batch_input(const char* role, Local tensor, std::uint32_t nz_rows) {
  const Rows rows = input(role, tensor, type(), shape_, nz_rows);
  main_source_ = &plan().operands().back();
  if (type() != DType::Float32 || nz_rows != 0) return rows;
  const Chain::Narrow narrow = memory().chain.widened_from(storage_at(tensor), main_source_->bytes);
  // The call's results could overwrite what lies in UB.
  if (narrow.start == nullptr || memory().holds(Memory::UB, narrow.start)) return rows;
  narrow_.data = const_cast<std::uint8_t*>(narrow.start);
  return {core(), narrow_, tensor, narrow.type, shape_, 0};
}

// Keeps UB from being given bytes that the call will not read.
void RowCall::spare_main_tensors() {
  if (narrow_.data != nullptr) main_source_->bytes = 0;
  const auto shares_result = [&](const Operand& other) {
    return &other != main_result_ && &other != main_source_ && other.meets(*main_result_);
  };
  if (main_result_ != nullptr && std::ranges::none_of(plan().operands(), shares_result))
    main_result_->use = Use::Overwrite;
}

void RowCall::copy_shifted_sources() {
  for (Operand& source : plan().operands()) {
    const auto is_shifted = [&](const Operand& result) {
      return result.is_result() && result.meets(source) && result.address != source.address;
    };
    if (source.use == Use::Read && std::ranges::any_of(plan().operands(), is_shifted))
      source.data = copies_.emplace_back(source.data, source.data + source.bytes).data();
  }
}

float* RowCall::row(std::uint32_t index) const {
  const std::size_t length = shape_.columns;
  return working_memory<RowCall, float>(kWorkingRows * length) + index * length;
}

BatchData RowCall::room_for(RowBatch batch) const {
  float* room = working_memory<RowBatch, float>(std::size_t{batch.rows} * shape_.columns);
  return BatchData::of_floats(room, batch.rows, shape_.columns);
}

void RowCall::round_to_half(float* values) const {
  auto* halves = working_memory<RowCall>(shape_.columns * sizeof(Half));
  narrow(core(), halves, values, DType::Float16, shape_.columns);
  widen(core(), values, halves, DType::Float16, shape_.columns);
}

float RowCall::total(Fold fold, const float* values) const {
  const Reducer reducer(core(), DType::Float32, fold);
  return reducer.value_of(
      reducer.total(reinterpret_cast<const std::uint8_t*>(values), shape_.columns));
}

PerRow RowCall::maxima(const BatchData& values) const {
  const Reducer reducer(core(), DType::Float32, Fold::Max);
  PerRow found{};
  for (std::uint32_t i = 0; i < values.rows; ++i)
    found[i] = reducer.value_of(reducer.total_as_floats(values.type, values.at(i), shape_.columns));
  return found;
}

}  // namespace hostcore
