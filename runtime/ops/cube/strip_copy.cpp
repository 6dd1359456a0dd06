#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/convert.h"
#include "base/raise.h"
#include "hostcore/blocks.h"
#include "machine/guess.h"
#include "ops/copy/between_cores.h"
#include "ops/cube/operand.h"
#include "simd/cube_loops.h"

// Fixpipe, and the other copies that read strips of 16 columns.
namespace hostcore::cube {
namespace {

using detail::Conversion;
using detail::StripCopy;
using Scale = Conversion::Scale;

constexpr std::uint32_t kStripWidth = 16;
// Of a scale's float, the device reads the sign, the exponent and ten bits of mantissa.
constexpr std::uint32_t kScaleBits = 0xFFFFE000;
constexpr std::uint32_t kRunElements = 512;  // converted at once

const Op kFixpipe({.name = "Fixpipe", .pipe = Pipe::Fix});

template <class T>
T load_value(const std::uint8_t* from, std::uint64_t index) {
  T value;
  std::memcpy(&value, from + index * sizeof(T), sizeof(T));
  return value;
}

template <class T>
void store_value(std::uint8_t* to, std::uint64_t index, T value) {
  std::memcpy(to + index * sizeof(T), &value, sizeof(T));
}

// Converts part of one row at a time.
class Converter {
 public:
  Converter(const Core& core, const Conversion& conversion, bool from_l0c,
            const std::uint8_t* scales)
      : core_(core), conversion_(conversion), from_l0c_(from_l0c), scales_(scales) {}

  // `src` is the row's part of the strip that holds column `first`. The result lasts until the
  // next call.
  const std::uint8_t* run(const std::uint8_t* src, std::uint64_t strip_step, std::uint32_t first,
                          std::uint32_t count) {
    gather(src, strip_step, count);
    const bool changes = conversion_.relu || conversion_.scale != Scale::None;
    if (conversion_.from == conversion_.to && !changes) return row_;
    if (conversion_.from == DType::Int32 && conversion_.to == DType::Int32) {
      for (std::uint32_t i = 0; i < count; ++i)
        store_value(row_, i, std::max(0, load_value<std::int32_t>(row_, i)));
      return row_;
    }
    if (conversion_.from != DType::Float32 || changes) {
      // Backwards, as 16-bit elements grow in place.
      for (std::uint32_t i = count; i-- > 0;) store_value(row_, i, scaled(i, first + i));
    }
    return narrow(first, count);
  }

 private:
  void gather(const std::uint8_t* src, std::uint64_t strip_step, std::uint32_t count) {
    if (from_l0c_ && conversion_.from == DType::Float32) {
      HOSTCORE_FOR_ISA(core_.isa(), gather_float_row)
      (row_, src, divide_up(count, kStripWidth), strip_step);
      return;
    }
    const std::uint64_t strip_bytes = bytes_of(conversion_.from, kStripWidth);
    const std::uint64_t bytes = bytes_of(conversion_.from, count);
    for (std::uint64_t at = 0; at < bytes; at += strip_bytes, src += strip_step)
      std::memcpy(row_ + at, src, std::min(strip_bytes, bytes - at));
  }

  std::uint64_t scale_word(std::uint32_t column) const {
    return conversion_.scale == Scale::PerColumn ? load_value<std::uint64_t>(scales_, column)
                                                 : conversion_.scalar;
  }

  float scaled(std::uint32_t index, std::uint32_t column) const {
    const DType from = conversion_.from;
    float value = from == DType::Float32   ? load_value<float>(row_, index)
                  : from == DType::Float16 ? static_cast<float>(load_value<Half>(row_, index))
                  : from == DType::BFloat16
                      ? static_cast<float>(load_value<BFloat16>(row_, index))
                      : static_cast<float>(load_value<std::int32_t>(row_, index));
    if (conversion_.relu && value <= 0) value = 0;
    if (conversion_.scale != Scale::None)
      value *=
          __builtin_bit_cast(float, static_cast<std::uint32_t>(scale_word(column) & kScaleBits));
    return std::isnan(value) ? __builtin_bit_cast(float, 0x7FC00000U) : value;
  }

