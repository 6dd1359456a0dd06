#include "ops/high_level/rows.h"

// Sum, Mean and the Pattern::Reduce forms.
namespace hostcore {
namespace {

using detail::AxisFold;

const Op kSums({.name = "Sum", .types = kFloats, .cost = Cost::Two, .sums = true});
const Op kExtremes({.name = "ReduceMax with a Pattern",
                    .types = kFloats,
                    .cost = Cost::RepeatExtreme});
const Op kLogical({.name = "ReduceAny",
                   .types = kFloats | type_set(DType::UInt8, DType::Bool),
                   .cost = Cost::Two});

bool is_logical(AxisFold fold) { return fold == AxisFold::Any || fold == AxisFold::All; }
bool is_mean(AxisFold fold) { return fold == AxisFold::Mean || fold == AxisFold::WideMean; }

// Of values that are 0 or 1, any is the largest and all is the least.
Fold basic_fold(AxisFold fold) {
  if (fold == AxisFold::Max || fold == AxisFold::Any) return Fold::Max;
  return fold == AxisFold::Min || fold == AxisFold::All ? Fold::Min : Fold::Sum;
}

struct AxisReduction {
  const std::uint8_t* row(std::uint32_t index) const {
    return src + index * shape.pitch * call.element_bytes();
  }

  void reduce_bytes(bool each_row) const {
    const std::uint32_t results = each_row ? shape.rows : shape.columns;
    std::uint8_t* found = working_memory<AxisReduction>(results);
    std::memset(found, fold == AxisFold::Any ? 0 : 0xFF, results);
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      for (std::uint32_t j = 0; j < shape.columns; ++j) {
        std::uint8_t& result = found[each_row ? i : j];
        result = fold == AxisFold::Any ? std::max(result, row(i)[j]) : std::min(result, row(i)[j]);
      }
    }
    std::memcpy(dst, found, results);
  }

  void reduce_each_row() const {
    const DType type = call.type();
    const Reducer reducer(call.core(), type, basic_fold(fold));
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      float result = 1;
      if (fold == AxisFold::Product) {
        float* values = maths.row(0);
        maths.load(values, row(i), type);
        for (std::uint32_t j = 0; j < shape.columns; ++j) result *= values[j];
      } else if (fold == AxisFold::WideMean) {
        maths.load(maths.row(0), row(i), type);
        result = maths.total(Fold::Sum, maths.row(0));
      } else {
        result = reducer.value_of(reducer.total(row(i), shape.columns));
      }
      if (is_mean(fold)) result *= 1 / static_cast<float>(shape.columns);
      maths.store_one(dst + i * call.element_bytes(), result, type);
    }
  }

  // A tree of adjacent pairs of rows. The stack holds a row for each set bit of the count so far.
  void reduce_each_column() const {
    constexpr LaneOp kOps[] = {LaneOp::Add, LaneOp::Max, LaneOp::Min};
    const LaneOp op =
        fold == AxisFold::Product ? LaneOp::Mul : kOps[static_cast<int>(basic_fold(fold))];
    const std::size_t length = shape.columns;
    float* const bottom =
        working_memory<AxisReduction, float>((33 - __builtin_clz(shape.rows)) * length);
    float* end = bottom;
    const auto join_top_two = [&] {
      end -= length;
      maths.apply(op, end - length, end - length, end);
    };
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      maths.load(end, row(i), call.type());
      end += length;
      for (std::uint32_t joins = __builtin_ctz(i + 1); joins != 0; --joins) join_top_two();
    }
    while (end != bottom + length) join_top_two();
    if (is_mean(fold))
      maths.apply(LaneOp::Muls, bottom, bottom, 1 / static_cast<float>(shape.rows));
    maths.store(dst, bottom, call.type());
  }

  const Call& call;
  const RowMaths& maths;
  AxisFold fold;
  Matrix shape;
  std::uint8_t* dst;
  const std::uint8_t* src;
};

}  // namespace

void detail::reduce_axis(const char* api, DType type, AxisFold fold, bool each_row, Local dst,
                         Local src, const Local* scratch, Matrix shape, Site site) {
  const bool sums = fold == AxisFold::Sum || is_mean(fold);
  Call call(sums ? kSums : is_logical(fold) ? kLogical : kExtremes, type, site, api);
  if (call.is_ignored()) return;
  const bool on_bytes = is_logical(fold) && (type == DType::UInt8 || type == DType::Bool);
  const RowMaths maths(call, shape);
  const std::uint32_t size = call.element_bytes();
  const std::uint64_t reach = reach_of(shape, size);
  if (reach == 0) return;
  const std::uint64_t dst_bytes = std::uint64_t{each_row ? shape.rows : shape.columns} * size;
  call.writes(dst, dst_bytes, "dst", {.alignment = size});
  call.reads(src, reach, "src");
  call.spoils(scratch);

  const auto work = [&] {
    std::uint8_t* to = call.memory().modify(dst, dst_bytes);
    const AxisReduction job{call, maths, fold, shape, to, call.memory().read(src, reach)};
    if (on_bytes) return job.reduce_bytes(each_row);
    each_row ? job.reduce_each_row() : job.reduce_each_column();
  };
  call.run(repeats_over(shape, 1), work, [&](Tracer& tracer) {
    const Extent all = Extent::of(dst, 0, dst_bytes, size * 8);
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      const Extent row = row_extent(src, shape, i, size);
      if (each_row) {
        tracer.write(Flow::Mix, Extent::of(dst, i * size, size, size * 8), {row});
      } else {
        tracer.write(Flow::Lanes, all, {row, i == 0 ? row : all});
      }
    }
  });
}

}  // namespace hostcore
