#pragma once

#include "ascendc_api/dialect.h"
#include "hostcore/detail/instruction.h"

namespace AscendC {

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC };

inline constexpr uint8_t K_MAX_DIM = 8;

// A note that a kernel attaches to a tensor. It changes no access.
struct ShapeInfo {
  ShapeInfo() = default;
  ShapeInfo(uint8_t rank, const uint32_t* dims, DataFormat format = DataFormat::ND, HOSTCORE_SITE)
      : ShapeInfo(rank, dims, rank, dims, format, site) {}
  ShapeInfo(uint8_t rank, const uint32_t* dims, uint8_t originalRank, const uint32_t* originalDims,
            DataFormat format, HOSTCORE_SITE)
      : shapeDim(rank), originalShapeDim(originalRank), dataFormat(format) {
    if (rank > K_MAX_DIM || originalRank > K_MAX_DIM) {
      hc::fail(hostcore::FaultId::ParameterRange, site, "a ShapeInfo has at most 8 dimensions");
    }
    for (uint8_t i = 0; i < rank; ++i) shape[i] = dims[i];
    for (uint8_t i = 0; i < originalRank; ++i) originalShape[i] = originalDims[i];
  }

  uint8_t shapeDim = 0;
  uint8_t originalShapeDim = 0;
  uint32_t shape[K_MAX_DIM] = {};
  uint32_t originalShape[K_MAX_DIM] = {};
  DataFormat dataFormat = DataFormat::ND;
};

inline int GetShapeSize(const ShapeInfo& info) {
  uint32_t elements = 1;
  for (uint8_t i = 0; i < info.shapeDim; ++i) elements *= info.shape[i];
  return static_cast<int>(elements);
}

}  // namespace AscendC

namespace hostcore::detail {

// The core keeps shapes, by where the tensor starts, so that tensors stay small enough to pass in
// registers. `owner` is a Buffer or a GM address.
HOSTCORE_API AscendC::ShapeInfo& shape_at(const void* owner, uint32_t offset, Site site);

}  // namespace hostcore::detail
