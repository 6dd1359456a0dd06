#include "hostcore/detail/reduce.h"

#include "ops/call.h"
#include "ops/registers/integer_reduction.h"
#include "ops/vector/reduce_shortcuts.h"
#include "ops/vector/reducer.h"

// The basic reductions.
namespace hostcore {
namespace {

using detail::FoldOutput;
using detail::ReduceRegisters;
using detail::Reduction;

constexpr Types kHalfOnlyOn910A =
    Types(kFloats).on(arch_set(Arch::Ascend910A), type_set(DType::Float16));
// These three are in the order of Fold.
const Op kReduce[] = {
    Op({.name = "ReduceSum", .types = kHalfOnlyOn910A, .cost = Cost::RepeatSum, .sums = true}),
    Op({.name = "ReduceMax", .types = kHalfOnlyOn910A, .cost = Cost::RepeatExtreme}),
    Op({.name = "ReduceMin", .types = kFloats, .cost = Cost::RepeatExtreme})};
const Op kWholeReduce[] = {
    Op({.name = "WholeReduceSum", .types = kFloats, .cost = Cost::RepeatSum, .sums = true}),
    Op({.name = "WholeReduceMax", .types = kFloats, .cost = Cost::RepeatExtreme}),
    Op({.name = "WholeReduceMin", .types = kFloats, .cost = Cost::RepeatExtreme})};
const Op kBlockReduce[] = {
    Op({.name = "BlockReduceSum", .types = kFloats, .cost = Cost::BlockReduce, .sums = true}),
    Op({.name = "BlockReduceMax", .types = kFloats, .cost = Cost::BlockReduce}),
    Op({.name = "BlockReduceMin", .types = kFloats, .cost = Cost::BlockReduce})};
const Op kPairReduceSum({.name = "PairReduceSum", .types = kFloats, .sums = true});

// Folds the active lanes of one repeat into `dst`, which from then on is a source too.
void trace_fold(Tracer& tracer, const Extent& dst, bool& has_begun, Local src, const Walk& walk,
                std::uint64_t repeat, LaneMask mask) {
  const std::uint32_t piece = walk.strides.block == 1 ? 128 : walk.lanes_per_block();
  for_each_run(mask, piece, [&](std::uint32_t first, std::uint32_t count) {
    const Extent run = Extent::of(src, walk.lane_offset(repeat, first), count * walk.lane_bits / 8,
                                  walk.lane_bits);
    has_begun ? tracer.write(Flow::Mix, dst, {run, dst}) : tracer.write(Flow::Mix, dst, {run});
    has_begun = true;
  });
}

// Where a reduction within repeats puts its results.
struct Results {
  Results(std::uint32_t size, FoldGroup group, FoldOutput output, std::uint32_t repeat_stride)
      : lanes_each(group == FoldGroup::Pair    ? 2
                   : group == FoldGroup::Block ? kBlockBytes / size
                                               : kRepeatBytes / size),
        per_repeat(kRepeatBytes / size / lanes_each),
        bytes_each(output == FoldOutput::Value   ? size
                   : output == FoldOutput::Index ? 4
                                                 : 2 * size),
        pitch(std::uint64_t{repeat_stride} * per_repeat * bytes_each) {}

  std::uint32_t alignment() const { return std::min(per_repeat * bytes_each, kBlockBytes); }
  std::uint64_t reach(const Schedule& schedule) const {
    const auto end_of = [&](std::uint64_t repeat) {
      return repeat * pitch +
             divide_up(lane_span(schedule.mask_of(repeat)), lanes_each) * bytes_each;
    };
    return std::max(end_of(schedule.repeats - 1), end_of(std::max(schedule.repeats, 2UL) - 2));
  }
  // A bit for each result that has an active lane. The others are not written.
  std::uint64_t written(LaneMask mask) const {
    if (is_prefix(mask)) {
      return static_cast<std::uint64_t>(first_lanes(divide_up(lane_span(mask), lanes_each)));
    }
    std::uint64_t bits = 0;
    for (std::uint32_t i = 0; i < per_repeat; ++i) {
      if ((mask >> i * lanes_each & first_lanes(lanes_each)) != 0) bits |= std::uint64_t{1} << i;
    }
    return bits;
  }

