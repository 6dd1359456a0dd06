#pragma once

#include "ascendc_api/dialect.h"
#include "ascendc_api/shape_info.h"
#include "hostcore/detail/buffers.h"
#include "hostcore/detail/print.h"
#include "hostcore/detail/scalar_access.h"
#include "hostcore/detail/tensor_address.h"

namespace AscendC {

enum class TPosition : uint8_t {
  GM,
  A1,
  A2,
  B1,
  B2,
  C1,
  C2,
  CO1,
  CO2,
  VECIN,
  VECOUT,
  VECCALC,
  LCM = VECCALC,
  SPM,
  SHM = SPM,
  TSCM,
  C2PIPE2GM,
  C2PIPE2LOCAL,
  MAX
};
using QuePosition = TPosition;

enum class CacheMode : uint8_t {
  CACHE_MODE_DISABLE,
  CACHE_MODE_NORMAL,
  CACHE_MODE_LAST,
  CACHE_MODE_PERSISTENT = 4
};
enum class CacheRwMode : uint8_t { READ = 1, WRITE, RW };

using hc::TBuffAddr;
// Names one of the buffers that InitBuffer made.
using TBufHandle = uint8_t*;
using TTagType = int32_t;

// A handle to elements in a core's local memory. Copies of it alias the same elements.
template <class T>
class LocalTensor {
 public:
  using PrimType = T;

  LocalTensor() = default;
  // For kernels without a TPipe.
  LocalTensor(TPosition position, uint32_t byteAddress, uint32_t elements, HOSTCORE_SITE)
      : address_(hc::place_tensor(static_cast<hc::Position>(position), byteAddress,
                                  hc::tensor_bytes<T>(elements), site)) {}
  explicit LocalTensor(hc::Local place) : address_(place) {}

  // `dst = a * b` writes into dst's elements, where assigning a tensor rebinds the handle.
  template <class Expression>
  requires requires(const Expression& expression, const LocalTensor& dst) {
    expression.assign_to(dst);
  }
  const LocalTensor& operator=(const Expression& expression) const {
    expression.assign_to(*this);
    return *this;
  }

  T GetValue(uint32_t index, HOSTCORE_SITE) const {
    const auto value = hc::load_scalar<std::remove_const_t<T>>(element(index), site);
    if constexpr (kPacked) return T(value.nibble >> (index % 2 * 4));
    return value;
  }

  template <class Value>
  void SetValue(uint32_t index, Value given, HOSTCORE_SITE) const {
    auto value = static_cast<T>(given);
    if constexpr (kPacked) {
      const int other = GetValue(index ^ 1, site).nibble;
      value.nibble = static_cast<uint8_t>(index % 2 == 0 ? other << 4 | value.nibble
                                                         : value.nibble << 4 | other);
    }
    hc::store_scalar(element(index), value, site);
  }

  T& operator()(hc::Sited<uint32_t> index) const {
    T* address = nullptr;
    access(hc::ScalarOp::Reference, index.value, &address, index.site);
    return *address;
  }

  T* GetPhyAddr(uint32_t offset = 0, HOSTCORE_SITE) const {
    T* address = nullptr;
    access(hc::ScalarOp::Pointer, offset, &address, site);
    return address;
  }

  LocalTensor operator[](uint32_t offset) const {
    return LocalTensor(address_.place + step(offset));
  }

  template <class Other>
  LocalTensor<Other> ReinterpretCast() const {
    return LocalTensor<Other>(address_.place);
  }

  template <class Other>
  void SetAddrWithOffset(const LocalTensor<Other>& source, uint32_t offset) {
    address_.place = source[offset].place();
  }

  void SetAddr(const TBuffAddr& address, HOSTCORE_SITE) {
    address_.place = hc::place_of(address, site);
  }
  TBufHandle GetBufferHandle() const { return reinterpret_cast<TBufHandle>(address_.place.buffer); }

  // Aims the tensor at a byte of the memory that address_.logicPos names, before or after this.
  void InitBuffer(uint32_t byteOffset, uint32_t elements) {
    address_.bufferAddr = byteOffset;
    SetSize(elements);
  }

  void SetShapeInfo(const ShapeInfo& shape, HOSTCORE_SITE) const {
    hc::shape_at(address_.place.buffer, address_.place.offset, site) = shape;
  }
  ShapeInfo GetShapeInfo(HOSTCORE_SITE) const {
    return hc::shape_at(address_.place.buffer, address_.place.offset, site);
  }

  void Print(uint32_t elements, HOSTCORE_SITE) const {
    hc::dump_tensor({hostcore::dtype_of<T>, 0, elements, nullptr, 0, site}, address_.place);
  }
  void Print(HOSTCORE_SITE) const { Print(GetSize(), site); }

  // Takes a C string or a std::string. Returns 0, or -1 if the file cannot be written.
  template <class Name>
  int32_t ToFile(const Name& name, HOSTCORE_SITE) const {
    return hc::save_tensor(address_.place, &name[0], site) ? 0 : -1;
  }

  uint32_t GetSize() const {
    return static_cast<uint32_t>(hc::tensor_elements<T>(address_.place.bytes));
  }
  void SetSize(uint32_t elements) { address_.place.bytes = step(elements); }
  uint32_t GetLength() const { return address_.place.bytes; }
  void SetBufferLen(uint32_t bytes) { address_.place.bytes = bytes; }
  int32_t GetPosition() const {
    return static_cast<int32_t>(hc::position_of(address_.place.buffer));
  }
  int32_t GetUserTag(HOSTCORE_SITE) const { return hc::user_tag(address_.place.buffer, site); }
  void SetUserTag(int32_t tag, HOSTCORE_SITE) const {
    hc::user_tag(address_.place.buffer, site) = tag;
  }

