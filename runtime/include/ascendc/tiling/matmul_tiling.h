#pragma once

#include <cstdint>
#include <cstring>

#include "hostcore/detail/matmul_tiler.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

// The host's tilers for the Matmul API. Set the types and shapes, then call GetTiling. Every call
// returns 0, or -1 when it fails; a tiling that is returned fits the chip.

namespace optiling {

BEGIN_TILING_DATA_DEF(TCubeTiling)
#define HOSTCORE_DEFINE_FIELD(name) TILING_DATA_FIELD_DEF(std::int32_t, name)
HOSTCORE_CUBE_TILING_FIELDS(HOSTCORE_DEFINE_FIELD)
#undef HOSTCORE_DEFINE_FIELD
END_TILING_DATA_DEF

static_assert(sizeof(TCubeTiling) == sizeof(::TCubeTiling), "the two forms have one layout");

}  // namespace optiling

namespace matmul_tiling {

enum class TPosition : std::int32_t {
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
  MAX
};
using ::CubeFormat;
enum class MatrixTraverse : std::int32_t { NOSET, FIRSTM, FIRSTN };

// The values are ge::DataType's, since tiling code casts from one to the other.
enum class DataType : std::int32_t {
  DT_FLOAT = 0,
  DT_FLOAT16 = 1,
  DT_INT8 = 2,
  DT_INT32 = 3,
  DT_UINT8 = 4,
  DT_INT16 = 6,
  DT_UINT16 = 7,
  DT_UINT32 = 8,
  DT_INT64 = 9,
  DT_UINT64 = 10,
  DT_BF16 = 27,
  DT_BFLOAT16 = DT_BF16,
  DT_UNDEFINED = 28,
  DT_INT4 = 29,
  DT_MAX = 34
};

enum class DequantType : std::int32_t { SCALAR, TENSOR };

enum class ScheduleType : std::int32_t { INNER_PRODUCT, OUTER_PRODUCT };

// Of these, only the order of the blocks shows in a result.
struct MatmulConfigParams {
  MatmulConfigParams(std::int32_t type = 1, bool cachesUb = false,
                     ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                     MatrixTraverse order = MatrixTraverse::NOSET, bool convertsInUb = false)
      : mmConfigType(type),
        enableL1CacheUB(cachesUb),
        scheduleType(schedule),
        traverse(order),
        enVecND2NZ(convertsInUb) {}

  std::int32_t mmConfigType;
  bool enableL1CacheUB;
  ScheduleType scheduleType;
  MatrixTraverse traverse;
  bool enVecND2NZ;
};

struct PlatformInfo {
  platform_ascendc::SocVersion socVersion = platform_ascendc::SocVersion::ASCEND910B;
  std::uint64_t l1Size = 0;
  std::uint64_t l0CSize = 0;
  std::uint64_t ubSize = 0;
  std::uint64_t l0ASize = 0;
  std::uint64_t l0BSize = 0;
};

class MatmulApiTilingBase {
 public:
  MatmulApiTilingBase() : MatmulApiTilingBase(platform_ascendc::PlatformAscendC()) {}
  explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& platform)
      : request_(platform.chip()) {}
  explicit MatmulApiTilingBase(const PlatformInfo& platform) : MatmulApiTilingBase() {
    request_.l1_bytes = static_cast<std::int64_t>(platform.l1Size);
    request_.l0c_bytes = static_cast<std::int64_t>(platform.l0CSize);
    request_.ub_bytes = static_cast<std::int64_t>(platform.ubSize);
    request_.l0a_bytes = static_cast<std::int64_t>(platform.l0ASize);
    request_.l0b_bytes = static_cast<std::int64_t>(platform.l0BSize);
  }

  std::int32_t SetAType(TPosition pos, CubeFormat format, DataType type, bool isTrans = false) {
    return describe(request_.a, pos, format, type, isTrans);
  }
  std::int32_t SetBType(TPosition pos, CubeFormat format, DataType type, bool isTrans = false) {
    return describe(request_.b, pos, format, type, isTrans);
  }
  std::int32_t SetCType(TPosition pos, CubeFormat format, DataType type) {
    return describe(request_.c, pos, format, type, false);
  }
  std::int32_t SetBiasType(TPosition pos, CubeFormat format, DataType type) {
    return describe(request_.bias, pos, format, type, false);
  }
  std::int32_t SetDequantType(DequantType type) {
    request_.scales_columns = type == DequantType::TENSOR;
    return 0;
  }

