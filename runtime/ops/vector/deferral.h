#pragma once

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

// For one row.
[[gnu::always_inline]] inline DeferredCall call_of(const detail::Lanewise& in,
                                                   const simd::LaneLoop& loop,
                                                   std::uint32_t lanes) {
  const auto start_of = [](Local place) {
    return reinterpret_cast<std::uintptr_t>(place.buffer->storage) + place.offset;
  };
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

}  // namespace hostcore
