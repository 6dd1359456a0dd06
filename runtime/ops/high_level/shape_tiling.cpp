#include "tiling/shape_tiling.h"

#include <bit>

#include "hostcore/detail/softmax.h"
#include "ops/high_level/tiling_shapes.h"
#include "tiling/conversion_tiling.h"
#include "tiling/softmax_tiling.h"

namespace {

using namespace hostcore::host_tiling;
using hostcore::InputError;
using hostcore::kBlockBytes;
using hostcore::message;
using platform_ascendc::PlatformAscendC;

bool sorts_proposals(const PlatformAscendC& platform) {
  return platform.chip().is_in(arch_set(hostcore::Arch::Ascend310P, hostcore::Arch::Ascend910A));
}

}  // namespace

void hostcore::detail::row_scratch_range(const char* api, const ge::Shape& shape, uint32_t& most,
                                         uint32_t& least) {
  scratch_range(rows_of(api, shape), most, least);
}

void hostcore::detail::staging_scratch_range(const char* api, const ge::Shape& shape,
                                             uint32_t& most, uint32_t& least) {
  staging_range(rows_of(api, shape), most, least);
}

namespace AscendC {

uint32_t GetSoftMaxMaxTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize, bool) {
  const RowShape shape = rows_of("GetSoftMaxMaxTmpSize", srcShape, dataTypeSize);
  return whole_blocks(std::uint64_t{row_scratch(shape)} * shape.rows);
}

uint32_t GetSoftMaxMinTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize, bool) {
  return row_scratch(rows_of("GetSoftMaxMinTmpSize", srcShape, dataTypeSize));
}

void SoftMaxTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize,
                       uint32_t localWorkSpaceSize, hostcore::detail::SoftMaxTilingOut tiling) {
  const auto [m, k] = rows_of("SoftMaxTilingFunc", srcShape, dataTypeSize);
  tiling.set(
      hostcore::detail::softmax_tiling(m, k, kBlockBytes / dataTypeSize, localWorkSpaceSize));
}

void SoftMaxFlashV2TilingFunc(const ge::Shape& srcShape, uint32_t, uint32_t dataTypeSize2,
                              uint32_t localWorkSpaceSize,
                              hostcore::detail::SoftMaxTilingOut tiling, bool, bool,
                              bool isFlashOutputBrc) {
  const auto [m, k] = rows_of("SoftMaxFlashV2TilingFunc", srcShape, dataTypeSize2);
  tiling.set(hostcore::detail::softmax_tiling(
      m, k, isFlashOutputBrc ? 1 : kBlockBytes / dataTypeSize2, localWorkSpaceSize));
}

void LogSoftMaxTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize,
                          uint32_t localWorkSpaceSize,
                          hostcore::detail::LogSoftMaxTilingOut tiling) {
  tiling::SoftMaxTiling same;
  SoftMaxTilingFunc(srcShape, dataTypeSize, localWorkSpaceSize, same);
  tiling.set(std::bit_cast<tiling::LogSoftMaxTiling>(same));
}

// A plain matrix counts as H heads of W positions, each one element deep.
void GetTransposeTilingInfo(const ge::Shape& srcShape, uint32_t, uint32_t typeSize,
                            uint32_t transposeType,
                            hostcore::detail::ConfusionTransposeTilingOut tiling) {
  const RowShape plain = rows_of("GetConfusionTransposeTilingInfo", srcShape, typeSize);
  const auto length = [&](std::size_t axis) {
    return static_cast<uint32_t>(srcShape.GetDim(axis));
  };
  if (transposeType == 7 && plain.rows % 16 == 0 && plain.columns % 16 == 0)
    return tiling.set({1, plain.rows, plain.columns, 1});
  if (transposeType >= 1 && transposeType < 7 && srcShape.GetDimNum() == 4)
    return tiling.set({length(0), length(1), length(2), length(3)});
  throw InputError(
      message("GetConfusionTransposeTilingInfo is given type {}; 1 to 6 take the shape [B, N, S, H "
              "/ N], and 7 takes [H, W] in multiples of 16",
              transposeType));
}

void GetBroadCastMaxMinTmpSize(const PlatformAscendC&, const ge::Shape&, const ge::Shape& dstShape,
                               uint32_t typeSize, bool, uint32_t& maxValue, uint32_t& minValue) {
  staging_range(rows_of("GetBroadCastMaxMinTmpSize", dstShape, typeSize), maxValue, minValue);
}

void GetPadMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                         uint32_t& minValue) {
  staging_range(rows_of("GetPadMaxMinTmpSize", srcShape, typeSize), maxValue, minValue);
}

