#include "operator/computed_shapes.h"

#include <algorithm>
#include <cstring>

#include "base/message.h"

namespace hostcore::project {
namespace {

constexpr std::size_t kMostRank = 8;
constexpr std::uint32_t kIsWide = 0x80000000;

bool fits(const Dims& shape, std::uint64_t elements) {
  std::uint64_t count = 1;
  for (const std::int64_t length : shape) {
    if (length < 0 || __builtin_mul_overflow(count, length, &count)) return false;
  }
  return count <= elements;
}

}  // namespace

ComputedShapes::ComputedShapes(const Definition& definition, LaunchBuffers& buffers,
                               std::vector<KernelArgument>& arguments)
    : definition_(definition) {
  const std::size_t bytes =
      std::ranges::count_if(definition.outputs, &Parameter::shape_depends_on_compute) *
      (kMostRank + 1) * sizeof(std::uint64_t);
  if (bytes == 0) return;
  numbers_ = buffers.allocate(bytes);
  // No shape reads like this, so one that the kernel leaves out is noticed.
  std::memset(numbers_, 0x7F, bytes);
  buffers.declare(numbers_, bytes, "the outputs' shapes", GmRole::InOut, device_padding(bytes));
  arguments.push_back({.address = numbers_});
}

std::optional<Dims> ComputedShapes::read(std::size_t slot) const {
  const auto* narrow = reinterpret_cast<const std::uint32_t*>(numbers_);
  const auto* wide = reinterpret_cast<const std::int64_t*>(numbers_);
  const auto number = [&](std::size_t index) -> std::int64_t {
    const std::size_t place = slot * (kMostRank + 1) + index;
    return (narrow[0] & kIsWide) != 0 ? wide[place] : narrow[place];
  };
  const std::size_t rank = static_cast<std::uint32_t>(number(0)) & ~kIsWide;
  if (rank > kMostRank) return std::nullopt;
  Dims shape;
  for (std::size_t i = 1; i <= rank; ++i) shape.push_back(number(i));
  return shape;
}

void ComputedShapes::deliver(const OperatorCall& call, std::span<const TensorMemory> outputs,
                             const char* kernel, LaunchResult& result) const {
  if (numbers_ == nullptr || !result.ok()) return;
  const auto report = [&](FaultId id, Severity severity, std::string text) {
    result.findings.push_back(
        {.id = id, .severity = severity, .message = std::move(text), .kernel = kernel});
  };
  std::size_t slot = 0;
  std::size_t first_tensor = 0;
  for (std::size_t i = 0; i < call.outputs.size(); first_tensor += call.outputs[i++].size()) {
    const Parameter& output = definition_.outputs[i];
    if (!output.shape_depends_on_compute) continue;
    const std::optional<Dims> shape = read(slot++);
    if (call.outputs[i].empty()) continue;
    if (!shape) {
      report(FaultId::UnwrittenOutput, Severity::Error,
             message("the kernel gives {} no shape, or one of over 8 dimensions", output.name));
    } else if (!fits(*shape, call.outputs[i][0].elements())) {
      report(FaultId::ParameterRange, Severity::Error,
             message("the kernel gives {} the shape ({}), but it holds {} elements", output.name,
                     listed(*shape), call.outputs[i][0].elements()));
    } else if (Dims* wanted = outputs[first_tensor].computed_shape) {
      *wanted = *shape;
    } else if (shape != call.outputs[i][0].shape) {
      report(FaultId::UnwrittenOutput, Severity::Warning,
             message("the kernel gives {} the shape ({}); the rest of it is no result", output.name,
                     listed(*shape)));
    }
  }
}

}  // namespace hostcore::project
