#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>

#include "hostcore/detail/vector_shape.h"
#include "machine/buffer.h"
#include "machine/gm_range.h"
#include "machine/op_info.h"

namespace hostcore {

class Core;
using detail::Instruction;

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

enum class Use : std::uint8_t {
  Read,
  Write,      // some of the bytes
  Overwrite,  // every one of them
  Update,     // read, and then written
  Scratch     // the device leaves anything there
};

// The bytes from one tensor's start to the end of the last that a call touches. It has no default
// values, so that the unused places in a plan cost nothing.
struct Operand {
  const char* role;  // "dst", "src0"
  Use use;
  Memory memory;
  std::uint32_t lane_bits;
  std::uint64_t address;  // in a local memory, or the host's address in GM
  std::uint64_t bytes;
  std::uint32_t block_stride;  // of a vector operand, in blocks
  std::uint32_t repeat_stride;
  Buffer* buffer;               // null in GM
  const GmRange* range;         // only in GM
  std::uintptr_t declared_end;  // of the tensor, by its nominal size; 0 in GM if it has none
  std::uint8_t* data;           // set while the call does its work

  bool is_result() const { return use != Use::Read && use != Use::Scratch; }
  Local place() const { return {buffer, static_cast<std::uint32_t>(address - buffer->address)}; }
  bool meets(const Operand& other) const {
    return memory == other.memory && bytes != 0 && other.bytes != 0 &&
           address < other.address + other.bytes && other.address < address + bytes;
  }
  Extent part(std::uint64_t offset, std::uint64_t length, std::uint32_t bits = 8) const {
    return {memory, address + offset, length, bits, buffer, range};
  }
  Extent all(std::uint32_t bits = 8) const { return part(0, bytes, bits); }
};

// The path of a call that moves data, and how much it moves.
struct Traffic {
  Pipe pipe = Pipe::V;
  Memory from = Memory::UB;
  Memory to = Memory::UB;
  std::uint64_t bytes = 0;
  std::uint64_t bursts = 0;
  std::uint64_t gm_pitch = 0;    // burst start to burst start
  bool converts_layout = false;  // between ND and NZ
  bool whole_blocks = false;     // it can move nothing smaller, so kernels round its length up
  bool fills_blocks = false;     // it pads each burst's last block
};

// All that one call does, short of its arithmetic. ops/call.h builds it, and checks bounds and
// overlap against it. Observers understand data instructions through it alone, so a new operation
// needs no change to them.
struct AccessPlan : Traffic {
  static constexpr std::uint32_t kMostOperands = 34;  // TransDataTo5HD has 32

  AccessPlan(const OpInfo& row, DType of_type, Site at)
      : Traffic{row.pipe},
        info(row),
        name(row.name),
        site(at),
        type(of_type),
        source_type(of_type) {}
  explicit AccessPlan(const Instruction& control);

  Operand& add(const Operand& operand) { return operands_[operand_count_++] = operand; }
  std::span<Operand> operands() { return {operands_, operand_count_}; }
  std::span<const Operand> operands() const { return {operands_, operand_count_}; }
  // The first that is written, and the nth of those that are only read. Null if there is none.
  const Operand* result() const;
  const Operand* source(std::uint32_t nth) const;

  // The exact footprint. Valid once the call has done its work.
  void trace(Tracer& tracer) const;

  // The instruction's arguments, or null if they are not that unit's. They are all that there is
  // to know of a control instruction.
  template <class T>
  const T* as(const detail::Unit& unit) const {
    return arguments != nullptr && arguments->unit == &unit ? static_cast<const T*>(arguments)
                                                            : nullptr;
  }

  const OpInfo& info;
  const char* name;  // the row's, unless the kernel used another spelling
  Site site;
  DType type;
  DType source_type;
  bool atomic = false;
  bool is_count_form = false;    // of an element-wise call, which has to set the mask first
  bool has_zero_factor = false;  // it multiplies by a scalar 0
  bool is_dense = false;  // it touches every byte of its operands, and leaves none unspecified
  bool gives_constant = false;  // whatever its sources hold
  bool is_arithmetic = false;   // on each lane by itself, with the sources and perhaps `scalar`
  bool rounds_ties_away = false;
  std::uint8_t unit_flag = 0;  // of a call that writes or reads L0C
  std::uint8_t alignment = 0;  // that a scalar load or store counts on
  std::uint64_t scalar = 0;
  std::uint64_t repeats = 0;  // vector repeats, or fractal products of an Mmad
  std::uintptr_t gm_address = 0;
  const void* stored = nullptr;  // the bytes that a scalar store to GM is about to write
  const Instruction* arguments = nullptr;
  const std::function<void(Tracer&)>* flow = nullptr;  // null for a control instruction

 private:
  std::uint32_t operand_count_ = 0;
  Operand operands_[kMostOperands];
};

// Where issue() sends one kind of Instruction.
struct detail::Unit {
  using Entry = void (*)(Core& core, const Instruction& instruction);

  Entry run;
  // Taken instead on a vector core that nobody observes. It leaves to `run` all that is not plain.
  Entry shortcut = run;
  // Only for a control instruction, which touches no tensor and so makes no plan of its own: flags,
  // barriers, queue events and registers. Observers read its arguments.
  const char* (*name_of)(const Instruction& instruction) = nullptr;
};
using detail::Unit;

constexpr Unit control_unit(Unit::Entry run, const char* (*name_of)(const Instruction&)) {
  return {run, run, name_of};
}

}  // namespace hostcore
