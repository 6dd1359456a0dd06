#include "operators/elementwise_picture.h"

#include <fmt/core.h>

#include <algorithm>

#include "hostcore/blocks.h"

namespace hostcore::tools {
namespace {

constexpr std::uint64_t kBarWidth = 44;

// Tiles are to scale while they are few.
std::string draw_tiles(const TilingData& data, const Share& share) {
  constexpr std::uint32_t kMostTiles = 6;
  if (share.tiles == 0) return "nothing";
  const auto box = [](const std::string& label, std::uint64_t width) {
    return fmt::format("{:=^{}}|", " " + label + " ", std::max<std::uint64_t>(width, 1));
  };
  if (std::max(data.finalBigTileNum, data.finalSmallTileNum) > kMostTiles) {
    return "|" +
           box(fmt::format("{} tiles of {}", share.tiles - 1, data.tileDataNum), kBarWidth - 10) +
           box(std::to_string(share.last_tile), 9);
  }
  std::string bar = "|";
  for (std::uint32_t tile = 0; tile < share.tiles; ++tile) {
    const std::uint32_t length = tile + 1 == share.tiles ? share.last_tile : data.tileDataNum;
    bar += box(std::to_string(length), kBarWidth * length / data.bigCoreDataNum);
  }
  return bar;
}

std::string draw_cores(const ElementwisePlan& plan) {
  constexpr std::uint32_t kMostCores = 8;
  const TilingData& data = plan.tiling.data;
  const std::uint32_t cores = plan.tiling.block_dim;
  const std::size_t core_digits = std::to_string(cores - 1).size();
  const std::size_t digits = std::to_string(plan.elements + kBlockBytes).size();
  std::string text = "Cores and tiles, in elements\n";
  bool is_skipping = false;
  for (std::uint32_t core = 0; core < cores; ++core) {
    const bool is_shown = cores <= kMostCores || core == 0 || core + 1 == cores ||
                          core + 1 == data.tailBlockNum || core == data.tailBlockNum;
    if (is_shown) {
      const Share share = share_of(data, core);
      text += fmt::format("  core {:<{}}  {:5}  [{:{}}, {:{}})  {}\n", core, core_digits,
                          core < data.tailBlockNum ? "big" : "small", share.offset, digits,
                          share.offset + share.length, digits, draw_tiles(data, share));
    } else if (!is_skipping) {
      text += "  ...\n";
    }
    is_skipping = !is_shown;
  }
  return text;
}

std::string describe_tail(const ElementwisePlan& plan) {
  const std::uint64_t beyond =
      round_up(plan.elements, kBlockBytes / plan.element_bytes) - plan.elements;
  if (beyond == 0) return {};
  constexpr const char* kRemedies[] = {"the last copy moves only the valid bytes",
                                       "the buffers must have room for them",
                                       "the last block moves back to end at the last element"};
  return fmt::format("  The last block reaches {} elements past the tensor's {}.\n  Tail {}: {}.\n",
                     beyond, plan.elements, name_of(plan.tail),
                     kRemedies[static_cast<int>(plan.tail)]);
}

std::string draw_budget(const ElementwisePlan& plan) {
  const std::uint32_t tile_bytes = plan.tiling.data.tileDataNum * plan.element_bytes;
  std::string text =
      fmt::format("UB budget: {} of the core's {} bytes\n", plan.ub_bytes, plan.chip->ub_bytes);
  const auto row = [&](const char* name, std::uint64_t bytes, const std::string& detail) {
    const std::uint64_t filled = divide_up(bytes * 24, plan.ub_bytes);
    text += fmt::format("  {:8}{:{}}  [{:.<24}]{}\n", name, bytes,
                        std::to_string(plan.ub_bytes).size(), std::string(filled, '#'), detail);
  };
  row("queues", plan.tiling.queue_bytes,
      fmt::format("  {} streams x {} buffer{} x {} bytes", plan.streams, plan.buffers,
                  plan.buffers == 1 ? "" : "s", tile_bytes));
  if (plan.scratch_bytes != 0) row("scratch", plan.scratch_bytes, "");
  row("free", plan.ub_bytes - plan.tiling.queue_bytes - plan.scratch_bytes, "");
  return text;
}

}  // namespace

std::string draw_elementwise(const ElementwisePlan& plan) {
  return draw_cores(plan) + describe_tail(plan) + "\n" + draw_budget(plan);
}

}  // namespace hostcore::tools
