#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <vector>

#include "base/convert.h"
#include "hostcore/blocks.h"
#include "machine/guess.h"
#include "machine/taint_tracer.h"
#include "ops/cube/host_product.h"
#include "ops/cube/operand.h"

// Mmad.
namespace hostcore::cube {
namespace {

using detail::CubeProduct;
using Start = CubeProduct::Start;

constexpr TypeSet kUsual = ~type_set(DType::Float8E4M3, DType::Float8E5M2, DType::HiFloat8);
const Op kMmad({.name = "Mmad",
                .pipe = Pipe::M,
                .types = Types(kUsual & ~type_set(DType::BFloat16))
                             .on(arch_set(Arch::A2), kUsual)
                             .on(arch_set(Arch::Ascend950), ~type_set(DType::Int4))});

// The operands' sizes, in fractals unless they say otherwise.
struct ProductShape {
  ProductShape(const CubeProduct& product, bool is_nz)
      : bands(divide_up(product.m, kFractalRows)),
        strips(divide_up(product.n, kFractalRows)),
        depth(divide_up(product.k, c0_of(product.a_type))),
        a_fractal_bytes(product.m == 1 && product.takes_vector ? kBlockBytes : kFractalBytes),
        a_band_step((is_nz                ? 1
                     : product.pads_depth ? round_up(depth, 2)
                                          : depth) *
                    kFractalBytes),
        a_depth_step((is_nz ? bands : 1) * a_fractal_bytes),
        sum_bytes(product.has_half_sums ? sizeof(Half) : sizeof(float)),
        sum_row_bytes(kFractalRows * sum_bytes),
        start_bytes(product.from == Start::Row ? strips * sum_row_bytes : c_bytes()) {}

  std::uint64_t products() const { return bands * strips * depth; }
  std::uint64_t a_bytes() const {
    return spread(bands, a_band_step) + spread(depth, a_depth_step) + a_fractal_bytes;
  }
  std::uint64_t b_bytes() const { return depth * strips * kFractalBytes; }
  std::uint64_t c_bytes() const { return bands * strips * kFractalRows * sum_row_bytes; }