  std::uint32_t lanes_each;
  std::uint32_t per_repeat;
  std::uint32_t bytes_each;
  std::uint64_t pitch;
};

void store_values(const Reducer& reducer, const Results& results, const Reducer::Batch& batch,
                  LaneMask mask, const std::uint8_t* values, std::uint8_t* dst) {
  const std::uint32_t size = results.bytes_each;
  const std::uint32_t repeat_bytes = results.per_repeat * size;
  const std::uint64_t written = results.written(mask);
  dst += batch.first * results.pitch;
  if (written == first_lanes(results.per_repeat) && results.pitch == repeat_bytes) {
    std::memcpy(dst, values, std::size_t{batch.repeats} * repeat_bytes);
    return;
  }
  for (std::uint32_t i = 0; i < batch.repeats; ++i, dst += results.pitch, values += repeat_bytes) {
    for (std::uint64_t left = written; left != 0; left &= left - 1) {
      const std::uint32_t at = __builtin_ctzll(left) * size;
      reducer.store(dst + at, reducer.load(values + at));
    }
  }
}

void store_with_index(const Reducer& reducer, FoldOutput output, std::uint32_t value,
                      std::uint32_t index, std::uint8_t* dst) {
  if (output == FoldOutput::Index) {
    std::memcpy(dst, &index, sizeof(index));
    return;
  }
  const bool value_first = output == FoldOutput::ValueIndex;
  reducer.store(dst, value_first ? value : index);
  reducer.store(dst + reducer.element_bytes(), value_first ? index : value);
}

// The offset from src, in elements, of the first active lane that holds the extreme.
std::uint64_t index_of(const Reducer& reducer, std::uint32_t extreme, const std::uint8_t* src,
                       const Walk& walk, const Schedule& schedule) {
  std::uint64_t index = UINT64_MAX;
  reducer.for_each_batch(src, walk, schedule, [&](const Reducer::Batch& batch) {
    for (std::uint32_t i = 0; i < batch.repeats && index == UINT64_MAX; ++i) {
      const std::uint32_t lane =
          reducer.find_lane(extreme, batch.lanes + i * batch.pitch, schedule.mask_of(batch.first));
      if (lane == schedule.lanes) continue;
      index = walk.lane_offset(batch.first + i, lane) / reducer.element_bytes();
    }
  });
  return index;
}

// The elements that the device keeps in the work tensor. With an index it keeps every round's.
std::uint64_t work_elements(const Call& call, Fold fold, bool with_index, std::uint64_t repeats) {
  const auto whole_blocks = [&](std::uint64_t elements) {
    return round_up(elements, kBlockBytes / call.element_bytes());
  };
  if (!with_index) return whole_blocks(fold == Fold::Sum ? repeats : 2 * repeats);
  std::uint64_t all = 0;
  std::uint64_t results = 2 * repeats;
  for (int round = 0; round < 3; ++round, results = 2 * divide_up(results, call.lanes()))
    all += whole_blocks(results);
  return all + results;
}

// The manual gives the need without an index, for whole repeats. A2's counted sum adds in sequence,
// and may need nothing.
void check_work(const Call& call, const Reduction& in, const Schedule& schedule, bool is_counted) {
  const Chip& chip = call.core().chip();
  const Buffer& buffer = *in.work.buffer;
  const std::uint64_t room =
      (buffer.bytes - std::min(buffer.bytes, in.work.offset)) / call.element_bytes();
  const std::uint64_t needed = work_elements(call, in.fold, in.with_index, schedule.repeats);
  if (room >= needed || chip.arch == Arch::Ascend950) return;
  const std::uint64_t whole_repeats =
      schedule.repeats - (schedule.last_mask != schedule.mask && schedule.repeats > 1 ? 1 : 0);
  const bool is_documented = room < work_elements(call, in.fold, false, whole_repeats) &&
                             !(is_counted && in.fold == Fold::Sum && chip.is_split());
  call.complain(FaultId::Scratch, is_documented ? Severity::Error : Severity::Warning, "work",
                {message("{} over {} repeats needs a work tensor of {} elements, but has {}",
                         call.api(), schedule.repeats, needed, room),
                 "the NPU's partial results would overwrite whatever follows it"});
}

// Each repeat leaves a partial result in the work tensor, on those chips that use one.
void check_work_in_source(Call& call, const Reduction& in, const Operand& result,
                          const Operand& source, std::uint64_t repeats) {
  const std::uint64_t bytes = repeats * call.element_bytes();
  const std::uint64_t offset = address_of(in.work) - source.address;
  if (repeats == 1 || in.work.buffer != source.buffer || offset >= source.bytes ||
      call.core().chip().arch == Arch::Ascend950)
    return;
  if (offset >= kRepeatBytes) {
    call.complain(FaultId::Overlap, Severity::Warning, "work",
                  {message("{}'s work tensor starts {} bytes into its src", call.api(), offset),
                   "partial results may overwrite elements that a later repeat has yet to read"});
  } else if (in.fold != Fold::Sum && !share_bytes(in.work, bytes, in.dst, result.bytes)) {
    call.unchecked(Use::Scratch, in.work, std::min(bytes, source.bytes - offset), "work");
  }
}

void reduce_to_one(const Reduction& in, std::int64_t count, const Repeats* repeats, Site site) {
  if (repeats == nullptr && registers::reduces_integers(in.type, site)) {
    const detail::Matrix row{1, static_cast<std::uint32_t>(count), 0};
    return registers::reduce_integers(
        {in.type, static_cast<detail::AxisFold>(in.fold), in.dst, in.src, nullptr, row},
        in.with_index, site);
  }
  Call call(kReduce[static_cast<int>(in.fold)], in.type, site);
  if (call.is_ignored()) return;
  const Schedule schedule = call.schedule(count, repeats, false);
  if (schedule.repeats == 0) return;
  const std::uint32_t size = call.element_bytes();
  const Walk walk{repeats != nullptr ? repeats->src0 : Strides{}, size * 8};
  const std::uint64_t reach = repeats != nullptr ? walk.reach(schedule) : count * size;
  const std::uint32_t dst_bytes = in.with_index ? 2 * size : size;
  const Operand& result = call.writes(in.dst, dst_bytes, "dst", {{1, 0}, dst_bytes});
  const Operand& source = call.reads(in.src, reach, "src", {walk.strides});
  if (call.is_checked()) check_work(call, in, schedule, repeats == nullptr);
  call.spoils(&in.work, schedule.repeats * size);
  if (call.is_checked()) check_work_in_source(call, in, result, source, schedule.repeats);
  if (schedule.repeats > kMaxLocalMemoryBytes / kBlockBytes) {
    call.refuse(message("repeatTimes is {}, which is more than UB has blocks", schedule.repeats));
  }
  const bool is_dense = walk.strides.repeat == kBlocksPerRepeat &&
                        schedule.mask == first_lanes(schedule.lanes) &&
                        is_prefix(schedule.last_mask);

  Core& core = call.core();
  const bool in_sequence = repeats == nullptr && core.chip().is_split();
  if (is_dense && !in.with_index && !core.observed())
    return store_total(core, in, reach / size, in_sequence);

  const Reducer reducer(core, in.type, in.fold);
  auto& registers = core.registers.reductions;
  std::uint32_t& kept = in.fold == Fold::Sum ? registers.sum : registers.extreme;
  const auto work = [&] {
    const std::uint8_t* src = source.data;
    const std::uint32_t value = kept = is_dense ? reducer.total(src, reach / size, in_sequence)
                                                : reducer.total(src, walk, schedule);
    if (!in.with_index) return reducer.store(result.data, value);
    registers.index =
        static_cast<std::uint32_t>(is_dense ? reducer.find(value, src, reach / size)
                                            : index_of(reducer, value, src, walk, schedule));
    store_with_index(reducer, FoldOutput::ValueIndex, value, registers.index, result.data);
  };
  call.run(schedule.repeats, work, [&](Tracer& tracer) {
    const Extent dst = result.all(size * 8);
    if (is_dense) return tracer.write(Flow::Mix, dst, {source.all(size * 8)});
    bool has_begun = false;
    for (std::uint64_t repeat = 0; repeat < schedule.repeats; ++repeat) {
      trace_fold(tracer, dst, has_begun, in.src, walk, repeat, schedule.mask_of(repeat));
    }
  });
}

}  // namespace

void detail::reduce_groups(const char* api, DType type, Fold fold, FoldGroup group,
                           FoldOutput output, Local dst, Local src, const Repeats& repeats,
                           Site site) {
  const Op* rows = group == FoldGroup::Block ? kBlockReduce : kWholeReduce;
  if (fold == Fold::Sum && group != FoldGroup::Pair && output == FoldOutput::Value &&
      sum_groups_with_no_plan(Core::current(site), rows[0], type, group, dst, src, repeats)) {
    return;
  }
  Call call(group == FoldGroup::Pair ? kPairReduceSum : rows[static_cast<int>(fold)], type, site,
            api);
  if (call.is_ignored()) return;
  const Schedule schedule = call.schedule(0, &repeats);
  if (schedule.repeats == 0) return;
  const std::uint32_t size = call.element_bytes();
  const Walk walk{repeats.src0, size * 8};
  const Results results(size, group, output, repeats.dst.repeat);
  const Strides dst_strides{1, static_cast<std::uint32_t>(results.pitch / kBlockBytes)};
  const Operand& to =
      call.writes(dst, results.reach(schedule), "dst", {dst_strides, results.alignment()});
  const Operand& from = call.reads(src, walk.reach(schedule), "src", {walk.strides});

  const auto work = [&] {
    const Reducer reducer(call.core(), type, fold);
    reducer.for_each_batch(from.data, walk, schedule, [&](const Reducer::Batch& batch) {
      alignas(64) std::uint8_t values[Reducer::kBatchRepeats * kRepeatBytes / 2];
      std::uint32_t indices[Reducer::kBatchRepeats];
      const LaneMask mask = schedule.mask_of(batch.first);
      reducer.fold(group, batch, values);
      if (fold != Fold::Sum && group == FoldGroup::Repeat) {
        // GetReduceMaxMinCount gives the extreme of all repeats, and its place among their lanes.
        auto& registers = call.core().registers.reductions;
        std::uint8_t rivals[8];
        reducer.store(rivals + size, reducer.total(values, batch.repeats));
        reducer.store(rivals, registers.extreme);
        if (batch.first == 0 || reducer.find(reducer.total(rivals, 2), rivals, 2) == 1) {
          registers.extreme = reducer.load(rivals + size);
          const std::uint64_t best = reducer.find(registers.extreme, values, batch.repeats);
          registers.index = static_cast<std::uint32_t>(
              (batch.first + best) * schedule.lanes +
              reducer.find_lane(registers.extreme, batch.lanes + best * batch.pitch, mask));
        }
      }
      if (output == FoldOutput::Value)
        return store_values(reducer, results, batch, mask, values, to.data);
      // All are found before any is stored, since dst may be src.
      for (std::uint32_t i = 0; i < batch.repeats; ++i) {
        indices[i] =
            reducer.find_lane(reducer.load(values + i * size), batch.lanes + i * batch.pitch, mask);
      }
      for (std::uint32_t i = 0; i < batch.repeats; ++i) {
        store_with_index(reducer, output, reducer.load(values + i * size), indices[i],
                         to.data + (batch.first + i) * results.pitch);
      }
    });
  };
  call.run(schedule.repeats, work, [&](Tracer& tracer) {
    for (std::uint64_t repeat = 0; repeat < schedule.repeats; ++repeat) {
      for (std::uint32_t i = 0; i < results.per_repeat; ++i) {
        const Extent result = Extent::of(dst, repeat * results.pitch + i * results.bytes_each,
                                         results.bytes_each, size * 8);
        const LaneMask lanes = first_lanes(results.lanes_each) << i * results.lanes_each;
        bool has_begun = false;
        trace_fold(tracer, result, has_begun, src, walk, repeat, schedule.mask_of(repeat) & lanes);
      }
    }
  });
}

void detail::reduce_count(const Reduction& reduction, std::int64_t count, bool is_set_mask,
                          Site site) {
  Core& core = Core::current(site);
  const Registers& registers = core.registers;
  if (is_set_mask || !registers.counter_mode) {
    const Op& op = kReduce[static_cast<int>(reduction.fold)];
    if (!reduce_with_no_plan(core, op, reduction, count))
      reduce_to_one(reduction, count, nullptr, site);
    return;
  }
  // The caller set the count, and is the one to restore the mode.
  const LaneMask kept = registers.mask;
  reduce_to_one(reduction, static_cast<std::uint32_t>(kept), nullptr, site);
  core.registers.mask = kept;
  core.registers.counter_mode = true;
}

void detail::reduce_repeats(const Reduction& reduction, const Repeats& repeats, Site site) {
  reduce_to_one(reduction, 0, &repeats, site);
}

ReduceRegisters detail::reduce_registers(Site site) {
  return Core::current(site).registers.reductions;
}

}  // namespace hostcore
