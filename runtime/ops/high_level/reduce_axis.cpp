#include "ops/high_level/rows.h"
#include "ops/high_level/rules.h"
#include "ops/registers/integer_reduction.h"

// Sum, Mean and the Pattern::Reduce forms.
namespace hostcore {
namespace {

using detail::AxisFold;

// The Pattern forms are only on the split chips.
constexpr Types split_only(Types types) {
  return types.without(k310BAnd910A | arch_set(Arch::Ascend310P));
}
constexpr TypeSet kFlags = kFloats | type_set(DType::UInt8, DType::Bool);

const Op kSum({.name = "Sum", .types = kFloats, .cost = Cost::Two, .sums = true});
const Op kMean({.name = "Mean", .types = kFloats, .cost = Cost::Two, .sums = true});
// In the order of AxisFold.
const Op kPatterns[] = {
    Op({.name = "ReduceSum with a Pattern",
        .types = split_only(Types(kFloats).on(arch_set(Arch::A2), type_set(DType::Float32))),
        .cost = Cost::Two,
        .sums = true}),
    Op({.name = "ReduceMax with a Pattern",
        .types = split_only(kFloats),
        .cost = Cost::RepeatExtreme}),
    Op({.name = "ReduceMin with a Pattern",
        .types = split_only(kFloats),
        .cost = Cost::RepeatExtreme}),
    Op({.name = "ReduceMean", .types = split_only(kFloats), .cost = Cost::Two, .sums = true}),
    Op({.name = "ReduceProd", .types = split_only(kFloats), .cost = Cost::Two, .sums = true}),
    Op({.name = "ReduceAny", .types = split_only(kFlags), .cost = Cost::Two}),
    Op({.name = "ReduceAll", .types = split_only(kFlags), .cost = Cost::Two})};

bool is_mean(AxisFold fold) { return fold == AxisFold::Mean || fold == AxisFold::WideMean; }

// Of values that are 0 or 1, any is the largest and all is the least.
Fold basic_fold(AxisFold fold) {
  if (fold == AxisFold::Max || fold == AxisFold::Any) return Fold::Max;
  return fold == AxisFold::Min || fold == AxisFold::All ? Fold::Min : Fold::Sum;
}

struct AxisReduction {
  void reduce_bytes(bool each_row) const {
    const std::uint32_t results = each_row ? shape.rows : shape.columns;
    std::uint8_t* found = working_memory<AxisReduction>(results);
    std::memset(found, fold == AxisFold::Any ? 0 : 0xFF, results);
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      for (std::uint32_t j = 0; j < shape.columns; ++j) {
        std::uint8_t& result = found[each_row ? i : j];
        const std::uint8_t value = *src.bytes(i, j);
        result = fold == AxisFold::Any ? std::max(result, value) : std::min(result, value);
      }
    }
    std::memcpy(dst.bytes(0), found, results);
  }

  void reduce_each_row() const {
    const Reducer reducer(call.core(), call.type(), basic_fold(fold));
    float* values = call.row(0);
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      float result = 1;
      if (fold == AxisFold::Product) {
        src.load(i, values);
        for (std::uint32_t j = 0; j < shape.columns; ++j) result *= values[j];
      } else if (fold == AxisFold::WideMean) {
        src.load(i, values);
        result = call.total(Fold::Sum, values);
      } else {
        result = reducer.value_of(reducer.total(src.bytes(i), shape.columns));
      }
      if (is_mean(fold)) result *= 1 / static_cast<float>(shape.columns);
      dst.fill(i, result);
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
      call.apply(op, end - length, end - length, end);
    };
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      src.load(i, end);
      end += length;
      for (std::uint32_t joins = __builtin_ctz(i + 1); joins != 0; --joins) join_top_two();
    }
    while (end != bottom + length) join_top_two();
    if (is_mean(fold)) call.apply(LaneOp::Muls, bottom, bottom, 1 / static_cast<float>(shape.rows));
    dst.store(0, bottom);
  }

  const RowCall& call;
  AxisFold fold;
  Matrix shape;
  Rows dst;
  Rows src;
};

}  // namespace

void detail::reduce_axis(const AxisReducing& in, Site site) {
  if (in.has_pattern && in.fold <= AxisFold::Min && registers::reduces_integers(in.type, site))
    return registers::reduce_integers(in, false, site);
  const Matrix& shape = in.shape;
  const Op& op = in.has_pattern             ? kPatterns[static_cast<int>(in.fold)]
                 : in.fold == AxisFold::Sum ? kSum
                                            : kMean;
  RowCall call(op, in.type, shape, site);
  if (!call.begin()) return;
  if (!in.has_pattern) {
    if (shape.rows > 1) expect_whole_blocks(call, kDocumented, "inner", shape.pitch, in.type);
  } else if (call.core().chip().arch == Arch::A2 && shape.rows > 1) {
    expect_whole_blocks(call, kUnconfirmed, "row length without srcInnerPad", shape.pitch, in.type);
  }
  const Matrix results = in.each_row ? packed_column(shape.rows) : Matrix{1, shape.columns, 1};
  const AxisReduction reduction{call, in.fold, shape, call.output("dst", in.dst, in.type, results),
                                call.input("src", in.src)};
  // A long row of Sum or Mean leaves a partial sum for each repeat.
  const std::uint64_t sums = in.has_pattern ? 0 : divide_up(shape.columns, call.lanes());
  take_scratch(call, in.scratch, {sums > 1 ? bytes_of(in.type, sums) : 0, false});

  const auto work = [&] {
    if (bits_of(in.type) == 8) return reduction.reduce_bytes(in.each_row);
    in.each_row ? reduction.reduce_each_row() : reduction.reduce_each_column();
  };
  call.run(repeats_over(shape, 1), work, [&](Tracer& tracer) {
    const Rows& dst = reduction.dst;
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      const Extent row = reduction.src.extent(i);
      if (in.each_row) {
        tracer.write(Flow::Mix, dst.extent(i), {row});
      } else {
        tracer.write(Flow::Lanes, dst.extent(0), {row, i == 0 ? row : dst.extent(0)});
      }
    }
    if (in.reuses_source) reduction.src.trace_spoilt(tracer, {&dst});
  });
}

}  // namespace hostcore
