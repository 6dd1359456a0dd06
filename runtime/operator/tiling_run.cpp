// HostOperator::tile: runs the project's tiling function.

#include <algorithm>
#include <fstream>

#include "base/message.h"
#include "hostcore/blocks.h"
#include "hostcore/detail/matmul_tiler.h"
#include "hostcore/input_error.h"
#include "operator/guard.h"
#include "operator/host_operator.h"

namespace hostcore::project {
namespace {

constexpr std::size_t kCapacity = 128 << 10;
// A write that starts past the capacity, or runs over it, lands here.
constexpr std::size_t kFenceBytes = 128 << 10;
constexpr std::uint8_t kFenceByte = 0xA5;
constexpr std::uint64_t kMostWorkspaceBytes = std::uint64_t{1} << 40;

bool has_no_work(const OperatorCall& call) {
  bool any = false;
  for (const std::vector<CallTensor>& declared : call.outputs) {
    for (const CallTensor& output : declared) {
      if (output.elements() != 0) return false;
      any = true;
    }
  }
  return any;
}

// A tiling made from values that were not there would be wrong, even if nothing crashed. Some
// tiling functions fetch an ordinary input's address and never use it, so that counts only after a
// failure.
void require_values(const Definition& definition, Side& inputs, bool has_failed) {
  for (std::size_t i = 0; i < inputs.declared.size(); ++i) {
    const gert::Tensor* tensor = inputs.at(i, 0);
    if (tensor != nullptr && tensor->values_were_asked_for && tensor->values == nullptr &&
        tensor->GetShapeSize() != 0 && (has_failed || definition.inputs[i].is_value_dependent)) {
      reject("{}'s tiling function reads the values of {}, but only its shape is given",
             definition.type, definition.inputs[i].name);
    }
  }
}

std::string describe_inputs(const Definition& definition, const OperatorCall& call) {
  std::vector<std::string> inputs;
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    for (const CallTensor& input : call.inputs[i])
      inputs.push_back(message("{} {} ({})", definition.inputs[i].name, name_of(input.type),
                               listed(input.shape.value())));
  }
  return inputs.empty() ? "the call" : listed(inputs);
}

using FailureSites = decltype(Package::failure_sites);

bool is_comparison(const char* file, unsigned line) {
  std::ifstream source(file);
  std::string code;
  for (unsigned i = 0; i < line; ++i) std::getline(source, code);
  return code.find("return") == std::string::npos &&
         (code.find("==") != std::string::npos || code.find("!=") != std::string::npos);
}

// A failure is passed up through several returns, and the first of them knows why.
std::string describe(const FailureSites& sites) {
  constexpr std::size_t kMostShown = 3;
  std::vector<std::string> places;
  for (auto site = sites.rbegin(); site != sites.rend() && places.size() < kMostShown; ++site) {
    const std::string place = message("{}:{}", site->first, site->second);
    if (std::ranges::count(places, place) == 0 &&
        (places.empty() || !is_comparison(site->first, site->second)))
      places.push_back(place);
  }
  if (places.size() < 2) return places.empty() ? "" : " at " + places[0];
  return message(" at {}, after {}", places[0], listed(std::span(places).subspan(1)));
}

}  // namespace

Tiled HostOperator::tile(OperatorCall& call) const {
  if (!definition_.runs_for_empty_outputs && has_no_work(call)) return {.has_no_work = true};
  const Functions& functions = definition_.functions;
  const std::string what = definition_.type + "'s tiling function";
  if (functions.tiling == nullptr)
    reject("{} has no tiling function: no SetTiling and no IMPL_OP_OPTILING", definition_.type);

  std::vector<std::uint8_t> buffer(kCapacity + kFenceBytes);
  const auto fence = buffer.begin() + kCapacity;
  std::fill(fence, buffer.end(), kFenceByte);
  CallNode view(definition_.type, call);
  TilingState state{fe::PlatFormInfos(*call.chip), gert::TilingData(buffer.data(), kCapacity)};
  gert::TilingParseContext parse_context(view.node, state);
  gert::TilingContext context(view.node, state);
  std::shared_ptr<void> compile_info;
  ge::graphStatus status = ge::GRAPH_SUCCESS;
  FailureSites failure_sites;

  const TilingChipScope chip(*call.chip);
  detail::SavedTilings saved;
  const std::unique_ptr<detail::SavedTilings*, void (*)(detail::SavedTilings**)> listener(
      &package_->saved_tilings(), [](detail::SavedTilings** slot) { *slot = nullptr; });
  *listener = &saved;
  std::string& no_matmul = detail::last_matmul_refusal();
  no_matmul.clear();
  try {
    run_guarded(what, [&] {
      if (package_->mutes_logs != nullptr) *package_->mutes_logs = call.mutes_logs;
      package_->failure_sites.clear();
      if (functions.parse != nullptr) {
        compile_info = functions.make_compile_info();
        state.compile_info = compile_info.get();
        if (functions.parse(&parse_context) != ge::GRAPH_SUCCESS) reject("TilingParse failed");
      }
      status = functions.tiling(&context);
      failure_sites = package_->failure_sites;
    });
    if (status != ge::GRAPH_SUCCESS) {
      reject("{} refuses {}: it returns {}{}{}", what, describe_inputs(definition_, call),
             status == ge::GRAPH_FAILED ? "GRAPH_FAILED" + describe(failure_sites)
                                        : std::to_string(status),
             no_matmul.empty() ? "" : ", after GetTiling gave -1: ", no_matmul);
    }
  } catch (const InputError&) {
    require_values(definition_, view.node.inputs, true);
    throw;
  }
  require_values(definition_, view.node.inputs, false);

  if (!no_matmul.empty())
    call.warnings.push_back(message("{} goes on after GetTiling gave -1: {}", what, no_matmul));

  std::size_t size = state.raw.GetDataSize();
  if (size > kCapacity || std::count(fence, buffer.end(), kFenceByte) != kFenceBytes)
    reject("{} overruns the tiling buffer of {} bytes", what, kCapacity);
  if (state.block_dim == 0 || state.block_dim > kMaxBlockDim)
    reject("{} leaves blockDim at {}; SetBlockDim takes 1 to {}", what, state.block_dim,
           kMaxBlockDim);

  Tiled tiled{.block_dim = state.block_dim,
              .key = state.tiling_key,
              .layout = state.plain_layout,
              .zeroes_outputs = state.needs_atomic};
  for (const auto& [destination, layout] : saved) {
    if (destination == buffer.data()) tiled.layout = layout;
  }
  if (tiled.layout != nullptr && size < tiled.layout->bytes) {
    // The device copies only so many bytes. Padding and fields that are zero may do without.
    if (std::any_of(buffer.data() + size, buffer.data() + std::min(tiled.layout->bytes, kCapacity),
                    [](std::uint8_t byte) { return byte != 0; })) {
      reject(
          "{} saves {} bytes, but SetDataSize gives {}, so an NPU's kernel would not get them all; "
          "pass it GetDataSize()",
          what, tiled.layout->bytes, size);
    }
    size = tiled.layout->bytes;
  }
  if (tiled.layout == nullptr) tiled.layout = registered_layout(tiled.key);
  tiled.bytes.assign(buffer.data(), buffer.data() + size);
  for (const std::size_t bytes : std::span(state.workspaces, state.workspace_count)) {
    if (bytes > kMostWorkspaceBytes) reject("{} asks for a workspace of {} bytes", what, bytes);
    tiled.workspace_bytes += bytes;
  }
  return tiled;
}

}  // namespace hostcore::project
