#include "hostcore/detail/masking.h"

#include "machine/guess.h"
#include "ops/high_level/rows.h"
#include "ops/high_level/rules.h"

// SelectWithBytesMask and DropOut.
namespace hostcore {
namespace {

const Op kSelectWithBytesMask({.name = "SelectWithBytesMask", .types = kFloats, .cost = Cost::Two});
const Op kDropOut({.name = "DropOut",
                   .types = Types(kFloats).without(k310BAnd910A),
                   .cost = Cost::Two});

// Each element of dst is either made from src's or is a constant, as `keeps` says for it.
template <class Keeps>
void trace_choices(Tracer& tracer, const Rows& dst, const Rows& src, Matrix shape,
                   const Keeps& keeps) {
  for (std::uint32_t i = 0; i < shape.rows; ++i) {
    for (std::uint32_t first = 0, end = 1; first < shape.columns; first = end++) {
      const bool is_kept = keeps(i, first);
      while (end < shape.columns && keeps(i, end) == is_kept) ++end;
      if (is_kept) {
        tracer.write(Flow::Lanes, dst.extent(i, first, end - first),
                     {src.extent(i, first, end - first)});
      } else {
        tracer.write(Flow::Lanes, dst.extent(i, first, end - first), {});
      }
    }
  }
}

// Written on the elements' bits, so that the compiler makes a vector loop of it.
template <class Bits, class Mask>
void select_row(std::uint8_t* dst, const std::uint8_t* src, const std::uint8_t* mask,
                std::uint32_t count, std::uint64_t scalar, bool keeps_where_set) {
  for (std::size_t j = 0; j < count; ++j) {
    Bits value;
    Mask flag;
    std::memcpy(&value, src + j * sizeof(Bits), sizeof(Bits));
    std::memcpy(&flag, mask + j * sizeof(Mask), sizeof(Mask));
    value = (flag != 0) == keeps_where_set ? value : static_cast<Bits>(scalar);
    std::memcpy(dst + j * sizeof(Bits), &value, sizeof(Bits));
  }
}

template <class Bits>
auto select_row_for(std::uint64_t mask_bytes) {
  return mask_bytes == 1   ? select_row<Bits, std::uint8_t>
         : mask_bytes == 2 ? select_row<Bits, std::uint16_t>
                           : select_row<Bits, std::uint32_t>;
}

// The last mask that a call was allowed to overwrite.
struct GivenUpMask {
  std::uint64_t address = 0;
  std::vector<std::uint8_t> bytes;
};

// With isReuseMask the device may close the gaps between a mask's rows in place. No source confirms
// that, so the mask is kept, and a kernel that counts on it is told.
void note_reuse(const Call& call, Local place, std::span<const std::uint8_t> mask, bool gives_up) {
  auto& last = call.core().attachments.get<GivenUpMask>();
  if (last.address == address_of(place) && std::ranges::equal(last.bytes, mask))
    rests_on_guess(call.site(), "a mask with padded rows survives a call with isReuseMask");
  last.address = address_of(place);
  last.bytes.assign(mask.begin(), gives_up ? mask.end() : mask.begin());
}

}  // namespace

void detail::select_by_bytes(const Masking& in, std::uint64_t scalar, bool scalar_is_first,
                             bool reuses_mask, Site site) {
  const Matrix shape{in.rows, in.columns, in.columns};
  RowCall call(kSelectWithBytesMask, in.type, shape, site);
  if (!call.begin()) return;
  const std::uint64_t mask_bytes = bytes_of(in.mask_type);
  if (is_float(in.mask_type) || bits_of(in.mask_type) < 8 || mask_bytes > 4)
    call.refuse(message("mask is {}, but must be bool or an integer of 8 to 32 bits",
                        name_of(in.mask_type)));
  if (in.mask_columns < in.columns)
    call.refuse(message("maskLastAxis is {}, less than its srcLastAxis of {}", in.mask_columns,
                        in.columns));
  expect_whole_blocks(call, kDocumented, "srcLastAxis", in.columns, in.type);
  expect_whole_blocks(call, kDocumented, "maskLastAxis", in.mask_columns, in.mask_type);
  if (in.mask_columns % 16 != 0)
    break_rule(call, kDocumented, "mask-length",
               message("maskLastAxis is {}, but must be a multiple of 16", in.mask_columns));
  const Rows dst = call.output("dst", in.dst);
  const Rows src = call.input("src", in.src);
  const Rows mask =
      call.input("mask", in.mask, in.mask_type, {in.rows, in.columns, in.mask_columns});
  take_scratch(call, in.scratch, {kBlockBytes, true});

  const auto work = [&] {
    if (in.rows > 1 && in.mask_columns != in.columns)
      note_reuse(call, in.mask, {mask.bytes(0), mask.bytes(in.rows - 1, in.columns)}, reuses_mask);
    const auto select = bytes_of(in.type) == 2 ? select_row_for<std::uint16_t>(mask_bytes)
                                               : select_row_for<std::uint32_t>(mask_bytes);
    for (std::uint32_t i = 0; i < in.rows; ++i)
      select(dst.bytes(i), src.bytes(i), mask.bytes(i), in.columns, scalar, scalar_is_first);
  };
  call.run(repeats_over(shape, 3), work, [&](Tracer& tracer) {
    for (std::uint32_t i = 0; i < in.rows; ++i) {
      tracer.use(mask.extent(i));
      tracer.touch(src.extent(i));
    }
    trace_choices(tracer, dst, src, shape, [&](std::uint32_t i, std::uint32_t j) {
      std::uint32_t flag = 0;
      std::memcpy(&flag, mask.bytes(i, j), mask_bytes);
      return (flag != 0) == scalar_is_first;
    });
  });
}

void detail::drop_out(const Masking& in, std::uint32_t mode, float keep_probability, Site site) {
  const Matrix shape{in.rows, in.columns, in.columns};
  RowCall call(kDropOut, in.type, shape, site);
  if (!call.begin()) return;
  call.count(mode, "dropOutMode", 4);
  if (!(keep_probability > 0 && keep_probability <= 1))
    call.refuse(message("keepProb is {}, but must be above 0 and at most 1", keep_probability));
  const bool has_bits = mode == 0 ? in.mask_columns < in.columns : mode >= 3;
  const std::uint64_t padded = std::uint64_t{in.mask_columns} * (has_bits ? 8 : 1);
  const std::uint64_t pitch = mode == 2 || mode == 3 ? in.columns
                              : mode == 0            ? std::max<std::uint64_t>(padded, in.columns)
                                                     : padded;
  if (pitch < in.columns)
    call.refuse(message("mask has {} elements in a row, and its data {}", pitch, in.columns));
  const std::uint64_t flags = reach_of({in.rows, in.columns, pitch}, DType::UInt8);
  const auto mask_bytes = static_cast<std::uint32_t>(
      std::min<std::uint64_t>(has_bits ? divide_up(flags, 8) : flags, UINT32_MAX));
  const Rows dst = call.output("dst", in.dst);
  const Rows src = call.input("src", in.src);
  const Rows mask = call.input("mask", in.mask, DType::UInt8, single_row(mask_bytes));
  take_scratch(call, in.scratch, kPerhapsSome);

  const auto keeps = [&](std::uint32_t i, std::uint32_t j) {
    const std::uint64_t at = i * pitch + j;
    return (has_bits ? mask.bytes(0)[at / 8] >> at % 8 & 1 : mask.bytes(0)[at]) != 0;
  };
  const auto work = [&] {
    float* row = call.row(0);
    const float factor = 1 / keep_probability;
    for (std::uint32_t i = 0; i < in.rows; ++i) {
      src.load(i, row);
      call.apply(LaneOp::Muls, row, row,
                 in.type == DType::Float16 ? static_cast<float>(Half(factor)) : factor);
      for (std::uint32_t j = 0; j < in.columns; ++j) row[j] = keeps(i, j) ? row[j] : 0;
      dst.store(i, row);
    }
  };
  call.run(repeats_over(shape, 3), work, [&](Tracer& tracer) {
    const std::uint32_t per_byte = has_bits ? 8 : 1;
    for (std::uint32_t i = 0; i < in.rows; ++i) {
      const auto first = static_cast<std::uint32_t>(i * pitch / per_byte);
      const auto end = static_cast<std::uint32_t>(divide_up(i * pitch + in.columns, per_byte));
      tracer.use(mask.extent(0, first, end - first));
      tracer.touch(src.extent(i));
    }
    trace_choices(tracer, dst, src, shape, keeps);
  });
}

}  // namespace hostcore
