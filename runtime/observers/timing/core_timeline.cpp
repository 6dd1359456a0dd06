#include "observers/timing/core_timeline.h"

#include <algorithm>
#include <utility>

#include "hostcore/blocks.h"
#include "hostcore/detail/scalar.h"

namespace hostcore::timing {
namespace {

using detail::CoreSync;
using detail::PipeSync;
using detail::ScalarOp;

std::uint64_t picoseconds(double ns) {
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(ns * 1000));
}

void lose(SiteRecord& site, Loss loss, double ns) {
  site.lost_ps[static_cast<int>(loss)] += picoseconds(ns);
}

// The value at the key's place in `keys`, added if it is new.
template <class Key, class Value>
Value& value_of(const Key& key, std::vector<Key>& keys, std::vector<Value>& values) {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (keys[i] == key) return values[i];
  }
  keys.push_back(key);
  return values.emplace_back();
}

}  // namespace

Times CoreTimeline::now() {
  Times moment = clock(Pipe::S);
  return moment += scalar_ahead_ns_;
}

Times CoreTimeline::all_done() {
  Times moment = now();
  for (const Times& pipe : clocks_) moment.wait_for(pipe);
  return moment;
}

void CoreTimeline::run_scalar(double cycles) {
  scalar_ahead_ns_ += cycles * chip_.cycle_ns;
  record_.pipes[0].ns += cycles * chip_.cycle_ns;
}

void CoreTimeline::run(const AccessPlan& plan, SiteState& site, double ns, double priced_bytes) {
  Times& pipe = clock(plan.pipe);
  if (plan.pipe == Pipe::S) {
    pipe += std::exchange(scalar_ahead_ns_, 0);
  } else {
    pipe.wait_for(clock(Pipe::S), scalar_ahead_ns_);
  }
  if (record_.spans.size() < most_spans_) {
    record_.spans.push_back(
        {pipe, {ns, priced_bytes}, plan.pipe, plan.name, site.record.site, plan.bytes});
  } else if (most_spans_ != 0) {
    ++record_.spans_dropped;
  }
  pipe += Times::priced(ns, priced_bytes);
  has_waited_[index_of(plan.pipe)] = false;
  Busy& busy = record_.pipes[index_of(plan.pipe)];
  busy.ns += ns;
  busy.priced_bytes += priced_bytes;
  ++busy.instructions;
  ++site.record.calls;
  site.record.bytes += plan.bytes;
  site.record.repeats += plan.repeats;
  site.record.busy_ps += picoseconds(ns);
}

void CoreTimeline::set(Signal& signal, Pipe pipe) {
  signal = {clock(pipe), true};
  signal.at.wait_for(clock(Pipe::S), scalar_ahead_ns_);
}

void CoreTimeline::wait(Signal& signal, Pipe pipe) {
  if (!std::exchange(signal.is_set, false)) return;
  if (pipe == Pipe::S) clock(pipe) += std::exchange(scalar_ahead_ns_, 0);
  clock(pipe).wait_for(signal.at, chip_.flag_cycles * chip_.cycle_ns);
  has_waited_[index_of(pipe)] = true;
}

// Everything later is issued by the scalar unit, so holding that one holds them all.
void CoreTimeline::drain() {
  Signal done{all_done(), true};
  wait(done, Pipe::S);
  has_waited_.fill(true);
}

CoreTimeline::SiteState& CoreTimeline::state_of(const AccessPlan& plan) {
  const Site site = plan.site;
  // In a loop it is nearly always the one after the last, or the same again.
  for (std::size_t step = 0; step < sites_.size(); ++step) {
    SiteState& state = sites_[last_site_];
    if (state.record.site.line == site.line && state.record.name == plan.name &&
        state.record.site.file == site.file && state.record.pipe == plan.pipe &&
        state.type == plan.source_type) {
      return state;
    }
    if (++last_site_ == sites_.size()) last_site_ = 0;
  }
  last_site_ = sites_.size();
  return sites_.emplace_back(
      SiteState{{site, plan.name, plan.pipe}, plan.source_type, vector_cost(plan)});
}

CoreTimeline::BufferSignals& CoreTimeline::signals_of(const Buffer* buffer) {
  return value_of(buffer, buffers_, buffer_signals_);
}

