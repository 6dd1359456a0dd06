find_package(GTest REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(hostcore_test_support STATIC ${support})
target_include_directories(hostcore_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(hostcore_test_support PUBLIC hostcore GTest::gtest GTest::gtest_main)
# Tests spend their time in the library, and compile three times as fast unoptimised.
target_compile_options(hostcore_test_support PUBLIC -O0)

# Builds this folder's *_test.cpp into test_<name>, linked to any further arguments. Suites whose
# names start with Slow run only under `ctest -C slow`.
function(hostcore_add_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE hostcore_test_support ${ARGN})
  add_test(NAME ${name} COMMAND test_${name} --gtest_brief=1 --gtest_filter=-Slow*)
  add_test(NAME ${name}_slow COMMAND test_${name} --gtest_brief=1 --gtest_filter=Slow* CONFIGURATIONS slow)
endfunction()

hostcore_add_subdirectories(.)

# The tests that drive the command from outside are pytest files.
set(HOSTCORE_TEST_PYTHON python3 CACHE STRING "A Python that has pytest, numpy and ml_dtypes")
if(HOSTCORE_BUILD_TOOLS AND NOT CMAKE_CROSSCOMPILING)
  set(pytest ${CMAKE_COMMAND} -E env HOSTCORE_BUILD=${PROJECT_BINARY_DIR}
      ${HOSTCORE_TEST_PYTHON} -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/command)
  add_test(NAME command COMMAND ${pytest} -m "not slow")
  add_test(NAME command_slow COMMAND ${pytest} -m slow CONFIGURATIONS slow)
endif()
