#pragma once

#include "ascendc_api/data_copy.h"
#include "hostcore/detail/cube.h"
#include "hostcore/detail/lacking.h"

// The way out of the cube unit: Fixpipe, and the older chips' copies through UB.

// A leading V takes one scale for each column.
enum QuantMode_t : uint8_t {
  NoQuant,
  F322F16,
  F322BF16,
  DEQF16,
  VDEQF16,
  QF322B8_PRE,
  VQF322B8_PRE,
  REQ8,
  VREQ8,
  // The rest are the 950's.
  QF322F16_PRE,
  VQF322F16_PRE,
  QF322BF16_PRE,
  VQF322BF16_PRE,
  QF322F32_PRE,
  VQF322F32_PRE,
  QS322BF16_PRE,
  VQS322BF16_PRE,
  QF322FP8_PRE,
  VQF322FP8_PRE,
  QF322HIF8_PRE,
  VQF322HIF8_PRE
};

// How a copy into L1 pads each few channels of an image. hostcore has only PAD_NONE.
enum pad_t : uint8_t { PAD_NONE, PAD_MODE1, PAD_MODE2, PAD_MODE3, PAD_MODE4, PAD_MODE5 };

namespace AscendC {

using ::pad_t;
using ::QuantMode_t;

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
  CO2Layout format;
  bool isToUB = false;  // which the tensor says as well
};
inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR};

struct FixpipeParamsV220 {
  constexpr FixpipeParamsV220() = default;
  constexpr FixpipeParamsV220(uint16_t columns, uint16_t rows, uint16_t sourceStep, uint32_t step,
                              bool relu)
      : nSize(columns), mSize(rows), srcStride(sourceStep), dstStride(step), reluEn(relu) {}
  constexpr FixpipeParamsV220(uint16_t columns, uint16_t rows, uint16_t sourceStep, uint32_t step,
                              bool relu, QuantMode_t mode, uint64_t scale, uint16_t matrices,
                              uint16_t sourceMatrixStep, uint16_t matrixStep, uint8_t flag)
      : nSize(columns),
        mSize(rows),
        srcStride(sourceStep),
        dstStride(step),
        quantPre(mode),
        deqScalar(scale),
        ndNum(matrices),
        srcNdStride(sourceMatrixStep),
        dstNdStride(matrixStep),
        reluEn(relu),
        unitFlag(flag) {}

  uint16_t nSize = 0;
  uint16_t mSize = 0;
  uint16_t srcStride = 0;  // rows from strip to strip
  uint32_t dstStride = 0;  // ND: elements from row to row. NZ: 32-byte blocks from strip to strip
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  uint16_t ndNum = 1;
  uint16_t srcNdStride = 0;  // fractals
  uint16_t dstNdStride = 0;  // elements
  bool reluEn = false;
  uint8_t unitFlag = 0;
  bool isChannelSplit = false;
};

struct QuantParams {
  constexpr QuantParams() = default;
  constexpr QuantParams(QuantMode_t mode, uint64_t scale = 0) : quantPre(mode), deqScalar(scale) {}

  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
};

struct Nz2NdParams {
  constexpr Nz2NdParams(bool rowMajor = false, uint16_t matrices = 1, uint16_t sourceMatrixStep = 0,
                        uint16_t matrixStep = 0, uint16_t columns = 0)
      : nz2ndEn(rowMajor),
        ndNum(matrices),
        srcNdStride(sourceMatrixStep),
        dstNdStride(matrixStep),
        originalNSize(columns) {}

  bool nz2ndEn;
  uint16_t ndNum;
  uint16_t srcNdStride;  // fractals
  uint16_t dstNdStride;  // elements
  uint16_t originalNSize;
};

// The older form, which counts bursts: one for each strip of 16 columns.
template <class Src = int32_t>
struct FixpipeParams {
  constexpr FixpipeParams() = default;
  constexpr FixpipeParams(uint16_t strips, uint16_t length, uint16_t sourceGap, uint32_t gap)
      : cburstNum(strips), burstLen(length), srcStride(sourceGap), dstStride(gap) {}

  uint16_t cburstNum = 0;
  uint16_t burstLen = 0;   // 32-byte blocks of the source
  uint16_t srcStride = 0;  // fractals between strips
  uint32_t dstStride = 0;  // ND: elements from row to row. NZ: 32-byte blocks between strips
  QuantParams quantParams;
  bool reluEn = false;
  Nz2NdParams nz2ndParams;
  uint8_t unitFlag = 0;
};