void CoreTimeline::add_buffer_event(const BufferEvent& event) {
  using Op = BufferEvent::Op;
  run_scalar(event.op == Op::InitBuffer ? chip_.init_buffer_cycles : chip_.call_cycles);
  if (event.op == Op::EnQue) {
    set(signals_of(event.buffer).filled, event.from);
  } else if (event.op == Op::DeQue) {
    wait(signals_of(event.buffer).filled, event.to);
  } else if (event.op == Op::Free) {
    set(signals_of(event.buffer).freed, event.from);
  } else if (event.op == Op::Alloc) {
    Signal& freed = signals_of(event.buffer).freed;
    if (single_buffer_.line == 0 && freed.is_set && event.queue->buffers == 1 &&
        event.from != event.to && event.buffer->memory != Memory::L0C) {
      single_buffer_ = event.queue->site;
    }
    wait(freed, event.to);
  } else if (event.op == Op::Reset) {
    drain();
    if (event.pool != nullptr) return;
    buffers_.clear();
    buffer_signals_.clear();
  }
}

void CoreTimeline::add_pipe_sync(const PipeSync& sync) {
  run_scalar(1);  // one machine instruction, where a queue call is many
  if (sync.op == PipeSync::Op::Barrier) {
    if (sync.from == Pipe::All) drain();
    vector_barrier_ = vector_barrier_ || sync.from == Pipe::V;
    return;
  }
  const int flag =
      (sync.id * kPipeSlots + static_cast<int>(sync.from)) * kPipeSlots + static_cast<int>(sync.to);
  Signal& signal = value_of(flag, flags_, flag_signals_);
  if (sync.op == PipeSync::Op::Set) return set(signal, sync.from);
  wait(signal, sync.to);
}

void CoreTimeline::arrive(const Core& core, const CoreSync& sync) {
  Signal reached{all_done()};
  if (sync.op == CoreSync::Op::SetFlag && sync.pipe != Pipe::All) set(reached, sync.pipe);
  links_.arrive(core, sync, reached.at);
}

void CoreTimeline::add_core_sync(const Core& core, const CoreSync& sync) {
  run_scalar(chip_.call_cycles);
  const std::optional<Times> others = links_.leave(core, sync);
  if (!others) return;
  Signal signal{*others, true};
  signal.at += chip_.cross_core_ns;
  wait(signal, Pipe::S);
}

void CoreTimeline::add_scalar(Core& core, const AccessPlan& plan, SiteState& site) {
  double ns = chip_.ub_scalar_cycles * chip_.cycle_ns;
  if (const auto* local = plan.as<detail::LocalScalar>(detail::local_scalar_unit)) {
    const ScalarOp op = local->op;
    reads_ub_scalars_ = reads_ub_scalars_ || op != ScalarOp::Store;
    if (op == ScalarOp::Pointer) return;
    // The compiler orders a scalar read after the vector work before it, if the kernel does not.
    // That includes the vector pipe's wait for a load, at a DeQue.
    if (op != ScalarOp::Store) {
      Signal result{clock(Pipe::V), true};
      wait(result, Pipe::S);
      has_waited_[index_of(Pipe::V)] = true;
    }
  } else {
    const auto& access = *plan.as<detail::GlobalScalar>(detail::global_scalar_unit);
    constexpr std::uint64_t kCacheLineBytes = 64;
    const auto address = reinterpret_cast<std::uintptr_t>(access.place.address);
    const GmTraffic::Place place = traffic_.locate(core, address);
    if (access.op != ScalarOp::Store) traffic_.note_scalar_read(place);
    if (access.op == ScalarOp::Pointer) return;
    // Tensors start far apart in the cache, wherever the host put them.
    constexpr std::uint64_t kTensorStep = (std::uint64_t{1} << 40) + 97;
    const std::uint64_t line = (place.tensor + 1) * kTensorStep + place.offset / kCacheLineBytes;
    if (std::exchange(scalar_lines_[line % scalar_lines_.size()], line) != line) {
      ns += chip_.load_cycles * chip_.cycle_ns;
      // The cache line goes back to GM once, as a write of part of a GM line.
      if (access.op == ScalarOp::Store) {
        traffic_.note_partial_write(place, address);
        ++site.record.small_writes;
      }
    }
    (access.op == ScalarOp::Store ? record_.bytes_written : record_.bytes_read) += access.bytes;
  }
  lose(site.record, Loss::Scalars, ns);
  run(plan, site, ns);
}

