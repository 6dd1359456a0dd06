#include "simd/reduce_loops.h"

#include "simd/block_sums.h"
#include "simd/eight.h"
#include "simd/extremes.h"

namespace hostcore::simd::HOSTCORE_ISA {
namespace {

// A source may be a view of GM, and the next row then follows it.
constexpr std::size_t kAhead = 2048;

PartBits bits(Part part) { return reinterpret_cast<PartBits>(part); }
Part from_bits(PartBits part) { return reinterpret_cast<Part>(part); }

template <class Function>
Eight map_bits(Eight a, Function function) {
  return each(a, a, [&](Part x, Part) { return from_bits(function(bits(x))); });
}

// A tree has leaves, nodes and results. Both kinds of node are commutative.
template <class T>
struct SumTree {
  Eight leaf(const std::uint8_t* from) const { return load_eight(from, T{}); }
  Eight node(Neighbours pair) const {
    return rounded(each(pair.left, pair.right, [](Part x, Part y) { return x + y; }), T{});
  }
  void result(std::uint8_t* to, Eight sums) {
    for (const Part part : sums.part) not_finite |= (bits(part) & 0x7F800000) == 0x7F800000;
    store_eight(to, sums, T{});
  }

  PartBits not_finite = {};
};

// Compares integers that are ordered as the floats are, with every NaN on top. A minimum is the
// maximum of the negated values.
template <class T>
struct ExtremeTree {
  // Moves the negative NaNs, which come out lowest, round to the top.
  static constexpr std::int32_t kNanCount = 0x7FFFFF;

  static PartBits ordered(PartBits x) { return x ^ ((x >> 31) & 0x7FFFFFFF); }
  static PartBits wrapping_add(PartBits x, std::int32_t step) {
    using Unsigned = std::uint32_t __attribute__((vector_size(sizeof(Part))));
    return reinterpret_cast<PartBits>(reinterpret_cast<Unsigned>(x) +
                                      static_cast<std::uint32_t>(step));
  }

  Eight leaf(const std::uint8_t* from) const {
    return map_bits(load_eight(from, T{}),
                    [&](PartBits x) { return wrapping_add(ordered(x ^ sign), -kNanCount); });
  }
  Eight node(Neighbours pair) const {
    return each(pair.left, pair.right, [](Part x, Part y) {
      const PartBits a = bits(x);
      const PartBits b = bits(y);
      return from_bits(a > b ? a : b);
    });
  }
  void result(std::uint8_t* to, Eight keys) const {
    const auto value = [&](PartBits key) -> PartBits {
      const PartBits is_nan = key > 0x7F800000 - kNanCount;
      return (is_nan & 0x7FC00000) | (~is_nan & (ordered(wrapping_add(key, kNanCount)) ^ sign));
    };
    store_eight(to, map_bits(keys, value), T{});
  }

