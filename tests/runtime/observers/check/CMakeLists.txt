hostcore_add_tests(check hostcore_analysis)
target_include_directories(test_check PRIVATE ${PROJECT_SOURCE_DIR}/runtime)

# Every example that launches a kernel is silent under the checker. Those built by example.cmake
# have a test for each mode already.
if(HOSTCORE_BUILD_EXAMPLES AND HOSTCORE_BUILD_TOOLS AND NOT CMAKE_CROSSCOMPILING)
  set(demo_arguments 100003)
  foreach(name aclrt_launch cpu_debug demo kernel_launch operator_project)
    add_test(NAME example_${name}_check COMMAND example_${name} ${${name}_arguments})
    set_tests_properties(example_${name}_check PROPERTIES
                         ENVIRONMENT "HOSTCORE_MODE=check;HOSTCORE_FAIL_ON_WARNINGS=1")
  endforeach()
endif()
