#include "hostcore/detail/normalize.h"

#include <utility>

#include "ops/high_level/row_steps.h"
#include "ops/high_level/rules.h"

// The norms' forward calls.
namespace hostcore {
namespace {

using detail::Norm;

const Op kRmsNorm({.name = "RmsNorm", .types = kFloats, .cost = Cost::Two});
const Op kLayerNorm({.name = "LayerNorm", .types = kFloats, .cost = Cost::Two});
const Op kBatchNorm({.name = "BatchNorm", .types = kFloats, .cost = Cost::Two});
const Op kDeepNorm({.name = "DeepNorm",
                    .types = Types(kFloats).without(k310BAnd910A),
                    .cost = Cost::Two});
const Op kNormalize({.name = "Normalize", .types = kFloats, .cost = Cost::Two});
const Op kGroupNorm({.name = "GroupNorm",
                     .types = Types(kFloats).without(k310BAnd910A | arch_set(Arch::Ascend310P)),
                     .cost = Cost::Two});

// The tensors of a norm that subtracts a mean.
struct NormRows {
  NormRows(RowCall& call, const Norm& norm, Matrix statistics, Matrix weights)
      : dst(call.batch_output("dst", norm.dst)),
        src(call.batch_input("src", norm.src)),
        gamma(call.input("gamma", norm.gamma, norm.type, weights)),
        beta(call.input("beta", norm.beta, norm.type, weights)),
        mean(call.output("mean", norm.mean, norm.type, statistics)),
        variance(call.output("variance", norm.variance, norm.type, statistics)),
        spoils_source(norm.reuses_source && norm.type == DType::Float32) {}

  void finish_trace(Tracer& tracer) const {
    if (spoils_source) src.trace_spoilt(tracer, {&dst, &mean, &variance});
  }

  Rows dst, src, gamma, beta, mean, variance;
  bool spoils_source;
};

// The device scales each term before it sums, and takes the root by way of a logarithm.
PerRow scaled_sums(const RowCall& call, const BatchData& x, float scale) {
  return RowSteps(call, x).then(LaneOp::Muls, scale).sums();
}

PerRow scaled_squares(const RowCall& call, const BatchData& x, const PerRow& means, float scale) {
  return RowSteps(call, x)
      .then(LaneOp::Adds, map_rows(means, std::negate()))
      .squared()
      .then(LaneOp::Muls, scale)
      .sums();
}

PerRow inverse_roots(const RowCall& call, const PerRow& variances, float epsilon) {
  const PerRow logarithms =
      call.apply(LaneOp::Ln, map_rows(variances, [&](float value) { return value + epsilon; }));
  return call.apply(LaneOp::Exp, map_rows(logarithms, [](float value) { return -0.5F * value; }));
}

// The newer calls take a plain root.
PerRow reciprocals_of_roots(const RowCall& call, const PerRow& variances, float epsilon) {
  const PerRow roots =
      call.apply(LaneOp::Sqrt, map_rows(variances, [&](float value) { return value + epsilon; }));
  return map_rows(roots, [](float root) { return 1 / root; });
}

// (x - mean) x factor x gamma + beta. Either of the last two may be null.
void store_normalized(const RowCall& call, const Rows& dst, RowBatch batch, const BatchData& x,
                      const PerRow& means, const PerRow& factors, const float* gamma,
                      const float* beta) {
  const PerRow shifts = map_rows(means, std::negate());
  RowSteps steps(call, x);
  steps.then(LaneOp::Adds, shifts).then(LaneOp::Muls, factors);
  if (gamma != nullptr) steps.then(LaneOp::Mul, gamma);
  if (beta != nullptr) steps.then(LaneOp::Add, beta);
  const BatchData result = dst.in_place_or(call.room_for(batch), batch);
  steps.store(result);
  dst.store(batch, result);
}

// LayerNorm, or with an addend DeepNorm.
void normalize_rows(RowCall& call, const Norm& norm, Matrix shape, const Local* addend,
                    float alpha) {
  const NormRows t(call, norm, packed_column(shape.rows), single_row(shape.columns));
  const Rows added = addend != nullptr ? call.input("gx", *addend) : Rows();
  take_scratch(call, norm.scratch, row_of_floats(shape.columns));

  const auto work = [&] {
    float *gamma = call.row(0), *beta = call.row(1);
    t.gamma.load(0, gamma);
    t.beta.load(0, beta);
    const float share = 1 / static_cast<float>(shape.columns);
    call.for_each_batch([&](RowBatch batch) {
      const BatchData room = call.room_for(batch);
      BatchData x = t.src.data(batch, room);
      if (added) {
        RowSteps(call, std::exchange(x, room)).then(LaneOp::Muls, alpha).store(room);
        for (std::uint32_t i = 0; i < batch.rows; ++i) {
          call.apply(LaneOp::Add, room.floats(i), room.floats(i),
                     added.floats(batch.first + i, call.row(2)));
        }
      }
      const PerRow means = scaled_sums(call, x, share);
      const PerRow variances = scaled_squares(call, x, means, share);
      const PerRow factors = inverse_roots(call, variances, norm.epsilon);
      store_normalized(call, t.dst, batch, x, means, factors, gamma, beta);
      t.mean.fill(batch, means);
      t.variance.fill(batch, variances);
    });
  };
  call.run(repeats_over(shape, added ? 10 : 8), work, [&](Tracer& tracer) {
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      tracer.write(Flow::Mix, t.mean.extent(i),
                   {t.src.extent(i), (added ? added : t.src).extent(i)});
      tracer.write(Flow::Mix, t.variance.extent(i), {t.mean.extent(i)});
      tracer.write(Flow::Mix, t.dst.extent(i),
                   {t.mean.extent(i), t.gamma.extent(0), t.beta.extent(0)});
    }
    t.finish_trace(tracer);
  });
}

}  // namespace

