#include "probes/api_arguments.h"

#include <algorithm>

#include "base/text.h"
#include "compiler/process.h"

namespace hostcore::tools::probing {
namespace {

using namespace probes;

// The symbol up to its own name, which holds its class.
Text scope_of(const Function& function) {
  const Text symbol = function.signature.callee;
  return symbol.substr(0, symbol.find('I'));
}

bool is_tensors_member(const Function& function) {
  return scope_of(function).ends_with("alTensor");
}

bool is_constructor(const Function& function) {
  const std::string own_name = std::to_string(function.name.size()) + std::string(function.name);
  const Text symbol = function.signature.callee;
  return holds(symbol, own_name) && holds_any(symbol, {"C1E", "C2E", "C1I", "C2I"}) &&
         function.signature.return_type == "void";
}

}  // namespace

std::uint8_t flags_for_name(Text name) {
  const std::string lower = lower_case(std::string(name));
  // Kernels fill in the step between matrices even for one, where it often does not fit.
  if (holds(lower, "ndstride") || holds(lower, "matrixst")) return kData;
  if (holds_any(lower, {"gap", "stride", "step"})) return kStep;
  if (holds_any(lower, {"count", "len", "times", "repeats", "nvalue", "dvalue"}) &&
      !holds(lower, "padvalue")) {
    return kAmount;
  }
  return holds_any(lower, {"value", "scalar", "given", "scale", "mask", "pattern", "word", "bit",
                           "seed", "quant", "config", "tag", "reserved", "rsv", "high", "low"})
             ? kData
             : 0;
}

bool uses_arguments(const Function& callee) {
  if (is_constructor(callee) && callee.name == "Sited") return false;
  return holds_any(callee.signature.callee, {"4SiteE", "5SitedI"}) ||
         holds(callee.signature.list, "%site");
}

bool points_into_tensor(const Function& callee) {
  return scope_of(callee).ends_with("LocalTensor") &&
         (callee.name == "GetPhyAddr" || callee.name == "operator()");
}

std::optional<std::size_t> filled_parameter(const Function& callee) {
  const auto& parameters = callee.signature.operands;
  if (uses_arguments(callee) || parameters.empty()) return std::nullopt;
  const bool fills_first =
      parameters[0].has("sret(") || callee.name == "SetGlobalBuffer" ||
      (parameters.size() > 1 && (is_constructor(callee) || callee.name == "operator="));
  return fills_first ? std::optional<std::size_t>(0) : std::nullopt;
}

std::optional<Point> probe_for_argument(const Function& callee, std::size_t parameter) {
  const llvm::Operand& declared = callee.signature.operands[parameter];
  const Text name = llvm::bare(declared.value);
  const bool uses = uses_arguments(callee);
  const bool only_prints = holds_any(callee.name, {"printf", "PRINTF", "Print", "Dump", "ssert"});
  const bool gives_nothing = callee.signature.return_type == "void" && !filled_parameter(callee);
  // The size that a handle is given bounds nothing on the device.
  if (only_prints || (!uses && gives_nothing) || name == "elements" || name.starts_with("site") ||
      name.starts_with("where") || declared.has("sret(") || filled_parameter(callee) == parameter ||
      (name == "this" && !is_tensors_member(callee)) || declared.scalar_bytes() == 0) {
    return std::nullopt;
  }
  // What a struct that is passed by value has at least.
  constexpr std::uint32_t kLeastBytesInMemory = 16;
  Point point{.bytes = declared.has("byval(")
                           ? kLeastBytesInMemory
                           : llvm::number_after(declared.text, "dereferenceable("),
              .action = uses ? Action::Use : Action::Carry,
              .bits = static_cast<std::uint8_t>(declared.integer_bits()),
              .flags = callee.name == "Sited" ? std::uint8_t{0} : flags_for_name(name)};
  if (uses && point.bits != 0 && holds_any(name, {"repeatTime", "repeats", "times"}))
    point.action = Action::Repeats;
  // Only the first word is read for every type, but a mark on the second is as wrong.
  if (callee.name == "Mask" && declared.is_pointer()) point.bytes = 2 * sizeof(std::uint64_t);
  if (declared.has(" zeroext ")) point.flags |= kUnsigned;
  if (point.bytes != 0 &&
      holds_any(callee.signature.callee, {"DataCopyParams", "DataCopyExtParams"}))
    point.flags |= kBursts;
  return point;
}

}  // namespace hostcore::tools::probing
