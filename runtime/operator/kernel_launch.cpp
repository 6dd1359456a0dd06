#include "operator/kernel_launch.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>

#include "base/message.h"
#include "base/trap.h"
#include "hostcore/half.h"
#include "launch/program_launch.h"
#include "operator/aclnn_form.h"
#include "operator/computed_shapes.h"
#include "operator/launch_buffers.h"

namespace hostcore::project {
namespace {

// Kernels read a struct that belongs to another key than the one that was saved.
constexpr std::size_t kTilingSlack = 4096;

template <class T>
void fill_as(std::uint8_t* data, std::uint64_t elements, double value) {
  std::fill_n(reinterpret_cast<T*>(data), elements, static_cast<T>(value));
}

void fill(std::uint8_t* data, const CallTensor& operand, const InitialValue& initial) {
  const double value = initial.real;
  const std::uint64_t elements = operand.elements();
  if (initial.integer == 0 && value == 0 && !std::signbit(value))
    return fill_as<std::uint8_t>(data, operand.bytes(), 0);
  if (operand.type == ge::DT_FLOAT16) return fill_as<Half>(data, elements, value);
  if (operand.type == ge::DT_BF16) return fill_as<BFloat16>(data, elements, value);
  if (operand.type == ge::DT_FLOAT) return fill_as<float>(data, elements, value);
  if (operand.type == ge::DT_DOUBLE) return fill_as<double>(data, elements, value);
  const std::size_t width = std::min(describe(operand.type).bits / 8, 8);
  for (std::uint64_t i = 0; i < elements; ++i)
    std::memcpy(data + i * width, &initial.integer, width);
}

// What the kernel receives for one declared input or output.
void* argument_for(LaunchBuffers& buffers, const Parameter& parameter,
                   const std::vector<CallTensor>& operands,
                   std::span<std::uint8_t* const> addresses) {
  if (parameter.presence != Presence::Dynamic) return addresses.empty() ? nullptr : addresses[0];
  std::vector<std::uint64_t> words{0};
  for (std::uint64_t i = 0; i < operands.size(); ++i) {
    const Dims& shape = operands[i].shape.value();
    words.push_back(i << 32 | shape.size());
    words.insert(words.end(), shape.begin(), shape.end());
  }
  words[0] = words.size() * sizeof(words[0]);
  for (const std::uint8_t* address : addresses)
    words.push_back(reinterpret_cast<std::uint64_t>(address));
  return buffers.place({.data = words.data(), .drops_stores = true},
                       words.size() * sizeof(words[0]), "the list " + parameter.name,
                       GmRole::Input);
}

std::string tensor_name(const Parameter& parameter, std::size_t instance) {
  return parameter.presence == Presence::Dynamic ? message("{}[{}]", parameter.name, instance)
                                                 : parameter.name;
}

// The arguments for the inputs and the outputs. An output that overwrites an input starts as its
// copy and stands in for it, so the caller's input changes only if it is that output.
std::vector<KernelArgument> place_tensors(LaunchBuffers& buffers, const HostOperator& op,
                                          const OperatorCall& call, const Tiled& tiled,
                                          std::span<const TensorMemory> inputs,
                                          std::span<const TensorMemory> outputs) {
  const Definition& definition = op.definition();
  std::pmr::vector<std::size_t> first_memory(1, 0, buffers.arena());
  for (const auto& declared : call.inputs)
    first_memory.push_back(first_memory.back() + declared.size());

  constexpr std::size_t kMostOtherArguments = 3;
  std::vector<KernelArgument> arguments;
  arguments.reserve(call.inputs.size() + call.outputs.size() + kMostOtherArguments);
  arguments.resize(call.inputs.size() + call.outputs.size());
  const TensorMemory* memory = outputs.data();
  for (std::size_t i = 0; i < call.outputs.size(); ++i) {
    const Parameter& parameter = definition.outputs[i];
    const std::optional<std::size_t> input = op.overwritten_input(i);
    const bool is_preset = parameter.has_initial_value || tiled.zeroes_outputs;
    std::pmr::vector<std::uint8_t*> addresses(buffers.arena());
    for (const CallTensor& operand : call.outputs[i]) {
      const std::size_t k = addresses.size();
      const bool has_gaps = !operand.strides.empty();
      if (has_gaps && is_preset && !input)
        reject("{} is strided, so hostcore cannot give it an initial value", parameter.name);
      addresses.push_back(buffers.place(
          *memory++, operand.bytes(), tensor_name(parameter, k),
          input || is_preset || has_gaps || parameter.shape_depends_on_compute ? GmRole::InOut
                                                                               : GmRole::Output));
      if (!input) {
        if (is_preset) fill(addresses[k], operand, parameter.initial_value);
      } else if (k >= call.inputs[*input].size() ||
                 call.inputs[*input][k].bytes() != operand.bytes()) {
        reject("{} is updated in place, but its input and output differ in size", parameter.name);
      } else if (operand.bytes() != 0) {
        std::memmove(addresses[k], inputs[first_memory[*input] + k].data, operand.bytes());
      }
    }
    void* address = argument_for(buffers, parameter, call.outputs[i], addresses);
    arguments[call.inputs.size() + i].address = address;
    if (input) arguments[*input].address = address;
  }

  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    if (arguments[i].address != nullptr) continue;
    std::pmr::vector<std::uint8_t*> addresses(buffers.arena());
    for (const CallTensor& operand : call.inputs[i]) {
      const TensorMemory& input = inputs[first_memory[i] + addresses.size()];
      addresses.push_back(buffers.place(input, operand.bytes(),
                                        tensor_name(definition.inputs[i], addresses.size()),
                                        input.read_only ? GmRole::ReadOnly : GmRole::Input));
    }
    arguments[i].address = argument_for(buffers, definition.inputs[i], call.inputs[i], addresses);
  }
  return arguments;
}

// Some kernels leave out the outputs that overwrite inputs.
void fit_to_entry(std::vector<KernelArgument>& arguments, const HostOperator& op,
                  const KernelExport& kernel) {
  const Definition& definition = op.definition();
  const std::size_t expected = arguments.size();
  if (kernel.parameter_count == expected) return;
  for (std::size_t i = definition.outputs.size(); i-- > 0;) {
    if (op.overwritten_input(i)) arguments.erase(arguments.begin() + definition.inputs.size() + i);
  }
  if (kernel.parameter_count == arguments.size()) return;
  reject(
      "{} has {} parameters, but its OpDef makes {}: {} inputs, {} outputs, workspace and tiling",
      kernel.name, kernel.parameter_count, expected, definition.inputs.size(),
      definition.outputs.size());
}

Fault finding(Severity severity, const KernelExport& kernel, std::string message) {
  return {.id = FaultId::UnwrittenOutput,
          .severity = severity,
          .message = std::move(message),
          .kernel = kernel.name};
}

}  // namespace

