#include "compiler/toolkit_headers.h"

#include <algorithm>
#include <initializer_list>

#include "compiler/process.h"

namespace hostcore::tools {
namespace {

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view one) { return name.starts_with(one); });
}

bool is_kernel_header(std::string_view name) {
  return starts_with_any(name, {"kernel_operator_",
                                "kernel_struct_",
                                "kernel_utils_",
                                "kernel_tiling/",
                                "basic_api/",
                                "adv_api/",
                                "highlevel_api/",
                                "simt_api/",
                                "c_api/",
                                "micro_api/",
                                "reg_compute/",
                                "lib/",
                                "impl/",
                                "interface/kernel_",
                                "inner_interface/",
                                "dav_",
                                "utils/std/",
                                "utils/debug/",
                                "ascendc/",
                                "op_kernel/math_util.h",
                                "op_kernel/platform_util.h"}) ||
         (name.starts_with("kernel_") && (name.ends_with("_intf.h") || name.ends_with("_impl.h")));
}

bool is_host_header(std::string_view name) {
  return starts_with_any(name, {"register/",
                                "graph/",
                                "exe_graph/",
                                "tiling/",
                                "kernel_tiling/",
                                "platform/",
                                "adv_api/",
                                "lib/",
                                "ascendc/",
                                "runtime/",
                                "external/",
                                "experiment/",
                                "ge/",
                                "toolchain/",
                                "base/",
                                "log/",
                                "err/",
                                "error/",
                                "op_common/",
                                "op_host/tiling_",
                                "op_host/infershape_",
                                "op_host/util/",
                                "tiling_base/",
                                "util/math_util.h",
                                "util/platform_util.h",
                                "util/shape_util.h",
                                "util/const_util.h",
                                "op_log.h",
                                "ops_log.h",
                                "error_log.h",
                                "error_util.h",
                                "op_util.h",
                                "op_tiling_util.h",
                                "tiling_api.h",
                                "platform_ascendc.h",
                                "infershape_",
                                "platform_info"});
}

}  // namespace

std::string header_of_whole_api(bool is_for_kernel) {
  return is_for_kernel ? "kernel_operator.h" : "hostcore/project/operator_library.h";
}

std::string stand_in_for_header(std::string_view name, bool is_for_kernel) {
  if (!name.ends_with(".h") || !(is_for_kernel ? is_kernel_header(name) : is_host_header(name)))
    return "";
  return is_for_kernel && holds(name, "matmul") ? "lib/matmul_intf.h"
                                                : header_of_whole_api(is_for_kernel);
}

// g++ says "fatal error: x.h: No such file", and clang "fatal error: 'x.h' file not found".
std::string missing_header(std::string_view output) {
  constexpr std::string_view kStart = "fatal error: ";
  for (std::string_view line : split(output, '\n')) {
    if (!holds(line, kStart) || !(holds(line, "No such file") || holds(line, "file not found")))
      continue;
    line.remove_prefix(line.find(kStart) + kStart.size());
    if (line.starts_with('\'')) line.remove_prefix(1);
    return std::string(line.substr(0, line.find_first_of(":'")));
  }
  return "";
}

}  // namespace hostcore::tools
