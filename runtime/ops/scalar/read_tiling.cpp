#include <cstring>

#include "ascendc_api/tiling_macros.h"
#include "base/raise.h"
#include "hostcore/gm.h"
#include "machine/core.h"

namespace hostcore::detail {

void read_tiling(void* to, const void* tiling, size_t offset, size_t bytes, Site site) {
  if (tiling == nullptr) raise(FaultId::GmBounds, site, "the tiling pointer is null");
  const char* from = static_cast<const char*>(tiling) + offset;
  if (const auto buffer = gm_find(from)) {
    const auto start = static_cast<size_t>(from - static_cast<const char*>(buffer->data));
    const size_t reach = buffer->bytes + buffer->padding;
    const bool is_past_padding = start > reach || bytes > reach - start;
    Core* core = Core::current_or_null();
    if (is_past_padding || (start + bytes > buffer->bytes && core != nullptr && core->observed())) {
      Fault fault = make_fault(
          FaultId::GmBounds, site,
          message("GET_TILING_DATA reads {} bytes, but the tiling buffer has {}", bytes,
                  buffer->bytes),
          {"the host and the kernel must use the same tiling struct, with the same #pragma pack"});
      if (is_past_padding) throw KernelFault{std::move(fault)};
      // The fields that the kernel uses may all lie before the first difference.
      fault.severity = Severity::Warning;
      // An operator's tiling says how long it is, and may be the start of the kernel's struct.
      if (core->range_of({static_cast<std::uint8_t*>(const_cast<void*>(tiling))}).role ==
          GmRole::Unknown)
        core->complain({"GET_TILING_DATA", "size", site}, fault);
    }
  }
  std::memcpy(to, from, bytes);
}

}  // namespace hostcore::detail