  const std::uint8_t* narrow(std::uint32_t first, std::uint32_t count) {
    if (conversion_.to == DType::Float32) return row_;
    if (conversion_.to == DType::Float16) {
      if (core_.saturates()) saturate(65504, count);
      HOSTCORE_FOR_ISA(core_.isa(), narrow_to_half_row)(narrowed_, row_, count);
    } else if (conversion_.to == DType::BFloat16) {
      if (core_.saturates()) saturate(BFloat16::from_bits(0x7F7F), count);
      for (std::uint32_t i = 0; i < count; ++i) {
        const auto bits = load_value<std::uint32_t>(row_, i);
        store_value(narrowed_, i,
                    static_cast<std::uint16_t>((bits + 0x7FFF + (bits >> 16 & 1)) >> 16));
      }
    } else if (is_small_float(conversion_.to)) {
      convert_lanes(narrowed_, row_, count, DType::Float32, conversion_.to,
                    conversion_.to == DType::HiFloat8 ? Rounding::Away : Rounding::Even,
                    core_.saturates());
    } else {
      saturate(512, count);
      const int least = conversion_.to == DType::Int8 ? -128 : 0;
      for (std::uint32_t i = 0; i < count; ++i) {
        const int offset = static_cast<int>((scale_word(first + i) >> 37 & 0x1FF) ^ 0x100) - 0x100;
        const int value = static_cast<int>(std::nearbyint(load_value<float>(row_, i))) + offset;
        narrowed_[i] = static_cast<std::uint8_t>(std::clamp(value, least, least + 255));
      }
    }
    return narrowed_;
  }

  void saturate(float limit, std::uint32_t count) {
    for (std::uint32_t i = 0; i < count; ++i) {
      const auto value = load_value<float>(row_, i);
      store_value(row_, i, std::isnan(value) ? 0 : std::clamp(value, -limit, limit));
    }
  }

  const Core& core_;
  const Conversion& conversion_;
  const bool from_l0c_;
  const std::uint8_t* scales_;
  alignas(64) std::uint8_t row_[kRunElements * sizeof(std::uint64_t)] = {};
  alignas(64) std::uint8_t narrowed_[kRunElements * sizeof(Half)];
};

// Where the elements are. Offsets are bytes.
struct StripLayout {
  explicit StripLayout(const StripCopy& given)
      : copy(given),
        src_size(bytes_of(given.conversion.from)),
        dst_size(bytes_of(given.conversion.to)),
        width(given.dst_strip_width != 0 ? given.dst_strip_width : given.columns) {}

  bool is_empty() const { return copy.matrices == 0 || copy.rows == 0 || copy.columns == 0; }
  std::uint64_t src(std::uint64_t matrix, std::uint64_t row, std::uint64_t column) const {
    return src_size * (matrix * copy.src_matrix_step + column / kStripWidth * copy.src_strip_step +
                       row * kStripWidth + column % kStripWidth);
  }
  std::uint64_t dst(std::uint64_t matrix, std::uint64_t row, std::uint64_t column) const {
    const std::uint64_t inside =
        copy.dst_strip_width == 0 ? row * copy.dst_step + column
                                  : column / width * copy.dst_step + row * width + column % width;
    return dst_size * (matrix * copy.dst_matrix_step + inside);
  }
  // Strips can be closer together than they are wide, so the last column need not reach furthest.
  std::uint64_t dst_reach() const {
    const std::uint64_t last = copy.columns - 1;
    const std::uint64_t before = last < width ? last : round_down(last, width) - 1;
    return dst_size + std::max(dst(copy.matrices - 1, copy.rows - 1, last),
                               dst(copy.matrices - 1, copy.rows - 1, before));
  }
  std::uint64_t src_reach() const {
    return src(copy.matrices - 1, copy.rows, round_down(copy.columns - 1, kStripWidth));
  }

