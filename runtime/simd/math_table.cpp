#include "simd/table.h"

namespace hostcore::simd::HOSTCORE_ISA {
namespace {

constexpr auto kCeil = [](auto in) { return round_up_to_integer(in.src0); };

constexpr Table kTable = [] {
  Table table;
  table.add<kCeil, Half, float>(LaneOp::Ceil, kExactUnary);
  return table;
}();

}  // namespace

void for_each_math_loop(VisitLoop visit, void* context) { kTable.for_each(visit, context); }

}  // namespace hostcore::simd::HOSTCORE_ISA
