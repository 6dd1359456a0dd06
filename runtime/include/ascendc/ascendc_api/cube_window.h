#pragma once

#include "ascendc_api/tensor.h"
#include "hostcore/detail/cube.h"
#include "hostcore/detail/lacking.h"

// LoadData 3D (img2col): from a feature map in L1, stored as [C1, H, W, C0], to the matrix that a
// convolution multiplies. It has a row for each place of the filter, and column
// ((c1 x filterH + kh) x filterW + kw) x C0 + c0 for each channel and tap. Outside the map it holds
// the padding value.
namespace AscendC {

// Left, right, top, bottom.
inline constexpr int32_t PAD_SIZE = 4;

// A field that is false leaves its part to SetFmatrix, or to SetLoadDataPaddingValue.
struct IsResetLoad3dConfig {
  constexpr IsResetLoad3dConfig(bool setsMap = true, bool setsPadding = true)
      : isSetFMatrix(setsMap), isSetPadding(setsPadding) {}

  bool isSetFMatrix;
  bool isSetPadding;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG;

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

template <class T>
struct LoadData3DParamsV1 {
  constexpr LoadData3DParamsV1() = default;
  constexpr LoadData3DParamsV1(const uint8_t pads[PAD_SIZE], uint16_t height, uint16_t width,
                               uint16_t plane, uint8_t tapW, uint8_t tapH, int16_t cornerW,
                               int16_t cornerH, uint8_t stepW, uint8_t stepH, uint8_t sizeW,
                               uint8_t sizeH, uint8_t dilationW, uint8_t dilationH, uint8_t jump,
                               uint8_t mode, uint8_t repeats, uint8_t smallChannels, T value)
      : padList{pads[0], pads[1], pads[2], pads[3]},
        l1H(height),
        l1W(width),
        c1Index(plane),
        fetchFilterW(tapW),
        fetchFilterH(tapH),
        leftTopW(cornerW),
        leftTopH(cornerH),
        strideW(stepW),
        strideH(stepH),
        filterW(sizeW),
        filterH(sizeH),
        dilationFilterW(dilationW),
        dilationFilterH(dilationH),
        jumpStride(jump),
        repeatMode(mode),
        repeatTime(repeats),
        cSize(smallChannels),
        padValue(value) {}

  uint8_t padList[PAD_SIZE] = {};
  uint16_t l1H = 0;
  uint16_t l1W = 0;
  uint16_t c1Index = 0;
  uint8_t fetchFilterW = 0;
  uint8_t fetchFilterH = 0;
  int16_t leftTopW = 0;
  int16_t leftTopH = 0;
  uint8_t strideW = 1;
  uint8_t strideH = 1;
  uint8_t filterW = 1;
  uint8_t filterH = 1;
  uint8_t dilationFilterW = 1;
  uint8_t dilationFilterH = 1;
  uint8_t jumpStride = 1;  // fractals
  uint8_t repeatMode = 0;  // 0 goes along the matrix's columns, 1 down its rows
  uint8_t repeatTime = 0;
  uint8_t cSize = 0;
  T padValue = 0;
};

template <class T>
struct LoadData3DParamsV2 {
  constexpr LoadData3DParamsV2() = default;
  // The last three fields come together or not at all, so that 19 values in braces are a V1.
  template <class... Flags>
  requires(sizeof...(Flags) == 0 || sizeof...(Flags) == 3) constexpr LoadData3DParamsV2(
      const uint8_t pads[PAD_SIZE], uint16_t height, uint16_t width, uint16_t channels,
      uint16_t columns, uint16_t rows, uint16_t firstColumn, uint16_t firstRow, uint8_t stepW,
      uint8_t stepH, uint8_t sizeW, uint8_t sizeH, uint8_t dilationW, uint8_t dilationH,
      bool transposes, bool smallK, T value, Flags... flags)
      : padList{pads[0], pads[1], pads[2], pads[3]},
        l1H(height),
        l1W(width),
        channelSize(channels),
        kExtension(columns),
        mExtension(rows),
        kStartPt(firstColumn),
        mStartPt(firstRow),
        strideW(stepW),
        strideH(stepH),
        filterW(sizeW),
        filterH(sizeH),
        dilationFilterW(dilationW),
        dilationFilterH(dilationH),
        enTranspose(transposes),
        enSmallK(smallK),
        padValue(value) {
    const bool given[3] = {static_cast<bool>(flags)...};
    filterSizeW = given[0];
    filterSizeH = given[1];
    fMatrixCtrl = given[2];
  }
  // For paddings in braces.
  template <class... Flags>
  requires(sizeof...(Flags) == 0 || sizeof...(Flags) == 3) constexpr LoadData3DParamsV2(
      const uint8_t (&&pads)[PAD_SIZE], uint16_t height, uint16_t width, uint16_t channels,
      uint16_t columns, uint16_t rows, uint16_t firstColumn, uint16_t firstRow, uint8_t stepW,
      uint8_t stepH, uint8_t sizeW, uint8_t sizeH, uint8_t dilationW, uint8_t dilationH,
      bool transposes, bool smallK, T value, Flags... flags)
      : LoadData3DParamsV2(&pads[0], height, width, channels, columns, rows, firstColumn, firstRow,
                           stepW, stepH, sizeW, sizeH, dilationW, dilationH, transposes, smallK,
                           value, flags...) {}

