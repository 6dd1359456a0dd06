#pragma once

#include <cstdint>
#include <string>
#if __cplusplus > 201703L
#include <string_view>

#include "hostcore/abi_span.h"
#endif

#include "hostcore/abi_string.h"
#include "hostcore/export.h"
#include "hostcore/program_chip.h"

// Projects' host code includes this, so it compiles as C++11.
namespace hostcore {

// Chips of one architecture run the same instructions. A3 shares A2's.
enum class Arch : std::uint8_t { A2, Ascend310P, Ascend310B, Ascend910A, Ascend950 };

// A set of architectures, for tables of what each supports.
using ArchSet = std::uint8_t;
constexpr ArchSet arch_set() { return 0; }
template <class... Archs>
constexpr ArchSet arch_set(Arch first, Archs... rest) {
  return static_cast<ArchSet>(1U << static_cast<unsigned>(first) | arch_set(rest...));
}
constexpr ArchSet kEveryArch = 0x1F;

// What tilers and the runtime know of a chip. Sizes are bytes per core. For a chip that is not in
// the table, copy the nearest one and change its fields.
struct Chip {
  AbiString name;
  Arch arch = Arch::A2;
  std::uint32_t cube_cores = 0;
  std::uint32_t vector_cores = 0;
  std::uint32_t ub_bytes = 0;
  std::uint32_t ub_reserved_bytes = 0;  // the top of UB, which the built-in tilers leave alone
  std::uint32_t l1_bytes = 0;
  std::uint32_t l0a_bytes = 0;
  std::uint32_t l0b_bytes = 0;
  std::uint32_t l0c_bytes = 0;
  std::uint32_t bias_table_bytes = 0;
  std::uint32_t fixpipe_bytes = 0;
  std::uint32_t l2_mib = 0;  // for the whole chip; 0 when unknown
  std::uint32_t clock_mhz = 0;

  bool is_in(ArchSet archs) const { return (arch_set(arch) & archs) != 0; }
  // Cube and vector units are cores of their own, one to two.
  bool is_split() const { return is_in(arch_set(Arch::A2, Arch::Ascend950)); }
  bool has_data_copy_pad() const { return !is_in(arch_set(Arch::Ascend310P, Arch::Ascend910A)); }
  bool has_ceil() const { return !is_in(arch_set(Arch::Ascend310B, Arch::Ascend910A)); }
  // Float overflow gives the largest finite value and NaN gives 0, with no inf/NaN mode.
  bool always_saturates() const { return is_in(arch_set(Arch::Ascend310P, Arch::Ascend910A)); }
  std::uint32_t event_ids() const { return arch == Arch::Ascend910A ? 4 : 8; }
  std::uint32_t usable_ub_bytes() const { return ub_bytes - ub_reserved_bytes; }
  std::uint64_t system_workspace_bytes() const { return is_split() ? 16U << 20 : 2U << 20; }
  // The values of __NPU_ARCH__ and __CCE_AICORE__.
  HOSTCORE_API int npu_arch() const;
  HOSTCORE_API int cce_aicore() const;
};

// The largest local memory that a custom chip may have.
constexpr std::uint32_t kMaxLocalMemoryBytes = 64U << 20;

// Ascend910B1.
HOSTCORE_API const Chip& default_chip();

// Finds a chip by name, in any case and with or without "Ascend": Ascend910B3, 310p, A3.
// "custom:base=910B1,cores=4,ub=768" makes one; every key is optional, and the others are
// cubes, reserved, l1, l0a, l0b and l0c. The reference lives as long as the process.
// Throws InputError.
HOSTCORE_API const Chip& find_chip(const char* name);

#if __cplusplus > 201703L
HOSTCORE_API const Chip& find_chip(std::string_view name);
HOSTCORE_API AbiSpan<const Chip> known_chips();
#endif

// The chip that HOSTCORE_CHIP names, or null. Read once. Throws InputError for a bad name.
HOSTCORE_API const Chip* chip_from_environment();

// The chip for the vendor's tiling calls, which take none: that of this thread's innermost
// TilingChipScope, or else HOSTCORE_CHIP's, the program's (program_chip.h) or the default.
HOSTCORE_API const Chip& tiling_chip();

class HOSTCORE_API TilingChipScope {
 public:
  explicit TilingChipScope(const Chip& chip);
  ~TilingChipScope();
  TilingChipScope(const TilingChipScope&) = delete;
  TilingChipScope& operator=(const TilingChipScope&) = delete;

 private:
  const Chip* outer_;
};

}  // namespace hostcore
