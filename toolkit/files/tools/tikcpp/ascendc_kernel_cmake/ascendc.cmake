# Libraries of kernels that a program launches through ACL, for the chip in SOC_VERSION.

include([==[@TOOLKIT@/cmake/Toolkit.cmake]==])
include("${HOSTCORE_TOOLKIT}/cmake/HostcoreKernels.cmake")
include(GNUInstallDirs)

function(_ascendc_chip result)
  foreach(chip "${SOC_VERSION}" "$ENV{SOC_VERSION}" "$ENV{HOSTCORE_CHIP}" Ascend910B1)
    if(chip)
      set(${result} "${chip}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

if(NOT TARGET host_intf_pub)
  _ascendc_chip(_ascendc_program_chip)
  add_library(host_intf_pub INTERFACE IMPORTED GLOBAL)
  set_target_properties(host_intf_pub PROPERTIES
    INTERFACE_LINK_LIBRARIES hostcore::acl
    INTERFACE_COMPILE_DEFINITIONS "HOSTCORE_PROGRAM_CHIP=\"${_ascendc_program_chip}\"")
endif()

# ascendc_library(<name> [STATIC|SHARED] <source>...)
function(ascendc_library name)
  set(sources ${ARGN})
  set(type STATIC)
  if(ARGV1 MATCHES "^(STATIC|SHARED)$")
    list(POP_FRONT sources type)
  endif()
  add_library(${name} ${type} ${sources})
  _ascendc_chip(chip)
  hostcore_kernels(${name} ACL CHIP "${chip}")
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  set_property(TARGET ${name} APPEND PROPERTY INTERFACE_LINK_LIBRARIES host_intf_pub)
  # The project's warning flags are meant for its host code.
  target_compile_options(${name} PRIVATE -Wno-error)

  # Some programs name the launch headers' folder, in the build tree or where it is installed.
  set(headers "${CMAKE_CURRENT_BINARY_DIR}/${name}_launch")
  file(MAKE_DIRECTORY "${headers}" "${CMAKE_BINARY_DIR}/include")
  file(CREATE_LINK "${headers}" "${CMAKE_BINARY_DIR}/include/${name}" RESULT ignored SYMBOLIC)
  install(DIRECTORY "${headers}/" DESTINATION include/${name} FILES_MATCHING PATTERN "*.h")
  if(NOT CMAKE_LIBRARY_OUTPUT_DIRECTORY AND NOT CMAKE_ARCHIVE_OUTPUT_DIRECTORY)
    set_target_properties(${name} PROPERTIES
      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib" ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib")
  endif()
  install(TARGETS ${name} LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
endfunction()

# ascendc_fatbin_library(<name> <source>...) installs fatbin/<name>/<name>.o, which is a shared object.
function(ascendc_fatbin_library name)
  ascendc_library(${name} STATIC ${ARGN})
  set(launches "${CMAKE_CURRENT_BINARY_DIR}/${name}_packed.cpp")
  add_custom_command(OUTPUT "${launches}"
    COMMAND "${CMAKE_COMMAND}" "-DHEADERS=${CMAKE_CURRENT_BINARY_DIR}/${name}_launch" "-DOUTPUT=${launches}"
            -P "${HOSTCORE_TOOLKIT}/cmake/WritePackedLaunches.cmake"
    DEPENDS ${name} VERBATIM)
  add_library(${name}_fatbin MODULE "${launches}")
  target_link_libraries(${name}_fatbin PRIVATE ${name})
  target_compile_options(${name}_fatbin PRIVATE -std=gnu++20)
  set_target_properties(${name}_fatbin PROPERTIES PREFIX "" OUTPUT_NAME ${name} SUFFIX .o
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/fatbin/${name}")
  install(TARGETS ${name}_fatbin DESTINATION fatbin/${name})
endfunction()

# The items after a target's name, with PRIVATE before them unless they have a scope.
macro(_ascendc_scoped items)
  if(NOT "${${items}}" MATCHES "^(PRIVATE|PUBLIC|INTERFACE)(;|$)")
    list(PREPEND ${items} PRIVATE)
  endif()
endmacro()

function(ascendc_compile_definitions name)
  # CMake itself drops a leading -D, but not one inside a generator expression.
  string(REGEX REPLACE "(^|[;:])-D" "\\1" items "${ARGN}")
  _ascendc_scoped(items)
  target_compile_definitions(${name} ${items})
endfunction()

function(ascendc_include_directories name)
  set(items ${ARGN})
  _ascendc_scoped(items)
  target_include_directories(${name} ${items})
endfunction()

function(ascendc_compile_options name)
  # CMake would drop the second -mllvm as a duplicate, and quote "-mllvm X" as one word.
  string(REGEX REPLACE "(SHELL:)?(-mllvm|-include|-Xclang)[; ]" "SHELL:\\2 " items "${ARGN}")
  _ascendc_scoped(items)
  target_compile_options(${name} ${items})
endfunction()
