#include <algorithm>
#include <vector>

#include "cube/operand.h"
#include "hostcore/blocks.h"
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

// Kernels multiply undefined padding rows and columns, and then drop them. So a fractal of C counts
// as depending on the first row of A's fractals and the first column of B's; the rest is touched.
void trace(Core& /*core*/, const Instruction& instruction, Tracer& tracer) {
  const auto& product = static_cast<const CubeProduct&>(instruction);
  const Shape shape(product);
  if (shape.products() == 0) return;
  tracer.touch(Extent::of(product.a, 0, shape.bands * shape.depth * shape.a_fractal_bytes));
  tracer.touch(Extent::of(product.b, 0, shape.depth * shape.strips * kFractalBytes));
  if (product.from != Start::Zero) {
    tracer.touch(Extent::of(
        product.start, 0,
        shape.strips *
            (product.from == Start::Row ? kSumRowBytes : shape.bands * kSumFractalBytes)));
  }
  const std::uint64_t c0 = c0_of(product.a_type);
  for (std::uint64_t strip = 0; strip < shape.strips; ++strip) {
    for (std::uint64_t band = 0; band < shape.bands; ++band) {
      const std::uint64_t offset = (strip * shape.bands + band) * kSumFractalBytes;
      const Extent corner = Extent::of(product.c, offset, sizeof(float));
      const Extent start = Extent::of(
          product.start, product.from == Start::Row ? strip * kSumRowBytes : offset, sizeof(float));
      for (std::uint64_t i = 0; i < shape.depth; ++i) {
        const std::uint64_t bytes = bytes_of(product.a_type, std::min(c0, product.k - i * c0));
        const Extent a =
            Extent::of(product.a, (band * shape.depth + i) * shape.a_fractal_bytes, bytes);
        const Extent b = Extent::of(product.b, (i * shape.strips + strip) * kFractalBytes, bytes);
        const Extent dst =
            i + 1 == shape.depth ? Extent::of(product.c, offset, kSumFractalBytes) : corner;
        if (i == 0 && product.from == Start::Zero) {
          tracer.write(Flow::Mix, dst, {a, b});
        } else {
          tracer.write(Flow::Mix, dst, {a, b, i == 0 ? start : corner});
        }
      }
    }
  }
}

}  // namespace
}  // namespace hostcore::cube

const hostcore::Unit hostcore::detail::cube_product_unit{cube::execute, cube::summarize,
                                                         cube::trace, true};
