#include "ops/cube/matmul_feed.h"

#include <algorithm>

#include "hostcore/blocks.h"

namespace hostcore::cube {

std::uint64_t Feed::prepare(const FeedShape& given) {
  shape_ = given;
  FeedShape& s = shape_;
  const DType type = s.matrix.type;
  const std::uint32_t c0 = c0_of(type);
  k_is_rows_ = s.is_left == s.matrix.transposed;
  is_in_l1_ = memory_of(s.matrix.place) == Memory::L1;
  if (!s.matrix.place.in_gm) {
    s.whole_outer = s.outer;
    s.whole_depth = s.depth;
  }
  const auto outer_blocks = static_cast<std::uint32_t>(divide_up(s.outer, s.base_outer));
  const auto depth_blocks = static_cast<std::uint32_t>(divide_up(s.depth, s.base_depth));
  // A block has to start on a strip of its tile.
  if (k_is_rows_ && s.base_outer % c0 != 0) s.step_outer = 1;
  // A callback fills one base block, as a matrix of its own.
  if (callback() != nullptr) s.step_outer = s.step_depth = 1;
  s.step_outer = std::min(s.step_outer, s.resident_blocks);
  s.step_depth = std::min(s.step_depth, s.resident_blocks / s.step_outer);
  slot_count_ = s.resident_blocks / (s.step_outer * s.step_depth) >= 2 ? 2 : 1;
  s.step_outer = is_in_l1_ ? outer_blocks : std::min(s.step_outer, outer_blocks);
  s.step_depth = is_in_l1_ ? depth_blocks : std::min(s.step_depth, depth_blocks);

  // Loads read whole fractals, or whole squares, from the last block's start.
  const std::uint64_t unit = row_unit();
  const Area tile = tile_of(0, 0);
  const Area last = area_of(s.step_outer - 1, s.step_depth - 1, 1, 1);
  const std::uint64_t rows =
      is_in_l1_ ? round_up(tile.rows, unit) : last.row + round_up(last.rows, unit);
  strip_bytes_ = rows * kBlockBytes;
  const std::uint64_t columns = last.column + round_up(last.columns, k_is_rows_ ? unit : c0);
  tile_bytes_ = columns / c0 * strip_bytes_;

  for (Slot& slot : slots_) slot.tile = UINT64_MAX;
  current_ = slot_count_ - 1;
  return is_in_l1_ ? 0 : slot_count_ * tile_bytes_;
}

std::uint64_t Feed::l0_bytes() const {
  const DType type = shape_.matrix.type;
  return bytes_of(
      type, round_up(shape_.base_outer, kFractalRows) * round_up(shape_.base_depth, c0_of(type)));
}

Feed::Area Feed::area_of(std::uint32_t outer, std::uint32_t depth, std::uint32_t outer_blocks,
                         std::uint32_t depth_blocks) const {
  const std::uint64_t first_outer = std::uint64_t{outer} * shape_.base_outer;
  const std::uint64_t first_depth = std::uint64_t{depth} * shape_.base_depth;
  const std::uint64_t outers =
      std::min(std::uint64_t{outer_blocks} * shape_.base_outer, shape_.outer - first_outer);
  const std::uint64_t depths =
      std::min(std::uint64_t{depth_blocks} * shape_.base_depth, shape_.depth - first_depth);
  return k_is_rows_ ? Area{first_depth, first_outer, depths, outers}
                    : Area{first_outer, first_depth, outers, depths};
}

Feed::Area Feed::tile_of(std::uint32_t outer, std::uint32_t depth) const {
  return area_of(outer - outer % shape_.step_outer, depth - depth % shape_.step_depth,
                 shape_.step_outer, shape_.step_depth);
}

Local Feed::place_of(const Area& area, const Area& tile) const {
  const std::uint64_t inside =
      (area.column - tile.column) / c0_of(shape_.matrix.type) * strip_bytes_ +
      (area.row - tile.row) * kBlockBytes;
  return is_in_l1_ ? shape_.matrix.place.local + static_cast<std::uint32_t>(inside)
                   : l1_ + static_cast<std::uint32_t>(current_ * tile_bytes_ + inside);
}

void Feed::copy_in(Core& core, const Area& area, Local dst, Site site) const {
  const DType type = shape_.matrix.type;
  const auto rows = static_cast<std::uint32_t>(area.rows);
  if (shape_.matrix.is_nz) {
    const std::uint64_t strip_step =
        round_up(k_is_rows_ ? shape_.whole_depth : shape_.whole_outer, kFractalRows) * kBlockBytes;
    const Place src =
        shape_.matrix.place + (area.column / c0_of(type) * strip_step + area.row * kBlockBytes);
    const auto strips = static_cast<std::uint32_t>(divide_up(area.columns, c0_of(type)));
    core.issue(detail::NdToNz{{&detail::nd_to_nz_unit, site},
                              dst,
                              src,
                              type,
                              strips,
                              rows,
                              kBlockBytes,
                              strip_step,
                              kBlockBytes,
                              strip_bytes_,
                              0});
    return;
  }
  const Place src = shape_.matrix.place + (area.row * pitch() + bytes_of(type, area.column));
  core.issue(detail::NdToNz{{&detail::nd_to_nz_unit, site},
                            dst,
                            src,
                            type,
                            1,
                            rows,
                            bytes_of(type, area.columns),
                            0,
                            pitch(),
                            0,
                            strip_bytes_});
}

void Feed::call_back(Core& core, std::uint32_t outer, std::uint32_t depth, Local dst) const {
  const Area area = area_of(outer, depth, 1, 1);
  const auto outers = static_cast<int>(k_is_rows_ ? area.columns : area.rows);
  const auto depths = static_cast<int>(k_is_rows_ ? area.rows : area.columns);
  const bool left = shape_.is_left;
  const CallbackScope scope(core);
  dst.bytes = static_cast<std::uint32_t>(tile_bytes_);
  callback()(*shape_.callbacks, dst, shape_.matrix.place.global.address,
             static_cast<int>(left ? outer : depth), static_cast<int>(left ? depth : outer),
             left ? outers : depths, left ? depths : outers);
}

void Feed::fetch(Core& core, std::uint32_t outer, std::uint32_t depth, Site site) {
  if (is_in_l1_) return;
  const std::uint64_t tile =
      std::uint64_t{outer / shape_.step_outer} << 32 | depth / shape_.step_depth;
  if (slots_[current_].tile != tile) {
    // Set now and awaited only before the slot is refilled, so the next copy overlaps this one's
    // use.
    if (is_reading_) slots_[current_].reuse_flag.release(core, Pipe::MTE1, producer(), site);
    current_ = (current_ + 1) % slot_count_;
    Slot& next = slots_[current_];
    if (next.tile != tile) {
      next.reuse_flag.acquire(core, site);
      next.tile = tile;
      next.has_block.assign(std::size_t{shape_.step_outer} * shape_.step_depth, false);
    }
  }
  is_reading_ = true;
  if (callback() != nullptr)
    strip_bytes_ = round_up(area_of(outer, depth, 1, 1).rows, row_unit()) * kBlockBytes;
  const bool whole = shape_.loads_whole_tiles;
  auto has_block =
      slots_[current_].has_block[whole ? 0
                                       : outer % shape_.step_outer * shape_.step_depth +
                                             depth % shape_.step_depth];
  if (has_block) return;
  has_block = true;
  const Area tile_area = tile_of(outer, depth);
  const Area area = whole ? tile_area : area_of(outer, depth, 1, 1);
  if (callback() != nullptr) {
    call_back(core, outer, depth, place_of(area, tile_area));
  } else {
    copy_in(core, area, place_of(area, tile_area), site);
  }
  order(core, producer(), Pipe::MTE1, site);
}

void Feed::load(Core& core, Local l0, std::uint32_t outer, std::uint32_t depth, Site site) const {
  const DType type = shape_.matrix.type;
  const std::uint32_t c0 = c0_of(type);
  const Area area = area_of(outer, depth, 1, 1);
  const Local src = place_of(area, tile_of(outer, depth));
  const std::uint64_t outer_fractals =
      divide_up(k_is_rows_ ? area.columns : area.rows, kFractalRows);
  const std::uint64_t depth_fractals = divide_up(k_is_rows_ ? area.rows : area.columns, c0);
  // L0A is ZZ, and L0B is ZN.
  const std::uint64_t outer_step = (shape_.is_left ? depth_fractals : 1) * kFractalBytes;
  const std::uint64_t depth_step = (shape_.is_left ? 1 : outer_fractals) * kFractalBytes;
  const auto issue = [&](std::uint64_t to, std::uint64_t from, std::uint64_t repeats,
                         std::uint64_t src_step, std::uint64_t dst_step, std::uint64_t parts) {
    const bool wide = bits_of(type) == 32;
    core.issue(detail::FractalLoad{
        {&detail::fractal_load_unit, site},
        k_is_rows_ && bits_of(type) != 16 ? "LoadDataWithTranspose" : "LoadData",
        l0 + static_cast<std::uint32_t>(to),
        src + static_cast<std::uint32_t>(from),
        type,
        static_cast<std::uint32_t>(repeats),
        static_cast<std::int64_t>(src_step),
        dst_step,
        k_is_rows_,
        wide ? strip_bytes_ : kFractalBytes,
        wide ? depth_step : outer_step,
        static_cast<std::uint32_t>(parts)});
  };
  if (!k_is_rows_) {
    for (std::uint64_t i = 0; i < (shape_.is_left ? outer_fractals : depth_fractals); ++i) {
      if (shape_.is_left) {
        issue(i * outer_step, i * kFractalBytes, depth_fractals, strip_bytes_, depth_step, 1);
      } else {
        issue(i * depth_step, i * strip_bytes_, outer_fractals, kFractalBytes, outer_step, 1);
      }
    }
    return;
  }
  // A square gives several fractals along the outer axis for narrow types, and along K for wide.
  const std::uint64_t side = square_side(type);
  const std::uint64_t outer_parts = side / kFractalRows;
  const std::uint64_t depth_parts = side / c0;
  const std::uint64_t whole_squares = outer_fractals / outer_parts;
  const std::uint64_t square_step = depth_parts * strip_bytes_;
  for (std::uint64_t k = 0; k < depth_fractals; k += depth_parts) {
    const std::uint64_t from = k * c0 * kBlockBytes;
    if (whole_squares != 0) {
      issue(k * depth_step, from, whole_squares, square_step, outer_parts * outer_step,
            outer_parts * std::min(depth_parts, depth_fractals - k));
    }
    if (outer_fractals % outer_parts != 0) {
      issue(k * depth_step + whole_squares * outer_parts * outer_step,
            from + whole_squares * square_step, 1, 0, 0, outer_fractals % outer_parts);
    }
  }
}

std::uint64_t Feed::plain_bytes(const Core& core) const {
  const detail::MatmulMatrix& matrix = shape_.matrix;
  if (matrix.is_nz || callback() != nullptr ||
      (matrix.type > DType::BFloat16 && matrix.type != DType::Int8)) {
    return 0;
  }
  const std::uint64_t bytes = ((k_is_rows_ ? shape_.depth : shape_.outer) - 1) * pitch() +
                              bytes_of(matrix.type, k_is_rows_ ? shape_.outer : shape_.depth);
  if (!matrix.place.in_gm) {
    const Local& place = matrix.place.local;
    const bool is_plain = place.buffer->memory == Memory::UB && is_in_buffer(place, bytes) &&
                          address_of(place) % kBlockBytes == 0;
    return is_plain ? bytes : 0;
  }
  const GmRange& range = core.range_of(matrix.place.global);
  const auto start = reinterpret_cast<std::uintptr_t>(matrix.place.global.address);
  return start >= range.begin && start < range.read_end && bytes <= range.read_end - start ? bytes
                                                                                           : 0;
}

simd::Factor Feed::plain_lines(Core& core, std::uint32_t first, std::uint32_t count) const {
  const DType type = shape_.matrix.type;
  const Place& place = shape_.matrix.place;
  const std::uint8_t* data =
      place.in_gm ? place.global.address : core.memory.read(place.local, plain_bytes(core));
  if (k_is_rows_)
    return {
        .data = data + bytes_of(type, first), .type = type, .lines = count, .depth_step = pitch()};
  return {data + first * pitch(), type, count, kFractalRows * pitch(), pitch(), kBlockBytes};
}

void Feed::settle(Core& core, Site site) {
  if (is_reading_) slots_[current_].reuse_flag.release(core, Pipe::MTE1, producer(), site);
  is_reading_ = false;
  for (Slot& slot : slots_) slot.reuse_flag.acquire(core, site);
}

}  // namespace hostcore::cube
