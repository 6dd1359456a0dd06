#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hostcore/abi_string.h"
#include "hostcore/tensor_shape.h"

// C++11 allows a constexpr function only one statement.
#if __cplusplus >= 201402L
#define HOSTCORE_CONSTEXPR constexpr
#else
#define HOSTCORE_CONSTEXPR inline
#endif

// The vendor's type and format codes, with the numbers that tilings pass on to kernels.
namespace ge {

using graphStatus = std::uint32_t;
using Status = std::uint32_t;
using char_t = char;
using float32_t = float;
using float64_t = double;

constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
constexpr graphStatus GRAPH_NOT_CHANGED = 1343242304;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
constexpr Status SUCCESS = 0;
constexpr Status FAILED = 0xFFFFFFFF;
constexpr Status PARAM_INVALID = 1343225857;

constexpr std::int64_t UNKNOWN_DIM = -1;
constexpr std::int64_t UNKNOWN_DIM_NUM = -2;
// GetSizeByDataType gives this plus the bits for a type under one byte.
constexpr int kDataTypeSizeBitOffset = 1000;

// ROW(name, code, bits)
// clang-format off
#define HOSTCORE_DATA_TYPES(ROW) \
  ROW(FLOAT, 0, 32) ROW(FLOAT16, 1, 16) ROW(INT8, 2, 8) ROW(INT32, 3, 32) ROW(UINT8, 4, 8) \
  ROW(INT16, 6, 16) ROW(UINT16, 7, 16) ROW(UINT32, 8, 32) ROW(INT64, 9, 64) ROW(UINT64, 10, 64) \
  ROW(DOUBLE, 11, 64) ROW(BOOL, 12, 8) ROW(STRING, 13, 0) ROW(DUAL_SUB_INT8, 14, 8) \
  ROW(DUAL_SUB_UINT8, 15, 8) ROW(COMPLEX64, 16, 64) ROW(COMPLEX128, 17, 128) ROW(QINT8, 18, 8) \
  ROW(QINT16, 19, 16) ROW(QINT32, 20, 32) ROW(QUINT8, 21, 8) ROW(QUINT16, 22, 16) \
  ROW(RESOURCE, 23, 64) ROW(STRING_REF, 24, 0) ROW(DUAL, 25, 40) ROW(VARIANT, 26, 64) \
  ROW(BF16, 27, 16) ROW(UNDEFINED, 28, 0) ROW(INT4, 29, 4) ROW(UINT1, 30, 1) ROW(INT2, 31, 2) \
  ROW(UINT2, 32, 2) ROW(COMPLEX32, 33, 32) ROW(HIFLOAT8, 34, 8) ROW(FLOAT8_E5M2, 35, 8) \
  ROW(FLOAT8_E4M3FN, 36, 8) ROW(FLOAT8_E8M0, 37, 8) ROW(FLOAT6_E3M2, 38, 6) \
  ROW(FLOAT6_E2M3, 39, 6) ROW(FLOAT4_E2M1, 40, 4) ROW(FLOAT4_E1M2, 41, 4)

// ROW(name, code)
#define HOSTCORE_FORMATS(ROW) \
  ROW(NCHW, 0) ROW(NHWC, 1) ROW(ND, 2) ROW(NC1HWC0, 3) ROW(FRACTAL_Z, 4) ROW(CHWN, 10) \
  ROW(NC1HWC0_C04, 12) ROW(FRACTAL_Z_C04, 13) ROW(HWCN, 16) ROW(C1HWNCoC0, 24) ROW(MD, 26) \
  ROW(NDHWC, 27) ROW(FRACTAL_ZZ, 28) ROW(FRACTAL_NZ, 29) ROW(NCDHW, 30) ROW(DHWCN, 31) \
  ROW(NDC1HWC0, 32) ROW(FRACTAL_Z_3D, 33) ROW(CN, 34) ROW(NC, 35) ROW(DHWNC, 36) \
  ROW(RESERVED, 40) ROW(ALL, 41) ROW(NULL, 42) ROW(NCL, 47)
// clang-format on

#define HOSTCORE_ROW(name, code, bits) DT_##name = code,
enum DataType : int { HOSTCORE_DATA_TYPES(HOSTCORE_ROW) DT_MAX };
#undef HOSTCORE_ROW

#define HOSTCORE_ROW(name, code) FORMAT_##name = code,
enum Format : int { HOSTCORE_FORMATS(HOSTCORE_ROW) FORMAT_END, FORMAT_MAX = 0xFF };
#undef HOSTCORE_ROW

}  // namespace ge

