# Usable alone: link hostcore::tiling, which needs nothing but the standard library.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(hostcore_tiling_objects OBJECT ${sources})
target_include_directories(hostcore_tiling_objects PRIVATE include)
set_property(GLOBAL APPEND PROPERTY HOSTCORE_OBJECTS $<TARGET_OBJECTS:hostcore_tiling_objects>)

add_library(hostcore_tiling STATIC $<TARGET_OBJECTS:hostcore_tiling_objects>)
add_library(hostcore::tiling ALIAS hostcore_tiling)
set_target_properties(hostcore_tiling PROPERTIES EXPORT_NAME tiling LINKER_LANGUAGE CXX)
target_compile_features(hostcore_tiling INTERFACE cxx_std_20)
target_include_directories(hostcore_tiling INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
