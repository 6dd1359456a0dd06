#include "hostcore/detail/control.h"

#include "machine/team.h"
#include "ops/registers/function.h"

// SetCtrlSpr and its kin.
namespace hostcore {

using namespace registers;

namespace {

std::uint64_t field(int first, int last, Site site) {
  if (first < 0 || last < first || last > 63)
    raise(FaultId::ParameterRange, site, message("CTRL has no bits {} to {}", first, last));
  return ~0ULL >> (63 - last + first) << first;
}

Control& control_of(Core& core, Site site) {
  core.require(arch_set(Arch::Ascend950), "CTRL register that a kernel can reach", site);
  return core.attachments.get<VectorState>().control;
}

std::uint64_t at_start(const Core& core) {
  return Control::kIsGlobal | (core.team().settings().saturates ? 0 : Control::kKeepsInfinity);
}

std::uint64_t current(const Core& core, const Control& control) {
  return control.bits | (control.has_chosen ? 0 : at_start(core) & Control::kKeepsInfinity);
}

}  // namespace

std::int64_t detail::control_bits(int first, int last, Site site) {
  Core& core = Core::current(site);
  const std::uint64_t bits = current(core, control_of(core, site));
  return static_cast<std::int64_t>((bits & field(first, last, site)) >> first);
}

void detail::set_control_bits(int first, int last, const std::int64_t* value, Site site) {
  Core& core = Core::current(site);
  Control& control = control_of(core, site);
  const std::uint64_t chosen = field(first, last, site);
  const std::uint64_t given =
      value != nullptr ? static_cast<std::uint64_t>(*value) << first : at_start(core);
  const std::uint64_t bits = (current(core, control) & ~chosen) | (given & chosen);
  if (const std::uint64_t unknown = bits & ~Control::kKnown) {
    raise(FaultId::NotImplemented, site,
          message("hostcore cannot set bit {} of CTRL; it has 48, 50, 59 and 60",
                  __builtin_ctzll(unknown)));
  }
  if ((chosen & Control::kKeepsInfinity) != 0) control.has_chosen = value != nullptr;
  control.bits = control.has_chosen ? bits : bits & ~Control::kKeepsInfinity;
  core.set_saturation(control.overrides_casts() ? (bits & Control::kKeepsInfinity) == 0
                                                : core.team().settings().saturates);
  // Only the general way asks CTRL about a Cast.
  static const simd::LaneLoop* no_loops[detail::LaneKey::kCount];
  if ((bits & (Control::kKeepsNan | Control::kWrapsIntegers)) != 0) core.direct_loops = no_loops;
  open_shortcuts(core, state_of(core, site));
}

}  // namespace hostcore
