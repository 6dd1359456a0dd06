#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include "hostcore/chip.h"
#include "platform/platform_infos_def.h"
#include "securec.h"

// What tiling code may ask about the chip. It is all inline, so that the core library exports none
// of these names and can share a process with the vendor's.

enum class NpuArch : std::uint32_t {
  DAV_1001 = 1001,
  DAV_2002 = 2002,
  DAV_2201 = 2201,
  DAV_3002 = 3002,
  DAV_3003 = 3003,
  DAV_3113 = 3113,
  DAV_3510 = 3510,
  DAV_RESV = 0xFFFF
};

namespace platform_ascendc {

enum class CoreMemType { L0_A = 0, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };

enum class SocVersion {
  ASCEND910 = 0,
  ASCEND910B,
  ASCEND310P,
  ASCEND310B,
  ASCEND950,
  ASCEND910_95 = ASCEND950,
  ASCEND910_93,  // never reported: A3 chips answer ASCEND910B
  ASCEND910_55,
  KIRINX90,
  KIRIN9030,
  RESERVED_VERSION = 99999
};

enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

class PlatformAscendC {
 public:
  // Null stands for hostcore::tiling_chip().
  explicit PlatformAscendC(const fe::PlatFormInfos* platform = nullptr)
      : platform_(platform != nullptr ? *platform : fe::PlatFormInfos()) {}

  // Ours, for the tiling functions of the high-level APIs.
  const hostcore::Chip& chip() const { return platform_.chip(); }

  std::uint32_t GetCoreNum() const { return chip().vector_cores; }
  std::uint32_t GetCoreNumAic() const { return chip().cube_cores; }
  std::uint32_t GetCoreNumAiv() const { return chip().vector_cores; }
  // The separate Vector Cores of a 310P, which hostcore does not model.
  std::uint32_t GetCoreNumVector() const { return 0; }

  void GetCoreMemSize(CoreMemType type, std::uint64_t& bytes) const {
    if (type == CoreMemType::FB || type == CoreMemType::BT) {
      bytes = type == CoreMemType::FB ? chip().fixpipe_bytes : chip().bias_table_bytes;
      return;
    }
    platform_.GetLocalMemSize(static_cast<fe::LocalMemType>(type), bytes);
    if (type == CoreMemType::UB) bytes -= bytes < reserved_bytes_ ? bytes : reserved_bytes_;
  }

  // Bytes per cycle and core. Nominal figures, the same for every chip.
  void GetCoreMemBw(CoreMemType type, std::uint64_t& bandwidth) const {
    bandwidth = type == CoreMemType::L2 ? 110 : type == CoreMemType::HBM ? 32 : 0;
  }

  void ReserveLocalMemory(ReservedSize size) { reserved_bytes_ = 8192U << static_cast<int>(size); }

  std::uint32_t GetLibApiWorkSpaceSize() const {
    return static_cast<std::uint32_t>(chip().system_workspace_bytes());
  }

  SocVersion GetSocVersion() const {
    switch (chip().arch) {
      case hostcore::Arch::A2:
        return SocVersion::ASCEND910B;
      case hostcore::Arch::Ascend310P:
        return SocVersion::ASCEND310P;
      case hostcore::Arch::Ascend310B:
        return SocVersion::ASCEND310B;
      case hostcore::Arch::Ascend910A:
        return SocVersion::ASCEND910;
      case hostcore::Arch::Ascend950:
        return SocVersion::ASCEND950;
    }
    return SocVersion::RESERVED_VERSION;
  }

  NpuArch GetCurNpuArch() const { return static_cast<NpuArch>(chip().npu_arch()); }

  // The blocks that give `slices` vector cores, when each block has a cube core too.
  std::uint32_t CalcTschBlockDim(std::uint32_t slices, std::uint32_t cube_cores,
                                 std::uint32_t vector_cores) const {
    if (cube_cores == 0 || vector_cores < cube_cores) return slices;
    const std::uint32_t ratio = vector_cores / cube_cores;
    return slices / ratio + (slices % ratio != 0 ? 1 : 0);
  }
  std::uint32_t CalcTschNumBlocks(std::uint32_t slices, std::uint32_t cube_cores,
                                  std::uint32_t vector_cores) const {
    return CalcTschBlockDim(slices, cube_cores, vector_cores);
  }

 private:
  fe::PlatFormInfos platform_;
  std::uint32_t reserved_bytes_ = 0;
};

// For tiling code that has no context.
class PlatformAscendCManager {
 public:
  static PlatformAscendC* GetInstance() {
    static PlatformAscendC platform;
    return &platform;
  }

  // Throws hostcore::InputError for an unknown chip.
  static PlatformAscendC* GetInstance(const char* socVersion) {
    if (socVersion == nullptr || *socVersion == '\0') return GetInstance();
    static std::mutex mutex;
    static std::map<const hostcore::Chip*, PlatformAscendC> platforms;
    const fe::PlatFormInfos info(hostcore::find_chip(socVersion));
    const std::lock_guard<std::mutex> lock(mutex);
    return &platforms.emplace(&info.chip(), PlatformAscendC(&info)).first->second;
  }
};

}  // namespace platform_ascendc
