find_package(benchmark REQUIRED)

add_library(hostcore_bench_support STATIC support/versus.cpp)
target_include_directories(hostcore_bench_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(hostcore_bench_support PUBLIC hostcore benchmark::benchmark benchmark::benchmark_main TBB::tbb)

# The plain loops that we are measured against get everything this CPU has.
add_library(hostcore_bench_peers INTERFACE)
target_link_libraries(hostcore_bench_peers INTERFACE xsimd)
if(NOT CMAKE_CROSSCOMPILING)
  target_compile_options(hostcore_bench_peers INTERFACE -march=native
    $<$<CXX_COMPILER_ID:GNU>:${HOSTCORE_AVX512_WARNINGS_OFF}>)
endif()

# Shared, so that the comparison with PyTorch can load it too.
add_library(hostcore_plain_loops SHARED support/plain_loops.cpp)
target_include_directories(hostcore_plain_loops PRIVATE . ${PROJECT_SOURCE_DIR}/runtime ${HOSTCORE_PUBLIC_INCLUDES})
target_compile_definitions(hostcore_plain_loops PRIVATE HOSTCORE_ISA=native)
target_link_libraries(hostcore_plain_loops PRIVATE hostcore_bench_peers TBB::tbb)

# Builds this folder's sources into bench_<name>, linked to any further arguments.
function(hostcore_add_benchmark name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(bench_${name} ${sources})
  target_link_libraries(bench_${name} PRIVATE hostcore_bench_support ${ARGN})
endfunction()

hostcore_add_subdirectories(.)
