#include <algorithm>

#include "base/raise.h"
#include "hostcore/blocks.h"
#include "hostcore/detail/arithmetic.h"
#include "hostcore/detail/lacking.h"
#include "machine/function_type.h"
#include "machine/guess.h"
#include "ops/copy/atomic.h"
#include "ops/cube/matmul_engine.h"

// The Matmul API's calls: which block comes next, where it goes, and how the caller's own pipes are
// ordered with the cube's, as the messages between the cores order them on the NPU.
namespace hostcore {
namespace {

using cube::acts_on;
using cube::Block;
using cube::MatmulEngine;
using cube::order;
using detail::Conversion;
using detail::MatmulOutput;
using detail::MatmulState;

// Sets the atomic mode for one copy. A vector core's own mode does not reach its cube core.
class AtomicScope {
 public:
  AtomicScope(Core& core, const MatmulOutput& output, Site site)
      : registers_(core.registers), outer_(registers_.atomic), outer_type_(registers_.atomic_type) {
    if (output.atomic > 3) {
      raise(FaultId::ParameterRange, site,
            message("enAtomic is {}, but must be 0 to 3", output.atomic));
    }
    if (output.atomic == 0) {
      if (cube::is_beside_cube(core)) registers_.atomic = Atomic::None;
      return;
    }
    if (!output.place.in_gm) raise(FaultId::Unsupported, site, "enAtomic needs C to be in GM");
    check_atomic_type(core, output.type, site);
    registers_.atomic = static_cast<Atomic>(output.atomic);
    registers_.atomic_type = output.type;
  }
  ~AtomicScope() {
    registers_.atomic = outer_;
    registers_.atomic_type = outer_type_;
  }
  AtomicScope(const AtomicScope&) = delete;
  AtomicScope& operator=(const AtomicScope&) = delete;

 private:
  Registers& registers_;
  Atomic outer_;
  DType outer_type_;
};

class MatmulCall {
 public:
  MatmulCall(MatmulState& state, Site site)
      : state_(state),
        site_(site),
        core_(Core::current(site)),
        engine_(core_.attachments.get<MatmulEngine>()) {}

  bool acts() const { return acts_on(core_, state_.on_cube_core); }
  std::uint64_t blocks() const { return cube::count_blocks(state_.running.tiling); }

  void begin(bool adds) {
    if (state_.lacked_option != nullptr) detail::lack(state_.lacked_option, site_);
    if (state_.guessed_rule != nullptr) rests_on_guess(site_, state_.guessed_rule);
    cube::check_job(state_.next, site_);
    if (core_.observed()) check_row_pitches();
    check_callbacks();
    if (adds) check_partial_sum();
    state_.running = state_.next;
    state_.restarts = state_.holds_block = state_.asynchronous = false;
    state_.announced = state_.computed = 0;
    if (blocks() == 0) return;
    engine_.begin(core_, state_, adds, site_);
    if (has_vector_unit()) order(core_, Pipe::MTE3, Pipe::MTE2, site_);
    if (const Local& scratch = state_.local_workspace;
        !core_.chip().is_split() && !has_local_input())
      detail::spoil_unless_shared(scratch, std::min(scratch.bytes, kRepeatBytes), {}, site_);
    if (!has_local_input()) return;
    for (const Pipe writer : {Pipe::V, Pipe::MTE2, Pipe::Fix}) {
      if (writer != Pipe::V || has_vector_unit()) order(core_, writer, Pipe::MTE3, site_);
    }
    order(core_, Pipe::MTE3, Pipe::MTE1, site_);
  }

  // For a call that computes and delivers every block, with none of the kernel's code in between.
  void expect_only(const MatmulOutput& output) {
    if (blocks() == 0 || state_.callbacks.copy_out != nullptr) return;
    if (!output.place.in_gm) return engine_.expect_only(core_, {}, site_);
    if (output.is_nz || output.sequential || output.pads_rows) return;
    const TCubeTiling& part = state_.running.tiling;
    const std::int64_t pitch = state_.next.c_pitch > 0 ? state_.next.c_pitch : state_.next.tiling.N;
    engine_.expect_only(
        core_,
        {output.place.global.address, bytes_of(output.type, part.singleCoreN),
         static_cast<std::uint64_t>(part.singleCoreM), bytes_of(output.type, pitch)},
        site_);
  }