  std::int32_t SetShape(std::int32_t m, std::int32_t n, std::int32_t k) {
    request_.shape = {m, n, k};
    return m > 0 && n > 0 && k > 0 ? 0 : -1;
  }
  std::int32_t SetOrgShape(std::int32_t orgM, std::int32_t orgN, std::int32_t orgK) {
    return SetOrgShape(orgM, orgN, orgK, orgK);
  }
  std::int32_t SetOrgShape(std::int32_t orgM, std::int32_t orgN, std::int32_t orgKa,
                           std::int32_t orgKb) {
    request_.whole = {orgM, orgN, orgKa};
    request_.whole_kb = orgKb;
    return orgM > 0 && orgN > 0 && orgKa > 0 && orgKb > 0 ? 0 : -1;
  }

  std::int32_t EnableBias(bool isBias = false) {
    request_.has_bias = isBias;
    return 0;
  }
  std::int32_t SetBias(bool isBias = false) { return EnableBias(isBias); }

  // -1 leaves a size to the tiler.
  std::int32_t SetFixSplit(std::int32_t baseM = -1, std::int32_t baseN = -1,
                           std::int32_t baseK = -1) {
    request_.base = {baseM, baseN, baseK};
    return baseM != 0 && baseN != 0 && baseK != 0 ? 0 : -1;
  }
  std::int32_t SetSplitRange(std::int32_t maxBaseM = -1, std::int32_t maxBaseN = -1,
                             std::int32_t maxBaseK = -1, std::int32_t minBaseM = -1,
                             std::int32_t minBaseN = -1, std::int32_t minBaseK = -1) {
    request_.most_base = {maxBaseM, maxBaseN, maxBaseK};
    request_.least_base = {minBaseM, minBaseN, minBaseK};
    return 0;
  }
  // Bytes; -1 keeps what the chip has.
  std::int32_t SetBufferSpace(std::int32_t l1Size = -1, std::int32_t l0CSize = -1,
                              std::int32_t ubSize = -1, std::int32_t btSize = -1) {
    limit(request_.l1_bytes, l1Size);
    limit(request_.l0c_bytes, l0CSize);
    limit(request_.ub_bytes, ubSize);
    limit(request_.bias_table_bytes, btSize);
    return 0;
  }
  std::int32_t SetTraverse(MatrixTraverse traverse) {
    request_.along_n_first = traverse == MatrixTraverse::FIRSTN;
    return 0;
  }

  // For IterateBatch. The shape is that of one product, and with LayoutMode::NORMAL this is all.
  std::int32_t SetBatchInfoForNormal(std::int32_t batchA, std::int32_t batchB, std::int32_t m,
                                     std::int32_t n, std::int32_t k) {
    if (request_.shape.m == -1) SetShape(m, n, k);
    return SetALayout(batchA, m, 1, 1, k) | SetBLayout(batchB, n, 1, 1, k) |
           SetCLayout(batchA > batchB ? batchA : batchB, m, 1, 1, n) |
           SetBatchNum(batchA > batchB ? batchA : batchB);
  }
  // For the other layouts: b x n x g matrices, each s x d.
  std::int32_t SetALayout(std::int32_t b, std::int32_t s, std::int32_t n, std::int32_t g,
                          std::int32_t d) {
    return lay_out(request_.a, b, s, n, g, d);
  }
  std::int32_t SetBLayout(std::int32_t b, std::int32_t s, std::int32_t n, std::int32_t g,
                          std::int32_t d) {
    return lay_out(request_.b, b, s, n, g, d);
  }
  std::int32_t SetCLayout(std::int32_t b, std::int32_t s, std::int32_t n, std::int32_t g,
                          std::int32_t d) {
    return lay_out(request_.c, b, s, n, g, d);
  }
  std::int32_t SetBatchNum(std::int32_t batch) {
    request_.batch = batch;
    return batch > 0 ? 0 : -1;
  }

  void SetMatmulConfigParams(const MatmulConfigParams& params) {
    if (params.traverse != MatrixTraverse::NOSET) SetTraverse(params.traverse);
  }
  void SetMatmulConfigParams(std::int32_t mmConfigType = 1, bool enableL1CacheUB = false,
                             ScheduleType scheduleType = ScheduleType::INNER_PRODUCT,
                             MatrixTraverse traverse = MatrixTraverse::NOSET,
                             bool enVecND2NZ = false) {
    SetMatmulConfigParams(
        MatmulConfigParams(mmConfigType, enableL1CacheUB, scheduleType, traverse, enVecND2NZ));
  }
  // It steers the vendor's choice among tilings that all give the same result.
  std::int32_t SetDoubleBuffer(bool /*a*/, bool /*b*/, bool /*c*/, bool /*bias*/,
                               bool /*transND2NZ*/ = true, bool /*transNZ2ND*/ = true) {
    return 0;
  }

