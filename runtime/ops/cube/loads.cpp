#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "base/raise.h"
#include "hostcore/blocks.h"
#include "machine/guess.h"
#include "machine/taint_tracer.h"
#include "ops/copy/between_cores.h"
#include "ops/cube/operand.h"
#include "ops/cube/routing.h"
#include "simd/cube_loops.h"

// The instructions that bring data towards the cube unit.
namespace hostcore::cube {
namespace {

namespace nd_to_nz {

using detail::NdToNz;

const Op kRow({.name = "DataCopy with Nd2NzParams", .pipe = Pipe::MTE2});

// The Matmul API copies a matrix that is NZ already as a series of matrices one strip wide.
bool is_plain(const NdToNz& copy) {
  return copy.row_bytes == kBlockBytes && copy.src_row_step == kBlockBytes &&
         copy.dst_row_step == kBlockBytes;
}

void move_rows(const Core& core, const NdToNz& copy, const Operand& to, const Operand& from) {
  const std::uint64_t whole = copy.row_bytes / kBlockBytes;
  const std::uint64_t rest = copy.row_bytes % kBlockBytes;
  for (std::uint64_t matrix = 0; matrix < copy.matrices; ++matrix) {
    std::uint8_t* dst = to.data + matrix * copy.dst_matrix_step;
    const std::uint8_t* src = from.data + matrix * copy.src_matrix_step;
    HOSTCORE_FOR_ISA(core.isa(), scatter_blocks)
    ({dst, src, copy.rows, whole, copy.src_row_step, copy.dst_row_step, copy.dst_strip_step});
    for (std::uint64_t row = 0; row < copy.rows && rest != 0; ++row) {
      std::uint8_t block[kBlockBytes] = {};
      std::memcpy(block, src + row * copy.src_row_step + whole * kBlockBytes, rest);
      std::memcpy(dst + row * copy.dst_row_step + whole * copy.dst_strip_step, block, kBlockBytes);
    }
  }
}

void trace(Tracer& tracer, const NdToNz& copy, const Operand& to, const Operand& from) {
  const std::uint64_t rows_at_once = is_plain(copy) ? copy.rows : 1;
  for (std::uint64_t matrix = 0; matrix < copy.matrices; ++matrix) {
    for (std::uint64_t row = 0; row < copy.rows; row += rows_at_once) {
      std::uint64_t dst = matrix * copy.dst_matrix_step + row * copy.dst_row_step;
      const std::uint64_t src = matrix * copy.src_matrix_step + row * copy.src_row_step;
      for (std::uint64_t at = 0; at < copy.row_bytes; at += kBlockBytes) {
        const std::uint64_t bytes =
            std::min<std::uint64_t>(kBlockBytes, copy.row_bytes - at) * rows_at_once;
        tracer.write(Flow::Copy, to.part(dst, bytes), {from.part(src + at, bytes)});
        if (bytes < kBlockBytes)
          tracer.write(Flow::Lanes, to.part(dst + bytes, kBlockBytes - bytes), {});
        dst += copy.dst_strip_step;
      }
    }
  }
}

// Calls visit(dst, src, bytes) for each element of a source that lies column by column, and with no
// src for the zeros after each row.
template <class Visit>
void for_each_element(const NdToNz& copy, Visit visit) {
  const std::uint64_t size = bytes_of(copy.type);
  for (std::uint64_t matrix = 0; matrix < copy.matrices; ++matrix) {
    for (std::uint64_t row = 0; row < copy.rows; ++row) {
      const auto place = [&](std::uint64_t at) {
        return matrix * copy.dst_matrix_step + row * copy.dst_row_step +
               at / kBlockBytes * copy.dst_strip_step + at % kBlockBytes;
      };
      std::uint64_t src = matrix * copy.src_matrix_step + row * size;
      for (std::uint64_t at = 0; at < copy.row_bytes; at += size, src += copy.src_column_step)
        visit(place(at), std::optional(src), size);
      if (const std::uint64_t rest = copy.row_bytes % kBlockBytes)
        visit(place(copy.row_bytes), std::nullopt, kBlockBytes - rest);
    }
  }
}

void run_transposing(Call& call, const NdToNz& copy, const Operand& dst) {
  using Source = std::optional<std::uint64_t>;
  const std::uint64_t size = bytes_of(copy.type);
  const std::uint64_t reach = spread(copy.matrices, copy.src_matrix_step) +
                              spread(copy.row_bytes / size, copy.src_column_step) +
                              copy.rows * size;
  const Operand& src = add_place(call, Use::Read, copy.src, reach, {.alignment = 1});
  const auto work = [&] {
    for_each_element(copy, [&](std::uint64_t to, Source from, std::uint64_t bytes) {
      from ? std::memcpy(dst.data + to, src.data + *from, bytes)
           : std::memset(dst.data + to, 0, bytes);
    });
  };
  call.run(0, work, [&](Tracer& tracer) {
    for_each_element(copy, [&](std::uint64_t to, Source from, std::uint64_t bytes) {
      if (!from) return tracer.write(Flow::Lanes, dst.part(to, bytes), {});
      tracer.write(Flow::Copy, dst.part(to, bytes), {src.part(*from, bytes)});
    });
  });
}

void run(const NdToNz& copy) {
  const Memory memory = copy.dst.buffer->memory == Memory::UB ? Memory::UB : Memory::L1;
  const std::uint64_t rows = std::uint64_t{copy.matrices} * copy.rows;
  const bool plain = is_plain(copy);
  Call call(kRow, copy.type, copy, "DataCopy");
  call.moves(
      {.pipe = copy.src.in_gm         ? Pipe::MTE2
               : memory == Memory::UB ? Pipe::V
                                      : Pipe::MTE3,
       .from = memory_of(copy.src),
       .to = memory,
       .bytes = rows * copy.row_bytes,
       .bursts = plain ? copy.matrices : rows,
       .gm_pitch = plain ? copy.src_matrix_step : std::max(copy.src_row_step, copy.src_column_step),
       .converts_layout = !plain && copy.rows != 1});
  if (call.is_ignored() || rows == 0 || copy.row_bytes == 0) return;
  const std::uint64_t dst_reach =
      spread(copy.matrices, copy.dst_matrix_step) + spread(copy.rows, copy.dst_row_step) +
      spread(divide_up(copy.row_bytes, kBlockBytes), copy.dst_strip_step) + kBlockBytes;
  const std::uint64_t src_reach = spread(copy.matrices, copy.src_matrix_step) +
                                  spread(copy.rows, copy.src_row_step) + copy.row_bytes;
  const Operand& dst = call.writes(copy.dst, dst_reach, "dst", {.memory = memory});
  if (copy.src_column_step != 0) return run_transposing(call, copy, dst);
  const Operand& src = add_place(call, Use::Read, copy.src, src_reach, {.alignment = 1});
  const auto flow = [&](Tracer& tracer) { trace(tracer, copy, dst, src); };
  call.run(
      0, [&] { move_rows(call.core(), copy, dst, src); }, flow);
  if (src.memory == Memory::UB && writes_to_neighbour(call.core(), memory))
    send_to_neighbour(call, dst, flow);
}

}  // namespace nd_to_nz

namespace fractal_load {

using detail::FractalLoad;

const Op kRow({.name = "LoadData", .pipe = Pipe::MTE1});

struct FractalLayout {
  explicit FractalLayout(const FractalLoad& load)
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

bool is_partly_undefined(const FractalLoad& load, const FractalLayout& layout, Local square,
                         const TaintTracer& tracer) {
  std::uint64_t bits = 0;
  for (std::uint32_t part = 0; part < layout.src_parts; ++part)
    bits += tracer.undefined_bits(Extent::of(square, part * load.src_part_step, kFractalBytes));
  return bits != 0 && bits != std::uint64_t{layout.src_parts} * kFractalBytes * 8;
}

void trace_elements(const FractalLoad& load, const FractalLayout& layout, Local dst, Local square,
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
void trace(Tracer& tracer, const FractalLoad& load, const FractalLayout& layout,
           const Operand& from) {
  const auto* taints =
      load.transposes && load.type != DType::Int4 ? dynamic_cast<TaintTracer*>(&tracer) : nullptr;
  for (std::uint32_t repeat = 0; repeat < load.repeats; ++repeat) {
    const std::uint64_t src = layout.first + static_cast<std::uint64_t>(repeat * load.src_step);
    const auto dst = [&](std::uint32_t part) {
      return Extent::of(load.dst, repeat * load.dst_step + part * load.dst_part_step,
                        kFractalBytes);
    };
    if (!load.transposes) {
      tracer.write(Flow::Copy, dst(0), {from.part(src, kFractalBytes)});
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
      tracer.touch(from.part(src + part * load.src_part_step, used));
    for (std::uint32_t part = 0; part < layout.dst_parts; ++part) {
      const std::uint64_t corner =
          part * (bits_of(load.type) == 32 ? kFractalBytes / 2 : 2 * bits_of(load.type));
      tracer.write(Flow::Mix, dst(part), {from.part(src + corner, 1)});
    }
  }
}

void check_950_path(const Call& call, const FractalLoad& load, Memory to) {
  if (load.src.in_gm && to != Memory::L1)
    call.core().require(0, "LoadData from GM to L0", load.site);
  if (to != Memory::L0A || load.leaves_nz) return;
  if (load.transposes) call.core().require(0, "LoadData that transposes into L0A", load.site);
  rests_on_guess(load.site, "the 950's L0A holds its fractals in the order of A2's");
}

void run(const FractalLoad& load) {
  const FractalLayout layout(load);
  const Memory given = load.dst.buffer->memory;
  const Memory memory =
      given == Memory::L0B || (given == Memory::L1 && load.src.in_gm) ? given : Memory::L0A;
  Call call(kRow, load.type, load, load.api);
  call.moves({.pipe = load.src.in_gm ? Pipe::MTE2 : Pipe::MTE1,
              .from = load.src.in_gm ? Memory::GM : Memory::L1,
              .to = memory,
              .bytes = std::uint64_t{load.repeats} * layout.dst_parts * kFractalBytes,
              .bursts = load.repeats,
              .gm_pitch = static_cast<std::uint64_t>(std::abs(load.src_step))});
  if (load.repeats == 0) return;
  if (call.core().chip().arch == Arch::Ascend950 && call.api() == std::string_view("LoadData"))
    check_950_path(call, load, memory);
  if (load.transposes && (load.src.in_gm || bits_of(load.type) > 32)) {
    raise(FaultId::Unsupported, load.site,
          message("{} transposes only elements of up to 32 bits, on their way from L1", load.api));
  }
  const std::uint64_t dst_reach = spread(load.repeats, load.dst_step) +
                                  spread(layout.dst_parts, load.dst_part_step) + kFractalBytes;
  const std::uint64_t src_reach =
      layout.src_spread + spread(layout.src_parts, load.src_part_step) + kFractalBytes;
  const Operand& to = call.writes(load.dst, dst_reach, "dst", {.memory = memory});
  note_order(call.core(), to, load.leaves_nz);
  const Operand& from =
      add_place(call, Use::Read, layout.lowest, src_reach, {.memory = Memory::L1});

  const auto work = [&] {
    const std::uint8_t* src = from.data + layout.first;
    if (load.transposes) {
      HOSTCORE_FOR_ISA(call.core().isa(), transpose_squares)
      ({to.data, src, bits_of(load.type), layout.dst_parts, load.repeats, load.src_step,
        load.dst_step, load.src_part_step, load.dst_part_step});
      return;
    }
    for (std::uint32_t repeat = 0; repeat < load.repeats; ++repeat)
      std::memmove(to.data + repeat * load.dst_step, src + repeat * load.src_step, kFractalBytes);
  };
  call.run(0, work, [&](Tracer& tracer) { trace(tracer, load, layout, from); });
}

}  // namespace fractal_load

const Op kInitConstValue({.name = "InitConstValue", .pipe = Pipe::MTE2});

void fill(const detail::CubeFill& in) {
  const Memory given = in.dst.buffer->memory;
  const Memory memory = given == Memory::L0A || given == Memory::L0B ? given : Memory::L1;
  if (memory != Memory::L1)
    Core::current(in.site).require(kEveryArch & ~arch_set(Arch::Ascend950), "InitConstValue in L0",
                                   in.site);
  const std::uint64_t unit = memory == Memory::L1 ? kBlockBytes : kFractalBytes;
  const std::uint64_t bytes = in.length * unit;
  const std::uint64_t step = bytes + in.gap * unit;
  if (in.repeats == 0 || bytes == 0) return;
  Call call(kInitConstValue, DType::Opaque, in);
  call.moves({memory == Memory::L1 ? Pipe::MTE2 : Pipe::MTE1, Memory::L1, memory,
              in.repeats * bytes, in.repeats});
  const Operand& dst =
      call.writes(in.dst, spread(in.repeats, step) + bytes, "dst", {.memory = memory});
  const auto work = [&] {
    for (std::uint64_t repeat = 0; repeat < in.repeats; ++repeat) {
      for (std::uint64_t at = 0; at < bytes; at += in.value_bytes)
        std::memcpy(dst.data + repeat * step + at, &in.value, in.value_bytes);
    }
  };
  call.run(0, work, [&](Tracer& tracer) {
    for (std::uint64_t repeat = 0; repeat < in.repeats; ++repeat)
      tracer.write(Flow::Lanes, dst.part(repeat * step, bytes), {});
  });
}

}  // namespace
}  // namespace hostcore::cube

namespace hostcore::detail {

const Unit nd_to_nz_unit{entry<cube::nd_to_nz::run>};
const Unit fractal_load_unit{entry<cube::fractal_load::run>};
const Unit cube_fill_unit{entry<cube::fill>};

void load_scales(const ScaleLoad& load, Site site) {
  Call call(cube::fractal_load::kRow, DType::Float8E8M0, site, "LoadData");
  const std::uint64_t band_bytes = std::uint64_t{load.blocks} * kBlockBytes;
  const std::uint64_t src_step = std::uint64_t{load.src_step} * kBlockBytes;
  if (load.bands * band_bytes == 0 || cube::is_beside_cube(call.core())) return;
  rests_on_guess(site, "MX scales lie in blocks of 16 lines by 2, band after band");
  call.moves(
      {Pipe::MTE1, Memory::L1, load.matrix.buffer->memory, load.bands * band_bytes, load.bands});
  const Operand& from = call.reads(load.src, cube::spread(load.bands, src_step) + band_bytes,
                                   "scales", {.memory = Memory::L1});
  const auto work = [&] {
    cube::Scales& scales = call.core().attachments.get<cube::Scales>();
    for (std::uint64_t band = 0; band < load.bands; ++band) {
      for (std::uint64_t i = 0; i < band_bytes; ++i)
        scales.at(load.matrix, band * load.dst_step * kBlockBytes + i) =
            from.data[band * src_step + i];
    }
  };
  call.run(0, work, [&](Tracer& tracer) {
    for (std::uint64_t band = 0; band < load.bands; ++band)
      tracer.touch(from.part(band * src_step, band_bytes));
  });
}

}  // namespace hostcore::detail