  std::int32_t sign;
};

// Lane i of the result reduces the eight lanes of source(i).
template <class Tree, class Source>
[[gnu::always_inline]] inline Eight reduce_each(const Tree& tree, const Source& source) {
  const auto two = [&](int i) { return tree.node(pair_lanes(source(i), source(i + 1))); };
  const auto four = [&](int i) { return tree.node(pair_lanes(two(i), two(i + 2))); };
  return tree.node(pair_quads(four(0), four(4)));
}

// The results of a repeat's eight blocks.
template <class T, class Tree>
[[gnu::flatten]] Eight reduce_blocks(const Tree& tree, const std::uint8_t* repeat) {
#pragma GCC unroll 4
  for (std::size_t line = 0; line < 256; line += 64) __builtin_prefetch(repeat + kAhead + line);
  const auto eights = [&](const std::uint8_t* from) {
    return reduce_each(tree, [&](int i) { return tree.leaf(from + i * 8 * sizeof(T)); });
  };
  if constexpr (sizeof(T) == 4) return eights(repeat);
  return in_order(tree.node(pair_lanes(eights(repeat), eights(repeat + 128))));
}

template <class T, class Tree>
[[gnu::flatten]] void fold_with(Tree& tree, FoldGroup group, std::uint8_t* out,
                                const std::uint8_t* src, std::size_t pitch, std::size_t repeats) {
  constexpr std::size_t kEightBytes = 8 * sizeof(T);
  if (group == FoldGroup::Pair) {
    for (; repeats != 0; --repeats, src += pitch) {
      for (std::size_t at = 0; at < 256; at += 2 * kEightBytes, out += kEightBytes) {
        const Neighbours pairs = pair_lanes(tree.leaf(src + at), tree.leaf(src + at + kEightBytes));
        tree.result(out, in_order(tree.node(pairs)));
      }
    }
    return;
  }
  for (std::size_t done = 0; done < repeats; done += 8) {
    const std::size_t count = repeats - done < 8 ? repeats - done : 8;
    if (sizeof(T) == 4 && group == FoldGroup::Repeat && count == 8) {
      tree.result(
          out, reduce_each(tree, [&](int i) { return reduce_blocks<T>(tree, src + i * pitch); }));
      src += 8 * pitch;
      out += kEightBytes;
      continue;
    }
    Eight blocks[8];
    for (std::size_t i = 0; i < count; ++i, src += pitch) blocks[i] = reduce_blocks<T>(tree, src);
    if (group == FoldGroup::Block) {
      for (std::size_t i = 0; i < count; ++i, out += kEightBytes) tree.result(out, blocks[i]);
      continue;
    }
    for (std::size_t i = count; i < 8; ++i) blocks[i] = blocks[0];
    tree.result(out, reduce_each(tree, [&](int i) { return blocks[i]; }));
    out += kEightBytes;
  }
}

template <class T>
bool fold(Fold op, FoldGroup group, std::uint8_t* out, const std::uint8_t* src, std::size_t pitch,
          std::size_t repeats) {
  if (op != Fold::Sum) {
    ExtremeTree<T> tree{op == Fold::Min ? INT32_MIN : 0};
    fold_with<T>(tree, group, out, src, pitch, repeats);
    return true;
  }
  SumTree<T> tree;
  fold_with<T>(tree, group, out, src, pitch, repeats);
  std::int32_t any = 0;
  for (std::size_t i = 0; i < 8 / kParts; ++i) any |= tree.not_finite[i];
  return any == 0;
}

template <class T>
[[gnu::flatten]] float running_sum(const std::uint8_t* src, std::size_t count) {
  float sum = element<T>(src, 0);
#pragma GCC unroll 8
  for (std::size_t i = 1; i < count; ++i) {
    sum += element<T>(src, i);
    if constexpr (sizeof(T) == 2) sum = rounded(Eight{Part{sum}}, T{}).part[0][0];
  }
  return sum;
}

// Replaces the values by the sums of each eight, and returns how many those are.
[[gnu::always_inline]] inline std::size_t add_eights(std::uint8_t* values, std::size_t count) {
  constexpr std::size_t kEightBytes = 8 * sizeof(float);
  const std::size_t eights = (count + 7) / 8;
  if (count % 8 != 0) store_eight(values + count * sizeof(float), Eight{}, 0.0F);
  if (eights == 1) {
    const auto pair = [&](int i) {
      return element<float>(values, i) + element<float>(values, i + 1);
    };
    const float sum = (pair(0) + pair(2)) + (pair(4) + pair(6));
    std::memcpy(values, &sum, sizeof(sum));
    return 1;
  }
  const SumTree<float> tree;
  const auto add_from = [&](std::size_t first, auto is_there) {
    const Eight sums = reduce_each(tree, [&](int i) {
      return is_there(first + i) ? tree.leaf(values + (first + i) * kEightBytes) : Eight{};
    });
    store_eight(values + first * sizeof(float), sums, 0.0F);
  };
  std::size_t done = 0;
  for (; done + 8 <= eights; done += 8) add_from(done, [](std::size_t) { return true; });
  if (done != eights) add_from(done, [&](std::size_t i) { return i < eights; });
  return eights;
}

// Goes on from left to right, with a block of sums of eight lanes. That takes long, but little of
// the CPU, and so hides behind the next block.
inline float add_repeats(float sum, const std::uint8_t* eights) {
  alignas(kVectorBytes) std::uint8_t repeats[kVectorBytes];
  store(repeats, sum_block<float>(eights));
  // Or g++ would take the lanes out of the register, at more instructions.
  asm("" : "+m"(repeats));
#pragma GCC unroll 16
  for (std::size_t i = 0; i < Floats::size; ++i) sum += element<float>(repeats, i);
  return sum;
}

[[gnu::flatten]] float finish_sum(std::uint8_t* values, std::size_t count, bool in_sequence) {
  if (in_sequence) {
    float sum = -0.0F;
    for (; count >= kBlockLanes; count -= kBlockLanes, values += kBlockLanes * sizeof(float))
      sum = add_repeats(sum, values);
    for (std::size_t i = 0, left = count == 0 ? 0 : add_eights(values, count); i < left; ++i)
      sum += element<float>(values, i);
    return sum;
  }
  count = add_eights(values, count);
  // A level of the device's tree is two of these rounds. A second one that has only zeros to add
  // still turns -0 into +0.
  bool is_full = true;
  for (; count > 1; is_full = !is_full) count = add_eights(values, count);
  return is_full ? element<float>(values, 0) : element<float>(values, 0) + 0.0F;
}

[[gnu::flatten]] void finish_rows(float* totals, const std::uint8_t* eights, std::size_t pitch,
                                  std::size_t rows, std::size_t repeats) {
  const SumTree<float> tree;
  for (std::size_t first = 0; first < rows; first += 8) {
    // Lane i is for row first + i.
    Eight sums[kMostRowRepeats + 1];
    for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
      sums[repeat] = reduce_each(tree, [&](int i) {
        return tree.leaf(eights + (first + i < rows ? first + i : first) * pitch +
                         repeat * sizeof(Eight));
      });
    }
    for (std::size_t count = repeats; count > 1; count = (count + 1) / 2) {
      sums[count] = {};
      for (std::size_t i = 0; i < count; i += 2) sums[i / 2] = tree.node({sums[i], sums[i + 1]});
    }
    // The rest of the device's tree adds zeros, which turns -0 into +0.
    if (repeats > 1) sums[0] = tree.node({sums[0], {}});
    for (std::size_t i = 0; i < 8; ++i) {
      const auto total = element<float>(reinterpret_cast<const std::uint8_t*>(sums), i);
      totals[first + i] = std::isnan(total) ? kNan : total;
    }
  }
}

[[gnu::flatten]] void finish_groups(std::uint8_t* values, std::size_t count, bool adds_eights) {
  if (adds_eights) count = add_eights(values, count);
  for (std::size_t at = 0; at < count * sizeof(float); at += kVectorBytes)
    store(values + at, canonical(load<float>(values + at)));
}

template <class T>
[[gnu::flatten, gnu::noinline]] void sum_eights(std::uint8_t* sums, const std::uint8_t* src,
                                                std::size_t count, Prefetching ahead) {
  constexpr std::size_t kBytes = kBlockLanes * sizeof(T);
  for (const std::uint8_t* end = src + count / kBlockLanes * kBytes; src != end;
       src += kBytes, sums += kVectorBytes, ahead.next += ahead.pace) {
    prefetch_some<kBytes / kCacheLineBytes>(ahead.next);
    store(sums, sum_block<T>(src));
  }
  if (count % kBlockLanes == 0) return;
  std::uint8_t padded[kBytes] = {};
  std::memcpy(padded, src, count % kBlockLanes * sizeof(T));
  store(sums, sum_block<T>(padded));
}

template <class T>
[[gnu::flatten]] float sum_in_sequence(const std::uint8_t* src, std::size_t count,
                                       Prefetching ahead) {
  constexpr std::size_t kGroupLanes = kBlockVectors * kBlockLanes;
  constexpr std::size_t kRepeatLanes = kRepeatBytes / sizeof(float);
  constexpr std::size_t kBytes = kBlockLanes * sizeof(T);
  alignas(kCacheLineBytes) std::uint8_t eights[kBlockLanes * sizeof(float)];
  float sum = -0.0F;
  for (; count >= kGroupLanes; count -= kGroupLanes) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kBlockVectors; ++i, src += kBytes, ahead.next += ahead.pace) {
      prefetch_some<kBytes / kCacheLineBytes>(ahead.next);
      store(eights + i * kVectorBytes, sum_block<T>(src));
    }
    sum = add_repeats(sum, eights);
  }
  if (count == 0) return sum;
  std::memset(eights, 0, sizeof(eights));
  sum_eights<T>(eights, src, count, ahead);
  store(eights, sum_block<float>(eights));
  for (std::size_t i = 0; i * kRepeatLanes < count; ++i) sum += element<float>(eights, i);
  return sum;
}

