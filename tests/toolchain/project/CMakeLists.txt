if(TARGET hostcore_toolchain)
  hostcore_add_tests(project hostcore_toolchain)
endif()
