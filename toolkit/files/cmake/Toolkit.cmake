# What the stand-in's CMake packages share: its root, and targets for hostcore itself.

set(HOSTCORE_TOOLKIT [==[@TOOLKIT@]==])
# Projects link the toolkit's libraries by bare name.
link_directories("${HOSTCORE_TOOLKIT}/lib64")

if(NOT TARGET hostcore::acl)
  add_executable(hostcore::command IMPORTED GLOBAL)
  set_target_properties(hostcore::command PROPERTIES IMPORTED_LOCATION "${HOSTCORE_TOOLKIT}/bin/hostcore")
  add_library(hostcore::acl INTERFACE IMPORTED GLOBAL)
  set_target_properties(hostcore::acl PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${HOSTCORE_TOOLKIT}/include"
    INTERFACE_LINK_DIRECTORIES "${HOSTCORE_TOOLKIT}/lib64"
    INTERFACE_LINK_LIBRARIES "-lhostcore_acl;-lhostcore;-pthread;-ldl")
  message(STATUS "The Ascend toolkit is hostcore's stand-in: kernels run on this CPU")
endif()
