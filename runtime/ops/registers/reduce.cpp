#include <cmath>
#include <limits>

#include "base/convert.h"
#include "ops/registers/function.h"

// Reductions within one register, and histograms.
namespace hostcore {

using namespace registers;

namespace {

using detail::ReductionSpan;
using detail::RegisterFold;

// Neighbours first, rounding to the type at every node.
template <class T>
T sum_tree(T* values, std::uint32_t count) {
  for (count /= 2; count != 0; count /= 2) {
    for (std::uint32_t i = 0; i < count; ++i) {
      if constexpr (std::is_integral_v<T>) {
        values[i] = static_cast<T>(static_cast<std::uint64_t>(values[2 * i]) + values[2 * i + 1]);
      } else {
        values[i] = values[2 * i] + values[2 * i + 1];
      }
    }
  }
  // NOLINTNEXTLINE(misc-redundant-expression): only a NaN differs from itself, in every type.
  return values[0] == values[0] ? values[0]
                                : static_cast<T>(std::numeric_limits<float>::quiet_NaN());
}

// NaN beats every number, and -0 is below +0.
template <class T>
bool beats(T challenger, T best, RegisterFold kind) {
  if constexpr (!std::is_integral_v<T>) {
    const float a = challenger, b = best;
    if (std::isnan(a) || std::isnan(b)) return !std::isnan(b);
    if (a == b)
      return std::signbit(a) != std::signbit(b) && std::signbit(a) == (kind == RegisterFold::Min);
  }
  return kind == RegisterFold::Max ? challenger > best : challenger < best;
}

template <class T>
T loser(RegisterFold kind) {
  if constexpr (std::is_integral_v<T>) {
    return kind == RegisterFold::Max ? std::numeric_limits<T>::min()
                                     : std::numeric_limits<T>::max();
  } else {
    return kind == RegisterFold::Max ? -INFINITY : INFINITY;
  }
}

template <class Out, class T>
void reduce(RegisterFold kind, std::uint32_t group, const RegisterRef& dst, const RegisterRef& src,
            const ByteMask& mask) {
  const std::uint32_t count = count_of(src);
  const std::uint32_t step = step_of(src);
  const Out neutral = kind == RegisterFold::Sum ? Out(0) : Out(loser<T>(kind));
  Out values[kRegisterBytes / 2];
  for (std::uint32_t i = 0; i < count; ++i)
    values[i] = bit_of(mask, i * step) ? Out(lanes_of<T>(src)[i]) : neutral;
  ByteMask undefined;
  for (std::uint32_t i = 0; i < count && !is_empty(src.header->undefined); ++i) {
    if (bit_of(mask, i * step) && is_undefined(src, i))
      set_bits(undefined, i / group * step_of(dst), step_of(dst), true);
  }
  const ByteMask active = mask;
  std::memset(data_of(dst), 0, size_of(dst));
  dst.header->undefined = undefined;
  for (std::uint32_t begin = 0; begin < count; begin += group) {
    Out& result = lanes_of<Out>(dst)[begin / group];
    if (kind == RegisterFold::Sum) {
      result = sum_tree(values + begin, group);
      continue;
    }
    std::uint64_t best = begin;
    for (std::uint32_t i = begin + 1; i < begin + group; ++i) {
      if (bit_of(active, i * step) &&
          (!bit_of(active, best * step) || beats(values[i], values[best], kind)))
        best = i;
    }
    result = values[best];
    if (group == count) std::memcpy(data_of(dst) + sizeof(Out), &best, sizeof(Out));
  }
}

}  // namespace

void detail::reduce_register(RegisterFold kind, ReductionSpan span, const RegisterRef& dst,
                             const RegisterRef& src, const ByteMask& mask) {
  constexpr const char* kNames[] = {"Reduce", "ReduceDataBlock", "PairReduceElem"};
  const char* api = kNames[static_cast<int>(span)];
  begin_instruction(api, dst);
  const std::uint32_t groups[] = {count_of(src), kBlockBytes / src.lane_bytes, 2};
  const std::uint32_t group = groups[static_cast<int>(span)];
  if (kind == RegisterFold::Sum && span != ReductionSpan::Pair && !is_integer(src.type)) {
    rests_on_guess(dst.site, "a sum within a register adds neighbouring lanes first");
    register_shortcuts.sums = quickly::is_open();
  }
  if (kind == RegisterFold::Sum && span != ReductionSpan::Pair && dst.lane_bytes == 4) {
    if (src.type == DType::Int16)
      return reduce<std::int32_t, std::int16_t>(kind, group, dst, src, mask);
    if (src.type == DType::UInt16)
      return reduce<std::uint32_t, std::uint16_t>(kind, group, dst, src, mask);
  }
  require_alike(api, dst, src);
  if (src.type == DType::Float32) return reduce<float, float>(kind, group, dst, src, mask);
  if (src.type == DType::Float16) return reduce<Half, Half>(kind, group, dst, src, mask);
  if (!is_integer(src.type) || src.lane_bytes == 1) refuse_type(api, src);
  with_integer(src.type, [&]<class T>(T) {
    if constexpr (sizeof(T) != 1) reduce<T, T>(kind, group, dst, src, mask);
  });
}

void detail::count_bytes(const RegisterRef& dst, const RegisterRef& src, bool upper_half,
                         bool cumulative, const ByteMask& mask) {
  begin_instruction("Histograms", dst);
  if (dst.type != DType::UInt16) refuse_type("Histograms", dst);
  if (src.type != DType::UInt8) refuse_type("Histograms", src);
  std::uint16_t counts[256] = {};
  for (std::uint32_t i = 0; i < kRegisterBytes; ++i) {
    if (!bit_of(mask, i)) continue;
    ++counts[data_of(src)[i]];
    if (is_undefined(src, i)) dst.header->undefined = kEveryByte;
  }
  for (int value = 1; cumulative && value < 256; ++value) counts[value] += counts[value - 1];
  for (int i = 0; i < 128; ++i)
    lanes_of<std::uint16_t>(dst)[i] += counts[i + (upper_half ? 128 : 0)];
}

}  // namespace hostcore
