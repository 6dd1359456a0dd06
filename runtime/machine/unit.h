#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>

#include "hostcore/detail/vector_shape.h"
#include "machine/buffer.h"
#include "machine/gm_range.h"

namespace hostcore {

class Core;
using detail::Instruction;

// What an instruction costs, without looking at any data.
struct Summary {
  // A vector operand's place in UB, for bank conflicts.
  struct Operand {
    bool used = false;
    std::uint32_t address = 0;
    detail::Strides strides;
  };

  const char* name = "";  // as the kernel spells it: "Add", "DataCopyPad"
  Pipe pipe = Pipe::S;
  DType type = DType::Opaque;
  DType source_type = DType::Opaque;
  std::uint64_t repeats = 0;        // vector repeats, or fractal products of an Mmad
  std::array<Operand, 3> operands;  // the destination, then the sources

  // Only for instructions that move data.
  Memory from = Memory::UB;
  Memory to = Memory::UB;
  std::uint64_t bytes = 0;
  std::uint64_t bursts = 0;
  std::uintptr_t gm_address = 0;
  std::uint64_t gm_pitch = 0;    // burst start to burst start
  bool converts_layout = false;  // between ND and NZ
  bool atomic = false;
};

// Consecutive bytes that an instruction touched.
struct Extent {
  Memory memory;
  std::uint64_t address;  // in a local memory, or the host's address in GM
  std::uint64_t bytes;
  std::uint32_t lane_bits = 8;     // matters for Flow::Lanes
  const Buffer* buffer = nullptr;  // null in GM, and for a bare address
  const GmRange* range = nullptr;  // only in GM

  static Extent of(Local place, std::uint64_t offset, std::uint64_t bytes,
                   std::uint32_t lane_bits = 8) {
    return {place.buffer->memory, place.buffer->address + place.offset + offset, bytes, lane_bits,
            place.buffer};
  }
  static Extent of(const GmRange& range, const void* address, std::uint64_t bytes,
                   std::uint32_t lane_bits = 8) {
    return {Memory::GM, reinterpret_cast<std::uintptr_t>(address), bytes, lane_bits, nullptr,
            &range};
  }
};

// How the bytes written depend on the bytes read.
enum class Flow : std::uint8_t {
  Copy,        // byte for byte from the one source
  Lanes,       // lane i from lane i of each source; with no source, a constant
  Mix,         // every byte from all bytes of every source
  Accumulate,  // as Lanes, and atomically from the destination's old value too
  Unspecified  // the device leaves anything there
};

// Receives an instruction's exact footprint, piece by piece, in the order it was executed.
class Tracer {
 public:
  virtual void write(Flow flow, const Extent& dst, std::initializer_list<Extent> sources) = 0;
  // The values steer the instruction or the kernel: an index, a scalar read.
  virtual void use(const Extent& source) = 0;
  // The bytes are read, but no result depends on them.
  virtual void touch(const Extent& source) = 0;

 protected:
  ~Tracer() = default;
};

// One family of instructions. Observers understand data instructions through summarize and trace
// alone, so a new family needs no change to them.
struct detail::Unit {
  // Checks the operands, raising a fault before anything is changed, and does the work.
  void (*execute)(Core& core, const Instruction& instruction);
  // Valid before or after execute, or in place of it.
  Summary (*summarize)(const Core& core, const Instruction& instruction);
  // Valid straight after execute. Null for instructions that touch no memory.
  void (*trace)(Core& core, const Instruction& instruction, Tracer& tracer) = nullptr;
  // It changes tensors and nothing else that the kernel could see, so a timing run may skip it.
  bool only_moves_data = false;
};
using detail::Unit;

}  // namespace hostcore
