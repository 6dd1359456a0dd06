#include "hostcore/detail/matmul_tiler.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <vector>

#include "base/message.h"
#include "graph/types.h"
#include "hostcore/blocks.h"
#include "hostcore/detail/cube.h"
#include "hostcore/input_error.h"

// Many kernels handle no remainders, and launch every core they offered. So among tilings that cost
// about the same, this takes one that divides the matrices evenly and leaves no core idle.
namespace hostcore::detail {
namespace {

using Size = std::int64_t;
using Sizes = MatmulRequest::Sizes;

constexpr Size kFractal = kFractalRows;
constexpr Size kSumBytes = 4;
// The 128 x 256 block that keeps an A2's cube unit busy.
constexpr Size kMostBlockElements = 128 * 256;
constexpr Size kMostBaseSide = 256;
constexpr Size kMostMmadSide = 4080;

Size blocks_in(Size size, Size unit) { return (size + unit - 1) / unit; }
Size padded(Size size, Size unit) { return blocks_in(size, unit) * unit; }
Size or_else(Size size, Size fallback) { return size > 0 ? size : fallback; }
Size bytes(DType type, Size elements) { return elements * bits_of(type) / 8; }

// One of M, N and K, with what the request says about it.
struct Axis {
  Axis(const MatmulRequest& request, std::int32_t Sizes::*size, Size fractal)
      : length(request.computed_shape().*size),
        unit(fractal),
        base(request.base.*size),
        least_base(request.least_base.*size),
        most_base(request.most_base.*size),
        single(request.single.*size),
        least_single(request.least_single.*size),
        most_single(or_else(request.most_single.*size, length)),
        single_unit(padded(or_else(request.single_unit.*size, 1), fractal)) {}

  // Each core's share when the axis is cut into up to `parts`, largest first.
  std::vector<Size> shares(Size parts) const {
    if (single > 0) return {std::min(single, length)};
    std::vector<Size> found;
    for (Size count = 1; count <= std::min(parts, blocks_in(length, unit)); ++count) {
      const Size even = std::max(blocks_in(length, count), least_single);
      const Size in_blocks = padded(even, or_else(base, unit));
      for (const Size wanted : {in_blocks, std::max(even, base)}) {
        const Size share = std::min(padded(wanted, single_unit), length);
        if (share <= most_single && std::ranges::count(found, share) == 0) found.push_back(share);
      }
    }
    return found;
  }

  bool divides_evenly(Size share) const {
    return length % share == 0 && (base <= 0 || share % base == 0 || share == length);
  }

  std::vector<Size> bases(Size share, Size usual_most) const {
    if (base > 0) return {base};
    const Size least = padded(or_else(least_base, 1), unit);
    const Size most = std::min({or_else(most_base, std::max(usual_most, least)),
                                std::max(padded(share, unit), least), kMostMmadSide});
    std::vector<Size> found;
    for (Size size = least; size <= most; size += unit) found.push_back(size);
    return found;
  }

  Size length;
  Size unit;
  Size base, least_base, most_base;
  Size single, least_single, most_single, single_unit;
};

class Tiler {
 public:
  explicit Tiler(const MatmulRequest& request)
      : request_(request),
        side_(square_side(request.a.type)),
        m_(request, &Sizes::m, request.a.transposed ? side_ : kFractal),
        n_(request, &Sizes::n, request.b.transposed ? kFractal : side_),
        k_(request, &Sizes::k, side_) {}

  TCubeTiling run() {
    check_request();
    const Sizes shape = request_.computed_shape();
    tiling_.M = narrow(or_else(request_.whole.m, shape.m));
    tiling_.N = narrow(or_else(request_.whole.n, shape.n));
    tiling_.Ka = narrow(or_else(request_.whole.k, shape.k));
    tiling_.Kb = narrow(or_else(request_.whole_kb, shape.k));
    tiling_.isBias = request_.has_bias ? 1 : 0;
    tiling_.iterateOrder = request_.along_n_first ? 1 : 0;
    tiling_.stepM = tiling_.stepN = 1;
    tiling_.batchM = tiling_.batchN = tiling_.singleBatchM = tiling_.singleBatchN = 1;
    describe_batch();
    share_among_cores();
    choose_block();
    fill_l1();
    return tiling_;
  }

 private:
  static std::int32_t narrow(Size size) { return static_cast<std::int32_t>(size); }

  void describe_batch() {
    TCubeTiling& t = tiling_;
    const auto each = [](const MatmulRequest::Matrix& matrix) {
      return std::tuple_cat(matrix.layout);
    };
    std::tie(t.ALayoutInfoB, t.ALayoutInfoS, t.ALayoutInfoN, t.ALayoutInfoG, t.ALayoutInfoD) =
        each(request_.a);
    std::tie(t.BLayoutInfoB, t.BLayoutInfoS, t.BLayoutInfoN, t.BLayoutInfoG, t.BLayoutInfoD) =
        each(request_.b);
    std::tie(t.CLayoutInfoB, t.CLayoutInfoS1, t.CLayoutInfoN, t.CLayoutInfoG, t.CLayoutInfoS2) =
        each(request_.c);
    t.BatchNum = request_.batch;
  }

