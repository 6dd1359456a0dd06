file(GLOB sources CONFIGURE_DEPENDS *.cpp *.cc)
npu_op_code_gen(SRC ${sources} PACKAGE ${vendor_name} OUT_DIR ${ASCEND_AUTOGEN_PATH})

file(GLOB entry_points ${ASCEND_AUTOGEN_PATH}/aclnn_*.cpp)
npu_op_library(cust_opapi ACLNN ${entry_points})
npu_op_library(cust_optiling TILING ${sources})
npu_op_package_add(${vendor_name} LIBRARY cust_opapi cust_optiling)
