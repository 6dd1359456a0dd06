cmake_minimum_required(VERSION 3.19)
project(operators)
include(cmake/config.cmake)

npu_op_package(${vendor_name} TYPE RUN CONFIG INSTALL_PATH ${CMAKE_BINARY_DIR})
add_subdirectory(op_host)
add_subdirectory(op_kernel)
