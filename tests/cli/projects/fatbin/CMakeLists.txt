cmake_minimum_required(VERSION 3.16)
project(fatbin)
include(${ASCEND_CANN_PACKAGE_PATH}/tools/tikcpp/ascendc_kernel_cmake/ascendc.cmake)

set(small_chips Ascend310P1 Ascend310P3)
ascendc_fatbin_library(kernels kernel.cpp)
ascendc_compile_definitions(kernels PRIVATE $<$<IN_LIST:${SOC_VERSION},${small_chips}>:-DOFFSET=100> -DOTHER)

add_executable(main main.cpp)
target_link_libraries(main PRIVATE host_intf_pub)