  const StripCopy& copy;
  std::uint64_t src_size;
  std::uint64_t dst_size;
  std::uint32_t width;  // of what is contiguous in the destination
};

Memory source_of(const StripCopy& copy) {
  return copy.pipe == Pipe::MTE3 ? Memory::UB : copy.pipe == Pipe::MTE1 ? Memory::L1 : Memory::L0C;
}

Memory destination_of(const Core& core, const StripCopy& copy) {
  if (copy.dst.in_gm) return Memory::GM;
  if (copy.pipe == Pipe::MTE1) {
    return copy.dst.local.buffer->position == Position::A1
               ? Memory::L1
               : hostcore::memory_of(Position::C2, core.chip());
  }
  return copy.pipe == Pipe::V || memory_of(copy.dst) == Memory::UB ? Memory::UB : Memory::L1;
}

void check_conversion(const StripCopy& copy) {
  const Conversion& conversion = copy.conversion;
  const bool plain = !conversion.relu && conversion.scale == Scale::None;
  const bool known_source = conversion.from <= DType::BFloat16 || conversion.from == DType::Int32;
  const bool known_result = conversion.to <= DType::BFloat16 || conversion.to == DType::Int8 ||
                            conversion.to == DType::UInt8;
  if (conversion.from == conversion.to && conversion.from != DType::Int4 &&
      (plain || (conversion.to == DType::Int32 && conversion.scale == Scale::None))) {
    return;
  }
  if (known_source && known_result) return;
  if (conversion.from == DType::Float32 &&
      (conversion.to == DType::Float8E4M3 || conversion.to == DType::HiFloat8)) {
    return rests_on_guess(copy.site, "Fixpipe rounds and overflows an 8-bit float as Cast does");
  }
  raise(FaultId::NotImplemented, copy.site,
        message("hostcore's {} does not turn {} into {} here", copy.api, name_of(conversion.from),
                name_of(conversion.to)));
}

// Floats from L0C to rows of a local memory, which need no buffer between.
bool gather_straight(const Core& core, const StripLayout& layout, const Operand& dst,
                     const Operand& src) {
  const StripCopy& copy = layout.copy;
  const Conversion& conversion = copy.conversion;
  if (src.memory != Memory::L0C || dst.range != nullptr || conversion.from != DType::Float32 ||
      conversion.to != DType::Float32 || conversion.relu || conversion.scale != Scale::None ||
      copy.dst_strip_width != 0 || copy.columns % kStripWidth != 0 || copy.matrices != 1) {
    return false;
  }
  const auto gather = HOSTCORE_FOR_ISA(core.isa(), gather_float_row);
  for (std::uint32_t row = 0; row < copy.rows; ++row) {
    gather(dst.data + layout.dst(0, row, 0), src.data + layout.src(0, row, 0),
           copy.columns / kStripWidth, copy.src_strip_step * sizeof(float));
  }
  return true;
}

void convert(Core& core, const StripLayout& layout, const Operand& dst, const Operand& src,
             const std::uint8_t* scales) {
  if (gather_straight(core, layout, dst, src)) return;
  const StripCopy& copy = layout.copy;
  Converter converter(core, copy.conversion, src.memory == Memory::L0C, scales);
  for (std::uint32_t matrix = 0; matrix < copy.matrices; ++matrix) {
    for (std::uint32_t row = 0; row < copy.rows; ++row) {
      for (std::uint32_t first = 0; first < copy.columns; first += kRunElements) {
        const std::uint32_t count = std::min(kRunElements, copy.columns - first);
        const std::uint8_t* values =
            converter.run(src.data + layout.src(matrix, row, first),
                          copy.src_strip_step * layout.src_size, first, count);
        for (std::uint32_t at = 0; at < count; at += layout.width) {
          std::uint8_t* to = dst.data + layout.dst(matrix, row, first + at);
          const std::uint64_t bytes = std::min(layout.width, count - at) * layout.dst_size;
          if (dst.range != nullptr) {
            store_to_gm(core, *dst.range, to, values + at * layout.dst_size, bytes);
          } else {
            std::memcpy(to, values + at * layout.dst_size, bytes);
          }
        }
      }
    }
  }
}

void trace(Tracer& tracer, const StripLayout& layout, Flow flow, const Operand& dst,
           const Operand& src) {
  const StripCopy& copy = layout.copy;
  const std::uint32_t run =
      copy.dst_strip_width == 0 ? kStripWidth : std::min(layout.width, kStripWidth);
  for (std::uint32_t matrix = 0; matrix < copy.matrices; ++matrix) {
    for (std::uint32_t row = 0; row < copy.rows; ++row) {
      for (std::uint32_t column = 0; column < copy.columns; column += run) {
        const std::uint64_t count = std::min(run, copy.columns - column);
        tracer.write(flow,
                     dst.part(layout.dst(matrix, row, column), count * layout.dst_size,
                              bits_of(copy.conversion.to)),
                     {src.part(layout.src(matrix, row, column), count * layout.src_size,
                               bits_of(copy.conversion.from))});
      }
    }
  }
}

void copy_strips(const StripCopy& copy) {
  const StripLayout layout(copy);
  const Conversion& conversion = copy.conversion;
  Call call(kFixpipe, conversion.to, copy, copy.api);
  call.plan().source_type = conversion.from;
  call.plan().unit_flag = copy.unit_flag;
  if (layout.is_empty()) return;
  const Memory from = source_of(copy);
  const Memory to = destination_of(call.core(), copy);
  const bool row_major = copy.dst_strip_width == 0;
  call.moves(
      {.pipe = copy.pipe,
       .from = from,
       .to = to,
       .bytes = std::uint64_t{copy.matrices} * copy.rows * copy.columns * layout.dst_size,
       .bursts = copy.matrices * (row_major ? copy.rows : divide_up(copy.columns, layout.width)),
       .gm_pitch = copy.dst_step * layout.dst_size,
       .converts_layout = row_major && copy.rows != 1});
  const bool leaves_core = to == Memory::UB && writes_to_neighbour(call.core(), to);
  if (call.is_ignored() && !leaves_core) return;
  check_conversion(copy);
  const Operand& src = call.reads(copy.src, layout.src_reach(), "src", {.memory = from});
  const Operand* scales = nullptr;
  if (conversion.scale == Scale::PerColumn) {
    const bool is_in_table = conversion.columns.buffer->memory == Memory::Fixpipe;
    scales = &call.reads(conversion.columns, copy.columns * sizeof(std::uint64_t), "cbufWorkspace",
                         {.memory = is_in_table ? Memory::Fixpipe : Memory::L1});
  }
  const Operand& dst = add_place(call, Use::Write, copy.dst, layout.dst_reach(), {.memory = to});
  const auto work = [&] {
    convert(call.core(), layout, dst, src, scales != nullptr ? scales->data : nullptr);
  };
  const auto flow = [&](Tracer& tracer) {
    if (scales != nullptr) tracer.use(scales->all());
    trace(tracer, layout, call.plan().atomic ? Flow::Accumulate : Flow::Lanes, dst, src);
  };
  call.run(0, work, flow);
  if (leaves_core) send_to_neighbour(call, dst, flow, copy.vector_core);
}

}  // namespace
}  // namespace hostcore::cube

