#include "operators/copied_shape.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/message.h"
#include "hostcore/input_error.h"
#include "operator/launch_buffers.h"

namespace hostcore::tools {
namespace {

using project::CallTensor;
using project::Dims;
using project::TensorMemory;

constexpr std::uint8_t kUnwritten = 0xA5;

// Nothing if the inputs do not broadcast.
std::optional<Dims> broadcast_shape(const project::CallTensors& inputs) {
  Dims all;
  for (const std::vector<CallTensor>& declared : inputs) {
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
bool copies_blindly(const project::HostOperator& op, project::OperatorCall call,
                    std::size_t output) {
  call.mutes_logs = true;
  for (std::size_t i = 1; i < call.inputs.size(); ++i) {
    for (CallTensor& input : call.inputs[i]) {
      for (std::int64_t& length : input.shape.value()) length = 2 * length + 1;
      input.values = nullptr;
    }
  }
  call.outputs[output][0].shape.reset();
  op.resolve(call);
  return call.outputs[output][0].copies_first_shape;
}

template <class Change>
bool changes_tiling(const project::HostOperator& op, project::OperatorCall call,
                    const Change& change) {
  call.mutes_logs = true;
  const project::Tiled before = op.tile(call);
  change(call);
  try {
    const project::Tiled after = op.tile(call);
    return before.bytes != after.bytes || before.block_dim != after.block_dim ||
           before.key != after.key;
  } catch (const InputError&) {
    return true;
  }
}

// Attention on one query has inputs that broadcast to more than its output, and is right. Its
// tiling goes by the sizes of those inputs, and not by the output's. A kernel that is so tiled and
// does mean the broadcast stores past the output, which is a fault unless it all lies in the
// padding.
bool proves_itself(const project::HostOperator& op, const project::OperatorCall& call,
                   std::size_t output, const Dims& broadcast) {
  const CallTensor& copy = call.outputs[output][0];
  const auto given =
      std::ranges::count_if(call.inputs, [](const auto& one) { return !one.empty(); });
  if (given == 2 || CallTensor{copy.type, broadcast}.bytes() <=
                        copy.bytes() + project::device_padding(copy.bytes()))
    return false;
  const auto grow_output = [&](project::OperatorCall& other) {
    other.outputs[output][0].shape = broadcast;
  };
  const auto grow_first = [&](project::OperatorCall& other) {
    other.inputs[0][0] = {
        .type = other.inputs[0][0].type, .shape = broadcast, .format = other.inputs[0][0].format};
  };
  const auto shrink_others = [&](project::OperatorCall& other) {
    for (std::vector<CallTensor>& declared : other.inputs) {
      if (!declared.empty() && declared[0].elements() > copy.elements())
        declared[0].shape = copy.shape;
    }
  };
  // A tiling that goes by no input is for one fixed shape.
  return !changes_tiling(op, call, grow_output) &&
         (changes_tiling(op, call, shrink_others) || !changes_tiling(op, call, grow_first));
}

std::optional<std::string> doubt_by_broadcast(const project::HostOperator& op,
                                              const project::OperatorCall& call,
                                              std::size_t output) {
  const std::optional<Dims> broadcast = broadcast_shape(call.inputs);
  if (!broadcast || CallTensor{.shape = broadcast}.elements() <= call.outputs[output][0].elements())
    return std::nullopt;
  try {
    if (!copies_blindly(op, call, output) || proves_itself(op, call, output, *broadcast))
      return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;  // the operator looks at the shapes, and insists on this one
  }
  return fmt::format("the inputs broadcast to ({}), but {} only copies the first input's shape",
                     listed(*broadcast), op.definition().outputs[output].name);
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

std::vector<std::string> doubt_shapes(const project::HostOperator& op,
                                      const project::OperatorCall& call) {
  std::vector<std::string> doubts;
  for (std::size_t i = 0; i < call.outputs.size(); ++i) {
    if (call.outputs[i].empty() || !call.outputs[i][0].copies_first_shape) continue;
    if (call.outputs[i][0].is_guess) {
      doubts.push_back(fmt::format("{} infers no shape for {}", op.definition().type,
                                   op.definition().outputs[i].name));
    } else if (std::optional<std::string> doubt = doubt_by_broadcast(op, call, i)) {
      doubts.push_back(std::move(*doubt));
    }
  }
  return doubts;
}

void doubt_copied_shapes(LaunchResult& result, const project::HostOperator& op,
                         const project::OperatorCall& call, std::span<const TensorMemory> outputs,
                         const Relaunch& relaunch) {
  std::vector<std::pair<const CallTensor*, std::string>> flat;
  bool overwrites = false;
  for (std::size_t i = 0; i < call.outputs.size(); ++i) {
    overwrites = overwrites || op.overwritten_input(i);
    for (const CallTensor& output : call.outputs[i])
      flat.emplace_back(&output, op.definition().outputs[i].name);
  }
  std::vector<std::vector<std::uint8_t>> marked;
  const auto written_bytes = [&](std::size_t index) {
    if (marked.empty()) {
      std::vector<TensorMemory> memory;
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
      return fmt::format(
          "{} was given the first input's shape ({}); if that is wrong, give --out-shape", name,
          listed(output->shape.value()));
    };
    for (Fault& fault : result.findings) {
      if ((fault.id == FaultId::GmBounds || fault.id == FaultId::UnwrittenOutput) &&
          (fault.message + " ").find(fmt::format(" of {} ", name)) != std::string::npos) {
        fault.notes.push_back(origin());
      }
    }
    const std::size_t bytes = output->bytes();
    if (may_relaunch && leaves_much(extent(outputs[i].data, bytes, 0), bytes)) {
      if (const std::size_t used = written_bytes(i); leaves_much(used, bytes)) {
        result.findings.push_back(
            {.id = FaultId::UnwrittenOutput,
             .severity = Severity::Error,
             .message = fmt::format("only the first {} of the {} elements of {} are written",
                                    (used * output->elements() + bytes - 1) / bytes,
                                    output->elements(), name),
             .kernel = op.definition().type,
             .notes = {origin()}});
      }
    }
  }
}

}  // namespace hostcore::tools
