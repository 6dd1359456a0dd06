#include "compare/patterns.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "compare/shift.h"
#include "hostcore/blocks.h"
#include "tensors/element.h"

namespace hostcore::tools {
namespace {

using Found = std::optional<Pattern>;

// Some elements always fit another pattern by chance.
bool is_most(std::uint64_t part, std::uint64_t whole) { return part != 0 && part * 5 >= whole * 4; }

// Noise falls everywhere, so where there are larger errors too, patterns are sought among those.
std::uint64_t suspects(const Tally& tally) {
  return tally.gross() != 0 ? tally.gross() : tally.wrong;
}

template <class Part>
std::uint64_t suspects_in(const Part& part, const Tally& tally) {
  return tally.gross() != 0 ? part.gross : part.wrong;
}

std::string share(std::uint64_t part, const Tally& tally) {
  return fmt::format("{} of {} wrong elements", part, tally.wrong);
}

Found tail_tiles(const Evidence& evidence) {
  if (evidence.trace == nullptr) return {};
  std::uint64_t in_tails = 0, tails = 0;
  const Tile* example = nullptr;
  for (const Tile& tile : evidence.trace->tiles) {
    const std::uint64_t count = suspects_in(tile, evidence.tally);
    if (!tile.is_tail || count == 0) continue;
    in_tails += count;
    if (tails++ == 0) example = &tile;
  }
  if (in_tails != suspects(evidence.tally)) return {};
  return Pattern{"only-tails",
                 fmt::format("{} lie in a core's last or shorter tile ({} of these), as written at "
                             "{}:{}. Check the tail's length and its copies.",
                             share(in_tails, evidence.tally), tails, example->file, example->line)};
}

Found tail_blocks(const Evidence& evidence) {
  const TensorSpec& spec = evidence.actual.spec();
  const Tally& tally = evidence.tally;
  if (tally.gross() == 0 || spec.shape.empty()) return {};
  const auto columns = static_cast<std::uint64_t>(spec.shape.back());
  for (const auto& [bytes, unit_name] :
       {std::pair(kBlockBytes, "block"), std::pair(kRepeatBytes, "repeat")}) {
    const std::uint64_t unit = bytes * 8 / bits_of(spec.type);
    const auto is_in_tail = [&](std::uint64_t least, std::uint64_t length) {
      return length > unit && least >= round_down(length, unit);
    };
    const bool ends_tensor = is_in_tail(tally.first_gross, tally.elements);
    if (!ends_tensor && !(tally.gross() > 1 && is_in_tail(tally.least_gross_column, columns)))
      continue;
    return Pattern{"only-tails",
                   fmt::format("{} lie after the last whole {}-byte {} of {}. Check how lengths "
                               "are rounded; DataCopy moves only whole blocks.",
                               share(tally.gross(), tally), bytes, unit_name,
                               ends_tensor ? "the tensor" : "their row")};
  }
  return {};
}

Found one_core(const Evidence& evidence) {
  if (evidence.trace == nullptr) return {};
  const std::vector<CoreSummary> cores = summarize_cores(*evidence.trace);
  const std::uint64_t count = suspects(evidence.tally);
  for (const CoreSummary& core : cores) {
    if (cores.size() < 2 || count < 2 || suspects_in(core, evidence.tally) != count) continue;
    return Pattern{"one-core",
                   fmt::format("{} come from {}, one of {}. Check that core's offset and length.",
                               share(count, evidence.tally), core.name, cores.size())};
  }
  return {};
}

Found shifted(const Evidence& evidence) {
  const std::optional<Shift> shift = find_shift(evidence.actual, evidence.expected, evidence.tally);
  if (!shift) return {};
  const auto distance = static_cast<std::uint64_t>(std::abs(shift->offset));
  return Pattern{"shifted",
                 fmt::format("Around element {}, actual[i] is expected[i {} {}]: the right values, "
                             "{} bytes out of place. Check the offsets of the copies.",
                             shift->around, shift->offset < 0 ? '-' : '+', distance,
                             bytes_of(evidence.expected.spec().type, distance))};
}

Found never_written(const Evidence& evidence) {
  const Tally& tally = evidence.tally;
  const Trace* trace = evidence.trace;
  if (trace != nullptr && !trace->is_incomplete && is_most(trace->gross_unwritten, tally.gross())) {
    return Pattern{
        "never-written",
        fmt::format(
            "{} are written by no store of the kernel. Check the loop counts and the last copy.",
            share(trace->wrong_unwritten, tally))};
  }
  if (!is_most(tally.with(Symptom::Blank), tally.gross())) return {};
  return Pattern{"never-written", fmt::format("{} hold zero or one repeated byte, as untouched "
                                              "memory does; they lie from element {} to {}.",
                                              share(tally.with(Symptom::Blank), tally),
                                              tally.first_gross, tally.last_gross)};
}

double value_at(const TensorReader& reader, std::uint64_t index) {
  std::vector<std::uint8_t> buffer;
  const DType type = reader.spec().type;
  return value_of(
      type, load_bits(type, reader.read(index - index % 2, index % 2 + 1, buffer), index % 2));
}

// Whether something that may be the unrounded result lies halfway between the two sides.
bool is_proven_tie(const Evidence& evidence, const WrongElement& element) {
  const Difference& difference = element.difference;
  const double rounded = value_of(evidence.judge.actual_type, difference.rounded_expected);
  if (!difference.is_finite() || rounded == difference.actual ||
      (difference.ulps != 1 && std::fabs(rounded - difference.actual) != 1)) {
    return false;
  }
  std::vector<double> unrounded = {difference.expected};
  if (evidence.reference != nullptr)
    unrounded.push_back(value_at(*evidence.reference, element.index));
  if (evidence.rerun != nullptr) {
    double sum = 0, product = 1;
    for (const Tensor& input : evidence.rerun->inputs) {
      if (input.data == nullptr || input.spec.elements() != evidence.tally.elements) continue;
      sum += value_at(input, element.index);
      product *= value_at(input, element.index);
      unrounded.insert(unrounded.end(), {sum, product});
    }
  }
  return std::ranges::count(unrounded, (difference.actual + rounded) / 2) != 0;
}

Found rounding_ties(const Evidence& evidence) {
  constexpr std::uint64_t kFewestForParity = 8;
  const Tally& tally = evidence.tally;
  const char* remedy =
      "Compare the rounding modes: CAST_RINT breaks ties to even, CAST_ROUND away from zero.";
  if (std::ranges::all_of(tally.worst, [&](const WrongElement& element) {
        return is_proven_tie(evidence, element);
      })) {
    return Pattern{"rounding-ties", fmt::format("At each of the {} worst elements, the exact "
                                                "result lies halfway between the two sides. {}",
                                                tally.worst.size(), remedy)};
  }
  const bool expected_is_even = tally.one_step_from_even == tally.one_step;
  if (tally.one_step < kFewestForParity || !is_most(tally.one_step, tally.wrong) ||
      !(expected_is_even || tally.one_step_from_even == 0))
    return {};
  return Pattern{
      "rounding-ties",
      fmt::format("{} are one step off, and the {} value is always the even one. {}",
                  share(tally.one_step, tally), expected_is_even ? "expected" : "actual", remedy)};
}

Found noise(const Evidence& evidence) {
  constexpr std::uint64_t kFewestForBias = 32;
  const Tally& tally = evidence.tally;
  const std::uint64_t count = tally.with(Symptom::Noise);
  if (count == 0 || count * 2 < tally.wrong) return {};
  const std::string rest =
      tally.gross() == 0 ? "" : fmt::format(" The other {} are larger.", tally.gross());
  if (count >= kFewestForBias && (tally.noise_larger == 0 || tally.noise_larger == count)) {
    return Pattern{"rounding-bias",
                   fmt::format("{} differ only in the last bits, and the actual value is always {} "
                               "zero, as when one side truncates.{}",
                               share(count, tally),
                               tally.noise_larger == 0 ? "nearer to" : "farther from", rest)};
  }
  return Pattern{
      "last-bit-noise",
      fmt::format("{} differ only in the last bits, as sums taken in another order do.{}",
                  share(count, tally), rest)};
}

void add_symptoms(const Tally& tally, std::vector<Pattern>& patterns) {
  constexpr struct {
    Symptom symptom;
    const char* id;
    const char* text;
  } kSymptoms[] = {
      {Symptom::Saturated, "saturation",
       "stop at the dtype's limit on one side, and overflow or wrap on the other. In saturation "
       "mode, infinity becomes the greatest value and NaN becomes 0."},
      {Symptom::Flushed, "flushed-subnormals", "are subnormal on one side and zero on the other."},
      {Symptom::ZeroSign, "zero-sign", "are -0 on one side and +0 on the other."},
      {Symptom::NotFinite, "not-finite",
       "are NaN or infinite on one side. The checker's numerics option finds where these arise."}};
  // One tensor often has several of these, so a quarter is enough.
  for (const auto& [symptom, id, text] : kSymptoms) {
    const std::uint64_t count = tally.with(symptom);
    if (count != 0 && count * 4 >= tally.gross())
      patterns.push_back({id, fmt::format("{} {}", share(count, tally), text)});
  }
}

}  // namespace

std::vector<Pattern> find_patterns(const Evidence& evidence) {
  std::vector<Pattern> patterns;
  if (evidence.tally.wrong == 0) return patterns;
  const auto add = [&](const Found& found) {
    if (found) patterns.push_back(*found);
    return found.has_value();
  };
  if (!add(tail_tiles(evidence))) add(tail_blocks(evidence));
  add(one_core(evidence));
  add(shifted(evidence));
  const Found ties = rounding_ties(evidence);
  if (!ties) add(never_written(evidence));
  add_symptoms(evidence.tally, patterns);
  if (!add(ties)) add(noise(evidence));
  return patterns;
}

}  // namespace hostcore::tools
