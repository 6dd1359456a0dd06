# The host side of operator projects. The command has a copy, and so does libhostcore_acl, where the
# aclnn calls need it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(hostcore_project OBJECT ${sources})
file(GLOB sources CONFIGURE_DEPENDS aclnn/*.cpp)
add_library(hostcore_aclnn OBJECT ${sources})
foreach(part hostcore_project hostcore_aclnn)
  target_include_directories(${part} PRIVATE ${HOSTCORE_PUBLIC_INCLUDES} ..)
endforeach()

foreach(library hostcore_acl hostcore_acl_static)
  target_sources(${library} PRIVATE
    $<TARGET_OBJECTS:hostcore_project> $<TARGET_OBJECTS:hostcore_aclnn>)
  target_link_libraries(${library} PRIVATE ${CMAKE_DL_LIBS} rt)
endforeach()