  void compute_next(bool adds) {
    if (!engine_.works_for(state_)) engine_.begin(core_, state_, false, site_);
    engine_.compute(core_, cube::block_at(state_.running.tiling, state_.computed++), adds, site_);
    state_.holds_block = true;
    state_.delivered = false;
    state_.is_partial_sum = adds;
  }

  // Makes sure that L0C has the block that a fetch is to give.
  void ready_block() {
    if (state_.asynchronous && state_.delivered) {
      if (state_.computed == blocks()) {
        raise(FaultId::BufferProtocol, site_,
              message("GetTensorC asks for block {} of {}", blocks() + 1, blocks()));
      }
      return compute_next(false);
    }
    if (!state_.holds_block) {
      raise(FaultId::BufferProtocol, site_, "GetTensorC has no block to give",
            {"call it after an Iterate that returned true"});
    }
    if (engine_.works_for(state_)) return;
    if (state_.is_partial_sum) refuse_lost_sum();
    --state_.computed;
    compute_next(false);
  }

  void deliver(const MatmulOutput& output) {
    const Block block = cube::block_at(state_.running.tiling, state_.computed - 1);
    const Memory memory = cube::memory_of(output.place);
    if (memory == Memory::UB && !has_vector_unit()) {
      raise(FaultId::Unsupported, site_, "a cube core has no UB for Matmul to write C to",
            {"write C to GM, or leave ASCENDC_CUBE_ONLY undefined"});
    }
    if (has_vector_unit()) {
      order(core_, Pipe::MTE3, Pipe::Fix, site_);
      if (memory == Memory::UB) order(core_, Pipe::V, Pipe::Fix, site_);
    }
    {
      const AtomicScope atomic(core_, output, site_);
      engine_.deliver(core_, block, copy_for(block, output), state_.scale_words, site_);
    }
    if (memory == Memory::UB) {
      order(core_, Pipe::Fix, Pipe::V, site_);
      order(core_, Pipe::Fix, Pipe::MTE3, site_);
    }
    state_.delivered = true;
    settle_after_last_block();
  }

  void settle_after_last_block() {
    if (state_.computed == blocks()) engine_.settle(core_, site_);
  }

  // A synchronous call returns when the cube core has answered.
  void wait(Pipe last = Pipe::Fix) {
    if (has_vector_unit()) order(core_, last, Pipe::S, site_);
  }

  void end() {
    if (engine_.works_for(state_)) engine_.settle(core_, site_);
    state_.restarts = true;
  }

  bool has_local_input() const {
    const detail::MatmulJob& job = state_.running;
    return !job.a.place.in_gm || !job.b.place.in_gm || (job.bias.is_set && !job.bias.place.in_gm) ||
           (state_.scale == Conversion::Scale::PerColumn && !state_.scale_words.in_gm);
  }

 private:
  bool has_vector_unit() const { return core_.identity.kind != CoreKind::Cube; }

  [[noreturn]] void refuse_lost_sum() const {
    raise(FaultId::BufferProtocol, site_, "another Matmul object has overwritten the partial sum",
          {"a core's objects share L0C: finish with one before using the next"});
  }

  void check_callbacks() const {
    const detail::MatmulCallbacks& given = state_.callbacks;
    if (given.copy_a == nullptr && given.copy_b == nullptr && given.copy_out == nullptr) return;
    core_.require(arch_set(Arch::A2, Arch::Ascend950), "Matmul callbacks", site_);
    if ((given.copy_a != nullptr && !state_.next.a.place.in_gm) ||
        (given.copy_b != nullptr && !state_.next.b.place.in_gm)) {
      raise(FaultId::Unsupported, site_, "CopyA1 and CopyB1 take only a matrix that is in GM");
    }
  }

