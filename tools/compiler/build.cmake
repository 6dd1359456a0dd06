# In a build tree the headers are still among the sources. This file tells the toolchain where.
list(JOIN HOSTCORE_PUBLIC_INCLUDES "\n" include_lines)
file(GENERATE OUTPUT $<TARGET_FILE_DIR:hostcore>/hostcore-build-includes.txt CONTENT "${include_lines}\n")
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/toolchain.cpp PROPERTIES
  COMPILE_DEFINITIONS HOSTCORE_SANITIZE="${HOSTCORE_SANITIZE}")
add_dependencies(hostcore_command hostcore_acl)
