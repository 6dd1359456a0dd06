hostcore_add_tests(ascend_950)
# Only optimised code takes the shortcuts.
set_source_files_properties(shortcuts_test.cpp PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
