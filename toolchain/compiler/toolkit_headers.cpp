#include "compiler/toolkit_headers.h"

#include <algorithm>
#include <initializer_list>

#include "base/text.h"
#include "compiler/process.h"

namespace hostcore::tools {
namespace {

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
      "prof_trace prof reg_compute micro_api simt reg_others";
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
  constexpr std::string_view kEndings =
      "base client common config impl intf policy server tiling tilingdata utils v2 v3";
  while (!is_listed(stem, kCalls)) {
    const std::size_t last = stem.rfind('_');
    if (last == std::string_view::npos || !is_listed(stem.substr(last + 1), kEndings)) return false;
    stem = stem.substr(0, last);
    if (stem == "tiling") return false;  // tiling_base.h is a repository's
  }
  return true;
}

std::string_view stem_of(std::string_view name) {
  name.remove_suffix(std::string_view(".h").size());
  return name.substr(name.rfind('/') + 1);
}

bool is_in_high_level_folder(std::string_view name) {
  return starts_with_any(name,
                         {"lib/", "adv_api/", "highlevel_api/", "impl/adv_api/", "kernel_tiling/"});
}

// The folders change from release to release, so it goes by the file's own name.
bool is_kernel_header(std::string_view name, const Chip& chip) {
  const std::string_view stem = stem_of(name);
  if (is_in_high_level_folder(name)) return is_high_level_header(stem);
  if (!holds(name, "/") ||
      starts_with_any(name, {"basic_api/", "impl/", "interface/", "inner_interface/", "dav_"})) {
    const bool is_moved =
        holds(name, "/") && is_listed(stem,
                                      "kernel_operator kernel_tensor kernel_event kernel_log "
                                      "kernel_reg kernel_type kernel_operator_intf");
    return holds(stem, "kernel_") && (is_moved || is_basic_api_header(stem));
  }
  if (name.starts_with("utils/std/"))
    return is_listed(stem, "algorithm cmath tuple type_traits utility");
  if (name.starts_with("utils/debug/"))
    return is_listed(stem, "asc_assert asc_dump asc_printf asc_time");
  // No list of these folders' files is at hand.
  return chip.arch == Arch::Ascend950 &&
         starts_with_any(name, {"simt_api/", "c_api/", "micro_api/", "reg_compute/"});
}

bool is_host_header(std::string_view name) {
  // The operator libraries' few are here since some releases install them.
  constexpr std::string_view kNames =
      "alog_pub anchor ascend_string attr_utils attr_value base_type buffer compute_node_info "
      "context_extend continuous_vector dev dlog_pub err_mgr err_msg error_codes error_manager "
      "expand_dims_type extended_kernel_context fe_platform_info ge_api_error_codes ge_api_types "
      "ge_error_codes ge_log graph infer_datatype_context infer_shape_context "
      "infer_shape_range_context inference_context kernel kernel_context kernel_run_context "
      "log_types math_util mem op_config_registry op_def op_def_factory op_def_registry op_desc "
      "op_desc_utils op_ext_gentask_registry op_impl_kernel_registry op_impl_registry "
      "op_impl_space_registry_v2 op_tiling op_tiling_info op_tiling_registry operator "
      "operator_factory operator_reg platform_ascendc platform_info platform_info_def "
      "platform_infos_def platform_util plog range register register_error_codes register_types rt "
      "rt_ffts runtime_attrs shape shape_util slog soc_spec storage_format storage_shape stream "
      "template_argument tensor tensor_data tensor_utils tiling_api tiling_context tiling_data "
      "tiling_parse_context tilingdata_base type_utils types const_util fp16 bfloat16 log "
      "infershape_broadcast_util infershape_elewise_util infershape_reduce_util";
  constexpr std::string_view kWithoutFolder =
      "infershape_broadcast_util infershape_elewise_util infershape_reduce_util platform_ascendc "
      "platform_info platform_infos_def tiling_api";
  const std::string_view stem = stem_of(name);
  if (!holds(name, "/")) return is_listed(stem, kWithoutFolder);
  if ((is_in_high_level_folder(name) || name.starts_with("tiling/")) && is_high_level_header(stem))
    return true;
  return is_listed(stem, kNames) &&
         starts_with_any(name,
                         {"register/", "graph/", "exe_graph/", "tiling/", "platform/", "adv_api/",
                          "host_api/", "runtime/", "external/", "experiment/", "ge/", "toolchain/",
                          "base/", "log/", "err/", "error/", "op_common/", "op_host/", "util/"});
}

}  // namespace

std::string header_of_whole_api(bool is_for_kernel) {
  return is_for_kernel ? "kernel_operator.h" : "hostcore/project/operator_library.h";
}

std::string stand_in_for_header(std::string_view name, bool is_for_kernel, const Chip& chip) {
  if (name.starts_with("ascendc/")) name.remove_prefix(name.find('/') + 1);
  if (!name.ends_with(".h") ||
      !(is_for_kernel ? is_kernel_header(name, chip) : is_host_header(name))) {
    return "";
  }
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
