#include "hostcore/detail/normalize.h"

#include "ops/high_level/rows.h"

namespace hostcore {
namespace {

const Op kSoftMax({.name = "SoftMax", .types = kFloats, .cost = Cost::Two});
const Op kSimpleSoftMax({.name = "SimpleSoftMax", .types = kFloats, .cost = Cost::Two});
const Op kRmsNorm({.name = "RmsNorm", .types = kFloats, .cost = Cost::Two});
const Op kLayerNorm({.name = "LayerNorm", .types = kFloats, .cost = Cost::Two});
const Op kCumSum({.name = "CumSum", .types = kFloats, .cost = Cost::Two});

// A call that makes each row of dst from the same row of src. The two may be one tensor.
class RowCall : public Call {
 public:
  RowCall(const Op& op, DType type, Local dst, Local src, Matrix shape, Site site)
      : Call(op, type, site), dst_(dst), src_(src), shape_(shape) {}

  // False when there is nothing to do.
  bool check_operands(const char* source_of_shape) {
    if (is_ignored()) return false;
    if (shape_.rows == 0 && shape_.columns == 0 && source_of_shape != nullptr) {
      refuse(message("shape is empty: fill in its tiling with {}", source_of_shape));
    }
    writes(dst_, reach(), "dst");
    reads(src_, reach(), "src");
    return reach() != 0;
  }
  std::uint64_t row_bytes() const { return std::uint64_t{shape_.columns} * element_bytes(); }

  // Call before reading any other operand.
  void open() {
    to_ = memory().modify(dst_, reach());
    from_ = memory().read(src_, reach());
  }
  // Calls change(index, row) on each row as floats, in working row 0.
  template <class Change>
  void transform(const RowMaths& maths, const Change& change) const {
    float* row = maths.row(0);
    for (std::uint32_t i = 0; i < shape_.rows; ++i) {
      const std::uint64_t offset = i * shape_.pitch * element_bytes();
      maths.load(row, from_ + offset, type());
      change(i, row);
      maths.store(to_ + offset, row, type());
    }
  }

  Extent dst_row(std::uint32_t i) const { return row_extent(dst_, shape_, i, element_bytes()); }
  Extent src_row(std::uint32_t i) const { return row_extent(src_, shape_, i, element_bytes()); }
  Extent first_row_of(Local tensor) const { return row_extent(tensor, shape_, 0, element_bytes()); }

 private:
  std::uint64_t reach() const { return reach_of(shape_, element_bytes()); }

  Local dst_;
  Local src_;
  Matrix shape_;
  std::uint8_t* to_ = nullptr;
  const std::uint8_t* from_ = nullptr;
};

}  // namespace

void detail::softmax(DType type, Local dst, Local src, const SoftmaxStatistics* statistics,
                     const Local* scratch, Matrix shape, Site site) {
  const bool are_given = statistics != nullptr && statistics->are_inputs;
  const bool are_wanted = statistics != nullptr && !are_given;
  RowCall call(are_given ? kSimpleSoftMax : kSoftMax, type, dst, src, shape, site);
  if (!call.check_operands("SoftMaxTilingFunc, or pass a SoftMaxShapeInfo")) return;
  const RowMaths maths(call, shape);
  const std::uint64_t statistic_bytes = std::uint64_t{shape.rows} * kBlockBytes;
  if (statistics != nullptr) {
    const Call of_statistics(call.plan().info, statistics->type, site);
    call.updates(statistics->sum, statistic_bytes, "sum");
    call.updates(statistics->max, statistic_bytes, "max");
  }
  call.spoils(scratch);

  const auto work = [&] {
    // modify() also for inputs, so that opening dst cannot move them.
    std::uint8_t* sums = nullptr;
    std::uint8_t* maxima = nullptr;
    if (statistics != nullptr) {
      sums = call.memory().modify(statistics->sum, statistic_bytes);
      maxima = call.memory().modify(statistics->max, statistic_bytes);
    }
    call.open();
    float* divisor = maths.row(1);
    call.transform(maths, [&](std::uint32_t i, float* row) {
      const std::size_t at = std::size_t{i} * kBlockBytes;
      const float max =
          are_given ? maths.load_one(maxima + at, statistics->type) : maths.total(Fold::Max, row);
      maths.apply(LaneOp::Adds, row, row, -max);
      maths.apply(LaneOp::Exp, row, row);
      const float sum =
          are_given ? maths.load_one(sums + at, statistics->type) : maths.total(Fold::Sum, row);
      std::fill_n(divisor, shape.columns, sum);
      maths.apply(LaneOp::Div, row, row, divisor);
      if (!are_wanted) return;
      const std::uint32_t copies = kBlockBits / bits_of(statistics->type);
      maths.store_one(sums + at, sum, statistics->type, copies);
      maths.store_one(maxima + at, max, statistics->type, copies);
    });
  };
  call.run(repeats_over(shape, are_given ? 4 : 8), work, [&](Tracer& tracer) {
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      const auto statistic = [&](Local tensor) {
        return Extent::of(tensor, i * kBlockBytes,
                          are_given ? bytes_of(statistics->type) : kBlockBytes);
      };
      if (are_given) {
        tracer.write(Flow::Mix, call.dst_row(i),
                     {call.src_row(i), statistic(statistics->sum), statistic(statistics->max)});
        continue;
      }
      if (are_wanted) {
        tracer.write(Flow::Mix, statistic(statistics->sum), {call.src_row(i)});
        tracer.write(Flow::Mix, statistic(statistics->max), {call.src_row(i)});
      }
      tracer.write(Flow::Mix, call.dst_row(i), {call.src_row(i)});
    }
  });
}

