#include "observers/check/checker.h"

#include <cstring>

#include "observers/check/core_events.h"
#include "observers/check/definedness.h"
#include "observers/check/handshakes.h"
#include "observers/check/numerics.h"
#include "observers/check/overruns.h"
#include "observers/check/parameters.h"
#include "observers/check/pipe_events.h"
#include "observers/check/pipe_races.h"
#include "observers/check/scalar_cache.h"
#include "observers/check/spin_watch.h"
#include "observers/check/stores.h"
#include "observers/check/unit_flags.h"
#include "observers/check/views.h"
#include "observers/probes/probes.h"
#include "ops/scalar/workspace.h"

// Hands each instruction to the parts that care about it. docs/checker.md has the model.
namespace hostcore::check {
namespace {

// An element of GM that operator() has handed out, and what it held then.
struct Reference {
  const OpInfo* info;
  DType type;
  Site site;
  Operand element;
  std::uint64_t value;
};

// What the checker knows of one core while it runs.
struct CoreState {
  // However the core ends, it needs its turn to do so.
  ~CoreState() {
    if (spin_watch != nullptr) spin_watch->enter_runtime(slot);
  }

  SpinWatch* spin_watch = nullptr;
  const Probes* probes = nullptr;
  CrampedWorkspace* workspace = nullptr;
  std::uint32_t slot = 0;
  bool is_in_instruction = false;
  std::optional<Reference> reference;  // from the last instruction
  Clocks clocks;
  PipeEvents events;
  AccessLog local_accesses;
  Definedness definedness;
  Overruns overruns;
  ViewWatch views;
  UnitFlags unit_flags;
  ReservedTopWatch reserved_top;
  RegisterWatch registers;
  Handshakes::Polls polls;
  Numerics numerics;
  DeadStores dead_stores;
};

CheckSettings settings_of(const Team& team) {
  const CheckOptions* given = team.launch().options.check;
  CheckOptions options = given != nullptr ? *given : CheckOptions();
  if (!team.wanted().auto_sync && !options.auto_sync) options.auto_sync = false;
  return CheckSettings(options);
}

class Checker final : public Observer {
 public:
  explicit Checker(Team& team)
      : context_{team, settings_of(team)}, contents_(team), spin_watch_(team) {}

  // Shared state then needs no lock, and the report is the same every time.
  bool wants_one_thread() const override { return true; }
  void begin_core(Core& core) override;
  bool before(Core& core, const AccessPlan& plan) override;
  void after(Core& core, const AccessPlan& plan) override;
  void on_buffer_event(Core& core, const Instruction& instruction) override;
  void on_mistake(Core& core, const OperandName& name, const Fault& fault) override;
  void end_core(Core& core) override;
  void finish(LaunchResult& result) override;

 private:
  [[gnu::always_inline]] Step step_of(Core& core, CoreState& state, const AccessPlan& plan) {
    return {moment_of(context_, core, state.clocks, plan.site, plan.name, state.probes->path),
            plan};
  }
  void follow_buffer_event(Core& core, CoreState& state, const BufferEvent& event);
  void on_control(const Step& step, CoreState& state);
  bool is_element_to_follow(const Step& step, CoreState& state);
  void on_data(const Step& step, CoreState& state);
  void before_gm_store(const Step& step, const Operand& dst);
  void on_gm_data(const Step& step, CoreState& state);
  void on_raw_gm_access(const Step& step, CoreState& state, const Operand& element);
  void settle_reference(Core& core, CoreState& state);
  void add_stack(Fault& stop) const;

