#include "hostcore/detail/cpu_debug.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "base/raise.h"
#include "hostcore/check.h"
#include "hostcore/process.h"
#include "launch/program_launch.h"

namespace hostcore {
namespace {

std::atomic<KernelType> program_kernel_type{KernelType::Inferred};
std::atomic<std::uint64_t> program_tiling_key{0};

[[noreturn]] void exit_with(detail::Site site, std::string text) {
  const Fault fault = make_fault(FaultId::HostMemory, site, std::move(text));
  if (!report_host_fault(fault)) std::fputs(to_string(fault).c_str(), stderr);
  std::exit(1);
}

}  // namespace

void detail::set_program_kernel_type(KernelType type) { program_kernel_type = type; }
void detail::set_program_tiling_key(std::uint64_t key) { program_tiling_key = key; }

void* detail::allocate_or_exit(std::size_t bytes, Site site) {
  void* data = gm_allocate(bytes);
  if (data == nullptr) exit_with(site, message("GmAlloc cannot get {} bytes", bytes));
  note_host_allocation(data, bytes, "GmAlloc", site.file, site.line);
  return data;
}

void detail::free_or_exit(void* data, Site site) {
  if (data == nullptr) return;
  note_host_free(data);
  if (!gm_free(data)) {
    exit_with(site, "GmFree of a pointer that GmAlloc did not return, or that is already free");
  }
}

Launch describe_call(const detail::KernelCall& call) {
  catch_crashes();
  return {.kernel = call.name,
          .block_dim = call.block_dim,
          .type = program_kernel_type,
          .tiling_key = program_tiling_key,
          .system_workspace = call.system_workspace,
          .compiled_for = call.settings.chip != nullptr ? &find_chip(call.settings.chip) : nullptr};
}

void tell_of_missing_probes(const LaunchResult& result) {
  static std::atomic<bool> has_told = false;
  if (result.check == nullptr || !result.check->lacks_probes || has_told.exchange(true)) return;
  std::fputs(
      "hostcore: note: check saw only API calls, and no raw pointers, wraps or unset scalars; for "
      "those, let hostcore build the kernel with clang++ 14 or later, and without sanitizers\n",
      stderr);
}

void detail::run_or_exit(const KernelCall& call) {
  const LaunchResult result = run_launch(describe_call(call), call.run, call.closure,
                                         {call.addresses, call.arguments}, call.function);
  print_findings(result);
  tell_of_missing_probes(result);
  if (!result.ok()) std::exit(1);
}

}  // namespace hostcore
