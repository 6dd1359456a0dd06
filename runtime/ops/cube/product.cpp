#include <algorithm>
#include <optional>
#include <vector>

#include "hostcore/blocks.h"
#include "machine/taint_tracer.h"
#include "ops/cube/operand.h"
#include "simd/cube_loops.h"

// Mmad.
namespace hostcore::cube {
namespace {

using detail::CubeProduct;
using Start = CubeProduct::Start;

constexpr std::uint64_t kSumRowBytes = kFractalRows * sizeof(float);
constexpr std::uint64_t kSumFractalBytes = kFractalRows * kSumRowBytes;

// The operands' sizes, in fractals.
struct Shape {
  explicit Shape(const CubeProduct& product)
      : bands(divide_up(product.m, kFractalRows)),
        strips(divide_up(product.n, kFractalRows)),
        depth(divide_up(product.k, c0_of(product.a_type))),
        a_fractal_bytes(product.m == 1 ? kBlockBytes : kFractalBytes) {}

  std::uint64_t products() const { return bands * strips * depth; }

  std::uint64_t bands;
  std::uint64_t strips;
  std::uint64_t depth;
  std::uint64_t a_fractal_bytes;
};

// Kept from core to core, so that its pages stay mapped. A product never gives way to another core.
float* scratch_for(std::uint64_t bands) {
  struct alignas(64) Band {
    float values[kFractalRows * simd::kProductDepth];
  };
  thread_local std::vector<Band> scratch;
  if (scratch.size() < bands) scratch.resize(bands);
  return scratch.front().values;
}

void execute(Core& core, const Instruction& instruction) {
  const auto& product = static_cast<const CubeProduct&>(instruction);
  const Shape shape(product);
  if (shape.products() == 0) return;
  if (product.a_type == DType::BFloat16)
    core.require(arch_set(Arch::A2, Arch::Ascend950), "Mmad for bfloat16_t", product.site);
  const std::uint64_t a_bytes = shape.bands * shape.depth * shape.a_fractal_bytes;
  const std::uint64_t b_bytes = shape.depth * shape.strips * kFractalBytes;
  const std::uint64_t c_bytes = shape.bands * shape.strips * kSumFractalBytes;
  const std::uint64_t start_bytes =
      product.from == Start::Row ? shape.strips * kSumRowBytes : c_bytes;
  LocalMemory::check(product.c, c_bytes, Memory::L0C, {"Mmad", "dst", product.site});
  LocalMemory::check(product.a, a_bytes, Memory::L0A, {"Mmad", "left matrix", product.site});
  LocalMemory::check(product.b, b_bytes, Memory::L0B, {"Mmad", "right matrix", product.site});
  if (product.from != Start::Zero) {
    // The Matmul API keeps the bias in L1 when the bias table cannot take it.
    const Memory memory = product.from == Start::Matrix ? Memory::L0C
                          : product.start.buffer->position == Position::A1
                              ? Memory::L1
                              : hostcore::memory_of(Position::C2, core.chip());
    LocalMemory::check(product.start, start_bytes, memory, {"Mmad", "bias", product.site});
  }
  std::uint8_t* c = core.memory.modify(product.c, c_bytes);
  HOSTCORE_FOR_ISA(core.isa(), multiply_fractals)
  ({c, core.memory.read(product.a, a_bytes), core.memory.read(product.b, b_bytes),
    product.from == Start::Zero ? nullptr : core.memory.read(product.start, start_bytes),
    product.from == Start::Row, product.a_type, product.b_type, product.m, product.n, product.k,
    scratch_for(shape.bands)});
}

Summary summarize(const Core& /*core*/, const Instruction& instruction) {
  const auto& product = static_cast<const CubeProduct&>(instruction);
  return {.name = "Mmad",
          .pipe = Pipe::M,
          .type = accumulator_of(product.a_type),
          .source_type = product.a_type,
          .repeats = Shape(product).products()};
}

// The rows of A, or the columns of B. Each lies in blocks of 32 bytes, one in each fractal along K.
struct Lines {
  Extent piece(std::uint64_t line, std::uint64_t byte, std::uint64_t bytes) const {
    return Extent::of(matrix, offset(line, byte), bytes);
  }
  std::uint64_t offset(std::uint64_t line, std::uint64_t byte) const {
    return line / kFractalRows * band_step + line % kFractalRows * kBlockBytes +
           byte / kBlockBytes * depth_step + byte % kBlockBytes;
  }