template <class Unsigned>
std::size_t find_first(BitRange range, const std::uint8_t* src, std::size_t count) {
  constexpr std::size_t kChunk = 32 / sizeof(Unsigned);
  using Chunk [[gnu::vector_size(16)]] = Unsigned;
  using Halves = std::uint64_t __attribute__((vector_size(16)));
  const auto keep = static_cast<Unsigned>(range.keep);
  const auto low = static_cast<Unsigned>(range.low);
  const auto span = static_cast<Unsigned>(range.span);
  std::size_t at = 0;
  for (; at + kChunk <= count; at += kChunk) {
    Chunk a;
    Chunk b;
    std::memcpy(&a, src + at * sizeof(Unsigned), sizeof(a));
    std::memcpy(&b, src + at * sizeof(Unsigned) + sizeof(a), sizeof(b));
    const auto hits =
        reinterpret_cast<Halves>(((a & keep) - low <= span) | ((b & keep) - low <= span));
    if ((hits[0] | hits[1]) != 0) break;
  }
  while (at<count&& static_cast<Unsigned>((element<Unsigned>(src, at) & keep) - low)> span) ++at;
  return at;
}

}  // namespace

const ReduceLoops& reduce_loops(DType type) {
  static constexpr ReduceLoops kHalf{sum_eights<Half>,  sum_in_sequence<Half>,
                                     extreme<Half>,     fold<Half>,
                                     running_sum<Half>, find_first<std::uint16_t>};
  static constexpr ReduceLoops kFloat{
      sum_eights<float>,  sum_in_sequence<float>,    extreme<float>, fold<float>,
      running_sum<float>, find_first<std::uint32_t>, finish_sum,     finish_rows,
      finish_groups};
  static constexpr ReduceLoops kBFloat{sum_eights<BFloat16>, sum_in_sequence<BFloat16>,
                                       extreme<BFloat16>};
  return type == DType::Float32 ? kFloat : type == DType::Float16 ? kHalf : kBFloat;
}

}  // namespace hostcore::simd::HOSTCORE_ISA
