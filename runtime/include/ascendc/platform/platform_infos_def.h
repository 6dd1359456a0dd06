#pragma once

#include <cstdint>
#include <string>

#include "hostcore/chip.h"
#include "hostcore/input_error.h"

namespace fe {

enum class LocalMemType { L0_A = 0, L0_B = 1, L0_C = 2, L1 = 3, L2 = 4, UB = 5, HBM = 6, RESERVED };

// What a tiling context's GetPlatformInfo() points to: a chip.
class PlatFormInfos {
 public:
  PlatFormInfos() = default;
  explicit PlatFormInfos(const hostcore::Chip& chip) : chip_(&chip) {}

  // Without one of its own, the chip that tiling calls use on this thread.
  const hostcore::Chip& chip() const { return chip_ != nullptr ? *chip_ : hostcore::tiling_chip(); }

  std::uint32_t GetCoreNum() const { return chip().vector_cores; }
  std::uint32_t GetCoreNumByType(const std::string& type) const {
    return type == "AiCore" || type == "CubeCore" ? chip().cube_cores : chip().vector_cores;
  }

  void GetLocalMemSize(LocalMemType type, std::uint64_t& bytes) const {
    constexpr std::uint64_t kDeviceMemoryBytes = std::uint64_t{32} << 30;
    const hostcore::Chip& own = chip();
    const std::uint64_t sizes[] = {own.l0a_bytes,
                                   own.l0b_bytes,
                                   own.l0c_bytes,
                                   own.l1_bytes,
                                   std::uint64_t{own.l2_mib} << 20,
                                   own.ub_bytes,
                                   kDeviceMemoryBytes};
    bytes = type < LocalMemType::RESERVED ? sizes[static_cast<int>(type)] : 0;
  }

  // An entry of the chip's description, as text. Throws hostcore::InputError for one that we lack.
  bool GetPlatformRes(const std::string& section, const std::string& key,
                      std::string& value) const {
    const hostcore::Chip& own = chip();
    if (key == "SoC_version") {
      value = own.name.c_str();
    } else if (key == "Short_SoC_version") {
      value = short_name();
    } else if (key == "ai_core_cnt" || key == "cube_core_cnt") {
      value = std::to_string(own.cube_cores);
    } else if (key == "vector_core_cnt") {
      value = std::to_string(own.vector_cores);
    } else if (key == "ub_size") {
      value = std::to_string(own.ub_bytes);
    } else {
      throw hostcore::InputError("GetPlatformRes is not implemented for " + section + "." + key);
    }
    return true;
  }
  bool GetPlatformResWithLock(const std::string& section, const std::string& key,
                              std::string& value) const {
    return GetPlatformRes(section, key, value);
  }

 private:
  const char* short_name() const {
    switch (chip().arch) {
      case hostcore::Arch::A2:
        return chip().name.find("Ascend910_93") == 0 ? "Ascend910_93" : "Ascend910B";
      case hostcore::Arch::Ascend310P:
        return "Ascend310P";
      case hostcore::Arch::Ascend310B:
        return "Ascend310B";
      case hostcore::Arch::Ascend910A:
        return "Ascend910";
      case hostcore::Arch::Ascend950:
        break;
    }
    return "Ascend950";
  }

  const hostcore::Chip* chip_ = nullptr;
};

}  // namespace fe
