// The two steps of an aclnn call: tile, and then launch on a stream.

#include <algorithm>
#include <atomic>
#include <bit>
#include <deque>

#include "acl/aclnn/loaded_operator.h"
#include "acl/aclnn/view.h"
#include "base/message.h"
#include "hostcore/input_error.h"
#include "operator/aclnn_form.h"

namespace hostcore::project {

// A tensor argument. One that came as scalars or an array lives here.
struct Argument {
  aclTensor tensor;
  std::string name;
  bool is_scalars = false;
  bool keeps_strides = false;
  std::vector<aclScalar> scalars;
  std::vector<std::uint8_t> bytes;
  std::shared_ptr<aclTensor> reshaped;  // the caller's handle, if the kernel decides its shape
};

}  // namespace hostcore::project

// It copies all that it needs of the handles, so they may be destroyed before the run.
struct aclOpExecutor {
  const hostcore::project::BuiltOperator* built = nullptr;
  const hostcore::project::HostOperator* host = nullptr;
  const hostcore::project::KernelExport* kernel = nullptr;
  hostcore::project::OperatorCall call;
  hostcore::project::Tiled tiled;
  std::deque<hostcore::project::Argument> inputs;
  std::deque<hostcore::project::Argument> outputs;
  std::atomic<bool> is_repeatable = false;
};

