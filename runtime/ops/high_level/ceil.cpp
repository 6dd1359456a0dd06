#include "hostcore/detail/ceil.h"

#include <algorithm>

#include "base/raise.h"
#include "hostcore/blocks.h"
#include "hostcore/ceil_tiling.h"
#include "ops/call.h"

namespace hostcore {
namespace {

using detail::LaneOp;

const Op kCeil({.name = "Ceil",
                .types = Types().without(arch_set(Arch::Ascend310B, Arch::Ascend910A)),
                .overlap = Overlap::Forbidden});

// The 310P rounds by way of int32, so its result for anything larger is not defined.
void check_310p_range(Core& core, Local src, std::uint32_t count, Site site) {
  const auto* values = reinterpret_cast<const float*>(core.memory.read(src, count * sizeof(float)));
  for (std::uint32_t i = 0; i < count; ++i) {
    if (values[i] >= 0x1p31F || values[i] <= -0x1p31F) {
      raise(FaultId::ParameterRange, site,
            message("Ceil's element {} is {}, but {} takes only values within 2147483647 of zero",
                    i, values[i], core.chip().name));
    }
  }
}

// As the NPU does it: a scratch's worth at a time, by way of float.
void ceil_halves_in_passes(Call& call, Local dst, Local src, Local scratch, std::uint32_t count) {
  constexpr std::uint32_t kHalvesPerBlock = kBlockBytes / sizeof(Half);
  const auto chunk =
      static_cast<std::uint32_t>(round_down(scratch.bytes / sizeof(float), kHalvesPerBlock));
  for (std::uint32_t done = 0; done < count; done += chunk) {
    const std::uint32_t lanes = std::min(chunk, count - done);
    const Local from = src + done * sizeof(Half);
    call.apply({LaneOp::CastNone, DType::Float32, DType::Float16}, scratch, from, from, 0, lanes);
    call.apply({LaneOp::Ceil, DType::Float32, DType::Float32}, scratch, scratch, scratch, 0, lanes);
    call.apply({LaneOp::CastNone, DType::Float16, DType::Float32}, dst + done * sizeof(Half),
               scratch, scratch, 0, lanes);
  }
}

}  // namespace

void detail::ceil(DType type, Local dst, Local src, const Local* given, std::uint32_t count,
                  Site site) {
  Call call(kCeil, type, site);
  if (call.is_ignored()) return;
  Core& core = call.core();
  const Chip& chip = core.chip();
  const std::uint64_t bytes = bytes_of(type, count);
  call.writes(dst, bytes, "dst");
  call.reads(src, bytes, "src");
  if (bytes > dst.bytes || bytes > src.bytes) {
    raise(FaultId::LocalBounds, site,
          message("Ceil's calCount is {}, but dst holds {} elements and src {}", count,
                  dst.bytes / bytes_of(type), src.bytes / bytes_of(type)));
  }
  const ScratchRange range =
      ceil_scratch_range(count, static_cast<std::uint32_t>(bytes_of(type)), chip);
  const Local scratch = call.scratch(given, range.min, range.max);
  if (chip.arch == Arch::Ascend310P && type == DType::Float32)
    check_310p_range(core, src, count, site);

  // The passes give the same bits as one loop, so they are made only where they can be seen: by an
  // observer, or by saturating on the way back to half.
  call.expand([&] {
    if (type == DType::Float16 && range.min != 0 && (core.observed() || core.saturates())) {
      ceil_halves_in_passes(call, dst, src, scratch, count);
    } else {
      call.apply({LaneOp::Ceil, type, type}, dst, src, src, 0, count);
    }
  });
}

}  // namespace hostcore
