# Builds the including folder's main.cpp, and tests it in every mode.
get_filename_component(name ${CMAKE_CURRENT_SOURCE_DIR} NAME)
add_executable(example_${name} main.cpp)
target_include_directories(example_${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(example_${name} PRIVATE hostcore::hostcore)
foreach(mode exact fast check)
  add_test(NAME example_${name}_${mode} COMMAND example_${name})
  set_tests_properties(example_${name}_${mode} PROPERTIES ENVIRONMENT HOSTCORE_MODE=${mode})
endforeach()
