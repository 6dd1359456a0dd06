#include "hostcore/detail/shaped_copy.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "machine/guess.h"
#include "ops/copy/gm_copy_general.h"

namespace hostcore {
namespace {

using detail::AxesCopy;
using detail::CopyAxis;
using detail::CopyLoops;
using detail::GmCopy;

const Op kAlongAxes({.name = "DataCopy with NdDmaParams",
                     .pipe = Pipe::MTE2,
                     .types = on_950_only()});

// Far more steps than UB has bytes, so only a mistake asks for them.
constexpr std::uint64_t kMostSteps = 1 << 24;

struct LoopsByDirection {
  CopyLoops outward;
  CopyLoops inward;
};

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

const Unit detail::compact_in_unit{entry<gm_copy::copy_in_general>};
const Unit detail::compact_out_unit{entry<gm_copy::copy_out_general>};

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
  const bool inward = gm_copy::is_inward(copy);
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
