#include <algorithm>
#include <atomic>
#include <utility>

#include "base/raise.h"
#include "hostcore/blocks.h"
#include "hostcore/detail/buffers.h"
#include "ops/scalar/buffer_event.h"

// How TPipe and TBufPool deal out local memory: one bump pointer each, in call order.
namespace hostcore {
namespace {

using Op = BufferEvent::Op;

constexpr std::uint32_t kMostBuffersPerPipe = 64;
// Buffers may be declared past the end of their memory, but not so far that addresses could wrap.
constexpr std::uint64_t kHighestTop = 1U << 30;

// A TPipe that is a global is made before any core starts. It holds no state, so it serves them
// all.
std::atomic<void*> global_pipe = nullptr;

void announce(Core& core, Op op, Queue* queue, Buffer* buffer, const Pool* pool, Site site) {
  if (core.observed())
    BufferEvent{{&buffer_event_unit, site}, op, queue, buffer, Pipe::S, Pipe::S, pool}.announce(
        core);
}

[[noreturn, gnu::cold]] void refuse_position(Position position, Site site) {
  raise(FaultId::BufferProtocol, site,
        message("{} is not a position in local memory", name_of(position)));
}

inline Memory local_memory_of(const Core& core, Position position, Site site) {
  const Memory memory = memory_of(position, core.chip());
  if (memory == Memory::GM) refuse_position(position, site);
  return memory;
}

// The buffers that lie in [begin, top) now: after a Reset, the newest at each address.
std::vector<std::string> list_buffers(const Core& core, const Pool& pool) {
  std::vector<std::string> rows;
  std::uint32_t below = pool.top;
  const auto& buffers = core.memory.buffers();
  for (std::size_t i = buffers.size(); i-- > 0;) {
    const Buffer& buffer = buffers[i];
    if (buffer.memory != pool.memory || buffer.address < pool.begin ||
        buffer.address + buffer.bytes > below)
      continue;
    below = buffer.address;
    rows.push_back(message("{:>8} {:>8}  {:<8} {}", buffer.address, buffer.bytes,
                           name_of(buffer.position), to_string(buffer.site)));
  }
  if (!rows.empty())
    rows.push_back(message("{:>8} {:>8}  {:<8} {}", "address", "bytes", "position", "from"));
  std::ranges::reverse(rows);
  return rows;
}

// The device does not check that buffers fit, so that is only a complaint until one is touched.
[[gnu::cold]] void report_lack_of_room(Core& core, Pool pool, bool is_pipe, Memory memory,
                                       std::uint32_t count, std::uint64_t bytes, const char* api,
                                       Site site) {
  if (pool.memory != memory) {
    raise(FaultId::BufferProtocol, site,
          message("{} asks a pool in {} for {}", api, name_of(pool.memory), name_of(memory)));
  }
  auto notes = list_buffers(core, pool);
  const std::uint32_t used = pool.top - pool.begin;
  const std::uint32_t size = pool.end - pool.begin;
  if (pool.buffers + count > pool.most_buffers) {
    raise(FaultId::Capacity, site,
          message("{} makes {} buffers, but a {} has at most {}", api, pool.buffers + count,
                  is_pipe ? "TPipe" : "pool of this bufIDSize", pool.most_buffers),
          notes);
  }
  notes.insert(notes.begin(), message("it asks for {} x {} bytes, with {} of {} in use", count,
                                      bytes, used, size));
  Fault fault =
      make_fault(FaultId::Capacity, site,
                 message("{} overflows {}: {} bytes are needed, and it holds {}", api,
                         is_pipe ? name_of(memory) : "its pool", used + count * bytes, size),
                 notes);
  if (pool.top + count * bytes > kHighestTop) throw KernelFault{fault};
  // Past a pool lie other buffers, but past a memory nothing that could come to harm unseen.
  if (is_pipe) fault.severity = Severity::Warning;
  if (pool.top <= pool.end) core.complain({api, "room", site}, fault);
}

// Takes `count` pieces of `bytes` from the pool, or from the TPipe, and returns the first's
// address.
[[gnu::always_inline]] inline std::uint32_t reserve(Core& core, Pool* given, Memory memory,
                                                    std::uint32_t count, std::uint64_t bytes,
                                                    const char* api, Site site) {
  std::uint32_t& pipe_top = core.pipe.top[static_cast<int>(memory)];
  const Pool pool = given != nullptr ? *given : Pool{memory,
                                                     0,
                                                     pipe_top,
                                                     capacity_of(memory, core.chip()),
                                                     core.pipe.buffers,
                                                     kMostBuffersPerPipe};
  if (pool.memory != memory || pool.top + count * bytes > pool.end ||
      pool.buffers + count > pool.most_buffers) {
    report_lack_of_room(core, pool, given == nullptr, memory, count, bytes, api, site);
  }
  (given != nullptr ? given->top : pipe_top) += static_cast<std::uint32_t>(count * bytes);
  (given != nullptr ? given->buffers : core.pipe.buffers) += count;
  // What PopStackBuffer gave out earlier now shares memory with the new buffer.
  if (std::exchange(core.pipe.stack[static_cast<int>(memory)], nullptr) != nullptr)
    core.memory.flatten();
  return pool.top;
}

// A kernel passes 32-bit lengths, so a negative one arrives as a huge one.
std::uint64_t whole_blocks(std::uint64_t bytes) {
  return round_up(static_cast<std::uint32_t>(bytes), kBlockBytes);
}

// Buffers made from here on may reuse the memory of those before, whose tensors stay usable.
void rewind_pipe(Core& core, void* object) {
  core.pipe = {.object = object};
  core.memory.expect_reuse();
}

[[gnu::cold]] void report_second_pipe(Core& core, Site site) {
  Fault fault =
      make_fault(FaultId::BufferProtocol, site, "a second TPipe begins while the first lives",
                 {"each deals out the same memory and the same event ids",
                  "share one by pointer, or call Destroy on the first"});
  fault.severity = Severity::Warning;
  core.complain({"TPipe", "pipes", site}, fault);
}

}  // namespace

void detail::open_pipe(void* pipe, Site site) {
  Core* core = Core::current_or_null();
  if (core == nullptr) return global_pipe.store(pipe);
  if (core->observed() && core->pipe.object != nullptr && core->pipe.object != pipe)
    report_second_pipe(*core, site);
  rewind_pipe(*core, pipe);
}

void detail::close_pipe(const void* pipe, Site site) noexcept {
  Core* core = Core::current_or_null();
  if (core == nullptr && global_pipe == pipe) global_pipe = nullptr;
  if (core == nullptr || core->pipe.object != pipe) return;
  rewind_pipe(*core, nullptr);
  // Observers raise no fault on a Reset, so this cannot throw.
  announce(*core, Op::Reset, nullptr, nullptr, nullptr, site);
}

void* detail::current_pipe() {
  void* own = Core::current(Site::nowhere()).pipe.object;
  return own != nullptr ? own : global_pipe.load();
}

void detail::reset_pool(Pool* pool, Site site) {
  Core& core = Core::current(site);
  if (pool == nullptr) {
    rewind_pipe(core, core.pipe.object);
  } else {
    pool->top = pool->begin;
    pool->buffers = 0;
  }
  announce(core, Op::Reset, nullptr, nullptr, pool, site);
}

Pool* detail::init_pool(Pool* parent, Position position, std::uint64_t bytes,
                        std::uint32_t most_buffers, const Pool* shared, Site site) {
  Core& core = Core::current(site);
  core.require(kEveryArch & ~arch_set(Arch::Ascend310B), "TBufPool", site);
  const Memory memory = local_memory_of(core, position, site);
  bytes = whole_blocks(bytes);
  if (shared != nullptr && (shared->memory != memory || bytes > shared->end - shared->begin)) {
    raise(FaultId::Capacity, site,
          message("InitBufPool lays {} bytes of {} over a pool of {} bytes of {}", bytes,
                  name_of(memory), shared->end - shared->begin, name_of(shared->memory)));
  }
  // Pools exist to be reset and shared.
  core.memory.flatten();
  const std::uint32_t begin = shared != nullptr
                                  ? shared->begin
                                  : reserve(core, parent, memory, 1, bytes, "InitBufPool", site);
  return &(core.pools.add() = {memory, begin, begin, begin + static_cast<std::uint32_t>(bytes), 0,
                               most_buffers});
}

Queue* detail::init_queue(Pool* pool, Queue* previous, QueueShape shape, std::uint32_t buffers,
                          std::uint64_t bytes, Site site) {
  Core& core = Core::current(site);
  // Data waits at the destination, unless that is GM or data is on its way out of the cube.
  const bool at_source = shape.destination == Position::GM || shape.source == Position::CO1 ||
                         shape.source == Position::VECIN;
  const Position position = at_source ? shape.source : shape.destination;
  const Memory memory = local_memory_of(core, position, site);
  if (buffers == 0) raise(FaultId::ParameterRange, site, "InitBuffer gives a queue 0 buffers");
  bytes = whole_blocks(bytes);
  const std::uint32_t address = reserve(core, pool, memory, buffers, bytes, "InitBuffer", site);

  Queue& queue =
      previous != &no_queue && core.queues.holds(previous) ? *previous : core.queues.add();
  if (&queue == previous) {
    // Its old buffers' records can now serve again.
    for (std::uint32_t i = 0; i < queue.buffers; ++i, queue.next = queue.next->next) {
      if (queue.next->queue == &queue) queue.next->queue = nullptr;
    }
  }
  // Only observers care which pipes a queue orders.
  const PipePair pipes = core.observed()
                             ? pipes_between(shape.source, shape.destination, core.chip())
                             : PipePair{Pipe::S, Pipe::S};
  queue.head = queue.tail = 0;
  queue.depth = shape.depth == 0 ? Queue::kMostBuffers : std::min(shape.depth, Queue::kMostBuffers);
  queue.observed = core.observed();
  queue.producer = pipes.producer;
  queue.consumer = pipes.consumer;
  queue.position = position;
  queue.buffers = buffers;
  queue.site = site;
  queue.refused = Site::nowhere();
  Buffer** link = &queue.next;
  for (std::uint32_t i = 0; i < buffers; ++i) {
    const auto size = static_cast<std::uint32_t>(bytes);
    Buffer& buffer = core.memory.add_buffer(position, memory, address + i * size, size, site);
    buffer.state = Buffer::State::Free;
    buffer.queue = &queue;
    *link = &buffer;
    link = &buffer.next;
    announce(core, Op::InitBuffer, &queue, &buffer, pool, site);
  }
  *link = queue.next;
  return &queue;
}

Local detail::init_buffer(Pool* pool, Position position, std::uint64_t bytes, Site site) {
  Core& core = Core::current(site);
  const Memory memory = local_memory_of(core, position, site);
  bytes = whole_blocks(bytes);
  const std::uint32_t address = reserve(core, pool, memory, 1, bytes, "InitBuffer", site);
  Buffer& buffer =
      core.memory.add_buffer(position, memory, address, static_cast<std::uint32_t>(bytes), site);
  announce(core, Op::InitBuffer, nullptr, &buffer, pool, site);
  return {&buffer, 0, buffer.declared_bytes};
}

Local detail::pop_stack(Position position, Site site) {
  Core& core = Core::current(site);
  const Memory memory = local_memory_of(core, position, site);
  Buffer*& stack = core.pipe.stack[static_cast<int>(memory)];
  if (stack == nullptr) {
    const std::uint32_t capacity = capacity_of(memory, core.chip());
    const std::uint32_t top = std::min(core.pipe.top[static_cast<int>(memory)], capacity);
    const auto bytes = static_cast<std::uint32_t>(round_down(capacity - top, kBlockBytes));
    stack = &core.memory.add_buffer(position, memory, top, bytes, site);
  }
  announce(core, Op::PopStack, nullptr, stack, nullptr, site);
  return {stack, 0, stack->bytes};
}

Local detail::place_tensor(Position position, std::uint64_t address, std::uint64_t bytes,
                           Site site) {
  Core& core = Core::current(site);
  const Memory memory = local_memory_of(core, position, site);
  const std::uint32_t capacity = capacity_of(memory, core.chip());
  if (address > capacity || bytes > capacity - address) {
    Fault fault = make_fault(FaultId::Capacity, site,
                             message("a tensor at bytes [{}, {}) overflows {}, which holds {}",
                                     address, address + bytes, name_of(memory), capacity));
    if (std::max(address, bytes) > kHighestTop) throw KernelFault{fault};
    fault.severity = Severity::Warning;
    core.complain({"LocalTensor", "room", site}, fault);
  }
  // Such tensors have no buffer but the memory itself.
  core.memory.flatten();
  Buffer& whole = core.memory.add_buffer(position, memory, 0, capacity, site);
  return {&whole, static_cast<std::uint32_t>(address), static_cast<std::uint32_t>(bytes)};
}

Local detail::tensor_at(const void* pointer, Site site) {
  Core& core = Core::current(site);
  const std::uint32_t capacity = core.chip().ub_bytes;
  auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (address > capacity)
    address -= reinterpret_cast<std::uintptr_t>(core.memory.arena(Memory::UB));
  if (address > capacity)
    raise(FaultId::LocalBounds, site, message("the address {} is not in UB", pointer));
  return place_tensor(Position::VECCALC, address, capacity - address, site);
}

Local detail::whole_of(Buffer* buffer) { return {buffer, 0, buffer->declared_bytes}; }

Position detail::position_of(const Buffer* buffer) { return buffer->position; }

std::int32_t& detail::user_tag(Buffer* buffer, Site site) {
  if (buffer == &no_buffer)
    raise(FaultId::BufferProtocol, site, "a tensor with no memory has no user tag");
  return buffer->user_tag;
}

}  // namespace hostcore
