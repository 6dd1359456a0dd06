#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "base/message.h"
#include "hostcore/blocks.h"
#include "operator/kernel_launch.h"
#include "operators/attributes.h"
#include "operators/copied_shape.h"
#include "operators/formats.h"
#include "operators/has_constants.h"
#include "operators/project_code.h"
#include "project/tiling_fields.h"

namespace hostcore::tools {
namespace {

using project::CallTensor;
using project::HostOperator;
using project::OperatorCall;
using project::Parameter;
using project::Presence;

// Plan::details.
struct ProjectPlan {
  const HostOperator* host;
  OperatorCall call;
  project::Tiled tiled;
  Macros macros;
  std::shared_ptr<const Chip> tiling_chip;
  bool is_meant_for_chip = true;
  std::string refusal_to_run;
  // Found by the first run, since a plan may be made only to be shown, or be run many times.
  std::shared_ptr<std::atomic<const project::KernelExport*>> kernel =
      std::make_shared<std::atomic<const project::KernelExport*>>();
};

std::size_t count_dynamic(const std::vector<Parameter>& parameters) {
  return std::ranges::count(parameters, Presence::Dynamic, &Parameter::presence);
}

// How many of `given` tensors each parameter takes. Dynamic ones share equally what the others
// leave.
std::vector<std::size_t> deal(const std::string& op, const std::vector<Parameter>& parameters,
                              std::size_t given, const char* what) {
  const std::size_t dynamic = count_dynamic(parameters);
  const std::size_t fixed = parameters.size() - dynamic;
  if (dynamic == 0 ? given > fixed : given < parameters.size() || (given - fixed) % dynamic != 0) {
    reject("{} has the {} {}, but {} are given", op, what,
           listed(parameters,
                  [](const Parameter& one) {
                    return one.name + (one.presence == Presence::Dynamic ? "..." : "");
                  }),
           given);
  }
  std::vector<std::size_t> counts;
  counts.reserve(parameters.size());
  for (const Parameter& parameter : parameters)
    counts.push_back(parameter.presence == Presence::Dynamic ? (given - fixed) / dynamic : 1);
  return counts;
}

std::vector<std::size_t> deal_inputs(const project::Definition& definition,
                                     const Problem& problem) {
  if (problem.list_lengths.empty())
    return deal(definition.type, definition.inputs, problem.inputs.size(), "inputs");
  if (problem.list_lengths.size() != count_dynamic(definition.inputs))
    reject("{} does not have {} dynamic inputs", definition.type, problem.list_lengths.size());
  std::vector<std::size_t> counts;
  counts.reserve(definition.inputs.size());
  auto length = problem.list_lengths.begin();
  for (const Parameter& input : definition.inputs)
    counts.push_back(input.presence == Presence::Dynamic ? *length++ : 1);
  return counts;
}

project::CallTensors read_inputs(const project::Definition& definition, const Problem& problem) {
  project::CallTensors inputs;
  std::size_t next = 0;
  for (const std::size_t count : deal_inputs(definition, problem)) {
    std::vector<CallTensor>& declared = inputs.emplace_back();
    for (const std::size_t end = next + count; next < end; ++next) {
      if (next >= problem.inputs.size() || !problem.inputs[next]) continue;
      declared.push_back(
          {.type = project::data_type_of(problem.inputs[next]->type),
           .shape = problem.inputs[next]->shape,
           .values = next < problem.values.size() ? problem.values[next].data : nullptr});
    }
  }
  return inputs;
}

// A dynamic output is as long as the first dynamic input, unless the shapes given say otherwise.
project::CallTensors read_outputs(const project::Definition& definition, const Problem& problem,
                                  const project::CallTensors& inputs) {
  const std::vector<Shape>& shapes = problem.output_shapes;
  const std::size_t dynamic = count_dynamic(definition.outputs);
  const std::size_t list =
      std::ranges::find(definition.inputs, Presence::Dynamic, &Parameter::presence) -
      definition.inputs.begin();
  const std::size_t length =
      list < inputs.size() ? std::max<std::size_t>(inputs[list].size(), 1) : 1;
  const std::size_t total =
      shapes.size() > 1 ? shapes.size() : definition.outputs.size() + dynamic * (length - 1);
  if (total < definition.outputs.size())
    reject("{} has {} outputs, but {} shapes are given", definition.type, definition.outputs.size(),
           total);
  project::CallTensors outputs;
  std::size_t next = 0;
  for (const std::size_t count : deal(definition.type, definition.outputs, total, "outputs")) {
    for (CallTensor& output : outputs.emplace_back(count)) {
      if (!shapes.empty()) output.shape = shapes[std::min(next++, shapes.size() - 1)];
      if (problem.output_type && outputs.size() == 1)
        output.type = project::data_type_of(*problem.output_type);
    }
  }
  return outputs;
}

// The chip as PlatformAscendC reports it.
std::shared_ptr<const Chip> limit_chip(const Chip& real, const TilingChoice& choice) {
  if (choice.tile_elements || choice.buffers || choice.tail || choice.scratch_bytes) {
    reject(
        "a project's own tiling function decides its tile, buffers, tail and scratch; --set "
        "changes a field of the result, and --define a macro");
  }
  auto chip = std::make_shared<Chip>(real);
  if (choice.cores) {
    chip->vector_cores = *choice.cores;
    chip->cube_cores = real.is_split() ? std::max(*choice.cores / 2, 1U) : *choice.cores;
  }
  if (choice.ub_bytes) {
    if (*choice.ub_bytes > real.ub_bytes)
      reject("a UB budget of {} bytes is more than {}'s {}", *choice.ub_bytes, real.name,
             real.ub_bytes);
    chip->ub_bytes = *choice.ub_bytes;
    chip->ub_reserved_bytes = 0;
  }
  return chip;
}

// The tiling function still gives blockDim, the key and the workspace, which a capture lacks.
project::Tiled tile(const HostOperator& host, OperatorCall& call, const Choice& choice) {
  const bool is_all_given = choice.tiling_bytes && host.definition().functions.tiling == nullptr;
  project::Tiled tiled =
      is_all_given ? project::Tiled{.block_dim = choice.common.cores.value_or(1)} : host.tile(call);
  if (choice.tiling_key) tiled.key = *choice.tiling_key;
  if (choice.tiling_bytes) {
    tiled.bytes = *choice.tiling_bytes;
    tiled.is_capture = true;
    if (const TilingLayout* registered = host.registered_layout(tiled.key))
      tiled.layout = registered;
  }
  for (const auto& [name, value] : choice.fields) {
    const bool is_block_dim = name == "blockDim";
    if (is_block_dim && (value < 1 || value > kMaxBlockDim))
      reject("blockDim must be 1 to {}, not {}", kMaxBlockDim, value);
    if (is_block_dim) tiled.block_dim = static_cast<std::uint32_t>(value);
    // Many tilings carry a copy of it under that name.
    if (!is_block_dim ||
        (tiled.layout != nullptr &&
         std::ranges::count(tiled.layout->members, name, &detail::TilingMember::name) != 0)) {
      write_field(tiled.layout, tiled.bytes, name, value);
    }
  }
  for (const auto& [name, value] : choice.real_fields)
    write_field(tiled.layout, tiled.bytes, name, value);
  return tiled;
}

void note_guessed_shapes(ProjectPlan& plan, bool are_accepted) {
  for (std::string& doubt : doubt_shapes(*plan.host, plan.call)) {
    doubt +=
        "; give the outputs' shapes with --out-shape (out_shape in Python), or infer them in "
        "InferShape";
    (are_accepted ? plan.call.warnings.emplace_back() : plan.refusal_to_run) = std::move(doubt);
  }
}

std::vector<project::TensorMemory> memory_of(std::span<const Tensor> tensors,
                                             const project::CallTensors& operands,
                                             const std::vector<Parameter>& parameters) {
  std::vector<project::TensorMemory> memory;
  memory.reserve(tensors.size());
  auto next = tensors.begin();
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].empty() && next != tensors.end()) ++next;
    for (const CallTensor& operand : operands[i]) {
      if (next == tensors.end() || next->spec.bytes() != operand.bytes() ||
          (next->data == nullptr && operand.bytes() != 0)) {
        reject("the tensors are not the ones that the plan was made for");
      }
      if (next->was_strided && parameters[i].keeps_strides)
        reject(
            "{} is strided and marked IgnoreContiguous, but only aclnn passes strides on; make it "
            "contiguous",
            parameters[i].name);
      memory.push_back({next->data, next->padding, next->read_only});
      ++next;
    }
  }
  return memory;
}

