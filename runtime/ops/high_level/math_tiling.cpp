#include "tiling/math_tiling.h"

#include <algorithm>

#include "base/message.h"
#include "hostcore/blocks.h"
#include "hostcore/input_error.h"

namespace hostcore {

void detail::math_scratch_range(const char* api, std::uint32_t copies, const ge::Shape& shape,
                                std::uint32_t element_bytes, std::uint32_t& most,
                                std::uint32_t& least) {
  const std::int64_t elements = shape.GetShapeSize();
  if (elements < 0)
    throw InputError(message("Get{}MaxMinTmpSize is given a shape of unknown size", api));
  if (element_bytes != 2 && element_bytes != 4)
    throw InputError(message("{} takes elements of 2 or 4 bytes, not {}", api, element_bytes));
  const std::uint64_t bytes =
      round_up(std::min<std::uint64_t>(elements, UINT32_MAX) * element_bytes, kBlockBytes);
  least = copies * kRepeatBytes;
  most = static_cast<std::uint32_t>(
      std::clamp<std::uint64_t>(copies * bytes, least, round_down(UINT32_MAX, kBlockBytes)));
}

}  // namespace hostcore
