#include "operator/formats.h"

#include <strings.h>

#include "base/message.h"

namespace hostcore::project {

ge::Format parse_format(const std::string& name) {
  for (const TypeCode& row : kFormats) {
    const auto format = static_cast<ge::Format>(row.code);
    for (const char* spelling : {row.name, ge::GetFormatName(format)}) {
      if (strcasecmp(name.c_str(), spelling) == 0) return format;
    }
  }
  reject("unknown format '{}'", name);
}

ge::Format unblocked(ge::Format format) {
  switch (format) {
    case ge::FORMAT_FRACTAL_NZ:
    case ge::FORMAT_FRACTAL_ZZ:
      return ge::FORMAT_ND;
    case ge::FORMAT_NC1HWC0:
    case ge::FORMAT_NC1HWC0_C04:
    case ge::FORMAT_FRACTAL_Z:
    case ge::FORMAT_FRACTAL_Z_C04:
    case ge::FORMAT_C1HWNCoC0:
      return ge::FORMAT_NCHW;
    case ge::FORMAT_NDC1HWC0:
    case ge::FORMAT_FRACTAL_Z_3D:
      return ge::FORMAT_NCDHW;
    default:
      return format;
  }
}

}  // namespace hostcore::project
