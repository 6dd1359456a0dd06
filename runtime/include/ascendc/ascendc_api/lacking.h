#pragma once

#include "ascendc_api/cube_load.h"
#include "ascendc_api/undocumented.h"
#include "hostcore/detail/lacking.h"

// Calls that Ascend C has and hostcore lacks. A kernel that only mentions one builds; one that
// reaches it stops with `unsupported`.
namespace AscendC {

enum class AtomicDtype {
  ATOMIC_NONE,
  ATOMIC_F32,
  ATOMIC_F16,
  ATOMIC_S16,
  ATOMIC_S32,
  ATOMIC_S8,
  ATOMIC_BF16
};
enum class AtomicOp { ATOMIC_SUM };

struct SliceInfo {
  constexpr SliceInfo(uint32_t first = 0, uint32_t last = 31, uint32_t gap = 0, uint32_t blocks = 1,
                      uint32_t length = 0)
      : startIndex(first), endIndex(last), stride(gap), burstLen(blocks), shapeValue(length) {}

  uint32_t startIndex, endIndex, stride, burstLen, shapeValue;
};

template <class T, template <class> class To, template <class> class From>
void DataCopy(const To<T>&, const From<T>&, const SliceInfo*, const SliceInfo*, uint32_t = 1,
              HOSTCORE_SITE) {
  hc::lack("DataCopy with SliceInfo", site);
}
template <class T, class Params>
void DataCopyPad(const LocalTensor<T>&, const LocalTensor<T>&, const Params&, const Nd2NzParams&,
                 HOSTCORE_SITE) {
  hc::lack("DataCopyPad to TSCM", site);
}

// For SoftmaxFlashV3.
struct SoftMaxParams {
  uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0, loopCnt = 1, splitMeanCnt = 8;
  float alpha = 0.9375F;
};

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE };
template <PipeMode>
struct GroupBarrier {
  GroupBarrier(GM_ADDR, uint32_t, uint32_t, HOSTCORE_SITE) { hc::lack("GroupBarrier", site); }
  HOSTCORE_LACKED_METHOD(void, Arrive)
  HOSTCORE_LACKED_METHOD(void, Wait)
};

HOSTCORE_LACKED(void, LoadDataWithSparse)
HOSTCORE_LACKED(void, MmadWithSparse)
HOSTCORE_LACKED(void, LoadImageToLocal)
HOSTCORE_LACKED(void, SetAippFunctions)
HOSTCORE_LACKED(void, SetFixPipeClipRelu)
HOSTCORE_LACKED(void, SetFixPipeAddr)
HOSTCORE_LACKED(void, SetFixpipeLeakyReluAlpha)
HOSTCORE_LACKED(void, CheckLocalMemoryIA)
HOSTCORE_LACKED_ON_TENSORS(TransData)
HOSTCORE_LACKED(void, BilinearInterpolation)
HOSTCORE_LACKED(void, VectorPadding)
HOSTCORE_LACKED(void, DataCopyTranspose)
HOSTCORE_LACKED(void, SoftmaxFlashV3)
HOSTCORE_LACKED(void, SetStoreAtomicConfig)
HOSTCORE_LACKED(void, GetStoreAtomicConfig)
HOSTCORE_LACKED(void, LoadUnzipIndex)
HOSTCORE_LACKED(void, LoadDataUnzip)
HOSTCORE_LACKED(int64_t, GetProgramCounter)

}  // namespace AscendC

