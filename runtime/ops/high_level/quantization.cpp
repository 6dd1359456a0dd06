#include "hostcore/detail/quantization.h"

#include "ops/high_level/rows.h"
#include "ops/high_level/rules.h"

// AscendQuant, AscendDequant and AscendAntiQuant.
namespace hostcore {
namespace {

using detail::Factor;
using detail::Quantization;

// Each row's types are those of the call's floating-point side.
const Op kAscendQuant({.name = "AscendQuant",
                       .types = Types(kFloats).without(arch_set(Arch::Ascend310B)),
                       .cost = Cost::Two});
const Op kAscendDequant({.name = "AscendDequant",
                         .types = Types(kFloats | type_set(DType::BFloat16)).without(k310BAnd910A),
                         .cost = Cost::Two});
const Op kAscendAntiQuant(
    {.name = "AscendAntiQuant",
     .types = Types(type_set(DType::Float16, DType::BFloat16)).without(k310BAnd910A),
     .cost = Cost::Two});

// A scale or an offset, as a matrix of values or as one value for all.
class Factors {
 public:
  Factors(RowCall& call, const char* role, const Factor& factor, Matrix shape)
      : value_(factor.value), length_(shape.columns), is_word_(factor.type == DType::UInt64) {
    if (factor.tensor == nullptr) return;
    if (!is_word_ && factor.type > DType::BFloat16)
      call.refuse(message("{} cannot be of {}", role, name_of(factor.type)));
    rows_ = call.input(role, *factor.tensor, factor.type, shape);
  }

  // Fills `count` floats from a row, each of whose values serves `spread` of them.
  void load(std::uint32_t row, float* to, std::uint32_t count, std::uint32_t spread = 1) const {
    if (!rows_) return static_cast<void>(std::fill_n(to, count, value_));
    for (std::uint32_t j = 0; j < length_ && is_word_; ++j)
      std::memcpy(to + j, rows_.bytes(row, j), sizeof(float));
    if (!is_word_) rows_.load(row, to);
    for (std::uint32_t j = count; spread != 1 && j-- > 0;) to[j] = to[j / spread];
  }
  // What a row of results depends on besides `source`.
  Extent extent_or(std::uint32_t row, const Extent& source) const {
    return rows_ ? rows_.extent(row) : source;
  }

 private:
  Rows rows_;
  float value_;
  std::uint32_t length_;
  bool is_word_;
};

}  // namespace

void detail::quantize_to_bytes(const Quantization& in, std::uint32_t count, Site site) {
  const std::uint32_t length = in.scale.tensor != nullptr ? in.scale.count : count;
  const Matrix shape{length == 0 ? 0 : count / length, length, length};
  RowCall call(kAscendQuant, in.src_type, shape, site);
  if (call.is_ignored() || count == 0) return;
  if (length == 0 || count % length != 0)
    call.refuse(message("count is {}, but must be a multiple of its {} scales", count, length));
  if (in.offset.tensor != nullptr && in.offset.count != length)
    call.refuse(message("{} offsets do not match its {} scales", in.offset.count, length));
  call.begin();
  if (shape.rows > 1) expect_whole_blocks(call, kUnconfirmed, "scaleCount", length, in.src_type);
  const Rows dst = call.output("dst", in.dst, DType::Int8, shape);
  const Rows src = call.input("src", in.src);
  const Factors scales(call, "scale", in.scale, single_row(length));
  const Factors offsets(call, "offset", in.offset, single_row(length));
  take_scratch(call, in.scratch, {kBlockBytes, true});

  const auto work = [&] {
    float *row = call.row(0), *scale = call.row(1), *offset = call.row(2);
    scales.load(0, scale, length);
    offsets.load(0, offset, length);
    call.round_to_half(scale);
    call.round_to_half(offset);
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      src.load(i, row);
      if (in.src_type != DType::Float16) call.round_to_half(row);
      call.apply(LaneOp::Mul, row, row, scale);
      call.round_to_half(row);
      call.apply(LaneOp::Add, row, row, offset);
      dst.store(i, row);
    }
  };
  call.run(repeats_over(shape, 2), work, [&](Tracer& tracer) {
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      const Extent from = src.extent(i);
      tracer.write(Flow::Lanes, dst.extent(i),
                   {from, scales.extent_or(0, from), offsets.extent_or(0, from)});
    }
  });
}

