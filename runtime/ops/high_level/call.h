#pragma once

#include "hostcore/detail/lanewise.h"
#include "machine/core.h"

namespace hostcore {

// Tells observers that a high-level call has left anything at all in its scratch.
struct DiscardScratch : Instruction {
  Local scratch;
  std::uint64_t bytes;
};
extern const Unit discard_scratch_unit;

// One call of a high-level API, which checks its operands and then issues basic instructions under
// the kernel's line. In order: require, operand for each tensor, scratch, the steps, finish.
class HighLevelCall {
 public:
  HighLevelCall(const char* api, Site site) : core_(Core::current(site)), api_(api), site_(site) {}

  Core& core() const { return core_; }
  // A cube core ignores vector work.
  bool is_ignored() const { return core_.identity.kind == CoreKind::Cube; }
  void require(ArchSet archs) const { core_.require(archs, api_, site_); }

  // Checks that `bytes` from the tensor lie in UB, and share none with an earlier operand, unless
  // `may_coincide` and they start at the same place.
  void operand(Local tensor, std::uint64_t bytes, const char* role, bool may_coincide = false);

  // The given scratch, or else the UB that the kernel left unallocated, in whole blocks. A fault
  // unless it has `least` bytes, of which at most `most` will be used, and overlaps no operand.
  Local scratch(const Local* given, std::uint64_t least, std::uint64_t most);

  // Issues a dense instruction, ordered after the call's earlier ones.
  void lanes(detail::LaneKey key, Local dst, Local src0, Local src1, std::uint64_t scalar,
             std::uint32_t count);
  void barrier();

  void finish();

 private:
  struct Operand {
    Local tensor;
    std::uint64_t bytes;
    const char* role;
  };
  static constexpr int kMostOperands = 8;

  Core& core_;
  const char* api_;
  Site site_;
  Operand operands_[kMostOperands];
  int operand_count_ = 0;
  Local scratch_;
  bool has_issued_ = false;
};

}  // namespace hostcore