  Local matrix;
  std::uint64_t count;
  std::uint64_t band_step;
  std::uint64_t depth_step;
};

std::optional<Extent> undefined_piece(const Lines& lines, std::uint64_t line, std::uint64_t bytes,
                                      const TaintTracer& tracer) {
  for (std::uint64_t at = 0; at < bytes; at += kBlockBytes) {
    const Extent piece = lines.piece(line, at, std::min<std::uint64_t>(kBlockBytes, bytes - at));
    if (tracer.undefined_bits(piece) != 0) return piece;
  }
  return std::nullopt;
}

// How many bytes of the other matrix's lines count. Zeros that pad K cancel any integer, but not a
// float, which may be NaN. A line that starts undefined spoils its sums in any case.
std::uint64_t depth_that_counts(Core& core, const CubeProduct& product, const Lines& lines,
                                const TaintTracer& tracer) {
  const std::uint64_t whole = bytes_of(product.a_type, product.k);
  std::uint64_t depth = is_float(product.a_type) ? whole : 1;
  for (std::uint64_t line = 0; line < lines.count && depth < whole; ++line) {
    const auto is_undefined = [&](std::uint64_t byte) {
      return tracer.undefined_bits(lines.piece(line, byte, 1)) != 0;
    };
    if (is_undefined(0)) continue;
    for (std::uint64_t end = whole; end > depth; --end) {
      const Local last = lines.matrix + static_cast<std::uint32_t>(lines.offset(line, end - 1));
      if (*core.memory.read(last, 1) != 0 || is_undefined(end - 1)) depth = end;
    }
  }
  return depth;
}

// Kernels multiply undefined padding rows and columns, and then drop them. So an element of C
// depends only on its own start, its row of A and its column of B.
void trace_undefined(Core& core, const CubeProduct& product, const Shape& shape,
                     TaintTracer& tracer) {
  const auto sums = [&](std::uint64_t row, std::uint64_t column, std::uint64_t count) {
    const std::uint64_t strip = column / kFractalRows * shape.bands * kSumFractalBytes;
    return Extent::of(product.c, strip + row * kSumRowBytes + column % kFractalRows * sizeof(float),
                      count * sizeof(float));
  };
  const Extent all = Extent::of(product.c, 0, shape.bands * shape.strips * kSumFractalBytes);
  if (product.from == Start::Matrix) {
    tracer.write(Flow::Copy, all, {Extent::of(product.start, 0, all.bytes)});
  } else {
    tracer.write(Flow::Lanes, all, {});
  }
  for (std::uint64_t strip = 0; strip < shape.strips && product.from == Start::Row; ++strip) {
    const Extent bias = Extent::of(product.start, strip * kSumRowBytes, kSumRowBytes);
    if (tracer.undefined_bits(bias) == 0) continue;
    for (std::uint64_t row = 0; row < product.m; ++row)
      tracer.write(Flow::Copy, sums(row, strip * kFractalRows, kFractalRows), {bias});
  }
  const Lines rows{product.a, product.m, shape.depth * kFractalBytes, shape.a_fractal_bytes};
  const Lines columns{product.b, product.n, kFractalBytes, shape.strips * kFractalBytes};
  const std::uint64_t row_bytes = depth_that_counts(core, product, columns, tracer);
  const std::uint64_t column_bytes = depth_that_counts(core, product, rows, tracer);
  for (std::uint64_t row = 0; row < product.m; ++row) {
    const auto piece = undefined_piece(rows, row, row_bytes, tracer);
    for (std::uint64_t column = 0; piece && column < product.n; column += kFractalRows)
      tracer.write(Flow::Mix, sums(row, column, kFractalRows), {*piece});
  }
  const auto in_column = [&](std::uint64_t column) {
    return undefined_piece(columns, column, column_bytes, tracer);
  };
  for (std::uint64_t column = 0, end = 1; column < product.n; column = end++) {
    const auto piece = in_column(column);
    if (!piece) continue;
    while (end % kFractalRows != 0 && end < product.n && in_column(end)) ++end;
    for (std::uint64_t row = 0; row < product.m; ++row)
      tracer.write(Flow::Mix, sums(row, column, end - column), {*piece});
  }
}

void trace(Core& core, const Instruction& instruction, Tracer& tracer) {
  const auto& product = static_cast<const CubeProduct&>(instruction);
  const Shape shape(product);
  if (shape.products() == 0) return;
  if (auto* taints = dynamic_cast<TaintTracer*>(&tracer))
    return trace_undefined(core, product, shape, *taints);
  const Extent a = Extent::of(product.a, 0, shape.bands * shape.depth * shape.a_fractal_bytes);
  const Extent b = Extent::of(product.b, 0, shape.depth * shape.strips * kFractalBytes);
  const Extent c = Extent::of(product.c, 0, shape.bands * shape.strips * kSumFractalBytes);
  if (product.from == Start::Zero) return tracer.write(Flow::Mix, c, {a, b});
  const std::uint64_t start_bytes =
      product.from == Start::Row ? shape.strips * kSumRowBytes : c.bytes;
  tracer.write(Flow::Mix, c, {a, b, Extent::of(product.start, 0, start_bytes)});
}

}  // namespace
}  // namespace hostcore::cube

const hostcore::Unit hostcore::detail::cube_product_unit{cube::execute, cube::summarize,
                                                         cube::trace, true};
