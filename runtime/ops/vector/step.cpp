#include "ops/vector/step.h"

namespace hostcore {
namespace {

// An instruction with no work is still shown to observers, as its arguments may be the mistake.
void issue_nothing(Step& step) {
  step.issue(
      0, [] {}, [](Tracer&) {});
}

}  // namespace

struct Step::Issued : Instruction {
  static void execute(Core& core, const Instruction& instruction) {
    const auto& in = static_cast<const Issued&>(instruction);
    // They were noted before observers heard of the instruction.
    core.registers.as_given.seen = in.step.has_repeat_arguments_;
    in.work.call_run(in.work.run);
  }

  static Summary summarize(const Core& /*core*/, const Instruction& instruction) {
    const auto& in = static_cast<const Issued&>(instruction);
    const Step& step = in.step;
    Summary summary{.name = step.api_,
                    .pipe = Pipe::V,
                    .type = step.type_,
                    .source_type = step.type_,
                    .repeats = in.work.repeats};
    for (std::size_t i = 0; i < summary.operands.size() && i < step.operand_count_; ++i) {
      const Operand& operand = step.operands_[i];
      summary.operands[i] = {true, operand.address, {operand.block_stride, operand.repeat_stride}};
    }
    return summary;
  }

  static void trace(Core& /*core*/, const Instruction& instruction, Tracer& tracer) {
    const auto& in = static_cast<const Issued&>(instruction);
    in.work.call_trace(in.work.trace, tracer);
    const Local scratch = in.step.scratch_;
    if (scratch.bytes != 0) {
      tracer.write(Flow::Unspecified, Extent::of(scratch, 0, scratch.bytes), {});
    }
  }

  const Step& step;
  const Work& work;
};

void Step::refuse(const std::string& what) const {
  raise(FaultId::ParameterRange, site_, message("{}'s {}", api_, what));
}

void Step::refuse_type() const {
  // The 950 has more types than we do, and no complete list of them is published.
  if (core_.chip().arch == Arch::Ascend950) {
    raise(FaultId::NotImplemented, site_,
          message("hostcore has no {} for {}", api_, name_of(type_)));
  }
  raise(FaultId::Unsupported, site_,
        message("{} has no {} for {}", core_.chip().name, api_, name_of(type_)));
}

std::uint32_t Step::count(std::int64_t given, const char* role, std::uint32_t most) const {
  if (given < 0) refuse(message("{} is {}", role, given));
  if (given > most) refuse(message("{} is {}, but at most {} is allowed", role, given, most));
  return static_cast<std::uint32_t>(given);
}

Schedule Step::schedule(std::int64_t given, const Repeats* repeats, bool wraps) {
  const std::uint32_t width = lanes_per_repeat(bits_of(type_));
  const Schedule result = repeats == nullptr ? Schedule::of_count(count(given, "count"), width)
                                             : Schedule::of_repeats(core_.registers, repeats->mask,
                                                                    repeats->times, width, wraps);
  leave_mask(core_.registers, repeats != nullptr ? &repeats->mask : nullptr, width);
  has_repeat_arguments_ = repeats != nullptr;
  if (result.repeats == 0) issue_nothing(*this);
  return result;
}

std::uint32_t Step::unmasked_repeats(std::int64_t times) {
  core_.registers.as_given = {true, true, detail::Mask::Form::Lanes, 1, 1, 1, times};
  has_repeat_arguments_ = true;
  if ((times & 0xFF) == 0) issue_nothing(*this);
  return times & 0xFF;
}

void Step::operand(Local tensor, std::uint64_t bytes, const char* role, Strides strides,
                   std::uint32_t alignment) {
  const Buffer& buffer = *tensor.buffer;
  if (buffer.memory != Memory::UB || (address_of(tensor) & (alignment - 1)) != 0 ||
      bytes - 1 >= buffer.bytes || tensor.offset > buffer.bytes - bytes) [[unlikely]] {
    LocalMemory::check(tensor, bytes, Memory::UB, {api_, role, site_}, alignment);
  }
  if (operand_count_ == kMostOperands) return;
  operands_[operand_count_++] = {address_of(tensor), static_cast<std::uint32_t>(bytes),
                                 strides.block, strides.repeat};
}

void Step::scratch(const Local* given, std::uint64_t bytes) {
  if (!core_.observed() || given == nullptr) return;
  const Buffer& buffer = *given->buffer;
  if (buffer.memory != Memory::UB || given->offset >= buffer.bytes) return;
  bytes = std::min<std::uint64_t>({bytes, given->bytes, buffer.bytes - given->offset});
  const std::uint32_t start = address_of(*given);
  for (std::uint32_t i = 0; i < operand_count_; ++i) {
    const Operand& operand = operands_[i];
    if (start < operand.address + operand.bytes && operand.address < start + given->bytes) return;
  }
  scratch_ = {given->buffer, given->offset, static_cast<std::uint32_t>(bytes)};
}

void Step::issue_observed(const Work& work) {
  static constexpr Unit kUnit{Issued::execute, Issued::summarize, Issued::trace, true};
  core_.issue(Issued{{&kUnit, site_}, *this, work});
}

}  // namespace hostcore