  std::uint64_t bands;
  std::uint64_t strips;
  std::uint64_t depth;
  std::uint64_t a_fractal_bytes;
  std::uint64_t a_band_step;  // both steps are bytes
  std::uint64_t a_depth_step;
  std::uint64_t sum_bytes;
  std::uint64_t sum_row_bytes;
  std::uint64_t start_bytes;
};

std::uint32_t rounded(std::uint32_t bits, detail::Hf32 rounding) {
  constexpr std::uint32_t kExponent = 0x7F800000;
  if (rounding == detail::Hf32::Off || (bits & kExponent) == kExponent) return bits;
  const std::uint32_t tie =
      rounding == detail::Hf32::ToEven ? bits >> 12 & 1 : rounding == detail::Hf32::AwayFromZero;
  return (bits + 0x7FF + tie) & 0xFFFFF000;
}

std::vector<std::uint32_t> rounded(const std::uint8_t* floats, std::uint64_t bytes,
                                   detail::Hf32 rounding) {
  std::vector<std::uint32_t> copy(bytes / sizeof(float));
  std::memcpy(copy.data(), floats, bytes);
  for (std::uint32_t& bits : copy) bits = rounded(bits, rounding);
  return copy;
}

std::vector<float> widened(const std::uint8_t* halves, std::uint64_t bytes) {
  const auto* first = reinterpret_cast<const Half*>(halves);
  return {first, first + bytes / sizeof(Half)};
}

template <class T>
std::uint8_t* bytes_in(std::vector<T>& values) {
  return reinterpret_cast<std::uint8_t*>(values.data());
}

// Sums in float, and rounds once at the end.
void multiply_into_halves(const Core& core, const ProductShape& shape, simd::CubeWork work) {
  auto* halves = reinterpret_cast<Half*>(work.c);
  std::vector<float> sums = widened(work.c, shape.c_bytes());
  std::vector<float> start;
  if (work.start != nullptr) {
    start = widened(work.start, shape.start_bytes);
    work.start = bytes_in(start);
  }
  work.c = bytes_in(sums);
  multiply_on_host(core, work);
  // The chips that have this form always saturate.
  for (const float sum : sums)
    *halves++ = std::isnan(sum) ? 0 : std::clamp(sum, -65504.0F, 65504.0F);
}

// bfloat16 holds every small float, and within its range every scaled one. The factor then refers
// to the result, in plain lines. `scales` is null for a matrix that has none.
std::vector<BFloat16> turn_into_bfloats(simd::Factor& factor, std::uint32_t k, Scales* scales,
                                        Local matrix) {
  const std::uint32_t bits = bits_of(factor.type);
  const std::uint32_t codes = 1U << bits;
  BFloat16 values[256];
  for (std::uint32_t code = 0; code < codes; ++code) values[code] = to_double(code, factor.type);
  std::vector<BFloat16> wide(factor.lines * k);
  for (std::uint64_t line = 0; line < factor.lines; ++line) {
    const std::uint8_t* first = factor.data + line / kFractalRows * factor.band_step +
                                line % kFractalRows * factor.line_step;
    BFloat16* out = &wide[line * k];
    for (std::uint32_t i = 0, bit = 0; i < k; ++i, bit += bits) {
      const std::uint8_t byte = first[bit / kBlockBits * factor.block_step + bit % kBlockBits / 8];
      out[i] = values[byte >> bit % 8 & (codes - 1)];
    }
    for (std::uint32_t begin = 0; scales != nullptr && begin < k; begin += 32) {
      const std::uint64_t block = line / kFractalRows * divide_up(k, 64) + begin / 64;
      const double scale = to_double(
          scales->at(matrix, block * kBlockBytes + line % kFractalRows * 2 + begin / 32 % 2),
          DType::Float8E8M0);
      for (std::uint32_t i = begin; i < std::min(k, begin + 32); ++i)
        out[i] = float{out[i]} * scale;
    }
  }
  const std::uint64_t pitch = k * sizeof(BFloat16);
  factor = {bytes_in(wide),       DType::BFloat16, factor.lines,
            kFractalRows * pitch, pitch,           kBlockBytes};
  return wide;
}

void multiply(Core& core, const CubeProduct& product, const ProductShape& shape,
              simd::CubeWork work) {
  if (product.has_half_sums) return multiply_into_halves(core, shape, work);
  if (is_small_float(product.a_type)) {
    Scales* scales = product.is_scaled ? &core.attachments.get<Scales>() : nullptr;
    const std::vector<BFloat16> left = turn_into_bfloats(work.a, work.k, scales, product.a);
    const std::vector<BFloat16> right = turn_into_bfloats(work.b, work.k, scales, product.b);
    return multiply_on_host(core, work);
  }
  if (product.rounding == detail::Hf32::Off) return multiply_on_host(core, work);
  std::vector<std::uint32_t> left = rounded(work.a.data, shape.a_bytes(), product.rounding);
  std::vector<std::uint32_t> right = rounded(work.b.data, shape.b_bytes(), product.rounding);
  work.a.data = bytes_in(left);
  work.b.data = bytes_in(right);
  multiply_on_host(core, work);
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
  std::uint64_t depth = !is_integer(product.a_type) ? whole : 1;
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
void trace_undefined(Core& core, const CubeProduct& product, const ProductShape& shape,
                     TaintTracer& tracer) {
  const auto sums = [&](std::uint64_t row, std::uint64_t column, std::uint64_t count) {
    const std::uint64_t strip = column / kFractalRows * shape.c_bytes() / shape.strips;
    return Extent::of(product.c,
                      strip + row * shape.sum_row_bytes + column % kFractalRows * shape.sum_bytes,
                      count * shape.sum_bytes);
  };
  const Extent all = Extent::of(product.c, 0, shape.c_bytes());
  if (product.from == Start::Matrix) {
    tracer.write(Flow::Copy, all, {Extent::of(product.start, 0, all.bytes)});
  } else {
    tracer.write(Flow::Lanes, all, {});
  }
  for (std::uint64_t strip = 0; strip < shape.strips && product.from == Start::Row; ++strip) {
    const Extent bias = Extent::of(product.start, strip * shape.sum_row_bytes, shape.sum_row_bytes);
    if (tracer.undefined_bits(bias) == 0) continue;
    for (std::uint64_t row = 0; row < product.m; ++row)
      tracer.write(Flow::Copy, sums(row, strip * kFractalRows, kFractalRows), {bias});
  }
  const Lines rows{product.a, product.m, shape.a_band_step, shape.a_depth_step};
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

// The Matmul API keeps the bias in L1 when the bias table cannot take it.
Memory memory_of_start(const Core& core, const CubeProduct& product) {
  if (product.from == Start::Matrix) return Memory::L0C;
  if (product.start.buffer->position == Position::A1) return Memory::L1;
  return hostcore::memory_of(Position::C2, core.chip());
}

void run(const CubeProduct& product) {
  const ProductShape shape(product, holds_nz(Core::current(product.site), product.a));
  if (shape.products() == 0) return;
  Call call(kMmad, product.a_type, product);
  call.plan().type = accumulator_of(product.a_type);
  call.plan().unit_flag = product.unit_flag;
  Core& core = call.core();
  if (product.has_half_sums)
    core.require(arch_set(Arch::Ascend310P, Arch::Ascend910A), "Mmad into half", product.site);
  if (product.is_scaled)
    rests_on_guess(product.site, "Mmad scales each MX value first, within the range of bfloat16_t");
  const Operand& c = call.writes(product.c, shape.c_bytes(), "dst", {.memory = Memory::L0C});
  const Operand& a = call.reads(product.a, shape.a_bytes(), "left matrix", {.memory = Memory::L0A});
  const Operand& b =
      call.reads(product.b, shape.b_bytes(), "right matrix", {.memory = Memory::L0B});
  const Operand* start = product.from == Start::Zero
                             ? nullptr
                             : &call.reads(product.start, shape.start_bytes, "bias",
                                           {.memory = memory_of_start(core, product)});
  const auto work = [&] {
    const simd::Factor left{a.data,      product.a_type,    product.m, shape.a_band_step,
                            kBlockBytes, shape.a_depth_step};
    const simd::Factor right{b.data,        product.b_type, shape.strips * kFractalRows,
                             kFractalBytes, kBlockBytes,    shape.strips * kFractalBytes};
    multiply(core, product, shape,
             {c.data, left, right, start != nullptr ? start->data : nullptr,
              product.from == Start::Row, product.m, product.n, product.k});
  };
  call.run(shape.products(), work, [&](Tracer& tracer) {
    if (auto* taints = dynamic_cast<TaintTracer*>(&tracer))
      return trace_undefined(core, product, shape, *taints);
    if (start == nullptr) return tracer.write(Flow::Mix, c.all(), {a.all(), b.all()});
    tracer.write(Flow::Mix, c.all(), {a.all(), b.all(), start->all()});
  });
}

}  // namespace
}  // namespace hostcore::cube

const hostcore::Unit hostcore::detail::cube_product_unit{entry<cube::run>};
