#include "ops/high_level/rules.h"

#include "hostcore/shape_tilings.h"

namespace hostcore {

void break_rule(Call& call, Severity severity, const char* rule, const std::string& what) {
  if (!call.is_checked()) return;
  call.complain(FaultId::ParameterRange, severity, rule, {message("{}'s {}", call.api(), what)});
}

void expect_whole_blocks(Call& call, Severity severity, const char* length, std::uint64_t elements,
                         DType type) {
  if (!call.is_checked() || bytes_of(type, elements) % kBlockBytes == 0) return;
  break_rule(call, severity, "whole-blocks",
             message("{} is {}, but must be a multiple of {} for {}", length, elements,
                     kBlockBits / bits_of(type), name_of(type)));
}

void expect_basic_block(Call& call, Severity severity, std::uint32_t rows, std::uint64_t columns) {
  if (!call.is_checked() || detail::is_basic_block(rows, columns)) return;
  break_rule(call, severity, "basic-block",
             message("isBasicBlock needs a multiple of 8 rows, each a multiple of 64 below 2048, "
                     "not {} of {}",
                     rows, columns));
}

void take_scratch(Call& call, const Local* given, ScratchNeed need) {
  const Core& core = call.core();
  const std::uint32_t taken = core.pipe.top[static_cast<int>(Memory::UB)];
  const std::uint32_t bytes = given != nullptr
                                  ? given->bytes
                                  : core.chip().ub_bytes - std::min(taken, core.chip().ub_bytes);
  const bool stops = need.is_certain && bytes < kBlockBytes;
  if (stops || (bytes < need.bytes && call.is_checked())) {
    const std::string text = message("{} needs at least {} bytes of scratch, but has {}",
                                     call.api(), round_up(need.bytes, kBlockBytes), bytes);
    const std::string cause =
        given != nullptr
            ? "its host function, Get...TmpSize, gives the size for sharedTmpBuffer"
            : message("it uses the UB that InitBuffer left, and {} of {} bytes are taken", taken,
                      core.chip().ub_bytes);
    if (stops) raise(FaultId::Scratch, call.site(), text, {cause});
    call.complain(FaultId::Scratch, need.is_certain ? kDocumented : kUnconfirmed, "short-scratch",
                  {text, cause});
  }
  // Free UB is also what PopStackBuffer gave out.
  Buffer* const popped = core.pipe.stack[static_cast<int>(Memory::UB)];
  const Local stack = popped != nullptr ? Local{popped, 0, popped->bytes} : Local{};
  if (given != nullptr || (popped != nullptr && need.is_certain))
    call.spoils(given != nullptr ? given : &stack, need.spoilt_bytes);
}

}  // namespace hostcore