void detail::rms_norm(DType type, Local dst, Local src, Local gamma, const Local* scratch,
                      float epsilon, Matrix shape, Site site) {
  RowCall call(kRmsNorm, type, dst, src, shape, site);
  if (!call.check_operands("GetRmsNormTilingInfo")) return;
  const RowMaths maths(call, shape);
  call.reads(gamma, call.row_bytes(), "gamma");
  call.spoils(scratch);

  const auto work = [&] {
    call.open();
    float* scale = maths.row(1);
    float* squares = maths.row(2);
    maths.load(scale, call.memory().read(gamma, call.row_bytes()), type);
    call.transform(maths, [&](std::uint32_t, float* row) {
      maths.apply(LaneOp::Mul, squares, row, row);
      const float mean = maths.total(Fold::Sum, squares) * (1 / static_cast<float>(shape.columns));
      maths.apply(LaneOp::Muls, row, row, 1 / maths.apply(LaneOp::Sqrt, mean + epsilon));
      maths.apply(LaneOp::Mul, row, row, scale);
    });
  };
  call.run(repeats_over(shape, 4), work, [&](Tracer& tracer) {
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      tracer.write(Flow::Mix, call.dst_row(i), {call.src_row(i), call.first_row_of(gamma)});
    }
  });
}

void detail::layer_norm(DType type, const LayerNormTensors& tensors, const Local* scratch,
                        float epsilon, Matrix shape, Site site) {
  RowCall call(kLayerNorm, type, tensors.dst, tensors.src, shape, site);
  if (!call.check_operands("GetLayerNormNDTilingInfo")) return;
  const RowMaths maths(call, shape);
  const std::uint32_t size = call.element_bytes();
  const std::uint64_t statistic_bytes = std::uint64_t{shape.rows} * size;
  call.reads(tensors.gamma, call.row_bytes(), "gamma");
  call.reads(tensors.beta, call.row_bytes(), "beta");
  call.updates(tensors.mean, statistic_bytes, "mean", {.alignment = size});
  call.updates(tensors.variance, statistic_bytes, "variance", {.alignment = size});
  call.spoils(scratch);

  const auto work = [&] {
    std::uint8_t* means = call.memory().modify(tensors.mean, statistic_bytes);
    std::uint8_t* variances = call.memory().modify(tensors.variance, statistic_bytes);
    call.open();
    float* gamma = maths.row(1);
    float* beta = maths.row(2);
    float* terms = maths.row(3);
    maths.load(gamma, call.memory().read(tensors.gamma, call.row_bytes()), type);
    maths.load(beta, call.memory().read(tensors.beta, call.row_bytes()), type);
    const auto mean_of = [&](const float* values) {
      maths.apply(LaneOp::Muls, terms, values, 1 / static_cast<float>(shape.columns));
      return maths.total(Fold::Sum, terms);
    };
    call.transform(maths, [&](std::uint32_t i, float* row) {
      const float mean = mean_of(row);
      maths.apply(LaneOp::Adds, row, row, -mean);
      maths.apply(LaneOp::Mul, terms, row, row);
      const float variance = mean_of(terms);
      maths.apply(LaneOp::Muls, row, row,
                  maths.apply(LaneOp::Exp, -0.5F * maths.apply(LaneOp::Ln, variance + epsilon)));
      maths.apply(LaneOp::Mul, row, row, gamma);
      maths.apply(LaneOp::Add, row, row, beta);
      maths.store_one(means + i * size, mean, type);
      maths.store_one(variances + i * size, variance, type);
    });
  };
  call.run(repeats_over(shape, 8), work, [&](Tracer& tracer) {
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      tracer.write(Flow::Mix, Extent::of(tensors.mean, i * size, size), {call.src_row(i)});
      tracer.write(Flow::Mix, Extent::of(tensors.variance, i * size, size), {call.src_row(i)});
      tracer.write(
          Flow::Mix, call.dst_row(i),
          {call.src_row(i), call.first_row_of(tensors.gamma), call.first_row_of(tensors.beta)});
    }
  });
}

void detail::cumulative_sum(DType type, Local dst, const Local* last_row, Local src,
                            const Local* scratch, bool along_rows, Matrix shape, Site site) {
  RowCall call(kCumSum, type, dst, src, shape, site);
  if (!call.check_operands(nullptr)) return;
  const RowMaths maths(call, shape);
  if (last_row != nullptr) call.writes(*last_row, call.row_bytes(), "lastRow");
  call.spoils(scratch);

  const auto work = [&] {
    std::uint8_t* last =
        last_row != nullptr ? call.memory().modify(*last_row, call.row_bytes()) : nullptr;
    call.open();
    float* above = maths.row(1);
    call.transform(maths, [&](std::uint32_t i, float* row) {
      if (along_rows) {
        for (std::uint32_t j = 1; j < shape.columns; ++j) row[j] += row[j - 1];
        // Changes nothing but NaN and overflow, which become what an instruction makes of them.
        maths.apply(LaneOp::Muls, row, row, 1);
        return;
      }
      if (i != 0) maths.apply(LaneOp::Add, row, row, above);
      std::copy_n(row, shape.columns, above);
    });
    if (last != nullptr) maths.store(last, maths.row(0), type);
  };
  call.run(repeats_over(shape, along_rows ? 4 : 1), work, [&](Tracer& tracer) {
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      // Along a row, padding at its end spoils no sum before it.
      const Extent above = along_rows || i == 0 ? call.src_row(i) : call.dst_row(i - 1);
      tracer.write(Flow::Lanes, call.dst_row(i), {call.src_row(i), above});
    }
    if (last_row == nullptr) return;
    tracer.write(Flow::Copy, call.first_row_of(*last_row), {call.dst_row(shape.rows - 1)});
  });
}

}  // namespace hostcore
