#pragma once

#include "hostcore/detail/reduce.h"

// Instructions that move elements about within UB.
namespace hostcore::detail {

// Lane i of `lanes` is the element `base + offsets[i]` bytes from `table`.
struct Indexing {
  DType type;
  bool scatters;  // to the table, not from it
  Local lanes;
  Local table;
  Local offsets;
  std::uint32_t base;
};
// Null `repeats` is the count form; otherwise its dst strides are those of `lanes`.
HOSTCORE_API void move_indexed(const Indexing& indexing, std::int64_t count, const Repeats* repeats,
                               Site site);

HOSTCORE_API void gather_blocks(DType type, Local dst, Local src, Local offsets, std::int64_t times,
                                Strides dst_strides, Site site);

struct Compaction {
  DType type;
  Local dst;
  Local src;
  const Local* pattern;  // null for a fixed one
  std::int64_t fixed_pattern;
  bool is_counted;
  std::uint32_t lanes;  // in each repeat, if is_counted
  std::uint32_t times;
  Strides src_strides;
  std::uint32_t pattern_stride;
};
// Returns how many elements it kept. So does the second, for the last call of the first.
HOSTCORE_API std::uint64_t gather_mask(const Compaction& compaction, Site site);
HOSTCORE_API std::uint64_t last_gather_mask_count(Site site);

HOSTCORE_API void broadcast_blocks(DType type, Local dst, Local src, std::int64_t times,
                                   Strides dst_strides, Site site);

// Transposes `batches` consecutive matrices, whose rows are packed.
HOSTCORE_API void transpose(DType type, Local dst, Local src, const Local* scratch,
                            std::uint32_t batches, std::uint32_t rows, std::uint32_t columns,
                            Site site);

struct BlockLists {
  static constexpr int kLength = 16;
  Local dst[kLength];
  Local src[kLength];
  bool dst_high_half;
  bool src_high_half;
  std::uint32_t times;
  std::uint32_t dst_stride;
  std::uint32_t src_stride;
};
HOSTCORE_API void transpose_blocks(DType type, const BlockLists& lists, Site site);

// Both shapes are packed. A length of 1 in src's is stretched.
HOSTCORE_API void broadcast(DType type, Local dst, Local src, const Local* scratch, Matrix to,
                            Matrix from, Site site);

// The lengths of attention's tensors: B, N, S and D.
struct Heads {
  std::uint32_t batches;
  std::uint32_t heads;
  std::uint32_t length;
  std::uint32_t depth;
};
// In BSH, one row holds all heads. NZ cuts the last two axes into fractals of 16 x 16.
struct HeadLayout {
  enum class Order : std::uint8_t { BNSD, BSND, BSH };
  Order order;
  bool is_nz;
};
HOSTCORE_API void transpose_heads(DType type, Local dst, HeadLayout dst_layout, Local src,
                                  HeadLayout src_layout, const Local* scratch, Heads sizes,
                                  Site site);

// Makes each row `left` copies of `value`, then src's row, then `right` copies. Rows of dst are
// `dst_pitch` elements apart.
struct Repadding {
  Matrix src;
  std::uint32_t left;
  std::uint32_t right;
  std::uint64_t dst_pitch;
  std::uint64_t value;
  bool removes;          // UnPad, and not Pad
  bool has_unused_left;  // the kernel gave a leftPad that this form does not apply
};
HOSTCORE_API void repad(DType type, Local dst, Local src, const Local* scratch,
                        const Repadding& repadding, Site site);

}  // namespace hostcore::detail
