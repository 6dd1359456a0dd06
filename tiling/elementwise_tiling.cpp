#include "hostcore/elementwise_tiling.h"

#include <algorithm>
#include <limits>
#include <span>
#include <string>

#include "hostcore/blocks.h"
#include "hostcore/ceil_tiling.h"
#include "hostcore/input_error.h"

namespace hostcore {
namespace {

using std::to_string;

constexpr std::string_view kTailNames[] = {"exact", "padded", "step-back"};

// The streams of a request, as the arithmetic sees them.
struct Streams {
  std::uint32_t block_elements;
  std::uint64_t element_bytes;  // of all streams together
};

Streams measure(std::span<const std::uint32_t> stream_bytes) {
  if (stream_bytes.empty()) throw InputError("a tiling needs at least one stream");
  Streams streams{1, 0};
  for (const std::uint32_t bytes : stream_bytes) {
    if (bytes == 0 || kBlockBytes % bytes != 0) {
      throw InputError("an element of " + to_string(bytes) +
                       " bytes does not divide a block of 32");
    }
    streams.block_elements = std::max(streams.block_elements, kBlockBytes / bytes);
    streams.element_bytes += bytes;
  }
  return streams;
}

std::uint32_t choose_tile(const TilingRequest& request, Streams streams) {
  const std::uint64_t unit = streams.block_elements;
  if (request.tile_elements &&
      (*request.tile_elements == 0 || *request.tile_elements % unit != 0)) {
    throw InputError("a tile of " + to_string(*request.tile_elements) +
                     " elements is not whole 32-byte blocks; use a positive multiple of " +
                     to_string(unit));
  }
  const std::uint64_t set_aside = std::uint64_t{request.scratch_bytes} + request.reserved_bytes;
  const std::uint64_t per_element = streams.element_bytes * request.buffers;
  const std::uint64_t least_tile = request.tile_elements.value_or(unit);
  const std::uint64_t needed = least_tile * per_element + set_aside;
  if (needed > request.ub_bytes) {
    throw InputError("tiles of " + to_string(least_tile) + " elements need " + to_string(needed) +
                     " bytes of UB (" + to_string(request.buffers) + " x " +
                     to_string(least_tile * streams.element_bytes) + " for the streams, " +
                     to_string(set_aside) + " set aside), but UB has " +
                     to_string(request.ub_bytes));
  }
  return request.tile_elements.value_or(
      round_down((request.ub_bytes - set_aside) / per_element, unit));
}

std::uint32_t last_tile(std::uint64_t elements, std::uint32_t tile) {
  return elements == 0 ? 0 : static_cast<std::uint32_t>((elements - 1) % tile + 1);
}

// Reads everything from the request but its stream_bytes.
Tiling cut(const TilingRequest& request, Streams streams) {
  if (request.cores == 0 || request.cores > kMaxBlockDim) {
    throw InputError("cores must be from 1 to 65535, not " + to_string(request.cores));
  }
  if (request.buffers != 1 && request.buffers != 2) {
    throw InputError("buffers must be 1 or 2, not " + to_string(request.buffers));
  }
  const std::uint32_t tile = choose_tile(request, streams);
  const std::uint64_t blocks = divide_up(request.elements, streams.block_elements);
  const std::uint64_t cores = std::clamp<std::uint64_t>(blocks, 1, request.cores);
  if (blocks / cores >= std::numeric_limits<std::uint32_t>::max() / streams.block_elements) {
    throw InputError(to_string(request.elements) + " elements on " + to_string(cores) +
                     " cores overflow TilingData's 32-bit count per core; use more cores");
  }
  const auto small = static_cast<std::uint32_t>(blocks / cores * streams.block_elements);
  const std::uint32_t big = small + streams.block_elements;
  return {
      .data = {.smallCoreDataNum = small,
               .bigCoreDataNum = big,
               .finalBigTileNum = static_cast<std::uint32_t>(divide_up(big, tile)),
               .finalSmallTileNum = static_cast<std::uint32_t>(divide_up(small, tile)),
               .tileDataNum = tile,
               .smallTailDataNum = last_tile(small, tile),
               .bigTailDataNum = last_tile(big, tile),
               .tailBlockNum = static_cast<std::uint32_t>(blocks % cores)},
      .block_dim = static_cast<std::uint32_t>(cores),
      .queue_bytes = static_cast<std::uint32_t>(tile * streams.element_bytes * request.buffers)};
}

// Settles what the choice left open, but for the scratch and the tiling itself.
ElementwisePlan start_plan(std::uint64_t elements, std::uint32_t element_bytes,
                           std::uint32_t streams, const TilingChoice& choice) {
  const Chip& chip = choice.chip != nullptr ? *choice.chip : default_chip();
  const ElementwisePlan plan{
      .chip = &chip,
      .elements = elements,
      .element_bytes = element_bytes,
      .streams = streams,
      .ub_bytes = choice.ub_bytes.value_or(chip.usable_ub_bytes()),
      .buffers = choice.buffers.value_or(2),
      .tail = choice.tail.value_or(chip.has_data_copy_pad() ? Tail::Exact : Tail::StepBack)};
  if (plan.ub_bytes > chip.ub_bytes) {
    throw InputError("a UB budget of " + to_string(plan.ub_bytes) + " bytes exceeds the " +
                     to_string(chip.ub_bytes) + " of " + chip.name +
                     "; the chip custom:ub=BYTES can have more");
  }
  if (plan.tail == Tail::Exact && !chip.has_data_copy_pad()) {
    throw InputError("the exact tail needs DataCopyPad, which " + chip.name +
                     " lacks; use step-back or padded");
  }
  return plan;
}

Tiling cut(const ElementwisePlan& plan, const TilingChoice& choice) {
  Streams streams = measure({&plan.element_bytes, 1});
  streams.element_bytes *= plan.streams;
  return cut({.elements = plan.elements,
              .cores = choice.cores.value_or(plan.chip->vector_cores),
              .ub_bytes = plan.ub_bytes,
              .buffers = plan.buffers,
              .scratch_bytes = plan.scratch_bytes,
              .tile_elements = choice.tile_elements},
             streams);
}

// Enough for one pass over a tile, or what the tiles leave.
std::uint32_t default_ceil_scratch(const ElementwisePlan& plan, const TilingChoice& choice) {
  const std::uint64_t copies = ceil_scratch_factor(plan.element_bytes, *plan.chip).live_nodes;
  const std::uint64_t queued = std::uint64_t{plan.streams} * std::max(plan.buffers, 1U);
  const std::uint64_t tile_bytes = choice.tile_elements
                                       ? std::uint64_t{*choice.tile_elements} * plan.element_bytes
                                       : round_down(plan.ub_bytes / (queued + copies), kBlockBytes);
  const std::uint64_t per_call = std::min(plan.elements, tile_bytes / plan.element_bytes);
  const ScratchRange range = ceil_scratch_range(per_call, plan.element_bytes, *plan.chip);
  const std::uint64_t left =
      plan.ub_bytes - std::min<std::uint64_t>(plan.ub_bytes, queued * tile_bytes);
  return static_cast<std::uint32_t>(
      round_up(plan_scratch(round_down(left, kBlockBytes), range), kBlockBytes));
}

}  // namespace

Tiling tile_elementwise(const TilingRequest& request) {
  return cut(request, measure(request.stream_bytes));
}

ElementwisePlan plan_add(std::uint64_t elements, std::uint32_t element_bytes,
                         const TilingChoice& choice) {
  if (choice.scratch_bytes.value_or(0) != 0) throw InputError("add takes no scratch");
  ElementwisePlan plan = start_plan(elements, element_bytes, 3, choice);
  plan.tiling = cut(plan, choice);
  return plan;
}

ElementwisePlan plan_ceil(std::uint64_t elements, std::uint32_t element_bytes,
                          const TilingChoice& choice) {
  ElementwisePlan plan = start_plan(elements, element_bytes, 2, choice);
  if (!plan.chip->has_ceil()) throw InputError(plan.chip->name + " has no Ceil");
  const std::uint32_t least = ceil_scratch_range(0, element_bytes, *plan.chip).min;
  plan.scratch_bytes =
      choice.scratch_bytes ? *choice.scratch_bytes : default_ceil_scratch(plan, choice);
  if (plan.scratch_bytes < least || plan.scratch_bytes % kBlockBytes != 0) {
    throw InputError("Ceil's scratch must be a multiple of 32 and at least " + to_string(least) +
                     " bytes, not " + to_string(plan.scratch_bytes));
  }
  plan.tiling = cut(plan, choice);
  return plan;
}

std::string_view name_of(Tail tail) { return kTailNames[static_cast<int>(tail)]; }

Tail parse_tail(std::string_view name) {
  const auto* found = std::ranges::find(kTailNames, name);
  if (found == std::end(kTailNames)) {
    throw InputError("unknown tail '" + std::string(name) + "'; use exact, padded or step-back");
  }
  return static_cast<Tail>(found - kTailNames);
}

}  // namespace hostcore