void PadTilingFunc(const ge::Shape& srcShape, const ge::Shape& oriSrcShape, uint32_t,
                   uint32_t typeSize, hostcore::detail::PadTilingOut tiling) {
  const RowShape stored = rows_of("PadTilingFunc", srcShape, typeSize);
  tiling.set({stored.rows, stored.columns, rows_of("PadTilingFunc", oriSrcShape).columns});
}

void GetUnPadMaxMinTmpSize(const PlatformAscendC&, const ge::Shape& srcShape, uint32_t typeSize,
                           uint32_t& maxValue, uint32_t& minValue) {
  staging_range(rows_of("GetUnPadMaxMinTmpSize", srcShape, typeSize), maxValue, minValue);
}

void UnPadTilingFunc(const ge::Shape& srcShape, uint32_t, uint32_t typeSize,
                     hostcore::detail::UnPadTilingOut tiling) {
  const RowShape shape = rows_of("UnPadTilingFunc", srcShape, typeSize);
  tiling.set({shape.rows, shape.columns});
}

void GetCumSumMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool, bool,
                            uint32_t& maxValue, uint32_t& minValue) {
  scratch_range(rows_of("GetCumSumMaxMinTmpSize", srcShape, typeSize), maxValue, minValue);
}

// One partial sum for each repeat.
void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool, uint32_t& maxValue,
                         uint32_t& minValue) {
  const RowShape row = rows_of("GetSumMaxMinTmpSize", ge::Shape({n}), typeSize);
  maxValue = minValue =
      whole_blocks(hostcore::divide_up(row.columns, hostcore::kRepeatBytes / typeSize) * typeSize);
}

void GetMeanMaxMinTmpSize(uint32_t n, uint32_t srcTypeSize, uint32_t accTypeSize,
                          bool isReuseSource, uint32_t& maxValue, uint32_t& minValue) {
  GetSumMaxMinTmpSize(n, accTypeSize, isReuseSource, maxValue, minValue);
  if (accTypeSize <= srcTypeSize) return;
  maxValue = minValue = whole_blocks(minValue + std::uint64_t{n} * accTypeSize);
}

uint32_t GetSortTmpSize(const PlatformAscendC& platform, uint32_t elemCount,
                        uint32_t dataTypeSize) {
  return whole_blocks(std::uint64_t{elemCount} * 8 *
                      (sorts_proposals(platform) ? dataTypeSize : 1));
}

uint32_t GetConcatTmpSize(const PlatformAscendC& platform, uint32_t elemCount,
                          uint32_t dataTypeSize) {
  return sorts_proposals(platform) ? GetSortTmpSize(platform, elemCount, dataTypeSize) : 0;
}

// Two copies of the records that are sorted at once, to merge from one to the other.
bool GetTopKMaxMinTmpSize(const PlatformAscendC& platform, int32_t inner, int32_t outter, bool,
                          bool, TopKMode mode, bool, uint32_t dataTypeSize, uint32_t& maxValue,
                          uint32_t& minValue) {
  if (!is_countable(ge::Shape({outter, inner})) || !is_float_size(dataTypeSize)) return false;
  const uint32_t records =
      static_cast<uint32_t>(inner) * (mode == TopKMode::TOPK_NSMALL ? outter : 2);
  maxValue = minValue = GetSortTmpSize(platform, records, dataTypeSize);
  return true;
}

bool GetTopKMaxMinTmpSize(int32_t inner, int32_t outter, int32_t, bool isReuseSource,
                          bool isInitIndex, TopKMode mode, bool isLargest, int dataType,
                          const TopKConfig&, uint32_t& maxValue, uint32_t& minValue) {
  return GetTopKMaxMinTmpSize(PlatformAscendC(), inner, outter, isReuseSource, isInitIndex, mode,
                              isLargest, dataType == ge::DT_FLOAT16 ? 2 : 4, maxValue, minValue);
}

bool TopKTilingFunc(const PlatformAscendC& platform, int32_t inner, int32_t outter, int32_t k,
                    uint32_t dataTypeSize, bool isInitIndex, TopKMode mode, bool isLargest,
                    hostcore::detail::TopkTilingOut tiling) {
  uint32_t bytes = 0;
  if (k < 1 || k > inner ||
      !GetTopKMaxMinTmpSize(platform, inner, outter, false, isInitIndex, mode, isLargest,
                            dataTypeSize, bytes, bytes)) {
    return false;
  }
  const auto columns = static_cast<uint32_t>(inner);
  tiling.set({bytes / dataTypeSize, columns * outter,
              GetSortTmpSize(platform, columns, dataTypeSize) / dataTypeSize, columns / 32,
              static_cast<uint32_t>(hostcore::round_up(k, 8)),
              static_cast<uint32_t>(hostcore::round_up(k, 16))});
  return true;
}

}  // namespace AscendC
