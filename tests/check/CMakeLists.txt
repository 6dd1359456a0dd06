hostcore_add_tests(check hostcore_tools)
target_include_directories(test_check PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
