#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/raise.h"
#include "hostcore/blocks.h"
#include "machine/taint_tracer.h"
#include "ops/cube/operand.h"
#include "simd/cube_loops.h"

// The instructions that bring data towards the cube unit.
namespace hostcore::cube {
namespace {

namespace nd_to_nz {

using detail::NdToNz;

Memory destination_of(const NdToNz& copy) {
  return copy.dst.buffer->memory == Memory::UB ? Memory::UB : Memory::L1;
}

bool is_empty(const NdToNz& copy) {
  return copy.matrices == 0 || copy.rows == 0 || copy.row_bytes == 0;
}

void execute(Core& core, const Instruction& instruction) {
  const auto& copy = static_cast<const NdToNz&>(instruction);
  if (is_empty(copy)) return;
  const std::uint64_t whole = copy.row_bytes / kBlockBytes;
  const std::uint64_t rest = copy.row_bytes % kBlockBytes;
  const std::uint64_t dst_reach =
      spread(copy.matrices, copy.dst_matrix_step) + spread(copy.rows, copy.dst_row_step) +
      spread(divide_up(copy.row_bytes, kBlockBytes), copy.dst_strip_step) + kBlockBytes;
  const std::uint64_t src_reach = spread(copy.matrices, copy.src_matrix_step) +
                                  spread(copy.rows, copy.src_row_step) + copy.row_bytes;
  LocalMemory::check(copy.dst, dst_reach, destination_of(copy), {"DataCopy", "dst", copy.site});
  check_source(core, copy.src, src_reach, Memory::UB, copy.type, {"DataCopy", "src", copy.site}, 1);

  std::uint8_t* const dst_start = core.memory.modify(copy.dst, dst_reach);
  const std::uint8_t* const src_start = read_source(core, copy.src, src_reach);
  for (std::uint64_t matrix = 0; matrix < copy.matrices; ++matrix) {
    std::uint8_t* dst = dst_start + matrix * copy.dst_matrix_step;
    const std::uint8_t* src = src_start + matrix * copy.src_matrix_step;
    HOSTCORE_FOR_ISA(core.isa(), scatter_blocks)
    ({dst, src, copy.rows, whole, copy.src_row_step, copy.dst_row_step, copy.dst_strip_step});
    for (std::uint64_t row = 0; row < copy.rows && rest != 0; ++row) {
      std::uint8_t block[kBlockBytes] = {};
      std::memcpy(block, src + row * copy.src_row_step + whole * kBlockBytes, rest);
      std::memcpy(dst + row * copy.dst_row_step + whole * copy.dst_strip_step, block, kBlockBytes);
    }
  }
}

// The Matmul API copies a matrix that is NZ already as a series of matrices one strip wide.
bool is_plain(const NdToNz& copy) {
  return copy.row_bytes == kBlockBytes && copy.src_row_step == kBlockBytes &&
         copy.dst_row_step == kBlockBytes;
}

Summary summarize(const Core& /*core*/, const Instruction& instruction) {
  const auto& copy = static_cast<const NdToNz&>(instruction);
  const std::uint64_t rows = std::uint64_t{copy.matrices} * copy.rows;
  const bool plain = is_plain(copy);
  return {.name = "DataCopy",
          .pipe = copy.src.in_gm                       ? Pipe::MTE2
                  : destination_of(copy) == Memory::UB ? Pipe::V
                                                       : Pipe::MTE3,
          .type = copy.type,
          .source_type = copy.type,
          .from = memory_of(copy.src),
          .to = destination_of(copy),
          .bytes = rows * copy.row_bytes,
          .bursts = plain ? copy.matrices : rows,
          .gm_address = gm_address_of(copy.src),
          .gm_pitch = plain ? copy.src_matrix_step : copy.src_row_step,
          .converts_layout = !plain && copy.rows != 1};
}

void trace(Core& core, const Instruction& instruction, Tracer& tracer) {
  const auto& copy = static_cast<const NdToNz&>(instruction);
  if (is_empty(copy)) return;
  const std::uint64_t rows_at_once = is_plain(copy) ? copy.rows : 1;
  for (std::uint64_t matrix = 0; matrix < copy.matrices; ++matrix) {
    for (std::uint64_t row = 0; row < copy.rows; row += rows_at_once) {
      std::uint64_t dst = matrix * copy.dst_matrix_step + row * copy.dst_row_step;
      const std::uint64_t src = matrix * copy.src_matrix_step + row * copy.src_row_step;
      for (std::uint64_t at = 0; at < copy.row_bytes; at += kBlockBytes) {
        const std::uint64_t bytes =
            std::min<std::uint64_t>(kBlockBytes, copy.row_bytes - at) * rows_at_once;
        tracer.write(Flow::Copy, Extent::of(copy.dst, dst, bytes),
                     {extent_of(core, copy.src, src + at, bytes)});
        if (bytes < kBlockBytes)
          tracer.write(Flow::Lanes, Extent::of(copy.dst, dst + bytes, kBlockBytes - bytes), {});
        dst += copy.dst_strip_step;
      }
    }
  }
}

}  // namespace nd_to_nz

namespace fractal_load {

using detail::FractalLoad;

struct Layout {
  explicit Layout(const FractalLoad& load)
      : src_parts(load.transposes ? square_side(load.type) * square_side(load.type) *
                                        bits_of(load.type) / 8 / kFractalBytes
                                  : 1),
        dst_parts(std::min(src_parts, load.most_parts)),
        src_spread(spread(load.repeats, static_cast<std::uint64_t>(std::abs(load.src_step)))),
        first(load.src_step < 0 ? src_spread : 0),
        lowest(load.src + (0 - first)) {}

