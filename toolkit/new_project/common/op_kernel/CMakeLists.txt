# For flags of your own: npu_op_kernel_options(kernels ALL OPTIONS -DNAME=VALUE)
npu_op_kernel_sources(kernels KERNEL_DIR ./)
npu_op_kernel_library(kernels SRC_BASE ${CMAKE_CURRENT_SOURCE_DIR} TILING_LIBRARY cust_optiling)
npu_op_package_add(${vendor_name} LIBRARY kernels)
