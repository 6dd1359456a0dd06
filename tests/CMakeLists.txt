find_package(GTest REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(hostcore_test_support STATIC ${support})
target_include_directories(hostcore_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(hostcore_test_support PUBLIC hostcore GTest::gtest GTest::gtest_main)
# Tests spend their time in the library, and compile three times as fast unoptimised.
target_compile_options(hostcore_test_support PUBLIC -O0)
target_precompile_headers(hostcore_test_support PRIVATE ${HOSTCORE_COMMON_HEADERS} <random> <gtest/gtest.h>)

# Builds this folder's *_test.cpp into test_<name>, linked to any further arguments. Suites whose
# names start with Slow run only under `ctest -C slow`.
function(hostcore_add_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE hostcore_test_support ${ARGN})
  # A precompiled header needs the same flags, and the support library's include -fPIC.
  target_compile_options(test_${name} PRIVATE -fPIC)
  target_precompile_headers(test_${name} REUSE_FROM hostcore_test_support)
  add_test(NAME ${name} COMMAND test_${name} --gtest_brief=1 --gtest_filter=-Slow*)
  add_test(NAME ${name}_slow COMMAND test_${name} --gtest_brief=1 --gtest_filter=Slow* CONFIGURATIONS slow)
endfunction()

foreach(parent . runtime runtime/ops runtime/observers toolchain analysis)
  hostcore_add_subdirectories(${parent})
endforeach()

set(HOSTCORE_TEST_PYTHON python3 CACHE STRING "A Python that has the packages that build.sh installs")

# Runs a folder of pytest files. Those with slow tests get a test each, to run side by side.
function(hostcore_add_pytests folder)
  set(pytest ${CMAKE_COMMAND} -E env HOSTCORE_BUILD=${PROJECT_BINARY_DIR}
      HOSTCORE_CACHE=${PROJECT_BINARY_DIR}/cache PYTHONPATH=${PROJECT_BINARY_DIR}/python
      ${HOSTCORE_TEST_PYTHON} -m pytest -q -p no:cacheprovider)
  add_test(NAME ${folder} COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/${folder} -m "not slow")
  set_tests_properties(${folder} PROPERTIES COST 100)
  file(GLOB scripts CONFIGURE_DEPENDS ${folder}/test_*.py)
  foreach(script IN LISTS scripts)
    file(STRINGS ${script} marks REGEX "mark\\.slow")
    cmake_path(GET script STEM name)
    if(marks)
      add_test(NAME ${folder}_${name}_slow COMMAND ${pytest} ${script} -m slow CONFIGURATIONS slow)
      set_tests_properties(${folder}_${name}_slow PROPERTIES COST 100)
    endif()
  endforeach()
endfunction()

if(HOSTCORE_BUILD_TOOLS AND NOT CMAKE_CROSSCOMPILING)
  hostcore_add_pytests(cli)
endif()
if(HOSTCORE_BUILD_PYTHON)
  hostcore_add_pytests(python)
endif()
