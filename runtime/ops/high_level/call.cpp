#include "ops/high_level/call.h"

#include <algorithm>

#include "base/raise.h"
#include "hostcore/detail/buffers.h"
#include "hostcore/detail/sync.h"
#include "ops/vector/overlap.h"

namespace hostcore {

const Unit discard_scratch_unit{
    [](Core&, const Instruction&) {},
    [](const Core&, const Instruction&) { return Summary{.name = "scratch", .pipe = Pipe::V}; },
    [](Core&, const Instruction& instruction, Tracer& tracer) {
      const auto& in = static_cast<const DiscardScratch&>(instruction);
      tracer.write(Flow::Unspecified, Extent::of(in.scratch, 0, in.bytes), {});
    },
    true};

void HighLevelCall::operand(Local tensor, std::uint64_t bytes, const char* role,
                            bool may_coincide) {
  const OperandName name{api_, role, site_};
  LocalMemory::check(tensor, bytes, Memory::UB, name);
  for (int i = 0; i < operand_count_; ++i) {
    const Operand& other = operands_[i];
    const bool coincides = tensor.buffer->address + tensor.offset ==
                           other.tensor.buffer->address + other.tensor.offset;
    if (!(may_coincide && coincides))
      check_disjoint(tensor, bytes, name, other.tensor, other.bytes, other.role);
  }
  if (operand_count_ < kMostOperands) operands_[operand_count_++] = {tensor, bytes, role};
}

Local HighLevelCall::scratch(const Local* given, std::uint64_t least, std::uint64_t most) {
  scratch_ = given != nullptr ? *given : detail::pop_stack(Position::VECCALC, site_);
  if (given != nullptr)
    LocalMemory::check(scratch_, 0, Memory::UB, {api_, "sharedTmpBuffer", site_});
  if (scratch_.bytes < least) {
    raise(FaultId::Scratch, site_,
          message("{} needs at least {} bytes of scratch, but has {}", api_, least, scratch_.bytes),
          {given != nullptr
               ? "its sharedTmpBuffer is in " + describe(*scratch_.buffer)
               : message("it uses the UB that InitBuffer left, and {} of {} bytes are taken",
                         scratch_.buffer->address, core_.chip().ub_bytes),
           message("Get{}MaxMinTmpSize gives the range", api_)});
  }
  scratch_.bytes = static_cast<std::uint32_t>(std::min(
      round_down(scratch_.bytes, kBlockBytes), round_up(std::max(least, most), kBlockBytes)));
  operand(scratch_, scratch_.bytes, "scratch");
  return scratch_;
}

void HighLevelCall::barrier() {
  if (!core_.observed()) return;
  core_.issue(detail::PipeSync{
      {&detail::pipe_sync_unit, site_}, detail::PipeSync::Op::Barrier, Pipe::V, Pipe::V, 0});
}

void HighLevelCall::lanes(detail::LaneKey key, Local dst, Local src0, Local src1,
                          std::uint64_t scalar, std::uint32_t count) {
  if (has_issued_) barrier();
  has_issued_ = true;
  detail::issue_lanes(key, dst, src0, src1, scalar, count, site_);
}

void HighLevelCall::finish() {
  if (!core_.observed() || scratch_.bytes == 0) return;
  barrier();
  core_.issue(DiscardScratch{{&discard_scratch_unit, site_}, scratch_, scratch_.bytes});
}

}  // namespace hostcore