class ProjectOperator : public Operator, public HasConstants {
 public:
  explicit ProjectOperator(std::unique_ptr<ProjectCode> code)
      : code_(std::move(code)), plain_(code_->first_host()) {}

  const project::Definition* definition() const override { return &plain_.definition(); }

  std::string name() const override { return plain_.definition().type; }

  Signature signature() const override {
    const project::Definition& definition = plain_.definition();
    Signature own;
    for (const Parameter& input : definition.inputs) {
      own.inputs.push_back(input.name);
      own.input_is_optional.push_back(input.presence == Presence::Optional);
    }
    for (const Parameter& output : definition.outputs) own.outputs.push_back(output.name);
    own.is_variadic = count_dynamic(definition.inputs) + count_dynamic(definition.outputs) != 0;
    for (const project::Combination& combination : plain_.combinations(code_->chip(nullptr))) {
      std::vector<DType> row;
      for (std::size_t i = 0; i < own.inputs.size(); ++i)
        row.push_back(project::dtype_of(combination.types[i]));
      if (std::ranges::count(row, DType::Opaque) == 0 &&
          std::ranges::count(own.input_types, row) == 0)
        own.input_types.push_back(row);
    }
    if (own.input_types.empty()) reject("{} takes only dtypes that hostcore does not have", name());
    return own;
  }

