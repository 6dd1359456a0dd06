#include "ops/high_level/rows.h"
#include "ops/high_level/rules.h"

namespace hostcore {
namespace {

const Op kReduceXorSum({.name = "ReduceXorSum",
                        .types = Types(type_set(DType::Int16)).without(k310BAnd910A),
                        .cost = Cost::Two,
                        .sums = true});

}  // namespace

void detail::reduce_xor_sum(DType type, Local dst, Local src0, Local src1, const Local* scratch,
                            std::uint32_t count, Site site) {
  RowCall call(kReduceXorSum, type, single_row(count), site);
  if (!call.begin()) return;
  const Rows to = call.output("dst", dst, type, one_in_each_block(1, type));
  const Rows first = call.input("src0", src0);
  const Rows second = call.input("src1", src1);
  take_scratch(call, scratch, kPerhapsSome);

  const auto work = [&] {
    float *bits = call.row(0), *values = call.row(1);
    run_lanes(call.core(), {LaneOp::Xor, type, type}, bits, first.bytes(0), second.bytes(0), count);
    run_lanes(call.core(), {LaneOp::CastNone, DType::Float32, type}, values, bits, bits, count);
    to.fill(0, call.total(Fold::Sum, values));
  };
  call.run(repeats_over(single_row(count), 4), work, [&](Tracer& tracer) {
    tracer.write(Flow::Mix, to.extent(0), {first.extent(0), second.extent(0)});
  });
}

}  // namespace hostcore
