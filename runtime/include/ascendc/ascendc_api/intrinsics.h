#pragma once

#include "ascendc_api/data_copy.h"
#include "ascendc_api/print.h"
#include "ascendc_api/scalar_math.h"
#include "ascendc_api/system.h"

// The compiler's built-ins that lie under the API. Each is the API call that it would be part of.
// A __ubuf__ pointer is a host address from GetPhyAddr or get_imm, or a small offset into UB.
namespace hostcore::detail {

template <class T>
AscendC::LocalTensor<T> ub_tensor(const T* address, Site site) {
  return AscendC::LocalTensor<T>(tensor_at(address, site));
}

template <class T>
AscendC::GlobalTensor<T> gm_tensor(const volatile void* address) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(static_cast<const T*>(const_cast<const void*>(address)));
  return tensor;
}

}  // namespace hostcore::detail

inline int64_t get_block_idx() {
  const auto& core = hostcore::detail::this_core();
  return core.block_index / core.sub_count;
}
inline int64_t get_block_num() { return AscendC::GetBlockNum(); }
inline int64_t get_subblockid() { return AscendC::GetSubBlockIdx(); }
inline int64_t get_subblockdim() { return AscendC::GetSubBlockNum(); }
inline int64_t get_sys_cnt() { return AscendC::GetSystemCycle(); }

// Objects, not macros, since kernels also give these names to variables of their own.
inline constexpr hostcore::detail::BuiltInVariable<get_block_idx> block_idx;
inline constexpr hostcore::detail::BuiltInVariable<get_block_num> block_num;

// The host's address of a byte of UB.
inline uint64_t get_imm(uint64_t offset, HOSTCORE_SITE) {
  const AscendC::LocalTensor<uint8_t> ub(AscendC::TPosition::VECCALC, 0, 0, site);
  return reinterpret_cast<uintptr_t>(ub.GetPhyAddr(0, site)) + offset;
}

constexpr int64_t sff0(uint64_t value) { return AscendC::ScalarGetSFFValue<0>(value); }
constexpr int64_t sff1(uint64_t value) { return AscendC::ScalarGetSFFValue<1>(value); }
constexpr int64_t bcnt0(uint64_t value) { return AscendC::ScalarGetCountOfValue<0>(value); }
constexpr int64_t bcnt1(uint64_t value) { return AscendC::ScalarGetCountOfValue<1>(value); }
constexpr int64_t clz(uint64_t value) { return AscendC::ScalarCountLeadingZero(value); }
constexpr int64_t sflbits(int64_t value) { return AscendC::CountBitsCntSameAsSignBit(value); }
constexpr uint64_t sbitset0(uint64_t word, int64_t bit) {
  return word & ~(uint64_t{1} << (bit & 63));
}
constexpr uint64_t sbitset1(uint64_t word, int64_t bit) { return word | uint64_t{1} << (bit & 63); }
[[noreturn]] inline void trap(HOSTCORE_SITE) { AscendC::Trap(site); }

inline void set_vector_mask(uint64_t high, uint64_t low, HOSTCORE_SITE) {
  AscendC::SetVectorMask<uint16_t>(high, low, site);
}
inline void set_mask_norm(HOSTCORE_SITE) { AscendC::SetMaskNorm(site); }
inline void set_mask_count(HOSTCORE_SITE) { AscendC::SetMaskCount(site); }

inline void set_mov_pad_val(uint64_t bits, HOSTCORE_SITE) { AscendC::SetPadValue(bits, site); }

#define HOSTCORE_RAW_ATOMIC(name, which, value)                                         \
  inline void name(HOSTCORE_SITE) {                                                     \
    using namespace hostcore::detail;                                                   \
    set_state(SetState::Register::which, static_cast<uint64_t>(hostcore::value), site); \
  }
HOSTCORE_RAW_ATOMIC(set_atomic_none, AtomicOp, detail::Atomic::None)
HOSTCORE_RAW_ATOMIC(set_atomic_add, AtomicOp, detail::Atomic::Add)
HOSTCORE_RAW_ATOMIC(set_atomic_max, AtomicOp, detail::Atomic::Max)
HOSTCORE_RAW_ATOMIC(set_atomic_min, AtomicOp, detail::Atomic::Min)
HOSTCORE_RAW_ATOMIC(set_atomic_f32, AtomicType, DType::Float32)
HOSTCORE_RAW_ATOMIC(set_atomic_f16, AtomicType, DType::Float16)
HOSTCORE_RAW_ATOMIC(set_atomic_bf16, AtomicType, DType::BFloat16)
HOSTCORE_RAW_ATOMIC(set_atomic_s32, AtomicType, DType::Int32)
HOSTCORE_RAW_ATOMIC(set_atomic_s16, AtomicType, DType::Int16)
HOSTCORE_RAW_ATOMIC(set_atomic_s8, AtomicType, DType::Int8)
#undef HOSTCORE_RAW_ATOMIC

