#include "tune/candidates.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <set>
#include <typeinfo>

#include "hostcore/blocks.h"
#include "hostcore/ceil_tiling.h"
#include "hostcore/input_error.h"
#include "operators/has_constants.h"

namespace hostcore::tools {
namespace {

using Sizes = std::set<std::uint64_t, std::greater<>>;

// Steps so many are too small to win, and would take most of the search's time.
constexpr std::uint64_t kMostSteps = 200'000;

// The product of axes, built one axis at a time so that later ones can depend on earlier ones.
class Grid {
 public:
  Grid(const Choice& fixed, const Axes& given) : fixed_(fixed) {
    for (const auto& [name, values] : given) {
      if (values.empty())
        throw InputError(fmt::format("no values to try for {}", short_name(name)));
      if (is_fixed(name, fixed)) {
        throw InputError(
            fmt::format("{} is both fixed by an option and given values to try", short_name(name)));
      }
      for (const std::string& value : values) choice_of({{name, value}}, fixed);
      multiply(name, [&values = values](const Choice&) { return values; });
    }
  }

  // `sizes` gets the choice so far, and returns nothing where the setting is already made.
  template <class Function>
  void offer(const std::string& name, Function sizes) {
    multiply(name, [&](const Choice& choice) {
      std::vector<std::string> values;
      for (const std::uint64_t size : sizes(choice)) values.push_back(std::to_string(size));
      return values;
    });
  }

  // An empty value leaves the setting to the operator.
  void multiply(const std::string& name,
                const std::function<std::vector<std::string>(const Choice&)>& values_for) {
    std::vector<Candidate> product;
    for (const Candidate& row : rows_) {
      std::vector<std::string> values = values_for(choice_of(row, fixed_));
      if (values.empty()) values.emplace_back();
      for (const std::string& value : values) {
        if (product.size() == kMostCandidates) {
          throw InputError(
              fmt::format("there are more than {} candidates; fix some settings, or "
                          "try fewer values",
                          kMostCandidates));
        }
        product.push_back(row);
        if (!value.empty()) product.back()[name] = value;
      }
    }
    rows_ = std::move(product);
  }

  std::vector<Candidate> candidates() const {
    std::vector<Candidate> all(1);
    std::set<Candidate> seen(all.begin(), all.end());
    for (const Candidate& row : rows_) {
      if (seen.insert(row).second) all.push_back(row);
    }
    return all;
  }

