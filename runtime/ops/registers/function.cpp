#include "ops/registers/function.h"

#include "ops/call.h"
#include "simd/dispatch/lane_index.h"

namespace hostcore {

constinit thread_local detail::RegisterShortcuts detail::register_shortcuts;

using namespace registers;

namespace {

// The 950's rates are not published, so an instruction costs what a repeat of its kind does on A2.
constexpr OpInfo register_row(const char* name, Cost cost) {
  return {.name = name,
          .types = on_950_only(),
          .cost = cost,
          .always_runs = true,
          .is_in_function = true};
}

const Op kRows[] = {Op(register_row("register arithmetic", Cost::BySources)),
                    Op(register_row("register Exp", Cost::Exp)),
                    Op(register_row("register Div", Cost::Div))};

}  // namespace

VectorState& registers::first_use(Core& core, Site site) {
  core.require(arch_set(Arch::Ascend950), "vector functions", site);
  VectorState& state = core.attachments.get<VectorState>();
  state.ub = core.memory.arena(Memory::UB);
  state.ub_bytes = core.chip().ub_bytes;
  open_shortcuts(core, state);
  return state;
}

void registers::open_shortcuts(const Core& core, const VectorState& state) {
  if (core.observed()) return;
  static_assert(offsetof(simd::LaneLoop, run) == 0);
  const auto as_shortcuts = [](const simd::LaneLoop* const* loops) {
    return reinterpret_cast<const detail::RegisterShortcuts::Loop*>(loops);
  };
  const bool has_plain_casts =
      (state.control.bits & (Control::kKeepsNan | Control::kWrapsIntegers)) == 0 &&
      !core.saturates();
  // Sums and narrowing Casts rest on a guess, so the first of each takes the long way and says so.
  detail::register_shortcuts = {
      // The 950's own table lacks the loops whose subnormals the caller has to flush.
      .arithmetic = as_shortcuts(core.saturates() ? core.direct_loops
                                                  : direct_lane_loops(core.isa(), Arch::A2, false)),
      .casts = {has_plain_casts ? as_shortcuts(core.direct_loops) : nullptr},
      .wraps_integers = (state.control.bits & Control::kIsGlobal) == 0,
      .converts_halves = core.isa() != Isa::Sse2,
      .ub = reinterpret_cast<std::uintptr_t>(state.ub),
      .ub_blocks =
          state.ub_bytes < kPairBytes ? 0 : (state.ub_bytes - kPairBytes) / kBlockBytes + 1};
}

void registers::observe_instruction(Core& /*core*/, const char* api, const RegisterRef& dst,
                                    Cost cost) {
  Call call(*std::ranges::find(kRows, cost, &OpInfo::cost), dst.type, dst.site, api);
  if (!call.is_ignored())
    call.run(
        dst.parts, [] {}, [](Tracer&) {});
}

detail::VectorFunction::VectorFunction(Site site) {
  VectorState& state = state_of(Core::current(site), site);
  if (state.open_functions++ == 0) state.unordered.clear();
}

detail::VectorFunction::~VectorFunction() {
  --Core::current_or_null()->attachments.get<VectorState>().open_functions;
}

void detail::note_guess(Site site, const char* rule) { rests_on_guess(site, rule); }

void detail::note_first(Guess guess, Site site) {
  constexpr const char* kRules[] = {
      "a load's or a store's distribution does what its name says",
      "an AddrReg counts elements, but bytes for a mask",
      "a product and its sum in registers are rounded once",
      "the Max or Min of a register leaves its first index in lane 1, and zeros in the rest",
      "a Cast to an integer saturates while bit 60 of CTRL is set, whatever its trait says",
      "a register call works on its register's type where it is given another",
      "Sqrt and Rsqrt give the same with FAST_INVERSE or precisionMode as without"};
  // The end of that state clears the bits.
  state_of(Core::current(site), site);
  register_shortcuts.noted |= 1U << static_cast<int>(guess);
  rests_on_guess(site, kRules[static_cast<int>(guess)]);
}

void detail::order_stores_before_loads(Site site) {
  state_of(Core::current(site), site).unordered.clear();
}

}  // namespace hostcore
