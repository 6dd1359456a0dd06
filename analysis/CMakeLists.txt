# What the command and the Python package both call.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(hostcore_analysis STATIC ${sources})
target_include_directories(hostcore_analysis PUBLIC .)
target_link_libraries(hostcore_analysis PUBLIC hostcore_toolchain)
target_precompile_headers(hostcore_analysis REUSE_FROM hostcore_toolchain)