// Fixpipe under the name of DataCopy.
struct DataCopyCO12DstParams {
  constexpr DataCopyCO12DstParams() = default;
  constexpr DataCopyCO12DstParams(uint16_t columns, uint16_t rows, uint32_t step,
                                  uint16_t sourceStep, QuantMode_t mode, uint8_t relu, bool split,
                                  bool rowMajor)
      : nSize(columns),
        mSize(rows),
        dstStride(step),
        srcStride(sourceStep),
        quantPre(mode),
        reluPre(relu),
        channelSplit(split),
        nz2ndEn(rowMajor) {}

  uint8_t sid = 0;
  uint16_t nSize = 0;
  uint16_t mSize = 0;
  uint32_t dstStride = 0;
  uint16_t srcStride = 0;
  uint8_t unitFlag = 0;
  QuantMode_t quantPre = NoQuant;
  uint8_t reluPre = 0;
  bool channelSplit = false;
  bool nz2ndEn = false;
  uint8_t clipReluPre = 0;
  uint8_t eltWiseOp = 0;
};

struct Nz2NdParamsFull {
  constexpr Nz2NdParamsFull() = default;
  constexpr Nz2NdParamsFull(uint16_t matrices, uint16_t rows, uint16_t columns,
                            uint16_t sourceMatrixStep, uint16_t stripStep, uint16_t rowStep,
                            uint16_t matrixStep)
      : ndNum(matrices),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(sourceMatrixStep),
        srcNStride(stripStep),
        dstDStride(rowStep),
        dstNdMatrixStride(matrixStep) {}

  uint16_t ndNum = 1;
  uint16_t nValue = 0;
  uint16_t dValue = 0;
  uint16_t srcNdMatrixStride = 1;  // 256 elements
  uint16_t srcNStride = 0;         // rows from strip to strip
  uint16_t dstDStride = 0;         // elements
  uint16_t dstNdMatrixStride = 1;  // elements
};

enum class BlockMode : uint8_t {
  BLOCK_MODE_NORMAL,
  BLOCK_MODE_MATRIX,  // blockLen counts fractals of 16 x 16
  BLOCK_MODE_VECTOR,  // blockLen counts their first rows
  BLOCK_MODE_SMALL_CHANNEL,
  BLOCK_MODE_DEPTHWISE
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

struct DataCopyEnhancedParams {
  constexpr DataCopyEnhancedParams(BlockMode mode = BlockMode::BLOCK_MODE_NORMAL,
                                   DeqScale scaling = DeqScale::DEQ_NONE, uint64_t scale = 0,
                                   uint8_t storeMode = 0, bool relu = false,
                                   uint8_t padding = PAD_NONE, uint64_t scales = 0)
      : blockMode(mode),
        deqScale(scaling),
        deqValue(scale),
        sidStoreMode(storeMode),
        isRelu(relu),
        padMode(padding),
        deqTensorAddr(scales) {}

  BlockMode blockMode;
  DeqScale deqScale;
  uint64_t deqValue;
  uint8_t sidStoreMode;
  bool isRelu;
  uint8_t padMode;
  uint64_t deqTensorAddr;
};

}  // namespace AscendC

