#include "ops/vector/reduce_shortcuts.h"

#include "ops/call.h"
#include "ops/vector/reducer.h"

namespace hostcore {
namespace {

constexpr std::uint32_t kFloatLanes = kRepeatBytes / sizeof(float);

// Whether all of src and the first element of dst are ready.
inline bool needs_no_plan(const Core& core, const OpInfo& info, DType type, Local dst, Local src,
                          std::int64_t count) {
  const std::uint64_t size = type == DType::Float32 ? sizeof(float) : sizeof(Half);
  return !core.observed() && core.identity.kind != CoreKind::Cube &&
         (info.types.of(core.chip().arch) & kFloats & type_set(type)) != 0 && count > 0 &&
         count <= INT32_MAX && src.offset % kBlockBytes == 0 && (dst.offset & (size - 1)) == 0 &&
         src.offset + count * size <= src.buffer->readable &&
         dst.offset + size <= dst.buffer->writable;
}

bool sum_one_repeat(Core& core, const OpInfo& info, DType type, Local dst, Local src,
                    std::uint64_t count) {
  const Reducer reducer(core, type, Fold::Sum);
  if (count > reducer.lanes() ||
      !needs_no_plan(core, info, type, dst, src, static_cast<std::int64_t>(count)))
    return false;
  const std::uint32_t sum = reducer.total(src, count, false);
  reducer.store(core.memory.overwrite(dst, reducer.element_bytes()), sum);
  return true;
}

// Of whole repeats, whose results are consecutive too.
bool sum_floats(Core& core, const OpInfo& info, FoldGroup group, Local dst, Local src,
                std::uint32_t count) {
  const bool by_blocks = group == FoldGroup::Block;
  const std::uint64_t bytes =
      count / (by_blocks ? kBlockBytes / sizeof(float) : kFloatLanes) * sizeof(float);
  // A result in the midst of src would be read by a later repeat.
  const bool is_in_src =
      address_of(dst) != address_of(src) && share_bytes(dst, bytes, src, count * sizeof(float));
  if (core.saturates() || !needs_no_plan(core, info, DType::Float32, dst, src, count) ||
      is_in_src || dst.offset + bytes > dst.buffer->writable ||
      (by_blocks && dst.offset % kBlockBytes != 0)) {
    return false;
  }
  const std::uint8_t* sums =
      Reducer(core, DType::Float32, Fold::Sum).sums_of_groups(group, src, count);
  std::memcpy(core.memory.overwrite(dst, bytes), sums, bytes);
  return true;
}

}  // namespace

void store_total(Core& core, const detail::Reduction& in, std::uint64_t count, bool in_sequence) {
  const Reducer reducer(core, in.type, in.fold);
  auto& registers = core.registers.reductions;
  std::uint32_t& kept = in.fold == Fold::Sum ? registers.sum : registers.extreme;
  kept = reducer.total(in.src, count, in_sequence);
  reducer.store(core.memory.overwrite(in.dst, reducer.element_bytes()), kept);
}

bool reduce_with_no_plan(Core& core, const OpInfo& info, const detail::Reduction& in,
                         std::int64_t count) {
  if (in.with_index || !needs_no_plan(core, info, in.type, in.dst, in.src, count)) return false;
  core.registers.leave_count_mask();
  store_total(core, in, count, core.chip().is_split());
  return true;
}

bool sum_groups_with_no_plan(Core& core, const OpInfo& info, DType type, FoldGroup group, Local dst,
                             Local src, const Repeats& repeats) {
  if (core.registers.counter_mode || repeats.mask.form != detail::Mask::Form::Lanes ||
      repeats.src0.block != 1)
    return false;
  const std::uint64_t lanes = repeats.mask.low;
  const bool is_done = group == FoldGroup::Repeat && repeats.times == 1
                           ? sum_one_repeat(core, info, type, dst, src, lanes)
                           : type == DType::Float32 && lanes == kFloatLanes &&
                                 repeats.src0.repeat == kBlocksPerRepeat &&
                                 repeats.dst.repeat == 1 &&
                                 sum_floats(core, info, group, dst, src,
                                            static_cast<std::uint8_t>(repeats.times) * kFloatLanes);
  if (is_done) core.registers.mask = first_lanes(lanes);
  return is_done;
}

}  // namespace hostcore
