#pragma once

#include <cstdint>
#include <string>

#include "hccl/hccl_types.h"
#include "kernel_tiling/mc2_tiling.h"

namespace AscendC {

// Describes an exchange between devices. It fills in empty tilings, which nothing can read: a
// kernel stops at its first HCCL call, and one that makes none runs as usual. Every call returns 0.
class Mc2CcTilingConfig {
 public:
  Mc2CcTilingConfig(const std::string& /*groupName*/, uint32_t /*opType*/,
                    const std::string& /*algConfig*/, uint32_t /*reduceType*/ = 0,
                    uint8_t /*dstDataType*/ = 0, uint8_t /*srcDataType*/ = 0,
                    uint8_t /*commEngine*/ = 0) {}

  uint32_t GetTiling(::Mc2InitTiling& tiling) const { return clear(tiling); }
  uint32_t GetTiling(::Mc2CcTiling& tiling) const { return clear(tiling); }

  uint32_t SetGroupName(const std::string& /*groupName*/) { return 0; }
  uint32_t SetAlgConfig(const std::string& /*algConfig*/) { return 0; }
  uint32_t SetOpType(uint32_t /*opType*/) { return 0; }
  uint32_t SetReduceType(uint32_t /*reduceType*/, uint8_t /*dstDataType*/ = 0,
                         uint8_t /*srcDataType*/ = 0) {
    return 0;
  }
  uint32_t SetStepSize(uint8_t /*stepSize*/) { return 0; }
  uint32_t SetSkipLocalRankCopy(uint8_t /*skips*/) { return 0; }
  uint32_t SetSkipBufferWindowCopy(uint8_t /*skips*/) { return 0; }
  uint32_t SetDebugMode(uint8_t /*debugMode*/) { return 0; }
  uint32_t SetQueueNum(uint16_t /*queues*/) { return 0; }
  uint32_t SetCommBlockNum(uint16_t /*blocks*/) { return 0; }
  uint32_t SetCommEngine(uint8_t /*commEngine*/) { return 0; }

 private:
  template <class Tiling>
  static uint32_t clear(Tiling& tiling) {
    tiling = Tiling();
    return 0;
  }
};

}  // namespace AscendC
