#include "hostcore/detail/rearrange.h"
#include "ops/high_level/rows.h"
#include "ops/high_level/rules.h"

// ConfusionTranspose, which moves attention's heads and sequence past each other.
namespace hostcore {
namespace {

using detail::HeadLayout;

const Op kConfusionTranspose({.name = "ConfusionTranspose",
                              .types = Types(types_of_bits(16, 32)).without(k310BAnd910A),
                              .cost = Cost::Two});

constexpr std::uint64_t kFractal = 16;

// Where the elements of [B, N, S, D] lie in one layout, whose last two axes make its matrices.
class Addressing {
 public:
  Addressing(HeadLayout layout, const detail::Heads& sizes) : layout_(layout), sizes_(sizes) {
    const bool is_merged = layout.order == HeadLayout::Order::BSH;
    rows_ = layout.order == HeadLayout::Order::BSND ? sizes.heads : sizes.length;
    columns_ = std::uint64_t{sizes.depth} * (is_merged ? sizes.heads : 1);
    per_batch_ = is_merged                                 ? 1
                 : layout.order == HeadLayout::Order::BSND ? sizes.length
                                                           : sizes.heads;
    if (!layout.is_nz) return;
    rows_ = round_up(rows_, kFractal);
    columns_ = round_up(columns_, kFractal);
  }

  std::uint64_t elements() const {
    const double all = 1.0 * sizes_.batches * static_cast<double>(per_batch_) *
                       static_cast<double>(rows_) * static_cast<double>(columns_);
    return static_cast<std::uint64_t>(std::min(all, 0x1p40));
  }
  std::uint64_t offset(std::uint64_t b, std::uint64_t n, std::uint64_t s, std::uint64_t d) const {
    const bool by_position = layout_.order == HeadLayout::Order::BSND;
    const bool is_merged = layout_.order == HeadLayout::Order::BSH;
    const std::uint64_t matrix = b * per_batch_ + (is_merged ? 0 : by_position ? s : n);
    const std::uint64_t row = by_position ? n : s;
    const std::uint64_t column = is_merged ? n * sizes_.depth + d : d;
    return matrix * rows_ * columns_ +
           (layout_.is_nz ? (column / kFractal * rows_ + row) * kFractal + column % kFractal
                          : row * columns_ + column);
  }

 private:
  HeadLayout layout_;
  detail::Heads sizes_;
  std::uint64_t rows_;
  std::uint64_t columns_;
  std::uint64_t per_batch_;
};

// Calls move(to, from, count) for each run of elements that stays together.
template <class Move>
void for_each_run(const detail::Heads& sizes, const Addressing& to, const Addressing& from,
                  const Move& move) {
  for (std::uint64_t b = 0; b < sizes.batches; ++b) {
    for (std::uint64_t n = 0; n < sizes.heads; ++n) {
      for (std::uint64_t s = 0; s < sizes.length; ++s) {
        for (std::uint64_t d = 0, count = 0; d < sizes.depth; d += count) {
          count = std::min({sizes.depth - d, kFractal - d % kFractal,
                            kFractal - (n * sizes.depth + d) % kFractal});
          move(to.offset(b, n, s, d), from.offset(b, n, s, d), count);
        }
      }
    }
  }
}

}  // namespace

void detail::transpose_heads(DType type, Local dst, HeadLayout dst_layout, Local src,
                             HeadLayout src_layout, const Local* scratch, Heads sizes, Site site) {
  Call call(kConfusionTranspose, type, site);
  if (call.is_ignored()) return;
  if (sizes.depth == 0)
    call.refuse("tiling is empty: fill it in with GetConfusionTransposeTilingInfo");
  const Addressing to(dst_layout, sizes);
  const Addressing from(src_layout, sizes);
  const std::uint64_t size = bytes_of(type);
  const std::uint64_t dst_bytes = to.elements() * size;
  const Operand& result = call.writes(dst, dst_bytes, "dst");
  const Operand& source = call.reads(src, from.elements() * size, "src");
  if (share_bytes(dst, dst_bytes, src, from.elements() * size)) call.refuse("dst and src overlap");
  take_scratch(call, scratch, kPerhapsSome);
  leave_mask(call.core().registers, nullptr, 0);

  const auto work = [&] {
    // The padding of fractals becomes zeros, so that a product may take them whole.
    if (dst_layout.is_nz) std::memset(result.data, 0, dst_bytes);
    for_each_run(sizes, to, from,
                 [&](std::uint64_t there, std::uint64_t here, std::uint64_t count) {
                   std::memcpy(result.data + there * size, source.data + here * size, count * size);
                 });
  };
  call.run(2 * divide_up(dst_bytes, kRepeatBytes), work, [&](Tracer& tracer) {
    if (dst_layout.is_nz) tracer.write(Flow::Lanes, Extent::of(dst, 0, dst_bytes), {});
    for_each_run(sizes, to, from,
                 [&](std::uint64_t there, std::uint64_t here, std::uint64_t count) {
                   tracer.write(Flow::Copy, Extent::of(dst, there * size, count * size),
                                {Extent::of(src, here * size, count * size)});
                 });
  });
}

}  // namespace hostcore
