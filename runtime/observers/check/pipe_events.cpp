#include "observers/check/pipe_events.h"

#include <bit>

#include "observers/check/pipe_races.h"

namespace hostcore::check {
namespace {

using detail::PipeSync;
using State = Buffer::State;
using Op = BufferEvent::Op;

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
  std::vector<Set>& sets = pending_[{sync.from, sync.to, sync.id}];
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
void PipeEvents::check_literal_id(const Step& step, const PipeSync& sync) const {
  const int pair = static_cast<int>(sync.from) * kPipeSlots + static_cast<int>(sync.to);
  if ((step.core.registers.fetched_event_pairs >> pair & 1) != 0) return;
  for (const Tensor& tensor : tensors_) {
    const QueueFlag& flag = tensor.flag;
    if (flag.id != sync.id || flag.from != sync.from || flag.to != sync.to) continue;
    step.report(FaultId::Events, Severity::Warning, 0, "literal id", [&] {
      return Words{message("SetFlag<{}>({}) uses an id that a queue is likely to hold",
                           name_event(sync.from, sync.to), sync.id),
                   message("the flag that {} set is still pending", step.describe(tensor.changed)),
                   "get the id from FetchEventID or AllocEventID"};
    });
  }
}

PipeEvents::Tensor& PipeEvents::tensor_of(const Buffer* buffer) {
  for (Tensor& tensor : tensors_) {
    if (tensor.buffer == buffer) return tensor;
  }
  return tensors_.emplace_back(
      Tensor{buffer, buffer->queue, buffer->queue != nullptr ? State::Free : State::Plain});
}

void PipeEvents::on_buffer_event(const Step& step, const BufferEvent& event) {
  if (event.op == Op::PopStack) return;
  if (event.op == Op::InitBuffer) return on_init(step, *event.buffer);
  if (event.op == Op::Reset || event.op == Op::FreeAllEvents) {
    for (Tensor& tensor : tensors_) {
      if (event.op == Op::Reset || (tensor.queue == event.queue && tensor.state == State::Free)) {
        wait_queue_flag(step, tensor.flag.to, tensor);
      }
    }
    // How much a Reset waits for is not documented, so it gets the benefit of the doubt.
    if (event.op == Op::Reset) step.clocks.drain();
    return;
  }
  if (event.op == Op::EnQueRefused) {
    return step.report(FaultId::BufferProtocol, Severity::Error, 0, "full", [&] {
      return Words{"EnQue on a full queue returns false and queues nothing",
                   message("{} has depth {}", name_queue(*event.queue), event.queue->depth),
                   "DeQue first, or declare the queue with a greater depth"};
    });
  }
  Tensor& tensor = tensor_of(event.buffer);
  if (event.op == Op::Alloc) {
    on_alloc(step, event, tensor);
  } else if (event.op == Op::DeQue) {
    wait_queue_flag(step, event.to, tensor);
  } else {
    check_handed_back(step, event, tensor);
    set_queue_flag(step, event, tensor);
  }
  tensor.state = event.buffer->state;
  tensor.changed = step.call;
}

void PipeEvents::on_init(const Step& step, const Buffer& buffer) {
  // The runtime reuses the record of a buffer that a Reset has ended.
  std::erase_if(tensors_, [&](const Tensor& tensor) {
    if (tensor.buffer == &buffer) report_if_queued(step.context, step.core.slot(), tensor);
    return tensor.buffer == &buffer;
  });
}

void PipeEvents::on_alloc(const Step& step, const BufferEvent& event, Tensor& tensor) {
  wait_queue_flag(step, event.to, tensor);
  tensor.allocated = step.call;
  const std::uint32_t most = step.core.chip().event_ids();
  if (tensors_.size() <= most) return;
  const auto held = std::count_if(tensors_.begin(), tensors_.end(), [&](const Tensor& other) {
    return other.queue != nullptr && other.buffer->state != State::Free &&
           other.buffer->position == event.buffer->position;
  });
  if (held <= most) return;
  step.report(FaultId::BufferProtocol, Severity::Error, 0, "held", [&] {
    return Words{message("AllocTensor makes {} tensors held at {}, but {} allows {}", held,
                         name_of(event.buffer->position), step.core.chip().name, most),
                 "the limit is over all queues of one position; merge some buffers, or use a TBuf"};
  });
}

void PipeEvents::check_handed_back(const Step& step, const BufferEvent& event,
                                   const Tensor& tensor) const {
  const char* api = step.plan.name;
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
    step.report(FaultId::BufferProtocol, Severity::Error, tensor.changed, "freed", [&] {
      return Words{message("{} of a tensor after {}", api, step.describe(tensor.changed)),
                   "get another from AllocTensor"};
    });
  } else if (tensor.state == State::Queued) {
    step.report(FaultId::BufferProtocol, Severity::Error, tensor.changed, "queued", [&] {
      return Words{message("{} of a tensor that is still in its queue", api),
                   message("{} has had no DeQue", step.describe(tensor.changed))};
    });
  }
}

void PipeEvents::set_queue_flag(const Step& step, const BufferEvent& event, Tensor& tensor) {
  QueueFlag& flag = tensor.flag;
  if (flag.id >= 0) queue_ids(flag.from, flag.to) &= ~(std::uint64_t{1} << flag.id);
  std::uint64_t& taken = queue_ids(event.from, event.to);
  flag = {step.clocks.signal(event.from), event.from, event.to,
          std::min(std::countr_one(taken), 63)};
  taken |= std::uint64_t{1} << flag.id;
  const std::uint32_t ids = step.core.chip().event_ids();
  if (static_cast<std::uint32_t>(flag.id) != ids || event.from == event.to) return;
  step.report(FaultId::Events, Severity::Warning, 0, "ids", [&] {
    return Words{message("{} needs an event id, but queues hold all {} of {}", step.plan.name, ids,
                         name_event(event.from, event.to)),
                 "each queued or freed buffer holds one; use fewer buffers, or call FreeAllEvent"};
  });
}

void PipeEvents::wait_queue_flag(const Step& step, Pipe pipe, Tensor& tensor) {
  QueueFlag& flag = tensor.flag;
  if (flag.id < 0) return;
  step.clocks.wait(pipe, flag.epochs);
  queue_ids(flag.from, flag.to) &= ~(std::uint64_t{1} << flag.id);
  flag.id = -1;
}

void PipeEvents::check_not_freed(const Step& step, const Footprint& footprint) const {
  for (const std::vector<Piece>* pieces : {&footprint.reads, &footprint.writes}) {
    for (const Piece& piece : *pieces) {
      if (piece.buffer == nullptr || piece.buffer->state != State::Free) continue;
      CallId freed = 0;
      for (const Tensor& tensor : tensors_) {
        if (tensor.buffer == piece.buffer) freed = tensor.changed;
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
  if (tensor.allocated == 0 || tensor.state != State::Queued) return;
  context.findings.add(
      {FaultId::BufferProtocol, Severity::Warning, tensor.changed, 0, "leak"}, slot, [&] {
        return Words{"the tensor is still in its queue when the kernel ends",
                     "the flag that EnQue set stays set; take the tensor out with DeQue"};
      });
}

void PipeEvents::on_exit(Context& context, std::uint32_t slot) {
  for (const Tensor& tensor : tensors_) report_if_queued(context, slot, tensor);
  for (const auto& entry : pending_) {
    if (entry.second.empty()) continue;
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
