#pragma once

#include <map>

#include "hostcore/detail/sync.h"
#include "observers/check/step.h"
#include "ops/scalar/buffer_event.h"

namespace hostcore::check {

// One core's flags, barriers and queues: the order that they give, and the rules for using them.
class PipeEvents {
 public:
  void on_sync(const Step& step, const detail::PipeSync& sync);
  void on_buffer_event(const Step& step, const BufferEvent& event);
  void check_not_freed(const Step& step, const Footprint& footprint) const;
  void on_exit(Context& context, std::uint32_t slot);

 private:
  struct Set {
    Epochs epochs;
    CallId call;
  };
  // The flag that EnQue or FreeTensor set, under an id from the pair's pool.
  struct QueueFlag {
    Epochs epochs{};
    Pipe from = Pipe::S;
    Pipe to = Pipe::S;
    int id = -1;  // -1 when none is pending
  };
  struct Tensor {
    const Buffer* buffer;
    const Queue* queue;
    Buffer::State state = Buffer::State::Free;
    CallId allocated = 0;
    CallId changed = 0;  // the call that gave it its state
    QueueFlag flag;
  };

  Tensor& tensor_of(const Buffer* buffer);
  void on_init(const Step& step, const Buffer& buffer);
  void on_alloc(const Step& step, const BufferEvent& event, Tensor& tensor);
  void check_handed_back(const Step& step, const BufferEvent& event, const Tensor& tensor) const;
  void set_queue_flag(const Step& step, const BufferEvent& event, Tensor& tensor);
  void wait_queue_flag(const Step& step, Pipe pipe, Tensor& tensor);
  void check_literal_id(const Step& step, const detail::PipeSync& sync) const;
  void report_if_queued(Context& context, std::uint32_t slot, const Tensor& tensor) const;
  std::uint64_t& queue_ids(Pipe from, Pipe to) { return queue_ids_[index_of(from)][index_of(to)]; }

  std::map<std::tuple<Pipe, Pipe, int>, std::vector<Set>> pending_;
  std::vector<Tensor> tensors_;
  std::uint64_t queue_ids_[kPipes][kPipes] = {};  // a bit for each id that a queue holds
};

}  // namespace hostcore::check
