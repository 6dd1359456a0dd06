#include "hostcore/detail/arithmetic.h"
#include "ops/high_level/rules.h"

namespace hostcore {
namespace {

const Op kSpoil({.name = "SetLocalWorkspace or isReuseSource"});

ScratchNeed need_of(ScratchUse use, std::uint64_t tensor_bytes) {
  if (use == ScratchUse::Certain) return {kRepeatBytes, true, tensor_bytes};
  return {use == ScratchUse::Likely ? kBlockBytes : 0, false, tensor_bytes};
}

// A call that keeps partial results may write any of the three before it has read all of src.
void check_apart(Call& call, Local dst, Local src, const Local* scratch, std::uint64_t bytes) {
  const auto holds_scratch = [&](Local operand) {
    return scratch != nullptr && share_bytes(*scratch, kBlockBytes, operand, bytes);
  };
  const char* shared = address_of(dst) == address_of(src) ? "dst is its src"
                       : holds_scratch(src)               ? "sharedTmpBuffer lies in its src"
                       : holds_scratch(dst)               ? "sharedTmpBuffer lies in its dst"
                                                          : nullptr;
  if (shared == nullptr) return;
  call.complain(
      FaultId::Overlap, kUnconfirmed, "apart",
      {message("{}'s {}", call.api(), shared),
       "the manual allows no overlap unless it says so, though the NPU may get away with it"});
}

}  // namespace

// An overlap rule is published only for Swish and Silu. The others run in place, as the basic
// instructions do.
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
  if (call.is_checked() && info.scratch == ScratchUse::Certain && count != 0)
    check_apart(call, dst, src0, scratch, bytes);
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