  void check_request() const {
    if (m_.length <= 0 || n_.length <= 0 || k_.length <= 0) {
      throw InputError(message("the shape is {} x {} x {}; give SetShape sizes above 0", m_.length,
                               n_.length, k_.length));
    }
    if (request_.cores <= 0 || request_.cores > Size{kMaxBlockDim})
      throw InputError(message("SetDim is {}, but must be 1 to {}", request_.cores, kMaxBlockDim));
    const DType a = request_.a.type;
    if (a == DType::Opaque || a == DType::Int32 || bits_of(a) != bits_of(request_.b.type) ||
        (is_float(a) && a != request_.b.type) || request_.b.type == DType::Opaque ||
        request_.c.type == DType::Opaque) {
      throw InputError(message("Matmul does not turn {} and {} into {}", name_of(a),
                               name_of(request_.b.type), name_of(request_.c.type)));
    }
    const std::pair<const Axis*, Size> axes[] = {{&m_, kFractal}, {&n_, kFractal}, {&k_, c0_of(a)}};
    for (const auto& [axis, unit] : axes) {
      if (axis->base > 0 && (axis->base % unit != 0 || axis->base > kMostMmadSide ||
                             axis->base > padded(axis->length, side_))) {
        throw InputError(
            message("SetFixSplit's {} must be a multiple of {}, and no more than the side of {}",
                    axis->base, unit, axis->length));
      }
    }
  }

  void share_among_cores() {
    // Padded work on the busiest core; idle cores; bytes that each core reads.
    std::optional<std::tuple<double, Size, double>> best;
    const Size cores = request_.cores;
    const bool splits_k = request_.may_split_k && !request_.has_bias;
    for (const Size k : k_.shares(splits_k ? std::min<Size>(cores, k_.length / 512 + 1) : 1)) {
      for (const Size m : m_.shares(std::min<Size>(cores, 1024))) {
        const Size taken = blocks_in(k_.length, k) * blocks_in(m_.length, m);
        for (const Size n : n_.shares(std::clamp<Size>(cores / taken, 1, 1024))) {
          const Size used = taken * blocks_in(n_.length, n);
          const bool all_fixed = m_.single > 0 && n_.single > 0;
          if (used > cores && (!all_fixed || used > INT32_MAX)) continue;
          const bool even = m_.divides_evenly(m) && n_.divides_evenly(n) && k_.length % k == 0;
          const double work = static_cast<double>(padded(m, or_else(m_.base, kFractal))) *
                              static_cast<double>(padded(n, or_else(n_.base, kFractal))) *
                              static_cast<double>(k) * (even ? 1.0 : 1.51) *
                              (k < k_.length ? 1.25 : 1.0);
          const std::tuple cost(work, cores - used, static_cast<double>((m + n) * k));
          if (best && cost >= *best) continue;
          best = cost;
          tiling_.usedCoreNum = narrow(used);
          tiling_.singleCoreM = narrow(m);
          tiling_.singleCoreN = narrow(n);
          tiling_.singleCoreK = narrow(k);
        }
      }
    }
    if (!best) throw InputError(message("no single-core shape in range fits {} cores", cores));
  }

  Size extras_in_l1(Size n) const {
    // The bias as it arrives and as floats, and one word to scale each column.
    return (request_.has_bias ? 2 * padded(n * kSumBytes, 64) + 64 : 0) +
           (request_.scales_columns || !is_float(request_.a.type) ? n * 8 : 0);
  }
  Size a_bytes(Size m, Size k) const {
    return bytes(request_.a.type, padded(m, side_) * padded(k, side_));
  }
  Size b_bytes(Size n, Size k) const {
    return bytes(request_.b.type, padded(n, side_) * padded(k, side_));
  }

  // Says which buffer overflows, or nothing.
  std::string overflow(Size m, Size n, Size k, Size l0_buffers) const {
    const std::tuple<const char*, Size, Size> uses[] = {
        {"L0C", m * n * kSumBytes, request_.l0c_bytes},
        {"L0A", bytes(request_.a.type, m * k) * l0_buffers, request_.l0a_bytes},
        {"L0B", bytes(request_.b.type, n * k) * l0_buffers, request_.l0b_bytes},
        {"L1", a_bytes(m, k) + b_bytes(n, k) + extras_in_l1(n), request_.l1_bytes},
        {"the bias table", request_.has_bias ? n * kSumBytes : 0, request_.bias_table_bytes},
        {"UB", request_.c.in_ub ? bytes(request_.c.type, m * n) : 0, request_.ub_bytes}};
    for (const auto& [name, needed, capacity] : uses) {
      if (needed > capacity) {
        return message("a base block of {} x {} x {} needs {} bytes of {}, which holds {}", m, n, k,
                       needed, name, capacity);
      }
    }
    return {};
  }

