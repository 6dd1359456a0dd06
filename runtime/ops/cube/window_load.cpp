#include <algorithm>
#include <cstring>
#include <optional>

#include "base/raise.h"
#include "hostcore/blocks.h"
#include "ops/cube/operand.h"

// LoadData 3D, which unfolds a feature map into the matrix that a convolution multiplies.
namespace hostcore::cube {
namespace {

using detail::FilterAxis;
using detail::WindowLoad;

const Op kLoadData3D({.name = "LoadData with LoadData3DParamsV2", .pipe = Pipe::MTE1});

// How many places the filter has along an axis, border included. Not above 0 if it does not fit.
std::int64_t places_along(const FilterAxis& filter, std::int64_t length) {
  const std::int64_t spare = length - std::int64_t{filter.dilation} * (filter.size - 1) - 1;
  return spare < 0 ? 0 : spare / filter.stride + 1;
}

std::int64_t places_across(const WindowLoad& load) {
  return places_along(load.across, load.map.left + load.map.width + load.map.right);
}

// Calls visit(row, strip, source) for each 32-byte block of the part that is loaded. The source is
// its offset in the map, or nothing in the border.
template <class Visit>
void for_each_block(const WindowLoad& load, const Visit& visit) {
  const detail::FeatureMap& map = load.map;
  const std::int64_t across = places_across(load);
  for (std::uint32_t strip = 0; strip < load.strips; ++strip) {
    const std::int64_t tap = load.first_strip + strip;
    const std::int64_t plane = tap / load.across.size / load.down.size;
    const std::int64_t top = tap / load.across.size % load.down.size * load.down.dilation - map.top;
    const std::int64_t left = tap % load.across.size * load.across.dilation - map.left;
    for (std::uint32_t row = 0; row < load.rows; ++row) {
      const std::int64_t y = top + (load.first_row + row) / across * load.down.stride;
      const std::int64_t x = left + (load.first_row + row) % across * load.across.stride;
      std::optional<std::uint64_t> source;
      if (plane < load.planes && y >= 0 && y < map.height && x >= 0 && x < map.width)
        source = ((plane * map.height + y) * map.width + x) * kBlockBytes;
      visit(row, strip, source);
    }
  }
}

// Calls move(dst, source, bytes) for each run that stays together: a block, or transposed an
// element.
template <class Move>
void for_each_run(const WindowLoad& load, const Move& move) {
  const std::uint64_t c0 = c0_of(load.type);
  const std::uint64_t size = bytes_of(load.type);
  for_each_block(load, [&](std::uint64_t row, std::uint64_t strip,
                           std::optional<std::uint64_t> source) {
    if (!load.transposes) {
      const std::uint64_t fractal = row / kFractalRows * load.row_step + strip * load.column_step;
      return move(fractal * kFractalBytes + row % kFractalRows * kBlockBytes, source, kBlockBytes);
    }
    for (std::uint64_t column = strip * c0; column < (strip + 1) * c0; ++column) {
      const std::uint64_t fractal =
          row / c0 * load.row_step + column / kFractalRows * load.column_step;
      move(fractal * kFractalBytes + column % kFractalRows * kBlockBytes + row % c0 * size, source,
           size);
      if (source) *source += size;
    }
  });
}

std::uint64_t dst_reach(const WindowLoad& load) {
  const std::uint64_t c0 = c0_of(load.type);
  const std::uint64_t down = divide_up(load.rows, load.transposes ? c0 : kFractalRows);
  const std::uint64_t along =
      load.transposes ? divide_up(load.strips * c0, kFractalRows) : load.strips;
  return (spread(down, load.row_step) + spread(along, load.column_step) + 1) * kFractalBytes;
}

Memory destination_of(const WindowLoad& load) {
  return load.dst.buffer->memory == Memory::L0B ? Memory::L0B : Memory::L0A;
}

void unfold(const WindowLoad& load) {
  if (load.rows == 0 || load.strips == 0) return;
  Call call(kLoadData3D, load.type, load, "LoadData");
  const std::uint64_t fractals = divide_up(load.rows, kFractalRows) * load.strips;
  call.moves({Pipe::MTE1, Memory::L1, destination_of(load), fractals * kFractalBytes, fractals});
  const Operand& dst =
      call.writes(load.dst, dst_reach(load), "dst", {.memory = destination_of(load)});
  note_order(call.core(), dst, false);
  std::uint64_t src_reach = 0;
  for_each_block(load, [&](std::uint32_t, std::uint32_t, std::optional<std::uint64_t> source) {
    if (source) src_reach = std::max(src_reach, *source + kBlockBytes);
  });
  const Operand& src = call.reads(load.src, src_reach, "src", {.memory = Memory::L1});

  const auto work = [&] {
    std::uint8_t border[kBlockBytes];
    const std::uint64_t size = bytes_of(load.type);
    const std::uint64_t value =
        load.type == DType::Int4 ? (load.padding & 0xF) * 0x11 : load.padding;
    for (std::uint64_t at = 0; at < kBlockBytes; at += size) std::memcpy(border + at, &value, size);
    for_each_run(load,
                 [&](std::uint64_t to, std::optional<std::uint64_t> from, std::uint64_t bytes) {
                   std::memcpy(dst.data + to, from ? src.data + *from : border, bytes);
                 });
  };
  call.run(0, work, [&](Tracer& tracer) {
    for_each_run(load,
                 [&](std::uint64_t to, std::optional<std::uint64_t> from, std::uint64_t bytes) {
                   if (!from) return tracer.write(Flow::Lanes, dst.part(to, bytes), {});
                   tracer.write(Flow::Copy, dst.part(to, bytes), {src.part(*from, bytes)});
                 });
  });
}

void require_range(const WindowLoad& load, const char* name, std::int64_t value, std::int64_t least,
                   std::int64_t most) {
  if (value >= least && value <= most) return;
  raise(FaultId::ParameterRange, load.site,
        message("LoadData's {} is {}, but must be {} to {}", name, value, least, most));
}

void check_geometry(const WindowLoad& load) {
  require_range(load, "l1H", load.map.height, 1, 32767);
  require_range(load, "l1W", load.map.width, 1, 32767);
  require_range(load, "strideH", load.down.stride, 1, 63);
  require_range(load, "strideW", load.across.stride, 1, 63);
  require_range(load, "filterH", load.down.size, 1, 511);
  require_range(load, "filterW", load.across.size, 1, 511);
  require_range(load, "dilationFilterH", load.down.dilation, 1, 255);
  require_range(load, "dilationFilterW", load.across.dilation, 1, 255);
  if (places_across(load) == 0)
    raise(FaultId::ParameterRange, load.site, "LoadData's filter is wider than the padded map");
}

void require_type(const Core& core, const WindowLoad& load, bool is_allowed) {
  if (is_allowed) return;
  raise(FaultId::Unsupported, load.site,
        message("{} has no LoadData 3D of {} into {}", core.chip().name, name_of(load.type),
                name_of(destination_of(load))));
}

}  // namespace
}  // namespace hostcore::cube

