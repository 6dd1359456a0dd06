// Every other operator of PyTorch: its tensors are copied to the CPU, and its results back.

#include <ATen/native/CPUFallback.h>
#include <c10/util/ScopeExit.h>

#include <utility>
#include <vector>

#include "backend.h"

namespace hostcore_npu {
namespace {

using torch::jit::Stack;

thread_local bool runs_fallback = false;

// The tensors of a value that is one, or a list of them.
std::vector<at::Tensor> tensors_in(const c10::IValue& value) {
  if (value.isTensorList()) return value.toTensorVector();
  if (value.isTensor() && value.toTensor().defined()) return {value.toTensor()};
  return {};
}

// Refuses what the device would refuse, and swaps npu generators for their sources. Indices are
// lists of optional tensors, and may be on the CPU.
void prepare_argument(const c10::FunctionSchema& schema, const c10::Argument& declared,
                      c10::IValue& value) {
  for (const at::Tensor& tensor : tensors_in(value)) {
    const bool is_lengths = declared.name().find("lengths") != std::string::npos;
    TORCH_CHECK(!tensor.is_cpu() || tensor.dim() == 0 || is_lengths,
                "Expected all tensors to be on the same device, but found npu:0 and cpu: ",
                schema.name(), " has ", declared.name(), " on the CPU");
  }
  if (value.isGenerator() && value.toGenerator().defined()) {
    value = source_of(value.toGenerator());
  } else if (declared.name() == "generator") {
    value = source_of(default_generator());
  } else if (declared.name().starts_with("running_") && !is_capturing()) {
    // A batch norm updates its statistics, though its schema does not say so.
    for (const at::Tensor& tensor : tensors_in(value)) value = alias_on_host(tensor);
  }
}

void run_on_cpu(const c10::OperatorHandle& op, Stack* stack) {
  const std::vector<c10::Argument>& declared = op.schema().arguments();
  const Stack kept_alive = torch::jit::last(*stack, declared.size()).vec();
  for (size_t i = 0; i < declared.size(); ++i)
    prepare_argument(op.schema(), declared[i], torch::jit::peek(*stack, i, declared.size()));
  const auto restore =
      c10::make_scope_exit([outer = std::exchange(runs_fallback, true)] { runs_fallback = outer; });
  at::native::cpu_fallback(op, stack, /*error_on_views=*/true);
}

Stack snapshots(c10::ArrayRef<c10::IValue> values) {
  Stack kept(values.begin(), values.end());
  for (c10::IValue& value : kept) {
    std::vector<at::Tensor> tensors = tensors_in(value);
    for (at::Tensor& tensor : tensors) tensor = snapshot(tensor);
    if (!tensors.empty()) value = value.isTensor() ? c10::IValue(tensors[0]) : c10::IValue(tensors);
  }
  return kept;
}

// A replay runs the operator again, and copies its results into those that the capture gave out.
void record_operator(const c10::OperatorHandle& op, Stack* stack) {
  const Stack arguments = torch::jit::last(*stack, op.schema().arguments().size()).vec();
  run_on_cpu(op, stack);
  record_step([op, arguments = snapshots(arguments),
               results = snapshots(torch::jit::last(*stack, op.schema().returns().size()))] {
    Stack again = arguments;
    run_on_cpu(op, &again);
    for (size_t i = 0; i < results.size(); ++i) {
      const std::vector<at::Tensor> from = tensors_in(again[i]);
      const std::vector<at::Tensor> to = tensors_in(results[i]);
      for (size_t k = 0; k < to.size(); ++k) {
        if (!to[k].is_alias_of(from[k])) to[k].copy_(from[k]);
      }
    }
  });
}

// A graph replays without the host, so it cannot hold an operator whose result the host reads.
void fall_back(const c10::OperatorHandle& op, Stack* stack) {
  if (!is_capturing()) return run_on_cpu(op, stack);
  TORCH_CHECK(
      !op.hasTag(at::Tag::data_dependent_output) &&
          (!op.hasTag(at::Tag::dynamic_output_shape) || op.schema().name() == "aten::index"),
      op.schema().name(), " waits for the npu, so a graph cannot capture it");
  record_operator(op, stack);
}

}  // namespace

bool is_in_fallback() { return runs_fallback; }

TORCH_LIBRARY_IMPL(_, PrivateUse1, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<fall_back>());
}

// PyTorch has versions of these for any device, so they would not reach the fallback. The
// convolutions' only raise, and the norms' round more often than the CPU's and the NPU's.
TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  for (const char* name : {"convolution", "_convolution", "convolution_backward",
                           "native_layer_norm", "native_group_norm"}) {
    library.impl(name, torch::CppFunction::makeFromBoxedFunction<fall_back>());
  }
}

}  // namespace hostcore_npu
