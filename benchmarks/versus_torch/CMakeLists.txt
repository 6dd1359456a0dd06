add_library(bench_versus_torch MODULE entries.cpp)
target_include_directories(bench_versus_torch PRIVATE .. ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(bench_versus_torch PRIVATE hostcore hostcore_plain_loops)
