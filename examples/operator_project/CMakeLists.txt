if(NOT TARGET hostcore::command OR CMAKE_CROSSCOMPILING)
  return()
endif()
include(${PROJECT_SOURCE_DIR}/cmake/HostcoreProjects.cmake)

hostcore_operator_project(scale_add . DTYPES float32)
add_executable(example_operator_project caller/main.cpp)
target_link_libraries(example_operator_project PRIVATE scale_add)
add_test(NAME example_operator_project COMMAND example_operator_project)
