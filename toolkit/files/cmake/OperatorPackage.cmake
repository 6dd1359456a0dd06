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

get_property(_hostcore_has_rows GLOBAL PROPERTY HOSTCORE_KERNEL_OPTIONS_STARTED)
if(NOT _hostcore_has_rows)
  set_property(GLOBAL PROPERTY HOSTCORE_KERNEL_OPTIONS_STARTED TRUE)
  file(WRITE "${ASCEND_AUTOGEN_PATH}/custom_compile_options.ini" "")
endif()

# npu_op_package(<name> TYPE RUN [CONFIG [INSTALL_PATH <folder>] ...])
#
# The target `package` packs whatever is installed under packages/vendors/<name>.
function(npu_op_package name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "CONFIG" "TYPE;INSTALL_PATH" "")
  if(arg_TYPE AND NOT arg_TYPE STREQUAL "RUN")
    message(FATAL_ERROR "hostcore builds only packages of TYPE RUN, not ${arg_TYPE}")
  endif()
  if(NOT arg_INSTALL_PATH)
    set(arg_INSTALL_PATH "${CMAKE_BINARY_DIR}")
  endif()
  get_filename_component(folder "${arg_INSTALL_PATH}" ABSOLUTE BASE_DIR "${CMAKE_BINARY_DIR}")
  set(CPACK_HOSTCORE_FOLDER_OF_${name} "${folder}" CACHE INTERNAL "")
  if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT AND CMAKE_INSTALL_PREFIX STREQUAL "/usr/local")
    set(CMAKE_INSTALL_PREFIX "${folder}" CACHE PATH "" FORCE)
  endif()
  _hostcore_add_binary_target()
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _hostcore_include_cpack)
endfunction()

macro(_hostcore_include_cpack)
  if(NOT CPack_CMake_INCLUDED)
    set(CPACK_GENERATOR External)
    set(CPACK_PACKAGE_FILE_NAME operators)
    set(CPACK_EXTERNAL_ENABLE_STAGING TRUE)
    set(CPACK_EXTERNAL_PACKAGE_SCRIPT "${HOSTCORE_TOOLKIT}/cmake/PackOperators.cmake")
    include(CPack)
  endif()
endmacro()

# Scripts ask for the kernels by this name.
function(_hostcore_add_binary_target)
  if(NOT TARGET binary)
    add_custom_target(binary)
  endif()
endfunction()

# npu_op_package_add(<name> [LIBRARY <target>...] [FILES <file>... PACKAGE_PATH <folder>])
function(npu_op_package_add name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PACKAGE_PATH;TYPE" "LIBRARY;FILES")
  set(package packages/vendors/${name})
  if(arg_FILES)
    install(FILES ${arg_FILES} DESTINATION "${package}/${arg_PACKAGE_PATH}")
  endif()
  foreach(library IN LISTS arg_LIBRARY)
    # The library may be declared later.
    cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==]
      CALL _hostcore_install ${library} [==[${package}]==])")
  endforeach()
endfunction()

function(_hostcore_install library package)
  get_target_property(place ${library} HOSTCORE_PLACE)
  get_target_property(kernels ${library} HOSTCORE_KERNELS)
  if(kernels)
    install(DIRECTORY "${kernels}/" DESTINATION "${package}/${place}")
  elseif(place)
    install(TARGETS ${library} LIBRARY DESTINATION "${package}/${place}")
  else()
    message(FATAL_ERROR "npu_op_package_add: ${library} is from neither npu_op_library nor "
                        "npu_op_kernel_library")
  endif()
  if(place STREQUAL "op_api/lib")
    get_property(headers GLOBAL PROPERTY HOSTCORE_ACLNN_HEADERS)
    install(FILES ${headers} DESTINATION "${package}/op_api/include")
  endif()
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
  get_directory_property(includes INCLUDE_DIRECTORIES)
  list(TRANSFORM includes PREPEND -I)
  get_directory_property(macros COMPILE_DEFINITIONS)
  list(TRANSFORM macros PREPEND -D)
  # Generator expressions have no value yet.
  string(GENEX_STRIP "${includes};${macros}" flags)
  list(REMOVE_ITEM flags -I -D)

  file(MAKE_DIRECTORY "${arg_OUT_DIR}")
  set(library "${arg_OUT_DIR}/libascend_all_ops.so")
  execute_process(
    COMMAND "${CMAKE_CXX_COMPILER}" -std=gnu++17 -Wno-narrowing -fPIC -shared ${sources} ${flags}
            ${arg_COMPILE_OPTIONS}
            "-I${HOSTCORE_TOOLKIT}/include" "-L${HOSTCORE_TOOLKIT}/lib64" -lregister -o "${library}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" RESULT_VARIABLE status)
  if(status EQUAL 0)
    execute_process(
      COMMAND "${CMAKE_COMMAND}" -E env ${settings}
              "${HOSTCORE_TOOLKIT}/bin/op_build" "${library}" "${arg_OUT_DIR}"
      RESULT_VARIABLE status)
  endif()
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "The host sources could not be built and loaded; see above")
  endif()
  file(GLOB headers "${arg_OUT_DIR}/aclnn_*.h")
  set_property(GLOBAL APPEND PROPERTY HOSTCORE_ACLNN_HEADERS ${headers})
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
  get_filename_component(folder ${place_of_${kind}} DIRECTORY)
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} CXX_VISIBILITY_PRESET hidden
    INSTALL_RPATH "${HOSTCORE_TOOLKIT}/lib64" HOSTCORE_PLACE ${folder})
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
  # The models of a unit differ in their cores. HOSTCORE_CHIPS has those that msopgen was given.
  set(units ${ASCEND_COMPUTE_UNIT})
  foreach(chip IN LISTS HOSTCORE_CHIPS)
    string(TOLOWER "${chip}" lower_chip)
    string(REGEX REPLACE "([a-z]|_93)[0-9]+$" "\\1" unit "${lower_chip}")
    list(TRANSFORM units REPLACE "^${unit}$" "${chip}")
  endforeach()
  string(REPLACE ";" "," units "${units}")
  # It always runs: the cache knows which kernels are up to date.
  add_custom_target(${target} ALL
    COMMAND "${CMAKE_COMMAND}" -E rm -rf "${output}"
    COMMAND "${HOSTCORE_TOOLKIT}/bin/opc" "${base}" "--output=${output}" "--soc_version=${units}"
            "--host_library=$<TARGET_FILE:${arg_TILING_LIBRARY}>"
            "--compile_options=${ASCEND_AUTOGEN_PATH}/custom_compile_options.ini"
            "$<TARGET_PROPERTY:${target},HOSTCORE_SOURCES>"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_dependencies(${target} ${arg_TILING_LIBRARY})
  _hostcore_add_binary_target()
  add_dependencies(binary ${target})
  set_target_properties(${target} PROPERTIES
    HOSTCORE_KERNELS "${output}" HOSTCORE_PLACE op_impl/ai_core/tbe/kernel)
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

# npu_op_kernel_options([<target>] <type>|ALL [COMPUTE_UNIT <unit>...] OPTIONS <flag>...)
#
# They become rows of custom_compile_options.ini, which opc reads.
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
