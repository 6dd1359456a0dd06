#include "base/cache_lines.h"
#include "simd/cube_sums.h"

// Mmad. Over a stretch of K, A becomes tiles and each 16-column strip of B a panel, which stays in
// the cache while all of A passes it.
namespace hostcore::simd::HOSTCORE_ISA {
namespace {

// With so few rows of A, the time goes on reading B, and fewer rows of it at once are read faster.
constexpr std::size_t kFewRows = 32;
constexpr std::size_t kFewWords = 32;

constexpr std::size_t least(std::size_t a, std::size_t b) { return a < b ? a : b; }

// How one pair of types is multiplied.
struct Method {
  void (*pack_a)(const Packing&);
  void (*pack_b)(const Packing&);
  void (*multiply)(const Rows&, std::size_t count);
  void (*multiply_row)(float*, const float*, const Factor&, std::size_t, std::size_t);
  std::size_t word_depth;
  std::int32_t added_to_b = 0;
};

template <class AWords, class BWords, class Products>
constexpr Method kMethod{Packer<AWords>::pack_tiles, Packer<BWords>::pack_panels,
                         multiply_fractal_rows<Products>, multiply_one_row<BWords, Products>,
                         AWords::kDepth};

Method method_for(const CubeWork& work) {
  using Signed = AsPairs<std::int8_t>;
  using Unsigned = AsPairs<std::uint8_t>;
  using HalfProducts = std::conditional_t<kHasFma, FusedProducts, ExactProducts>;
  const bool is_b_signed = work.b.type == DType::Int8;
  switch (work.a.type) {
    case DType::Float32:
      return kMethod<AsFloats<float>, AsFloats<float>, FusedProducts>;
    case DType::Float16:
      return kMethod<AsFloats<Half>, AsFloats<Half>, HalfProducts>;
    case DType::BFloat16:
      // A product of two has few digits, but can leave float's range.
      return kMethod<AsFloats<BFloat16>, AsFloats<BFloat16>, FusedProducts>;
    case DType::Int4:
      return kMethod<NibblesAsPairs, NibblesAsPairs, PairProducts>;
    case DType::UInt8:
      return is_b_signed ? kMethod<Unsigned, Signed, PairProducts>
                         : kMethod<Unsigned, Unsigned, PairProducts>;
    default:
      break;
  }
#ifdef HOSTCORE_HAS_QUAD_PRODUCTS
  if (is_b_signed && work.has_byte_products) {
    Method quads = kMethod<AsQuads<0>, AsQuads<QuadProducts::kAddedToB>, QuadProducts>;
    quads.added_to_b = QuadProducts::kAddedToB;
    return quads;
  }
#endif
  return is_b_signed ? kMethod<Signed, Signed, PairProducts>
                     : kMethod<Signed, Unsigned, PairProducts>;
}

class Multiplier {
 public:
  explicit Multiplier(const CubeWork& work)
      : w_(work),
        method_(method_for(work)),
        bands_((work.m + kSide - 1) / kSide),
        strips_((work.n + kSide - 1) / kSide),
        group_(work.b.depth_step == 0 ? 1
               : work.m > kFewRows    ? kPanelsAtOnce
                                      : kPanelsAtOnce * 4 / bytes_of(work.b.type)),
        most_words_(work.b.depth_step == 0 || work.m > kFewRows ? kProductDepth : kFewWords),
        // A line more keeps the panels out of each other's cache sets.
        panel_step_((most_words_ + 1) * kSide),
        tiles_(work.scratch + kPanelsAtOnce * (kProductDepth + 1) * kSide) {}

  void run() {
    const bool is_one_row = w_.m == 1 && w_.b.depth_step != 0 && w_.n % kSide == 0 &&
                            strips_ <= kPanelsAtOnce * kProductDepth;
    for (first_k_ = 0; first_k_ < w_.k; first_k_ += depth_) {
      const std::size_t left = w_.k - first_k_;
      const bool streams = is_one_row && left >= kStreamedRows;
      depth_ = streams ? least(left - left % kStreamedRows, kProductDepth * method_.word_depth)
                       : least(left, most_words_ * method_.word_depth);
      method_.pack_a({w_.a, 0, bands_, first_k_, depth_, tiles_, most_words_ * kSide});
      if (method_.added_to_b != 0) sum_rows_of_a();
      if (streams) {
        multiply_only_row();
        continue;
      }
      for (std::size_t first = 0; first < strips_; first += group_) {
        const std::size_t count = least(group_, strips_ - first);
        method_.pack_b({w_.b, first, count, first_k_, depth_, w_.scratch, panel_step_});
        for (std::size_t i = 0; i < count; ++i) {
          prefetch_after(first, i, count);
          for (std::size_t band = 0; band < bands_; ++band)
            multiply_fractal(band, first + i, w_.scratch + i * panel_step_);
        }
      }
    }
  }