namespace hostcore::detail {

// The mode with one scale for all columns, for the mode that has one for each.
constexpr QuantMode_t with_one_scale(QuantMode_t mode) {
  return mode >= VDEQF16 && mode % 2 == 0 ? static_cast<QuantMode_t>(mode - 1) : mode;
}

constexpr bool converts(QuantMode_t given, DType from, DType to) {
  const QuantMode_t mode = with_one_scale(given);
  if (mode == NoQuant) return from == to;
  const bool takes_integers = mode == DEQF16 || mode == REQ8 || mode == QS322BF16_PRE;
  if (takes_integers != (from == DType::Int32) || (mode > VREQ8 && __CCE_AICORE__ != 310))
    return false;
  switch (to) {
    case DType::Float16:
      return mode == F322F16 || mode == DEQF16 || mode == QF322F16_PRE;
    case DType::BFloat16:
      return mode == F322BF16 || mode == QF322BF16_PRE || mode == QS322BF16_PRE;
    case DType::Int8:
    case DType::UInt8:
      return mode == REQ8 || mode == QF322B8_PRE;
    default:
      return mode == (to == DType::Float32    ? QF322F32_PRE
                      : to == DType::HiFloat8 ? QF322HIF8_PRE
                                              : QF322FP8_PRE);
  }
}

template <class Dst, class Src>
StripCopy fixpipe_of(const Place& dst, const Local& src, const Local& scales, bool row_major,
                     const AscendC::FixpipeParamsV220& params, const char* api, Site site) {
  static_assert(dtype_of<Src> == DType::Float32 || dtype_of<Src> == DType::Int32,
                "L0C holds float or int32_t");
  const QuantMode_t mode = params.quantPre;
  if (!converts(mode, dtype_of<Src>, dtype_of<Dst>)) {
    fail(FaultId::ParameterRange, site,
         "quantPre does not turn the source's type into the destination's (float to half needs "
         "F322F16, to bfloat16_t F322BF16; int32_t to half needs DEQF16)");
  }
  using Scale = Conversion::Scale;
  const Scale scale = mode != with_one_scale(mode) ? Scale::PerColumn
                      : mode >= DEQF16             ? Scale::Scalar
                                                   : Scale::None;
  const bool splits = params.isChannelSplit && dtype_of<Dst> == DType::Float32;
  return {{&strip_copy_unit, site},
          api,
          Pipe::Fix,
          dst,
          src,
          {dtype_of<Src>, dtype_of<Dst>, params.reluEn, scale, params.deqScalar, scales},
          params.mSize,
          params.nSize,
          params.srcStride * std::uint64_t{16},
          params.dstStride * std::uint64_t{row_major ? 1 : c0_of(dtype_of<Dst>)},
          row_major ? 0
          : splits  ? 8
                    : strip_width_of(dtype_of<Dst>),
          row_major ? params.ndNum : 1U,
          params.srcNdStride * std::uint64_t{256},
          params.dstNdStride,
          params.unitFlag};
}

template <class Dst, class Src>
void fixpipe(const Place& dst, const Local& src, const Local& scales, bool row_major,
             const AscendC::FixpipeParamsV220& params, const char* api, Site site) {
  issue_fixpipe(fixpipe_of<Dst, Src>(dst, src, scales, row_major, params, api, site));
}

template <const AscendC::FixpipeConfig& kConfig>
constexpr bool is_row_major() {
  static_assert(kConfig.format != AscendC::CO2Layout::COLUMN_MAJOR,
                "COLUMN_MAJOR takes FixpipeParamsArch3510");
  return kConfig.format == AscendC::CO2Layout::ROW_MAJOR;
}

template <class Dst, class Src, class Counted>
void fixpipe_bursts(const Place& dst, const Local& src, const Local& scales,
                    const AscendC::FixpipeParams<Counted>& given, Site site) {
  const AscendC::Nz2NdParams& nd = given.nz2ndParams;
  const std::uint32_t rows = given.burstLen * std::uint32_t{32} / (kFractalRows * sizeof(Src));
  const std::uint32_t columns =
      nd.nz2ndEn && nd.originalNSize != 0 ? nd.originalNSize : given.cburstNum * kFractalRows;
  const std::uint32_t src_step = ((rows + 15) / 16 + given.srcStride) * kFractalRows;
  if (columns > UINT16_MAX || src_step > UINT16_MAX)
    fail(FaultId::ParameterRange, site, "Fixpipe's bursts reach far past the end of L0C");
  const std::uint32_t strip_blocks = rows * strip_width_of(dtype_of<Dst>) / c0_of(dtype_of<Dst>);
  fixpipe<Dst, Src>(
      dst, src, scales, nd.nz2ndEn,
      AscendC::FixpipeParamsV220(
          static_cast<std::uint16_t>(columns), static_cast<std::uint16_t>(rows),
          static_cast<std::uint16_t>(src_step), given.dstStride + (nd.nz2ndEn ? 0 : strip_blocks),
          given.reluEn, given.quantParams.quantPre, given.quantParams.deqScalar, nd.ndNum,
          nd.srcNdStride, nd.dstNdStride, given.unitFlag),
      "Fixpipe", site);
}

template <class Dst, class Src>
void copy_from_co1(const Place& dst, const Local& src, const AscendC::DataCopyCO12DstParams& given,
                   Site site) {
  const CubeRegisters& registers = cube_registers(site);
  AscendC::FixpipeParamsV220 params(given.nSize, given.mSize, given.srcStride, given.dstStride,
                                    given.reluPre != 0, given.quantPre, registers.scale,
                                    registers.matrices, registers.src_matrix_fractals,
                                    registers.dst_matrix_step, given.unitFlag);
  if (given.reluPre > 1) lack("leaky or per-column ReLU in DataCopy from CO1", site);
  if (given.clipReluPre != 0 || given.eltWiseOp != 0)
    lack("clipReluPre and eltWiseOp in DataCopy from CO1", site);
  params.isChannelSplit = given.channelSplit;
  fixpipe<Dst, Src>(dst, src, registers.scales, given.nz2ndEn, params, "DataCopy", site);
}

}  // namespace hostcore::detail

