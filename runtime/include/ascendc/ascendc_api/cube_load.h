#pragma once

#include "ascendc_api/data_copy.h"
#include "hostcore/detail/cube.h"

// The way into the cube unit: GM to L1, and L1 to L0A, L0B and the bias table.
namespace AscendC {

struct Nd2NzParams {
  // The 950's fields are wider.
  using Long = std::conditional_t<__CCE_AICORE__ == 310, uint32_t, uint16_t>;
  using Longer = std::conditional_t<__CCE_AICORE__ == 310, uint64_t, uint16_t>;

  constexpr Nd2NzParams() = default;
  constexpr Nd2NzParams(uint16_t matrices, uint16_t rows, Long columns, Longer sourceMatrixStep,
                        Longer sourceRowStep, uint16_t stripStep, uint16_t rowStep, Long matrixStep)
      : ndNum(matrices),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(sourceMatrixStep),
        srcDValue(sourceRowStep),
        dstNzC0Stride(stripStep),
        dstNzNStride(rowStep),
        dstNzMatrixStride(matrixStep) {}

  uint16_t ndNum = 0;
  uint16_t nValue = 0;
  Long dValue = 0;
  Longer srcNdMatrixStride = 0;  // elements
  Longer srcDValue = 0;          // elements
  uint16_t dstNzC0Stride = 0;    // 32-byte blocks
  uint16_t dstNzNStride = 0;     // 32-byte blocks
  Long dstNzMatrixStride = 0;    // elements
};

// Everything counts fractals.
struct LoadData2DParams {
  constexpr LoadData2DParams() = default;
  constexpr LoadData2DParams(uint16_t first, uint8_t repeats, uint16_t sourceStep, uint8_t reserved,
                             uint16_t gap, bool transposes, uint8_t downward)
      : startIndex(first),
        repeatTimes(repeats),
        srcStride(sourceStep),
        sid(reserved),
        dstGap(gap),
        ifTranspose(transposes),
        addrMode(downward) {}

  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint8_t sid = 0;
  uint16_t dstGap = 0;
  bool ifTranspose = false;
  uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

// startIndex and srcStride count squares; the gaps count fractals.
struct LoadData2dTransposeParams {
  constexpr LoadData2dTransposeParams() = default;
  constexpr LoadData2dTransposeParams(uint16_t first, uint8_t repeats, uint16_t sourceStep,
                                      uint16_t gap, uint16_t partGap, uint8_t downward = 0)
      : startIndex(first),
        repeatTimes(repeats),
        srcStride(sourceStep),
        dstGap(gap),
        dstFracGap(partGap),
        addrMode(downward) {}

  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint16_t dstGap = 0;
  uint16_t dstFracGap = 0;
  uint8_t addrMode = 0;
};

// blockNum and dstGap count 32-byte blocks in L1, and fractals in L0.
template <class T>
struct InitConstValueParams {
  constexpr InitConstValueParams() = default;
  constexpr InitConstValueParams(uint16_t repeats, T value)
      : InitConstValueParams(repeats, 1, 0, value) {}
  constexpr InitConstValueParams(uint16_t repeats, uint16_t length, uint16_t gap, T value)
      : repeatTimes(repeats), blockNum(length), dstGap(gap), initValue(value) {}

  uint16_t repeatTimes = 0;
  uint16_t blockNum = 0;
  uint16_t dstGap = 0;
  T initValue = 0;
};

}  // namespace AscendC

namespace hostcore::detail {

template <class T>
void copy_nd_to_nz(const Local& dst, const Place& src, const AscendC::Nd2NzParams& params,
                   Site site) {
  issue_on_cube(NdToNz{{&nd_to_nz_unit, site},
                       dst,
                       src,
                       dtype_of<T>,
                       params.ndNum,
                       params.nValue,
                       tensor_bytes<T>(params.dValue),
                       tensor_bytes<T>(params.srcNdMatrixStride),
                       tensor_bytes<T>(params.srcDValue),
                       tensor_bytes<T>(params.dstNzMatrixStride),
                       params.dstNzC0Stride * std::uint64_t{32},
                       params.dstNzNStride * std::uint64_t{32}},
                dst);
}

template <class T>
void load_fractals(const Local& dst, const Place& src, const AscendC::LoadData2DParams& params,
                   Site site) {
  if (params.ifTranspose && sizeof(T) != 2) {
    fail(FaultId::Unsupported, site,
         "LoadData's ifTranspose is for 16-bit types; use LoadDataWithTranspose");
  }
  const std::int64_t step = std::int64_t{params.srcStride} * kFractalBytes;
  issue_on_cube(FractalLoad{{&fractal_load_unit, site},
                            "LoadData",
                            dst,
                            src + std::uint64_t{params.startIndex} * kFractalBytes,
                            dtype_of<T>,
                            params.repeatTimes,
                            params.addrMode == 0 ? step : -step,
                            (params.dstGap + std::uint64_t{1}) * kFractalBytes,
                            params.ifTranspose},
                dst);
}

}  // namespace hostcore::detail

namespace AscendC {

template <class T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params,
              HOSTCORE_SITE) {
  hc::copy_nd_to_nz<T>(dst.place(), src.place(), params, site);
}

template <class T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& params,
              HOSTCORE_SITE) {
  hc::copy_nd_to_nz<T>(dst.place(), src.place(), params, site);
}