  std::uint32_t src_parts;
  std::uint32_t dst_parts;
  std::uint64_t src_spread;
  std::uint64_t first;  // the first repeat's source, from the lowest
  Place lowest;
};

Memory destination_of(const FractalLoad& load) {
  const Memory memory = load.dst.buffer->memory;
  return memory == Memory::L0B || (memory == Memory::L1 && load.src.in_gm) ? memory : Memory::L0A;
}

void execute(Core& core, const Instruction& instruction) {
  const auto& load = static_cast<const FractalLoad&>(instruction);
  if (load.repeats == 0) return;
  if (load.transposes && (load.src.in_gm || bits_of(load.type) > 32)) {
    raise(FaultId::Unsupported, load.site,
          message("{} transposes only elements of up to 32 bits, on their way from L1", load.api));
  }
  const Layout layout(load);
  const std::uint64_t dst_reach = spread(load.repeats, load.dst_step) +
                                  spread(layout.dst_parts, load.dst_part_step) + kFractalBytes;
  const std::uint64_t src_reach =
      layout.src_spread + spread(layout.src_parts, load.src_part_step) + kFractalBytes;
  LocalMemory::check(load.dst, dst_reach, destination_of(load), {load.api, "dst", load.site});
  check_source(core, layout.lowest, src_reach, Memory::L1, load.type, {load.api, "src", load.site});

  std::uint8_t* dst = core.memory.modify(load.dst, dst_reach);
  const std::uint8_t* src = read_source(core, layout.lowest, src_reach) + layout.first;
  if (load.transposes) {
    HOSTCORE_FOR_ISA(core.isa(), transpose_squares)
    ({dst, src, bits_of(load.type), layout.dst_parts, load.repeats, load.src_step, load.dst_step,
      load.src_part_step, load.dst_part_step});
    return;
  }
  for (std::uint32_t repeat = 0; repeat < load.repeats; ++repeat)
    std::memmove(dst + repeat * load.dst_step, src + repeat * load.src_step, kFractalBytes);
}

Summary summarize(const Core& /*core*/, const Instruction& instruction) {
  const auto& load = static_cast<const FractalLoad&>(instruction);
  const Layout layout(load);
  return {.name = load.api,
          .pipe = load.src.in_gm ? Pipe::MTE2 : Pipe::MTE1,
          .type = load.type,
          .source_type = load.type,
          .from = load.src.in_gm ? Memory::GM : Memory::L1,
          .to = destination_of(load),
          .bytes = std::uint64_t{load.repeats} * layout.dst_parts * kFractalBytes,
          .bursts = load.repeats,
          .gm_address = load.src.in_gm ? gm_address_of(layout.lowest) : 0,
          .gm_pitch = static_cast<std::uint64_t>(std::abs(load.src_step))};
}

bool is_partly_undefined(const FractalLoad& load, const Layout& layout, Local square,
                         const TaintTracer& tracer) {
  std::uint64_t bits = 0;
  for (std::uint32_t part = 0; part < layout.src_parts; ++part)
    bits += tracer.undefined_bits(Extent::of(square, part * load.src_part_step, kFractalBytes));
  return bits != 0 && bits != std::uint64_t{layout.src_parts} * kFractalBytes * 8;
}

void trace_elements(const FractalLoad& load, const Layout& layout, Local dst, Local square,
                    Tracer& tracer) {
  const std::uint64_t size = bytes_of(load.type);
  const std::uint64_t c0 = c0_of(load.type);
  for (std::uint64_t part = 0; part < layout.dst_parts; ++part) {
    for (std::uint64_t i = 0; i < kFractalRows * c0; ++i) {
      // In the source, whose fractals lie side by side for floats, and otherwise one under another.
      const std::uint64_t row = i % c0 + (size == 4 ? part * c0 : 0);
      const std::uint64_t column = i / c0 + (size == 4 ? 0 : part * kFractalRows);
      const std::uint64_t from = (row / kFractalRows + column / c0) * load.src_part_step +
                                 row % kFractalRows * kBlockBytes + column % c0 * size;
      tracer.write(Flow::Copy, Extent::of(dst, part * load.dst_part_step + i * size, size),
                   {Extent::of(square, from, size)});
    }
  }
}

// Following each element through a transpose would cost more than the product, so that is done only
// for a square that is partly undefined. Otherwise, and for int4, one corner stands for each part.
void trace(Core& core, const Instruction& instruction, Tracer& tracer) {
  const auto& load = static_cast<const FractalLoad&>(instruction);
  const Layout layout(load);
  const auto* taints =
      load.transposes && load.type != DType::Int4 ? dynamic_cast<TaintTracer*>(&tracer) : nullptr;
  for (std::uint32_t repeat = 0; repeat < load.repeats; ++repeat) {
    const std::uint64_t src = layout.first + static_cast<std::uint64_t>(repeat * load.src_step);
    const auto dst = [&](std::uint32_t part) {
      return Extent::of(load.dst, repeat * load.dst_step + part * load.dst_part_step,
                        kFractalBytes);
    };
    if (!load.transposes) {
      tracer.write(Flow::Copy, dst(0), {extent_of(core, layout.lowest, src, kFractalBytes)});
      continue;
    }
    const Local square = (layout.lowest + src).local;
    if (taints != nullptr && is_partly_undefined(load, layout, square, *taints)) {
      trace_elements(load, layout, (Place(load.dst) + repeat * load.dst_step).local, square,
                     tracer);
      continue;
    }
    // Each part of a square of floats comes from half of the source's rows.
    const std::uint64_t used =
        bits_of(load.type) == 32 ? layout.dst_parts * kFractalBytes / 2 : kFractalBytes;
    for (std::uint32_t part = 0; part < layout.src_parts; ++part)
      tracer.touch(extent_of(core, layout.lowest, src + part * load.src_part_step, used));
    for (std::uint32_t part = 0; part < layout.dst_parts; ++part) {
      const std::uint64_t corner =
          part * (bits_of(load.type) == 32 ? kFractalBytes / 2 : 2 * bits_of(load.type));
      tracer.write(Flow::Mix, dst(part), {extent_of(core, layout.lowest, src + corner, 1)});
    }
  }
}

}  // namespace fractal_load

namespace fill {

using detail::CubeFill;

struct Layout {
  explicit Layout(const CubeFill& fill) : memory(fill.dst.buffer->memory) {
    if (memory != Memory::L0A && memory != Memory::L0B) memory = Memory::L1;
    const std::uint64_t unit = memory == Memory::L1 ? kBlockBytes : kFractalBytes;
    bytes = fill.repeats == 0 ? 0 : fill.length * unit;
    step = bytes + fill.gap * unit;
  }

