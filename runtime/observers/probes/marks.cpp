#include "observers/probes/marks.h"

#include <algorithm>
#include <cstring>

namespace hostcore::probes {
namespace {

// Anything larger is an address, or bits that are not a number of elements.
constexpr std::int64_t kLargestOffset = std::int64_t{1} << 44;

// Compiled code does not say whether an operand is signed. Unless the operation does, a value just
// under 2^32 is taken for a small negative one.
std::int64_t likely_value(Integer value, bool is_signed) {
  constexpr std::int64_t kLeastLikely = -(1 << 28);
  const bool is_negative =
      is_signed || value.bits == 64 || (value.bits == 32 && value.as_signed() >= kLeastLikely);
  return is_negative ? value.as_signed() : static_cast<std::int64_t>(value.as_unsigned());
}

bool is_hash_factor(Integer factor, bool is_constant) {
  return (factor.word & 1) != 0 &&
         std::abs(factor.as_signed() / 2) >= (is_constant ? 1 << 15 : 1 << 23);
}

// False if 64 bits do not hold it.
bool apply(Action action, std::int64_t first, std::int64_t second, std::int64_t& result) {
  switch (action) {
    case Action::Add:
      return !__builtin_add_overflow(first, second, &result);
    case Action::Subtract:
      return !__builtin_sub_overflow(first, second, &result);
    case Action::Multiply:
      return !__builtin_mul_overflow(first, second, &result);
    case Action::ShiftLeft:
      return second >= 0 && second < 63 &&
             !__builtin_mul_overflow(first, std::int64_t{1} << second, &result);
    default:
      if (second == 0 || (second == -1 && first == INT64_MIN)) return false;
      result = first / second;
      return true;
  }
}

Integer result_of(const Point& point, Integer first, Integer second) {
  std::uint64_t word = 0;
  if (point.action == Action::Add) word = first.word + second.word;
  if (point.action == Action::Subtract) word = first.word - second.word;
  if (point.action == Action::Multiply) word = first.word * second.word;
  if (point.action == Action::ShiftLeft) word = first.word << (second.word & 63);
  if (std::int64_t quotient = 0; point.action == Action::Divide && second.as_unsigned() != 0) {
    apply(Action::Divide, first.as_signed(), second.as_signed(), quotient);
    word = point.has(kSigned) ? static_cast<std::uint64_t>(quotient)
                              : first.as_unsigned() / second.as_unsigned();
  }
  return {word, first.bits};
}

bool still_holds(std::uintptr_t address, const Marks::Stored& stored) {
  return std::memcmp(reinterpret_cast<const void*>(address), &stored.word, stored.bytes) == 0;
}

}  // namespace

Mark Marks::add(Wrap wrap) {
  wrap.number = next_++;
  if (wraps_.size() < kMostWraps) wraps_.resize(std::min<std::size_t>(next_, kMostWraps));
  return (wraps_[wrap.number % kMostWraps] = wrap).number;
}

Mark Marks::follow(const Wrap& wrap, std::int64_t exact, Integer result) {
  if (exact >= 0 && result.as_signed() == exact) return 0;
  Wrap followed = wrap;
  followed.exact = exact;
  return add(followed);
}

Mark Marks::cut(const Point& point, Integer value, Mark mark) {
  if (mark == kScrambled) return mark;
  if (has_buffer(mark) || point.has(kData)) return 0;
  const Integer result{value.word, point.result_bits()};
  if (const Wrap* earlier = wrap_of(mark))
    return earlier->is_settled ? mark : follow(*earlier, earlier->exact, result);
  const std::int64_t exact = value.as_signed();
  if (exact > kLargestOffset || exact < -kLargestOffset) return kScrambled;
  // A value that fits either way is safe. One that fits only one way may yet be read the other.
  const bool fits_a_byte = result.bits == 8 && exact >= 0 && result.can_mean(exact);
  if (fits_a_byte || (result.as_signed() == exact && (exact >= 0 || result.bits == 32))) return 0;
  const bool looks_signed = result.can_mean(exact) && exact >= 0;
  return add({&point, exact,
              looks_signed ? result.as_signed() : static_cast<std::int64_t>(result.as_unsigned()),
              exact});
}

Mark Marks::arithmetic(const Point& point, Integer first, Mark first_mark, Integer second,
                       Mark second_mark) {
  const Wrap* first_wrap = wrap_of(first_mark);
  const Wrap* second_wrap = wrap_of(second_mark);
  if (first_wrap != nullptr && first_wrap->is_settled) return first_mark;
  if (second_wrap != nullptr && second_wrap->is_settled) return second_mark;
  const bool is_signed = point.has(kSigned);
  const Wrap* earlier = first_wrap != nullptr ? first_wrap : second_wrap;

  if (earlier == nullptr && point.action == Action::Divide) return 0;

  // Only ++ and -- work on narrow integers, and -- adds a -1 that looks like a large number.
  if (first.bits < 32 && second.as_signed() < 0) return 0;

  std::int64_t exact = 0;
  const bool fits = apply(
      point.action, first_wrap != nullptr ? first_wrap->exact : likely_value(first, is_signed),
      second_wrap != nullptr ? second_wrap->exact : likely_value(second, is_signed), exact);
  if (!fits) return kScrambled;
  if (earlier == nullptr && (first.bits == 64 || (exact >= 0 && exact >> (first.bits - 1) == 0)))
    return 0;

  const Integer result = result_of(point, first, second);
  if (point.action == Action::Multiply && !result.can_mean(exact)) {
    const bool wraps_again = first_wrap != nullptr && !first.can_mean(first_wrap->exact) &&
                             std::abs(exact / 2) > kLargestOffset;
    if (wraps_again || is_hash_factor(first, point.has(kData)) ||
        is_hash_factor(second, point.has(kData)))
      return kScrambled;
  }
  const auto as_unsigned = static_cast<std::int64_t>(result.as_unsigned());
  const std::int64_t got = is_signed ? result.as_signed() : as_unsigned;
  if (got == exact) return 0;
  if (earlier != nullptr) return follow(*earlier, exact, result);
  // An unsigned operation on a negative number that was converted for it is no wrap.
  if (exact < 0 && result.can_mean(exact) && point.action != Action::Subtract) return 0;
  return add({&point, exact, got, exact});
}

Mark Marks::compute(const Point& point, std::uint64_t first, Mark first_mark, std::uint64_t second,
                    Mark second_mark) {
  const Integer left{first, point.bits};
  const Integer right{second, point.bits};
  if (is_unset(first_mark | second_mark)) {
    const bool gives_zero = (point.action == Action::And || point.action == Action::Multiply) &&
                            ((first_mark == 0 && first == 0) || (second_mark == 0 && second == 0));
    return gives_zero ? 0 : is_unset(first_mark) ? first_mark : second_mark;
  }
  // As a mask is built. A rotation by 0 shifts as far, but not a constant.
  if (point.action == Action::ShiftLeft && point.has(kData) && right.as_unsigned() >= point.bits)
    return kUnset + reinterpret_cast<Mark>(&point);
  const bool is_scrambled = first_mark == kScrambled || second_mark == kScrambled;
  switch (point.action) {
    case Action::Cut:
      return cut(point, left, first_mark);
    case Action::ExtendSign: {
      // So the counter was signed, and has only gone from -1 to 0.
      const Wrap* wrap = wrap_of(first_mark);
      return wrap != nullptr && wrap->origin->action == Action::Add && wrap->origin->bits < 32
                 ? 0
                 : first_mark;
    }
    case Action::Offset: {
      const Wrap* wrap = harm_in(second_mark, right, 0);
      return wrap != nullptr ? settle(*wrap, 0) : first_mark;
    }
    case Action::Xor: {
      // Flipping between two buffers is no hash, nor is ~x.
      constexpr std::uint64_t kLargestIndex = 1 << 16;
      const bool mixes = Integer{first ^ second, point.bits}.as_unsigned() > kLargestIndex &&
                         right.as_signed() != -1;
      return mixes ? kScrambled : 0;
    }
    case Action::ShiftRight:
      return is_scrambled ? kScrambled : 0;
    case Action::Add:
    case Action::Subtract:
      if (has_buffer(first_mark) != has_buffer(second_mark))
        return has_buffer(first_mark) ? first_mark : point.action == Action::Add ? second_mark : 0;
      [[fallthrough]];
    case Action::Multiply:
    case Action::ShiftLeft:
    case Action::Divide:
      return is_scrambled ? kScrambled : arithmetic(point, left, first_mark, right, second_mark);
    default:
      // Among them % and &, which keep just the part that a wrap leaves alone.
      return 0;
  }
}

const Wrap* Marks::harm_in(Mark mark, Integer value, int flags) const {
  const Wrap* wrap = wrap_of(mark);
  if (wrap == nullptr || (flags & kData) != 0) return nullptr;
  if (wrap->is_settled) return wrap;
  // One byte of a key, say, as an index into a table.
  const bool is_byte = wrap->origin->result_bits() == 8;
  if (is_byte && (flags & (kAmount | kStep)) == 0) return nullptr;
  const bool is_wrongly_negative = wrap->exact < 0 && (flags & (kAmount | kUnsigned)) != 0;
  return is_wrongly_negative || !value.can_mean(wrap->exact) ? wrap : nullptr;
}

Mark Marks::settle(const Wrap& wrap, int flags) {
  Wrap settled = wrap;
  settled.is_step = (flags & kStep) != 0 || (wrap.is_settled && wrap.is_step);
  settled.is_settled = true;
  return add(settled);
}

Mark Marks::for_member(Mark mark, Integer value, int flags) {
  if (flags == 0) return mark;
  if ((flags & kData) != 0) return 0;
  const Wrap* wrap = harm_in(mark, value, value.bits < 32 ? flags | kUnsigned : flags);
  return wrap != nullptr ? settle(*wrap, flags) : is_unset(mark) ? mark : 0;
}

void Marks::forget(std::uintptr_t address, std::uint64_t bytes) {
  stored_.erase(stored_.lower_bound(address), stored_.lower_bound(address + bytes));
}

void Marks::store(std::uintptr_t address, const Stored& stored) {
  forget(address, stored.bytes);
  if (stored.mark != 0) stored_[address] = stored;
}

Mark Marks::load(std::uintptr_t address, std::uint64_t bytes) const {
  const auto found = stored_.find(address);
  if (found == stored_.end() || !still_holds(address, found->second)) return 0;
  const Stored& stored = found->second;
  // A small struct is passed as a whole word.
  const Wrap* wrap = wrap_of(stored.mark);
  return stored.bytes == bytes || (wrap != nullptr && wrap->is_settled && bytes > stored.bytes)
             ? stored.mark
             : 0;
}

std::vector<std::pair<std::uintptr_t, Marks::Stored>> Marks::within(std::uintptr_t address,
                                                                    std::uint64_t bytes) const {
  std::vector<std::pair<std::uintptr_t, Stored>> found;
  for (auto entry = stored_.lower_bound(address);
       entry != stored_.end() && entry->first + entry->second.bytes <= address + bytes; ++entry) {
    if (still_holds(entry->first, entry->second)) found.emplace_back(*entry);
  }
  return found;
}

}  // namespace hostcore::probes
