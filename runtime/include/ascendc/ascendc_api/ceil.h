#pragma once

#include "ascendc_api/tensor.h"
#include "hostcore/detail/ceil.h"

namespace hostcore::detail {

template <class T>
void ceil(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
          const Local* scratch, std::uint32_t count, Site site) {
  static_assert(dtype_of<T> == DType::Float16 || dtype_of<T> == DType::Float32,
                "Ceil takes half or float");
  ceil(dtype_of<T>, dst.place(), src.place(), scratch, count, site);
}

}  // namespace hostcore::detail

namespace AscendC {

// No two of the tensors may overlap. isReuseSource is reserved.
template <class T, bool isReuseSource = false>
void Ceil(const LocalTensor<T>& dst, const LocalTensor<T>& src,
          const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t calCount, HOSTCORE_SITE) {
  hc::ceil(dst, src, &sharedTmpBuffer.place(), calCount, site);
}

// Takes its scratch from the UB that the kernel left unallocated.
template <class T, bool isReuseSource = false>
void Ceil(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t calCount, HOSTCORE_SITE) {
  hc::ceil(dst, src, nullptr, calCount, site);
}

// Without a count, they cover the source.
template <class T, bool isReuseSource = false>
void Ceil(const LocalTensor<T>& dst, const LocalTensor<T>& src,
          const LocalTensor<uint8_t>& sharedTmpBuffer, HOSTCORE_SITE) {
  Ceil(dst, src, sharedTmpBuffer, src.GetSize(), site);
}
template <class T, bool isReuseSource = false>
void Ceil(const LocalTensor<T>& dst, const LocalTensor<T>& src, HOSTCORE_SITE) {
  Ceil(dst, src, src.GetSize(), site);
}

}  // namespace AscendC
