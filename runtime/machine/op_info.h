#pragma once

#include <bit>
#include <cstdint>

#include "machine/memory.h"

namespace hostcore {

using TypeSet = std::uint32_t;  // a bit for each DType

template <class... DTypes>
constexpr TypeSet type_set(DTypes... types) {
  return ((TypeSet{1} << static_cast<int>(types)) | ...);
}

// The numbers whose widths are from `least` to `most` bits.
constexpr TypeSet types_of_bits(std::uint32_t least, std::uint32_t most) {
  TypeSet types = 0;
  for (int i = 0; i <= static_cast<int>(DType::Float4E1M2); ++i) {
    const auto type = static_cast<DType>(i);
    if (type != DType::Opaque && bits_of(type) >= least && bits_of(type) <= most)
      types |= type_set(type);
  }
  return types;
}

inline constexpr TypeSet kAnyType = ~TypeSet{0};
inline constexpr TypeSet kFloats = type_set(DType::Float16, DType::Float32);

// The element types that an operation takes on each chip. A chip with none lacks the operation.
class Types {
 public:
  constexpr Types(TypeSet everywhere = kAnyType) {
    for (TypeSet& types : by_arch_) types = everywhere;
  }

  constexpr Types on(ArchSet archs, TypeSet types) const {
    Types changed = *this;
    for (int i = 0; i < kArchs; ++i) {
      if ((archs >> i & 1) != 0) changed.by_arch_[i] = types;
    }
    return changed;
  }
  constexpr Types without(ArchSet archs) const { return on(archs, 0); }
  constexpr TypeSet of(Arch arch) const { return by_arch_[static_cast<int>(arch)]; }

 private:
  static constexpr int kArchs = std::popcount(kEveryArch);

  TypeSet by_arch_[kArchs] = {};
};

constexpr Types on_950_only(TypeSet types = kAnyType) {
  return Types(0).on(arch_set(Arch::Ascend950), types);
}

// How long a vector repeat takes. observers/timing/costs.cpp has each class's cycles.
enum class Cost : std::uint8_t {
  BySources,  // a cycle for each source, up to two
  Two,        // also for a fused call, whose repeats are an estimate of all its passes
  Exp,
  Div,
  MultiplyAdd,
  BlockReduce,
  RepeatSum,
  RepeatExtreme,
  Gather,
  GatherMask,
  Sort
};

// The basic instructions that the device runs for a high-level call which is one loop here. They
// are counted from a textbook expansion, since the vendor's are not published.
struct BasicPasses {
  std::uint8_t light = 0;   // such as Muls
  std::uint8_t binary = 0;  // such as Mul
  std::uint8_t exp = 0;     // Exp, Ln or Sqrt
  std::uint8_t div = 0;
};

// Whether a result may share bytes with another operand.
enum class Overlap : std::uint8_t { Allowed, Forbidden };

// Whether an element-wise high-level call uses scratch on the device. No sizes are published. One
// that keeps a polynomial or an exponential beside its source cannot do without, as Tanh was seen
// not to. Others may need none, as Log was seen to.
enum class ScratchUse : std::uint8_t { None, Likely, Certain };

// What a call such as GetValue gives or takes. Its first operand is the element.
enum class ElementAccess : std::uint8_t {
  None,       // it is no such call
  Value,      // the element is read or written now
  Reference,  // the kernel may read or write it later
  Pointer     // the kernel may go anywhere from there
};

// One row of the table of operations: what holds for every call of it.
struct OpInfo {
  const char* name = "";  // as a kernel spells it
  Pipe pipe = Pipe::V;    // a copy's can depend on its path
  Types types;
  Cost cost = Cost::BySources;
  BasicPasses passes;
  Overlap overlap = Overlap::Allowed;
  ScratchUse scratch = ScratchUse::None;
  bool always_runs = false;  // the kernel can see its effect, so a timing run may not skip it
  ElementAccess element = ElementAccess::None;
  bool is_in_function = false;  // of registers or SIMT threads, which the vector unit runs alone

  // What the checker needs in order to follow undefined data and races.
  bool sums = false;        // so a repeated padding element changes its result
  bool is_bitwise = false;  // each bit of the result depends only on the same bit of the sources
  bool can_mask = false;    // a zero in one source hides the other
  bool fills_registers = false;   // which keep track of their own undefined bytes
  bool may_accumulate = false;    // in place, with a repeat stride of 0
  bool uses_reserved_ub = false;  // it keeps scratch at the top
  bool follows_wait = false;      // which has ordered it, so no pipe of this core races with it
};

}  // namespace hostcore
