#pragma once

#include <concepts>

#include "ascendc_api/cube.h"
#include "hostcore/detail/registers.h"

// The 950's ways into L1 and L0.
namespace AscendC {

// A block of an NZ matrix. M counts 16 rows, K 32 bytes, and a stride the fractals along K.
struct LoadData2DParamsV2 {
  constexpr LoadData2DParamsV2() = default;
  constexpr LoadData2DParamsV2(uint32_t firstM, uint32_t firstK, uint16_t alongM, uint16_t alongK,
                               int32_t sourceStep, uint16_t step, bool transposes = false,
                               uint8_t reserved = 0)
      : mStartPosition(firstM),
        kStartPosition(firstK),
        mStep(alongM),
        kStep(alongK),
        srcStride(sourceStep),
        dstStride(step),
        ifTranspose(transposes),
        sid(reserved) {}

  uint32_t mStartPosition = 0;
  uint32_t kStartPosition = 0;
  uint16_t mStep = 0;
  uint16_t kStep = 0;
  int32_t srcStride = 0;
  uint16_t dstStride = 0;
  bool ifTranspose = false;
  uint8_t sid = 0;
};

// As Nd2NzParams, for matrices that lie column by column.
struct Dn2NzParams {
  constexpr Dn2NzParams() = default;
  constexpr Dn2NzParams(uint16_t matrices, uint16_t rows, uint32_t columns,
                        uint64_t sourceMatrixStep, uint64_t sourceColumnStep, uint16_t stripStep,
                        uint16_t rowStep, uint32_t matrixStep)
      : dnNum(matrices),
        nValue(rows),
        dValue(columns),
        srcDnMatrixStride(sourceMatrixStep),
        srcDValue(sourceColumnStep),
        dstNzC0Stride(stripStep),
        dstNzNStride(rowStep),
        dstNzMatrixStride(matrixStep) {}

  uint16_t dnNum = 0;
  uint16_t nValue = 0;
  uint32_t dValue = 0;
  uint64_t srcDnMatrixStride = 0;
  uint64_t srcDValue = 0;  // elements from column to column
  uint16_t dstNzC0Stride = 0;
  uint16_t dstNzNStride = 0;
  uint32_t dstNzMatrixStride = 0;
};

// The parameters' types are deduced, so that a list in braces stays one of the older kind.
template <class T, class U = T, template <class> class Tensor,
          std::same_as<LoadData2DParamsV2> Params>
void LoadData(const LocalTensor<T>& dst, const Tensor<U>& src, const Params& params,
              HOSTCORE_SITE) {
  constexpr hostcore::DType kType = hostcore::dtype_of<T>;
  constexpr int64_t kFractal = hc::kFractalBytes;
  hc::note_guess(site,
                 "LoadData2DParamsV2 moves a block of an NZ matrix, and Mmad then takes A as NZ");
  // A transposing load turns squares, of this many fractals along M and along K.
  const uint32_t tall = params.ifTranspose ? hc::square_side(kType) / hc::kFractalRows : 1;
  const uint32_t wide = params.ifTranspose ? hc::square_side(kType) / hc::c0_of(kType) : 1;
  if (params.mStep % tall != 0 || params.kStep % wide != 0)
    hc::lack("LoadData that transposes a part of a square of fractals", site);
  for (int64_t k = 0; k < params.kStep; k += wide) {
    const int64_t from = (params.kStartPosition + k) * params.srcStride + params.mStartPosition;
    const int64_t to = params.ifTranspose ? k / wide * tall : k * params.dstStride;
    hc::FractalLoad load{
        {&hc::fractal_load_unit, site},
        "LoadData",
        dst.place() + static_cast<uint32_t>(to * kFractal),
        hc::Place(src.place()) + from * kFractal,
        kType,
        params.mStep / tall,
        tall * kFractal,
        static_cast<uint64_t>((params.ifTranspose ? wide * params.dstStride : 1) * kFractal),
        params.ifTranspose};
    if (wide != 1) {
      load.src_part_step = params.srcStride * kFractal;
      load.dst_part_step = params.dstStride * kFractal;
    }
    load.leaves_nz = true;
    hc::issue_on_cube(load, dst.place());
  }
}

template <class T, std::same_as<Dn2NzParams> Params>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params,
              HOSTCORE_SITE) {
  hc::note_guess(site, "Dn2NzParams has the units of Nd2NzParams");
  if (hostcore::bits_of(hostcore::dtype_of<T>) < 8 || params.srcDValue == 0)
    hc::lack("Dn2NzParams for 4-bit types, or with a srcDValue of 0", site);
  hc::issue_on_cube(hc::NdToNz{{&hc::nd_to_nz_unit, site},
                               dst.place(),
                               src.place(),
                               hostcore::dtype_of<T>,
                               params.dnNum,
                               params.nValue,
                               params.dValue * sizeof(T),
                               params.srcDnMatrixStride * sizeof(T),
                               sizeof(T),
                               params.dstNzMatrixStride * sizeof(T),
                               params.dstNzC0Stride * uint64_t{32},
                               params.dstNzNStride * uint64_t{32},
                               params.srcDValue * sizeof(T)},
                    dst.place());
}

}  // namespace AscendC
