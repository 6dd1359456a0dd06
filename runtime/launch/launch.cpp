#include "hostcore/launch.h"

#include <new>

#include "base/raise.h"
#include "hostcore/input_error.h"
#include "launch/report.h"
#include "launch/settings.h"
#include "machine/core.h"
#include "machine/function_type.h"
#include "machine/team.h"
#include "observers/check/checker.h"
#include "observers/check/options.h"
#include "observers/timing/timeline.h"

namespace hostcore {
namespace {

LaunchResult refusal(const Launch& launch, Fault fault) {
  fault.kernel = launch.kernel;
  return {.findings = {std::move(fault)}};
}

LaunchResult run_or_refuse(const Launch& launch, void (*body)(const void*), const void* context,
                           std::span<const void* const> arguments, detail::AnyFunction function) {
  try {
    if (Core::current_or_null() != nullptr) throw InputError("a kernel cannot launch a kernel");
    const Settings settings = resolve_settings(launch);
    GmMap gm(launch.buffers, arguments);
    // An entry's image may turn the first team away, before any of the kernel's code has run.
    for (KernelNeeds needs{type_of_function(launch, *settings.chip, function)};;) {
      Team team(launch, settings, needs, gm);
      if (settings.mode == Mode::Check) team.add_observer(make_checker(team));
      if (settings.profiles) team.add_observer(make_timeline(team));
      if (auto result = team.run(body, context)) {
        drop_suppressed_guesses(launch.options.check, result->findings);
        return std::move(*result);
      }
      needs = team.wanted();
    }
  } catch (const InputError& error) {
    return refusal(launch, make_fault(FaultId::ParameterRange, Site::nowhere(), error.what()));
  } catch (KernelFault& thrown) {
    return refusal(launch, std::move(thrown.fault));
  } catch (const std::bad_alloc&) {
    return refusal(launch,
                   make_fault(FaultId::HostMemory, Site::nowhere(), "the host is out of memory"));
  }
}

}  // namespace

LaunchResult detail::run_launch(const Launch& launch, void (*body)(const void*),
                                const void* context, std::span<const void* const> arguments,
                                AnyFunction function) {
  LaunchResult result = run_or_refuse(launch, body, context, arguments, function);
  report_launch(launch, result);
  return result;
}

}  // namespace hostcore
