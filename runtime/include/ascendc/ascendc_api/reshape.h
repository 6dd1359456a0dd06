#pragma once

#include "ascendc_api/tensor.h"
#include "hostcore/detail/rearrange.h"
#include "kernel_tiling/vector_tiling.h"

// The high-level calls that change a matrix's shape.
namespace AscendC {

// Paddings count elements. padValue is converted to the element type.
struct PadParams {
  constexpr PadParams() = default;
  constexpr PadParams(int64_t left, int64_t right, int32_t value)
      : leftPad(static_cast<uint16_t>(left)),
        rightPad(static_cast<uint16_t>(right)),
        padValue(value) {}

  uint16_t leftPad = 0;
  uint16_t rightPad = 0;
  int32_t padValue = 0;
};

// leftPad is reserved: the device takes nothing from the left.
struct UnPadParams {
  constexpr UnPadParams() = default;
  constexpr UnPadParams(int64_t left, int64_t right)
      : leftPad(static_cast<uint16_t>(left)), rightPad(static_cast<uint16_t>(right)) {}

  uint16_t leftPad = 0;
  uint16_t rightPad = 0;
};

}  // namespace AscendC

namespace hostcore::detail {

template <std::int32_t kDims, std::int32_t kAxis, class T>
void broadcast(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
               const Local* scratch, const std::uint32_t* to, const std::uint32_t* from,
               Site site) {
  static_assert((kDims == 1 || kDims == 2) && kAxis >= 0 && kAxis < 2,
                "Broadcast takes one or two dimensions, and an axis of 0 or 1");
  const auto matrix = [](const std::uint32_t* shape) {
    return Matrix{kDims == 1 ? 1 : shape[0], shape[kDims - 1], shape[kDims - 1]};
  };
  broadcast(dtype_of<T>, dst.place(), src.place(), scratch, matrix(to), matrix(from), site);
}

// Rows that already take whole blocks keep their place, and only their spare end is filled.
template <class T>
void pad(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
         const Local* scratch, const AscendC::PadParams& params, const PadTiling& tiling,
         Site site) {
  const bool is_aligned = tiling.srcWidth * sizeof(T) % 32 == 0;
  const std::uint32_t left = is_aligned ? 0 : params.leftPad;
  const std::uint32_t columns = is_aligned ? tiling.srcOriWidth : tiling.srcWidth;
  const std::uint32_t width = left + columns + params.rightPad;
  repad("Pad", dtype_of<T>, dst.place(), src.place(), scratch,
        {Matrix{tiling.srcHeight, columns, tiling.srcWidth}, left, params.rightPad,
         is_aligned ? tiling.srcWidth : width, scalar_bits(static_cast<T>(params.padValue))},
        site);
}

template <class T>
void unpad(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
           const Local* scratch, const AscendC::UnPadParams& params, const UnPadTiling& tiling,
           Site site) {
  const std::uint32_t columns = tiling.srcWidth - params.rightPad;
  repad("UnPad", dtype_of<T>, dst.place(), src.place(), scratch,
        {Matrix{tiling.srcHeight, columns, tiling.srcWidth}, 0, 0, columns, 0}, site);
}

}  // namespace hostcore::detail

namespace AscendC {

// src has length 1 along `axis`. Rows are packed, whatever their length.
#define HOSTCORE_BROADCAST(Name)                                                             \
  template <class T, int32_t dim, int32_t axis, bool isReuseSource = false>                  \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t dstShape[], \
            const uint32_t srcShape[], const LocalTensor<uint8_t>& sharedTmpBuffer,          \
            HOSTCORE_SITE) {                                                                 \
    hc::broadcast<dim, axis>(dst, src, &sharedTmpBuffer.place(), dstShape, srcShape, site);  \
  }                                                                                          \
  template <class T, int32_t dim, int32_t axis, bool isReuseSource = false>                  \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t dstShape[], \
            const uint32_t srcShape[], HOSTCORE_SITE) {                                      \
    hc::broadcast<dim, axis>(dst, src, nullptr, dstShape, srcShape, site);                   \
  }
HOSTCORE_BROADCAST(Broadcast)
HOSTCORE_BROADCAST(BroadCast)
#undef HOSTCORE_BROADCAST

template <class T>
void Pad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& params,
         const LocalTensor<uint8_t>& sharedTmpBuffer, const PadTiling& tiling, HOSTCORE_SITE) {
  hc::pad(dst, src, &sharedTmpBuffer.place(), params, tiling, site);
}

template <class T>
void Pad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& params,
         const PadTiling& tiling, HOSTCORE_SITE) {
  hc::pad(dst, src, nullptr, params, tiling, site);
}

template <class T>
void UnPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& params,
           const LocalTensor<uint8_t>& sharedTmpBuffer, const UnPadTiling& tiling, HOSTCORE_SITE) {
  hc::unpad(dst, src, &sharedTmpBuffer.place(), params, tiling, site);
}

template <class T>
void UnPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& params,
           const UnPadTiling& tiling, HOSTCORE_SITE) {
  hc::unpad(dst, src, nullptr, params, tiling, site);
}

}  // namespace AscendC
