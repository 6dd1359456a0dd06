#include "tiling/norm_tiling.h"

#include <optional>

#include "ops/high_level/tiling_shapes.h"

namespace AscendC {
namespace {

using namespace hostcore::host_tiling;
using hostcore::InputError;
using hostcore::message;

// B, S, H as it is stored, and H without its padding.
struct Lengths {
  uint32_t batch, sequence, stored, original;
};

std::optional<Lengths> lengths_of(const ge::Shape& stored, const ge::Shape& original,
                                  uint32_t type_size) {
  if (!is_countable(stored) || !is_countable(original) || !is_float_size(type_size)) return {};
  const RowShape rows = rows_of("", stored);
  const uint32_t columns = rows_of("", original).columns;
  if (columns > rows.columns) return {};
  const auto batch = static_cast<uint32_t>(stored.GetDimNum() > 2 ? stored.GetDim(0) : 1);
  return Lengths{batch, rows.rows / batch, rows.columns, columns};
}

ge::Shape as_stored(const ge::Shape& shape) {
  std::vector<std::int64_t> dims = shape.GetDims();
  if (dims.size() == 4) dims.pop_back();
  return ge::Shape(std::move(dims));
}

// Of LayerNorm's shape, whose fourth length, if any, is H without its padding.
Lengths lengths_of(const char* api, const ge::Shape& shape, uint32_t type_size) {
  const RowShape stored = rows_of(api, as_stored(shape), type_size);
  const std::int64_t original = shape.GetDim(shape.GetDimNum() - 1);
  const auto lengths = lengths_of(as_stored(shape), ge::Shape({original}), 4);
  if (!lengths)
    throw InputError(
        message("{}'s rows have {} elements, stored in {}", api, original, stored.columns));
  return *lengths;
}

template <class Out>
bool set_lengths(const Out& tiling, const std::optional<Lengths>& lengths) {
  if (lengths) tiling.set({lengths->batch, lengths->sequence, lengths->stored, lengths->original});
  return lengths.has_value();
}

// A row for each sample and channel.
RowShape planes_of(const char* api, const ge::Shape& shape, uint32_t type_size, uint32_t groups) {
  rows_of(api, shape, type_size);
  if (shape.GetDimNum() < 3 || groups == 0 || shape.GetDim(1) % groups != 0)
    throw InputError(message("{} needs a shape [N, C, H, W] whose C is a multiple of groupNum, {}",
                             api, groups));
  const auto planes = static_cast<uint32_t>(shape.GetDim(0) * shape.GetDim(1));
  return {planes, static_cast<uint32_t>(shape.GetShapeSize() / planes)};
}

}  // namespace

bool GetRmsNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                             uint32_t& minValue, bool) {
  if (!is_countable(srcShape) || !is_float_size(typeSize)) return false;
  scratch_range(rows_of("GetRmsNormMaxMinTmpSize", srcShape), maxValue, minValue);
  return true;
}

bool GetRmsNormTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape, uint32_t,
                          uint32_t typeSize, hostcore::detail::RmsNormTilingOut tiling, bool) {
  return set_lengths(tiling, lengths_of(srcShape, originSrcShape, typeSize));
}

void GetLayerNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool,
                               uint32_t& maxValue, uint32_t& minValue) {
  scratch_range(rows_of("GetLayerNormMaxMinTmpSize", as_stored(srcShape), typeSize), maxValue,
                minValue);
}

void GetLayerNormNDTilingInfo(const ge::Shape& srcShape, uint32_t, uint32_t typeSize, bool,
                              hostcore::detail::LayerNormTilingOut tiling) {
  const auto [batch, sequence, stored, original] =
      lengths_of("GetLayerNormNDTilingInfo", srcShape, typeSize);
  tiling.set({batch, sequence, stored, original, batch * sequence * stored, batch * sequence});
}

void GetLayerNormNDTilingInfo(const ge::Shape& srcShape, uint32_t, uint32_t typeSize, bool, bool,
                              hostcore::detail::LayerNormSeparateTilingOut tiling) {
  const RowShape rows = rows_of("GetLayerNormNDTilingInfo", srcShape, typeSize);
  tiling.set({rows.rows, rows.columns});
}

void GetGroupNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool,
                               uint32_t groupNum, uint32_t& maxValue, uint32_t& minValue) {
  scratch_range(planes_of("GetGroupNormMaxMinTmpSize", srcShape, typeSize, groupNum), maxValue,
                minValue);
}

void GetGroupNormNDTilingInfo(const ge::Shape& srcShape, uint32_t, uint32_t typeSize, bool,
                              uint32_t groupNum, hostcore::detail::GroupNormTilingOut tiling) {
  const RowShape planes = planes_of("GetGroupNormNDTilingInfo", srcShape, typeSize, groupNum);
  const auto channels = static_cast<uint32_t>(srcShape.GetDim(1));
  const uint32_t samples = planes.rows / channels;
  const uint32_t members = channels / groupNum;
  const uint32_t pitch = whole_blocks(std::uint64_t{planes.columns} * typeSize) / typeSize;
  tiling.set({samples, channels, planes.columns, groupNum, members, pitch, members * pitch,
              samples * groupNum});
}

bool GetBatchNormMaxMinTmpSize(const ge::Shape& srcShape, const ge::Shape&, uint32_t typeSize, bool,
                               uint32_t& maxValue, uint32_t& minValue, bool) {
  return GetRmsNormMaxMinTmpSize(srcShape, typeSize, maxValue, minValue);
}

bool GetBatchNormNDTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape, uint32_t,
                              uint32_t typeSize, bool, hostcore::detail::BatchNormTilingOut tiling,
                              bool) {
  if (!lengths_of(srcShape, originSrcShape, typeSize) ||
      originSrcShape.GetDim(0) > srcShape.GetDim(0))
    return false;
  tiling.set({static_cast<uint32_t>(originSrcShape.GetDim(0)),
              static_cast<uint32_t>(srcShape.GetShapeSize() / srcShape.GetDim(0))});
  return true;
}

bool GetDeepNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool, bool,
                              uint32_t& maxValue, uint32_t& minValue) {
  return GetRmsNormMaxMinTmpSize(srcShape, typeSize, maxValue, minValue);
}

bool GetDeepNormTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape, uint32_t,
                           uint32_t typeSize, bool, bool,
                           hostcore::detail::DeepNormTilingOut tiling) {
  return set_lengths(tiling, lengths_of(srcShape, originSrcShape, typeSize));
}

void GetLayerNormGradMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool,
                                   uint32_t& maxValue, uint32_t& minValue) {
  scratch_range(rows_of("GetLayerNormGradMaxMinTmpSize", as_stored(srcShape), typeSize), maxValue,
                minValue);
}

void GetLayerNormGradNDTilingInfo(const ge::Shape& srcShape, uint32_t, uint32_t typeSize, bool,
                                  hostcore::detail::LayerNormGradTilingOut tiling) {
  set_lengths(tiling, lengths_of("GetLayerNormGradNDTilingInfo", srcShape, typeSize));
}

void GetLayerNormGradBetaMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool,
                                       uint32_t& maxValue, uint32_t& minValue) {
  scratch_range(rows_of("GetLayerNormGradBetaMaxMinTmpSize", as_stored(srcShape), typeSize),
                maxValue, minValue);
}

void GetLayerNormGradBetaNDTilingInfo(const ge::Shape& srcShape, uint32_t, uint32_t typeSize, bool,
                                      hostcore::detail::LayerNormGradBetaTilingOut tiling) {
  set_lengths(tiling, lengths_of("GetLayerNormGradBetaNDTilingInfo", srcShape, typeSize));
}

void GetWelfordUpdateMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSizeT, uint32_t, bool,
                                   bool, uint32_t& maxValue, uint32_t& minValue) {
  scratch_range(rows_of("GetWelfordUpdateMaxMinTmpSize", srcShape, typeSizeT), maxValue, minValue);
}

void GetWelfordFinalizeMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool,
                                     uint32_t& maxValue, uint32_t& minValue) {
  scratch_range(rows_of("GetWelfordFinalizeMaxMinTmpSize", srcShape, typeSize), maxValue, minValue);
}

}  // namespace AscendC
