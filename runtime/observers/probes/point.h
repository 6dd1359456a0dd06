#pragma once

#include <cstdint>

// What the probed variant of a kernel and the library agree on. toolchain/probes writes the code
// and the tables; hooks.cpp is what that code calls. A change here needs a new kImageVersion.
namespace hostcore::probes {

enum class Action : std::uint8_t {
  None,
  // Integer arithmetic.
  Add,
  Subtract,
  Multiply,
  ShiftLeft,
  ShiftRight,
  Divide,
  Remainder,
  And,
  Xor,
  Cut,         // to `bytes`, from `bits`
  ExtendSign,  // of 8 or 16 bits
  Offset,      // a pointer and an index; into an array of `bytes` elements, which kData only reads
  Below,       // the comparison that keeps a loop going: first < second
  NotAbove,    // first <= second
  // Any other operation, which passes on only that an operand is unset.
  Other,
  OtherDivision,
  Float,  // a store of one
  // What an API call does with an argument.
  Use,
  Repeats,  // uses it as the number of them
  Carry,    // puts it in a tensor or a parameter struct, or computes with it
  // After a call.
  PointsIntoTensor,
  // Before a call of code that has no probes.
  Unseen,
};

enum Flag : std::uint8_t {
  kSigned = 1,
  kUnsigned = 2,
  kData = 4,          // an argument that is an element's value, not a place or an amount
  kAmount = 8,        // a count or a length
  kStep = 16,         // a gap or a stride
  kBursts = 32,       // a struct that begins with a 16-bit count of bursts
  kIntoField = 64,    // a cut made just to fit an API's parameter
  kMayBeUnset = 128,  // a load that is not of a bit field
};

// One place in a function. A function's table is its points, the first of which stands for the
// function itself, and then their texts.
struct Point {
  std::int32_t file_offset = 0;  // from this point, so that the table needs no relocation
  std::int32_t name_offset = 0;
  std::uint32_t line = 0;
  std::uint32_t bytes = 0;  // an access's alignment, or the size of what an argument refers to
  Action action = Action::None;
  std::uint8_t bits = 0;  // of an integer operand
  std::uint8_t flags = 0;
  std::uint8_t unused = 0;

  const char* file() const { return reinterpret_cast<const char*>(this) + file_offset; }
  // Of the function, variable, member or parameter. It may be empty.
  const char* name() const { return reinterpret_cast<const char*>(this) + name_offset; }
  int result_bits() const { return action == Action::Cut ? static_cast<int>(bytes) * 8 : bits; }
  bool has(int flag) const { return (flags & flag) != 0; }
};

// Travels beside each scalar, and is 0 for an ordinary one. marks.h has the other meanings.
using Mark = std::uint64_t;
// With the address of the Point where an unset value was read, or where a shift left it undefined.
inline constexpr Mark kUnset = Mark{1} << 63;

struct CallPath;

// On the stack of each of the kernel's own functions. Library code borrows its caller's.
struct Frame {
  static constexpr int kMostArguments = 12;
  // For hooks in library code: the call that is under way.
  static constexpr std::int32_t kAtCall = -1;

  CallPath* path;
  const Point* points;  // null where no probed function is the caller
  std::int64_t call;    // among the points
  bool repeats_once;    // that call does, so its strides do not matter
  Mark result;
  Mark arguments[kMostArguments];
};

}  // namespace hostcore::probes
