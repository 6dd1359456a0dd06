#include <algorithm>
#include <string>
#include <tuple>
#include <vector>

#include "hostcore/blocks.h"
#include "hostcore/input_error.h"
#include "hostcore/matmul.h"

namespace hostcore {
namespace {

using Size = std::uint64_t;
using Option = std::optional<std::uint32_t>;
using std::to_string;

constexpr Size kMostSide = INT32_MAX;
constexpr Size kMostTileSide = 4080;  // Mmad's limit, in whole fractals
constexpr Size kSumBytes = 4;

MatmulProblem checked(MatmulProblem problem, const Chip& chip) {
  const DType type = problem.type;
  if (type > DType::BFloat16 && type != DType::Int8) {
    throw InputError(std::string("matmul takes float16, bfloat16, float32 or int8, not ") +
                     name_of(type));
  }
  const DType output = problem.output_type.value_or(is_float(type) ? DType::Float32 : DType::Int32);
  if (is_float(type) ? output > DType::BFloat16 : output != DType::Int32) {
    throw InputError(std::string("matmul of ") + name_of(type) + " gives " +
                     (is_float(type) ? "float32, float16 or bfloat16" : "int32") + ", not " +
                     name_of(output));
  }
  if ((type == DType::BFloat16 || output == DType::BFloat16) && !chip.is_split())
    throw InputError(chip.name + " has no matmul for bfloat16");
  if (std::max({problem.m, problem.n, problem.k}) > kMostSide) {
    throw InputError("matmul's M, N and K must each be below 2^31, not " + to_string(problem.m) +
                     ", " + to_string(problem.n) + " and " + to_string(problem.k));
  }
  problem.output_type = output;
  return problem;
}

void check_range(const char* name, Option value, Size most) {
  if (!value || (*value >= 1 && *value <= most)) return;
  throw InputError(std::string(name) + " must be 1 to " + to_string(most) + ", not " +
                   to_string(*value));
}

// The L1 and L0 sizes of a tile along one axis.
struct Sides {
  Size l1;
  Size l0;
};

// What may be tried along one axis, smallest first.
std::vector<Sides> candidates(char axis, Option l1, Option l0, Size length, Size unit, Size most_l1,
                              bool may_subdivide) {
  for (const auto& [level, size] : {std::pair("l1_", l1), std::pair("l0_", l0)}) {
    const std::string name = level + std::string(1, axis);
    check_range(name.c_str(), size, kMostTileSide);
    if (size && *size % unit != 0)
      throw InputError(name + " must be a multiple of " + to_string(unit) + ", not " +
                       to_string(*size));
  }
  if (l1 && l0 && *l1 % *l0 != 0) {
    throw InputError(std::string("l1_") + axis + " must be a multiple of l0_" + axis +
                     ", but they are " + to_string(*l1) + " and " + to_string(*l0));
  }
  const auto doublings = [&](Size first, Size most) {
    const Size all = round_up(std::max<Size>(length, 1), first);
    std::vector<Size> sizes{first};
    while (sizes.back() < all && 2 * sizes.back() <= most)
      sizes.push_back(std::min(2 * sizes.back(), all));
    return sizes;
  };
  std::vector<Sides> found;
  const std::vector<Size> outer =
      l1 ? std::vector<Size>{*l1}
         : doublings(l0.value_or(unit), l0 && !may_subdivide ? 0 : most_l1);
  for (const Size size : outer) {
    for (Size inner = l0.value_or(may_subdivide ? unit : size); inner <= l0.value_or(size);
         inner += unit) {
      if (size % inner == 0) found.push_back({size, inner});
    }
  }
  return found;
}

class MatmulPlanner {
 public:
  MatmulPlanner(const MatmulProblem& problem, const MatmulChoice& choice)
      : chip_(choice.chip != nullptr ? *choice.chip : chip_in_use()),
        problem_(checked(problem, chip_)),
        choice_(choice),
        element_(bytes_of(problem.type)),
        stage_(choice.stage.value_or(4)),
        buffers_(choice.buffers.value_or(stage_ == 4 ? 2 : 1)),
        cores_(stage_ <= 2 ? 1 : choice.cores.value_or(chip_.cube_cores)) {
    check_range("stage", choice.stage, 4);
    check_range("buffers", choice.buffers, 2);
    check_range("cores", choice.cores, kMaxBlockDim);
  }

