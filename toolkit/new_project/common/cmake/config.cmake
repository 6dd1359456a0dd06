# The toolkit's set_env.sh makes this findable. The settings are in CMakePresets.json.
find_package(ASC REQUIRED HINTS ${ASCEND_CANN_PACKAGE_PATH}/compiler/tikcpp/ascendc_kernel_cmake)