namespace AscendC {

template <class Dst, class Src, const FixpipeConfig& config = CFG_ROW_MAJOR>
void Fixpipe(const GlobalTensor<Dst>& dst, const LocalTensor<Src>& src,
             const FixpipeParamsV220& params, HOSTCORE_SITE) {
  hc::fixpipe<Dst, Src>(dst.place(), src.place(), {}, hc::is_row_major<config>(), params, "Fixpipe",
                        site);
}

template <class Dst, class Src, const FixpipeConfig& config = CFG_ROW_MAJOR>
void Fixpipe(const GlobalTensor<Dst>& dst, const LocalTensor<Src>& src,
             const LocalTensor<uint64_t>& cbufWorkspace, const FixpipeParamsV220& params,
             HOSTCORE_SITE) {
  hc::fixpipe<Dst, Src>(dst.place(), src.place(), cbufWorkspace.place(), hc::is_row_major<config>(),
                        params, "Fixpipe", site);
}

// Into L1, for a following product, or on the 950 into the UB of the first vector core.
template <class Dst, class Src, const FixpipeConfig& config = CFG_ROW_MAJOR>
void Fixpipe(const LocalTensor<Dst>& dst, const LocalTensor<Src>& src,
             const FixpipeParamsV220& params, HOSTCORE_SITE) {
  hc::fixpipe<Dst, Src>(dst.place(), src.place(), {}, hc::is_row_major<config>(), params, "Fixpipe",
                        site);
}

template <class Dst, class Src, const FixpipeConfig& config = CFG_ROW_MAJOR>
void Fixpipe(const LocalTensor<Dst>& dst, const LocalTensor<Src>& src,
             const LocalTensor<uint64_t>& cbufWorkspace, const FixpipeParamsV220& params,
             HOSTCORE_SITE) {
  hc::fixpipe<Dst, Src>(dst.place(), src.place(), cbufWorkspace.place(), hc::is_row_major<config>(),
                        params, "Fixpipe", site);
}

// The parameters' type is deduced, so that a list in braces stays a FixpipeParamsV220.
template <class Dst, class Src, template <class> class Tensor, class Counted>
void Fixpipe(const Tensor<Dst>& dst, const LocalTensor<Src>& src,
             const FixpipeParams<Counted>& params, HOSTCORE_SITE) {
  hc::fixpipe_bursts<Dst, Src>(dst.place(), src.place(), {}, params, site);
}

template <class Dst, class Src, template <class> class Tensor, class Counted>
void Fixpipe(const Tensor<Dst>& dst, const LocalTensor<Src>& src,
             const LocalTensor<uint64_t>& cbufWorkspace, const FixpipeParams<Counted>& params,
             HOSTCORE_SITE) {
  hc::fixpipe_bursts<Dst, Src>(dst.place(), src.place(), cbufWorkspace.place(), params, site);
}

inline void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint16_t dstNdStride,
                                HOSTCORE_SITE) {
  hc::CubeRegisters& registers = hc::cube_registers(site);
  registers.matrices = ndNum;
  registers.src_matrix_fractals = srcNdStride;
  registers.dst_matrix_step = dstNdStride;
}

inline void SetFixpipePreQuantFlag(uint64_t scale, HOSTCORE_SITE) {
  hc::cube_registers(site).scale = scale;
}

// Names the tensor of per-column scales for DataCopy from CO1. ReLU's slopes are read only by a
// reluPre above 1, which is refused there, and the unit flag only orders pipes.
template <class T, bool setRelu = false>
void SetFixPipeConfig(const LocalTensor<T>& preTensor, bool /*isUnitFlag*/ = false, HOSTCORE_SITE) {
  if (!setRelu) hc::cube_registers(site).scales = preTensor.place();
}
template <class T>
void SetFixPipeConfig(const LocalTensor<T>& /*reluPre*/, const LocalTensor<T>& quantPre,
                      bool isUnitFlag = false, HOSTCORE_SITE) {
  SetFixPipeConfig(quantPre, isUnitFlag, site);
}

