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

// With `rows`, the instruction has repeats of so many lanes that are not consecutive.
template <bool kHasStrides = false>
[[gnu::always_inline]] inline ChainEvent event_of(const detail::Lanewise& in,
                                                  const simd::LaneLoop& loop, std::uint32_t lanes,
                                                  std::uint32_t rows = 0) {
  const auto key_of = [](Local source) {
    return std::uint64_t{source.buffer->view_bytes} << 32 | address_of(source);
  };
  // A dst that is a view has stopped being one by the time that the call joins.
  ChainEvent event{{reinterpret_cast<std::uintptr_t>(&loop) + kHasStrides,
                    std::uint64_t{in.site.line} << 32 | address_of(in.dst), key_of(in.src0),
                    key_of(in.src1), lanes + (rows << 8)}};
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
          .starts = {address_of(in.dst), address_of(in.src0), address_of(in.src1)},
          .lanes = lanes,
          .line = in.site.line,
          .forms = static_cast<std::uint8_t>(form_of(in.src0) | form_of(in.src1) << 1)};
}

[[gnu::always_inline]] inline Given given_by(const detail::Lanewise& in) {
  const auto shift_of = [](const Buffer& buffer) {
    return reinterpret_cast<std::uintptr_t>(buffer.read_base) - buffer.address;
  };
  return {in.scalar, {shift_of(*in.src0.buffer), shift_of(*in.src1.buffer)}};
}

// Most long calls have joined the chain before, and need only be checked against their buffers.
template <bool kHasStrides = false>
[[gnu::always_inline]] inline bool join_again(LocalMemory& memory, const detail::Lanewise& in,
                                              const simd::LaneLoop& loop, std::uint32_t lanes,
                                              std::uint32_t rows = 0) {
  if (!memory.defers()) return false;
  const Move* move =
      memory.chain.expected<kHasStrides>(event_of<kHasStrides>(in, loop, lanes, rows));
  const auto end_of = [&](Local place, std::size_t which) {
    return std::uint64_t{place.offset} + move->reaches[which];
  };
  if (move == nullptr || end_of(in.dst, 0) > in.dst.buffer->writable ||
      end_of(in.src0, 1) > in.src0.buffer->readable ||
      end_of(in.src1, 2) > in.src1.buffer->readable || fills_with_nan(in, loop)) [[unlikely]] {
    return false;
  }
  memory.close_to_scalars();
  memory.chain.join(*move, given_by(in));
  return true;
}

}  // namespace hostcore
