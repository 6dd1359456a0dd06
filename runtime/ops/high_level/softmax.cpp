#include "hostcore/detail/softmax.h"

#include <cmath>

#include "ops/high_level/rows.h"
#include "ops/high_level/rules.h"

namespace hostcore {
namespace {

using detail::Softmax;
using Kind = Softmax::Kind;

constexpr Types kWithout910A = Types(kFloats).without(arch_set(Arch::Ascend910A));

// In the order of Kind.
const Op kSoftmaxes[] = {
    Op({.name = "SoftMax", .types = kFloats, .cost = Cost::Two}),
    Op({.name = "SimpleSoftMax", .types = kFloats, .cost = Cost::Two}),
    Op({.name = "LogSoftMax", .types = Types(kFloats).without(k310BAnd910A), .cost = Cost::Two}),
    Op({.name = "SoftmaxFlash", .types = kFloats, .cost = Cost::Two}),
    Op({.name = "SoftmaxFlashV2", .types = kWithout910A, .cost = Cost::Two})};
const Op kSoftmaxGrad({.name = "SoftmaxGrad", .types = kWithout910A, .cost = Cost::Two});
const Op kSoftmaxGradFront({.name = "SoftmaxGradFront", .types = kWithout910A, .cost = Cost::Two});
const Op kAdjustSoftMaxRes({.name = "AdjustSoftMaxRes", .types = kFloats, .always_runs = true});

bool begin(RowCall& call, const detail::SoftmaxShape& shape) {
  if (!call.begin("SoftMaxTilingFunc, or pass a SoftMaxShapeInfo")) return false;
  const Matrix& data = shape.data;
  if (data.rows > 1) expect_whole_blocks(call, kDocumented, "srcK", data.pitch, call.type());
  if (shape.is_basic_block && call.is_checked() && !detail::is_basic_block(data.rows, data.pitch)) {
    break_rule(call, kUnconfirmed, "basic-block",
               message("isBasicBlock needs a multiple of 8 rows, each a multiple of 64 below 2048, "
                       "not {} of {}",
                       data.rows, data.pitch));
  }
  return true;
}

Matrix whole_blocks(std::uint32_t rows, DType type) {
  const std::uint32_t length = kBlockBits / bits_of(type);
  return {rows, length, length};
}

// Makes `result` depend on every piece of a row.
void trace_fold(Tracer& tracer, const Extent& result, const Rows& rows, std::uint32_t row) {
  rows.for_each_piece([&](std::uint32_t column, std::uint32_t count) {
    const Extent piece = rows.extent(row, column, count);
    tracer.write(Flow::Mix, result, {piece, column == 0 ? piece : result});
  });
}

// One call of the family, with those of its tensors that it has.
class SoftmaxRows {
 public:
  SoftmaxRows(RowCall& call, const Softmax& in) : call_(call), kind_(in.kind) {
    const std::uint32_t rows = in.shape.data.rows;
    const auto written = [&](const char* role, Local tensor, DType type) {
      if (type != DType::Float32 && type != in.type)
        call.refuse(
            message("{} is {}, but must be float32 or of the data's type", role, name_of(type)));
      return call.output(role, tensor, type,
                         in.has_single_statistics ? packed_column(rows) : whole_blocks(rows, type));
    };
    const auto read = [&](const char* role, Local tensor) {
      const DType type = in.statistic_type;
      if (type != DType::Float32 && type != in.type)
        call.refuse(
            message("{} is {}, but must be float32 or of the data's type", role, name_of(type)));
      return call.input(
          role, tensor, type,
          in.has_single_statistics ? packed_column(rows) : one_in_each_block(rows, type));
    };
    dst_ = call.output("dst", in.dst, in.type, in.shape.data, in.shape.nz_rows);
    src_ = call.input("src", in.src, in.type, in.shape.data, in.shape.nz_rows);
    if (in.kind == Kind::Simple) {
      in_sum_ = read("sum", *in.sum);
      in_max_ = read("max", *in.max);
    } else if (in.sum != nullptr) {
      sum_ = written("sum", *in.sum, in.statistic_type);
      max_ = written("max", *in.max, in.statistic_type);
    }
    if (in.packed_max != nullptr)
      packed_max_ =
          call.output("outReduceMax", *in.packed_max, in.statistic_type, packed_column(rows));
    if (in.update == nullptr) return;
    correction_ = written("expMax", in.update->correction, in.update->correction_type);
    in_sum_ = read("inSum", in.update->sum);
    in_max_ = read("inMax", in.update->max);
  }

