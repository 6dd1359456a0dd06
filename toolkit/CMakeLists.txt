file(GLOB sources CONFIGURE_DEPENDS *.cpp programs/*.cpp)
add_library(hostcore_toolkit STATIC ${sources})
target_include_directories(hostcore_toolkit PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(hostcore_toolkit PUBLIC hostcore_analysis)
target_precompile_headers(hostcore_toolkit REUSE_FROM hostcore_toolchain)

# What each user's stand-in is made from lies in hostcore/ beside the libraries, in a build tree too.
set(built ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/hostcore)
set(installed ${CMAKE_INSTALL_LIBDIR}/hostcore)
file(MAKE_DIRECTORY ${built})
foreach(folder files new_project torch_npu)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${built}/${folder} SYMBOLIC)
  install(DIRECTORY ${folder} DESTINATION ${installed} OPTIONAL PATTERN __pycache__ EXCLUDE)
endforeach()
# The wheel leaves out hostcore's own CMake package, so the stand-in has a copy of this part.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/cmake/HostcoreKernels.cmake ${built}/HostcoreKernels.cmake SYMBOLIC)
install(FILES ${PROJECT_SOURCE_DIR}/cmake/HostcoreKernels.cmake DESTINATION ${installed})
