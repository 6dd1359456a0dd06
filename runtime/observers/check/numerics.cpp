#include "observers/check/numerics.h"

#include <cmath>
#include <cstring>

#include "hostcore/blocks.h"

namespace hostcore::check {
namespace {

template <class T>
T load(const std::uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// Whether any element is a NaN or an infinity: adding one to a full exponent carries into the sign.
bool has_special(DType type, const std::uint8_t* bytes, std::uint64_t count) {
  if (!is_float(type) || type == DType::Float64) return false;
  const std::uint64_t exponents = type == DType::Float16   ? 0x7C007C007C007C00
                                  : type == DType::Float32 ? 0x7F8000007F800000
                                                           : 0x7F807F807F807F80;
  const std::uint64_t ones = exponents & ~(exponents << 1);
  using Words2 = std::uint64_t __attribute__((vector_size(16)));
  Words2 carries[2] = {};
  std::uint64_t at = 0;
  for (; at + sizeof carries <= count; at += sizeof carries) {
    carries[0] |= (load<Words2>(bytes + at) & exponents) + ones;
    carries[1] |= (load<Words2>(bytes + at + sizeof(Words2)) & exponents) + ones;
  }
  std::uint64_t carry = carries[0][0] | carries[0][1] | carries[1][0] | carries[1][1];
  for (; at < count; at += sizeof carry) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes + at, std::min<std::uint64_t>(sizeof word, count - at));
    carry |= (word & exponents) + ones;
  }
  return (carry & (exponents << 1) & ~exponents) != 0;
}

const std::uint8_t* bytes_of(const Piece& piece) {
  // An overrun can start before its buffer.
  return piece.buffer->storage + static_cast<std::int32_t>(piece.begin - piece.buffer->address);
}

// The offset in the piece of its first defined element that passes the test.
template <class Test>
std::optional<std::uint64_t> find_defined(const Piece& piece, std::uint64_t size,
                                          const Definedness& definedness, Test test) {
  for (std::uint64_t at = 0; piece.begin + at + size <= piece.end; at += size) {
    if (test(bytes_of(piece) + at) &&
        !definedness.is_undefined(piece.begin + at, piece.begin + at + size)) {
      return at;
    }
  }
  return std::nullopt;
}

bool scalar_is_special(const AccessPlan& plan) {
  return has_special(plan.source_type, reinterpret_cast<const std::uint8_t*>(&plan.scalar),
                     hostcore::bytes_of(plan.source_type));
}

}  // namespace

void Numerics::before(const AccessPlan& plan) {
  source_was_special_ = false;
  if (has_noted_special_ || !is_float(plan.type)) return;
  const std::uint64_t dst = plan.result()->address;
  for (const Operand& source : plan.operands()) {
    if (source.address != dst || (source.use != Use::Read && source.use != Use::Update)) continue;
    const Buffer& buffer = *source.buffer;
    const std::uint32_t offset = source.place().offset;
    source_was_special_ |=
        offset < buffer.settled &&
        has_special(source.use == Use::Read ? plan.source_type : plan.type, buffer.storage + offset,
                    std::min<std::uint64_t>(source.bytes, buffer.settled - offset));
  }
}

void Numerics::after(const Step& step, const Footprint& footprint, const Definedness& definedness) {
  const AccessPlan& plan = step.plan;
  if (plan.source_type != plan.type) check_cast(step, footprint, definedness);
  if (has_noted_special_ || source_was_special_ || footprint.reads.empty()) return;
  const DType type = plan.type;
  const std::uint64_t size = hostcore::bytes_of(type);
  const std::uint64_t dst_key = key_of(Memory::UB, plan.result()->address);
  for (const Piece& piece : footprint.writes) {
    if (!has_special(type, bytes_of(piece), piece.end - piece.begin)) continue;
    // A special source is passed on, not made: minus infinity as a mask, say.
    const bool inherited = std::ranges::any_of(footprint.reads, [&](const Piece& source) {
      const bool overwritten = std::ranges::any_of(footprint.writes, [&](const Piece& written) {
        return written.begin < source.end && source.begin < written.end;
      });
      return !overwritten &&
             has_special(plan.source_type, bytes_of(source), source.end - source.begin);
    });
    if (inherited || scalar_is_special(plan)) return;
    const auto at = find_defined(piece, size, definedness, [&](const std::uint8_t* element) {
      return has_special(type, element, size);
    });
    if (!at) continue;
    has_noted_special_ = true;
    return step.report(FaultId::Numerics, Severity::Note, 0, "special", [&] {
      Words words{
          message("{} makes a NaN or an infinity from finite numbers", step.plan.name),
          message("the first is element {} of its dst", (piece.begin + *at - dst_key) / size)};
      if (type == DType::Float16) words.emplace_back("half overflows above 65504");
      return words;
    });
  }
}

void Numerics::check_cast(const Step& step, const Footprint& footprint,
                          const Definedness& definedness) {
  const AccessPlan& plan = step.plan;
  const DType from = plan.source_type;
  const bool loses_bits = from == DType::Int32 && plan.type == DType::Float32;
  const bool rounds_away = plan.rounds_ties_away && from == DType::Float32 && !is_float(plan.type);
  const bool in_place =
      plan.source(0) != nullptr && plan.source(0)->address == plan.result()->address;
  if ((!loses_bits && !rounds_away) || in_place ||
      std::ranges::count(noted_casts_, step.call) != 0) {
    return;
  }
  const auto surprises = [&](const std::uint8_t* element) {
    if (loses_bits) {
      const auto value = load<std::int32_t>(element);
      return static_cast<std::int64_t>(static_cast<float>(value)) != value;
    }
    // A tie that rounding to even would settle the other way: 0.5, 2.5, and so on.
    const float size = std::fabs(load<float>(element));
    return size < 0x1p23F &&
           size - static_cast<float>(static_cast<std::int32_t>(size) & ~1) == 0.5F;
  };
  for (const Piece& piece : footprint.reads) {
    const auto at = find_defined(piece, sizeof(float), definedness, surprises);
    if (!at) continue;
    noted_casts_.push_back(step.call);
    const std::uint8_t* element = bytes_of(piece) + *at;
    return step.report(FaultId::Numerics, Severity::Note, 0, "cast", [&] {
      return loses_bits
                 ? Words{message("Cast rounds {} on its way to float", load<std::int32_t>(element)),
                         "float holds every integer only up to 2^24"}
                 : Words{
                       message("CAST_ROUND rounds the tie {} away from zero", load<float>(element)),
                       "NumPy and PyTorch round ties to even, as CAST_RINT does"};
    });
  }
}

}  // namespace hostcore::check
