cmake_minimum_required(VERSION 3.16)
project(styles CXX)
set(SOC_VERSION Ascend910B1)
include($ENV{ASCEND_HOME_PATH}/tools/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
ascendc_library(kernels STATIC kernels.cpp)

execute_process(COMMAND ${PYTHON} -c "import os, sysconfig, torch, torch_npu
print(*map(os.path.dirname, (torch.__file__, torch_npu.__file__)), sysconfig.get_path('include'), sep=';', end='')"
                OUTPUT_VARIABLE folders)
list(POP_FRONT folders torch torch_npu python_headers)

add_library(styles MODULE binding.cpp)
set_target_properties(styles PROPERTIES PREFIX "" CXX_STANDARD 20 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
target_include_directories(styles PRIVATE ${torch}/include ${torch_npu}/include ${python_headers})
target_link_directories(styles PRIVATE ${torch}/lib ${torch_npu}/lib $ENV{ASCEND_HOME_PATH}/lib64)
target_link_libraries(styles PRIVATE kernels torch_npu torch_python ascendcl tiling_api opapi)
