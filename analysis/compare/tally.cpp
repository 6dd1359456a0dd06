#include "compare/tally.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "compare/last_bits.h"
#include "hostcore/blocks.h"
#include "tensors/element.h"

namespace hostcore::tools {
namespace {

// Both sides of a piece stay in the cache between being read and being compared.
constexpr std::uint64_t kPieceElements = 1 << 15;
constexpr std::uint64_t kPiecesPerTask = 128;

bool is_worse(const WrongElement& a, const WrongElement& b) {
  return a.difference.severity != b.difference.severity
             ? a.difference.severity > b.difference.severity
             : a.index < b.index;
}

bool is_saturated(DType type, std::uint64_t actual_bits, const Difference& difference) {
  const std::uint64_t expected_bits = difference.rounded_expected;
  const auto at_limit = [&](std::uint64_t bits) {
    return bits == greatest_bits(type) || (bits == least_bits(type) && bits != 0);
  };
  if (!is_float(type))
    return type != DType::Bool && difference.ulps != 1 &&
           (at_limit(actual_bits) || at_limit(expected_bits));
  if (difference.kind == Difference::Kind::Nan)
    return difference.actual == 0 || difference.expected == 0;
  const std::uint64_t nearer = std::min(actual_bits, expected_bits);
  return at_limit(nearer) && std::max(actual_bits, expected_bits) == nearer + 1;
}

bool is_flushed(DType type, std::uint64_t actual_bits, std::uint64_t expected_bits) {
  const std::uint64_t a = actual_bits & ~sign_bit(type), e = expected_bits & ~sign_bit(type);
  return is_float(type) && (a == 0) != (e == 0) && a + e < std::uint64_t{1} << fraction_bits(type);
}

bool is_blank(DType type, std::uint64_t bits) {
  const std::uint64_t repeated = (bits & 0xFF) * 0x0101010101010101 & all_bits(type);
  return bits == 0 || (bits_of(type) > 8 && bits == repeated);
}

// How many rounding steps a long sum gathers. The narrow floats are mostly summed in float32.
double noise_steps(DType type) {
  if (type == DType::BFloat16) return 2;
  return type == DType::Float16 ? 4 : 64;
}

class Counter {
 public:
  Counter(const TensorReader& actual, const TensorReader& expected, const Judge& judge,
          std::size_t worst_kept, const WrongListener& listener)
      : actual_(actual),
        expected_(expected),
        judge_(judge),
        worst_kept_(worst_kept),
        listener_(listener) {
    const TensorSpec& spec = actual.spec();
    tally_.elements = spec.elements();
    tally_.map_cell_elements = std::bit_ceil(divide_up(tally_.elements, Tally::kMostMapCells));
    tally_.map.resize(divide_up(tally_.elements, tally_.map_cell_elements));
    columns_ = spec.shape.empty() ? 1 : static_cast<std::uint64_t>(spec.shape.back());
  }
  Counter(const Counter& other, tbb::split)
      : Counter(other.actual_, other.expected_, other.judge_, other.worst_kept_, other.listener_) {}

  Tally& tally() { return tally_; }

  void operator()(const tbb::blocked_range<std::uint64_t>& pieces) {
    std::vector<std::uint8_t> actual_buffer, expected_buffer;
    for (std::uint64_t piece = pieces.begin(); piece != pieces.end(); ++piece) {
      first_ = piece * kPieceElements;
      count_ = std::min(kPieceElements, tally_.elements - first_);
      actual_data_ = actual_.read(first_, count_, actual_buffer);
      expected_data_ = expected_.read(first_, count_, expected_buffer);
      typical_.reset();
      if (count_if_identical(0, count_)) continue;
      for (std::uint64_t start = 0; start < count_; start += kLastBitsBlock) {
        const std::uint64_t end = std::min(count_, start + kLastBitsBlock);
        if (count_if_identical(start, end) || count_if_last_bits(start, end)) continue;
        for (std::uint64_t i = start; i < end; ++i) count_element(i);
      }
    }
  }

