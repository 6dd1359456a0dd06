# Both sides get this CPU's instructions, as a kernel does from `hostcore cc`.
hostcore_add_benchmark(ascend_950 hostcore_bench_peers)
target_include_directories(bench_ascend_950 PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_compile_definitions(bench_ascend_950 PRIVATE __CCE_AICORE__=310)
