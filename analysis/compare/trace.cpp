#include "compare/trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "hostcore/blocks.h"
#include "hostcore/check.h"
#include "hostcore/input_error.h"

namespace hostcore::tools {

Rerun rerun_operator(const Operator& op, const Problem& problem, const Plan& plan,
                     std::size_t output, RunOptions options) {
  if (output >= plan.outputs.size()) {
    throw InputError(fmt::format("{} has {} outputs, so there is no output {}", op.name(),
                                 plan.outputs.size(), output));
  }
  CheckOptions check = options.check != nullptr ? *options.check : CheckOptions();
  check.record_stores = true;
  options.mode = Mode::Check;
  options.check = &check;
  std::vector<Tensor> outputs = allocate_outputs(plan);
  LaunchResult result = op.run_and_trim(plan, problem.values, outputs, options);
  return {problem.values, outputs[output], std::move(result)};
}

std::string core_name(const Tile& tile) {
  return fmt::format("{}core {}", tile.on_cube_core ? "cube " : "", tile.core);
}

Trace::Trace(const Rerun& rerun) {
  const CheckRecord* record = rerun.result.check.get();
  is_incomplete = record == nullptr || record->stores_may_be_missing || !rerun.result.ok();
  if (record == nullptr) return;
  const TensorSpec& spec = rerun.output.spec;
  const auto start = reinterpret_cast<std::uintptr_t>(rerun.output.data);
  // An element belongs to the store that wrote its first byte.
  const auto element_at = [&](std::uintptr_t address) {
    return std::min(spec.elements(),
                    divide_up((std::max(address, start) - start) * 8, bits_of(spec.type)));
  };
  const auto key_of = [](const GmStore& store) {
    return std::tuple(store.on_cube_core, store.core, store.tile);
  };

  std::map<std::tuple<bool, std::int32_t, std::uint32_t>, std::size_t> places;
  std::vector<const GmStore*> stores;
  for (const GmStore& store : record->stores) {
    if (element_at(store.address) == element_at(store.address + store.bytes)) continue;
    stores.push_back(&store);
    places[key_of(store)] = 0;
  }
  for (auto& [key, place] : places) {
    place = tiles.size();
    tiles.emplace_back();
  }
  for (const GmStore* store : stores) {
    const Stretch stretch{element_at(store->address), element_at(store->address + store->bytes),
                          places[key_of(*store)]};
    Tile& tile = tiles[stretch.tile];
    if (tile.elements == 0)
      tile = {store->core, store->on_cube_core, store->tile,
              store->file, store->line,         stretch.first};
    tile.elements += stretch.end - stretch.first;
    stretches_.push_back(stretch);
  }
  mark_tails();
}

void Trace::mark_tails() {
  std::size_t place = 0;
  for (const CoreSummary& core : summarize_cores(*this)) {
    const std::uint64_t longest =
        std::ranges::max_element(core.tiles, {}, &Tile::elements)->elements;
    for (const Tile& tile : core.tiles) {
      tiles[place++].is_tail =
          tile.elements < longest || (core.tiles.size() > 1 && &tile == &core.tiles.back());
    }
  }
}

const Trace::Stretch* Trace::stretch_of(std::uint64_t element) const {
  const auto found = std::ranges::upper_bound(stretches_, element, {}, &Stretch::end);
  return found != stretches_.end() && found->first <= element ? &*found : nullptr;
}

const Tile* Trace::tile_of(std::uint64_t element) const {
  const Stretch* stretch = stretch_of(element);
  return stretch != nullptr ? &tiles[stretch->tile] : nullptr;
}

void Trace::count_wrong(std::uint64_t element, Symptom symptom) {
  const Stretch* stretch = stretch_of(element);
  ++(stretch != nullptr ? tiles[stretch->tile].wrong : wrong_unwritten);
  if (symptom != Symptom::Noise)
    ++(stretch != nullptr ? tiles[stretch->tile].gross : gross_unwritten);
}

std::vector<CoreSummary> summarize_cores(const Trace& trace) {
  std::vector<CoreSummary> cores;
  for (const Tile& tile : trace.tiles) {
    if (cores.empty() || !tile.shares_core_with(cores.back().tiles.front()))
      cores.push_back({core_name(tile), {&tile, 1}});
    CoreSummary& core = cores.back();
    core.tiles = {core.tiles.data(), &tile + 1};
    core.elements += tile.elements;
    core.wrong += tile.wrong;
    core.gross += tile.gross;
  }
  return cores;
}

}  // namespace hostcore::tools
