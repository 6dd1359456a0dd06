#include <fmt/core.h>

#include <algorithm>

#include "hostcore/input_error.h"
#include "sweep/sweep.h"
#include "tensors/generate.h"
#include "text/escape.h"

namespace hostcore::tools {
namespace {

// Either side of a block, a repeat, 255 repeats, a block for each core, and a full UB.
std::vector<Shape> awkward_shapes() {
  return {{1},       {7},     {15},       {16},         {17},        {3, 11},   {63},
          {65},      {127},   {129},      {1, 660},     {767},       {768},     {769},
          {17, 33},  {1025},  {49, 48},   {2, 3, 5, 7}, {4, 9, 130}, {49, 129}, {16321},
          {8, 2048}, {32641}, {3, 33333}, {256, 1024},  {1000003}};
}

// M, N and K either side of a fractal and of a base block.
std::vector<Shape> awkward_products() {
  return {{1, 1, 1},     {3, 5, 7},      {15, 17, 16},    {16, 16, 16},
          {17, 15, 33},  {1, 257, 64},   {257, 1, 31},    {33, 47, 1},
          {64, 64, 513}, {129, 130, 65}, {128, 256, 128}, {300, 200, 150}};
}

std::vector<TilingChoice> tilings_of(const Operator& op) {
  std::vector<TilingChoice> tilings{{}, {.cores = 1}, {.cores = 7}};
  if (op.name() == "matmul") return tilings;
  tilings.push_back({.cores = 3, .ub_bytes = 16384});
  if (op.name() != "add" && op.name() != "ceil") return tilings;
  for (const Tail tail : {Tail::Exact, Tail::Padded, Tail::StepBack}) {
    tilings.push_back({.buffers = 1, .tail = tail});
    tilings.push_back({.cores = 5, .tile_elements = 256, .buffers = 2, .tail = tail});
  }
  return tilings;
}

TilingChoice fill_in(TilingChoice given, const TilingChoice& from) {
  for (const auto member : {&TilingChoice::cores, &TilingChoice::ub_bytes,
                            &TilingChoice::tile_elements, &TilingChoice::buffers}) {
    if (!(given.*member)) given.*member = from.*member;
  }
  if (!given.tail) given.tail = from.tail;
  return given;
}

template <class T>
void add_once(std::vector<T>& items, const T& item) {
  if (std::ranges::find(items, item) == items.end()) items.push_back(item);
}

std::string text_of(const Shape& shape) {
  std::string text;
  for (const std::int64_t length : shape)
    text += (text.empty() ? "" : ",") + std::to_string(length);
  return shape.empty() ? "()" : text;
}

}  // namespace

std::vector<SweepCase> list_cases(const Operator& op, const SweepCase& given) {
  // Captured tiling bytes fit one problem only.
  if (given.choice.tiling_bytes) return {given};
  std::vector<std::vector<Shape>> shapes;
  if (given.shapes.empty()) {
    for (const Shape& shape : op.name() == "matmul" ? awkward_products() : awkward_shapes()) {
      shapes.push_back({shape});
    }
  } else {
    shapes = {given.shapes};
  }
  std::vector<std::vector<DType>> types;
  if (given.types.empty()) {
    for (std::vector<DType> row : op.signature().input_types) {
      const bool uniform = std::ranges::all_of(row, [&](DType type) { return type == row[0]; });
      if (uniform && !row.empty()) row.resize(1);
      add_once(types, row);
    }
  }
  if (types.empty()) types = {given.types};
  std::vector<TilingChoice> tilings;
  for (const TilingChoice& tiling : tilings_of(op)) {
    add_once(tilings, fill_in(given.choice.common, tiling));
  }

  std::vector<SweepCase> cases;
  for (const auto& shape : shapes) {
    for (const auto& row : types) {
      for (const TilingChoice& tiling : tilings) {
        SweepCase& one = cases.emplace_back(given);
        one.shapes = shape;
        one.types = row;
        one.choice.common = tiling;
      }
    }
  }
  return cases;
}

SweepOutcome run_case(const Operator& op, const SweepCase& one, const CheckOptions& options) {
  try {
    Problem problem = op.problem_for(one.shapes, one.types);
    problem.attributes = one.attributes;
    problem.output_type = one.output_type;
    problem.output_shapes = one.output_shapes;
    Choice choice = one.choice;
    choice.common.chip = one.chip.empty() ? nullptr : &find_chip(one.chip);
    const Plan plan = op.plan(problem, choice);
    const std::vector<Tensor> inputs =
        generate_inputs(problem.inputs, {one.seed, Edges::None, one.range});
    std::vector<Tensor> outputs;
    outputs.reserve(plan.outputs.size());
    for (const TensorSpec& spec : plan.outputs) outputs.push_back(allocate_tensor(spec));
    LaunchResult result = op.run(plan, inputs, outputs, {.mode = Mode::Check, .check = &options});
    return {.findings = std::move(result.findings), .block_dim = plan.block_dim};
  } catch (const InputError& error) {
    return {.refusal = error.what()};
  }
}

std::string options_of(const SweepCase& one) {
  std::string text;
  const auto add = [&](const char* option, std::string_view value) {
    text += fmt::format("{}{} {}", text.empty() ? "" : " ", option, escape_shell(value));
  };
  const auto add_number = [&](const char* option, const auto& value) {
    if (value) add(option, std::to_string(*value));
  };
  for (const Shape& shape : one.shapes) add("--shape", text_of(shape));
  for (const DType type : one.types) add("--dtype", name_of(type));
  if (one.output_type) add("--out-dtype", name_of(*one.output_type));
  for (const Shape& shape : one.output_shapes) add("--out-shape", text_of(shape));
  for (const auto& [name, value] : one.attributes) add("--attr", name + "=" + value);
  if (!one.chip.empty()) add("--chip", one.chip);
  const TilingChoice& tiling = one.choice.common;
  add_number("--cores", tiling.cores);
  add_number("--ub", tiling.ub_bytes);
  add_number("--tile", tiling.tile_elements);
  add_number("--buffers", tiling.buffers);
  if (tiling.tail) add("--tail", name_of(*tiling.tail));
  add_number("--scratch", tiling.scratch_bytes);
  for (const auto& [name, value] : one.choice.fields)
    add("--set", fmt::format("{}={}", name, value));
  for (const auto& [name, value] : one.choice.macros) add("--define", name + "=" + value);
  add_number("--tiling-key", one.choice.tiling_key);
  if (one.seed != 0) add("--seed", std::to_string(one.seed));
  if (one.range) text += fmt::format(" --least={} --most={}", one.range->first, one.range->second);
  return text;
}

}  // namespace hostcore::tools
