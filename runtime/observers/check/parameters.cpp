#include "observers/check/parameters.h"

#include "hostcore/blocks.h"
#include "hostcore/detail/copy.h"
#include "hostcore/detail/lanewise.h"
#include "hostcore/detail/scalar.h"
#include "ops/vector/schedule.h"

namespace hostcore::check {
namespace {

using detail::CopyForm;
using detail::GmCopy;
using detail::LaneOp;

const GmCopy* gm_copy_of(const Step& step) {
  const auto* inward = step.as<GmCopy>(detail::copy_in_unit);
  return inward != nullptr ? inward : step.as<GmCopy>(detail::copy_out_unit);
}

void check_count(const Step& step, std::uint64_t bytes) {
  if (bytes % kBlockBytes == 0) return;
  step.report(FaultId::CopyLength, Severity::Error, 0, "", [&] {
    return Words{message("DataCopy's count makes {} bytes, which is not a multiple of 32", bytes),
                 message("the NPU moves {} and drops the last {}", round_down(bytes, kBlockBytes),
                         bytes % kBlockBytes),
                 "use DataCopyPad, or round the count up if both sides have room"};
  });
}

void check_bursts(const Step& step, const GmCopy& copy) {
  constexpr std::uint32_t kMostPaddedBytes = 2097151;
  const std::uint32_t length = copy.bursts->length;
  const std::uint32_t most = copy.form == CopyForm::Padded ? kMostPaddedBytes : UINT16_MAX;
  if (length > most) {
    step.report(FaultId::ParameterRange, Severity::Error, 0, "length", [&] {
      return Words{
          message("{}'s blockLen is {}, but can be at most {}", step.summary.name, length, most)};
    });
  }
  const std::uint64_t element = bytes_of(copy.type);
  if (copy.form != CopyForm::Padded || length % element == 0) return;
  step.report(FaultId::CopyLength, Severity::Error, 0, "", [&] {
    return Words{
        message("DataCopyPad's blockLen is {}, which is not whole elements of {}", length,
                name_of(copy.type)),
        message("blockLen counts bytes; for {} elements pass {}", length, length * element)};
  });
}

void check_repeats(const Step& step, const RepeatsAsGiven& given) {
  if (step.core.registers.counter_mode || given.times == 0) return;
  const char* api = step.summary.name;
  if (given.wraps && (given.times < 0 || given.times > UINT8_MAX)) {
    step.report(FaultId::ParameterRange, Severity::Error, 0, "repeats", [&] {
      return Words{message("{}'s repeat count is {}, but can be from 0 to 255", api, given.times),
                   message("the NPU keeps 8 bits of it, and runs {}", given.times & UINT8_MAX),
                   "loop over at most 255 repeats at a time, or use the form with a count"};
    });
  }
  const bool counts_lanes = given.form == detail::Mask::Form::Lanes;
  if (counts_lanes && given.low > given.lanes) {
    step.report(FaultId::ParameterRange, Severity::Error, 0, "mask", [&] {
      return Words{message("{}'s mask is {}, but a repeat has only {} lanes of this type", api,
                           static_cast<std::int64_t>(given.low), given.lanes),
                   "a repeat covers 256 bytes of the widest operand; the rest is not computed"};
    });
  } else if ((given.value & first_lanes(given.lanes)) == 0) {
    // Tail code often passes a remainder of 0, and gets away with it.
    step.report(FaultId::ParameterRange, counts_lanes ? Severity::Warning : Severity::Error, 0,
                "mask", [&] {
                  return Words{message("{}'s mask selects no lane", api),
                               "skip the call when there is nothing to compute"};
                });
  }
}

// The runtime lets operands that coincide pass, even when their repeats come back to a block.
void check_revisits(const Step& step, const detail::Lanewise& in, const Footprint& footprint) {
  if (in.repeats == nullptr || step.summary.repeats < 2) return;
  const Summary::Operand& dst = step.summary.operands[0];
  const Summary::Operand& src0 = step.summary.operands[1];
  const Summary::Operand& src1 = step.summary.operands[2];
  const auto is_dst = [&](const Summary::Operand& source) {
    return source.used && source.address == dst.address &&
           source.strides.repeat == dst.strides.repeat && source.strides.block == dst.strides.block;
  };
  if (dst.strides.block == 0 || (!is_dst(src0) && !is_dst(src1))) return;
  constexpr LaneOp kMayAccumulate[] = {LaneOp::Add, LaneOp::Sub,     LaneOp::Mul,    LaneOp::Max,
                                       LaneOp::Min, LaneOp::AddRelu, LaneOp::SubRelu};
  if (dst.strides.repeat == 0 && std::ranges::count(kMayAccumulate, in.key.op()) != 0) return;
  std::uint64_t distinct = 0;
  for (const Piece& piece : footprint.writes) distinct += piece.end - piece.begin;
  if (distinct == footprint.bytes_written) return;
  step.report(FaultId::Overlap, Severity::Error, 0, "", [&] {
    return Words{
        message("{} works in place, and a repeat reads what an earlier one wrote",
                step.summary.name),
        message("dst has block stride {} and repeat stride {}", dst.strides.block,
                dst.strides.repeat),
        "only Add, Sub, Mul, Max, Min, AddRelu and SubRelu may accumulate, with repeat stride 0"};
  });
}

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
    return Words{message("{} {} {} bytes past the end of {}", step.summary.name, verb,
                         piece.end - range.end, hostcore::describe(range)),
                 message("it covers {}, which holds {}", describe(piece, piece.begin, piece.end),
                         range.end - range.begin),
                 "that is harmless only while the buffer is padded, and not in a slice of a tensor",
                 "DataCopy moves whole 32-byte blocks; DataCopyPad moves exact lengths"};
  });
}

void check_declared_end(const Step& step, const Piece& piece, const char* verb) {
  const GmCopy* copy = gm_copy_of(step);
  const auto* scalar = step.as<detail::GlobalScalar>(detail::global_scalar_unit);
  const auto end = reinterpret_cast<std::uintptr_t>(copy != nullptr     ? copy->global.declared_end
                                                    : scalar != nullptr ? scalar->place.declared_end
                                                                        : nullptr);
  if (end == 0 || piece.end <= end || piece.end > piece.range->end) return;
  // Rounding the last block up into room that the host allocated is the usual way.
  if (copy != nullptr && copy->form != CopyForm::Padded && piece.end - end < kBlockBytes) return;
  step.report(FaultId::GmBounds, Severity::Warning, 0, "declared", [&] {
    return Words{message("{} {} {} bytes past the size given to SetGlobalBuffer", step.summary.name,
                         verb, piece.end - end),
                 message("it covers {}, still inside the allocation",
                         describe(piece, piece.begin, piece.end)),
                 "the NPU ignores that size, so either it or the access is wrong"};
  });
}

}  // namespace

void check_parameters(const Step& step, const Footprint& footprint) {
  if (const GmCopy* copy = gm_copy_of(step)) {
    return copy->form == CopyForm::Counted ? check_count(step, copy->bytes)
                                           : check_bursts(step, *copy);
  }
  if (const auto* copy = step.as<detail::LocalCopy>(detail::local_copy_unit)) {
    if (copy->bursts == nullptr) check_count(step, copy->bytes);
    return;
  }
  if (step.core.registers.as_given.seen) check_repeats(step, step.core.registers.as_given);
  if (const auto* lanes = step.as<detail::Lanewise>(detail::lanewise_unit)) {
    check_revisits(step, *lanes, footprint);
  }
}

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
