#include "hostcore/matmul.h"

#include <tbb/task_arena.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <string>

#include "c_api/c_call.h"
#include "hostcore/input_error.h"
#include "hostcore/matmul_c.h"
#include "hostcore/profile.h"
#include "matmul/stages.h"

namespace hostcore {
namespace {

using kernels::MatmulArguments;
using kernels::Range;

// The side of equal tiles, none above `most`, that cover one of `parts` shares of `length`.
std::uint32_t even_tile(std::uint64_t length, std::uint32_t parts, std::uint32_t most) {
  const std::uint64_t share = divide_up(std::max<std::uint64_t>(length, 1), parts);
  return static_cast<std::uint32_t>(round_up(divide_up(share, divide_up(share, most)), 32));
}

// On a CPU no copy overlaps a product, so what counts is to copy little: one core for each thread,
// and a chip whose buffers take tiles as large as the caches serve well.
MatmulChoice choice_for_host(const MatmulProblem& problem, const RunOptions& options) {
  static const Chip& roomy = find_chip("custom:l1=1048576,l0a=65536,l0b=524288,l0c=2097152");
  constexpr double kLeastWorkPerThread = 0x1p19;
  const auto m = static_cast<double>(problem.m);
  const auto n = static_cast<double>(problem.n);
  const auto cpus = static_cast<std::uint32_t>(tbb::this_task_arena::max_concurrency());
  const auto cores = static_cast<std::uint32_t>(
      std::clamp<double>(m * n * static_cast<double>(problem.k) / kLeastWorkPerThread, 1,
                         options.threads != 0 ? std::min(options.threads, cpus) : cpus));
  const auto cost = [&](std::uint32_t rows) { return m / rows + n * rows / cores; };
  std::uint32_t grid_rows = 1;
  for (std::uint32_t rows = 2; rows <= cores; ++rows) {
    if (cores % rows == 0 && cost(rows) < cost(grid_rows)) grid_rows = rows;
  }
  const std::uint32_t tile_m = even_tile(problem.m, grid_rows, 512);
  const std::uint32_t tile_n = even_tile(problem.n, cores / grid_rows, tile_m > 128 ? 1024 : 4064);
  // Only an observed launch goes along K in tiles.
  constexpr std::uint32_t kTileK = 32;
  return {&roomy, cores, 1, 4, tile_m, tile_n, kTileK, tile_m, tile_n, kTileK};
}

std::array<GmBuffer, 3> buffers_of(const MatmulPlan& plan, const void* a, const void* b, void* c) {
  constexpr std::uint64_t kMostElements = std::uint64_t{1} << 40;
  const MatmulProblem& p = plan.problem;
  if (std::max({p.m * p.k, p.k * p.n, p.m * p.n}) > kMostElements)
    throw InputError("matmul takes at most 2^40 elements in a matrix");
  // Each of stage 1's launches leaves the rest of C alone.
  const std::array<GmBuffer, 3> buffers{{{a, bytes_of(p.type, p.m * p.k), "a", GmRole::ReadOnly},
                                         {b, bytes_of(p.type, p.k * p.n), "b", GmRole::ReadOnly},
                                         {c, bytes_of(*p.output_type, p.m * p.n), "c",
                                          plan.launches > 1 ? GmRole::InOut : GmRole::Output}}};
  const auto output = reinterpret_cast<std::uintptr_t>(c);
  for (const GmBuffer& buffer : buffers) {
    const auto start = reinterpret_cast<std::uintptr_t>(buffer.data);
    if (buffer.bytes == 0) continue;
    if (start == 0) throw InputError(std::string("matmul's ") + buffer.name + " is null");
    if (&buffer != &buffers[2] && start < output + buffers[2].bytes &&
        output < start + buffer.bytes)
      throw InputError(std::string("matmul's c overlaps ") + buffer.name);
  }
  return buffers;
}

// As if the launches had been one: times and counts add up, and a repeated finding appears once.
void append(LaunchResult& all, const LaunchResult& next) {
  for (const Fault& fault : next.findings) {
    const auto same = std::ranges::find_if(all.findings, [&](const Fault& known) {
      return known.id == fault.id && known.line == fault.line && known.severity == fault.severity;
    });
    if (same == all.findings.end()) {
      all.findings.push_back(fault);
    } else {
      same->occurrences += fault.occurrences;
    }
  }
  if (all.profile == nullptr || next.profile == nullptr) return;
  Profile sum = *all.profile;
  if (sum.npu_estimate_us) {
    // The launches are alike, so the first one's explanation is scaled to the whole.
    const double scale = 1 + next.profile->npu_estimate_us.value_or(0) / *sum.npu_estimate_us;
    for (double* us : {&*sum.npu_estimate_us, &sum.npu_low_us, &sum.npu_high_us}) *us *= scale;
    for (TimePart& part : sum.parts) part.us *= scale;
    for (Advice& advice : sum.advice) advice.gain_us *= scale;
    for (LineTime& line : sum.lines) {
      line.us *= scale;
      line.busy_us *= scale;
    }
  }
  sum.instructions += next.profile->instructions;
  sum.bytes_read += next.profile->bytes_read;
  sum.bytes_written += next.profile->bytes_written;
  all.profile = std::make_shared<Profile>(std::move(sum));
}

template <class T>
LaunchResult run_stage(const MatmulPlan& plan, const Launch& description,
                       const MatmulArguments& arguments) {
  const std::uint32_t stage = *plan.choice.stage;
  if (stage != 1) {
    const auto kernel = stage == 2   ? kernels::in_kernel_loop_kernel<T>
                        : stage == 3 ? kernels::multi_core_kernel<T>
                                     : kernels::tuned_kernel<T>;
    return launch(description, [&] { kernel(arguments); });
  }
  const Range rows = kernels::whole(plan.tiling.M);
  const Range columns = kernels::whole(plan.tiling.N);
  std::optional<LaunchResult> all;
  for (std::uint32_t m = 0; m < rows.size; m += *plan.choice.l1_m) {
    for (std::uint32_t n = 0; n < columns.size; n += *plan.choice.l1_n) {
      LaunchResult result = launch(description, [&] {
        kernels::host_driven_kernel<T>(arguments, rows.part(m, *plan.choice.l1_m),
                                       columns.part(n, *plan.choice.l1_n));
      });
      if (all) {
        append(*all, result);
      } else {
        all = std::move(result);
      }
      if (!all->ok()) return std::move(*all);
    }
  }
  return std::move(*all);
}

template <class T>
LaunchResult run_on_host(const Launch& description, const MatmulArguments& arguments) {
  void (*kernel)(const MatmulArguments&) = nullptr;
  if constexpr (std::is_same_v<T, std::int8_t>) {
    kernel = kernels::api_kernel<T, std::int32_t>;
  } else {
    kernel = arguments.output_type == DType::Float16    ? kernels::api_kernel<T, half>
             : arguments.output_type == DType::BFloat16 ? kernels::api_kernel<T, bfloat16_t>
                                                        : kernels::api_kernel<T, float>;
  }
  return launch(description, [&] { kernel(arguments); });
}

}  // namespace

LaunchResult matmul(const MatmulProblem& problem, const void* a, const void* b, void* c,
                    const MatmulChoice& choice, const RunOptions& options) {
  const Chip& chip = choice.chip != nullptr ? *choice.chip : chip_in_use(options);
  const bool is_named = choice != MatmulChoice{} || options.chip != nullptr ||
                        &chip != &default_chip() || options.profile != nullptr;
  MatmulChoice settled = is_named ? choice : choice_for_host(problem, options);
  if (is_named) settled.chip = &chip;
  const MatmulPlan plan = plan_matmul(problem, settled);
  const std::array<GmBuffer, 3> buffers = buffers_of(plan, a, b, c);
  if (plan.launches == 0) {
    if (buffers[2].bytes != 0) std::memset(c, 0, buffers[2].bytes);
    return {};
  }

  Launch description{.kernel = "matmul",
                     .block_dim = plan.block_dim,
                     .type = KernelType::CubeOnly,
                     .buffers = buffers,
                     .options = options};
  description.options.chip = plan.choice.chip;
  const MatmulArguments arguments{static_cast<GM_ADDR>(const_cast<void*>(a)),
                                  static_cast<GM_ADDR>(const_cast<void*>(b)),
                                  static_cast<GM_ADDR>(c),
                                  *plan.problem.output_type,
                                  !chip.is_split(),
                                  plan.tiling};
  const auto run = [&]<class T>(T) {
    return is_named ? run_stage<T>(plan, description, arguments)
                    : run_on_host<T>(description, arguments);
  };
  return problem.type == DType::Float16    ? run(half{})
         : problem.type == DType::BFloat16 ? run(bfloat16_t{})
         : problem.type == DType::Float32  ? run(float{})
                                           : run(std::int8_t{});
}

}  // namespace hostcore

hostcore_status hostcore_matmul(hostcore_dtype type, const void* a, const void* b,
                                hostcore_dtype output_type, void* c, size_t m, size_t n, size_t k,
                                const hostcore_matmul_tiles* tiles,
                                const hostcore_options* options) {
  using namespace hostcore;
  return kernels::c_call([&] {
    const TilingChoice common = kernels::tiling_from_c(options);
    if (common.ub_bytes || common.tile_elements || common.tail)
      throw InputError("matmul has no ub_bytes, tile_elements or tail");
    using kernels::unless_zero;
    const hostcore_matmul_tiles own = tiles != nullptr ? *tiles : hostcore_matmul_tiles{};
    const MatmulChoice choice{
        common.chip,           common.cores,          common.buffers,        unless_zero(own.stage),
        unless_zero(own.l1_m), unless_zero(own.l1_n), unless_zero(own.l1_k), unless_zero(own.l0_m),
        unless_zero(own.l0_n), unless_zero(own.l0_k)};
    return hostcore::matmul({kernels::from_c(type), m, n, k, kernels::from_c(output_type)}, a, b, c,
                            choice, kernels::run_options_from_c(options));
  });
}
