#pragma once

#include <algorithm>

#include "hostcore/detail/reduce.h"
#include "ops/call.h"
#include "ops/vector/reducer.h"

// What the high-level calls on matrices share. They compute a row or a batch of rows at a time,
// as floats in the host's memory, because the size and the layout of their scratch on the device
// are not published. The loops are those of the basic instructions, so each step has that
// instruction's bits.
namespace hostcore {

using detail::LaneKey;
using detail::LaneOp;
using detail::Matrix;

// Most high-level calls are missing on these two.
inline constexpr ArchSet k310BAnd910A = arch_set(Arch::Ascend310B, Arch::Ascend910A);

// Bytes from a matrix's start to the end of its last row's data.
std::uint64_t reach_of(Matrix shape, DType type);

inline Extent row_extent(Local tensor, Matrix shape, std::uint32_t row, std::uint32_t size) {
  return Extent::of(tensor, row * shape.pitch * size, std::uint64_t{shape.columns} * size,
                    size * 8);
}

// The cost of `passes` instructions over the matrix as floats.
inline std::uint64_t repeats_over(Matrix shape, std::uint32_t passes) {
  return shape.rows * divide_up(shape.columns * sizeof(float), kRepeatBytes) * passes;
}

// `rows` values, each at the start of a block of its own, or one after another.
inline Matrix one_in_each_block(std::uint32_t rows, DType type) {
  return {rows, 1, kBlockBits / bits_of(type)};
}
inline Matrix packed_column(std::uint32_t rows) { return {rows, 1, 1}; }
inline Matrix single_row(std::uint32_t columns) { return {1, columns, columns}; }

// A basic instruction's loop, whether or not the core's chip has that instruction.
const simd::LaneLoop& loop_for(const Core& core, LaneKey key);
// Runs a basic instruction's loop on the host's memory.
void run_lanes(Core& core, LaneKey key, void* dst, const void* src0, const void* src1,
               std::uint32_t count, std::uint64_t scalar = 0);

// To and from floats. Narrowing rounds to nearest even, and integers saturate.
void widen(Core& core, float* to, const std::uint8_t* from, DType type, std::uint32_t count);
void narrow(Core& core, std::uint8_t* to, const float* from, DType type, std::uint32_t count);

// Rows that are computed together, and are few enough to stay in the host's cache.
struct RowBatch {
  static constexpr std::uint32_t kMostRows = simd::kLongestStep;

  std::uint32_t first;
  std::uint32_t rows;
};
using PerRow = std::array<float, RowBatch::kMostRows>;

template <class Function>
PerRow map_rows(PerRow values, Function function) {
  for (float& value : values) value = function(value);
  return values;
}

// Where a batch's rows lie as consecutive floats, halves or bfloat16s.
struct BatchData {
  static BatchData of_floats(float* floats, std::uint32_t rows, std::uint32_t columns) {
    return {reinterpret_cast<std::uint8_t*>(floats), columns * sizeof(float), rows};
  }
  std::uint8_t* at(std::uint32_t row, std::uint32_t column = 0) const {
    return bytes + row * pitch + column * (type == DType::Float32 ? sizeof(float) : sizeof(Half));
  }
  float* floats(std::uint32_t row) const { return reinterpret_cast<float*>(at(row)); }

  std::uint8_t* bytes = nullptr;
  std::uint64_t pitch = 0;
  std::uint32_t rows = 0;
  DType type = DType::Float32;
};

// One operand of a RowCall. Its elements can be reached only while the call's work runs.
class Rows {
 public:
  Rows() = default;
  Rows(Core& core, const Operand& operand, Local tensor, DType type, Matrix shape,
       std::uint32_t nz_rows)
      : core_(&core),
        operand_(&operand),
        tensor_(tensor),
        type_(type),
        shape_(shape),
        nz_rows_(nz_rows) {}

  explicit operator bool() const { return operand_ != nullptr; }
  std::uint8_t* bytes(std::uint32_t row, std::uint32_t column = 0) const {
    return operand_->data + offset(row, column);
  }

  void load(std::uint32_t row, float* to) const;
  // The row where it lies, if that is as consecutive floats, and else `room`.
  float* in_place_or(float* room, std::uint32_t row) const {
    return type_ == DType::Float32 && nz_rows_ == 0 ? reinterpret_cast<float*>(bytes(row)) : room;
  }
  // The same, once `room` has been loaded.
  const float* floats(std::uint32_t row, float* room) const;
  // `from` may be the row itself.
  void store(std::uint32_t row, const float* from) const;
  float first(std::uint32_t row) const;
  void fill(std::uint32_t row, float value) const { fill(RowBatch{row, 1}, {value}); }

  // The same for a batch, which can be used where it lies as 16-bit floats too.
  BatchData in_place_or(const BatchData& room, RowBatch batch) const;
  BatchData data(RowBatch batch, const BatchData& room) const;
  void store(RowBatch batch, const BatchData& from) const;
  PerRow firsts(RowBatch batch) const;
  void fill(RowBatch batch, const PerRow& values) const;