 private:
  std::size_t words() const { return (depth_ + method_.word_depth - 1) / method_.word_depth; }
  std::size_t rows_of(std::size_t band) const { return least(w_.m - band * kSide, kSide); }
  float* tiles_of(std::size_t band) const { return tiles_ + band * most_words_ * kSide; }
  std::int32_t* row_sums() const {
    return reinterpret_cast<std::int32_t*>(tiles_ + bands_ * kProductDepth * kSide);
  }

  // Part `part` of `parts` of what B's next group will read. The host cannot guess it, unless B is
  // in fractals.
  void prefetch_after(std::size_t first_strip, std::size_t part, std::size_t parts) const {
    const Factor& b = w_.b;
    if (b.depth_step == 0 && b.line_step == 32) return;
    const bool is_across = b.depth_step != 0;
    const bool wraps = first_strip + group_ >= strips_;
    std::size_t line = wraps ? 0 : (first_strip + group_) * kSide;
    const std::size_t k = first_k_ + (wraps ? depth_ : 0);
    const std::size_t size = bits_of(b.type) / 8;
    const std::size_t lines = least(group_ * kSide, b.lines - line);
    // After the last group comes the next product's B, which in attention follows this one.
    const bool is_last = k == w_.k && w_.m > kFewRows;
    const std::size_t depth = is_last ? depth_ : least(depth_, w_.k - k);
    if (is_last && !is_across) line = b.lines;
    const std::size_t step = is_across ? b.depth_step : b.line_step;
    const std::size_t runs = is_across ? depth : lines;
    const std::size_t bytes = (is_across ? lines : depth) * size;
    const std::uintptr_t start =
        reinterpret_cast<std::uintptr_t>(b.data) +
        (is_across ? k * step + line * size : line * step + (is_last ? 0 : k * size));
    for (std::size_t run = runs * part / parts; run < runs * (part + 1) / parts; ++run)
      prefetch_lines((start + run * step) & -kCacheLineBytes, start + run * step + bytes);
    // g++ drops a call that does nothing but prefetch.
    asm volatile("");
  }

  void sum_rows_of_a() const {
    for (std::size_t row = 0; row < w_.m; ++row) {
      std::int16_t sums[kTileWords * 4] = {};
      for (std::size_t word = 0; word < words(); word += kTileWords) {
        std::int8_t line[kTileWords * 4];
        std::memcpy(line, tiles_of(row / kSide) + word * kSide + row % kSide * kTileWords,
                    sizeof(line));
        for (std::size_t i = 0; i < sizeof(line); ++i)
          sums[i] = static_cast<std::int16_t>(sums[i] + line[i]);
      }
      std::int32_t total = 0;
      for (const std::int16_t sum : sums) total += sum;
      row_sums()[row] = total;
    }
  }

  Rows rows_at(std::size_t band, std::size_t strip, const float* panel) const {
    static constexpr float kZeros[kSide] = {};
    const std::size_t offset = (strip * bands_ + band) * kSide * kSide;
    float* c = reinterpret_cast<float*>(w_.c) + offset;
    Rows rows{c, c, kSide, tiles_of(band), panel, words()};
    if (first_k_ == 0) {
      const auto* start = reinterpret_cast<const float*>(w_.start);
      rows.start = start == nullptr ? kZeros : start + (w_.start_is_row ? strip * kSide : offset);
      rows.start_step = start == nullptr || w_.start_is_row ? 0 : kSide;
    }
    return rows;
  }

  void take_off_surplus(float* c, std::size_t band) const {
    for (std::size_t i = 0; i < rows_of(band) * kSide; i += Floats::size) {
      const Ints surplus(row_sums()[band * kSide + i / kSide] * method_.added_to_b);
      bits_as<float>(bits_as<std::int32_t>(Floats::load_unaligned(c + i)) - surplus)
          .store_unaligned(c + i);
    }
  }

  void multiply_fractal(std::size_t band, std::size_t strip, const float* panel) const {
    const Rows rows = rows_at(band, strip, panel);
    method_.multiply(rows, rows_of(band));
    if (method_.added_to_b != 0) take_off_surplus(rows.c, band);
  }

  void multiply_only_row() const {
    constexpr std::size_t kBytes = kSide * sizeof(float);
    for (std::size_t strip = 0; strip < strips_; ++strip)
      std::memcpy(w_.scratch + strip * kSide, rows_at(0, strip, nullptr).start, kBytes);
    method_.multiply_row(w_.scratch, tiles_, w_.b, first_k_, depth_);
    for (std::size_t strip = 0; strip < strips_; ++strip) {
      float* c = rows_at(0, strip, nullptr).c;
      std::memcpy(c, w_.scratch + strip * kSide, kBytes);
      if (method_.added_to_b != 0) take_off_surplus(c, 0);
    }
  }

  const CubeWork w_;
  const Method method_;
  const std::size_t bands_;  // rows of fractals
  const std::size_t strips_;
  const std::size_t group_;  // strips that are packed at once, so that rows of B are read in runs
  const std::size_t most_words_;
  const std::size_t panel_step_;
  float* const tiles_;
  std::size_t first_k_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace

void multiply_factors(const CubeWork& work) { Multiplier(work).run(); }

}  // namespace hostcore::simd::HOSTCORE_ISA
