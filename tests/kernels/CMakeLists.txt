hostcore_add_tests(kernels)
# The longest goes first.
set_tests_properties(kernels PROPERTIES COST 10)
# The reference for all 2^32 floats is too slow unoptimised.
set_source_files_properties(ceil_test.cpp PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
