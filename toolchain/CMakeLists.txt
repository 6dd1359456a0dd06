file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(hostcore_toolchain STATIC ${sources})
target_include_directories(hostcore_toolchain PUBLIC . ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(hostcore_toolchain PUBLIC
  hostcore fmt::fmt nlohmann_json::nlohmann_json ${HOSTCORE_SYSTEM_LIBRARIES})
target_precompile_headers(hostcore_toolchain PRIVATE ${HOSTCORE_COMMON_HEADERS} <filesystem> <fmt/format.h>)
# What it builds is linked to the ACL calls.
add_dependencies(hostcore_toolchain hostcore_acl)

# In a build tree the headers are still among the sources. This file tells the toolchain where.
list(JOIN HOSTCORE_PUBLIC_INCLUDES "\n" include_lines)
file(GENERATE OUTPUT $<TARGET_FILE_DIR:hostcore>/hostcore-build-includes.txt CONTENT "${include_lines}\n")
set_source_files_properties(compiler/toolchain.cpp PROPERTIES
  COMPILE_DEFINITIONS HOSTCORE_SANITIZE="${HOSTCORE_SANITIZE}")
