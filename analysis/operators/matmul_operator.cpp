#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "hostcore/input_error.h"
#include "hostcore/matmul.h"
#include "operator/formats.h"
#include "operators/operator.h"

namespace hostcore::tools {
namespace {

MatmulProblem problem_of(const Problem& problem) {
  if (problem.inputs.size() != 2 || !problem.inputs[0] || !problem.inputs[1])
    throw InputError(fmt::format("matmul takes two inputs, not {}", problem.inputs.size()));
  const TensorSpec& a = *problem.inputs[0];
  const TensorSpec& b = *problem.inputs[1];
  if (a.shape.size() != 2 || b.shape.size() != 2 || a.shape[1] != b.shape[0] || a.type != b.type) {
    throw InputError(fmt::format("matmul takes (M, K) and (K, N) of one type, not {} and {}",
                                 to_string(a), to_string(b)));
  }
  for (const auto& [name, format] : problem.formats) {
    if (project::parse_format(format.substr(0, format.find(':'))) != ge::FORMAT_ND)
      throw InputError(fmt::format("matmul takes {} as ND, not {}", name, format));
  }
  if (!problem.attributes.empty())
    throw InputError(
        fmt::format("matmul has no attribute '{}'", problem.attributes.begin()->first));
  const Shape output{a.shape[0], b.shape[1]};
  if (!problem.output_shapes.empty() && problem.output_shapes != std::vector<Shape>{output})
    throw InputError(fmt::format("matmul's output has the shape {}", to_string(output)));
  return {a.type, static_cast<std::uint64_t>(a.shape[0]), static_cast<std::uint64_t>(b.shape[1]),
          static_cast<std::uint64_t>(a.shape[1]), problem.output_type};
}

MatmulChoice choice_of(const Choice& choice) {
  const TilingChoice& common = choice.common;
  MatmulChoice own{common.chip, common.cores, common.buffers};
  const std::map<std::string, std::optional<std::uint32_t>*> fields{
      {"l1_m", &own.l1_m}, {"l1_n", &own.l1_n}, {"l1_k", &own.l1_k},  {"l0_m", &own.l0_m},
      {"l0_n", &own.l0_n}, {"l0_k", &own.l0_k}, {"stage", &own.stage}};
  constexpr const char* kOptions =
      "chip, cores, buffers, stage, l1_m, l1_n, l1_k, l0_m, l0_n and l0_k";
  if (common.ub_bytes || common.tile_elements || common.tail || common.scratch_bytes ||
      !choice.macros.empty() || choice.tiling_bytes || choice.tiling_key) {
    throw InputError(fmt::format("matmul is tiled only by {}", kOptions));
  }
  if (!choice.real_fields.empty())
    throw InputError(fmt::format("{} must be a whole number", choice.real_fields.begin()->first));
  for (const auto& [name, value] : choice.fields) {
    if (!fields.contains(name))
      throw InputError(fmt::format("matmul has no '{}'; it is tiled by {}", name, kOptions));
    if (value < 1 || value > UINT32_MAX)
      throw InputError(fmt::format("{} cannot be {}", name, value));
    *fields.at(name) = static_cast<std::uint32_t>(value);
  }
  return own;
}

class MatmulOperator : public Operator {
 public:
  std::string name() const override { return "matmul"; }

  Signature signature() const override {
    using enum DType;
    return {{"a", "b"},
            {"c"},
            {{Float16, Float16}, {Float32, Float32}, {BFloat16, BFloat16}, {Int8, Int8}},
            {false, false}};
  }

  Problem problem_for(std::span<const Shape> shapes, std::span<const DType> types) const override {
    if (shapes.size() != 1) return Operator::problem_for(shapes, types);
    const Shape& sizes = shapes[0];
    if (sizes.size() != 3)
      throw InputError(fmt::format("matmul's shape is M,N,K, not {}", to_string(sizes)));
    const Shape both[] = {{sizes[0], sizes[2]}, {sizes[2], sizes[1]}};
    return Operator::problem_for(both, types);
  }

  Plan plan(const Problem& problem, const Choice& choice) const override {
    const MatmulPlan details = plan_matmul(problem_of(problem), choice_of(choice));
    const TCubeTiling& tiling = details.tiling;
    Plan plan{.chip = details.choice.chip,
              .outputs = {{*details.problem.output_type, {tiling.M, tiling.N}}},
              .block_dim = details.block_dim,
              .tiling_struct = "TCubeTiling",
              .tiling_bytes = std::vector<std::uint8_t>(sizeof(tiling)),
              .details = details};
#define HOSTCORE_LIST_FIELD(field) std::pair(#field, tiling.field),
    for (const auto& [name, value] : std::initializer_list<std::pair<const char*, std::int32_t>>{
             HOSTCORE_CUBE_TILING_FIELDS(HOSTCORE_LIST_FIELD)}) {
      plan.fields.push_back({name, "int32_t", {std::to_string(value)}});
    }
#undef HOSTCORE_LIST_FIELD
    std::memcpy(plan.tiling_bytes.data(), &tiling, sizeof(tiling));
    return plan;
  }

  LaunchResult run(const Plan& plan, std::span<const Tensor> inputs,
                   std::span<const Tensor> outputs, const RunOptions& options) const override {
    const auto& details = std::any_cast<const MatmulPlan&>(plan.details);
    return matmul(details.problem, inputs[0].data, inputs[1].data, outputs[0].data, details.choice,
                  options);
  }

  std::string draw(const Plan& plan) const override {
    const auto& details = std::any_cast<const MatmulPlan&>(plan.details);
    const MatmulChoice& choice = details.choice;
    std::string text = fmt::format(
        "stage {}; launches: {}; cube cores: {}, each with up to {} x {} of C\n"
        "L1 tile {} x {} x {}, L0 tile {} x {} x {}, {}\n\n",
        *choice.stage, details.launches, details.block_dim, details.tiling.singleCoreM,
        details.tiling.singleCoreN, *choice.l1_m, *choice.l1_n, *choice.l1_k, *choice.l0_m,
        *choice.l0_n, *choice.l0_k, *choice.buffers == 2 ? "double-buffered" : "one buffer each");
    const auto add_bar = [&](const char* memory, std::uint64_t used, std::uint64_t capacity) {
      constexpr std::uint64_t kWidth = 32;
      text += fmt::format("{:<4}[{:.<{}}] {} of {} bytes\n", memory,
                          std::string((used * kWidth + capacity - 1) / capacity, '#'), kWidth, used,
                          capacity);
    };
    add_bar("L1", details.l1_bytes, plan.chip->l1_bytes);
    add_bar("L0A", details.l0a_bytes, plan.chip->l0a_bytes);
    add_bar("L0B", details.l0b_bytes, plan.chip->l0b_bytes);
    add_bar("L0C", details.l0c_bytes, plan.chip->l0c_bytes);
    return text;
  }
};

}  // namespace

std::unique_ptr<Operator> make_matmul_operator() { return std::make_unique<MatmulOperator>(); }

}  // namespace hostcore::tools
