# find_package(ASC) gives the language ASC, for .asc files, and the npu_op_* functions, which build
# an operator package. It may come before project().

include([==[@TOOLKIT@/cmake/Toolkit.cmake]==])
list(APPEND CMAKE_MODULE_PATH "${HOSTCORE_TOOLKIT}/cmake/ASC")
if(NOT ASCEND_CANN_PACKAGE_PATH)
  set(ASCEND_CANN_PACKAGE_PATH "${HOSTCORE_TOOLKIT}")
endif()
include("${HOSTCORE_TOOLKIT}/cmake/OperatorPackage.cmake")
