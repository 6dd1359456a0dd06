#include <cstring>

#include "hostcore/detail/rearrange.h"
#include "ops/call.h"
#include "simd/move_loops.h"

// Brcb, Transpose and TransDataTo5HD.
namespace hostcore {
namespace {

const Op kBrcb({.name = "Brcb", .types = types_of_bits(16, 32)});
const Op kTranspose({.name = "Transpose", .types = types_of_bits(8, 32), .cost = Cost::Two});
const Op kTransDataTo5HD({.name = "TransDataTo5HD",
                          .types = types_of_bits(8, 32),
                          .cost = Cost::Two});

constexpr std::uint32_t kTileRows = detail::BlockLists::kLength;

const simd::MoveLoops& loops_for(const Call& call) {
  return HOSTCORE_FOR_ISA(call.core().isa(), move_loops)(call.element_bytes());
}

// By tiles of 16 rows, with the ragged edges padded. dst does not overlap src.
void transpose_matrix(const Call& call, std::uint8_t* dst, const std::uint8_t* src,
                      std::size_t rows, std::size_t columns) {
  const std::size_t size = call.element_bytes();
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
      loops_for(call).transpose_tile(tile);
      for (std::size_t j = 0; j < width; ++j) {
        copy(dst + ((left + j) * rows + top) * size, tile + j * kTileRows * size, height * size);
      }
    }
  }
}

}  // namespace

void detail::broadcast_blocks(DType type, Local dst, Local src, std::int64_t times, Strides strides,
                              Site site) {
  Call call(kBrcb, type, site);
  if (call.is_ignored()) return;
  const std::uint32_t repeats = call.unmasked_repeats(times);
  if (repeats == 0) return;
  const std::uint32_t size = call.element_bytes();
  const Walk walk{{std::max(strides.block, 1U), strides.repeat}, size * 8};
  const std::uint64_t reach = walk.block_offset(repeats - 1, kBlocksPerRepeat - 1) + kBlockBytes;
  const std::uint32_t count = repeats * kBlocksPerRepeat;
  const Operand& blocks = call.writes(dst, reach, "dst", {walk.strides});
  const Operand& values = call.reads(src, count * size, "src", {{0, 1}});

  const auto work = [&] {
    std::uint8_t* to = blocks.data;
    const std::uint8_t* from = values.data;
    const auto fill = loops_for(call).fill_blocks;
    const std::size_t pitch = walk.block_offset(0, 1);
    if (walk.strides.repeat == walk.strides.block * kBlocksPerRepeat && !blocks.meets(values)) {
      return fill(to, pitch, from, count);
    }
    for (std::uint32_t repeat = 0; repeat < repeats; ++repeat, from += kBlocksPerRepeat * size) {
      std::uint8_t elements[kBlocksPerRepeat * 4];
      size == 4 ? std::memcpy(elements, from, 32) : std::memcpy(elements, from, 16);
      fill(to + walk.block_offset(repeat, 0), pitch, elements, kBlocksPerRepeat);
    }
  };
  call.run(repeats, work, [&](Tracer& tracer) {
    for (std::uint32_t i = 0; i < count; ++i) {
      // Last first within a repeat, so that in place no source is traced after it is overwritten.
      const std::uint32_t element = i ^ (kBlocksPerRepeat - 1);
      const std::uint64_t block =
          walk.block_offset(element / kBlocksPerRepeat, element % kBlocksPerRepeat);
      tracer.write(Flow::Mix, blocks.part(block, kBlockBytes), {values.part(element * size, size)});
    }
  });
}

void detail::transpose(DType type, Local dst, Local src, const Local* scratch,
                       std::uint32_t batches, std::uint32_t rows, std::uint32_t columns,
                       Site site) {
  Call call(kTranspose, type, site);
  if (call.is_ignored()) return;
  const std::uint32_t size = call.element_bytes();
  const std::uint64_t matrix_bytes = std::uint64_t{rows} * columns * size;
  const std::uint64_t bytes = std::min<std::uint64_t>(matrix_bytes, UINT32_MAX) * batches;
  const Operand& to = call.writes(dst, bytes, "dst");
  const Operand& from = call.reads(src, bytes, "src");
  call.spoils(scratch);
  if (bytes == 0) return;
  const auto work = [&] {
    const std::uint8_t* source = apart_from(to, from);
    for (std::uint64_t at = 0; at < bytes; at += matrix_bytes) {
      transpose_matrix(call, to.data + at, source + at, rows, columns);
    }
  };
  call.run(divide_up(bytes, kRepeatBytes), work, [&](Tracer& tracer) {
    if (to.meets(from)) {
      // No order of moves describes a transpose in place, so its result counts as defined.
      tracer.touch(from.all());
      return tracer.write(Flow::Lanes, to.all(), {});
    }
    for (std::uint64_t at = 0; at < bytes; at += matrix_bytes) {
      for (std::uint64_t i = 0; i < std::uint64_t{rows} * columns; ++i) {
        tracer.write(Flow::Copy, to.part(at + i * size, size),
                     {from.part(at + (i % rows * columns + i / rows) * size, size)});
      }
    }
  });
}

void detail::transpose_blocks(DType type, const BlockLists& lists, Site site) {
  Call call(kTransDataTo5HD, type, site);
  if (call.is_ignored()) return;
  if (lists.times == 0) return;
  const std::uint32_t size = call.element_bytes();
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
  const Operand* to[kTileRows];
  const Operand* from[kTileRows];
  for (std::uint32_t i = 0; i < kTileRows; ++i) {
    to[i] = &call.writes(lists.dst[i], dst_reach, "dstList entry");
    from[i] = &call.reads(lists.src[i], src_reach, "srcList entry");
  }

  const auto work = [&] {
    std::uint8_t* results[kTileRows];
    const std::uint8_t* sources[kTileRows];
    std::ranges::transform(to, results, &Operand::data);
    std::ranges::transform(from, sources, &Operand::data);
    const auto turn = loops_for(call).transpose_rows;
    for (std::uint32_t repeat = 0; repeat < lists.times; ++repeat)
      turn(results, dst_at(repeat), sources, src_at(repeat));
  };
  call.run(lists.times * 2, work, [&](Tracer& tracer) {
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