 private:
  const Choice& fixed_;
  std::vector<Candidate> rows_{1};
};

// Powers of two, multiples of eight, and all of them.
Sizes core_counts(std::uint64_t most) {
  Sizes counts{most};
  const std::uint64_t step = std::max<std::uint64_t>(8, std::bit_floor(most) / 4);
  for (std::uint64_t count = 1; count < most; count += std::min(count, step)) counts.insert(count);
  return counts;
}

// Powers of two, the longest tile that fits, and the longest that is whole GM lines.
Sizes tile_lengths(const Operator& op, const Problem& problem, const Choice& choice) {
  constexpr std::uint64_t kLineBytes = 512;
  ElementwisePlan plan;
  try {
    plan = std::any_cast<ElementwisePlan>(op.plan(problem, choice).details);
  } catch (const InputError&) {
    return {};  // evaluating it gives the reason
  }
  const std::uint64_t line = kLineBytes / plan.element_bytes;
  const std::uint64_t longest = plan.tiling.data.tileDataNum;
  const std::uint64_t share = std::max(share_of(plan.tiling.data, 0).length, std::uint64_t{1});
  const std::uint64_t least = std::max(line, std::bit_ceil(plan.elements / kMostSteps));
  // One more than fits, so that the table shows why the search stops there.
  const std::uint64_t last = std::bit_ceil(std::max(std::min(longest + 1, share), line));
  Sizes lengths;
  for (std::uint64_t tile = std::min(least, last); tile <= last; tile *= 2) lengths.insert(tile);
  if (last > longest)
    lengths.insert({longest, longest < line ? longest : round_down(longest, line)});
  return lengths;
}

void offer_elementwise(Grid& grid, const Operator& op, const Problem& problem, const Chip& chip) {
  const TensorSpec spec = problem.inputs.at(0).value_or(TensorSpec{});
  const std::uint64_t blocks = std::max<std::uint64_t>(divide_up(spec.bytes(), kBlockBytes), 1);
  const std::uint64_t most_cores = std::min<std::uint64_t>(chip.vector_cores, blocks);
  bool cores_are_given = false;
  grid.offer("cores", [&](const Choice& choice) {
    cores_are_given = choice.common.cores.has_value();
    return cores_are_given ? Sizes{} : core_counts(most_cores);
  });
  // A large tensor is slow to time and will want every core, so fewer cores get no fine-tuning.
  const auto is_fine_tuned = [&](const Choice& choice) {
    return cores_are_given || spec.bytes() <= 4 << 20 || choice.common.cores == most_cores;
  };
  grid.offer("buffers", [](const Choice& choice) {
    return choice.common.buffers ? Sizes{} : Sizes{2, 1};
  });
  grid.multiply("scratch", [&](const Choice& choice) -> std::vector<std::string> {
    // Only half goes through the scratch in passes.
    if (op.name() != "ceil" || spec.type != DType::Float16 || choice.common.scratch_bytes)
      return {};
    const std::uint64_t least = ceil_scratch_range(0, 2, chip).min;
    if (least == 0 || !is_fine_tuned(choice)) return {};
    const std::uint64_t small = std::max(least, std::bit_ceil(2 * spec.bytes() / kMostSteps));
    return {"", std::to_string(std::max<std::uint64_t>(16384, 2 * small)), std::to_string(small)};
  });
  grid.offer("tile", [&](const Choice& choice) {
    return choice.common.tile_elements ? Sizes{} : tile_lengths(op, problem, choice);
  });
  grid.multiply("tail", [&](const Choice& choice) -> std::vector<std::string> {
    if (choice.common.tail || spec.bytes() % kBlockBytes == 0 || !is_fine_tuned(choice)) return {};
    return {"exact", "padded", "step-back"};
  });
}

void offer_matmul(Grid& grid, const Problem& problem, const Plan& own) {
  const Shape& output = own.outputs.at(0).shape;
  const auto m = static_cast<std::uint64_t>(output.at(output.size() - 2));
  const auto n = static_cast<std::uint64_t>(output.back());
  const std::uint64_t k =
      problem.inputs.at(0).value_or(TensorSpec{}).elements() /
      std::max<std::uint64_t>(own.outputs[0].elements() / std::max<std::uint64_t>(n, 1), 1);
  const std::uint64_t scale = m * n * k / kMostSteps > 32 * 32 * 32 ? 2 : 1;
  const auto offer = [&](const std::string& field, std::uint64_t least, auto most_for) {
    grid.offer("set:" + field, [&](const Choice& choice) {
      Sizes sizes;
      if (choice.fields.contains(field)) return sizes;
      const std::uint64_t most = std::max<std::uint64_t>(most_for(choice), 32);
      for (std::uint64_t size = std::min(least, most); size <= most; size *= 2) sizes.insert(size);
      return sizes;
    });
  };
  const auto up_to = [](std::uint64_t length, std::uint64_t most) {
    return [=](const Choice&) { return std::min(std::bit_ceil(length), most); };
  };
  offer("l1_m", 32 * scale, up_to(m, 256));
  offer("l1_n", 32 * scale, up_to(n, 256));
  offer("l1_k", 64 * scale, up_to(k, 512));
  offer("l0_k", 32 * scale, [](const Choice& choice) {
    return static_cast<std::uint64_t>(std::clamp<std::int64_t>(choice.fields.at("l1_k"), 0, 128));
  });
}

void offer_project(Grid& grid, const Chip& chip) {
  grid.offer("cores", [&](const Choice& choice) {
    return choice.common.cores ? Sizes{} : core_counts(chip.vector_cores);
  });
  grid.offer("ub", [&](const Choice& choice) {
    Sizes budgets;
    for (std::uint32_t part = 1; part <= 8 && !choice.common.ub_bytes; part *= 2) {
      budgets.insert(round_down(chip.ub_bytes / part, kBlockBytes));
    }
    return budgets;
  });
}

// A name that is no field of the tiling may be a constant or a macro of the sources.
Axes with_constants_named(const Operator& op, const Plan& own, const Axes& given) {
  Axes axes;
  for (const auto& [setting, values] : given) {
    const std::string name = short_name(setting);
    const bool is_field =
        name == "blockDim" || std::ranges::count(own.fields, name, &TilingField::name) != 0;
    const bool is_constant =
        setting.starts_with("set:") && !is_field && constant_of(op, name, *own.chip).is_defined;
    axes[is_constant ? "define:" + name : setting] = values;
  }
  return axes;
}

}  // namespace

bool is_built_in(const Operator& op) {
  const std::string name = op.name();
  if (name != "add" && name != "ceil" && name != "matmul") return false;
  const std::unique_ptr<Operator> own = find_operator(name);
  const Operator& built_in = *own;
  return typeid(built_in) == typeid(op);
}

Plan plan_untuned(const Operator& op, const Problem& problem, const Choice& fixed) {
  return op.plan(problem, is_built_in(op) ? Choice{{.chip = fixed.common.chip}} : fixed);
}

std::vector<Candidate> list_candidates(const Operator& op, const Problem& problem,
                                       const Choice& fixed, const Axes& axes) {
  // A problem that the operator cannot do at all is refused here, and not once for each candidate.
  const Plan own = plan_untuned(op, problem, fixed);
  Grid grid(fixed, with_constants_named(op, own, axes));
  if (!is_built_in(op)) {
    if (axes.empty()) offer_project(grid, *own.chip);
  } else if (op.name() == "matmul") {
    offer_matmul(grid, problem, own);
  } else {
    offer_elementwise(grid, op, problem, *own.chip);
  }
  return grid.candidates();
}

}  // namespace hostcore::tools
