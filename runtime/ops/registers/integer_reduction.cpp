#include "ops/registers/integer_reduction.h"

#include "ops/call.h"
#include "ops/registers/register.h"

namespace hostcore::registers {
namespace {

using detail::AxisFold;

const Op kRow({.name = "ReduceSum or an extreme of integers",
               .types = on_950_only(types_of_bits(16, 64)),
               .cost = Cost::RepeatSum});

template <class T>
void reduce(const detail::AxisReducing& in, bool with_index, T* results, const T* values) {
  const detail::Matrix& shape = in.shape;
  const std::uint64_t step = in.each_row ? 1 : shape.pitch;
  const std::uint32_t length = in.each_row ? shape.columns : shape.rows;
  for (std::uint32_t i = 0; i < (in.each_row ? shape.rows : shape.columns); ++i) {
    const T* line = values + (in.each_row ? i * shape.pitch : i);
    std::uint64_t sum = 0;
    std::uint64_t best = 0;
    for (std::uint64_t at = 0; at < length * step; at += step) {
      sum += static_cast<std::uint64_t>(line[at]);
      if (in.fold == AxisFold::Max ? line[at] > line[best] : line[at] < line[best]) best = at;
    }
    results[i] = in.fold == AxisFold::Sum ? static_cast<T>(sum) : line[best];
    if (with_index) results[1] = static_cast<T>(best);
  }
}

}  // namespace

void reduce_integers(const detail::AxisReducing& in, bool with_index, Site site) {
  constexpr const char* kNames[] = {"ReduceSum", "ReduceMax", "ReduceMin"};
  const detail::Matrix& shape = in.shape;
  Call call(kRow, in.type, site, kNames[static_cast<int>(in.fold)]);
  if (call.is_ignored() || shape.rows == 0 || shape.columns == 0) return;
  const std::uint32_t size = call.element_bytes();
  const std::uint64_t results = with_index ? 2 : in.each_row ? shape.rows : shape.columns;
  const Operand& dst = call.writes(in.dst, results * size, "dst", {.alignment = size});
  const Operand& src =
      call.reads(in.src, ((shape.rows - 1) * shape.pitch + shape.columns) * size, "src");
  const auto work = [&] {
    with_integer(in.type, [&]<class T>(T) {
      reduce(in, with_index, reinterpret_cast<T*>(dst.data),
             reinterpret_cast<const T*>(apart_from(dst, src)));
    });
  };
  call.run(divide_up(src.bytes, kRepeatBytes), work, [&](Tracer& tracer) {
    for (std::uint64_t i = 0; i < shape.rows; ++i) {
      const Extent row = src.part(i * shape.pitch * size, shape.columns * size, 8 * size);
      if (in.each_row) {
        tracer.write(Flow::Mix, with_index ? dst.all() : dst.part(i * size, size), {row});
      } else {
        tracer.write(Flow::Lanes, dst.all(8 * size), {row, i == 0 ? row : dst.all(8 * size)});
      }
    }
  });
}

}  // namespace hostcore::registers
