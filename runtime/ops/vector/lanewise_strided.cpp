#include "ops/vector/lanewise_strided.h"

#include "hostcore/blocks.h"
#include "ops/vector/deferral.h"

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

// The operands have passed their checks, and their block strides are 0 or 1.
bool join_as_columns(Core& core, const detail::Lanewise& in, const simd::LaneLoop& loop,
                     std::uint32_t repeats, std::uint32_t lanes) {
  const detail::Repeats& form = *in.repeats;
  const bool overlaps_itself =
      form.dst.repeat != 0 && form.dst.repeat * kBlockBytes < lanes * loop.dst_bits / 8;
  // Only compiled code takes a column quickly.
  const bool compiles = loop.fusion != simd::Fusion::None && loop.fusion != simd::Fusion::OnBits &&
                        core.isa() != Isa::Sse2;
  if (lanes % simd::kColumnLanes != 0 || overlaps_itself || !compiles ||
      !may_defer(core.memory, in, loop))
    return false;
  DeferredCall call = call_of(in, loop, lanes);
  call.rows = static_cast<std::uint8_t>(repeats);
  call.pitches[0] = static_cast<std::uint16_t>(form.dst.repeat);
  for (std::uint32_t k = 0; k < loop.sources; ++k) {
    const detail::Strides strides = k == 0 ? form.src0 : form.src1;
    call.pitches[1 + k] = static_cast<std::uint16_t>(strides.repeat);
    if (strides.block == 0) call.forms |= DeferredCall::kOneBlock << k;
  }
  return core.memory.add_to_chain(event_of<true>(in, loop, lanes, repeats), call, given_by(in));
}

}  // namespace

bool run_strided_shortcut(Core& core, const detail::Lanewise& in, const simd::LaneLoop& loop,
                          std::uint32_t repeats, std::uint32_t lanes) {
  LocalMemory& memory = core.memory;
  const bool may_join = repeats * lanes >= Chain::kLeastLanes && repeats <= UINT8_MAX;
  if (may_join && join_again<true>(memory, in, loop, lanes, repeats)) return true;
  const detail::Repeats& form = *in.repeats;
  const std::uint64_t src_bytes = lanes * loop.src_bits / 8;
  const auto runs_of = [&](Local source, detail::Strides strides) {
    return Runs(source, strides, repeats, strides.block == 0 ? kBlockBytes : src_bytes);
  };
  const std::uint32_t block0 = loop.sources > 0 ? form.src0.block : 1;
  const std::uint32_t block1 = loop.sources > 1 ? form.src1.block : 1;
  if (form.dst.block != 1 || (block0 | block1) > 1 ||
      ((block0 & block1) == 0 && src_bytes <= kBlockBytes))
    return false;
  const Runs dst(in.dst, form.dst, repeats, lanes * loop.dst_bits / 8);
  const Runs src0 = loop.sources > 0 ? runs_of(in.src0, form.src0) : dst;
  const Runs src1 = loop.sources > 1 ? runs_of(in.src1, form.src1) : src0;
  const auto is_ready = [&](const Runs& src) {
    return src.is_within(src.place.buffer->readable) && are_compatible(dst, src);
  };
  if (!dst.is_within(in.dst.buffer->writable)) memory.settle(in.dst, dst.reach);
  if (!dst.is_within(in.dst.buffer->writable) || !is_ready(src0) || !is_ready(src1)) return false;

  if (may_join && join_as_columns(core, in, loop, repeats, lanes)) return true;

  const simd::StridedLoops* loops =
      loop.strided != nullptr && (lanes & (loop.strided->step - 1)) == 0 ? loop.strided : nullptr;
  const bool is_one_block = block1 == 0;
  if (block0 == 0 || (is_one_block && loops == nullptr)) return false;
  const auto read_from = [](const Runs& src) {
    return src.place.buffer->read_base + src.place.offset;
  };
  simd::StridedWork work{dst.storage(), read_from(src0), read_from(src1), dst.pitch, src0.pitch,
                         src1.pitch,    repeats,         lanes,           in.scalar};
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
