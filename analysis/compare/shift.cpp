#include "compare/shift.h"

#include <algorithm>
#include <span>

#include "tensors/element.h"

namespace hostcore::tools {
namespace {

// A run this long and this varied does not recur by chance.
constexpr std::uint64_t kRun = 8;
constexpr std::size_t kFewestDistinct = 5;
constexpr std::uint64_t kReach = 1 << 18;
constexpr std::size_t kMostProbes = 8;

// Elements [first, end) as bits of `type`.
std::vector<std::uint64_t> read_as(DType type, const TensorReader& reader, std::uint64_t first,
                                   std::uint64_t end) {
  const DType own = reader.spec().type;
  const std::uint64_t even = first - first % 2;
  std::vector<std::uint8_t> buffer;
  const std::uint8_t* data = reader.read(even, end - even, buffer);
  std::vector<std::uint64_t> elements(end - first);
  for (std::uint64_t i = first; i < end; ++i) {
    const std::uint64_t bits = load_bits(own, data, i - even);
    elements[i - first] = own == type ? bits : bits_nearest(type, value_of(own, bits));
  }
  return elements;
}

bool is_varied(std::span<const std::uint64_t> run, std::uint64_t slack) {
  std::vector<std::uint64_t> sorted(run.begin(), run.end());
  std::ranges::sort(sorted);
  std::size_t distinct = 1;
  for (std::size_t i = 1; i < sorted.size(); ++i) distinct += sorted[i] - sorted[i - 1] > 2 * slack;
  return distinct >= kFewestDistinct;
}

// The nearest offset at which a run that starts or ends at this element is found.
std::optional<std::int64_t> probe(const TensorReader& actual, const TensorReader& expected,
                                  std::uint64_t element) {
  const DType type = actual.spec().type;
  const std::uint64_t count = actual.spec().elements();
  const std::uint64_t first = element - std::min(element, kReach);
  const std::vector<std::uint64_t> nearby =
      read_as(type, expected, first, std::min(count, element + kReach));
  // Misplaced floats may differ in the last bit as well.
  const std::uint64_t slack = is_float(type) ? 1 : 0;
  for (const std::uint64_t start :
       {std::min(element, count - kRun), element - std::min(element, kRun - 1)}) {
    const std::vector<std::uint64_t> run = read_as(type, actual, start, start + kRun);
    const auto is_at = [&](std::uint64_t place) {
      return place <= nearby.size() - kRun &&
             std::equal(
                 run.begin(), run.end(), nearby.data() + place,
                 [&](std::uint64_t a, std::uint64_t b) { return a - b + slack <= 2 * slack; });
    };
    const std::uint64_t own = start - first;
    if (!is_varied(run, slack) || is_at(own)) continue;
    for (std::uint64_t distance = 1; distance < nearby.size(); ++distance) {
      if (is_at(own + distance)) return static_cast<std::int64_t>(distance);
      if (is_at(own - distance)) return -static_cast<std::int64_t>(distance);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Shift> find_shift(const TensorReader& actual, const TensorReader& expected,
                                const Tally& tally) {
  if (tally.gross() < kRun / 2 || tally.elements <= kRun) return std::nullopt;
  // The worst elements may all be in the gap that a shift leaves, so others are spread evenly.
  std::vector<std::uint64_t> places;
  const std::size_t of_each = kMostProbes / 2;
  for (std::size_t i = 0; i < of_each; ++i) {
    places.push_back(tally.first_gross +
                     (tally.last_gross - tally.first_gross) * (i + 1) / (of_each + 1));
    places.push_back(tally.worst[i * tally.worst.size() / of_each].index);
  }
  std::vector<Shift> shifts;
  for (const std::uint64_t place : places) {
    if (const auto offset = probe(actual, expected, place)) shifts.push_back({place, *offset});
  }
  if (shifts.size() < kMostProbes / 4) return std::nullopt;
  return *std::ranges::max_element(shifts, {}, [&](const Shift& shift) {
    return std::ranges::count(shifts, shift.offset, &Shift::offset);
  });
}

}  // namespace hostcore::tools