// A 16-bit bias is widened on its way into the bias table. blockLen counts 64 bytes of the
// source, srcStride 32 bytes, and dstStride 64 bytes of the table.
template <class T>
requires(hostcore::is_float(hostcore::dtype_of<T>) &&
         sizeof(T) == 2) void DataCopy(const LocalTensor<float>& dst, const LocalTensor<T>& src,
                                       const DataCopyParams& params, HOSTCORE_SITE) {
  uint32_t length = params.blockLen * 32U;
  // A row of 16, 48, ... values ends half-way through its last block, and some kernels count the
  // table's bytes. What the NPU then moves past the tensors is never used.
  if (params.blockCount == 1) {
    const uint32_t held = src.GetSize() < dst.GetSize() ? src.GetSize() : dst.GetSize();
    if (held < length && held > params.blockLen * 16U - 16) length = held;
  }
  hc::issue_on_cube(hc::StripCopy{{&hc::strip_copy_unit, site},
                                  "DataCopy",
                                  hc::Pipe::MTE1,
                                  dst.place(),
                                  src.place(),
                                  {hostcore::dtype_of<T>, hostcore::DType::Float32},
                                  1,
                                  length,
                                  16,
                                  0,
                                  0,
                                  params.blockCount,
                                  length + params.srcStride * uint64_t{16},
                                  length + params.dstStride * uint64_t{16}},
                    dst.place());
}

template <class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParams& params,
              HOSTCORE_SITE) {
  hc::load_fractals<T>(dst.place(), src.place(), params, site);
}

template <class T>
void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParams& params,
              HOSTCORE_SITE) {
  hc::load_fractals<T>(dst.place(), src.place(), params, site);
}

// A square's fractals follow one another in the source: side by side for 32-bit types, and one
// under the other for narrower ones.
template <class T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParams& params, HOSTCORE_SITE) {
  constexpr uint64_t kSide = hc::square_side(hostcore::dtype_of<T>);
  constexpr uint64_t kSquareBytes = hc::tensor_bytes<T>(kSide * kSide);
  const auto step = static_cast<int64_t>(params.srcStride * kSquareBytes);
  hc::issue_on_cube(hc::FractalLoad{{&hc::fractal_load_unit, site},
                                    "LoadDataWithTranspose",
                                    dst.place(),
                                    hc::Place(src.place()) + params.startIndex * kSquareBytes,
                                    hostcore::dtype_of<T>,
                                    params.repeatTimes,
                                    params.addrMode == 0 ? step : -step,
                                    (params.dstGap + uint64_t{1}) * hc::kFractalBytes,
                                    true,
                                    hc::kFractalBytes,
                                    (params.dstFracGap + uint64_t{1}) * hc::kFractalBytes},
                    dst.place());
}

template <class T>
void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<T>& params,
                    HOSTCORE_SITE) {
  hc::issue_on_cube(hc::CubeFill{{&hc::cube_fill_unit, site},
                                 dst.place(),
                                 params.repeatTimes,
                                 params.blockNum,
                                 params.dstGap,
                                 hc::scalar_bits(params.initValue),
                                 sizeof(T)},
                    dst.place());
}

// Its newer name.
template <class T>
void Fill(const LocalTensor<T>& dst, const InitConstValueParams<T>& params, HOSTCORE_SITE) {
  InitConstValue(dst, params, site);
}

}  // namespace AscendC
