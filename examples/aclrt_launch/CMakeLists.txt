if(TARGET hostcore::command)
  add_library(example_ramp_kernels SHARED ramp_custom.cpp)
  hostcore_kernels(example_ramp_kernels ACL)

  # The host program is plain C++.
  add_executable(example_aclrt_launch main.cpp)
  target_link_libraries(example_aclrt_launch PRIVATE example_ramp_kernels)
  add_test(NAME example_aclrt_launch COMMAND example_aclrt_launch)
endif()
