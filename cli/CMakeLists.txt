find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(hostcore_command ${sources})
add_executable(hostcore::command ALIAS hostcore_command)
set_target_properties(hostcore_command PROPERTIES OUTPUT_NAME hostcore EXPORT_NAME command)
target_include_directories(hostcore_command PRIVATE ..)
target_compile_definitions(hostcore_command PRIVATE HOSTCORE_VERSION="${PROJECT_VERSION}")
target_link_libraries(hostcore_command PRIVATE hostcore_toolkit CLI11::CLI11)
target_precompile_headers(hostcore_command PRIVATE ${HOSTCORE_COMMON_HEADERS} <filesystem> <fmt/format.h>)
add_dependencies(hostcore_command hostcore_opapi)

# So that a user's first kernel builds as quickly as the next. A build for quick edits does without.
if(PROJECT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR AND NOT CMAKE_CXX_FLAGS_RELEASE STREQUAL "-O0"
   AND NOT (CMAKE_CROSSCOMPILING OR HOSTCORE_SANITIZE OR SKBUILD))
  add_custom_command(TARGET hostcore_command POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -DHOSTCORE=$<TARGET_FILE:hostcore_command>
            -DFOLDER=$<TARGET_FILE_DIR:hostcore>/hostcore-precompiled
            -P ${PROJECT_SOURCE_DIR}/cmake/PrecompileApi.cmake)
endif()

# The command carries two Python scripts as string literals, so it needs no Python package.
function(embed_script script header user)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
  file(READ ${script} text)
  file(CONFIGURE OUTPUT ${header} CONTENT [[R"script(@text@)script"]] @ONLY)
  set_source_files_properties(${user} PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
embed_script(${PROJECT_SOURCE_DIR}/python/hostcore/_reference.py reference_script.h python_reference.cpp)
embed_script(${CMAKE_CURRENT_SOURCE_DIR}/gdb_script.py gdb_script.h gdb_command.cpp)
