#include "hostcore/detail/arithmetic.h"
#include "ops/high_level/call.h"
#include "ops/vector/lane_names.h"
#include "ops/vector/overlap.h"

namespace hostcore {

// No scratch size is published for these calls, and an overlap rule only for Swish and Silu. So any
// scratch passes, and the others follow the basic instructions' rule, which allows work in place.
void detail::issue_math(LaneKey key, Local dst, Local src0, Local src1, std::uint64_t scalar,
                        const Local* scratch, std::uint32_t count, Site site) {
  const char* api = name_of(key.op());
  HighLevelCall call(api, site);
  if (call.is_ignored()) return;
  const std::uint64_t bytes = static_cast<std::int32_t>(count) < 0 ? 0 : bytes_of(key.dst(), count);
  if (key.op() == LaneOp::Swish || key.op() == LaneOp::Silu) {
    call.operand(dst, bytes, "dst");
    call.operand(src0, bytes, "src");
  }
  if (scratch != nullptr)
    LocalMemory::check(*scratch, 0, Memory::UB, {api, "sharedTmpBuffer", site});
  call.lanes(key, dst, src0, src1, scalar, count);
  if (scratch == nullptr || !call.core().observed()) return;

  // Observers hear that the scratch is spoilt, as far as a tensor's worth of it surely is.
  const std::uint32_t room =
      scratch->buffer->bytes - std::min(scratch->buffer->bytes, scratch->offset);
  const Placed spoilt{*scratch, {}, std::min<std::uint64_t>({bytes, scratch->bytes, room})};
  for (const Local& operand : {dst, src0, src1}) {
    if (reaches_overlap(spoilt, {operand, {}, bytes})) return;
  }
  if (spoilt.reach != 0)
    call.core().issue(DiscardScratch{{&discard_scratch_unit, site}, *scratch, spoilt.reach});
}

}  // namespace hostcore