void hostcore::detail::issue_fixpipe_in_halves(StripCopy copy, std::uint32_t split, bool is_to_ub) {
  rests_on_guess(copy.site, "the 950's Fixpipe counts its strides in rows of L0C and in elements");
  if (is_to_ub != (cube::memory_of(copy.dst) == Memory::UB))
    rests_on_guess(copy.site, "Fixpipe writes to its tensor's memory, whatever isToUB says");
  if (split == 0) return issue_fixpipe(copy);
  if (split > 2 || cube::memory_of(copy.dst) != Memory::UB)
    raise(FaultId::ParameterRange, copy.site, "Fixpipe's dualDstCtl is 0, or into UB 1 or 2");
  std::uint32_t& length = split == 1 ? copy.rows : copy.columns;
  const std::uint32_t multiple = split == 1 ? 2 : 2 * cube::kStripWidth;
  if (length % multiple != 0) {
    raise(FaultId::NotImplemented, copy.site,
          message("hostcore's Fixpipe splits only a multiple of {} {}, and not {}", multiple,
                  split == 1 ? "rows" : "columns", length));
  }
  length /= 2;
  // The second half hands L0C back.
  StripCopy first = copy;
  first.vector_core = 0;
  first.unit_flag = std::min<std::uint8_t>(copy.unit_flag, 2);
  issue_fixpipe(first);
  const std::uint64_t skipped =
      split == 1 ? length * cube::kStripWidth : length / cube::kStripWidth * copy.src_strip_step;
  copy.src = copy.src + static_cast<std::uint32_t>(bytes_of(copy.conversion.from, skipped));
  if (split == 2)
    copy.conversion.columns = copy.conversion.columns + length * sizeof(std::uint64_t);
  copy.vector_core = 1;
  issue_fixpipe(copy);
}

const hostcore::Unit hostcore::detail::strip_copy_unit{entry<cube::copy_strips>};