  // Fewer shapes than inputs leave out optional ones, and more go to dynamic ones.
  Problem problem_for(std::span<const Shape> shapes, std::span<const DType> types) const override {
    const std::vector<Parameter>& declared = plain_.definition().inputs;
    const std::size_t count = std::max(shapes.size(), types.size());
    if (count <= 1 || count == declared.size() || shapes.empty())
      return Operator::problem_for(shapes, types);
    if ((shapes.size() > 1 && shapes.size() != count) ||
        (types.size() > 1 && types.size() != count))
      reject("{} shapes and {} dtypes are given", shapes.size(), types.size());
    const Problem one_each =
        Operator::problem_for(shapes.first(1), types.first(types.empty() ? 0 : 1));
    const std::vector<std::size_t> counts = deal(name(), declared, count, "inputs");
    Problem problem;
    for (std::size_t i = 0; i < declared.size(); ++i) {
      for (std::size_t k = 0; k < counts[i] && problem.inputs.size() < count; ++k) {
        const std::size_t place = problem.inputs.size();
        problem.inputs.emplace_back(
            TensorSpec{types.size() > 1 ? types[place] : one_each.inputs[i]->type,
                       shapes[shapes.size() > 1 ? place : 0]});
      }
    }
    return problem;
  }

  std::vector<TensorSpec> infer(const Problem& problem, const Choice& choice) const override {
    return outputs_of(resolve(problem, choice).call);
  }

  Plan plan(const Problem& problem, const Choice& choice) const override {
    const Chip& chip = code_->chip(choice.common.chip);
    ProjectPlan details = resolve(problem, choice);
    note_guessed_shapes(details, problem.accepts_guessed_shapes);
    const project::Tiled& tiled = details.tiled = tile(*details.host, details.call, choice);
    Plan plan{.chip = &chip,
              .outputs = outputs_of(details.call),
              .block_dim = tiled.block_dim,
              .tiling_key = tiled.key,
              .workspace_bytes = tiled.workspace_bytes,
              .tiling_struct = tiled.layout != nullptr ? tiled.layout->name : "",
              .fields = read_fields(
                  tiled.bytes.empty() && !tiled.is_capture ? nullptr : tiled.layout, tiled.bytes),
              .tiling_bytes = tiled.bytes};
    for (std::size_t i = 0; i < details.call.outputs.size(); ++i) {
      if (details.host->definition().outputs[i].shape_depends_on_compute)
        plan.computed_shapes.push_back(plan.is_shape_assumed.size());
      for (const CallTensor& output : details.call.outputs[i])
        plan.is_shape_assumed.push_back(output.copies_first_shape);
    }
    plan.details = std::move(details);
    return plan;
  }

  LaunchResult run(const Plan& plan, std::span<const Tensor> inputs,
                   std::span<const Tensor> outputs, const RunOptions& options) const override {
    return launch(plan, inputs, outputs, {}, options);
  }

  LaunchResult run_and_trim(const Plan& plan, std::span<const Tensor> inputs,
                            std::span<Tensor> outputs, const RunOptions& options) const override {
    return launch(plan, inputs, outputs, outputs, options);
  }

  std::string attributes_json(const Problem& problem) const override {
    return to_json(read_attributes(plain_.definition(), problem.attributes));
  }

  ConstantUse constant(const std::string& name, const Chip& chip) const override {
    return code_->constant(name, chip);
  }