void detail::dequantize(const Quantization& in, Matrix shape, bool folds_single_row, Site site) {
  const std::uint32_t block = kBlockBits / bits_of(in.dst_type);
  if (folds_single_row && shape.rows == 1 && shape.columns != 0 &&
      shape.pitch % shape.columns == 0 && shape.columns % block == 0) {
    shape = {static_cast<std::uint32_t>(shape.pitch / shape.columns), shape.columns, shape.columns};
  }
  RowCall call(kAscendDequant, in.dst_type, shape, site);
  if (!call.begin()) return;
  call.count(shape.columns, "calCount", static_cast<std::uint32_t>(shape.pitch));
  expect_whole_blocks(call, kDocumented, "n", shape.pitch, DType::Int32);
  const Rows dst = call.output("dst", in.dst, in.dst_type,
                               {shape.rows, shape.columns, round_up(shape.pitch, block)});
  const Rows src = call.input("src", in.src, DType::Int32, shape);
  const Factors scales(call, "scale", in.scale, single_row(shape.columns));
  take_scratch(call, in.scratch, kPerhapsSome);

  const auto work = [&] {
    float *row = call.row(0), *scale = call.row(1);
    scales.load(0, scale, shape.columns);
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      src.load(i, row);
      call.apply(LaneOp::Mul, row, row, scale);
      dst.store(i, row);
    }
  };
  call.run(repeats_over(shape, 3), work, [&](Tracer& tracer) {
    for (std::uint32_t i = 0; i < shape.rows; ++i)
      tracer.write(Flow::Lanes, dst.extent(i), {src.extent(i), scales.extent_or(0, src.extent(i))});
  });
}

void detail::anti_quantize(const Quantization& in, Grouping grouping, Site site) {
  const bool has_tensors = in.scale.tensor != nullptr;
  // With scalars there are no groups, and all is one row.
  const bool across = grouping.is_transposed || !has_tensors;
  const std::uint32_t depth = has_tensors ? grouping.depth : grouping.count;
  const std::uint32_t width =
      has_tensors && grouping.width != 0 ? grouping.width : grouping.count / std::max(depth, 1U);
  const Matrix shape = across ? Matrix{width, depth, depth} : Matrix{depth, width, width};
  RowCall call(kAscendAntiQuant, in.dst_type, shape, site);
  if (call.is_ignored() || grouping.count == 0) return;
  if (in.src_type != DType::Int8 && in.src_type != DType::Int4)
    call.refuse(message("src is {}, but must be int8 or int4", name_of(in.src_type)));
  if (!call.begin())
    call.refuse(message("K is {}, and its src has {} elements", depth, grouping.count));
  const std::uint32_t groups = !has_tensors           ? 1
                               : grouping.groups != 0 ? grouping.groups
                                                      : in.scale.count / width;
  if (groups == 0 || depth % groups != 0) {
    call.refuse(
        message("{} scales do not divide a K of {} into equal groups, for an N of {}; give their "
                "shape in AntiQuantShapeInfo",
                in.scale.count, depth, width));
  }
  if (has_tensors)
    expect_whole_blocks(call, kUnconfirmed, across ? "K" : "N", shape.columns, in.src_type);
  const std::uint32_t group = depth / groups;
  const Matrix factors = across ? Matrix{width, groups, groups} : Matrix{groups, width, width};
  const Rows dst = call.output("dst", in.dst);
  const Rows src = call.input("src", in.src, in.src_type, shape);
  const Factors scales(call, "scale", in.scale, factors);
  const Factors offsets(call, "offset", in.offset, factors);
  take_scratch(call, in.scratch, kPerhapsSome);

  const auto work = [&] {
    float *row = call.row(0), *factor = call.row(1);
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      src.load(i, row);
      offsets.load(across ? i : i / group, factor, shape.columns, across ? group : 1);
      call.apply(LaneOp::Add, row, row, factor);
      if (in.dst_type == DType::Float16) call.round_to_half(row);
      scales.load(across ? i : i / group, factor, shape.columns, across ? group : 1);
      call.apply(LaneOp::Mul, row, row, factor);
      dst.store(i, row);
    }
  };
  call.run(repeats_over(shape, 2), work, [&](Tracer& tracer) {
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      const Extent from = src.extent(i);
      const std::uint32_t row = across ? i : i / group;
      tracer.write(across && has_tensors ? Flow::Mix : Flow::Lanes, dst.extent(i),
                   {from, scales.extent_or(row, from), offsets.extent_or(row, from)});
    }
  });
}

}  // namespace hostcore
