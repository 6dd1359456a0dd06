#include "elementwise/call.h"

#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <cstring>
#include <string>

#include "hostcore/input_error.h"
#include "hostcore/profile.h"

namespace hostcore::kernels {
namespace {

// A core is the unit that threads share out. Each thread gets one until the tensors are large
// enough that more cores, which even out the threads' speeds, cost next to nothing.
std::uint32_t cores_for_host(std::uint64_t bytes) {
  constexpr std::uint64_t kLeastBytesPerThread = 128 << 10;
  constexpr std::uint64_t kBytesPerCore = 2 << 20;
  constexpr std::uint64_t kMostCores = 4096;
  if (bytes < 2 * kLeastBytesPerThread) return 1;
  const std::uint64_t threads = std::min<std::uint64_t>(bytes / kLeastBytesPerThread,
                                                        tbb::this_task_arena::max_concurrency());
  return static_cast<std::uint32_t>(
      std::min(threads * divide_up(bytes / threads, kBytesPerCore), kMostCores));
}

// In fast mode a tile never enters UB, so tiles only have to be long enough to hide their own cost.
// A thread's calls mostly repeat one size, and planning is a tenth of a small call.
const ElementwisePlan& plan_for_host(ElementwiseCall::Planner planner, std::uint64_t count,
                                     std::uint32_t element_bytes) {
  constexpr std::uint32_t kTileBytes = 60 << 10;
  thread_local struct {
    ElementwiseCall::Planner planner;
    ElementwisePlan plan;
  } last{};
  const std::uint32_t cores = cores_for_host(count * element_bytes);
  if (last.planner != planner || last.plan.elements != count ||
      last.plan.element_bytes != element_bytes || last.plan.tiling.block_dim != cores) {
    last = {planner,
            planner(count, element_bytes,
                    {.cores = cores, .tile_elements = kTileBytes / element_bytes, .buffers = 1})};
  }
  return last.plan;
}

void check_tensors(const char* name, std::span<const ElementwiseCall::Tensor> tensors,
                   std::uint64_t bytes) {
  if (bytes == 0) return;
  const auto output = reinterpret_cast<std::uintptr_t>(tensors.back().data);
  for (const auto& tensor : tensors) {
    const auto start = reinterpret_cast<std::uintptr_t>(tensor.data);
    if (start == 0) throw InputError(std::string(name) + "'s " + tensor.name + " is null");
    if (start != output && start < output + bytes && output < start + bytes) {
      throw InputError(std::string(name) + "'s output partly overlaps " + tensor.name +
                       "; it may only be the very same buffer");
    }
  }
}

}  // namespace

ElementwiseCall::ElementwiseCall(const char* name, Planner planner, DType type,
                                 std::initializer_list<Tensor> tensors, std::uint64_t count,
                                 const TilingChoice& choice, const RunOptions& options)
    : output_(const_cast<void*>(std::rbegin(tensors)->data)),
      element_bytes_(bytes_of(type)),
      launch_{.kernel = name,
              .type = KernelType::VectorOnly,
              .options = options,
              .default_mode = Mode::Fast} {
  constexpr std::uint64_t kMostElements = std::uint64_t{1} << 40;
  if (count > kMostElements) {
    throw InputError(std::string(name) + " takes at most 2^40 elements, not " +
                     std::to_string(count));
  }
  const std::uint64_t bytes = bytes_of(type, count);
  check_tensors(name, tensors, bytes);

  const Chip& chip = choice.chip != nullptr ? *choice.chip : chip_in_use(options);
  const bool is_named =
      choice != TilingChoice{} || options.chip != nullptr || &chip != &default_chip();
  TilingChoice settled = choice;
  settled.chip = &chip;
  const auto element_bytes = static_cast<std::uint32_t>(element_bytes_);
  const ElementwisePlan plan = is_named ? planner(count, element_bytes, settled)
                                        : plan_for_host(planner, count, element_bytes);
  tiling_ = {plan.tiling.data, count, plan.buffers, plan.tail, plan.scratch_bytes};

  std::size_t used = 0;
  for (const Tensor& tensor : tensors)
    buffers_[used++] = {tensor.data, bytes, tensor.name, GmRole::ReadOnly};
  const bool in_place = std::ranges::count(tensors, output_, &Tensor::data) > 1;
  buffers_[used - 1].role = in_place ? GmRole::InOut : GmRole::Output;
  launch_.block_dim = plan.tiling.block_dim;
  launch_.buffers = {buffers_.data(), used};
  launch_.options.chip = &chip;
  if (plan.tail == Tail::Padded && bytes % kBlockBytes != 0) stage_with_padding();
}

bool ElementwiseCall::moves_data() const {
  return launch_.options.profile == nullptr || !launch_.options.profile->skip_arithmetic;
}

// The padded tail needs buffers that the caller's are not.
void ElementwiseCall::stage_with_padding() {
  for (std::size_t i = 0; i < launch_.buffers.size(); ++i) {
    GmBuffer& buffer = buffers_[i];
    const std::size_t padded = round_up(buffer.bytes, kBlockBytes);
    staged_[i].reset(static_cast<std::uint8_t*>(gm_allocate(padded)));
    if (staged_[i] == nullptr) throw InputError("no memory for padded copies of the tensors");
    if (buffer.role == GmRole::ReadOnly && moves_data())
      std::memcpy(staged_[i].get(), buffer.data, buffer.bytes);
    buffer.data = staged_[i].get();
    buffer.bytes = padded;
  }
}

LaunchResult ElementwiseCall::finish(LaunchResult result) const {
  const GmPointer& staged = staged_[launch_.buffers.size() - 1];
  if (staged != nullptr && result.ok() && moves_data())
    std::memcpy(output_, staged.get(), tiling_.totalLength * element_bytes_);
  return result;
}

}  // namespace hostcore::kernels
