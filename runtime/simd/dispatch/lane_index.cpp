#include "simd/dispatch/lane_index.h"

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <new>

#include "simd/per_isa.h"

namespace hostcore {

HOSTCORE_DECLARE_PER_ISA(void for_each_lane_loop(void (*visit)(const LaneLoop&, void*),
                                                 void* context));

namespace {

constexpr int kIsas = 4;
constexpr int kArchs = 5;

// Built on first use and never freed. calloc leaves the many empty pages untouched.
class Index {
 public:
  const simd::LaneLoop* const* get(Isa isa, ArchSet archs, bool skip_overflowing) {
    if (!is_ready_.load(std::memory_order_acquire)) build(isa, archs, skip_overflowing);
    return loops_;
  }

 private:
  [[gnu::cold]] void build(Isa isa, ArchSet archs, bool skip_overflowing) {
    std::call_once(built_, [&] {
      archs_ = archs;
      skip_overflowing_ = skip_overflowing;
      loops_ = static_cast<const simd::LaneLoop**>(std::calloc(LaneKey::kCount, sizeof(void*)));
      if (loops_ == nullptr) throw std::bad_alloc();
      HOSTCORE_FOR_ISA(isa, for_each_lane_loop)(&Index::add, this);
    });
    is_ready_.store(true, std::memory_order_release);
  }

  static void add(const simd::LaneLoop& loop, void* context) {
    const Index& index = *static_cast<Index*>(context);
    if (index.archs_ == arch_set(Arch::Ascend950) && flushes_on_950(loop.key)) return;
    if ((loop.archs & index.archs_) != 0 && !(index.skip_overflowing_ && loop.can_overflow)) {
      index.loops_[loop.key.index] = &loop;
    }
  }

  std::once_flag built_;
  std::atomic<bool> is_ready_ = false;  // call_once alone costs a small launch 2% of its time
  const simd::LaneLoop** loops_ = nullptr;
  ArchSet archs_ = 0;
  bool skip_overflowing_ = false;
};

}  // namespace

bool flushes_on_950(LaneKey key) {
  const LaneOp op = key.op();
  return is_float(key.dst()) &&
         (op == LaneOp::Div || (op >= LaneOp::Exp && op <= LaneOp::Reciprocal));
}

const simd::LaneLoop* find_lane_loop(Isa isa, LaneKey key) {
  static Index indices[kIsas];
  return indices[static_cast<int>(isa)].get(isa, kEveryArch, false)[key.index];
}

const simd::LaneLoop* const* direct_lane_loops(Isa isa, Arch arch, bool saturates) {
  static Index indices[kIsas][kArchs][2];
  return indices[static_cast<int>(isa)][static_cast<int>(arch)][saturates ? 1 : 0].get(
      isa, arch_set(arch), saturates);
}

}  // namespace hostcore
