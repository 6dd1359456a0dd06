# The host side of operator projects: the command and libhostcore_aclnn each link a copy.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(hostcore_project STATIC ${sources})
target_include_directories(hostcore_project PUBLIC ..)
target_link_libraries(hostcore_project PUBLIC hostcore Threads::Threads ${CMAKE_DL_LIBS} rt)
