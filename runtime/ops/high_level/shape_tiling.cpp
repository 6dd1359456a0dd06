#include "tiling/shape_tiling.h"

#include <algorithm>

#include "base/message.h"
#include "hostcore/blocks.h"

namespace {

using hostcore::InputError;
using hostcore::kBlockBytes;
using hostcore::message;
using platform_ascendc::PlatformAscendC;

// All dimensions but the last count as rows.
struct Rows {
  uint32_t rows;
  uint32_t columns;
};

bool is_countable(const ge::Shape& shape) {
  return shape.GetDimNum() != 0 && shape.GetShapeSize() > 0 && shape.GetShapeSize() <= UINT32_MAX;
}

bool is_float_size(uint32_t bytes) { return bytes == 2 || bytes == 4; }

Rows rows_of(const char* api, const ge::Shape& shape, uint32_t type_size = 4) {
  if (!is_countable(shape)) {
    throw InputError(message("{} needs a shape of 1 to {} elements", api, UINT32_MAX));
  }
  if (type_size != 1 && !is_float_size(type_size) && type_size != 8) {
    throw InputError(message("{}'s element size is {}, not 1, 2, 4 or 8 bytes", api, type_size));
  }
  const std::int64_t columns = shape.GetDim(shape.GetDimNum() - 1);
  return {static_cast<uint32_t>(shape.GetShapeSize() / columns), static_cast<uint32_t>(columns)};
}

uint32_t whole_blocks(std::uint64_t bytes) {
  return static_cast<uint32_t>(
      std::min(hostcore::round_up(std::max<std::uint64_t>(bytes, 1), kBlockBytes),
               hostcore::round_down(UINT32_MAX, kBlockBytes)));
}

uint32_t row_scratch(Rows shape) {
  return whole_blocks(std::uint64_t{shape.columns} * sizeof(float));
}

void scratch_range(Rows shape, uint32_t& most, uint32_t& least) {
  least = row_scratch(shape);
  most = whole_blocks(std::uint64_t{least} * shape.rows);
}

// For calls that only move data: a repeat for each of sixteen rows at most.
void staging_range(Rows shape, uint32_t& most, uint32_t& least) {
  least = hostcore::kRepeatBytes;
  most = least * std::min(shape.rows, 16U);
}

// B and S of a shape that ends in H.
std::pair<uint32_t, uint32_t> batch_and_sequence(const ge::Shape& shape, Rows rows) {
  const auto batch = static_cast<uint32_t>(shape.GetDimNum() > 2 ? shape.GetDim(0) : 1);
  return {batch, rows.rows / batch};
}

ge::Shape as_stored(const ge::Shape& shape) {
  std::vector<std::int64_t> dims = shape.GetDims();
  if (dims.size() == 4) dims.pop_back();
  return ge::Shape(std::move(dims));
}

bool sorts_proposals(const PlatformAscendC& platform) {
  return platform.chip().is_in(arch_set(hostcore::Arch::Ascend310P, hostcore::Arch::Ascend910A));
}

}  // namespace

void hostcore::detail::row_scratch_range(const char* api, const ge::Shape& shape, uint32_t& most,
                                         uint32_t& least) {
  scratch_range(rows_of(api, shape), most, least);
}

namespace AscendC {

uint32_t GetSoftMaxMaxTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize, bool) {
  const Rows shape = rows_of("GetSoftMaxMaxTmpSize", srcShape, dataTypeSize);
  return whole_blocks(std::uint64_t{row_scratch(shape)} * shape.rows);
}

uint32_t GetSoftMaxMinTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize, bool) {
  return row_scratch(rows_of("GetSoftMaxMinTmpSize", srcShape, dataTypeSize));
}

void SoftMaxTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize,
                       uint32_t localWorkSpaceSize, hostcore::detail::SoftMaxTilingOut tiling) {
  const auto [m, k] = rows_of("SoftMaxTilingFunc", srcShape, dataTypeSize);
  const uint32_t block = kBlockBytes / dataTypeSize;
  const uint32_t split = std::clamp(localWorkSpaceSize / row_scratch({m, k}), 1U, m);
  const uint32_t tail = m % split;
  tiling.set({m, k, m * k, m, block, m * block, split, k, split * k, split, block, split * block,
              m / split, tail, tail * k, tail * block});
}

bool GetRmsNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                             uint32_t& minValue, bool) {
  if (!is_countable(srcShape) || !is_float_size(typeSize)) return false;
  scratch_range(rows_of("GetRmsNormMaxMinTmpSize", srcShape), maxValue, minValue);
  return true;
}

bool GetRmsNormTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape, uint32_t,
                          uint32_t typeSize, hostcore::detail::RmsNormTilingOut tiling, bool) {
  if (!is_countable(srcShape) || !is_countable(originSrcShape) || !is_float_size(typeSize)) {
    return false;
  }
  const Rows stored = rows_of("GetRmsNormTilingInfo", srcShape);
  const Rows original = rows_of("GetRmsNormTilingInfo", originSrcShape);
  if (original.columns > stored.columns) return false;
  const auto [batch, sequence] = batch_and_sequence(srcShape, stored);
  tiling.set({batch, sequence, stored.columns, original.columns});
  return true;
}

void GetLayerNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool,
                               uint32_t& maxValue, uint32_t& minValue) {
  scratch_range(rows_of("GetLayerNormMaxMinTmpSize", as_stored(srcShape), typeSize), maxValue,
                minValue);
}

void GetLayerNormNDTilingInfo(const ge::Shape& srcShape, uint32_t, uint32_t typeSize, bool,
                              hostcore::detail::LayerNormTilingOut tiling) {
  const Rows stored = rows_of("GetLayerNormNDTilingInfo", as_stored(srcShape), typeSize);
  const std::int64_t original = srcShape.GetDim(srcShape.GetDimNum() - 1);
  if (original < 1 || original > stored.columns) {
    throw InputError(message("GetLayerNormNDTilingInfo's rows have {} elements, stored in {}",
                             original, stored.columns));
  }
  const auto [batch, sequence] = batch_and_sequence(srcShape, stored);
  tiling.set({batch, sequence, stored.columns, static_cast<uint32_t>(original),
              stored.rows * stored.columns, stored.rows});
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
  const Rows stored = rows_of("PadTilingFunc", srcShape, typeSize);
  tiling.set({stored.rows, stored.columns, rows_of("PadTilingFunc", oriSrcShape).columns});
}

void GetUnPadMaxMinTmpSize(const PlatformAscendC&, const ge::Shape& srcShape, uint32_t typeSize,
                           uint32_t& maxValue, uint32_t& minValue) {
  staging_range(rows_of("GetUnPadMaxMinTmpSize", srcShape, typeSize), maxValue, minValue);
}

void UnPadTilingFunc(const ge::Shape& srcShape, uint32_t, uint32_t typeSize,
                     hostcore::detail::UnPadTilingOut tiling) {
  const Rows shape = rows_of("UnPadTilingFunc", srcShape, typeSize);
  tiling.set({shape.rows, shape.columns});
}

void GetCumSumMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool, bool,
                            uint32_t& maxValue, uint32_t& minValue) {
  scratch_range(rows_of("GetCumSumMaxMinTmpSize", srcShape, typeSize), maxValue, minValue);
}

// One partial sum for each repeat.
void GetSumMaxMinTmpSize(uint32_t n, uint32_t typeSize, bool, uint32_t& maxValue,
                         uint32_t& minValue) {
  const Rows row = rows_of("GetSumMaxMinTmpSize", ge::Shape({n}), typeSize);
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
