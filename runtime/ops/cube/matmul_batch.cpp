#include <algorithm>

#include "base/raise.h"
#include "hostcore/blocks.h"
#include "ops/cube/matmul_engine.h"

// The Matmul API's batches: where each matrix of one lies, and which batches the device refuses.
// Each product is then an ordinary IterateAll.
namespace hostcore {
namespace {

using detail::BatchLayout;
using detail::MatmulBatch;
using detail::MatmulJob;
using detail::MatmulOutput;
using detail::MatmulState;

// The tiling's five lengths for one of A, B and C. A matrix is s x d, and there are b x n x g.
struct Axes {
  std::int32_t b, s, n, g, d;
};

Axes axes_of_c(const TCubeTiling& t) {
  return {t.CLayoutInfoB, t.CLayoutInfoS1, t.CLayoutInfoN, t.CLayoutInfoG, t.CLayoutInfoS2};
}

bool interleaves(BatchLayout layout) {
  return layout == BatchLayout::BSNGD || layout == BatchLayout::SBNGD;
}

// The matrices of one operand, each stored as rows x columns. Everything counts elements.
class Stack {
 public:
  Stack(const char* name, MatmulBatch::Side side, Axes axes, std::int32_t rows,
        std::int32_t columns, std::uint32_t strip_width, Site site)
      : rows_(rows), pitch_(columns), step_(std::uint64_t{1} * rows * columns) {
    if (strip_width != 0)
      step_ = round_up(rows, cube::kFractalRows) * round_up(columns, strip_width);
    if (interleaves(side.layout)) interleave(name, side.layout, axes, strip_width != 0, site);
    if (side.stride == 0) return;
    step_ = side.stride;
    group_ = UINT64_MAX;
  }

  std::uint64_t start(std::uint64_t index) const {
    return index / group_ * group_step_ + index % group_ * step_;
  }
  std::int32_t rows() const { return rows_; }
  std::int32_t pitch() const { return pitch_; }

 private:
  void interleave(const char* name, BatchLayout layout, Axes axes, bool is_nz, Site site) {
    if (is_nz) raise(FaultId::Unsupported, site, message("{} in BSNGD or SBNGD must be ND", name));
    const double row = 1.0 * axes.n * axes.g * axes.d * (layout == BatchLayout::SBNGD ? axes.b : 1);
    if (std::min({axes.b, axes.s, axes.n, axes.g, axes.d}) <= 0 || row > INT32_MAX) {
      raise(FaultId::ParameterRange, site,
            message("the Matmul tiling gives {} the layout {} x {} x {} x {} x {}", name, axes.b,
                    axes.s, axes.n, axes.g, axes.d),
            {message("call Set{}Layout before GetTiling", name)});
    }
    pitch_ = static_cast<std::int32_t>(row);
    step_ = axes.d;
    if (layout == BatchLayout::SBNGD) return;
    group_ = std::uint64_t{1} * axes.n * axes.g;
    group_step_ = std::uint64_t{1} * axes.s * pitch_;
  }

