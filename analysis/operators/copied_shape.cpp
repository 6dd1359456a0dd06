#include "operators/copied_shape.h"

#include <algorithm>

#include "operator/text.h"

namespace hostcore::tools {
namespace {

using project::Dims;
using project::Memory;
using project::Operand;
using project::text;

constexpr std::uint8_t kUnwritten = 0xA5;

// Nothing if the inputs do not broadcast.
std::optional<Dims> broadcast_shape(const project::Operands& inputs) {
  Dims all;
  for (const std::vector<Operand>& declared : inputs) {
    if (declared.size() > 1) return std::nullopt;
    if (declared.empty()) continue;
    const Dims& shape = declared[0].shape.value();
    if (shape.size() > all.size()) all.insert(all.begin(), shape.size() - all.size(), 1);
    auto own = all.end() - std::ssize(shape);
    for (const std::int64_t length : shape) {
      if (*own != 1 && length != 1 && *own != length) return std::nullopt;
      if (*own == 1) *own = length;
      ++own;
    }
  }
  return all;
}

// The bytes before the final run of `filler`.
std::size_t extent(const void* data, std::size_t bytes, std::uint8_t filler) {
  while (bytes != 0 && static_cast<const std::uint8_t*>(data)[bytes - 1] == filler) --bytes;
  return bytes;
}

// A reduction leaves half or more, less what DataCopy rounds up.
bool leaves_much(std::size_t used, std::size_t bytes) {
  return used != 0 && used <= bytes - (bytes + 3) / 4;
}

}  // namespace

void doubt_copied_shapes(LaunchResult& result, const project::HostOperator& op,
                         const project::Call& call, std::span<const Memory> outputs,
                         const Relaunch& relaunch) {
  std::vector<std::pair<const Operand*, std::string>> flat;
  bool overwrites = false;
  for (std::size_t i = 0; i < call.outputs.size(); ++i) {
    overwrites = overwrites || op.overwritten_input(i);
    for (const Operand& output : call.outputs[i])
      flat.emplace_back(&output, op.definition().outputs[i].name);
  }
  std::vector<std::vector<std::uint8_t>> marked;
  const auto written_bytes = [&](std::size_t index) {
    if (marked.empty()) {
      std::vector<Memory> memory;
      for (const auto& [output, name] : flat)
        memory.push_back({marked.emplace_back(output->bytes(), kUnwritten).data()});
      if (!relaunch(memory).ok()) marked.assign(flat.size(), {});
    }
    return extent(marked[index].data(), marked[index].size(), kUnwritten);
  };
  // The checker sees unwritten bytes itself, and a second run must not print or be profiled.
  const bool may_relaunch =
      result.ok() && !result.check && !result.profile && result.printed.empty() && !overwrites;
  const std::optional<Dims> broadcast = broadcast_shape(call.inputs);

  for (std::size_t i = 0; i < flat.size(); ++i) {
    const auto& [output, name] = flat[i];
    if (!output->copies_first_shape) continue;
    // Made only when needed, since a small call takes less time than this text.
    const auto origin = [&, output = output, &name = name] {
      return text(name, " was given the first input's shape (",
                  project::listed(output->shape.value()), "); if that is wrong, give --out-shape");
    };
    for (Fault& fault : result.findings) {
      if ((fault.id == FaultId::GmBounds || fault.id == FaultId::UnwrittenOutput) &&
          (fault.message + " ").find(text(" of ", name, " ")) != std::string::npos) {
        fault.notes.push_back(origin());
      }
    }
    const auto add = [&](Severity severity, std::string message) {
      result.findings.push_back({.id = FaultId::UnwrittenOutput,
                                 .severity = severity,
                                 .message = std::move(message),
                                 .kernel = op.definition().type,
                                 .notes = {origin()}});
    };
    const std::size_t bytes = output->bytes();
    if (result.ok() && broadcast && Operand{.shape = broadcast}.elements() > output->elements()) {
      // Only a warning, since attention on one query has such shapes and is right.
      add(Severity::Warning, text("the inputs broadcast to (", project::listed(*broadcast),
                                  "), but ", name, " is smaller"));
    }
    if (may_relaunch && leaves_much(extent(outputs[i].data, bytes, 0), bytes)) {
      if (const std::size_t used = written_bytes(i); leaves_much(used, bytes)) {
        add(Severity::Error,
            text("only the first ", (used * output->elements() + bytes - 1) / bytes, " of the ",
                 output->elements(), " elements of ", name, " are written"));
      }
    }
  }
}

}  // namespace hostcore::tools
