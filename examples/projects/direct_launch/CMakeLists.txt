cmake_minimum_required(VERSION 3.16)
project(square CXX)

set(RUN_MODE npu CACHE STRING "cpu, sim or npu")
set(SOC_VERSION Ascend910B1 CACHE STRING "The chip")
set(ASCEND_CANN_PACKAGE_PATH /usr/local/Ascend/ascend-toolkit/latest CACHE PATH "The toolkit")

if(RUN_MODE STREQUAL "cpu")
  list(APPEND CMAKE_PREFIX_PATH ${ASCEND_CANN_PACKAGE_PATH}/tools/tikicpulib/lib/cmake)
  find_package(tikicpulib REQUIRED)
  add_library(kernels SHARED square.cpp)
  target_link_libraries(kernels PUBLIC tikicpulib::${SOC_VERSION})
  target_compile_options(kernels PRIVATE -g -O0 -std=c++17)
else()
  include(${ASCEND_CANN_PACKAGE_PATH}/compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
  ascendc_library(kernels STATIC square.cpp)
  ascendc_compile_definitions(kernels PRIVATE $<$<STREQUAL:${RUN_MODE},sim>:-DASCENDC_DUMP=0>)
  ascendc_compile_options(kernels PRIVATE
    -mllvm -cce-aicore-record-overflow=false -mllvm -cce-aicore-addr-transform)
endif()

add_executable(square main.cpp)
target_compile_options(square PRIVATE -std=c++11 -D_GLIBCXX_USE_CXX11_ABI=0 -Wall -Werror)
target_link_libraries(square PRIVATE kernels ascendcl tiling_api platform)