void CoreTimeline::add_gm_copy(Core& core, const AccessPlan& copy, SiteState& site) {
  const GmTraffic::Place place = traffic_.locate(core, copy.gm_address);
  traffic_.add(place, copy);
  const CopyCost cost = gm_copy_cost(chip_, copy, place.offset);
  const bool loads = copy.from == Memory::GM;
  const double ns = cost.total_ns();
  const double priced_bytes = cost.line_bytes * (loads ? 1 : chip_.store_price_share);
  run(copy, site, ns, priced_bytes);
  if (loads && copy.to != Memory::UB) {
    if (copy.converts_layout) record_.nz_bytes += copy.bytes;
    record_.l1_loads.ns += ns;
    record_.l1_loads.priced_bytes += priced_bytes;
  }
  (loads ? record_.bytes_read : record_.bytes_written) += copy.bytes;
  (loads ? record_.rows_read : record_.rows_written) += cost.rows;
  record_.line_bytes += cost.line_bytes * (copy.atomic ? 2 : 1);
  site.record.rows += cost.rows;
  if (!loads && (copy.atomic || copy.bytes < cost.rows * kLineBytes)) ++site.record.small_writes;
  lose(site.record, Loss::SmallCopies, cost.start_ns + (cost.rows == 1 ? cost.short_ns : 0));
  lose(site.record, Loss::OffLine, cost.off_line_ns);
  if (cost.rows == 1) return;
  lose(site.record, Loss::ShortRows, cost.short_ns);
  lose(site.record, Loss::RaggedRows, cost.ragged_ns);
}

void CoreTimeline::add_vector(const AccessPlan& plan, SiteState& site) {
  const auto repeats = static_cast<double>(plan.repeats);
  const double rate = site.vector.cycles_per_repeat;
  const double conflicts = std::max(0.0, bank_cycles(plan) - rate) * repeats;
  const double work =
      plan.repeats != 0 ? rate * repeats + conflicts : local_copy_ns(chip_, plan) / chip_.cycle_ns;
  // Independent instructions follow one another through the pipe; others wait for it to empty.
  const Operand* result = plan.repeats != 0 ? plan.result() : nullptr;
  bool depends = std::exchange(vector_barrier_, false) || result == nullptr;
  for (const Operand& operand : plan.operands()) {
    depends = depends || (operand.use != Use::Scratch && operand.address >= last_result_begin_ &&
                          operand.address < last_result_end_);
  }
  last_result_begin_ = result != nullptr ? result->address : 0;
  last_result_end_ = result != nullptr ? result->address + result->bytes : 0;
  const double start = has_waited_[index_of(Pipe::V)] ? chip_.vector_start_cycles
                       : depends                      ? chip_.vector_drain_cycles
                                                      : 0;
  const double cycles = start + (site.vector.passes - 1) * chip_.vector_drain_cycles +
                        std::max(work, chip_.vector_least_cycles);
  lose(site.record, Loss::ShortVectors, (cycles - work) * chip_.cycle_ns);
  lose(site.record, Loss::BankConflicts, conflicts * chip_.cycle_ns);
  run(plan, site, cycles * chip_.cycle_ns);
}

void CoreTimeline::add(Core& core, const AccessPlan& plan) {
  ++calls_;
  if (const auto* event = plan.as<BufferEvent>(buffer_event_unit)) return add_buffer_event(*event);
  if (const auto* sync = plan.as<PipeSync>(detail::pipe_sync_unit)) return add_pipe_sync(*sync);
  if (const auto* sync = plan.as<CoreSync>(detail::core_sync_unit))
    return add_core_sync(core, *sync);
  if (plan.pipe == Pipe::S && plan.flow != nullptr) return add_scalar(core, plan, state_of(plan));
  if (plan.repeats == 0 && plan.bytes == 0) return run_scalar(plan.pipe == Pipe::S ? 1 : 0);
  run_scalar(chip_.call_cycles);
  SiteState& site = state_of(plan);
  if (plan.from == Memory::GM || plan.to == Memory::GM) {
    add_gm_copy(core, plan, site);
  } else if (plan.pipe == Pipe::V) {
    add_vector(plan, site);
  } else if (plan.pipe == Pipe::M) {
    const double start = has_waited_[index_of(Pipe::M)] ? chip_.mmad_start_cycles : 0;
    run(plan, site, (start + mmad_cycles(chip_, plan)) * chip_.cycle_ns);
  } else {
    run(plan, site, local_copy_ns(chip_, plan));
  }
}

CoreRecord CoreTimeline::finish() {
  record_.end = all_done();
  record_.tensors = static_cast<std::uint32_t>(traffic_.tensors().size());
  record_.contested_lines = traffic_.contested_lines();
  return std::move(record_);
}

std::vector<SiteRecord> CoreTimeline::sites() const {
  std::vector<SiteRecord> records;
  records.reserve(sites_.size());
  for (const SiteState& state : sites_) records.push_back(state.record);
  return records;
}

}  // namespace hostcore::timing
