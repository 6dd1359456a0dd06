#pragma once

#include "ascendc_api/constants.h"
#include "hostcore/detail/instruction.h"

// Names that the manual does not give and that not every toolkit has, so a kernel may have its own.
// They are reached through AscendC but live outside it, where a definition in any namespace of the
// kernel's hides them. `hostcore cc` makes them give way to a global one too.
namespace ascendc_undocumented {

#ifndef PI
inline constexpr float PI = 3.14159265358979323846F;
#endif
inline constexpr int32_t TWO = 2;
inline constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;
inline constexpr uint32_t CACHE_LINE_SIZE = 64;
inline constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
inline constexpr int32_t CUBE_MAX_SIZE = 256;
inline constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
inline constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
inline constexpr int32_t DEFAULT_DATA_COPY_NBURST = 1;
inline constexpr int32_t DEFAULT_DATA_COPY_STRIDE = 0;
inline constexpr int32_t MAX_REPEAT_FLOAT_SIZE = 255 * 64;
inline constexpr int32_t MAX_REPEAT_HALF_SIZE = 255 * 128;
inline constexpr uint32_t TOTAL_L0A_SIZE = 64 * 1024;
inline constexpr uint32_t TOTAL_L0B_SIZE = 64 * 1024;
inline constexpr uint32_t TMP_UB_OFFSET = AscendC::TOTAL_VEC_LOCAL_SIZE;
inline constexpr uint32_t TMP_UB_SIZE = AscendC::TOTAL_UB_SIZE - AscendC::TOTAL_VEC_LOCAL_SIZE;

// The word that ffts_cross_core_sync takes.
constexpr uint16_t GetffstMsg(uint16_t mode, uint16_t flagId) {
  return static_cast<uint16_t>(1 | (mode & 3) << 4 | (flagId & 0xF) << 8);
}

template <class T, class Bits = uint64_t>
Bits GetScalarBitcodeValue(T value) {
  return static_cast<Bits>(hostcore::detail::scalar_bits(value));
}

}  // namespace ascendc_undocumented

namespace AscendC {
using namespace ::ascendc_undocumented;
}  // namespace AscendC
