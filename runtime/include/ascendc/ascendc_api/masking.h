#pragma once

#include "ascendc_api/scratch_forms.h"
#include "hostcore/detail/masking.h"

// The high-level calls that take a mask for each element of a matrix. What a row of the mask has
// beyond a row of the data is not read.
namespace AscendC {

struct SelectWithBytesMaskShapeInfo {
  constexpr SelectWithBytesMaskShapeInfo() = default;
  constexpr SelectWithBytesMaskShapeInfo(uint32_t rows, uint32_t columns, uint32_t maskColumns)
      : firstAxis(rows), srcLastAxis(columns), maskLastAxis(maskColumns) {}

  uint32_t firstAxis = 0;
  uint32_t srcLastAxis = 0;
  uint32_t maskLastAxis = 0;
};

// maskLastAxis counts bytes, also where the mask is of bits.
struct DropOutShapeInfo {
  uint32_t firstAxis = 0;
  uint32_t srcLastAxis = 0;
  uint32_t maskLastAxis = 0;
};

inline constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 1;
inline constexpr uint32_t DROPOUT_MODE_BYTE_ALIGN = 2;
inline constexpr uint32_t DROPOUT_MODE_BIT_ALIGN = 3;
inline constexpr uint32_t DROPOUT_MODE_BIT_MISALIGN = 4;

#define HOSTCORE_MASKING(U, scratch)                                                               \
  hc::Masking {                                                                                    \
    hostcore::dtype_of<T>, dst.place(), src.place(), hostcore::dtype_of<U>, mask.place(), scratch, \
        info.firstAxis, info.srcLastAxis, info.maskLastAxis                                        \
  }

// A mask element of 0 picks the first source: the opposite of a bit in the basic Select.
// Rows are whole blocks. isReuseMask lets the call spoil a mask whose rows are longer than the
// data's.
#define HOSTCORE_SELECT(Name, scratch, ...)                                                        \
  template <class T, class U, bool isReuseMask = true>                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, hc::Scalar<T> scalar,            \
            const LocalTensor<U>& mask, __VA_ARGS__ const SelectWithBytesMaskShapeInfo& info,      \
            HOSTCORE_SITE) {                                                                       \
    hc::select_by_bytes(HOSTCORE_MASKING(U, scratch), hc::scalar_bits(scalar), false, isReuseMask, \
                        site);                                                                     \
  }                                                                                                \
  template <class T, class U, bool isReuseMask = true>                                             \
  void Name(const LocalTensor<T>& dst, hc::Scalar<T> scalar, const LocalTensor<T>& src,            \
            const LocalTensor<U>& mask, __VA_ARGS__ const SelectWithBytesMaskShapeInfo& info,      \
            HOSTCORE_SITE) {                                                                       \
    hc::select_by_bytes(HOSTCORE_MASKING(U, scratch), hc::scalar_bits(scalar), true, isReuseMask,  \
                        site);                                                                     \
  }

// DropOut gives src / keepProb where the mask is set, and 0 elsewhere. Its modes are 1 and 2 for
// bytes, with padded rows and dense, 3 and 4 for bits, dense and padded, and 0 to go by the shapes.
#define HOSTCORE_MASKED(scratch, ...)                                              \
  HOSTCORE_SELECT(SelectWithBytesMask, scratch, __VA_ARGS__)                       \
  HOSTCORE_SELECT(Select, scratch, __VA_ARGS__)                                    \
  template <class T, bool isInitBitMode = false, uint32_t dropOutMode = 0>         \
  void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src,               \
               const LocalTensor<uint8_t>& mask, __VA_ARGS__ float keepProb,       \
               const DropOutShapeInfo& info, HOSTCORE_SITE) {                      \
    hc::drop_out(HOSTCORE_MASKING(uint8_t, scratch), dropOutMode, keepProb, site); \
  }
HOSTCORE_SCRATCH_FORMS(HOSTCORE_MASKED)

#undef HOSTCORE_MASKING
#undef HOSTCORE_SELECT
#undef HOSTCORE_MASKED

}  // namespace AscendC