  // Not part of Ascend C.
  const hc::Local& place() const { return address_.place; }
  // What `hostcore cc` makes of GetPhyAddr where a pointer would act otherwise than an integer.
  auto phy_number(uint32_t offset = 0, HOSTCORE_SITE) const {
#ifdef HOSTCORE_DEVICE_BUILD
    return reinterpret_cast<uint64_t>(GetPhyAddr(offset, site));
#else
    return GetPhyAddr(offset, site);
#endif
  }

  hc::TensorAddress address_;  // kernels reach for it

 private:
  static constexpr bool kPacked = hostcore::dtype_of<T> == hostcore::DType::Int4;

  static uint32_t step(uint32_t elements) {
    return static_cast<uint32_t>(hc::tensor_bytes<T>(elements));
  }

  hc::Local element(uint32_t index) const {
    return {address_.place.buffer, address_.place.offset + step(index)};
  }

  void access(hc::ScalarOp op, uint32_t index, void* value, hc::Site site) const {
    hc::issue(hc::LocalScalar{{&hc::local_scalar_unit, site},
                              element(index),
                              op,
                              hostcore::dtype_of<T>,
                              sizeof(T),
                              value});
  }
};

// A handle to elements in GM. Accesses are bounded by the allocation, not by the size given here.
template <class T>
class GlobalTensor {
 public:
  using PrimType = T;

  GlobalTensor() = default;

  void SetGlobalBuffer(const __gm__ T* buffer, uint64_t elements) {
    SetGlobalBuffer(buffer);
    declared_end_ = reinterpret_cast<uintptr_t>(buffer) + hc::tensor_bytes<T>(elements);
  }
  void SetGlobalBuffer(const __gm__ T* buffer) {
    address_ = const_cast<T*>(buffer);
    range_ = hc::find_gm_range(buffer);
    declared_end_ = 0;
  }

  T GetValue(uint64_t index, HOSTCORE_SITE) const {
    const auto value = hc::load_scalar<std::remove_const_t<T>>((*this)[index].place(), site);
    if constexpr (hostcore::dtype_of<T> == hostcore::DType::Int4)
      return T(value.nibble >> (index % 2 * 4));
    return value;
  }

  void SetValue(uint64_t index, T value, HOSTCORE_SITE) const {
    static_assert(hostcore::dtype_of<T> != hostcore::DType::Int4,
                  "hostcore has no SetValue for int4b_t in GM");
    hc::store_scalar((*this)[index].place(), value, site);
  }

  __gm__ T& operator()(hc::Sited<uint64_t> index) const {
    T* address = nullptr;
    access(hc::ScalarOp::Reference, index.value, &address, index.site);
    return *address;
  }

  __gm__ T* GetPhyAddr(uint64_t offset = 0) const { return (*this)[offset].address_; }

  GlobalTensor operator[](uint64_t offset) const {
    GlobalTensor part = *this;
    // As integers, since kernels make pointers far out of range that they never use.
    part.address_ =
        reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(address_) + hc::tensor_bytes<T>(offset));
    return part;
  }

  template <class Other>
  GlobalTensor<Other> ReinterpretCast() const {
    GlobalTensor<Other> other;
    other.address_ = reinterpret_cast<Other*>(address_);
    other.range_ = range_;
    other.declared_end_ = declared_end_;
    return other;
  }

  uint64_t GetSize(HOSTCORE_SITE) const {
    if (declared_end_ == 0 && address_ != nullptr) hc::note_unset_size(site);
    const auto start = reinterpret_cast<uintptr_t>(address_);
    return declared_end_ > start ? hc::tensor_elements<T>(declared_end_ - start) : 0;
  }

  void SetShapeInfo(const ShapeInfo& shape, HOSTCORE_SITE) const {
    hc::shape_at(address_, 0, site) = shape;
  }
  ShapeInfo GetShapeInfo(HOSTCORE_SITE) const { return hc::shape_at(address_, 0, site); }

  // The hint concerns the NPU's L2 alone, and changes no result.
  template <CacheRwMode = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode /*mode*/) {}

  // Not part of Ascend C.
  __gm__ T* phy_number(uint64_t offset = 0) const { return GetPhyAddr(offset); }
  hc::Global place() const {
    return {reinterpret_cast<uint8_t*>(const_cast<std::remove_cv_t<T>*>(address_)), range_,
            reinterpret_cast<const uint8_t*>(declared_end_)};
  }

  __gm__ T* address_ = nullptr;  // kernels reach for it

 private:
  template <class>
  friend class GlobalTensor;

  void access(hc::ScalarOp op, uint64_t index, void* value, hc::Site site) const {
    hc::issue(hc::GlobalScalar{{&hc::global_scalar_unit, site},
                               (*this)[index].place(),
                               op,
                               hostcore::dtype_of<T>,
                               sizeof(T),
                               value});
  }

  const hc::GmRange* range_ = nullptr;
  uintptr_t declared_end_ = 0;
};

// On the device it only makes a tensor smaller, by leaving out its ShapeInfo.
template <class T, TPosition pos = TPosition::GM>
using TensorTrait = T;
template <class T>
using PrimT = T;

}  // namespace AscendC
