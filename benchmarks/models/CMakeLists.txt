# The kernel files are built by hostcore.load, as a user's are.
add_library(bench_limit MODULE limit.cpp)
target_include_directories(bench_limit PRIVATE ..)
target_link_libraries(bench_limit PRIVATE hostcore hostcore_plain_loops TBB::tbb)
