#include "hostcore/detail/normalize.h"
#include "ops/high_level/rows.h"
#include "ops/high_level/rules.h"

namespace hostcore {
namespace {

const Op kWelfordUpdate({.name = "WelfordUpdate",
                         .types = Types(kFloats).without(k310BAnd910A),
                         .cost = Cost::Two});
const Op kWelfordFinalize({.name = "WelfordFinalize",
                           .types = Types(kFloats).without(k310BAnd910A),
                           .cost = Cost::Two});

struct WelfordRows {
  WelfordRows(RowCall& call, const detail::Welford& in, Matrix results)
      : out_mean(call.output("outMean", in.out_mean, DType::Float32, results)),
        out_squares(call.output("outVariance", in.out_squares, DType::Float32, results)),
        in_mean(call.input("inMean", in.in_mean, DType::Float32, single_row(in.length))),
        in_squares(call.input("inVariance", in.in_squares, DType::Float32, single_row(in.length))) {
  }

  Rows out_mean, out_squares, in_mean, in_squares;
};

}  // namespace

void detail::welford_update(const Welford& in, DType type, Local row, float weight, Site site) {
  const Matrix shape = single_row(in.length);
  RowCall call(kWelfordUpdate, type, shape, site);
  if (!call.begin()) return;
  const WelfordRows t(call, in, shape);
  const Rows values = call.input("x", row);
  take_scratch(call, in.scratch, kPerhapsSome);

  const auto work = [&] {
    float *x = call.row(0), *mean = call.row(1), *squares = call.row(2);
    float *distance = call.row(3), *step = call.row(4);
    values.load(0, x);
    t.in_mean.load(0, mean);
    t.in_squares.load(0, squares);
    call.apply(LaneOp::Sub, distance, x, mean);
    call.apply(LaneOp::Muls, step, distance, weight);
    call.apply(LaneOp::Add, mean, mean, step);
    call.apply(LaneOp::Sub, step, x, mean);
    call.apply(LaneOp::Mul, step, step, distance);
    call.apply(LaneOp::Add, squares, squares, step);
    t.out_mean.store(0, mean);
    t.out_squares.store(0, squares);
  };
  call.run(repeats_over(shape, 6), work, [&](Tracer& tracer) {
    tracer.write(Flow::Lanes, t.out_squares.extent(0),
                 {values.extent(0), t.in_mean.extent(0), t.in_squares.extent(0)});
    tracer.write(Flow::Lanes, t.out_mean.extent(0), {values.extent(0), t.in_mean.extent(0)});
  });
}

void detail::welford_finalize(const Welford& in, const Local* counts, std::uint32_t count,
                              float weight, Site site) {
  const Matrix shape = single_row(in.length);
  RowCall call(kWelfordFinalize, DType::Float32, shape, site);
  if (!call.begin()) return;
  const WelfordRows t(call, in, packed_column(1));
  const Rows given =
      counts != nullptr ? call.input("counts", *counts, DType::Int32, shape) : Rows();
  take_scratch(call, in.scratch, kPerhapsSome);

  const auto work = [&] {
    float *means = call.row(0), *squares = call.row(1), *sizes = call.row(2), *terms = call.row(3);
    t.in_mean.load(0, means);
    t.in_squares.load(0, squares);
    std::fill_n(sizes, in.length, static_cast<float>(count));
    if (given) given.load(0, sizes);
    call.apply(LaneOp::Mul, terms, means, sizes);
    const float mean = call.total(Fold::Sum, terms) / call.total(Fold::Sum, sizes);
    call.apply(LaneOp::Adds, terms, means, -mean);
    call.apply(LaneOp::Mul, terms, terms, terms);
    call.apply(LaneOp::Mul, terms, terms, sizes);
    call.apply(LaneOp::Add, terms, terms, squares);
    t.out_mean.fill(0, mean);
    t.out_squares.fill(0, weight * call.total(Fold::Sum, terms));
  };
  call.run(repeats_over(shape, 8), work, [&](Tracer& tracer) {
    const Extent sizes = (given ? given : t.in_mean).extent(0);
    tracer.write(Flow::Mix, t.out_squares.extent(0),
                 {t.in_mean.extent(0), t.in_squares.extent(0), sizes});
    tracer.write(Flow::Mix, t.out_mean.extent(0), {t.in_mean.extent(0), sizes});
  });
}

}  // namespace hostcore
