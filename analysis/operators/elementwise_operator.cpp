#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "hostcore/blocks.h"
#include "hostcore/elementwise.h"
#include "hostcore/input_error.h"
#include "operators/elementwise_picture.h"
#include "operators/operator.h"

namespace hostcore::tools {
namespace {

std::vector<TilingField> fields_of(const TilingData& data) {
  const std::pair<const char*, std::uint32_t> members[] = {
      {"smallCoreDataNum", data.smallCoreDataNum}, {"bigCoreDataNum", data.bigCoreDataNum},
      {"finalBigTileNum", data.finalBigTileNum},   {"finalSmallTileNum", data.finalSmallTileNum},
      {"tileDataNum", data.tileDataNum},           {"smallTailDataNum", data.smallTailDataNum},
      {"bigTailDataNum", data.bigTailDataNum},     {"tailBlockNum", data.tailBlockNum}};
  std::vector<TilingField> fields;
  for (const auto& [name, value] : members)
    fields.push_back({name, "uint32_t", {std::to_string(value)}});
  return fields;
}

// The choice that gives exactly this plan again.
TilingChoice pin(const ElementwisePlan& plan) {
  return {
      plan.chip, plan.tiling.block_dim, plan.ub_bytes, plan.tiling.data.tileDataNum, plan.buffers,
      plan.tail, plan.scratch_bytes};
}

// Tensors with room for the padded tail are run in place, so that the checker sees their addresses.
std::uint64_t count_to_run(const ElementwisePlan& plan, std::span<const Tensor> inputs,
                           const Tensor& output) {
  const std::uint64_t padded = round_up(plan.elements, kBlockBytes / plan.element_bytes);
  const auto has_room = [&](const Tensor& tensor) {
    return tensor.padding >= (padded - plan.elements) * plan.element_bytes;
  };
  return plan.tail == Tail::Padded && has_room(output) && std::ranges::all_of(inputs, has_room)
             ? padded
             : plan.elements;
}

class ElementwiseOperator : public Operator {
 public:
  explicit ElementwiseOperator(bool is_add) : is_add_(is_add) {}

  std::string name() const override { return is_add_ ? "add" : "ceil"; }

  Signature signature() const override {
    using enum DType;
    if (!is_add_) return {{"x"}, {"y"}, {{Float16}, {Float32}}, {false}};
    return {{"x", "y"},
            {"z"},
            {{Float16, Float16}, {Float32, Float32}, {Int16, Int16}, {Int32, Int32}},
            {false, false}};
  }

  bool needs_shapes() const override { return false; }

  Plan plan(const Problem& problem, const Choice& choice) const override {
    const TensorSpec spec = common_spec(problem);
    if (choice.has_fields() || !choice.macros.empty() || choice.tiling_bytes || choice.tiling_key) {
      throw InputError(fmt::format(
          "{} is tiled only by chip, cores, ub, tile, buffers, tail and scratch", name()));
    }
    TilingChoice common = choice.common;
    if (common.chip == nullptr) common.chip = &chip_in_use();
    const ElementwisePlan details = (is_add_ ? plan_add : plan_ceil)(
        spec.elements(), static_cast<std::uint32_t>(bytes_of(spec.type)), common);
    Plan plan{.chip = details.chip,
              .outputs = {spec},
              .block_dim = details.tiling.block_dim,
              .tiling_struct = "TilingData",
              .fields = fields_of(details.tiling.data),
              .tiling_bytes = std::vector<std::uint8_t>(sizeof(TilingData)),
              .details = details};
    std::memcpy(plan.tiling_bytes.data(), &details.tiling.data, sizeof(TilingData));
    return plan;
  }

  LaunchResult run(const Plan& plan, std::span<const Tensor> inputs,
                   std::span<const Tensor> outputs, const RunOptions& given) const override {
    const auto& details = std::any_cast<const ElementwisePlan&>(plan.details);
    RunOptions options = given;
    options.mode = mode_in_use(given);
    const DType type = plan.outputs[0].type;
    const std::uint64_t count = count_to_run(details, inputs, outputs[0]);
    return is_add_ ? add(type, inputs[0].data, inputs[1].data, outputs[0].data, count, pin(details),
                         options)
                   : ceil(type, inputs[0].data, outputs[0].data, count, pin(details), options);
  }

  std::string draw(const Plan& plan) const override {
    return draw_elementwise(std::any_cast<const ElementwisePlan&>(plan.details));
  }

 private:
  TensorSpec common_spec(const Problem& problem) const {
    const Signature own = signature();
    if (problem.inputs.size() != own.inputs.size() ||
        std::ranges::count(problem.inputs, std::optional<TensorSpec>()) != 0) {
      throw InputError(fmt::format("{} takes {}, not {}", name(),
                                   is_add_ ? "two inputs" : "one input", problem.inputs.size()));
    }
    const TensorSpec& spec = *problem.inputs.front();
    if (spec != *problem.inputs.back()) {
      throw InputError(fmt::format("add's inputs differ: {} and {}", to_string(spec),
                                   to_string(*problem.inputs.back())));
    }
    if (std::ranges::none_of(own.input_types,
                             [&](const auto& row) { return row[0] == spec.type; })) {
      throw InputError(fmt::format(
          "{} takes {}, not {}", name(),
          is_add_ ? "float16, float32, int16 or int32" : "float16 or float32", name_of(spec.type)));
    }
    if (!problem.attributes.empty())
      throw InputError(
          fmt::format("{} has no attribute '{}'", name(), problem.attributes.begin()->first));
    if (problem.output_type.value_or(spec.type) != spec.type ||
        (!problem.output_shapes.empty() &&
         problem.output_shapes != std::vector<Shape>{spec.shape})) {
      throw InputError(fmt::format("{}'s output is {}, like its input", name(), to_string(spec)));
    }
    return spec;
  }

  bool is_add_;
};

}  // namespace

std::unique_ptr<Operator> make_add_operator() {
  return std::make_unique<ElementwiseOperator>(true);
}
std::unique_ptr<Operator> make_ceil_operator() {
  return std::make_unique<ElementwiseOperator>(false);
}

}  // namespace hostcore::tools