void detail::rms_norm(DType type, Local dst, Local src, Local gamma, const Local* scratch,
                      float epsilon, Matrix shape, bool is_basic_block, Site site) {
  RowCall call(kRmsNorm, type, shape, site);
  if (!call.begin("GetRmsNormTilingInfo")) return;
  if (is_basic_block) expect_basic_block(call, kUnconfirmed, shape.rows, shape.columns);
  const Rows to = call.batch_output("dst", dst);
  const Rows from = call.batch_input("src", src);
  const Rows weights = call.input("gamma", gamma, type, single_row(shape.columns));
  take_scratch(call, scratch, row_of_floats(shape.columns));

  const auto work = [&] {
    const float* scale = weights.floats(0, call.row(0));
    const float share = 1 / static_cast<float>(shape.columns);
    call.for_each_batch([&](RowBatch batch) {
      const BatchData room = call.room_for(batch);
      const BatchData x = from.data(batch, room);
      const BatchData result = to.in_place_or(room, batch);
      const PerRow means =
          map_rows(RowSteps(call, x).squared().sums(), [&](float sum) { return sum * share; });
      RowSteps(call, x)
          .then(LaneOp::Muls, reciprocals_of_roots(call, means, epsilon))
          .then(LaneOp::Mul, scale)
          .store(result);
      to.store(batch, result);
    });
  };
  call.run(repeats_over(shape, 4), work, [&](Tracer& tracer) {
    for (std::uint32_t i = 0; i < shape.rows; ++i)
      tracer.write(Flow::Mix, to.extent(i), {from.extent(i), weights.extent(0)});
  });
}

void detail::layer_norm(const Norm& norm, Matrix shape, Site site) {
  RowCall call(kLayerNorm, norm.type, shape, site);
  if (call.begin("GetLayerNormNDTilingInfo")) normalize_rows(call, norm, shape, nullptr, 1);
}

