# The cmake/ folder of a project that msopgen wrote. Scripts copy their own op_host and op_kernel
# over that project, with CMake files from any release of the toolkit. The newer call the npu_op_*
# functions; the older call those here, and install() their libraries themselves.
cmake_policy(VERSION 3.19)

foreach(_hostcore_switch ASCEND_PACK_SHARED_LIBRARY ENABLE_CROSS_COMPILE)
  if(${_hostcore_switch})
    message(FATAL_ERROR "hostcore cannot build a project with ${_hostcore_switch}")
  endif()
endforeach()
# CMake files test these in ways that are errors if they are not set. No kernel is compiled later
# from a package's sources, so the binaries are always needed.
foreach(_hostcore_switch ASCEND_PACK_SHARED_LIBRARY ENABLE_CROSS_COMPILE ENABLE_TEST ENABLE_SOURCE_PACKAGE)
  if(NOT ${_hostcore_switch})
    set(${_hostcore_switch} False)
  endif()
endforeach()
set(ENABLE_BINARY_PACKAGE True)
set(package_name ${vendor_name})
set(ASCEND_FRAMEWORK_TYPE tensorflow)
if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT AND CMAKE_INSTALL_PREFIX STREQUAL "/usr/local")
  set(CMAKE_INSTALL_PREFIX "${CMAKE_BINARY_DIR}" CACHE PATH "" FORCE)
endif()
set(CMAKE_INSTALL_RPATH "${HOSTCORE_TOOLKIT}/lib64")
# Optimised code runs on past the end of a function that lacks its return statement, and tiling
# functions get away with that on the device's host.
set(CMAKE_CXX_FLAGS_RELEASE -DNDEBUG)
add_compile_options(-Wno-narrowing)

if(NOT TARGET intf_pub)
  add_library(intf_pub INTERFACE)
  target_link_libraries(intf_pub INTERFACE hostcore::acl)
  target_compile_options(intf_pub INTERFACE -fPIC -fvisibility=hidden)
  target_compile_features(intf_pub INTERFACE cxx_std_17)
endif()

# A project may split an operator's type into words otherwise than msopgen did for its first
# sources. Those then give way.
file(GLOB _hostcore_sources RELATIVE "${CMAKE_SOURCE_DIR}" op_host/*.cpp op_kernel/*.cpp)
foreach(_hostcore_source IN LISTS _hostcore_sources)
  get_filename_component(_hostcore_name "${_hostcore_source}" NAME_WE)
  if(_hostcore_name IN_LIST HOSTCORE_FIRST_SOURCES)
    string(REPLACE "_" "" _hostcore_letters "${_hostcore_source}")
    string(REPLACE "_" "" _hostcore_alike "${_hostcore_sources}")
    list(FILTER _hostcore_alike INCLUDE REGEX "^${_hostcore_letters}$")
    if(_hostcore_alike MATCHES ";")
      file(RENAME "${CMAKE_SOURCE_DIR}/${_hostcore_source}" "${CMAKE_SOURCE_DIR}/${_hostcore_source}.replaced")
    endif()
  endif()
endforeach()

# get_system_info(<variable>) gives the part of an installer's name after custom_opp_.
function(get_system_info result)
  file(STRINGS /etc/os-release system REGEX "^ID=")
  string(REGEX REPLACE "^ID=|\"" "" system "${system}")
  set(${result} ${system}_${CMAKE_SYSTEM_PROCESSOR} PARENT_SCOPE)
endfunction()

# opbuild(OPS_SRC <source>... OUT_DIR <folder> [PROJECT_NAME <prefix>])
function(opbuild)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "OUT_DIR;PROJECT_NAME;ACCESS_PREFIX;ENABLE_SOURCE" "OPS_SRC")
  if(arg_PROJECT_NAME)
    set(options OPTIONS OPS_PROJECT_NAME ${arg_PROJECT_NAME})
  endif()
  npu_op_code_gen(SRC ${arg_OPS_SRC} OUT_DIR "${arg_OUT_DIR}" ${options})
endfunction()

# Builds the kernel of every operator, for every compute unit.
function(_hostcore_add_kernels folder)
  if(NOT TARGET hostcore_kernels)
    npu_op_kernel_library(hostcore_kernels SRC_BASE "${folder}" TILING_LIBRARY cust_optiling)
    npu_op_package_add(${vendor_name} LIBRARY hostcore_kernels)
  endif()
endfunction()

function(add_kernels_compile)
  _hostcore_add_kernels("${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()

# add_bin_compile_target(TARGET <name> IMPL_DIR <folder> ...) is called for each compute unit.
function(add_bin_compile_target)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "TARGET;IMPL_DIR" "")
  _hostcore_add_kernels("${arg_IMPL_DIR}")
  add_custom_target(${arg_TARGET} DEPENDS hostcore_kernels)
endfunction()

# These make tables and adapters for the graph compiler, which is absent. Projects depend on their
# targets, so those exist.
foreach(_hostcore_name add_ops_info_target add_ops_impl_target add_npu_support_target)
  function(${_hostcore_name})
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "TARGET" "")
    add_custom_target(${arg_TARGET})
  endfunction()
endforeach()