  std::int64_t GetTiling(::TCubeTiling& tiling) {
    failure_ = hostcore::detail::tile_matmul(request_, result_);
    if (!failure_.empty()) return -1;
    tiling = result_;
    return 0;
  }
  std::int64_t GetTiling(optiling::TCubeTiling& tiling) {
    ::TCubeTiling plain;
    if (GetTiling(plain) != 0) return -1;
    std::memcpy(static_cast<void*>(&tiling), &plain, sizeof(plain));
    return 0;
  }

  // Of the last tiling, or as fixed.
  std::int32_t GetBaseM() const { return result_.baseM != 0 ? result_.baseM : request_.base.m; }
  std::int32_t GetBaseN() const { return result_.baseN != 0 ? result_.baseN : request_.base.n; }
  std::int32_t GetBaseK() const { return result_.baseK != 0 ? result_.baseK : request_.base.k; }

  // Not part of Ascend C: why GetTiling returned -1.
  std::string failure() const { return failure_.c_str(); }

 protected:
  hostcore::detail::MatmulRequest request_;
  ::TCubeTiling result_;

 private:
  static void limit(std::int64_t& bytes, std::int32_t most) {
    if (most >= 0 && most < bytes) bytes = most;
  }

  static std::int32_t lay_out(hostcore::detail::MatmulRequest::Matrix& matrix, std::int32_t b,
                              std::int32_t s, std::int32_t n, std::int32_t g, std::int32_t d) {
    matrix.layout = {{b, s, n, g, d}};
    return b > 0 && s > 0 && n > 0 && g > 0 && d > 0 ? 0 : -1;
  }

  static std::int32_t describe(hostcore::detail::MatmulRequest::Matrix& matrix, TPosition pos,
                               CubeFormat format, DataType type, bool transposed) {
    matrix.in_ub = pos >= TPosition::VECIN && pos <= TPosition::VECCALC;
    matrix.in_l1 = pos == TPosition::TSCM;
    matrix.is_nz = format == CubeFormat::NZ;
    matrix.transposed = transposed;
    return matrix.set_type(static_cast<int>(type)) ? 0 : -1;
  }

  hostcore::AbiString failure_;
};

// For one core.
class MatmulApiTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;

  // The most cores to use: cube cores under ASCENDC_CUBE_ONLY, and otherwise vector cores.
  std::int32_t SetDim(std::int32_t dim) {
    request_.cores = dim;
    return dim > 0 ? 0 : -1;
  }
  std::int32_t SetSingleShape(std::int32_t singleM = -1, std::int32_t singleN = -1,
                              std::int32_t singleK = -1) {
    request_.single = {singleM, singleN, singleK};
    return 0;
  }
  std::int32_t SetSingleRange(std::int32_t maxM = -1, std::int32_t maxN = -1,
                              std::int32_t maxK = -1, std::int32_t minM = -1,
                              std::int32_t minN = -1, std::int32_t minK = -1) {
    request_.most_single = {maxM, maxN, maxK};
    request_.least_single = {minM, minN, minK};
    return 0;
  }
  std::int32_t SetAlignSplit(std::int32_t alignM, std::int32_t alignN, std::int32_t alignK) {
    request_.single_unit = {alignM, alignN, alignK};
    return 0;
  }
  // The kernel then zeroes C, and adds to it atomically.
  void EnableMultiCoreSplitK(bool splits) { request_.may_split_k = splits; }
  void SetSplitK(bool splits) { EnableMultiCoreSplitK(splits); }

  // Both are valid after GetTiling.
  std::int32_t GetSingleShape(std::int32_t& m, std::int32_t& n, std::int32_t& k) const {
    m = result_.singleCoreM;
    n = result_.singleCoreN;
    k = result_.singleCoreK;
    return result_.usedCoreNum != 0 ? 0 : -1;
  }
  std::int32_t GetCoreNum(std::int32_t& dim, std::int32_t& mDim, std::int32_t& nDim) const {
    if (result_.usedCoreNum == 0) return -1;
    const hostcore::detail::MatmulRequest::Sizes shape = request_.computed_shape();
    dim = result_.usedCoreNum;
    mDim = (shape.m - 1) / result_.singleCoreM + 1;
    nDim = (shape.n - 1) / result_.singleCoreN + 1;
    return 0;
  }
};

// For batches, on one core or several.
class BatchMatmulTiling : public MultiCoreMatmulTiling {
 public:
  using MultiCoreMatmulTiling::MultiCoreMatmulTiling;
};

}  // namespace matmul_tiling
