#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "simd/fused/formula.h"
#include "simd/fused/listing.h"

namespace hostcore::simd {

// An operand that is in a register, or else in memory.
struct Location {
  bool is_register() const { return index >= 0; }

  int index = -1;
  Address address;
};
using Locations = std::array<Location, 4>;

// Writes one processor's code for a Routine. The constants lie just before the code. It calls
// nothing and leaves the stack alone, which lets a trap find its caller.
class Encoder {
 public:
  // A branch, or the place that one goes to, by its offset in the code.
  using Label = std::size_t;

  virtual ~Encoder() = default;

  // They are numbered from 0.
  virtual int register_count() const = 0;
  // Whether it can take one operand from memory: a binary operation's second, or any of
  // MultiplyAdd's, which can then also leave its result in place of a factor.
  virtual bool reads_memory() const = 0;
  // A constant that the opcode wants as its third operand here.
  virtual std::optional<VectorBits> table_for(Opcode opcode) const = 0;

  virtual void begin(const Listing& listing) = 0;
  // `result` may be the register of the first two operands, or of MultiplyAdd's third.
  virtual void encode(const Operation& operation, int result, const Locations& operands) = 0;
  // Returns the branch that is taken if the Require fails.
  virtual Label require(Comparison comparison, int a, int b) = 0;
  virtual Label jump() = 0;
  virtual Label label() = 0;
  virtual void aim(Label branch, Label target) = 0;
  // Prefetches for the Prefetching at that offset in the frame, and moves it on.
  virtual void prefetch(std::uint32_t slot, std::uint32_t lines) = 0;
  virtual void prefetch(Address address) = 0;
  // Moves the pointers on and goes back for the next block, or returns.
  virtual void repeat(Label start) = 0;

  const std::vector<std::uint8_t>& code() const { return code_; }

 protected:
  // For a pointer that has no register, or else for what its register held.
  static std::uint32_t slot_for(std::size_t pointer) {
    return offsetof(Frame, pointers) + pointer * sizeof(void*);
  }

  std::vector<std::uint8_t> code_;
};

// For AVX2 or AVX-512.
std::unique_ptr<Encoder> x86_encoder(Isa isa);
std::unique_ptr<Encoder> arm_encoder();

}  // namespace hostcore::simd
