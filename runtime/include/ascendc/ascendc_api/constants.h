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