  uint8_t padList[PAD_SIZE] = {};
  uint16_t l1H = 0;
  uint16_t l1W = 0;
  uint16_t channelSize = 0;
  uint16_t kExtension = 0;
  uint16_t mExtension = 0;
  uint16_t kStartPt = 0;
  uint16_t mStartPt = 0;
  uint8_t strideW = 1;
  uint8_t strideH = 1;
  uint8_t filterW = 1;
  uint8_t filterH = 1;
  uint8_t dilationFilterW = 1;
  uint8_t dilationFilterH = 1;
  bool enTranspose = false;
  bool enSmallK = false;
  T padValue = 0;
  bool filterSizeW = false;  // adds 256 to filterW
  bool filterSizeH = false;
  bool fMatrixCtrl = false;  // uses the map of FMATRIX_RIGHT
};

// The map and the padding value come from the Set calls, and the other fields are packed in
// LoadData3DParamsV2's order from the lowest bit.
struct LoadData3DParamsV2Pro {
  constexpr LoadData3DParamsV2Pro() = default;
  constexpr LoadData3DParamsV2Pro(uint16_t channels, bool transposes, bool smallK, bool isWide,
                                  bool isTall, bool usesRightMap, uint64_t extents, uint64_t filter)
      : channelSize(channels),
        enTranspose(transposes),
        enSmallK(smallK),
        filterSizeW(isWide),
        filterSizeH(isTall),
        fMatrixCtrl(usesRightMap),
        extConfig(extents),
        filterConfig(filter) {}

  uint16_t channelSize = 0;
  bool enTranspose = false;
  bool enSmallK = false;
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
  uint64_t extConfig = 0;                  // kExtension to mStartPt
  uint64_t filterConfig = 0x010101010101;  // strideW to dilationFilterH
};

inline void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE],
                       FmatrixMode mode, HOSTCORE_SITE) {
  hc::cube_registers(site).maps[mode == FmatrixMode::FMATRIX_RIGHT ? 1 : 0] = {
      l1H, l1W, padList[0], padList[1], padList[2], padList[3]};
}

template <class T>
void SetLoadDataPaddingValue(T padValue, HOSTCORE_SITE) {
  hc::cube_registers(site).padding = hc::scalar_bits(padValue);
}

struct LoadDataRepeatParam {
  constexpr LoadDataRepeatParam(uint16_t step = 0, uint8_t repeats = 1, uint8_t direction = 0,
                                uint16_t dstStep = 0)
      : repeatStride(step), repeatTime(repeats), repeatMode(direction), dstStride(dstStep) {}