const KernelExport& load_kernel(const std::string& library) {
  const void* kernel = load_symbol(library, "hostcore_kernel");
  note_kernel_library(kernel);
  return *static_cast<const KernelExport*>(kernel);
}

const KernelExport& load_built_kernel(const std::string& folder, const Combination& combination,
                                      std::uint64_t key) {
  for (const auto variant : {std::optional(key), std::optional<std::uint64_t>()}) {
    const std::string file = folder + "/" + kernel_file_name(combination, variant);
    if (std::filesystem::exists(file)) return load_kernel(file);
  }
  reject("{} has no kernel for {} with tiling key {}; hostcore build --tiling-key adds a key",
         folder, listed(combination.types, [](ge::DataType type) { return name_of(type); }), key);
}

LaunchResult launch_kernel(const HostOperator& op, const KernelExport& kernel,
                           const OperatorCall& call, const Tiled& tiled,
                           std::span<const TensorMemory> inputs,
                           std::span<const TensorMemory> outputs, const RunOptions& options) {
  LaunchBuffers buffers;
  std::vector<KernelArgument> arguments = place_tensors(buffers, op, call, tiled, inputs, outputs);
  const ComputedShapes shapes(op.definition(), buffers, arguments);

  // A size below the system's is the user's part alone. The padding serves a tiling that left out
  // the system's part of a large workspace, and a kernel that skips that part a second time.
  const std::size_t system_bytes = options.chip->system_workspace_bytes();
  const std::size_t user_bytes =
      tiled.workspace_bytes - (tiled.workspace_bytes >= system_bytes ? system_bytes : 0);
  const std::size_t spare_bytes = system_bytes + device_padding(user_bytes);
  std::uint8_t* system = user_bytes == 0
                             ? buffers.allocate_untouched(system_bytes + spare_bytes)
                             : buffers.allocate(system_bytes + user_bytes + spare_bytes);
  buffers.declare(system, system_bytes, "the system workspace", GmRole::Workspace, 0);
  buffers.declare(system + system_bytes, user_bytes, "workspace", GmRole::Workspace, spare_bytes);
  arguments.push_back({.address = system + system_bytes});

  const std::size_t slack = tiled.is_capture ? 0 : kTilingSlack;
  std::uint8_t* tiling = buffers.allocate(tiled.bytes.size(), slack);
  std::ranges::copy(tiled.bytes, tiling);
  buffers.declare(tiling, tiled.bytes.size(), "tiling", GmRole::Input, slack);
  arguments.push_back({.address = tiling});
  fit_to_entry(arguments, op, kernel);

  const std::span keys(kernel.keys, kernel.key_count);
  // The device has code only for the keys that a kernel names, so not even an `else` runs.
  if (!keys.empty() && std::ranges::find(keys, tiled.key) == keys.end()) {
    Fault fault = finding(Severity::Error, kernel,
                          message("the tiling key is {}, but the kernel has branches only for {}",
                                  tiled.key, listed(keys)));
    fault.notes = {message(
        "add a branch for TILING_KEY_IS({}), or have the tiling function set one of those keys",
        tiled.key)};
    return {.findings = {std::move(fault)}};
  }
  LaunchResult result = launch({.kernel = kernel.name,
                                .block_dim = tiled.block_dim,
                                .type = kernel.type,
                                .tiling_key = tiled.key,
                                .buffers = buffers.declared(),
                                .system_workspace = system,
                                .options = options},
                               [&] { kernel.call(arguments.data()); });
  tell_of_missing_probes(result);
  const std::span user_part(system + system_bytes, user_bytes);
  if (result.check != nullptr && tiled.workspace_bytes < system_bytes &&
      std::ranges::any_of(user_part, [](std::uint8_t byte) { return byte != 0; })) {
    result.findings.push_back(
        {.id = FaultId::GmBounds,
         .severity = Severity::Warning,
         .message = "the kernel uses a workspace that has no room for the system's part",
         .kernel = kernel.name,
         .notes = {"add GetLibApiWorkSpaceSize() to the size that the tiling function asks for"}});
  }
  for (const std::string& warning : call.warnings)
    result.findings.push_back(finding(Severity::Warning, kernel, warning));
  buffers.copy_back(result, kernel.name);
  shapes.deliver(call, outputs, kernel.name, result);
  return result;
}

}  // namespace hostcore::project