  void join(const Counter& later) {
    const Tally& other = later.tally_;
    for (const auto sum : {&Tally::wrong, &Tally::nan_mismatches, &Tally::infinity_mismatches,
                           &Tally::zero_sign_mismatches, &Tally::noise_larger, &Tally::one_step,
                           &Tally::one_step_from_even}) {
      tally_.*sum += other.*sum;
    }
    const auto add_each = [](auto& sums, const auto& more) {
      for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += more[i];
    };
    add_each(tally_.histogram, other.histogram);
    add_each(tally_.symptoms, other.symptoms);
    add_each(tally_.map, other.map);
    add_errors(other.most_ulps, other.most_absolute, other.most_relative, other.relative_sum);
    tally_.first_gross = std::min(tally_.first_gross, other.first_gross);
    tally_.last_gross = std::max(tally_.last_gross, other.last_gross);
    tally_.least_gross_column = std::min(tally_.least_gross_column, other.least_gross_column);
    for (const WrongElement& element : other.worst) keep_if_worst(element);
  }

 private:
  bool count_if_identical(std::uint64_t start, std::uint64_t end) {
    const DType type = judge_.actual_type;
    const std::uint64_t offset = bytes_of(type, start);
    if (type != judge_.expected_type || judge_.criterion.nans == Criterion::Nans::Never ||
        std::memcmp(actual_data_ + offset, expected_data_ + offset, bytes_of(type, end - start)) !=
            0) {
      return false;
    }
    tally_.histogram[0] += end - start;
    return true;
  }

  bool count_if_last_bits(std::uint64_t start, std::uint64_t end) {
    if (end - start != kLastBitsBlock || tally_.map_cell_elements < kLastBitsBlock || listener_)
      return false;
    const std::optional<LastBits> block =
        measure_last_bits(judge_, actual_data_ + bytes_of(judge_.actual_type, start),
                          expected_data_ + bytes_of(judge_.expected_type, start));
    if (!block || (block->wrong != 0 && is_among_worst(block->most_ulps))) return false;
    tally_.histogram[0] += kLastBitsBlock - block->differing;
    tally_.histogram[1] += block->one_ulp;
    tally_.histogram[2] += block->differing - block->one_ulp;
    add_errors(block->most_ulps, block->most_absolute, block->most_relative, block->relative_sum);
    count_wrong(first_ + start, Symptom::Noise, block->wrong);
    tally_.noise_larger += block->wrong_and_larger;
    tally_.one_step += block->wrong_by_one;
    tally_.one_step_from_even += block->wrong_by_one_from_even;
    return true;
  }

  void count_element(std::uint64_t i) {
    const std::uint64_t actual_bits = load_bits(judge_.actual_type, actual_data_, i);
    const std::uint64_t expected_bits = load_bits(judge_.expected_type, expected_data_, i);
    const Difference difference = judge_(actual_bits, expected_bits);
    tally_.nan_mismatches += difference.kind == Difference::Kind::Nan;
    tally_.infinity_mismatches += difference.kind == Difference::Kind::Infinity;
    tally_.zero_sign_mismatches += difference.kind == Difference::Kind::ZeroSign;
    if (difference.kind == Difference::Kind::Finite) {
      ++tally_.histogram[std::bit_width(difference.ulps)];
      add_errors(difference.ulps, difference.absolute, difference.relative,
                 judge_.criterion.kind == Criterion::Kind::Vendor ? difference.relative : 0);
    }
    if (!difference.is_wrong) return;

    const std::uint64_t index = first_ + i;
    const Symptom symptom = symptom_of(actual_bits, difference);
    count_wrong(index, symptom, 1);
    count_step(difference);
    if (symptom == Symptom::Noise) {
      tally_.noise_larger += std::fabs(difference.actual) > std::fabs(difference.expected);
    } else {
      tally_.first_gross = std::min(tally_.first_gross, index);
      tally_.last_gross = index;
      if (tally_.least_gross_column != 0)
        tally_.least_gross_column = std::min(tally_.least_gross_column, index % columns_);
    }
    if (is_among_worst(difference.severity))
      keep_if_worst({index, actual_bits, expected_bits, difference});
    if (listener_) listener_(index, symptom);
  }

  void count_wrong(std::uint64_t index, Symptom symptom, std::uint64_t count) {
    tally_.wrong += count;
    tally_.symptoms[static_cast<int>(symptom)] += count;
    tally_.map[index >> std::countr_zero(tally_.map_cell_elements)] += count;
  }

