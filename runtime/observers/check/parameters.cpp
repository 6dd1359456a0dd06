#include "observers/check/parameters.h"

#include <algorithm>

#include "hostcore/blocks.h"

namespace hostcore::check {
namespace {

void check_end(const Step& step, const Piece& piece, const char* verb) {
  const GmRange& range = *piece.range;
  if (!range.known) {
    // One for the launch: nothing is known about where such memory begins or ends.
    return step.context.findings.add(
        {FaultId::GmBounds, Severity::Note, 0}, Findings::kNoCore, [&] {
          return Words{"some GM accesses are not checked for bounds",
                       message("{} {} memory that is not from GmAlloc or aclrtMalloc, nor declared",
                               step.describe(step.call), verb)};
        });
  }
  if (piece.end <= range.end) return;
  // A caller that declares padding has allocated it for the last block.
  const bool declares_padding =
      std::ranges::any_of(step.context.team.launch().buffers, [&](const GmBuffer& buffer) {
        return reinterpret_cast<std::uintptr_t>(buffer.data) == range.begin && buffer.padding != 0;
      });
  if (declares_padding &&
      piece.end - range.begin <= round_up(range.end - range.begin, kBlockBytes)) {
    return;
  }
  step.report(FaultId::GmBounds, Severity::Warning, 0, "padding", [&] {
    return Words{message("{} {} {} bytes past the end of {}", step.plan.name, verb,
                         piece.end - range.end, hostcore::describe(range)),
                 message("it covers {}, which holds {}", describe(piece, piece.begin, piece.end),
                         range.end - range.begin),
                 "that is harmless only while the buffer is padded, and not in a slice of a tensor",
                 "DataCopy moves whole 32-byte blocks; DataCopyPad moves exact lengths"};
  });
}

void check_declared_end(const Step& step, const Piece& piece, const char* verb) {
  const std::uintptr_t end =
      std::ranges::find(step.plan.operands(), Memory::GM, &Operand::memory)->declared_end;
  if (end == 0 || piece.end <= end || piece.end > piece.range->end) return;
  // Rounding the last block up into room that the host allocated is the usual way.
  if (step.plan.whole_blocks && piece.end - end < kBlockBytes) return;
  step.report(FaultId::GmBounds, Severity::Warning, 0, "declared", [&] {
    return Words{message("{} {} {} bytes past the size given to SetGlobalBuffer", step.plan.name,
                         verb, piece.end - end),
                 message("it covers {}, still inside the allocation",
                         describe(piece, piece.begin, piece.end)),
                 "the NPU ignores that size, so either it or the access is wrong"};
  });
}

}  // namespace

void check_gm_edges(const Step& step, const Footprint& footprint) {
  for (const std::vector<Piece>* pieces : {&footprint.reads, &footprint.writes}) {
    // They are in order, so the last in GM reaches furthest.
    const auto last = std::find_if(pieces->rbegin(), pieces->rend(),
                                   [](const Piece& piece) { return piece.in_gm(); });
    if (last == pieces->rend()) continue;
    const char* verb = pieces == &footprint.reads ? "reads" : "writes";
    check_end(step, *last, verb);
    check_declared_end(step, *last, verb);
  }
}

// The manual asks for it, and does not say what happens otherwise.
void check_element_alignment(const Step& step) {
  const Operand& element = step.plan.operands().front();
  // The device aligns every buffer, wherever the host has put it.
  const bool is_in_range = element.range != nullptr && element.range->known;
  const std::uint64_t offset = element.address - (is_in_range ? element.range->begin : 0);
  const std::uint64_t past = offset & (step.plan.alignment - 1U);
  if (past == 0) return;
  step.report(FaultId::Alignment, Severity::Warning, 0, "element", [&] {
    return Words{message("{}'s element starts {} bytes past a multiple of {}", step.plan.name, past,
                         step.plan.alignment),
                 "the NPU may trap; align the element, or put it together from narrower ones"};
  });
}

void check_atomic_type(const Step& step) {
  const DType set = step.core.registers.atomic_type;
  // Raw copies move any type as integers.
  if (!is_float(step.plan.type) || step.plan.type == set) return;
  step.report(FaultId::ParameterRange, Severity::Error, 0, "atomic type", [&] {
    return Words{message("{} stores {}, but the atomic mode is set for {}", step.plan.name,
                         name_of(step.plan.type), name_of(set)),
                 "the NPU takes the bytes for that type; give SetAtomicAdd the tensor's own"};
  });
}

const GmRange* cramped_workspace_of(const Core& core) {
  if (core.identity.system_workspace == nullptr) return nullptr;
  const GmRange& range = core.range_of({core.identity.system_workspace});
  const bool has_room = range.end - range.begin >= core.chip().system_workspace_bytes();
  return range.known && !has_room ? &range : nullptr;
}

void check_workspace(const Step& step, const Footprint& footprint, const GmRange& cramped) {
  if (std::ranges::count(footprint.reads, &cramped, &Piece::range) == 0 &&
      std::ranges::count(footprint.writes, &cramped, &Piece::range) == 0) {
    return;
  }
  const CallId cause = step.context.calls.id_of(Site::nowhere(), "GetUserWorkspace");
  step.context.findings.add(
      {FaultId::GmBounds, Severity::Error, step.call, cause, "workspace", 0, true},
      step.core.slot(), [&] {
        return Words{
            message("{} uses a workspace that has no room for the system's part", step.plan.name),
            message("on the NPU the kernel's part starts {} bytes in, and {} holds {}",
                    step.core.chip().system_workspace_bytes(), hostcore::describe(cramped),
                    cramped.end - cramped.begin),
            "add GetLibApiWorkSpaceSize() to the size that the host allocates"};
      });
}

void ReservedTopWatch::report(const Step& step) const {
  const Chip& chip = step.core.chip();
  step.context.findings.add(
      {FaultId::Capacity, Severity::Warning, step.call,
       step.context.calls.id_of(Site::nowhere(), step.plan.info.name), "top", 0, true},
      step.core.slot(), [&] {
        return Words{
            message("{} may keep scratch in the top {} bytes of UB, where the kernel has data",
                    step.plan.info.name, chip.ub_reserved_bytes),
            message("{} writes above byte {}", step.describe(writer_), chip.usable_ub_bytes())};
      });
}

void RegisterWatch::on_write(const Step& step, const detail::SetState& write) {
  using Register = detail::SetState::Register;
  if (write.which == Register::CounterMode) counter_mode_ = step.call;
  if (write.which == Register::AtomicOp) atomic_ = step.call;
  if (write.which == Register::Mask) {
    mask_ = step.call;
    mask_value_ = step.core.registers.mask;
  }
}

void RegisterWatch::on_exit(Context& context, const Core& core) const {
  const auto report = [&](CallId call, const char* what, const char* remedy) {
    context.findings.add(
        {FaultId::LeftoverState, Severity::Warning, call, 0, what}, core.slot(), [&] {
          return Words{message("{} is still set when the kernel ends", what),
                       message("the next kernel on this core inherits it; call {}", remedy)};
        });
  };
  const Registers& registers = core.registers;
  if (registers.atomic != Atomic::None) report(atomic_, "atomic mode", "SetAtomicNone()");
  if (registers.counter_mode) report(counter_mode_, "counter mode", "SetMaskNorm()");
  // Calls that take a mask leave it behind too, but then so does nearly every kernel.
  if (mask_ != 0 && registers.mask == mask_value_ && mask_value_ != ~LaneMask{0}) {
    report(mask_, "the vector mask", "ResetMask()");
  }
}

}  // namespace hostcore::check
