#include "operators/copied_shape.h"

#include <algorithm>

#include "operator/text.h"

namespace hostcore::tools {
namespace {

using project::Dims;
using project::Memory;
using project::Operand;
using project::text;

constexpr std::uint8_t kUnwritten = 0xA5;

// Nothing if the inputs do not broadcast.
std::optional<Dims> broadcast_shape(const project::Operands& inputs) {
  Dims all;
  for (const std::vector<Operand>& declared : inputs) {
    if (declared.size() > 1) return std::nullopt;
    if (declared.empty()) continue;
    const Dims& shape = declared[0].shape.value();
    if (shape.size() > all.size()) all.insert(all.begin(), shape.size() - all.size(), 1);
    auto own = all.end() - std::ssize(shape);
    for (const std::int64_t length : shape) {
      if (*own != 1 && length != 1 && *own != length) return std::nullopt;
      if (*own == 1) *own = length;
      ++own;
    }
  }
  return all;
}

// A copy of the first input's shape may be right by chance, as for (1, K) times (K, K). It is blind
// if InferShape gives it whatever the other inputs are.
bool copies_blindly(const project::HostOperator& op, project::Call call, std::size_t output) {
  call.mutes_logs = true;
  for (std::size_t i = 1; i < call.inputs.size(); ++i) {
    for (Operand& input : call.inputs[i]) {
      for (std::int64_t& length : input.shape.value()) length = 2 * length + 1;
      input.values = nullptr;
    }
  }
  call.outputs[output][0].shape.reset();
  op.resolve(call);
  return call.outputs[output][0].copies_first_shape;
}

bool tiling_depends_on(const project::HostOperator& op, project::Call call, std::size_t output,
                       const Dims& other_shape) {
  call.mutes_logs = true;
  const project::Tiled before = op.tile(call);
  call.outputs[output][0].shape = other_shape;
  const project::Tiled after = op.tile(call);
  return before.bytes != after.bytes || before.block_dim != after.block_dim ||
         before.key != after.key;
}

std::optional<ShapeDoubt> doubt_by_broadcast(const project::HostOperator& op,
                                             const project::Call& call, std::size_t output) {
  const Operand& copy = call.outputs[output][0];
  const std::optional<Dims> broadcast = broadcast_shape(call.inputs);
  if (!broadcast || Operand{.shape = broadcast}.elements() <= copy.elements()) return std::nullopt;
  try {
    if (!copies_blindly(op, call, output)) return std::nullopt;
    // Attention on one query has three such inputs, and is right. If its tiling is the same for
    // either shape, so is all that the kernel writes, and a store past the output is a fault.
    const auto given =
        std::ranges::count_if(call.inputs, [](const auto& one) { return !one.empty(); });
    return ShapeDoubt{
        text("the inputs broadcast to (", project::listed(*broadcast), "), but ",
             op.definition().outputs[output].name, " only copies the first input's shape"),
        tiling_depends_on(op, call, output, *broadcast) || given == 2};
  } catch (const InputError&) {
    return std::nullopt;  // the operator looks at the shapes, and insists on this one
  }
}

// The bytes before the final run of `filler`.
std::size_t extent(const void* data, std::size_t bytes, std::uint8_t filler) {
  while (bytes != 0 && static_cast<const std::uint8_t*>(data)[bytes - 1] == filler) --bytes;
  return bytes;
}

// A reduction leaves half or more, less what DataCopy rounds up.
bool leaves_much(std::size_t used, std::size_t bytes) {
  return used != 0 && used <= bytes - (bytes + 3) / 4;
}

}  // namespace

std::vector<ShapeDoubt> doubt_shapes(const project::HostOperator& op, const project::Call& call) {
  std::vector<ShapeDoubt> doubts;
  for (std::size_t i = 0; i < call.outputs.size(); ++i) {
    if (call.outputs[i].empty() || !call.outputs[i][0].copies_first_shape) continue;
    if (call.outputs[i][0].is_guess) {
      doubts.push_back(
          {text(op.definition().type, " infers no shape for ", op.definition().outputs[i].name),
           true});
    } else if (std::optional<ShapeDoubt> doubt = doubt_by_broadcast(op, call, i)) {
      doubts.push_back(std::move(*doubt));
    }
  }
  return doubts;
}

void doubt_copied_shapes(LaunchResult& result, const project::HostOperator& op,
                         const project::Call& call, std::span<const Memory> outputs,
                         const Relaunch& relaunch) {
  std::vector<std::pair<const Operand*, std::string>> flat;
  bool overwrites = false;
  for (std::size_t i = 0; i < call.outputs.size(); ++i) {
    overwrites = overwrites || op.overwritten_input(i);
    for (const Operand& output : call.outputs[i])
      flat.emplace_back(&output, op.definition().outputs[i].name);
  }
  std::vector<std::vector<std::uint8_t>> marked;
  const auto written_bytes = [&](std::size_t index) {
    if (marked.empty()) {
      std::vector<Memory> memory;
      for (const auto& [output, name] : flat)
        memory.push_back({marked.emplace_back(output->bytes(), kUnwritten).data()});
      if (!relaunch(memory).ok()) marked.assign(flat.size(), {});
    }
    return extent(marked[index].data(), marked[index].size(), kUnwritten);
  };
  // The checker sees unwritten bytes itself, and a second run must not print or be profiled.
  const bool may_relaunch =
      result.ok() && !result.check && !result.profile && result.printed.empty() && !overwrites;

  for (std::size_t i = 0; i < flat.size(); ++i) {
    const auto& [output, name] = flat[i];
    if (!output->copies_first_shape) continue;
    // Made only when needed, since a small call takes less time than this text.
    const auto origin = [&, output = output, &name = name] {
      return text(name, " was given the first input's shape (",
                  project::listed(output->shape.value()), "); if that is wrong, give --out-shape");
    };
    for (Fault& fault : result.findings) {
      if ((fault.id == FaultId::GmBounds || fault.id == FaultId::UnwrittenOutput) &&
          (fault.message + " ").find(text(" of ", name, " ")) != std::string::npos) {
        fault.notes.push_back(origin());
      }
    }
    const std::size_t bytes = output->bytes();
    if (may_relaunch && leaves_much(extent(outputs[i].data, bytes, 0), bytes)) {
      if (const std::size_t used = written_bytes(i); leaves_much(used, bytes)) {
        result.findings.push_back(
            {.id = FaultId::UnwrittenOutput,
             .severity = Severity::Error,
             .message = text("only the first ", (used * output->elements() + bytes - 1) / bytes,
                             " of the ", output->elements(), " elements of ", name, " are written"),
             .kernel = op.definition().type,
             .notes = {origin()}});
      }
    }
  }
}

}  // namespace hostcore::tools
