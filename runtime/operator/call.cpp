#include "operator/call.h"

#include <array>
#include <cstring>

#include "base/message.h"
#include "operator/formats.h"

namespace hostcore::project {
namespace {

constexpr std::pair<DType, ge::DataType> kTypes[] = {
    {DType::Float16, ge::DT_FLOAT16}, {DType::Float32, ge::DT_FLOAT},
    {DType::BFloat16, ge::DT_BF16},   {DType::Float64, ge::DT_DOUBLE},
    {DType::Int4, ge::DT_INT4},       {DType::Int8, ge::DT_INT8},
    {DType::Int16, ge::DT_INT16},     {DType::Int32, ge::DT_INT32},
    {DType::Int64, ge::DT_INT64},     {DType::UInt8, ge::DT_UINT8},
    {DType::UInt16, ge::DT_UINT16},   {DType::UInt32, ge::DT_UINT32},
    {DType::UInt64, ge::DT_UINT64},   {DType::Bool, ge::DT_BOOL}};

gert::Tensor to_tensor(const CallTensor& operand) {
  gert::Tensor tensor;
  if (operand.shape && operand.shape->size() > gert::Shape::kMaxDimNum)
    reject("a tensor has {} dimensions; the most is 25", operand.shape->size());
  for (const std::int64_t length : operand.shape.value_or(Dims()))
    tensor.MutableStorageShape().AppendDim(length);
  for (const std::int64_t length : operand.logical_shape.value_or(operand.shape.value_or(Dims())))
    tensor.MutableOriginShape().AppendDim(length);
  for (const std::int64_t stride : operand.strides) tensor.stride.AppendDim(stride);
  tensor.SetDataType(operand.type);
  tensor.SetOriginFormat(operand.logical_shape ? unblocked(operand.format) : operand.format);
  tensor.SetStorageFormat(operand.format);
  tensor.values = operand.values;
  return tensor;
}

Side to_side(const CallTensors& operands) {
  Side side;
  for (const std::vector<CallTensor>& declared : operands) {
    side.declared.push_back({side.tensors.size(), declared.size()});
    for (const CallTensor& operand : declared) side.tensors.push_back(to_tensor(operand));
  }
  return side;
}

// A scalar fills the start of 8 zeroed bytes.
template <class T>
std::uint64_t slot_of(const std::vector<T>& values) {
  std::uint64_t slot = 0;
  if (!values.empty()) std::memcpy(&slot, values.data(), sizeof(T));
  return slot;
}

template <class T>
gert::ContinuousVector view_of(const std::vector<T>& values) {
  return {values.data(), values.size()};
}

}  // namespace

std::uint64_t CallTensor::elements() const {
  std::uint64_t count = 1;
  for (const std::int64_t length : shape.value()) count *= static_cast<std::uint64_t>(length);
  return count;
}

std::uint64_t CallTensor::bytes() const {
  std::uint64_t reach = strides.empty() ? elements() : 1;
  for (std::size_t i = 0; i < strides.size(); ++i)
    reach += static_cast<std::uint64_t>((shape.value()[i] - 1) * strides[i]);
  return (reach * static_cast<std::uint64_t>(describe(type).bits) + 7) / 8;
}

std::string Combination::code() const {
  std::string code;
  for (std::size_t i = 0; i < types.size(); ++i) {
    code += message("{}{}", i == 0 ? "" : ".", static_cast<int>(types[i]));
    if (formats[i] != ge::FORMAT_ND) code += message("f{}", static_cast<int>(formats[i]));
  }
  return code;
}

CallNode::CallNode(const std::string& type, const OperatorCall& call)
    : node{type, to_side(call.inputs), to_side(call.outputs), {}} {
  for (const Attribute& attribute : call.attributes)
    node.attributes.slots.push_back(store(attribute));
}

template <class T>
const T* CallNode::keep(T value) {
  return static_cast<const T*>(storage_.emplace_back(std::make_shared<T>(std::move(value))).get());
}

const void* CallNode::store(const Attribute& attribute) {
  switch (attribute.type) {
    case Attribute::Int:
    case Attribute::Bool:
      return keep(slot_of(attribute.integers));
    case Attribute::Float:
      return keep(slot_of(attribute.reals));
    case Attribute::String:
      return attribute.text.c_str();
    case Attribute::ListInt:
      return keep(view_of(attribute.integers));
    case Attribute::ListFloat:
      return keep(view_of(attribute.reals));
    case Attribute::ListBool:
      return keep(view_of(
          *keep(std::vector<std::uint8_t>(attribute.integers.begin(), attribute.integers.end()))));
    case Attribute::ListListInt:
      break;
  }
  std::vector<gert::ContinuousVector> rows;
  for (const Dims& row : attribute.lists) rows.push_back(view_of(row));
  return keep(view_of(*keep(std::move(rows))));
}

DType dtype_of(ge::DataType type) {
  for (const auto& [ours, theirs] : kTypes) {
    if (theirs == type) return ours;
  }
  return DType::Opaque;
}

ge::DataType data_type_of(DType type) {
  for (const auto& [ours, theirs] : kTypes) {
    if (ours == type) return theirs;
  }
  return ge::DT_UNDEFINED;
}

std::string name_of(ge::DataType type) {
  return dtype_of(type) != DType::Opaque ? hostcore::name_of(dtype_of(type)) : describe(type).name;
}

}  // namespace hostcore::project
