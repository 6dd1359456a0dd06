#include "hostcore/detail/softmax.h"

#include <cmath>

#include "ops/high_level/row_steps.h"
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
  if (shape.is_basic_block) expect_basic_block(call, kUnconfirmed, data.rows, data.pitch);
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
    dst_ = call.batch_output("dst", in.dst, in.shape.nz_rows);
    src_ = call.batch_input("src", in.src, in.shape.nz_rows);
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

  // Reads all of the batch's inputs before it writes, as they may be the outputs.
  void compute(RowBatch batch) const {
    const BatchData room = call_.room_for(batch);
    const BatchData source = src_.data(batch, room);
    const BatchData result = kind_ == Kind::Log ? room : dst_.in_place_or(room, batch);
    const PerRow old_sums = in_sum_ ? in_sum_.firsts(batch) : PerRow{};
    const PerRow old_maxima = in_max_ ? in_max_.firsts(batch) : PerRow{};
    PerRow maxima = kind_ == Kind::Simple ? old_maxima : call_.maxima(source);
    for (std::uint32_t i = 0; correction_ && i < batch.rows; ++i) {
      if (old_maxima[i] > maxima[i] || std::isnan(old_maxima[i])) maxima[i] = old_maxima[i];
    }
    const PerRow shifts = map_rows(maxima, std::negate());
    RowSteps powers(call_, source);
    powers.then(LaneOp::Adds, shifts).then(LaneOp::Exp);
    if (kind_ == Kind::Simple) powers.store(room);
    PerRow sums = kind_ == Kind::Simple
                      ? old_sums
                      : powers.store_and_sum(kind_ == Kind::FlashV2 ? result : room);
    if (correction_) {
      PerRow factors{};
      std::ranges::transform(old_maxima, maxima, factors.begin(), std::minus());
      factors = call_.apply(LaneOp::Exp, factors);
      for (std::uint32_t i = 0; i < batch.rows; ++i) {
        sums[i] += factors[i] * old_sums[i];
        if (kind_ == Kind::Flash) factors[i] = factors[i] * old_sums[i] / sums[i];
      }
      correction_.fill(batch, factors);
    }
    if (kind_ != Kind::FlashV2) RowSteps(call_, room).then(LaneOp::Div, sums).store(result);
    for (std::uint32_t i = 0; kind_ == Kind::Log && i < batch.rows; ++i)
      call_.apply(LaneOp::Log10, room.floats(i), room.floats(i));
    dst_.store(batch, result);
    if (sum_) sum_.fill(batch, sums);
    if (max_) max_.fill(batch, maxima);
    if (packed_max_) packed_max_.fill(batch, maxima);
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
      [&] { call.for_each_batch([&](RowBatch batch) { rows.compute(batch); }); },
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
