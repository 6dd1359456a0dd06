#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "hostcore/chip.h"
#include "hostcore/tiling_data.h"

namespace hostcore {

// What an element-wise kernel has to fit. A stream is a tensor that passes through UB.
struct TilingRequest {
  std::uint64_t elements = 0;
  std::vector<std::uint32_t> stream_bytes;  // each stream's element size: 1, 2, 4, 8, 16 or 32
  std::uint32_t cores = 1;
  std::uint32_t ub_bytes = 0;
  std::uint32_t buffers = 2;  // per stream: 1, or 2 for double buffering
  std::uint32_t scratch_bytes = 0;
  std::uint32_t reserved_bytes = 0;
  std::optional<std::uint32_t> tile_elements;  // the largest that fits, unless given
};

// With streams of different sizes, a "block" is 32 bytes of the narrowest, so that every stream's
// tiles and shares are whole blocks.
struct Tiling {
  TilingData data{};
  std::uint32_t block_dim = 1;
  std::uint32_t queue_bytes = 0;  // the UB that all buffers of all streams take
};

// Throws InputError when the tile does not fit, or a core's count does not fit its 32-bit field.
HOSTCORE_API Tiling tile_elementwise(const TilingRequest& request);

// The caller's say in a built-in operator's tiling; what is left open follows from the chip.
struct TilingChoice {
  const Chip* chip = nullptr;  // default_chip() when null
  std::optional<std::uint32_t> cores;
  std::optional<std::uint32_t> ub_bytes;
  std::optional<std::uint32_t> tile_elements;
  std::optional<std::uint32_t> buffers;
  std::optional<Tail> tail;
  std::optional<std::uint32_t> scratch_bytes;

  bool operator==(const TilingChoice&) const = default;
};

// Everything that the Add and Ceil kernels are told.
struct ElementwisePlan {
  Tiling tiling;
  const Chip* chip = nullptr;
  std::uint64_t elements = 0;
  std::uint32_t element_bytes = 0;
  std::uint32_t streams = 0;
  std::uint32_t ub_bytes = 0;  // the budget
  std::uint32_t buffers = 0;
  std::uint32_t scratch_bytes = 0;
  Tail tail = Tail::Exact;
};

// Both throw InputError for a choice that the chip cannot run.
HOSTCORE_API ElementwisePlan plan_add(std::uint64_t elements, std::uint32_t element_bytes,
                                      const TilingChoice& choice = {});
HOSTCORE_API ElementwisePlan plan_ceil(std::uint64_t elements, std::uint32_t element_bytes,
                                       const TilingChoice& choice = {});

// "exact", "padded" and "step-back". parse_tail throws InputError.
HOSTCORE_API std::string_view name_of(Tail tail);
HOSTCORE_API Tail parse_tail(std::string_view name);

}  // namespace hostcore
