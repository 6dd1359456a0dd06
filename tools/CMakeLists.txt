find_package(CLI11 REQUIRED)

# What the command and the Python package share: every folder but commands/.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "/commands/[^/]*$")
add_library(hostcore_tools STATIC ${sources})
target_include_directories(hostcore_tools PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(hostcore_tools PUBLIC
  hostcore fmt::fmt nlohmann_json::nlohmann_json TBB::tbb Threads::Threads ${CMAKE_DL_LIBS})
set(common_headers ${HOSTCORE_COMMON_HEADERS} <filesystem> <fmt/format.h>)
target_precompile_headers(hostcore_tools PRIVATE ${common_headers})

file(GLOB commands CONFIGURE_DEPENDS commands/*.cpp)
add_executable(hostcore_command ${commands})
add_executable(hostcore::command ALIAS hostcore_command)
set_target_properties(hostcore_command PROPERTIES OUTPUT_NAME hostcore EXPORT_NAME command)
target_compile_definitions(hostcore_command PRIVATE HOSTCORE_VERSION="${PROJECT_VERSION}")
target_link_libraries(hostcore_command PRIVATE hostcore_tools CLI11::CLI11)
target_precompile_headers(hostcore_command PRIVATE ${common_headers})

# A folder that needs more than its sources compiled says so in a build.cmake.
file(GLOB extras CONFIGURE_DEPENDS */build.cmake)
foreach(extra IN LISTS extras)
  include(${extra})
endforeach()
