#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <vector>

// A formula as vector instructions that have no registers yet. Each gives at most one value, which
// is known by the instruction's index.
namespace hostcore::simd {

enum class Opcode : std::uint8_t {
  // These two are only a place in memory.
  Constant,
  Load,
  LoadTwice,  // half a vector
  // Of a term's scalar.
  Broadcast,
  BroadcastHalf,
  // They widen to floats.
  LoadHalves,
  LoadBFloats,

  // Their operands may change places.
  Add,
  Multiply,
  And,
  Or,
  Xor,
  AddInts,
  MaxInts,
  // As host_max and host_min.
  Max,
  Min,
  Subtract,
  Divide,
  SubtractInts,

  SquareRoot,
  ToFloats,
  ShiftLeft,
  ShiftRight,
  RoundToHalves,  // and widen again
  MultiplyAdd,
  Choose,  // compares the first two operands, and takes the third if that holds, else the fourth
  // Within each four lanes: the sums of the first operand's two pairs, then the second's.
  AddPairs,
  // Given AddPairs twice over of a block's first four vectors, and of its last four: Ending::Sum.
  AddQuads,

  // The rest give no value. This one goes to the careful form unless all lanes compare so.
  Require,
  Store,
  StoreHalves,
  StoreShorts,  // two vectors of integers that fit 16 bits
};

constexpr bool commutes(Opcode opcode) { return opcode >= Opcode::Add && opcode < Opcode::Max; }
constexpr bool is_binary(Opcode opcode) {
  return opcode >= Opcode::Add && opcode < Opcode::SquareRoot;
}
constexpr bool gives_value(Opcode opcode) { return opcode < Opcode::Require; }

enum class Comparison : std::uint8_t { Less, AtMost, Equal, Ordered };

// So many bytes into the frame, the constants, the terms' data, or what one of the listing's
// pointers points to.
struct Address {
  static constexpr int kFrame = -1;
  static constexpr int kConstants = -2;
  static constexpr int kData = -3;

  auto operator<=>(const Address&) const = default;

  int base = kFrame;
  std::uint32_t offset = 0;
};

using Value = int;
inline constexpr Value kNoValue = -1;

struct Operation {
  auto operator<=>(const Operation&) const = default;

  Opcode opcode;
  std::array<Value, 4> operands{kNoValue, kNoValue, kNoValue, kNoValue};
  Address address;
  std::uint32_t detail = 0;  // a shift's distance, a Comparison, or whether a store streams
};

inline bool is_place(const Operation& operation) { return operation.opcode <= Opcode::Load; }

// Where a pointer is first found, and the bytes that it moves on by with each block.
struct Pointer {
  Address slot;
  std::uint32_t step;
};

struct alignas(64) VectorBits {
  bool operator==(const VectorBits&) const = default;

  std::array<std::uint32_t, 16> lanes;
};

// A block is in sections of four or eight vectors. No value passes from one to another, but by way
// of the first of the frame's spare vectors.
// The quick form of a section counts on ordinary numbers, and its every Require comes before its
// stores.
struct Listing {
  struct Section {
    std::vector<Value> quick;
    std::vector<Value> careful;
  };

  std::vector<Operation> operations;
  std::vector<Value> prologue;  // what is the same for every block
  std::vector<Section> sections;
  std::vector<Pointer> pointers;
  std::vector<VectorBits> constants;
  std::uint32_t outlet_bytes = 0;  // of each block, if it is copied
  std::uint32_t width = 0;         // the vectors of a section
};

// Appends to a listing, and never the same operation twice.
class Recorder {
 public:
  explicit Recorder(Listing& listing) : listing_(listing) {}

  std::uint32_t width() const { return listing_.width; }

  // What follows goes there, unless it is the same for every block.
  void begin(std::vector<Value>& section);
  Value add(const Operation& operation);
  Value constant(const VectorBits& bits);
  Value constant(std::uint32_t bits);
  // Returns an Address's base.
  int pointer(Address slot, std::uint32_t step);

 private:
  Listing& listing_;
  std::vector<Value>* section_ = nullptr;
  std::map<Operation, Value> in_prologue_;
  std::map<Operation, Value> in_section_;
};

// The most results that the quick form of a section holds at once.
int pressure_of(const Listing& listing);

// Takes out of the prologue, the sections and the pointers what no store or Require depends on.
void drop_unused(Listing& listing);

}  // namespace hostcore::simd