  uint16_t repeatStride;
  uint8_t repeatTime;
  uint8_t repeatMode;
  uint16_t dstStride;  // the 950's
};

// Kernels call these two to restore the defaults, which are all that hostcore has.
inline void SetLoadDataRepeat(const LoadDataRepeatParam& params, HOSTCORE_SITE) {
  if (params.repeatTime != 1 || params.dstStride != 0)
    hc::lack("SetLoadDataRepeat with a dstStride, or a repeatTime other than 1", site);
}
inline void SetLoadDataBoundary(uint32_t boundary, HOSTCORE_SITE) {
  if (boundary != 0) hc::lack("SetLoadDataBoundary other than 0", site);
}

}  // namespace AscendC

namespace hostcore::detail {

// Sets the registers that `config` asks for, and fills in what both forms share.
template <class T, class Params>
WindowLoad window_load(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                       const Params& params, AscendC::IsResetLoad3dConfig config,
                       bool uses_right_map, Site site) {
  if (config.isSetFMatrix)
    SetFmatrix(params.l1H, params.l1W, params.padList,
               static_cast<AscendC::FmatrixMode>(uses_right_map), site);
  if (config.isSetPadding) AscendC::SetLoadDataPaddingValue(params.padValue, site);
  const CubeRegisters& registers = cube_registers(site);
  return {{&window_load_unit, site},
          dst.place(),
          src.place(),
          dtype_of<T>,
          registers.maps[uses_right_map ? 1 : 0],
          UINT32_MAX,
          {params.filterH, params.strideH, params.dilationFilterH},
          {params.filterW, params.strideW, params.dilationFilterW},
          registers.padding};
}

}  // namespace hostcore::detail

namespace AscendC {

template <class T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
              const LoadData3DParamsV1<U>& params, HOSTCORE_SITE) {
  if (params.cSize != 0) hc::lack("cSize in LoadData 3D", site);
  hc::load_window_fractals(
      hc::window_load(dst, src, params, config, false, site),
      {params.leftTopH, params.leftTopW, params.c1Index, params.fetchFilterH, params.fetchFilterW,
       params.repeatTime, params.repeatMode != 0, params.jumpStride});
}

template <class T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
              const LoadData3DParamsV2<U>& params, HOSTCORE_SITE) {
  if (params.enSmallK) hc::lack("enSmallK in LoadData 3D", site);
  hc::WindowLoad load = hc::window_load(dst, src, params, config, params.fMatrixCtrl, site);
  load.down.size += params.filterSizeH ? 256 : 0;
  load.across.size += params.filterSizeW ? 256 : 0;
  load.first_row = params.mStartPt;
  load.rows = params.mExtension;
  load.transposes = params.enTranspose;
  hc::load_window_block(load, params.channelSize, params.kStartPt, params.kExtension);
}

// The parameters' type is deduced, so that a list in braces stays a LoadData2DParams.
template <class T, class Params>
requires std::is_same_v<Params, LoadData3DParamsV2Pro>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Params& params,
              HOSTCORE_SITE) {
  static constexpr IsResetLoad3dConfig kKeepsRegisters{false, false};
  const auto extent = [&](int index) {
    return static_cast<uint16_t>(params.extConfig >> 16 * index);
  };
  const auto filter = [&](int index) {
    return static_cast<uint8_t>(params.filterConfig >> 8 * index);
  };
  LoadData<T, kKeepsRegisters>(
      dst, src,
      LoadData3DParamsV2<T>({0, 0, 0, 0}, 0, 0, params.channelSize, extent(0), extent(1), extent(2),
                            extent(3), filter(0), filter(1), filter(2), filter(3), filter(4),
                            filter(5), params.enTranspose, params.enSmallK, 0, params.filterSizeW,
                            params.filterSizeH, params.fMatrixCtrl),
      site);
}

}  // namespace AscendC
