add_executable(bench_overhead calls.cpp)
target_link_libraries(bench_overhead PRIVATE hostcore)