  // Consecutive elements of a row: all of it, or in NZ its first strip's.
  Extent extent(std::uint32_t row) const { return extent(row, 0, piece_length()); }
  Extent extent(std::uint32_t row, std::uint32_t column, std::uint32_t count) const {
    return Extent::of(tensor_, offset(row, column), bytes_of(type_, count), bits_of(type_));
  }
  // Calls visit(column, count) for each run of consecutive elements in a row.
  template <class Visit>
  void for_each_piece(const Visit& visit) const {
    for (std::uint32_t column = 0; column < shape_.columns; column += piece_length())
      visit(column, std::min(piece_length(), shape_.columns - column));
  }
  // The device may have left anything in it, unless it is `kept` too.
  void trace_spoilt(Tracer& tracer, std::initializer_list<const Rows*> kept) const;

 private:
  static constexpr std::uint32_t kStripWidth = 16;

  std::uint32_t piece_length() const {
    return nz_rows_ != 0 ? std::min(kStripWidth, shape_.columns) : shape_.columns;
  }
  std::uint64_t offset(std::uint64_t row, std::uint64_t column) const {
    return bytes_of(type_, nz_rows_ == 0 ? row * shape_.pitch + column
                                         : (column / kStripWidth * nz_rows_ + row) * kStripWidth +
                                               column % kStripWidth);
  }

  Core* core_ = nullptr;
  const Operand* operand_ = nullptr;
  Local tensor_;
  DType type_ = DType::Opaque;
  Matrix shape_{};
  std::uint32_t nz_rows_ = 0;
};

// A high-level call on rows of one length. In order: the operands, take_scratch, run.
class RowCall : public Call {
 public:
  static constexpr std::uint32_t kWorkingRows = 6;

  RowCall(const Op& op, DType type, Matrix shape, Site site)
      : Call(op, type, site), shape_(shape) {}

  // False when there is nothing to do. Refuses a shape that was never filled in, naming `tiler`.
  bool begin(const char* tiler = nullptr);

  // With the call's own type and shape, unless others are given. Per-row values that are packed
  // need only their element's alignment. `nz_rows` is 0 for row-major.
  Rows output(const char* role, Local tensor) { return output(role, tensor, type(), shape_); }
  Rows output(const char* role, Local tensor, DType type, Matrix shape, std::uint32_t nz_rows = 0) {
    return declare(true, role, tensor, type, shape, nz_rows);
  }
  Rows input(const char* role, Local tensor) { return input(role, tensor, type(), shape_); }
  Rows input(const char* role, Local tensor, DType type, Matrix shape, std::uint32_t nz_rows = 0) {
    return declare(false, role, tensor, type, shape, nz_rows);
  }

  // The same for the main tensors of a call that writes every row, and reads only as floats.
  // Floats that UB is still owed from a Cast are then read as they were before it.
  Rows batch_output(const char* role, Local tensor, std::uint32_t nz_rows = 0);
  Rows batch_input(const char* role, Local tensor, std::uint32_t nz_rows = 0);

  // As Call's. A source that a result overlaps in part is read from a copy, so that no result
  // depends on how many lanes the host takes at once.
  template <class Work, class Trace>
  void run(std::uint64_t repeats, const Work& work, const Trace& flow) {
    const auto work_on_copies = [&] {
      copy_shifted_sources();
      work();
    };
    spare_main_tensors();
    Call::run(repeats, work_on_copies, flow);
  }

  std::uint32_t columns() const { return shape_.columns; }
  template <class Visit>
  void for_each_batch(const Visit& visit) const {
    const std::uint32_t most = std::clamp(kBatchLanes / shape_.columns, 1U, RowBatch::kMostRows);
    for (std::uint32_t first = 0; first < shape_.rows; first += most)
      visit(RowBatch{first, std::min(most, shape_.rows - first)});
  }

  // A working row. Take none before the operands have passed their bounds checks.
  float* row(std::uint32_t index) const;
  // Likewise, working rows for a batch. Each call gives the same ones.
  BatchData room_for(RowBatch batch) const;
  void apply(LaneOp op, float* dst, const float* src0, const float* src1) const {
    run_lanes(core(), {op, DType::Float32, DType::Float32}, dst, src0, src1, shape_.columns);
  }
  void apply(LaneOp op, float* dst, const float* src, float scalar = 0) const {
    run_lanes(core(), {op, DType::Float32, DType::Float32}, dst, src, src, shape_.columns,
              detail::scalar_bits(scalar));
  }
  PerRow apply(LaneOp op, PerRow values) const {
    run_lanes(core(), {op, DType::Float32, DType::Float32}, values.data(), values.data(),
              values.data(), RowBatch::kMostRows);
    return values;
  }
  float apply(LaneOp op, float value) const { return apply(op, PerRow{value})[0]; }
  // Rounding after each step gives the bits of the same steps done in half.
  void round_to_half(float* values) const;
  float total(Fold fold, const float* values) const;
  PerRow maxima(const BatchData& values) const;

 private:
  static constexpr std::uint32_t kBatchLanes = 4096;

  Rows declare(bool is_output, const char* role, Local tensor, DType type, Matrix shape,
               std::uint32_t nz_rows);
  void spare_main_tensors();
  void copy_shifted_sources();

  Matrix shape_;
  Operand* main_result_ = nullptr;  // if all of its bytes are written
  Operand* main_source_ = nullptr;
  Operand narrow_{};  // stands for the main source, if it has data
  std::vector<std::vector<std::uint8_t>> copies_;
};

}  // namespace hostcore
