#pragma once

#include "hostcore/detail/instruction.h"

// TPipe, TQue, TBuf and TBufPool are handles; their state is in the core. These calls come several
// to a tile, so each has an entry of its own, which issues its Instruction only if it is observed.
namespace hostcore::detail {

struct Queue;  // machine/buffer.h
struct Pool;   // machine/buffer.h

struct QueueShape {
  Position source;       // TQueBind's src
  Position destination;  // TQueBind's dst
  std::uint32_t depth;
};

// A pool is the memory that InitBuffer deals out. Null stands for the TPipe, which has all of it.
HOSTCORE_API void open_pipe(void* pipe, Site site);
HOSTCORE_API void close_pipe(const void* pipe, Site site) noexcept;
HOSTCORE_API void* current_pipe();
HOSTCORE_API void reset_pool(Pool* pool, Site site);
HOSTCORE_API Pool* init_pool(Pool* parent, Position position, std::uint64_t bytes,
                             std::uint32_t most_buffers, const Pool* shared, Site site);
// `previous` is what the handle held, so that re-initialising in a loop takes no more memory.
HOSTCORE_API Queue* init_queue(Pool* pool, Queue* previous, QueueShape shape, std::uint32_t buffers,
                               std::uint64_t bytes, Site site);
HOSTCORE_API Local init_buffer(Pool* pool, Position position, std::uint64_t bytes, Site site);
// All that InitBuffer left at the position; `bytes` is 0 when nothing is.
HOSTCORE_API Local pop_stack(Position position, Site site);
// For kernels that place tensors themselves.
HOSTCORE_API Local place_tensor(Position position, std::uint64_t address, std::uint64_t bytes,
                                Site site);
// The tensor at a host address that GetPhyAddr returned, or at a UB offset.
HOSTCORE_API Local tensor_at(const void* address, Site site);

// What a queue refers to before InitBuffer. Any call on it is a fault.
HOSTCORE_API extern Queue no_queue;

HOSTCORE_API Local alloc_tensor(Queue* queue, Site site);
HOSTCORE_API bool enqueue(Queue* queue, Buffer* buffer, Site site);
HOSTCORE_API Local dequeue(Queue* queue, Site site);
HOSTCORE_API void free_tensor(Queue* queue, Buffer* buffer, Site site);
// EnQue<from, to> and DeQue<from, to>, whose event follows those positions and not the queue's.
HOSTCORE_API bool enqueue_between(Queue* queue, Buffer* buffer, Position from, Position to,
                                  Site site);
HOSTCORE_API Local dequeue_between(Queue* queue, Position from, Position to, Site site);
// Before a DeQue through a handle that has never queued anything.
HOSTCORE_API void note_dequeue_from_copy(const Queue* queue, Site site);
HOSTCORE_API void free_all_events(Queue* queue, Site site);

struct QueueStatus {
  std::uint32_t queued;
  std::uint32_t vacant;
  std::uint32_t idle_buffers;
};
HOSTCORE_API QueueStatus status_of(const Queue* queue);

HOSTCORE_API Local whole_of(Buffer* buffer);
HOSTCORE_API Position position_of(const Buffer* buffer);
HOSTCORE_API std::int32_t& user_tag(Buffer* buffer, Site site);

}  // namespace hostcore::detail
