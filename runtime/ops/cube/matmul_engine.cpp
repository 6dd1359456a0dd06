#include "ops/cube/matmul_engine.h"

#include <algorithm>

#include "base/raise.h"
#include "hostcore/blocks.h"
#include "hostcore/detail/buffers.h"
#include "hostcore/detail/sync.h"
#include "ops/cube/host_product.h"
#include "ops/cube/matmul_event.h"

namespace hostcore::cube {
namespace {

using detail::CubeProduct;
using detail::MatmulJob;

constexpr std::uint64_t kSumBytes = 4;

// Tilings that are written by hand leave fields at 0.
std::uint32_t at_least_one(std::int32_t value) {
  return static_cast<std::uint32_t>(std::max(value, 1));
}

// All that the kernel has not taken at the position.
Local left_over(Core& core, Position position, Site site) {
  Buffer* known = core.pipe.stack[static_cast<int>(hostcore::memory_of(position, core.chip()))];
  return known != nullptr ? Local{known, 0, known->bytes} : detail::pop_stack(position, site);
}

void require_room(const Core& core, const Local& room, std::uint64_t bytes,
                  const TCubeTiling& tiling, const char* rule, Site site) {
  if (bytes <= room.bytes) return;
  const Memory memory = room.buffer->memory;
  const std::uint32_t capacity = capacity_of(memory, core.chip());
  raise(FaultId::Capacity, site,
        message("the Matmul tiling needs {} bytes of {}, which holds {}{}", bytes, name_of(memory),
                capacity, room.bytes == capacity ? "" : message(" with {} free", room.bytes)),
        {message("the base block is {} x {} x {}, and {} takes {}", tiling.baseM, tiling.baseN,
                 tiling.baseK, name_of(memory), rule)});
}

FeedShape shape_of(const detail::MatmulState& state, bool left) {
  const MatmulJob& job = state.running;
  const TCubeTiling& t = job.tiling;
  const std::uint32_t step_outer = at_least_one(left ? t.stepM : t.stepN);
  return {left ? job.a : job.b,
          left,
          at_least_one(left ? t.singleCoreM : t.singleCoreN),
          at_least_one(t.singleCoreK),
          at_least_one(left ? t.M : t.N),
          at_least_one(left ? t.Ka : t.Kb),
          at_least_one(left ? t.baseM : t.baseN),
          at_least_one(t.baseK),
          step_outer,
          at_least_one(left ? t.stepKa : t.stepKb),
          at_least_one(left ? t.depthA1 : t.depthB1),
          job.loads_whole_tiles,
          &state.callbacks};
}

// On a cube core, SetHF32Mode and the object's SetHF32 stand for the same register.
detail::Hf32 rounding_for(const Core& core, const detail::MatmulState& state, Site site) {
  if (state.running.a.type != DType::Float32) return detail::Hf32::Off;
  if (state.rounding != detail::Hf32::Off || is_beside_cube(core)) return state.rounding;
  return detail::cube_registers(site).rounding();
}

void barrier(Core& core, Pipe pipe, Site site) {
  using detail::PipeSync;
  if (core.observed())
    core.issue(PipeSync{{&detail::pipe_sync_unit, site}, PipeSync::Op::Barrier, pipe, pipe, 0});
}

// One row, such as the bias, into L1.
void copy_row(Core& core, Local dst, const Place& src, DType type, std::uint32_t count, Site site) {
  core.issue(detail::NdToNz{{&detail::nd_to_nz_unit, site},
                            dst,
                            src,
                            type,
                            1,
                            1,
                            bytes_of(type, count),
                            0,
                            0,
                            0,
                            kBlockBytes});
}

}  // namespace

void check_job(const MatmulJob& job, Site site) {
  if (!job.has_tiling) {
    raise(FaultId::BufferProtocol, site, "the Matmul object has no tiling",
          {"pass one to REGIST_MATMUL_OBJ or to Init"});
  }
  if (!job.a.is_set || !job.b.is_set) {
    raise(FaultId::BufferProtocol, site,
          message("Matmul iterates before SetTensor{}", job.a.is_set ? 'B' : 'A'));
  }
  const TCubeTiling& t = job.tiling;
  const std::pair<const char*, std::int32_t> sizes[] = {
      {"M", t.M},         {"N", t.N},         {"Ka", t.Ka},       {"Kb", t.Kb},
      {"baseM", t.baseM}, {"baseN", t.baseN}, {"baseK", t.baseK}, {"singleCoreK", t.singleCoreK}};
  for (const auto& [name, size] : sizes) {
    const bool is_base = name[0] == 'b';
    if (size > 0 && (!is_base || size <= 4095)) continue;
    raise(FaultId::ParameterRange, site,
          message("the Matmul tiling's {} is {}, but must be {}", name, size,
                  is_base ? "1 to 4095" : "above 0"),
          {"GetTiling returns -1 and fills in nothing when no tiling fits"});
  }
  const auto require_aligned = [&](const char* name, std::int32_t base, std::int32_t single,
                                   std::uint32_t unit) {
    if (base >= single || static_cast<std::uint32_t>(base) % unit == 0) return;
    raise(FaultId::Alignment, site,
          message("the Matmul tiling's {} is {}, but must be a multiple of {}", name, base, unit));
  };
  // NZ is cut only between strips.
  const std::uint32_t side = square_side(job.a.type);
  require_aligned("baseM", t.baseM, t.singleCoreM,
                  job.a.is_nz && job.a.transposed ? side : kFractalRows);
  require_aligned("baseN", t.baseN, t.singleCoreN,
                  job.b.is_nz && !job.b.transposed ? side : kFractalRows);
  require_aligned("baseK", t.baseK, t.singleCoreK, c0_of(job.a.type));
  for (const detail::MatmulMatrix* matrix : {&job.a, &job.b}) {
    if (!matrix->is_nz && memory_of(matrix->place) == Memory::L1)
      raise(FaultId::NotImplemented, site, "hostcore's Matmul takes only NZ matrices from L1");
  }
  if (job.a.type == DType::Int4 &&
      ((job.a.transposed ? t.M : t.Ka) % 2 != 0 || (job.b.transposed ? t.Kb : t.N) % 2 != 0)) {
    raise(FaultId::Alignment, site, "rows of int4b_t must have an even length");
  }
  const DType bias = job.bias.type;
  if (job.bias.is_set && (is_float(job.a.type) ? bias > DType::BFloat16 : bias != DType::Int32)) {
    raise(FaultId::Unsupported, site,
          message("a product of {} cannot take a bias of {}", name_of(job.a.type), name_of(bias)));
  }
}

std::uint64_t count_blocks(const TCubeTiling& t) {
  // A core past the matrices' end has nothing to do.
  if (t.singleCoreM <= 0 || t.singleCoreN <= 0) return 0;
  return divide_up(t.singleCoreM, t.baseM) * divide_up(t.singleCoreN, t.baseN);
}

Block block_at(const TCubeTiling& t, std::uint64_t index) {
  const bool down = t.iterateOrder != 1;
  const std::uint64_t rows = divide_up(t.singleCoreM, t.baseM);
  const std::uint64_t columns = divide_up(t.singleCoreN, t.baseN);
  // Along one axis in bands, each as wide as an L1 tile across the other.
  const std::uint64_t length = down ? rows : columns;
  const std::uint64_t step = at_least_one(down ? t.stepN : t.stepM);
  const std::uint64_t first = index / (length * step) * step;
  const std::uint64_t width = std::min(step, (down ? columns : rows) - first);
  const std::uint64_t along = (index - first * length) / width;
  const std::uint64_t across = first + (index - first * length) % width;
  const auto row = static_cast<std::int32_t>(down ? along : across) * t.baseM;
  const auto column = static_cast<std::int32_t>(down ? across : along) * t.baseN;
  return {static_cast<std::uint32_t>(row), static_cast<std::uint32_t>(column),
          at_least_one(std::min(t.baseM, t.singleCoreM - row)),
          at_least_one(std::min(t.baseN, t.singleCoreN - column))};
}

void MatmulEngine::begin(Core& core, const detail::MatmulState& state, bool keeps_sums, Site site) {
  settle(core, site);
  note_matmul(core, MatmulEvent::Op::Message, site);
  owner_ = &state;
  job_ = state.running;
  const TCubeTiling& t = job_.tiling;
  const std::uint64_t left_bytes = left_.prepare(shape_of(state, true));
  const std::uint64_t right_bytes = right_.prepare(shape_of(state, false));
  const std::uint64_t columns = round_up(t.baseN, kFractalRows);
  const std::uint64_t c_bytes = round_up(t.baseM, kFractalRows) * columns * kSumBytes;
  const std::uint32_t a_banks = t.dbL0A == 2 ? 2 : 1;
  const std::uint32_t b_banks = t.dbL0B == 2 ? 2 : 1;
  c_banks_ = t.dbL0C == 2 ? 2 : 1;
  banks_ = std::min(a_banks, b_banks);
  bank_ = 0;
  if (!keeps_sums) c_bank_ = 0;

  l0c_ = left_over(core, Position::CO1, site);
  l0a_ = left_over(core, Position::A2, site);
  l0b_ = left_over(core, Position::B2, site);
  const Local l1 = left_over(core, Position::A1, site);
  require_room(core, l0c_, c_banks_ * c_bytes, t, "baseM x baseN x 4 bytes x dbL0C", site);
  require_room(core, l0a_, a_banks * left_.l0_bytes(), t, "baseM x baseK elements x dbL0A", site);
  require_room(core, l0b_, b_banks * right_.l0_bytes(), t, "baseK x baseN elements x dbL0B", site);
  const std::uint64_t bias_bytes = job_.bias.is_set ? columns * kSumBytes : 0;
  const bool has_table = hostcore::memory_of(Position::C2, core.chip()) == Memory::BiasTable &&
                         bias_bytes != 0 && bias_bytes <= left_over(core, Position::C2, site).bytes;
  // Mmad's bias starts on 64 bytes.
  const std::uint64_t bias_start =
      round_up(l1.buffer->address + left_bytes + right_bytes, 64) - l1.buffer->address;
  const std::uint64_t used = bias_start + bias_bytes * (has_table ? 1 : 2);
  const std::uint64_t promised =
      (left_bytes != 0 ? at_least_one(t.depthA1) * left_.l0_bytes() : 0) +
      (right_bytes != 0 ? at_least_one(t.depthB1) * right_.l0_bytes() : 0);
  require_room(core, l1, std::max(used, promised), t,
               "depthA1 blocks of A, depthB1 blocks of B, and the bias", site);

  a_bytes_ = static_cast<std::uint32_t>(left_.l0_bytes());
  b_bytes_ = static_cast<std::uint32_t>(right_.l0_bytes());
  c_bytes_ = static_cast<std::uint32_t>(c_bytes);
  left_.place_in_l1(l1);
  right_.place_in_l1(l1 + static_cast<std::uint32_t>(left_bytes));
  bias_ = l1 + static_cast<std::uint32_t>(bias_start);
  bias_sums_ = has_table ? left_over(core, Position::C2, site)
                         : bias_ + static_cast<std::uint32_t>(bias_bytes);
  spare_l1_ = l1 + static_cast<std::uint32_t>(used);
  reads_in_place_ = false;
  if (count_blocks(t) == 1) expect_only(core, {}, site);
}

void MatmulEngine::expect_only(const Core& core, const GmSpan& output, Site site) {
  if (reads_in_place_ || core.observed() || job_.a.type != job_.b.type ||
      rounding_for(core, *owner_, site) != detail::Hf32::Off) {
    return;
  }
  // Mmad will refuse it.
  if (job_.a.type == DType::BFloat16 && !core.chip().is_split()) return;
  const auto stays = [&](const Feed& feed, const Place& input) {
    const std::uint64_t bytes = feed.plain_bytes(core);
    if (bytes == 0 || !input.in_gm) return bytes != 0 && count_blocks(job_.tiling) == 1;
    return input.global.address + bytes <= output.address ||
           output.address + output.reach() <= input.global.address;
  };
  reads_in_place_ = stays(left_, job_.a.place) && stays(right_, job_.b.place);
}

void MatmulEngine::compute_in_place(Core& core, const Block& block, bool adds, Site site) {
  const bool takes_bias = !adds && job_.bias.is_set;
  const std::uint8_t* bias =
      takes_bias ? core.memory.read(fetch_bias(core, block, site),
                                    round_up(block.columns, kFractalRows) * kSumBytes)
                 : nullptr;
  std::uint8_t* c = core.memory.modify(sums(), c_bytes_);
  core.polls.note_progress();
  multiply_on_host(
      core, {c, left_.plain_lines(core, block.row, block.rows),
             right_.plain_lines(core, block.column, block.columns), adds ? c : bias, takes_bias,
             block.rows, block.columns, at_least_one(job_.tiling.singleCoreK)});
}

// The flag that frees the bias for the next block is M's, which has waited for MTE1 in turn.
Local MatmulEngine::fetch_bias(Core& core, const Block& block, Site site) {
  const detail::MatmulMatrix& bias = job_.bias;
  const Place src = bias.place + bytes_of(bias.type, block.column);
  bias_free_.acquire(core, site);
  if (memory_of(src) != Memory::L1) {
    copy_row(core, bias_, src, bias.type, block.columns, site);
    order(core, src.in_gm ? Pipe::MTE2 : Pipe::MTE3, Pipe::MTE1, site);
  }
  core.issue(detail::StripCopy{{&detail::strip_copy_unit, site},
                               "DataCopy",
                               Pipe::MTE1,
                               bias_sums_,
                               memory_of(src) == Memory::L1 ? src.local : bias_,
                               {bias.type, accumulator_of(job_.a.type)},
                               1,
                               block.columns,
                               kFractalRows,
                               0});
  return bias_sums_;
}

void MatmulEngine::compute(Core& core, const Block& block, bool adds, Site site) {
  const TCubeTiling& t = job_.tiling;
  note_matmul(core, MatmulEvent::Op::Block, site);
  if (!adds) c_bank_ = (c_bank_ + 1) % c_banks_;
  if (has_undelivered_sums_) barrier(core, Pipe::M, site);
  has_undelivered_sums_ = true;
  if (reads_in_place_) return compute_in_place(core, block, adds, site);
  const std::uint32_t row = block.row / t.baseM;
  const std::uint32_t column = block.column / t.baseN;
  const auto steps = static_cast<std::uint32_t>(divide_up(t.singleCoreK, t.baseK));
  const detail::Hf32 rounding = rounding_for(core, *owner_, site);
  // So few fractals that one Mmad could read a sum before the last has written it.
  const bool is_small = block.rows / kFractalRows * (block.columns / kFractalRows) < 10;
  for (std::uint32_t step = 0; step < steps; ++step, bank_ = (bank_ + 1) % banks_) {
    note_matmul(core, MatmulEvent::Op::Step, site);
    const bool takes_bias = step == 0 && !adds && job_.bias.is_set;
    const Local a = l0a_ + bank_ * a_bytes_;
    const Local b = l0b_ + bank_ * b_bytes_;
    const Local start = takes_bias ? fetch_bias(core, block, site) : sums();
    left_.fetch(core, row, step, site);
    operands_free_[bank_].acquire(core, site);
    left_.load(core, a, row, step, site);
    right_.fetch(core, column, step, site);
    right_.load(core, b, column, step, site);
    order(core, Pipe::MTE1, Pipe::M, site);
    sums_free_[c_bank_].acquire(core, site);
    if (is_small && step != 0) barrier(core, Pipe::M, site);
    using Start = CubeProduct::Start;
    core.issue(CubeProduct{
        {&detail::cube_product_unit, site},
        sums(),
        a,
        b,
        job_.a.type,
        job_.b.type,
        // With one row, Mmad would take A for a plain vector.
        std::max(block.rows, 2U),
        block.columns,
        at_least_one(std::min(t.baseK, t.singleCoreK - static_cast<std::int32_t>(step) * t.baseK)),
        takes_bias           ? Start::Row
        : step == 0 && !adds ? Start::Zero
                             : Start::Matrix,
        start,
        rounding});
    operands_free_[bank_].release(core, Pipe::M, Pipe::MTE1, site);
    if (takes_bias) {
      const Memory source = memory_of(job_.bias.place);
      const Pipe first = source == Memory::GM   ? Pipe::MTE2
                         : source == Memory::L1 ? Pipe::MTE1
                                                : Pipe::MTE3;
      bias_free_.release(core, Pipe::M, first, site);
    }
  }
}

void MatmulEngine::deliver(Core& core, const Block& block, detail::StripCopy copy,
                           const Place& scales, Site site) {
  const bool has_scales = copy.conversion.scale == detail::Conversion::Scale::PerColumn;
  const Pipe loader = scales.in_gm ? Pipe::MTE2 : Pipe::MTE3;
  if (has_scales && memory_of(scales) == Memory::L1) {
    order(core, Pipe::MTE1, Pipe::Fix, site);
    copy.conversion.columns = (scales + bytes_of(DType::UInt64, block.column)).local;
  } else if (has_scales) {
    const std::uint64_t before = spare_l1_.offset;
    require_room(core, {spare_l1_.buffer, 0, spare_l1_.buffer->bytes},
                 before + round_up(bytes_of(DType::UInt64, block.columns), kBlockBytes),
                 job_.tiling, "8 bytes for each column's scale, after A, B and the bias", site);
    copy_row(core, spare_l1_, scales + bytes_of(DType::UInt64, block.column), DType::UInt64,
             block.columns, site);
    order(core, loader, Pipe::Fix, site);
    copy.conversion.columns = spare_l1_;
  }
  copy.src = sums();
  copy.src_strip_step = round_up(block.rows, kFractalRows) * kFractalRows;
  order(core, Pipe::M, Pipe::Fix, site);
  if (const detail::MatmulCallbacks& callbacks = owner_->callbacks;
      callbacks.copy_out != nullptr && copy.dst.in_gm) {
    const CallbackScope scope(core);
    copy.src.bytes = c_bytes_;
    callbacks.copy_out(callbacks, copy);
  } else {
    core.issue(copy);
  }
  if (has_scales) order(core, Pipe::Fix, loader, site);
  sums_free_[c_bank_].release(core, Pipe::Fix, Pipe::M, site);
  has_undelivered_sums_ = false;
}

void MatmulEngine::settle(Core& core, Site site) {
  if (owner_ == nullptr) return;
  for (ReuseFlag& reuse_flag : operands_free_) reuse_flag.acquire(core, site);
  for (ReuseFlag& reuse_flag : sums_free_) reuse_flag.acquire(core, site);
  bias_free_.acquire(core, site);
  left_.settle(core, site);
  right_.settle(core, site);
}

}  // namespace hostcore::cube
