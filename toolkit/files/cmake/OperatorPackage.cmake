# The npu_op_* functions, which build an operator package and its .run installer.
#
# op_build loads the host sources and writes the aclnn entry points. Those and the tiling code
# become libraries, opc builds the kernels, and the installer holds them all.

if(NOT vendor_name)
  set(vendor_name customize)
endif()
if(NOT ASCEND_AUTOGEN_PATH)
  set(ASCEND_AUTOGEN_PATH "${CMAKE_BINARY_DIR}/autogen")
endif()
file(MAKE_DIRECTORY "${ASCEND_AUTOGEN_PATH}")
if(NOT ASCEND_COMPUTE_UNIT)
  set(ASCEND_COMPUTE_UNIT ascend910b)
endif()
if(NOT ASCEND_PYTHON_EXECUTABLE)
  set(ASCEND_PYTHON_EXECUTABLE python3)
endif()

# npu_op_package(<name> TYPE RUN [CONFIG [INSTALL_PATH <folder>] ...])
function(npu_op_package name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "CONFIG" "TYPE;INSTALL_PATH" "")
  if(arg_TYPE AND NOT arg_TYPE STREQUAL "RUN")
    message(FATAL_ERROR "hostcore builds only packages of TYPE RUN, not ${arg_TYPE}")
  endif()
  if(NOT arg_INSTALL_PATH)
    set(arg_INSTALL_PATH "${CMAKE_BINARY_DIR}")
  endif()
  set(staged "${CMAKE_BINARY_DIR}/packages/vendors/${name}")
  add_custom_target(${name}_package ALL
    COMMAND "${CMAKE_COMMAND}" -E rm -rf "${staged}"
    COMMAND "${HOSTCORE_TOOLKIT}/tools/package/stage" "${staged}" "${ASCEND_AUTOGEN_PATH}"
            "$<GENEX_EVAL:$<TARGET_PROPERTY:${name}_package,HOSTCORE_PARTS>>"
    COMMAND "${HOSTCORE_TOOLKIT}/tools/package/pack" "${staged}" "${arg_INSTALL_PATH}"
    COMMENT "Packing the operators of ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)

  # build.sh asks for these by name. Each builds everything.
  foreach(target binary package)
    if(NOT TARGET ${target})
      add_custom_target(${target})
    endif()
    add_dependencies(${target} ${name}_package)
  endforeach()
  install(DIRECTORY "${staged}" DESTINATION packages/vendors USE_SOURCE_PERMISSIONS)
endfunction()

# npu_op_package_add(<name> [LIBRARY <target>...] [FILES <file>... PACKAGE_PATH <folder>])
function(npu_op_package_add name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PACKAGE_PATH;TYPE" "LIBRARY;FILES")
  foreach(library IN LISTS arg_LIBRARY)
    add_dependencies(${name}_package ${library})
    set_property(TARGET ${name}_package APPEND PROPERTY HOSTCORE_PARTS
      "$<GENEX_EVAL:$<TARGET_PROPERTY:${library},HOSTCORE_PART>>")
  endforeach()
  foreach(file IN LISTS arg_FILES)
    get_filename_component(file "${file}" ABSOLUTE)
    get_filename_component(file_name "${file}" NAME)
    set_property(TARGET ${name}_package APPEND PROPERTY HOSTCORE_PARTS
      "${file}" "./${arg_PACKAGE_PATH}/${file_name}")
  endforeach()
endfunction()

# npu_op_code_gen(SRC <source>... PACKAGE <name> OUT_DIR <folder> [COMPILE_OPTIONS <flag>...]
#                 [OPTIONS <key> <value>...])
function(npu_op_code_gen)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "PACKAGE;OUT_DIR;JOIN_OP_DEF" "SRC;COMPILE_OPTIONS;OPTIONS")
  set(sources "")
  foreach(source IN LISTS arg_SRC)
    get_filename_component(source "${source}" ABSOLUTE)
    list(APPEND sources "${source}")
  endforeach()
  # A changed OpDef changes the entry points.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
  set(settings "")
  while(arg_OPTIONS)
    list(POP_FRONT arg_OPTIONS key value)
    list(APPEND settings "${key}=${value}")
  endwhile()

  file(MAKE_DIRECTORY "${arg_OUT_DIR}")
  set(library "${arg_OUT_DIR}/libascend_all_ops.so")
  execute_process(
    COMMAND "${CMAKE_CXX_COMPILER}" -std=c++17 -fPIC -shared ${sources} ${arg_COMPILE_OPTIONS}
            "-I${HOSTCORE_TOOLKIT}/include" "-L${HOSTCORE_TOOLKIT}/lib64" -lregister -o "${library}"
    RESULT_VARIABLE status)
  if(status EQUAL 0)
    execute_process(
      COMMAND "${CMAKE_COMMAND}" -E env ${settings}
              "${HOSTCORE_TOOLKIT}/bin/op_build" "${library}" "${arg_OUT_DIR}"
      RESULT_VARIABLE status)
  endif()
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "npu_op_code_gen could not build and load the host sources; see above")
  endif()
