#pragma once

#include <deque>
#include <map>

#include "hostcore/detail/sync.h"
#include "observers/check/step.h"
#include "ops/scalar/buffer_event.h"

namespace hostcore::check {

// One core's flags, barriers and queues: the order that they give, and the rules for using them.
class PipeEvents {
 public:
  void on_sync(const Step& step, const detail::PipeSync& sync);
  void on_buffer_event(Context& context, Core& core, Clocks& clocks, const BufferEvent& event,
                       const probes::CallPath* path);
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
    Pipe to = Pipe::S;
    std::uint64_t* ids = nullptr;  // of its pair of pipes
    std::uint64_t id_bit = 0;      // 0 when none is pending
  };
  struct Tensor {
    // The EnQue or FreeTensor that gave it its state.
    CallId changed(Calls& calls) const {
      return site.line == 0
                 ? 0
                 : calls.id_of(site, state == Buffer::State::Queued ? "EnQue" : "FreeTensor", path);
    }

    const Buffer* buffer;
    const Queue* queue = nullptr;
    const Pool* pool = nullptr;
    CallId released = 0;  // the Reset, or the end of its TPipe
    Buffer::State state = Buffer::State::Plain;
    Site site = Site::nowhere();
    const probes::CallPath* path = nullptr;
    QueueFlag flag;
  };

  Tensor& tensor_of(const Buffer* buffer);
  Tensor*& recent_tensor(const Buffer* buffer);
  bool is_routine(const Core& core, const BufferEvent& event, const Tensor& tensor);
  void check_call(Context& context, Core& core, Clocks& clocks, const BufferEvent& event,
                  const probes::CallPath* path);
  void on_rare_event(const Moment& step, const BufferEvent& event);
  void check_alloc(const Moment& step, const BufferEvent& event, const Tensor& tensor) const;
  void check_handed_back(const Moment& step, const BufferEvent& event, const Tensor& tensor);
  void pass_on(Clocks& clocks, const BufferEvent& event, const probes::CallPath* path,
               Tensor& tensor);
  static void wait_queue_flag(Clocks& clocks, Pipe pipe, QueueFlag& flag);
  void check_literal_id(const Step& step, const detail::PipeSync& sync);
  void report_if_queued(Context& context, std::uint32_t slot, const Tensor& tensor) const;
  std::uint64_t& queue_ids(Pipe from, Pipe to) { return queue_ids_[index_of(from)][index_of(to)]; }

  std::map<std::tuple<Pipe, Pipe, int>, std::vector<Set>> pending_;
  std::deque<Tensor> tensors_;
  std::array<Tensor*, 64> recent_tensors_{};                        // by a hash of the buffer
  std::uint32_t buffers_at_[static_cast<int>(Position::MAX)] = {};  // that queues ever got
  std::uint64_t queue_ids_[kPipes][kPipes] = {};  // a bit for each id that a queue holds
};

}  // namespace hostcore::check