  // Reads all of the row's inputs before it writes, as they may be the outputs.
  void compute(std::uint32_t i, std::uint32_t columns) const {
    float* row = call_.row(0);
    const float* source = src_.floats(i, row);
    float* result = dst_.in_place_or(row, i);
    const float old_sum = in_sum_ ? in_sum_.first(i) : 0;
    const float old_max = in_max_ ? in_max_.first(i) : 0;
    float max = kind_ == Kind::Simple ? old_max : call_.total(Fold::Max, source);
    if (correction_ && (old_max > max || std::isnan(old_max))) max = old_max;
    call_.apply(LaneOp::Adds, row, source, -max);
    float* powers = kind_ == Kind::FlashV2 ? result : row;
    call_.apply(LaneOp::Exp, powers, row);
    float sum = kind_ == Kind::Simple ? old_sum : call_.total(Fold::Sum, powers);
    if (correction_) {
      const float factor = call_.apply(LaneOp::Exp, old_max - max);
      sum += factor * old_sum;
      correction_.fill(i, kind_ == Kind::Flash ? factor * old_sum / sum : factor);
    }
    if (kind_ != Kind::FlashV2) {
      float* divisor = call_.row(1);
      std::fill_n(divisor, columns, sum);
      call_.apply(LaneOp::Div, result, powers, divisor);
    }
    if (kind_ == Kind::Log) call_.apply(LaneOp::Log10, result, result);
    dst_.store(i, result);
    if (sum_) sum_.fill(i, sum);
    if (max_) max_.fill(i, max);
    if (packed_max_) packed_max_.fill(i, max);
  }

  void trace(std::uint32_t i, Tracer& tracer) const {
    if (correction_) {
      trace_fold(tracer, correction_.extent(i), src_, i);
      tracer.write(Flow::Mix, correction_.extent(i), {correction_.extent(i), in_max_.extent(i)});
      tracer.write(Flow::Mix, sum_.extent(i), {correction_.extent(i), in_sum_.extent(i)});
      tracer.write(Flow::Mix, max_.extent(i), {correction_.extent(i)});
    } else if (sum_) {
      trace_fold(tracer, sum_.extent(i), src_, i);
      trace_fold(tracer, max_.extent(i), src_, i);
    }
    if (packed_max_) tracer.write(Flow::Mix, packed_max_.extent(i), {max_.extent(i)});
    src_.for_each_piece([&](std::uint32_t column, std::uint32_t count) {
      const Extent piece = src_.extent(i, column, count);
      const bool are_given = kind_ == Kind::Simple;
      tracer.write(Flow::Mix, dst_.extent(i, column, count),
                   {piece, are_given ? in_sum_.extent(i) : piece,
                    are_given ? in_max_.extent(i)
                    : max_    ? max_.extent(i)
                              : piece});
    });
  }

