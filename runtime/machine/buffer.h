#pragma once

#include <cstdint>
#include <string>

#include "hostcore/detail/scalar.h"
#include "machine/memory.h"

namespace hostcore {
namespace detail {

struct Queue;

// One allocation in a local memory. Its bytes are, in order:
//   [0, view_bytes)             in GM at read_base: a view, which stands for a copy
//   [view_bytes, older_bytes)   in GM at older_base: what shows of a longer view before it
//   [older_bytes, settled)      in the arena at storage
//   [settled, bytes)            zero, and cleared in the arena when first needed
// So what a kernel finds in a fresh buffer never depends on which core had the arena before.
// LocalMemory keeps all this true; units go through it.
struct Buffer : BufferWindow {
  enum class State : std::uint8_t { Free, Held, Queued, Plain /* not a queue's */ };

  // Dense UB instructions test only these, and take the general route when the test fails.
  std::uint64_t readable = 0;          // bytes that can be read at read_base
  std::uint64_t writable = 0;          // bytes that can be overwritten at storage with no more ado
  std::uint64_t plainly_writable = 0;  // `writable`, but 0 if it may alias another

  std::uint32_t view_bytes = 0;
  std::uint32_t older_bytes = 0;  // at least view_bytes
  const std::uint8_t* older_base = nullptr;
  std::uint32_t settled = 0;
  std::uint32_t address = 0;         // in its memory
  std::uint32_t bytes = 0;           // that lie in its memory
  std::uint32_t declared_bytes = 0;  // by InitBuffer; more, if the memory ends first
  Memory memory = Memory::UB;
  Position position = Position::MAX;
  State state = State::Plain;
  bool may_alias = false;
  std::int32_t user_tag = 0;
  Buffer* next = nullptr;  // in its queue's ring
  Queue* queue = nullptr;
  Site site = Site::nowhere();  // of the InitBuffer
};

struct Queue {
  static constexpr std::uint32_t kMostBuffers = 64;

  Buffer* next = nullptr;  // where AllocTensor starts looking
  std::uint32_t head = 0;  // both count up for ever
  std::uint32_t tail = 0;
  std::uint32_t depth = 0;
  bool observed = false;
  Pipe producer =
      Pipe::S;  // EnQue to DeQue orders producer before consumer; Free to Alloc, the reverse
  Pipe consumer = Pipe::S;
  Position position = Position::MAX;
  std::uint32_t buffers = 0;
  Site site = Site::nowhere();
  Site refused = Site::nowhere();  // of an EnQue that found it full
  Buffer* queued[kMostBuffers];
};

// A range of one memory that InitBuffer deals out from the bottom.
struct Pool {
  Memory memory = Memory::UB;
  std::uint32_t begin = 0;
  std::uint32_t top = 0;
  std::uint32_t end = 0;
  std::uint32_t buffers = 0;
  std::uint32_t most_buffers = 0;
};

}  // namespace detail

using detail::Buffer;
using detail::Local;
using detail::Pool;
using detail::Queue;

// "the VECIN buffer from add.cpp:21".
std::string describe(const Buffer& buffer);

inline std::uint32_t address_of(Local place) { return place.buffer->address + place.offset; }

// Offsets wrap, so one with its top bit set is before the buffer.
inline std::uint8_t* storage_at(Local place) {
  return place.buffer->storage + static_cast<std::int32_t>(place.offset);
}

// Whether all of the `bytes` from `place` are in its own buffer.
inline bool is_in_buffer(Local place, std::uint64_t bytes) {
  return bytes <= place.buffer->bytes && place.offset <= place.buffer->bytes - bytes;
}

}  // namespace hostcore