void detail::normalize(const Normalization& norm, Matrix shape, Site site) {
  const bool is_given = norm.variance != nullptr;
  RowCall call(is_given ? kNormalize : kLayerNorm, norm.type, shape, site);
  if (!call.begin()) return;
  if (norm.weight_type != DType::Float32 && norm.weight_type != norm.type)
    call.refuse(message("gamma and beta are {}, but must be float32 or of the data's type",
                        name_of(norm.weight_type)));
  const Matrix column = packed_column(shape.rows);
  const auto weights = [&](const char* role, const Local* tensor) {
    return tensor != nullptr
               ? call.input(role, *tensor, norm.weight_type, single_row(shape.columns))
               : Rows();
  };
  const Rows dst = call.batch_output("dst", norm.dst);
  const Rows src = call.batch_input("src", norm.src);
  const Rows gamma = weights("gamma", norm.gamma), beta = weights("beta", norm.beta);
  const Rows rstd = call.output("rstd", norm.inverse_deviation, DType::Float32, column);
  const Rows means = is_given ? call.input("mean", norm.mean, DType::Float32, column)
                              : call.output("mean", norm.mean, DType::Float32, column);
  const Rows variances =
      is_given ? call.input("variance", *norm.variance, DType::Float32, column) : means;
  take_scratch(call, norm.scratch, kPerhapsSome);

  const auto work = [&] {
    float* scale = gamma ? call.row(0) : nullptr;
    float* shift = beta ? call.row(1) : nullptr;
    if (gamma) gamma.load(0, scale);
    if (beta) beta.load(0, shift);
    const float share = 1 / static_cast<float>(shape.columns);
    call.for_each_batch([&](RowBatch batch) {
      const BatchData x = src.data(batch, call.room_for(batch));
      const PerRow centres = is_given ? means.firsts(batch) : scaled_sums(call, x, share);
      const PerRow factors = reciprocals_of_roots(
          call, is_given ? variances.firsts(batch) : scaled_squares(call, x, centres, share),
          norm.epsilon);
      store_normalized(call, dst, batch, x, centres, factors, scale, shift);
      if (!is_given) means.fill(batch, centres);
      rstd.fill(batch, factors);
    });
  };
  call.run(repeats_over(shape, is_given ? 4 : 8), work, [&](Tracer& tracer) {
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      const Extent row = src.extent(i);
      if (!is_given) tracer.write(Flow::Mix, means.extent(i), {row});
      tracer.write(Flow::Mix, rstd.extent(i), {variances.extent(i)});
      tracer.write(Flow::Mix, dst.extent(i),
                   {row, means.extent(i), rstd.extent(i), gamma ? gamma.extent(0) : row,
                    beta ? beta.extent(0) : row});
    }
  });
}

void detail::deep_norm(const Norm& norm, Local addend, float alpha, Matrix shape,
                       bool is_basic_block, Site site) {
  constexpr std::uint32_t kLongestRow = 2040;
  RowCall call(kDeepNorm, norm.type, shape, site);
  if (!call.begin("GetDeepNormTilingInfo")) return;
  if (is_basic_block) expect_basic_block(call, kUnconfirmed, shape.rows, shape.columns);
  if (shape.columns > kLongestRow)
    break_rule(call, kDocumented, "row-length",
               message("H is {}, but at most {} is allowed", shape.columns, kLongestRow));
  normalize_rows(call, norm, shape, &addend, alpha);
}

void detail::group_norm(const Norm& norm, Matrix shape, std::uint32_t channels,
                        std::uint32_t groups, Site site) {
  RowCall call(kGroupNorm, norm.type, shape, site);
  if (!call.begin("GetGroupNormNDTilingInfo")) return;
  if (groups == 0 || channels % groups != 0)
    call.refuse(message("{} channels do not make {} equal groups", channels, groups));
  const std::uint32_t members = channels / groups;
  const std::uint32_t count = shape.rows / members;
  const NormRows t(call, norm, packed_column(count), packed_column(channels));
  take_scratch(call, norm.scratch, row_of_floats(shape.columns));

  const auto normalize_group = [&](std::uint32_t group) {
    const BatchData room = call.room_for({0, 1});
    const std::uint32_t first = group * members;
    const float share = 1 / (static_cast<float>(members) * static_cast<float>(shape.columns));
    float mean = 0;
    float variance = 0;
    for (std::uint32_t i = first; i < first + members; ++i)
      mean += scaled_sums(call, t.src.data({i, 1}, room), share)[0];
    for (std::uint32_t i = first; i < first + members; ++i)
      variance += scaled_squares(call, t.src.data({i, 1}, room), {mean}, share)[0];
    const float factor = inverse_roots(call, {variance}, norm.epsilon)[0];
    for (std::uint32_t i = first; i < first + members; ++i) {
      const BatchData result = t.dst.in_place_or(room, {i, 1});
      RowSteps(call, t.src.data({i, 1}, room))
          .then(LaneOp::Adds, -mean)
          .then(LaneOp::Muls, factor)
          .then(LaneOp::Muls, t.gamma.first(i % channels))
          .then(LaneOp::Adds, t.beta.first(i % channels))
          .store(result);
      t.dst.store({i, 1}, result);
    }
    t.mean.fill(group, mean);
    t.variance.fill(group, variance);
  };
  const auto flow = [&](Tracer& tracer) {
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      const Extent mean = t.mean.extent(i / members);
      tracer.write(Flow::Mix, mean, {t.src.extent(i), i % members == 0 ? t.src.extent(i) : mean});
      tracer.write(Flow::Mix, t.variance.extent(i / members), {mean});
    }
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      tracer.write(
          Flow::Mix, t.dst.extent(i),
          {t.mean.extent(i / members), t.gamma.extent(i % channels), t.beta.extent(i % channels)});
    }
    t.finish_trace(tracer);
  };
  call.run(
      repeats_over(shape, 8),
      [&] {
        for (std::uint32_t group = 0; group < count; ++group) normalize_group(group);
      },
      flow);
}

