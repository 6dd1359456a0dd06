#include "ops/vector/lanewise_general.h"

#include <array>

#include "base/raise.h"
#include "ops/vector/lane_names.h"
#include "ops/vector/overlap.h"
#include "simd/dispatch/lane_index.h"

namespace hostcore::lanewise {
namespace {

using detail::Lanewise;
using simd::LaneLoop;

[[noreturn]] void refuse_types(const Core& core, const Lanewise& in, bool other_chips_have_it) {
  constexpr const char* kModes[] = {"NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD"};
  const LaneKey key = in.key;
  std::string what = message("{} for {}", name_of(key.op()), name_of(key.src()));
  if (key.op() <= LaneOp::CastOdd) {
    what = message("Cast from {} to {} with CAST_{}", name_of(key.src()), name_of(key.dst()),
                   kModes[static_cast<int>(key.op())]);
  } else if (key.dst() != key.src()) {
    what = message("{} from {} to {}", name_of(key.op()), name_of(key.src()), name_of(key.dst()));
  }
  // The 950 has more types than we do, and no complete list of them is published.
  if (!other_chips_have_it && core.chip().arch == Arch::Ascend950) {
    raise(FaultId::NotImplemented, in.site, "hostcore has no " + what);
  }
  raise(FaultId::Unsupported, in.site, message("{} has no {}", core.chip().name, what));
}

const LaneLoop& loop_of(const Core& core, const Lanewise& in) {
  if (const LaneLoop* loop = core.direct_loops[in.key.index]) return *loop;
  const LaneLoop* loop = find_lane_loop(core.isa(), in.key);
  if (loop == nullptr || !core.chip().is_in(loop->archs)) refuse_types(core, in, loop != nullptr);
  return *loop;
}

// An instruction with its mask and strides worked out.
struct Layout {
  Layout(const Core& core, const Lanewise& in) : loop(loop_of(core, in)) {
    const std::uint32_t lanes = lanes_per_repeat(std::max(loop.dst_bits, loop.src_bits));
    const Repeats* repeats = in.repeats;
    schedule = repeats == nullptr
                   ? Schedule::of_count(in.count, lanes)
                   : Schedule::of_repeats(core.registers, repeats->mask, repeats->times, lanes);
    const auto place = [&](Local local, std::uint32_t bits, Strides Repeats::*strides) {
      const Walk walk =
          repeats == nullptr ? Walk::dense(bits, lanes) : Walk{repeats->*strides, bits};
      return Placed{local, walk, walk.reach(schedule)};
    };
    dst = place(in.dst, loop.dst_bits, &Repeats::dst);
    src[0] = loop.sources > 0 ? place(in.src0, loop.src_bits, &Repeats::src0) : dst;
    src[1] = loop.sources > 1 ? place(in.src1, loop.src_bits, &Repeats::src1) : src[0];
  }

  // The operand's active lanes are consecutive bytes, given that each repeat's are.
  bool runs_on(const Placed& operand) const {
    const Walk& walk = operand.walk;
    return walk.strides.block == 1 &&
           (schedule.repeats == 1 ||
            walk.strides.repeat * kBlockBits == schedule.lanes * walk.lane_bits);
  }

  bool is_dense() const {
    return is_prefix(schedule.last_mask) &&
           (schedule.repeats == 1 || schedule.mask == first_lanes(schedule.lanes)) &&
           runs_on(dst) && runs_on(src[0]) && runs_on(src[1]);
  }

  std::uint64_t dense_count() const {
    return (schedule.repeats - 1) * schedule.lanes + lane_span(schedule.last_mask);
  }

  const LaneLoop& loop;
  Schedule schedule;
  Placed dst;
  std::array<Placed, 2> src;
};

// The loop, followed in saturation mode by the one that replaces inf and NaN.
struct Kernel {
  void operator()(std::uint8_t* dst, const std::uint8_t* src0, const std::uint8_t* src1,
                  std::uint64_t count) const {
    lookahead.run(loop, dst, src0, src1, count, scalar);
    if (saturate != nullptr) saturate->run(dst, dst, dst, count, 0, false);
  }

