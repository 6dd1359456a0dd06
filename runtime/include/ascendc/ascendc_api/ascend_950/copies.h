#pragma once

#include <concepts>

#include "ascendc_api/cube.h"
#include "hostcore/small_floats.h"

// The paths that the 950 adds: copies along several axes, and its form of Fixpipe.
namespace AscendC {

// A small float's padding is its code, which may be a literal.
template <hostcore::DType kType>
struct DataCopyPadExtParams<hostcore::SmallFloat<kType>> : DataCopyPadExtParams<uint8_t> {
  using DataCopyPadExtParams<uint8_t>::DataCopyPadExtParams;
  template <std::same_as<hostcore::SmallFloat<kType>> T>
  constexpr DataCopyPadExtParams(bool usesValue, uint8_t left, uint8_t right, T value)
      : DataCopyPadExtParams<uint8_t>(usesValue, left, right, value.bits) {}
};

// Everything counts elements, and axis 0 is the innermost.
template <uint8_t dim>
struct NdDmaLoopInfo {
  uint64_t loopSrcStride[dim] = {};
  uint32_t loopDstStride[dim] = {};
  uint32_t loopSize[dim] = {};
  uint8_t loopLpSize[dim] = {};
  uint8_t loopRpSize[dim] = {};
};

template <class T, uint8_t dim>
struct NdDmaParams {
  NdDmaLoopInfo<dim> loopInfo;
  T constantValue{};
};

// A padding that is set here holds for every axis.
struct NdDmaConfig {
  static constexpr uint16_t unsetPad = 0xFFFF;

  bool isNearestValueMode = false;
  uint16_t loopLpSize = unsetPad;
  uint16_t loopRpSize = unsetPad;
  bool ascOptimize = false;  // for speed alone
};
inline constexpr NdDmaConfig kDefaultNdDmaConfig;

// The older names.
template <uint8_t dim>
using MultiCopyLoopInfo = NdDmaLoopInfo<dim>;
template <class T, uint8_t dim>
using MultiCopyParams = NdDmaParams<T, dim>;
using MultiCopyConfig = NdDmaConfig;
inline constexpr NdDmaConfig kDefaultMultiCopyConfig;

template <class T, uint8_t dim, const NdDmaConfig& config = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
              const NdDmaParams<T, dim>& params, HOSTCORE_SITE) {
  const auto padding = [](uint16_t of_all, uint8_t own) -> uint32_t {
    return of_all != NdDmaConfig::unsetPad ? of_all : own;
  };
  const NdDmaLoopInfo<dim>& info = params.loopInfo;
  hc::CopyAxis axes[dim];
  for (int i = 0; i < dim; ++i) {
    axes[i] = {info.loopSize[i], info.loopSrcStride[i], info.loopDstStride[i],
               padding(config.loopLpSize, info.loopLpSize[i]),
               padding(config.loopRpSize, info.loopRpSize[i])};
  }
  hc::copy_along_axes({dst.place(), src.place(), sizeof(T), hostcore::dtype_of<T>, axes, dim,
                       config.isNearestValueMode, hc::scalar_bits(params.constantValue)},
                      site);
}

// Drops what those copies have cached of GM, which here is nothing.
inline void NdDmaDci() {}

inline constexpr FixpipeConfig CFG_COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR};

struct Nz2DnParams {
  uint16_t dnNum = 1;
  uint16_t srcNzMatrixStride = 0;
  uint32_t dstDnMatrixStride = 0;
  uint16_t srcNzC0Stride = 1;
};

// The source's strides count rows of 16 elements, and the destination's count elements.
template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 {
  struct Matrices {
    uint16_t ndNum = 1;
    uint16_t srcNdStride = 0;
    uint32_t dstNdStride = 0;
  };

  constexpr FixpipeParamsArch3510() = default;
  constexpr FixpipeParamsArch3510(uint16_t columns, uint16_t rows, uint16_t sourceStep,
                                  uint32_t step)
      : nSize(columns), mSize(rows), srcStride(sourceStep), dstStride(step) {}

  uint16_t nSize = 0;
  uint16_t mSize = 0;
  uint16_t srcStride = 0;
  uint32_t dstStride = 0;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  bool reluEn = false;
  uint8_t unitFlag = 0;
  uint8_t dualDstCtl = 0;   // each vector core gets half of the rows (1) or of the columns (2)
  bool subBlockId = false;  // the one that otherwise gets them all
  std::conditional_t<format == CO2Layout::COLUMN_MAJOR, Nz2DnParams, Matrices> params;
  bool isChannelSplit = false;
};
template <CO2Layout format = CO2Layout::ROW_MAJOR>
using FixpipeParamsC310 = FixpipeParamsArch3510<format>;

}  // namespace AscendC

namespace hostcore::detail {

template <class Dst, class Src, AscendC::CO2Layout kFormat>
void fixpipe_on_950(const Place& dst, bool is_to_ub, const Local& src, const Local& scales,
                    const AscendC::FixpipeParamsArch3510<kFormat>& given, Site site) {
  using AscendC::CO2Layout;
  AscendC::FixpipeParamsV220 common(given.nSize, given.mSize, given.srcStride, 0, given.reluEn,
                                    given.quantPre, given.deqScalar, 1, 0, 0, given.unitFlag);
  common.isChannelSplit = given.isChannelSplit;
  StripCopy copy = fixpipe_of<Dst, Src>(dst, src, scales, kFormat == CO2Layout::ROW_MAJOR, common,
                                        "Fixpipe", site);
  const auto set_matrices = [&](std::uint32_t count, std::uint64_t rows, std::uint64_t elements) {
    copy.matrices = count;
    copy.src_matrix_step = rows * 16;
    copy.dst_matrix_step = elements;
  };
  const auto& more = given.params;
  if constexpr (kFormat == CO2Layout::ROW_MAJOR) {
    set_matrices(more.ndNum, more.srcNdStride, more.dstNdStride);
  } else if constexpr (kFormat == CO2Layout::COLUMN_MAJOR) {
    if (more.srcNzC0Stride != 1) lack("Fixpipe with a srcNzC0Stride other than 1", site);
    set_matrices(more.dnNum, more.srcNzMatrixStride, more.dstDnMatrixStride);
    copy.dst_strip_width = 1;
  }
  copy.dst_step = given.dstStride;
  copy.vector_core = given.subBlockId;
  issue_fixpipe_in_halves(copy, given.dualDstCtl, is_to_ub);
}

}  // namespace hostcore::detail

namespace AscendC {

template <class Dst, class Src, const FixpipeConfig& config = CFG_ROW_MAJOR,
          template <class> class Tensor, CO2Layout format>
requires(format == config.format) void Fixpipe(const Tensor<Dst>& dst, const LocalTensor<Src>& src,
                                               const FixpipeParamsArch3510<format>& params,
                                               HOSTCORE_SITE) {
  hc::fixpipe_on_950<Dst, Src>(dst.place(), config.isToUB, src.place(), {}, params, site);
}

template <class Dst, class Src, const FixpipeConfig& config = CFG_ROW_MAJOR,
          template <class> class Tensor, CO2Layout format>
requires(format == config.format) void Fixpipe(const Tensor<Dst>& dst, const LocalTensor<Src>& src,
                                               const LocalTensor<uint64_t>& cbufWorkspace,
                                               const FixpipeParamsArch3510<format>& params,
                                               HOSTCORE_SITE) {
  hc::fixpipe_on_950<Dst, Src>(dst.place(), config.isToUB, src.place(), cbufWorkspace.place(),
                               params, site);
}

}  // namespace AscendC