  void choose_block() {
    const Size single_m = tiling_.singleCoreM;
    const Size single_n = tiling_.singleCoreN;
    const std::vector<Size> depths = k_.bases(tiling_.singleCoreK, 256);
    if (depths.empty()) throw InputError("SetSplitRange leaves no size for baseK");
    std::string refusal;
    // Bytes into L0 for each step along K, dearer with a remainder; then the narrower in M.
    std::optional<std::pair<double, Size>> best;
    for (const Size m : m_.bases(single_m, kMostBaseSide)) {
      for (const Size n : n_.bases(single_n, kMostBaseSide)) {
        if (std::string why = overflow(m, n, depths.front(), 1); !why.empty()) {
          if (refusal.empty()) refusal = std::move(why);
          continue;
        }
        const bool even =
            (single_m % m == 0 || m > single_m) && (single_n % n == 0 || n > single_n);
        const std::pair cost(static_cast<double>(blocks_in(single_m, m) * blocks_in(single_n, n)) *
                                 static_cast<double>(m + n) * (even ? 1.0 : 1.6) *
                                 (m * n > kMostBlockElements ? 4.0 : 1.0),
                             m);
        if (best && cost >= *best) continue;
        best = cost;
        tiling_.baseM = narrow(m);
        tiling_.baseN = narrow(n);
      }
    }
    if (!best) throw InputError(refusal.empty() ? "SetSplitRange leaves no base block" : refusal);

    const Size m = tiling_.baseM;
    const Size n = tiling_.baseN;
    const Size buffers = overflow(m, n, depths.front(), 2).empty() ? 2 : 1;
    Size depth = depths.front();
    for (const Size k : depths) {
      // Whole 128-byte rows copy best.
      const bool round = k == depths.back() || (k & (k - 1)) == 0;
      if (round && overflow(m, n, k, buffers).empty()) depth = k;
    }
    tiling_.baseK = narrow(depth);
    tiling_.dbL0A = tiling_.dbL0B = narrow(buffers);
    tiling_.dbL0C = 2 * m * n * kSumBytes <= request_.l0c_bytes ? 2 : 1;
    tiling_.shareL0CSize = narrow(tiling_.dbL0C * m * n * kSumBytes);
    // What the unsplit chips ask of SetLocalWorkspace.
    tiling_.transLength =
        narrow(std::max({bytes(request_.a.type, m * depth), bytes(request_.b.type, n * depth),
                         bytes(request_.c.type, m * n)}));
  }

  void fill_l1() {
    constexpr Size kMostStep = 8;
    const Size a = a_bytes(tiling_.baseM, tiling_.baseK);
    const Size b = b_bytes(tiling_.baseN, tiling_.baseK);
    const Size room = request_.l1_bytes - extras_in_l1(tiling_.baseN);
    const Size steps = blocks_in(tiling_.singleCoreK, tiling_.baseK);
    const Size buffers = 2 * (a + b) <= room ? 2 : 1;
    Size step = 1;
    while (step < std::min(steps, kMostStep) && 2 * step * buffers * (a + b) <= room) step *= 2;
    step = std::min(step, steps);
    tiling_.stepKa = tiling_.stepKb = narrow(step);
    tiling_.depthA1 = tiling_.depthB1 = narrow(step * buffers);
    tiling_.shareL1Size = narrow(step * buffers * (a + b) + extras_in_l1(tiling_.baseN));
  }

  const MatmulRequest& request_;
  const Size side_;
  const Axis m_;
  const Axis n_;
  const Axis k_;
  TCubeTiling tiling_;
};

}  // namespace

MatmulRequest::MatmulRequest(const Chip& chip)
    : l1_bytes(chip.l1_bytes),
      l0a_bytes(chip.l0a_bytes),
      l0b_bytes(chip.l0b_bytes),
      l0c_bytes(chip.l0c_bytes),
      ub_bytes(chip.ub_bytes),
      bias_table_bytes(chip.bias_table_bytes),
      a{DType::Float16},
      b{DType::Float16},
      c{DType::Float32},
      bias{DType::Float32} {}

bool MatmulRequest::Matrix::set_type(int code) {
  constexpr std::pair<int, DType> kTypes[] = {
      {ge::DT_FLOAT, DType::Float32}, {ge::DT_FLOAT16, DType::Float16},
      {ge::DT_BF16, DType::BFloat16}, {ge::DT_INT8, DType::Int8},
      {ge::DT_UINT8, DType::UInt8},   {ge::DT_INT32, DType::Int32},
      {ge::DT_INT4, DType::Int4}};
  const auto* found = std::ranges::find(kTypes, code, &std::pair<int, DType>::first);
  type = found != std::end(kTypes) ? found->second : DType::Opaque;
  return type != DType::Opaque;
}

const char* tile_matmul(const MatmulRequest& request, TCubeTiling& tiling) {
  try {
    tiling = Tiler(request).run();
    last_matmul_refusal() = "";
  } catch (const InputError& error) {
    last_matmul_refusal() = error.what();
  }
  return last_matmul_refusal().c_str();
}

std::string& last_matmul_refusal() {
  thread_local std::string reason;
  return reason;
}

}  // namespace hostcore::detail
