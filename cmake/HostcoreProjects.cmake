# hostcore_operator_project(<target> <folder> [CHIP <name>] [DTYPES <dtype>...] [DEFINES <NAME=VALUE>...]
#                           [OPTIONS <option of hostcore build, such as -I<folder>>...])
#
# Builds an op_host + op_kernel project as `hostcore build` does. Whatever links to <target> can
# include the aclnn_<operator>.h of its operators and call them. To install it, copy lib/ from the
# target's HOSTCORE_OUTPUT property.

cmake_policy(PUSH)
cmake_policy(SET CMP0116 NEW)  # depfiles may hold absolute paths

function(hostcore_operator_project target folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "CHIP" "DTYPES;DEFINES;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "Usage: hostcore_operator_project(<target> <folder> [CHIP <name>] "
                        "[DTYPES <dtype>...] [DEFINES <NAME=VALUE>...] [OPTIONS <option>...])")
  endif()
  if(NOT TARGET hostcore::command)
    message(FATAL_ERROR "hostcore_operator_project needs the command: set HOSTCORE_BUILD_TOOLS=ON")
  endif()
  if(NOT arg_CHIP)
    set(arg_CHIP Ascend910B1)
  endif()
  list(TRANSFORM arg_DTYPES PREPEND "--dtype=")
  list(TRANSFORM arg_DEFINES PREPEND "--define=")
  get_filename_component(folder ${folder} ABSOLUTE)

  set(output ${CMAKE_CURRENT_BINARY_DIR}/${target})
  set(library ${output}/lib/lib${target}.so)
  file(MAKE_DIRECTORY ${output}/include)
  # The depfile has the files that were read; this notices new ones.
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/op_host/*.cpp ${folder}/op_kernel/*.cpp
       ${folder}/CMakeLists.txt)
  add_custom_command(
    OUTPUT ${library}
    BYPRODUCTS ${output}/include/${target}_api.h
    COMMAND ${CMAKE_COMMAND} -E env CXX=${CMAKE_CXX_COMPILER} HOSTCORE_CACHE=${output}/cache
            ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:hostcore::command>
            build ${folder} -o ${output} --name ${target} --chip ${arg_CHIP}
            ${arg_DTYPES} ${arg_DEFINES} ${arg_OPTIONS} --depfile ${output}/sources.d
    DEPENDS ${sources} hostcore::command hostcore::acl
    DEPFILE ${output}/sources.d
    COMMENT "Building the operator project ${target}"
    VERBATIM)
  add_custom_target(${target}_build DEPENDS ${library})

  add_library(${target} INTERFACE)
  add_dependencies(${target} ${target}_build)
  target_include_directories(${target} INTERFACE ${output}/include)
  target_link_libraries(${target} INTERFACE ${library} hostcore::acl)
  set_target_properties(${target} PROPERTIES HOSTCORE_OUTPUT ${output})
endfunction()

cmake_policy(POP)