  void count_step(const Difference& difference) {
    const bool whole_step =
        difference.absolute == 1 && std::trunc(difference.expected) == difference.expected;
    if (difference.ulps != 1 && !whole_step) return;
    ++tally_.one_step;
    tally_.one_step_from_even += difference.ulps == 1 ? difference.rounded_expected % 2 == 0
                                                      : std::fmod(difference.expected, 2) == 0;
  }

  void add_errors(std::uint64_t ulps, double absolute, double relative, double relative_sum) {
    tally_.most_ulps = std::max(tally_.most_ulps, ulps);
    tally_.most_absolute = std::max(tally_.most_absolute, absolute);
    tally_.most_relative = std::max(tally_.most_relative, relative);
    tally_.relative_sum += relative_sum;
  }

  Symptom symptom_of(std::uint64_t actual_bits, const Difference& difference) {
    const DType type = judge_.actual_type;
    if (difference.kind == Difference::Kind::ZeroSign) return Symptom::ZeroSign;
    if (is_saturated(type, actual_bits, difference)) return Symptom::Saturated;
    if (is_flushed(type, actual_bits, difference.rounded_expected) && difference.is_finite())
      return Symptom::Flushed;
    if (is_float(type) && difference.is_finite() && is_noise(difference)) return Symptom::Noise;
    if (is_blank(type, actual_bits)) return Symptom::Blank;
    return difference.is_finite() ? Symptom::Other : Symptom::NotFinite;
  }

  // A sum that nearly cancels is off by many of its own ulps, but by few of its terms'.
  bool is_noise(const Difference& difference) {
    if (difference.ulps <= kLastBitsUlps) return true;
    if (!typical_) typical_ = typical_magnitude();
    const double step =
        1 / static_cast<double>(std::uint64_t{1} << fraction_bits(judge_.actual_type));
    return difference.absolute <= noise_steps(judge_.actual_type) * step *
                                      std::max(std::fabs(difference.expected), *typical_);
  }

  // The median of a sample of this piece.
  double typical_magnitude() const {
    std::vector<double> sample;
    for (std::uint64_t i = 0; i < count_; i += count_ / 128 | 1) {
      const double value =
          value_of(judge_.expected_type, load_bits(judge_.expected_type, expected_data_, i));
      if (std::isfinite(value)) sample.push_back(std::fabs(value));
    }
    if (sample.empty()) return 0;
    std::ranges::sort(sample);
    return sample[(sample.size() - 1) / 2];
  }

  // For an element that comes after all those seen.
  bool is_among_worst(double severity) const {
    return tally_.worst.size() < worst_kept_ ||
           (worst_kept_ != 0 && severity > tally_.worst.back().difference.severity);
  }

  void keep_if_worst(const WrongElement& element) {
    tally_.worst.insert(std::ranges::upper_bound(tally_.worst, element, is_worse), element);
    if (tally_.worst.size() > worst_kept_) tally_.worst.pop_back();
  }

  const TensorReader& actual_;
  const TensorReader& expected_;
  const Judge& judge_;
  const std::size_t worst_kept_;
  const WrongListener& listener_;
  std::uint64_t columns_ = 1;
  Tally tally_;

  // The piece at hand.
  std::uint64_t first_ = 0;
  std::uint64_t count_ = 0;
  const std::uint8_t* actual_data_ = nullptr;
  const std::uint8_t* expected_data_ = nullptr;
  std::optional<double> typical_;
};

}  // namespace

Tally take_tally(const TensorReader& actual, const TensorReader& expected, const Judge& judge,
                 std::size_t worst_kept, const WrongListener& listener) {
  Counter counter(actual, expected, judge, worst_kept, listener);
  const tbb::blocked_range<std::uint64_t> pieces(
      0, divide_up(actual.spec().elements(), kPieceElements), kPiecesPerTask);
  if (listener || !pieces.is_divisible()) {
    counter(pieces);
  } else {
    tbb::parallel_deterministic_reduce(pieces, counter);
  }
  return std::move(counter.tally());
}

}  // namespace hostcore::tools