template <class Dst, class Src>
void DataCopy(const GlobalTensor<Dst>& dst, const LocalTensor<Src>& src,
              const DataCopyCO12DstParams& params, HOSTCORE_SITE) {
  hc::copy_from_co1<Dst, Src>(dst.place(), src.place(), params, site);
}

template <class Dst, class Src>
void DataCopy(const LocalTensor<Dst>& dst, const LocalTensor<Src>& src,
              const DataCopyCO12DstParams& params, HOSTCORE_SITE) {
  hc::copy_from_co1<Dst, Src>(dst.place(), src.place(), params, site);
}

template <class T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& params,
              HOSTCORE_SITE) {
  hc::issue(hc::StripCopy{{&hc::strip_copy_unit, site},
                          "DataCopy",
                          hc::Pipe::MTE3,
                          dst.place(),
                          src.place(),
                          {hostcore::dtype_of<T>, hostcore::dtype_of<T>},
                          params.nValue,
                          params.dValue,
                          params.srcNStride * uint64_t{16},
                          params.dstDStride,
                          0,
                          params.ndNum,
                          params.srcNdMatrixStride * uint64_t{256},
                          params.dstNdMatrixStride});
}

// From CO1 to CO2, srcStride counts fractals and dstStride 32-byte blocks. On any other path the
// enhanced parameters have no effect.
template <class Dst, class Src>
void DataCopy(const LocalTensor<Dst>& dst, const LocalTensor<Src>& src,
              const DataCopyParams& params, const DataCopyEnhancedParams& enhanced, HOSTCORE_SITE) {
  constexpr hostcore::DType kTo = hostcore::dtype_of<Dst>;
  if constexpr (std::is_same_v<Dst, Src>) {
    if (src.GetPosition() != static_cast<int32_t>(TPosition::CO1))
      return DataCopy(dst, src, params, site);
  }
  const bool whole = enhanced.blockMode == BlockMode::BLOCK_MODE_MATRIX;
  if (!whole && enhanced.blockMode != BlockMode::BLOCK_MODE_VECTOR) {
    hc::fail(hostcore::FaultId::NotImplemented, site,
             "hostcore copies from CO1 only in BLOCK_MODE_MATRIX and BLOCK_MODE_VECTOR");
  }
  if (enhanced.sidStoreMode != 0) hc::lack("sidStoreMode in DataCopy", site);
  hc::Conversion conversion{hostcore::dtype_of<Src>, kTo, enhanced.isRelu};
  if (enhanced.deqScale == DeqScale::DEQ || enhanced.deqScale == DeqScale::DEQ16) {
    conversion.scale = hc::Conversion::Scale::Scalar;
    // DEQ takes a half's bits, and DEQ16 a float's.
    conversion.scalar = enhanced.deqScale == DeqScale::DEQ16
                            ? enhanced.deqValue
                            : hc::scalar_bits<float>(half::from_bits(enhanced.deqValue));
  } else if (enhanced.deqScale != DeqScale::DEQ_NONE) {
    hc::fail(hostcore::FaultId::NotImplemented, site, "hostcore has only deqScale DEQ and DEQ16");
  }
  const uint32_t rows = whole ? 16 : 1;
  hc::copy_to_co2({{&hc::strip_copy_unit, site},
                   "DataCopy",
                   hc::Pipe::V,
                   dst.place(),
                   src.place(),
                   conversion,
                   rows,
                   params.blockLen * 16U,
                   256,
                   rows * uint64_t{16},
                   16,
                   params.blockCount,
                   (params.blockLen + params.srcStride) * uint64_t{256},
                   params.blockLen * uint64_t{16} * rows + params.dstStride * hc::c0_of(kTo)});
}

template <class T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
              const DataCopyEnhancedParams& enhanced, HOSTCORE_SITE) {
  if (enhanced.padMode != PAD_NONE) hc::lack("padMode in DataCopy", site);
  DataCopy(dst, src, params, site);
}

template <class T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params,
              const DataCopyEnhancedParams& /*onlyForCO1*/, HOSTCORE_SITE) {
  DataCopy(dst, src, params, site);
}

}  // namespace AscendC
