#include "hostcore/detail/shaped_copy.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "machine/guess.h"
#include "ops/call.h"

namespace hostcore {
namespace {

using detail::AxesCopy;
using detail::CopyAxis;
using detail::CopyLoops;
using detail::GmCopy;

constexpr Types kOnly950 = Types(0).on(arch_set(Arch::Ascend950), kAnyType);
const Op kCompact({.name = "DataCopyPad in Compact mode", .pipe = Pipe::MTE2, .types = kOnly950});
const Op kAlongAxes({.name = "DataCopy with NdDmaParams", .pipe = Pipe::MTE2, .types = kOnly950});

// Far more steps than UB has bytes, so only a mistake asks for them.
constexpr std::uint64_t kMostSteps = 1 << 24;

struct LoopsByDirection {
  CopyLoops outward;
  CopyLoops inward;
};

bool is_inward(const GmCopy& copy) {
  return copy.unit == &detail::copy_in_unit || copy.unit == &detail::compact_in_unit;
}

void copy_compactly(const GmCopy& copy) {
  const bool inward = is_inward(copy);
  const detail::Bursts& bursts = *copy.bursts;
  const std::uint64_t length = bursts.length;
  const GmSpan span{copy.global.address, length, bursts.count,
                    length + (inward ? bursts.src_gap : bursts.dst_gap)};
  const std::uint64_t bytes = span.count * length;
  Call call(kCompact, copy.type, copy);
  call.moves({.pipe = inward ? Pipe::MTE2 : Pipe::MTE3,
              .from = inward ? Memory::GM : Memory::UB,
              .to = inward ? Memory::UB : Memory::GM,
              .bytes = bytes,
              .bursts = span.count,
              .gm_pitch = span.pitch});
  if (call.is_ignored() || bytes == 0) return;
  call.count(bursts.count, "blockCount", 4095);
  if (span.count > 1 && (inward ? bursts.dst_gap : bursts.src_gap) != 0)
    rests_on_guess(copy.site, "a Compact copy leaves no gap in UB, whatever its stride there");
  if (copy.padding->left != 0 || copy.padding->right != 0)
    rests_on_guess(copy.site, "a Compact copy pads no burst, and only fills up its last block");
  const Operand& ub = inward ? call.writes(copy.local, round_up(bytes, kBlockBytes), "dst")
                             : call.reads(copy.local, bytes, "src");
  const Operand& gm = call.operand(inward ? GmAccess::Read : GmAccess::Write, copy.global,
                                   span.reach(), inward ? "src" : "dst");
  Core& core = call.core();
  const auto work = [&] {
    core.polls.note_progress();
    for (std::uint64_t i = 0; i < span.count; ++i) {
      std::uint8_t* far = span.address + i * span.pitch;
      inward ? load_from_gm(ub.data + i * length, *gm.range, far, length)
             : store_to_gm(core, *gm.range, far, ub.data + i * length, length);
    }
    for (std::uint64_t i = bytes; i < ub.bytes; ++i)
      ub.data[i] = static_cast<std::uint8_t>(copy.padding->value >> 8 * (i % bytes_of(copy.type)));
  };
  call.run(0, work, [&](Tracer& tracer) {
    const bool atomic = call.plan().atomic;
    const std::uint32_t bits = atomic ? bits_of(core.registers.atomic_type) : 8;
    for (std::uint64_t i = 0; i < span.count; ++i) {
      const Extent near = ub.part(i * length, length, bits);
      const Extent far = gm.part(i * span.pitch, length, bits);
      tracer.write(atomic ? Flow::Accumulate : Flow::Copy, inward ? near : far,
                   {inward ? far : near});
    }
    if (ub.bytes == bytes) return;
    tracer.write(copy.padding->use_value ? Flow::Lanes : Flow::Unspecified,
                 ub.part(bytes, ub.bytes - bytes), {});
  });
}

std::uint64_t padded_size(const CopyAxis& axis) {
  return std::uint64_t{axis.left} + axis.size + axis.right;
}

// Calls visit(to, from, count, is_padding) for each run of elements that is dense on both sides.
template <class Visit>
void walk(const AxesCopy& copy, std::uint32_t rank, std::uint64_t to, std::uint64_t from,
          bool is_padding, const Visit& visit) {
  if (rank == 0) return visit(to, from, 1, is_padding);
  const CopyAxis& axis = copy.axes[rank - 1];
  const bool is_dense = rank == 1 && !is_padding && axis.src_step == 1 && axis.dst_step == 1;
  for (std::uint64_t i = 0; i < padded_size(axis); ++i) {
    if (is_dense && i == axis.left) {
      visit(to + i, from, axis.size, false);
      i += axis.size - 1;
      continue;
    }
    const std::uint64_t nearest =
        std::clamp<std::uint64_t>(i, axis.left, axis.left + axis.size - 1);
    walk(copy, rank - 1, to + i * axis.dst_step, from + (nearest - axis.left) * axis.src_step,
         is_padding || (nearest != i && !copy.repeats_edges), visit);
  }
}

}  // namespace

const Unit detail::compact_in_unit{entry<copy_compactly>};
const Unit detail::compact_out_unit{entry<copy_compactly>};

void detail::set_copy_loops(bool inward, const CopyLoops& loops, Site site) {
  Core& core = Core::current(site);
  core.require(arch_set(Arch::Ascend950), "SetLoopModePara", site);
  if (const std::uint64_t steps = std::uint64_t{loops.loops[0].times} * loops.loops[1].times;
      steps > kMostSteps) {
    raise(FaultId::ParameterRange, site,
          message("SetLoopModePara's loops make {} copies, but can make at most {}", steps,
                  kMostSteps));
  }
  LoopsByDirection& all = core.attachments.get<LoopsByDirection>();
  (inward ? all.inward : all.outward) = loops;
}

void detail::issue_in_loops(const GmCopy& copy) {
  const auto* all = Core::current(copy.site).attachments.find<LoopsByDirection>();
  if (all == nullptr || copy.local.buffer->memory != Memory::UB) return issue(copy);
  const bool inward = is_inward(copy);
  const auto& [inner, outer] = (inward ? all->inward : all->outward).loops;
  if (inner.times != 1 || outer.times != 1)
    rests_on_guess(copy.site, "SetLoopModePara's strides count bytes, from start to start");
  for (std::uint64_t i = 0; i < outer.times; ++i) {
    for (std::uint64_t j = 0; j < inner.times; ++j) {
      const std::uint64_t src = i * outer.src_step + j * inner.src_step;
      const std::uint64_t dst = i * outer.dst_step + j * inner.dst_step;
      GmCopy moved = copy;
      moved.local = copy.local + static_cast<std::uint32_t>(inward ? dst : src);
      moved.global.address = reinterpret_cast<std::uint8_t*>(
          reinterpret_cast<std::uintptr_t>(copy.global.address) + (inward ? src : dst));
      issue(moved);
    }
  }
}

void detail::copy_along_axes(const AxesCopy& copy, Site site) {
  Call call(kAlongAxes, copy.type, site, "DataCopy");
  const std::span axes(copy.axes, copy.rank);
  if (std::ranges::count(axes, 0U, &CopyAxis::size) != 0) return;
  if (copy.type == DType::Int4) call.refuse_type("DataCopy of int4b_t along several axes");
  const std::uint64_t size = copy.element_bytes;
  std::uint64_t elements = 1;
  std::uint64_t src_reach = size;
  std::uint64_t dst_reach = size;
  for (const CopyAxis& axis : axes) {
    elements *= padded_size(axis);
    if (elements > kMostSteps) call.refuse("loop sizes make more elements than UB can hold");
    if (axis.size > 1 && axis.src_step >> 36 != 0)
      call.refuse(message("loopSrcStride is {}, which is more than GM holds", axis.src_step));
    src_reach += (axis.size - 1) * axis.src_step * size;
    dst_reach += (padded_size(axis) - 1) * axis.dst_step * size;
  }
  const std::uint32_t run = axes[0].src_step == 1 ? axes[0].size : 1;
  const std::uint64_t bursts = divide_up(elements, run);
  call.moves({.pipe = Pipe::MTE2,
              .from = Memory::GM,
              .to = Memory::UB,
              .bytes = elements * size,
              .bursts = bursts,
              .gm_pitch = src_reach / bursts});
  if (call.is_ignored()) return;
  rests_on_guess(site, "a copy along several axes counts elements, with the innermost axis first");
  const Operand& dst = call.writes(copy.dst, dst_reach, "dst", {.alignment = copy.element_bytes});
  const Operand& src = call.operand(GmAccess::Read, copy.src, src_reach, "src");
  const auto move = [&](std::uint64_t to, std::uint64_t from, std::uint64_t count, bool pads) {
    std::memcpy(dst.data + to * size,
                pads ? static_cast<const void*>(&copy.padding) : src.data + from * size,
                pads ? std::min(size, sizeof(copy.padding)) : count * size);
  };
  const auto work = [&] {
    call.core().polls.note_progress();
    walk(copy, copy.rank, 0, 0, false, move);
  };
  call.run(0, work, [&](Tracer& tracer) {
    walk(copy, copy.rank, 0, 0, false,
         [&](std::uint64_t to, std::uint64_t from, std::uint64_t count, bool pads) {
           if (pads) return tracer.write(Flow::Lanes, dst.part(to * size, size), {});
           tracer.write(Flow::Copy, dst.part(to * size, count * size),
                        {src.part(from * size, count * size)});
         });
  });
}

}  // namespace hostcore