endfunction()

# npu_op_library(<target> ACLNN|TILING|GRAPH|TF_PLUGIN|ONNX_PLUGIN <source>...)
function(npu_op_library target kind)
  set(host linux/${CMAKE_SYSTEM_PROCESSOR})
  set(place_of_ACLNN op_api/lib/libcust_opapi.so)
  set(place_of_TILING op_impl/ai_core/tbe/op_tiling/liboptiling.so)
  set(place_of_GRAPH op_proto/lib/${host}/libcust_opsproto_rt2.0.so)
  set(place_of_TF_PLUGIN framework/tensorflow/libcust_tf_parsers.so)
  set(place_of_ONNX_PLUGIN framework/onnx/libcust_onnx_parsers.so)
  if(NOT place_of_${kind})
    message(FATAL_ERROR "npu_op_library: hostcore has no libraries of the kind ${kind}")
  endif()
  add_library(${target} SHARED ${ARGN})
  get_filename_component(name ${place_of_${kind}} NAME_WLE)
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} CXX_VISIBILITY_PRESET hidden
    HOSTCORE_PART "$<TARGET_FILE:${target}>;${place_of_${kind}}")
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES hostcore::acl)
  target_compile_features(${target} PRIVATE cxx_std_17)
  if(kind STREQUAL "TILING")
    target_compile_definitions(${target} PRIVATE OP_TILING_LIB)
  elseif(kind STREQUAL "GRAPH")
    target_compile_definitions(${target} PRIVATE OP_PROTO_LIB)
  endif()
endfunction()

# npu_op_kernel_library(<target> SRC_BASE <folder> TILING_LIBRARY <target>)
function(npu_op_kernel_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SRC_BASE;TILING_LIBRARY" "")
  get_filename_component(base "${arg_SRC_BASE}" ABSOLUTE)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${target}")
  string(REPLACE ";" "," units "${ASCEND_COMPUTE_UNIT}")
  # It always runs: the cache knows which kernels are up to date.
  add_custom_target(${target} ALL
    COMMAND "${CMAKE_COMMAND}" -E rm -rf "${output}"
    COMMAND "${HOSTCORE_TOOLKIT}/bin/opc" "${base}" "--output=${output}" "--soc_version=${units}"
            "--host_library=$<TARGET_FILE:${arg_TILING_LIBRARY}>"
            "--compile_options=${ASCEND_AUTOGEN_PATH}/custom_compile_options.ini"
            "$<TARGET_PROPERTY:${target},HOSTCORE_SOURCES>"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_dependencies(${target} ${arg_TILING_LIBRARY})
  set_target_properties(${target} PROPERTIES HOSTCORE_PART "${output};op_impl/ai_core/tbe/kernel")
endfunction()

# npu_op_kernel_sources(<target> [OP_TYPE <type>] [KERNEL_DIR <folder>] [KERNEL_FILE <file>])
function(npu_op_kernel_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OP_TYPE;KERNEL_DIR;KERNEL_FILE" "COMPUTE_UNIT")
  if(NOT arg_OP_TYPE)
    set(arg_OP_TYPE ALL)
  endif()
  if(NOT arg_KERNEL_DIR)
    set(arg_KERNEL_DIR .)
  endif()
  string(REPLACE ";" " " units "${arg_COMPUTE_UNIT}")
  # The library may be declared after its sources.
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==]
    CALL set_property TARGET ${target} APPEND PROPERTY HOSTCORE_SOURCES
    [==[--kernel=${arg_OP_TYPE},${units},${arg_KERNEL_DIR}/${arg_KERNEL_FILE}]==])")
endfunction()

include("${HOSTCORE_TOOLKIT}/cmake/KernelOptions.cmake")