namespace hostcore::project {
namespace {

template <class T>
T argument_as(const void* address) {
  return *static_cast<const T*>(address);
}

template <class T>
T object_behind(const void* handle, const std::string& name) {
  return *Handles<T>::find(static_cast<const T*>(handle), name);
}

template <class Array>
std::vector<aclScalar> scalars_of(const void* handle, const std::string& name, ge::DataType type) {
  std::vector<aclScalar> scalars;
  for (const auto item : object_behind<Array>(handle, name).items)
    std::memcpy(&scalars.emplace_back(aclScalar{type, 0}).bits, &item, sizeof(item));
  return scalars;
}

std::vector<aclScalar> read_scalars(Handle form, const void* handle, const std::string& name) {
  if (form == Handle::IntArray) return scalars_of<aclIntArray>(handle, name, ge::DT_INT64);
  if (form == Handle::FloatArray) return scalars_of<aclFloatArray>(handle, name, ge::DT_FLOAT);
  if (form == Handle::BoolArray) return scalars_of<aclBoolArray>(handle, name, ge::DT_BOOL);
  if (form == Handle::Scalar) return {object_behind<aclScalar>(handle, name)};
  std::vector<aclScalar> scalars;
  for (const aclScalar* item : object_behind<aclScalarList>(handle, name).items)
    scalars.push_back(object_behind<aclScalar>(item, name));
  return scalars;
}

// Scalars take whichever type the chosen combination has, so theirs is left open.
std::vector<CallTensor> read_parameter(const Parameter& parameter, const void* handle,
                                       std::deque<Argument>& arguments) {
  const std::string& name = parameter.name;
  if (handle == nullptr) return {};
  const Handle form = handle_of(parameter);
  if (form != Handle::Tensor && form != Handle::TensorList) {
    Argument& argument = arguments.emplace_back(
        Argument{.name = name, .is_scalars = true, .scalars = read_scalars(form, handle, name)});
    const auto count = static_cast<std::int64_t>(argument.scalars.size());
    return {{.shape = form == Handle::Scalar ? Dims() : Dims{count}}};
  }
  std::vector<CallTensor> operands;
  for (const aclTensor* item : form == Handle::Tensor
                                   ? std::vector{static_cast<const aclTensor*>(handle)}
                                   : object_behind<aclTensorList>(handle, name).items) {
    const aclTensor& tensor =
        arguments.emplace_back(Argument{object_behind<aclTensor>(item, name), name}).tensor;
    DenseView::check(tensor, name);
    if (parameter.shape_depends_on_compute)
      arguments.back().reshaped = Handles<aclTensor>::find(item, name);
    operands.push_back({tensor.type, tensor.shape, tensor.format});
    operands.back().logical_shape = tensor.logical_shape;
    if (parameter.keeps_strides && !is_dense(tensor) && operands.back().elements() != 0) {
      arguments.back().keeps_strides = true;
      operands.back().strides = tensor.strides;
    }
  }
  return operands;
}

// A null pointer leaves the default.
void read_attribute(Attribute& attribute, const void* address) {
  const bool is_pointer = attribute.type >= Attribute::String;
  const void* handle = is_pointer ? argument_as<const void*>(address) : nullptr;
  if (is_pointer && handle == nullptr) return;
  attribute.has_value = true;
  switch (attribute.type) {
    case Attribute::Int:
      attribute.integers = {argument_as<std::int64_t>(address)};
      break;
    case Attribute::Bool:
      attribute.integers = {argument_as<bool>(address) ? 1 : 0};
      break;
    case Attribute::Float:
      attribute.reals = {static_cast<float>(argument_as<double>(address))};
      break;
    case Attribute::String:
      attribute.text = static_cast<const char*>(handle);
      break;
    case Attribute::ListInt:
      attribute.integers = object_behind<aclIntArray>(handle, attribute.name).items;
      break;
    case Attribute::ListFloat:
      attribute.reals = object_behind<aclFloatArray>(handle, attribute.name).items;
      break;
    case Attribute::ListBool: {
      const auto items = object_behind<aclBoolArray>(handle, attribute.name).items;
      attribute.integers.assign(items.begin(), items.end());
      break;
    }
    case Attribute::ListListInt:
      reject("aclnn has no form for the list of lists {}; pass null for its default",
             attribute.name);
  }
}

void read_arguments(aclOpExecutor& executor, const void* const* arguments, aclnnStatus& status) {
  const Definition& definition = executor.host->definition();
  OperatorCall& call = executor.call;
  const auto read = [&](const Parameter& parameter, const void* address,
                        std::deque<Argument>& into) {
    const auto* handle = argument_as<const void*>(address);
    if (handle == nullptr && parameter.presence != Presence::Optional) {
      status = ACLNN_ERR_PARAM_NULLPTR;
      reject("{}'s {} is null", definition.type, parameter.name);
    }
    return read_parameter(parameter, handle, into);
  };
  const void* const* next = arguments;
  for (const Parameter& input : definition.inputs)
    call.inputs.push_back(read(input, *next++, executor.inputs));
  call.attributes = definition.attributes;
  for (Attribute& attribute : call.attributes) read_attribute(attribute, *next++);
  for (std::size_t i = 0; i < definition.outputs.size(); ++i) {
    const auto input = executor.host->overwritten_input(i);
    Parameter output = definition.outputs[i];
    if (input) output.keeps_strides = definition.inputs[*input].keeps_strides;
    call.outputs.push_back(read(output, input ? arguments[*input] : *next++, executor.outputs));
  }
}

// Once their type is known, scalars become tensors. As on an NPU, the tiling function sees the
// values only of those and of inputs that ask for it: others may still be on their way down a
// stream.
void tile(aclOpExecutor& executor) {
  std::deque<DenseView> views;
  auto argument = executor.inputs.begin();
  for (std::size_t i = 0; i < executor.call.inputs.size(); ++i) {
    for (CallTensor& operand : executor.call.inputs[i]) {
      if (argument->is_scalars) {
        argument->bytes = convert_scalars(argument->scalars, operand.type);
        argument->tensor = {operand.type,           operand.format,
                            *operand.shape,         dense_strides(*operand.shape),
                            argument->bytes.data(), 0};
      }
      if (argument->is_scalars || executor.host->definition().inputs[i].is_value_dependent)
        operand.values = views.emplace_back(argument->tensor, argument->name).memory().data;
      ++argument;
    }
  }
  executor.tiled = executor.host->tile(executor.call);
}

LaunchResult launch_executor(const aclOpExecutor& executor, RunOptions options) try {
  std::deque<DenseView> views;
  std::vector<TensorMemory> memory;
  for (const auto* side : {&executor.inputs, &executor.outputs}) {
    for (const Argument& argument : *side)
      memory.push_back(
          views.emplace_back(argument.tensor, argument.name, argument.keeps_strides).memory());
  }
  const std::size_t inputs = executor.inputs.size();
  for (std::size_t i = 0; i < executor.outputs.size(); ++i) {
    if (const auto& handle = executor.outputs[i].reshaped)
      memory[inputs + i].computed_shape = &handle->shape;
  }
  options.chip = executor.call.chip;
  LaunchResult result =
      launch_kernel(*executor.host, *executor.kernel, executor.call, executor.tiled,
                    std::span(memory).first(inputs), std::span(memory).subspan(inputs), options);
  for (std::size_t i = inputs; i < views.size(); ++i) views[i].write_back();
  for (const Argument& output : executor.outputs) {
    if (output.reshaped) output.reshaped->strides = dense_strides(output.reshaped->shape);
  }
  return result;
} catch (const InputError& error) {
  return {
      .findings = {
          {.id = FaultId::HostMemory, .message = error.what(), .kernel = executor.kernel->name}}};
}

}  // namespace

aclnnStatus prepare_executor(const BuiltOperator& op, const void* const* arguments,
                             uint64_t* workspace_bytes, aclOpExecutor** executor) {
  aclnnStatus status = ACLNN_ERR_PARAM_NULLPTR;
  return status_of(status, [&] {
    if (workspace_bytes == nullptr || executor == nullptr)
      reject("workspaceSize or executor is null");
    status = ACLNN_ERR_INNER;
    const LoadedOperator& loaded = LoadedOperator::of(op);
    const auto made = std::make_shared<aclOpExecutor>();
    made->built = &op;
    made->host = &loaded.host();
    const Chip& built_for = loaded.built_for();
    made->call.chip = chip_from_environment() != nullptr ? chip_from_environment() : &built_for;
    if (made->call.chip->arch != built_for.arch)
      reject("{} was built for {}, but HOSTCORE_CHIP is {}", op.type, built_for.name,
             made->call.chip->name);

    status = ACLNN_ERR_PARAM_INVALID;
    read_arguments(*made, arguments, status);
    loaded.host().resolve(made->call);
    status = ACLNN_ERR_INNER_TILING_ERROR;
    tile(*made);
    status = ACLNN_ERR_INNER_FIND_KERNEL_ERROR;
    if (!made->tiled.has_no_work)
      made->kernel = &loaded.kernel(made->call.combination, made->tiled.key);
    *workspace_bytes = made->tiled.workspace_bytes;
    *executor = Handles<aclOpExecutor>::add(made);
  });
}

// The caller's workspace is checked as an NPU would need it. The kernel gets one of the launch's
// own, whose parts are bounded apart.
aclnnStatus run_executor(const BuiltOperator& op, void* workspace, uint64_t workspace_bytes,
                         aclOpExecutor* executor, aclrtStream stream) {
  aclError queued = ACL_SUCCESS;
  const aclnnStatus status = status_of(ACLNN_ERR_PARAM_INVALID, [&] {
    const auto found = Handles<aclOpExecutor>::find(executor, "the executor");
    if (found->built != &op)
      reject("the executor was made for {}, not {}", found->built->type, op.type);
    const std::uint64_t given = workspace != nullptr ? workspace_bytes : 0;
    if (given < found->tiled.workspace_bytes)
      reject("{} needs a workspace of {} bytes, not {}", op.type, found->tiled.workspace_bytes,
             given);
    if (!found->is_repeatable) Handles<aclOpExecutor>::remove(executor);
    if (found->tiled.has_no_work) return;
    queued = acl::enqueue(
        stream, [found](const RunOptions& options) { return launch_executor(*found, options); });
    // The caller reads such a shape as soon as this returns.
    if (queued == ACL_SUCCESS && std::ranges::any_of(found->outputs, [](auto& output) {
          return output.reshaped != nullptr;
        }))
      queued = aclrtSynchronizeStream(stream);
  });
  return status != OK ? status : queued;
}

}  // namespace hostcore::project

using namespace hostcore::project;

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
  return status_of(ACLNN_ERR_PARAM_INVALID, [&] {
    Handles<aclOpExecutor>::find(executor, "the executor")->is_repeatable = true;
  });
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
  if (Handles<aclOpExecutor>::remove(executor)) return OK;
  return hostcore::acl::fail(ACLNN_ERR_PARAM_INVALID, "the executor is not live");
}