 private:
  const RowCall& call_;
  Kind kind_;
  Rows dst_, src_, sum_, max_, packed_max_, correction_, in_sum_, in_max_;
};

}  // namespace

void detail::softmax(const Softmax& in, Site site) {
  const Matrix& shape = in.shape.data;
  RowCall call(kSoftmaxes[static_cast<int>(in.kind)], in.type, shape, site);
  if (!begin(call, in.shape)) return;
  const SoftmaxRows rows(call, in);
  take_scratch(call, in.scratch,
               in.kind == Kind::Simple ? kPerhapsSome : row_of_floats(shape.columns));
  if (in.kind == Kind::Log && call.is_checked()) {
    call.complain(FaultId::Numerics, Severity::Note, "log-base",
                  {"LogSoftMax takes the logarithm to base 10 here, as the 9.x manual says",
                   "the 8.x manual says base e; compare a row with the device"});
  }
  call.run(
      repeats_over(shape, in.kind == Kind::Simple ? 4 : 8),
      [&] {
        for (std::uint32_t i = 0; i < shape.rows; ++i) rows.compute(i, shape.columns);
      },
      [&](Tracer& tracer) {
        for (std::uint32_t i = 0; i < shape.rows; ++i) rows.trace(i, tracer);
      });
}

void detail::softmax_gradient(bool only_sums, DType type, Local dst, Local grad, Local src,
                              const Local* scratch, SoftmaxShape shape, Site site) {
  const Matrix& data = shape.data;
  RowCall call(only_sums ? kSoftmaxGradFront : kSoftmaxGrad, type, data, site);
  if (!begin(call, shape)) return;
  const Rows result = only_sums ? call.output("dst", dst, type, whole_blocks(data.rows, type))
                                : call.output("dst", dst, type, data, shape.nz_rows);
  const Rows gradients = call.input("grad", grad, type, data, shape.nz_rows);
  const Rows values = call.input("src", src, type, data, shape.nz_rows);
  take_scratch(call, scratch, row_of_floats(data.columns));

  const auto work = [&] {
    float *g = call.row(0), *y = call.row(1), *products = call.row(2);
    for (std::uint32_t i = 0; i < data.rows; ++i) {
      gradients.load(i, g);
      values.load(i, y);
      call.apply(LaneOp::Mul, products, g, y);
      const float sum = call.total(Fold::Sum, products);
      if (only_sums) {
        result.fill(i, sum);
        continue;
      }
      call.apply(LaneOp::Adds, g, g, -sum);
      call.apply(LaneOp::Mul, g, g, y);
      result.store(i, g);
    }
  };
  call.run(repeats_over(data, only_sums ? 2 : 4), work, [&](Tracer& tracer) {
    for (std::uint32_t i = 0; i < data.rows; ++i) {
      values.for_each_piece([&](std::uint32_t column, std::uint32_t count) {
        const Extent to = only_sums ? result.extent(i) : result.extent(i, column, count);
        const Extent piece = values.extent(i, column, count);
        tracer.write(
            Flow::Mix, to,
            {piece, gradients.extent(i, column, count), only_sums && column != 0 ? to : piece});
      });
    }
  });
}

bool detail::adjust_softmax(DType type, Local result, DType max_type, Local max,
                            std::uint32_t max_step, std::uint32_t marker, float value,
                            SoftmaxShape shape, Site site) {
  const Matrix data{shape.data.rows, static_cast<std::uint32_t>(shape.data.pitch),
                    shape.data.pitch};
  RowCall call(kAdjustSoftMaxRes, type, data, site);
  if (!begin(call, shape)) return false;
  const Rows rows = call.output("softMaxRes", result, type, data, shape.nz_rows);
  const Rows maxima = call.input("max", max, max_type, {data.rows, 1, max_step});
  std::vector<std::uint32_t> marked;
  const auto work = [&] {
    std::fill_n(call.row(0), data.columns, value);
    for (std::uint32_t i = 0; i < data.rows; ++i) {
      std::uint32_t bits = 0;
      std::memcpy(&bits, maxima.bytes(i), bytes_of(max_type));
      if (bits == marker) rows.store(marked.emplace_back(i), call.row(0));
    }
  };
  call.run(divide_up(data.rows, 8), work, [&](Tracer& tracer) {
    for (std::uint32_t i = 0; i < data.rows; ++i) tracer.use(maxima.extent(i));
    for (const std::uint32_t i : marked) {
      rows.for_each_piece([&](std::uint32_t column, std::uint32_t count) {
        tracer.write(Flow::Lanes, rows.extent(i, column, count), {});
      });
    }
  });
  return !marked.empty();
}

}  // namespace hostcore
