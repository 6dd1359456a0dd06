# For projects that set up CPack themselves, and name this as its script.
include("$ENV{ASCEND_HOME_PATH}/cmake/PackOperators.cmake")
