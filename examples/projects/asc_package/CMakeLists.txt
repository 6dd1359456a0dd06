cmake_minimum_required(VERSION 3.16)
project(scale_add CXX)
find_package(ASC REQUIRED)
set(sources ${CMAKE_CURRENT_SOURCE_DIR}/../../operator_project)

npu_op_package(${vendor_name} TYPE RUN CONFIG INSTALL_PATH ${CMAKE_BINARY_DIR})

npu_op_code_gen(SRC ${sources}/op_host/scale_add.cpp PACKAGE ${vendor_name} OUT_DIR ${ASCEND_AUTOGEN_PATH})
file(GLOB entry_points ${ASCEND_AUTOGEN_PATH}/aclnn_*.cpp)
npu_op_library(cust_opapi ACLNN ${entry_points})
npu_op_library(cust_optiling TILING ${sources}/op_host/scale_add.cpp)

npu_op_kernel_library(kernels SRC_BASE ${sources}/op_kernel TILING_LIBRARY cust_optiling)
npu_op_kernel_sources(kernels OP_TYPE ScaleAdd KERNEL_FILE scale_add.cpp)

npu_op_package_add(${vendor_name} LIBRARY cust_opapi cust_optiling kernels)
