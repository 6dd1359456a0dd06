#include "tune/evaluation.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "hostcore/input_error.h"

namespace hostcore::tools {
namespace {

bool ties_with(const Evaluation& leader, const Evaluation& other, Target target) {
  if (target == Target::Cpu) return spread_of(other.cpu_us).low <= spread_of(leader.cpu_us).high;
  return other.npu_estimate_us <= leader.npu_estimate_us.value_or(0) * (1 + kNpuTieShare);
}

}  // namespace

const char* name_of(Target target) { return target == Target::Npu ? "npu" : "cpu"; }

Target parse_target(std::string_view name) {
  if (name == "npu") return Target::Npu;
  if (name == "cpu") return Target::Cpu;
  throw InputError(fmt::format("tuning is for npu or cpu, not '{}'", name));
}

const char* name_of(Evaluation::Status status) {
  constexpr const char* kNames[] = {"verified",     "wrong-output",  "fault",
                                    "does-not-fit", "compile-error", "not-run"};
  return kNames[static_cast<int>(status)];
}

Spread spread_of(std::vector<double> samples) {
  if (samples.empty()) return {};
  std::ranges::sort(samples);
  const auto quantile = [&](double share) {
    const double place = share * static_cast<double>(samples.size() - 1);
    const auto below = static_cast<std::size_t>(place);
    const double next = samples[std::min(below + 1, samples.size() - 1)];
    return samples[below] + (place - static_cast<double>(below)) * (next - samples[below]);
  };
  return {quantile(0.25), quantile(0.5), quantile(0.75)};
}

std::optional<double> time_of(const Evaluation& evaluation, Target target) {
  if (evaluation.status != Evaluation::Status::Verified) return std::nullopt;
  if (target == Target::Npu) return evaluation.npu_estimate_us;
  if (evaluation.cpu_us.empty()) return std::nullopt;
  return spread_of(evaluation.cpu_us).median;
}

std::vector<Evaluation> rank(std::vector<Evaluation> evaluations, Target target) {
  std::vector<std::tuple<bool, double, std::size_t>> order;
  for (std::size_t i = 0; i < evaluations.size(); ++i) {
    const std::optional<double> time = time_of(evaluations[i], target);
    order.emplace_back(!time, time.value_or(static_cast<int>(evaluations[i].status)), i);
  }
  std::ranges::sort(order);
  std::vector<Evaluation> ranked;
  std::size_t leader = 0;
  for (const auto& [has_no_time, time, index] : order) {
    Evaluation& next = ranked.emplace_back(std::move(evaluations[index]));
    next.is_tied = !has_no_time && ranked.size() > 1 && ties_with(ranked[leader], next, target);
    if (next.is_tied) {
      ranked[leader].is_tied = true;
    } else {
      leader = ranked.size() - 1;
    }
    next.place = has_no_time ? 0 : static_cast<std::uint32_t>(leader + 1);
  }
  return ranked;
}

}  // namespace hostcore::tools
