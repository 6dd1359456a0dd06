#include "observers/timing/core_timeline.h"

#include <algorithm>
#include <utility>

#include "hostcore/blocks.h"
#include "hostcore/detail/mutex.h"
#include "hostcore/detail/simt.h"

namespace hostcore::timing {
namespace {

using detail::CoreSync;
using detail::PipeSync;
using Kind = TimedStep::Kind;

void lose(TimedStep& step, Loss loss, double ns) {
  if (ns <= step.lost_ns) return;
  step.loss = loss;
  step.lost_ns = static_cast<float>(ns);
}

// Signals of different kinds never share a key.
std::uint64_t key_of(Signal::Kind kind, std::uint64_t value) {
  return value << 3 | static_cast<std::uint64_t>(kind);
}

// Never 0. Tensors start far apart in the scalar unit's cache, wherever the host put them.
std::uint64_t cache_line_of(GmTraffic::Place place) {
  constexpr std::uint64_t kTensorStep = (std::uint64_t{1} << 40) + 97;
  return (place.tensor + 1) * kTensorStep + place.offset / kScalarLineBytes;
}

}  // namespace

std::uint32_t CoreTimeline::call_at(Site site, const char* name, Pipe pipe) {
  std::vector<CallSite>& calls = program_.calls;
  const auto is_it = [&](const CallSite& call) {
    return call.site.line == site.line && call.name == name && call.site.file == site.file &&
           call.pipe == pipe;
  };
  std::uint32_t& recent =
      recent_calls_[(site.line * 7 + reinterpret_cast<std::uintptr_t>(name) + index_of(pipe) * 37) %
                    recent_calls_.size()];
  if (recent < calls.size() && is_it(calls[recent])) return recent;
  recent = static_cast<std::uint32_t>(std::ranges::find_if(calls, is_it) - calls.begin());
  if (recent == calls.size()) calls.push_back({site, name, pipe});
  return recent;
}

std::uint32_t CoreTimeline::signal_of(std::uint64_t key, const Signal& description) {
  const auto [entry, is_new] = signals_.try_emplace(
      key_of(description.kind, key), static_cast<std::uint32_t>(program_.signals.size()));
  if (is_new) program_.signals.push_back(description);
  return entry->second;
}

TimedStep CoreTimeline::step_at(Site site, const char* name, Pipe pipe, double issue_cycles) {
  const std::uint32_t call = call_at(site, name, pipe);
  ++program_.calls[call].calls;
  return {.pipe = pipe, .call = call, .issue_ns = chip_.ns(issue_cycles)};
}

void CoreTimeline::take(TimedStep step) {
  issue_ns_ += step.issue_ns;
  if (step.kind == Kind::Run) ++record_.instructions[index_of(step.pipe)];
  if (step.kind == Kind::Drain || (step.kind == Kind::Wait && step.pipe == Pipe::V)) {
    vector_has_waited_ = true;
  }
  if (step.kind == Kind::Drain) unseen_.clear();
  pipeline_.take(step);
  if (program_.steps.size() < setting_.most_steps) program_.steps.push_back(step);
}

// The kernel's own C++ since the last call is put down to the line that it leads up to.
void CoreTimeline::take_own_work(Site site) {
  if (probes_.work.operations == work_taken_.operations) return;
  const auto since = [&](std::uint64_t ScalarWork::*count) {
    return static_cast<double>(probes_.work.*count - work_taken_.*count);
  };
  const double cycles = since(&ScalarWork::operations) * chip_.operation_cycles +
                        since(&ScalarWork::on_floats) * chip_.float_cycles +
                        since(&ScalarWork::divisions) * chip_.division_cycles;
  work_taken_ = probes_.work;
  take({.call = call_at(site, "", Pipe::S), .issue_ns = chip_.ns(cycles)});
}

void CoreTimeline::note_unseen(Stretch bytes, Signal::Kind kind) {
  constexpr std::size_t kMostApart = 8;
  auto same =
      std::ranges::find(unseen_, bytes.begin, [](const Unseen& each) { return each.bytes.begin; });
  if (same == unseen_.end() && unseen_.size() < kMostApart) return unseen_.push_back({bytes, kind});
  if (same == unseen_.end()) --same;
  *same = {{std::min(same->bytes.begin, bytes.begin), std::max(same->bytes.end, bytes.end)}, kind};
}

void CoreTimeline::add_buffer_event(const BufferEvent& event, const char* name) {
  using Op = BufferEvent::Op;
  TimedStep step =
      step_at(event.site, name, Pipe::S,
              event.op == Op::InitBuffer ? chip_.init_buffer_cycles : chip_.queue_call_cycles);
  const bool sets = event.op == Op::EnQue || event.op == Op::Free;
  if (sets || event.op == Op::DeQue || event.op == Op::Alloc) {
    const Buffer& buffer = *event.buffer;
    const bool fills = event.op == Op::EnQue || event.op == Op::DeQue;
    step.kind = sets ? Kind::Set : Kind::Wait;
    step.pipe = sets ? event.from : event.to;
    step.signal = signal_of(
        reinterpret_cast<std::uintptr_t>(&buffer),
        {fills ? Signal::Kind::Filled : Signal::Kind::Freed, event.from, event.to, 0,
         event.queue->buffers, buffer.memory == Memory::UB ? buffer.bytes : 0, buffer.site});
    if (event.op == Op::DeQue && event.to == Pipe::V) {
      note_unseen({buffer.address, std::uint64_t{buffer.address} + buffer.bytes},
                  Signal::Kind::Loaded);
    }
  } else if (event.op == Op::Reset) {
    step.kind = Kind::Drain;
    // The next buffers may be made where these were. Steps that are not kept need no new names.
    if (event.pool == nullptr && program_.steps.size() < setting_.most_steps) {
      std::erase_if(signals_,
                    [&](const auto& entry) { return program_.signals[entry.second].buffers != 0; });
    }
  }
  take(step);
}

void CoreTimeline::add_pipe_sync(const PipeSync& sync, const char* name) {
  // One machine instruction, where a queue call is many.
  constexpr double kCycles = 1;
  if (sync.op == PipeSync::Op::Barrier) {
    TimedStep step = step_at(sync.site, name, Pipe::S, kCycles);
    step.kind = sync.from == Pipe::All ? Kind::Drain : Kind::Fence;
    step.pipe = sync.from;
    vector_barrier_ = vector_barrier_ || sync.from == Pipe::V;
    return take(step);
  }
  const bool sets = sync.op == PipeSync::Op::Set;
  TimedStep step = sync.is_private ? TimedStep{.call = call_at(sync.site, "", Pipe::S)}
                                   : step_at(sync.site, name, Pipe::S, kCycles);
  step.kind = sets ? Kind::Set : Kind::Wait;
  step.pipe = sets ? sync.from : sync.to;
  const int flag = (sync.id * kPipeSlots + static_cast<int>(sync.from)) * kPipeSlots +
                   static_cast<int>(addressee_of(sync));
  step.signal = signal_of(
      static_cast<std::uint64_t>(flag),
      {sync.is_private ? Signal::Kind::Library : Signal::Kind::Flag, sync.from, sync.to, sync.id});
  if (!sets && sync.to == Pipe::S) {
    std::erase_if(unseen_, [&](const Unseen& each) {
      return sync.from == Pipe::V || (sync.from == Pipe::MTE2 && each.kind == Signal::Kind::Loaded);
    });
  }
  take(step);
}

void CoreTimeline::arrive(const Core& core, const CoreSync& sync) {
  take_own_work(sync.site);
  const bool is_on_one_pipe = sync.op == CoreSync::Op::SetFlag && sync.pipe != Pipe::All;
  links_.arrive(core, sync, is_on_one_pipe ? pipeline_.done(sync.pipe) : pipeline_.all_done());
}

void CoreTimeline::add_core_sync(const Core& core, const CoreSync& sync, const char* name) {
  TimedStep step = step_at(sync.site, name, Pipe::S, chip_.copy_call_cycles);
  std::optional<Times> others = links_.leave(core, sync);
  if (!others) return take(step);
  *others += chip_.cross_core_ns;
  const bool is_kept = program_.steps.size() < setting_.most_steps;
  step.kind = Kind::Await;
  step.signal = static_cast<std::uint32_t>(program_.leads.size());
  take(step);
  if (is_kept) program_.leads.emplace_back(*others) -= pipeline_.all_done();
  pipeline_.hold_until(*others);
}

void CoreTimeline::add_matmul_event(const Core& core, const MatmulEvent& event) {
  using Op = MatmulEvent::Op;
  TimedStep step{.call = call_at(event.site, "Matmul", Pipe::S)};
  program_.calls[step.call].is_guess = true;
  if (event.op != Op::Message) {
    step.issue_ns =
        chip_.ns(event.op == Op::Step ? chip_.matmul_step_cycles : chip_.matmul_block_cycles);
    record_.matmul_ns += step.issue_ns;
  } else if (core.identity.kind == CoreKind::Vector && core.team().cubes_per_block() != 0) {
    step.issue_ns = chip_.matmul_message_ns +
                    (std::exchange(has_reached_cube_, true) ? 0 : chip_.matmul_connect_ns);
  }
  take(step);
}

// Where probes report the access through a reference, making the reference costs nothing.
bool CoreTimeline::is_only_address(const OpInfo& row) const {
  return row.element == ElementAccess::Pointer ||
         (row.element == ElementAccess::Reference && probes_.sees_everything());
}

void CoreTimeline::add_local_scalar(const AccessPlan& plan) {
  const Operand& element = plan.operands().front();
  const bool stores = element.is_result();
  reads_ub_scalars_ = reads_ub_scalars_ || !stores;
  if (is_only_address(plan.info)) return;
  TimedStep step = step_at(plan.site, plan.name, Pipe::S, 0);
  // The compiler orders a scalar read after the vector work that it depends on, if the kernel does
  // not. That includes the vector pipe's wait for a load, at a DeQue.
  const auto unseen = std::ranges::find_if(
      unseen_, [&](const Unseen& each) { return each.bytes.holds(element.address); });
  if (!stores && unseen != unseen_.end()) {
    const std::uint32_t signal = signal_of(0, {unseen->kind, Pipe::V, Pipe::S});
    take({.kind = Kind::Set, .pipe = Pipe::V, .call = step.call, .signal = signal});
    take({.kind = Kind::Wait, .call = step.call, .signal = signal});
    unseen_.clear();
    vector_has_waited_ = true;
  }
  step.kind = Kind::Run;
  step.busy.ns = chip_.ns(stores ? chip_.ub_store_cycles : chip_.ub_load_cycles);
  lose(step, Loss::Scalars, step.busy.ns);
  take(step);
}

void CoreTimeline::add_global_scalar(Core& core, const AccessPlan& plan) {
  const Operand& element = plan.operands().front();
  const bool stores = element.is_result();
  const GmTraffic::Place place = traffic_.locate(core, element.address);
  if (!stores) traffic_.note_scalar_read(place);
  if (is_only_address(plan.info)) return;
  TimedStep step = step_at(plan.site, plan.name, Pipe::S, 0);
  step.kind = Kind::Run;
  step.busy.ns = chip_.ns(chip_.gm_scalar_cycles);
  const std::uint64_t line = cache_line_of(place);
  if (std::exchange(scalar_lines_[line % scalar_lines_.size()], line) != line) {
    step.busy.ns += chip_.ns(chip_.gm_scalar_miss_cycles) + setting_.crowd * chip_.far_core_ns;
    // One miss in a GM line brings the rest of it into L2.
    step.busy.priced_bytes = chip_.in_flight_bytes * kScalarLineBytes / kLineBytes;
    traffic_.add_cache_line(place, kScalarLineBytes, stores);
    // The cache line goes back to GM once, as a write of part of a GM line.
    if (stores) {
      traffic_.note_partial_write(place, element.address);
      ++program_.calls[step.call].small_writes;
    }
  }
  (stores ? record_.bytes_written : record_.bytes_read) += element.bytes;
  lose(step, Loss::Scalars, step.busy.ns);
  take(step);
}

// Most of a flush's cost is that the next access misses.
void CoreTimeline::add_cache_flush(Core& core, const detail::CacheFlush& flush, const char* name) {
  if (flush.entire_cache) {
    scalar_lines_.fill(0);
  } else {
    const auto address = reinterpret_cast<std::uintptr_t>(flush.place.address);
    const std::uint64_t line = cache_line_of(traffic_.locate(core, address));
    std::uint64_t& cached = scalar_lines_[line % scalar_lines_.size()];
    if (cached == line) cached = 0;
  }
  const TimedStep step = step_at(flush.site, name, Pipe::S, chip_.copy_call_cycles);
  program_.calls[step.call].is_guess = true;
  take(step);
}

void CoreTimeline::price_gm_copy(Core& core, const AccessPlan& copy, TimedStep& step) {
  const GmTraffic::Place place = traffic_.locate(core, copy.gm_address);
  traffic_.add(place, copy);
  const CopyCost cost = gm_copy_cost(chip_, copy, place.offset, setting_.crowd);
  const bool loads = copy.from == Memory::GM;
  step.issue_ns = chip_.ns(chip_.copy_call_cycles);
  step.busy = cost.busy;
  step.latency = cost.latency;
  step.fixed_ns = static_cast<float>(cost.idle_ns);
  lose(step, Loss::OffLine, cost.off_line_ns);
  if (cost.rows > 1) {
    lose(step, Loss::ShortRows, cost.short_ns);
    lose(step, Loss::RaggedRows, cost.ragged_ns);
  }
  if (loads && copy.to != Memory::UB) {
    record_.l1_bytes += copy.bytes;
    record_.l1_loads.ns += cost.busy.ns;
    record_.l1_loads.priced_bytes += cost.busy.priced_bytes;
  }
  (loads ? record_.bytes_read : record_.bytes_written) += copy.bytes;
  (loads ? record_.rows_read : record_.rows_written) += cost.rows;
  record_.line_bytes += cost.line_bytes * (copy.atomic ? 2 : 1);
  CallSite& call = program_.calls[step.call];
  call.rows += cost.rows;
  call.loads_ub = loads && copy.to == Memory::UB;
  call.is_guess = call.is_guess || copy.atomic || step.loss == Loss::RaggedRows;
  if (!loads && (copy.atomic || copy.bytes < cost.rows * kLineBytes)) ++call.small_writes;
}

void CoreTimeline::price_vector(const AccessPlan& plan, TimedStep& step) {
  const VectorCost cost = vector_cost(chip_, plan);
  // Independent instructions follow one another through the pipe; others wait for it to empty.
  const Operand* result = plan.result();
  bool depends = std::exchange(vector_barrier_, false) || result == nullptr;
  for (const Operand& operand : plan.operands()) {
    depends = depends || last_result_.holds(operand.address);
  }
  last_result_ = result != nullptr ? Stretch{result->address, result->address + result->bytes}
                                   : Stretch{0, UINT64_MAX};
  note_unseen(last_result_, Signal::Kind::Result);
  const double start =
      std::max({std::exchange(vector_has_waited_, false) ? chip_.vector_start_cycles : 0,
                depends ? chip_.vector_drain_cycles : 0, cost.start_cycles});
  const double fixed = start + cost.between_cycles;
  step.issue_ns = chip_.ns(cost.issue_cycles);
  step.busy.ns = chip_.ns(std::max(fixed + cost.work_cycles, chip_.vector_least_cycles));
  step.latency.ns = chip_.ns(chip_.vector_cycles);
  step.fixed_ns = static_cast<float>(chip_.ns(fixed));
  lose(step, Loss::BankConflicts, chip_.ns(cost.conflict_cycles));
  program_.calls[step.call].is_guess = cost.is_guess;
}

// The vector unit runs these by itself: the scalar unit only starts the function. Its loops are the
// hardware's, and SIMT threads do their arithmetic a warp at a time.
void CoreTimeline::add_to_function(Core& core, const AccessPlan& plan) {
  const bool starts = !std::exchange(is_in_function_, true);
  if (starts) take_own_work(plan.site);
  TimedStep step = step_at(plan.site, plan.name, Pipe::V, starts ? chip_.count_call_cycles : 0);
  const bool is_light = plan.info.cost == Cost::BySources;
  double cycles = (starts ? chip_.vector_start_cycles : 0) +
                  (plan.repeats == 0 ? chip_.thread_access_cycles
                   : is_light        ? static_cast<double>(plan.repeats) * chip_.register_cycles
                                     : vector_cost(chip_, plan).work_cycles);
  if (plan.repeats == 0) {
    cycles += static_cast<double>(probes_.work.operations - work_taken_.operations) *
              chip_.operation_cycles / detail::kWarpThreads;
  }
  work_taken_ = probes_.work;
  if (plan.gm_address != 0) {
    const Operand& element = plan.operands().front();
    const bool stores = element.is_result();
    const GmTraffic::Place place = traffic_.locate(core, element.address);
    if (!stores) traffic_.note_scalar_read(place);
    traffic_.add_cache_line(place, element.bytes, stores);
    (stores ? record_.bytes_written : record_.bytes_read) += element.bytes;
    step.busy.priced_bytes = static_cast<double>(element.bytes);
  }
  step.kind = Kind::Run;
  step.busy.ns = chip_.ns(cycles);
  step.latency.ns = chip_.ns(chip_.vector_cycles);
  program_.calls[step.call].is_guess = true;
  reads_ub_scalars_ = reads_ub_scalars_ || plan.repeats == 0;
  note_unseen({0, UINT64_MAX}, Signal::Kind::Result);
  take(step);
}

// A control instruction touches no tensor, so its plan has nothing but its arguments.
void CoreTimeline::add_control(Core& core, const AccessPlan& plan) {
  if (const auto* event = plan.as<BufferEvent>(buffer_event_unit)) {
    add_buffer_event(*event, plan.name);
  } else if (const auto* pipes = plan.as<PipeSync>(detail::pipe_sync_unit)) {
    add_pipe_sync(*pipes, plan.name);
  } else if (const auto* cores = plan.as<CoreSync>(detail::core_sync_unit)) {
    add_core_sync(core, *cores, plan.name);
  } else if (const auto* progress = plan.as<MatmulEvent>(matmul_event_unit)) {
    add_matmul_event(core, *progress);
  } else if (const auto* flush = plan.as<detail::CacheFlush>(detail::cache_flush_unit)) {
    add_cache_flush(core, *flush, plan.name);
  } else {
    take(step_at(plan.site, plan.name, Pipe::S, 1));
  }
}

void CoreTimeline::add(Core& core, const AccessPlan& plan) {
  ++calls_;
  if (plan.info.is_in_function) return add_to_function(core, plan);
  is_in_function_ = false;
  take_own_work(plan.site);
  if (plan.info.element != ElementAccess::None) {
    const bool is_in_gm = plan.operands().front().memory == Memory::GM;
    return is_in_gm ? add_global_scalar(core, plan) : add_local_scalar(plan);
  }
  if (plan.repeats == 0 && plan.bytes == 0) {
    if (plan.pipe == Pipe::S) add_control(core, plan);
    return;
  }
  TimedStep step = step_at(plan.site, plan.name, plan.pipe, chip_.cube_call_cycles);
  step.kind = Kind::Run;
  step.bytes = static_cast<std::uint32_t>(std::min<std::uint64_t>(plan.bytes, UINT32_MAX));
  program_.calls[step.call].bytes += plan.bytes;
  program_.calls[step.call].repeats += plan.repeats;
  if (plan.from == Memory::GM || plan.to == Memory::GM) {
    price_gm_copy(core, plan, step);
  } else if (plan.pipe == Pipe::V) {
    price_vector(plan, step);
  } else if (plan.pipe == Pipe::M) {
    step.busy.ns = chip_.ns(mmad_cycles(plan));
    step.latency.ns = chip_.ns(chip_.mmad_cycles);
  } else {
    step.busy.ns = chip_.ns(local_copy_cycles(chip_, plan));
    step.latency.ns = chip_.ns(chip_.fractal_load_cycles);
  }
  take(step);
}

CoreRecord CoreTimeline::finish() {
  take_own_work(Site::nowhere());
  record_.end = pipeline_.all_done();
  record_.busy = clock_.busy;
  record_.busy[0] += issue_ns_;
  record_.footprint = footprint_of(traffic_.tensors());
  record_.tensors = static_cast<std::uint32_t>(traffic_.tensors().size());
  record_.call_sites = static_cast<std::uint32_t>(
      std::ranges::count_if(program_.calls, [](const CallSite& call) { return call.calls != 0; }));
  record_.contested_lines = traffic_.contested_lines();
  record_.partial_rows = traffic_.partial_rows();
  return std::move(record_);
}

}  // namespace hostcore::timing