void detail::batch_norm(const Norm& norm, Matrix shape, bool is_basic_block, Site site) {
  RowCall call(kBatchNorm, norm.type, shape, site);
  if (!call.begin("GetBatchNormNDTilingInfo")) return;
  expect_whole_blocks(call, kDocumented, "S x H", shape.columns, norm.type);
  if (is_basic_block) expect_basic_block(call, kDocumented, shape.rows, shape.columns);
  const NormRows t(call, norm, single_row(shape.columns), packed_column(shape.rows));
  take_scratch(call, norm.scratch, {kBlockBytes, true});

  const auto work = [&] {
    float *row = call.row(0), *mean = call.row(1), *variance = call.row(2), *scale = call.row(3);
    const auto average_into = [&](float* result, const auto& load) {
      std::fill_n(result, shape.columns, 0.0F);
      for (std::uint32_t i = 0; i < shape.rows; ++i) {
        load(i);
        call.apply(LaneOp::Muls, row, row, 1 / static_cast<float>(shape.rows));
        call.apply(LaneOp::Add, result, result, row);
      }
    };
    const auto load_centred = [&](std::uint32_t i) {
      t.src.load(i, row);
      call.apply(LaneOp::Sub, row, row, mean);
    };
    average_into(mean, [&](std::uint32_t i) { t.src.load(i, row); });
    average_into(variance, [&](std::uint32_t i) {
      load_centred(i);
      call.apply(LaneOp::Mul, row, row, row);
    });
    for (std::uint32_t first = 0; first < shape.columns; first += RowBatch::kMostRows) {
      const std::uint32_t count = std::min(RowBatch::kMostRows, shape.columns - first);
      PerRow some{};
      std::copy_n(variance + first, count, some.begin());
      std::copy_n(inverse_roots(call, some, norm.epsilon).begin(), count, scale + first);
    }
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      load_centred(i);
      call.apply(LaneOp::Mul, row, row, scale);
      call.apply(LaneOp::Muls, row, row, t.gamma.first(i));
      call.apply(LaneOp::Adds, row, row, t.beta.first(i));
      t.dst.store(i, row);
    }
    t.mean.store(0, mean);
    t.variance.store(0, variance);
  };
  call.run(repeats_over(shape, 8), work, [&](Tracer& tracer) {
    const Extent mean = t.mean.extent(0);
    for (std::uint32_t i = 0; i < shape.rows; ++i)
      tracer.write(Flow::Lanes, mean, {t.src.extent(i), i == 0 ? t.src.extent(i) : mean});
    tracer.write(Flow::Lanes, t.variance.extent(0), {mean});
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      tracer.write(Flow::Mix, t.dst.extent(i), {t.gamma.extent(i), t.beta.extent(i)});
      tracer.write(Flow::Lanes, t.dst.extent(i), {t.dst.extent(i), mean});
    }
    t.finish_trace(tracer);
  });
}

}  // namespace hostcore
