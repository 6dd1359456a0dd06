hostcore_add_tests(check)
target_include_directories(test_check PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
