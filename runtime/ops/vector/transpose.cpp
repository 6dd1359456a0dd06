#include <cstring>

#include "hostcore/detail/rearrange.h"
#include "ops/vector/step.h"
#include "simd/move_loops.h"

// Brcb, Transpose and TransDataTo5HD.
namespace hostcore {
namespace {

constexpr std::uint32_t kTileRows = detail::BlockLists::kLength;

const simd::MoveLoops& loops_for(const Step& step) {
  return HOSTCORE_FOR_ISA(step.core().isa(), move_loops)(step.element_bytes());
}

// By tiles of 16 rows, with the ragged edges padded. dst does not overlap src.
void transpose_matrix(const Step& step, std::uint8_t* dst, const std::uint8_t* src,
                      std::size_t rows, std::size_t columns) {
  const std::size_t size = step.element_bytes();
  const std::size_t tile_columns = size == 4 ? 8 : 16;
  alignas(64) std::uint8_t tile[kTileRows * kBlockBytes] = {};
  const auto copy = [](std::uint8_t* to, const std::uint8_t* from, std::size_t bytes) {
    bytes == kBlockBytes ? std::memcpy(to, from, kBlockBytes) : std::memmove(to, from, bytes);
  };
  for (std::size_t top = 0; top < rows; top += kTileRows) {
    const std::size_t height = std::min<std::size_t>(kTileRows, rows - top);
    for (std::size_t left = 0; left < columns; left += tile_columns) {
      const std::size_t width = std::min(tile_columns, columns - left);
      for (std::size_t i = 0; i < height; ++i) {
        copy(tile + i * tile_columns * size, src + ((top + i) * columns + left) * size,
             width * size);
      }
      loops_for(step).transpose_tile(tile);
      for (std::size_t j = 0; j < width; ++j) {
        copy(dst + ((left + j) * rows + top) * size, tile + j * kTileRows * size, height * size);
      }
    }
  }
}

}  // namespace

void detail::broadcast_blocks(DType type, Local dst, Local src, std::int64_t times, Strides strides,
                              Site site) {
  Step step("Brcb", type, site);
  if (step.is_ignored()) return;
  step.require_bits(16, 32);
  const std::uint32_t repeats = step.unmasked_repeats(times);
  if (repeats == 0) return;
  const std::uint32_t size = step.element_bytes();
  const Walk walk{{std::max(strides.block, 1U), strides.repeat}, size * 8};
  const std::uint64_t reach = walk.block_offset(repeats - 1, kBlocksPerRepeat - 1) + kBlockBytes;
  const std::uint32_t count = repeats * kBlocksPerRepeat;
  step.operand(dst, reach, "dst", walk.strides);
  step.operand(src, count * size, "src", {0, 1});

  const auto run = [&] {
    std::uint8_t* to = step.memory().modify(dst, reach);
    const std::uint8_t* from = step.memory().read(src, count * size);
    const auto fill = loops_for(step).fill_blocks;
    const std::size_t pitch = walk.block_offset(0, 1);
    if (walk.strides.repeat == walk.strides.block * kBlocksPerRepeat &&
        !share_bytes(dst, reach, src, count * size)) {
      return fill(to, pitch, from, count);
    }
    for (std::uint32_t repeat = 0; repeat < repeats; ++repeat, from += kBlocksPerRepeat * size) {
      std::uint8_t elements[kBlocksPerRepeat * 4];
      size == 4 ? std::memcpy(elements, from, 32) : std::memcpy(elements, from, 16);
      fill(to + walk.block_offset(repeat, 0), pitch, elements, kBlocksPerRepeat);
    }
  };
  step.issue(repeats, run, [&](Tracer& tracer) {
    for (std::uint32_t i = 0; i < count; ++i) {
      // Last first within a repeat, so that in place no source is traced after it is overwritten.
      const std::uint32_t element = i ^ (kBlocksPerRepeat - 1);
      const std::uint64_t block =
          walk.block_offset(element / kBlocksPerRepeat, element % kBlocksPerRepeat);
      tracer.write(Flow::Mix, Extent::of(dst, block, kBlockBytes),
                   {Extent::of(src, element * size, size)});
    }
  });
}

void detail::transpose(DType type, Local dst, Local src, const Local* scratch,
                       std::uint32_t batches, std::uint32_t rows, std::uint32_t columns,
                       Site site) {
  Step step("Transpose", type, site);
  if (step.is_ignored()) return;
  step.require_bits(8, 32);
  const std::uint32_t size = step.element_bytes();
  const std::uint64_t matrix_bytes = std::uint64_t{rows} * columns * size;
  const std::uint64_t bytes = std::min<std::uint64_t>(matrix_bytes, UINT32_MAX) * batches;
  step.operand(dst, bytes, "dst");
  step.operand(src, bytes, "src");
  step.scratch(scratch);
  if (bytes == 0) return;
  const bool overlaps = share_bytes(dst, bytes, src, bytes);

  const auto run = [&] {
    std::uint8_t* to = step.memory().modify(dst, bytes);
    const std::uint8_t* from = step.memory().read(src, bytes);
    if (overlaps) {
      from = static_cast<std::uint8_t*>(std::memcpy(working_memory<Step>(bytes), from, bytes));
    }
    for (std::uint64_t at = 0; at < bytes; at += matrix_bytes) {
      transpose_matrix(step, to + at, from + at, rows, columns);
    }
  };
  step.issue(divide_up(bytes, kRepeatBytes), run, [&](Tracer& tracer) {
    if (overlaps) {
      // No order of moves tells this truly, and to say nothing defined went in would accuse
      // wrongly.
      tracer.touch(Extent::of(src, 0, bytes));
      return tracer.write(Flow::Lanes, Extent::of(dst, 0, bytes), {});
    }
    for (std::uint64_t at = 0; at < bytes; at += matrix_bytes) {
      for (std::uint64_t i = 0; i < std::uint64_t{rows} * columns; ++i) {
        tracer.write(Flow::Copy, Extent::of(dst, at + i * size, size),
                     {Extent::of(src, at + (i % rows * columns + i / rows) * size, size)});
      }
    }
  });
}

void detail::transpose_blocks(DType type, const BlockLists& lists, Site site) {
  Step step("TransDataTo5HD", type, site);
  if (step.is_ignored()) return;
  step.require_bits(8, 32);
  if (lists.times == 0) return;
  const std::uint32_t size = step.element_bytes();
  // Of an 8-bit block, only one half takes part.
  const std::uint32_t row_bytes = size == 1 ? kBlockBytes / 2 : kBlockBytes;
  const auto offset = [&](std::uint32_t repeat, std::uint32_t stride, bool high_half) {
    return (lists.times == 1 ? 1 : repeat) * stride * kBlockBytes +
           (high_half ? kBlockBytes - row_bytes : 0);
  };
  const auto dst_at = [&](std::uint32_t r) {
    return offset(r, lists.dst_stride, lists.dst_high_half);
  };
  const auto src_at = [&](std::uint32_t r) {
    return offset(r, lists.src_stride, lists.src_high_half);
  };
  const std::uint32_t dst_reach = dst_at(lists.times - 1) + row_bytes;
  const std::uint32_t src_reach = src_at(lists.times - 1) + row_bytes;
  for (std::uint32_t i = 0; i < kTileRows; ++i) {
    step.operand(lists.dst[i], dst_reach, "dstList entry");
    step.operand(lists.src[i], src_reach, "srcList entry");
  }

  const auto run = [&] {
    std::uint8_t* to[kTileRows];
    const std::uint8_t* from[kTileRows];
    for (std::uint32_t i = 0; i < kTileRows; ++i)
      to[i] = step.memory().modify(lists.dst[i], dst_reach);
    for (std::uint32_t i = 0; i < kTileRows; ++i)
      from[i] = step.memory().read(lists.src[i], src_reach);
    const auto copy_row = [&](std::uint8_t* target, const std::uint8_t* source) {
      size == 1 ? std::memcpy(target, source, 16) : std::memcpy(target, source, 32);
    };
    alignas(64) std::uint8_t tile[kTileRows * kBlockBytes];
    for (std::uint32_t repeat = 0; repeat < lists.times; ++repeat) {
      for (std::uint32_t i = 0; i < kTileRows; ++i) {
        copy_row(tile + i * row_bytes, from[i] + src_at(repeat));
      }
      loops_for(step).transpose_tile(tile);
      for (std::uint32_t i = 0; i < kTileRows; ++i) {
        copy_row(to[i] + dst_at(repeat), tile + i * row_bytes);
      }
    }
  };
  step.issue(lists.times * 2, run, [&](Tracer& tracer) {
    for (std::uint32_t repeat = 0; repeat < lists.times; ++repeat) {
      for (std::uint32_t at = 0; at < kTileRows * row_bytes; at += size) {
        const std::uint32_t element = at / size;
        tracer.write(Flow::Copy,
                     Extent::of(lists.dst[at / row_bytes], dst_at(repeat) + at % row_bytes, size),
                     {Extent::of(lists.src[element % kTileRows],
                                 src_at(repeat) + element / kTileRows * size, size)});
      }
    }
  });
}

}  // namespace hostcore
