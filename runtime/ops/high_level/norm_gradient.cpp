#include "hostcore/detail/normalize.h"
#include "ops/high_level/rows.h"
#include "ops/high_level/rules.h"

// LayerNorm's gradients.
namespace hostcore {
namespace {

const Op kLayerNormGrad({.name = "LayerNormGrad",
                         .types = Types(kFloats).without(k310BAnd910A),
                         .cost = Cost::Two});
const Op kLayerNormGradBeta({.name = "LayerNormGradBeta",
                             .types = Types(kFloats).without(k310BAnd910A),
                             .cost = Cost::Two});

}  // namespace

void detail::layer_norm_gradient(const LayerNormGradient& in, Matrix shape, Site site) {
  RowCall call(kLayerNormGrad, in.type, shape, site);
  if (!call.begin("GetLayerNormGradNDTilingInfo")) return;
  const Rows result = call.output("pdX", in.src_gradient);
  const Rows normalized = call.output("resForGamma", in.normalized);
  const Rows dy = call.input("dy", in.dst_gradient);
  const Rows x = call.input("x", in.src);
  const Rows variances = call.input("variance", in.variance, in.type, packed_column(shape.rows));
  const Rows means = call.input("mean", in.mean, in.type, packed_column(shape.rows));
  const Rows weights = call.input("gamma", in.gamma, in.type, single_row(shape.columns));
  take_scratch(call, in.scratch, row_of_floats(shape.columns));

  const auto work = [&] {
    float *centred = call.row(0), *g = call.row(1), *gamma = call.row(2), *terms = call.row(3);
    const float share = 1 / static_cast<float>(shape.columns);
    weights.load(0, gamma);
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      const float r = 1 / call.apply(LaneOp::Sqrt, variances.first(i) + in.epsilon);
      x.load(i, centred);
      call.apply(LaneOp::Adds, centred, centred, -means.first(i));
      dy.load(i, g);
      call.apply(LaneOp::Mul, g, g, gamma);
      call.apply(LaneOp::Mul, terms, g, centred);
      const float by_variance = -0.5F * r * r * r * call.total(Fold::Sum, terms);
      const float by_mean =
          -r * call.total(Fold::Sum, g) - 2 * share * by_variance * call.total(Fold::Sum, centred);
      call.apply(LaneOp::Muls, g, g, r);
      call.apply(LaneOp::Muls, terms, centred, 2 * share * by_variance);
      call.apply(LaneOp::Add, g, g, terms);
      call.apply(LaneOp::Adds, g, g, by_mean * share);
      call.apply(LaneOp::Muls, centred, centred, r);
      result.store(i, g);
      normalized.store(i, centred);
    }
  };
  call.run(repeats_over(shape, 12), work, [&](Tracer& tracer) {
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      tracer.write(
          Flow::Mix, result.extent(i),
          {dy.extent(i), x.extent(i), weights.extent(0), variances.extent(i), means.extent(i)});
      tracer.write(Flow::Mix, normalized.extent(i),
                   {x.extent(i), variances.extent(i), means.extent(i)});
    }
    if (!in.reuses_source || in.type != DType::Float32) return;
    for (const Rows& source : {x, dy}) source.trace_spoilt(tracer, {&result, &normalized});
  });
}

void detail::layer_norm_weight_gradients(DType type, Local gamma_gradient, Local beta_gradient,
                                         Local normalized, Local dst_gradient, const Local* scratch,
                                         Matrix shape, Site site) {
  RowCall call(kLayerNormGradBeta, type, shape, site);
  if (!call.begin("GetLayerNormGradBetaNDTilingInfo")) return;
  const Rows by_gamma = call.output("pdGamma", gamma_gradient, type, single_row(shape.columns));
  const Rows by_beta = call.output("pdBeta", beta_gradient, type, single_row(shape.columns));
  const Rows x = call.input("resForGamma", normalized);
  const Rows dy = call.input("dy", dst_gradient);
  take_scratch(call, scratch, kPerhapsSome);

  const auto work = [&] {
    float *gamma = call.row(0), *beta = call.row(1), *g = call.row(2), *terms = call.row(3);
    for (float* sums : {gamma, beta}) std::fill_n(sums, shape.columns, 0.0F);
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      dy.load(i, g);
      x.load(i, terms);
      call.apply(LaneOp::Mul, terms, terms, g);
      call.apply(LaneOp::Add, gamma, gamma, terms);
      call.apply(LaneOp::Add, beta, beta, g);
    }
    by_gamma.store(0, gamma);
    by_beta.store(0, beta);
  };
  call.run(repeats_over(shape, 3), work, [&](Tracer& tracer) {
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      tracer.write(Flow::Lanes, by_gamma.extent(0),
                   {x.extent(i), dy.extent(i), i == 0 ? x.extent(0) : by_gamma.extent(0)});
      tracer.write(Flow::Lanes, by_beta.extent(0),
                   {dy.extent(i), i == 0 ? dy.extent(0) : by_beta.extent(0)});
    }
  });
}

}  // namespace hostcore