  std::int32_t rows_;
  std::int32_t pitch_;
  std::uint64_t step_;
  std::uint64_t group_ = UINT64_MAX;  // matrices that share rows
  std::uint64_t group_step_ = 0;
};

Stack stack_of_input(const MatmulJob& job, const MatmulBatch& batch, bool left, Site site) {
  const TCubeTiling& t = job.tiling;
  const detail::MatmulMatrix& matrix = left ? job.a : job.b;
  const std::int32_t outer = left ? t.singleCoreM : t.singleCoreN;
  const bool k_is_rows = left == matrix.transposed;
  if (!matrix.place.in_gm && interleaves((left ? batch.a : batch.b).layout))
    raise(FaultId::NotImplemented, site, "hostcore takes BSNGD and SBNGD matrices only from GM");
  return {
      left ? "A" : "B",
      left ? batch.a : batch.b,
      left ? Axes{t.ALayoutInfoB, t.ALayoutInfoS, t.ALayoutInfoN, t.ALayoutInfoG, t.ALayoutInfoD}
           : Axes{t.BLayoutInfoB, t.BLayoutInfoS, t.BLayoutInfoN, t.BLayoutInfoG, t.BLayoutInfoD},
      k_is_rows ? t.singleCoreK : outer,
      k_is_rows ? outer : t.singleCoreK,
      matrix.is_nz ? cube::c0_of(matrix.type) : 0,
      site};
}

Stack stack_of_output(const TCubeTiling& t, MatmulBatch::Side side, const MatmulOutput& output,
                      Site site) {
  if (output.sequential) side.layout = BatchLayout::Normal;
  const auto columns = static_cast<std::int32_t>(
      round_up(t.singleCoreN, output.pads_rows ? cube::c0_of(output.type) : 1));
  return {"C",           side,    axes_of_c(t),
          t.singleCoreM, columns, output.is_nz ? detail::strip_width_of(output.type) : 0,
          site};
}

void check_batch(const Core& core, const MatmulState& state, const MatmulBatch& batch, Site site) {
  const MatmulJob& job = state.next;
  const TCubeTiling& t = job.tiling;
  if (job.loads_whole_tiles)
    raise(FaultId::Unsupported, site, "a batched Matmul needs CFG_NORM's template, not MDL");
  if (state.scale != detail::Conversion::Scale::None)
    raise(FaultId::Unsupported, site, "a batched Matmul takes no SetQuantScalar or SetQuantVector");
  const auto [fewer, more] = std::minmax(batch.a_count, batch.b_count);
  if (fewer == 0 || more % fewer != 0) {
    raise(FaultId::ParameterRange, site,
          message("batchA is {} and batchB {}, but one must be a multiple of the other",
                  batch.a_count, batch.b_count));
  }
  if (batch.a.layout != BatchLayout::Normal && std::int64_t{t.ALayoutInfoG} * batch.b_count !=
                                                   std::int64_t{t.BLayoutInfoG} * batch.a_count) {
    raise(
        FaultId::ParameterRange, site,
        message(
            "A's G is {} with batchA {}, and B's G is {} with batchB {}: the ratios must be equal",
            t.ALayoutInfoG, batch.a_count, t.BLayoutInfoG, batch.b_count));
  }
  const auto bytes = [&](std::int32_t outer) {
    return static_cast<double>(bytes_of(
        job.a.type,
        round_up(outer, cube::kFractalRows) * round_up(t.singleCoreK, cube::c0_of(job.a.type))));
  };
  const double needed = batch.a_count * bytes(t.singleCoreM) + batch.b_count * bytes(t.singleCoreN);
  if (batch.must_fit_l1 && needed > core.chip().l1_bytes) {
    raise(FaultId::Capacity, site,
          message("a batch of A and B takes {:.0f} bytes of L1, which holds {}", needed,
                  core.chip().l1_bytes),
          {"use smaller batches, or LayoutMode::NORMAL with BatchMode::BATCH_LARGE_THAN_L1"});
  }
}

}  // namespace

void detail::matmul_iterate_batch(MatmulState& state, const MatmulBatch& batch,
                                  const MatmulOutput& output, bool waits, Site site) {
  const Core& core = Core::current(site);
  if (!cube::acts_on(core, state.on_cube_core)) return;
  const MatmulJob given = state.next;
  cube::check_job(given, site);
  if (cube::count_blocks(given.tiling) == 0) return;
  check_batch(core, state, batch, site);
  if (!waits && !output.place.in_gm)
    raise(FaultId::Unsupported, site,
          "an asynchronous IterateBatch cannot write to a local tensor");
  const Stack a = stack_of_input(given, batch, true, site);
  const Stack b = stack_of_input(given, batch, false, site);
  const Stack c = stack_of_output(given.tiling, batch.c, output, site);

  MatmulJob& job = state.next;
  job.tiling.M = given.a.transposed ? a.pitch() : a.rows();
  job.tiling.Ka = given.a.transposed ? a.rows() : a.pitch();
  job.tiling.N = given.b.transposed ? b.rows() : b.pitch();
  job.tiling.Kb = given.b.transposed ? b.pitch() : b.rows();
  job.c_pitch = c.pitch();
  const std::uint64_t products = std::max(batch.a_count, batch.b_count);
  MatmulOutput one = output;
  one.sequential = false;
  for (std::uint64_t i = 0; i < products * batch.rounds; ++i) {
    job.a.place = given.a.place + bytes_of(job.a.type, a.start(i / (products / batch.a_count)));
    job.b.place = given.b.place + bytes_of(job.b.type, b.start(i / (products / batch.b_count)));
    if (job.bias.is_set && batch.has_bias_for_each)
      job.bias.place = given.bias.place + bytes_of(job.bias.type, i * job.tiling.singleCoreN);
    one.place = output.place + bytes_of(output.type, c.start(i));
    matmul_iterate_all(state, one, waits, site);
  }
  job = given;
}

void detail::matmul_iterate_batches(MatmulState& state, const MatmulBatch& batch,
                                    MatmulOutput output, bool waits, Site site) {
  Core::current(site).require(arch_set(Arch::A2, Arch::Ascend950), "IterateNBatch", site);
  if (!state.workspace.in_gm)
    raise(FaultId::BufferProtocol, site, "IterateNBatch needs SetWorkspace");
  output.place = state.workspace;
  matmul_iterate_batch(state, batch, output, waits, site);
  state.batched_products = std::uint64_t{batch.rounds} * std::max(batch.a_count, batch.b_count);
  state.fetched_products = 0;
}

std::uint64_t detail::matmul_fetch_batch(MatmulState& state, BatchLayout layout,
                                         std::uint32_t products, const MatmulOutput& output,
                                         const Local* local, Site site) {
  Core& core = Core::current(site);
  if (!cube::acts_on(core, state.on_cube_core)) return 0;
  if (state.fetched_products + products > state.batched_products) {
    raise(FaultId::BufferProtocol, site,
          message("GetBatchTensorC asks for {} products, but IterateNBatch has left {}", products,
                  state.batched_products - state.fetched_products));
  }
  const Stack c = stack_of_output(state.next.tiling, {layout, 0}, output, site);
  const std::uint64_t first = c.start(state.fetched_products);
  state.fetched_products += products;
  matmul_wait(state, site);
  if (local == nullptr) return first;
  if (interleaves(layout) && !output.sequential) {
    raise(FaultId::NotImplemented, site,
          "hostcore copies a BSNGD or SBNGD batch to a local tensor only with enSequentialWrite");
  }
  const std::uint64_t bytes = bytes_of(output.type, c.start(state.fetched_products) - first);
  const Place src = state.workspace + bytes_of(output.type, first);
  cube::order(core, Pipe::V, Pipe::MTE2, site);
  cube::order(core, Pipe::MTE3, Pipe::MTE2, site);
  core.issue(
      NdToNz{{&nd_to_nz_unit, site}, *local, src, output.type, 1, 1, bytes, 0, 0, 0, kBlockBytes});
  cube::order(core, Pipe::MTE2, Pipe::S, site);
  return first;
}

}  // namespace hostcore