  Context context_;
  Footprint footprint_;
  CoreEvents core_events_;
  Handshakes handshakes_;
  GmRaces races_;
  ScalarCache cache_;
  GmContents contents_;
  Provenance provenance_;
  bool saw_raw_gm_access_ = false;
  bool saw_probes_ = false;
  std::uint64_t most_core_bytes_ = 0;
  std::vector<CoreState*> states_ = std::vector<CoreState*>(context_.team.cores());  // by slot
  probes::CallPath paths_;
  std::vector<const probes::CallPath*> last_paths_{context_.team.cores(), nullptr};  // by slot
  SpinWatch spin_watch_;
};

void Checker::begin_core(Core& core) {
  CoreState& state = core.attachments.get<CoreState>();
  state.spin_watch = &spin_watch_;
  state.slot = core.slot();
  states_[core.slot()] = &state;
  Probes& probes = Probes::of(core);
  probes.root = &paths_;
  probes.last_path = &last_paths_[core.slot()];
  state.probes = &probes;
  state.workspace = &core.attachments.get<CrampedWorkspace>();
  state.workspace->range = cramped_workspace_of(core);
  spin_watch_.begin_core(core.slot());
}

bool Checker::before(Core& core, const AccessPlan& plan) {
  spin_watch_.enter_runtime(core.slot());
  CoreState& state = *states_[core.slot()];
  if (state.reference) settle_reference(core, state);
  state.is_in_instruction = true;
  if (plan.is_arithmetic) {
    if (context_.settings.numerics) state.numerics.before(plan);
  } else if (const auto* sync = plan.as<detail::CoreSync>(detail::core_sync_unit)) {
    core_events_.before(step_of(core, state, plan), *sync);
  } else if (plan.pipe != Pipe::MTE2) {
    const Operand* result = plan.result();
    if (result != nullptr && result->memory == Memory::GM)
      before_gm_store(step_of(core, state, plan), *result);
  }
  return true;
}

[[gnu::noinline]] void Checker::before_gm_store(const Step& step, const Operand& dst) {
  const AccessPlan& plan = step.plan;
  if (plan.stored != nullptr) {
    handshakes_.before_store(step, dst.bytes);
    cache_.before_store(std::memcmp(dst.data, plan.stored, dst.bytes) == 0);
    return races_.before_store(dst, dst.bytes, 1, 0);
  }
  handshakes_.before_store(step, plan.bytes);
  if (!plan.atomic) {
    races_.before_store(dst, plan.bytes / plan.bursts, plan.bursts, plan.gm_pitch);
  } else if (is_float(step.core.registers.atomic_type)) {
    handshakes_.before_float_atomic(step);
  }
}

void Checker::after(Core& core, const AccessPlan& plan) {
  CoreState& state = *states_[core.slot()];
  const Step step = step_of(core, state, plan);
  plan.flow != nullptr ? on_data(step, state) : on_control(step, state);
  state.is_in_instruction = false;
  spin_watch_.leave_runtime(core.slot());
}

void Checker::on_buffer_event(Core& core, const Instruction& instruction) {
  const auto& event = static_cast<const BufferEvent&>(instruction);
  CoreState& state = *states_[core.slot()];
  if (spin_watch_.may_lend() || state.reference || state.definedness.cares_about(event))
    return follow_buffer_event(core, state, event);
  state.events.on_buffer_event(context_, core, state.clocks, event, state.probes->path);
}

[[gnu::noinline]] void Checker::follow_buffer_event(Core& core, CoreState& state,
                                                    const BufferEvent& event) {
  spin_watch_.enter_runtime(core.slot());
  if (state.reference) settle_reference(core, state);
  const probes::CallPath* path = state.probes->path;
  state.events.on_buffer_event(context_, core, state.clocks, event, path);
  state.definedness.on_buffer_event(context_.calls.id_of(event.site, event.name(), path), event,
                                    state.probes->sees_everything());
  spin_watch_.leave_runtime(core.slot());
}

[[gnu::noinline]] void Checker::on_control(const Step& step, CoreState& state) {
  if (const auto* pipes = step.plan.as<detail::PipeSync>(detail::pipe_sync_unit)) {
    state.events.on_sync(step, *pipes);
  } else if (const auto* cores = step.plan.as<detail::CoreSync>(detail::core_sync_unit)) {
    core_events_.after(step, *cores);
    if (cores->in_software) contents_.check_zeroed(step, *cores);
    state.polls.note_progress();
  } else if (const auto* write = step.plan.as<detail::SetState>(detail::state_unit)) {
    state.registers.on_write(step, *write);
  } else if (const auto* flush = step.plan.as<detail::CacheFlush>(detail::cache_flush_unit)) {
    cache_.on_flush(step, *flush);
    state.polls.note_look();
    // The scalar unit goes on only when the write-back is done.
    state.clocks.order(Pipe::S, Pipe::S);
  }
}

void Checker::on_mistake(Core& core, const OperandName& name, const Fault& fault) {
  spin_watch_.enter_runtime(core.slot());
  CoreState& state = *states_[core.slot()];
  const CallId call = context_.calls.id_of(name.site, name.api, state.probes->path);
  Words words{fault.message};
  words.insert(words.end(), fault.notes.begin(), fault.notes.end());
  if (name.buffer != nullptr) {
    state.overruns.on_mistake(context_, core.slot(), call, *name.buffer, words);
  } else {
    context_.findings.add({fault.id, fault.severity, call, 0, name.role}, core.slot(),
                          [&] { return words; });
  }
  if (!state.is_in_instruction) spin_watch_.leave_runtime(core.slot());
}

// False for a reference or a pointer, whose later use is another matter.
[[gnu::noinline]] bool Checker::is_element_to_follow(const Step& step, CoreState& state) {
  const AccessPlan& plan = step.plan;
  const Operand& element = plan.operands().front();
  const bool is_local = element.memory != Memory::GM;
  // In a MIX launch the cube core runs the vector cores' code too, but has no UB to speak of.
  if (is_local && step.core.identity.kind == CoreKind::Cube) return false;
  if (is_local && element.use == Use::Read) state.polls.note_look();
  if (plan.info.element == ElementAccess::Value || element.use == Use::Write) {
    if (plan.alignment != 0) check_element_alignment(step);
    return true;
  }
  // Probes tell what becomes of a reference. Without them it has to be guessed.
  const bool is_probed = state.probes->sees_everything();
  if (!is_local) {
    if (!is_probed) on_raw_gm_access(step, state, element);
  } else if (plan.info.element == ElementAccess::Pointer) {
    state.definedness.on_pointer(*element.buffer, is_probed);
  } else if (!is_probed) {
    const std::uint64_t begin = key_of(element.memory, element.address);
    check_local_reference(step, {begin, begin + element.bytes, element.buffer, nullptr},
                          state.local_accesses);
    state.definedness.on_reference(element);
  }
  return false;
}

void Checker::on_data(const Step& step, CoreState& state) {
  if (step.plan.info.element != ElementAccess::None && !is_element_to_follow(step, state)) return;
  footprint_.take(step.plan);
  if (step.plan.bursts != 0) context_.calls.note_copy(step.call);
  if (!step.plan.info.follows_wait) {
    if (footprint_.touches_freed) state.events.check_not_freed(step, footprint_);
    check_local_races(step, footprint_, state.local_accesses);
  }
  if (footprint_.touches_gm) on_gm_data(step, state);
  if (footprint_.touches_plain) state.views.after(step, footprint_);
  state.reserved_top.after(step, footprint_);
  if (step.plan.pipe == Pipe::M || step.plan.pipe == Pipe::Fix)
    state.unit_flags.after(step, footprint_);
  state.definedness.after(step, footprint_, state.overruns.after(step, footprint_), contents_,
                          races_, state.probes->sees_everything());
  if (context_.settings.dead_stores) state.dead_stores.after(step, footprint_);
  if (step.plan.is_arithmetic && context_.settings.numerics)
    state.numerics.after(step, footprint_, state.definedness);
}

void Checker::on_gm_data(const Step& step, CoreState& state) {
  if (may_pass_gm_edge(step.plan)) check_gm_edges(step, footprint_);
  if (step.plan.atomic) check_atomic_type(step);
  if (state.workspace->range != nullptr) check_workspace(step, footprint_, *state.workspace->range);
  races_.after(step, footprint_);
  if (step.plan.pipe == Pipe::S || cache_.holds_lines()) cache_.after(step, footprint_, races_);
  handshakes_.after(step, footprint_, state.polls);
  if (context_.settings.record_stores) provenance_.after(step, footprint_);
}

void Checker::on_raw_gm_access(const Step& step, CoreState& state, const Operand& element) {
  saw_raw_gm_access_ = true;
  const AccessPlan& plan = step.plan;
  if (plan.info.element == ElementAccess::Reference && element.bytes <= sizeof(std::uint64_t)) {
    state.reference = Reference{&plan.info, plan.type, plan.site, element, 0};
    std::memcpy(&state.reference->value, element.data, element.bytes);
  }
  // A pointer's operand has no bytes, so its first element stands for it.
  const std::uint64_t bytes = std::max(element.bytes, bytes_of(plan.type));
  const Piece piece{element.address, element.address + bytes, nullptr, element.range};
  contents_.define(piece.begin, piece.end);
  if (piece.range->role != GmRole::ReadOnly) handshakes_.on_reference(step, piece);
}

// An element that has changed since operator() gave it out was stored to, as by SetValue.
[[gnu::noinline]] void Checker::settle_reference(Core& core, CoreState& state) {
  std::optional<Reference> reference = std::exchange(state.reference, std::nullopt);
  // Once cores run side by side, another may have changed it.
  if (!reference || spin_watch_.has_lent()) return;
  Operand& element = reference->element;
  if (std::memcmp(&reference->value, element.data, element.bytes) == 0) return;
  element.use = Use::Write;
  const std::function<void(Tracer&)> flow = [&](Tracer& tracer) {
    tracer.write(Flow::Lanes, element.all(), {});
  };
  AccessPlan plan(*reference->info, reference->type, reference->site);
  plan.add(element);
  plan.flow = &flow;
  cache_.before_store(false);
  on_data(step_of(core, state, plan), state);
}

void Checker::end_core(Core& core) {
  spin_watch_.enter_runtime(core.slot());
  CoreState& state = *states_[core.slot()];
  if (state.reference) settle_reference(core, state);
  context_.findings.next_instruction();
  state.events.on_exit(context_, core.slot());
  state.registers.on_exit(context_, core);
  cache_.on_exit(core.slot());
  saw_probes_ |= state.probes->core != nullptr;
  most_core_bytes_ = std::max(most_core_bytes_, sizeof state + state.local_accesses.memory_bytes() +
                                                    state.definedness.memory_bytes());
}

void Checker::add_stack(Fault& stop) const {
  for (std::uint32_t slot = 0; slot < last_paths_.size(); ++slot) {
    if (last_paths_[slot] == nullptr || !is_at(stop, context_.team.identity_of(slot))) continue;
    for (std::string& line : last_paths_[slot]->describe()) stop.notes.push_back(std::move(line));
  }
}

void Checker::finish(LaunchResult& result) {
  for (Fault& stop : result.findings) add_stack(stop);
  cache_.finish(context_);
  const bool ran_to_end = result.ok();
  if (ran_to_end) {
    core_events_.finish(context_);
    contents_.finish(context_, races_);
  }
  result.findings =
      context_.findings.sorted(std::move(result.findings), context_.team, context_.settings);
  result.check = std::make_shared<CheckRecord>(
      CheckRecord{.stores = provenance_.list(context_),
                  .stores_may_be_missing = saw_raw_gm_access_ || contents_.saw_raw_stores(),
                  .shadow_bytes = most_core_bytes_ + races_.memory_bytes() + cache_.memory_bytes() +
                                  handshakes_.memory_bytes() + contents_.memory_bytes(),
                  .lacks_probes = !saw_probes_ && ran_to_end});
}

}  // namespace
}  // namespace hostcore::check

std::unique_ptr<hostcore::Observer> hostcore::make_checker(Team& team) {
  return std::make_unique<check::Checker>(team);
}
