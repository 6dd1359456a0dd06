#pragma once

#include <map>
#include <vector>

#include "machine/buffer.h"
#include "observers/probes/point.h"

// What is known about a scalar besides its value. A Mark is one of:
//   0              nothing
//   kUnset + p     it depends on something unset, which Point p read
//   kInBuffer + b  it is an address in local Buffer b
//   kScrambled     it comes from a hash or a generator, which wrap on purpose
//   a number       that of a Wrap: it is not what arithmetic without limits would give
namespace hostcore::probes {

inline constexpr Mark kInBuffer = Mark{1} << 62;
inline constexpr Mark kScrambled = 1;

constexpr bool is_unset(Mark mark) { return mark >= kUnset; }
constexpr bool has_buffer(Mark mark) { return mark >> 62 == 1; }
inline const Point& point_of(Mark unset) { return *reinterpret_cast<const Point*>(unset - kUnset); }
// It is undefined for another reason: a constant was shifted by its whole width, or more.
inline bool is_overshift(Mark mark) {
  return is_unset(mark) && point_of(mark).action == Action::ShiftLeft;
}
inline Buffer* buffer_of(Mark mark) { return reinterpret_cast<Buffer*>(mark - kInBuffer); }

// An integer as the kernel has it: signed or not, as each operation takes it.
struct Integer {
  std::uint64_t word;
  int bits;

  std::uint64_t as_unsigned() const { return word << (64 - bits) >> (64 - bits); }
  std::int64_t as_signed() const {
    return static_cast<std::int64_t>(word << (64 - bits)) >> (64 - bits);
  }
  bool can_mean(std::int64_t value) const {
    return as_signed() == value || as_unsigned() == static_cast<std::uint64_t>(value);
  }
};

struct Wrap {
  const Point* origin = nullptr;
  std::int64_t wanted = 0;  // at the origin
  std::int64_t got = 0;
  std::int64_t exact = 0;  // of the value that carries the mark now
  // It has gone into a pointer or an object, wrong. `exact` is then of no use.
  bool is_settled = false;
  bool is_step = false;  // it went in as a gap or a stride
  Mark number = 0;
};

// One core's wraps, and the marks of the scalars in its memory.
//
// A wrap may yet be undone, as in a - b + c, so it carries the exact value until the kernel uses
// it.
class Marks {
 public:
  // The mark of an operation's result.
  Mark compute(const Point& point, std::uint64_t first, Mark first_mark, std::uint64_t second,
               Mark second_mark);

  // Null for any other mark, and for one so old that it has been forgotten.
  const Wrap* wrap_of(Mark mark) const {
    if (mark <= kScrambled || mark >= kInBuffer) return nullptr;
    const Wrap& wrap = wraps_[mark % kMostWraps];
    return wrap.number == mark ? &wrap : nullptr;
  }
  // The wrap, if it makes `value` wrong for a use with these flags.
  const Wrap* harm_in(Mark mark, Integer value, int flags) const;
  Mark settle(const Wrap& wrap, int flags);
  // The mark that a member with these flags gets when it is given the value.
  Mark for_member(Mark mark, Integer value, int flags);

  // Code without probes writes memory too, so a mark holds only while its bytes stay the same.
  struct Stored {
    Mark mark;
    std::uint64_t word;
    std::uint32_t bytes;
  };
  bool has_stored() const { return !stored_.empty(); }
  void store(std::uintptr_t address, const Stored& stored);
  void forget(std::uintptr_t address, std::uint64_t bytes);
  Mark load(std::uintptr_t address, std::uint64_t bytes) const;
  std::vector<std::pair<std::uintptr_t, Stored>> within(std::uintptr_t address,
                                                        std::uint64_t bytes) const;

 private:
  static constexpr std::size_t kMostWraps = 1 << 14;

  Mark add(Wrap wrap);
  Mark follow(const Wrap& wrap, std::int64_t exact, Integer result);
  Mark cut(const Point& point, Integer value, Mark mark);
  Mark arithmetic(const Point& point, Integer first, Mark first_mark, Integer second,
                  Mark second_mark);

  std::vector<Wrap> wraps_;  // the newest, by number
  Mark next_ = kScrambled + 1;
  std::map<std::uintptr_t, Stored> stored_;
};

}  // namespace hostcore::probes
