#pragma once

#include <string>
#include <utility>
#include <vector>

#include "hostcore/project/package.h"

// The builders for an operator's inputs, outputs and attributes.
namespace ops {

enum Option { IGNORE = 0, OPTIONAL = 1, REQUIRED = 2, DYNAMIC = 3, VIRTUAL = 4 };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };
enum class ScalarType {
  UINT64,
  INT64,
  UINT32,
  INT32,
  UINT16,
  INT16,
  UINT8,
  INT8,
  FLOAT32,
  FLOAT16
};

struct ScalarVar {
  template <class T>
  ScalarVar(ScalarType /*type*/, T given) {
    constexpr double kLimit = 9223372036854775808.0;
    value.real = static_cast<double>(given);
    if (std::is_integral<T>::value) {
      value.integer = static_cast<std::uint64_t>(given);
    } else if (value.real >= -kLimit && value.real < kLimit) {
      value.integer = static_cast<std::uint64_t>(static_cast<std::int64_t>(value.real));
    }
  }
  hostcore::project::InitialValue value;
};

class OpParamDef {
  using Parameter = hostcore::project::Parameter;
  using Presence = hostcore::project::Presence;

 public:
  explicit OpParamDef(const char* name) { data.name = name; }

  OpParamDef& ParamType(Option option) {
    return set(data.presence, option == DYNAMIC    ? Presence::Dynamic
                              : option == OPTIONAL ? Presence::Optional
                                                   : Presence::Required);
  }
  OpParamDef& DataType(std::vector<ge::DataType> types) {
    return set(data.types, std::move(types));
  }
  OpParamDef& DataTypeList(std::vector<ge::DataType> types) {
    return DataType(std::move(types)).set(data.types_stand_alone, true);
  }
  OpParamDef& Format(std::vector<ge::Format> formats) {
    return set(data.formats, std::move(formats));
  }
  OpParamDef& FormatList(std::vector<ge::Format> formats) {
    return Format(std::move(formats)).set(data.formats_stand_alone, true);
  }
  OpParamDef& Follow(const char* name, FollowType type = FollowType::ALL) {
    if (type == FollowType::ALL || type == FollowType::DTYPE) data.type_follows = name;
    if (type == FollowType::ALL || type == FollowType::FORMAT) data.format_follows = name;
    if (type == FollowType::ALL || type == FollowType::SHAPE) data.shape_follows = name;
    return *this;
  }
  OpParamDef& ValueDepend(Option option, DependScope /*scope*/ = DependScope::ALL) {
    return set(data.is_value_dependent, option != IGNORE);
  }
  OpParamDef& Scalar() { return set(data.scalar, Parameter::Scalar::One); }
  OpParamDef& ScalarList() { return set(data.scalar, Parameter::Scalar::List); }
  OpParamDef& To(ge::DataType type) { return DataType({type}); }
  OpParamDef& To(const char* name) { return Follow(name, FollowType::DTYPE); }
  OpParamDef& OutputShapeDependOnCompute() { return set(data.shape_depends_on_compute, true); }
  OpParamDef& IgnoreContiguous() { return set(data.keeps_strides, true); }
  OpParamDef& InitValue(const ScalarVar& initial) {
    return set(data.initial_value, initial.value).set(data.has_initial_value, true);
  }
  OpParamDef& InitValue(std::uint64_t initial) { return InitValue({ScalarType::UINT64, initial}); }

  // Every other tensor is made dense anyway.
  OpParamDef& AutoContiguous() { return *this; }

  // These concern graph compilation and documentation only.
  OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>&) { return *this; }
  OpParamDef& DataTypeForBinQuery(const std::vector<ge::DataType>&) { return *this; }
  OpParamDef& FormatForBinQuery(const std::vector<ge::Format>&) { return *this; }
  OpParamDef& NeedCompile(bool) { return *this; }
  OpParamDef& ReshapeType(const char*) { return *this; }
  OpParamDef& Version(std::uint32_t) { return *this; }
  OpParamDef& Comment(const char*) { return *this; }

  Parameter data;  // ours

 private:
  template <class T>
  OpParamDef& set(T& field, T value) {
    field = std::move(value);
    return *this;
  }
};

class OpAttrDef {
  using Attribute = hostcore::project::Attribute;

 public:
  explicit OpAttrDef(const char* name) { data.name = name; }

  OpAttrDef& AttrType(Option option) {
    data.is_optional = option == OPTIONAL;
    return *this;
  }

  OpAttrDef& Int() { return typed(Attribute::Int); }
  OpAttrDef& Float() { return typed(Attribute::Float); }
  OpAttrDef& Bool() { return typed(Attribute::Bool); }
  OpAttrDef& String() { return typed(Attribute::String); }
  OpAttrDef& ListInt() { return typed(Attribute::ListInt); }
  OpAttrDef& ListFloat() { return typed(Attribute::ListFloat); }
  OpAttrDef& ListBool() { return typed(Attribute::ListBool); }
  OpAttrDef& ListListInt() { return typed(Attribute::ListListInt); }

  OpAttrDef& Int(std::int64_t value) { return Int().preset(data.integers, {value}); }
  OpAttrDef& Float(float value) { return Float().preset(data.reals, {value}); }
  OpAttrDef& Bool(bool value) { return Bool().preset(data.integers, {value ? 1 : 0}); }
  OpAttrDef& String(const char* value) {
    return String().preset(data.text, {value != nullptr ? value : ""});
  }
  OpAttrDef& ListInt(std::vector<std::int64_t> values) {
    return ListInt().preset(data.integers, std::move(values));
  }
  OpAttrDef& ListFloat(std::vector<float> values) {
    return ListFloat().preset(data.reals, std::move(values));
  }
  OpAttrDef& ListBool(const std::vector<bool>& values) {
    return ListBool().preset(data.integers, {values.begin(), values.end()});
  }
  OpAttrDef& ListListInt(std::vector<std::vector<std::int64_t>> values) {
    return ListListInt().preset(data.lists, std::move(values));
  }

  OpAttrDef& Version(std::uint32_t) { return *this; }
  OpAttrDef& Comment(const char*) { return *this; }

  Attribute data;  // ours

 private:
  OpAttrDef& typed(Attribute::Type type) {
    data.type = type;
    return *this;
  }
  template <class T>
  OpAttrDef& preset(T& field, T value) {
    field = std::move(value);
    data.has_value = true;
    return *this;
  }
};

}  // namespace ops
