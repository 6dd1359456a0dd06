#include "hostcore/detail/normalize.h"
#include "ops/high_level/rows.h"
#include "ops/high_level/rules.h"

namespace hostcore {
namespace {

const Op kCumSum({.name = "CumSum",
                  .types = Types(kFloats).without(k310BAnd910A),
                  .cost = Cost::Two});

}  // namespace

void detail::cumulative_sum(DType type, Local dst, const Local* last_row, Local src,
                            const Local* scratch, bool along_rows, Matrix shape, Site site) {
  RowCall call(kCumSum, type, shape, site);
  if (!call.begin()) return;
  expect_whole_blocks(call, kUnconfirmed, "inner", shape.columns, type);
  const Rows to = call.output("dst", dst);
  const Rows from = call.input("src", src);
  const Rows last = last_row != nullptr
                        ? call.output("lastRow", *last_row, type, single_row(shape.columns))
                        : Rows();
  take_scratch(call, scratch, kPerhapsSome);

  const auto work = [&] {
    float *row = call.row(0), *above = call.row(1);
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      from.load(i, row);
      if (along_rows) {
        for (std::uint32_t j = 1; j < shape.columns; ++j) row[j] += row[j - 1];
        // Changes nothing but NaN and overflow, which become what an instruction makes of them.
        call.apply(LaneOp::Muls, row, row, 1);
      } else {
        if (i != 0) call.apply(LaneOp::Add, row, row, above);
        std::copy_n(row, shape.columns, above);
      }
      to.store(i, row);
    }
    if (last) last.store(0, row);
  };
  call.run(repeats_over(shape, along_rows ? 4 : 1), work, [&](Tracer& tracer) {
    for (std::uint32_t i = 0; i < shape.rows; ++i) {
      // Along a row, padding at its end spoils no sum before it.
      const Extent above = along_rows || i == 0 ? from.extent(i) : to.extent(i - 1);
      tracer.write(Flow::Lanes, to.extent(i), {from.extent(i), above});
    }
    if (last) tracer.write(Flow::Copy, last.extent(0), {to.extent(shape.rows - 1)});
  });
}

}  // namespace hostcore
