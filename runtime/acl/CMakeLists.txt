# The ACL calls are a library of their own, so that libhostcore can share a process with the vendor's.
file(GLOB sources CONFIGURE_DEPENDS *.cpp aclnn/*.cpp)
add_library(hostcore_acl_objects OBJECT ${sources})
target_include_directories(hostcore_acl_objects PRIVATE ${HOSTCORE_PUBLIC_INCLUDES} ..)
target_include_directories(hostcore_acl_objects SYSTEM PRIVATE
  $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)

add_library(hostcore_acl SHARED $<TARGET_OBJECTS:hostcore_acl_objects>)
add_library(hostcore::acl ALIAS hostcore_acl)
set_target_properties(hostcore_acl PROPERTIES EXPORT_NAME acl VERSION ${PROJECT_VERSION} SOVERSION 0)
target_link_libraries(hostcore_acl PUBLIC hostcore PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(hostcore_acl PRIVATE LINKER:-z,nodelete
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)

add_library(hostcore_acl_static STATIC $<TARGET_OBJECTS:hostcore_acl_objects>)
add_library(hostcore::acl_static ALIAS hostcore_acl_static)
set_target_properties(hostcore_acl_static PROPERTIES EXPORT_NAME acl_static OUTPUT_NAME hostcore_acl)
target_link_libraries(hostcore_acl_static PUBLIC hostcore_static)

# The stand-in's libopapi. Inside hostcore_acl, its names would hide those of a project's own Add.
add_library(hostcore_opapi SHARED opapi/entry_points.cpp)
target_include_directories(hostcore_opapi PRIVATE ..)
target_link_libraries(hostcore_opapi PRIVATE hostcore_acl)
install(TARGETS hostcore_opapi)