  MatmulPlan run() {
    // The earlier stages keep to small tiles, as a first kernel would.
    const Size most = stage_ == 4 ? 256 : 64;
    const Size unit = problem_.type == DType::Int8 ? 32 : 16;
    const auto along_m = candidates('m', choice_.l1_m, choice_.l0_m, problem_.m, 16, most, false);
    const auto along_n = candidates('n', choice_.l1_n, choice_.l0_n, problem_.n, unit, most, false);
    const auto along_k = candidates('k', choice_.l1_k, choice_.l0_k, problem_.k, unit,
                                    stage_ == 4 ? 512 / element_ : most, true);
    if (const std::string why = overflow(along_m[0], along_n[0], along_k[0]); !why.empty())
      throw InputError(why);

    std::optional<double> best;
    for (const Sides& m : along_m) {
      for (const Sides& n : along_n) {
        if (!overflow(m, n, along_k[0]).empty()) continue;
        const Grid grid = grid_for(m.l1, n.l1);
        // Each step along K multiplies m x n and copies m + n, at about 48 times the cost.
        const double cost = static_cast<double>(grid.tiles_down) *
                            static_cast<double>(grid.tiles_across) *
                            static_cast<double>(m.l1 * n.l1 + 48 * (m.l1 + n.l1));
        if (best && cost >= *best) continue;
        best = cost;
        m_ = m;
        n_ = n;
      }
    }
    k_ = along_k[0];
    for (const Sides& k : along_k) {
      if (std::tie(k.l0, k.l1) > std::tie(k_.l0, k_.l1) && overflow(m_, n_, k).empty()) k_ = k;
    }
    return describe();
  }

 private:
  // Each core's rectangle, in tiles.
  struct Grid {
    Size tiles_down;
    Size tiles_across;
    Size cores;
  };

  Grid grid_for(Size tile_m, Size tile_n) const {
    const Size rows = divide_up(std::max<Size>(problem_.m, 1), tile_m);
    const Size columns = divide_up(std::max<Size>(problem_.n, 1), tile_n);
    Grid best{rows, columns, 1};
    for (Size parts = 1; parts <= std::min(cores_, rows); ++parts) {
      const Size down = divide_up(rows, parts);
      const Size across = divide_up(columns, std::min(cores_ / parts, columns));
      // Among equals the widest, whose rows of tiles share most of A.
      if (down * across <= best.tiles_down * best.tiles_across)
        best = {down, across, divide_up(rows, down) * divide_up(columns, across)};
    }
    return best;
  }

  Size l1_bytes(Sides m, Sides n, Sides k) const {
    return (m.l1 + n.l1) * k.l1 * element_ * buffers_;
  }

  // Says which buffer is too small, or nothing.
  std::string overflow(Sides m, Sides n, Sides k) const {
    const auto tile = [](Size rows, Size columns) {
      return to_string(rows) + " x " + to_string(columns);
    };
    const auto refusal = [](const char* buffer, Size needed, Size capacity,
                            const std::string& what) {
      return "the tiling needs " + to_string(needed) + " bytes of " + buffer + ", which holds " +
             to_string(capacity) + ": " + what;
    };
    const auto inputs = [&](const std::string& tiles) {
      return tiles + " " + name_of(problem_.type) + (buffers_ == 2 ? ", double-buffered" : "");
    };
    if (const Size bytes = m.l1 * n.l1 * kSumBytes; bytes > chip_.l0c_bytes)
      return refusal("L0C", bytes, chip_.l0c_bytes, tile(m.l1, n.l1) + " sums of 4 bytes");
    if (const Size bytes = m.l0 * k.l0 * element_ * buffers_; bytes > chip_.l0a_bytes)
      return refusal("L0A", bytes, chip_.l0a_bytes, inputs(tile(m.l0, k.l0)));
    if (const Size bytes = k.l0 * n.l0 * element_ * buffers_; bytes > chip_.l0b_bytes)
      return refusal("L0B", bytes, chip_.l0b_bytes, inputs(tile(k.l0, n.l0)));
    if (const Size bytes = l1_bytes(m, n, k); bytes > chip_.l1_bytes)
      return refusal("L1", bytes, chip_.l1_bytes,
                     inputs(tile(m.l1, k.l1) + " and " + tile(k.l1, n.l1)));
    return {};
  }

