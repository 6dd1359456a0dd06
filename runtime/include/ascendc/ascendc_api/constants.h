#pragma once

#include "ascendc_api/dialect.h"

// Only names that Ascend C itself has: kernels open this namespace beside constants of their own.
namespace AscendC {

inline constexpr uint16_t ONE_BLK_SIZE = 32;
inline constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
inline constexpr uint8_t MAX_REPEAT_TIMES = 255;
inline constexpr int32_t DEFAULT_C0_SIZE = 32;
inline constexpr int32_t BLOCK_CUBE = 16;

inline constexpr uint8_t B8_BYTE_SIZE = 1;
inline constexpr uint8_t B16_BYTE_SIZE = 2;
inline constexpr uint8_t B32_BYTE_SIZE = 4;
inline constexpr uint8_t B64_BYTE_SIZE = 8;
inline constexpr uint8_t B8_DATA_NUM_PER_BLOCK = 32;
inline constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16;
inline constexpr uint8_t B32_DATA_NUM_PER_BLOCK = 8;
inline constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
inline constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
inline constexpr uint8_t ONE_BLK_HALF_NUM = 16;
inline constexpr uint8_t ONE_BLK_FLOAT_NUM = 8;
inline constexpr uint8_t ONE_REPEAT_HALF_SIZE = 128;
inline constexpr uint8_t ONE_REPEAT_FLOAT_SIZE = 64;

// Those of the architecture that the source is built for.
inline constexpr uint32_t TOTAL_UB_SIZE = (__CCE_AICORE__ == 220 ? 192 : 256) * 1024;
inline constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TOTAL_UB_SIZE - 8 * 1024;
inline constexpr uint32_t TOTAL_L1_SIZE =
    (__CCE_AICORE__ == 220 || __CCE_AICORE__ == 310 ? 512 : 1024) * 1024;
inline constexpr uint32_t TOTAL_L0C_SIZE =
    (__CCE_AICORE__ == 220 || __CCE_AICORE__ == 300 ? 128 : 256) * 1024;

constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }

}  // namespace AscendC

// Names that the manual does not give, so a kernel may have its own. They are reached through
// AscendC but live outside it, where a definition in any namespace of the kernel's hides them.
namespace ascendc_undocumented {

inline constexpr float PI = 3.14159265358979323846F;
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

}  // namespace ascendc_undocumented

namespace AscendC {
using namespace ::ascendc_undocumented;
}  // namespace AscendC
