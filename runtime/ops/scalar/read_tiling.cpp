#include <cstring>

#include "ascendc_api/tiling_macros.h"
#include "base/raise.h"
#include "hostcore/gm.h"

namespace hostcore::detail {

void read_tiling(void* to, const void* tiling, size_t offset, size_t bytes, Site site) {
  if (tiling == nullptr) raise(FaultId::GmBounds, site, "the tiling pointer is null");
  const char* from = static_cast<const char*>(tiling) + offset;
  if (const auto buffer = gm_find(from)) {
    const auto start = static_cast<size_t>(from - static_cast<const char*>(buffer->data));
    const size_t reach = buffer->bytes + buffer->padding;
    if (start > reach || bytes > reach - start) {
      raise(FaultId::GmBounds, site,
            "GET_TILING_DATA reads " + std::to_string(bytes) +
                " bytes, but the tiling buffer has " + std::to_string(buffer->bytes),
            {"the host and the kernel must use the same tiling struct"});
    }
  }
  std::memcpy(to, from, bytes);
}

}  // namespace hostcore::detail
