# hostcore_kernels(<target> [ACL] [CHIP <name>])
#
# Has the target's C++ sources, .asc files included, compiled as `hostcore cc` compiles them, and
# links it to hostcore. The target keeps its own flags. It and whatever links to it can include the
# aclrtlaunch_<kernel>.h of its kernels. Call it where the target is defined, after adding the sources.
#
#   ACL   leave ASCENDC_CPU_DEBUG undefined, to build the ACL branch of the sources
#   CHIP  the chip to build for; Ascend910B1 by default

cmake_policy(PUSH)
cmake_policy(SET CMP0116 NEW)  # depfiles may hold absolute paths

function(hostcore_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ACL" "CHIP" "")
  if(arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "Usage: hostcore_kernels(<target> [ACL] [CHIP <name>])")
  endif()
  if(NOT TARGET hostcore::command)
    message(FATAL_ERROR "hostcore_kernels needs the hostcore command: set HOSTCORE_BUILD_TOOLS=ON")
  endif()
  if(NOT arg_CHIP)
    set(arg_CHIP Ascend910B1)
  endif()
  _hostcore_command(cc)
  list(APPEND cc cc --chip ${arg_CHIP})
  if(arg_ACL)
    list(APPEND cc --acl)
  endif()
  list(APPEND cc --host-compiler)

  set_target_properties(${target} PROPERTIES
    CXX_COMPILER_LAUNCHER "${cc}"
    CXX_SCAN_FOR_MODULES OFF
    EXPORT_COMPILE_COMMANDS OFF  # no other tool can parse <<<>>>
    # Entries and their wrappers are what a library of kernels exports.
    CXX_VISIBILITY_PRESET default)
  # Makefiles rebuild when a definition changes, but not when the launcher does.
  string(MAKE_C_IDENTIFIER "${arg_CHIP}_${arg_ACL}" settings)
  target_compile_definitions(${target} PRIVATE HOSTCORE_KERNELS_${settings})
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES hostcore::acl)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES hostcore::acl)
  get_target_property(type ${target} TYPE)
  if(type MATCHES "SHARED_LIBRARY|MODULE_LIBRARY")
    target_link_options(${target} PRIVATE LINKER:-Bsymbolic-functions)
  endif()

  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.(cpp|cc|cxx|asc|cce)$")
  if(NOT sources)
    message(FATAL_ERROR "hostcore_kernels: ${target} has no C++ or Ascend C source yet")
  endif()
  set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
  _hostcore_launch_headers(${target} "${cc}" "${sources}")
endfunction()

# The command's path. A launcher takes no generator expression before CMake 3.25.
function(_hostcore_command result)
  get_target_property(imported hostcore::command IMPORTED)
  if(imported)
    get_target_property(path hostcore::command LOCATION)
  elseif(CMAKE_VERSION VERSION_LESS 3.25)
    get_target_property(folder hostcore::command RUNTIME_OUTPUT_DIRECTORY)
    set(path ${folder}/hostcore)
  else()
    set(path $<TARGET_FILE:hostcore::command>)
  endif()
  set(${result} ${CMAKE_CROSSCOMPILING_EMULATOR} ${path} PARENT_SCOPE)
endfunction()

function(_hostcore_launch_headers target cc sources)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_launch)
  set(includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  string(TOUPPER "${CMAKE_BUILD_TYPE}" configuration)
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${configuration}}")
  # Every launch header includes aclrtlaunch.signatures.h, which is rewritten only when a kernel's
  # signature changes. That is how their users come to be rebuilt, and no more often.
  add_custom_command(
    OUTPUT ${folder}/aclrtlaunch.stamp
    BYPRODUCTS ${folder}/aclrtlaunch.signatures.h
    COMMAND ${cc} ${CMAKE_CXX_COMPILER} --launch-headers ${folder} ${sources} ${flags}
            "-I$<JOIN:${includes},;-I>" "-D$<JOIN:${definitions},;-D>"
            "$<FILTER:$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>,EXCLUDE,^SHELL:>"
    DEPENDS ${sources} hostcore::command
    DEPFILE ${folder}/aclrtlaunch.d
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Writing the launch headers of ${target}"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${target}_launch_headers DEPENDS ${folder}/aclrtlaunch.stamp)
  add_dependencies(${target} ${target}_launch_headers)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${folder}>)
endfunction()

cmake_policy(POP)
