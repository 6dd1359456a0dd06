#include "base/convert.h"
#include "ops/registers/function.h"

// The calls that move lanes within and between registers.
namespace hostcore {

using namespace registers;

namespace {

// A register that is not the kernel's, so that a destination may also be a source.
struct Result {
  ByteMask undefined;
  alignas(32) std::uint8_t lanes[kPairBytes];

  void store(const RegisterRef& dst) const {
    std::memcpy(data_of(dst), lanes, size_of(dst));
    dst.header->undefined = undefined;
  }
};

// move(out, a, b) rearranges lanes of `lane_bytes`, and the lanes that it skips are zero. It runs a
// second time, on which bytes are undefined, if any are.
template <class Move>
Result rearranged(const RegisterRef& dst, const RegisterRef& a, const RegisterRef& b,
                  std::uint32_t lane_bytes, Move move) {
  Result result;
  const auto run = [&](std::uint8_t* out, const std::uint8_t* first, const std::uint8_t* second) {
    std::memset(out, 0, size_of(dst));
    with_width(lane_bytes, [&]<class T>(T) {
      move(reinterpret_cast<T*>(out), reinterpret_cast<const T*>(first),
           reinterpret_cast<const T*>(second));
    });
  };
  if (!is_empty(a.header->undefined | b.header->undefined)) {
    alignas(32) std::uint8_t marks[2][kPairBytes];
    expand(a.header->undefined, marks[0], size_of(a));
    expand(b.header->undefined, marks[1], size_of(b));
    run(result.lanes, marks[0], marks[1]);
    result.undefined = condense(result.lanes, size_of(dst));
  }
  run(result.lanes, data_of(a), data_of(b));
  return result;
}

void require_halved(const char* api, const RegisterRef& narrow, const RegisterRef& wide) {
  if (!is_integer(narrow.type) || 2 * narrow.lane_bytes != wide.lane_bytes)
    refuse_unlike(api, narrow, wide);
}

}  // namespace

void detail::select_lanes(const RegisterRef& dst, const RegisterRef& a, const RegisterRef& b,
                          const ByteMask& mask) {
  begin_instruction("Select", dst);
  require_same_lanes("Select", dst, a);
  require_same_lanes("Select", dst, b);
  Result chosen{a.header->undefined};
  std::memcpy(chosen.lanes, data_of(a), size_of(a));
  std::memmove(dst.header, b.header, sizeof(RegisterHeader) + size_of(b));
  blend(dst, chosen.lanes, chosen.undefined, whole_lanes(mask, step_of(dst)), true);
}

void detail::broadcast_lane(const RegisterRef& dst, const RegisterRef& src, bool highest,
                            const ByteMask& mask, LaneRules rules) {
  begin_instruction("Duplicate", dst);
  require_same_lanes("Duplicate", dst, src);
  const std::uint32_t lane = highest ? count_of(src) - 1 : 0;
  std::uint64_t bits = 0;
  std::memcpy(&bits, data_of(src) + lane * src.lane_bytes, src.lane_bytes);
  write_lanes(dst, mask, rules.merges, is_undefined(src, lane) ? kEveryByte : ByteMask{},
              [&](std::uint8_t* out) { fill_with(dst, out, bits); });
}

void detail::interleave(bool undoes, const RegisterRef& dst0, const RegisterRef& dst1,
                        const RegisterRef& a, const RegisterRef& b) {
  const char* api = undoes ? "DeInterleave" : "Interleave";
  begin_instruction(api, dst0);
  for (const RegisterRef* other : {&dst1, &a, &b}) require_same_lanes(api, dst0, *other);
  if (dst0.header == dst1.header)
    raise(FaultId::Overlap, dst0.site, message("{}'s two destinations are one register", api));
  const std::uint32_t half = count_of(a) / 2;
  const auto part = [&](std::uint32_t which) {
    return rearranged(dst0, a, b, a.lane_bytes, [&](auto* out, auto* first, auto* second) {
      for (std::uint32_t i = 0; i < half; ++i) {
        const std::uint32_t from = undoes ? 2 * i + which : i + which * half;
        out[undoes ? i : 2 * i] = first[from];
        out[undoes ? i + half : 2 * i + 1] = second[from];
      }
    });
  };
  const Result lower = part(0);
  part(1).store(dst1);
  lower.store(dst0);
}

void detail::pack_lanes(const RegisterRef& dst, const RegisterRef& src, bool upper_half) {
  begin_instruction("Pack", dst);
  require_halved("Pack", dst, src);
  rests_on_guess(dst.site, "Pack zeroes the other half of its register");
  const std::uint32_t count = count_of(src);
  const std::uint32_t first = upper_half ? count_of(dst) - count : 0;
  rearranged(dst, src, src, dst.lane_bytes, [&](auto* out, auto* in, auto*) {
    for (std::uint32_t i = 0; i < count; ++i) out[first + i] = in[2 * i];
  }).store(dst);
}

void detail::unpack_lanes(const RegisterRef& dst, const RegisterRef& src, bool upper_half) {
  begin_instruction("UnPack", dst);
  require_halved("UnPack", src, dst);
  const std::uint32_t count = count_of(dst);
  const std::uint32_t first = upper_half ? count_of(src) - count : 0;
  rearranged(dst, src, src, src.lane_bytes, [&]<class T>(T* out, const T* in, const T*) {
    for (std::uint32_t i = 0; i < count; ++i) {
      out[2 * i] = in[first + i];
      if (is_signed_integer(src.type) && in[first + i] >> (8 * sizeof(T) - 1) != 0)
        out[2 * i + 1] = static_cast<T>(-1);
    }
  }).store(dst);
}

void detail::permute_lanes(const RegisterRef& dst, const RegisterRef& src,
                           const RegisterRef& index) {
  begin_instruction("Gather", dst);
  require_same_lanes("Gather", dst, src);
  require_same_lanes("Gather", dst, index);
  const std::uint32_t count = count_of(dst);
  std::uint64_t index_bits = 0;
  Result result = rearranged(dst, src, src, src.lane_bytes, [&]<class T>(T* out, auto* in, auto*) {
    for (std::uint32_t i = 0; i < count; ++i) {
      index_bits |= lanes_of<T>(index)[i];
      out[i] = in[lanes_of<T>(index)[i] & (count - 1)];
    }
  });
  if (index_bits >= count) rests_on_guess(dst.site, "an index into a register wraps around");
  result.undefined = result.undefined | index.header->undefined;
  result.store(dst);
}

void detail::squeeze_lanes(const RegisterRef& dst, const RegisterRef& src, const ByteMask& mask,
                           bool counts) {
  Core& core = begin_instruction("Squeeze", dst);
  require_same_lanes("Squeeze", dst, src);
  std::uint32_t kept = 0;
  rearranged(dst, src, src, src.lane_bytes, [&](auto* out, auto* in, auto*) {
    kept = 0;
    for (std::uint32_t i = 0; i < count_of(src); ++i) {
      if (bit_of(mask, i * step_of(src))) out[kept++] = in[i];
    }
  }).store(dst);
  if (!counts) return;
  VectorState& state = state_of(core, dst.site);
  state.unstored.push_back({state.squeezed_bytes, kept});
  state.squeezed_bytes += kept * src.lane_bytes;
}

std::int64_t detail::squeezed_bytes(bool clears, Site site) {
  VectorState& state = state_of(Core::current(site), site);
  if (!clears) return state.squeezed_bytes;
  state.unstored.clear();
  return std::exchange(state.squeezed_bytes, 0);
}

}  // namespace hostcore
