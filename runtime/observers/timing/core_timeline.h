#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "hostcore/detail/sync.h"
#include "observers/probes/probes.h"
#include "observers/timing/core_links.h"
#include "observers/timing/core_record.h"
#include "observers/timing/pipeline.h"
#include "ops/cube/matmul_event.h"
#include "ops/scalar/buffer_event.h"

namespace hostcore::timing {

// What a core's timeline needs to know of its launch.
struct CoreSetting {
  ChipTiming chip;
  double crowd = 0;            // from 0 for a core alone towards 1 among very many
  std::uint64_t l2_share = 0;  // see GmTraffic
  std::size_t most_steps = 0;  // to keep
};

// Turns one core's calls into steps, and times those under every price as they come.
class CoreTimeline {
 public:
  CoreTimeline(const CoreSetting& setting, CoreLinks& links, Core& core)
      : setting_(setting),
        chip_(setting.chip),
        links_(links),
        probes_(Probes::of(core)),
        traffic_(setting.l2_share),
        pipeline_(clock_, chip_.ns(chip_.flag_cycles)) {}

  // Call before the instruction runs.
  void arrive(const Core& core, const detail::CoreSync& sync);
  void add(Core& core, const AccessPlan& plan);
  CoreRecord finish();

  // Valid after finish.
  Program& program() { return program_; }
  const GmTraffic& traffic() const { return traffic_; }
  bool reads_ub_scalars() const { return reads_ub_scalars_; }
  std::uint64_t calls() const { return calls_; }

 private:
  struct Clock {
    using Moment = Times;
    static void pass(Times& moment, Duration cost, Cause /*cause*/) {
      moment += Times::priced(cost.ns, cost.priced_bytes);
    }
    void note_run(const TimedStep& step, Times start, const Times& last_done, Times done) {
      start.wait_for(last_done);
      busy[index_of(step.pipe)] += done -= start;
    }
    std::array<Times, kPipes.size()> busy;
  };
  // Bytes of UB.
  struct Stretch {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    bool holds(std::uint64_t address) const { return address >= begin && address < end; }
  };
  // Bytes that the vector pipe writes or waits for, and the scalar unit has not yet waited for.
  struct Unseen {
    Stretch bytes;
    Signal::Kind kind;
  };

  std::uint32_t call_at(Site site, const char* name, Pipe pipe);
  std::uint32_t signal_of(std::uint64_t key, const Signal& description);
  TimedStep step_at(Site site, const char* name, Pipe pipe, double issue_cycles);
  void take(TimedStep step);
  void take_own_work(Site site);
  bool is_only_address(const OpInfo& row) const;
  void note_unseen(Stretch bytes, Signal::Kind kind);

  void add_control(Core& core, const AccessPlan& plan);
  void add_buffer_event(const BufferEvent& event, const char* name);
  void add_pipe_sync(const detail::PipeSync& sync, const char* name);
  void add_core_sync(const Core& core, const detail::CoreSync& sync, const char* name);
  void add_matmul_event(const Core& core, const MatmulEvent& event);
  void add_local_scalar(const AccessPlan& plan);
  void add_global_scalar(Core& core, const AccessPlan& plan);
  void add_cache_flush(Core& core, const detail::CacheFlush& flush, const char* name);
  void add_to_function(Core& core, const AccessPlan& plan);
  void price_gm_copy(Core& core, const AccessPlan& copy, TimedStep& step);
  void price_vector(const AccessPlan& plan, TimedStep& step);

  const CoreSetting& setting_;
  const ChipTiming& chip_;
  CoreLinks& links_;
  const Probes& probes_;
  ScalarWork work_taken_;
  GmTraffic traffic_;
  Clock clock_;
  Pipeline<Clock> pipeline_;
  CoreRecord record_;
  Program program_;

  std::array<std::uint32_t, 256> recent_calls_{};  // by a hash of the site
  std::unordered_map<std::uint64_t, std::uint32_t> signals_;
  double issue_ns_ = 0;
  bool vector_has_waited_ = true;
  bool vector_barrier_ = false;
  bool is_in_function_ = false;
  Stretch last_result_;
  std::vector<Unseen> unseen_;
  std::array<std::uint64_t, 256> scalar_lines_{};  // the scalar unit's cache, direct-mapped
  bool has_reached_cube_ = false;
  bool reads_ub_scalars_ = false;
  std::uint64_t calls_ = 0;
};

}  // namespace hostcore::timing
