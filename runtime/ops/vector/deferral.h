#pragma once

#include <bit>

#include "hostcore/detail/lanewise.h"
#include "machine/local_memory.h"

// How an element-wise instruction is put to the chain.
namespace hostcore {

// A compiled loop would not keep that NaN's own bits.
inline bool fills_with_nan(const detail::Lanewise& in, const simd::LaneLoop& loop) {
  if (loop.sources != 0) [[likely]]
    return false;
  return loop.dst_bits == 16
             ? (in.scalar & 0x7FFF) > 0x7C00 && loop.key.dst() == DType::Float16
             : (in.scalar & 0x7FFFFFFF) > 0x7F800000 && loop.key.dst() == DType::Float32;
}

inline bool may_defer(const LocalMemory& memory, const detail::Lanewise& in,
                      const simd::LaneLoop& loop) {
  return memory.defers() && std::min(loop.dst_bits, loop.src_bits) >= 8 &&
         !fills_with_nan(in, loop);
}

inline std::uintptr_t start_of(Local place) {
  return reinterpret_cast<std::uintptr_t>(place.buffer->storage) + place.offset;
}

// With `rows`, the instruction has repeats of so many lanes that are not consecutive.
template <bool kHasStrides = false>
[[gnu::always_inline]] inline Chain::Event event_of(const detail::Lanewise& in,
                                                    const simd::LaneLoop& loop, std::uint32_t lanes,
                                                    std::uint32_t rows = 0) {
  const auto key_of = [](Local place) {
    return start_of(place) | std::uint64_t{place.buffer->view_bytes != 0} << 63;
  };
  // A dst that is a view has stopped being one by the time that the call joins.
  Chain::Event event{{reinterpret_cast<std::uintptr_t>(&loop) + kHasStrides, start_of(in.dst),
                      key_of(in.src0), key_of(in.src1),
                      std::uint64_t{in.site.line} << 32 | (lanes + (rows << 8))}};
  if constexpr (kHasStrides) {
    const auto word = [](detail::Strides strides) { return std::bit_cast<std::uint64_t>(strides); };
    event.strides = {word(in.repeats->dst), word(in.repeats->src0), word(in.repeats->src1)};
  }
  return event;
}

// For one row.
inline DeferredCall call_of(const detail::Lanewise& in, const simd::LaneLoop& loop,
                            std::uint32_t lanes) {
  const auto form_of = [](Local source) {
    return source.buffer->view_bytes != 0 ? DeferredCall::kInGm : 0;
  };
  return {.loop = &loop,
          .starts = {start_of(in.dst), start_of(in.src0), start_of(in.src1)},
          .lanes = lanes,
          .line = in.site.line,
          .forms = static_cast<std::uint8_t>(form_of(in.src0) | form_of(in.src1) << 1)};
}

[[gnu::always_inline]] inline Chain::Given given_by(const detail::Lanewise& in) {
  const auto shift_of = [](const Buffer& buffer) {
    return reinterpret_cast<std::uintptr_t>(buffer.read_base) -
           reinterpret_cast<std::uintptr_t>(buffer.storage);
  };
  return {in.scalar, {shift_of(*in.src0.buffer), shift_of(*in.src1.buffer)}};
}

// Most long calls have joined the chain before, and need only be checked against their buffers.
template <bool kHasStrides = false>
[[gnu::always_inline]] inline bool join_again(LocalMemory& memory, const detail::Lanewise& in,
                                              const simd::LaneLoop& loop, std::uint32_t lanes,
                                              std::uint32_t rows = 0) {
  Chain::Move* move =
      memory.chain.expected<kHasStrides>(event_of<kHasStrides>(in, loop, lanes, rows));
  if (move == nullptr || in.dst.offset + move->reaches[0] > in.dst.buffer->writable ||
      in.src0.offset + move->reaches[1] > in.src0.buffer->readable ||
      in.src1.offset + move->reaches[2] > in.src1.buffer->readable || !memory.defers() ||
      fills_with_nan(in, loop)) [[unlikely]] {
    return false;
  }
  memory.close_to_scalars();
  memory.chain.join(*move, given_by(in));
  return true;
}

}  // namespace hostcore