namespace hostcore {

const Unit detail::window_load_unit{entry<cube::unfold>};

void detail::load_window_block(WindowLoad load, std::uint32_t channels, std::uint32_t first_column,
                               std::uint32_t columns) {
  const Core& core = Core::current(load.site);
  core.require(kEveryArch & ~arch_set(Arch::Ascend910A), "LoadData with LoadData3DParamsV2",
               load.site);
  if (load.rows == 0 || columns == 0) return;
  const bool to_right = cube::destination_of(load) == Memory::L0B;
  const std::uint32_t bits = bits_of(load.type);
  cube::require_type(core, load,
                     core.chip().is_split() ? bits <= 32 && (!to_right || bits >= 16)
                                            : bits <= 8 || load.type == DType::Float16);
  cube::check_geometry(load);
  cube::require_range(load, "mStartPt", load.first_row, 0, 32767);
  cube::require_range(load, "channelSize", channels, 1, UINT16_MAX);
  const std::uint32_t c0 = c0_of(load.type);
  if (channels % c0 != 0 && load.down.size * load.across.size != 1) {
    raise(FaultId::NotImplemented, load.site,
          message("hostcore's LoadData 3D needs a channelSize that is a multiple of {}, not {}", c0,
                  channels));
  }
  load.planes = static_cast<std::uint32_t>(divide_up(channels, c0));
  load.first_strip = first_column / c0;
  load.strips = static_cast<std::uint32_t>(divide_up(columns, c0));
  const std::uint64_t all_strips = std::uint64_t{load.planes} * load.down.size * load.across.size;
  if (first_column % c0 != 0 ||
      (columns % c0 != 0 && load.first_strip + load.strips < all_strips)) {
    raise(
        FaultId::Alignment, load.site,
        message("LoadData's kStartPt is {} and its kExtension {}, but both must be multiples of {}",
                first_column, columns, c0),
        {"only a kExtension that reaches the last fractal may be shorter"});
  }
  const std::int64_t all_rows =
      cube::places_across(load) *
      cube::places_along(load.down, load.map.top + load.map.height + load.map.bottom);
  if (load.rows % kFractalRows != 0 &&
      static_cast<std::int64_t>(load.first_row + round_up(load.rows, kFractalRows)) < all_rows) {
    raise(FaultId::Alignment, load.site,
          message("LoadData's mExtension is {}, but must be a multiple of 16", load.rows),
          {message("only one that reaches the last of the {} rows may be shorter", all_rows)});
  }

  // L0A is ZZ. L0B is ZN with the matrix's rows as K, so its fractals are always transposed.
  load.transposes = to_right ? bits >= 8 : load.transposes && bits >= 16;
  load.row_step = to_right ? divide_up(columns, kFractalRows) : load.transposes ? 1 : load.strips;
  load.column_step = load.transposes && !to_right ? round_up(load.rows, kFractalRows) / c0 : 1;
  cube::require_type(core, load, !to_right || load.transposes);
  issue_on_cube(load, load.dst);
}

void detail::load_window_fractals(WindowLoad load, const WindowFractals& fractals) {
  const Core& core = Core::current(load.site);
  core.require(arch_set(Arch::Ascend310P, Arch::Ascend910A), "LoadData with LoadData3DParamsV1",
               load.site);
  cube::require_type(core, load, bits_of(load.type) == 8 || load.type == DType::Float16);
  cube::check_geometry(load);
  const std::int64_t top = fractals.top + std::int64_t{load.map.top};
  const std::int64_t left = fractals.left + std::int64_t{load.map.left};
  cube::require_range(load, "leftTopH", fractals.top, -std::int64_t{load.map.top}, 32767);
  cube::require_range(load, "leftTopW", fractals.left, -std::int64_t{load.map.left}, 32767);
  if (top % load.down.stride != 0 || left % load.across.stride != 0) {
    raise(FaultId::NotImplemented, load.site,
          "hostcore's LoadData 3D needs leftTopH and leftTopW to be whole strides from the corner");
  }
  load.first_row = static_cast<std::uint32_t>(top / load.down.stride * cube::places_across(load) +
                                              left / load.across.stride);
  load.first_strip =
      (fractals.plane * load.down.size + fractals.tap_row) * load.across.size + fractals.tap_column;
  load.rows = kFractalRows * (fractals.repeats_downward ? fractals.repeats : 1);
  load.strips = fractals.repeats_downward ? 1 : fractals.repeats;
  load.row_step = load.column_step = fractals.dst_step;
  issue_on_cube(load, load.dst);
}

}  // namespace hostcore
