#include "base/raise.h"
#include "hostcore/detail/buffers.h"
#include "ops/scalar/buffer_event.h"

// The calls that pass a queue's buffers around. Each has a short way for the usual case on an
// unobserved core, and a general one.
namespace hostcore {

Queue detail::no_queue{.next = &no_buffer, .observed = true};

namespace {

using State = Buffer::State;
using Op = BufferEvent::Op;

[[noreturn, gnu::cold]] void refuse(const char* api, const char* what, const char* advice,
                                    Site site) {
  raise(FaultId::BufferProtocol, site, message("{} {}", api, what), {advice});
}

void require_initialised(const Queue& queue, const char* api, Site site) {
  if (&queue == &detail::no_queue)
    refuse(api, "on a queue that has no buffers", "call InitBuffer for it first", site);
}

void require_tensor(const Buffer& buffer, const char* api, Site site) {
  if (&buffer == &detail::no_buffer)
    refuse(api, "of a tensor with no memory", "get it from AllocTensor or DeQue", site);
}

std::string describe(const Queue& queue) {
  return message("the {} queue from {}", name_of(queue.position), to_string(queue.site));
}

inline void announce(Op op, Queue& queue, Buffer* buffer, Pipe from, Pipe to, Site site) {
  if (queue.observed)
    BufferEvent{{&buffer_event_unit, site}, op, &queue, buffer, from, to}.announce(
        Core::current(site));
}

Local take(Queue& queue, Buffer& buffer) {
  buffer.state = State::Held;
  queue.next = buffer.next;
  return {&buffer, 0, buffer.declared_bytes};
}

void push(Queue& queue, Buffer& buffer) {
  buffer.state = State::Queued;
  queue.queued[queue.tail++ % Queue::kMostBuffers] = &buffer;
}

Local pop(Queue& queue) {
  Buffer& buffer = *queue.queued[queue.head++ % Queue::kMostBuffers];
  buffer.state = State::Held;
  return {&buffer, 0, buffer.declared_bytes};
}

[[gnu::noinline]] Local alloc_general(Queue& queue, Site site) {
  require_initialised(queue, "AllocTensor", site);
  std::uint32_t queued = 0;
  Buffer* buffer = queue.next;
  for (std::uint32_t i = 0; i < queue.buffers; ++i, buffer = buffer->next) {
    queued += buffer->state == State::Queued ? 1 : 0;
    if (buffer->state != State::Free) continue;
    const Local tensor = take(queue, *buffer);
    announce(Op::Alloc, queue, buffer, queue.consumer, queue.producer, site);
    return tensor;
  }
  raise(FaultId::BufferProtocol, site, "AllocTensor finds no free buffer",
        {message("{} has {}: {} held and {} queued", describe(queue), queue.buffers,
                 queue.buffers - queued, queued),
         "a FreeTensor is missing, or InitBuffer needs more buffers"});
}

[[gnu::noinline]] bool enqueue_general(Queue& queue, Buffer& buffer, Pipe from, Pipe to,
                                       Site site) {
  require_initialised(queue, "EnQue", site);
  require_tensor(buffer, "EnQue", site);
  const bool full = queue.tail - queue.head >= queue.depth;
  if (full) {
    queue.refused = site;
  } else {
    push(queue, buffer);
  }
  announce(full ? Op::EnQueRefused : Op::EnQue, queue, &buffer, from, to, site);
  return !full;
}

[[gnu::noinline]] Local dequeue_general(Queue& queue, Pipe from, Pipe to, Site site) {
  require_initialised(queue, "DeQue", site);
  if (queue.head == queue.tail) {
    raise(FaultId::BufferProtocol, site, "DeQue on an empty queue",
          {message("{} has had {} EnQue and {} DeQue", describe(queue), queue.tail, queue.head),
           queue.refused.line != 0
               ? message("the EnQue at {} found it full at depth {}, and returned false",
                         to_string(queue.refused), queue.depth)
               : "each DeQue needs an earlier EnQue"});
  }
  const Local tensor = pop(queue);
  announce(Op::DeQue, queue, tensor.buffer, from, to, site);
  return tensor;
}

[[gnu::noinline]] void free_general(Queue& queue, Buffer& buffer, Site site) {
  require_initialised(queue, "FreeTensor", site);
  require_tensor(buffer, "FreeTensor", site);
  if (buffer.state == State::Free) {
    raise(FaultId::BufferProtocol, site, "FreeTensor of a tensor that is already free",
          {"it is " + hostcore::describe(buffer)});
  }
  buffer.state = buffer.queue != nullptr ? State::Free : State::Plain;
  announce(Op::Free, queue, &buffer, queue.consumer, queue.producer, site);
}

}  // namespace

Local detail::alloc_tensor(Queue* queue, Site site) {
  if (queue->observed || queue->next->state != State::Free) [[unlikely]]
    return alloc_general(*queue, site);
  return take(*queue, *queue->next);
}

bool detail::enqueue(Queue* queue, Buffer* buffer, Site site) {
  if (queue->observed || buffer->state != State::Held || queue->tail - queue->head >= queue->depth)
      [[unlikely]] {
    return enqueue_general(*queue, *buffer, queue->producer, queue->consumer, site);
  }
  push(*queue, *buffer);
  return true;
}

Local detail::dequeue(Queue* queue, Site site) {
  if (queue->observed || queue->head == queue->tail) [[unlikely]] {
    return dequeue_general(*queue, queue->producer, queue->consumer, site);
  }
  return pop(*queue);
}

void detail::free_tensor(Queue* queue, Buffer* buffer, Site site) {
  if (queue->observed || buffer->state != State::Held || buffer->queue != queue) [[unlikely]] {
    return free_general(*queue, *buffer, site);
  }
  buffer->state = State::Free;
}

bool detail::enqueue_between(Queue* queue, Buffer* buffer, Position from, Position to, Site site) {
  const PipePair pipes = pipes_between(from, to, Core::current(site).chip());
  return enqueue_general(*queue, *buffer, pipes.producer, pipes.consumer, site);
}

Local detail::dequeue_between(Queue* queue, Position from, Position to, Site site) {
  const PipePair pipes = pipes_between(from, to, Core::current(site).chip());
  return dequeue_general(*queue, pipes.producer, pipes.consumer, site);
}

// An empty queue is DeQue's own fault to raise.
void detail::note_dequeue_from_copy(const Queue* queue, Site site) {
  if (!queue->observed || queue->head == queue->tail) return;
  Fault fault = make_fault(
      FaultId::BufferProtocol, site, "DeQue's tensor was queued through another copy of the TQue",
      {"on the NPU each copy is likely to keep its own count, and this one is empty",
       "pass a TQue by reference"});
  fault.severity = Severity::Warning;
  Core::current(site).complain({"DeQue", "copy", site}, fault);
}

void detail::free_all_events(Queue* queue, Site site) {
  if (queue != &no_queue)
    announce(Op::FreeAllEvents, *queue, nullptr, queue->consumer, queue->producer, site);
}

detail::QueueStatus detail::status_of(const Queue* queue) {
  QueueStatus status{queue->tail - queue->head, queue->depth - (queue->tail - queue->head), 0};
  const Buffer* buffer = queue->next;
  for (std::uint32_t i = 0; i < queue->buffers; ++i, buffer = buffer->next) {
    status.idle_buffers += buffer->state == State::Free ? 1 : 0;
  }
  return status;
}

}  // namespace hostcore
