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
