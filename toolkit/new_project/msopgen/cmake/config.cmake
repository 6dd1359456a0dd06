# The settings are in CMakePresets.json, which names compute units. These are their models.
set(HOSTCORE_CHIPS @CHIPS@)
set(HOSTCORE_FIRST_SOURCES @NAMES@)
find_package(ASC REQUIRED HINTS "$ENV{ASCEND_HOME_PATH}/cmake/ASC")
include("${HOSTCORE_TOOLKIT}/cmake/GeneratedProject.cmake")
