#include "hostcore/detail/arithmetic.h"
#include "ops/high_level/rules.h"

namespace hostcore {
namespace {

const Op kSpoil({.name = "SetLocalWorkspace or isReuseSource"});

ScratchNeed need_of(ScratchUse use, std::uint64_t tensor_bytes) {
  if (use == ScratchUse::Certain) return {kRepeatBytes, true, tensor_bytes};
  return {use == ScratchUse::Likely ? kBlockBytes : 0, false, tensor_bytes};
}

}  // namespace

// An overlap rule is published only for Swish and Silu. The others follow the basic instructions'
// rule, which allows work in place.
void detail::issue_math(LaneKey key, Local dst, Local src0, Local src1, std::uint64_t scalar,
                        const Local* scratch, std::uint32_t count, Site site) {
  const OpInfo& info = info_of(key.op());
  Call call(info, key.dst(), site);
  if (call.is_ignored()) return;
  call.count(static_cast<std::int32_t>(count), "count");
  const std::uint64_t bytes = bytes_of(key.dst(), count);
  if (info.overlap == Overlap::Forbidden) {
    call.writes(dst, bytes, "dst");
    call.reads(src0, bytes, "src");
  } else if (call.is_checked()) {
    // The instruction checks them. They are here for a scratch that is an operand too.
    call.unchecked(Use::Write, dst, bytes, "dst");
    for (const Local& source : {src0, src1})
      call.unchecked(Use::Read, source, bytes_of(key.src(), count), "src");
  }
  if (scratch != nullptr)
    LocalMemory::check(*scratch, 0, Memory::UB, {info.name, "sharedTmpBuffer", site});
  if (count != 0) take_scratch(call, scratch, need_of(info.scratch, bytes));
  call.expand([&] { call.apply(key, dst, src0, src1, scalar, count); });
}

void detail::spoil_unless_shared(Local tensor, std::uint64_t bytes, Local kept, Site site) {
  Call call(kSpoil, DType::UInt8, site);
  if (call.is_ignored() || !call.is_checked() ||
      (kept.bytes != 0 && share_bytes(tensor, bytes, kept, kept.bytes)))
    return;
  call.barrier();
  call.spoils(&tensor, bytes);
  call.expand([] {});
}

}  // namespace hostcore
