#include "compiler/toolkit_headers.h"

#include <algorithm>
#include <initializer_list>

#include "compiler/process.h"

namespace hostcore::tools {
namespace {

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view one) { return name.starts_with(one); });
}

bool is_listed(std::string_view word, std::string_view list) {
  return std::ranges::count(split(list, ' '), word) != 0;
}

// kernel_operator_vec_unary_intf.h and kernel_struct_unary.h both give "unary".
bool is_basic_api_header(std::string_view stem) {
  constexpr std::string_view kSubjects =
      "aipp atomic bilinearinterpolation binary binary_scalar block_sync brcb cache check cmp "
      "cmpsel common constants conv2d createvecindex cube data_copy determine_compute_sync "
      "dump_tensor duplicate fixpipe gather gather_mask gemm group_barrier limits list_tensor "
      "macros "
      "mm mode mulcast print proposal reduce scalar scatter set_atomic struct swap_mem sync "
      "sys_var "
      "ternary_scalar tpipe transpose unary utils vconv vdeq vpadding base ceil_oom_que "
      "prof_trace prof reg_compute micro_api simt";
  for (const std::string_view start :
       {"inner_", "kernel_", "operator_", "struct_", "utils_", "vec_"}) {
    if (stem.starts_with(start)) stem.remove_prefix(start.size());
  }
  for (const std::string_view end : {"_impl", "_intf", "_base"}) {
    if (stem.ends_with(end)) stem.remove_suffix(end.size());
  }
  return is_listed(stem, kSubjects);
}

// Each has a header of its name, and some more with an ending such as _utils.
bool is_high_level_header(std::string_view stem) {
  constexpr std::string_view kCalls =
      "acos acosh arithprogression ascend_antiquant ascend_dequant ascend_quant asin asinh atan "
      "atanh axpy batchnorm bmm broadcast ceil clamp confusion_transpose cos cosh cumsum deepnorm "
      "digamma dropout erf erfc exp floor fmod frac geglu gelu groupnorm hccl init_global_memory "
      "kernel_api layernorm layernormgrad layernormgradbeta lgamma log logsoftmax matmul mean "
      "normalize pad power reduce reduce_xor_sum reglu rmsnorm round selectwithbytesmask sigmoid "
      "sign silu simplesoftmax sin sinh softmax softmaxflash softmaxflashv2 softmaxflashv3 "
      "softmaxgrad sort sum swiglu swish tan tanh tiling topk transdata trunc welfordfinalize xor "
      "constant_tiling kernel_tiling";
  return is_listed(stem, kCalls) || is_listed(stem.substr(0, stem.rfind('_')), kCalls) ||
         is_listed(stem.substr(0, stem.find('_')), kCalls);
}

// The folders change from release to release, so it goes by the file's own name.
bool is_kernel_header(std::string_view name) {
  std::string_view stem = name.substr(name.rfind('/') + 1);
  stem.remove_suffix(std::string_view(".h").size());
  if (starts_with_any(name,
                      {"lib/", "adv_api/", "highlevel_api/", "impl/adv_api/", "kernel_tiling/"}))
    return is_high_level_header(stem);
  if (!holds(name, "/") ||
      starts_with_any(name, {"basic_api/", "impl/", "interface/", "inner_interface/", "dav_"})) {
    const bool is_moved =
        holds(name, "/") && is_listed(stem,
                                      "kernel_operator kernel_tensor kernel_event kernel_log "
                                      "kernel_reg kernel_type kernel_operator_intf");
    return holds(stem, "kernel_") && (is_moved || is_basic_api_header(stem));
  }
  // No list of these folders' files is at hand.
  return starts_with_any(name, {"simt_api/", "c_api/", "micro_api/", "reg_compute/", "utils/std/",
                                "utils/debug/", "ascendc/"});
}

bool is_host_header(std::string_view name) {
  if (name.starts_with("tiling/")) {
    const std::string_view file = name.substr(name.rfind('/') + 1);
    if (file.ends_with("_tiling.h") && !is_high_level_header(file.substr(0, file.rfind('.'))))
      return false;
  }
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
