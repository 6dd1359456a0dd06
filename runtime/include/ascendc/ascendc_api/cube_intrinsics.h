#pragma once

#include "ascendc_api/cube.h"
#include "ascendc_api/intrinsics.h"

// The compiler's built-ins for the cube unit. Each is the API call that it would be part of. A
// local pointer comes from GetPhyAddr or get_imm, or is an offset into its memory. `sid` only
// steers the NPU's address translation.
namespace hostcore::detail {

template <Position kPosition, class T>
AscendC::LocalTensor<T> cube_tensor(const T* address, Site site) {
  return AscendC::LocalTensor<T>(
      tensor_in(kPosition, reinterpret_cast<std::uintptr_t>(address), site));
}

}  // namespace hostcore::detail

// Which way a load walks its source. The other way's name, dec, would clash with std::dec.
enum addr_cal_mode_t : uint8_t { inc };

#define HOSTCORE_AT(position, pointer) \
  hostcore::detail::cube_tensor<hostcore::detail::Position::position>(pointer, site)

#define HOSTCORE_RAW_ND_TO_NZ(name, Element)                                                      \
  template <class T = Element>                                                                    \
  void name(void* dst, const void* src, uint8_t /*sid*/, uint16_t ndNum, uint16_t nValue,         \
            uint16_t dValue, uint16_t srcNdMatrixStride, uint16_t srcDValue,                      \
            uint16_t dstNzC0Stride, uint16_t dstNzNStride, uint16_t dstNzMatrixStride,            \
            HOSTCORE_SITE) {                                                                      \
    AscendC::DataCopy(HOSTCORE_AT(A1, static_cast<T*>(dst)), hostcore::detail::gm_tensor<T>(src), \
                      AscendC::Nd2NzParams(ndNum, nValue, dValue, srcNdMatrixStride, srcDValue,   \
                                           dstNzC0Stride, dstNzNStride, dstNzMatrixStride),       \
                      site);                                                                      \
  }
HOSTCORE_RAW_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b8, int8_t)
HOSTCORE_RAW_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b16, half)
HOSTCORE_RAW_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b32s, float)
#undef HOSTCORE_RAW_ND_TO_NZ

// Lengths and gaps are in DataCopy's units.
template <class T = uint8_t>
void copy_gm_to_cbuf(void* dst, const void* src, uint8_t /*sid*/, uint16_t bursts, uint16_t length,
                     uint16_t srcGap, uint16_t dstGap, pad_t padding = PAD_NONE, HOSTCORE_SITE) {
  if (padding != PAD_NONE) hostcore::detail::lack("padding in copy_gm_to_cbuf", site);
  AscendC::DataCopy(HOSTCORE_AT(A1, static_cast<T*>(dst)), hostcore::detail::gm_tensor<T>(src),
                    AscendC::DataCopyParams(bursts, length, srcGap, dstGap), site);
}

template <class T = uint8_t>
void copy_cbuf_to_gm(void* dst, const void* src, uint8_t /*sid*/, uint16_t bursts, uint16_t length,
                     uint16_t srcGap, uint16_t dstGap, HOSTCORE_SITE) {
  AscendC::DataCopy(hostcore::detail::gm_tensor<T>(dst),
                    HOSTCORE_AT(A1, static_cast<const T*>(src)),
                    AscendC::DataCopyParams(bursts, length, srcGap, dstGap), site);
}

template <class T = uint8_t>
void copy_cbuf_to_fbuf(void* dst, const void* src, uint16_t bursts, uint16_t length,
                       uint16_t srcGap, uint16_t dstGap, HOSTCORE_SITE) {
  AscendC::DataCopy(HOSTCORE_AT(C2PIPE2GM, static_cast<T*>(dst)),
                    HOSTCORE_AT(A1, static_cast<const T*>(src)),
                    AscendC::DataCopyParams(bursts, length, srcGap, dstGap), site);
}

