#define FMT_HEADER_ONLY
#include "base/message.h"

#include <fmt/format.h>

namespace hostcore {

std::string format_message(fmt::string_view text, fmt::format_args arguments) {
  return fmt::vformat(text, arguments);
}

}  // namespace hostcore
