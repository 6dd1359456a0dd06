#include "observers/coverage.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <set>
#include <vector>

#include "base/loaded_object.h"

namespace hostcore {
namespace {

// A hash set of the blocks that ran, each by the return address of its call.
constexpr int kSlotBits = 18;
constexpr int kMostProbes = 64;
std::atomic<std::uintptr_t> blocks[1 << kSlotBits];

#ifdef __x86_64__
constexpr std::uintptr_t kInstructionStep = 1;
#else
constexpr std::uintptr_t kInstructionStep = 4;
#endif

// Where a call that returns to this address goes, if there is such a call.
std::uintptr_t target_of_call(std::uintptr_t return_address) {
  std::int32_t word = 0;
  std::memcpy(&word, reinterpret_cast<const void*>(return_address - 4), 4);
#ifdef __x86_64__
  return return_address + static_cast<std::uintptr_t>(word);
#else
  constexpr std::uint32_t kBranchWithLink = 0b100101;
  if (static_cast<std::uint32_t>(word) >> 26 != kBranchWithLink) return 0;
  return return_address - 4 + static_cast<std::uintptr_t>(word << 6 >> 4);
#endif
}

// The blocks that did not run are found by their calls, which have the same target.
void add_lines(Coverage& coverage, const AddressRange& code, std::uintptr_t one_block,
               const std::set<std::uintptr_t>& ran) {
  const std::uintptr_t hook = target_of_call(one_block);
  std::vector<std::uintptr_t> starts;
  for (std::uintptr_t at = code.begin + 4; at < code.end; at += kInstructionStep) {
    if (target_of_call(at) == hook) starts.push_back(at);
  }
  starts.push_back(code.end);
  // A block's call lies before its return address, and Clang gives it the block's first line.
  constexpr std::uintptr_t kShortestCall = 4, kLongestCall = 6;
  for (std::size_t i = 0; i + 1 < starts.size(); ++i) {
    for (std::uintptr_t at = starts[i] - kShortestCall; at + kLongestCall < starts[i + 1];
         at += 4) {
      const SourceLine place = users_line_at(at);
      if (!place.file.empty()) coverage[place.file][place.line] |= ran.contains(starts[i]);
    }
  }
}

}  // namespace

Coverage take_coverage() {
  std::set<std::uintptr_t> ran;
  for (auto& slot : blocks) {
    if (slot != 0) ran.insert(slot.exchange(0));
  }
  Coverage coverage;
  for (auto block = ran.begin(); block != ran.end();) {
    std::uintptr_t end = *block + 1;
    for (const AddressRange& code : loaded_object_at(reinterpret_cast<void*>(*block)).code) {
      if (!code.contains(*block)) continue;
      add_lines(coverage, code, *block, ran);
      end = code.end;
    }
    block = ran.lower_bound(end);
  }
  return coverage;
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): the compilers call it by this name.
extern "C" [[gnu::weak]] HOSTCORE_API void __sanitizer_cov_trace_pc() {
  const auto block = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0));
  const std::uint64_t first = block * 0x9E3779B97F4A7C15 >> (64 - kSlotBits);
  for (int probe = 0; probe < kMostProbes; ++probe) {
    std::atomic<std::uintptr_t>& slot = blocks[(first + probe) % std::size(blocks)];
    std::uintptr_t held = slot.load(std::memory_order_relaxed);
    if (held == 0 && slot.compare_exchange_strong(held, block)) return;
    if (held == block) return;
  }
}

}  // namespace hostcore