// The older form of each load has no gap in its destination.
#define HOSTCORE_RAW_LOADS(name, position)                                                         \
  template <class T>                                                                               \
  void name(T* dst, const T* src, uint16_t start, uint8_t repeats, uint16_t srcStride,             \
            uint16_t dstGap, uint8_t sid, bool transposes, uint8_t direction, HOSTCORE_SITE) {     \
    AscendC::LoadData(                                                                             \
        HOSTCORE_AT(position, dst), HOSTCORE_AT(A1, src),                                          \
        AscendC::LoadData2DParams(start, repeats, srcStride, sid, dstGap, transposes, direction),  \
        site);                                                                                     \
  }                                                                                                \
  template <class T>                                                                               \
  void name(T* dst, const T* src, uint16_t start, uint8_t repeats, uint16_t srcStride,             \
            uint8_t sid, bool transposes, addr_cal_mode_t direction = inc, HOSTCORE_SITE) {        \
    name(dst, src, start, repeats, srcStride, 0, sid, transposes, direction, site);                \
  }                                                                                                \
  template <class T>                                                                               \
  void name##_transpose(T* dst, const T* src, uint16_t start, uint8_t repeats, uint16_t srcStride, \
                        uint16_t dstGap, uint8_t direction, uint16_t dstFracGap, HOSTCORE_SITE) {  \
    AscendC::LoadDataWithTranspose(HOSTCORE_AT(position, dst), HOSTCORE_AT(A1, src),               \
                                   {start, repeats, srcStride, dstGap, dstFracGap, direction},     \
                                   site);                                                          \
  }
HOSTCORE_RAW_LOADS(load_cbuf_to_ca, A2)
HOSTCORE_RAW_LOADS(load_cbuf_to_cb, B2)
#undef HOSTCORE_RAW_LOADS

// The sizes come as m, k, n, where MmadParams has m, n, k.
template <class C, class A, class B>
void mad(C* c, const A* a, const B* b, uint16_t m, uint16_t k, uint16_t n, uint8_t unitFlag,
         bool kDirectionAlign, bool startsFromBias, bool startsFromZero, HOSTCORE_SITE) {
  AscendC::MmadParams params(m, n, k, unitFlag, startsFromBias, startsFromZero);
  params.kDirectionAlign = kDirectionAlign;
  AscendC::Mmad(HOSTCORE_AT(CO1, c), HOSTCORE_AT(A2, a), HOSTCORE_AT(B2, b), params, site);
}
// `bias` is an address in the bias table.
template <class C, class A, class B>
void mad(C* c, const A* a, const B* b, uint64_t bias, uint16_t m, uint16_t k, uint16_t n,
         uint8_t unitFlag, bool kDirectionAlign, bool startsFromBias, bool startsFromZero,
         HOSTCORE_SITE) {
  if (startsFromBias && !startsFromZero && bias != 0)
    hostcore::detail::lack("mad with a bias past the table's start", site);
  mad(c, a, b, m, k, n, unitFlag, kDirectionAlign, startsFromBias, startsFromZero, site);
}
template <class C, class A, class B>
void mad(C* c, const A* a, const B* b, uint16_t m, uint16_t k, uint16_t n, bool startsFromZero,
         HOSTCORE_SITE) {
  mad(c, a, b, m, k, n, 0, false, false, startsFromZero, site);
}

#define HOSTCORE_RAW_FIXPIPE(name, destination)                                                    \
  template <class Dst, class Src>                                                                  \
  void name(Dst* dst, const Src* src, uint8_t /*sid*/, uint16_t n, uint16_t m, uint32_t dstStride, \
            uint16_t srcStride, uint8_t unitFlag, uint64_t quantPre, uint8_t reluPre,              \
            bool channelSplit, bool toRowMajor, HOSTCORE_SITE) {                                   \
    AscendC::DataCopyCO12DstParams params(n, m, dstStride, srcStride,                              \
                                          static_cast<QuantMode_t>(quantPre), reluPre,             \
                                          channelSplit, toRowMajor);                               \
    params.unitFlag = unitFlag;                                                                    \
    AscendC::DataCopy(destination, HOSTCORE_AT(CO1, src), params, site);                           \
  }
HOSTCORE_RAW_FIXPIPE(copy_matrix_cc_to_gm, hostcore::detail::gm_tensor<Dst>(dst))
HOSTCORE_RAW_FIXPIPE(copy_matrix_cc_to_cbuf, HOSTCORE_AT(A1, dst))
#undef HOSTCORE_RAW_FIXPIPE

// SetFixpipeNz2ndFlag's three arguments, 16 bits each from the lowest.
inline void set_nd_para(uint64_t config, HOSTCORE_SITE) {
  AscendC::SetFixpipeNz2ndFlag(static_cast<uint16_t>(config), static_cast<uint16_t>(config >> 16),
                               static_cast<uint16_t>(config >> 32), site);
}
inline void set_quant_pre(uint64_t scale, HOSTCORE_SITE) {
  AscendC::SetFixpipePreQuantFlag(scale, site);
}
inline void set_padding(uint64_t bits, HOSTCORE_SITE) {
  hostcore::detail::cube_registers(site).padding = bits;
}

#undef HOSTCORE_AT