  Memory memory;
  std::uint64_t bytes;
  std::uint64_t step;
};

void execute(Core& core, const Instruction& instruction) {
  const auto& fill = static_cast<const CubeFill&>(instruction);
  const Layout layout(fill);
  if (layout.bytes == 0) return;
  const std::uint64_t reach = spread(fill.repeats, layout.step) + layout.bytes;
  LocalMemory::check(fill.dst, reach, layout.memory, {"InitConstValue", "dst", fill.site});
  std::uint8_t* dst = core.memory.modify(fill.dst, reach);
  for (std::uint64_t repeat = 0; repeat < fill.repeats; ++repeat) {
    for (std::uint64_t at = 0; at < layout.bytes; at += fill.value_bytes)
      std::memcpy(dst + repeat * layout.step + at, &fill.value, fill.value_bytes);
  }
}

Summary summarize(const Core& /*core*/, const Instruction& instruction) {
  const auto& fill = static_cast<const CubeFill&>(instruction);
  const Layout layout(fill);
  return {.name = "InitConstValue",
          .pipe = layout.memory == Memory::L1 ? Pipe::MTE2 : Pipe::MTE1,
          .from = Memory::L1,
          .to = layout.memory,
          .bytes = fill.repeats * layout.bytes,
          .bursts = fill.repeats};
}

void trace(Core& /*core*/, const Instruction& instruction, Tracer& tracer) {
  const auto& fill = static_cast<const CubeFill&>(instruction);
  const Layout layout(fill);
  for (std::uint64_t repeat = 0; repeat < fill.repeats && layout.bytes != 0; ++repeat)
    tracer.write(Flow::Lanes, Extent::of(fill.dst, repeat * layout.step, layout.bytes), {});
}

}  // namespace fill
}  // namespace
}  // namespace hostcore::cube

namespace hostcore::detail {

const Unit nd_to_nz_unit{cube::nd_to_nz::execute, cube::nd_to_nz::summarize, cube::nd_to_nz::trace,
                         true};
const Unit fractal_load_unit{cube::fractal_load::execute, cube::fractal_load::summarize,
                             cube::fractal_load::trace, true};
const Unit cube_fill_unit{cube::fill::execute, cube::fill::summarize, cube::fill::trace, true};

}  // namespace hostcore::detail