  SearchHints hints(const Choice& choice) const override {
    const Chip& chip = code_->chip(choice.common.chip);
    const HostOperator& host = code_->host(choice.macros, chip);
    return code_->hints(host, {&chip, host.combinations(chip).front(), 0, choice.macros});
  }

 private:
  // `trimmed` is the outputs again, or empty.
  LaunchResult launch(const Plan& plan, std::span<const Tensor> inputs,
                      std::span<const Tensor> outputs, std::span<Tensor> trimmed,
                      const RunOptions& given) const {
    const auto& details = std::any_cast<const ProjectPlan&>(plan.details);
    if (!details.refusal_to_run.empty()) reject("{}", details.refusal_to_run);
    if (details.tiled.has_no_work) return {};
    RunOptions options = given;
    options.chip = plan.chip;
    options.mode = mode_in_use(given);
    if (*details.kernel == nullptr) {
      *details.kernel =
          &code_->kernel(*details.host, {plan.chip, details.call.combination, details.tiled.key,
                                         details.macros, details.tiled.layout});
    }
    const project::KernelExport& kernel = **details.kernel;
    const project::Definition& definition = details.host->definition();
    std::vector<project::TensorMemory> sources =
        memory_of(inputs, details.call.inputs, definition.inputs);
    std::vector<project::TensorMemory> results =
        memory_of(outputs, details.call.outputs, definition.outputs);
    for (const std::size_t i : plan.computed_shapes) {
      if (!trimmed.empty()) results[i].computed_shape = &trimmed[i].spec.shape;
    }
    const auto launch_into = [&](std::span<const project::TensorMemory> memory) {
      return project::launch_kernel(*details.host, kernel, details.call, details.tiled, sources,
                                    memory, options);
    };
    LaunchResult result = launch_into(results);
    // A second run must not change the caller's inputs again.
    for (project::TensorMemory& source : sources) source.drops_stores = true;
    doubt_copied_shapes(result, *details.host, details.call, results, launch_into);
    if (!details.is_meant_for_chip) {
      result.findings.push_back(
          {.id = FaultId::Unsupported,
           .severity = Severity::Note,
           .message = fmt::format(
               "this ran as {}, but the OpDef lists only {}; --chip picks another", plan.chip->name,
               listed(definition.configs, [](const project::ChipConfig& one) { return one.chip; })),
           .kernel = kernel.name});
    }
    return result;
  }

  // A plan up to its tiling.
  ProjectPlan resolve(const Problem& problem, const Choice& choice) const {
    const Chip& chip = code_->chip(choice.common.chip);
    const HostOperator& host = code_->host(choice.macros, chip);
    for (const auto& [macro, value] : choice.macros) {
      if (macro == kDebugMacro || macro == kCoverageMacro) continue;
      if (!code_->mentions(macro, host, chip))
        reject("no source of {} mentions the macro {}", name(), macro);
    }
    ProjectPlan details{.host = &host,
                        .macros = choice.macros,
                        .tiling_chip = limit_chip(chip, choice.common),
                        .is_meant_for_chip = host.is_meant_for(chip)};
    OperatorCall& call = details.call;
    call.chip = details.tiling_chip.get();
    call.inputs = read_inputs(host.definition(), problem);
    call.outputs = read_outputs(host.definition(), problem, call.inputs);
    call.attributes = read_attributes(host.definition(), problem.attributes);
    call.mutes_logs = problem.mutes_logs;
    ask_for_formats(host.definition(), problem, call);
    host.resolve(call);
    require_formats(host.definition(), problem, call);
    return details;
  }

  std::vector<TensorSpec> outputs_of(const OperatorCall& call) const {
    std::vector<TensorSpec> outputs;
    for (const std::vector<CallTensor>& declared : call.outputs) {
      for (const CallTensor& output : declared) {
        if (project::dtype_of(output.type) == DType::Opaque)
          reject("{} gives {}, which hostcore's tensors cannot hold", name(),
                 project::name_of(output.type));
        outputs.push_back({project::dtype_of(output.type), *output.shape});
      }
    }
    return outputs;
  }

  const std::unique_ptr<ProjectCode> code_;
  const HostOperator& plain_;
};

}  // namespace

std::unique_ptr<Operator> load_project_operator(const std::string& folder, const Progress& progress,
                                                const BuildOptions& build) {
  return std::make_unique<ProjectOperator>(open_project_code(folder, progress, build));
}

}  // namespace hostcore::tools
