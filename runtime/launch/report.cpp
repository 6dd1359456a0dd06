#include "launch/report.h"

#include <algorithm>
#include <atomic>
#include <cstdio>

#include "base/environment.h"
#include "base/process.h"
#include "base/raise.h"
#include "hostcore/profile.h"
#include "launch/journal.h"

namespace hostcore {
namespace {

// What the environment asks for, which is read once.
struct ReportSettings {
  std::string report_path = environment("HOSTCORE_REPORT");
  bool checks = environment("HOSTCORE_MODE") == "check";
  bool leaks = is_switched_on("HOSTCORE_LEAKS");
};

// These are never destroyed: the application's static destructors may still launch and free.
const ReportSettings& report_settings() {
  static const ReportSettings& instance = *new ReportSettings;
  return instance;
}

struct ProcessReport {
  Journal journal{report_settings().report_path};
  ForkSafeMutex mutex;  // for the rest
  std::uint64_t allocations = 0;
  std::map<const void*, std::pair<std::uint64_t, Fault>> leaks;  // if they stay; by order made
};

std::atomic<bool> host_raises_faults = false;

void finish_report();

ProcessReport& process() {
  static ProcessReport& instance = []() -> ProcessReport& {
    finish_at_exit(finish_report);
    return *new ProcessReport;
  }();
  return instance;
}

void print(std::span<const Fault> findings) {
  std::string text;
  for (const Fault& fault : findings) text += to_string(fault);
  std::fwrite(text.data(), 1, text.size(), stderr);
}

// A program that ignores return codes must still fail under HOSTCORE_MODE=check.
void fail_at_exit_for(std::span<const Fault> printed) {
  if (std::ranges::count(printed, Severity::Error, &Fault::severity) != 0)
    fail_at_exit(1, "the checker found errors");
}

void finish_report() {
  ProcessReport& state = process();
  const std::lock_guard lock(state.mutex);
  std::map<std::uint64_t, Fault> in_order;
  for (const auto& [data, leak] : state.leaks) in_order.insert(leak);
  std::vector<Fault> leaks;
  leaks.reserve(in_order.size());
  for (auto& [order, fault] : in_order) leaks.push_back(std::move(fault));
  if (!leaks.empty()) print(state.journal.add(leaks, nullptr));
  if (!state.journal.flush()) fail_at_exit(2, "HOSTCORE_REPORT could not be written");
}

// Whoever asks for the checker wants to hear of a crash too.
[[gnu::constructor]] void catch_crashes_under_check() {
  if (environment("HOSTCORE_MODE") == "check") catch_crashes();
}

[[gnu::noinline]] void record(const Launch& launch, LaunchResult& result) {
  LaunchSummary summary{std::string(launch.kernel), launch.block_dim};
  if (result.profile != nullptr) summary.npu_estimate_us = result.profile->npu_estimate_us;
  const std::vector<Fault> fresh = process().journal.add(result.findings, &summary);
  if (!report_settings().checks || launch.options.mode || result.findings.empty()) return;
  print(fresh);
  if (!host_raises_faults) fail_at_exit_for(result.findings);
  auto check = result.check != nullptr ? *result.check : CheckRecord();
  check.findings_printed = true;
  result.check = std::make_shared<CheckRecord>(std::move(check));
}

}  // namespace

void report_launch(const Launch& launch, LaunchResult& result) {
  if (!result.printed.empty()) {
    std::fwrite(result.printed.data(), 1, result.printed.size(), stdout);
    std::fflush(stdout);
  }
  const ReportSettings& asked = report_settings();
  if (asked.checks || !asked.report_path.empty()) record(launch, result);
}

void print_findings(const LaunchResult& result) {
  if (result.check == nullptr || !result.check->findings_printed) print(result.findings);
}

bool report_host_fault(const Fault& fault) {
  if (!report_settings().checks && report_settings().report_path.empty()) return false;
  const std::vector<Fault> fresh = process().journal.add({&fault, 1}, nullptr);
  if (!report_settings().checks) return false;
  print(fresh);
  fail_at_exit_for({&fault, 1});
  return true;
}

void note_host_allocation(const void* data, std::uint64_t bytes, const char* api, const char* file,
                          std::uint32_t line) {
  if (!report_settings().leaks || data == nullptr) return;
  Fault leak = make_fault(FaultId::HostMemory, detail::Site::here(file, line),
                          message("{} bytes from {} are never freed", bytes, api));
  leak.severity = Severity::Warning;
  ProcessReport& state = process();
  const std::lock_guard lock(state.mutex);
  state.leaks[data] = {state.allocations++, std::move(leak)};
}

void note_host_free(const void* data) {
  if (!report_settings().leaks) return;
  const std::lock_guard lock(process().mutex);
  process().leaks.erase(data);
}

const GmStore* CheckRecord::store_at(const void* pointer) const {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  const auto next = std::ranges::upper_bound(stores, address, {}, &GmStore::address);
  if (next == stores.begin()) return nullptr;
  const GmStore& store = *std::prev(next);
  return address - store.address < store.bytes ? &store : nullptr;
}

}  // namespace hostcore

// For torch_npu, which calls it by name. There every kernel's fault becomes an exception, which a
// program cannot overlook and may mean to catch, so the exit status is left to the program.
extern "C" HOSTCORE_API void hostcore_host_raises_faults() {
  hostcore::catch_crashes();
  hostcore::host_raises_faults = true;
}
