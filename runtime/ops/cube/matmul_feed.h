#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "hostcore/detail/matmul.h"
#include "ops/cube/operand.h"
#include "ops/cube/routing.h"
#include "simd/cube_loops.h"

namespace hostcore::cube {

// One of the Matmul API's two inputs, seen as `outer` (M or N) by K. Sizes count elements.
struct FeedShape {
  detail::MatmulMatrix matrix;
  bool is_left;
  std::uint32_t outer;  // of this core's part
  std::uint32_t depth;
  std::uint64_t whole_outer;  // of the matrix that it is part of
  std::uint64_t whole_depth;
  std::uint32_t base_outer;
  std::uint32_t base_depth;
  std::uint32_t step_outer;  // base blocks in an L1 tile
  std::uint32_t step_depth;
  std::uint32_t resident_blocks;
  bool loads_whole_tiles;
  const detail::MatmulCallbacks* callbacks;
};

// Brings base blocks of one input through L1 to L0. L1 holds one or two tiles, as NZ in the
// orientation that the matrix is stored in, and a tile that is still there is not copied again.
class Feed {
 public:
  explicit Feed(std::uint32_t first_event)
      : slots_{Slot{ReuseFlag(first_event)}, Slot{ReuseFlag(first_event + 1)}} {}

  // Forgets what L1 holds. Returns the bytes of L1 needed, which place_in_l1 must then be given.
  std::uint64_t prepare(const FeedShape& shape);
  void place_in_l1(Local start) { l1_ = start; }
  // For one base block, with a transposed one's padding.
  std::uint64_t l0_bytes() const;

  // Block indices count base blocks. fetch makes sure that L1 has the block, for load.
  void fetch(Core& core, std::uint32_t outer, std::uint32_t depth, Site site);
  void load(Core& core, Local l0, std::uint32_t outer, std::uint32_t depth, Site site) const;
  // How far this core's part of the matrix reaches, if it is ND and lies wholly in bounds. Else 0.
  std::uint64_t plain_bytes(const Core& core) const;
  // Some lines of such a part, over all of K.
  simd::Factor plain_lines(Core& core, std::uint32_t first, std::uint32_t count) const;
  // Leaves no flag set.
  void settle(Core& core, Site site);

 private:
  struct Slot {
    ReuseFlag reuse_flag;
    std::uint64_t tile = UINT64_MAX;
    std::vector<bool> has_block;
  };
  // In the stored matrix.
  struct Area {
    std::uint64_t row;
    std::uint64_t column;
    std::uint64_t rows;
    std::uint64_t columns;
  };

  Area area_of(std::uint32_t outer, std::uint32_t depth, std::uint32_t outer_blocks,
               std::uint32_t depth_blocks) const;
  Area tile_of(std::uint32_t outer, std::uint32_t depth) const;
  Local place_of(const Area& area, const Area& tile) const;
  void copy_in(Core& core, const Area& area, Local dst, Site site) const;
  detail::MatmulCallbacks::CopyIn callback() const {
    return shape_.is_left ? shape_.callbacks->copy_a : shape_.callbacks->copy_b;
  }
  void call_back(Core& core, std::uint32_t outer, std::uint32_t depth, Local dst) const;
  // What the rows of a strip in L1 are rounded up to.
  std::uint64_t row_unit() const {
    return k_is_rows_ ? square_side(shape_.matrix.type) : kFractalRows;
  }
  std::uint64_t pitch() const {
    return bytes_of(shape_.matrix.type, k_is_rows_ ? shape_.whole_outer : shape_.whole_depth);
  }
  Pipe producer() const { return shape_.matrix.place.in_gm ? Pipe::MTE2 : Pipe::MTE3; }

  FeedShape shape_{};
  bool k_is_rows_ = false;  // so its fractals must be transposed
  bool is_in_l1_ = false;   // already, as one tile
  std::uint64_t strip_bytes_ = 0;
  std::uint64_t tile_bytes_ = 0;
  std::uint32_t slot_count_ = 1;
  std::uint32_t current_ = 0;
  bool is_reading_ = false;  // the current slot, since its flag was last set
  Local l1_;
  std::array<Slot, 2> slots_;
};

}  // namespace hostcore::cube
