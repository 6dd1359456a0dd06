#pragma once

#include "ascendc_api/scratch_forms.h"
#include "hostcore/detail/rearrange.h"
#include "kernel_tiling/vector_tiling.h"

// The high-level calls that change a matrix's shape.
namespace AscendC {

enum class TransposeType : uint8_t {
  TRANSPOSE_TYPE_NONE,
  // For ConfusionTranspose, whose host functions take these seven as numbers. NZ cuts the last two
  // axes into fractals of 16 x 16, and hostcore fills their padding with zeros.
  TRANSPOSE_NZ2ND_0213,  // [B, N, S, D] to [B, S, N, D]
  TRANSPOSE_NZ2NZ_0213,
  TRANSPOSE_NZ2NZ_012_WITH_N,  // [B, S, N x D] to [B, N, S, D]
  TRANSPOSE_NZ2ND_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITHOUT_N,  // [B, N, S, D] to [B, S, N x D]
  TRANSPOSE_NZ2NZ_012_WITHOUT_N,
  TRANSPOSE_ND2ND_ONLY,  // [H, W] to [W, H], in multiples of 16
  // For DataCopyTranspose, which hostcore lacks.
  TRANSPOSE_ND_UB_GM,
  TRANSPOSE_GRAD_ND_UB_GM,
  // For Transpose.
  TRANSPOSE_ND2ND_B16,
  TRANSPOSE_NCHW2NHWC,
  TRANSPOSE_NHWC2NCHW
};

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
  repad(dtype_of<T>, dst.place(), src.place(), scratch,
        {Matrix{tiling.srcHeight, columns, tiling.srcWidth}, left, params.rightPad,
         is_aligned ? tiling.srcWidth : width, scalar_bits(static_cast<T>(params.padValue)), false,
         left != params.leftPad},
        site);
}

template <class T>
void unpad(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
           const Local* scratch, const AscendC::UnPadParams& params, const UnPadTiling& tiling,
           Site site) {
  const std::uint32_t columns = tiling.srcWidth - params.rightPad;
  repad(dtype_of<T>, dst.place(), src.place(), scratch,
        {Matrix{tiling.srcHeight, columns, tiling.srcWidth}, 0, 0, columns, 0, true,
         params.leftPad != 0},
        site);
}

template <class T>
void confusion_transpose(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                         const Local* scratch, AscendC::TransposeType type,
                         const ConfusionTransposeTiling& tiling, Site site) {
  using Order = HeadLayout::Order;
  // For each of the seven, the layout of dst and then of src.
  constexpr HeadLayout kLayouts[][2] = {
      {{Order::BSND, false}, {Order::BNSD, true}}, {{Order::BSND, true}, {Order::BNSD, true}},
      {{Order::BNSD, true}, {Order::BSH, true}},   {{Order::BNSD, false}, {Order::BSH, true}},
      {{Order::BSH, false}, {Order::BNSD, true}},  {{Order::BSH, true}, {Order::BNSD, true}},
      {{Order::BSND, false}, {Order::BNSD, false}}};
  const std::uint32_t index = static_cast<std::uint32_t>(type) - 1;
  if (index >= 7)
    fail(FaultId::ParameterRange, site,
         "ConfusionTranspose's transposeType is not one of its seven");
  transpose_heads(dtype_of<T>, dst.place(), kLayouts[index][0], src.place(), kLayouts[index][1],
                  scratch, {tiling.batches, tiling.heads, tiling.length, tiling.depth}, site);
}

}  // namespace hostcore::detail

namespace AscendC {

// src has length 1 along `axis`. Rows are packed, whatever their length. isReuseSource is reserved.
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

// Transpose with a TransposeType is the newer name of ConfusionTranspose.
#define HOSTCORE_RESHAPES(scratch, ...)                                                           \
  template <class T>                                                                              \
  void Pad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& params,         \
           __VA_ARGS__ const PadTiling& tiling, HOSTCORE_SITE) {                                  \
    hc::pad(dst, src, scratch, params, tiling, site);                                             \
  }                                                                                               \
  template <class T>                                                                              \
  void UnPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& params,     \
             __VA_ARGS__ const UnPadTiling& tiling, HOSTCORE_SITE) {                              \
    hc::unpad(dst, src, scratch, params, tiling, site);                                           \
  }                                                                                               \
  template <class T>                                                                              \
  void ConfusionTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,                   \
                          __VA_ARGS__ TransposeType type, const ConfusionTransposeTiling& tiling, \
                          HOSTCORE_SITE) {                                                        \
    hc::confusion_transpose(dst, src, scratch, type, tiling, site);                               \
  }                                                                                               \
  template <class T>                                                                              \
  void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src,                            \
                 __VA_ARGS__ TransposeType type, const ConfusionTransposeTiling& tiling,          \
                 HOSTCORE_SITE) {                                                                 \
    hc::confusion_transpose(dst, src, scratch, type, tiling, site);                               \
  }
HOSTCORE_SCRATCH_FORMS(HOSTCORE_RESHAPES)
#undef HOSTCORE_RESHAPES

}  // namespace AscendC
