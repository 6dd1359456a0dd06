# The flags of an operator's kernel. They become rows of custom_compile_options.ini, which opc reads.

get_property(_hostcore_has_rows GLOBAL PROPERTY HOSTCORE_KERNEL_OPTIONS_STARTED)
if(NOT _hostcore_has_rows)
  set_property(GLOBAL PROPERTY HOSTCORE_KERNEL_OPTIONS_STARTED TRUE)
  file(WRITE "${ASCEND_AUTOGEN_PATH}/custom_compile_options.ini" "")
endif()

# npu_op_kernel_options([<target>] <type>|ALL [COMPUTE_UNIT <unit>...] OPTIONS <flag>...)
function(npu_op_kernel_options)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "COMPUTE_UNIT;OPTIONS")
  list(GET arg_UNPARSED_ARGUMENTS -1 type)
  file(APPEND "${ASCEND_AUTOGEN_PATH}/custom_compile_options.ini"
    "${type},${arg_COMPUTE_UNIT},${arg_OPTIONS}\n")
endfunction()

# The same under its older name.
function(add_ops_compile_options)
  npu_op_kernel_options(${ARGN})
endfunction()