  MatmulPlan describe() const {
    const auto narrow = [](Size size) { return static_cast<std::int32_t>(size); };
    const Grid grid = grid_for(m_.l1, n_.l1);
    TCubeTiling t;
    t.usedCoreNum = narrow(grid.cores);
    t.M = narrow(problem_.m);
    t.N = narrow(problem_.n);
    t.Ka = t.Kb = t.singleCoreK = narrow(problem_.k);
    t.singleCoreM = narrow(std::min(grid.tiles_down * m_.l1, problem_.m));
    t.singleCoreN = narrow(std::min(grid.tiles_across * n_.l1, problem_.n));
    t.baseM = narrow(m_.l0);
    t.baseN = narrow(n_.l0);
    t.baseK = narrow(k_.l0);
    t.stepM = narrow(m_.l1 / m_.l0);
    t.stepN = narrow(n_.l1 / n_.l0);
    t.stepKa = t.stepKb = narrow(k_.l1 / k_.l0);
    t.depthA1 = t.stepM * t.stepKa * narrow(buffers_);
    t.depthB1 = t.stepN * t.stepKb * narrow(buffers_);
    t.iterateOrder = 1;
    t.dbL0A = t.dbL0B = narrow(buffers_);
    t.dbL0C = buffers_ * m_.l1 * n_.l1 * kSumBytes <= chip_.l0c_bytes ? narrow(buffers_) : 1;
    t.shareL0CSize = narrow(t.dbL0C * m_.l1 * n_.l1 * kSumBytes);

    Size l1 = l1_bytes(m_, n_, k_);
    const Size all_k = round_up(problem_.k, k_.l1);
    const Size with_all_of_a = (m_.l1 * all_k + n_.l1 * k_.l1 * buffers_) * element_;
    const Size with_padding = l1 + k_.l1 * element_ * buffers_;
    if ((stage_ == 2 || stage_ == 3) && all_k > k_.l1 && with_all_of_a <= chip_.l1_bytes) {
      l1 = with_all_of_a;
      t.depthA1 = t.stepM * narrow(all_k / k_.l0);
    } else if (stage_ == 4 && with_padding <= chip_.l1_bytes) {
      l1 = with_padding;
    }
    t.shareL1Size = narrow(l1);

    const auto size = [](Size value) { return static_cast<std::uint32_t>(value); };
    const Size tiles = divide_up(problem_.m, m_.l1) * divide_up(problem_.n, n_.l1);
    return {problem_,
            {&chip_, size(cores_), size(buffers_), size(stage_), size(m_.l1), size(n_.l1),
             size(k_.l1), size(m_.l0), size(n_.l0), size(k_.l0)},
            t,
            size(grid.cores),
            tiles == 0 || problem_.k == 0 ? 0
            : stage_ == 1                 ? tiles
                                          : 1,
            size(l1),
            size(m_.l0 * k_.l0 * element_ * buffers_),
            size(k_.l0 * n_.l0 * element_ * buffers_),
            size(t.shareL0CSize)};
  }

  const Chip& chip_;
  const MatmulProblem problem_;
  const MatmulChoice& choice_;
  const Size element_;
  const Size stage_;
  const Size buffers_;
  const Size cores_;
  Sides m_{};
  Sides n_{};
  Sides k_{};
};

}  // namespace

MatmulPlan plan_matmul(const MatmulProblem& problem, const MatmulChoice& choice) {
  return MatmulPlanner(problem, choice).run();
}

}  // namespace hostcore