// The compiler's built-ins.
enum ConvRelu_t : uint8_t { CRMODE_NONE, CRMODE_F32toF16_NONE, CRMODE_F32toF16_RELU };
HOSTCORE_LACKED_BUILT_IN(void, vgather)
HOSTCORE_LACKED_BUILT_IN(void, vgatherb)
HOSTCORE_LACKED_BUILT_IN(void, vreducev2)
HOSTCORE_LACKED_BUILT_IN(void, vmrgsort4)
HOSTCORE_LACKED_BUILT_IN(void, set_va_reg_sb)
HOSTCORE_LACKED_BUILT_IN(void, scatter_vnchwconv_b8)
HOSTCORE_LACKED_BUILT_IN(void, scatter_vnchwconv_b16)
HOSTCORE_LACKED_BUILT_IN(void, scatter_vnchwconv_b32)
HOSTCORE_LACKED_BUILT_IN(void, copy_ubuf_to_cbuf)
HOSTCORE_LACKED_BUILT_IN(void, copy_cbuf_to_bt)
HOSTCORE_LACKED_BUILT_IN(void, load_gm_to_ca)
HOSTCORE_LACKED_BUILT_IN(void, load_gm_to_cb)
HOSTCORE_LACKED_BUILT_IN(void, load_gm_to_cbuf)
HOSTCORE_LACKED_BUILT_IN(void, create_cbuf_matrix)
HOSTCORE_LACKED_BUILT_IN(void, img2colv2_cbuf_to_ca)
HOSTCORE_LACKED_BUILT_IN(void, img2colv2_cbuf_to_cb)
HOSTCORE_LACKED_BUILT_IN(void, set_fmatrix)
HOSTCORE_LACKED_BUILT_IN(void, set_fpc)
HOSTCORE_LACKED_BUILT_IN(void, set_ctrl)
HOSTCORE_LACKED_BUILT_IN(void, vreduce)
HOSTCORE_LACKED_BUILT_IN(void, vconcat)
HOSTCORE_LACKED_BUILT_IN(void, vextract)
HOSTCORE_LACKED_BUILT_IN(void, vconv_s42f16)
HOSTCORE_LACKED_BUILT_IN(void, vconv_f162s4)
HOSTCORE_LACKED_BUILT_IN(void, copy_cbuf_to_ubuf)
HOSTCORE_LACKED_BUILT_IN(void, copy_matrix_cc_to_ubuf)
HOSTCORE_LACKED_BUILT_IN(void, copy_matrix_ubuf_to_cc)
HOSTCORE_LACKED_BUILT_IN(void, load_cbuf_to_ca_s4)
HOSTCORE_LACKED_BUILT_IN(void, load_cbuf_to_cb_s4)
HOSTCORE_LACKED_BUILT_IN(void, mad_s4)
HOSTCORE_LACKED_BUILT_IN(void, img2col_cbuf_to_ca)
HOSTCORE_LACKED_BUILT_IN(void, set_l1_3d_size)
HOSTCORE_LACKED_BUILT_IN(void, set_l3d_rpt)
HOSTCORE_LACKED_BUILT_IN(void, set_lrelu_alpha)
HOSTCORE_LACKED_BUILT_IN(void, set_st_atomic_cfg)
HOSTCORE_LACKED_BUILT_IN(void, hset_flag)
HOSTCORE_LACKED_BUILT_IN(void, hwait_flag)
HOSTCORE_LACKED_BUILT_IN(void, dc_preload)
HOSTCORE_LACKED_BUILT_IN(void, st_dev)
HOSTCORE_LACKED_BUILT_IN(int64_t, ld_dev)
HOSTCORE_LACKED_BUILT_IN(int64_t, get_rsvd_cnt)
HOSTCORE_LACKED_BUILT_IN(int64_t, get_vms4_sr)
HOSTCORE_LACKED_BUILT_IN(int64_t, get_max_min_cnt)
HOSTCORE_LACKED_BUILT_IN(int64_t, get_ctrl)
HOSTCORE_LACKED_BUILT_IN(int64_t, get_coreid)

namespace ascendc_undocumented {

// Samples of 2023 use this name, and nothing says whether it is a type or a function, or what it
// gives. It builds as either, and stops a kernel that gives it a value or takes one from it.
struct ParamOffset {
  ParamOffset() = default;
  ParamOffset(hostcore::detail::AnyArgument first, HOSTCORE_FOUR_MORE, HOSTCORE_FOUR_MORE) {
    hostcore::detail::lack("ParamOffset", first.site);
  }
  operator uint32_t() const {
    hostcore::detail::lack("ParamOffset", hostcore::detail::Site::nowhere());
  }
};

}  // namespace ascendc_undocumented
