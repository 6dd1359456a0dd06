#include "ops/vector/lanewise_strided.h"

#include "hostcore/blocks.h"

namespace hostcore {
namespace {

// The bytes of one operand: a run for each repeat.
struct Runs {
  Runs(Local tensor, detail::Strides strides, std::uint32_t repeats, std::uint64_t bytes)
      : place(tensor),
        length(bytes),
        pitch(std::uint64_t{strides.repeat} * kBlockBytes),
        reach((repeats - 1) * pitch + bytes) {}

  bool is_within(std::uint64_t limit) const {
    return place.offset % kBlockBytes == 0 && place.offset + reach <= limit;
  }
  std::uint8_t* storage() const { return place.buffer->storage + place.offset; }

  Local place;
  std::uint64_t length;
  std::uint64_t pitch;
  std::uint64_t reach;
};

// Whether the two lie apart, coincide, or take turns without sharing a byte.
inline bool are_compatible(const Runs& dst, const Runs& src) {
  const std::uint8_t* to = dst.storage();
  const std::uint8_t* from = src.storage();
  if (to + dst.reach <= from || from + src.reach <= to) return true;
  if (dst.pitch != src.pitch || dst.length != src.length) return false;
  const std::uint64_t apart = to < from ? from - to : to - from;
  return apart == 0 || (apart >= dst.length && apart + dst.length <= dst.pitch);
}

}  // namespace

bool run_strided_shortcut(Core& core, const detail::Lanewise& in, const simd::LaneLoop& loop,
                          std::uint32_t repeats, std::uint32_t lanes) {
  const detail::Repeats& form = *in.repeats;
  const simd::StridedLoops* loops =
      loop.strided != nullptr && (lanes & (loop.strided->step - 1)) == 0 ? loop.strided : nullptr;
  const std::uint64_t src_bytes = lanes * loop.src_bits / 8;
  const bool has_src1 = loop.sources > 1;
  const bool is_one_block = has_src1 && form.src1.block == 0;
  if (form.dst.block != 1 || (loop.sources > 0 && form.src0.block != 1) ||
      (is_one_block ? loops == nullptr || src_bytes <= kBlockBytes
                    : has_src1 && form.src1.block != 1)) {
    return false;
  }
  const Runs dst(in.dst, form.dst, repeats, lanes * loop.dst_bits / 8);
  const Runs src0 = loop.sources > 0 ? Runs(in.src0, form.src0, repeats, src_bytes) : dst;
  const Runs src1 =
      has_src1 ? Runs(in.src1, form.src1, repeats, is_one_block ? kBlockBytes : src_bytes) : src0;
  const auto is_ready = [&](const Runs& src) {
    return src.is_within(src.place.buffer->readable) && are_compatible(dst, src);
  };
  if (!dst.is_within(in.dst.buffer->writable) || !is_ready(src0) || !is_ready(src1)) return false;

  const auto start_of = [](const Runs& src) {
    return src.place.buffer->read_base + src.place.offset;
  };
  simd::StridedWork work{dst.storage(), start_of(src0), start_of(src1), dst.pitch, src0.pitch,
                         src1.pitch,    repeats,        lanes,          in.scalar};
  LocalMemory& memory = core.memory;
  memory.chain.before_read(work.src0, src0.reach);
  memory.chain.before_read(work.src1, src1.reach);
  memory.chain.before_write(work.dst, dst.reach);
  work.ahead = memory.lookahead.spread(work.repeats * lanes * sizeof(float), repeats, work.dst);
  if (loops != nullptr) {
    (is_one_block ? loops->by_one_block : loops->plain)(work);
    return true;
  }
  for (std::uint32_t left = repeats; left != 0; --left, work.advance())
    loop.run(work.dst, work.src0, work.src1, lanes, in.scalar, false);
  return true;
}

}  // namespace hostcore