  // A copy's stride has 16 bits before the 950.
  void check_row_pitches() const {
    const detail::MatmulJob& job = state_.next;
    if (job.takes_long_rows || core_.chip().arch != Arch::A2) return;
    const TCubeTiling& t = job.tiling;
    const auto check = [&](const char* name, const detail::MatmulMatrix& matrix, std::int32_t rows,
                           std::int32_t pitch) {
      if (matrix.is_nz || !matrix.place.in_gm || rows <= 1 || pitch <= UINT16_MAX) return;
      core_.complain({"Matmul", name, site_},
                     make_fault(FaultId::ParameterRange, site_,
                                message("the rows of Matmul's {} have {} elements", name, pitch),
                                {"more than 65535 need a MatmulConfig with intrinsicsCheck"}));
    };
    check("A", job.a, job.a.transposed ? t.singleCoreK : t.singleCoreM,
          job.a.transposed ? t.M : t.Ka);
    check("B", job.b, job.b.transposed ? t.singleCoreN : t.singleCoreK,
          job.b.transposed ? t.Kb : t.N);
  }

  void check_partial_sum() const {
    const TCubeTiling& tiling = state_.next.tiling;
    if (cube::count_blocks(tiling) > 1) {
      raise(FaultId::ParameterRange, site_,
            message("enPartialSum needs one block, but {} x {} takes {} of {} x {}",
                    tiling.singleCoreM, tiling.singleCoreN, cube::count_blocks(tiling),
                    tiling.baseM, tiling.baseN));
    }
    if (state_.holds_block && !engine_.works_for(state_)) refuse_lost_sum();
  }

  Conversion conversion_to(DType type) const {
    const DType sum = cube::accumulator_of(state_.running.a.type);
    if (type == sum || (sum == DType::Float32 && is_float(type))) return {sum, type};
    if (state_.scale == Conversion::Scale::None) {
      raise(FaultId::ParameterRange, site_,
            message("Matmul's sums are {}, and need a scale to become {}", name_of(sum),
                    name_of(type)),
            {"call SetQuantScalar or SetQuantVector"});
    }
    return {sum, type, false, state_.scale, state_.scale_word};
  }

  // GM holds the whole of C, a local tensor this core's part, and a sequential write one block.
  detail::StripCopy copy_for(const Block& block, const MatmulOutput& output) const {
    const detail::MatmulJob& now = state_.next;
    const TCubeTiling& part = state_.running.tiling;
    const bool in_gm = output.place.in_gm;
    const std::uint64_t rows = output.sequential ? block.rows
                               : in_gm           ? now.tiling.M
                                                 : part.singleCoreM;
    std::uint64_t pitch = output.sequential ? block.columns
                          : now.c_pitch > 0 ? now.c_pitch
                          : in_gm           ? now.tiling.N
                                            : part.singleCoreN;
    if (output.pads_rows) pitch = round_up(pitch, cube::c0_of(output.type));
    const std::uint32_t width = output.is_nz ? detail::strip_width_of(output.type) : 0;
    const std::uint64_t step = output.is_nz ? round_up(rows, cube::kFractalRows) * width : pitch;
    if (output.is_nz && !output.sequential && block.column % width != 0) {
      raise(FaultId::Alignment, site_,
            message("C in NZ needs baseN to be a multiple of {}, not {}", width, part.baseN));
    }
    const std::uint64_t offset =
        output.sequential ? 0
        : output.is_nz    ? block.column / width * step + std::uint64_t{block.row} * width
                          : block.row * pitch + block.column;
    return {{&detail::strip_copy_unit, site_},
            "Fixpipe",
            Pipe::Fix,
            output.place + bytes_of(output.type, offset),
            {},
            conversion_to(output.type),
            block.rows,
            block.columns,
            0,
            step,
            width};
  }

