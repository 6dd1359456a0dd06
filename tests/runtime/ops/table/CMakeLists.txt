# It looks inside the library, so it links all of the static one.
add_executable(test_table auditor.cpp calls_of_950.cpp table_test.cpp)
target_include_directories(test_table PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_compile_options(test_table PRIVATE -O0)
target_compile_definitions(test_table PRIVATE API_PAGE="${PROJECT_SOURCE_DIR}/docs/api.md")
target_link_libraries(test_table PRIVATE
  -Wl,--whole-archive hostcore_static -Wl,--no-whole-archive GTest::gtest_main)
add_test(NAME table COMMAND test_table --gtest_brief=1)
