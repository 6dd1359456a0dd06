# find_package(hostcore) gives hostcore::hostcore, ::static, ::tiling, ::acl, ::acl_static and
# ::command, and the functions that build kernels.

# Only the static libraries need these.
find_package(Threads QUIET)
find_package(TBB QUIET)

include(${CMAKE_CURRENT_LIST_DIR}/hostcoreTargets.cmake)
file(GLOB _hostcore_modules ${CMAKE_CURRENT_LIST_DIR}/Hostcore*.cmake)
foreach(_hostcore_module IN LISTS _hostcore_modules)
  include(${_hostcore_module})
endforeach()