namespace hostcore {
namespace project {

struct TypeCode {
  const char* name;
  int code;
  int bits;
};

#define HOSTCORE_ROW(name, code, bits) {"DT_" #name, code, bits},
constexpr TypeCode kDataTypes[] = {HOSTCORE_DATA_TYPES(HOSTCORE_ROW)};
#undef HOSTCORE_ROW
#define HOSTCORE_ROW(name, code) {"FORMAT_" #name, code, 0},
constexpr TypeCode kFormats[] = {HOSTCORE_FORMATS(HOSTCORE_ROW)};
#undef HOSTCORE_ROW

HOSTCORE_CONSTEXPR TypeCode describe(ge::DataType type) {
  for (const TypeCode& row : kDataTypes) {
    if (row.code == type) return row;
  }
  return {"DT_UNDEFINED", type, 0};
}

HOSTCORE_CONSTEXPR TypeCode describe(ge::Format format) {
  for (const TypeCode& row : kFormats) {
    if (row.code == format) return row;
  }
  return {"FORMAT_RESERVED", format, 0};
}

}  // namespace project
}  // namespace hostcore

namespace ge {

// Bytes; -1 for a type with no size.
HOSTCORE_CONSTEXPR int GetSizeByDataType(DataType type) {
  const int bits = hostcore::project::describe(type).bits;
  if (bits == 0) return -1;
  return bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}

HOSTCORE_CONSTEXPR std::int64_t GetSizeInBytes(std::int64_t elements, DataType type) {
  const int bits = hostcore::project::describe(type).bits;
  return bits == 0 || elements < 0 ? -1 : (elements * bits + 7) / 8;
}

constexpr std::int32_t GetPrimaryFormat(std::int32_t format) { return format & 0xFF; }
constexpr std::int32_t GetSubFormat(std::int32_t format) { return (format >> 8) & 0xFFFF; }
HOSTCORE_CONSTEXPR const char* GetFormatName(Format format) {
  return hostcore::project::describe(format).name + sizeof("FORMAT");
}

class AscendString {
 public:
  AscendString(const char* text = "") : text_(text != nullptr ? text : "") {}
  AscendString(const char* text, std::size_t length) : text_(text, length) {}

  const char* GetString() const { return text_.c_str(); }
  std::size_t GetLength() const { return text_.size(); }
  bool operator==(const AscendString& other) const { return text_ == other.text_; }
  bool operator!=(const AscendString& other) const { return text_ != other.text_; }
  bool operator<(const AscendString& other) const { return text_ < other.text_; }

 private:
  hostcore::AbiString text_;
};

class TypeUtils {
 public:
  static bool GetDataTypeLength(DataType type, std::uint32_t& length) {
    const int size = GetSizeByDataType(type);
    if (size > 0) length = static_cast<std::uint32_t>(size);
    return size > 0;
  }
  static std::string DataTypeToSerialString(DataType type) {
    return hostcore::project::describe(type).name;
  }
  static std::string FormatToSerialString(Format format) { return GetFormatName(format); }
  static AscendString DataTypeToAscendString(DataType type) {
    return hostcore::project::describe(type).name;
  }
  static AscendString FormatToAscendString(Format format) { return GetFormatName(format); }
  static DataType SerialStringToDataType(const std::string& name) {
    for (const auto& row : hostcore::project::kDataTypes) {
      if (name == row.name) return static_cast<DataType>(row.code);
    }
    return DT_UNDEFINED;
  }
};

}  // namespace ge
