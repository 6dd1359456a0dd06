# libhostcore, shared and static, from the parts that tiling/, runtime/ and kernels/ compiled.

get_property(objects GLOBAL PROPERTY HOSTCORE_OBJECTS)
add_library(hostcore SHARED ${objects})
add_library(hostcore_static STATIC ${objects})
add_library(hostcore::hostcore ALIAS hostcore)
add_library(hostcore::static ALIAS hostcore_static)

set_target_properties(hostcore PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
set_target_properties(hostcore_static PROPERTIES OUTPUT_NAME hostcore EXPORT_NAME static)
# Worker threads outlive a dlclose, and they run the library's thread-local destructors.
target_link_options(hostcore PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions
  LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)

foreach(library hostcore hostcore_static)
  set_target_properties(${library} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${library} PRIVATE ${HOSTCORE_SYSTEM_LIBRARIES})
  target_compile_features(${library} INTERFACE cxx_std_20)
  target_compile_options(${library} INTERFACE ${HOSTCORE_KERNEL_FLAGS})
  target_include_directories(${library} INTERFACE
    "$<BUILD_INTERFACE:${HOSTCORE_PUBLIC_INCLUDES}>"
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/ascendc>)
endforeach()
