#pragma once

#include <array>
#include <vector>

#include "hostcore/detail/sync.h"
#include "observers/timing/core_links.h"
#include "observers/timing/core_record.h"
#include "ops/scalar/buffer_event.h"

namespace hostcore::timing {

// Times one core's instructions as they come. The scalar unit issues them in program order, each
// pipe runs its own in order, and a pipe waits for another only where the kernel says so.
class CoreTimeline {
 public:
  CoreTimeline(const ChipTiming& chip, CoreLinks& links, std::uint64_t l2_share,
               std::uint64_t most_spans)
      : chip_(chip), links_(links), traffic_(l2_share), most_spans_(most_spans) {}

  // Call before the instruction runs; it matters only for a CoreSync.
  void arrive(const Core& core, const detail::CoreSync& sync);
  void add(Core& core, const AccessPlan& plan);
  CoreRecord finish();

  const GmTraffic& traffic() const { return traffic_; }
  std::vector<SiteRecord> sites() const;
  // The InitBuffer of a queue that had a load or store wait for its only buffer.
  Site single_buffer() const { return single_buffer_; }
  bool reads_ub_scalars() const { return reads_ub_scalars_; }
  std::uint64_t calls() const { return calls_; }

 private:
  struct Signal {
    Times at;
    bool is_set = false;
  };
  struct BufferSignals {
    Signal filled;
    Signal freed;
  };
  struct SiteState {
    SiteRecord record;
    DType type;
    VectorCost vector;
  };

  Times& clock(Pipe pipe) { return clocks_[index_of(pipe)]; }
  Times now();
  Times all_done();
  void run_scalar(double cycles);
  void run(const AccessPlan& plan, SiteState& site, double ns, double priced_bytes = 0);
  void set(Signal& signal, Pipe pipe);
  void wait(Signal& signal, Pipe pipe);
  void drain();
  SiteState& state_of(const AccessPlan& plan);
  BufferSignals& signals_of(const Buffer* buffer);

  void add_buffer_event(const BufferEvent& event);
  void add_pipe_sync(const detail::PipeSync& sync);
  void add_core_sync(const Core& core, const detail::CoreSync& sync);
  void add_scalar(Core& core, const AccessPlan& plan, SiteState& site);
  void add_gm_copy(Core& core, const AccessPlan& copy, SiteState& site);
  void add_vector(const AccessPlan& plan, SiteState& site);

  const ChipTiming& chip_;
  CoreLinks& links_;
  GmTraffic traffic_;
  const std::uint64_t most_spans_;
  CoreRecord record_;

  std::array<Times, kPipes.size()> clocks_;  // when each pipe falls idle
  double scalar_ahead_ns_ = 0;               // not yet added to the scalar unit's clock
  std::array<bool, kPipes.size()> has_waited_ = {true, true, true, true, true, true, true};
  bool vector_barrier_ = false;
  std::uint64_t last_result_begin_ = 0;  // of the last vector instruction, in UB
  std::uint64_t last_result_end_ = 0;
  std::array<std::uint64_t, 256> scalar_lines_{};  // the scalar unit's cache, direct-mapped

  std::vector<const Buffer*> buffers_;
  std::vector<BufferSignals> buffer_signals_;
  std::vector<int> flags_;
  std::vector<Signal> flag_signals_;
  std::vector<SiteState> sites_;
  std::size_t last_site_ = 0;
  Site single_buffer_ = Site::nowhere();
  bool reads_ub_scalars_ = false;
  std::uint64_t calls_ = 0;
};

}  // namespace hostcore::timing