  const LaneLoop& loop;
  const LaneLoop* saturate;
  std::uint64_t scalar;
  Lookahead& lookahead;
};

// With `staged`, each repeat reads all of its sources before it writes.
void run_by_repeat(const Layout& layout, const Kernel& kernel, bool staged, std::uint8_t* dst,
                   const std::array<const std::uint8_t*, 2>& src) {
  alignas(64) std::uint8_t dense[3][kRepeatBytes] = {};
  const Schedule& schedule = layout.schedule;
  for (std::uint64_t repeat = 0; repeat < schedule.repeats; ++repeat) {
    const LaneMask mask = schedule.mask_of(repeat);
    const std::uint32_t span = lane_span(mask);
    const auto source = [&](int index) -> const std::uint8_t* {
      const Placed& operand = layout.src[index];
      if (operand.walk.strides.block == 1) return src[index] + operand.walk.block_offset(repeat, 0);
      gather_repeat(dense[index], src[index], operand.reach, operand.walk, repeat, span);
      return dense[index];
    };
    const std::uint8_t* first = layout.loop.sources > 0 ? source(0) : dense[0];
    const std::uint8_t* second = layout.loop.sources > 1 ? source(1) : first;
    const Walk& walk = layout.dst.walk;
    if (!staged && walk.strides.block == 1 && is_prefix(mask)) {
      kernel(dst + walk.block_offset(repeat, 0), first, second, span);
      continue;
    }
    if (layout.loop.reads_dst) gather_repeat(dense[2], dst, layout.dst.reach, walk, repeat, span);
    kernel(dense[2], first, second, span);
    scatter_repeat(dst, dense[2], walk, repeat, mask);
  }
}

void run(Core& core, const Lanewise& in, const Layout& layout) {
  const LaneLoop& loop = layout.loop;
  const char* api = name_of(in.key.op());
  LocalMemory::check(in.dst, layout.dst.reach, Memory::UB, {api, "dst", in.site});
  bool staged = false;
  for (int i = 0; i < loop.sources; ++i) {
    const Placed& source = layout.src[i];
    const OperandName name{api, loop.sources == 1 ? "src" : i == 0 ? "src0" : "src1", in.site};
    LocalMemory::check(source.place, source.reach, Memory::UB, name);
    if (!reaches_overlap(layout.dst, source)) continue;
    check_overlap(layout.dst, source, layout.schedule, name);
    staged = staged || loop.dst_bits != loop.src_bits || source.address() != layout.dst.address();
  }

  const LaneKey saturate(LaneOp::Saturate, in.key.dst(), in.key.dst());
  const Kernel kernel{
      loop, core.saturates() && loop.can_overflow ? find_lane_loop(core.isa(), saturate) : nullptr,
      in.scalar, core.memory.lookahead};
  LocalMemory& memory = core.memory;
  const auto read = [&](int i) { return memory.read(layout.src[i].place, layout.src[i].reach); };
  if (layout.is_dense() && !staged && !loop.reads_dst && loop.dst_bits >= 8) {
    const std::uint8_t* first = loop.sources > 0 ? read(0) : nullptr;
    const std::uint8_t* second = loop.sources > 1 ? read(1) : first;
    std::uint8_t* dst = memory.overwrite(in.dst, layout.dst.reach);
    return kernel(dst, first != nullptr ? first : dst, second != nullptr ? second : dst,
                  layout.dense_count());
  }
  std::uint8_t* dst = memory.modify(in.dst, layout.dst.reach);
  const std::array<const std::uint8_t*, 2> src{read(0), read(1)};
  if (layout.is_dense() && !staged) return kernel(dst, src[0], src[1], layout.dense_count());
  run_by_repeat(layout, kernel, staged, dst, src);
}

}  // namespace

void execute_general(Core& core, const Lanewise& in) {
  const Layout layout(core, in);
  if (in.repeats == nullptr && static_cast<std::int32_t>(in.count) < 0) {
    raise(FaultId::ParameterRange, in.site,
          message("{}'s count is {}", name_of(in.key.op()), static_cast<std::int32_t>(in.count)));
  }
  if (layout.schedule.repeats != 0) run(core, in, layout);
  leave_mask(core.registers, in.repeats != nullptr ? &in.repeats->mask : nullptr,
             layout.schedule.lanes);
}

Summary summarize(const Core& core, const Instruction& instruction) {
  const auto& in = static_cast<const Lanewise&>(instruction);
  const Layout layout(core, in);
  Summary summary{.name = name_of(in.key.op()),
                  .pipe = Pipe::V,
                  .type = in.key.dst(),
                  .source_type = in.key.src(),
                  .repeats = layout.schedule.repeats};
  for (int i = 0; i <= layout.loop.sources; ++i) {
    const Placed& operand = i == 0 ? layout.dst : layout.src[i - 1];
    summary.operands[i] = {true, static_cast<std::uint32_t>(operand.address()),
                           operand.walk.strides};
  }
  return summary;
}

void trace(Core& core, const Instruction& instruction, Tracer& tracer) {
  const Layout layout(core, static_cast<const Lanewise&>(instruction));
  const LaneLoop& loop = layout.loop;
  const auto report = [&](std::uint64_t repeat, std::uint32_t first, std::uint64_t count) {
    const auto extent = [&](const Placed& operand) {
      const std::uint32_t bits = operand.walk.lane_bits;
      return Extent::of(operand.place, operand.walk.lane_offset(repeat, first),
                        divide_up(first * bits % 8 + count * bits, 8), bits);
    };
    const Extent dst = extent(layout.dst);
    const Extent src0 = extent(layout.src[0]);
    const Extent src1 = extent(layout.src[1]);
    if (loop.sources == 0) return tracer.write(Flow::Lanes, dst, {});
    if (loop.reads_dst) return tracer.write(Flow::Lanes, dst, {src0, src1, dst});
    if (loop.sources == 1) return tracer.write(Flow::Lanes, dst, {src0});
    tracer.write(Flow::Lanes, dst, {src0, src1});
  };
  if (layout.schedule.repeats == 0) return;
  if (layout.is_dense()) return report(0, 0, layout.dense_count());
  std::uint32_t piece = layout.schedule.lanes;
  for (const Placed& operand : {layout.dst, layout.src[0], layout.src[1]}) {
    if (operand.walk.strides.block != 1) piece = std::min(piece, operand.walk.lanes_per_block());
  }
  for (std::uint64_t repeat = 0; repeat < layout.schedule.repeats; ++repeat) {
    for_each_run(layout.schedule.mask_of(repeat), piece,
                 [&](std::uint32_t first, std::uint32_t count) { report(repeat, first, count); });
  }
}

}  // namespace hostcore::lanewise
