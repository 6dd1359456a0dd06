#include "observers/check/pipe_events.h"

#include <bit>

#include "hostcore/detail/mutex.h"
#include "observers/check/pipe_races.h"

namespace hostcore::check {
namespace {

using detail::PipeSync;
using State = Buffer::State;
using Op = BufferEvent::Op;

bool takes(Op op) { return op == Op::Alloc || op == Op::DeQue; }
bool hands_back(Op op) { return op == Op::EnQue || op == Op::Free; }

// The lowest that is free. The last is never taken, so there always is one.
std::uint64_t next_id_bit(std::uint64_t taken) { return ~taken & (taken + 1); }

std::string name_event(Pipe from, Pipe to) { return message("{}_{}", name_of(from), name_of(to)); }

std::string name_queue(const Queue& queue) {
  return message("the {} queue from {}", name_of(queue.position), to_string(queue.site));
}

}  // namespace

void PipeEvents::on_sync(const Step& step, const PipeSync& sync) {
  if (sync.op == PipeSync::Op::Barrier) {
    if (sync.from == Pipe::All) return step.clocks.drain();
    if (sync.from != Pipe::S) return step.clocks.order(sync.from, sync.from);
    return step.report(FaultId::Events, Severity::Error, 0, "scalar barrier", [] {
      return Words{"PipeBarrier<PIPE_S> is a hardware error",
                   "the scalar unit keeps its own order, so remove it"};
    });
  }
  std::vector<Set>& sets = pending_[{sync.from, addressee_of(sync), sync.id}];
  if (sync.op == PipeSync::Op::Wait) {
    step.clocks.wait(sync.to, sets.front().epochs);
    sets.erase(sets.begin());
    return;
  }
  if (!sets.empty()) {
    step.report(FaultId::Events, Severity::Error, sets.back().call, "double set", [&] {
      return Words{message("SetFlag<{}>({}) sets a flag that is still set",
                           name_event(sync.from, sync.to), sync.id),
                   message("no WaitFlag has consumed {}", step.describe(sets.back().call)),
                   "a flag is one bit, so the NPU may hang; wait first, or take another id with "
                   "AllocEventID"};
    });
  }
  if (!sync.is_private) check_literal_id(step, sync);
  sets.push_back({step.clocks.signal(sync.from), step.call});
}

// Which ids the device's queues take is inferred, so this is only a warning.
void PipeEvents::check_literal_id(const Step& step, const PipeSync& sync) {
  const int pair = static_cast<int>(sync.from) * kPipeSlots + static_cast<int>(sync.to);
  if ((step.core.registers.fetched_event_pairs >> pair & 1) != 0) return;
  for (const Tensor& tensor : tensors_) {
    const QueueFlag& flag = tensor.flag;
    if (flag.ids != &queue_ids(sync.from, sync.to) || flag.id_bit != 1ULL << sync.id) continue;
    step.report(FaultId::Events, Severity::Warning, 0, "literal id", [&] {
      return Words{message("SetFlag<{}>({}) uses an id that a queue is likely to hold",
                           name_event(sync.from, sync.to), sync.id),
                   message("the flag that {} set is still pending",
                           step.describe(tensor.changed(step.context.calls))),
                   "get the id from FetchEventID or AllocEventID"};
    });
  }
}

inline PipeEvents::Tensor*& PipeEvents::recent_tensor(const Buffer* buffer) {
  const auto address = reinterpret_cast<std::uintptr_t>(buffer);
  return recent_tensors_[address / std::bit_floor(sizeof(Buffer)) % recent_tensors_.size()];
}

PipeEvents::Tensor& PipeEvents::tensor_of(const Buffer* buffer) {
  const auto found = std::ranges::find(tensors_, buffer, &Tensor::buffer);
  recent_tensor(buffer) =
      found != tensors_.end() ? &*found : &tensors_.emplace_back(Tensor{buffer});
  return *recent_tensor(buffer);
}

inline void PipeEvents::wait_queue_flag(Clocks& clocks, Pipe pipe, QueueFlag& flag) {
  if (flag.id_bit == 0) return;
  clocks.wait(pipe, flag.epochs);
  *flag.ids &= ~std::exchange(flag.id_bit, 0);
}

[[gnu::always_inline]] inline void PipeEvents::pass_on(Clocks& clocks, const BufferEvent& event,
                                                       const probes::CallPath* path,
                                                       Tensor& tensor) {
  QueueFlag& flag = tensor.flag;
  tensor.state = event.buffer->state;
  if (takes(event.op)) return wait_queue_flag(clocks, event.to, flag);
  tensor.site = Site::here(event.site.file, event.site.line);
  tensor.path = path;
  if (flag.id_bit != 0) *flag.ids &= ~flag.id_bit;
  std::uint64_t& taken = queue_ids(event.from, event.to);
  flag.to = event.to;
  flag.ids = &taken;
  flag.id_bit = next_id_bit(taken);
  taken = (taken | flag.id_bit) & INT64_MAX;
  clocks.signal(event.from, flag.epochs);
}

// Whether there can be nothing to report.
inline bool PipeEvents::is_routine(const Core& core, const BufferEvent& event,
                                   const Tensor& tensor) {
  if (event.op == Op::DeQue) return true;
  const std::uint32_t ids = core.chip().event_ids();
  if (event.op == Op::Alloc)
    return tensor.released == 0 && buffers_at_[static_cast<int>(event.buffer->position)] <= ids;
  return tensor.queue == event.queue && tensor.state == State::Held &&
         next_id_bit(queue_ids(event.from, event.to)) >> ids == 0;
}

void PipeEvents::on_buffer_event(Context& context, Core& core, Clocks& clocks,
                                 const BufferEvent& event, const probes::CallPath* path) {
  Tensor* tensor = takes(event.op) || hands_back(event.op) ? recent_tensor(event.buffer) : nullptr;
  if (tensor == nullptr || tensor->buffer != event.buffer || !is_routine(core, event, *tensor))
    return check_call(context, core, clocks, event, path);
  pass_on(clocks, event, path, *tensor);
}

[[gnu::noinline]] void PipeEvents::check_call(Context& context, Core& core, Clocks& clocks,
                                              const BufferEvent& event,
                                              const probes::CallPath* path) {
  const Moment step = moment_of(context, core, clocks, event.site, event.name(), path);
  if (!takes(event.op) && !hands_back(event.op)) return on_rare_event(step, event);
  Tensor& tensor = tensor_of(event.buffer);
  if (hands_back(event.op)) check_handed_back(step, event, tensor);
  pass_on(clocks, event, path, tensor);
  if (event.op == Op::Alloc) check_alloc(step, event, tensor);
}

void PipeEvents::on_rare_event(const Moment& step, const BufferEvent& event) {
  if (event.op == Op::InitBuffer) {
    // The runtime reuses the record of a buffer that a Reset has ended.
    Tensor& tensor = tensor_of(event.buffer);
    report_if_queued(step.context, step.core.slot(), tensor);
    if (tensor.flag.id_bit != 0) *tensor.flag.ids &= ~tensor.flag.id_bit;
    tensor = {.buffer = event.buffer,
              .queue = event.queue,
              .pool = event.pool,
              .state = event.queue != nullptr ? State::Free : State::Plain};
    if (event.queue != nullptr) ++buffers_at_[static_cast<int>(event.buffer->position)];
  } else if (event.op == Op::Reset) {
    for (Tensor& tensor : tensors_) {
      wait_queue_flag(step.clocks, tensor.flag.to, tensor.flag);
      if (tensor.pool == event.pool && tensor.released == 0) tensor.released = step.call;
    }
    // How much a Reset waits for is not documented, so it gets the benefit of the doubt.
    step.clocks.drain();
  } else if (event.op == Op::FreeAllEvents) {
    for (Tensor& tensor : tensors_) {
      if (tensor.queue == event.queue && tensor.state == State::Free)
        wait_queue_flag(step.clocks, tensor.flag.to, tensor.flag);
    }
  } else if (event.op == Op::EnQueRefused) {
    step.report(FaultId::BufferProtocol, Severity::Error, 0, "full", [&] {
      return Words{"EnQue on a full queue returns false and queues nothing",
                   message("{} has depth {}", name_queue(*event.queue), event.queue->depth),
                   "DeQue first, or declare the queue with a greater depth"};
    });
  }
}

void PipeEvents::check_alloc(const Moment& step, const BufferEvent& event,
                             const Tensor& tensor) const {
  if (tensor.released != 0) {
    const Mistake mistake{FaultId::BufferProtocol,
                          Severity::Warning,
                          step.call,
                          tensor.released,
                          "released",
                          0,
                          true};
    step.context.findings.add(mistake, step.core.slot(), [&] {
      const Site site = step.context.calls.site(tensor.released);
      return Words{
          "AllocTensor on a queue whose buffers have been released",
          message("{} lost them {}", name_queue(*event.queue),
                  site.line != 0 ? "at " + to_string(site) : "when its TPipe ended"),
          "keep the TPipe for as long as its queues, and call InitBuffer again after a Reset"};
    });
  }
  const std::uint32_t most = step.core.chip().event_ids();
  const auto held = std::ranges::count_if(tensors_, [&](const Tensor& other) {
    return other.queue != nullptr && other.released == 0 && other.state != State::Free &&
           other.buffer->position == event.buffer->position;
  });
  if (held <= most) return;
  step.report(FaultId::BufferProtocol, Severity::Error, 0, "held", [&] {
    return Words{message("AllocTensor makes {} tensors held at {}, but {} allows {}", held,
                         name_of(event.buffer->position), step.core.chip().name, most),
                 "the limit is over all queues of one position; merge some buffers, or use a TBuf"};
  });
}

void PipeEvents::check_handed_back(const Moment& step, const BufferEvent& event,
                                   const Tensor& tensor) {
  const char* api = event.name();
  const CallId changed = tensor.changed(step.context.calls);
  const std::uint32_t ids = step.core.chip().event_ids();
  if (next_id_bit(queue_ids(event.from, event.to)) >> ids == 1 && event.from != event.to) {
    step.report(FaultId::Events, Severity::Warning, 0, "ids", [&] {
      return Words{
          message("{} needs an event id, but queues hold all {} of {}", api, ids,
                  name_event(event.from, event.to)),
          "each queued or freed buffer holds one; use fewer buffers, or call FreeAllEvent"};
    });
  }
  if (event.buffer->queue != event.queue) {
    // The device finds the buffer from the tensor, and takes only the pipes from the queue.
    const Queue* own = event.buffer->queue;
    const bool is_alike = own != nullptr && own->producer == event.queue->producer &&
                          own->consumer == event.queue->consumer;
    step.report(FaultId::BufferProtocol, is_alike ? Severity::Warning : Severity::Error, 0, "queue",
                [&] {
                  return Words{message("{} is given a tensor that is not this queue's", api),
                               message("it is called on {}, with {}", name_queue(*event.queue),
                                       hostcore::describe(*event.buffer))};
                });
  } else if (tensor.state == State::Free) {
    step.report(FaultId::BufferProtocol, Severity::Error, changed, "freed", [&] {
      return Words{message("{} of a tensor after {}", api, step.describe(changed)),
                   "get another from AllocTensor"};
    });
  } else if (tensor.state == State::Queued) {
    step.report(FaultId::BufferProtocol, Severity::Error, changed, "queued", [&] {
      return Words{message("{} of a tensor that is still in its queue", api),
                   message("{} has had no DeQue", step.describe(changed))};
    });
  }
}

void PipeEvents::check_not_freed(const Step& step, const Footprint& footprint) const {
  for (const std::vector<Piece>* pieces : {&footprint.reads, &footprint.writes}) {
    for (const Piece& piece : *pieces) {
      if (piece.buffer == nullptr || piece.buffer->state != State::Free) continue;
      CallId freed = 0;
      for (const Tensor& tensor : tensors_) {
        if (tensor.buffer == piece.buffer) freed = tensor.changed(step.context.calls);
      }
      // It does harm only if the buffer's next owner races with it.
      const Mistake mistake{
          FaultId::BufferProtocol, Severity::Warning, step.call, freed, kUseAfterFree, 0, true};
      step.context.findings.add(mistake, step.core.slot(), [&] {
        return Words{message("{} {} a tensor after {}", step.plan.name,
                             pieces == &footprint.reads ? "reads" : "writes",
                             freed != 0 ? step.describe(freed) : "it was freed"),
                     message("it covers {}", describe(piece, piece.begin, piece.end)),
                     "call FreeTensor after the tensor's last use"};
      });
    }
  }
}

void PipeEvents::report_if_queued(Context& context, std::uint32_t slot,
                                  const Tensor& tensor) const {
  // One that is merely held leaves no flag set.
  if (tensor.queue == nullptr || tensor.state != State::Queued) return;
  context.findings.add(
      {FaultId::BufferProtocol, Severity::Warning, tensor.changed(context.calls), 0, "leak"}, slot,
      [&] {
        return Words{"the tensor is still in its queue when the kernel ends",
                     "the flag that EnQue set stays set; take the tensor out with DeQue"};
      });
}

void PipeEvents::on_exit(Context& context, std::uint32_t slot) {
  for (const Tensor& tensor : tensors_) report_if_queued(context, slot, tensor);
  for (const auto& entry : pending_) {
    if (entry.second.empty() || std::get<2>(entry.first) >= detail::kFirstMutexFlag) continue;
    const Mistake mistake{FaultId::Events, Severity::Error, entry.second.back().call, 0, "left"};
    context.findings.add(mistake, slot, [&] {
      const auto [from, to, id] = entry.first;
      return Words{message("SetFlag<{}>({}) is never waited for", name_event(from, to), id),
                   "the flag stays set, and lets a wait of the next kernel pass early",
                   "consume it with a WaitFlag before the kernel ends"};
    });
  }
}

}  // namespace hostcore::check