  MatmulState& state_;
  const Site site_;
  Core& core_;
  MatmulEngine& engine_;
};

}  // namespace

bool cube::acts_on(const Core& core, bool on_cube_core) {
  if (on_cube_core) return !is_beside_cube(core);
  return core.identity.kind != CoreKind::Cube || core.team().vectors_per_block() == 0;
}

bool detail::register_matmul(bool on_cube_core, std::int32_t objects, Site site) {
  Core& core = Core::current(site);
  require_cores_for_matmul(core, on_cube_core, site);
  if (!on_cube_core) cube::stand_in_for_cube(core, objects);
  return !on_cube_core && !acts_on(core, false);
}

// An asynchronous product is computed a block at a time too, as each is fetched.
bool detail::matmul_iterate(MatmulState& state, bool waits, bool adds, Site site) {
  MatmulCall call(state, site);
  if (!call.acts()) return false;
  if (state.restarts) {
    call.begin(adds);
    state.asynchronous = !waits && !state.on_cube_core;
  }
  if (state.announced == call.blocks()) {
    state.restarts = true;
    return false;
  }
  if (state.announced++ != 0 && state.asynchronous) return true;
  call.compute_next(adds);
  call.settle_after_last_block();
  if (waits && call.has_local_input()) call.wait(Pipe::M);
  return true;
}

void detail::matmul_fetch(MatmulState& state, const MatmulOutput& output, bool waits, Site site) {
  MatmulCall call(state, site);
  if (!call.acts()) return;
  call.ready_block();
  // Asynchronous blocks wait in a workspace, from which they come to a local tensor one by one.
  MatmulOutput block = output;
  block.sequential |= state.asynchronous && !output.place.in_gm;
  matmul_fetch_again(state, block, waits, site);
}

void detail::matmul_fetch_again(MatmulState& state, const MatmulOutput& output, bool waits,
                                Site site) {
  MatmulCall call(state, site);
  if (!call.acts()) return;
  call.deliver(output);
  if (waits) call.wait();
}

std::uint64_t detail::matmul_fetch_to_workspace(MatmulState& state, MatmulOutput output,
                                                Site site) {
  MatmulCall call(state, site);
  if (!call.acts()) return 0;
  if (!state.workspace.in_gm)
    raise(FaultId::BufferProtocol, site, "GetTensorC with no destination needs SetWorkspace");
  call.ready_block();
  const TCubeTiling& tiling = state.running.tiling;
  const std::uint64_t offset = (state.computed - 1) * tiling.baseM * tiling.baseN;
  output.place = state.workspace + bytes_of(output.type, offset);
  matmul_fetch_again(state, output, true, site);
  return offset;
}

void detail::matmul_iterate_all(MatmulState& state, const MatmulOutput& output, bool waits,
                                Site site) {
  MatmulCall call(state, site);
  if (!call.acts()) return;
  call.begin(false);
  call.expect_only(output);
  const TCubeTiling& tiling = state.running.tiling;
  MatmulOutput next = output;
  while (state.computed < call.blocks()) {
    call.compute_next(false);
    call.deliver(next);
    if (!output.sequential) continue;
    // Sequential blocks follow one another.
    const Block block = cube::block_at(tiling, state.computed - 1);
    const std::uint64_t rows = round_up(block.rows, output.is_nz ? kFractalRows : 1);
    const std::uint64_t unit = output.is_nz       ? strip_width_of(output.type)
                               : output.pads_rows ? c0_of(output.type)
                                                  : 1;
    next.place = next.place + bytes_of(output.type, rows * round_up(block.columns, unit));
  }
  state.restarts = true;
  if (waits) call.wait();
}

void detail::matmul_set_hf32(MatmulState& state, bool enabled, std::int32_t mode, Site site) {
  if (enabled) Core::current(site).require(arch_set(Arch::A2, Arch::Ascend950), "SetHF32", site);
  if (mode != 0 && mode != 1) {
    raise(FaultId::ParameterRange, site,
          message("SetHF32's transMode is {}, but must be 0 or 1", mode));
  }
  state.rounding = !enabled ? Hf32::Off : mode == 0 ? Hf32::ToEven : Hf32::AwayFromZero;
}

void detail::matmul_wait(MatmulState& state, Site site) {
  MatmulCall call(state, site);
  if (call.acts()) call.wait();
}

void detail::matmul_end(MatmulState& state, Site site) {
  MatmulCall call(state, site);
  if (call.acts()) call.end();
}

}  // namespace hostcore