// `config` has the mode in bits 4 and 5, and the flag's id from bit 8.
inline void ffts_cross_core_sync(pipe_t pipe, uint64_t config, HOSTCORE_SITE) {
  using namespace hostcore::detail;
  mark_pairing();
  set_core_flag(config >> 4 & 3, Pipe{pipe}, config >> 8 & 0xF, site);
}
inline void wait_flag_dev(int64_t id, HOSTCORE_SITE) {
  AscendC::CrossCoreWaitFlag(static_cast<uint16_t>(id), site);
}
inline void set_ffts_base_addr(uint64_t address) { AscendC::SetSyncBaseAddr(address); }

enum mem_dsb_t : uint8_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };
inline void dsb(mem_dsb_t /*kind*/) { AscendC::Barrier(); }

enum cache_line_t : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

inline void dcci(const volatile void* address, uint64_t entire,
                 uint64_t destination = CACHELINE_ALL, HOSTCORE_SITE) {
  using namespace hostcore::detail;
  flush_cache(gm_tensor<uint8_t>(address).place(), entire != 0, destination, site);
}

// Lengths and gaps are 32-byte blocks. The stream id only steers the NPU's address translation.
#define HOSTCORE_RAW_COPY(name, to, from)                                                         \
  inline void name(void* dst, const void* src, uint8_t /*sid*/, uint16_t bursts, uint16_t length, \
                   uint16_t srcGap, uint16_t dstGap, HOSTCORE_SITE) {                             \
    AscendC::DataCopy(to(uint8_t, dst), from(uint8_t, src),                                       \
                      AscendC::DataCopyParams(bursts, length, srcGap, dstGap), site);             \
  }
#define HOSTCORE_UB(T, address) hostcore::detail::ub_tensor(static_cast<const T*>(address), site)
#define HOSTCORE_GM(T, address) hostcore::detail::gm_tensor<T>(address)
HOSTCORE_RAW_COPY(copy_gm_to_ubuf, HOSTCORE_UB, HOSTCORE_GM)
HOSTCORE_RAW_COPY(copy_ubuf_to_gm, HOSTCORE_GM, HOSTCORE_UB)
HOSTCORE_RAW_COPY(copy_ubuf_to_ubuf, HOSTCORE_UB, HOSTCORE_UB)
#undef HOSTCORE_RAW_COPY

// DataCopyPad, with its units. Paddings apply on the way in only.
#define HOSTCORE_RAW_PADDED_COPIES(bits)                                                           \
  template <class T = uint##bits##_t>                                                              \
  void copy_gm_to_ubuf_align_b##bits(void* dst, const void* src, uint8_t /*sid*/, uint16_t bursts, \
                                     uint32_t bytes, uint8_t left, uint8_t right, uint32_t srcGap, \
                                     uint32_t dstGap, HOSTCORE_SITE) {                             \
    AscendC::DataCopyPad(HOSTCORE_UB(T, dst), HOSTCORE_GM(T, src),                                 \
                         {bursts, bytes, srcGap, dstGap, 0}, {false, left, right, 0}, site);       \
  }                                                                                                \
  template <class T = uint##bits##_t>                                                              \
  void copy_ubuf_to_gm_align_b##bits(void* dst, const void* src, uint8_t /*sid*/, uint16_t bursts, \
                                     uint32_t bytes, uint8_t /*left*/, uint8_t /*right*/,          \
                                     uint32_t srcGap, uint32_t dstGap, HOSTCORE_SITE) {            \
    AscendC::DataCopyPad(HOSTCORE_GM(T, dst), HOSTCORE_UB(T, src),                                 \
                         {bursts, bytes, srcGap, dstGap, 0}, site);                                \
  }
HOSTCORE_RAW_PADDED_COPIES(8)
HOSTCORE_RAW_PADDED_COPIES(16)
HOSTCORE_RAW_PADDED_COPIES(32)
#undef HOSTCORE_RAW_PADDED_COPIES

#undef HOSTCORE_UB
#undef HOSTCORE_GM
