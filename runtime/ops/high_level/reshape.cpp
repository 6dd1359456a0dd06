#include "hostcore/detail/rearrange.h"
#include "ops/high_level/rows.h"
#include "ops/high_level/rules.h"
#include "simd/move_loops.h"

// Broadcast, Pad and UnPad.
namespace hostcore {
namespace {

const Op kBroadcast({.name = "Broadcast", .types = types_of_bits(8, 64), .cost = Cost::Two});
constexpr Types kPaddedTypes = Types(types_of_bits(16, 32) & ~type_set(DType::BFloat16))
                                   .on(arch_set(Arch::Ascend950), types_of_bits(16, 32))
                                   .without(k310BAnd910A);
const Op kPad({.name = "Pad", .types = kPaddedTypes, .cost = Cost::Two});
const Op kUnPad({.name = "UnPad", .types = kPaddedTypes, .cost = Cost::Two});

void check_rules(Call& call, const detail::Repadding& how) {
  expect_whole_blocks(call, kDocumented, how.removes ? "srcWidth" : "padded width",
                      how.removes ? how.src.pitch : how.dst_pitch, call.type());
  if (how.has_unused_left)
    break_rule(call, kUnconfirmed, "left", "leftPad has no effect on rows of whole blocks");
  const std::uint64_t widest =
      how.removes ? how.src.pitch - how.src.columns : std::max(how.left, how.right);
  if (bytes_of(call.type(), widest) >= kBlockBytes)
    break_rule(call, kUnconfirmed, "width",
               message("padding is {} elements, but probably has to be less than a block", widest));
}

void fill(const Call& call, std::uint8_t* to, const void* element, std::uint64_t count) {
  if (count == 0) return;
  const std::uint32_t size = call.element_bytes();
  std::uint8_t block[kBlockBytes];
  HOSTCORE_FOR_ISA(call.core().isa(), move_loops)
  (size).fill_blocks(block, 0, static_cast<const std::uint8_t*>(element), 1);
  std::uint64_t left = count * size;
  for (; left >= kBlockBytes; left -= kBlockBytes, to += kBlockBytes) {
    std::memcpy(to, block, kBlockBytes);
  }
  if (left != 0) std::memcpy(to, block, left);
}

}  // namespace

void detail::broadcast(DType type, Local dst, Local src, const Local* scratch, Matrix to,
                       Matrix from, Site site) {
  Call call(kBroadcast, type, site);
  if (call.is_ignored()) return;
  const std::uint32_t size = call.element_bytes();
  const std::uint64_t dst_bytes = reach_of(to, type);
  if (dst_bytes == 0) return;
  if ((from.rows != 1 && from.rows != to.rows) ||
      (from.columns != 1 && from.columns != to.columns)) {
    call.refuse(message("srcShape ({}, {}) does not stretch to its dstShape ({}, {})", from.rows,
                        from.columns, to.rows, to.columns));
  }
  const std::uint64_t src_bytes = reach_of(from, type);
  const Operand& result = call.writes(dst, dst_bytes, "dst");
  const Operand& source = call.reads(src, src_bytes, "src");
  call.spoils(scratch);
  leave_mask(call.core().registers, nullptr, 0);
  const bool stretches_rows = from.columns != to.columns;
  if (from.rows == 1) from.pitch = 0;

  const auto work = [&] {
    const std::uint8_t* elements = apart_from(result, source);
    for (std::uint32_t i = 0; i < to.rows; ++i) {
      std::uint8_t* row = result.data + i * to.pitch * size;
      const std::uint8_t* first = elements + i * from.pitch * size;
      stretches_rows ? fill(call, row, first, to.columns)
                     : static_cast<void>(std::memcpy(row, first, std::size_t{to.columns} * size));
    }
  };
  call.run(divide_up(dst_bytes, kRepeatBytes), work, [&](Tracer& tracer) {
    // Last first, so that in place no source is traced after it is overwritten.
    for (std::uint32_t i = to.rows; i-- > 0;) {
      tracer.write(stretches_rows ? Flow::Mix : Flow::Copy, row_extent(dst, to, i, size),
                   {row_extent(src, from, i, size)});
    }
  });
}

void detail::repad(DType type, Local dst, Local src, const Local* scratch, const Repadding& how,
                   Site site) {
  Call call(how.removes ? kUnPad : kPad, type, site);
  if (call.is_ignored()) return;
  if (how.src.pitch == 0)
    call.refuse(message("tiling is empty: fill it in with {}TilingFunc", call.api()));
  const Matrix to{how.src.rows, how.left + how.src.columns + how.right, how.dst_pitch};
  if (how.src.columns > how.src.pitch || to.columns > to.pitch) {
    call.refuse(message("rightPad does not fit rows that are {} elements wide", how.src.pitch));
  }
  const std::uint32_t size = call.element_bytes();
  const std::uint64_t dst_bytes = reach_of(to, type);
  const std::uint64_t src_bytes = reach_of(how.src, type);
  if (dst_bytes == 0) return;
  if (call.is_checked()) check_rules(call, how);
  const Operand& result = call.writes(dst, dst_bytes, "dst");
  const Operand& source = call.reads(src, src_bytes, "src");
  take_scratch(call, scratch, kPerhapsSome);
  leave_mask(call.core().registers, nullptr, 0);
  const std::uint32_t left_bytes = how.left * size;
  const std::uint32_t row_bytes = how.src.columns * size;

  const auto work = [&] {
    const std::uint8_t* elements = apart_from(result, source);
    for (std::uint32_t i = 0; i < to.rows; ++i) {
      std::uint8_t* row = result.data + i * to.pitch * size;
      fill(call, row, &how.value, how.left);
      std::memcpy(row + left_bytes, elements + i * how.src.pitch * size, row_bytes);
      fill(call, row + left_bytes + row_bytes, &how.value, how.right);
    }
  };
  call.run(divide_up(dst_bytes, kRepeatBytes) * 3, work, [&](Tracer& tracer) {
    for (std::uint32_t i = 0; i < to.rows; ++i) {
      const Local row = dst + static_cast<std::uint32_t>(i * to.pitch * size);
      tracer.write(Flow::Copy, Extent::of(row, left_bytes, row_bytes),
                   {row_extent(src, how.src, i, size)});
      if (how.left != 0) tracer.write(Flow::Lanes, Extent::of(row, 0, left_bytes), {});
      if (how.right == 0) continue;
      tracer.write(Flow::Lanes, Extent::of(row, left_bytes + row_bytes, how.right * size), {});
    }
  });
}

}  // namespace hostcore
